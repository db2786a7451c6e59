//! What the branches and assumptions above the walk say of each value.

use planish_analysis::value_facts::{Comparison, PathFacts, Range, predicate_implies};
use planish_ir::{Body, Inst, Predicate, SecondaryMap, Value};

/// How many of the latest comparisons of one value are looked at.
const MAX_RELATIONS: usize = 12;

/// What is known of one value. Positions count from one, and zero is none.
#[derive(Clone, Copy, Default)]
struct Known {
    /// A simpler value that it equals.
    equal: Option<Value>,
    range: u32,
    latest_relation: u32,
}

/// `subject predicate other` holds.
#[derive(Clone, Copy)]
struct Relation {
    predicate: Predicate,
    other: Value,
    /// The subject's relation before this one.
    earlier: u32,
}

/// The lengths of `undo`, `ranges` and `relations`.
type Mark = [usize; 3];

/// The facts of the blocks on the way down the dominator tree. They come and go in the order of a stack.
#[derive(Default)]
pub(super) struct Facts {
    known: SecondaryMap<Inst, Known>,
    ranges: Vec<Range>,
    relations: Vec<Relation>,
    /// What each change to `known` replaced.
    undo: Vec<(Inst, Known)>,
    /// For each block below the entry, what was known before it.
    scopes: Vec<Mark>,
}

impl Facts {
    /// Forgets the facts of the blocks that are not above one at this depth of the tree, which is at least 1.
    pub fn enter_depth(&mut self, depth: u32) {
        if let Some(&lengths) = self.scopes.get(depth as usize - 1) {
            self.rewind(lengths);
        }
        self.scopes.resize(depth as usize, self.mark());
    }

    /// The point to which [`Facts::rewind`] goes back.
    pub fn mark(&self) -> Mark {
        [self.undo.len(), self.ranges.len(), self.relations.len()]
    }

    pub fn clear(&mut self) {
        self.rewind([0; 3]);
        self.scopes.clear();
    }

    pub fn rewind(&mut self, [undo, ranges, relations]: Mark) {
        for (inst, known) in self.undo.drain(undo..).rev() {
            self.known[inst] = known;
        }
        self.ranges.truncate(ranges);
        self.relations.truncate(relations);
    }

    fn edit(&mut self, inst: Inst) -> &mut Known {
        self.undo.push((inst, self.known[inst]));
        &mut self.known[inst]
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.undo.is_empty()
    }

    /// The simpler value that `value` equals here.
    #[inline]
    pub fn known_value(&self, body: &Body, value: Value) -> Option<Value> {
        self.known[value.as_inst()?].equal.filter(|equal| equal.as_inst().is_none_or(|inst| body.is_live(inst)))
    }

    pub fn add_equality(&mut self, inst: Inst, simpler: Value) {
        self.edit(inst).equal = Some(simpler);
    }

    /// Narrows the range of a value, and gives what is left. Nothing is on a path that cannot be taken.
    pub fn add_range(&mut self, inst: Inst, range: Range) -> Option<Range> {
        let range = self.range(inst.into()).map_or(Some(range), |known| known.intersect(range))?;
        self.ranges.push(range);
        self.edit(inst).range = self.ranges.len() as u32;
        Some(range)
    }

    pub fn add_comparison(&mut self, Comparison { predicate, left, right }: Comparison) {
        for (subject, predicate, other) in [(left, predicate, right), (right, predicate.swapped(), left)] {
            if let Some(inst) = subject.as_inst() {
                self.relations.push(Relation { predicate, other, earlier: self.known[inst].latest_relation });
                self.edit(inst).latest_relation = self.relations.len() as u32;
            }
        }
    }

    #[inline]
    fn relations_of(&self, value: Value) -> impl Iterator<Item = &Relation> {
        let at = |position: u32| self.relations.get((position as usize).wrapping_sub(1));
        let latest = value.as_inst().and_then(|inst| at(self.known[inst].latest_relation));
        std::iter::successors(latest, move |relation| at(relation.earlier)).take(MAX_RELATIONS)
    }

    fn truth_by_pair(&self, asked: Predicate, left: Value, right: Value) -> Option<bool> {
        let mut before = None;
        self.relations_of(left).filter(|relation| relation.other == right).find_map(|relation| {
            let both = before.and_then(|before| both_of(before, relation.predicate));
            before = Some(relation.predicate);
            predicate_implies(both.unwrap_or(relation.predicate), asked)
        })
    }

    /// Decides a comparison through a value that both sides have been compared with.
    fn truth_by_chain(&self, asked: Predicate, left: Value, right: Value) -> Option<bool> {
        self.relations_of(right).find_map(|second| {
            let mut firsts = self.relations_of(left).filter(|first| first.other == second.other);
            firsts.find_map(|first| predicate_implies(chain(first.predicate, second.predicate.swapped())?, asked))
        })
    }
}

/// An ordering of integers as its strict form and whether it is that.
fn strictness(predicate: Predicate) -> Option<(Predicate, bool)> {
    use Predicate::*;
    match predicate {
        Ult | Ugt | Slt | Sgt => Some((predicate, true)),
        Ule | Uge | Sle | Sge => Some((predicate.inverse().swapped(), false)),
        _ => None,
    }
}

/// What two comparisons of one pair say together, if that is more than either.
fn both_of(first: Predicate, second: Predicate) -> Option<Predicate> {
    match (first, second) {
        (Predicate::Ne, order) | (order, Predicate::Ne) => Some(strictness(order)?.0),
        _ => (first == second.swapped() && !strictness(first)?.1).then_some(Predicate::Eq),
    }
}

/// How `a` relates to `c`, given `a first b` and `b second c`.
fn chain(first: Predicate, second: Predicate) -> Option<Predicate> {
    let ((order, is_strict), (other_order, _)) = (strictness(first)?, strictness(second)?);
    (order == other_order).then_some(if is_strict { first } else { second })
}

impl PathFacts for Facts {
    #[inline]
    fn range(&self, value: Value) -> Option<Range> {
        self.ranges.get((self.known[value.as_inst()?].range as usize).wrapping_sub(1)).copied()
    }

    fn truth(&self, predicate: Predicate, left: Value, right: Value) -> Option<bool> {
        self.relations_of(left).next()?;
        self.truth_by_pair(predicate, left, right).or_else(|| self.truth_by_chain(predicate, left, right))
    }
}
