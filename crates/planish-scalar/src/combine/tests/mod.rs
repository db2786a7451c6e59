//! Proves the rules, and tests the whole combiner against an interpreter.

#[path = "../rules/files.rs"]
mod files;
mod interpreter;
mod programs;
mod proofs;
