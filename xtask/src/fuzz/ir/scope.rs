//! What the generator may mention at a point in a module.

use super::calls::Function;
use super::types::{Ty, Val};

/// Where a value can be loaded from and stored to.
#[derive(Clone)]
pub struct Place {
    pub ty: Ty,
    pub pointer: Val,
    pub align: usize,
    pub is_volatile: bool,
}

impl Place {
    pub fn new(ty: Ty, pointer: Val) -> Place {
        Place { ty, pointer, align: ty.bytes(), is_volatile: false }
    }
}

/// A pointer to at least [`span`](super::Generator::span) elements.
#[derive(Clone)]
pub struct Array {
    pub pointer: Val,
    pub element: Ty,
    /// Two arrays may overlap only if these bit sets meet.
    pub objects: u64,
    /// How many elements it has to spare.
    pub slack: usize,
}

impl Array {
    /// The [`Array::objects`] of everything outside the current function.
    pub const OUTSIDE: u64 = u32::MAX as u64;
}

/// A value that steps through a loop, from 0 to at most the module's bound.
#[derive(Clone)]
pub struct Counter {
    pub value: Val,
    /// The greatest value that it may take in this run of the loop.
    pub greatest: Option<Val>,
}

/// The names in sight, and the statements that enclose them.
#[derive(Clone, Default)]
pub struct Scope {
    pub variables: Vec<Place>,
    /// Results to use again.
    pub values: Vec<Val>,
    /// A condition that the innermost loop does not change.
    pub invariant: Option<Val>,
    /// Values that it does not change.
    pub invariants: Vec<Val>,
    /// Values from 0 to the module's bound.
    pub counts: Vec<Val>,
    pub counters: Vec<Counter>,
    /// Elements that step through arrays.
    pub cursors: Vec<Place>,
    pub arrays: Vec<Array>,
    /// Arrays that may only be read.
    pub tables: Vec<Array>,
    /// Pointers to [`RECORD_BYTES`](super::memory::RECORD_BYTES) that hold integers.
    pub records: Vec<Val>,
    /// Locals whose lifetimes must be ended.
    pub lifetimes: Vec<Val>,
    /// Function pointers, with what is known of their targets.
    pub callbacks: Vec<Function>,
    /// Blocks that leave an enclosing statement.
    pub exits: Vec<String>,
    /// The landing pad for calls.
    pub handler: Option<String>,
    /// What the function returns.
    pub results: Vec<Ty>,
    /// The function's pointers are `noalias`, and it touches no global.
    pub is_sealed: bool,
    /// Only what a vectoriser might accept is written.
    pub is_kernel: bool,
    /// Indices step by one element.
    pub is_contiguous: bool,
    /// Which of several isomorphic statements is being written.
    pub lane: usize,
    pub depth: usize,
    /// How often the enclosing loops run a statement, at most.
    pub repeats: usize,
}
