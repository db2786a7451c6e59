//! Scalar optimisations of planish.
