//! Loop optimisations. Each takes all of a function's loops in one go, from one snapshot of the loop forest, since
//! recomputing that for each loop would be quadratic.

#![warn(missing_docs)]

mod canonical;
mod carried_loads;
mod clone;
mod closed;
mod licm;
mod rotate;

pub use canonical::{canonicalise_loops, dedicate_exits, ensure_preheader, exit_blocks};
pub use carried_loads::carry_loaded_values;
pub use clone::BlockCloner;
pub use closed::{close_loop, close_loops, close_records};
pub use licm::hoist_invariants;
pub use planish_analysis::LoopHints;
pub use rotate::rotate_loops;
