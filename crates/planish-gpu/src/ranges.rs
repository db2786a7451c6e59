//! `nvvm-intr-range`: the values that thread and block indices can take.

use planish_ir::{Attr, AttrKind, GlobalId, Inst, Module, Position, Type};
use planish_pass::{FunctionContext, ModuleContext, PassResult};

use crate::spaces::nvvm_intrinsic;

/// The most threads in a block along each axis, and the most blocks in a grid.
const BLOCK_LIMITS: [u64; 3] = [1024, 1024, 64];
const GRID_LIMITS: [u64; 3] = [0x7fff_ffff, 0xffff, 0xffff];
const WARP_SIZE: u64 = 32;

/// Gives each read of a special register the range that the hardware and the kernel's launch bounds allow.
pub fn bound_special_registers(cx: &mut ModuleContext<'_>) -> PassResult {
    if cx.module.target().is_nvptx() {
        cx.sweep_functions(|cx| {
            bound_reads(cx);
            Ok(())
        })?;
    }
    Ok(())
}

fn bound_reads(cx: &mut FunctionContext<'_>) {
    let (m, body, launch) = (cx.module, &mut *cx.body, LaunchBounds::of(cx.module, cx.id));
    let range_of = |inst: Inst| {
        let register = nvvm_intrinsic(m, body, inst)?.strip_prefix("read.ptx.sreg.")?;
        let call = body.call(m, inst).filter(|_| body.ty(inst) == Type::I32)?;
        let (lowest, highest) = launch.range(register)?;
        let (start, end) = match m.find_attr(call.site.attributes, Position::Result, AttrKind::Range) {
            Some(&Attr::Range(start, end)) => (m.as_u64(start)?, m.as_u64(end)?),
            _ => (0, u64::MAX),
        };
        let both = (lowest.max(start), (highest + 1).min(end));
        (start < end && both.0 < both.1 && both != (start, end)).then_some((inst, call.site.attributes, both))
    };
    for (call, attributes, (start, end)) in body.all_insts().filter_map(range_of).collect::<Vec<_>>() {
        let range = Attr::Range(m.int_of(Type::I32, start.into()), m.int_of(Type::I32, end.into()));
        body.set_call_attributes(m, call, m.add_attrs(attributes, Position::Result, [range]));
    }
}

/// The fewest and the most threads that a block of one function has along each axis.
struct LaunchBounds([(u64, u64); 3]);

impl LaunchBounds {
    fn of(m: &Module, function: GlobalId) -> LaunchBounds {
        let sizes = |key| {
            let text = m.text(m.string_attr(m.global(function).attributes(), key)?);
            let mut sizes = text.split(',').map(|size| size.trim().parse::<u16>().ok().filter(|&size| size > 0));
            let mut next = || sizes.next().unwrap_or(Some(1)).map(u64::from);
            Some([next()?, next()?, next()?])
        };
        LaunchBounds(match sizes("nvvm.reqntid") {
            Some(sizes) => sizes.map(|size| (size, size)),
            // Only the product of `maxntid` binds a launch.
            None => {
                let total = sizes("nvvm.maxntid").map_or(u64::MAX, |sizes| sizes.iter().product());
                BLOCK_LIMITS.map(|limit| (1, limit.min(total)))
            }
        })
    }

    /// The lowest and the highest value of a register such as `tid.x`.
    fn range(&self, register: &str) -> Option<(u64, u64)> {
        let (name, axis) = register.split_once('.').unwrap_or((register, "x"));
        let axis = ["x", "y", "z"].iter().position(|&known| known == axis)?;
        match name {
            "tid" => Some((0, self.0[axis].1 - 1)),
            "ntid" => Some(self.0[axis]),
            "ctaid" => Some((0, GRID_LIMITS[axis] - 1)),
            "nctaid" => Some((1, GRID_LIMITS[axis])),
            "laneid" => Some((0, WARP_SIZE - 1)),
            "warpsize" => Some((WARP_SIZE, WARP_SIZE)),
            _ => None,
        }
    }
}
