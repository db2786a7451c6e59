//! Moves the guarded variables into one frame, and keeps its shadow in step with their lifetimes.
//!
//! If a variable's address may outlive the call, the runtime is asked for a **fake** frame, which stays poisoned after the
//! return. It may refuse, and then the real stack serves.

use planish_analysis::FunctionView;
use planish_ir::metadata::Expression;
use planish_ir::metadata::dwarf::DW_OP_deref;
use planish_ir::{
    Align, AttrKind, Builder, DebugRecord, Flags, Global, GlobalId, Inst, Intrinsic, Odds, Opcode, Predicate,
    RecordKind, Type, Value,
};
use planish_pass::FunctionContext;
use rustc_hash::FxHashMap;

use super::layout::Layout;
use super::shadow::{Addresses, GRANULE, RETURNED, Stripe, paint};
use super::variables::Variables;
use super::{Sanitizer, UseAfterReturn};
use crate::support::{erase_lifetime_markers, exits, prologue};

/// The first word of a frame, while its function runs and afterwards.
const LIVE_MARK: u64 = 0x41b5_8ab3;
const RETIRED_MARK: u64 = 0x45e0_360e;
/// Fake frames come in classes, each twice as large as the one before.
const SMALLEST_FAKE_FRAME: u64 = 64;
const LARGEST_CLASS: u32 = 10;
/// Up to this class a frame is given back with no call of the runtime.
const LARGEST_INLINE_CLASS: u32 = 4;
/// With more variables than this, a frame's shadow is cleared as a whole, so that each return stays short.
const MAX_CLEARED_SINGLY: usize = 16;

struct Frame {
    layout: Layout,
    start: Value,
    shadow: Value,
    /// The class of the fake frame that was asked for, and its address, which is 0 if the runtime refused.
    fake: Option<(u32, Value)>,
}

fn word_align() -> Align {
    Align::covering(8)
}

impl Sanitizer {
    pub(super) fn build_frame(&self, cx: &mut FunctionContext<'_>, variables: Variables, switch: Option<GlobalId>) {
        if variables.guarded.is_empty() {
            return;
        }
        cx.count("variables guarded", variables.guarded.len() as u64);
        let (m, id, layout) = (cx.module, cx.id, Layout::new(variables.guarded));
        let description = layout.description(FunctionView::new(m, id, cx.body));
        let description = cx.request_variable(Global::c_string(m, description));
        let class = (layout.size.max(SMALLEST_FAKE_FRAME).next_power_of_two() / SMALLEST_FAKE_FRAME).ilog2();
        let wants_fake = self.use_after_return != UseAfterReturn::Never
            && variables.may_outlive
            && class <= LARGEST_CLASS
            && !cx.body.all_insts().any(|inst| cx.body.call(m, inst).is_some_and(|it| it.has(AttrKind::ReturnsTwice)));

        let builder = &mut prologue(cx);
        let real = builder.alloca(m.array_type(Type::I8, layout.size), layout.align);
        let anchor = wants_fake.then(|| builder.alloca(Type::PTR, word_align()));
        let fake = wants_fake.then(|| (class, request_fake_frame(builder, class, layout.size, switch)));
        let start = fake.map_or(real, |(_, address)| {
            let (is_refused, fake) = (is_zero(builder, address), builder.cast(Opcode::IntToPtr, address, Type::PTR));
            builder.select(is_refused, real, fake)
        });
        for (word, offset) in [builder.word(LIVE_MARK), description.into(), id.into()].into_iter().zip((0..).step_by(8))
        {
            let place = builder.offset(Flags::INBOUNDS, start, offset);
            builder.store(word, place, word_align());
        }
        let address = builder.address_of(start);
        let frame = Frame { start, shadow: builder.shadow_of(address), fake, layout };
        paint(builder, frame.shadow, 0, frame.layout.stripes());
        anchor.into_iter().for_each(|anchor| frame.anchor_debug_records(builder, anchor));
        let places: Vec<Value> = (0..frame.layout.slots.len()).map(|index| frame.place_of(builder, index)).collect();

        frame.follow_scopes(cx);
        frame.move_variables(cx, &places);
        exits(m, cx.body).into_iter().for_each(|exit| frame.retire(&mut cx.before(exit)));
    }
}

fn is_zero(builder: &mut Builder<'_>, value: Value) -> Value {
    builder.compare(Predicate::Eq, value, builder.module.zero(builder.type_of(value)))
}

/// The address of a fake frame, or 0. With a `switch`, the runtime is asked only if that is on.
fn request_fake_frame(builder: &mut Builder<'_>, class: u32, size: u64, switch: Option<GlobalId>) -> Value {
    let (none, name) =
        (builder.word(0), if switch.is_some() { "__asan_stack_malloc" } else { "__asan_stack_malloc_always" });
    let request = |builder: &mut Builder<'_>| {
        Value::from(builder.call_named(format!("{name}_{class}"), Type::I64, &[builder.word(size)]))
    };
    let Some(switch) = switch else { return request(builder) };
    let switch = builder.load(Type::I32, switch.into(), Align::covering(4));
    let is_off = is_zero(builder, switch.into());
    let (skipped, answer) = builder.if_else(is_off, Odds::Unknown, |_| none, request);
    builder.phi(&[skipped, answer])
}

