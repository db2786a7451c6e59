//! Peephole rewriting of one instruction at a time.
//!
//! Identities of integers and floats are one-line rules in `rules/`, each proved by the tests. The modules here hold what a rule cannot
//! say: folds that need an analysis, other types, memory or any number of operands.
//!
//! # Canonical forms
//!
//! Other passes may count on these in code that has been combined.
//!
//! - A constant is the right operand of a commutative operation or a comparison, and is then compared strictly:
//!   `x < 8`, not `x <= 7`. Subtracting a constant is adding its negation.
//! - Constants stand outermost, where they meet: `(x + y) + 1`, and `(x << 2) & 12` rather than `(x & 3) << 2`.
//! - Multiplication, unsigned division and remainder by a power of two are shifts and masks. Of a value that is not
//!   negative, extension, right shift and division are the unsigned ones.
//! - Work is done in the narrowest type that the target handles well, so extensions stand late and truncations early.
//! - A choice between truth values is `select a, b, false` or `select a, true, b`, and is `and` or `or` wherever that
//!   lets no more poison through. No other `select` has a negated condition.
//! - Minimum, maximum, absolute value, rotation, saturation and three-way comparison are intrinsics.
//! - A scalar `getelementptr` has one index, of the pointer's index type. A constant one counts bytes, and never has
//!   another as its base.
//! - Small aggregates are taken apart: not loaded, stored or merged by a phi as a whole.
//!
//! # Why rewriting ends
//!
//! A rewrite leaves fewer instructions; or no more of them, and then either a step nearer to one of the forms above
//! or with shorter chains of operands. A rewrite that builds an instruction in place of one that it matched demands
//! that the old one has no other use. The splitting of addresses and aggregates adds instructions, but nothing joins
//! them again. The tests run the combiner to a fixed point on an instance of every rule.

mod address;
mod aggregate;
mod bits;
mod call;
mod clamp;
mod compare;
mod conditions;
mod distribute;
mod float;
mod float_call;
mod library;
mod matcher;
mod memory;
mod narrow;
mod phi;
mod rewriter;
mod select;
#[cfg(test)]
mod tests;
mod vector;

use planish_analysis::fold::fold_operation;
pub use planish_analysis::value_facts::{NoPathFacts, PathFacts};
use planish_ir::{Body, GlobalId, Inst, Module, Opcode, Operation, Value};
use rewriter::Rewriter;

/// What became of an instruction.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Outcome {
    /// Nothing was done.
    Unchanged,
    /// It computes the same value in another way. Its old operands may be dead, and it should be combined again.
    ChangedInPlace,
    /// The caller should put this value in its place, and erase it.
    Replace(Value),
    /// The caller should erase it. It has no uses.
    Erase,
}

/// Rewrites the instructions of one function.
pub struct Combiner<'m> {
    m: &'m Module,
    function: GlobalId,
}

impl<'m> Combiner<'m> {
    /// A combiner for the body of `function`.
    pub fn new(m: &'m Module, function: GlobalId) -> Combiner<'m> {
        Combiner { m, function }
    }

    /// Whether `inst` is of one of the common kinds that there is plainly nothing to do about.
    #[inline]
    pub fn is_settled(&self, body: &Body, inst: Inst) -> bool {
        let made_by = |index| body.operand(inst, index).as_inst().map(|source| body.operation(source));
        match body.opcode(inst) {
            Opcode::GetElementPtr => address::is_settled_offset(self.m, body, inst),
            Opcode::Load => !body.ty(inst).is_aggregate() && made_by(0).is_some_and(|it| it.opcode != Opcode::Select),
            Opcode::Store => made_by(0).is_some_and(|it| it.opcode != Opcode::BitCast && !it.ty.is_aggregate()),
            Opcode::Unreachable | Opcode::LandingPad | Opcode::Resume => true,
            _ => false,
        }
    }

    /// Makes one rewrite of `inst`, which is in a reachable block and of whose place `path` tells.
    ///
    /// No edge is touched and nothing is erased. New instructions need combining too. They are just before `inst`,
    /// except where a phi is made or split.
    #[inline]
    pub fn combine(&mut self, body: &mut Body, inst: Inst, path: &dyn PathFacts) -> Outcome {
        Rewriter { m: self.m, body, inst, function: self.function, path }.combine().unwrap_or(Outcome::Unchanged)
    }
}

impl Rewriter<'_> {
    #[inline]
    fn combine(&mut self) -> Option<Outcome> {
        match self.operation().opcode {
            opcode if opcode.is_pure() => self.fold_constants().or_else(|| self.pure(opcode)),
            Opcode::Load => self.load(),
            Opcode::Store => self.store(),
            Opcode::Call => self.call(),
            Opcode::Phi => self.phi(),
            Opcode::Switch => self.switch(),
            Opcode::Alloca => self.alloca(),
            _ => None,
        }
    }

