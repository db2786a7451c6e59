//! Saying in DWARF what an erased instruction computed, so that a variable outlives the instruction that held it.

use smallvec::{SmallVec, smallvec};

use super::{Body, DebugRecord, Inst, RecordKind};
use crate::metadata::Expression;
use crate::metadata::dwarf::*;
use crate::{Md, Module, Opcode, Predicate, Value};

/// The most elements in a salvaged expression.
const ELEMENT_LIMIT: usize = 64;
/// The most values in a salvaged record.
const VALUE_LIMIT: usize = 6;
/// The most erased instructions that are looked through for one record, as casts may add no element.
const STEP_LIMIT: usize = 24;
/// The width of what the debugger computes in.
const STACK_BITS: u64 = 64;

type Values = SmallVec<[Value; 2]>;

/// An instruction as operations on its first operand. Its other operands join the values of the record.
struct Recipe<'a> {
    elements: SmallVec<[u64; 12]>,
    values: &'a mut Values,
}

impl Recipe<'_> {
    fn extend(&mut self, elements: &[u64]) {
        self.elements.extend_from_slice(elements);
    }

    fn push_operand(&mut self, m: &Module, operand: Value, is_signed: bool) {
        match m.as_int(operand) {
            Some(int) if is_signed => self.extend(&[DW_OP_consts, int.signed() as u64]),
            Some(int) => self.extend(&[DW_OP_constu, int.unsigned() as u64]),
            None => {
                self.values.push(operand);
                self.extend(&[DW_OP_LLVM_arg, self.values.len() as u64 - 1]);
            }
        }
    }
}

impl Body {
    /// Rewrites a record so that it names no erased instruction. What cannot be computed any more becomes `poison`.
    #[inline]
    pub(super) fn salvage(&self, m: &Module, record: &mut DebugRecord) {
        let mut is_lost = false;
        for value in record.values_mut() {
            *value = self.surviving_value(m, *value);
            is_lost |= self.as_erased(*value).is_some();
        }
        if is_lost {
            self.salvage_lost(m, record);
        }
    }

    #[inline]
    fn as_erased(&self, value: Value) -> Option<Inst> {
        value.as_inst().filter(|&inst| !self.is_live(inst))
    }

    fn salvage_lost(&self, m: &Module, record: &mut DebugRecord) {
        if let Some((_, address, expression)) = &mut record.assignment {
            let mut values = smallvec![*address];
            self.recompute_or_poison(m, &mut values, expression, true);
            *address = values[0];
        }
        let is_address = !matches!(record.kind, RecordKind::Value | RecordKind::Assign);
        self.recompute_or_poison(m, &mut record.values, &mut record.expression, is_address);
        record.is_list |= record.values.len() > 1;
    }

    fn recompute_or_poison(&self, m: &Module, values: &mut Values, expression: &mut Md, is_address: bool) {
        if values.iter().all(|&value| self.as_erased(value).is_none()) {
            return;
        }
        match self.recompute(m, values.clone(), *expression, is_address) {
            Some(salvaged) => (*values, *expression) = salvaged,
            None => values.iter_mut().for_each(|value| *value = m.poison(self.type_of(m, *value))),
        }
    }

    fn recompute(&self, m: &Module, mut values: Values, node: Md, is_address: bool) -> Option<(Values, Md)> {
        let mut expression = m.expression(node)?;
        for _ in 0..STEP_LIMIT {
            let Some((index, lost)) = values.iter().enumerate().find_map(|(at, &one)| Some((at, self.as_erased(one)?)))
            else {
                return values.iter().all(|value| !value.is_undef_or_poison()).then(|| (values, expression.intern(m)));
            };
            let (count, mut recipe) = (values.len(), Recipe { elements: SmallVec::new(), values: &mut values });
            self.describe(m, lost, &mut recipe, !expression.elements.is_empty())?;
            let elements = recipe.elements;
            values[index] = self.operand(lost, 0);
            values.iter_mut().for_each(|value| *value = self.surviving_value(m, *value));

            let is_plain_offset = self.opcode(lost) == Opcode::GetElementPtr && values.len() == count;
            let stays_a_place = is_address || (expression.ends_in_deref() && values.len() == 1);
            expression.is_stack_value |= !elements.is_empty() && !stays_a_place;
            if values.len() > count && !expression.names_arguments() {
                expression.elements.insert_from_slice(0, &[DW_OP_LLVM_arg, 0]);
            }
            expression = expression.prepend(index, &elements);
            let is_too_large = values.len() > VALUE_LIMIT || expression.elements.len() > ELEMENT_LIMIT;
            if is_too_large || (is_address && !is_plain_offset && !elements.is_empty()) {
                return None;
            }
        }
        None
    }

