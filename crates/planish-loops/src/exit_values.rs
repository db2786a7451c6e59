//! What a value of a loop is when the loop is left, computed without running the loop.

use planish_analysis::Loop;
use planish_induction::{Affine, Count, ExitTest, Induction, Linear};
use planish_ir::{Block, Body, Builder, Flags, Inst, Opcode, Type, Use, Value};
use smallvec::SmallVec;

use crate::snapshot::Snapshot;

/// A loop with more blocks than this is not searched for values that leave it, or deep nests would be quadratic.
pub(crate) const MAX_BLOCKS: usize = 40;

/// A value in the iteration whose number is `count`.
#[derive(Clone, PartialEq)]
pub(crate) struct ExitValue {
    ty: Type,
    count: Count,
    form: Affine,
    /// If there is one, the value is not `form` but this plus the sum of `form` over all iterations.
    sum_from: Option<Value>,
}

impl ExitValue {
    /// What an instruction has last computed when a test fails.
    pub fn of(induction: &mut Induction<'_>, body: &Body, header: Block, inst: Inst, test: &ExitTest) -> Option<Self> {
        let ty = body.ty(inst);
        if let Some(form) = induction.affine(inst.into()) {
            return Some(ExitValue { ty, count: induction.count_for(test)?, form, sum_from: None });
        }
        let operands = body.operands(body.defined_by(inst.into(), Opcode::Add)?);
        (0..2).find_map(|side| {
            let phi = body.defined_by(operands[side], Opcode::Phi).filter(|&phi| body.block_of(phi) == header)?;
            let (first, next) = induction.first_and_next(phi);
            let form = induction.affine(operands[1 - side]).filter(|_| next == inst)?;
            Some(ExitValue { ty, count: induction.count_for(test)?, form, sum_from: Some(first) })
        })
    }

    fn width(&self) -> u32 {
        self.ty.int_width().unwrap_or(u64::BITS)
    }

    fn as_linear(&self) -> Option<Linear> {
        let stride = self.form.stride().filter(|_| self.sum_from.is_none())?;
        Some(self.form.start.plus(&self.count.times(stride.into(), self.width())?)?.wrapped(self.width()))
    }

    /// Whether the value takes an instruction or two.
    pub fn is_cheap(&self) -> bool {
        self.as_linear().is_some_and(|sum| sum.term_count() <= 1 + usize::from(self.ty.is_pointer()))
    }

    /// Whether computing the value is worth it if that gets rid of something in the loop.
    pub fn is_affordable(&self) -> bool {
        self.count.cost() + self.form.start.term_count() + self.form.step.term_count() <= 10
    }

    pub fn expand(&self, b: &mut Builder<'_>) -> Value {
        if let Some(start) = self.as_linear() {
            return Affine { start, ..self.form.clone() }.expand_start(b, self.ty);
        }
        let ty = if self.ty.is_pointer() { b.module.index_type(self.ty) } else { self.ty };
        let (start, count) = (self.form.expand_start(b, self.ty), self.count.expand(b, ty));
        // A step that was never added may be poison.
        let step = self.form.step.expand(b, ty);
        let step = if step.is_constant() { step } else { b.freeze(step) };
        let times = if self.sum_from.is_some() { self.triangular_number(b) } else { count };
        let travelled = b.binary(Opcode::Mul, Flags::empty(), times, step);
        if self.ty.is_pointer() {
            return b.gep(Flags::empty(), Type::I8, start, &[travelled]);
        }
        let last = b.binary(Opcode::Add, Flags::empty(), start, travelled);
        let Some(first) = self.sum_from else { return last };
        let starts = b.binary(Opcode::Mul, Flags::empty(), start, count);
        [starts, first].into_iter().fold(last, |sum, term| b.binary(Opcode::Add, Flags::empty(), sum, term))
    }

    /// `count × (count + 1) / 2`. The even factor is halved first, so that no bit is lost.
    fn triangular_number(&self, b: &mut Builder<'_>) -> Value {
        let ty = Type::int(self.count.width.max(self.width()));
        let (count, one) = (self.count.expand(b, ty), b.module.int_of(ty, 1));
        let mut emit = |opcode, left, right| b.binary(opcode, Flags::empty(), left, right);
        let (half, odd) = (emit(Opcode::LShr, count, one), emit(Opcode::Or, count, one));
        let half_of_even = emit(Opcode::Sub, count, half);
        let product = emit(Opcode::Mul, half_of_even, odd);
        b.resize(Opcode::ZExt, product, self.ty)
    }
}

/// A use, after a loop, of one of its values.
pub(crate) struct Escape {
    pub at: Use,
    /// The block whose test has ended the loop if the use is reached, if that is always the same.
    pub after: Option<Block>,
    pub value: Option<ExitValue>,
}

/// Which successor of a test's block leaves the loop.
pub(crate) fn leaving_index(snapshot: &Snapshot, body: &Body, this: Loop, block: Block) -> usize {
    snapshot.forest.contains(this, body.successor(block, 0)).into()
}

/// The tests that are the whole condition of their branches, last first and without their counts.
pub(crate) fn whole_tests(induction: &mut Induction<'_>) -> SmallVec<[ExitTest; 2]> {
    let tests = induction.uncounted_tests();
    let branches = tests.chunk_by(|a, b| a.block == b.block);
    branches.filter(|parts| parts.len() == 1).map(|parts| parts[0].clone()).collect()
}

/// All uses after a loop of its values.
pub(crate) fn escapes(snapshot: &Snapshot, body: &Body, this: Loop, induction: &mut Induction<'_>) -> Vec<Escape> {
    let (mut found, mut tests, header) = (Vec::new(), None, snapshot.forest.header(this));
    for inst in snapshot.insts(body, this) {
        for at in body.uses(inst).filter(|one| !snapshot.forest.contains(this, body.block_of(one.user))) {
            let is_only_exit = induction.leaves_only_by_tests() && induction.uncounted_tests().len() == 1;
            let block = body.use_block(at);
            let is_before = |test: &&ExitTest| {
                let index = leaving_index(snapshot, body, this, test.block);
                is_only_exit
                    || test.block == block
                    || snapshot.dominators.edge_dominates(body, test.block, index, block)
            };
            let test = tests.get_or_insert_with(|| whole_tests(induction)).iter().find(is_before);
            let value = test.and_then(|test| ExitValue::of(induction, body, header, inst, test));
            found.push(Escape { at, after: test.map(|test| test.block), value });
        }
    }
    found
}

/// Gives the uses that have a value that value, which is computed by `b` in the preheader. Returns how many there were.
pub(crate) fn replace_escapes(b: &mut Builder<'_>, escapes: &[Escape]) -> u64 {
    let (mut latest, mut count) = (None::<(&ExitValue, Value)>, 0);
    for (at, value) in escapes.iter().filter_map(|escape| Some((escape.at, escape.value.as_ref()?))) {
        let (_, new) = *latest.insert(latest.filter(|it| it.0 == value).unwrap_or_else(|| (value, value.expand(b))));
        b.body.set_operand(at.user, at.index, new);
        count += 1;
    }
    count
}
