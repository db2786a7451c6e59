//! Instruction selection, in one walk that sees each block after its dominators.
//!
//! Every instruction is selected where it stands. A user may then fold it in by going back to its operands, as an
//! addition does with a product; `machine-dce` removes what that leaves unread.

/// Emits, or finds already emitted, an instruction that computes a word of a width from operands.
macro_rules! op {
    ($selector:expr, $width:expr, $text:literal $(, $operand:expr)* $(,)?) => {{
        let operands = [$(planish_codegen::Operand::from($operand)),*];
        $selector.pure($width, compact_str::format_compact!($text), &operands)
    }};
}

mod address;
mod assembly;
mod atomics;
mod bits;
mod calls;
mod composites;
mod constants;
mod control;
mod conversions;
mod division;
mod floats;
mod frame;
mod integers;
mod intrinsics;
mod memory;
mod nvvm;
mod wide;
mod word;

use std::rc::Rc;

use compact_str::CompactString;
use planish_analysis::{FunctionView, LoopForest};
use planish_codegen::{
    MachineBlock, MachineFunction, MachineInst, Operand, Role, Slot, SourcePosition, StackSharing, block_order,
};
use planish_ir::{Block, Body, Dominators, Inst, Module, Opcode, Operation, SecondaryMap, Type, Value};
use planish_pass::{FunctionContext, PassResult};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::address::Place;
pub(crate) use self::word::{CLASS_NAMES, CLASS_TYPES};
use self::word::{Fill, Word, Words};
use crate::abi::{Signature, is_kernel};
use crate::{Nvptx, layout, unsupported};

type Operands = SmallVec<[Operand; 4]>;

/// The text of a list of consecutive operands.
fn holes(range: std::ops::Range<usize>) -> String {
    Vec::from_iter(range.map(|index| format!("${index}"))).join(", ")
}

pub(crate) fn is_native(target: &Nvptx, function: FunctionView<'_>, inst: Inst) -> bool {
    let (m, body) = (function.module, function.body);
    match body.opcode(inst) {
        Opcode::AtomicRmw => atomics::native_operation(target, m, body.operation(inst)).is_some(),
        Opcode::Call => intrinsics::is_native(target, function, inst),
        _ => false,
    }
}

pub(crate) fn select(target: &Nvptx, cx: &FunctionContext<'_>) -> PassResult<MachineFunction> {
    let (m, body, dominators) = (cx.module, &*cx.body, cx.analysis::<Dominators>());
    let mut function = MachineFunction::new(cx.id);
    let mut blocks = SecondaryMap::new();
    let order = block_order(&dominators, &cx.analysis::<LoopForest>());
    for &block in &order {
        blocks[block] = vec![function.blocks.push(Vec::new())];
    }
    let denormals =
        m.string_attr(cx.attributes(), "denormal-fp-math-f32").or(m.string_attr(cx.attributes(), "denormal-fp-math"));
    let mut selector = Selector {
        target,
        m,
        body,
        view: FunctionView::new(m, cx.id, body),
        dominators,
        sharing: cx.analysis::<StackSharing>(),
        signature: Signature::of(m, m.global(cx.id))?,
        is_kernel: is_kernel(m.global(cx.id)),
        flushes_denormals: denormals.is_some_and(|mode| m.bytes(mode).starts_with(b"preserve-sign")),
        current: blocks[Block::ENTRY][0],
        function,
        blocks,
        block: Block::ENTRY,
        is_in_header: false,
        position: None,
        values: SecondaryMap::with_capacity(body.inst_count()),
        places: FxHashMap::default(),
        slots: FxHashMap::default(),
        phi_inputs: FxHashMap::default(),
        computed: FxHashMap::default(),
        expressions: FxHashMap::default(),
        alias_depth: 0,
        next_label: 0,
    };
    selector.receive_parameters()?;
    order.iter().try_for_each(|&block| selector.select_block(block))?;
    selector.function.layout = order.iter().flat_map(|&block| &selector.blocks[block]).copied().collect();
    Ok(selector.function)
}

struct Selector<'a> {
    target: &'a Nvptx,
    m: &'a Module,
    body: &'a Body,
    view: FunctionView<'a>,
    dominators: Rc<Dominators>,
    sharing: Rc<StackSharing>,
    signature: Signature,
    is_kernel: bool,
    flushes_denormals: bool,

    function: MachineFunction,
    /// The machine blocks of each block. Only a `switch` needs more than one.
    blocks: SecondaryMap<Block, Vec<MachineBlock>>,
    block: Block,
    is_in_header: bool,
    current: MachineBlock,
    position: Option<SourcePosition>,

    values: SecondaryMap<Inst, Words>,
    /// What is known of pointers beyond their values.
    places: FxHashMap<Inst, Place>,
    slots: FxHashMap<Inst, Slot>,
    /// The registers in which a phi's predecessors leave its value.
    phi_inputs: FxHashMap<Inst, Words>,
    /// The latest result of each pure instruction, and where it is.
    computed: FxHashMap<(CompactString, Operands), (Word, Block)>,
    expressions: FxHashMap<(Value, MachineBlock), Words>,
    /// How many aliases are being looked through.
    alias_depth: usize,
    next_label: usize,
}