    /// `is_inner` tells that more is computed from the result, which must then have no stray bits above its width.
    fn describe(&self, m: &Module, inst: Inst, recipe: &mut Recipe, is_inner: bool) -> Option<()> {
        let (operation, operands) = (self.operation(inst), self.operands(inst));
        let bits = |ty: crate::Type| m.bit_size(ty).filter(|&bits| bits <= STACK_BITS && !ty.is_vector());
        let first = *operands.first().filter(|_| operation.opcode.is_pure())?;
        let (from, to) = (bits(self.type_of(m, first))?, bits(operation.ty)?);
        match operation.opcode {
            Opcode::Freeze | Opcode::BitCast => {}
            Opcode::PtrToInt | Opcode::IntToPtr if from == to => {}
            Opcode::Trunc | Opcode::ZExt | Opcode::SExt | Opcode::PtrToInt | Opcode::IntToPtr => {
                let encoding = if operation.opcode == Opcode::SExt { DW_ATE_signed } else { DW_ATE_unsigned };
                recipe.extend(&[DW_OP_LLVM_convert, from, encoding, DW_OP_LLVM_convert, to, encoding]);
            }
            Opcode::GetElementPtr => self.describe_gep(m, inst, recipe)?,
            Opcode::ICmp => {
                let predicate = operation.predicate();
                recipe.push_operand(m, operands[1], predicate.is_signed());
                recipe.extend(&[comparison(predicate, from)?]);
            }
            opcode => {
                let (operator, may_overflow) = arithmetic(opcode, from)?;
                match (opcode, m.as_i64(operands[1])) {
                    (Opcode::Add, Some(offset)) => recipe.extend(&Expression::offset(offset)),
                    _ => {
                        recipe.push_operand(m, operands[1], opcode == Opcode::SDiv);
                        recipe.extend(&[operator]);
                    }
                }
                if may_overflow && is_inner && to < STACK_BITS {
                    recipe.extend(&[DW_OP_constu, (1 << to) - 1, DW_OP_and]);
                }
            }
        }
        Some(())
    }

    fn describe_gep(&self, m: &Module, gep: Inst, recipe: &mut Recipe) -> Option<()> {
        let (mut ty, mut offset) = (self.operation(gep).source_type(), 0u64);
        for (position, &index) in self.operands(gep)[1..].iter().enumerate() {
            let constant = m.as_i64(self.current_value(index)).map(|index| index as u64);
            if position > 0 && ty.is_struct() {
                offset = offset.wrapping_add(*m.field_offsets(ty)?.get(constant? as usize)?);
                ty = m.element_type(ty, constant?)?;
                continue;
            }
            ty = if position == 0 { ty } else { m.element_type(ty, 0)? };
            match (constant, m.alloc_size(ty)?) {
                (Some(index), stride) => offset = offset.wrapping_add(index.wrapping_mul(stride)),
                (None, stride) if self.type_of(m, index) == m.index_type(self.ty(gep)) => {
                    recipe.push_operand(m, index, false);
                    recipe.extend(&[DW_OP_constu, stride, DW_OP_mul, DW_OP_plus]);
                }
                _ => return None,
            }
        }
        recipe.extend(&Expression::offset(offset as i64));
        Some(())
    }
}

/// The operator, and whether it may set bits above the width. Narrow values arrive zero-extended, so the signed
/// operators suit only the full width.
fn arithmetic(opcode: Opcode, bits: u64) -> Option<(u64, bool)> {
    Some(match opcode {
        Opcode::Add => (DW_OP_plus, true),
        Opcode::Sub => (DW_OP_minus, true),
        Opcode::Mul => (DW_OP_mul, true),
        Opcode::Shl => (DW_OP_shl, true),
        Opcode::And => (DW_OP_and, false),
        Opcode::Or => (DW_OP_or, false),
        Opcode::Xor => (DW_OP_xor, false),
        Opcode::LShr => (DW_OP_shr, false),
        Opcode::AShr if bits == STACK_BITS => (DW_OP_shra, false),
        Opcode::SDiv if bits == STACK_BITS => (DW_OP_div, false),
        Opcode::UDiv if bits < STACK_BITS => (DW_OP_div, false),
        _ => return None,
    })
}

/// DWARF compares as signed, at the full width.
fn comparison(predicate: Predicate, bits: u64) -> Option<u64> {
    use Predicate::*;
    let operator = match predicate {
        Eq => DW_OP_eq,
        Ne => DW_OP_ne,
        Ugt | Sgt => DW_OP_gt,
        Uge | Sge => DW_OP_ge,
        Ult | Slt => DW_OP_lt,
        _ => DW_OP_le,
    };
    (predicate.is_equality() || predicate.is_signed() == (bits == STACK_BITS)).then_some(operator)
}
