//! The vectorisers. One runs neighbouring iterations of a loop side by side, the other like instructions of
//! straight-line code.
//!
//! Both describe the code that they would write as a graph of lane-wise operations, narrow and price that, and touch
//! the function only once it is known to pay.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod cost;
mod graph;
mod lane_op;
mod loops;
mod narrow;
mod reducer;
mod slp;
mod vectors;

pub use loops::vectorise_loops;
pub use slp::vectorise_straight_code;
