//! Stores that fill or copy an array in a loop become one `memset`, `memcpy` or `memmove` before it.

use planish_analysis::{AliasAnalysis, Extent, FunctionView, Loop, MemoryLocation, Transfer};
use planish_induction::{Affine, Count, Induction};
use planish_ir::{Align, Attachments, Effects, Flags, Inst, Intrinsic, MdKind, Opcode, Type, Value};
use planish_pass::FunctionContext;
use smallvec::{SmallVec, smallvec};

use crate::snapshot::Snapshot;

/// A loop with more accesses than this is left alone, since each pair costs a question about aliasing.
const MAX_ACCESSES: usize = 32;

/// Memory that each iteration touches the next piece of.
#[derive(Clone)]
struct Stream {
    address: Affine,
    align: Align,
    /// The type tag. Alias scopes are left out, as they may hold within one iteration only.
    tags: Attachments,
}

#[derive(Clone)]
enum Source {
    Byte(Value),
    /// With the instruction that reads it.
    Memory(Stream, Inst),
}

/// Instructions that write neighbouring pieces of `size` bytes in all.
#[derive(Clone)]
struct Write {
    insts: SmallVec<[Inst; 2]>,
    target: Stream,
    source: Source,
    size: u64,
}

struct Matcher<'a, 'b> {
    f: FunctionView<'a>,
    snapshot: &'a Snapshot,
    this: Loop,
    induction: Induction<'a>,
    aliases: &'b mut AliasAnalysis,
    accesses: SmallVec<[Inst; 8]>,
}

pub(super) fn replace_stores(cx: &mut FunctionContext<'_>, snapshot: &Snapshot, this: Loop) {
    let found = cx.with_scratch(|cx, aliases: &mut AliasAnalysis| find_transfers(cx.view(), snapshot, this, aliases));
    let Some((count, transfers)) = found else { return };
    for (intrinsic, write) in transfers {
        let message = || format!("replaced a loop's stores with a call of {}", library_name(intrinsic));
        snapshot.report(cx, this, "transfers formed", message);
        emit(cx, snapshot.entrance(cx.body, this), &count, intrinsic, &write);
    }
}

fn library_name(intrinsic: Intrinsic) -> &'static str {
    match intrinsic {
        Intrinsic::Memset => "memset",
        Intrinsic::Memcpy => "memcpy",
        _ => "memmove",
    }
}

fn find_transfers(
    f: FunctionView<'_>,
    snapshot: &Snapshot,
    this: Loop,
    aliases: &mut AliasAnalysis,
) -> Option<(Count, Vec<(Intrinsic, Write)>)> {
    let mut accesses = SmallVec::new();
    for inst in snapshot.insts(f.body, this) {
        let effects = f.body.effects(f.module, inst);
        accesses.extend(effects.intersects(Effects::READS | Effects::WRITES).then_some(inst));
        let is_quiet = effects.always_continues() && !effects.intersects(Effects::VOLATILE | Effects::SYNCHRONISES);
        (is_quiet && accesses.len() <= MAX_ACCESSES).then_some(())?;
    }
    let mut matcher = Matcher { f, snapshot, this, induction: snapshot.induction(f, this)?, aliases, accesses };
    let writes = Some(matcher.writes()).filter(|writes| !writes.is_empty() && !f.module.target().is_gpu())?;
    let count = matcher.induction.backedge_count().filter(|count| count.as_constant() != Some(0))?;
    let last_test = matcher.induction.exit_tests()[0].block;
    (!snapshot.has_irreducible_cycle(f.body, this)).then_some(())?;
    matcher.aliases.clear();
    let runs_always = |&inst: &Inst| snapshot.dominators.dominates(f.body.block_of(inst), last_test);
    let writes = writes.into_iter().filter(|write| write.insts.iter().all(runs_always));
    let transfers = writes.filter_map(|write| Some((matcher.transfer_for(&write)?, write)));
    Some((count, transfers.filter(|(intrinsic, _)| f.has_builtin(library_name(*intrinsic))).collect()))
}

