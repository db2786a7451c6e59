//! Where a ramp has been inlined, its coroutine's resumers are known, and its frame may not need the heap.

use planish_ir::{
    Align, Attr, AttrKind, Block, Body, Effects, EntitySet, Inst, Intrinsic, Module, Opcode, Position, Type, Value,
};
use planish_pass::{FunctionContext, RemarkKind};

use crate::coroutine_calls;
use crate::header::Resumer;
use crate::shape::{id_operand, users_calling};

/// A larger frame stays on the heap, since stacks are small.
const MAX_STACK_FRAME: u64 = 8192;

/// Calls the resumers of a coroutine that this function starts directly. If the function is sure to destroy it too, its
/// frame becomes an alloca.
pub fn elide_frames(cx: &mut FunctionContext<'_>) {
    let m = cx.module;
    if m.global_named("llvm.coro.subfn.addr").is_none() || cx.has_attribute(AttrKind::PresplitCoroutine) {
        return;
    }
    for (begin, _) in coroutine_calls(m, cx.body).into_iter().filter(|call| call.1 == Intrinsic::CoroBegin) {
        let Some(start) = Start::of(m, cx.body, begin) else { continue };
        let extent = start.frame_extent(m).filter(|_| start.is_always_destroyed(m, cx.body));
        for lookup in users_calling(m, cx.body, begin, Intrinsic::CoroSubfnAddr) {
            let destroys = cx.body.operand(lookup, 2) == Resumer::Destroy.number(m);
            // A ramp that is inlined further up may yet have its frame elided there, and its header says so.
            let resumer = if destroys { extent.map(|_| Resumer::CleanUp) } else { Some(Resumer::Resume) };
            if let Some(address) = resumer.and_then(|resumer| m.element(start.resumers, resumer as u64)) {
                cx.body.replace(lookup, address);
            }
        }
        if let Some((size, align)) = extent {
            cx.count("frames elided", 1);
            cx.remark(RemarkKind::Passed, Some(begin), || format!("a frame of {size} bytes is put on the stack"));
            start.move_to_stack(m, cx.body, size, align);
        }
    }
}

/// The start of a coroutine that has been split.
struct Start {
    id: Inst,
    begin: Inst,
    resumers: Value,
}

impl Start {
    fn of(m: &Module, body: &Body, begin: Inst) -> Option<Start> {
        let id = body.operand(begin, 1).as_inst().filter(|&id| body.intrinsic(m, id) == Some(Intrinsic::CoroId))?;
        let resumers = m.definitive_initializer(body.operand(id, id_operand::RESUMERS).as_global()?)?;
        (users_calling(m, body, id, Intrinsic::CoroBegin) == [begin]).then_some(Start { id, begin, resumers })
    }

    /// The size and the alignment of the frame, if it may lie on a stack.
    fn frame_extent(&self, m: &Module) -> Option<(u64, Align)> {
        let attributes = m.global(m.element(self.resumers, Resumer::CleanUp as u64)?.as_global()?).attributes();
        let number = |kind| m.find_attr(attributes, Position::Param(0), kind).and_then(Attr::as_int);
        let size = number(AttrKind::Dereferenceable).filter(|&size| size <= MAX_STACK_FRAME)?;
        (m.data_layout().alloca_address_space == 0).then_some((size, Align::new(number(AttrKind::Alignment)?)?))
    }

    /// Whether every path from the start ends the coroutine before it leaves the function or starts it again.
    fn is_always_destroyed(&self, m: &Module, body: &Body) -> bool {
        let (mut seen, mut pending) = (EntitySet::<Block>::new(), vec![body.next_inst(self.begin)]);
        while let Some(first) = pending.pop() {
            let mut insts = std::iter::successors(first, |&inst| body.next_inst(inst));
            let leaves = |inst: Inst| {
                let unwinds = body.opcode(inst) != Opcode::Invoke && body.effects(m, inst).contains(Effects::UNWINDS);
                inst == self.begin || unwinds || body.opcode(inst) == Opcode::Ret
            };
            match insts.find(|&inst| self.is_ended_by(m, body, inst) || leaves(inst)) {
                Some(inst) if self.is_ended_by(m, body, inst) => {}
                Some(_) => return false,
                None => {
                    let edges = first.into_iter().flat_map(|inst| body.successors(body.block_of(inst)));
                    pending
                        .extend(edges.filter(|edge| seen.insert(edge.block)).map(|edge| body.first_inst(edge.block)));
                }
            }
        }
        true
    }

    /// Whether `inst` destroys the coroutine, or is where its ramp gives up the frame.
    fn is_ended_by(&self, m: &Module, body: &Body, inst: Inst) -> bool {
        let is_call_of = |inst, intrinsic, arguments: &[Value]| {
            body.intrinsic(m, inst) == Some(intrinsic) && body.operands(inst)[1..].starts_with(arguments)
        };
        let callee = body.call(m, inst).and_then(|call| call.callee().as_inst());
        callee.is_some_and(|it| {
            is_call_of(it, Intrinsic::CoroSubfnAddr, &[self.begin.into(), Resumer::Destroy.number(m)])
        }) || is_call_of(inst, Intrinsic::CoroFree, &[self.id.into()])
    }

    fn move_to_stack(&self, m: &Module, body: &mut Body, size: u64, align: Align) {
        let mut builder = body.before(m, body.first_non_phi(Block::ENTRY));
        builder.location = None;
        let frame = builder.alloca(m.array_type(Type::I8, size), align);
        body.replace(self.begin, frame);
        for (intrinsic, answer) in [(Intrinsic::CoroAlloc, Value::FALSE), (Intrinsic::CoroFree, Value::NULL)] {
            users_calling(m, body, self.id, intrinsic).into_iter().for_each(|call| body.replace(call, answer));
        }
        body.discard(m, self.id);
        Vec::from_iter(body.all_insts()).into_iter().for_each(|inst| body.clear_tail_mark(inst));
    }
}
