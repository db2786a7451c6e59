//! Switches that only pick values, turned into selects, arithmetic or a look-up in a table.

use planish_ir::{
    Block, Body, Builder, DllStorage, Flags, GlobalId, Inst, Int, Module, Opcode, Predicate, ThreadLocal, Type, Value,
};
use smallvec::SmallVec;

use super::Cleaner;
use super::edges::{is_dead_end, value_along};

const MIN_CASES: usize = 3;
/// At least this many in a hundred entries of a table in memory are cases.
const MIN_DENSITY: u128 = 40;
/// A sparse table this small is still worth it if it needs no memory.
const MAX_SPARSE_SPAN: u128 = 64;

/// The edge by which successor number `index` of a switch goes on, past an empty block if there is one.
fn last_edge(body: &Body, block: Block, index: usize) -> (Block, usize) {
    let next = body.successor(block, index);
    let is_empty = body.jump_target(next).is_some() && body.first_inst(next) == body.last_inst(next);
    if is_empty { (next, 0) } else { (block, index) }
}

/// Whether a constant can be in a read-only global without needing code to compute it.
fn can_tabulate(m: &Module, value: Value) -> bool {
    if let Some(global) = value.as_global().map(|id| m.global(id)) {
        return global.thread_local == ThreadLocal::No
            && global.dll_storage != DllStorage::Import
            && global.variable().is_none_or(|variable| !variable.is_unescaped);
    }
    match m.as_expr(value) {
        Some(expr) => {
            matches!(expr.operation.opcode, Opcode::GetElementPtr | Opcode::IntToPtr)
                && expr.operands.iter().all(|&operand| can_tabulate(m, operand))
        }
        None => {
            value.is_undef_or_poison()
                || value.is_zero()
                || m.as_int(value).is_some()
                || m.as_float_bits(value).is_some()
        }
    }
}

/// How one phi's value follows from the position in the table.
enum Lookup {
    Same(Value),
    /// `first + step × position`.
    Line {
        first: Int,
        step: Int,
    },
    /// The entries, packed into one integer.
    Bits(Int),
    Memory(Vec<Value>),
}

impl Lookup {
    /// `entries` has `poison` where any value will do.
    fn plan(m: &Module, ty: Type, entries: Vec<Value>) -> Option<Lookup> {
        let known = || entries.iter().copied().enumerate().filter(|(_, entry)| !entry.is_undef_or_poison());
        let first = known().next().map_or_else(|| m.undef(ty), |(_, first)| first);
        // A variable may be poison, so it cannot stand in for `undef`.
        if known().all(|(_, entry)| entry == first) && (first.is_constant() || !entries.iter().any(|e| e.is_undef())) {
            return Some(Lookup::Same(first));
        }
        if !known().all(|(_, entry)| can_tabulate(m, entry)) || !(ty.is_int() || ty.is_float() || ty.is_pointer()) {
            return None;
        }
        if let Some(ints) = known().map(|(at, entry)| Some((at, m.as_int(entry)?))).collect::<Option<Vec<_>>>() {
            let (width, step) = (ints[0].1.width(), ints[1].1 - ints[0].1);
            let first = ints[0].1 - step * Int::new(width, ints[0].0 as u128);
            if ints.iter().all(|&(at, int)| int == first + step * Int::new(width, at as u128)) {
                return Some(Lookup::Line { first, step });
            }
            let total = (entries.len() as u64 * u64::from(width)).next_power_of_two().max(32);
            if total <= 64 && m.data_layout().is_native_width(total as u32) {
                let bits = ints.iter().fold(0, |bits, &(at, int)| bits | int.unsigned() << (at as u32 * width));
                return Some(Lookup::Bits(Int::new(total as u32, bits)));
            }
        }
        let fill = |entry: Value| if entry.is_undef_or_poison() { m.zero(ty) } else { entry };
        Some(Lookup::Memory(entries.into_iter().map(fill).collect()))
    }

    fn emit(self, b: &mut Builder<'_>, function: GlobalId, ty: Type, position: Value) -> Value {
        let m = b.module;
        match self {
            Lookup::Same(value) => value,
            Lookup::Line { first, step } => {
                let mut value = b.resize(Opcode::ZExt, position, ty);
                if !step.is_one() {
                    value = b.binary(Opcode::Mul, Flags::empty(), value, m.int(step));
                }
                if first.is_zero() { value } else { b.binary(Opcode::Add, Flags::empty(), value, m.int(first)) }
            }
            Lookup::Bits(bits) => {
                let (position, width) = (b.resize(Opcode::ZExt, position, bits.ty()), ty.int_width().unwrap_or(1));
                let shift = b.binary(Opcode::Mul, Flags::NUW | Flags::NSW, position, m.int_of(bits.ty(), width.into()));
                let shifted = b.binary(Opcode::LShr, Flags::empty(), m.int(bits), shift);
                b.resize(Opcode::ZExt, shifted, ty)
            }
            Lookup::Memory(entries) => b.look_up(function, "switch.table", &entries, position),
        }
    }
}

