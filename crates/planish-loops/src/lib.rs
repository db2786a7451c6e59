//! Loop optimisations. Each takes all of a function's loops in one go, from one snapshot of the loop forest, since
//! recomputing that for each loop would be quadratic.

#![warn(missing_docs)]

mod canonical;
mod licm;
mod rotate;

pub use canonical::canonicalise_loops;
pub use licm::hoist_invariants;
pub use rotate::rotate_loops;
