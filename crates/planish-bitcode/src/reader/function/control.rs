//! Branches, phis and exception handling.

use planish_ir::{Opcode, Operation, Type};

use super::BodyReader;
use super::instructions::flagged;
use crate::codes::{decode_signed, function as code};
use crate::error::{Result, ensure};
use crate::reader::record::Fields;

impl BodyReader<'_, '_> {
    #[inline]
    pub(super) fn branch(&mut self, fields: &mut Fields<'_>) -> Result<Operation> {
        self.successor(fields.next()?)?;
        if let Some(otherwise) = fields.optional() {
            self.successor(otherwise)?;
            self.operand_of(fields, Type::I1)?;
        }
        Ok(Operation::new(Opcode::Br, Type::VOID))
    }

    /// `switch` or `indirectbr`.
    pub(super) fn multiway_branch(&mut self, code: u32, fields: &mut Fields<'_>) -> Result<Operation> {
        let ty = self.ty(fields)?;
        self.operand_of(fields, ty)?;
        if code == code::INDIRECT_BR {
            fields.0.iter().try_for_each(|&target| self.successor(target))?;
            return Ok(Operation::new(Opcode::IndirectBr, Type::VOID));
        }
        self.successor(fields.next()?)?;
        while !fields.is_empty() {
            let [id, target] = fields.array()?;
            let case = self.value_with_id(id as u32, ty)?;
            self.scratch.operands.push(case);
            self.successor(target)?;
        }
        Ok(Operation::new(Opcode::Switch, Type::VOID))
    }

    /// `ret`, `resume` or `unreachable`.
    pub(super) fn exit(&mut self, code: u32, fields: &mut Fields<'_>) -> Result<Operation> {
        let (opcode, has_operand) = match code {
            code::RET => (Opcode::Ret, !fields.is_empty()),
            code::RESUME => (Opcode::Resume, true),
            _ => (Opcode::Unreachable, false),
        };
        if has_operand {
            self.operand(fields)?;
        }
        Ok(Operation::new(opcode, Type::VOID))
    }

    pub(super) fn phi(&mut self, fields: &mut Fields<'_>) -> Result<()> {
        let ty = self.ty(fields)?;
        self.scratch.sources.clear();
        let (entries, flags) = fields.0.as_chunks();
        for &[distance, source] in entries {
            let value = self.value_with_id(self.absolute_id(decode_signed(distance) as u64), ty)?;
            self.scratch.operands.push(value);
            self.scratch.sources.push(self.block(source)?);
        }
        let (block, operation) = (self.open_block()?, flagged(Operation::new(Opcode::Phi, ty), &mut Fields(flags)));
        let phi = self.body.append_phi(block, operation, &self.scratch.operands, &self.scratch.sources);
        self.number(phi, operation)
    }

    pub(super) fn landing_pad(&mut self, fields: &mut Fields<'_>) -> Result<Operation> {
        let ty = self.ty(fields)?;
        let [is_cleanup, count] = fields.array()?;
        for _ in 0..count {
            // Whether the clause is a filter follows from its type.
            fields.next()?;
            self.operand(fields)?;
        }
        Ok(Operation::landing_pad(ty, is_cleanup != 0))
    }

    /// `catchpad` or `cleanuppad`.
    pub(super) fn funclet_pad(&mut self, code: u32, fields: &mut Fields<'_>) -> Result<Operation> {
        self.operand_of(fields, Type::TOKEN)?;
        for _ in 0..fields.next()? {
            self.operand(fields)?;
        }
        Ok(Operation::new(if code == code::CATCH_PAD { Opcode::CatchPad } else { Opcode::CleanupPad }, Type::TOKEN))
    }

    /// `catchret` or `cleanupret`.
    pub(super) fn funclet_return(&mut self, code: u32, fields: &mut Fields<'_>) -> Result<Operation> {
        self.operand_of(fields, Type::TOKEN)?;
        if code == code::CATCH_RET || !fields.is_empty() {
            self.successor(fields.next()?)?;
        }
        Ok(Operation::new(if code == code::CATCH_RET { Opcode::CatchRet } else { Opcode::CleanupRet }, Type::VOID))
    }

    pub(super) fn catch_switch(&mut self, fields: &mut Fields<'_>) -> Result<Operation> {
        self.operand_of(fields, Type::TOKEN)?;
        let handlers = fields.counted()?;
        ensure(fields.len() <= 1, "a catchswitch has more than one unwind target")?;
        fields.0.iter().chain(handlers).try_for_each(|&target| self.successor(target))?;
        Ok(Operation::catch_switch(!fields.is_empty()))
    }
}