/// The replacement for a switch.
struct Plan {
    join: Block,
    /// The case at position 0, and the last position.
    low: Int,
    last: u128,
    lookups: SmallVec<[(Inst, Lookup); 2]>,
}

impl Cleaner<'_> {
    /// Turns a switch with two cases that only picks one value into two selects.
    pub(super) fn switch_to_selects(&mut self, block: Block) -> bool {
        let (body, switch) = (&*self.body, self.body.terminator(block));
        let &[value, first, second] = body.operands(switch) else { return false };
        let edges = [0, 1, 2].map(|index| last_edge(body, block, index));
        let join = body.successor(edges[0].0, edges[0].1);
        let is_simple = edges.iter().all(|&(from, index)| body.successor(from, index) == join);
        let (true, Some(phi), None) = (is_simple, body.phis(join).next(), body.phis(join).nth(1)) else { return false };
        let [mut chosen, results @ ..] = edges.map(|(from, index)| value_along(body, phi, from, index));
        let mut b = self.body.before(self.m, switch);
        for (case, result) in [first, second].into_iter().zip(results) {
            let is_case = b.compare(Predicate::Eq, value, case);
            chosen = b.select(is_case, result, chosen);
        }
        self.cut_edges(block, |this| {
            this.body.add_case(block, first, join, |_, _| chosen);
            this.body.keep_only_edge(this.m, block, 3);
        });
        true
    }

    fn plan_table(&self, block: Block) -> Option<Plan> {
        let (m, body) = (self.m, &*self.body);
        let cases = &body.operands(body.terminator(block))[1..];
        let target = |(from, index): (Block, usize)| body.successor(from, index);
        let join = target(last_edge(body, block, 1));
        let reaches_join = |index| target(last_edge(body, block, index)) == join;
        (cases.len() >= MIN_CASES && (1..=cases.len()).all(reaches_join)).then_some(())?;

        let cases: Vec<Int> =
            cases.iter().map(|&case| m.as_int(case).filter(|int| int.width() <= 64)).collect::<Option<_>>()?;
        let low = *cases.iter().min_by_key(|case| case.signed())?;
        let last = cases.iter().map(|&case| (case - low).unsigned()).max()?;
        let is_dense = cases.len() as u128 * 100 >= (last + 1) * MIN_DENSITY;
        let needs_default = last >= cases.len() as u128 && !is_dead_end(body, body.successor(block, 0));
        ((is_dense || last < MAX_SPARSE_SPAN) && (!needs_default || reaches_join(0))).then_some(())?;

        let lookup = |phi| {
            let value = |index| {
                let (from, index) = last_edge(body, block, index);
                value_along(body, phi, from, index)
            };
            let mut entries = vec![if needs_default { value(0) } else { m.poison(body.ty(phi)) }; last as usize + 1];
            cases.iter().zip(1..).for_each(|(&case, index)| entries[(case - low).unsigned() as usize] = value(index));
            let lookup = Lookup::plan(m, body.ty(phi), entries)?;
            (is_dense || !matches!(lookup, Lookup::Memory(_))).then_some((phi, lookup))
        };
        let lookups: SmallVec<_> = body.phis(join).map(lookup).collect::<Option<_>>()?;
        (!lookups.is_empty()).then_some(Plan { join, low, last, lookups })
    }

    pub(super) fn switch_to_table(&mut self, block: Block) -> bool {
        let (m, switch) = (self.m, self.body.terminator(block));
        let is_forbidden = || self.view().is_set("no-jump-tables");
        let Some(Plan { join, low, last, lookups }) = self.plan_table(block).filter(|_| !is_forbidden()) else {
            return false;
        };
        let (value, location) = (self.body.operand(switch, 0), self.body.location(switch));
        let mut b = self.body.before(m, switch);
        let position = if low.is_zero() { value } else { b.binary(Opcode::Add, Flags::empty(), value, m.int(-low)) };
        let is_inside = b.compare(Predicate::Ule, position, m.int(Int::new(low.width(), last)));

        let lookup_block = self.body.add_block_after(block);
        let mut b = self.body.at_end(m, lookup_block);
        b.location = location;
        let values = lookups.into_iter().map(|(phi, lookup)| {
            let ty = b.body.ty(phi);
            lookup.emit(&mut b, self.id, ty, position)
        });
        let mut values = values.collect::<SmallVec<[Value; 2]>>().into_iter();
        let jump = self.body.append_jump(lookup_block, join, |_, _| values.next().expect("one value for each phi"));
        self.body.set_location(jump, location);

        let weights = self.weights(block).map(|old| [old[1..].iter().sum(), old[0]].into_iter().collect());
        let replaced = self.body.successor(block, 1);
        self.body.redirect_edge(block, 1, lookup_block, planish_ir::no_phis);
        self.note_lost_edge(replaced);
        self.become_branch(block, is_inside, [1, 0]);
        self.set_weights(block, weights);
        if is_dead_end(self.body, self.body.successor(block, 1)) {
            self.keep_only_edge(block, 0);
        }
        true
    }
}
