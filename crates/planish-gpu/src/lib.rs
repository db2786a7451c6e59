//! The IR passes that prepare code for NVIDIA's GPUs.
//!
//! Those that depend on NVPTX's address spaces or intrinsics leave modules for other targets alone.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod addresses;
mod allocas;
mod arguments;
mod barriers;
mod copies;
mod generic_forms;
mod inference;
mod invariant_loads;
mod libdevice;
mod origins;
mod ranges;
mod reflect;
mod rolled_loops;
mod spaces;
mod vectorise;

pub use addresses::share_addresses;
pub use allocas::hoist_allocas;
pub use arguments::mark_global_arguments;
pub use barriers::split_at_barriers;
pub use copies::lower_copies;
pub use generic_forms::use_generic_forms;
pub use inference::infer_address_spaces;
pub use invariant_loads::tag_invariant_loads;
pub use libdevice::{LibdeviceNeeds, awaits_inlining};
pub use ranges::bound_special_registers;
pub use reflect::Reflect;
pub use rolled_loops::keep_loops_rolled;
pub use vectorise::vectorise_accesses;
