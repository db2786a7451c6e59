//! `nvptx-lower-aggr-copies`: a GPU has no C library, so copies and fills become loads and stores, or loops of them.

use planish_analysis::Transfer;
use planish_analysis::value_facts::ValueFacts;
use planish_ir::{
    Access, Align, Body, Builder, Effects, Flags, GlobalId, Inst, Intrinsic, Module, Opcode, Operation, Predicate,
    Type, Value, no_phis,
};
use planish_pass::FunctionContext;

/// The widest access, in bytes.
const WIDEST: u64 = 16;

/// A copy needs no loop up to this many bytes, and up to this many accesses.
const MAX_STRAIGHT_BYTES: u64 = 128;
const MAX_STRAIGHT_PIECES: u64 = 32;

/// How many instructions may lie between the load of a large aggregate and its store.
const MAX_DISTANCE: usize = 16;

/// Leaves no `memcpy`, `memmove` or `memset`, and turns the load and store of a large aggregate into a loop.
pub fn lower_copies(cx: &mut FunctionContext<'_>) {
    let (m, body) = (cx.module, &mut *cx.body);
    let find = |inst| Some((inst, Movement::of_call(m, body, inst).or_else(|| Movement::of_store(m, body, inst))?));
    let movements: Vec<(Inst, Movement)> = body.all_insts().filter_map(find).collect();
    // A loop splits the block and moves what follows, so going backwards moves each instruction once.
    for (inst, movement) in movements.into_iter().rev() {
        movement.lower(m, cx.id, body, inst);
        let load = body.defined_by(body.operand(inst, 0), Opcode::Load).filter(|_| body.opcode(inst) == Opcode::Store);
        [inst].into_iter().chain(load).for_each(|done| body.erase(done));
    }
}

#[derive(Clone, Copy)]
enum Source {
    Memory(Value),
    Byte(Value),
}

/// A copy or a fill.
struct Movement {
    target: Value,
    source: Source,
    length: Value,
    /// Of both pointers.
    align: Align,
    may_overlap: bool,
    volatile: bool,
}

impl Movement {
    fn of_call(m: &Module, body: &Body, inst: Inst) -> Option<Movement> {
        use Intrinsic::*;
        let intrinsic = body.intrinsic(m, body.defined_by(inst.into(), Opcode::Call)?)?;
        let (Memcpy | MemcpyInline | Memmove | Memset | MemsetInline, &[_, target, source, length, volatile, ..]) =
            (intrinsic, body.operands(inst))
        else {
            return None;
        };
        let alignment = |operand| Transfer::alignment(m, body, inst, operand);
        let (source, align) = match intrinsic {
            Memset | MemsetInline => (Source::Byte(source), alignment(Transfer::TARGET)),
            _ => (Source::Memory(source), alignment(Transfer::TARGET).min(alignment(Transfer::SOURCE))),
        };
        Some(Movement {
            target,
            source,
            length,
            align,
            may_overlap: intrinsic == Memmove,
            volatile: !volatile.is_zero(),
        })
    }

    fn of_store(m: &Module, body: &Body, store: Inst) -> Option<Movement> {
        let load = body.defined_by(body.operand(body.defined_by(store.into(), Opcode::Store)?, 0), Opcode::Load)?;
        let size =
            m.store_size(body.ty(load)).filter(|&size| body.ty(load).is_aggregate() && size > MAX_STRAIGHT_BYTES)?;
        let (read, write) = (body.operation(load).access(), body.operation(store).access());
        let following = std::iter::successors(body.next_inst(load), |&inst| body.next_inst(inst));
        let next_write = following.take(MAX_DISTANCE).find(|&inst| body.effects(m, inst).contains(Effects::WRITES));
        (next_write == Some(store) && body.has_one_use(load) && read.is_plain() && write.is_plain()).then(|| Movement {
            target: body.operand(store, 1),
            source: Source::Memory(body.operand(load, 0)),
            length: m.int_of(Type::I64, size.into()),
            align: read.align.min(write.align),
            may_overlap: true,
            volatile: false,
        })
    }

    fn lower(&self, m: &Module, function: GlobalId, body: &mut Body, at: Inst) {
        let width = self.align.bytes().min(WIDEST);
        let constant = m.as_u64(self.length);
        if let Some(length) = constant.filter(|&length| length <= MAX_STRAIGHT_BYTES.min(MAX_STRAIGHT_PIECES * width)) {
            return self.straight(&mut body.before(m, at), 0, length);
        }
        let known = ValueFacts::new(m, body, function).known_bits(self.length);
        let divisor = 1 << known.map_or(0, |known| known.trailing_zeros()).min(WIDEST.ilog2());
        let end = body.before(m, at).resize(Opcode::ZExt, self.length, Type::I64);
        let zero = m.zero(Type::I64);
        if self.may_overlap || divisor >= width {
            return self.in_loop(m, body, at, zero..end, width.min(divisor));
        }
        match constant {
            Some(length) => {
                let whole = length - length % width;
                self.in_loop(m, body, at, zero..m.int_of(Type::I64, whole.into()), width);
                self.straight(&mut body.before(m, at), whole, length);
            }
            None => {
                let mask = m.int_of(Type::I64, -i128::from(width));
                let whole = body.before(m, at).binary(Opcode::And, Flags::empty(), end, mask);
                self.in_loop(m, body, at, zero..whole, width);
                self.in_loop(m, body, at, whole..end, 1);
            }
        }
    }

