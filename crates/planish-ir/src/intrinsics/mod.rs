//! The intrinsics that planish knows: their table, and the names, types and attributes that follow from it.

mod declare;
mod mangle;
mod rows;
mod signature;
mod table;

pub use rows::Intrinsic;
pub use signature::{IntrinsicMismatch, OverloadedTypes};
pub use table::*;
