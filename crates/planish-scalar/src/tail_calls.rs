//! Tail calls: marking the calls that leave the caller's stack alone, so that `llc` can turn them into jumps.

use planish_analysis::FunctionView;
use planish_ir::{AttrKind, AttrKinds, Block, CaptureParts, EntitySet, Inst, Intrinsic, Opcode, Position, TailKind};
use planish_pass::FunctionContext;

/// Marks as `tail` the calls that cannot reach an alloca or a `byval` argument.
pub fn mark_tail_calls(cx: &mut FunctionContext<'_>) {
    let (m, f) = (cx.module, FunctionView::new(cx.module, cx.id, cx.body));
    if m.string_attr(cx.attributes(), "disable-tail-calls").is_some_and(|value| m.bytes(value) == b"true") {
        return;
    }
    let Some(stack) = StackUses::find(f) else { return };
    let mut marked = Vec::new();
    for block in f.body.blocks().filter(|&block| !stack.after_escape.contains(block)) {
        let before_escape = f.body.insts(block).take_while(|&inst| !stack.escapes.contains(inst));
        marked.extend(before_escape.filter(|&inst| !stack.users.contains(inst) && could_become_jump(f, inst)));
    }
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
#[derive(Default)]
struct StackUses {
    users: EntitySet<Inst>,
    escapes: EntitySet<Inst>,
    /// The blocks that may start after an escape.
    after_escape: EntitySet<Block>,
}

impl StackUses {
    /// `None` if any call might reach the frame.
    fn find(f: FunctionView<'_>) -> Option<StackUses> {
        const IN_FRAME: AttrKinds = AttrKinds::of(&[AttrKind::ByVal, AttrKind::InAlloca, AttrKind::Preallocated]);
        let (mut stack, mut pending) = (StackUses::default(), Vec::new());
        for inst in f.body.arguments().chain(f.body.all_insts()) {
            let is_in_frame = match f.body.opcode(inst) {
                Opcode::Argument => f.kinds(Position::Param(f.body.argument_index(inst)?)).has_any(IN_FRAME),
                Opcode::Alloca => true,
                _ if exposes_frame(f, inst) => return None,
                _ => false,
            };
            if is_in_frame {
                f.for_each_pointer_use(inst, |one, effect| {
                    stack.users.insert(one.user);
                    if effect.captured.intersects(CaptureParts::PROVENANCE) && stack.escapes.insert(one.user) {
                        pending.push(f.body.block_of(one.user));
                    }
                    Some(())
                })?;
            }
        }
        while let Some(block) = pending.pop() {
            let successors = f.body.successors(block).iter().map(|edge| edge.block);
            pending.extend(successors.filter(|&next| stack.after_escape.insert(next)));
        }
        Some(stack)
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
