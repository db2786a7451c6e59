//! Scalar optimisations of planish.

pub mod combine;
mod speculation;
pub mod sroa;
