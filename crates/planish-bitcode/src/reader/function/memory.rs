//! Instructions that touch memory.

use planish_ir::{Access, Align, Allocation, AtomicOrdering, Opcode, Operation, RmwOp, Type};

use super::BodyReader;
use crate::codes::{alloca, function as code};
use crate::error::{Result, invalid};
use crate::reader::record::{Fields, address_space, alignment, lookup};

impl BodyReader<'_, '_> {
    #[inline]
    pub(super) fn alloca(&mut self, fields: &mut Fields<'_>) -> Result<Operation> {
        let (m, types) = (self.m, &self.tables.types);
        let [type_id, count_type, count, packed] = fields.array()?;
        let ty = types.get(if packed & alloca::EXPLICIT_TYPE == 0 { types.pointee(type_id)? } else { type_id })?;
        let count = self.value_with_id(count as u32, types.get(count_type)?)?;
        self.scratch.operands.push(count);

        let low_bits = packed & ((1 << alloca::LOW_ALIGNMENT_BITS) - 1);
        let align = alignment((packed >> alloca::HIGH_ALIGNMENT_SHIFT) << alloca::LOW_ALIGNMENT_BITS | low_bits)?;
        let allocation = Allocation {
            ty,
            align: align.unwrap_or_else(|| m.preferred_align(ty)),
            in_alloca: packed & alloca::IN_ALLOCA != 0,
            swift_error: packed & alloca::SWIFT_ERROR != 0,
        };
        let space = fields.optional().map_or(Ok(m.data_layout().alloca_address_space), address_space)?;
        Ok(Operation::alloca(allocation, Type::pointer(space)))
    }

    #[inline(always)]
    pub(super) fn load(&mut self, code: u32, fields: &mut Fields<'_>) -> Result<Operation> {
        self.operand(fields)?;
        let ty = self.ty(fields)?;
        Ok(Operation::memory(Opcode::Load, ty, self.access(fields, code == code::ATOMIC_LOAD, || ty)?))
    }

    #[inline(always)]
    pub(super) fn store(&mut self, code: u32, fields: &mut Fields<'_>) -> Result<Operation> {
        let (pointer, value) = (self.value(fields)?, self.value(fields)?);
        self.scratch.operands.extend_from_slice(&[value, pointer]);
        let access = self.access(fields, code == code::ATOMIC_STORE, || self.body.type_of(self.m, value))?;
        Ok(Operation::memory(Opcode::Store, Type::VOID, access))
    }

    /// The end of a load or store. Old files may leave the alignment to the type.
    #[inline(always)]
    fn access(&self, fields: &mut Fields<'_>, is_atomic: bool, ty: impl FnOnce() -> Type) -> Result<Access> {
        let [align, volatile] = fields.array()?;
        let align = alignment(align)?.unwrap_or_else(|| self.m.abi_align(ty()));
        let access = Access { volatile: volatile != 0, ..Access::plain(align) };
        if is_atomic { self.ordered(access, fields) } else { Ok(access) }
    }

    /// `access` with the ordering and the scope that come next.
    fn ordered(&self, access: Access, fields: &mut Fields<'_>) -> Result<Access> {
        let ordering = fields.choice(AtomicOrdering::ALL, "atomic ordering")?;
        let scope = lookup(&self.tables.sync_scopes, fields.next()?, "synchronisation scope")?;
        Ok(Access { ordering, scope, ..access })
    }

    /// The volatility, ordering and scope of a `cmpxchg` or `atomicrmw`.
    fn update_access(&self, fields: &mut Fields<'_>) -> Result<Access> {
        self.ordered(Access { volatile: fields.next()? != 0, ..Access::default() }, fields)
    }

    /// The alignment that ends a `cmpxchg` or `atomicrmw`. Without one, it is the size of the value.
    fn update_alignment(&self, fields: &mut Fields<'_>, ty: Type) -> Result<Align> {
        let natural = || self.m.store_size(ty).and_then(Align::new);
        alignment(fields.or_zero())?.or_else(natural).ok_or_else(|| invalid("an atomic update has no alignment"))
    }

    pub(super) fn cmpxchg(&mut self, fields: &mut Fields<'_>) -> Result<Operation> {
        self.operand(fields)?;
        let ty = self.typed_operand(fields)?;
        self.operand_of(fields, ty)?;
        let mut access = self.update_access(fields)?;
        access.failure_ordering = fields.choice(AtomicOrdering::ALL, "atomic ordering")?;
        access.weak = fields.next()? != 0;
        access.align = self.update_alignment(fields, ty)?;
        Ok(Operation::memory(Opcode::CmpXchg, self.m.struct_type(&[ty, Type::I1], false), access))
    }

    pub(super) fn atomic_rmw(&mut self, code: u32, fields: &mut Fields<'_>) -> Result<Operation> {
        self.operand(fields)?;
        let ty = match code {
            code::ATOMIC_RMW => self.typed_operand(fields)?,
            // The old record never states the value's type, so only a value that is already defined can be read.
            _ => self.typed_operand(&mut Fields(fields.take(1)?))?,
        };
        let operation = fields.choice(RmwOp::ALL, "atomicrmw operation")?;
        let access = self.update_access(fields)?;
        Ok(Operation::atomic_rmw(operation, ty, Access { align: self.update_alignment(fields, ty)?, ..access }))
    }

    pub(super) fn fence(&mut self, fields: &mut Fields<'_>) -> Result<Operation> {
        Ok(Operation::memory(Opcode::Fence, Type::VOID, self.ordered(Access::default(), fields)?))
    }

    pub(super) fn va_arg(&mut self, fields: &mut Fields<'_>) -> Result<Operation> {
        let list_type = self.ty(fields)?;
        self.operand_of(fields, list_type)?;
        Ok(Operation::new(Opcode::VaArg, self.ty(fields)?))
    }
}
