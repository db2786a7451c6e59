//! Tail calls: the calls that leave the caller's stack alone can become jumps.

mod recursion;

use planish_analysis::FunctionView;
use planish_ir::{AttrKind, AttrKinds, CaptureParts, EntitySet, Inst, Intrinsic, Opcode, Position, TailKind};
use planish_pass::FunctionContext;
pub use recursion::eliminate_tail_recursion;

/// The attributes of a parameter whose memory lies in the frame.
const IN_FRAME: AttrKinds = AttrKinds::of(&[AttrKind::ByVal, AttrKind::InAlloca, AttrKind::Preallocated]);

/// Marks as `tail` the calls that cannot reach an alloca or a `byval` argument.
pub fn mark_tail_calls(cx: &mut FunctionContext<'_>) {
    let f = cx.view();
    let Some(stack) = StackUses::find(f) else { return };
    let marked: Vec<_> = f.body.all_insts().filter(|&inst| could_become_jump(f, inst) && stack.spares(inst)).collect();
    for call in marked {
        cx.body.set_operation(call, cx.body.operation(call).with_tail(TailKind::Tail));
    }
}

fn could_become_jump(f: FunctionView<'_>, inst: Inst) -> bool {
    use Intrinsic::*;
    let operation = f.body.operation(inst);
    operation.opcode == Opcode::Call
        && operation.tail() == TailKind::None
        && f.body.call(f.module, inst).is_some_and(|call| {
            let is_real = !call.calls_intrinsic() || matches!(call.intrinsic(), Some(Memcpy | Memmove | Memset));
            is_real && call.site.bundles.is_empty() && call.inline_asm().is_none()
        })
}

/// What a function does with the addresses in its own frame.
struct StackUses {
    /// The instructions that are given such an address, or may run after one has escaped.
    exposed: EntitySet<Inst>,
}

impl StackUses {
    fn spares(&self, call: Inst) -> bool {
        !self.exposed.contains(call)
    }

    /// `None` if any call might reach the frame, or the function is to keep its calls.
    fn find(f: FunctionView<'_>) -> Option<StackUses> {
        if f.is_set("disable-tail-calls") {
            return None;
        }
        let (mut users, mut pending) = (Vec::new(), Vec::new());
        for inst in f.body.arguments().chain(f.body.all_insts()) {
            let is_in_frame = match f.body.opcode(inst) {
                Opcode::Argument => f.kinds(Position::Param(f.body.argument_index(inst)?)).has_any(IN_FRAME),
                Opcode::Alloca => true,
                _ if exposes_frame(f, inst) => return None,
                _ => false,
            };
            if is_in_frame {
                f.for_each_pointer_use(inst, |one, effect| {
                    let escapes = effect.captured.intersects(CaptureParts::PROVENANCE);
                    if escapes { &mut pending } else { &mut users }.push(one.user);
                    Some(())
                })?;
            }
        }
        let mut exposed = EntitySet::new();
        while let Some(inst) = pending.pop() {
            let edges = if f.body.next_inst(inst).is_none() { f.body.successors(f.body.block_of(inst)) } else { &[] };
            if exposed.insert(inst) {
                pending.extend(f.body.next_inst(inst));
                pending.extend(edges.iter().filter_map(|edge| f.body.first_inst(edge.block)));
            }
        }
        exposed.extend(users);
        Some(StackUses { exposed })
    }
}

fn exposes_frame(f: FunctionView<'_>, inst: Inst) -> bool {
    use Intrinsic::*;
    f.body.call(f.module, inst).is_some_and(|call| {
        let takes_address =
            matches!(call.intrinsic(), Some(VaStart | FrameAddress | LocalEscape | AddressOfReturnAddress));
        takes_address || call.has(AttrKind::ReturnsTwice)
    })
}
