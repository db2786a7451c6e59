//! What trip counts say about a loop's exits: the values that leave, and tests that need not be made in every iteration.

use planish_analysis::{FunctionView, Loop};
use planish_induction::{Affine, Count, ExitTest, Induction, Reading};
use planish_ir::{Block, Body, Builder, Inst, Intrinsic, Opcode, Predicate, Type, Value};
use planish_pass::FunctionContext;
use smallvec::SmallVec;

use super::ExitTests;
use super::conditions::Finding;
use crate::deletion::has_no_effect;
use crate::exit_values::{Escape, ExitValue, MAX_BLOCKS, escapes, leaving_index, replace_escapes, whole_tests};
use crate::snapshot::Snapshot;

/// How many instructions the count of an exit may take to compute.
const MAX_COUNT_COST: usize = 6;

#[derive(Default)]
pub(super) struct Plan {
    escapes: Vec<Escape>,
    /// Comparisons that can only fail in the first iteration, with the forms of their sides.
    first_only: Vec<(Inst, [Affine; 2])>,
    /// The counts of all exits in the order of their tests, if the first `predicted` are to be decided before the loop.
    counts: SmallVec<[(Block, Count); 2]>,
    predicted: usize,
    /// A comparison to turn into one for equality: the test, which operand counts, and where that ends.
    equality: Option<(ExitTest, usize, ExitValue)>,
}

pub(super) fn plan(
    f: FunctionView<'_>,
    snapshot: &Snapshot,
    this: Loop,
    induction: &mut Induction<'_>,
    findings: &[(Inst, Finding)],
    style: ExitTests,
) -> Plan {
    let mut plan = Plan::default();
    let outcome = |test: &ExitTest| {
        let finding = findings.iter().find(|finding| test.condition == finding.0)?;
        Some(matches!(finding.1, Finding::Is(truth) if truth == test.stays_if))
    };
    let tests: SmallVec<[ExitTest; 2]> =
        induction.uncounted_tests().into_iter().filter(|it| outcome(it) != Some(true)).collect();
    let open = || tests.iter().filter(|test| outcome(test).is_none());
    plan.first_only = open().filter_map(|test| fails_only_at_first(f.body, induction, test)).collect();

    if snapshot.forest.blocks(this).len() <= MAX_BLOCKS {
        plan.escapes = escapes(snapshot, f.body, this, induction);
        let may_predict = tests.len() > 1 && open().count() == tests.len() && induction.leaves_only_by_tests();
        let is_acyclic = || snapshot.forest.is_innermost(this) && !snapshot.has_irreducible_cycle(f.body, this);
        if may_predict && has_no_effect(f, snapshot.insts(f.body, this)) && is_acyclic() {
            plan.predict(f.body, induction, &tests);
        }
        let predicted = &plan.counts[..plan.predicted];
        plan.escapes.retain(|escape| {
            escape.value.as_ref().is_some_and(ExitValue::is_cheap)
                || predicted.iter().any(|it| escape.after == Some(it.0))
        });
    }
    if style == ExitTests::Equalities {
        let last = whole_tests(induction).into_iter().next().filter(|test| outcome(test).is_none());
        let last = last.filter(|test| test.block == induction.latch());
        plan.equality = last.and_then(|test| as_equality(f.body, snapshot.forest.header(this), induction, test));
    }
    plan
}

/// The comparison of a test, and by how much each of its sides moves.
fn strides(body: &Body, induction: &mut Induction<'_>, test: &ExitTest) -> Option<(Inst, [i64; 2])> {
    let compare = body.defined_by(test.condition, Opcode::ICmp)?;
    let mut stride = |side| induction.affine(body.operand(compare, side))?.stride();
    Some((compare, [stride(0)?, stride(1)?]))
}

/// A test whose sides move apart in the direction that keeps the loop going.
fn fails_only_at_first(body: &Body, induction: &mut Induction<'_>, test: &ExitTest) -> Option<(Inst, [Affine; 2])> {
    use Predicate::*;
    let (compare, [left, right]) = strides(body, induction, test)?;
    let predicate = Some(body.operation(compare).predicate()).filter(|predicate| !predicate.is_equality())?;
    let wants_less = matches!(predicate, Ult | Ule | Slt | Sle) == test.stays_if;
    (left != right && (left < right) == wants_less).then_some(())?;
    let mut exact = |side, stride| {
        let form = induction.exact(body.operand(compare, side), Reading::signed_if(predicate.is_signed()));
        form.filter(|form| form.stride() == Some(stride))
    };
    Some((compare, [exact(0, left)?, exact(1, right)?]))
}

