//! Combines small programs to a fixed point, and compares what they compute on every input.
//!
//! The programs are made of the rules' own patterns, so that the generated matcher and the folds written by hand meet
//! in as many ways as possible.

use std::collections::HashMap;

use fastrand::Rng;
use planish_analysis::fold::{float_constant, fold_operation};
use planish_ir::{
    Block, Body, DataLayout, Flags, Function, Global, GlobalKind, Inst, Int, Intrinsic, Module, Opcode, Operation,
    Predicate, Type, Value,
};
use planish_rules::check::{Assignment, FLOAT_WIDTHS, Instance};
use planish_rules::syntax::{Apply, Condition, Expr, Fact, Flag, Kind, Literal, Op};

use super::files::rule_set;
use super::interpreter::{Datum, run};
use crate::combine::{NoPathFacts, Outcome, Rewriter};

const WIDTHS: [u32; 4] = [1, 2, 3, 4];
/// More rewrites of one program than this are taken for a loop.
const MAX_REWRITES: usize = 400;
const PROGRAMS: u64 = 10_000;

fn module() -> Module {
    let mut m = Module::new();
    m.set_data_layout(DataLayout::parse("n2:3:4").unwrap());
    let ty = m.function_type(Type::VOID, &[], false);
    m.add_global(Global::new(m.symbol("program"), ty, GlobalKind::Function(Function::default())));
    m
}

/// A rule at some widths, with values for its constants that meet its conditions.
struct Sample<'a> {
    instance: Instance<'a>,
    constants: Vec<Assignment>,
}

/// A few samples of each rule.
fn samples<'a>(rules: &'a [planish_rules::syntax::Rule], rng: &mut Rng) -> Vec<Sample<'a>> {
    let mut samples = Vec::new();
    for rule in rules {
        let mut instances = Instance::all(rule, &WIDTHS);
        rng.shuffle(&mut instances);
        let with_examples = instances.into_iter().map(|it| (it.examples(), it)).filter(|it| !it.0.is_empty());
        for (examples, instance) in with_examples.take(6) {
            let chosen = rng.choose_multiple(examples, 4);
            samples.extend(chosen.into_iter().map(|constants| Sample { instance: instance.clone(), constants }));
        }
    }
    samples
}

fn type_of(instance: &Instance, expr: &Expr) -> Type {
    match (instance.rule.types[expr.ty].is_float, instance.widths[expr.ty]) {
        (false, width) => Type::int(width),
        (true, width) => [Type::HALF, Type::FLOAT, Type::DOUBLE][width as usize / 32],
    }
}

struct Program<'a> {
    m: &'a Module,
    body: Body,
    rng: Rng,
    /// The values that the names in a pattern may stand for.
    pool: Vec<Value>,
}

impl<'a> Program<'a> {
    fn new(m: &'a Module, parameters: &[Type], seed: u64) -> Program<'a> {
        let body = Body::new(parameters);
        Program { m, pool: body.arguments().map(Value::from).collect(), body, rng: Rng::with_seed(seed) }
    }

    /// A program with a parameter for each value that a pattern names, and those names.
    fn for_pattern<'e>(m: &'a Module, instance: &Instance<'e>, seed: u64) -> (Program<'a>, HashMap<&'e str, Value>) {
        let rule = instance.rule;
        let is_input = |value: &&Expr| matches!(&value.kind, Kind::Value(name) if std::ptr::eq(rule.bound(name).unwrap().1, *value));
        let inputs: Vec<&Expr> = rule.pattern.values().into_iter().filter(is_input).collect();
        let program = Program::new(m, &inputs.iter().map(|input| type_of(instance, input)).collect::<Vec<_>>(), seed);
        let names = inputs.iter().filter_map(|input| input.binding()).zip(program.pool.clone()).collect();
        (program, names)
    }

    /// Some value of the pool, converted if none has this type, or now and then a constant.
    fn pick(&mut self, ty: Type) -> Value {
        if self.rng.u8(..10) == 0 {
            return self.m.int_of(ty, self.rng.i128(..));
        }
        let fitting: Vec<Value> = self.pool.iter().copied().filter(|&it| self.body.type_of(self.m, it) == ty).collect();
        let latest = fitting.last().copied().filter(|_| self.rng.bool());
        let value = latest.or(self.rng.choice(fitting)).unwrap_or_else(|| self.pool[self.rng.usize(..self.pool.len())]);
        self.body.at_end(self.m, Block::ENTRY).resize(
            if self.rng.bool() { Opcode::ZExt } else { Opcode::SExt },
            value,
            ty,
        )
    }

