//! A function's body: dense arenas of instructions, operands and blocks, with no link to any other body.

mod bypass;
mod cfg;
mod copy;
mod debug;
mod edit;
mod load;
mod location;
mod redundant_records;
mod restructure;
mod salvage;
mod shorthand;
mod uses;

pub use cfg::{Edge, no_phis, same_as};
pub use copy::Appended;
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, entity_impl};
pub use debug::{DebugRecord, RecordKind};
pub use load::{BodyLoader, PhiMismatch};
pub use location::{Location, LocationId};
use smallvec::SmallVec;
pub use uses::Use;

use crate::{Attachments, Flags, Md, MdKind, Module, Opcode, Operation, Symbol, Type, Value};

/// An instruction or argument of one body. Ids are handed out in rising order and are not reused.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Inst(u32);
entity_impl!(Inst, "inst");

/// A basic block of one body.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(u32);
entity_impl!(Block, "block");

impl Block {
    /// The first block of every body.
    pub const ENTRY: Block = Block(0);
}

/// How a `blockaddress` names a block: any number that is unique within the function.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Label(pub u32);

#[derive(Clone, Copy)]
struct InstData {
    operation: Operation,
    first_operand: u32,
    operand_count: u32,
    first_use: PackedOption<uses::Slot>,
    /// None once the instruction is erased.
    block: PackedOption<Block>,
    prev: PackedOption<Inst>,
    next: PackedOption<Inst>,
    /// Rises along the block.
    order: u32,
    attachments: Attachments,
    name: Symbol,
}

#[derive(Clone, Default)]
struct BlockData {
    first: PackedOption<Inst>,
    last: PackedOption<Inst>,
    prev: PackedOption<Block>,
    next: PackedOption<Block>,
    predecessors: SmallVec<[Edge; 2]>,
    successors: SmallVec<[Edge; 2]>,
    name: Symbol,
    label: Option<Label>,
    is_placed: bool,
    /// See [`Body::is_block_settled`].
    is_settled: bool,
}

/// The code of one function.
///
/// Edges live in the blocks, not among the operands, and operand `i` of a phi belongs to predecessor `i` of its block.
/// Every edit keeps that so, and keeps the use lists right.
#[derive(Clone)]
pub struct Body {
    /// The personality routine for exceptions.
    pub personality: Option<Value>,
    insts: PrimaryMap<Inst, InstData>,
    operands: Vec<Value>,
    links: Vec<uses::Link>,
    blocks: PrimaryMap<Block, BlockData>,
    last_block: Block,
    argument_count: u32,
    live_inst_count: u32,
    version: u64,
    cfg_version: u64,
    debug: debug::DebugInfo,
    written_phi_order: load::WrittenPhiOrder,
    /// With the version that they were found at.
    pub(crate) mentions: Option<(u64, crate::Mentions)>,
    pub(crate) callee_facts: crate::call::CalleeFacts,
}

impl Body {
    /// A body with these arguments and an empty entry block.
    pub fn new(parameters: &[Type]) -> Body {
        let mut body = Body {
            personality: None,
            insts: PrimaryMap::new(),
            operands: Vec::new(),
            links: Vec::new(),
            blocks: PrimaryMap::from_iter([BlockData { is_placed: true, ..BlockData::default() }]),
            last_block: Block::ENTRY,
            argument_count: parameters.len() as u32,
            live_inst_count: 0,
            version: 0,
            cfg_version: 0,
            debug: Default::default(),
            written_phi_order: Default::default(),
            mentions: None,
            callee_facts: Default::default(),
        };
        for &ty in parameters {
            let argument = body.create(Operation::new(Opcode::Argument, ty), &[]);
            body.insts[argument].block = Block::ENTRY.into();
        }
        body
    }

    /// A number that every edit raises.
    #[inline]
    pub fn version(&self) -> u64 {
        self.version + self.cfg_version
    }

    /// A number that every edit to the blocks or edges raises.
    #[inline]
    pub fn cfg_version(&self) -> u64 {
        self.cfg_version
    }

    /// A size for tables indexed by [`Inst`]. Instructions made from now on have at least this id.
    #[inline]
    pub fn inst_count(&self) -> usize {
        self.insts.len()
    }

