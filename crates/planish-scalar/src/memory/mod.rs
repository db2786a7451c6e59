//! Memory clean-up: copies that need not be made, stores that nothing reads, and objects that nothing needs.

mod copies;
mod fills;
mod in_place;
mod liveness;
mod objects;
mod stores;

use std::rc::Rc;

pub use fills::merge_fills;
use planish_analysis::{AliasAnalysis, Extent, FunctionView, MemoryLocation};
use planish_ir::{
    Attachments, AttrKind, Block, Body, Dominators, GlobalId, Inst, Intrinsic, Module, Opcode, Type, Value,
};
use planish_pass::FunctionContext;
use rustc_hash::FxHashMap;

use crate::dead_code::erase_with_operands;

/// How many instructions a search back from a copy looks at.
const MAX_DISTANCE: usize = 160;

/// What [`clean_memory`] works on. Objects that are never read go in any case.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum MemoryWork {
    /// `memcpy` and `memmove`.
    Copies,
    /// Writes that nothing reads.
    DeadStores,
    /// Both, in that order.
    All,
}

/// Removes needless copies, stores and objects from a function.
pub fn clean_memory(cx: &mut FunctionContext<'_>, work: MemoryWork) {
    cx.with_scratch(|cx, scratch: &mut Scratch| {
        scratch.survey(cx.view());
        if scratch.objects.is_empty() && scratch.writes.is_empty() {
            return;
        }
        let dominators = (cx.body.last_block() != Block::ENTRY).then(|| cx.analysis::<Dominators>());
        if dominators.as_ref().is_some_and(|tree| tree.preorder().len() != cx.body.blocks().count()) {
            cx.body.delete_unreachable_blocks(cx.module);
        }
        scratch.alias.clear();
        scratch.liveness.reset(cx.body.live_inst_count(), scratch.has_setjmp);
        let mut cleaner = Cleaner { m: cx.module, id: cx.id, body: cx.body, dominators, scratch };
        if work != MemoryWork::DeadStores && cleaner.scratch.has_copies {
            cleaner.clean_copies();
        }
        // A store that nothing reads may be the very overflow that a sanitizer is to find.
        if work != MemoryWork::Copies && !cleaner.view().is_sanitised() {
            cleaner.remove_dead_stores();
        }
        let edges = cleaner.body.cfg_version();
        cleaner.remove_unread_objects();
        if cx.body.cfg_version() != edges {
            cx.body.delete_unreachable_blocks(cx.module);
        }
    });
}

/// The memory that one thread reuses.
#[derive(Default)]
struct Scratch {
    alias: AliasAnalysis,
    liveness: liveness::Liveness,
    /// The allocas and heap allocations.
    objects: Vec<Inst>,
    /// The stores and transfers, in layout order.
    writes: Vec<Inst>,
    /// The other calls that are handed an alloca.
    calls: Vec<Inst>,
    has_copies: bool,
    has_setjmp: bool,
    /// The pointers that are freed.
    freed: Vec<Value>,
    /// For each base pointer, the granules that are written at least once and twice.
    written: FxHashMap<Value, [u64; 2]>,
}

impl Scratch {
    fn survey(&mut self, f: FunctionView<'_>) {
        [&mut self.objects, &mut self.writes, &mut self.calls].into_iter().for_each(Vec::clear);
        self.freed.clear();
        (self.has_copies, self.has_setjmp) = (false, false);
        for inst in f.body.all_insts() {
            match f.body.opcode(inst) {
                Opcode::Alloca => self.objects.push(inst),
                Opcode::Store => self.writes.push(inst),
                Opcode::Call | Opcode::Invoke => self.survey_call(f, inst),
                _ => {}
            }
        }
    }

    fn survey_call(&mut self, f: FunctionView<'_>, call: Inst) {
        let is_alloca = |&operand: &Value| f.body.defined_by(operand, Opcode::Alloca).is_some();
        if let Some(intrinsic) = f.body.intrinsic(f.module, call) {
            self.has_setjmp |= intrinsic == Intrinsic::EhSjljSetjmp;
            let Some(transfer) = f.transfer(call) else { return };
            self.has_copies |= !transfer.is_fill();
            return self.writes.push(call);
        }
        self.has_setjmp |= f.body.call(f.module, call).is_some_and(|call| call.has(AttrKind::ReturnsTwice));
        if f.body.operands(call).iter().any(is_alloca) {
            self.calls.push(call);
        } else if f.body.ty(call) == Type::VOID {
            self.freed.extend(f.freed_pointer(call));
        } else if f.is_heap_allocation(call) {
            self.objects.push(call);
        }
    }
}

struct Cleaner<'a> {
    m: &'a Module,
    id: GlobalId,
    body: &'a mut Body,
    /// A body of one block needs none. Only edges into pads are ever removed, and that last.
    dominators: Option<Rc<Dominators>>,
    scratch: &'a mut Scratch,
}

impl Cleaner<'_> {
    fn view(&self) -> FunctionView<'_> {
        FunctionView::new(self.m, self.id, self.body)
    }

    fn erase(&mut self, inst: Inst) {
        erase_with_operands(self.m, self.body, inst);
    }
}

/// The stretch before `inst` that is searched, latest first.
fn before(body: &Body, inst: Inst) -> impl Iterator<Item = Inst> + Clone {
    body.insts_since_join(inst).take(MAX_DISTANCE)
}

/// All of an object of known size.
fn whole(f: FunctionView<'_>, object: Inst) -> Option<MemoryLocation> {
    Some(f.location(object.into(), Extent::Bytes(f.object_size(object.into())?), Attachments::EMPTY))
}
