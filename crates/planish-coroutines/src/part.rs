//! The control flow of the functions that a coroutine becomes. Each starts as a copy of the whole, with the same ids.

use planish_analysis::fold::fold_operation;
use planish_ir::{
    Block, Body, Edge, EntitySet, Inst, Intrinsic, Module, Opcode, Operation, TailKind, Type, Value, no_phis, same_as,
};

use crate::coroutine_calls;
use crate::header::Resumer;
use crate::prepare::{Prepared, after};
use crate::shape::Suspension;

/// The ramp or a resumer.
pub(crate) struct Part {
    pub body: Body,
    /// The address of the frame: the ramp's call of `llvm.coro.begin`, or what stands for a resumer's parameter.
    pub frame: Inst,
    /// The blocks at which a resumer goes on. Each holds only a jump, and follows the entry.
    pub landings: EntitySet<Block>,
    /// The others have no edges, but are still there.
    pub reachable: EntitySet<Block>,
}

/// What `llvm.coro.suspend` gives where the coroutine has stopped.
pub(crate) const STOPPED: i128 = -1;

/// The type of the number, in a frame, of the suspension at which its coroutine is.
pub(crate) fn state_type(suspensions: usize) -> Type {
    if suspensions <= 1 << 8 { Type::I8 } else { Type::I32 }
}

impl Part {
    pub fn ramp(m: &Module, mut body: Body, whole: &Prepared) -> Part {
        for suspension in &whole.shape.suspensions {
            body.replace(outcome_of(&body, *suspension), m.int_of(Type::I8, STOPPED));
        }
        answer_is_in_ramp(m, &mut body, true);
        Part::new(m, body, whole.shape.begin, EntitySet::new())
    }

    /// The entry of a resumer ends in a `switch` whose condition is yet to be loaded.
    pub fn resumer(m: &Module, mut body: Body, whole: &Prepared, resumer: Resumer) -> Part {
        let (shape, first) = (&whole.shape, body.first_non_phi(Block::ENTRY));
        let frame = body.insert_before(first, Operation::new(Opcode::Freeze, Type::PTR), &[m.poison(Type::PTR)]);
        body.replace_uses(shape.begin, frame.into());
        for free in crate::shape::users_calling(m, &body, shape.id, Intrinsic::CoroFree) {
            body.replace_uses(free, if resumer == Resumer::CleanUp { Value::NULL } else { frame.into() });
            // It stays for now, as the sign that this part may free the frame.
            body.set_operand(free, 1, m.zero(Type::TOKEN));
        }
        answer_is_in_ramp(m, &mut body, false);
        return_nothing(m, &mut body);

        let (dispatch, ty) = (body.terminator(Block::ENTRY), state_type(shape.suspensions.len()));
        let nowhere = body.add_block();
        body.at_end(m, nowhere).unreachable();
        body.redirect_edge(Block::ENTRY, 0, nowhere, no_phis);
        body.set_operation(dispatch, Operation::new(Opcode::Switch, Type::VOID));
        body.set_operands(dispatch, &[frame.into()]);
        let mut landings = EntitySet::new();
        for (&suspension, state) in shape.suspensions.iter().zip(0..) {
            let landing = add_landing(m, &mut body, suspension, resumer);
            if resumer != Resumer::Resume || !suspension.is_final {
                body.add_case(Block::ENTRY, m.int_of(ty, state), landing, no_phis);
                landings.insert(landing);
            }
        }
        whole.transfers.iter().for_each(|&call| make_tail_call(m, &mut body, call));
        Part::new(m, body, frame, landings)
    }

    fn new(m: &Module, mut body: Body, frame: Inst, landings: EntitySet<Block>) -> Part {
        let (mut reachable, mut pending) = (EntitySet::new(), vec![Block::ENTRY]);
        reachable.insert(Block::ENTRY);
        while let Some(block) = pending.pop() {
            body.fold_branch(m, block);
            pending.extend(body.successors(block).iter().map(|edge| edge.block).filter(|&next| reachable.insert(next)));
        }
        let others = Vec::from_iter(body.blocks().filter(|&block| !reachable.contains(block)));
        others.into_iter().for_each(|block| body.remove_successors(block));
        Part { body, frame, landings, reachable }
    }

    /// Whether `inst` may run in this part.
    pub fn runs(&self, inst: Inst) -> bool {
        self.body.is_live(inst) && self.reachable.contains(self.body.block_of(inst))
    }

    /// The calls of coroutine intrinsics that may run in this part.
    pub fn calls(&self, m: &Module) -> Vec<(Inst, Intrinsic)> {
        coroutine_calls(m, &self.body).into_iter().filter(|&(call, _)| self.runs(call)).collect()
    }
}

