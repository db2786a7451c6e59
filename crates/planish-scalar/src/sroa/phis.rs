//! Phi placement for one promoted variable, at a cost that follows its own accesses and not the function's size.
//!
//! The blocks where its value can change, the *sites*, are those that define it and their iterated dominance frontier.
//! Any block sees the nearest site above it in the dominator tree. A site gets its phi only when a load or another phi
//! asks for it, so no dead phi is made and no liveness is computed.

use planish_ir::{Block, Body, Dominators, EntityRef, Inst, Module, Type, Value};
use smallvec::SmallVec;

use super::frontiers::Frontiers;

const NONE: u32 = u32::MAX;

/// What a block leaves in a variable.
#[derive(Clone, Copy)]
pub struct Definition {
    pub block: Block,
    /// Without a store, the variable is uninitialised.
    pub store: Option<Inst>,
}

impl Definition {
    #[inline]
    pub fn value(self, m: &Module, body: &Body, ty: Type) -> Value {
        self.store.map_or_else(|| m.undef(ty), |store| body.operand(store, 0))
    }
}

#[derive(Clone, Copy)]
struct Site {
    block: Block,
    definition: Option<Definition>,
    is_join: bool,
    phi: Option<Inst>,
}

/// Finds the value of one variable at a time.
#[derive(Default)]
pub struct PhiPlacer {
    frontiers: Frontiers,
    sites: Vec<Site>,
    /// The position in `sites` of each block that is one, and otherwise `NONE`.
    positions: Vec<u32>,
    /// The sites in the tree's pre-order.
    sorted: Vec<(u32, u32)>,
    /// From each of these positions in the pre-order up to the next, this site is the nearest.
    reaches: Vec<(u32, u32)>,
    phis: Vec<Inst>,
}

impl PhiPlacer {
    pub fn forget_graph(&mut self) {
        self.frontiers.forget();
    }

    /// Starts on a variable. No definition comes before one of the `loads` in its block.
    pub fn place(&mut self, body: &Body, dominators: &Dominators, definitions: &[Definition], loads: &[Inst]) {
        self.sites.drain(..).for_each(|site| self.positions[site.block.index()] = NONE);
        self.positions.resize(self.positions.len().max(body.block_count()), NONE);
        self.phis.clear();

        // A definition above all the loads hides whatever is outside its subtree.
        let reachable = || definitions.iter().copied().filter(|definition| dominators.is_reachable(definition.block));
        let places = loads.iter().map(|&load| body.block_of(load)).filter(|&block| dominators.is_reachable(block));
        let places = places.map(|block| dominators.span(block).start);
        let (first, last) = places.fold((u32::MAX, 0), |(first, last), place| (first.min(place), last.max(place)));
        let above_all = reachable().map(|definition| definition.block).filter(|&block| {
            let span = dominators.span(block);
            span.start < first && last < span.end
        });
        let root = above_all.max_by_key(|&block| dominators.depth(block)).unwrap_or(Block::ENTRY);

        self.site(root).definition = Some(Definition { block: root, store: None });
        for definition in reachable().filter(|definition| dominators.dominates(root, definition.block)) {
            self.site(definition.block).definition = Some(definition);
        }
        self.add_joins(body, dominators, dominators.depth(root));
        self.find_reaches(dominators);
    }

    fn site(&mut self, block: Block) -> &mut Site {
        let position = &mut self.positions[block.index()];
        if *position == NONE {
            *position = self.sites.len() as u32;
            self.sites.push(Site { block, definition: None, is_join: false, phi: None });
        }
        &mut self.sites[*position as usize]
    }

    fn add_joins(&mut self, body: &Body, dominators: &Dominators, root_depth: u32) {
        let mut frontiers = std::mem::take(&mut self.frontiers);
        if self.sites.len() > 1 {
            frontiers.prepare(body, dominators);
        }
        let mut next = 1;
        while let Some(&Site { block, .. }) = self.sites.get(next) {
            for join in frontiers.below(block, root_depth) {
                self.site(join).is_join = true;
            }
            next += 1;
        }
        self.frontiers = frontiers;
    }

    fn find_reaches(&mut self, dominators: &Dominators) {
        self.sorted.clear();
        self.sorted.extend(self.sites.iter().zip(0..).map(|(site, at)| (dominators.span(site.block).start, at)));
        self.sorted.sort_unstable();
        self.reaches.clear();
        self.reaches.push((0, 0));
        let mut open = SmallVec::<[(u32, u32); 16]>::from_slice(&[(u32::MAX, 0)]);
        for &(start, position) in self.sorted[1..].iter().chain(&[(u32::MAX - 1, 0)]) {
            while let [.., (_, outer), (end, _)] = open[..]
                && end <= start
            {
                self.reaches.push((end, outer));
                open.pop();
            }
            self.reaches.push((start, position));
            open.push((dominators.span(self.sites[position as usize].block).end, position));
        }
    }

    /// The variable's value before a block's own definition. A new phi has no operands until [`Self::fill_phis`].
    pub fn value_at_start(&mut self, m: &Module, body: &mut Body, tree: &Dominators, block: Block, ty: Type) -> Value {
        let position = self.positions[block.index()] as usize;
        match tree.parent(block) {
            None => m.undef(ty),
            Some(_) if self.sites.get(position).is_some_and(|site| site.is_join) => self.phi(body, position, ty),
            Some(parent) => self.value_at_end(m, body, tree, parent, ty),
        }
    }

    fn value_at_end(&mut self, m: &Module, body: &mut Body, tree: &Dominators, block: Block, ty: Type) -> Value {
        if !tree.is_reachable(block) {
            return m.poison(ty);
        }
        let place = tree.span(block).start;
        let position = self.reaches[self.reaches.partition_point(|reach| reach.0 <= place) - 1].1 as usize;
        match self.sites[position].definition {
            Some(definition) => definition.value(m, body, ty),
            None => self.phi(body, position, ty),
        }
    }

    fn phi(&mut self, body: &mut Body, position: usize, ty: Type) -> Value {
        let Site { block, phi, .. } = &mut self.sites[position];
        let phi = phi.get_or_insert_with(|| {
            let blank = SmallVec::<[Value; 8]>::from_elem(Value::FALSE, body.predecessors(*block).len());
            self.phis.push(body.add_phi(*block, ty, &blank));
            self.phis[self.phis.len() - 1]
        });
        (*phi).into()
    }

    /// Gives the phis their operands, which may take more phis, and returns them all.
    pub fn fill_phis(&mut self, m: &Module, body: &mut Body, tree: &Dominators, ty: Type) -> &[Inst] {
        let mut next = 0;
        while let Some(&phi) = self.phis.get(next) {
            let block = body.block_of(phi);
            for index in 0..body.predecessors(block).len() {
                let value = self.value_at_end(m, body, tree, body.predecessors(block)[index].block, ty);
                body.set_operand(phi, index, value);
            }
            next += 1;
        }
        &self.phis
    }
}
