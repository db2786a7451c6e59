//! The module's block of constants.

use std::io;

use planish_ir::{
    Constant, ConstantExpr, GlobalId, InlineAsm, Label, Module, Opcode, Operation, Type, TypeKind, Value,
};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::abbreviations::constant as forms;
use super::numbering::Numbering;
use super::unwritable;
use crate::bitstream::BitWriter;
use crate::codes::{block, constant as code, encode_signed};
use crate::encoding::{flags_field, opcode_number};

/// What a constant's record describes. Bitcode spells a scalable splat as a shuffle.
pub fn stored_form(m: &Module, value: Value) -> Option<&Constant> {
    let (constant, ty) = (m.constant_data(value)?, m.constant_type(value));
    let (&Constant::Splat(element), TypeKind::ScalableVector) = (constant, ty.kind()) else { return Some(constant) };
    let (poison, mask) = (m.poison(ty), m.zero(m.with_scalar_type(ty, Type::I32)));
    let first_lane = m.expr(Operation::new(Opcode::InsertElement, ty), &[poison, element, m.zero(Type::I64)]);
    m.constant_data(m.expr(Operation::new(Opcode::ShuffleVector, ty), &[first_lane, poison, mask]))
}

/// The constants that a constant's record names.
pub fn stored_parts(m: &Module, value: Value) -> impl Iterator<Item = Value> + '_ {
    let is_data = |constant: &&Constant| is_data(m, m.constant_type(value), constant);
    stored_form(m, value).filter(|constant| !is_data(constant)).into_iter().flat_map(Constant::parts)
}

/// Whether the constant is an array or vector whose record holds the bits of its elements.
fn is_data(m: &Module, ty: Type, constant: &Constant) -> bool {
    matches!(constant, Constant::Aggregate(_) | Constant::Splat(_))
        && !ty.is_struct()
        && constant.parts().all(|element| data_bits(m, element).is_some())
}

fn data_bits(m: &Module, element: Value) -> Option<u64> {
    match m.constant_type(element) {
        Type::I8 | Type::I16 | Type::I32 | Type::I64 => m.as_u64(element),
        Type::HALF | Type::BFLOAT | Type::FLOAT | Type::DOUBLE => m.as_float_bits(element).map(|bits| bits as u64),
        _ => None,
    }
}

/// The sign-encoded words of an integer constant, without high zero words.
pub fn integer_words(m: &Module, value: Value) -> SmallVec<[u64; 4]> {
    let mut words: SmallVec<[u64; 4]> = match m.constant_data(value) {
        Some(Constant::WideInt(words)) => SmallVec::from_slice(words),
        _ => m
            .as_int(value)
            .map_or(SmallVec::new(), |int| smallvec![int.unsigned() as u64, (int.unsigned() >> 64) as u64]),
    };
    words.resize(words.iter().rposition(|&word| word != 0).unwrap_or(0) + 1, 0);
    words.iter().map(|&word| encode_signed(word as i64)).collect()
}

/// The width and the bounds of a range.
pub fn push_range(m: &Module, low: Value, high: Value, record: &mut Vec<u64>) {
    let width = m.constant_type(low).int_width().unwrap_or(0);
    record.push(width.into());
    if width <= 64 {
        record.extend([low, high].map(|bound| encode_signed(m.as_i64(bound).unwrap_or(0))));
    } else {
        let (low, high) = (integer_words(m, low), integer_words(m, high));
        record.push((high.len() as u64) << 32 | low.len() as u64);
        record.extend(low.into_iter().chain(high));
    }
}

pub fn write_constants(out: &mut BitWriter, numbering: &Numbering<'_>) -> io::Result<()> {
    let mut writer = ConstantWriter { m: numbering.m, numbering, record: Vec::new(), labels: FxHashMap::default() };
    let mut current_type = None;
    out.block(block::CONSTANTS, forms::WIDTH, |out| {
        for &value in numbering.constants.iter() {
            let ty = writer.m.constant_type(value);
            if current_type.replace(ty) != Some(ty) {
                forms::record(out, code::SET_TYPE, &[numbering.types.id(ty)]);
            }
            if let Some(Constant::Bytes(bytes)) = writer.m.constant_data(value) {
                out.with_array(&forms::BYTES, &[code::STRING.into()], bytes);
            } else {
                writer.record.clear();
                let code = writer.constant(value, ty)?;
                forms::record(out, code, &writer.record);
            }
        }
        Ok(())
    })
}

struct ConstantWriter<'a> {
    m: &'a Module,
    numbering: &'a Numbering<'a>,
    record: Vec<u64>,
    /// For the functions whose blocks are named so far: the position of each block that has a label.
    labels: FxHashMap<GlobalId, FxHashMap<Label, u64>>,
}