    fn build<'e>(&mut self, sample: &Sample, expr: &'e Expr, names: &mut HashMap<&'e str, Value>) -> Value {
        let (width, ty) = (sample.instance.widths[expr.ty], type_of(&sample.instance, expr));
        let value = match &expr.kind {
            Kind::Value(name) => match (names.get(name.as_str()), sample.instance.rule.bound(name)) {
                (Some(&value), _) => value,
                _ => self.pick(ty),
            },
            Kind::Constant(name) => {
                let assigned = sample.constants.iter().find(|constant| constant.name == *name).unwrap();
                self.m.int(Int::new(width, assigned.value.into()))
            }
            Kind::Literal(Literal::Number(number)) => self.m.int_of(ty, (*number).into()),
            Kind::Literal(Literal::Float(bits)) => float_constant(self.m, ty, f64::from_bits(*bits)).unwrap(),
            Kind::Literal(Literal::SignedMin) => self.m.int(Int::signed_min(width)),
            Kind::Literal(Literal::SignedMax) => self.m.int(Int::signed_max(width)),
            Kind::Literal(Literal::Width) => self.m.int(Int::new(width, width.into())),
            Kind::WidthOf(_) => unreachable!("no pattern asks for a width"),
            Kind::Apply(apply) => {
                let operands: Vec<Value> = apply.operands.iter().map(|it| self.build(sample, it, names)).collect();
                self.apply(sample, apply, ty, operands, expr.is_constant())
            }
        };
        names.extend(expr.binding().map(|name| (name, value)));
        value
    }

    fn apply(&mut self, sample: &Sample, apply: &Apply, ty: Type, mut operands: Vec<Value>, folds: bool) -> Value {
        let name = apply.op.name().replace("sat", ".sat");
        let mut builder = self.body.at_end(self.m, Block::ENTRY);
        if let Some(intrinsic) =
            Intrinsic::from_name(format!("llvm.{name}").as_bytes()).filter(|_| apply.op != Op::Trunc)
        {
            let types = [ty, builder.type_of(operands[0])];
            operands.resize(intrinsic.info().parameters.len(), Value::bool(self.rng.bool()));
            return builder.intrinsic(intrinsic, &types[..intrinsic.info().slot_count()], &operands);
        }
        let mut operation = Operation::new(*Opcode::ALL.iter().find(|it| it.name() == name).unwrap(), ty);
        if let Some(comparison) = apply.comparison {
            let name = format!("{:?}", comparison.resolve(sample.instance.predicate));
            let mut predicate = *Predicate::ALL.iter().find(|it| format!("{it:?}") == name).unwrap();
            if !operands[1].is_constant() && self.rng.bool() {
                operands.reverse();
                predicate = predicate.swapped();
            }
            operation = Operation::compare(predicate, ty);
        } else if apply.op.commutes() && !operands[1].is_constant() && self.rng.bool() {
            operands.reverse();
        }
        for flag in apply.flags.iter().chain(apply.kept_flags.iter().filter(|&&it| it != Flag::Fast && self.rng.bool()))
        {
            operation.flags |= Flags::from_name(&flag.name().to_uppercase()).unwrap();
        }
        if folds {
            fold_operation(self.m, operation, &operands).unwrap()
        } else {
            builder.emit(operation, &operands).into()
        }
    }

    fn rewriter(&mut self, inst: Inst) -> Rewriter<'_> {
        Rewriter { m: self.m, body: &mut self.body, inst, function: self.m.globals()[0], path: &NoPathFacts }
    }

    /// Erases dead code and makes the first rewrite that applies, if there is one.
    fn rewrite_once(&mut self) -> bool {
        let backwards: Vec<Inst> = self.body.insts_reversed(Block::ENTRY).skip(1).collect();
        backwards.iter().for_each(|&inst| {
            if !self.body.has_uses(inst) {
                self.body.erase(inst)
            }
        });
        let live: Vec<Inst> = self.body.insts(Block::ENTRY).collect();
        let Some((inst, outcome)) = live.into_iter().find_map(|inst| Some((inst, self.rewriter(inst).combine()?)))
        else {
            return false;
        };
        if let Outcome::Replace(value) = outcome {
            self.body.replace(inst, value);
        }
        true
    }

    fn combine(&mut self, original: &Body) {
        let ends = (0..MAX_REWRITES).any(|_| !self.rewrite_once());
        assert!(ends, "rewriting does not end:\n{}\nnow:\n{}", listing(original), listing(&self.body));
    }

    fn assert_combines_rightly(&mut self, original: &Body) {
        self.combine(original);
        let mut inputs: Vec<Vec<Datum>> = vec![Vec::new()];
        for width in original.arguments().filter_map(|argument| original.ty(argument).int_width()) {
            let data = (0..1 << width).map(|bits| Some(Int::new(width, bits))).chain([None]);
            inputs = data.flat_map(|datum| inputs.iter().map(move |input| [&input[..], &[datum]].concat())).collect();
        }
        for input in inputs {
            let Ok(before) = run(self.m, original, &input) else { continue };
            let refines = run(self.m, &self.body, &input).is_ok_and(|after| before.is_none() || after == before);
            assert!(refines, "wrong for {input:?}:\n{}\nbecame:\n{}", listing(original), listing(&self.body));
        }
    }

    fn finish(&mut self, result: Value) -> Body {
        self.body.at_end(self.m, Block::ENTRY).ret(Some(result));
        self.body.clone()
    }
}

