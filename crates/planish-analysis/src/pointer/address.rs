//! A pointer as a sum: a base, a constant and scaled variables.

use planish_ir::{Flags, Opcode, Type, Value};
use smallvec::SmallVec;

use super::{FunctionView, MAX_STEPS, Step, wrap};

/// How many arithmetic instructions are looked through in one index.
const MAX_INDEX_DEPTH: usize = 6;

/// How many sums of variables are taken apart in one address.
const MAX_SPLITS: usize = 8;

/// How a variable is brought to the width of an address.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Extension {
    /// It is read as signed, or is that wide already.
    Signed,
    /// It is read as unsigned.
    Unsigned,
}

/// A variable's part in an [`Address`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct ScaledIndex {
    /// The variable.
    pub value: Value,
    /// How it is widened.
    pub extension: Extension,
    /// The bytes for each unit of it, which are never zero.
    pub scale: i64,
    /// Whether the widened variable is sure not to be negative.
    pub is_non_negative: bool,
}

/// `base + offset + Σ scale × index`, modulo `2^width`.
#[derive(Clone, Debug)]
pub struct Address {
    /// The pointer that the sum starts from.
    pub base: Value,
    /// The constant part, in bytes.
    pub offset: i64,
    /// The variable parts, each with a variable of its own.
    pub indices: SmallVec<[ScaledIndex; 3]>,
    /// The width of the arithmetic.
    pub width: u32,
    /// Whether the sum is also true without the modulus.
    pub is_exact: bool,
}

impl Address {
    fn add_offset(&mut self, bytes: i64) {
        let sum = wrap(self.offset.wrapping_add(bytes), self.width);
        self.is_exact &= self.offset.checked_add(bytes) == Some(sum);
        self.offset = sum;
    }

    fn multiply(&mut self, left: i64, right: i64) -> i64 {
        let product = wrap(left.wrapping_mul(right), self.width);
        self.is_exact &= left.checked_mul(right) == Some(product);
        product
    }

    fn add_index(&mut self, index: ScaledIndex) {
        match self.indices.iter_mut().find(|known| (known.value, known.extension) == (index.value, index.extension)) {
            Some(known) => {
                let sum = wrap(known.scale.wrapping_add(index.scale), self.width);
                self.is_exact &= known.scale.checked_add(index.scale) == Some(sum);
                (known.scale, known.is_non_negative) = (sum, known.is_non_negative || index.is_non_negative);
            }
            None => self.indices.push(index),
        }
        self.indices.retain(|index| index.scale != 0);
    }

    /// The distance from `other`, which has the same base, to this address.
    pub fn minus(mut self, other: &Address) -> Address {
        self.is_exact &= other.is_exact;
        let offset = self.multiply(other.offset, -1);
        self.add_offset(offset);
        for &index in &other.indices {
            let scale = self.multiply(index.scale, -1);
            self.add_index(ScaledIndex { scale, ..index });
        }
        self
    }
}

