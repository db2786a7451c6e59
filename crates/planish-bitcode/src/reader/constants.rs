//! Blocks of constants, in which a constant may come before its parts.

use planish_ir::{
    Constant, ConstantExpr, GlobalId, InlineAsm, Int, Label, MAX_NESTING, Module, Opcode, Operation, Type, TypeKind,
    Value,
};
use smallvec::SmallVec;

use super::record::{Fields, SavedRecords, int_type, lookup, symbol, undefined, wide_int};
use super::types::TypeTable;
use super::values::ValueTable;
use crate::bitstream::{BlockReader, Operands};
use crate::codes::{constant as code, decode_signed};
use crate::encoding;
use crate::error::{ReadError, Result, ensure, invalid, unknown, unsupported};

/// A block whose address is taken: its function, and its position there as the label.
pub type TakenBlock = (GlobalId, Label);

/// Adds the constants of one block to `values`.
pub fn read_constants(
    m: &Module,
    types: &TypeTable,
    mut reader: BlockReader<'_>,
    operands: &mut Operands,
    values: &mut ValueTable<'_>,
    taken_blocks: &mut Vec<TakenBlock>,
) -> Result<()> {
    let (mut records, mut states) = (SavedRecords::default(), Vec::new());
    let first = values.own.len();
    let (mut ty, mut type_id) = (Type::I32, u64::MAX);
    while let Some(code) = reader.next_record(operands)? {
        if code == code::SET_TYPE {
            type_id = Fields(operands).next()?;
            ty = types.get(type_id)?;
            ensure(ty.is_first_class() && ty != Type::LABEL && ty != Type::METADATA, "no constant has this type")?;
            continue;
        }
        let leaf = leaf(m, types, (ty, type_id), code, Fields(operands))?;
        if leaf.is_none() {
            states.resize(values.own.len() - first, State::Made);
            states.push(State::Waiting(ty, records.push(code, operands)));
        }
        values.own.push(leaf.unwrap_or(Value::NULL));
    }
    if !states.is_empty() {
        values.depths.resize(values.own.len(), 0);
        let mut composer =
            Composer { m, types, records: &records, states, first, values, taken_blocks, level: 0, depth: 0 };
        (0..composer.states.len()).try_for_each(|index| composer.make(index))?;
    }
    Ok(())
}

/// The constant of a record that names no other constant.
#[inline]
fn leaf(
    m: &Module,
    types: &TypeTable,
    current: (Type, u64),
    code: u32,
    mut fields: Fields<'_>,
) -> Result<Option<Value>> {
    let (ty, type_id) = current;
    let scalar = m.scalar_type(ty);
    Ok(Some(match code {
        code::NULL => m.zero(ty),
        code::UNDEF => m.undef(ty),
        code::POISON => m.poison(ty),
        code::INTEGER | code::WIDE_INTEGER => match (scalar.int_width(), fields.0) {
            (Some(width @ ..=64), &[word]) => m.splat(ty, m.int(Int::from_signed(width, decode_signed(word).into()))),
            (Some(_), words @ [_, ..]) => m.splat(ty, wide_int(m, scalar, words)),
            _ => return Err(mismatch()),
        },
        code::FLOAT => {
            let (first, second) = (u128::from(fields.next()?), u128::from(fields.or_zero()));
            let bits = if scalar == Type::X86_FP80 { first << 16 | second & 0xffff } else { second << 64 | first };
            m.splat(ty, number(m, scalar, bits).filter(|_| scalar.is_float()).ok_or_else(mismatch)?)
        }
        code::STRING | code::C_STRING => {
            let text = fields.0.iter().map(|&byte| byte as u8).chain((code == code::C_STRING).then_some(0));
            let text: Box<[u8]> = text.collect();
            if ty.kind() != TypeKind::Array || m.sequence(ty) != Some((Type::I8, text.len() as u64)) {
                return Err(mismatch());
            }
            m.constant(ty, Constant::Bytes(text))
        }
        code::DATA => {
            let element = m.element_type(ty, 0).filter(|_| !ty.is_struct()).ok_or_else(mismatch)?;
            let elements = fields.0.iter().map(|&bits| number(m, element, bits.into()).ok_or_else(mismatch));
            aggregate(m, ty, &elements.collect::<Result<Vec<_>>>()?)?
        }
        code::ASM | code::ASM_WITHOUT_TYPE | code::ASM_WITHOUT_UNWIND => {
            let function_type =
                types.get(if code == code::ASM { fields.next()? } else { types.pointee(type_id)? })?;
            ensure(function_type.kind() == TypeKind::Function && ty.is_pointer(), "inline assembly has a wrong type")?;
            m.constant(ty, Constant::InlineAsm(Box::new(inline_asm(m, function_type, fields)?)))
        }
        _ => return Ok(None),
    }))
}

/// The integer or float with these bits.
fn number(m: &Module, ty: Type, bits: u128) -> Option<Value> {
    match ty.int_width() {
        Some(width) => (width <= Int::MAX_WIDTH).then(|| m.int(Int::new(width, bits))),
        None => Some(m.float(ty, Int::new(ty.float_width()?, bits).unsigned())),
    }
}

