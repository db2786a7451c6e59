//! Dominators, loops and CFG edits on random graphs, against their definitions.

use std::collections::BTreeSet;

use planish_analysis::LoopForest;
use planish_ir::{Block, Body, Dominators, Edge, Inst, Module, Opcode, Operation, Type, Value, no_phis};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// A body whose block `i` switches to the blocks `edges[i]`, never the entry. Each phi's value names its predecessor.
fn body_of(m: &Module, edges: &[Vec<usize>]) -> Body {
    let mut body = Body::new(&[]);
    let blocks: Vec<Block> = [Block::ENTRY].into_iter().chain(edges[1..].iter().map(|_| body.add_block())).collect();
    for (&from, targets) in blocks.iter().zip(edges) {
        targets.iter().for_each(|to| body.add_edge(from, blocks[1 + to % (blocks.len() - 1)], no_phis));
    }
    for &block in &blocks {
        let sources: Vec<Value> =
            body.predecessors(block).iter().map(|edge| m.field_index(edge.block.as_u32())).collect();
        body.add_phi(block, Type::I32, &sources);
        let cases: Vec<Value> = (0..body.successors(block).len() as u32).map(|case| m.field_index(case)).collect();
        let opcode = if cases.is_empty() { Opcode::Unreachable } else { Opcode::Switch };
        body.append(block, Operation::new(opcode, Type::VOID), &cases);
    }
    body
}

fn reached(
    from: impl IntoIterator<Item = Block>,
    avoiding: Option<Block>,
    next: impl Fn(Block) -> Vec<Block>,
) -> BTreeSet<Block> {
    let (mut seen, mut stack) = (BTreeSet::new(), Vec::from_iter(from));
    while let Some(block) = stack.pop() {
        if Some(block) != avoiding && seen.insert(block) {
            stack.extend(next(block));
        }
    }
    seen
}

fn ends(edges: &[Edge]) -> Vec<Block> {
    edges.iter().map(|edge| edge.block).collect()
}

fn assert_consistent(body: &Body) {
    for block in body.blocks() {
        for (edge, index) in body.successors(block).iter().zip(0..) {
            assert_eq!(body.predecessors(edge.block)[edge.index as usize], Edge { block, index });
        }
        for (edge, index) in body.predecessors(block).iter().zip(0..) {
            assert_eq!(body.successors(edge.block)[edge.index as usize], Edge { block, index });
        }
        assert!(body.phis(block).all(|phi| body.operands(phi).len() == body.predecessors(block).len()));
        assert!(body.insts(block).collect::<Vec<_>>().is_sorted_by(|&a, &b| body.comes_before(a, b)));
    }
}

fn graphs() -> impl Strategy<Value = Vec<Vec<usize>>> {
    prop::collection::vec(prop::collection::vec(0..64usize, 0..4), 2..14)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn dominators_and_loops_meet_their_definitions(edges in graphs()) {
        let body = body_of(&Module::new(), &edges);
        let tree = Dominators::new(&body);
        let forest = LoopForest::new(&body, &tree);
        let from_entry = |avoiding| reached([Block::ENTRY], avoiding, |block| ends(body.successors(block)));
        let live = from_entry(None);
        for &above in &live {
            let dominated = &live - &from_entry(Some(above));
            prop_assert_eq!(&dominated, &tree.subtree(above).iter().copied().collect());
            prop_assert!(live.iter().all(|block| tree.dominates(above, *block) == dominated.contains(block)));

            let latches: Vec<_> = ends(body.predecessors(above)).into_iter().filter(|from| dominated.contains(from)).collect();
            prop_assert_eq!(forest.headed_by(above).is_some(), !latches.is_empty());
            if let Some(this) = forest.headed_by(above) {
                let mut members = &reached(latches, Some(above), |block| ends(body.predecessors(block))) & &live;
                members.insert(above);
                prop_assert_eq!(&members, &forest.blocks(this).iter().copied().collect());
                prop_assert!(body.blocks().all(|block| forest.contains(this, block) == members.contains(&block)));
                members.retain(|&block| forest.innermost(block) == Some(this));
                prop_assert_eq!(members, forest.own_blocks(this).collect());
            }
        }
    }

    #[test]
    fn edits_keep_edges_and_phis_in_step(edges in graphs(), edits in prop::collection::vec((0..3u8, 0..64usize, 0..64usize), 0..20)) {
        let m = Module::new();
        let mut body = body_of(&m, &edges);
        let blocks: Vec<Block> = body.blocks().collect();
        for (kind, first, second) in edits {
            let (from, to) = (blocks[first % blocks.len()], blocks[1 + second % (blocks.len() - 1)]);
            let (count, source) = (body.successors(from).len(), |_: &Body, _: Inst| m.field_index(from.as_u32()));
            match kind {
                0 if count > 0 => body.redirect_edge(from, second % count, to, source),
                1 if count > 1 => body.remove_edge(from, 1 + second % (count - 1)),
                _ if count > 0 => body.add_case(from, m.field_index(99), to, source),
                _ => {}
            }
        }
        assert_consistent(&body);
        let mut phis = body.blocks().flat_map(|block| body.phis(block));
        prop_assert!(phis.all(|phi| body.incoming(phi).all(|(value, from)| value == m.field_index(from.as_u32()))));
        drop(phis);

        for &block in &blocks[1..] {
            let some: Vec<Edge> = body.predecessors(block).iter().copied().step_by(2).collect();
            if !some.is_empty() {
                body.split_predecessors(block, &some);
            }
            body.split_block_evenly(body.terminator(block));
        }
        body.delete_unreachable_blocks(&m);
        body.compact(&m);
        assert_consistent(&body);
        prop_assert_eq!(body.all_insts().count(), body.inst_count());
    }
}

#[test]
fn order_numbers_survive_insertions_at_one_place() {
    let (m, mut body) = (Module::new(), Body::new(&[]));
    let mut next = body.at_end(&m, Block::ENTRY).unreachable();
    for round in 0..20_000 {
        let inserted = body.insert_before(next, Operation::new(Opcode::Freeze, Type::I1), &[Value::TRUE]);
        next = if round % 1000 < 500 { inserted } else { next };
    }
    assert_consistent(&body);
}
