//! Interprocedural optimisations.

#![warn(missing_docs)]

mod dead_globals;
mod infer_attributes;
mod inline;
mod library;

pub use dead_globals::{drop_available_externally, remove_dead_globals, remove_unused_declarations};
pub use infer_attributes::InferAttributes;
pub use inline::Inliner;
pub use library::annotate_library_functions;
