//! Comparisons that facts decide or sharpen, and the conditions of switches.

use planish_analysis::value_facts::Range;
use planish_ir::{Flags, Int, Opcode, Predicate, Value};
use smallvec::SmallVec;

use super::{Outcome, Rewriter};

impl Rewriter<'_> {
    pub(super) fn icmp(&mut self) -> Option<Outcome> {
        let (predicate, left, right) = (self.operation().predicate(), self.operand(0), self.operand(1));
        if let Some(truth) = self.facts().compare(predicate, left, right) {
            return Some(self.decided(truth));
        }
        match self.m.as_splat_int(right) {
            _ if self.type_of(left).is_pointer() => self.compare_pointers(predicate, left, right),
            Some(int) => self.compare_addresses(predicate, left, right).or_else(|| self.sharpen(predicate, left, int)),
            None => self.compare_addresses(predicate, left, right),
        }
    }

    /// Turns an order into an equality where just one of the possible values passes, or just one fails.
    fn sharpen(&mut self, predicate: Predicate, left: Value, right: Int) -> Option<Outcome> {
        let is_sign_test =
            (predicate == Predicate::Slt && right.is_zero()) || (predicate == Predicate::Sgt && right.is_all_ones());
        if predicate.is_equality() || is_sign_test {
            return None;
        }
        let range = self.facts().range(left)?;
        let only = |predicate| Range::satisfying(predicate, right)?.intersect(range)?.as_single();
        let passes = only(predicate).map(|int| (Predicate::Eq, int));
        let (predicate, int) = passes.or_else(|| only(predicate.inverse()).map(|int| (Predicate::Ne, int)))?;
        self.turn_into_compare(predicate, left, self.constant(int))
    }

    /// Moves an invertible operation from the condition of a `switch` into its cases.
    pub(super) fn switch(&mut self) -> Option<Outcome> {
        let condition = self.operand(0).as_inst()?;
        let (opcode, flags) = (self.body.opcode(condition), self.body.flags(condition));
        let source = *self.body.operands(condition).first().filter(|it| !it.is_constant())?;
        let (wide, narrow) = (self.facts().width(source)?, self.facts().width(condition.into())?);
        let constant = || self.m.as_int(self.body.operand(condition, 1));
        let original = |case: Int| match opcode {
            Opcode::Add => Some(case - constant()?),
            Opcode::Xor => Some(case ^ constant()?),
            Opcode::ZExt => Some(case.resize_unsigned(wide)).filter(|it| it.resize_unsigned(narrow) == case),
            Opcode::SExt => Some(case.resize_signed(wide)).filter(|it| it.resize_signed(narrow) == case),
            Opcode::Trunc if flags.contains(Flags::NUW) => Some(case.resize_unsigned(wide)),
            _ => None,
        };
        let cases =
            self.body.operands(self.inst)[1..].iter().map(|&case| Some(self.m.int(original(self.m.as_int(case)?)?)));
        let operands: SmallVec<[Value; 16]> = [Some(source)].into_iter().chain(cases).collect::<Option<_>>()?;
        (operands.len() > 1 && self.is_good_width(wide, narrow)).then(|| self.set_operands(&operands))?
    }
}
