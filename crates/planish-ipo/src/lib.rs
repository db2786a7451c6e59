//! Interprocedural optimisations.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod attributes;
mod constants;
mod dead_globals;
mod globals;
mod inline;
mod library;
mod propagation;
mod signatures;

pub use attributes::{InferAttributes, infer_across_functions};
pub use constants::merge_constants;
pub use dead_globals::{drop_available_externally, remove_dead_globals, remove_unused_declarations};
pub use globals::{GlobalWork, forget_unescaped_variables, mark_unescaped_variables, optimise_globals};
pub use inline::{Inliner, prune_scopes};
pub use library::annotate_library_functions;
use planish_ir::{AttrList, GlobalId, Module};
pub use propagation::{propagate_across_functions, propagate_constants};
pub use signatures::{promote_arguments, remove_dead_arguments};

fn set_attributes(m: &mut Module, function: GlobalId, attributes: AttrList) {
    m.global_mut(function).set_attributes(attributes);
}
