//! The rewrite-rule language of planish.
//!
//! A rule is one line, such as `(x + C1) + C2 => x + (C1 + C2)`. [`RuleSet`] parses rules into one syntax tree, from
//! which [`generate`] writes a matcher in Rust and [`check`] proves that each rule is a refinement. This crate knows
//! nothing of the IR. `docs/rules.md` describes the language.

#![forbid(unsafe_code)]

pub mod check;
mod generate;
mod parse;
mod predicate;
pub mod syntax;
mod typing;

pub use generate::generate;
pub use parse::{Error, RuleSet};
