//! The machine IR: blocks of target instructions on virtual registers.
//!
//! It has no phis, so a register may be written in several places. An instruction is its assembly text with numbered
//! holes, and flat operands that say what it reads and writes, so general passes need no table of opcodes.

mod branches;
mod dead_code;
mod frame;
mod text;

use compact_str::CompactString;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
pub use frame::{Frame, FrameObject, GcRoot, Slot};
use planish_ir::{GlobalId, Md};
use smallvec::SmallVec;

/// A virtual register of one function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Register(u32);
entity_impl!(Register, "register");

/// A kind of register, as the target numbers them.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct RegisterClass(pub u8);

/// A block of one function's machine code.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MachineBlock(u32);
entity_impl!(MachineBlock, "block");

/// What fills one hole of an instruction.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Operand {
    /// A register that is written.
    Def(Register),
    /// A register that is read.
    Use(Register),
    /// An integer.
    Int(i64),
    /// The bits of a `float`.
    Float(u32),
    /// The bits of a `double`.
    Double(u64),
    /// The symbol of a global.
    Global(GlobalId),
    /// The offset of an object within the frame.
    Slot(Slot),
    /// The label of a block.
    Block(MachineBlock),
    /// A symbol of the target's own making: its kind, as the target numbers them, and which of that kind.
    Private(u8, u32),
}

/// How an instruction may be treated.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Role {
    /// It only writes its registers, and can go if nothing reads them.
    Value,
    /// It does more, or is a directive, and must stay where it is.
    Effect,
    /// It goes to the block that is its only operand.
    Jump,
}

/// The condition under which an instruction runs.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Guard {
    /// The register that is tested.
    pub register: Register,
    /// What it must hold.
    pub expected: bool,
}

/// Where in the source an instruction comes from.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs)]
pub struct SourcePosition {
    /// A `DIFile`.
    pub file: Md,
    pub line: u32,
    pub column: u16,
}

/// One instruction or directive.
#[derive(Clone, Debug)]
pub struct MachineInst {
    /// A bare mnemonic, which the operands follow in order, or text with a space in it. There `$N` or `${N}` stands for
    /// operand N, and `$$` for a dollar sign.
    pub text: CompactString,
    /// The operands.
    pub operands: SmallVec<[Operand; 4]>,
    /// How it may be treated.
    pub role: Role,
    /// Its condition, if it has one.
    pub guard: Option<Guard>,
    /// Its source, if that is known.
    pub position: Option<SourcePosition>,
}

impl MachineInst {
    /// An instruction with no guard or position.
    pub fn new(role: Role, text: impl Into<CompactString>, operands: &[Operand]) -> MachineInst {
        MachineInst { text: text.into(), operands: SmallVec::from_slice(operands), role, guard: None, position: None }
    }

    /// The first word of the text.
    pub fn mnemonic(&self) -> &str {
        self.text.split_whitespace().next().unwrap_or_default()
    }

    /// The registers that it writes.
    pub fn defs(&self) -> impl Iterator<Item = Register> + '_ {
        self.operands.iter().filter_map(|operand| if let Operand::Def(it) = *operand { Some(it) } else { None })
    }

    /// The registers that it reads, its guard's too.
    pub fn uses(&self) -> impl Iterator<Item = Register> + '_ {
        let used = |operand: &Operand| if let Operand::Use(it) = *operand { Some(it) } else { None };
        self.operands.iter().filter_map(used).chain(self.guard.map(|guard| guard.register))
    }

    /// The blocks that it names.
    pub fn blocks(&self) -> impl Iterator<Item = MachineBlock> + '_ {
        self.operands.iter().filter_map(|operand| if let Operand::Block(it) = *operand { Some(it) } else { None })
    }

    /// Where it goes, if it is a jump.
    pub fn destination(&self) -> Option<MachineBlock> {
        match (self.role, &self.operands[..]) {
            (Role::Jump, &[Operand::Block(block)]) => Some(block),
            _ => None,
        }
    }
}

/// The machine code of one function.
#[derive(Clone, Debug)]
pub struct MachineFunction {
    /// The function.
    pub id: GlobalId,
    /// The instructions of each block.
    pub blocks: PrimaryMap<MachineBlock, Vec<MachineInst>>,
    /// The blocks that are written, in order, the entry first. Control falls from the end of one into the next.
    pub layout: Vec<MachineBlock>,
    /// The class of each register that has been made, in use or not.
    pub registers: PrimaryMap<Register, RegisterClass>,
    /// What the function keeps on its stack.
    pub frame: Frame,
    /// The oldest version of the instruction set, as the target numbers them, that has all the instructions.
    pub needed_version: u32,
}

impl MachineFunction {
    /// A function with no blocks.
    pub fn new(id: GlobalId) -> MachineFunction {
        let (blocks, registers) = (PrimaryMap::new(), PrimaryMap::new());
        MachineFunction { id, blocks, layout: Vec::new(), registers, frame: Frame::default(), needed_version: 0 }
    }

    /// All instructions, in the order of the layout.
    pub fn insts(&self) -> impl Iterator<Item = &MachineInst> {
        self.layout.iter().flat_map(|&block| &self.blocks[block])
    }

    /// The registers that instructions mention, each once, in the order of mention.
    pub fn used_registers(&self) -> Vec<Register> {
        let mut is_seen = SecondaryMap::<Register, bool>::with_capacity(self.registers.len());
        let mentions = self.insts().flat_map(|inst| inst.defs().chain(inst.uses()));
        mentions.filter(|&register| !std::mem::replace(&mut is_seen[register], true)).collect()
    }
}
