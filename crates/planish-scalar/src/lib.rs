//! Scalar optimisations of planish.

pub mod combine;