    fn pure(&mut self, opcode: Opcode) -> Option<Outcome> {
        use Opcode::*;
        let outcome = match opcode {
            GetElementPtr => self.gep(),
            ICmp => self.apply_rules().or_else(|| self.icmp()),
            Select => self.trivial_select().or_else(|| self.apply_rules()).or_else(|| self.select()),
            Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | And | Or | Xor => {
                self.apply_rules().or_else(|| self.integer_operation(opcode))
            }
            Trunc => self.apply_rules().or_else(|| self.trunc()),
            ZExt | SExt => self.apply_rules(),
            FAdd | FSub | FMul | FDiv | FRem | FNeg | FCmp | FpTrunc | FpExt | FpToUi | FpToSi | UiToFp | SiToFp => {
                self.apply_rules().or_else(|| self.float(opcode))
            }
            PtrToInt | IntToPtr => self.pointer_cast(opcode),
            BitCast | ExtractElement | InsertElement | ShuffleVector => self.vector(opcode),
            ExtractValue => self.extract_value(),
            InsertValue => self.insert_value(),
            Freeze => return self.facts().is_well_defined(self.operand(0)).then(|| Outcome::Replace(self.operand(0))),
            _ => None,
        };
        outcome.or_else(|| self.distribute())
    }

    /// Folds what constant operands decide, and moves a lone constant to the right.
    fn fold_constants(&mut self) -> Option<Outcome> {
        let (operation, operands) = (self.operation(), self.body.operands(self.inst));
        if !operands[0].is_constant() && !operands.get(1).is_some_and(|it| it.is_undef_or_poison()) {
            return None;
        }
        if let Some(value) = fold_operation(self.m, operation, operands) {
            return Some(Outcome::Replace(value));
        }
        let is_compare = matches!(operation.opcode, Opcode::ICmp | Opcode::FCmp);
        let &[left, right] = operands else { return None };
        if right.is_undef_or_poison() && (is_compare || operation.opcode.is_binary()) {
            return Some(self.with_undefined_operand(right));
        }
        if right.is_constant() || !(is_compare || operation.opcode.is_commutative()) {
            return None;
        }
        let swapped = || Operation::compare(operation.predicate().swapped(), operation.ty).with_flags(operation.flags);
        self.body.set_operation(self.inst, if is_compare { swapped() } else { operation });
        self.set_operands(&[right, left])
    }

    /// A binary operation or a comparison whose right operand is `undef` or `poison`.
    fn with_undefined_operand(&mut self, right: Value) -> Outcome {
        if right.is_poison() {
            return Outcome::Replace(self.m.poison(self.ty()));
        }
        if matches!(self.operation().opcode, Opcode::Add | Opcode::Sub | Opcode::Xor) {
            return Outcome::Replace(right);
        }
        self.body.set_operand(self.inst, 1, self.m.zero(self.type_of(right)));
        Outcome::ChangedInPlace
    }
}
