//! The cost of inlining a call: the code that is left of the callee once the arguments are known, less the call.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use planish_analysis::fold::fold_instruction;
use planish_analysis::value_facts::ValueFacts;
use planish_analysis::{FunctionView, fits_addressing_mode};
use planish_ir::{AttrKind, Block, Body, Dominators, EntityRef, Inst, Intrinsic, Module, Opcode, Predicate, Value};
use smallvec::SmallVec;

use super::callee::Callee;

const INSTRUCTION: i32 = 5;
/// The spills and the lost knowledge that a real call brings.
const CALL: i32 = 25;
/// The gain from a call that becomes direct, and so may be inlined in turn.
const DEVIRTUALISATION: i32 = 60;
/// How many instructions are looked at for each call site. That bounds the search through what folds away.
const MAX_VISITS: u32 = 4000;

/// The cost of an instruction that stays.
pub(super) fn of_instruction(m: &Module, body: &Body, inst: Inst) -> i32 {
    use Opcode::*;
    let operands = body.operands(inst);
    let is_free = match body.opcode(inst) {
        Phi | Alloca | Ret | Unreachable | Resume | Freeze | ExtractValue | Trunc | BitCast | PtrToInt | IntToPtr => {
            true
        }
        Br => operands.is_empty(),
        ZExt | SExt => body.defined_by(operands[0], Load).is_some() || is_implicit_extension(m, body, inst),
        GetElementPtr => fits_addressing_mode(m, body, inst),
        Switch => {
            return INSTRUCTION
                * (operands.len() as i32 - 1).min(1 << 20).saturating_mul(2).min(operands.len() as i32 + 4);
        }
        Call | Invoke => return of_call(m, body, inst),
        _ => false,
    };
    if is_free { 0 } else { INSTRUCTION }
}

fn is_implicit_extension(m: &Module, body: &Body, inst: Inst) -> bool {
    body.opcode(inst) == Opcode::ZExt && body.type_of(m, body.operand(inst, 0)).int_width() == Some(32)
}

fn of_call(m: &Module, body: &Body, inst: Inst) -> i32 {
    use Intrinsic::*;
    let Some(call) = body.call(m, inst) else { return 0 };
    match call.intrinsic() {
        Some(
            LifetimeStart
            | LifetimeEnd
            | Assume
            | NoAliasScopeDecl
            | Expect
            | IsConstant
            | ObjectSize
            | InvariantStart
            | InvariantEnd
            | LaunderInvariantGroup
            | StripInvariantGroup
            | SideEffect
            | DoNothing
            | ThreadLocalAddress,
        ) => 0,
        _ if call.calls_intrinsic() || call.inline_asm().is_some() => INSTRUCTION,
        _ => CALL + INSTRUCTION * (1 + call.arguments().len().min(1000) as i32),
    }
}

/// What a value of the callee is known to be at one call site.
#[derive(Clone, Copy, PartialEq, Default)]
enum Known {
    #[default]
    Nothing,
    Constant(Value),
    NonNull,
    /// A fixed place in the alloca that the caller passes as this argument.
    InAlloca(u32),
}

/// A table that is emptied by starting a new epoch, since callees may be much larger than the part that is looked at.
#[derive(Default)]
struct Stamped<T> {
    entries: Vec<(u32, T)>,
    epoch: u32,
}

impl<T: Copy + Default> Stamped<T> {
    fn reset(&mut self, len: usize) {
        self.epoch += 1;
        self.entries.resize(self.entries.len().max(len), (0, T::default()));
    }

    #[inline]
    fn get(&self, index: usize) -> T {
        Some(self.entries[index]).filter(|entry| entry.0 == self.epoch).map(|entry| entry.1).unwrap_or_default()
    }

    #[inline]
    fn set(&mut self, index: usize, value: T) {
        self.entries[index] = (self.epoch, value);
    }
}

#[derive(Clone, Copy, PartialEq, Default)]
enum Reach {
    #[default]
    Unreached,
    AllSuccessors,
    OnlySuccessor(u32),
}

#[derive(Default)]
pub(super) struct Estimator {
    values: Stamped<Known>,
    blocks: Stamped<Reach>,
    /// The blocks to look at, by their rank in reverse post-order.
    pending: BinaryHeap<Reverse<(u32, Block)>>,
    /// For each argument, the cost of the accesses that go away if its alloca is promoted. `None` if it will not be.
    promotion_gains: Vec<Option<i32>>,
    cost: i32,
}

