//! Moving an operation with constant operands into the `select` or phi that feeds it, where it folds.

use planish_analysis::fold::fold_operation;
use planish_analysis::value_facts::ValueFacts;
use planish_ir::{Flags, Inst, MdKind, Opcode, Type, Value};
use smallvec::SmallVec;

use super::phi::MAX_OPERANDS;
use super::{Outcome, Rewriter};

type Operands = SmallVec<[Value; 4]>;

impl Rewriter<'_> {
    pub(super) fn distribute(&mut self) -> Option<Outcome> {
        let operands = self.body.operands(self.inst);
        let position = usize::from(operands[0].is_constant());
        let source = operands.get(position)?.as_inst()?;
        let opcode = Some(self.body.opcode(source)).filter(|it| matches!(it, Opcode::Select | Opcode::Phi))?;
        // Aggregates go the other way: a phi of them is split.
        let is_excluded = matches!(self.operation().opcode, Opcode::Select | Opcode::InsertValue);
        if is_excluded || !operands[position + 1..].iter().all(|operand| operand.is_constant()) {
            return None;
        }
        if opcode == Opcode::Select {
            self.push_into_select(source, position)
        } else {
            self.push_into_phi(source, position)
        }
    }

    fn operands_with(&self, position: usize, value: Value) -> Operands {
        let mut operands = Operands::from_slice(self.body.operands(self.inst));
        operands[position] = value;
        operands
    }

    /// The value that the instruction would have with `value` as an operand, if that needs no instruction.
    fn simplified_with(&self, position: usize, value: Value) -> Option<Value> {
        let (operation, operands) = (self.operation(), self.operands_with(position, value));
        let extended =
            || self.matching::<1>(value, Opcode::ZExt).map(|[it]| it).filter(|&it| self.type_of(it) == operation.ty);
        match operation.opcode {
            _ if value.is_constant() => fold_operation(self.m, operation, &operands),
            Opcode::Trunc => extended(),
            Opcode::ExtractValue => self.inserted_field(value, &operands[1..]).ok(),
            Opcode::ICmp if operation.ty == Type::I1 && position == 0 => {
                // What is known here need not hold where a phi's operand comes from.
                let facts = ValueFacts::new(self.m, self.body, self.function);
                let is_truth_test = operation.predicate() == planish_ir::Predicate::Ne && operands[1].is_zero();
                let decided = || facts.compare(operation.predicate(), value, operands[1]).map(Value::bool);
                extended().filter(|_| is_truth_test).or_else(decided)
            }
            _ => None,
        }
    }

    fn push_into_select(&mut self, select: Inst, position: usize) -> Option<Outcome> {
        let operation = self.operation();
        let [condition, if_true, if_false] = self.matching(select.into(), Opcode::Select)?;
        let keeps_lanes =
            self.type_of(condition) == Type::I1 || operation.opcode.is_binary() || operation.opcode == Opcode::ICmp;
        let simplified = keeps_lanes.then(|| [if_true, if_false].map(|arm| self.simplified_with(position, arm)))?;
        let is_only_use = self.body.has_one_use(select);
        let is_worthwhile = match simplified {
            [Some(_), Some(_)] => {
                is_only_use || matches!(operation.opcode, Opcode::ICmp | Opcode::Trunc | Opcode::ExtractValue)
            }
            [None, None] => false,
            // The other arm then runs unconditionally. A choice of truth values is an "and" or an "or", and stays one.
            _ => {
                is_only_use
                    && self.body.effects(self.m, self.inst).is_speculatable()
                    && self.m.scalar_type(self.body.ty(select)) != Type::I1
                    && !matches!(operation.opcode, Opcode::ZExt | Opcode::SExt | Opcode::GetElementPtr)
            }
        };
        // A minimum or maximum of floats is one instruction only as long as it chooses between what it compares.
        let is_extreme = self
            .matching::<2>(condition, Opcode::FCmp)
            .is_some_and(|both| both.contains(&if_true) && both.contains(&if_false));
        if !is_worthwhile || is_extreme {
            return None;
        }
        let [if_true, if_false] = [(simplified[0], if_true), (simplified[1], if_false)].map(|(simplified, arm)| {
            let operands = self.operands_with(position, arm);
            simplified.unwrap_or_else(|| self.builder().emit(operation, &operands).into())
        });
        let is_hint = |kind, _| kind == MdKind::PROF || kind == MdKind::UNPREDICTABLE;
        let hints = self.m.filter_attachments(self.body.attachments(select), is_hint);
        let outcome = self.turn_into_plain(Opcode::Select, Flags::empty(), &[condition, if_true, if_false]);
        self.body.set_attachments(self.inst, hints);
        outcome
    }

    fn push_into_phi(&mut self, phi: Inst, position: usize) -> Option<Outcome> {
        let (block, incoming) = (self.body.block_of(phi), self.body.operands(phi));
        if incoming.len() > MAX_OPERANDS || !self.body.has_one_use(phi) {
            return None;
        }
        let simplified = |&value: &Value| self.simplified_with(position, value);
        let incoming: SmallVec<[Value; 8]> = incoming.iter().map(simplified).collect::<Option<_>>()?;
        Some(Outcome::Replace(self.body.add_phi(block, self.ty(), &incoming).into()))
    }
}