impl ConstantWriter<'_> {
    /// Fills in the record and gives its code.
    fn constant(&mut self, value: Value, ty: Type) -> io::Result<u32> {
        let m = self.m;
        let constant = match stored_form(m, value) {
            _ if value.is_zero() => return Ok(code::NULL),
            None | Some(Constant::Int(_) | Constant::WideInt(_)) => return Ok(self.integer(value, ty)),
            Some(constant) => constant,
        };
        Ok(match *constant {
            Constant::Undef => code::UNDEF,
            Constant::Poison => code::POISON,
            Constant::Float(bits) => self.float(ty, bits),
            Constant::Aggregate(_) | Constant::Splat(_) => self.aggregate(ty, constant),
            Constant::Expr(ref expr) => self.expression(expr)?,
            Constant::BlockAddress(function, label) => {
                self.typed(function.into());
                let position = self.block_position(function, label)?;
                self.record.push(position);
                code::BLOCK_ADDRESS
            }
            Constant::DsoLocalEquivalent(global) | Constant::NoCfi(global) => {
                self.typed(global.into());
                if matches!(constant, Constant::NoCfi(_)) { code::NO_CFI } else { code::DSO_LOCAL_EQUIVALENT }
            }
            Constant::PtrAuth(ref parts) => {
                // The shorter record is also the one that releases before 22 know.
                let is_short = parts[4] == Value::NULL;
                self.plain(&parts[..parts.len() - usize::from(is_short)]);
                if is_short { code::PTRAUTH } else { code::PTRAUTH_WITH_DEACTIVATION }
            }
            Constant::InlineAsm(ref asm) => self.inline_asm(asm),
            _ => return Err(unwritable("metadata stands where a constant must")),
        })
    }

    fn plain(&mut self, values: &[Value]) {
        self.record.extend(values.iter().map(|&value| self.numbering.constant_id(value)));
    }

    fn typed(&mut self, value: Value) {
        self.record.extend([self.numbering.types.id(self.m.constant_type(value)), self.numbering.constant_id(value)]);
    }

    fn integer(&mut self, value: Value, ty: Type) -> u32 {
        if let Some(small) = self.m.as_i64(value).filter(|_| ty.int_width() <= Some(64)) {
            self.record.push(encode_signed(small));
            return code::INTEGER;
        }
        self.record.extend(integer_words(self.m, value));
        code::WIDE_INTEGER
    }

    fn float(&mut self, ty: Type, bits: u128) -> u32 {
        match ty.float_width() {
            Some(80) => self.record.extend([(bits >> 16) as u64, bits as u64 & 0xffff]),
            Some(128) => self.record.extend([bits as u64, (bits >> 64) as u64]),
            _ => self.record.push(bits as u64),
        }
        code::FLOAT
    }

    fn aggregate(&mut self, ty: Type, constant: &Constant) -> u32 {
        let (m, is_data) = (self.m, is_data(self.m, ty, constant));
        let stored = |part| data_bits(m, part).filter(|_| is_data).unwrap_or_else(|| self.numbering.constant_id(part));
        self.record.extend(constant.parts().map(stored));
        if matches!(constant, Constant::Splat(_)) {
            self.record.resize(m.element_count(ty).unwrap_or(1) as usize, self.record[0]);
        }
        if is_data { code::DATA } else { code::AGGREGATE }
    }

    fn expression(&mut self, expr: &ConstantExpr) -> io::Result<u32> {
        let (Operation { opcode, flags, .. }, m) = (expr.operation, self.m);
        let flags = flags_field(opcode, flags);
        Ok(match (opcode, &*expr.operands) {
            (Opcode::GetElementPtr, operands) => {
                self.record.extend([self.numbering.types.id(expr.operation.source_type()), flags]);
                if let Some((low, high)) = expr.in_range {
                    let bound = |bound: i64| m.int_of(m.index_type(expr.operation.ty), bound.into());
                    push_range(m, bound(low), bound(high), &mut self.record);
                }
                operands.iter().for_each(|&operand| self.typed(operand));
                if expr.in_range.is_some() { code::INRANGE_GEP } else { code::GEP }
            }
            (_, &[value]) if opcode.is_cast() => {
                self.record.push(opcode_number(opcode));
                self.typed(value);
                code::CAST
            }
            (_, operands) if opcode.is_binary() => {
                self.record.push(opcode_number(opcode));
                self.plain(operands);
                self.record.extend((flags != 0).then_some(flags));
                code::BINARY
            }
            (Opcode::ExtractElement, &[vector, index]) => {
                self.typed(vector);
                self.typed(index);
                code::EXTRACT_ELEMENT
            }
            (Opcode::InsertElement, &[vector, element, index]) => {
                self.plain(&[vector, element]);
                self.typed(index);
                code::INSERT_ELEMENT
            }
            (Opcode::ShuffleVector, &[first, second, mask]) => {
                self.typed(first);
                self.plain(&[second, mask]);
                code::RESIZING_SHUFFLE
            }
            _ => return Err(unwritable(&format!("LLVM no longer has the constant expression `{}`", opcode.name()))),
        })
    }

    fn inline_asm(&mut self, asm: &InlineAsm) -> u32 {
        let flags = [asm.side_effects, asm.align_stack, asm.intel_dialect, asm.may_unwind];
        let flags = flags.into_iter().zip(0..).map(|(flag, bit)| u64::from(flag) << bit).sum();
        self.record.extend([self.numbering.types.id(asm.function_type), flags]);
        for text in [self.m.bytes(asm.text), self.m.bytes(asm.constraints)] {
            self.record.push(text.len() as u64);
            self.record.extend(text.iter().map(|&byte| u64::from(byte)));
        }
        code::ASM
    }

    fn block_position(&mut self, function: GlobalId, label: Label) -> io::Result<u64> {
        let positions = self.labels.entry(function).or_insert_with(|| {
            let Some(body) = self.m.body(function) else { return FxHashMap::default() };
            body.blocks().zip(0..).filter_map(|(block, position)| Some((body.label(block)?, position))).collect()
        });
        positions.get(&label).copied().ok_or_else(|| unwritable("a blockaddress names a block that does not exist"))
    }
}