impl Estimator {
    /// Whether inlining costs at most `threshold`. A callee without branches is allowed half as much again.
    pub fn is_within(&mut self, caller: FunctionView<'_>, call: Inst, callee: Callee<'_>, threshold: i32) -> bool {
        let (m, body) = (caller.module, callee.body());
        let limit = |has_branches| {
            let bonus = if has_branches { 0 } else { threshold.min(1000) / 2 };
            threshold.saturating_add(bonus + of_call(m, caller.body, call))
        };
        if callee.summary.cost <= limit(body.last_block() != Block::ENTRY) {
            return true;
        }
        if !self.learn_arguments(caller, call, callee) {
            return false;
        }
        let (dominators, mut visits, mut has_branches) = (callee.dominators(), 0, false);
        while let Some(Reverse((_, block))) = self.pending.pop() {
            for inst in body.insts(block) {
                self.visit(m, body, dominators, inst);
                visits += 1;
                if self.cost > limit(has_branches) || visits > MAX_VISITS {
                    return false;
                }
            }
            has_branches |= self.follow_edges(m, body, dominators, block) > 1;
        }
        self.cost <= limit(has_branches)
    }

    /// Starts an estimate, and says whether the arguments could make a difference.
    fn learn_arguments(&mut self, caller: FunctionView<'_>, call: Inst, callee: Callee<'_>) -> bool {
        let body = callee.body();
        self.values.reset(body.inst_count());
        self.promotion_gains.clear();
        let mut is_telling = false;
        for (parameter, &argument) in body.arguments().zip(&caller.body.operands(call)[1..]) {
            let known = if body.has_uses(parameter) {
                argument_knowledge(caller, call, callee, parameter, argument)
            } else {
                Known::Nothing
            };
            is_telling |= known != Known::Nothing;
            self.values.set(parameter.index(), known);
            self.promotion_gains.push(Some(0));
        }
        self.blocks.reset(body.block_count());
        self.blocks.set(Block::ENTRY.index(), Reach::AllSuccessors);
        self.pending.clear();
        self.pending.push(Reverse((0, Block::ENTRY)));
        self.cost = 0;
        is_telling
    }

    #[inline]
    fn known(&self, value: Value) -> Known {
        value.as_inst().map_or(Known::Constant(value), |inst| self.values.get(inst.index()))
    }

    fn constant_or_itself(&self, value: Value) -> Value {
        if let Known::Constant(constant) = self.known(value) { constant } else { value }
    }

    fn visit(&mut self, m: &Module, body: &Body, dominators: &Dominators, inst: Inst) {
        let (opcode, operands) = (body.opcode(inst), body.operands(inst));
        let is_known = |&operand: &Value| !operand.is_constant() && self.known(operand) != Known::Nothing;
        let result = match opcode {
            Opcode::Phi => Some(self.merge(body, dominators, inst)),
            _ if operands.iter().any(is_known) => self.evaluate(m, body, inst),
            _ => None,
        };
        self.values.set(inst.index(), result.unwrap_or_default());
        if result.is_none() {
            self.cost += of_instruction(m, body, inst);
        }
        if result.is_none() || (opcode == Opcode::Phi && result == Some(Known::Nothing)) {
            operands.iter().for_each(|&operand| self.give_up_promotion(operand));
        }
    }

    fn give_up_promotion(&mut self, pointer: Value) {
        if let Known::InAlloca(argument) = self.known(pointer) {
            self.cost += self.promotion_gains[argument as usize].take().unwrap_or(0);
        }
    }

