//! Invokes that need no handler, and handlers that do nothing.

use planish_ir::{Attr, AttrKind, Block, Body, Edge, Inst, Intrinsic, Module, Opcode, Position, Value};
use smallvec::SmallVec;

use super::Cleaner;
use super::edges::is_dead_end;
use crate::dead_code::erase_if_dead;

/// How many blocks and instructions an empty handler may stretch over.
const MAX_HANDLER_BLOCKS: usize = 6;
const MAX_HANDLER_INSTS: usize = 48;

/// The personalities that catch hardware faults, which even a `nounwind` callee can raise.
const ASYNCHRONOUS_PERSONALITIES: [&[u8]; 3] = [b"__C_specific_handler", b"_except_handler3", b"_except_handler4"];

/// What `value` is for whoever has come along `path`.
fn origin(body: &Body, mut value: Value, path: &[Edge]) -> Value {
    for edge in path.iter().rev() {
        if let Some(phi) = body.defined_by(value, Opcode::Phi).filter(|&phi| body.block_of(phi) == edge.block) {
            value = body.operand(phi, edge.index as usize);
        }
    }
    value
}

/// Whether `value` is what `pad` gave, perhaps taken apart and put together again.
fn is_exception_of(m: &Module, body: &Body, value: Value, pad: Inst, path: &[Edge]) -> bool {
    let operands = |value, opcode| body.defined_by(origin(body, value, path), opcode).map(|inst| body.operands(inst));
    let without_field = |value, field| {
        let &[rest, part, index] = operands(value, Opcode::InsertValue)? else { return None };
        let &[whole, source_index] = operands(part, Opcode::ExtractValue)? else { return None };
        (origin(body, whole, path) == pad && [index, source_index] == [m.field_index(field); 2]).then_some(rest)
    };
    let is_pair = body.type_of(m, value) == body.ty(pad) && m.element_count(body.ty(pad)) == Some(2);
    origin(body, value, path) == pad
        || (is_pair && without_field(value, 1).and_then(|rest| without_field(rest, 0)).is_some())
}

/// Whether all that follows a pad is that its exception goes on to the caller.
fn only_passes_on(m: &Module, body: &Body, pad: Inst) -> bool {
    let (mut inst, mut path) = (pad, SmallVec::<[Edge; MAX_HANDLER_BLOCKS]>::new());
    for _ in 0..MAX_HANDLER_INSTS {
        let Some(next) = body.next_inst(inst).or_else(|| body.first_inst(path.last()?.block)) else { break };
        inst = next;
        let edges = body.successors(body.block_of(inst));
        match body.opcode(inst) {
            Opcode::Resume => return is_exception_of(m, body, body.operand(inst, 0), pad, &path),
            Opcode::CleanupRet => return edges.is_empty() && path.is_empty() && body.operand(inst, 0) == pad,
            Opcode::Br if edges.len() == 1 && path.len() < MAX_HANDLER_BLOCKS => path.push(edges[0]),
            Opcode::Phi | Opcode::ExtractValue | Opcode::InsertValue => {}
            Opcode::Call if body.intrinsic(m, inst) == Some(Intrinsic::LifetimeEnd) => {}
            _ => break,
        }
    }
    false
}

impl Cleaner<'_> {
    fn catches_faults(&self) -> bool {
        let name = self.body.personality.and_then(Value::as_global).map(|id| self.m.bytes(self.m.global(id).name()));
        name.is_some_and(|name| {
            ASYNCHRONOUS_PERSONALITIES.contains(&name)
                || (name.starts_with(b"__CxxFrameHandler") && self.m.module_flag("eh-asynch").is_some())
        })
    }

    fn drop_unwind_edge(&mut self, block: Block) {
        let (invoke, pad) = (self.body.terminator(block), self.body.successor(block, 1));
        self.body.invoke_to_call(self.m, invoke);
        self.note_lost_edge(pad);
        self.touch(block);
        erase_if_dead(self.m, self.body, invoke.into());
    }

    pub(super) fn improve_invoke(&mut self, block: Block) -> bool {
        let Some(call) = self.body.call(self.m, self.body.terminator(block)) else { return false };
        let normal = self.body.successor(block, 0);
        if call.has(AttrKind::NoUnwind) && !self.catches_faults() {
            self.drop_unwind_edge(block);
        } else if call.has(AttrKind::NoReturn) && !is_dead_end(self.body, normal) {
            self.make_dead_end(block, 0);
        } else {
            return false;
        }
        true
    }

    /// Turns the invokes that unwind to a pad into calls, if the pad is never reached or cleans nothing up.
    pub(super) fn remove_needless_pad(&mut self, block: Block) -> bool {
        let (m, body) = (self.m, &*self.body);
        let pad = body.first_non_phi(block);
        let (is_cleanup, is_unreached) = match (body.opcode(pad), body.operands(pad)) {
            (Opcode::LandingPad, clauses) => {
                let is_unreached = body.next_inst(pad).is_some_and(|next| body.opcode(next) == Opcode::Unreachable);
                (clauses.is_empty(), is_unreached)
            }
            (Opcode::CleanupPad, &[parent]) => (parent.is_zero(), false),
            _ => return false,
        };
        // An invoke inside a funclet must unwind where the funclet does.
        let is_plain_invoke = |edge: &Edge| {
            let call = body.call(m, body.terminator(edge.block));
            call.is_some_and(|call| call.site.bundles.is_empty())
        };
        let is_needless = is_unreached || (is_cleanup && only_passes_on(m, body, pad));
        if !is_needless || !body.predecessors(block).iter().all(is_plain_invoke) {
            return false;
        }
        while let Some(&Edge { block: source, .. }) = self.body.predecessors(block).last() {
            let invoke = self.body.terminator(source);
            if is_unreached {
                let old = m.call_site_data(self.body.operation(invoke).call_site()).attributes;
                let new = m.add_attrs(old, Position::Function, [Attr::Flag(AttrKind::NoUnwind)]);
                self.body.set_call_attributes(m, invoke, new);
            }
            self.drop_unwind_edge(source);
        }
        true
    }
}
