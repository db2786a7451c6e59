//! LLVM gives an intrinsic its attributes whatever the file says, so front ends leave them out.

use planish_ir::AttrKind::{self, Convergent, NoFree, NoSync, NoUnwind, Speculatable, WillReturn};
use planish_ir::{Attr, AttrList, GlobalId, MemoryEffects, Module, Position, Type};
use rustc_hash::FxHashSet;

/// The families of `llvm.nvvm.*` that involve other threads, by the first word of their names.
const COLLECTIVE: &str = "activemask bar barrier barrier0 cp elect ldmatrix match mbarrier mma redux setmaxnreg shfl \
    stmatrix tcgen05 vote wgmma wmma";

/// The families that only compute.
const ARITHMETIC: &str = "abs add bitcast bmsk brev32 brev64 ceil clz cos d2f d2i d2ll d2ui d2ull div ex2 f2i f2ll \
    f2ui f2ull fabs flo floor fma fmax fmin fns fshl fshr h2f i2d i2f idp2a idp4a isspacep lg2 ll2d ll2f lohi max min mul \
    mul24 mulhi popc prmt rcp rotate round rsqrt sad saturate sin sqrt tanh trunc ui2d ui2f ull2d ull2f";

/// The special registers that keep their value for as long as a thread runs.
const FIXED_REGISTERS: &str = "tid ntid ctaid nctaid laneid lanemask warpsize";

/// The families of `llvm.amdgcn.*` that involve other threads, by the beginnings of their names.
const AMDGPU_COLLECTIVE: &str = "s.barrier wave.barrier ballot. readlane readfirstlane writelane permlane ds.permute \
    ds.bpermute ds.swizzle mov.dpp update.dpp";

/// Adds to declarations what passes must know of them, and what they gain most from.
///
/// One that is not called with its own type is left alone: it may be no intrinsic, and LLVM would then add nothing.
pub(super) fn complete(m: &mut Module, declarations: &[GlobalId]) {
    let changes: Vec<(GlobalId, AttrList)> =
        declarations.iter().filter_map(|&id| Some((id, completed(m, id)?))).collect();
    if changes.is_empty() {
        return;
    }
    let bodies = m.defined_functions().filter_map(|id| m.body(id));
    let called: FxHashSet<(GlobalId, Type)> = bodies.flat_map(|body| body.mentions(m).calls.to_vec()).collect();
    for (id, attributes) in changes {
        if called.contains(&(id, m.global(id).value_type)) {
            m.global_mut(id).set_attributes(attributes);
        }
    }
}

/// A declaration's attributes, if some must be added.
fn completed(m: &Module, id: GlobalId) -> Option<AttrList> {
    let old = m.global(id).attributes();
    let add = |kinds: &[AttrKind]| m.add_attrs(old, Position::Function, kinds.iter().map(|&kind| Attr::from(kind)));
    match nature(m.bytes(m.global(id).name()))? {
        Nature::Collective => (!m.attr_data(old).has(Convergent)).then(|| add(&[Convergent])),
        Nature::Pure => m.attrs(m.attr_data(old).set(Position::Function)).is_empty().then(|| {
            let list = add(&[NoFree, NoSync, NoUnwind, Speculatable, WillReturn]);
            m.add_attrs(list, Position::Function, [MemoryEffects::NONE.into()])
        }),
    }
}

enum Nature {
    Collective,
    Pure,
}

fn nature(name: &[u8]) -> Option<Nature> {
    let name = str::from_utf8(name).ok()?;
    if let Some(name) = name.strip_prefix("llvm.amdgcn.") {
        return AMDGPU_COLLECTIVE.split(' ').any(|start| name.starts_with(start)).then_some(Nature::Collective);
    }
    let is_in = |families: &str, name: &str| families.split(' ').any(|family| name.split('.').next() == Some(family));
    let name = name.strip_prefix("llvm.nvvm.")?;
    match name.strip_prefix("read.ptx.sreg.") {
        Some(register) => is_in(FIXED_REGISTERS, register).then_some(Nature::Pure),
        None if is_in(COLLECTIVE, name) => Some(Nature::Collective),
        None => is_in(ARITHMETIC, name).then_some(Nature::Pure),
    }
}