fn outcome_of(body: &Body, suspension: Suspension) -> Inst {
    let rest = body.successor(body.block_of(suspension.call), 0);
    body.first_inst(rest).expect("a phi starts the block after a suspension")
}

fn answer_is_in_ramp(m: &Module, body: &mut Body, answer: bool) {
    for (call, _) in coroutine_calls(m, body).into_iter().filter(|call| call.1 == Intrinsic::CoroIsInRamp) {
        body.replace(call, Value::bool(answer));
    }
}

/// Ends the block of `inst` just after it. What followed is cut off.
fn end_after(body: &mut Body, inst: Inst, opcode: Opcode, operands: &[Value]) {
    let block = body.block_of(inst);
    body.split_block(after(body, inst));
    body.remove_successors(block);
    let end = body.terminator(block);
    body.set_operation(end, Operation::new(opcode, Type::VOID));
    body.set_operands(end, operands);
}

/// Has a resumer return where the coroutine ends. What follows there is the ramp's alone.
fn return_nothing(m: &Module, body: &mut Body) {
    for inst in Vec::from_iter(body.all_insts()) {
        let operation = body.operation(inst);
        match operation.opcode {
            Opcode::Ret => body.set_operands(inst, &[]),
            Opcode::Call if operation.tail() == TailKind::MustTail => {
                body.set_operation(inst, operation.with_tail(TailKind::None));
            }
            _ => {}
        }
    }
    for (end, _) in coroutine_calls(m, body).into_iter().filter(|call| call.1 == Intrinsic::CoroEnd) {
        let mut bundles = body.call(m, end).into_iter().flat_map(|call| call.bundles());
        let funclet = bundles.find(|(tag, _)| m.bytes(*tag) == b"funclet").and_then(|(_, pad)| pad.first().copied());
        drop(bundles);
        match funclet {
            _ if !is_unwinding(body, end) => end_after(body, end, Opcode::Ret, &[]),
            Some(pad) => end_after(body, end, Opcode::CleanupRet, &[pad]),
            None => {}
        }
    }
}

/// Whether a call of `llvm.coro.end` is on the way of an exception.
pub(crate) fn is_unwinding(body: &Body, end: Inst) -> bool {
    body.operand(end, 2) == Value::TRUE
}

/// Makes the block at which a resumer goes on after a suspension, which itself comes to mean stopping.
fn add_landing(m: &Module, body: &mut Body, suspension: Suspension, resumer: Resumer) -> Block {
    let block = body.block_of(suspension.call);
    let (rest, landing) = (body.successor(block, 0), body.add_block_after(block));
    let outcomes = [STOPPED, i128::from(resumer != Resumer::Resume)].map(|outcome| m.int_of(Type::I8, outcome));
    let (phi, jump) = (outcome_of(body, suspension), body.append_jump(landing, rest, |_, _| outcomes[1]));
    body.set_operand(phi, 0, outcomes[0]);
    body.set_location(jump, body.location(suspension.call));

    // With the branch decided here, nothing seems to be needed on a way that cannot be taken.
    for (from, outcome) in [block, landing].into_iter().zip(outcomes) {
        if let Some(edge) = way_on(m, body, rest, outcome) {
            body.redirect_edge(from, 0, edge.block, same_as(edge.index));
        }
    }
    landing
}

/// Where the block after a suspension leads for one outcome, if all that it does is to branch on that.
pub(crate) fn way_on(m: &Module, body: &Body, rest: Block, outcome: Value) -> Option<Edge> {
    let (mut tested, mut key, end) = (body.first_inst(rest)?, outcome, body.terminator(rest));
    if let Some(test) = body.next_inst(tested).filter(|&test| test != end && body.users(tested).eq([test])) {
        let operands = Vec::from_iter(body.operands(test).iter().map(|&it| if it == tested { outcome } else { it }));
        (tested, key) = (test, fold_operation(m, body.operation(test), &operands)?);
    }
    let is_all = body.next_inst(tested) == Some(end) && body.users(tested).eq([end]);
    body.taken_edge(m, end, key).filter(|_| is_all).map(|index| body.successors(rest)[index])
}

/// A chain of coroutines that resume one another must not grow the stack.
fn make_tail_call(m: &Module, body: &mut Body, call: Inst) {
    // WebAssembly has tail calls only as an extension.
    let kind = if m.target().is_of_family(&["wasm"]) { TailKind::Tail } else { TailKind::MustTail };
    body.set_operation(call, body.operation(call).with_tail(kind));
    end_after(body, call, Opcode::Ret, &[]);
}
