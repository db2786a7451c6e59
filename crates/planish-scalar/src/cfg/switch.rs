//! Switches: cases that cannot happen or change nothing, and switches that are just a comparison.

use planish_analysis::value_facts::Range;
use planish_ir::{Block, Flags, Inst, Int, Md, MdKind, Opcode, Operation, Predicate, Type, Value, same_as};
use smallvec::SmallVec;

use super::edge_facts::EdgeFacts;
use super::edges::is_dead_end;
use super::{Cleaner, cost};

/// The weights of a switch or branch, one for each successor.
pub type Weights = Option<SmallVec<[u64; 4]>>;

impl Cleaner<'_> {
    pub(super) fn improve_switch(&mut self, block: Block) -> bool {
        self.fold_constant_terminator(block)
            || self.forward_edges(block)
            || self.remove_needless_cases(block)
            || self.thread(block)
            || self.absorb_test(block)
            || self.switch_to_branch(block)
            || self.switch_on_select(block)
            || (self.options.is_late
                && (self.switch_to_selects(block) || self.make_dense(block) || self.switch_to_table(block)))
    }

    pub(super) fn weights(&self, block: Block) -> Weights {
        let weights = self.body.branch_weights(self.m, self.body.terminator(block))?;
        (weights.len() == self.body.successors(block).len()).then(|| weights.iter().map(|&one| one.into()).collect())
    }

    pub(super) fn set_weights(&mut self, block: Block, weights: Weights) {
        let terminator = self.body.terminator(block);
        match weights {
            Some(weights) => self.body.set_branch_weights(self.m, terminator, &cost::fit_weights(&weights)),
            None => self.body.set_attached(self.m, terminator, MdKind::PROF, Md::NULL),
        }
    }

    /// The positions of the cases that go where the default does, or cannot happen.
    fn needless_cases(&self, block: Block, possible: Option<Range>) -> SmallVec<[usize; 8]> {
        let (m, body, default) = (self.m, &*self.body, self.body.successor(block, 0));
        let operands = body.operands(body.terminator(block));
        let has_one_entry = body.predecessors(block).len() == 1 && !self.is_header(block);
        let above = has_one_entry.then(|| EdgeFacts::new(self.view(), block, 0));
        let is_needless = |&index: &usize| {
            let (target, case) = (body.successor(block, index), operands[index]);
            target == default
                || is_dead_end(body, target)
                || possible.zip(m.as_int(case)).is_some_and(|(possible, case)| !possible.contains(case))
                || above.as_ref().is_some_and(|above| above.excludes(operands[0], case))
        };
        (1..operands.len()).filter(is_needless).collect()
    }

    /// Removes the needless cases, and a default that cannot happen.
    fn remove_needless_cases(&mut self, block: Block) -> bool {
        let (switch, version) = (self.body.terminator(block), self.body.version());
        let (default, mut weights) = (self.body.successor(block, 0), self.weights(block));
        let possible = self.facts().range(self.body.operand(switch, 0));
        let has_default = !is_dead_end(self.body, default);
        for index in self.needless_cases(block, possible).into_iter().rev() {
            let target = self.body.successor(block, index);
            self.body.remove_edge(block, index);
            self.note_lost_edge(target);
            weights.iter_mut().for_each(|weights| weights[0] += weights.swap_remove(index));
        }
        let cases = self.body.successors(block).len() - 1;
        if cases == 0 {
            self.keep_only_edge(block, 0);
            return true;
        }
        if has_default && possible.is_some_and(|possible| possible.span() == cases as u128 - 1) {
            self.make_dead_end(block, 0);
        }
        let has_changed = self.body.version() != version;
        if has_changed {
            self.set_weights(block, weights);
        }
        has_changed
    }

    /// The range that the cases leading to `target` fill, if they fill one.
    fn range_of_cases(&self, block: Block, target: Block) -> Option<Range> {
        let cases = self.body.operands(self.body.terminator(block)).iter().zip(self.body.successors(block)).skip(1);
        let cases = cases.filter(|(_, edge)| edge.block == target).map(|(&case, _)| self.m.as_int(case));
        let cases: SmallVec<[Int; 8]> = cases.collect::<Option<_>>()?;
        let unsigned =
            Range::inclusive(*cases.iter().min_by_key(|c| c.unsigned())?, *cases.iter().max_by_key(|c| c.unsigned())?);
        let signed =
            Range::inclusive(*cases.iter().min_by_key(|c| c.signed())?, *cases.iter().max_by_key(|c| c.signed())?);
        [unsigned, signed].into_iter().find(|range| range.span() == cases.len() as u128 - 1 && !range.is_full())
    }

    /// Turns a switch with two targets into a branch, if one range of values leads to one of them.
    fn switch_to_branch(&mut self, block: Block) -> bool {
        let edges = self.body.successors(block);
        let first_live = usize::from(is_dead_end(self.body, edges[0].block));
        let Some(other) = (first_live..edges.len()).find(|&index| edges[index].block != edges[first_live].block) else {
            self.keep_only_edge(block, first_live);
            return true;
        };
        let targets = [edges[first_live].block, edges[other].block];
        if !edges[other..].iter().all(|edge| targets.contains(&edge.block)) {
            return false;
        }
        let ranged = |(inside, outside): (usize, usize)| {
            Some((inside, outside, self.range_of_cases(block, edges[inside].block)?))
        };
        let orders = [(first_live, other), (other, first_live)].into_iter().filter(|&(inside, _)| inside > 0);
        let Some((inside, outside, range)) = orders.filter_map(ranged).min_by_key(|choice| choice.2.span()) else {
            return false;
        };
        let switch = self.body.terminator(block);
        let condition = self.test_range(switch, self.body.operand(switch, 0), range);
        self.become_branch(block, condition, [inside, outside]);
        true
    }

    fn test_range(&mut self, place: Inst, value: Value, range: Range) -> Value {
        let (m, first) = (self.m, range.first());
        let mut b = self.body.before(m, place);
        if range.span() == 0 {
            return b.compare(Predicate::Eq, value, m.int(first));
        }
        let offset = if first.is_zero() { value } else { b.binary(Opcode::Add, Flags::empty(), value, m.int(-first)) };
        b.compare(Predicate::Ult, offset, m.int(Int::new(range.width(), range.span() + 1)))
    }

    /// Turns a switch into a branch along two of its edges, each with the weights of all edges to its target.
    pub(super) fn become_branch(&mut self, block: Block, condition: Value, kept: [usize; 2]) {
        let (switch, edges) = (self.body.terminator(block), kept.map(|index| self.body.successors(block)[index]));
        let weights = self.weights(block).map(|weights| {
            let weighted = || self.body.successors(block).iter().zip(&weights);
            edges.iter().map(|kept| weighted().filter(|one| one.0.block == kept.block).map(|one| one.1).sum()).collect()
        });
        self.cut_edges(block, |this| {
            let old = this.body.successors(block).len();
            this.body.set_operation(switch, Operation::new(Opcode::Br, Type::VOID));
            this.body.set_operands(switch, &[condition]);
            for (index, edge) in edges.into_iter().enumerate() {
                this.body.add_edge(block, edge.block, same_as(edge.index));
                this.body.swap_edges(block, index, old + index);
            }
            (2..old + 2).rev().for_each(|last| this.body.remove_edge(block, last));
        });
        self.set_weights(block, weights);
    }

    /// A switch on a choice between two constants is a branch on that choice.
    fn switch_on_select(&mut self, block: Block) -> bool {
        let (m, body) = (self.m, &*self.body);
        let select = body.defined_by(body.operand(body.terminator(block), 0), Opcode::Select);
        let Some(&[condition, yes, no]) = select.map(|select| body.operands(select)) else { return false };
        let [Some(yes), Some(no)] = [yes, no].map(|arm| super::branch::edge_for(m, body, block, arm)) else {
            return false;
        };
        self.become_branch(block, condition, [yes, no]);
        true
    }
}
