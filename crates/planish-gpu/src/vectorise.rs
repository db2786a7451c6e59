//! `load-store-vectorizer`: neighbouring scalar accesses of one block become one access of up to 16 bytes.
//!
//! A walk of the block gathers groups of accesses that may all happen at one place: loads where the first is, and stores
//! where the last is. Each group is then cut into runs that are adjacent and aligned to their size.

use planish_analysis::value_facts::ValueFacts;
use planish_analysis::{AliasAnalysis, FunctionView, MemoryLocation};
use planish_ir::{Align, Block, Body, Builder, Effects, Flags, Inst, MdKind, Module, Opcode, Operation, Type, Value};
use planish_pass::FunctionContext;
use planish_scalar::dead_code::erase_if_dead;
use smallvec::SmallVec;

use crate::addresses::Family;
use crate::spaces::pointer_position;

const WIDEST: u64 = 16;

/// The most stores that wait to sink, and the most writes that a load is hoisted over. They keep the work linear.
const WINDOW: usize = 64;
const MAX_OPEN_GROUPS: usize = 16;

/// Merges adjacent plain loads, and adjacent plain stores, into vector accesses that are aligned to their size.
pub fn vectorise_accesses(cx: &mut FunctionContext<'_>) {
    // Loads move first: were both planned at once, a load could rise past a store that sinks.
    merge_groups(cx, gather_loads);
    merge_groups(cx, gather_stores);
}

