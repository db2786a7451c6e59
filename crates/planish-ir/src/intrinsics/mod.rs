//! The intrinsics that planish knows.

mod table;

pub use table::*;
