//! Loop optimisations of planish.
