//! Trip counts and exact forms of every kind of 8-bit counting loop, against running the loop.

use planish_analysis::fold::fold_instruction;
use planish_analysis::{FunctionView, LoopForest};
use planish_induction::{Induction, Reading};
use planish_ir::{Block, Body, Dominators, Int, Module, Predicate, SecondaryMap, Type, Value};

const EDGE_VALUES: [i128; 10] = [0, 1, 6, 7, 126, 127, 128, 130, 254, 255];

/// `for (i = first; i PREDICATE bound; i += stride)`, tested at the bottom.
#[derive(Clone, Copy, Debug)]
struct Shape {
    predicate: Predicate,
    stride: i128,
    flag: &'static str,
    /// Whether the test sees the counter after the increment.
    tests_next: bool,
    /// Whether the loop is entered only if the test holds of `first`.
    is_guarded: bool,
    must_progress: bool,
}

fn shapes() -> impl Iterator<Item = Shape> {
    let counters = [1, -1, 2, -4, 3, 64].into_iter().flat_map(|stride| ["", "nsw", "nuw"].map(|flag| (stride, flag)));
    let tests = counters.flat_map(|counter| Predicate::INT.iter().map(move |&predicate| (counter, predicate)));
    tests.flat_map(|((stride, flag), predicate)| {
        (0..8).map(move |bits| {
            let [tests_next, is_guarded, must_progress] = [1, 2, 4].map(|bit| bits & bit != 0);
            Shape { predicate, stride, flag, tests_next, is_guarded, must_progress }
        })
    })
}

impl Shape {
    fn module(self) -> Module {
        let Shape { stride, flag, .. } = self;
        let predicate = format!("{:?}", self.predicate).to_lowercase();
        let tested = if self.tests_next { "%next" } else { "%i" };
        let guard = if self.is_guarded { "%enters" } else { "true" };
        let attribute = if self.must_progress { "mustprogress" } else { "" };
        let text = format!(
            "define void @f(i8 %first, i8 %bound) {attribute} {{
               %enters = icmp {predicate} i8 %first, %bound
               br i1 {guard}, label %preheader, label %end
             preheader:
               br label %loop
             loop:
               %i = phi i8 [ %first, %preheader ], [ %next, %loop ]
               %next = add {flag} i8 %i, {stride}
               %more = icmp {predicate} i8 {tested}, %bound
               br i1 %more, label %loop, label %end
             end:
               ret void
             }}"
        );
        planish_text::read(text.as_bytes()).unwrap()
    }

    /// The counter in each iteration, unless the loop is not entered, branches on poison or never ends.
    fn run(self, first: Int, bound: Int) -> Option<Vec<Int>> {
        (!self.is_guarded || self.predicate.holds(first, bound)).then_some(())?;
        let (stride, mut values) = (Int::from_signed(8, self.stride), vec![first]);
        while values.len() <= 256 {
            let current = values[values.len() - 1];
            let is_true = |reading: Reading| reading.of(current) + reading.of(stride) == reading.of(current + stride);
            let is_poison =
                self.flag == "nsw" && !is_true(Reading::Signed) || self.flag == "nuw" && !is_true(Reading::Unsigned);
            let next = (!is_poison).then_some(current + stride);
            if !self.predicate.holds(if self.tests_next { next? } else { current }, bound) {
                return Some(values);
            }
            values.push(next?);
        }
        None
    }
}

/// What the code in the preheader makes of some values, given the arguments.
fn evaluate(m: &Module, body: &Body, preheader: Block, arguments: [Int; 2], values: &[Value]) -> Vec<i128> {
    let mut known = SecondaryMap::new();
    body.arguments().zip(arguments).for_each(|(argument, int)| known[argument] = Some(m.int(int)));
    let constant = |known: &SecondaryMap<_, Option<Value>>, value: Value| {
        value.as_inst().and_then(|it| known[it]).unwrap_or(value)
    };
    for inst in body.insts(preheader).filter(|&inst| body.opcode(inst).is_pure()) {
        let operands: Vec<Value> = body.operands(inst).iter().map(|&operand| constant(&known, operand)).collect();
        known[inst] = fold_instruction(m, body, inst, &operands);
    }
    values.iter().map(|&value| m.as_int(constant(&known, value)).expect("it folds").signed()).collect()
}

/// Checks all that is claimed of a shape, and says whether it has a count.
fn check(shape: Shape) -> bool {
    let m = shape.module();
    let id = m.global_named("f").unwrap();
    let original = m.body(id).unwrap();
    let dominators = Dominators::new(original);
    let forest = LoopForest::new(original, &dominators);
    let this = forest.inner_first().next().unwrap();
    let mut induction = Induction::new(FunctionView::new(&m, id, original), &forest, &dominators, this).unwrap();
    let counter = original.first_inst(forest.header(this)).unwrap().into();
    let forms = [Reading::Signed, Reading::Unsigned].map(|reading| (reading, induction.exact(counter, reading)));
    let (count, max_count) = (induction.backedge_count(), induction.max_backedge_count());

    let (mut body, preheader) = (original.clone(), forest.preheader(original, this).unwrap());
    let b = &mut body.before(&m, original.terminator(preheader));
    let count = count.map(|count| count.expand(b, Type::I32));
    let forms =
        forms.map(|(reading, form)| form.map(|it| (reading, [it.start, it.step].map(|sum| sum.expand(b, Type::I32)))));

    for pair in EDGE_VALUES.into_iter().flat_map(|first| EDGE_VALUES.map(|bound| [first, bound])) {
        let arguments = pair.map(|number| Int::from_signed(8, number));
        let Some(values) = shape.run(arguments[0], arguments[1]) else { continue };
        let taken = values.len() as i128 - 1;
        assert!(max_count.is_none_or(|max| taken <= max.into()), "{shape:?} on {pair:?} exceeds {max_count:?}");
        if let Some(count) = count {
            assert_eq!(evaluate(&m, &body, preheader, arguments, &[count]), [taken], "{shape:?} on {pair:?}");
        }
        for (reading, parts) in forms.iter().flatten() {
            let parts = evaluate(&m, &body, preheader, arguments, parts);
            let predicted = (0..=taken).map(|iteration| parts[0] + parts[1] * iteration);
            assert!(predicted.eq(values.iter().map(|&it| reading.of(it))), "{shape:?} on {pair:?} as {reading:?}");
        }
    }
    count.is_some()
}

#[test]
fn counts_are_right_and_found_for_the_loops_that_programs_have() {
    use Predicate::*;
    for shape in shapes() {
        let approaches = match shape.predicate {
            Ult | Ule | Slt | Sle => shape.stride > 0,
            Ugt | Uge | Sgt | Sge => shape.stride < 0,
            _ => true,
        };
        let is_strict = matches!(shape.predicate, Ne | Ult | Ugt | Slt | Sgt);
        let cannot_pass_bound = (is_strict && shape.stride.abs() == 1)
            || (shape.flag == "nsw" && !shape.predicate.is_unsigned())
            || (shape.must_progress && shape.stride != 3);
        assert!(check(shape) || !(approaches && cannot_pass_bound), "{shape:?} has no count");
    }
}
