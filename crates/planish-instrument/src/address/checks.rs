//! The code that looks at the shadow before an access, and reports a fault.

use planish_analysis::Transfer;
use planish_ir::{Align, AttrKind, Builder, Flags, Inst, Intrinsic, Odds, Opcode, Operation, Predicate, Type, Value};
use planish_pass::FunctionContext;
use smallvec::SmallVec;

use super::Sanitizer;
use super::accesses::{Bulk, Touch};
use super::plan::{BulkCheck, Group, MAX_GLANCE, Member, Plan};
use super::shadow::{Addresses, GRANULE};
use crate::support::{call_distinctly, mark_call};

/// A function with more checks than this calls the runtime for them, or it would take too long to compile.
const MAX_INLINE_CHECKS: usize = 7000;

impl Touch {
    /// Whether the shadow of its first byte, or the two from there, tell all about it.
    fn is_regular(&self) -> bool {
        matches!(self.size, 1 | 2 | 4 | 8 | 16) && self.align.bytes() >= self.size.min(GRANULE)
    }
}

fn verb(is_write: bool) -> &'static str {
    if is_write { "store" } else { "load" }
}

/// Whether any shadow byte of the `size` bytes at `address` is set. If none is, all of them may be used.
fn glance(builder: &mut Builder<'_>, address: Value, size: u64, align: Align) -> Value {
    let granules = (size + GRANULE - align.bytes().min(GRANULE)).div_ceil(GRANULE);
    let (shadow, width) = (builder.shadow_of(address), (1 << granules.ilog2()).min(8));
    let mut marks = builder.load_shadow(shadow, 0, width);
    if width < granules {
        let last = builder.load_shadow(shadow, granules - width, width);
        marks = builder.binary(Opcode::Or, Flags::empty(), marks, last);
    }
    is_set(builder, marks)
}

fn is_set(builder: &mut Builder<'_>, marks: Value) -> Value {
    builder.compare(Predicate::Ne, marks, builder.module.zero(builder.type_of(marks)))
}

/// Whether two different ranges of `size` bytes overlap, or the two are the same.
fn overlap(builder: &mut Builder<'_>, pointers: [Value; 2], size: u64) -> Value {
    let [first, second] = pointers.map(|pointer| builder.address_of(pointer));
    let distance = builder.binary(Opcode::Sub, Flags::empty(), first, second);
    let shifted = builder.plus(distance, size as i64 - 1);
    builder.compare(Predicate::Ult, shifted, builder.word(2 * size - 1))
}

impl Sanitizer {
    pub(super) fn insert_checks(&self, cx: &mut FunctionContext<'_>, plan: Plan) {
        let count: usize = plan.groups.iter().map(|group| group.members.len()).sum();
        let pass = Sanitizer { outlines: self.outlines || count > MAX_INLINE_CHECKS, ..*self };
        cx.count("accesses checked", count as u64);
        plan.groups.iter().for_each(|group| pass.check_group(cx, group));
        plan.bulk.iter().for_each(|check| pass.check_bulk(cx, check));
        plan.intrinsics.iter().for_each(|&call| _ = pass.check_lanes(cx, call));
    }

