//! Which allocas must live in the frame. The others have to stay out of it, as they may be used once it has been freed.

use planish_analysis::FunctionView;
use planish_ir::{Block, EntitySet, Inst, Intrinsic, MdKind, Opcode, SecondaryMap, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::Refusal;
use crate::part::{is_unwinding, way_on};
use crate::prepare::Prepared;

/// What an instruction does to the alloca in question, or to the coroutine.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Event {
    Use,
    /// It stores over all of the alloca.
    Overwrite,
    LifetimeStart,
    LifetimeEnd,
    Suspend,
    /// Resumers return here.
    End,
}

/// Where a path from some use of an alloca has got to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum State {
    /// Code that has its address may still use it.
    Exposed,
    /// Only this function's own uses matter.
    Hidden,
    /// The same, and the coroutine has been suspended since.
    Resumed,
}

/// All that is done with one alloca.
#[derive(Default)]
struct Uses {
    /// In the order of their blocks.
    events: FxHashMap<Block, SmallVec<[(Inst, Event); 2]>>,
    escapes: bool,
    has_markers: bool,
    /// Whether a pointer derived from it is kept in the frame.
    is_spilled: bool,
}

struct Search<'a> {
    f: FunctionView<'a>,
    /// The first instruction of each block that suspends or ends the coroutine.
    stops: SecondaryMap<Block, Option<(Inst, Event)>>,
    work_left: usize,
}

/// How often the searches for all allocas together may visit each block. After that, whatever may go in the frame does.
const VISITS_PER_BLOCK: usize = 64;

/// The allocas whose contents or addresses matter across a suspension, the promise aside.
pub(crate) fn find_slots(
    f: FunctionView<'_>,
    whole: &Prepared,
    spilled: &EntitySet<Inst>,
) -> Result<Vec<Inst>, Refusal> {
    let (m, body) = (f.module, f.body);
    let mut search = Search { f, stops: SecondaryMap::new(), work_left: VISITS_PER_BLOCK * body.block_count() };
    for (call, intrinsic) in crate::coroutine_calls(m, body).into_iter().rev() {
        match intrinsic {
            Intrinsic::CoroSuspend => search.stops[body.block_of(call)] = Some((call, Event::Suspend)),
            Intrinsic::CoroEnd if !is_unwinding(body, call) => {
                search.stops[body.block_of(call)] = Some((call, Event::End))
            }
            _ => {}
        }
    }
    let mut slots = Vec::new();
    for alloca in
        body.all_insts().filter(|&inst| body.opcode(inst) == Opcode::Alloca && Some(inst) != whole.shape.promise)
    {
        let uses = Uses::of(f, alloca, spilled);
        if body.block_of(alloca) != Block::ENTRY || f.object_size(alloca.into()).is_none() {
            (!uses.is_spilled).then_some(()).ok_or("an alloca without a fixed size lives across a suspension")?;
        } else if body.attached(m, alloca, MdKind::CORO_OUTSIDE_FRAME).is_none()
            && (uses.is_spilled || search.crosses(&uses, &whole.frameless))
        {
            (!body.operation(alloca).allocation().swift_error).then_some(()).ok_or("it has a swifterror alloca")?;
            slots.push(alloca);
        }
    }
    Ok(slots)
}

fn overwrites(f: FunctionView<'_>, store: Inst, alloca: Inst) -> bool {
    let (m, body) = (f.module, f.body);
    body.opcode(store) == Opcode::Store
        && m.as_u64(body.operand(alloca, 0)) == Some(1)
        && m.store_size(f.type_of(body.operand(store, 0))) >= m.store_size(body.operation(alloca).allocation().ty)
}

