//! Interprocedural optimisations of planish.
