//! Scalar optimisations of planish.

#![forbid(unsafe_code)]

mod budget;
mod bytes;
pub mod cfg;
pub mod combine;
pub mod dead_code;
mod demanded_bits;
pub mod lower_constant_intrinsics;
pub mod lower_expect;
mod memory;
mod needed_code;
pub mod prepare;
mod reassociate;
mod simplify;
mod sink;
mod speculation;
pub mod sroa;
mod tables;
pub mod tail_calls;
pub mod utilities;

pub use demanded_bits::remove_undemanded_work;
pub use memory::{MemoryWork, clean_memory, merge_fills};
pub use needed_code::adce;
pub use reassociate::reassociate;
pub use simplify::{Loads, simplify, simplify_edited};
pub use sink::sink;
