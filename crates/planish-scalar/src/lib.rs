//! Scalar optimisations of planish.

pub mod combine;
mod memory;
mod simplify;
mod sink;
mod speculation;
pub mod sroa;
mod tables;

pub use memory::{MemoryWork, clean_memory};
pub use simplify::{Loads, simplify};
pub use sink::sink;
