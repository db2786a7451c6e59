//! The syntax tree of a rule.

use std::fmt;

pub use crate::predicate::{Change, Comparison, Family, Predicate};

/// An operation: an instruction or an intrinsic of LLVM, under the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Op {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    Shl,
    LShr,
    AShr,
    And,
    Or,
    Xor,
    ICmp,
    Select,
    Trunc,
    ZExt,
    SExt,
    UMin,
    UMax,
    SMin,
    SMax,
    UAddSat,
    USubSat,
    UCmp,
    SCmp,
    Abs,
    CtPop,
    Ctlz,
    Cttz,
    Fshl,
    Fshr,
    FAdd,
    FSub,
    FMul,
    FDiv,
    FNeg,
    FAbs,
    Fma,
    FMulAdd,
    FpExt,
    FpTrunc,
    FCmp,
    SiToFp,
    UiToFp,
}

impl Op {
    /// The operations that are written as calls; the others are operators.
    pub(crate) const CALLED: [Op; 29] = {
        use Op::*;
        [
            Trunc, ZExt, SExt, UMin, UMax, SMin, SMax, UAddSat, USubSat, UCmp, SCmp, Abs, CtPop, Ctlz, Cttz, Fshl,
            Fshr, FAdd, FSub, FMul, FDiv, FNeg, FAbs, Fma, FMulAdd, FpExt, FpTrunc, SiToFp, UiToFp,
        ]
    };

    /// Whether the operands are floats.
    pub fn takes_floats(self) -> bool {
        (Op::FAdd..=Op::FCmp).contains(&self)
    }

    /// Whether the result is a float.
    pub fn gives_float(self) -> bool {
        self >= Op::FAdd && self != Op::FCmp
    }

    /// Whether it has a predicate.
    pub fn compares(self) -> bool {
        matches!(self, Op::ICmp | Op::FCmp)
    }

    /// The name in lower case.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// The number of operands.
    pub fn arity(self) -> usize {
        match self {
            Op::Trunc | Op::ZExt | Op::SExt | Op::Abs | Op::CtPop | Op::Ctlz | Op::Cttz => 1,
            Op::FNeg | Op::FAbs | Op::FpExt | Op::FpTrunc | Op::SiToFp | Op::UiToFp => 1,
            Op::Select | Op::Fshl | Op::Fshr | Op::Fma | Op::FMulAdd => 3,
            _ => 2,
        }
    }

    /// Whether the operands may trade places. A comparison's predicate is swapped with them.
    pub fn commutes(self) -> bool {
        use Op::*;
        matches!(self, Add | Mul | And | Or | Xor | ICmp | UMin | UMax | SMin | SMax | UAddSat | FAdd | FMul | FCmp)
    }

    /// Whether the width of the result is independent of the operands'.
    pub fn has_own_width(self) -> bool {
        use Op::*;
        matches!(self, Trunc | ZExt | SExt | UCmp | SCmp | FpExt | FpTrunc | SiToFp | UiToFp)
    }

    pub(crate) fn takes(self, flag: Flag) -> bool {
        match flag {
            Flag::Nuw => matches!(self, Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::Trunc),
            Flag::Nsw => matches!(self, Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::Trunc | Op::Abs),
            Flag::Exact => matches!(self, Op::UDiv | Op::SDiv | Op::LShr | Op::AShr),
            Flag::Disjoint => self == Op::Or,
            Flag::NNeg => self == Op::ZExt,
            Flag::NNan | Flag::NInf | Flag::Nsz | Flag::Fast => self.takes_floats(),
        }
    }
}

/// A flag of an operation. On `abs`, `nsw` stands for its second operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flag {
    Nuw,
    Nsw,
    Exact,
    Disjoint,
    NNeg,
    NNan,
    NInf,
    Nsz,
    /// All the fast-math flags, each on its own.
    Fast,
}

impl Flag {
    pub(crate) const ALL: [Flag; 9] = {
        use Flag::*;
        [Nuw, Nsw, Exact, Disjoint, NNeg, NNan, NInf, Nsz, Fast]
    };

    /// The keyword.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// A constant that has a value at every width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Literal {
    /// Wraps to the width.
    Number(i64),
    /// The bits of an `f64` that every float type holds exactly.
    Float(u64),
    /// `SMIN`.
    SignedMin,
    /// `SMAX`.
    SignedMax,
    /// `WIDTH`: the width of the literal's own type.
    Width,
}

/// An operation applied to operands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Apply {
    pub op: Op,
    /// Flags that a pattern demands, or that a result gets.
    pub flags: Vec<Flag>,
    /// Flags written with `?`: the result gets one if every operation so marked in the pattern has it.
    pub kept_flags: Vec<Flag>,
    /// Present on comparisons alone.
    pub comparison: Option<Comparison>,
    pub operands: Vec<Expr>,
}

/// What an expression is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A name in lower case: any value.
    Value(String),
    /// A name that starts with `C`: any integer constant or splat.
    Constant(String),
    Literal(Literal),
    /// `width(x)`.
    WidthOf(String),
    Apply(Apply),
}