impl Selector<'_> {
    fn select_block(&mut self, block: Block) -> PassResult {
        (self.block, self.current) = (block, self.blocks[block][0]);
        self.mark_loop_header();
        for inst in self.body.insts(block) {
            self.position = self.position_of(inst);
            self.values[inst] = self.select_inst(inst)?;
        }
        Ok(())
    }

    fn select_inst(&mut self, inst: Inst) -> PassResult<Words> {
        let (operation, operands) = (self.body.operation(inst), self.body.operands(inst));
        match operation.opcode {
            opcode if opcode.is_terminator() => self.terminator(inst).map(|()| Words::new()),
            Opcode::Phi => self.phi(inst),
            Opcode::Alloca => self.alloca(inst),
            Opcode::GetElementPtr | Opcode::AddrSpaceCast if operation.ty.is_pointer() => {
                let place = self.derived_place(operation, operands)?;
                self.define_pointer(inst, place)
            }
            Opcode::Load => self.load(inst),
            Opcode::Store => self.store(inst).map(|()| Words::new()),
            Opcode::Fence => self.fence(operation.access()).map(|()| Words::new()),
            Opcode::CmpXchg => self.compare_exchange(operation, operands),
            Opcode::AtomicRmw => self.read_modify_write(operation, operands),
            Opcode::Call => self.call(inst),
            Opcode::VaArg => self.next_variadic_argument(operation.ty, operands[0]),
            _ => self.compute(operation, operands),
        }
    }

    /// An operation whose result depends on its operands alone, be it an instruction or a constant expression.
    fn compute(&mut self, operation: Operation, operands: &[Value]) -> PassResult<Words> {
        use Opcode::*;
        match operation.opcode {
            FAdd | FSub | FMul | FDiv | FRem | FNeg => self.float_arithmetic(operation, operands),
            opcode if opcode.is_binary() => self.integer_arithmetic(operation, operands[0], operands[1]),
            ICmp => self
                .lanewise(operands, |this, lanes| Ok(this.compare(operation.predicate(), lanes[0], lanes[1]).into())),
            FCmp => self.float_comparison(operation.predicate(), operands),
            opcode if opcode.is_cast() => self.convert(operation, operands[0]),
            Freeze => self.words(operands[0]),
            Select => self.choice(operation.ty, operands),
            GetElementPtr => self.element_addresses(operation, operands),
            ExtractElement | InsertElement | ShuffleVector | ExtractValue | InsertValue => {
                self.rearrange(operation, operands)
            }
            opcode => Err(unsupported(format_args!("the instruction '{}'", opcode.name()))),
        }
    }

    fn position_of(&self, inst: Inst) -> Option<SourcePosition> {
        let location = self.body.locations()[self.body.location(inst)?];
        let scope = self.m.node(location.scope)?;
        let file = scope.operand(scope.kind.position("file")?);
        (file.is_node() && location.line > 0).then_some(SourcePosition {
            file,
            line: location.line,
            column: location.column,
        })
    }

    fn type_of(&self, value: Value) -> Type {
        self.body.type_of(self.m, value)
    }

    fn words(&mut self, value: Value) -> PassResult<Words> {
        match value.as_inst() {
            Some(inst) => Ok(self.values[inst].clone()),
            None => self.constant(value),
        }
    }

    /// A scalar, cut down to its lowest word if it has several.
    fn word(&mut self, value: Value) -> PassResult<Word> {
        let first = self.words(value)?.first().copied();
        first.ok_or_else(|| layout::unsupported_type(self.m, self.type_of(value)))
    }

    /// Applies an operation to each lane of its operands. A scalar among vectors is the same for all lanes.
    fn lanewise(
        &mut self,
        operands: &[Value],
        mut apply: impl FnMut(&mut Self, &[&[Word]]) -> PassResult<Words>,
    ) -> PassResult<Words> {
        let mut inputs = SmallVec::<[(Words, usize); 3]>::new();
        for &operand in operands {
            let ty = self.type_of(operand);
            let lanes = if ty.is_vector() { self.m.element_count(ty).unwrap_or(1) as usize } else { 1 };
            inputs.push((self.words(operand)?, lanes));
        }
        let mut result = Words::new();
        for lane in 0..inputs.iter().map(|input| input.1).max().unwrap_or(0) {
            let slices = SmallVec::<[&[Word]; 3]>::from_iter(inputs.iter().map(|(words, lanes)| {
                let length = words.len() / lanes;
                &words[lane % lanes * length..][..length]
            }));
            result.extend(apply(self, &slices)?);
        }
        Ok(result)
    }

    /// Fails unless the instructions of this processor and PTX version may be used, and records that they are.
    fn require(&mut self, construct: impl std::fmt::Display, sm: u32, version: u32) -> PassResult {
        self.function.needed_version = self.function.needed_version.max(self.target.require(construct, sm, version)?);
        Ok(())
    }

    fn emit(&mut self, role: Role, text: impl Into<CompactString>, operands: &[Operand]) -> &mut MachineInst {
        let inst = MachineInst { position: self.position, ..MachineInst::new(role, text, operands) };
        self.function.blocks[self.current].push_mut(inst)
    }

    /// A word in a register of its own, which nothing has written yet.
    fn fresh(&mut self, width: u32) -> Word {
        Word::in_register(self.function.registers.push(word::class_of(width)), width)
    }

    /// Emits an instruction whose first operand is its result.
    fn define(&mut self, role: Role, width: u32, text: impl Into<CompactString>, operands: &[Operand]) -> Word {
        let result = self.fresh(width);
        self.emit(role, text, &[result.def()]).operands.extend_from_slice(operands);
        result
    }

    /// The same for a pure instruction, unless a dominating one has computed the result already.
    fn pure(&mut self, width: u32, text: CompactString, operands: &[Operand]) -> Word {
        let key = (text, Operands::from_slice(operands));
        if let Some(&(known, block)) = self.computed.get(&key)
            && self.dominators.dominates(block, self.block)
        {
            return known.with_width(width, Fill::Junk);
        }
        let result = self.define(Role::Value, width, key.0.clone(), operands);
        // The later machine blocks of a `switch` dominate only some of its successors.
        if self.current == self.blocks[self.block][0] {
            self.computed.insert(key, (result, self.block));
        }
        result
    }
}