fn aggregate(m: &Module, ty: Type, elements: &[Value]) -> Result<Value> {
    let fits = m.element_count(ty) == Some(elements.len() as u64);
    if fits { Ok(m.aggregate(ty, elements)) } else { Err(mismatch()) }
}

fn inline_asm(m: &Module, function_type: Type, mut fields: Fields<'_>) -> Result<InlineAsm> {
    let flags = fields.next()?;
    let [side_effects, align_stack, intel_dialect, may_unwind] = [0, 1, 2, 3].map(|bit| flags >> bit & 1 != 0);
    let (text, constraints) = (symbol(m, fields.counted()?), symbol(m, fields.counted()?));
    Ok(InlineAsm { function_type, text, constraints, side_effects, align_stack, intel_dialect, may_unwind })
}

#[cold]
fn mismatch() -> ReadError {
    invalid("a constant does not fit its type")
}

#[derive(Clone, Copy)]
enum State {
    /// Its type, and the index of its saved record.
    Waiting(Type, usize),
    BeingMade,
    Made,
}

/// Makes the constants that have parts, each after those. It recurses at most [`MAX_NESTING`] deep.
struct Composer<'a, 'v> {
    m: &'a Module,
    types: &'a TypeTable,
    records: &'a SavedRecords,
    /// For the block's constants, of which the first is `values.own[first]`.
    states: Vec<State>,
    first: usize,
    values: &'a mut ValueTable<'v>,
    taken_blocks: &'a mut Vec<TakenBlock>,
    /// How many constants are being made.
    level: usize,
    /// The depth of the innermost of those, going by the parts seen so far.
    depth: u16,
}

impl Composer<'_, '_> {
    fn make(&mut self, index: usize) -> Result<()> {
        let (ty, record) = match self.states.get(index) {
            Some(&State::Waiting(ty, record)) => (ty, record),
            Some(State::BeingMade) => return Err(invalid("a constant contains itself")),
            Some(State::Made) | None => return Ok(()),
        };
        self.states[index] = State::BeingMade;
        let outer_depth = std::mem::take(&mut self.depth);
        self.level += 1;
        check_nesting(self.level)?;
        let (code, fields) = self.records.get(record);
        self.values.own[self.first + index] = self.compose(ty, code, fields)?;
        check_nesting(self.depth.into())?;
        self.level -= 1;
        self.values.depths[self.first + index] = std::mem::replace(&mut self.depth, outer_depth);
        self.states[index] = State::Made;
        Ok(())
    }

    fn part(&mut self, id: u64) -> Result<Value> {
        if let Some(index) = id.checked_sub((self.values.first_id() + self.first) as u64) {
            self.make(usize::try_from(index).unwrap_or(usize::MAX))?;
        }
        let value = self.values.get(id).filter(|value| value.is_constant()).ok_or_else(|| undefined("constant", id))?;
        self.depth = self.depth.max(self.values.depth(id as usize) + 1);
        Ok(value)
    }

    fn parts(&mut self, ids: impl IntoIterator<Item = u64>) -> Result<SmallVec<[Value; 8]>> {
        ids.into_iter().map(|id| self.part(id)).collect()
    }

    /// A type id, which says nothing new, and the id of a global.
    fn global(&mut self, fields: &mut Fields<'_>) -> Result<GlobalId> {
        let [_, id] = fields.array()?;
        self.part(id)?.as_global().ok_or_else(|| invalid("a constant needs a global and names something else"))
    }

    fn compose(&mut self, ty: Type, code: u32, mut fields: Fields<'_>) -> Result<Value> {
        let m = self.m;
        let constant = match code {
            code::AGGREGATE => {
                let elements = self.parts(fields.0.iter().copied())?;
                let fits = |(&element, index)| m.element_type(ty, index) == Some(m.constant_type(element));
                return if elements.iter().zip(0..).all(fits) { aggregate(m, ty, &elements) } else { Err(mismatch()) };
            }
            code::BLOCK_ADDRESS => {
                let (function, label) =
                    (self.global(&mut fields)?, Label(fields.next()?.try_into().unwrap_or(u32::MAX)));
                self.taken_blocks.push((function, label));
                Constant::BlockAddress(function, label)
            }
            code::DSO_LOCAL_EQUIVALENT => Constant::DsoLocalEquivalent(self.global(&mut fields)?),
            code::NO_CFI => Constant::NoCfi(self.global(&mut fields)?),
            code::PTRAUTH | code::PTRAUTH_WITH_DEACTIVATION => {
                let mut parts = [Value::NULL; 5];
                let ids = fields.take(if code == code::PTRAUTH { 4 } else { 5 })?;
                parts[..ids.len()].copy_from_slice(&self.parts(ids.iter().copied())?);
                Constant::PtrAuth(Box::new(parts))
            }
            code::GEP | code::INRANGE_GEP | code::OLD_GEP | code::OLD_INBOUNDS_GEP | code::OLD_INRANGE_GEP => {
                return self.gep(ty, code, fields);
            }
            _ => return self.expression(ty, code, fields),
        };
        let first_part = constant.parts().next().map(|part| m.constant_type(part));
        if first_part == Some(ty) && ty.is_pointer() { Ok(m.constant(ty, constant)) } else { Err(mismatch()) }
    }