fn listing(body: &Body) -> String {
    let line = |inst| {
        let operation = body.operation(inst);
        let predicate = if operation.opcode == Opcode::ICmp { operation.predicate().name() } else { "" };
        format!(
            "{inst}: {:?} = {:?} {predicate} {:?} {:?}\n",
            operation.ty,
            operation.opcode,
            operation.flags,
            body.operands(inst)
        )
    };
    body.all_insts().map(line).collect()
}

#[test]
fn the_matcher_applies_to_every_pattern() {
    let (m, set) = (module(), rule_set().unwrap());
    for (seed, sample) in (0..).zip(samples(set.rules(), &mut Rng::with_seed(0))) {
        let rule = sample.instance.rule;
        let (mut program, mut names) = Program::for_pattern(&m, &sample.instance, seed);
        let root = program.build(&sample, &rule.pattern, &mut names);
        let original = program.finish(root);
        match program.rewriter(root.as_inst().unwrap()).apply_rules() {
            Some(Outcome::Replace(value)) => program.body.replace(root.as_inst().unwrap(), value),
            Some(_) => {}
            None => assert!(
                rule.conditions.iter().any(|it| matches!(it, Condition::Fact(..))),
                "{rule}\n{}",
                listing(&original)
            ),
        }
        program.assert_combines_rightly(&original);
    }
}

#[test]
fn mixed_patterns_are_combined_rightly() {
    let (m, set, mut rng) = (module(), rule_set().unwrap(), Rng::with_seed(1));
    let samples = samples(set.rules(), &mut rng);
    for seed in 0..PROGRAMS {
        let mut program = Program::new(&m, &[4, rng.u32(1..=4), 1].map(Type::int), seed);
        for _ in 0..rng.u32(2..=4) {
            let sample = &samples[rng.usize(..samples.len())];
            let value = program.build(sample, &sample.instance.rule.pattern, &mut HashMap::new());
            program.pool.push(value);
        }
        let original = program.finish(*program.pool.last().unwrap());
        program.assert_combines_rightly(&original);
    }
}

/// What a value computes, whatever the order of commutative operands and the flags.
fn meaning(body: &Body, value: Value) -> String {
    let Some(inst) = value.as_inst().filter(|&inst| body.argument_index(inst).is_none()) else {
        return format!("{value:?}");
    };
    let mut operation = body.operation(inst).with_flags(Flags::empty());
    let mut operands: Vec<String> = body.operands(inst).iter().map(|&operand| meaning(body, operand)).collect();
    if !operands.is_sorted() && (operation.opcode.is_commutative() || operation.opcode == Opcode::FCmp) {
        operands.reverse();
        if operation.opcode == Opcode::FCmp {
            operation = Operation::compare(operation.predicate().swapped(), operation.ty);
        }
    }
    format!("{operation:?}{operands:?}")
}

/// Floats cannot be enumerated, so the proved result is the reference.
#[test]
fn the_matcher_turns_every_float_pattern_into_its_result() {
    let (m, set) = (module(), rule_set().unwrap());
    let rules = set.rules().iter().filter(|rule| rule.has_floats());
    for (seed, instance) in (0..).zip(rules.flat_map(|rule| Instance::all(rule, &FLOAT_WIDTHS))) {
        let (rule, sample) = (instance.rule, Sample { instance, constants: Vec::new() });
        let combined = |side: &Expr| {
            let (mut program, mut names) = Program::for_pattern(&m, &sample.instance, seed);
            for condition in &rule.conditions {
                if let Condition::Fact(Fact::Number, arguments) = condition {
                    let number = float_constant(&m, type_of(&sample.instance, &arguments[0]), 3.0).unwrap();
                    names.insert(arguments[0].binding().unwrap(), number);
                }
            }
            // The result may use the names that the pattern gives.
            program.build(&sample, &rule.pattern, &mut names);
            let root = program.build(&sample, side, &mut names);
            let original = program.finish(root);
            program.combine(&original);
            meaning(&program.body, program.body.terminator(Block::ENTRY).into())
        };
        assert_eq!(combined(&rule.pattern), combined(&rule.result), "{rule}");
    }
}
