//! Constant pointers: offsets from globals, and addresses given as numbers.

use planish_ir::{Flags, GlobalKind, Int, Linkage, Module, Opcode, Operation, Predicate, Type, UnnamedAddr, Value};

/// The bytes that constant `indices` into `source` add to a pointer, if that fits an `i64`.
pub fn gep_offset(m: &Module, source: Type, indices: &[Value]) -> Option<i64> {
    let (mut ty, mut offset) = (source, 0i64);
    for (position, &index) in indices.iter().enumerate() {
        let index = m.as_i64(index)?;
        let step = if position > 0 && ty.is_struct() {
            let field_offset = *m.field_offsets(ty)?.get(index as usize)?;
            ty = m.element_type(ty, index as u64)?;
            i64::try_from(field_offset).ok()?
        } else {
            if position > 0 {
                // The lanes of a vector are packed, so their stride need not be that of an array.
                ty = m.sequence(ty).filter(|_| !ty.is_vector())?.0;
            }
            if index == 0 { 0 } else { index.checked_mul(m.alloc_size(ty)?.try_into().ok()?)? }
        };
        offset = offset.checked_add(step)?;
    }
    Some(offset)
}

/// A constant pointer as a base and a number of bytes from it. Aliases are not looked through.
pub fn constant_address(m: &Module, pointer: Value) -> (Value, i64) {
    let Address { base, offset, .. } = Address::of(m, pointer);
    (base, offset)
}

struct Address {
    base: Value,
    offset: i64,
    /// Every step from the base was `inbounds`.
    in_bounds: bool,
}

impl Address {
    fn of(m: &Module, pointer: Value) -> Address {
        let mut address = Address { base: pointer, offset: 0, in_bounds: true };
        while let Some(expr) = m.as_expr(address.base)
            && expr.operation.opcode == Opcode::GetElementPtr
            && let Some(step) = gep_offset(m, expr.operation.source_type(), &expr.operands[1..])
            && let Some(offset) = address.offset.checked_add(step)
            && m.index_type(expr.operation.ty).int_width().is_some_and(|width| fits(offset, width))
        {
            let in_bounds = address.in_bounds && expr.operation.flags.contains(Flags::INBOUNDS);
            address = Address { base: expr.operands[0], offset, in_bounds };
        }
        address
    }

    /// The address as a number, if it does not depend on any global.
    fn absolute(&self, m: &Module) -> Option<Int> {
        let width = plain_width(m, m.constant_type(self.base))?;
        let start = match m.as_expr(self.base) {
            Some(expr) if expr.operation.opcode == Opcode::IntToPtr => {
                m.as_int(expr.operands[0])?.resize_unsigned(width)
            }
            _ => self.base.is_zero().then(|| Int::zero(width))?,
        };
        Some(start + Int::from_signed(width, self.offset.into()))
    }

    /// Whether this is a byte of a function or variable, or with `or_end` just after its last.
    fn is_inside(&self, m: &Module, or_end: bool) -> bool {
        let size = self.base.as_global().map(|id| m.global(id)).and_then(|global| match global.kind {
            GlobalKind::Function(_) => Some(1),
            GlobalKind::Variable(_) => m.alloc_size(global.value_type),
            _ => None,
        });
        size.is_some_and(|size| u64::try_from(self.offset).is_ok_and(|it| it < size || (or_end && it == size)))
    }

    fn is_non_null(&self, m: &Module) -> bool {
        let Some(global) = self.base.as_global().map(|id| m.global(id)) else { return false };
        let has_storage = matches!(global.kind, GlobalKind::Function(_) | GlobalKind::Variable(_))
            && global.linkage != Linkage::ExternWeak
            && global.attached(planish_ir::MdKind::ABSOLUTE_SYMBOL).is_none();
        has_storage && global.address_space == 0 && (self.in_bounds || self.is_inside(m, true))
    }

    /// Whether no other global can have this address.
    fn is_unique(&self, m: &Module) -> bool {
        let stands_alone = |id| m.global(id).unnamed_addr != UnnamedAddr::Global && !m.is_interposable(id);
        self.is_inside(m, false) && self.base.as_global().is_some_and(stands_alone)
    }
}

fn fits(offset: i64, width: u32) -> bool {
    width >= 64 || Int::from_signed(width, offset.into()).to_i64() == Some(offset)
}

/// The width of a scalar pointer that is nothing but an address.
fn plain_width(m: &Module, ty: Type) -> Option<u32> {
    let (layout, space) = (m.data_layout(), ty.address_space()?);
    let width = layout.pointer_width(space);
    (width <= 64 && width == layout.index_width(space) && !layout.is_non_integral(space)).then_some(width)
}