impl Matcher<'_, '_> {
    /// The writes that leave no gap between one iteration and the next.
    fn writes(&mut self) -> Vec<Write> {
        let mut writes: Vec<Write> = self.accesses.clone().into_iter().filter_map(|inst| self.write(inst)).collect();
        let pairs = |count| (0..count).flat_map(move |first| (0..count).map(move |second| (first, second)));
        while let Some((first, second)) = pairs(writes.len()).find(|&(a, b)| writes[a].is_continued_by(&writes[b])) {
            let Write { insts, size, target, .. } = writes[second].clone();
            writes[first].insts.extend(insts);
            writes[first].size += size;
            if writes[first].target.tags != target.tags {
                writes[first].target.tags = Attachments::EMPTY;
            }
            writes.remove(second);
        }
        writes.retain(|write| write.target.address.stride().map(i64::unsigned_abs) == Some(write.size));
        writes
    }

    fn write(&mut self, inst: Inst) -> Option<Write> {
        let (f, m, body) = (self.f, self.f.module, self.f.body);
        let is_invariant = |value| self.snapshot.forest.is_invariant(body, self.this, value);
        if let Some(transfer) = f.transfer(inst) {
            let size = m.as_u64(transfer.length).filter(|&size| size > 0 && size <= u32::MAX.into())?;
            let align = |operand| Transfer::alignment(m, body, inst, operand);
            let source = match transfer.is_fill() {
                true => Source::Byte(Some(transfer.source).filter(|&byte| is_invariant(byte))?),
                false => Source::Memory(self.stream(inst, transfer.source, align(Transfer::SOURCE))?, inst),
            };
            let target = self.stream(inst, transfer.target, align(Transfer::TARGET))?;
            return Some(Write { insts: smallvec![inst], target, source, size });
        }
        let plain_align = |inst: Inst, opcode| {
            let is_plain = body.opcode(inst) == opcode && body.attached(m, inst, MdKind::NONTEMPORAL).is_none();
            is_plain.then(|| body.operation(inst).access()).filter(|access| access.is_plain()).map(|it| it.align)
        };
        let (align, value) = (plain_align(inst, Opcode::Store)?, body.operand(inst, 0));
        let ty = f.type_of(value);
        let is_plain_data =
            m.scalar_type(ty).address_space().is_none_or(|space| !m.data_layout().is_non_integral(space));
        let size = m.store_size(ty).filter(|&size| m.bit_size(ty) == Some(size * 8) && is_plain_data && size > 0)?;
        let source = if is_invariant(value) {
            Source::Byte(if ty == Type::I8 { value } else { f.repeated_byte(value)? })
        } else {
            let load = value.as_inst().filter(|_| !ty.is_aggregate())?;
            let align = plain_align(load, Opcode::Load)?;
            Source::Memory(self.stream(load, body.operand(load, 0), align)?, load)
        };
        Some(Write { insts: smallvec![inst], target: self.stream(inst, body.operand(inst, 1), align)?, source, size })
    }

    fn stream(&mut self, access: Inst, pointer: Value, align: Align) -> Option<Stream> {
        let address = self.induction.affine(pointer).filter(|address| address.stride().is_some_and(|it| it != 0))?;
        let tags = self.f.module.filter_attachments(self.f.body.attachments(access), |kind, _| kind == MdKind::TBAA);
        Some(Stream { address, align, tags })
    }

    /// Whether an access other than those in `except` may touch, or only write, any part of a stream.
    fn is_touched(&mut self, stream: &Stream, except: &[Inst], only_writes: bool) -> bool {
        let Some(base) = stream.address.base else { return true };
        let whole: MemoryLocation = self.f.location(base, Extent::Anywhere, stream.tags);
        self.accesses.iter().filter(|inst| !except.contains(inst)).any(|&inst| match only_writes {
            true => self.aliases.may_write(self.f, inst, &whole),
            false => !self.aliases.mod_ref(self.f, inst, &whole).is_empty(),
        })
    }

