//! The pass manager of planish.
