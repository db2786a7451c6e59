//! Runs of stores of one byte, which a `memset` does in fewer and wider instructions.

use planish_analysis::{FunctionView, Transfer};
use planish_ir::{Align, Block, Flags, Inst, Intrinsic, MdKind, Opcode, Value};
use planish_pass::FunctionContext;
use smallvec::SmallVec;

use super::erase_with_operands;

/// A range is worth a `memset` from this many bytes, or this many stores.
const MIN_BYTES: i64 = 16;
const MIN_STORES: usize = 4;

/// A write of one repeated byte.
#[derive(Clone, Copy)]
struct Fill {
    inst: Inst,
    base: Value,
    byte: Value,
    start: i64,
    end: i64,
    align: Align,
}

/// Merges neighbouring stores of one repeated byte. That loses their types, so it is best done late.
pub fn merge_fills(cx: &mut FunctionContext<'_>) {
    // A sanitizer would blame the first store for the fault of any.
    if cx.view().is_sanitised() {
        return;
    }
    let mut run = SmallVec::<[Fill; 16]>::new();
    let mut next_block = Some(Block::ENTRY);
    while let Some(block) = next_block {
        next_block = cx.body.next_block(block);
        let mut cursor = cx.body.first_inst(block);
        while let Some(inst) = cursor {
            cursor = cx.body.next_inst(inst);
            let f = cx.view();
            if f.body.opcode(inst).is_pure() {
                continue;
            }
            let fill = fill_of(f, inst);
            if run.first().is_some_and(|first| fill.is_none_or(|it| (it.base, it.byte) != (first.base, first.byte))) {
                merge_run(cx, &mut run, inst);
                run.clear();
            }
            run.extend(fill);
        }
    }
}

fn fill_of(f: FunctionView<'_>, inst: Inst) -> Option<Fill> {
    let (location, byte, align) = match f.body.opcode(inst) {
        Opcode::Store => {
            let access = Some(f.body.operation(inst).access()).filter(|access| access.is_plain())?;
            let byte = f.repeated_byte(f.body.operand(inst, 0))?;
            (f.location_of(inst)?, byte, access.align)
        }
        Opcode::Call => {
            let byte = f.transfer(inst).filter(Transfer::is_fill)?.source;
            let align = Transfer::alignment(f.module, f.body, inst, Transfer::TARGET);
            (f.transfer_location(inst, Transfer::TARGET), byte, align)
        }
        _ => return None,
    };
    let end = location.offset.checked_add_unsigned(location.extent.bytes()?)?;
    let is_small = |offset: i64| i32::try_from(offset).is_ok();
    (is_small(location.offset) && is_small(end) && f.body.attached(f.module, inst, MdKind::NONTEMPORAL).is_none())
        .then_some(Fill { inst, base: location.base, byte, start: location.offset, end, align })
}

/// Replaces the long ranges of a run, in which nothing else touches memory, with transfers before `next`.
fn merge_run(cx: &mut FunctionContext<'_>, run: &mut [Fill], next: Inst) {
    run.sort_by_key(|fill| fill.start);
    let mut rest = &*run;
    while let Some(&first) = rest.first() {
        let mut end = first.end;
        let touches = |fill: &&Fill| (fill.start <= end).then(|| end = end.max(fill.end)).is_some();
        let range;
        (range, rest) = rest.split_at(rest.iter().take_while(touches).count());
        let is_long = range.len() >= MIN_STORES || (range.len() > 1 && end - first.start >= MIN_BYTES);
        if is_long && cx.view().has_builtin("memset") {
            let mut builder = cx.body.before(cx.module, next);
            builder.location = builder.body.location(first.inst);
            let target = builder.offset(Flags::empty(), first.base, first.start);
            let length = cx.module.int_of(cx.module.index_type(builder.type_of(target)), (end - first.start).into());
            Transfer::emit(&mut builder, Intrinsic::Memset, [target, first.byte, length], &[first.align]);
            range.iter().for_each(|fill| erase_with_operands(cx.module, cx.body, fill.inst));
        }
    }
}
