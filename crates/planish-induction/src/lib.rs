//! How the integers and pointers of a loop evolve, how often the loop runs, and what follows from both.
//!
//! There is no general expression graph. What is the same in every iteration is a [`Linear`] sum of opaque values, and
//! what changes is an [`Affine`] function of the iteration's number. Each comes in two strengths:
//!
//! - A *modular* form equals the value modulo `2^width`. Additions and multiplications never stand in its way.
//! - An *exact* form equals the value, read as signed or as unsigned, with no modulus. That is how "does not wrap" is
//!   said here. It comes from flags, or from a proof that the modular form stays in range.
//!
//! A form says nothing about a value that is poison. One small prover of linear inequalities, which knows the branches
//! that lead to the loop and the tests that end it, answers every question about ranges. Types of over 64 bits have no
//! forms. The work for each loop is bounded, and is done only when a question needs it.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod assumption;
mod count;
mod evolution;
mod exits;
mod facts;
mod linear;
mod prove;

pub use assumption::{Assumption, WholeStrides};
pub use count::Count;
pub use exits::ExitTest;
pub use linear::{Affine, Linear, Reading};
use planish_analysis::{FunctionView, Loop, LoopForest};
use planish_ir::{Block, Dominators, Edge, Inst, Type, Value};
use rustc_hash::FxHashMap;

/// The analysis of one loop. Values from outside it, the counters of outer loops too, are invariants.
///
/// Its results hold in the loop's preheader and in all that this dominates, and stay right while instructions are added.
pub struct Induction<'a> {
    f: FunctionView<'a>,
    forest: &'a LoopForest,
    dominators: &'a Dominators,
    this: Loop,
    /// The edge into the loop, as the header's predecessor list has it.
    entry: Edge,
    /// The position of that edge among the operands of the header's phis. The back edge has the other.
    entry_index: usize,
    forms: FxHashMap<(Value, Option<Reading>), Option<Affine>>,
    facts: facts::Facts,
    exits: exits::Exits,
    /// How many loops further out are still consulted about their counters.
    outer_levels: u32,
    /// `None` if nothing may be assumed.
    assumptions: Option<Vec<Assumption>>,
    assumed_distances: Vec<WholeStrides>,
    assumed_steps: Vec<(Linear, i64)>,
}

impl<'a> Induction<'a> {
    /// The analysis of a loop that has one way in and one back edge. The dominators must still be true of the blocks
    /// before the loop.
    pub fn new(f: FunctionView<'a>, forest: &'a LoopForest, dominators: &'a Dominators, this: Loop) -> Option<Self> {
        let edges: [Edge; 2] = f.body.predecessors(forest.header(this)).try_into().ok()?;
        let entry_index = edges.iter().position(|edge| !forest.contains(this, edge.block))?;
        forest.contains(this, edges[1 - entry_index].block).then(|| Induction {
            f,
            forest,
            dominators,
            this,
            entry: edges[entry_index],
            entry_index,
            forms: FxHashMap::default(),
            facts: Default::default(),
            exits: Default::default(),
            outer_levels: 2,
            assumptions: None,
            assumed_distances: Vec::new(),
            assumed_steps: Vec::new(),
        })
    }

    /// The source of the back edge.
    pub fn latch(&self) -> Block {
        self.f.body.predecessors(self.header())[1 - self.entry_index].block
    }

    /// What a phi of the header starts as, and what it becomes for the next iteration.
    pub fn first_and_next(&self, phi: Inst) -> (Value, Value) {
        (self.f.body.operand(phi, self.entry_index), self.f.body.operand(phi, 1 - self.entry_index))
    }

    /// The modular form of an integer or pointer.
    pub fn affine(&mut self, value: Value) -> Option<Affine> {
        self.evolve(value, None, evolution::MAX_DEPTH)
    }

    /// The exact form of an integer or pointer. There is none if it may wrap from one iteration to the next.
    pub fn exact(&mut self, value: Value, reading: Reading) -> Option<Affine> {
        self.evolve(value, Some(reading), evolution::MAX_DEPTH)
    }

    /// The width of the arithmetic on a value that can have a form.
    pub fn width(&self, value: Value) -> Option<u32> {
        self.width_of(self.f.type_of(value))
    }

    fn width_of(&self, ty: Type) -> Option<u32> {
        let layout = self.f.module.data_layout();
        let is_plain =
            |&space: &u32| !layout.is_non_integral(space) && layout.index_width(space) == layout.pointer_width(space);
        let of_pointer = || ty.address_space().filter(is_plain).map(|space| layout.index_width(space));
        ty.int_width().or_else(of_pointer).filter(|width| (2..=64).contains(width))
    }

    fn header(&self) -> Block {
        self.forest.header(self.this)
    }

    fn is_invariant(&self, value: Value) -> bool {
        self.forest.is_invariant(self.f.body, self.this, value)
    }
}