    /// Reads everything before it writes anything, so the two may overlap.
    fn straight(&self, builder: &mut Builder<'_>, mut offset: u64, end: u64) {
        let mut pieces = Vec::new();
        while offset < end {
            let width = self.align.at_offset(offset).bytes().min(WIDEST).min(1 << (end - offset).ilog2());
            let index = builder.module.int_of(Type::I64, offset.into());
            pieces.push((self.read(builder, index, width), index, width));
            offset += width;
        }
        pieces.into_iter().for_each(|(value, index, width)| self.write(builder, value, index, width));
    }

    /// Inserts before `at` a loop over a range of offsets whose ends are multiples of `width`.
    fn in_loop(&self, m: &Module, body: &mut Body, at: Inst, range: std::ops::Range<Value>, width: u64) {
        let (step, location) = (m.int_of(Type::I64, width.into()), body.location(at));
        let descending = self.must_descend(&mut body.before(m, at));
        let before = body.block_of(at);
        let after = body.split_block(at);
        let repeated = body.add_block_after(before);
        if m.as_u64(range.end).is_none_or(|end| end == 0) {
            let jump = body.terminator(before);
            body.remove_successors(before);
            body.erase(jump);
            let mut builder = body.at_end(m, before);
            builder.location = location;
            let is_empty = builder.compare(Predicate::Eq, range.start, range.end);
            builder.branch(is_empty, [after, repeated], no_phis);
        } else {
            body.redirect_edge(before, 0, repeated, no_phis);
        }

        let counter = body.add_phi(repeated, Type::I64, &[range.start]);
        let mut builder = body.at_end(m, repeated);
        builder.location = location;
        let next = builder.binary(Opcode::Add, Flags::NUW, counter.into(), step);
        let offset = descending.map_or(counter.into(), |descending| {
            let from_end = builder.binary(Opcode::Sub, Flags::empty(), range.end, next);
            builder.select(descending, from_end, counter.into())
        });
        let value = self.read(&mut builder, offset, width);
        self.write(&mut builder, value, offset, width);
        let is_done = builder.compare(Predicate::Eq, next, range.end);
        builder.branch(is_done, [after, repeated], |_, _| next);
    }

    /// For a copy that may overlap, whether it must start at its end.
    fn must_descend(&self, builder: &mut Builder<'_>) -> Option<Value> {
        let (Source::Memory(source), true) = (self.source, self.may_overlap) else { return None };
        let ty =
            if builder.type_of(source) == builder.type_of(self.target) { builder.type_of(source) } else { Type::PTR };
        let [source, target] = [source, self.target].map(|pointer| builder.cast(Opcode::AddrSpaceCast, pointer, ty));
        Some(builder.compare(Predicate::Ult, source, target))
    }

    fn access(&self, width: u64) -> Access {
        Access { volatile: self.volatile, ..Access::plain(Align::covering(width)) }
    }

    fn read(&self, builder: &mut Builder<'_>, offset: Value, width: u64) -> Value {
        let m = builder.module;
        let scalar = Type::int(8 * width.min(8) as u32);
        let ty = if width > 8 { m.vector_type(scalar, 2, false) } else { scalar };
        match self.source {
            Source::Memory(source) => {
                let pointer = element(builder, source, offset);
                builder.emit(Operation::memory(Opcode::Load, ty, self.access(width)), &[pointer]).into()
            }
            Source::Byte(byte) => repeat(builder, byte, ty),
        }
    }

    fn write(&self, builder: &mut Builder<'_>, value: Value, offset: Value, width: u64) {
        let pointer = element(builder, self.target, offset);
        builder.emit(Operation::memory(Opcode::Store, Type::VOID, self.access(width)), &[value, pointer]);
    }
}

fn element(builder: &mut Builder<'_>, pointer: Value, offset: Value) -> Value {
    if offset.is_zero() { pointer } else { builder.gep(Flags::INBOUNDS, Type::I8, pointer, &[offset]) }
}

/// An integer, or a vector of them, with `byte` in each of its bytes.
fn repeat(builder: &mut Builder<'_>, byte: Value, ty: Type) -> Value {
    const ONES: i128 = 0x0101_0101_0101_0101;
    let (m, scalar) = (builder.module, builder.module.scalar_type(ty));
    if let Some(byte) = m.as_u64(byte) {
        return m.int_of(ty, i128::from(byte) * ONES);
    }
    let mut word = builder.cast(Opcode::ZExt, byte, scalar);
    if scalar != Type::I8 {
        word = builder.binary(Opcode::Mul, Flags::NUW, word, m.int_of(scalar, ONES));
    }
    let Some(lanes) = m.element_count(ty) else { return word };
    (0..lanes as u32).fold(m.poison(ty), |vector, lane| {
        builder.emit(Operation::new(Opcode::InsertElement, ty), &[vector, word, m.field_index(lane)]).into()
    })
}
