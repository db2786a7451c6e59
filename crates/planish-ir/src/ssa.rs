//! Rebuilding SSA form for one value that has come to have several definitions.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;

use crate::{Block, Body, Inst, Module, Opcode, Symbol, Type, Use, Value};

/// How often one query goes over its blocks to find phis that are not needed. Any that it misses are still correct.
const MAX_SWEEPS: usize = 8;

/// Where the value at the start of a block comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Known(Value),
    /// What the start of that block has. A block that names itself needs a phi, as far as is known.
    StartOf(Block),
}

#[derive(Clone, Copy, Default)]
struct Entry {
    /// The entry is blank unless this is the updater's epoch.
    epoch: u64,
    start: Option<Source>,
    definition: Option<Value>,
}

/// Given what a variable holds at the ends of some blocks, finds what it holds elsewhere and inserts the phis that this
/// takes. It needs no dominator tree: a query costs as much as the blocks between it and the definitions, and queries
/// share their work. On a path with no definition the variable is `poison`.
///
/// Call [`reset`](Self::reset), then [`define`](Self::define), then query. The edges must not change between queries.
/// Keep one updater for many variables, since resetting it is free.
#[derive(Default)]
pub struct SsaUpdater {
    ty: Option<Type>,
    name: Symbol,
    epoch: u64,
    entries: Vec<Entry>,
    stack: Vec<(Block, usize)>,
    /// The blocks of the current query that may need a phi, each after those that lead to it.
    open: Vec<Block>,
    phis: Vec<Inst>,
    work: usize,
}

impl SsaUpdater {
    /// Starts on a new variable. Its phis get this type and name.
    pub fn reset(&mut self, ty: Type, name: Symbol) {
        (self.ty, self.name) = (Some(ty), name);
        self.epoch += 1;
        self.phis.clear();
    }

    /// States what the variable holds at the end of a block.
    pub fn define(&mut self, block: Block, value: Value) {
        self.entry(block).definition = Some(value);
    }

    /// The phis inserted since the last reset.
    pub fn inserted_phis(&self) -> &[Inst] {
        &self.phis
    }

    /// How many steps all queries so far have taken, for callers that have a budget.
    pub fn work(&self) -> usize {
        self.work
    }

    /// What the variable holds at the end of a block.
    pub fn value_at_end(&mut self, m: &Module, body: &mut Body, block: Block) -> Value {
        self.entry(block).definition.unwrap_or_else(|| self.value_at_start(m, body, block))
    }

    /// What the variable holds in a block, before any definition that the block has.
    pub fn value_at_start(&mut self, m: &Module, body: &mut Body, block: Block) -> Value {
        if self.entry(block).start.is_none() {
            self.search(m, body, block);
            for _ in 0..MAX_SWEEPS {
                if !self.sweep(m, body) {
                    break;
                }
            }
            self.insert_phis(m, body);
        }
        match self.source_at_start(block) {
            Source::Known(value) => value,
            Source::StartOf(_) => unreachable!("every block that was searched has a value"),
        }
    }

    /// Makes a use take the variable's value. Unless it is a phi's, it counts as before its block's definition.
    pub fn rewrite_use(&mut self, m: &Module, body: &mut Body, one: Use) {
        let block = body.use_block(one);
        let value = match body.opcode(one.user) {
            Opcode::Phi => self.value_at_end(m, body, block),
            _ => self.value_at_start(m, body, block),
        };
        body.set_operand(one.user, one.index, value);
    }

    /// Mends the uses of `original` outside its block, now that the ends of other blocks have `copies` in its stead.
    /// This resets the updater.
    pub fn merge_copies(&mut self, m: &Module, body: &mut Body, original: Inst, copies: &[(Block, Value)]) {
        let home = body.block_of(original);
        let outside: SmallVec<[Use; 8]> = body.uses(original).filter(|&one| body.use_block(one) != home).collect();
        self.reset(body.ty(original), body.name(original));
        if !outside.is_empty() {
            self.define(home, original.into());
            copies.iter().for_each(|&(block, value)| self.define(block, value));
            outside.into_iter().for_each(|one| self.rewrite_use(m, body, one));
        }
    }

    #[inline]
    fn entry(&mut self, block: Block) -> &mut Entry {
        if block.index() >= self.entries.len() {
            self.entries.resize(block.index() + 1, Entry::default());
        }
        let entry = &mut self.entries[block.index()];
        if entry.epoch != self.epoch {
            *entry = Entry { epoch: self.epoch, ..Entry::default() };
        }
        entry
    }

    fn ty(&self) -> Type {
        self.ty.expect("the updater is reset before it is used")
    }