    /// What is known of the result of an instruction that goes away, or `None` if it stays.
    fn evaluate(&mut self, m: &Module, body: &Body, inst: Inst) -> Option<Known> {
        let operation = body.operation(inst);
        let operands: SmallVec<[Value; 4]> =
            body.operands(inst).iter().take(8).map(|&value| self.constant_or_itself(value)).collect();
        match (operation.opcode, &operands[..]) {
            (Opcode::Br | Opcode::Switch, [condition, ..]) => condition.is_constant().then_some(Known::Nothing),
            (Opcode::Load, &[pointer]) | (Opcode::Store, &[_, pointer]) if !pointer.is_constant() => {
                let Known::InAlloca(argument) = self.known(pointer) else { return None };
                *self.promotion_gains[argument as usize].as_mut().filter(|_| operation.access().is_plain())? +=
                    INSTRUCTION;
                operands[..operands.len() - 1].iter().for_each(|&stored| self.give_up_promotion(stored));
                Some(Known::Nothing)
            }
            (Opcode::GetElementPtr, [base, indices @ ..]) if !base.is_constant() => {
                indices.iter().all(|index| index.is_constant()).then(|| self.known(*base)).map(|known| match known {
                    Known::NonNull => Known::Nothing,
                    known => known,
                })
            }
            (Opcode::ICmp, &[pointer, Value::NULL])
                if !pointer.is_constant() && operation.predicate().is_equality() =>
            {
                let truth = Value::bool(operation.predicate() == Predicate::Ne);
                (self.known(pointer) != Known::Nothing).then_some(Known::Constant(truth))
            }
            (Opcode::Call | Opcode::Invoke, [target, ..])
                if target.is_constant() && !body.operand(inst, 0).is_constant() =>
            {
                self.cost -= DEVIRTUALISATION;
                None
            }
            (Opcode::Call, _) if body.intrinsic(m, inst) == Some(Intrinsic::IsConstant) => {
                Some(Known::Constant(Value::bool(operands[1].is_constant())))
            }
            (Opcode::Call, &[_, _, _, length, _]) if length.is_constant() && is_transfer(m, body, inst) => {
                self.cost += INSTRUCTION;
                Some(Known::Nothing)
            }
            _ if operands.len() < body.operands(inst).len() => None,
            _ => fold_instruction(m, body, inst, &operands).map(|value| self.known(value)),
        }
    }

    /// What all edges that may be taken agree on.
    fn merge(&self, body: &Body, dominators: &Dominators, phi: Inst) -> Known {
        let block = body.block_of(phi);
        let mut values =
            body.operands(phi).iter().zip(body.predecessors(block)).filter_map(|(&value, edge)| {
                match self.blocks.get(edge.block.index()) {
                    _ if dominators.rank(edge.block) >= dominators.rank(block) => Some(Known::Nothing),
                    Reach::AllSuccessors => Some(self.known(value)),
                    reach => (reach == Reach::OnlySuccessor(edge.index)).then(|| self.known(value)),
                }
            });
        values.next().filter(|&first| values.all(|other| other == first)).unwrap_or_default()
    }

    /// Queues the successors that may be taken, and counts them.
    fn follow_edges(&mut self, m: &Module, body: &Body, dominators: &Dominators, block: Block) -> usize {
        let (terminator, mut edges) = (body.terminator(block), body.successors(block));
        let condition = body.operands(terminator).first().map(|&value| self.constant_or_itself(value));
        if let Some(index) = condition.and_then(|key| body.taken_edge(m, terminator, key)) {
            self.blocks.set(block.index(), Reach::OnlySuccessor(index as u32));
            edges = &edges[index..=index];
        }
        for edge in edges {
            if self.blocks.get(edge.block.index()) == Reach::Unreached {
                self.blocks.set(edge.block.index(), Reach::AllSuccessors);
                self.pending.push(Reverse((dominators.rank(edge.block), edge.block)));
            }
        }
        edges.len()
    }
}

fn is_transfer(m: &Module, body: &Body, inst: Inst) -> bool {
    matches!(body.intrinsic(m, inst), Some(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset))
}

fn argument_knowledge(
    caller: FunctionView<'_>,
    call: Inst,
    callee: Callee<'_>,
    parameter: Inst,
    argument: Value,
) -> Known {
    let (m, body) = (caller.module, callee.body());
    let is_copied = || caller.body.call(m, call).is_some_and(|call| call.param_has(parameter.index(), AttrKind::ByVal));
    let is_tested = || body.users(parameter).take(16).any(|user| body.opcode(user) == Opcode::ICmp);
    if !body.ty(parameter).is_pointer() {
        if argument.is_constant() { Known::Constant(argument) } else { Known::Nothing }
    } else if caller.body.defined_by(caller.strip_offsets(argument).0, Opcode::Alloca).is_some() || is_copied() {
        Known::InAlloca(parameter.as_u32())
    } else if argument.is_constant() {
        Known::Constant(argument)
    } else if is_tested() && ValueFacts::new(m, caller.body, caller.id).is_non_zero(argument) {
        Known::NonNull
    } else {
        Known::Nothing
    }
}