    fn suffix(&self) -> &'static str {
        if self.recovers { "_noabort" } else { "" }
    }

    fn check_group(&self, cx: &mut FunctionContext<'_>, Group { members, extent }: &Group) {
        let builder = &mut cx.before(members[0].inst);
        let (address, size) = (builder.address_of(members[0].touch.pointer), extent.end.abs_diff(extent.start));
        let check_each = |builder: &mut Builder<'_>| {
            let fallback = builder.location;
            for Member { inst, touch, offset } in members {
                builder.location = builder.body.location(*inst).or(fallback);
                let address = builder.plus(address, *offset);
                self.check(builder, address, touch);
            }
        };
        if self.outlines || size > MAX_GLANCE || (members.len() == 1 && members[0].touch.is_regular()) {
            return check_each(builder);
        }
        let aligns = members.iter().map(|member| member.touch.align.at_offset(member.offset.abs_diff(extent.start)));
        let start = builder.plus(address, extent.start);
        let is_suspect = glance(builder, start, size, aligns.fold(Align::ONE, Ord::max));
        builder.if_then(is_suspect, Odds::Rare, check_each);
    }

    /// Checks one access. Of an irregular one only both ends are looked at.
    fn check(&self, builder: &mut Builder<'_>, address: Value, touch: &Touch) {
        let (verb, suffix, size) = (verb(touch.is_write), self.suffix(), builder.word(touch.size));
        match (self.outlines, touch.is_regular()) {
            (true, true) => call_distinctly(builder, &format!("__asan_{verb}{}{suffix}", touch.size), &[address]),
            (true, false) => call_distinctly(builder, &format!("__asan_{verb}N{suffix}"), &[address, size]),
            (false, true) => {
                let reporter = format!("__asan_report_{verb}{}{suffix}", touch.size);
                self.report_if_poisoned(builder, touch.size, &reporter, &[address]);
            }
            (false, false) => {
                for offset in [0, touch.size - 1] {
                    let end = builder.plus(address, offset as i64);
                    self.report_if_poisoned(builder, 1, &format!("__asan_report_{verb}_n{suffix}"), &[end, size]);
                }
            }
        }
    }

    /// Calls `reporter` unless a regular access of `size` bytes may be made at the address in its first argument.
    fn report_if_poisoned(&self, builder: &mut Builder<'_>, size: u64, reporter: &str, arguments: &[Value]) {
        let report = |builder: &mut Builder<'_>| {
            call_distinctly(builder, reporter, arguments);
            if !self.recovers {
                builder.unreachable();
            }
        };
        let shadow = builder.shadow_of(arguments[0]);
        let marks = builder.load_shadow(shadow, 0, size.div_ceil(GRANULE));
        let is_marked = is_set(builder, marks);
        builder.if_then(is_marked, Odds::Rare, |builder| {
            if size >= GRANULE {
                return report(builder);
            }
            let position = builder.binary(Opcode::And, Flags::empty(), arguments[0], builder.word(GRANULE - 1));
            let last = builder.plus(position, size as i64 - 1);
            let last = builder.cast(Opcode::Trunc, last, Type::I8);
            let is_beyond = builder.compare(Predicate::Sge, last, marks);
            builder.if_then(is_beyond, Odds::Rare, report);
        });
    }

    /// Hands a copy or fill to the runtime. A short one goes there only if a quick look finds something amiss.
    fn check_bulk(&self, cx: &mut FunctionContext<'_>, BulkCheck { inst, kind, doubts, may_overlap }: &BulkCheck) {
        let (operation, operands) = (cx.body.operation(*inst), SmallVec::<[Value; 5]>::from(cx.body.operands(*inst)));
        let [target, source, length] = [Transfer::TARGET, Transfer::SOURCE, Transfer::LENGTH].map(|at| operands[at]);
        let checked = |builder: &mut Builder<'_>| {
            let (name, source) = match kind {
                Bulk::Copy => ("__asan_memcpy", source),
                Bulk::Move => ("__asan_memmove", source),
                Bulk::Fill => ("__asan_memset", builder.cast(Opcode::ZExt, source, Type::I32)),
            };
            let length = builder.resize(Opcode::ZExt, length, Type::I64);
            let call = builder.call_named(name, Type::PTR, &[target, source, length]);
            mark_call(builder.module, builder.body, call, AttrKind::NoMerge);
        };
        let size = cx.module.as_u64(length).filter(|&size| size <= MAX_GLANCE && !self.outlines);
        let builder = &mut cx.before(*inst);
        let mut signs = SmallVec::<[Value; 3]>::new();
        if let Some((size, doubts)) = size.zip(doubts.as_ref()) {
            for touch in doubts {
                let address = builder.address_of(touch.pointer);
                signs.push(glance(builder, address, size, touch.align));
            }
            signs.extend(may_overlap.then(|| overlap(builder, [target, source], size)));
        }
        match signs.into_iter().reduce(|any, sign| builder.binary(Opcode::Or, Flags::empty(), any, sign)) {
            Some(is_suspect) => {
                _ = builder.if_else(is_suspect, Odds::Rare, checked, |builder| builder.emit(operation, &operands))
            }
            None => checked(builder),
        }
        cx.body.erase(*inst);
    }

    /// Checks the enabled lanes of a masked load or store. Gives `None` for any other call.
    fn check_lanes(&self, cx: &mut FunctionContext<'_>, call: Inst) -> Option<()> {
        use Intrinsic::*;
        let (m, intrinsic) = (cx.module, cx.body.intrinsic(cx.module, call)?);
        let is_write = match intrinsic {
            MaskedLoad | MaskedGather | MaskedExpandLoad => false,
            MaskedStore | MaskedScatter | MaskedCompressStore => true,
            _ => return None,
        };
        let at = 1 + usize::from(is_write);
        let (pointers, mask) = (cx.body.operand(call, at), cx.body.operand(call, at + 1));
        let vector = if is_write { cx.body.type_of(m, cx.body.operand(call, 1)) } else { cx.body.ty(call) };
        let (lanes, size) = (m.element_count(vector)?, m.store_size(m.scalar_type(vector))?);
        let align = Transfer::alignment(m, cx.body, call, at).at_offset(size);
        (m.scalar_type(cx.body.type_of(m, pointers)) == Type::PTR).then_some(())?;
        let builder = &mut cx.before(call);
        if let MaskedExpandLoad | MaskedCompressStore = intrinsic {
            let bits = builder.cast(Opcode::BitCast, mask, Type::int(lanes as u32));
            let count = builder.intrinsic(Ctpop, &[builder.type_of(bits)], &[bits]);
            let count = builder.resize(Opcode::ZExt, count, Type::I64);
            let bytes = builder.binary(Opcode::Mul, Flags::empty(), count, builder.word(size));
            let arguments = [builder.address_of(pointers), bytes];
            call_distinctly(builder, &format!("__asan_{}N{}", verb(is_write), self.suffix()), &arguments);
            return Some(());
        }
        for lane in (0..lanes).filter(|&lane| m.element(mask, lane) != Some(Value::FALSE)) {
            let pointer = match intrinsic {
                MaskedGather | MaskedScatter => extract(builder, pointers, lane),
                _ => builder.offset(Flags::empty(), pointers, (lane * size) as i64),
            };
            // The shadow of null is clear, so a disabled lane passes with no branch of its own.
            let is_enabled = extract(builder, mask, lane);
            let pointer = builder.select(is_enabled, pointer, Value::NULL);
            let address = builder.address_of(pointer);
            self.check(builder, address, &Touch { pointer, size, align, is_write });
        }
        Some(())
    }
}

fn extract(builder: &mut Builder<'_>, vector: Value, lane: u64) -> Value {
    let element = builder.module.scalar_type(builder.type_of(vector));
    builder.emit(Operation::new(Opcode::ExtractElement, element), &[vector, builder.word(lane)]).into()
}
