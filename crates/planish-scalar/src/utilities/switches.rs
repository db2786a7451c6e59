//! Switches as trees of two-way branches.

use planish_ir::{Block, Edge, Flags, LocationId, Opcode, Operation, Predicate, Type, Value, no_phis, same_as};
use planish_pass::FunctionContext;

/// Neighbouring case values with one target.
struct Cluster {
    first: Value,
    last: Value,
    target: Edge,
}

struct Search<'a, 'b> {
    cx: &'a mut FunctionContext<'b>,
    value: Value,
    default: Edge,
    location: Option<LocationId>,
    latest: Block,
}

/// Replaces each `switch` with a binary search.
pub fn lower_switches(cx: &mut FunctionContext<'_>) {
    let is_switch = |&block: &Block| cx.body.opcode(cx.body.terminator(block)) == Opcode::Switch;
    for block in cx.body.blocks().filter(is_switch).collect::<Vec<_>>() {
        let (switch, (clusters, is_sorted)) = (cx.body.terminator(block), clusters_of(cx, block));
        let (value, default) = (cx.body.operand(switch, 0), cx.body.successors(block)[0]);
        let mut search = Search { location: cx.body.location(switch), cx, value, default, latest: block };
        let root = search.add_block();
        search.build(root, &clusters, is_sorted);
        cx.body.redirect_edge(block, 0, root, no_phis);
        cx.body.keep_only_edge(cx.module, block, 0);
        cx.body.merge_into_predecessor(root);
    }
}

/// The cases, and whether they are in signed order. Those too wide to compute with are not.
fn clusters_of(cx: &FunctionContext<'_>, block: Block) -> (Vec<Cluster>, bool) {
    let number = |value| cx.module.as_int(value).map(|int| int.signed());
    let cases = cx.body.operands(cx.body.terminator(block)).iter().zip(cx.body.successors(block)).skip(1);
    let mut clusters: Vec<_> = cases.map(|(&case, &target)| Cluster { first: case, last: case, target }).collect();
    clusters.sort_by_key(|cluster| number(cluster.first));
    clusters.dedup_by(|next, cluster| {
        let follows = number(cluster.last).is_some_and(|last| last.checked_add(1) == number(next.first));
        let joins = follows && next.target.block == cluster.target.block;
        cluster.last = if joins { next.last } else { cluster.last };
        joins
    });
    let is_sorted = clusters.iter().all(|cluster| number(cluster.first).is_some());
    (clusters, is_sorted)
}

impl Search<'_, '_> {
    fn add_block(&mut self) -> Block {
        self.latest = self.cx.body.add_block_after(self.latest);
        self.latest
    }

    /// Fills `block` with the tests for `clusters`.
    fn build(&mut self, mut block: Block, mut clusters: &[Cluster], is_sorted: bool) {
        while is_sorted && clusters.len() > 1 {
            let (lower, upper) = clusters.split_at(clusters.len() / 2);
            let halves = [self.add_block(), self.add_block()];
            self.test(block, Predicate::Slt, None, upper[0].first);
            halves.into_iter().for_each(|half| self.cx.body.add_edge(block, half, no_phis));
            self.build(halves[0], lower, true);
            (block, clusters) = (halves[1], upper);
        }
        if clusters.is_empty() {
            self.cx.body.append_jump(block, self.default.block, same_as(self.default.index));
        }
        for (index, &Cluster { first, last, target }) in clusters.iter().enumerate() {
            match self.cx.module.as_int(first).zip(self.cx.module.as_int(last)).filter(|_| first != last) {
                Some((low, high)) => self.test(block, Predicate::Ule, Some(first), self.cx.module.int(high - low)),
                None => self.test(block, Predicate::Eq, None, first),
            }
            let is_last = index + 1 == clusters.len();
            let otherwise = if is_last { self.default } else { Edge { block: self.add_block(), index: 0 } };
            for edge in [target, otherwise] {
                self.cx.body.add_edge(block, edge.block, same_as(edge.index));
            }
            block = otherwise.block;
        }
    }

    /// Ends a block with a branch, still without edges, on how the value less `start` compares with `bound`.
    fn test(&mut self, block: Block, predicate: Predicate, start: Option<Value>, bound: Value) {
        let mut b = self.cx.body.at_end(self.cx.module, block);
        b.location = self.location;
        let value = start.map_or(self.value, |start| b.binary(Opcode::Sub, Flags::empty(), self.value, start));
        let condition = b.compare(predicate, value, bound);
        b.emit(Operation::new(Opcode::Br, Type::VOID), &[condition]);
    }
}