impl Frame {
    /// The address of one variable, with the contents that it has on entry.
    fn place_of(&self, builder: &mut Builder<'_>, index: usize) -> Value {
        let (variable, offset) = self.layout.slots[index];
        let place = builder.offset(Flags::INBOUNDS, self.start, offset as i64);
        if builder.body.opcode(variable.root) == Opcode::Argument {
            builder.body.replace_uses(variable.root, place);
            let arguments = [place, variable.root.into(), builder.word(variable.size), Value::FALSE];
            builder.intrinsic(Intrinsic::Memcpy, &[Type::PTR, Type::PTR, Type::I64], &arguments);
            let copied = |value: &mut Value| *value = if *value == variable.root { place } else { *value };
            edit_records(builder, |record| record.values_mut().for_each(copied));
        }
        place
    }

    /// Keeps the frame's address in `anchor`, on the real stack, where a debugger can always find it.
    fn anchor_debug_records(&self, builder: &mut Builder<'_>, anchor: Value) {
        builder.store(self.start, anchor, word_align());
        let m = builder.module;
        let offsets: FxHashMap<Value, u64> =
            self.layout.slots.iter().map(|(it, offset)| (it.root.into(), *offset)).collect();
        edit_records(builder, |record| {
            let offset = record.values.first().and_then(|place| offsets.get(place));
            if let (RecordKind::Declare, Some(&offset), Some(old)) =
                (record.kind, offset, m.expression(record.expression))
            {
                let steps: Vec<u64> = [DW_OP_deref].into_iter().chain(Expression::offset(offset as i64)).collect();
                (record.values[0], record.expression) = (anchor, old.prepend(0, &steps).intern(m));
            }
        });
    }

    /// Clears each variable's shadow where its lifetime starts, and poisons it where that ends.
    fn follow_scopes(&self, cx: &mut FunctionContext<'_>) {
        for (variable, offset) in self.layout.slots.iter().filter(|(variable, _)| variable.is_scoped) {
            let f = FunctionView::new(cx.module, cx.id, cx.body);
            let markers = f.body.users(variable.root).filter_map(|user| Some((user, f.lifetime_marker(user)?.1)));
            let mut markers: Vec<(Inst, bool)> =
                markers.filter(|&(marker, _)| !is_just_before_return(f, marker)).collect();
            markers.sort_unstable();
            for (marker, starts) in markers {
                paint(&mut cx.before(marker), self.shadow, offset / GRANULE, variable.stripes(starts));
            }
        }
    }

    fn move_variables(&self, cx: &mut FunctionContext<'_>, places: &[Value]) {
        for ((variable, _), &place) in self.layout.slots.iter().zip(places) {
            if cx.body.opcode(variable.root) == Opcode::Alloca {
                erase_lifetime_markers(cx.module, cx.body, variable.root);
                place.as_inst().into_iter().for_each(|place| cx.body.set_name(place, cx.body.name(variable.root)));
                cx.body.replace(variable.root, place);
            }
        }
    }

    /// Gives the frame up: a real one with a clear shadow, a fake one poisoned.
    fn retire(&self, builder: &mut Builder<'_>) {
        let clear = |builder: &mut Builder<'_>| match self.layout.slots.len() {
            ..=MAX_CLEARED_SINGLY => {
                paint(builder, self.shadow, 0, self.layout.stripes().into_iter().map(|it| Stripe { byte: 0, ..it }));
            }
            _ => paint(builder, self.shadow, 0, [Stripe::new(0, self.layout.size / GRANULE)]),
        };
        builder.store(builder.word(RETIRED_MARK), self.start, word_align());
        let Some((class, address)) = self.fake else { return clear(builder) };
        let is_real = is_zero(builder, address);
        builder.if_else(is_real, Odds::Unknown, clear, |builder| self.release_fake_frame(builder, class, address));
    }

    fn release_fake_frame(&self, builder: &mut Builder<'_>, class: u32, address: Value) {
        if class > LARGEST_INLINE_CLASS {
            let arguments = [address, builder.word(self.layout.size)];
            builder.call_named(format!("__asan_stack_free_{class}"), Type::VOID, &arguments);
            return;
        }
        let size = SMALLEST_FAKE_FRAME << class;
        paint(builder, self.shadow, 0, [Stripe::new(RETURNED, size / GRANULE)]);
        // The last word of a fake frame points to the flag that says it is taken.
        let last_word = builder.offset(Flags::empty(), self.start, size as i64 - 8);
        let flag = builder.load(Type::PTR, last_word, word_align());
        builder.store(builder.module.zero(Type::I8), flag.into(), Align::ONE);
    }
}

/// Whether only a few other markers stand between a marker and a return, which rewrites the whole shadow anyway.
fn is_just_before_return(f: FunctionView<'_>, marker: Inst) -> bool {
    const MAX_MARKERS: usize = 16;
    let rest = std::iter::successors(Some(marker), |&inst| f.body.next_inst(inst));
    let next = rest.take(MAX_MARKERS).find(|&inst| f.lifetime_marker(inst).is_none());
    next.is_some_and(|inst| matches!(f.body.opcode(inst), Opcode::Ret | Opcode::Resume))
}

fn edit_records(builder: &mut Builder<'_>, mut edit: impl FnMut(&mut DebugRecord)) {
    if builder.body.has_records() {
        for inst in builder.body.all_insts().collect::<Vec<_>>() {
            builder.body.retain_records(inst, |record| {
                edit(record);
                true
            });
        }
    }
}