fn as_equality(
    body: &Body,
    header: Block,
    induction: &mut Induction<'_>,
    test: ExitTest,
) -> Option<(ExitTest, usize, ExitValue)> {
    let (compare, strides) = strides(body, induction, &test)?;
    let side = [[1, 0], [0, 1]].iter().position(|wanted| *wanted == strides)?;
    let counter = body.operand(compare, side).as_inst().filter(|&counter| body.ty(counter).is_int())?;
    (body.has_one_use(compare) && !body.operation(compare).predicate().is_equality()).then_some(())?;
    let limit = ExitValue::of(induction, body, header, counter, &test).filter(ExitValue::is_cheap)?;
    Some((test, side, limit))
}

impl Plan {
    /// A loop without effects may as well take at once the exit that it would come to, if that needs nothing from it.
    fn predict(&mut self, body: &Body, induction: &mut Induction<'_>, tests: &[ExitTest]) -> Option<()> {
        tests.windows(2).all(|pair| pair[0].block != pair[1].block).then_some(())?;
        tests.iter().all(|test| strides(body, induction, test).is_some()).then_some(())?;
        let counts = tests
            .iter()
            .rev()
            .map(|test| Some((test.block, induction.count_for(test).filter(|it| it.cost() <= MAX_COUNT_COST)?)));
        self.counts = counts.collect::<Option<_>>()?;
        let needs_loop = |block: Block| {
            let may_follow = |escape: &&Escape| escape.after.is_none_or(|after| after == block);
            self.escapes.iter().filter(may_follow).any(|it| !it.value.as_ref().is_some_and(ExitValue::is_affordable))
        };
        self.predicted = self.counts[..self.counts.len() - 1].iter().take_while(|exit| !needs_loop(exit.0)).count();
        Some(())
    }

    pub fn apply(self, cx: &mut FunctionContext<'_>, snapshot: &Snapshot, this: Loop) {
        let entrance = snapshot.entrance(cx.body, this);
        let b = &mut cx.body.before(cx.module, entrance);
        let replaced = replace_escapes(b, &self.escapes);
        if self.predicted > 0 {
            self.decide_exits_first(b, snapshot, this);
        }
        if let Some((test, side, limit)) = &self.equality {
            let (compare, limit) = (test.condition.as_inst().expect("it is a comparison"), limit.expand(b));
            let predicate = if test.stays_if { Predicate::Ne } else { Predicate::Eq };
            let counter = b.body.operand(compare, *side);
            let equality = b.body.before(b.module, compare).compare(predicate, counter, limit);
            b.body.replace(compare, equality);
        }
        for &(compare, ref sides) in &self.first_only {
            if !b.body.is_live(compare) {
                continue;
            }
            let ty = b.type_of(b.body.operand(compare, 0));
            let [left, right] = sides.each_ref().map(|side| side.expand_start(b, ty));
            let outcome = b.compare(b.body.operation(compare).predicate(), left, right);
            b.body.replace(compare, outcome);
        }
        cx.count("exit values replaced", replaced);
        cx.count("exit tests made invariant", (self.predicted + self.first_only.len()) as u64);
    }

    fn decide_exits_first(&self, b: &mut Builder<'_>, snapshot: &Snapshot, this: Loop) {
        let ty = Type::int(self.counts.iter().map(|exit| exit.1.width).max().expect("there are exits"));
        let frozen = self.counts.iter().map(|exit| {
            let count = exit.1.expand(b, ty);
            b.freeze(count)
        });
        let counts: SmallVec<[Value; 4]> = frozen.collect();
        for (index, &(block, _)) in self.counts[..self.predicted].iter().enumerate() {
            // No earlier exit is the one, so this is unless a later one has a lower count.
            let later = counts[index + 1..].iter().copied();
            let least = later.reduce(|least, count| b.intrinsic(Intrinsic::UMin, &[ty], &[least, count]));
            let leaves_if_true = leaving_index(snapshot, b.body, this, block) == 0;
            let predicate = if leaves_if_true { Predicate::Ule } else { Predicate::Ugt };
            let condition = b.compare(predicate, counts[index], least.expect("the last exit stays"));
            b.body.set_operand(b.body.terminator(block), 0, condition);
        }
    }
}
