//! The predicates of comparisons, and the variables that stand for them.

/// The predicate of a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
    FFalse,
    FOeq,
    FOgt,
    FOge,
    FOlt,
    FOle,
    FOne,
    FOrd,
    FUno,
    FUeq,
    FUgt,
    FUge,
    FUlt,
    FUle,
    FUne,
    FTrue,
}

impl Predicate {
    /// When a comparison of floats holds, as a set of equal (1), greater (2), less (4) and unordered (8).
    pub fn relations(self) -> Option<usize> {
        (self as usize).checked_sub(Predicate::FFalse as usize)
    }

    /// The predicate after `change`.
    pub fn changed(self, change: Change) -> Predicate {
        use Predicate::*;
        if let Some(relations) = self.relations() {
            let changed = match change {
                Change::Inverse => relations ^ 15,
                Change::Swapped => relations & 9 | (relations & 2) << 1 | (relations & 4) >> 1,
                Change::Unsigned => relations,
            };
            return Family::Float.members()[changed];
        }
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
    /// `FCMP`: the sixteen of floats.
    Float,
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
            Family::Float => {
                &[FFalse, FOeq, FOgt, FOge, FOlt, FOle, FOne, FOrd, FUno, FUeq, FUgt, FUge, FUlt, FUle, FUne, FTrue]
            }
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
    /// Whether it compares floats.
    pub fn is_float(self) -> bool {
        match self {
            Comparison::Fixed(predicate) => predicate.relations().is_some(),
            Comparison::Variable(family, _) => family == Family::Float,
        }
    }

    /// The predicate, given that of the rule's variable.
    pub fn resolve(self, variable: Predicate) -> Predicate {
        match self {
            Comparison::Fixed(predicate) => predicate,
            Comparison::Variable(_, change) => change.map_or(variable, |change| variable.changed(change)),
        }
    }
}
