//! Which blocks record that they have run, and the code with which they do so.

use planish_ir::{
    Align, Block, Body, Builder, Dominators, Flags, GlobalId, Inst, Intrinsic, MdKind, Module, Odds, Opcode, Predicate,
    Type, Value,
};
use planish_pass::FunctionContext;

use super::tables::Table;
use super::{Coverage, Grain};
use crate::support::{call_distinctly, prologue};

fn is_dead_end(body: &Body, block: Block) -> bool {
    body.opcode(body.first_non_phi(block)) == Opcode::Unreachable
}

/// Gives a block of its own to each edge that is neither the only one out of its source nor into its target.
pub fn split_critical_edges(body: &mut Body) {
    let forks = |&block: &Block| {
        body.successors(block).len() > 1
            && matches!(body.opcode(body.terminator(block)), Opcode::Br | Opcode::Switch | Opcode::Invoke)
    };
    for block in body.blocks().filter(forks).collect::<Vec<_>>() {
        for index in 0..body.successors(block).len() {
            let target = body.successor(block, index);
            if body.predecessors(target).len() > 1 && !body.is_pad(target) && !is_dead_end(body, target) {
                body.split_edge(block, index);
            }
        }
    }
}

/// Whether the records of the blocks before or after this one tell that it has run.
fn is_implied(body: &Body, dominators: &Dominators, block: Block) -> bool {
    let (before, after) = (body.predecessors(block), body.successors(block));
    let is_join = before.len() > 1 && before.iter().all(|edge| body.successors(edge.block).len() == 1);
    is_join || (!after.is_empty() && after.iter().all(|edge| dominators.parent(edge.block) == Some(block)))
}

impl Coverage {
    /// The blocks that record themselves, the entry first.
    pub(super) fn blocks_to_record(&self, body: &Body, dominators: &Dominators) -> Vec<Block> {
        let is_telling = |block| {
            self.grain != Grain::Function
                && dominators.is_reachable(block)
                && body.insertion_point(block).is_some()
                && !is_dead_end(body, block)
                && (self.keeps_implied_blocks || !is_implied(body, dominators, block))
        };
        body.blocks().filter(|&block| block == Block::ENTRY || is_telling(block)).collect()
    }

    pub(super) fn record_blocks(
        &self,
        cx: &mut FunctionContext<'_>,
        blocks: &[Block],
        tables: &[(Table, GlobalId)],
        lowest_stack: Option<GlobalId>,
    ) {
        let lowest_stack = lowest_stack.filter(|_| makes_calls(cx.module, cx.body));
        let places: Vec<Inst> = blocks[1..].iter().filter_map(|&block| cx.body.insertion_point(block)).collect();
        let mut entry = prologue(cx);
        self.record_block(&mut entry, tables, 0);
        lowest_stack.into_iter().for_each(|lowest| note_stack_depth(&mut entry, lowest.into()));
        for (place, index) in places.into_iter().zip(1..) {
            self.record_block(&mut cx.before(place), tables, index);
        }
    }

    fn record_block(&self, builder: &mut Builder<'_>, tables: &[(Table, GlobalId)], index: i64) {
        let one = builder.module.int_of(Type::I8, 1);
        if self.trace_pc {
            call_distinctly(builder, "__sanitizer_cov_trace_pc", &[]);
        }
        for &(table, id) in tables {
            match table {
                Table::Guards => {
                    let guard = builder.offset(Flags::INBOUNDS, id.into(), 4 * index);
                    call_distinctly(builder, "__sanitizer_cov_trace_pc_guard", &[guard]);
                }
                Table::Counters => {
                    let counter = builder.offset(Flags::INBOUNDS, id.into(), index);
                    let old = load_unchecked(builder, Type::I8, counter);
                    let new = builder.binary(Opcode::Add, Flags::empty(), old, one);
                    store_unchecked(builder, new, counter);
                }
                Table::Flags => {
                    // Writing only once keeps threads from fighting over the cache line.
                    let flag = builder.offset(Flags::INBOUNDS, id.into(), index);
                    let old = load_unchecked(builder, Type::I8, flag);
                    let is_new = builder.compare(Predicate::Ne, old, one);
                    builder.if_then(is_new, Odds::Rare, |builder| store_unchecked(builder, one, flag));
                }
                Table::Addresses | Table::ControlFlow => {}
            }
        }
    }
}

fn makes_calls(m: &Module, body: &Body) -> bool {
    body.all_insts().any(|inst| body.call(m, inst).is_some_and(|call| !call.calls_intrinsic()))
}

fn note_stack_depth(builder: &mut Builder<'_>, lowest: Value) {
    let m = builder.module;
    let (pointer, word) = (Type::pointer(m.data_layout().alloca_address_space), m.index_type(Type::PTR));
    let frame = builder.intrinsic(Intrinsic::FrameAddress, &[pointer], &[m.zero(Type::I32)]);
    let frame = builder.cast(Opcode::PtrToInt, frame, word);
    let record = load_unchecked(builder, word, lowest);
    let is_deeper = builder.compare(Predicate::Ult, frame, record);
    builder.if_then(is_deeper, Odds::Rare, |builder| store_unchecked(builder, frame, lowest));
}

fn load_unchecked(builder: &mut Builder<'_>, ty: Type, pointer: Value) -> Value {
    let load = builder.load(ty, pointer, Align::ONE);
    exempt(builder, load);
    load.into()
}

fn store_unchecked(builder: &mut Builder<'_>, value: Value, pointer: Value) {
    let store = builder.store(value, pointer, Align::ONE);
    exempt(builder, store);
}

/// Keeps other sanitizers from checking an access.
fn exempt(builder: &mut Builder<'_>, access: Inst) {
    builder.body.set_attached(builder.module, access, MdKind::NOSANITIZE, builder.module.md_tuple(&[]));
}
