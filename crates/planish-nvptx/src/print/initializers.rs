//! The bytes and addresses that a variable starts with.

use planish_analysis::fold::gep_offset;
use planish_ir::{Constant, GlobalId, GlobalKind, MAX_NESTING, Module, Opcode, Type, Value};
use planish_pass::PassResult;

use crate::{layout, unsupported};

/// An initialiser is written out up to its last byte that is not zero.
const MAX_BYTES: u64 = 1 << 30;

/// A constant that the loader works out.
#[derive(Clone, Copy)]
pub(super) struct Address {
    pub global: GlobalId,
    pub offset: i64,
    /// Whether it is a generic address, and not one within the global's own space.
    pub is_generic: bool,
}

impl Address {
    pub fn of(m: &Module, mut value: Value) -> Option<Address> {
        let (mut offset, mut space) = (0i64, None);
        for _ in 0..MAX_NESTING {
            space = space.or(m.constant_type(value).address_space());
            if let Some(global) = value.as_global() {
                let GlobalKind::Alias(target) = m.global(global).kind else {
                    let is_own = space == Some(m.global(global).address_space.max(1));
                    return (space == Some(0) || is_own).then_some(Address { global, offset, is_generic: !is_own });
                };
                value = target;
                continue;
            }
            let (inner, step) = match m.constant_data(value)? {
                &(Constant::DsoLocalEquivalent(id) | Constant::NoCfi(id)) => (id.into(), 0),
                Constant::Expr(expr) => match (expr.operation.opcode, &expr.operands[..]) {
                    (Opcode::GetElementPtr, [base, indices @ ..]) => {
                        (*base, gep_offset(m, expr.operation.source_type(), indices)?)
                    }
                    (Opcode::AddrSpaceCast | Opcode::BitCast | Opcode::IntToPtr | Opcode::PtrToInt, &[inner]) => {
                        (inner, 0)
                    }
                    (Opcode::Add, &[left, right]) => (left, m.as_i64(right)?),
                    (Opcode::Sub, &[left, right]) => (left, m.as_i64(right)?.wrapping_neg()),
                    _ => return None,
                },
                _ => return None,
            };
            (value, offset) = (inner, offset.wrapping_add(step));
        }
        None
    }
}

/// An address within an initialiser.
pub(super) struct Relocation {
    pub position: usize,
    pub size: usize,
    pub address: Address,
}

/// What a variable starts with. The rest of it is zero.
#[derive(Default)]
pub(super) struct Image {
    pub bytes: Vec<u8>,
    /// In rising order, over bytes that are zero.
    pub relocations: Vec<Relocation>,
}

impl Image {
    pub fn of(m: &Module, initializer: Value) -> PassResult<Image> {
        let mut image = Image::default();
        image.add(m, initializer, 0)?;
        Ok(image)
    }

    /// Adds a constant at a position in bits, since the lanes of a vector may be narrower than bytes.
    fn add(&mut self, m: &Module, value: Value, position: u64) -> PassResult {
        if value.is_zero() || value.is_undef_or_poison() {
            return Ok(());
        }
        let ty = m.constant_type(value);
        let bits = m.bit_size(ty).ok_or_else(|| layout::unsupported_type(m, ty))?;
        if position.saturating_add(if ty.is_aggregate() { 0 } else { bits }) > 8 * MAX_BYTES {
            return Err(unsupported(format_args!("an initialiser of over {MAX_BYTES} bytes")));
        }
        if let Some(scalar) = m.as_int(value).map(|int| int.unsigned()).or_else(|| m.as_float_bits(value)) {
            self.add_bytes(&scalar.to_le_bytes(), position);
            return Ok(());
        }
        match m.constant_data(value) {
            Some(Constant::WideInt(words)) => {
                self.add_bytes(&Vec::from_iter(words.iter().flat_map(|it| it.to_le_bytes())), position)
            }
            Some(Constant::Bytes(bytes)) => self.add_bytes(bytes, position),
            Some(Constant::Splat(_) | Constant::Aggregate(_)) => return self.add_elements(m, value, ty, position),
            Some(Constant::Expr(expr))
                if expr.operation.opcode == Opcode::IntToPtr && m.as_int(expr.operands[0]).is_some() =>
            {
                let number = m.as_int(expr.operands[0]).map(|int| m.int(int.resize_unsigned(bits as u32)));
                return number.map_or(Ok(()), |number| self.add(m, number, position));
            }
            _ => {
                let address = Address::of(m, value).filter(|_| bits % 8 == 0 && bits <= 64 && !ty.is_vector());
                let address =
                    address.ok_or_else(|| unsupported("an initialiser that is more than an address and an offset"))?;
                let (position, size) = ((position / 8) as usize, (bits / 8) as usize);
                self.bytes.resize(position + size, 0);
                self.relocations.push(Relocation { position, size, address });
            }
        }
        Ok(())
    }

    fn add_elements(&mut self, m: &Module, value: Value, ty: Type, position: u64) -> PassResult {
        for (index, element) in (0..).map_while(|index| Some((index, m.element(value, index)?))) {
            let offset = match ty.is_vector() {
                true => m.bit_size(m.scalar_type(ty)).map(|bits| bits * index),
                false => layout::element(m, ty, index).map(|(_, bytes)| bytes.saturating_mul(8)),
            };
            self.add(m, element, position.saturating_add(offset.ok_or_else(|| layout::unsupported_type(m, ty))?))?;
        }
        Ok(())
    }

    fn add_bytes(&mut self, bytes: &[u8], position: u64) {
        for (index, &byte) in bytes.iter().enumerate().filter(|&(_, &byte)| byte != 0) {
            let shifted = (u16::from(byte) << (position % 8)).to_le_bytes();
            for (at, part) in ((position / 8) as usize + index..).zip(shifted).filter(|&(_, part)| part != 0) {
                self.bytes.resize(self.bytes.len().max(at + 1), 0);
                self.bytes[at] |= part;
            }
        }
    }
}