impl FunctionView<'_> {
    /// `pointer` as a sum.
    pub fn address(self, pointer: Value) -> Address {
        let mut address = Address { base: pointer, offset: 0, indices: SmallVec::new(), width: 64, is_exact: true };
        for _ in 0..MAX_STEPS {
            let Some((operation, operands)) = self.as_gep(address.base) else { break };
            let Some(width) = self.index_width(operation.ty) else { break };
            let mut steps = SmallVec::<[Step; 4]>::new();
            let is_understood = self.for_each_step(operation.source_type(), &operands[1..], |step| {
                steps.push(step);
                let Step::Scaled(index, _) = step else { return Some(()) };
                (self.type_of(index).int_width()? <= width).then_some(())
            });
            if is_understood.is_none() {
                break;
            }
            (address.base, address.width) = (operands[0], width);
            address.is_exact &= operation.flags.contains(Flags::NUSW);
            for step in steps {
                match step {
                    Step::Bytes(bytes) => address.add_offset(bytes),
                    Step::Scaled(value, scale) => {
                        let is_non_negative = operation.flags.contains(Flags::NUSW | Flags::NUW);
                        let index = ScaledIndex { value, extension: Extension::Signed, scale, is_non_negative };
                        self.add_linear(&mut address, index);
                    }
                }
            }
        }
        address
    }

    /// Like [`FunctionView::address`], but an index that is the sum of two variables counts as both, so that the
    /// constants inside those are found.
    pub fn expanded_address(self, pointer: Value) -> Address {
        let mut address = self.address(pointer);
        for _ in 0..MAX_SPLITS {
            let as_sum = |(position, &index)| Some((position, self.summands(index, address.width)?));
            let Some((position, summands)) = address.indices.iter().enumerate().find_map(as_sum) else { break };
            let index = address.indices.remove(position);
            address.is_exact = false;
            for value in summands {
                self.add_linear(&mut address, ScaledIndex { value, is_non_negative: false, ..index });
            }
        }
        address
    }

    fn summands(self, index: ScaledIndex, width: u32) -> Option<[Value; 2]> {
        let inst = index.value.as_inst()?;
        let operation = self.body.operation(inst);
        let no_wrap = if index.extension == Extension::Signed { Flags::NSW } else { Flags::NUW };
        let is_sum = match operation.opcode {
            Opcode::Add => operation.flags.contains(no_wrap) || operation.ty == Type::int(width),
            Opcode::Or => operation.flags.contains(Flags::DISJOINT),
            _ => false,
        };
        self.body.operands(inst).try_into().ok().filter(|_| is_sum)
    }

    /// Adds an index, with the extensions and the arithmetic with constants peeled off its variable.
    fn add_linear(self, address: &mut Address, mut index: ScaledIndex) {
        for _ in 0..MAX_INDEX_DEPTH {
            match self.peel(address, index) {
                Some(inner) => index = inner,
                None => break,
            }
        }
        index.is_non_negative |= index.extension == Extension::Unsigned;
        address.add_index(index);
    }

    fn peel(self, address: &mut Address, index: ScaledIndex) -> Option<ScaledIndex> {
        let inst = index.value.as_inst()?;
        let (operation, operands) = (self.body.operation(inst), self.body.operands(inst));
        let is_signed = index.extension == Extension::Signed;
        let inner = ScaledIndex { value: *operands.first()?, is_non_negative: false, ..index };
        match operation.opcode {
            Opcode::SExt if is_signed => return Some(ScaledIndex { value: inner.value, ..index }),
            Opcode::ZExt if is_signed && operation.flags.contains(Flags::NNEG) => {
                return Some(ScaledIndex { is_non_negative: true, ..inner });
            }
            Opcode::ZExt => return Some(ScaledIndex { extension: Extension::Unsigned, ..inner }),
            Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Shl => {}
            Opcode::Or if operation.flags.contains(Flags::DISJOINT) => {}
            _ => return None,
        }
        let int = self.module.as_int(operands[1])?;
        let constant = if is_signed { int.to_i64()? } else { int.to_u64()? as i64 };
        let keeps_value = operation.flags.intersects(Flags::DISJOINT | if is_signed { Flags::NSW } else { Flags::NUW });
        let is_bad_shift = operation.opcode == Opcode::Shl && !(0..i64::from(int.width()) - 1).contains(&constant);
        if is_bad_shift || (!keeps_value && int.width() < address.width) {
            return None;
        }
        address.is_exact &= keeps_value;
        if let Opcode::Mul | Opcode::Shl = operation.opcode {
            let factor = if operation.opcode == Opcode::Shl { 1 << constant } else { constant };
            let is_non_negative = index.is_non_negative && keeps_value && factor > 0;
            return Some(ScaledIndex { scale: address.multiply(index.scale, factor), is_non_negative, ..inner });
        }
        let added = if operation.opcode == Opcode::Sub { address.multiply(constant, -1) } else { constant };
        let bytes = address.multiply(added, index.scale);
        address.add_offset(bytes);
        Some(inner)
    }
}
