//! Facts about values that follow from the instructions that compute them, from attributes and metadata, and from
//! the branches taken.
//!
//! Every query looks a few instructions deep and caches nothing, so its cost is bounded and no edit can leave it stale.
//! A fact about a vector holds in every lane. Any fact may be claimed of a value that is poison.

mod conditions;
mod integers;
mod known_bits;
mod non_zero;
mod poison;
mod range;
#[cfg(test)]
mod tests;

pub use conditions::{Comparison, predicate_implies};
pub use known_bits::KnownBits;
use planish_ir::{AttrKinds, Body, GlobalId, Inst, Int, Module, Position, Predicate, Value};
pub use poison::NEVER_POISON;
pub use range::Range;

use crate::FunctionView;

/// How many instructions deep a query looks.
const MAX_DEPTH: u32 = 5;
/// Phis with more operands than this are not looked into.
const MAX_PHI_OPERANDS: usize = 8;

/// What the branches and assumptions that dominate some point say. Answers should take constant time.
pub trait PathFacts {
    /// The values that a scalar integer can have there.
    fn range(&self, value: Value) -> Option<Range>;

    /// The outcome of a comparison there. A constant operand is on the right.
    fn truth(&self, predicate: Predicate, left: Value, right: Value) -> Option<bool>;
}

/// Nothing is known of the path.
pub struct NoPathFacts;

impl PathFacts for NoPathFacts {
    fn range(&self, _: Value) -> Option<Range> {
        None
    }

    fn truth(&self, _: Predicate, _: Value, _: Value) -> Option<bool> {
        None
    }
}

/// Answers questions about the values of one body.
#[derive(Clone, Copy)]
pub struct ValueFacts<'a> {
    m: &'a Module,
    body: &'a Body,
    function: GlobalId,
    path: &'a dyn PathFacts,
    depth_left: u32,
    /// The phi that is taken to be non-zero while its own operands are looked at.
    hypothesis: Option<Inst>,
}

impl<'a> ValueFacts<'a> {
    /// Facts that hold everywhere in `body`, which is that of `function`.
    #[inline]
    pub fn new(m: &'a Module, body: &'a Body, function: GlobalId) -> ValueFacts<'a> {
        ValueFacts { m, body, function, path: &NoPathFacts, depth_left: MAX_DEPTH, hypothesis: None }
    }

    /// Facts that hold at the point that `path` describes.
    #[inline]
    pub fn on_path(self, path: &'a dyn PathFacts) -> ValueFacts<'a> {
        ValueFacts { path, ..self }
    }

    /// The facts to use for operands, unless the query is deep enough.
    #[inline]
    fn deeper(&self) -> Option<ValueFacts<'a>> {
        Some(ValueFacts { depth_left: self.depth_left.checked_sub(1)?, ..*self })
    }

    /// The facts to use for the operands of a phi. Those may be from an earlier trip round a loop, of which the path
    /// says nothing, and there may be many, so the query goes only a little further.
    fn beyond_phi(&self, phi: Inst) -> Option<ValueFacts<'a>> {
        let depth_left = self.depth_left.checked_sub(1)?.min(1);
        (self.body.operands(phi).len() <= MAX_PHI_OPERANDS).then_some(ValueFacts {
            path: &NoPathFacts,
            depth_left,
            ..*self
        })
    }

    /// The width of an integer, or of a vector's lanes, that an [`Int`] can hold.
    #[inline]
    pub fn width(&self, value: Value) -> Option<u32> {
        self.m.scalar_type(self.body.type_of(self.m, value)).int_width().filter(|&width| width <= Int::MAX_WIDTH)
    }

    /// The kinds of attribute on an argument or on the result of a call.
    fn attribute_kinds(&self, inst: Inst) -> AttrKinds {
        match self.body.argument_index(inst) {
            Some(index) => self.view().kinds(Position::Param(index)),
            None => self.body.call(self.m, inst).map(|call| call.kinds(Position::Result)).unwrap_or_default(),
        }
    }

    fn view(&self) -> FunctionView<'a> {
        FunctionView::new(self.m, self.function, self.body)
    }

    /// The start and the step of a phi that has one operand from before a loop, and otherwise `step(phi, x)`.
    fn recurrence(&self, phi: Inst) -> Option<(Value, Inst)> {
        let &[first, second] = self.body.operands(phi) else { return None };
        let is_step = |&step: &Inst| self.body.opcode(step).is_binary() && self.body.operand(step, 0) == phi;
        [(first, second), (second, first)]
            .into_iter()
            .find_map(|(start, next)| Some((start, next.as_inst().filter(is_step)?)))
    }
}
