//! Integer arithmetic, logic and comparison on single words.

use planish_ir::{Opcode, Operation, Predicate, Type, Value};
use planish_pass::PassResult;

use super::word::{mask, number};
use super::{Fill, Selector, Word, Words};

/// A factor of a product that is twice as wide, with the ways of extending it that give its value.
#[derive(Clone, Copy)]
pub(super) struct HalfWord {
    word: Word,
    as_signed: bool,
    as_unsigned: bool,
}

impl HalfWord {
    pub fn constant(value: i64) -> HalfWord {
        let (as_signed, as_unsigned) = (i32::try_from(value).is_ok(), u32::try_from(value).is_ok());
        HalfWord { word: Word::constant(32, value as u64), as_signed, as_unsigned }
    }
}

impl Selector<'_> {
    pub(super) fn integer_arithmetic(&mut self, operation: Operation, left: Value, right: Value) -> PassResult<Words> {
        if let Some(fused) = self.fused_arithmetic(operation, left, right)? {
            return Ok(fused.into());
        }
        let opcode = operation.opcode;
        self.lanewise(&[left, right], |this, lanes| match *lanes {
            [&[left], &[right]] => Ok(this.arithmetic(opcode, left, right).into()),
            _ => this.wide_arithmetic(opcode, lanes[0], lanes[1]),
        })
    }

    /// A multiply-add, a 64-bit product of 32-bit factors, or a remainder that has no quotient to come from.
    fn fused_arithmetic(&mut self, operation: Operation, left: Value, right: Value) -> PassResult<Option<Word>> {
        let (Type::I32 | Type::I64) = operation.ty else { return Ok(None) };
        match operation.opcode {
            Opcode::Mul | Opcode::Shl if operation.ty == Type::I64 => {
                let factor = match operation.opcode {
                    Opcode::Mul => self.half_word(right)?,
                    _ => self.m.as_u64(right).filter(|&count| count < 32).map(|count| HalfWord::constant(1 << count)),
                };
                Ok(self.half_word(left)?.zip(factor).and_then(|(left, right)| self.wide_product(left, right)))
            }
            Opcode::Add if operation.ty == Type::I32 => {
                let is_foldable = |&it: &_| self.body.has_one_use(it) && self.body.block_of(it) == self.block;
                let product = |value| self.body.defined_by(value, Opcode::Mul).filter(is_foldable);
                let Some((product, addend)) = product(left).zip(Some(right)).or(product(right).zip(Some(left))) else {
                    return Ok(None);
                };
                let [first, second] = [0, 1].map(|index| self.body.operand(product, index));
                Ok(Some(op!(self, 32, "mad.lo.s32", self.word(first)?, self.word(second)?, self.word(addend)?)))
            }
            Opcode::SRem | Opcode::URem if !right.is_constant() && !self.is_also_divided(left, right) => {
                let (dividend, divisor) = (self.word(left)?, self.word(right)?);
                let (size, letter) = (dividend.width, Fill::of(operation.opcode == Opcode::SRem).letter());
                Ok(Some(op!(self, size, "rem.{letter}{size}", dividend, self.in_register(divisor))))
            }
            _ => Ok(None),
        }
    }

    /// Whether the quotient of two values is computed too, as far as the first few users of one show.
    fn is_also_divided(&self, left: Value, right: Value) -> bool {
        const USERS_SEEN: usize = 32;
        let users = left.as_inst().or(right.as_inst()).into_iter().flat_map(|operand| self.body.users(operand));
        let is_division = |&user: &_| matches!(self.body.opcode(user), Opcode::SDiv | Opcode::UDiv);
        users.take(USERS_SEEN).filter(is_division).any(|division| self.body.operands(division) == [left, right])
    }

    /// The 32 bits that a 64-bit integer, or an index that is to be sign-extended to one, is known to fit.
    pub(super) fn half_word(&mut self, value: Value) -> PassResult<Option<HalfWord>> {
        if let Some(constant) = self.m.as_i64(value) {
            return Ok(Some(HalfWord::constant(constant)));
        }
        let extension = value.as_inst().filter(|&inst| matches!(self.body.opcode(inst), Opcode::SExt | Opcode::ZExt));
        let (narrow, signed) =
            extension.map_or((value, true), |it| (self.body.operand(it, 0), self.body.opcode(it) == Opcode::SExt));
        let Some(width) = self.type_of(narrow).int_width().filter(|&width| width <= 32) else { return Ok(None) };
        let word = self.word(narrow)?;
        let is_non_negative = extension.is_some_and(|it| self.body.flags(it).contains(planish_ir::Flags::NNEG));
        let as_signed = signed || is_non_negative || width < 32;
        Ok(Some(HalfWord { word: self.resize(word, 32, Fill::of(signed)), as_signed, as_unsigned: !signed }))
    }

    pub(super) fn wide_product(&mut self, left: HalfWord, right: HalfWord) -> Option<Word> {
        let is_unsigned = left.as_unsigned && right.as_unsigned;
        let letter = Fill::of(!is_unsigned).letter();
        (is_unsigned || left.as_signed && right.as_signed)
            .then(|| op!(self, 64, "mul.wide.{letter}32", left.word, right.word))
    }

    /// A binary operation on words of one width.
    pub(super) fn arithmetic(&mut self, opcode: Opcode, left: Word, right: Word) -> Word {
        use Opcode::*;
        let (name, fill) = match opcode {
            And => return self.and(left, right),
            Or => return self.or(left, right),
            Xor => return self.xor(left, right),
            Add | Sub | Shl | LShr | AShr if right.is_zero() => return left,
            Add if left.is_zero() => return right,
            Mul if left.is_zero() || right.is_zero() => return Word::constant(left.width, 0),
            Add => ("add.s", Fill::Junk),
            Sub => ("sub.s", Fill::Junk),
            Mul => ("mul.lo.s", Fill::Junk),
            Shl => ("shl.b", Fill::Junk),
            LShr => ("shr.u", Fill::Zero),
            AShr => ("shr.s", Fill::Sign),
            UDiv => ("div.u", Fill::Zero),
            SDiv => ("div.s", Fill::Sign),
            URem => ("rem.u", Fill::Zero),
            SRem => ("rem.s", Fill::Sign),
            _ => unreachable!("{opcode:?} is no integer operation"),
        };
        let first = self.widened(left, fill);
        let size = first.width;
        let second = match opcode {
            Shl | LShr | AShr => self.resize(right, 32, Fill::Zero),
            _ => self.widened(right, fill),
        };
        let result = match opcode {
            Sub if first.is_zero() => op!(self, size, "neg.s{size}", second),
            UDiv | SDiv | URem | SRem => self.divide(opcode, first, second),
            _ => op!(self, size, "{name}{size}", first, second),
        };
        if left.size() == size { result.with_width(left.width, fill) } else { self.resize(result, left.width, fill) }
    }

    /// `name` on two words. If one has all its bits alike, `fold` is given the other and that one instead.
    fn logic(&mut self, name: &str, left: Word, right: Word, fold: impl FnOnce(&mut Self, Word, Word) -> Word) -> Word {
        let is_uniform = |word: Word| word.is_zero() || word.as_constant() == Some(mask(word.width));
        match left.size() {
            _ if is_uniform(right) => fold(self, left, right),
            _ if is_uniform(left) => fold(self, right, left),
            1 => op!(self, 1, "{name}.pred", left, right),
            size => op!(self, left.width, "{name}.b{size}", left, right),
        }
    }

    pub(super) fn and(&mut self, left: Word, right: Word) -> Word {
        self.logic("and", left, right, |_, other, uniform| if uniform.is_zero() { uniform } else { other })
    }

    pub(super) fn or(&mut self, left: Word, right: Word) -> Word {
        self.logic("or", left, right, |_, other, uniform| if uniform.is_zero() { other } else { uniform })
    }

    pub(super) fn xor(&mut self, left: Word, right: Word) -> Word {
        self.logic("xor", left, right, |this, other, uniform| if uniform.is_zero() { other } else { this.not(other) })
    }

    pub(super) fn not(&mut self, word: Word) -> Word {
        match (word.as_constant(), word.size()) {
            (Some(bits), _) => Word::constant(word.width, !bits),
            (None, 1) => op!(self, 1, "not.pred", word),
            (None, size) => op!(self, word.width, "not.b{size}", word),
        }
    }

    pub(super) fn choose(&mut self, condition: Word, if_true: Word, if_false: Word) -> Word {
        let size = if_true.size();
        match (condition.as_constant(), if_true.as_constant()) {
            (Some(0), _) => if_false,
            (Some(_), _) => if_true,
            _ if if_true == if_false => if_true,
            (_, Some(1)) if size == 1 => self.or(condition, if_false),
            _ if size == 1 => {
                let (taken, otherwise) = (self.and(condition, if_true), self.not(condition));
                let left = self.and(otherwise, if_false);
                self.or(taken, left)
            }
            _ => op!(self, if_true.width, "selp.b{size}", if_true, if_false, condition),
        }
    }

    /// Compares two integers of any one width.
    pub(super) fn compare(&mut self, predicate: Predicate, left: &[Word], right: &[Word]) -> Word {
        let (&[left], &[right]) = (left, right) else { return self.wide_compare(predicate, left, right) };
        if left.width == 1 && predicate.is_equality() {
            let differs = self.xor(left, right);
            return if predicate == Predicate::Ne { differs } else { self.not(differs) };
        }
        let fill = Fill::of(predicate.is_signed());
        let (left, right) = (self.widened(left, fill), self.widened(right, fill));
        let (relation, letter) = match predicate.name().split_at(1) {
            _ if predicate.is_equality() => (predicate.name(), "b"),
            (letter, relation) => (relation, letter),
        };
        let size = left.width;
        op!(self, 1, "setp.{relation}.{letter}{size}", left, right)
    }

    /// `llvm.ctpop`, `llvm.ctlz` or `llvm.cttz`, by the name of the instruction or `ctz`.
    pub(super) fn count_bits(&mut self, name: &str, word: Word) -> Word {
        let size = word.size().max(32);
        let (wide, spare) = (self.resize(word, size, Fill::Zero), size - word.width);
        let count = match name {
            "ctz" => {
                let stopped = self.or(wide, Word::constant(size, !mask(word.width)));
                op!(self, 32, "clz.b{size}", op!(self, size, "brev.b{size}", stopped))
            }
            "clz" if spare > 0 => op!(self, 32, "sub.s32", op!(self, 32, "clz.b{size}", wide), number(spare)),
            _ => op!(self, 32, "{name}.b{size}", wide),
        };
        self.resize(count, word.width, Fill::Zero)
    }

    /// The word with its bytes, or else its bits, in the opposite order.
    pub(super) fn reverse(&mut self, by_bytes: bool, word: Word) -> Word {
        let size = word.size().max(32);
        let wide = self.resize(word, size, Fill::Junk);
        let reversed = if by_bytes {
            let halves = self.repack(&[wide], std::iter::repeat_n(32, size as usize / 32));
            let swapped = halves.iter().rev().map(|&half| op!(self, 32, "prmt.b32", half, number(0), number(0x0123)));
            let swapped = Vec::from_iter(swapped);
            self.join(&swapped)
        } else {
            op!(self, size, "brev.b{size}", wide)
        };
        self.slice(reversed, size - word.width, word.width)
    }
}
