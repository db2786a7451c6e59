//! Operands. Most are the distance back from the id that the instruction's own result gets, modulo 2^32.

use planish_ir::{Block, Inst, Md, Symbol, Type, Value};

use super::BodyReader;
use crate::error::{Result, ensure, invalid};
use crate::reader::metadata::Item;
use crate::reader::record::{Fields, undefined};

impl BodyReader<'_, '_> {
    #[inline(always)]
    pub(super) fn ty(&self, fields: &mut Fields<'_>) -> Result<Type> {
        self.tables.types.get(fields.next()?)
    }

    #[inline(always)]
    pub(super) fn block(&self, number: u64) -> Result<Block> {
        if number < self.block_count.into() {
            Ok(Block::from_u32(number as u32))
        } else {
            Err(undefined("block", number))
        }
    }

    /// Gives the terminator at hand its next successor.
    #[inline]
    pub(super) fn successor(&mut self, number: u64) -> Result<()> {
        let (from, to) = (self.open_block()?, self.block(number)?);
        self.body.add_successor(from, to);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn absolute_id(&self, distance: u64) -> u32 {
        self.scratch.values.next_id().wrapping_sub(distance as u32)
    }

    /// A value, whose type follows only if it is defined later.
    #[inline(always)]
    pub(super) fn value(&mut self, fields: &mut Fields<'_>) -> Result<Value> {
        let id = self.absolute_id(fields.next()?);
        match self.scratch.values.get(id.into()) {
            Some(value) => Ok(value),
            None => self.placeholder(id, self.ty(fields)?),
        }
    }

    /// The value with this id, of a type that the context implies.
    #[inline(always)]
    pub(super) fn value_with_id(&mut self, id: u32, ty: Type) -> Result<Value> {
        self.scratch.values.get(id.into()).map_or_else(|| self.placeholder(id, ty), Ok)
    }

    /// Takes a value as the next operand of the instruction at hand.
    #[inline(always)]
    pub(super) fn operand(&mut self, fields: &mut Fields<'_>) -> Result<Value> {
        let value = self.value(fields)?;
        self.scratch.operands.push(value);
        Ok(value)
    }

    /// Takes a value as the next operand, and gives its type.
    #[inline(always)]
    pub(super) fn typed_operand(&mut self, fields: &mut Fields<'_>) -> Result<Type> {
        let value = self.operand(fields)?;
        Ok(self.body.type_of(self.m, value))
    }

    /// Takes a value whose type the context implies as the next operand.
    #[inline(always)]
    pub(super) fn operand_of(&mut self, fields: &mut Fields<'_>, ty: Type) -> Result<()> {
        let id = self.absolute_id(fields.next()?);
        let value = self.value_with_id(id, ty)?;
        self.scratch.operands.push(value);
        Ok(())
    }

    /// The metadata with this id, as an argument.
    pub(super) fn metadata_value(&mut self, id: u64) -> Result<Value> {
        match self.metadata.item(id)? {
            Item::Plain(md) => Ok(self.m.metadata_argument(md)),
            Item::Local(id, ty) => {
                let value = self.value_with_id(id, ty)?;
                let wrapped = |constant| self.m.metadata_argument(self.m.md_value(constant));
                Ok(if value.is_constant() { wrapped(value) } else { value })
            }
            // The upgrade from debug intrinsics to records takes the values of a list from a bundle.
            list @ Item::List(..) => {
                let values = self.described_values(list)?;
                self.scratch.bundles.push((Symbol::EMPTY, values.len() as u32));
                self.scratch.bundled.extend(values);
                Ok(self.m.metadata_argument(Md::NULL))
            }
        }
    }

    #[inline(never)]
    fn placeholder(&mut self, id: u32, ty: Type) -> Result<Value> {
        ensure(ty.is_first_class(), "an operand has a type that no value can have")?;
        let placeholder = *self.scratch.placeholders.entry(id).or_insert_with(|| self.body.placeholder(ty));
        ensure(self.body.ty(placeholder) == ty, "a value is used with two types")?;
        Ok(placeholder.into())
    }

    /// Lets `inst`, which is getting the next value id, take over the uses that came before it.
    pub(super) fn resolve_placeholder(&mut self, inst: Inst) -> Result<()> {
        let Some(placeholder) = self.scratch.placeholders.remove(&self.scratch.values.next_id()) else { return Ok(()) };
        if self.body.ty(placeholder) != self.body.ty(inst) {
            return Err(invalid("a value is defined with another type than it was used with"));
        }
        self.body.resolve(placeholder, inst.into());
        Ok(())
    }
}
