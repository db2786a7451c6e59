//! `nvptx-tag-invariant-loads`: what no thread of a kernel writes can be read through the non-coherent cache.

use planish_analysis::FunctionView;
use planish_ir::{AttrKind, Inst, MdKind, ModRef, Opcode, Position, Type, Value};
use planish_pass::FunctionContext;

use crate::origins::{Origin, Sources, find_origins, pointer_inputs};
use crate::spaces::{GLOBAL, is_kernel};

/// Marks a kernel's plain loads from constants and from `noalias` arguments that it only reads as `!invariant.load`.
pub fn tag_invariant_loads(cx: &mut FunctionContext<'_>) {
    let m = cx.module;
    if !is_kernel(m, cx.id) {
        return;
    }
    let f = FunctionView::new(m, cx.id, cx.body);
    let sources = ReadOnly { f, arguments: f.body.arguments().map(|argument| is_only_read(f, argument)).collect() };
    let origins = find_origins(f.body, &sources);
    let is_invariant = |&inst: &Inst| {
        let operation = f.body.operation(inst);
        if operation.opcode != Opcode::Load || !operation.access().is_plain() {
            return false;
        }
        let pointer = f.body.operand(inst, 0);
        f.type_of(pointer) == Type::pointer(GLOBAL)
            && match pointer.as_inst().filter(|&pointer| sources.inputs(pointer).is_some()) {
                Some(derived) => origins[derived] == Origin::Only(()),
                None => sources.kind(pointer).is_some(),
            }
    };
    for load in f.body.all_insts().filter(is_invariant).collect::<Vec<_>>() {
        cx.body.set_attached(m, load, MdKind::INVARIANT_LOAD, m.md_tuple(&[]));
    }
}

/// All threads run the same code, so none writes what this one cannot.
fn is_only_read(f: FunctionView<'_>, argument: Inst) -> bool {
    let kinds = f.kinds(Position::Param(argument.as_u32() as usize));
    kinds.has(AttrKind::NoAlias)
        && !kinds.has(AttrKind::ByVal)
        && (kinds.has(AttrKind::ReadOnly) || !f.pointer_uses(argument, |_| false).access.contains(ModRef::WRITE))
}

struct ReadOnly<'a> {
    f: FunctionView<'a>,
    /// For each argument, whether it is only read.
    arguments: Vec<bool>,
}

impl Sources for ReadOnly<'_> {
    type Kind = ();

    fn inputs(&self, inst: Inst) -> Option<&[Value]> {
        let body = self.f.body;
        if body.opcode(inst) == Opcode::AddrSpaceCast { Some(body.operands(inst)) } else { pointer_inputs(body, inst) }
    }

    fn kind(&self, source: Value) -> Option<()> {
        let is_read_only = match self.f.body.argument_index(source) {
            Some(index) => self.arguments[index],
            None => source.is_constant() && self.f.is_constant_object(self.f.underlying_object(source)),
        };
        is_read_only.then_some(())
    }
}
