//! Instructions that only compute. Each method collects the operands and gives the operation.

use planish_ir::{Opcode, Operation, Type};

use super::BodyReader;
use crate::codes::function as code;
use crate::encoding;
use crate::error::{Result, ensure, invalid, unknown};
use crate::reader::record::Fields;

/// The operation with the flags that may end its record.
#[inline(always)]
pub(super) fn flagged(operation: Operation, fields: &mut Fields<'_>) -> Operation {
    operation.with_flags(encoding::flags(operation.opcode, fields.or_zero()))
}

impl BodyReader<'_, '_> {
    #[inline]
    pub(super) fn binary(&mut self, fields: &mut Fields<'_>) -> Result<Operation> {
        let ty = self.typed_operand(fields)?;
        self.operand_of(fields, ty)?;
        let number = fields.next()?;
        let opcode = encoding::binary_opcode(number, self.m.scalar_type(ty).is_float());
        Ok(flagged(Operation::new(opcode.ok_or_else(|| unknown("binary operator", number))?, ty), fields))
    }

    pub(super) fn unary(&mut self, fields: &mut Fields<'_>) -> Result<Operation> {
        let ty = self.typed_operand(fields)?;
        let opcode = fields.choice(&[Opcode::FNeg], "unary operator")?;
        Ok(flagged(Operation::new(opcode, ty), fields))
    }

    #[inline]
    pub(super) fn cast(&mut self, fields: &mut Fields<'_>) -> Result<Operation> {
        self.operand(fields)?;
        let ty = self.ty(fields)?;
        let opcode = fields.choice(&encoding::CASTS, "cast")?;
        Ok(flagged(Operation::new(opcode, ty), fields))
    }

    #[inline]
    pub(super) fn compare(&mut self, fields: &mut Fields<'_>) -> Result<Operation> {
        let ty = self.typed_operand(fields)?;
        self.operand_of(fields, ty)?;
        let number = fields.next()?;
        let predicate = encoding::predicate(number).ok_or_else(|| unknown("predicate", number))?;
        Ok(flagged(Operation::compare(predicate, self.m.with_scalar_type(ty, Type::I1)), fields))
    }

    pub(super) fn select(&mut self, fields: &mut Fields<'_>) -> Result<Operation> {
        let ty = self.typed_operand(fields)?;
        self.operand_of(fields, ty)?;
        self.operand(fields)?;
        self.scratch.operands.rotate_right(1);
        Ok(flagged(Operation::new(Opcode::Select, ty), fields))
    }

    pub(super) fn freeze(&mut self, fields: &mut Fields<'_>) -> Result<Operation> {
        Ok(Operation::new(Opcode::Freeze, self.typed_operand(fields)?))
    }

    #[inline]
    pub(super) fn gep(&mut self, fields: &mut Fields<'_>) -> Result<Operation> {
        let flags = encoding::flags(Opcode::GetElementPtr, fields.next()?);
        let source = self.ty(fields)?;
        let mut ty = self.typed_operand(fields)?;
        while !fields.is_empty() {
            let index_type = self.typed_operand(fields)?;
            if index_type.is_vector() && ty.is_pointer() {
                ty = self.m.with_scalar_type(index_type, ty);
            }
        }
        Ok(Operation::gep(source, ty).with_flags(flags))
    }

    /// `extractvalue` or `insertvalue`.
    pub(super) fn aggregate_access(&mut self, code: u32, fields: &mut Fields<'_>) -> Result<Operation> {
        let aggregate = self.typed_operand(fields)?;
        if code == code::INSERT_VALUE {
            self.operand(fields)?;
        }
        let indices = fields.0.iter().map(|&index| u32::try_from(index).unwrap_or(u32::MAX));
        let element = self.m.extracted_type(aggregate, indices.clone()).filter(|_| !fields.is_empty());
        let element = element.ok_or_else(|| invalid("the indices do not lead into the aggregate"))?;
        self.scratch.operands.extend(indices.map(|index| self.m.field_index(index)));
        Ok(match code {
            code::INSERT_VALUE => Operation::new(Opcode::InsertValue, aggregate),
            _ => Operation::new(Opcode::ExtractValue, element),
        })
    }

    /// `extractelement`, `insertelement` or `shufflevector`.
    pub(super) fn vector_access(&mut self, code: u32, fields: &mut Fields<'_>) -> Result<Operation> {
        let vector = self.typed_operand(fields)?;
        ensure(vector.is_vector(), "an operand that must be a vector is not")?;
        let element = self.m.scalar_type(vector);
        if code != code::EXTRACT_ELEMENT {
            self.operand_of(fields, if code == code::SHUFFLE { vector } else { element })?;
        }
        let selector = self.typed_operand(fields)?;
        Ok(match code {
            code::EXTRACT_ELEMENT => Operation::new(Opcode::ExtractElement, element),
            code::INSERT_ELEMENT => Operation::new(Opcode::InsertElement, vector),
            _ => Operation::new(Opcode::ShuffleVector, self.m.with_scalar_type(selector, element)),
        })
    }
}
