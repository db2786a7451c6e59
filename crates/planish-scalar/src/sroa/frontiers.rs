//! Dominance frontiers, as linked lists with the deepest block first. A block's list shares its tail with those of its
//! children, so deeply nested loops, whose frontiers together are quadratic, take linear time and room.

use planish_ir::{Block, Body, Dominators, EntityRef};

const END: u32 = u32::MAX;

/// A block's depth in the dominator tree, and the block.
type Key = (u32, Block);

#[derive(Default)]
pub struct Frontiers {
    heads: Vec<u32>,
    links: Vec<(Key, u32)>,
    /// The keys for the front of the next list.
    front: Vec<Key>,
}

impl Frontiers {
    /// Drops the frontiers of the previous function.
    pub fn forget(&mut self) {
        self.heads.clear();
    }

    /// Computes the frontiers, unless that has been done.
    pub fn prepare(&mut self, body: &Body, tree: &Dominators) {
        if !self.heads.is_empty() {
            return;
        }
        self.heads.resize(body.block_count(), END);
        self.links.clear();
        for &block in tree.preorder().iter().rev() {
            let Some(parent) = tree.parent(block) else { continue };
            let targets = body.successors(block).iter().map(|edge| (tree.depth(edge.block), edge.block));
            self.front.extend(targets.filter(|&(depth, _)| depth <= tree.depth(block)));
            self.front.sort_unstable_by(|first, second| second.cmp(first));
            self.front.dedup();
            let own = self.prepend_front(END);
            let mut list = self.union(own, self.heads[block.index()]);
            self.heads[block.index()] = list;
            while let Some(&(_, rest)) = self.link(list).filter(|((depth, _), _)| *depth > tree.depth(parent)) {
                list = rest;
            }
            self.heads[parent.index()] = self.union(list, self.heads[parent.index()]);
        }
    }

    /// The blocks in the frontier of `block` that are deeper than `limit`.
    pub fn below(&self, block: Block, limit: u32) -> impl Iterator<Item = Block> {
        let links = std::iter::successors(self.link(self.heads[block.index()]), |(_, rest)| self.link(*rest));
        links.map_while(move |&((depth, block), _)| (depth > limit).then_some(block))
    }

    fn link(&self, list: u32) -> Option<&(Key, u32)> {
        self.links.get(list as usize)
    }

    fn prepend_front(&mut self, mut list: u32) -> u32 {
        while let Some(key) = self.front.pop() {
            self.links.push((key, list));
            list = self.links.len() as u32 - 1;
        }
        list
    }

    fn union(&mut self, mut first: u32, mut second: u32) -> u32 {
        while first != second
            && let (Some(&(a, after_a)), Some(&(b, after_b))) = (self.link(first), self.link(second))
        {
            self.front.push(a.max(b));
            (first, second) = (if a >= b { after_a } else { first }, if b >= a { after_b } else { second });
        }
        self.prepend_front(first.min(second))
    }
}
