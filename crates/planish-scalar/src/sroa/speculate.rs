//! Loads through a phi or select of pointers, turned into a phi or select of loads.

use planish_analysis::FunctionView;
use planish_analysis::fold::gep_offset;
use planish_ir::{Body, Effects, Flags, GlobalId, Inst, Module, Opcode, Value};
use smallvec::SmallVec;

use crate::speculation::can_load_before;

/// The most loads that one phi or select may turn into.
const MAX_NEW_LOADS: usize = 256;
/// How far into a block a load through one of its phis may stand.
const MAX_DISTANCE: usize = 64;

/// The loads through `choice` with their offsets, and the pointers on the way to them, users last.
#[derive(Default)]
struct Loads {
    loads: SmallVec<[(Inst, i64); 4]>,
    pointers: SmallVec<[(Inst, i64); 4]>,
}

fn find_loads(m: &Module, body: &Body, choice: Inst) -> Option<Loads> {
    let mut found = Loads::default();
    found.pointers.push((choice, 0));
    let mut next = 0;
    while let Some(&(pointer, offset)) = found.pointers.get(next) {
        for user in body.users(pointer) {
            let operation = body.operation(user);
            match operation.opcode {
                Opcode::Load if operation.access().is_plain() => found.loads.push((user, offset)),
                Opcode::GetElementPtr if operation.ty.is_pointer() => {
                    let step = gep_offset(m, operation.source_type(), &body.operands(user)[1..])?;
                    found.pointers.push((user, offset.checked_add(step)?));
                }
                _ => return None,
            }
        }
        next += 1;
    }
    (found.loads.len() * body.operands(choice).len() <= MAX_NEW_LOADS).then_some(found)
}

/// The one pointer that a phi or select can give.
fn only_choice(body: &Body, choice: Inst) -> Option<Value> {
    let options = match (body.opcode(choice), body.operands(choice)) {
        (Opcode::Select, &[Value::TRUE, chosen, _] | &[Value::FALSE, _, chosen]) => return Some(chosen),
        (Opcode::Select, operands) => &operands[1..],
        (_, operands) => operands,
    };
    options.first().copied().filter(|&first| first != choice && options.iter().all(|&other| other == first))
}

/// Whether [`push_loads_through`] gets rid of a phi or select of pointers.
pub fn is_possible(f: FunctionView<'_>, choice: Inst) -> bool {
    let body = f.body;
    let is_movable = |&(load, offset): &(Inst, i64)| match body.opcode(choice) {
        Opcode::Select => body.operands(choice)[1..].iter().all(|&arm| can_load_before(f, load, arm, offset, load)),
        _ => can_load_on_edges(f, choice, load, offset),
    };
    only_choice(body, choice).is_some()
        || find_loads(f.module, body, choice).is_some_and(|found| found.loads.iter().all(is_movable))
}

fn can_load_on_edges(f: FunctionView<'_>, phi: Inst, load: Inst, offset: i64) -> bool {
    let (body, mut between) = (f.body, Effects::empty());
    for (distance, inst) in body.insts(body.block_of(phi)).take_while(|&inst| inst != load).enumerate() {
        between |= body.effects(f.module, inst);
        if distance > MAX_DISTANCE || between.intersects(Effects::WRITES | Effects::STRUCTURAL) {
            return false;
        }
    }
    body.incoming(phi).all(|(pointer, source)| {
        let terminator = body.terminator(source);
        let is_sure = between.always_continues() && body.successors(source).len() == 1;
        matches!(body.opcode(terminator), Opcode::Br | Opcode::Switch)
            && f.strip_offsets(pointer).0 != phi
            && (is_sure || can_load_before(f, load, pointer, offset, terminator))
    })
}

/// Loads from each pointer that `choice` can give, and chooses among the results.
pub fn push_loads_through(m: &Module, id: GlobalId, body: &mut Body, choice: Inst) {
    if let Some(only) = only_choice(body, choice) {
        return body.replace(choice, only);
    }
    let is_still_possible = is_possible(FunctionView::new(m, id, body), choice);
    let Some(Loads { loads, pointers }) = find_loads(m, body, choice).filter(|_| is_still_possible) else { return };
    for (load, offset) in loads {
        let copy = |body: &mut Body, pointer: Value, before: Inst| -> Value {
            let place = body.before(m, before).offset(Flags::empty(), pointer, offset);
            let copy = body.duplicate(load, body.block_of(before), Some(before), |_| place);
            body.prepare_to_speculate(m, copy);
            copy.into()
        };
        let result = if let (Opcode::Select, &[condition, yes, no]) = (body.opcode(choice), body.operands(choice)) {
            let (yes, no) = (copy(body, yes, load), copy(body, no, load));
            body.before(m, load).select(condition, yes, no)
        } else {
            let incoming: SmallVec<[_; 4]> = body.incoming(choice).collect();
            let mut values = SmallVec::<[Value; 4]>::new();
            for &(pointer, source) in &incoming {
                let earlier = incoming.iter().position(|other| other.1 == source).and_then(|at| values.get(at));
                values.push(earlier.copied().unwrap_or_else(|| copy(body, pointer, body.terminator(source))));
            }
            body.add_phi(body.block_of(choice), body.ty(load), &values).into()
        };
        body.replace(load, result);
    }
    pointers.into_iter().rev().for_each(|(pointer, _)| body.discard(m, pointer));
}