    /// The transfer that can stand for a write, before the loop.
    fn transfer_for(&mut self, write: &Write) -> Option<Intrinsic> {
        let Source::Memory(source, reader) = &write.source else {
            return (!self.is_touched(&write.target, &write.insts, false)).then_some(Intrinsic::Memset);
        };
        let (target, own) = (&write.target, [write.insts[0], *reader]);
        let stride = target.address.stride().filter(|&stride| source.address.stride() == Some(stride))?;
        if self.is_touched(target, &own, false) || self.is_touched(source, &own, true) {
            return None;
        }
        let [to, from] =
            [target, source].map(|it| it.address.base.map(|base| self.f.location(base, Extent::Anywhere, it.tags)));
        if self.aliases.alias(self.f, &to?, &from?) == planish_analysis::Alias::No {
            return Some(Intrinsic::Memcpy);
        }
        // The loop moves an overlapping range if it reads ahead of where it writes, and nothing else needs the reads.
        let lead = source.address.start.minus(&target.address.start)?.wrapped(self.width_of(target)?).as_constant()?;
        let is_only_reader = *reader == write.insts[0] || self.f.body.has_one_use(*reader);
        (is_only_reader && lead.signum() == stride.signum().into()).then_some(Intrinsic::Memmove)
    }

    fn width_of(&self, stream: &Stream) -> Option<u32> {
        self.induction.width(stream.address.base?)
    }
}

impl Write {
    /// Whether `next` fills the bytes just after these with the same.
    fn is_continued_by(&self, next: &Write) -> bool {
        let (first, second) = (&self.target.address, &next.target.address);
        matches!((&self.source, &next.source), (Source::Byte(a), Source::Byte(b)) if a == b)
            && (first.base, first.stride()) == (second.base, second.stride())
            && first.start.offset(self.size.into()).is_some_and(|end| end == second.start)
    }
}

fn emit(cx: &mut FunctionContext<'_>, entrance: Inst, count: &Count, intrinsic: Intrinsic, write: &Write) {
    let (m, location) = (cx.module, cx.body.location(write.insts[0]));
    let mut b = cx.body.before(m, entrance);
    b.location = location;
    let base = write.target.address.base.expect("a stream is of a pointer");
    let ty = m.index_type(b.type_of(base));
    let (size, width) = (m.int_of(ty, write.size.into()), ty.int_width().expect("an index is an integer"));
    let length = match count.times(write.size.into(), width).and_then(|bytes| bytes.offset(write.size.into())) {
        Some(length) => length.expand(&mut b, ty),
        None => {
            let count = count.expand(&mut b, ty);
            let trips = b.binary(Opcode::Add, Flags::empty(), count, m.int_of(ty, 1));
            b.binary(Opcode::Mul, Flags::empty(), trips, size)
        }
    };
    let mut lowest = |stream: &Stream| {
        let last = count.times(-i128::from(write.size), width).and_then(|back| back.plus(&stream.address.start));
        if let Some(start) = if stream.address.stride() > Some(0) { Some(stream.address.start.clone()) } else { last } {
            return Affine { start, ..stream.address.clone() }.expand_start(&mut b, ty);
        }
        let first = stream.address.expand_start(&mut b, ty);
        let back = b.binary(Opcode::Sub, Flags::empty(), size, length);
        b.gep(Flags::empty(), Type::I8, first, &[back])
    };
    let target = lowest(&write.target);
    let (source, aligns): (_, SmallVec<[Align; 2]>) = match &write.source {
        Source::Byte(byte) => (*byte, smallvec![write.target.align]),
        Source::Memory(source, _) => (lowest(source), smallvec![write.target.align, source.align]),
    };
    Transfer::emit(&mut b, intrinsic, [target, source, length], &aligns);
    write.insts.iter().for_each(|&inst| cx.body.erase(inst));
    if let Source::Memory(_, load) = write.source
        && cx.body.is_live(load)
        && !cx.body.has_uses(load)
    {
        cx.body.erase(load);
    }
}
