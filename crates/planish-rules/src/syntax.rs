//! The syntax tree of a rule.

use std::fmt;

/// An operation on integers: an instruction or an intrinsic of LLVM, under the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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
}

impl Op {
    /// The operations that are written as calls; the others are operators.
    pub(crate) const CALLED: [Op; 17] = {
        use Op::*;
        [Trunc, ZExt, SExt, UMin, UMax, SMin, SMax, UAddSat, USubSat, UCmp, SCmp, Abs, CtPop, Ctlz, Cttz, Fshl, Fshr]
    };

    /// The name in lower case.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// The number of operands.
    pub fn arity(self) -> usize {
        match self {
            Op::Trunc | Op::ZExt | Op::SExt | Op::Abs | Op::CtPop | Op::Ctlz | Op::Cttz => 1,
            Op::Select | Op::Fshl | Op::Fshr => 3,
            _ => 2,
        }
    }

    /// Whether the operands may trade places. A comparison's predicate is swapped with them.
    pub fn commutes(self) -> bool {
        use Op::*;
        matches!(self, Add | Mul | And | Or | Xor | ICmp | UMin | UMax | SMin | SMax | UAddSat)
    }

    /// Whether the width of the result is independent of the operands'.
    pub fn has_own_width(self) -> bool {
        matches!(self, Op::Trunc | Op::ZExt | Op::SExt | Op::UCmp | Op::SCmp)
    }

    pub(crate) fn takes(self, flag: Flag) -> bool {
        match flag {
            Flag::Nuw => matches!(self, Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::Trunc),
            Flag::Nsw => matches!(self, Op::Add | Op::Sub | Op::Mul | Op::Shl | Op::Trunc | Op::Abs),
            Flag::Exact => matches!(self, Op::UDiv | Op::SDiv | Op::LShr | Op::AShr),
            Flag::Disjoint => self == Op::Or,
            Flag::NNeg => self == Op::ZExt,
        }
    }
}

/// A flag that makes an operation poison on some inputs. On `abs`, `nsw` stands for its second operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flag {
    Nuw,
    Nsw,
    Exact,
    Disjoint,
    NNeg,
}

impl Flag {
    pub(crate) const ALL: [Flag; 5] = [Flag::Nuw, Flag::Nsw, Flag::Exact, Flag::Disjoint, Flag::NNeg];

    /// The keyword.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// The predicate of an integer comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Predicate {
    Eq,
    Ne,
    Ult,
    Ule,
    Ugt,
    Uge,
    Slt,
    Sle,
    Sgt,
    Sge,
}

impl Predicate {
    /// The predicate after `change`.
    pub fn changed(self, change: Change) -> Predicate {
        use Predicate::*;
        let table = match change {
            Change::Inverse => [Ne, Eq, Uge, Ugt, Ule, Ult, Sge, Sgt, Sle, Slt],
            Change::Swapped => [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle],
            Change::Unsigned => [Eq, Ne, Ult, Ule, Ugt, Uge, Ult, Ule, Ugt, Uge],
        };
        table[self as usize]
    }
}

/// A function from predicates to predicates, written as a suffix: `CMP.inverse`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Inverse,
    Swapped,
    Unsigned,
}

/// The predicates that a rule's predicate variable stands for. The variable's name says which.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// `CMP`: all ten.
    Any,
    /// `EQ`: `==` and `!=`.
    Equality,
    /// `UCMP`: all but the signed ones.
    NotSigned,
    /// `SCMP`: all but the unsigned ones.
    NotUnsigned,
}

impl Family {
    /// The predicates of the family.
    pub fn members(self) -> &'static [Predicate] {
        use Predicate::*;
        match self {
            Family::Any => &[Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge],
            Family::Equality => &[Eq, Ne],
            Family::NotSigned => &[Eq, Ne, Ult, Ule, Ugt, Uge],
            Family::NotUnsigned => &[Eq, Ne, Slt, Sle, Sgt, Sge],
        }
    }
}

/// How a comparison names its predicate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Fixed(Predicate),
    Variable(Family, Option<Change>),
}

impl Comparison {
    /// The predicate, given that of the rule's variable.
    pub fn resolve(self, variable: Predicate) -> Predicate {
        match self {
            Comparison::Fixed(predicate) => predicate,
            Comparison::Variable(_, change) => change.map_or(variable, |change| variable.changed(change)),
        }
    }
}

/// A constant that has a value at every width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Literal {
    /// Wraps to the width.
    Number(i64),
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
}

impl Fact {
    pub(crate) const ALL: [Fact; 2] = [Fact::NonNegative, Fact::GoodWidth];

    /// The name in rules, which is also that of the method that the matcher calls.
    pub fn name(self) -> &'static str {
        match self {
            Fact::NonNegative => "non_negative",
            Fact::GoodWidth => "good_width",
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
            Op::Trunc => Some((value.ty, apply.operands[0].ty)),
            Op::ZExt | Op::SExt => Some((apply.operands[0].ty, value.ty)),
            _ => None,
        }
    };
    expr.values().into_iter().filter_map(order).collect()
}