pub(super) fn gep(m: &Module, operation: Operation, operands: &[Value]) -> Option<Value> {
    let ty = operation.ty;
    if operands.iter().any(|operand| operand.is_poison()) {
        return Some(m.poison(ty));
    }
    let (width, step) = (plain_width(m, ty)?, gep_offset(m, operation.source_type(), &operands[1..])?);
    if step == 0 || operands[0].is_undef() {
        return Some(operands[0]);
    }
    let from = Address::of(m, operands[0]);
    let offset = from.offset.checked_add(step).filter(|&offset| fits(offset, width) && fits(step, width))?;
    let to = Address { offset, in_bounds: from.in_bounds && operation.flags.contains(Flags::INBOUNDS), ..from };
    if offset == 0 {
        return Some(to.base);
    }
    // Equal addresses in a global become equal constants, however they were reached.
    let flags = match to.is_inside(m, true) && to.is_non_null(m) {
        true => Flags::INBOUNDS | Flags::NUW,
        false if to.in_bounds => Flags::INBOUNDS,
        false => Flags::empty(),
    };
    Some(m.expr(Operation::gep(Type::I8, ty).with_flags(flags), &[to.base, m.int_of(Type::int(width), offset.into())]))
}

pub(super) fn cast(m: &Module, opcode: Opcode, value: Value, ty: Type) -> Option<Value> {
    if opcode == Opcode::IntToPtr {
        let int = m.as_int(value)?.resize_unsigned(plain_width(m, ty)?);
        return Some(if int.is_zero() { m.zero(ty) } else { m.expr(Operation::new(opcode, ty), &[m.int(int)]) });
    }
    let width = ty.int_width().filter(|&width| width <= Int::MAX_WIDTH)?;
    match Address::of(m, value).absolute(m) {
        Some(address) => Some(m.int(address.resize_unsigned(width))),
        None => {
            (opcode == Opcode::PtrToInt && plain_width(m, m.constant_type(value))? == width && is_shallow(m, value))
                .then(|| m.expr(Operation::new(opcode, ty), &[value]))
        }
    }
}

/// Folding must not nest constants without limit.
fn is_shallow(m: &Module, pointer: Value) -> bool {
    Address::of(m, pointer).base.as_global().is_some()
}

/// The pointer in a `ptrtoint` that keeps its width.
fn converted_pointer(m: &Module, value: Value) -> Option<Value> {
    let expr = m.as_expr(value).filter(|expr| expr.operation.opcode == Opcode::PtrToInt)?;
    (plain_width(m, m.constant_type(expr.operands[0])) == expr.operation.ty.int_width()).then(|| expr.operands[0])
}

/// The difference of two addresses in one global.
pub(super) fn difference(m: &Module, ty: Type, left: Value, right: Value) -> Option<Value> {
    let (left, right) = (Address::of(m, converted_pointer(m, left)?), Address::of(m, converted_pointer(m, right)?));
    (left.base == right.base).then(|| m.int_of(ty, i128::from(left.offset) - i128::from(right.offset)))
}

pub(super) fn compare(m: &Module, predicate: Predicate, left: Value, right: Value) -> Option<bool> {
    let address = |value: Value| match m.constant_type(value).is_pointer() {
        true => Some(Address::of(m, value)),
        false if value.is_zero() => Some(Address::of(m, Value::NULL)),
        false => Some(Address::of(m, converted_pointer(m, value)?)),
    };
    let (left, right) = (address(left)?, address(right)?);
    if let (Some(left), Some(right)) = (left.absolute(m), right.absolute(m)) {
        return Some(predicate.holds(left, right));
    }
    let ordered =
        |left: i64, right: i64| predicate.holds(Int::from_signed(64, left.into()), Int::from_signed(64, right.into()));
    if left.base == right.base {
        let both_inside = left.is_inside(m, true) && right.is_inside(m, true) && predicate.is_unsigned();
        return (predicate.is_equality() || both_inside).then(|| ordered(left.offset, right.offset));
    }
    let is_null = |address: &Address| address.absolute(m).is_some_and(Int::is_zero);
    if !predicate.is_signed() && (is_null(&left) && right.is_non_null(m) || is_null(&right) && left.is_non_null(m)) {
        return Some(ordered(is_null(&right).into(), is_null(&left).into()));
    }
    (predicate.is_equality() && left.is_unique(m) && right.is_unique(m)).then_some(predicate == Predicate::Ne)
}
