//! Switches whose cases are far apart but regular, renumbered so that a jump table can serve them.

use planish_ir::{Block, Builder, Flags, Int, Intrinsic, Opcode, Value};

use super::Cleaner;
use super::edges::is_dead_end;

const MIN_CASES: usize = 4;

/// Whether at least two in five of the values from the least case to the greatest are cases.
fn is_dense(cases: &[Int]) -> bool {
    let numbers = || cases.iter().map(|case| case.signed());
    numbers().max().zip(numbers().min()).is_some_and(|(high, low)| 2 * (high - low + 1) <= 5 * cases.len() as i128)
}

/// How a switch's value and its cases are renumbered.
#[derive(Clone, Copy)]
enum Numbering {
    /// By their distance from `first`, rotated right. Whatever is between the steps becomes too large.
    Steps { first: Int, shift: u32 },
    /// By the position of their only bit.
    Powers,
}

impl Numbering {
    fn of_case(self, case: Int) -> Option<Int> {
        match self {
            Numbering::Steps { first, shift } => Some((case - first).shift_right_unsigned(shift)),
            Numbering::Powers => Some(Int::new(case.width(), case.exact_log2()?.into())),
        }
    }

    fn of_value(self, b: &mut Builder<'_>, value: Value) -> Value {
        let (m, ty) = (b.module, b.type_of(value));
        match self {
            Numbering::Steps { first, shift } => {
                let distance = b.binary(Opcode::Sub, Flags::empty(), value, m.int(first));
                b.intrinsic(Intrinsic::FShr, &[ty], &[distance, distance, m.int_of(ty, shift.into())])
            }
            Numbering::Powers => b.intrinsic(Intrinsic::Cttz, &[ty], &[value, Value::TRUE]),
        }
    }
}

impl Cleaner<'_> {
    pub(super) fn make_dense(&mut self, block: Block) -> bool {
        let (m, switch) = (self.m, self.body.terminator(block));
        let Some((numbering, cases)) = self.dense_numbering(block) else { return false };
        let value = self.body.operand(switch, 0);
        let value = numbering.of_value(&mut self.body.before(m, switch), value);
        let operands: Vec<Value> = [value].into_iter().chain(cases.into_iter().map(|case| m.int(case))).collect();
        self.body.set_operands(switch, &operands);
        true
    }

    fn dense_numbering(&self, block: Block) -> Option<(Numbering, Vec<Int>)> {
        let cases = Some(&self.body.operands(self.body.terminator(block))[1..]).filter(|it| it.len() >= MIN_CASES)?;
        let is_native = |case: &Int| case.width() <= 64 && self.m.data_layout().is_native_width(case.width());
        let cases: Vec<Int> = cases.iter().map(|&case| self.m.as_int(case).filter(is_native)).collect::<Option<_>>()?;
        let first = *cases.iter().min_by_key(|case| case.signed()).filter(|_| !is_dense(&cases))?;
        let shift = cases.iter().map(|&case| (case - first).trailing_zeros()).min()?;
        let has_no_default = is_dead_end(self.body, self.body.successor(block, 0));
        let candidates = [Some(Numbering::Steps { first, shift }), has_no_default.then_some(Numbering::Powers)];
        candidates.into_iter().flatten().find_map(|numbering| {
            let renumbered: Vec<Int> = cases.iter().map(|&case| numbering.of_case(case)).collect::<Option<_>>()?;
            is_dense(&renumbered).then_some((numbering, renumbered))
        })
    }
}
