//! `call`, `invoke`, `callbr` and their operand bundles.

use planish_ir::{CallSite, CallingConv, Opcode, Operation, TailKind, Type};

use super::BodyReader;
use crate::codes::{call, function as code};
use crate::encoding::{self, TAIL_KINDS};
use crate::error::{Result, ensure, invalid, unsupported};
use crate::reader::attributes::with_element_type;
use crate::reader::record::{Fields, lookup};

impl BodyReader<'_, '_> {
    #[inline]
    pub(super) fn call(&mut self, fields: &mut Fields<'_>) -> Result<Operation> {
        let [attributes, packed] = fields.array()?;
        let flags = encoding::flags(Opcode::Call, if packed & call::FAST_MATH == 0 { 0 } else { fields.next()? });
        require_explicit_type(packed & call::EXPLICIT_TYPE)?;
        let tail = TAIL_KINDS.iter().rfind(|(bits, _)| packed & bits == *bits).map_or(TailKind::None, |entry| entry.1);
        let operation =
            self.callee_and_arguments(Opcode::Call, attributes, packed >> call::CONVENTION_SHIFT, fields)?;
        Ok(operation.with_tail(tail).with_flags(flags))
    }

    pub(super) fn invoke(&mut self, fields: &mut Fields<'_>) -> Result<Operation> {
        let [attributes, packed, normal, unwind] = fields.array()?;
        require_explicit_type(packed & call::INVOKE_EXPLICIT_TYPE)?;
        self.successor(normal)?;
        self.successor(unwind)?;
        self.callee_and_arguments(Opcode::Invoke, attributes, packed, fields)
    }

    pub(super) fn call_br(&mut self, fields: &mut Fields<'_>) -> Result<Operation> {
        let [attributes, packed, fall_through] = fields.array()?;
        require_explicit_type(packed & call::EXPLICIT_TYPE)?;
        [fall_through].iter().chain(fields.counted()?).try_for_each(|&target| self.successor(target))?;
        self.callee_and_arguments(Opcode::CallBr, attributes, packed >> call::CONVENTION_SHIFT, fields)
    }

    #[inline]
    fn callee_and_arguments(
        &mut self,
        opcode: Opcode,
        attributes: u64,
        convention: u64,
        fields: &mut Fields<'_>,
    ) -> Result<Operation> {
        let (m, tables, type_id) = (self.m, self.tables, fields.next()?);
        let function_type = tables.types.get(type_id)?;
        let signature = m.signature(function_type).ok_or_else(|| invalid("a call's type is not a function type"))?;
        let callee = self.operand(fields)?;
        for &parameter in &signature.params {
            match parameter {
                Type::METADATA => {
                    let argument = self.metadata_value(self.absolute_id(fields.next()?).into())?;
                    self.scratch.operands.push(argument);
                }
                Type::LABEL => return Err(unsupported("a block is passed as an argument")),
                _ => self.operand_of(fields, parameter)?,
            }
        }
        ensure(signature.variadic || fields.is_empty(), "a call has too many arguments")?;
        while !fields.is_empty() {
            self.operand(fields)?;
        }
        let mut site = CallSite::new(function_type);
        site.attributes = tables.attributes.list_for(m, &tables.types, attributes, type_id)?;
        if tables.types.has_typed_pointers() {
            site.attributes = with_element_type(m, &tables.types, site.attributes, callee, type_id);
        }
        site.calling_conv = CallingConv((convention & call::CONVENTION_MASK) as u32);
        if !self.scratch.bundles.is_empty() {
            self.scratch.operands.append(&mut self.scratch.bundled);
            site.bundles = self.scratch.bundles.drain(..).collect();
        }
        Ok(Operation::call(opcode, signature.result, m.call_site(site)))
    }

    /// A bundle of the next call.
    pub(super) fn bundle(&mut self, fields: &mut Fields<'_>) -> Result<()> {
        let tag = lookup(&self.tables.bundle_tags, fields.next()?, "bundle tag")?;
        let (start, bundle_count) = (self.scratch.bundled.len(), self.scratch.bundles.len());
        while let Some(&first) = fields.0.first() {
            let value = if first == code::BUNDLE_METADATA {
                let [_, distance] = fields.array()?;
                self.metadata_value(self.absolute_id(distance).into())?
            } else {
                self.value(fields)?
            };
            self.scratch.bundled.push(value);
        }
        ensure(self.scratch.bundles.len() == bundle_count, "a DIArgList is in an operand bundle")?;
        self.scratch.bundles.push((tag, (self.scratch.bundled.len() - start) as u32));
        Ok(())
    }
}

#[inline]
fn require_explicit_type(flag: u64) -> Result<()> {
    if flag == 0 { Err(unsupported("a call does not state its type, as before LLVM 3.7")) } else { Ok(()) }
}
