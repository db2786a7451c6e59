//! Constants as words.

use planish_ir::{Constant, ConstantExpr, Value};
use planish_pass::PassResult;

use super::{Selector, Word, Words};
use crate::{layout, unsupported};

impl Selector<'_> {
    pub(super) fn constant(&mut self, value: Value) -> PassResult<Words> {
        if let Some(int) = self.m.as_int(value).filter(|int| int.width() <= 64) {
            return Ok(Word::constant(int.width(), int.unsigned() as u64).into());
        }
        let ty = self.m.constant_type(value);
        let widths = layout::widths(self.m, ty)?;
        let limbs = |limbs: &[u64]| {
            let limbs = limbs.iter().copied().chain(std::iter::repeat(0));
            Ok(widths.iter().zip(limbs).map(|(&width, bits)| Word::constant(width, bits)).collect())
        };
        let halves = |bits: u128| limbs(&[bits as u64, (bits >> 64) as u64]);
        if let Some(int) = self.m.as_int(value) {
            return halves(int.unsigned());
        }
        match self.m.constant_data(value) {
            Some(Constant::Undef | Constant::Poison | Constant::Zero) => limbs(&[]),
            Some(&(Constant::Int(bits) | Constant::Float(bits))) => halves(bits),
            Some(Constant::WideInt(words)) => limbs(words),
            Some(Constant::Splat(_) | Constant::Bytes(_) | Constant::Aggregate(_)) => self.constant_elements(value),
            _ if ty.is_pointer() && self.is_located(value) => {
                let place = self.place(value)?;
                Ok(self.pointer_to(place, ty)?.into())
            }
            Some(Constant::Expr(expr)) => self.expression(value, expr),
            Some(Constant::BlockAddress(..)) => Err(unsupported("'blockaddress'")),
            _ => Err(unsupported("a 'ptrauth' constant, or inline assembly as a value,")),
        }
    }

    /// An expression may name one part many times, so each is selected once in a block.
    fn expression(&mut self, value: Value, expr: &ConstantExpr) -> PassResult<Words> {
        let key = (value, self.current);
        if !self.expressions.contains_key(&key) {
            let words = self.compute(expr.operation, &expr.operands)?;
            self.expressions.insert(key, words);
        }
        Ok(self.expressions[&key].clone())
    }

    fn constant_elements(&mut self, value: Value) -> PassResult<Words> {
        let mut words = Words::new();
        for element in (0..).map_while(|index| self.m.element(value, index)) {
            words.extend(self.constant(element)?);
        }
        Ok(words)
    }
}
