//! Moving work through a phi, and changing the type in which it merges its values.

use planish_analysis::fold::fold_cast;
use planish_ir::{Inst, Opcode, Operation, Type, Value};
use smallvec::SmallVec;

use super::aggregate::MAX_FIELDS;
use super::{Outcome, Rewriter};

/// Phis with more operands than this are not rebuilt.
pub(super) const MAX_OPERANDS: usize = 64;

type Incoming = SmallVec<[Value; 8]>;

impl Rewriter<'_> {
    pub(super) fn phi(&mut self) -> Option<Outcome> {
        if self.body.operands(self.inst).len() > MAX_OPERANDS {
            return None;
        }
        if self.ty().is_aggregate() { self.split_phi() } else { self.sink_twins().or_else(|| self.sink_cast()) }
            .map(Outcome::Replace)
    }

    /// Where an instruction that replaces the phi can go.
    fn after_phis(&self) -> Option<Inst> {
        self.body.insertion_point(self.body.block_of(self.inst))
    }

    /// Computes once, after the join, what every edge has computed for the phi alone.
    fn sink_twins(&mut self) -> Option<Value> {
        let (body, operands) = (&*self.body, self.body.operands(self.inst));
        let model = operands.first()?.as_inst().filter(|&it| body.has_one_use(it) && body.opcode(it).is_pure())?;
        let is_twin = |twin| {
            body.operation(twin) == body.operation(model)
                && body.operands(twin) == body.operands(model)
                && body.has_one_use(twin)
        };
        let is_from_here =
            |operand: &Value| operand.as_inst().is_some_and(|it| body.block_of(it) == body.block_of(self.inst));
        let applies = operands.iter().all(|operand| operand.as_inst().is_some_and(is_twin))
            && !body.operands(model).iter().any(is_from_here);
        let next = applies.then(|| self.after_phis())??;
        let (operation, operands) = (body.operation(model), Incoming::from_slice(body.operands(model)));
        Some(self.body.before(self.m, next).emit(operation, &operands).into())
    }

    /// Merges the operands of equal conversions, and converts once.
    fn sink_cast(&mut self) -> Option<Value> {
        let operands = self.body.operands(self.inst);
        let model = operands.iter().find(|&&value| !value.is_constant() && value != self.inst)?.as_inst()?;
        let opcode = self.body.opcode(model);
        let undo = match opcode {
            Opcode::ZExt | Opcode::SExt => Opcode::Trunc,
            Opcode::BitCast => Opcode::BitCast,
            Opcode::PtrToInt => Opcode::IntToPtr,
            Opcode::IntToPtr => Opcode::PtrToInt,
            _ => return None,
        };
        let (from, ty) = (self.type_of(self.body.operand(model, 0)), self.ty());
        let source = |&value: &Value| match self.matching::<1>(value, opcode) {
            Some([source]) => {
                (self.type_of(source) == from && (from == Type::I1 || self.once(value))).then_some(source)
            }
            None if value == self.inst => Some(value),
            None => fold_cast(self.m, undo, value, from)
                .filter(|&it| value.is_undef() || fold_cast(self.m, opcode, it, ty) == Some(value)),
        };
        let sources: Incoming = operands.iter().map(source).collect::<Option<_>>()?;
        // One conversion of a number is better left where it is, for the other edges need none.
        let conversions = sources.iter().filter(|&&it| !it.is_constant() && it != self.inst).count();
        let is_good = from.int_width().zip(ty.int_width()).is_none_or(|(from, to)| self.is_good_width(from, to));
        let next =
            self.after_phis().filter(|_| is_good && from != Type::X86_AMX && (conversions > 1 || from == Type::I1))?;

        let stand_in = self.m.poison(from);
        let placed: Incoming = sources.iter().map(|&it| if it == self.inst { stand_in } else { it }).collect();
        let phi = self.body.add_phi(self.body.block_of(self.inst), from, &placed);
        for (index, _) in sources.iter().enumerate().filter(|(_, it)| **it == self.inst) {
            self.body.set_operand(phi, index, phi.into());
        }
        Some(self.body.before(self.m, next).emit(Operation::new(opcode, ty), &[phi.into()]).into())
    }

    /// Merges a small aggregate field by field, if some edge has it in pieces anyway.
    fn split_phi(&mut self) -> Option<Value> {
        let (ty, block, next) = (self.ty(), self.body.block_of(self.inst), self.after_phis()?);
        let count = self.m.element_count(ty).filter(|count| (1..=MAX_FIELDS).contains(count))? as u32;
        let edges: SmallVec<[_; 4]> =
            self.body.incoming(self.inst).map(|(it, from)| (it, self.body.terminator(from))).collect();
        let is_in_pieces =
            |value: Value| value.is_constant() || self.body.defined_by(value, Opcode::InsertValue).is_some();
        // Nothing can be taken out of the result of an `invoke` before its edge, nor twice for one block.
        let can_extract = |&(value, end): &(Value, Inst)| {
            let is_split = (0..count).all(|index| self.inserted_field(value, &[self.m.field_index(index)]).is_ok());
            is_split
                || (value != end
                    && !self.body.opcode(end).is_pad()
                    && edges.iter().filter(|edge| edge.1 == end).count() == 1)
        };
        if !edges.iter().any(|edge| is_in_pieces(edge.0) && !edge.0.is_undef_or_poison())
            || !edges.iter().all(can_extract)
        {
            return None;
        }
        let mut whole = self.m.poison(ty);
        for index in 0..count {
            let field = |&(value, end): &(Value, Inst)| {
                let known = self.inserted_field(value, &[self.m.field_index(index)]);
                known.unwrap_or_else(|rest| self.body.before(self.m, end).extract_value(rest, index))
            };
            let incoming: Incoming = edges.iter().map(field).collect();
            let phi = self.body.add_phi(block, self.type_of(incoming[0]), &incoming);
            whole = self.body.before(self.m, next).insert_value(whole, phi.into(), index);
        }
        Some(whole)
    }
}