impl Uses {
    fn of(f: FunctionView<'_>, alloca: Inst, spilled: &EntitySet<Inst>) -> Uses {
        let (body, mut uses) = (f.body, Uses::default());
        let (mut pending, mut derived) = (vec![alloca], FxHashSet::default());
        while let Some(pointer) = pending.pop() {
            uses.is_spilled |= spilled.contains(pointer);
            for one in body.uses(pointer) {
                let effect = f.use_effect(one);
                let event = match f.lifetime_marker(one.user) {
                    Some((_, true)) => Event::LifetimeStart,
                    Some((_, false)) => Event::LifetimeEnd,
                    None if (pointer, one.index) == (alloca, 1) && overwrites(f, one.user, alloca) => Event::Overwrite,
                    None => Event::Use,
                };
                uses.has_markers |= event == Event::LifetimeStart;
                uses.escapes |= !effect.captured.is_empty();
                pending.extend((effect.is_passed_on && derived.insert(one.user)).then_some(one.user));
                uses.events.entry(body.block_of(one.user)).or_default().push((one.user, event));
            }
        }
        let in_order = |first: &(Inst, Event), second: &(Inst, Event)| {
            body.comes_before(second.0, first.0).cmp(&body.comes_before(first.0, second.0))
        };
        uses.events.values_mut().for_each(|events| events.sort_by(in_order));
        uses
    }

    /// The state after an event: `Ok(None)` if the path says nothing more, and an error if it shows the need for a slot.
    fn step(&self, state: Option<State>, event: Event) -> Result<Option<State>, ()> {
        use {Event::*, State::*};
        Ok(match (state, event) {
            (Some(Exposed), Suspend) | (Some(Resumed), Use) => return Err(()),
            // Whoever kept the address expects the same one, and a lifetime must start in the function that uses it.
            (Some(Resumed), Overwrite | LifetimeStart) if self.escapes => return Err(()),
            (Some(Resumed), Overwrite) if self.has_markers => return Err(()),
            (Some(_), Suspend) => Some(Resumed),
            (Some(Exposed), LifetimeEnd) => Some(Hidden),
            (_, LifetimeEnd) if self.escapes => state,
            (_, LifetimeEnd | End) | (None, Suspend) => None,
            (_, Use | Overwrite | LifetimeStart) => Some(if self.escapes { Exposed } else { Hidden }),
        })
    }
}

impl Search<'_> {
    /// Whether some path from a use of an alloca shows that it must outlast a suspension.
    fn crosses(&mut self, uses: &Uses, frameless: &EntitySet<Block>) -> bool {
        let body = self.f.body;
        let is_safe_in_frame = uses.escapes || !uses.events.keys().any(|&block| frameless.contains(block));
        let mut pending = Vec::from_iter(uses.events.keys().map(|&block| (block, None)));
        pending.sort_unstable_by_key(|start| start.0);
        let mut seen = FxHashSet::default();
        while let Some((block, state)) = pending.pop() {
            if is_safe_in_frame && self.work_left == 0 {
                return true;
            }
            self.work_left = self.work_left.saturating_sub(1);
            let own = uses.events.get(&block).into_iter().flatten().copied();
            let stop = self.stops[block];
            let is_before_stop = |event: &(Inst, Event)| stop.is_none_or(|stop| body.comes_before(event.0, stop.0));
            let mut events = own.take_while(is_before_stop).chain(stop);
            let Ok(state) = events.try_fold(state, |state, (_, event)| uses.step(state, event)) else { return true };
            let Some(state) = state else { continue };
            let next = self.successors(block, state).into_iter().filter(|&next| seen.insert((next, state)));
            pending.extend(next.map(|next| (next, Some(state))));
        }
        false
    }

    /// Where control can go from a block. A coroutine that has been resumed is neither stopping nor in its ramp.
    fn successors(&self, block: Block, state: State) -> SmallVec<[Block; 4]> {
        let (m, body) = (self.f.module, self.f.body);
        if self.stops[block].is_some_and(|stop| stop.1 == Event::Suspend) {
            let way = |outcome| Some(way_on(m, body, body.successor(block, 0), m.int_of(Type::I8, outcome))?.block);
            if let Some(ways) = [0, 1].into_iter().map(way).collect() {
                return ways;
            }
        }
        let skipped = usize::from(state == State::Resumed && self.asks_for_ramp(body.branch_condition(block)));
        body.successors(block)[skipped..].iter().map(|edge| edge.block).collect()
    }

    fn asks_for_ramp(&self, condition: Option<Value>) -> bool {
        let call = condition.and_then(Value::as_inst);
        call.is_some_and(|call| self.f.body.intrinsic(self.f.module, call) == Some(Intrinsic::CoroIsInRamp))
    }
}
