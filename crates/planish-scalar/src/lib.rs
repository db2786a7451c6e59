//! Scalar optimisations of planish.

mod budget;
pub mod cfg;
pub mod combine;
pub mod dead_code;
pub mod lower_constant_intrinsics;
pub mod lower_expect;
mod memory;
mod simplify;
mod sink;
mod speculation;
pub mod sroa;
mod tables;
pub mod tail_calls;

pub use memory::{MemoryWork, clean_memory, merge_fills};
pub use simplify::{Loads, simplify};
pub use sink::sink;
