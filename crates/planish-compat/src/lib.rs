//! What the text and bitcode formats share in dealing with other releases of LLVM.
//!
//! In memory there is only the IR of LLVM 22. Readers handle old syntax and records, and then call [`upgrade`].
//! Before a module is written for an older [`Dialect`], [`downgrade`] takes out what that release lacks, so that
//! writers are left with a few matters of spelling.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod attributes;
mod calls;
mod dialect;
mod downgrade;
mod gpu;
mod layouts;
mod methods;
mod strip;
mod upgrade;

pub use attributes::{NO_CAPTURE_CODE, attr_set, decode_memory, old_attribute_coded, old_attribute_named};
pub use dialect::{Dialect, Feature};
pub use downgrade::downgrade;
pub use gpu::upgrade_nvvm;
pub use layouts::{layout_for, upgraded_layout};
pub use methods::declare_methods;
pub use strip::{drop_outdated_debug_info, strip_debug_info};
pub use upgrade::upgrade;

/// Why a module cannot be carried from one release to another.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// A global holds a constant expression that must now be an instruction.
    #[error("'@{global}' holds a constant '{opcode}', which LLVM allows only as an instruction now")]
    RemovedExpression {
        /// The global's name.
        global: String,
        /// The expression's keyword.
        opcode: &'static str,
    },
    /// An intrinsic whose signature changed is used in a way that cannot be rewritten.
    #[error("invalid use of '@{0}': it must be called directly, with its declared type and valid constant operands")]
    MisusedIntrinsic(String),
    /// The module needs something that the chosen release lacks.
    #[error("LLVM {release} has no {what}; it needs LLVM {needed} or later")]
    Unsupported {
        /// The chosen release.
        release: u32,
        /// What it lacks.
        what: String,
        /// The first release that has it.
        needed: u32,
    },
}

/// How a writer of either format writes a module.
#[derive(Clone, Copy, Debug)]
pub struct WriteOptions {
    /// The release of LLVM that must be able to read the output. The module must use nothing newer, which
    /// [`downgrade()`] sees to.
    pub dialect: Dialect,
    /// The most bytes in the name of an argument, a block or an instruction.
    pub max_name_size: usize,
}

impl Default for WriteOptions {
    fn default() -> Self {
        Self { dialect: Dialect::default(), max_name_size: planish_ir::LocalNames::DEFAULT_MAX_SIZE }
    }
}