    /// A size for tables indexed by [`Block`].
    #[inline]
    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// The number of instructions that are in a block.
    #[inline]
    pub fn live_inst_count(&self) -> usize {
        self.live_inst_count as usize
    }

    /// The arguments. The id of each is its position.
    #[inline]
    pub fn arguments(&self) -> impl ExactSizeIterator<Item = Inst> + Clone + use<> {
        (0..self.argument_count).map(Inst)
    }

    /// The position of an argument.
    #[inline]
    pub fn argument_index(&self, value: impl Into<Value>) -> Option<usize> {
        value.into().as_inst().filter(|inst| inst.0 < self.argument_count).map(|inst| inst.0 as usize)
    }

    /// The blocks in layout order, the entry first.
    #[inline]
    pub fn blocks(&self) -> impl Iterator<Item = Block> + Clone + '_ {
        std::iter::successors(Some(Block::ENTRY), |&block| self.next_block(block))
    }

    /// The block after this one in the layout.
    #[inline]
    pub fn next_block(&self, block: Block) -> Option<Block> {
        self.blocks[block].next.expand()
    }

    /// The block before this one in the layout.
    #[inline]
    pub fn prev_block(&self, block: Block) -> Option<Block> {
        self.blocks[block].prev.expand()
    }

    /// The last block of the layout.
    #[inline]
    pub fn last_block(&self) -> Block {
        self.last_block
    }

    /// Whether the block has not been deleted.
    #[inline]
    pub fn is_block_live(&self, block: Block) -> bool {
        self.blocks[block].is_placed
    }

    /// Whether a block's instructions and the edges into it are as they were at [`Body::settle_blocks`].
    #[inline]
    pub fn is_block_settled(&self, block: Block) -> bool {
        self.blocks[block].is_settled
    }

    /// Starts to note afresh which blocks are edited. The simplifier does so when it is done.
    pub fn settle_blocks(&mut self) {
        self.blocks.values_mut().for_each(|data| data.is_settled = true);
    }

    /// Has the block of an instruction, if it is in one, count as edited.
    #[inline]
    pub fn unsettle(&mut self, inst: Inst) {
        if let Some(block) = self.insts[inst].block.expand() {
            self.blocks[block].is_settled = false;
        }
    }

    /// A block's name.
    #[inline]
    pub fn block_name(&self, block: Block) -> Symbol {
        self.blocks[block].name
    }

    /// The label of a block whose address is taken. Such a block is never deleted or merged away.
    #[inline]
    pub fn label(&self, block: Block) -> Option<Label> {
        self.blocks[block].label
    }

    /// The instructions of a block.
    #[inline]
    pub fn insts(&self, block: Block) -> impl Iterator<Item = Inst> + Clone + '_ {
        std::iter::successors(self.first_inst(block), |&inst| self.next_inst(inst))
    }

    /// The instructions of a block, last first.
    #[inline]
    pub fn insts_reversed(&self, block: Block) -> impl Iterator<Item = Inst> + Clone + '_ {
        std::iter::successors(self.last_inst(block), |&inst| self.prev_inst(inst))
    }

    /// The instructions of all blocks, in layout order.
    #[inline]
    pub fn all_insts(&self) -> impl Iterator<Item = Inst> + Clone + '_ {
        let next =
            |&inst: &Inst| self.next_inst(inst).or_else(|| self.first_inst_from(self.next_block(self.block_of(inst))?));
        std::iter::successors(self.first_inst_from(Block::ENTRY), next)
    }

    /// The first instruction in the layout from the start of a block on. Blocks may be empty while they are built.
    fn first_inst_from(&self, block: Block) -> Option<Inst> {
        std::iter::successors(Some(block), |&block| self.next_block(block)).find_map(|block| self.first_inst(block))
    }

    /// The phis at the start of a block.
    #[inline]
    pub fn phis(&self, block: Block) -> impl Iterator<Item = Inst> + Clone + '_ {
        self.insts(block).take_while(|&inst| self.opcode(inst) == Opcode::Phi)
    }

    /// The first instruction of a block.
    #[inline]
    pub fn first_inst(&self, block: Block) -> Option<Inst> {
        self.blocks[block].first.expand()
    }

    /// The last instruction of a block.
    #[inline]
    pub fn last_inst(&self, block: Block) -> Option<Inst> {
        self.blocks[block].last.expand()
    }

    /// The terminator of a complete block.
    #[inline]
    pub fn terminator(&self, block: Block) -> Inst {
        self.last_inst(block).expect("a complete block has a terminator")
    }

    /// The first instruction of a complete block that is not a phi.
    #[inline]
    pub fn first_non_phi(&self, block: Block) -> Inst {
        self.insts(block).find(|&inst| self.opcode(inst) != Opcode::Phi).expect("a complete block has a terminator")
    }

    /// The first instruction before which ordinary ones may go. A block that is only a `catchswitch` has none.
    pub fn insertion_point(&self, block: Block) -> Option<Inst> {
        let first = self.first_non_phi(block);
        if self.opcode(first).is_pad() { self.next_inst(first) } else { Some(first) }
    }

    /// Whether exceptions arrive in this block.
    pub fn is_pad(&self, block: Block) -> bool {
        self.opcode(self.first_non_phi(block)).is_pad()
    }

    /// The instruction after this one in its block.
    #[inline]
    pub fn next_inst(&self, inst: Inst) -> Option<Inst> {
        self.insts[inst].next.expand()
    }

    /// The instruction before this one in its block.
    #[inline]
    pub fn prev_inst(&self, inst: Inst) -> Option<Inst> {
        self.insts[inst].prev.expand()
    }

    /// Whether the instruction is in a block, or is an argument.
    #[inline]
    pub fn is_live(&self, inst: Inst) -> bool {
        self.insts[inst].block.is_some()
    }

    /// The block of a live instruction. Arguments are in the entry block.
    #[inline]
    pub fn block_of(&self, inst: Inst) -> Block {
        self.insts[inst].block.expect("the instruction is in a block")
    }

    /// Whether `first` is before `second`, which is in the same block. Takes constant time.
    #[inline]
    pub fn comes_before(&self, first: Inst, second: Inst) -> bool {
        debug_assert_eq!(self.insts[first].block, self.insts[second].block);
        self.insts[first].order < self.insts[second].order
    }

    /// What an instruction does.
    #[inline]
    pub fn operation(&self, inst: Inst) -> Operation {
        self.insts[inst].operation
    }

    /// An instruction's opcode.
    #[inline]
    pub fn opcode(&self, inst: Inst) -> Opcode {
        self.insts[inst].operation.opcode
    }

    /// An instruction's flags.
    #[inline]
    pub fn flags(&self, inst: Inst) -> Flags {
        self.insts[inst].operation.flags
    }

    /// The type of an instruction's result.
    #[inline]
    pub fn ty(&self, inst: Inst) -> Type {
        self.insts[inst].operation.ty
    }

    /// The type of any value.
    #[inline]
    pub fn type_of(&self, m: &Module, value: Value) -> Type {
        value.as_inst().map_or_else(|| m.constant_type(value), |inst| self.ty(inst))
    }

    /// The instruction that `value` is, if it has this opcode.
    #[inline]
    pub fn defined_by(&self, value: Value, opcode: Opcode) -> Option<Inst> {
        value.as_inst().filter(|&inst| self.opcode(inst) == opcode)
    }

    /// An instruction's operands, as [`Opcode`] lists them.
    #[inline]
    pub fn operands(&self, inst: Inst) -> &[Value] {
        let data = &self.insts[inst];
        &self.operands[data.first_operand as usize..][..data.operand_count as usize]
    }

    /// One operand.
    #[inline]
    pub fn operand(&self, inst: Inst, index: usize) -> Value {
        let data = &self.insts[inst];
        debug_assert!(index < data.operand_count as usize);
        self.operands[data.first_operand as usize + index]
    }

    /// The name of an instruction or argument. Names may repeat; writers make them unique.
    #[inline]
    pub fn name(&self, inst: Inst) -> Symbol {
        self.insts[inst].name
    }

    /// The metadata attached to an instruction, its debug location aside.
    #[inline]
    pub fn attachments(&self, inst: Inst) -> Attachments {
        self.insts[inst].attachments
    }

    /// The node attached to an instruction under one kind.
    #[inline]
    pub fn attached(&self, m: &Module, inst: Inst, kind: MdKind) -> Option<Md> {
        m.find_attached(self.attachments(inst), kind)
    }
}

#[test]
fn instructions_stay_small() {
    assert_eq!((size_of::<InstData>(), size_of::<Option<Value>>()), (48, 4));
}