/// A pattern, a result or a condition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expr {
    pub kind: Kind,
    /// The name given with `name@`.
    pub name: Option<String>,
    /// Marked `once`: the matched instruction has no other use.
    pub once: bool,
    /// The width given with a prefix such as `i1`.
    pub width: Option<u32>,
    /// The type, as an index into [`Rule::types`].
    pub ty: usize,
}

impl Expr {
    pub(crate) fn new(kind: Kind) -> Expr {
        Expr { kind, name: None, once: false, width: None, ty: 0 }
    }

    /// The operands; none unless this is an operation.
    pub fn operands(&self) -> &[Expr] {
        match &self.kind {
            Kind::Apply(apply) => &apply.operands,
            _ => &[],
        }
    }

    pub(crate) fn operands_mut(&mut self) -> &mut [Expr] {
        match &mut self.kind {
            Kind::Apply(apply) => &mut apply.operands,
            _ => &mut [],
        }
    }

    /// Whether the value is known when the rule is applied.
    pub fn is_constant(&self) -> bool {
        !matches!(self.kind, Kind::Value(_)) && self.operands().iter().all(Expr::is_constant)
    }

    /// The operation, if this is an instruction rather than a name or a constant.
    pub fn instruction(&self) -> Option<&Apply> {
        match &self.kind {
            Kind::Apply(apply) if !self.is_constant() => Some(apply),
            _ => None,
        }
    }

    /// The values that this is made of, itself first. A constant expression counts as one.
    pub fn values(&self) -> Vec<&Expr> {
        let operands = self.instruction().map_or(&[][..], |apply| &apply.operands);
        std::iter::once(self).chain(operands.iter().flat_map(Expr::values)).collect()
    }

    /// The name that this binds when it is part of a pattern.
    pub fn binding(&self) -> Option<&str> {
        match &self.kind {
            Kind::Value(name) | Kind::Constant(name) => Some(name),
            _ => self.name.as_deref(),
        }
    }
}

/// Something that an analysis must show about values of the pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fact {
    /// `non_negative(x)`.
    NonNegative,
    /// `good_width(x, y)`: arithmetic in the type of `x` suits the target as well as in that of `y`.
    GoodWidth,
    /// `is_number(x)`: a float constant on which operations fold.
    Number,
    /// `is_variable(x)`: it is no constant.
    Variable,
}

impl Fact {
    pub(crate) const ALL: [Fact; 4] = [Fact::NonNegative, Fact::GoodWidth, Fact::Number, Fact::Variable];

    /// The name in rules, which is also that of the method that the matcher calls.
    pub fn name(self) -> &'static str {
        match self {
            Fact::NonNegative => "non_negative",
            Fact::GoodWidth => "good_width",
            Fact::Number => "is_number",
            Fact::Variable => "is_variable",
        }
    }

    pub(crate) fn arity(self) -> usize {
        if self == Fact::GoodWidth { 2 } else { 1 }
    }
}

/// One of the conditions after `if`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    /// A constant expression that must be true.
    Holds(Expr),
    Fact(Fact, Vec<Expr>),
}

/// What the rule needs of one of its types.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RuleType {
    /// The width, if only one will do.
    pub width: Option<u32>,
    /// Values of the pattern, as indexes into its [`Expr::values`], whose types the IR does not tie to each other.
    /// The matcher must check that each has this type.
    pub witnesses: Vec<usize>,
    /// The rule only compares such values, or only chooses between them, so they need not be integers.
    pub opaque: bool,
    /// It is a float type.
    pub is_float: bool,
}

/// One rewrite rule, with its types inferred.
#[derive(Clone, Debug)]
pub struct Rule {
    /// The file and line.
    pub place: String,
    /// The rule as written, after expanding braces.
    pub text: String,
    pub pattern: Expr,
    pub result: Expr,
    pub conditions: Vec<Condition>,
    pub types: Vec<RuleType>,
}

impl Rule {
    /// The family of the predicate variable, if the pattern has one.
    pub fn family(&self) -> Option<Family> {
        self.pattern.values().into_iter().find_map(|value| match value.instruction()?.comparison? {
            Comparison::Variable(family, _) => Some(family),
            Comparison::Fixed(_) => None,
        })
    }

    /// Whether any of its values is a float.
    pub fn has_floats(&self) -> bool {
        self.types.iter().any(|ty| ty.is_float)
    }

    /// The value of the pattern that `name` stands for, and its index among the pattern's [`Expr::values`].
    pub fn bound(&self, name: &str) -> Option<(usize, &Expr)> {
        let values = self.pattern.values().into_iter().enumerate();
        values.filter(|(_, value)| value.binding() == Some(name)).min_by_key(|(_, value)| value.name.is_none())
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place, self.text)
    }
}

/// The pairs of types (narrow, wide) that the casts among the instructions of `expr` put in order.
pub(crate) fn cast_orders(expr: &Expr) -> Vec<(usize, usize)> {
    let order = |value: &Expr| {
        let apply = value.instruction()?;
        match apply.op {
            Op::Trunc | Op::FpTrunc => Some((value.ty, apply.operands[0].ty)),
            Op::ZExt | Op::SExt | Op::FpExt => Some((apply.operands[0].ty, value.ty)),
            _ => None,
        }
    };
    expr.values().into_iter().filter_map(order).collect()
}
