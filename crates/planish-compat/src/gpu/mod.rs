//! The intrinsics and metadata of GPU targets.
//!
//! Readers change only what could not pass through: atomics whose old declarations break today's rules, and declarations
//! that leave out `convergent`. The rest stays as it is written, since an older LLVM may compile the output, until
//! planish's own back end asks for [`upgrade_nvvm`].

mod annotations;
mod atomics;
mod attributes;
mod nvvm;

use planish_ir::Module;

use crate::Error;
use crate::calls::{Rewrites, reserved_declarations};

/// What readers do.
pub(crate) fn upgrade(m: &mut Module) -> Result<(), Error> {
    let (mut rewrites, declarations) = (Rewrites::default(), reserved_declarations(m));
    attributes::complete(m, &declarations);
    declarations.into_iter().for_each(|id| atomics::retire(&mut rewrites, m, id));
    rewrites.apply(m)
}

/// Leaves only LLVM 22's forms of NVPTX's intrinsics, and turns `nvvm.annotations` into attributes.
pub fn upgrade_nvvm(m: &mut Module) -> Result<(), Error> {
    annotations::upgrade(m);
    let mut rewrites = Rewrites::default();
    reserved_declarations(m).into_iter().for_each(|id| nvvm::retire(&mut rewrites, m, id));
    rewrites.apply(m)
}
