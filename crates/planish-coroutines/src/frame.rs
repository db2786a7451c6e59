//! The layout of a frame.

use std::cmp::Reverse;

use planish_analysis::FunctionView;
use planish_ir::{Align, Builder, Inst, Intrinsic, Opcode, Type, Value};
use rustc_hash::FxHashMap;

use crate::header;
use crate::part::state_type;
use crate::shape::{Shape, id_operand};

/// Where one thing lies in the frame.
#[derive(Clone, Copy, Default)]
struct Field {
    offset: u64,
    /// What the thing itself asks for, which may be more than the frame has.
    align: Align,
}

/// The header, the promise, and then the allocas, the spilled values and the state, from the most aligned.
pub(crate) struct Frame {
    pub size: u64,
    pub align: Align,
    /// By the alloca or the value.
    fields: FxHashMap<Inst, Field>,
    state: Field,
    state_type: Type,
}

impl Frame {
    pub fn new(f: FunctionView<'_>, shape: &Shape, slots: &[Inst], spilled: &[Inst]) -> Frame {
        let (m, body, state_type) = (f.module, f.body, state_type(shape.suspensions.len()));
        let of_alloca =
            |&it: &Inst| (Some(it), f.object_size(it.into()).unwrap_or(0), body.operation(it).allocation().align);
        let of_type = |owner, ty| (owner, m.alloc_size(ty).unwrap_or(0), m.abi_align(ty));
        let mut items = Vec::from_iter(slots.iter().map(of_alloca));
        items.extend(spilled.iter().map(|&it| of_type(Some(it), body.ty(it))).chain([of_type(None, state_type)]));
        items.sort_by_key(|&(_, _, align)| Reverse(align));

        let promise = shape.promise.as_ref().map(of_alloca);
        let least = promise.map_or(Align::ONE, |(_, _, align)| align).max(m.abi_align(Type::PTR));
        let align = items[0].2.min(offered_alignment(f, shape)).max(least);
        let mut frame = Frame {
            size: 2 * header::word_size(m),
            align,
            fields: FxHashMap::default(),
            state: Field::default(),
            state_type,
        };
        for (owner, size, wanted) in promise.into_iter().chain(items) {
            let field = Field { offset: frame.size.next_multiple_of(wanted.min(align).bytes()), align: wanted };
            let is_alloca = owner.is_some_and(|it| body.opcode(it) == Opcode::Alloca);
            let slack = if is_alloca { wanted.bytes().saturating_sub(align.bytes()) } else { 0 };
            frame.size = field.offset.saturating_add(size).saturating_add(slack).min(1 << 62);
            match owner {
                Some(inst) => _ = frame.fields.insert(inst, field),
                None => frame.state = field,
            }
        }
        frame.size = frame.size.next_multiple_of(align.bytes());
        frame
    }

    /// The address of an alloca. One that needs more alignment than the frame has finds it in the slack of its field.
    pub fn slot(&self, builder: &mut Builder<'_>, frame: Value, alloca: Inst) -> Value {
        let (m, Field { offset, align }) = (builder.module, self.fields[&alloca]);
        let slack = align.bytes().saturating_sub(self.align.bytes());
        let mut address = header::field(builder, frame, offset + slack);
        if slack > 0 {
            let ty = m.index_type(Type::PTR);
            address = builder.intrinsic(
                Intrinsic::PtrMask,
                &[Type::PTR, ty],
                &[address, m.int_of(ty, -i128::from(align.bytes()))],
            );
        }
        builder.cast(Opcode::AddrSpaceCast, address, builder.body.ty(alloca))
    }

    pub fn spill(&self, builder: &mut Builder<'_>, frame: Value, value: Inst) {
        self.store(builder, frame, self.fields[&value], value.into());
    }

    pub fn reload(&self, builder: &mut Builder<'_>, frame: Value, value: Inst) -> Value {
        self.load(builder, frame, self.fields[&value], builder.body.ty(value))
    }

    /// Notes the number of the suspension at which the coroutine is.
    pub fn store_state(&self, builder: &mut Builder<'_>, frame: Value, state: usize) {
        self.store(builder, frame, self.state, builder.module.int_of(self.state_type, state as i128));
    }

    pub fn load_state(&self, builder: &mut Builder<'_>, frame: Value) -> Value {
        self.load(builder, frame, self.state, self.state_type)
    }

    fn store(&self, builder: &mut Builder<'_>, frame: Value, field: Field, value: Value) {
        let place = header::field(builder, frame, field.offset);
        builder.store(value, place, field.align.min(self.align));
    }

    fn load(&self, builder: &mut Builder<'_>, frame: Value, field: Field, ty: Type) -> Value {
        let place = header::field(builder, frame, field.offset);
        builder.load(ty, place, field.align.min(self.align)).into()
    }
}

/// The alignment that the memory for a frame can be relied on to have. Code that asks what is needed provides that.
fn offered_alignment(f: FunctionView<'_>, shape: &Shape) -> Align {
    let (m, body) = (f.module, f.body);
    if body.all_insts().any(|inst| body.intrinsic(m, inst) == Some(Intrinsic::CoroAlign)) {
        return Align::MAX;
    }
    let stated = m.as_u64(body.operand(shape.id, id_operand::ALIGN)).and_then(Align::new);
    stated.unwrap_or_else(|| Align::covering(2 * header::word_size(m)))
}
