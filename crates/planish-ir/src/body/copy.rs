//! Copying whole bodies: compaction, and the copy that inlining starts from.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};

use super::uses::Link;
use super::{Block, BlockData, Body, Edge, Inst, InstData, LocationId};
use crate::{Module, Type, Value};

/// Where [`Body::append_body`] put its copies. Each kind has consecutive ids, in layout order.
#[derive(Clone, Debug)]
pub struct Appended {
    insts: std::ops::Range<usize>,
    blocks: std::ops::Range<usize>,
    locations: std::ops::Range<usize>,
}

impl Appended {
    /// The copy of the entry block.
    pub fn entry(&self) -> Block {
        Block::new(self.blocks.start)
    }

    /// The new instructions.
    pub fn insts(&self) -> impl DoubleEndedIterator<Item = Inst> + use<> {
        self.insts.clone().map(Inst::new)
    }

    /// The new blocks.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + use<> {
        self.blocks.clone().map(Block::new)
    }

    /// The new locations.
    pub fn locations(&self) -> impl Iterator<Item = LocationId> + use<> {
        self.locations.clone().map(LocationId::new)
    }
}

/// The ids that the copies of a body's parts have.
struct Renumbering {
    values: Vec<Value>,
    blocks: Vec<Block>,
}

impl Renumbering {
    #[inline]
    fn value(&self, value: Value) -> Value {
        value.as_inst().map_or(value, |inst| self.values[inst.index()])
    }

    fn edge(&self, edge: &Edge) -> Edge {
        Edge { block: self.blocks[edge.block.index()], index: edge.index }
    }
}

impl Body {
    pub(super) fn reserve(&mut self, insts: usize, operands: usize, blocks: usize) {
        self.insts.reserve(insts);
        self.operands.reserve(operands);
        self.links.reserve(operands);
        self.blocks.reserve(blocks);
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.insts.shrink_to_fit();
        self.operands.shrink_to_fit();
        self.links.shrink_to_fit();
        self.blocks.shrink_to_fit();
    }

    /// Frees what erased instructions and blocks hold, and renumbers the rest in layout order. Every id of this body,
    /// but for those of its arguments, is void afterwards.
    pub fn compact(&mut self, m: &Module) {
        let arguments: Vec<Value> = self.arguments().map(Value::from).collect();
        let parameters: Vec<Type> = self.arguments().map(|argument| self.ty(argument)).collect();
        self.reshape_arguments(m, &parameters, &arguments);
    }

    /// Compacts the body and gives it other parameters. `replacements` has, for each old argument, a constant or a new
    /// argument.
    pub fn reshape_arguments(&mut self, m: &Module, parameters: &[Type], replacements: &[Value]) {
        self.settle_records(m);
        let mut fresh = Body::new(parameters);
        fresh.blocks.clear();
        fresh.insts.reserve_exact(self.live_inst_count());
        for (old, new) in self.arguments().zip(replacements) {
            new.as_inst().inspect(|&new| fresh.set_name(new, self.name(old)));
        }
        fresh.last_block = fresh.copy_from(self, replacements).blocks().next_back().unwrap_or(Block::ENTRY);
        (fresh.version, fresh.cfg_version) = (self.version, self.cfg_version + 1);
        (fresh.personality, fresh.callee_facts) = (self.personality, std::mem::take(&mut self.callee_facts));
        *self = fresh;
    }

    /// Copies all of `source`, whose debug records are settled, into the layout after `prev`, with `arguments` for its
    /// arguments. Nothing leads to the copy yet, and its `ret`s, metadata and locations are as they were.
    pub fn append_body(&mut self, source: &Body, arguments: &[Value], prev: Block) -> Appended {
        let appended = self.copy_from(source, arguments);
        let (first, last) = (appended.entry(), Block::new(appended.blocks.end - 1));
        let next = std::mem::replace(&mut self.blocks[prev].next, first.into());
        (self.blocks[first].prev, self.blocks[last].next) = (prev.into(), next);
        match next.expand() {
            Some(next) => self.blocks[next].prev = last.into(),
            None => self.last_block = last,
        }
        self.cfg_version += 1;
        appended
    }

    fn copy_from(&mut self, source: &Body, arguments: &[Value]) -> Appended {
        let (first_inst, first_block, first_slot) = (self.insts.len(), self.blocks.len(), self.operands.len());
        let mut map = Renumbering { values: arguments.to_vec(), blocks: vec![Block::ENTRY; source.block_count()] };
        map.values.resize(source.inst_count(), Value::FALSE);
        let (mut insts, mut operands, mut blocks) = (0, 0, 0);
        for block in source.blocks() {
            map.blocks[block.index()] = Block::new(first_block + blocks);
            blocks += 1;
            for inst in source.insts(block) {
                map.values[inst.index()] = Inst::new(first_inst + insts).into();
                (insts, operands) = (insts + 1, operands + source.insts[inst].operand_count as usize);
            }
        }
        self.reserve(insts, operands, blocks);
        source.blocks().for_each(|block| self.copy_block(source, block, &map));
        (first_slot..self.operands.len()).for_each(|slot| self.link(slot));
        self.live_inst_count += source.live_inst_count;

        let first_location = self.locations().len();
        if !source.locations().is_empty() || source.has_records() {
            self.copy_debug_info(source, first_inst, &map);
        }
        Appended {
            insts: first_inst..self.insts.len(),
            blocks: first_block..self.blocks.len(),
            locations: first_location..self.locations().len(),
        }
    }

    fn copy_block(&mut self, source: &Body, block: Block, map: &Renumbering) {
        let (copy, first) = (self.blocks.next_key(), self.insts.next_key());
        let mut prev = PackedOption::default();
        for inst in source.insts(block) {
            let (data, user) = (source.insts[inst], self.insts.next_key());
            self.insts.push(InstData {
                first_operand: self.operands.len() as u32,
                first_use: None.into(),
                block: copy.into(),
                prev: std::mem::replace(&mut prev, user.into()),
                next: data.next.map(|_| Inst::new(user.index() + 1)).into(),
                ..data
            });
            self.operands.extend(source.operands(inst).iter().map(|&operand| map.value(operand)));
            self.links.resize(self.operands.len(), Link { user, prev: None.into(), next: None.into() });
        }
        let data = &source.blocks[block];
        self.blocks.push(BlockData {
            first: prev.map(|_| first).into(),
            last: prev,
            prev: data.prev.map(|block| map.blocks[block.index()]).into(),
            next: data.next.map(|block| map.blocks[block.index()]).into(),
            predecessors: data.predecessors.iter().map(|edge| map.edge(edge)).collect(),
            successors: data.successors.iter().map(|edge| map.edge(edge)).collect(),
            ..*data
        });
    }

    /// Copies the records, and the locations that are still in use.
    fn copy_debug_info(&mut self, source: &Body, first_inst: usize, map: &Renumbering) {
        let mut copies = SecondaryMap::<LocationId, PackedOption<LocationId>>::with_capacity(source.locations().len());
        let mut copy_location = |body: &mut Body, old: LocationId| {
            copies[old].expand().unwrap_or_else(|| {
                let new = body.add_location(source.locations()[old]);
                copies[old] = new.into();
                new
            })
        };
        for (inst, copy) in source.all_insts().zip((first_inst..).map(Inst::new)) {
            let location = source.location(inst).map(|old| copy_location(self, old));
            self.set_location(copy, location);
            for mut record in source.records(inst).cloned() {
                record.location = record.location.map(|old| copy_location(self, old));
                record.values_mut().for_each(|value| *value = map.value(*value));
                self.add_record(copy, record);
            }
        }
    }
}
