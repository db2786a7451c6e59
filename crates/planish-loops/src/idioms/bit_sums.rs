//! Integers each of whose bits is the exclusive or of some input bits, and the operations that keep them so.

use planish_analysis::fold::int_binary;
use planish_ir::{Int, Opcode, Operation, Predicate};

/// The exclusive or of some inputs, perhaps inverted.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub(super) struct Bit {
    pub inputs: u128,
    pub is_inverted: bool,
}

/// The bits of an integer, the lowest first.
pub(super) type Word = Vec<Bit>;

impl Bit {
    fn constant(is_set: bool) -> Bit {
        Bit { inputs: 0, is_inverted: is_set }
    }

    pub fn as_constant(self) -> Option<bool> {
        (self.inputs == 0).then_some(self.is_inverted)
    }

    fn xor(self, other: Bit) -> Bit {
        Bit { inputs: self.inputs ^ other.inputs, is_inverted: self.is_inverted != other.is_inverted }
    }

    fn not(self) -> Bit {
        self.xor(Bit::constant(true))
    }

    fn and(self, other: Bit) -> Option<Bit> {
        let by = |known: Bit, rest| known.as_constant().map(|is_set| if is_set { rest } else { known });
        by(self, other).or_else(|| by(other, self))
    }

    fn choose(self, if_true: Bit, if_false: Bit) -> Option<Bit> {
        Some(self.and(if_true.xor(if_false))?.xor(if_false))
    }
}

pub(super) fn constant(int: Int) -> Word {
    (0..int.width()).map(|at| Bit::constant(int.unsigned() >> at & 1 != 0)).collect()
}

/// The integer whose bits `is_set` picks.
pub(super) fn int_of(word: &[Bit], is_set: impl Fn(Bit) -> bool) -> Int {
    Int::new(word.len() as u32, word.iter().rev().fold(0, |bits, &bit| bits << 1 | u128::from(is_set(bit))))
}

fn as_constant(word: &[Bit]) -> Option<Int> {
    word.iter().all(|bit| bit.inputs == 0).then(|| int_of(word, |bit| bit.is_inverted))
}

/// The result of an operation on integers, if it is of this kind too.
pub(super) fn apply(operation: Operation, operands: &[&[Bit]]) -> Option<Word> {
    use Opcode::*;
    let width = operation.ty.int_width()? as usize;
    let (clear, first) = (Bit::default(), *operands.first()?);
    let sign = first[first.len() - 1];
    let moved = |from: &dyn Fn(usize) -> Option<usize>, fill| {
        Some((0..width).map(|at| from(at).and_then(|at| first.get(at).copied()).unwrap_or(fill)).collect())
    };
    let amount = || as_constant(operands[1])?.to_u64().map(|bits| bits as usize).filter(|&bits| bits < width);
    let each =
        |combine: fn(Bit, Bit) -> Option<Bit>| first.iter().zip(operands[1]).map(|(&a, &b)| combine(a, b)).collect();
    let bitwise = match (operation.opcode, operands) {
        (Trunc | ZExt, _) => moved(&Some, clear),
        (SExt, _) => moved(&Some, sign),
        (Shl, _) => amount().and_then(|by| moved(&|at| at.checked_sub(by), clear)),
        (LShr, _) => amount().and_then(|by| moved(&|at| Some(at + by), clear)),
        (AShr, _) => amount().and_then(|by| moved(&|at| Some(at + by), sign)),
        (Xor, _) => each(|a, b| Some(a.xor(b))),
        (And, _) => each(Bit::and),
        (Or, _) => each(|a, b| Some(a.not().and(b.not())?.not())),
        (Select, &[_, if_true, if_false]) => {
            if_true.iter().zip(if_false).map(|(&a, &b)| first[0].choose(a, b)).collect()
        }
        (ICmp, &[_, limit]) => match (operation.predicate(), as_constant(limit)) {
            (Predicate::Slt, Some(limit)) if limit.is_zero() => Some(vec![sign]),
            (Predicate::Sgt, Some(limit)) if limit.is_all_ones() => Some(vec![sign.not()]),
            _ => None,
        },
        _ => None,
    };
    bitwise.or_else(|| by_cases(operation, operands.try_into().ok()?))
}

/// Any arithmetic or comparison whose operands hold at most one unknown, worked out for both its values.
fn by_cases(operation: Operation, operands: [&[Bit]; 2]) -> Option<Word> {
    let mut unknowns = operands.iter().copied().flatten().map(|bit| bit.inputs).filter(|&inputs| inputs != 0);
    let inputs = unknowns.next().unwrap_or_default();
    unknowns.all(|other| other == inputs).then_some(())?;
    let [if_false, if_true] = [false, true].map(|truth| {
        let [left, right] = operands.map(|word| int_of(word, |bit| bit.is_inverted != (truth && bit.inputs != 0)));
        match operation.opcode {
            Opcode::ICmp => Some(Int::new(1, operation.predicate().holds(left, right).into())),
            opcode => int_binary(opcode, left, right),
        }
    });
    let unknown = Bit { inputs, is_inverted: false };
    constant(if_true?).into_iter().zip(constant(if_false?)).map(|(a, b)| unknown.choose(a, b)).collect()
}