type Gather = fn(FunctionView<'_>, &mut AliasAnalysis, Block, &mut Vec<Group>);

fn merge_groups(cx: &mut FunctionContext<'_>, gather: Gather) {
    let (m, f) = (cx.module, FunctionView::new(cx.module, cx.id, cx.body));
    let (mut aliases, mut groups) = (AliasAnalysis::default(), Vec::new());
    f.body.blocks().for_each(|block| gather(f, &mut aliases, block, &mut groups));
    let runs: Vec<Run> =
        groups.into_iter().filter(|group| group.members.len() > 1).flat_map(|group| group.runs(f)).collect();
    let mut pointers = Vec::new();
    runs.iter().for_each(|run| run.merge(m, cx.body, &mut pointers));
    pointers.into_iter().for_each(|pointer| erase_if_dead(m, cx.body, pointer));
}

#[derive(Clone)]
struct Member {
    inst: Inst,
    /// Its distance from the family's variable part.
    offset: i64,
    location: MemoryLocation,
}

/// What accesses must share to be merged.
#[derive(PartialEq)]
struct Key {
    family: Family,
    size: u64,
    is_invariant: bool,
}

struct Group {
    key: Key,
    members: Vec<Member>,
    /// For loads, how many writes of the block precede the first.
    writes_before: usize,
}

fn accessed_type(m: &Module, body: &Body, inst: Inst) -> Type {
    if body.opcode(inst) == Opcode::Load { body.ty(inst) } else { body.type_of(m, body.operand(inst, 0)) }
}

fn pointer_of(body: &Body, inst: Inst) -> Value {
    body.operand(inst, pointer_position(body.opcode(inst)).expect("members are loads or stores"))
}

fn candidate(f: FunctionView<'_>, inst: Inst, opcode: Opcode) -> Option<(Key, Member)> {
    let (m, operation) = (f.module, f.body.operation(inst));
    if operation.opcode != opcode || !operation.access().is_plain() {
        return None;
    }
    let ty = accessed_type(m, f.body, inst);
    let is_integral = ty.address_space().is_some_and(|space| !m.data_layout().is_non_integral(space));
    let bits = m.bit_size(ty).filter(|_| ty.is_int() || ty.is_float() || is_integral)?;
    if ![8, 16, 32, 64].contains(&bits) || f.body.attached(m, inst, MdKind::NONTEMPORAL).is_some() {
        return None;
    }
    let address = f.expanded_address(pointer_of(f.body, inst));
    let is_invariant = f.body.attached(m, inst, MdKind::INVARIANT_LOAD).is_some();
    let key = Key { family: Family::of(&address), size: bits / 8, is_invariant };
    Some((key, Member { inst, offset: address.offset, location: f.location_of(inst)? }))
}

fn is_fence(effects: Effects) -> bool {
    !effects.always_continues() || effects.intersects(Effects::SYNCHRONISES | Effects::VOLATILE)
}

fn gather_loads(f: FunctionView<'_>, aliases: &mut AliasAnalysis, block: Block, done: &mut Vec<Group>) {
    let (mut open, mut writes) = (Vec::<Group>::new(), Vec::new());
    for inst in f.body.insts(block) {
        let Some((key, member)) = candidate(f, inst, Opcode::Load) else {
            let effects = f.body.effects(f.module, inst);
            if is_fence(effects) {
                done.append(&mut open);
            } else if effects.contains(Effects::WRITES) {
                writes.push(inst);
            }
            continue;
        };
        if let Some(index) = open.iter().position(|group| group.key == key) {
            let passed = &writes[open[index].writes_before..];
            let mut is_changed = || passed.iter().any(|&write| aliases.may_write(f, write, &member.location));
            if key.is_invariant || (passed.len() <= WINDOW && !is_changed()) {
                open[index].members.push(member);
                continue;
            }
            done.push(open.remove(index));
        } else if open.len() == MAX_OPEN_GROUPS {
            done.push(open.remove(0));
        }
        open.push(Group { key, members: vec![member], writes_before: writes.len() });
    }
    done.append(&mut open);
}

fn gather_stores(f: FunctionView<'_>, aliases: &mut AliasAnalysis, block: Block, done: &mut Vec<Group>) {
    let mut open = Vec::<Group>::new();
    for inst in f.body.insts(block) {
        let effects = f.body.effects(f.module, inst);
        if is_fence(effects) {
            done.append(&mut open);
        } else if effects.intersects(Effects::READS | Effects::WRITES) {
            let mut is_touched = |member: &Member| !aliases.mod_ref(f, inst, &member.location).is_empty();
            done.extend(open.extract_if(.., |group| group.members.iter().any(&mut is_touched)));
        }
        let Some((key, member)) = candidate(f, inst, Opcode::Store) else { continue };
        if open.iter().map(|group| group.members.len()).sum::<usize>() == WINDOW {
            done.push(open.remove(0));
        }
        match open.iter_mut().find(|group| group.key == key) {
            Some(group) => group.members.push(member),
            None => open.push(Group { key, members: vec![member], writes_before: 0 }),
        }
    }
    done.append(&mut open);
}

impl Group {
    fn runs(mut self, f: FunctionView<'_>) -> Vec<Run> {
        self.members.sort_by_key(|member| member.offset);
        self.members.dedup_by_key(|member| member.offset);
        // One member's alignment says as much of the others as their distance allows.
        let alignment_of = |member: &Member| {
            let stated = f.body.operation(member.inst).access().align;
            (stated.max(alignment_through_casts(f, pointer_of(f.body, member.inst))), member.offset)
        };
        let (best, best_offset) = self.members.iter().map(alignment_of).max().expect("a group has members");
        let (size, mut runs, mut rest) = (self.key.size, Vec::new(), &self.members[..]);
        while let [first, ..] = rest {
            let follows = |&(index, member): &(usize, &Member)| {
                member.offset.wrapping_sub(first.offset) as u64 == index as u64 * size
            };
            let adjacent = rest.iter().take((WIDEST / size) as usize).enumerate().take_while(follows).count();
            let known = best.at_offset(first.offset.wrapping_sub(best_offset) as u64).max(alignment_of(first).0);
            let raised = raisable_alloca(f, pointer_of(f.body, first.inst));
            let align = raised.map_or(known, |(_, align)| align.max(known));
            let count = (1 << adjacent.ilog2()).min((align.bytes() / size).max(1) as usize);
            if count > 1 {
                let align = Align::covering(count as u64 * size);
                let alloca = raised.filter(|_| known < align).map(|(alloca, _)| alloca);
                let members = rest[..count].iter().map(|member| member.inst).collect();
                runs.push(Run { members, size, align, alloca, is_invariant: self.key.is_invariant });
            }
            rest = &rest[count..];
        }
        runs
    }
}

/// The object that `pointer` is an offset from, with casts between spaces looked through, and the alignment that the
/// offset preserves.
fn base_through_casts(f: FunctionView<'_>, pointer: Value) -> (Value, Align) {
    let address = f.address(pointer);
    let facts = ValueFacts::new(f.module, f.body, f.id);
    let clear_bits = |value| facts.known_bits(value).map_or(0, |known| known.trailing_zeros());
    let low_bits =
        address.indices.iter().fold(address.offset, |bits, it| bits | it.scale.unbounded_shl(clear_bits(it.value)));
    let base = match f.definition(address.base) {
        Some((operation, &[source])) if operation.opcode == Opcode::AddrSpaceCast => source,
        _ => address.base,
    };
    (base, Align::covering(WIDEST).at_offset(low_bits as u64))
}

fn alignment_through_casts(f: FunctionView<'_>, pointer: Value) -> Align {
    let (base, preserved) = base_through_casts(f, pointer);
    f.known_alignment(base).min(preserved)
}

/// The alloca that `pointer` points into, and how aligned `pointer` can be made by aligning that.
fn raisable_alloca(f: FunctionView<'_>, pointer: Value) -> Option<(Inst, Align)> {
    let (base, preserved) = base_through_casts(f, pointer);
    Some((f.body.defined_by(base, Opcode::Alloca)?, preserved))
}

/// Accesses that become one.
struct Run {
    /// In the order of their addresses.
    members: SmallVec<[Inst; 4]>,
    size: u64,
    align: Align,
    /// The alloca that must be given that alignment.
    alloca: Option<Inst>,
    is_invariant: bool,
}

impl Run {
    /// Adds the members' pointers to `pointers`.
    fn merge(&self, m: &Module, body: &mut Body, pointers: &mut Vec<Value>) {
        if let Some(alloca) = self.alloca {
            let mut allocation = body.operation(alloca).allocation();
            allocation.align = allocation.align.max(self.align);
            body.set_operation(alloca, Operation::alloca(allocation, body.ty(alloca)));
        }
        pointers.extend(self.members.iter().map(|&member| pointer_of(body, member)));
        let is_load = body.opcode(self.members[0]) == Opcode::Load;
        let is_better = |a: usize, b: usize| body.comes_before(self.members[a], self.members[b]) == is_load;
        let leader = (1..self.members.len()).fold(0, |best, index| if is_better(index, best) { index } else { best });
        let first_type = accessed_type(m, body, self.members[0]);
        let is_uniform = self.members.iter().all(|&member| accessed_type(m, body, member) == first_type);
        let element = if is_uniform { first_type } else { Type::int(self.size as u32 * 8) };
        let vector = m.vector_type(element, self.members.len() as u32, false);

        let (place, pointer) = (self.members[leader], pointer_of(body, self.members[leader]));
        let mut builder = body.before(m, place);
        let start = builder.offset(Flags::empty(), pointer, -((leader as u64 * self.size) as i64));
        if is_load { self.load(&mut builder, vector, start) } else { self.store(&mut builder, vector, start) }
    }

    fn load(&self, builder: &mut Builder<'_>, vector: Type, start: Value) {
        let (m, load) = (builder.module, builder.load(vector, start, self.align));
        if self.is_invariant {
            builder.body.set_attached(m, load, MdKind::INVARIANT_LOAD, m.md_tuple(&[]));
        }
        let mut lanes = SmallVec::<[Value; 16]>::new();
        for (index, &member) in (0..).zip(&self.members) {
            let operation = Operation::new(Opcode::ExtractElement, m.scalar_type(vector));
            let lane = builder.emit(operation, &[load.into(), m.field_index(index)]);
            lanes.push(reinterpret(builder, lane.into(), builder.body.ty(member)));
        }
        self.members.iter().zip(lanes).for_each(|(&member, lane)| builder.body.replace(member, lane));
    }

    fn store(&self, builder: &mut Builder<'_>, vector: Type, start: Value) {
        let m = builder.module;
        let whole = (0..).zip(&self.members).fold(m.poison(vector), |whole, (index, &member)| {
            let lane = reinterpret(builder, builder.body.operand(member, 0), m.scalar_type(vector));
            builder.emit(Operation::new(Opcode::InsertElement, vector), &[whole, lane, m.field_index(index)]).into()
        });
        builder.store(whole, start, self.align);
        self.members.iter().for_each(|&member| builder.body.erase(member));
    }
}

/// The same bits as another type. One of the two types is an integer, unless they are equal.
fn reinterpret(builder: &mut Builder<'_>, value: Value, ty: Type) -> Value {
    let opcode = match (builder.type_of(value).is_pointer(), ty.is_pointer()) {
        (true, _) => Opcode::PtrToInt,
        (_, true) => Opcode::IntToPtr,
        _ => Opcode::BitCast,
    };
    builder.cast(opcode, value, ty)
}