    fn gep(&mut self, ty: Type, code: u32, mut fields: Fields<'_>) -> Result<Value> {
        let is_old = matches!(code, code::OLD_GEP | code::OLD_INBOUNDS_GEP);
        let source = match fields.0 {
            [pointer_type, rest @ ..] if is_old && rest.len() % 2 == 1 => self.types.pointee(*pointer_type)?,
            _ => fields.next()?,
        };
        let flags = match code {
            code::GEP | code::INRANGE_GEP => fields.next()?,
            // The other bits name an `inrange` index, a promise that may be dropped.
            code::OLD_INRANGE_GEP => fields.next()? & 1,
            _ => (code == code::OLD_INBOUNDS_GEP).into(),
        };
        let mut in_range = None;
        if code == code::INRANGE_GEP {
            let index_type = int_type(fields.next()?)?;
            in_range = Some(fields.small_range(self.m, index_type)?);
        }
        let operands = self.parts(fields.0.iter().skip(1).step_by(2).copied())?;
        let (&base, indices) = operands.split_first().ok_or_else(|| invalid("a getelementptr has no pointer"))?;
        // With typed pointers, this is how the address of an array became that of its first element.
        if in_range.is_none() && self.m.constant_type(base) == ty && indices.iter().all(|index| index.is_zero()) {
            return Ok(base);
        }
        let flags = encoding::flags(Opcode::GetElementPtr, flags);
        let operation = Operation::gep(self.types.get(source)?, ty).with_flags(flags);
        let expr = ConstantExpr { operation, operands: operands.as_slice().into(), in_range };
        Ok(self.m.constant(ty, Constant::Expr(Box::new(expr))))
    }

    /// Any other expression, including those that LLVM has since removed.
    fn expression(&mut self, ty: Type, code: u32, mut fields: Fields<'_>) -> Result<Value> {
        let plain = |opcode| Operation::new(opcode, ty);
        // The positions of the operands that are value ids. Type ids stand between them.
        let (operation, positions): (_, &[usize]) = match code {
            code::CAST => (plain(lookup(&encoding::CASTS, Fields(fields.0).next()?, "cast")?), &[2]),
            code::BINARY => {
                let [number, _, _] = Fields(fields.0).array()?;
                let opcode = encoding::binary_opcode(number, self.m.scalar_type(ty).is_float());
                let opcode = opcode.ok_or_else(|| unknown("binary operator", number))?;
                (plain(opcode).with_flags(encoding::flags(opcode, fields.0.get(3).copied().unwrap_or(0))), &[1, 2])
            }
            code::COMPARE => {
                let [_, _, _, number] = Fields(fields.0).array()?;
                let predicate = encoding::predicate(number).ok_or_else(|| unknown("predicate", number))?;
                (Operation::compare(predicate, ty), &[1, 2])
            }
            code::UNARY => (plain(Opcode::FNeg), &[1]),
            code::SELECT => (plain(Opcode::Select), &[0, 1, 2]),
            code::EXTRACT_ELEMENT => (plain(Opcode::ExtractElement), &[1, 3]),
            code::INSERT_ELEMENT => (plain(Opcode::InsertElement), &[0, 1, 3]),
            code::SHUFFLE => (plain(Opcode::ShuffleVector), &[0, 1, 2]),
            code::RESIZING_SHUFFLE => (plain(Opcode::ShuffleVector), &[1, 2, 3]),
            _ => return Err(unknown("constant code", code)),
        };
        let ids = fields.take(positions[positions.len() - 1] as u64 + 1)?;
        let operands = self.parts(positions.iter().map(|&position| ids[position]))?;
        Ok(plainer_form(self.m, operation, &operands).unwrap_or_else(|| self.m.expr(operation, &operands)))
    }
}

/// What an expression stands for, if it is only a cast between typed pointers or the spelling of a scalable splat.
fn plainer_form(m: &Module, operation: Operation, operands: &[Value]) -> Option<Value> {
    match (operation.opcode, operands) {
        (Opcode::BitCast, &[value]) => (m.constant_type(value) == operation.ty).then_some(value),
        (Opcode::ShuffleVector, &[vector, _, mask]) if mask.is_zero() && operation.ty.is_vector() => {
            let insert = m.as_expr(vector).filter(|expr| expr.operation.opcode == Opcode::InsertElement)?;
            let &[_, element, index] = &*insert.operands else { return None };
            let is_splat = index.is_zero() && m.constant_type(element) == m.scalar_type(operation.ty);
            is_splat.then(|| m.splat(operation.ty, element))
        }
        _ => None,
    }
}

fn check_nesting(depth: usize) -> Result<()> {
    if depth <= MAX_NESTING {
        Ok(())
    } else {
        Err(unsupported(format!("a constant is nested more than {MAX_NESTING} deep")))
    }
}
