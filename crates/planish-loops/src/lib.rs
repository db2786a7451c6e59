//! Loop optimisations. Each takes all of a function's loops in one go, from one snapshot of the loop forest, since
//! recomputing that for each loop would be quadratic. Those that copy or remove loops first plan for all of them, while
//! the snapshot is true, and then edit.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod canonical;
mod carried_loads;
mod chosen_loads;
mod clone;
mod closed;
mod deletion;
mod exit_values;
mod idioms;
mod indvars;
mod licm;
mod rotate;
mod size;
mod snapshot;
mod unroll;
mod unswitch;

pub use canonical::{canonicalise_loops, dedicate_exits, ensure_preheader, exit_blocks};
pub use carried_loads::carry_loaded_values;
pub use clone::BlockCloner;
pub use closed::{close_loop, close_loops, close_records};
pub use deletion::delete_loops;
pub use idioms::replace_idioms;
pub use indvars::{ExitTests, simplify_counters};
pub use licm::hoist_invariants;
pub use planish_analysis::LoopHints;
pub use rotate::rotate_loops;
pub use unroll::{Unrolling, unroll_loops};
pub use unswitch::{Unswitching, unswitch_loops};
