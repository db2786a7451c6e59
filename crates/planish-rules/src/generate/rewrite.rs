//! Writes the function of one rule: the tests that the decision tree leaves, and then the result.
//!
//! `v` holds the values of the pattern as written, `wn` is the width of type n, `fn` that type if it is a float, and
//! `p` is the predicate variable.

use super::{Code, comma_separated};
use crate::syntax::{Apply, Comparison, Condition, Expr, Flag, Kind, Literal, Op, Rule, cast_orders};

pub(super) fn write(code: &mut Code, index: usize, rule: &Rule) {
    let predicate = if rule.family().is_some() { ", p: Predicate" } else { "" };
    let count = rule.pattern.values().len();
    code.line(format!("// {rule}"));
    code.line("#[inline(never)]");
    code.open(format!("fn rule_{index}(cx: &mut Rewriter, v: [Value; {count}]{predicate}) -> Option<Outcome>"));
    let mut writer = Writer { code, rule, temporaries: 0 };
    writer.test_instructions();
    writer.test_types();
    writer.test_constants();
    writer.test_conditions();
    writer.result();
    code.close();
}

struct Writer<'a> {
    code: &'a mut Code,
    rule: &'a Rule,
    temporaries: usize,
}

impl Writer<'_> {
    fn require(&mut self, test: String) {
        self.code.line(format!("if !({test}) {{ return None; }}"));
    }

    fn test_instructions(&mut self) {
        for (index, value) in self.rule.pattern.values().into_iter().enumerate() {
            if value.once {
                self.require(format!("cx.once(v[{index}])"));
            }
            if let Some(apply) = value.instruction().filter(|apply| !apply.flags.is_empty()) {
                self.require(format!("cx.flags(v[{index}]).contains({})", self.flags(&apply.flags, &[])));
            }
        }
    }

    fn test_types(&mut self) {
        for (index, ty) in self.rule.types.iter().enumerate().filter(|(_, ty)| !ty.opaque) {
            let mut witnesses = ty.witnesses.iter();
            if ty.is_float {
                let first = witnesses.next().expect("a float type has a witness");
                self.code.line(format!("let f{index} = cx.type_of(v[{first}]);"));
                self.code.line(format!("let w{index} = cx.float_width(f{index})?;"));
                witnesses.for_each(|witness| self.require(format!("cx.type_of(v[{witness}]) == f{index}")));
                continue;
            }
            if ty.width.is_none() {
                let first = witnesses.next().expect("a type has a width or a witness");
                self.code.line(format!("let w{index} = cx.width(v[{first}])?;"));
            }
            for witness in witnesses {
                self.require(format!("cx.width(v[{witness}])? == {}", self.width(index)));
            }
        }
        let given = cast_orders(&self.rule.pattern);
        for (narrow, wide) in cast_orders(&self.rule.result).into_iter().filter(|order| !given.contains(order)) {
            self.require(format!("{} < {}", self.width(narrow), self.width(wide)));
        }
    }

    fn test_constants(&mut self) {
        let values = self.rule.pattern.values();
        let constants = || values.iter().enumerate().filter(|(_, value)| value.is_constant());
        for (index, value) in constants() {
            if let Kind::Constant(name) = &value.kind {
                self.code.line(format!("let {} = cx.int(v[{index}]);", name.to_lowercase()));
            }
        }
        for (index, value) in constants() {
            if !matches!(value.kind, Kind::Constant(_) | Kind::Literal(Literal::Number(_) | Literal::Float(_))) {
                self.require(format!("cx.int(v[{index}]) == {}", self.constant(value)));
            }
        }
    }

    fn test_conditions(&mut self) {
        for condition in &self.rule.conditions {
            let test = match condition {
                Condition::Holds(expr) => format!("k::holds({})", self.constant(expr)),
                Condition::Fact(fact, arguments) => {
                    format!("cx.{}({})", fact.name(), comma_separated(arguments.iter().map(|it| self.named(it))))
                }
            };
            self.require(test);
        }
    }

    fn result(&mut self) {
        let result = &self.rule.result;
        let outcome = match result.instruction() {
            Some(apply) => format!("cx.rewrite({})", self.operation(apply, result.ty)),
            None => format!("Outcome::Replace({})", self.value(result)),
        };
        self.code.line(format!("Some({outcome})"));
    }

    fn value(&mut self, expr: &Expr) -> String {
        let built = match (expr.instruction(), &expr.kind) {
            (Some(apply), _) => format!("cx.emit({})", self.operation(apply, expr.ty)),
            (None, Kind::Value(_) | Kind::Constant(_)) => return self.named(expr),
            (None, &Kind::Literal(Literal::Float(bits))) => {
                format!("cx.float_number(f{}, {:?})", expr.ty, f64::from_bits(bits))
            }
            (None, _) => format!("cx.constant({})", self.constant(expr)),
        };
        self.temporaries += 1;
        self.code.line(format!("let t{} = {built};", self.temporaries));
        format!("t{}", self.temporaries)
    }

    fn operation(&mut self, apply: &Apply, ty: usize) -> String {
        let operands = comma_separated(apply.operands.iter().map(|operand| self.value(operand)));
        let mut text = format!("Recipe::new(Shape::{:?}, &[{operands}])", apply.op);
        if !apply.flags.is_empty() || !apply.kept_flags.is_empty() {
            self.temporaries += 1;
            self.code.line(format!("let t{} = {};", self.temporaries, self.flags(&apply.flags, &apply.kept_flags)));
            text += &format!(".flags(t{})", self.temporaries);
        }
        if let Some(comparison) = apply.comparison {
            text += &format!(".predicate({})", predicate(comparison));
        }
        if apply.op.has_own_width() && apply.op.gives_float() {
            text += &format!(".ty(f{ty})");
        } else if apply.op.has_own_width() {
            text += &format!(".width({})", self.width(ty));
        }
        text
    }

    fn flags(&self, always: &[Flag], kept: &[Flag]) -> String {
        let constant = |flag: &Flag| format!("Flags::{}", flag.name().to_uppercase());
        let if_kept = |flag: &Flag| {
            let values = self.rule.pattern.values().into_iter().enumerate();
            let marked = values.filter(|(_, value)| value.instruction().is_some_and(|it| it.kept_flags.contains(flag)));
            marked.fold(constant(flag), |text, (index, _)| format!("{text} & cx.flags(v[{index}])"))
        };
        always.iter().map(constant).chain(kept.iter().map(if_kept)).collect::<Vec<_>>().join(" | ")
    }

    fn named(&self, expr: &Expr) -> String {
        let (index, _) = expr.binding().and_then(|name| self.rule.bound(name)).expect("names are bound");
        format!("v[{index}]")
    }

    fn width(&self, ty: usize) -> String {
        self.rule.types[ty].width.map_or_else(|| format!("w{ty}"), |width| width.to_string())
    }

    fn constant(&self, expr: &Expr) -> String {
        let width = self.width(expr.ty);
        match &expr.kind {
            Kind::Value(_) | Kind::Literal(Literal::Float(_)) => {
                unreachable!("a constant expression has integers only")
            }
            Kind::Constant(name) => name.to_lowercase(),
            Kind::Literal(Literal::Number(number)) => format!("k::number({width}, {number})"),
            Kind::Literal(Literal::SignedMin) => format!("k::signed_min({width})"),
            Kind::Literal(Literal::SignedMax) => format!("k::signed_max({width})"),
            Kind::Literal(Literal::Width) => format!("k::count({width}, {width})"),
            Kind::WidthOf(name) => {
                let (_, value) = self.rule.bound(name).expect("names are bound");
                format!("k::count({width}, {})", self.width(value.ty))
            }
            Kind::Apply(apply) => {
                let operands = apply.operands.iter().map(|operand| self.constant(operand));
                let extra = apply.comparison.map(predicate).or(apply.op.has_own_width().then_some(width));
                let name = if apply.op == Op::Trunc { Op::ZExt } else { apply.op }.name();
                format!("k::{name}({})", comma_separated(operands.chain(extra)))
            }
        }
    }
}

fn predicate(comparison: Comparison) -> String {
    match comparison {
        Comparison::Fixed(predicate) => format!("Predicate::{predicate:?}"),
        Comparison::Variable(_, None) => "p".to_owned(),
        Comparison::Variable(_, Some(change)) => format!("p.{}()", format!("{change:?}").to_lowercase()),
    }
}
