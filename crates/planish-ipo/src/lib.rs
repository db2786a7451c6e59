//! Interprocedural optimisations.

#![warn(missing_docs)]

mod constants;
mod dead_globals;
mod infer_attributes;
mod inline;
mod library;
mod signatures;
mod variables;

pub use constants::merge_constants;
pub use dead_globals::{drop_available_externally, remove_dead_globals, remove_unused_declarations};
pub use infer_attributes::InferAttributes;
pub use inline::Inliner;
pub use library::annotate_library_functions;
pub use signatures::{propagate_constant_arguments, remove_dead_arguments};
pub use variables::optimise_variables;