    /// Follows the links from a searched block to their end, and shortens them.
    fn source_at_start(&mut self, block: Block) -> Source {
        let mut source = Source::StartOf(block);
        while let Source::StartOf(link) = source
            && let Some(next) = self.entries[link.index()].start.filter(|&next| next != source)
        {
            source = next;
        }
        let mut cursor = Some(Source::StartOf(block));
        while let Some(Source::StartOf(link)) = cursor.filter(|&link| link != source) {
            cursor = self.entries[link.index()].start.replace(source);
        }
        source
    }

    fn source_at_end(&mut self, block: Block) -> Source {
        self.entries[block.index()].definition.map_or_else(|| self.source_at_start(block), Source::Known)
    }

    /// Goes back from `root` as far as the definitions and what earlier queries settled.
    fn search(&mut self, m: &Module, body: &Body, root: Block) {
        self.entry(root).start = Some(Source::StartOf(root));
        self.stack.push((root, 0));
        while let Some((block, next)) = self.stack.pop() {
            self.work += 1;
            let Some(edge) = body.predecessors(block).get(next) else {
                if !self.settle(m, body, block) {
                    self.open.push(block);
                }
                continue;
            };
            self.stack.push((block, next + 1));
            let entry = self.entry(edge.block);
            if entry.definition.is_none() && entry.start.is_none() {
                entry.start = Some(Source::StartOf(edge.block));
                self.stack.push((edge.block, 0));
            }
        }
    }

    /// Links a block to the one source that all its predecessors have, if they have one.
    fn settle(&mut self, m: &Module, body: &Body, block: Block) -> bool {
        let mut only = None;
        for edge in body.predecessors(block) {
            let source = self.source_at_end(edge.block);
            if source != Source::StartOf(block) && *only.get_or_insert(source) != source {
                return false;
            }
        }
        self.entries[block.index()].start = Some(only.unwrap_or_else(|| Source::Known(m.poison(self.ty()))));
        true
    }

    fn sweep(&mut self, m: &Module, body: &Body) -> bool {
        let mut open = std::mem::take(&mut self.open);
        let count = open.len();
        open.retain(|&block| !self.settle(m, body, block));
        self.open = open;
        self.open.len() < count
    }

    fn insert_phis(&mut self, m: &Module, body: &mut Body) {
        let first_new = self.phis.len();
        while let Some(block) = self.open.pop() {
            let blank = SmallVec::<[Value; 8]>::from_elem(Value::FALSE, body.predecessors(block).len());
            let phi = body.add_phi(block, self.ty(), &blank);
            body.set_name(phi, self.name);
            self.entries[block.index()].start = Some(Source::Known(phi.into()));
            self.phis.push(phi);
        }
        for position in first_new..self.phis.len() {
            let phi = self.phis[position];
            let block = body.block_of(phi);
            for index in 0..body.predecessors(block).len() {
                let value = self.value_at_end(m, body, body.predecessors(block)[index].block);
                body.set_operand(phi, index, value);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::no_phis;

    fn graph(edges: &[(usize, usize)]) -> (Module, Body, SsaUpdater) {
        let (mut body, mut updater) = (Body::new(&[]), SsaUpdater::default());
        for &(from, to) in edges {
            while body.block_count() <= from.max(to) {
                body.add_block();
            }
            body.add_edge(Block::new(from), Block::new(to), no_phis);
        }
        updater.reset(Type::I1, Symbol::EMPTY);
        updater.define(Block::ENTRY, Value::TRUE);
        (Module::new(), body, updater)
    }

    const NESTED_LOOPS: &[(usize, usize)] = &[(0, 1), (1, 2), (2, 3), (3, 2), (3, 4), (1, 4), (4, 5), (5, 1), (5, 6)];

    #[test]
    fn loops_without_definitions_get_no_phis() {
        let (m, mut body, mut updater) = graph(NESTED_LOOPS);
        assert_eq!(updater.value_at_end(&m, &mut body, Block::new(3)), Value::TRUE);
        assert_eq!(updater.inserted_phis(), []);
    }

    #[test]
    fn a_definition_in_the_outer_loop_needs_one_phi() {
        let (m, mut body, mut updater) = graph(NESTED_LOOPS);
        updater.define(Block::new(5), Value::FALSE);
        let value = updater.value_at_start(&m, &mut body, Block::new(5));
        let &[phi] = updater.inserted_phis() else { panic!("{:?}", updater.inserted_phis()) };
        assert_eq!((value, body.block_of(phi)), (phi.into(), Block::new(1)));
        assert_eq!(body.operands(phi), [Value::TRUE, Value::FALSE]);
    }

    #[test]
    fn an_unreachable_cycle_holds_poison() {
        let (m, mut body, mut updater) = graph(&[(1, 2), (2, 1)]);
        assert!(updater.value_at_end(&m, &mut body, Block::new(2)).is_poison());
    }
}
