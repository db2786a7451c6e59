//! The state of one rewrite, and the helpers that all folds share.

use planish_analysis::FunctionView;
use planish_analysis::fold::{fold_binary, fold_cast};
use planish_analysis::value_facts::{PathFacts, ValueFacts};
use planish_ir::{
    Attachments, Body, Builder, Flags, GlobalId, Inst, Int, Module, Opcode, Operation, Predicate, Type, Value,
};

use super::Outcome;

/// A fold returns `None` only if it has changed and built nothing.
pub(super) struct Rewriter<'a> {
    pub m: &'a Module,
    pub body: &'a mut Body,
    /// The instruction being rewritten.
    pub inst: Inst,
    pub function: GlobalId,
    pub path: &'a dyn PathFacts,
}

impl Rewriter<'_> {
    #[inline]
    pub fn facts(&self) -> ValueFacts<'_> {
        ValueFacts::new(self.m, self.body, self.function).on_path(self.path)
    }

    #[inline]
    pub fn view(&self) -> FunctionView<'_> {
        FunctionView::new(self.m, self.function, self.body)
    }

    #[inline]
    pub fn operation(&self) -> Operation {
        self.body.operation(self.inst)
    }

    #[inline]
    pub fn ty(&self) -> Type {
        self.body.ty(self.inst)
    }

    #[inline]
    pub fn operand(&self, index: usize) -> Value {
        self.body.operand(self.inst, index)
    }

    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.body.type_of(self.m, value)
    }

    /// The operands of `value`, if it is an instruction with this opcode and so many.
    #[inline]
    pub fn matching<const N: usize>(&self, value: Value, opcode: Opcode) -> Option<[Value; N]> {
        self.body.operands(self.body.defined_by(value, opcode)?).try_into().ok()
    }

    /// Whether `value` is an instruction with one use.
    #[inline]
    pub fn once(&self, value: Value) -> bool {
        value.as_inst().is_some_and(|inst| self.body.has_one_use(inst))
    }

    #[inline]
    pub fn flags(&self, value: Value) -> Flags {
        value.as_inst().map_or(Flags::empty(), |inst| self.body.flags(inst))
    }

    /// `int` in as many lanes as the instruction being rewritten has.
    #[inline]
    pub fn constant(&self, int: Int) -> Value {
        self.m.splat(self.m.with_scalar_type(self.ty(), int.ty()), self.m.int(int))
    }

    /// Replaces the instruction, which gives truth values, by one of them.
    pub fn decided(&self, truth: bool) -> Outcome {
        Outcome::Replace(self.m.splat(self.ty(), Value::bool(truth)))
    }

    #[inline]
    pub fn builder(&mut self) -> Builder<'_> {
        self.body.before(self.m, self.inst)
    }

    /// Builds a binary operation, unless it folds.
    pub fn binary(&mut self, opcode: Opcode, flags: Flags, left: Value, right: Value) -> Value {
        fold_binary(self.m, opcode, left, right).unwrap_or_else(|| self.builder().binary(opcode, flags, left, right))
    }

    /// Builds a truncation, or else `extension`, unless it folds.
    pub fn resize(&mut self, extension: Opcode, value: Value, ty: Type) -> Value {
        let width = |ty| self.m.scalar_type(ty).int_width();
        let opcode = if width(ty) < width(self.type_of(value)) { Opcode::Trunc } else { extension };
        fold_cast(self.m, opcode, value, ty).unwrap_or_else(|| self.builder().cast(opcode, value, ty))
    }

    /// Turns the instruction, which is pure, into another with the same value.
    pub fn turn_into(&mut self, operation: Operation, operands: &[Value]) -> Option<Outcome> {
        self.body.set_operation(self.inst, operation);
        self.body.set_attachments(self.inst, Attachments::EMPTY);
        self.set_operands(operands)
    }

    /// The same for an operation with no settings but its flags.
    pub fn turn_into_plain(&mut self, opcode: Opcode, flags: Flags, operands: &[Value]) -> Option<Outcome> {
        self.turn_into(Operation::new(opcode, self.ty()).with_flags(flags), operands)
    }

    /// The same for a comparison.
    pub fn turn_into_compare(&mut self, predicate: Predicate, left: Value, right: Value) -> Option<Outcome> {
        self.turn_into(Operation::compare(predicate, self.ty()), &[left, right])
    }

    pub fn set_operands(&mut self, operands: &[Value]) -> Option<Outcome> {
        self.body.set_operands(self.inst, operands);
        Some(Outcome::ChangedInPlace)
    }

    pub fn set_operand(&mut self, index: usize, value: Value) -> Option<Outcome> {
        self.body.set_operand(self.inst, index, value);
        Some(Outcome::ChangedInPlace)
    }

    /// Whether arithmetic of `width` bits suits the target no worse than that of `other` bits.
    pub fn is_good_width(&self, width: u32, other: u32) -> bool {
        let is_good = |width| matches!(width, 1 | 8 | 16 | 32) || self.m.data_layout().is_native_width(width);
        is_good(width) || (width < other && !is_good(other))
    }
}
