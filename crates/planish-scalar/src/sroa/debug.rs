//! Source variables that live in allocas: their declarations follow the pieces, and become values on promotion.

use std::ops::Range;

use planish_ir::metadata::dwarf::{DW_OP_deref, DW_OP_plus_uconst};
use planish_ir::metadata::{Expression, Fragment};
use planish_ir::{Body, DebugRecord, Inst, LocationId, Md, MdKind, Module, Opcode, RecordKind, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::pieces::{Fate, Piece, overlapped};
use super::slices::{Slice, Touch};

/// A variable, or a fragment of one, in an alloca.
#[derive(Clone, Copy, PartialEq)]
struct Home {
    variable: Md,
    location: Option<LocationId>,
    /// The expression for a record of the value that is kept there.
    expression: Md,
    /// Where it starts in the alloca, in bits.
    start: u64,
    /// Whether the alloca holds the variable's address and not the variable.
    is_indirect: bool,
}

impl Home {
    /// Reads a declaration whose address is `place`, applied to the alloca.
    fn new(m: &Module, record: &DebugRecord, place: Md) -> Option<Home> {
        let DebugRecord { variable, location, expression, .. } = *record;
        let mut home = Home { variable, location, expression, start: 0, is_indirect: false };
        if m.md_operands(place).is_empty() {
            return Some(home);
        }
        let mut value = Expression { fragment: m.fragment(expression), ..m.expression(place)? };
        if value.elements.first() == Some(&DW_OP_plus_uconst) {
            home.start = value.elements.drain(..2).nth(1)?.checked_mul(8)?;
        }
        if value.elements.first() == Some(&DW_OP_deref) {
            value.elements.rotate_left(1);
            home.is_indirect = true;
        }
        (home.is_indirect || value.elements.is_empty()).then(|| Home { expression: value.intern(m), ..home })
    }

    fn bits(&self, m: &Module) -> Option<u64> {
        if self.is_indirect {
            return Some(m.data_layout().pointer_width(0).into());
        }
        m.fragment(self.expression).map(|fragment| fragment.size).or_else(|| m.variable_bits(self.variable))
    }

    /// What of this is within `range`, as the home in an alloca of just those bits.
    fn within(&self, m: &Module, range: Range<u64>) -> Option<Home> {
        let end = self.start.checked_add(self.bits(m)?)?;
        let inside = self.start.max(range.start)..end.min(range.end);
        let home = Home { start: inside.start - range.start, ..*self };
        if inside == (self.start..end) {
            return Some(home);
        }
        (!inside.is_empty() && !self.is_indirect).then_some(())?;
        let part = Fragment { offset: inside.start - self.start, size: inside.end - inside.start };
        Some(Home { expression: m.expression(self.expression)?.narrow(part)?.intern(m), ..home })
    }

    fn record(&self, kind: RecordKind, value: Value) -> DebugRecord {
        let Home { variable, location, expression, .. } = *self;
        DebugRecord { kind, is_list: false, values: smallvec![value], variable, expression, location, assignment: None }
    }
}

/// The variables in the allocas of one function. Without debug records, it stays empty and costs nothing.
#[derive(Default)]
pub struct Homes {
    of: FxHashMap<Inst, SmallVec<[Home; 1]>>,
    /// The new allocas that hold variables.
    pieces: Vec<Inst>,
    /// The variables whose alloca is gone.
    moved: Vec<Home>,
    instances: FxHashSet<(Md, Md)>,
}

impl Homes {
    /// Finds the declarations. The `#dbg_assign` that is linked to an alloca counts as one.
    pub fn collect(&mut self, m: &Module, body: &Body) {
        if !self.of.is_empty() {
            self.of = FxHashMap::default();
        }
        if !body.has_records() {
            return;
        }
        for record in body.all_insts().flat_map(|inst| body.records(inst)) {
            let (address, place) = match (record.kind, record.assignment, &record.values[..]) {
                (RecordKind::Declare, _, &[address]) => (address, record.expression),
                (RecordKind::Assign, Some((_, address, place)), _) => (address, place),
                _ => continue,
            };
            let Some(alloca) = body.defined_by(body.current_value(address), Opcode::Alloca) else { continue };
            if record.assignment.is_none_or(|(id, ..)| body.attached(m, alloca, MdKind::ASSIGN_ID) == Some(id)) {
                self.of.entry(alloca).or_default().extend(Home::new(m, record, place));
            }
        }
    }

    /// Notes that `piece` holds these bytes of `alloca`.
    pub fn share(&mut self, m: &Module, alloca: Inst, piece: Inst, bytes: Range<u64>) {
        if let Some(homes) = self.of.get(&alloca) {
            let homes = homes.iter().filter_map(|home| home.within(m, bytes.start * 8..bytes.end * 8)).collect();
            self.of.insert(piece, homes);
            self.pieces.push(piece);
        }
    }

    /// Notes that an alloca has been erased.
    #[inline]
    pub fn retire(&mut self, alloca: Inst) {
        if !self.of.is_empty() {
            self.moved.extend(self.of.remove(&alloca).into_iter().flatten());
        }
    }

    /// Records, just before `place`, that a promoted alloca holds `value`.
    #[inline]
    pub fn describe(&self, m: &Module, body: &mut Body, alloca: Inst, value: Value, place: Inst) {
        if !self.of.is_empty() {
            self.values(m, body, alloca, value).into_iter().for_each(|record| body.add_record(place, record));
        }
    }

    /// Records what is written to the pieces of an alloca that nothing reads, as they get no alloca to promote.
    pub fn describe_unread(&self, m: &Module, body: &mut Body, alloca: Inst, slices: &[Slice], pieces: &[Piece]) {
        let Some(homes) = self.of.get(&alloca) else { return };
        for slice in slices.iter().filter(|slice| slice.touch.writes()) {
            for piece in pieces[overlapped(pieces, slice)].iter().filter(|piece| piece.fate == Fate::Unused) {
                let bytes = slice.start.max(piece.start)..slice.end.min(piece.end);
                let is_stored = matches!(slice.touch, Touch::Store(_)) && bytes == (slice.start..slice.end);
                for home in homes.iter().filter_map(|home| home.within(m, bytes.start * 8..bytes.end * 8)) {
                    let value =
                        if is_stored && home.start == 0 { body.operand(slice.at.user, 0) } else { m.poison(Type::I8) };
                    body.add_record(slice.at.user, home.record(RecordKind::Value, value));
                }
            }
        }
    }

    /// Records that a promoted alloca holds a new phi.
    pub fn describe_phi(&self, m: &Module, body: &mut Body, alloca: Inst, phi: Inst) {
        if self.of.contains_key(&alloca)
            && let Some(place) = body.insertion_point(body.block_of(phi))
        {
            self.values(m, body, alloca, phi.into()).into_iter().for_each(|one| body.add_record_in_front(place, one));
        }
    }

    fn values(&self, m: &Module, body: &Body, alloca: Inst, value: Value) -> SmallVec<[DebugRecord; 1]> {
        let Some(homes) = self.of.get(&alloca) else { return SmallVec::new() };
        let bits = m.alloc_size(body.type_of(m, value)).map_or(u64::MAX, |size| size * 8);
        let homes = homes.iter().filter(|home| home.start == 0);
        homes.map(|home| home.within(m, 0..bits).unwrap_or(*home).record(RecordKind::Value, value)).collect()
    }

    /// Drops the records that spoke of erased allocas, and declares the pieces that stay in memory.
    pub fn finish(&mut self, m: &Module, body: &mut Body) {
        if !self.moved.is_empty() {
            self.drop_old_records(body);
        }
        for piece in self.pieces.drain(..) {
            for home in self.of.get(&piece).into_iter().flatten().filter(|home| !home.is_indirect) {
                let offset = Expression::offset((home.start / 8) as i64);
                let expression = m.expression(home.expression).unwrap_or_default().prepend(0, &offset).intern(m);
                let place = body.next_inst(piece).expect("an alloca does not end a block");
                body.add_record(place, Home { expression, ..*home }.record(RecordKind::Declare, piece.into()));
            }
        }
    }

    fn drop_old_records(&mut self, body: &mut Body) {
        let instance = |body: &Body, variable, location: Option<LocationId>| {
            (variable, location.map_or(Md::NULL, |location| body.locations()[location].inlined_at))
        };
        self.instances.clear();
        self.instances.extend(self.moved.drain(..).map(|home| instance(body, home.variable, home.location)));
        let is_old = |body: &Body, record: &DebugRecord| match (record.kind, &record.values[..]) {
            (RecordKind::Assign, _) => self.instances.contains(&instance(body, record.variable, record.location)),
            (RecordKind::Declare, &[address]) => {
                body.current_value(address).as_inst().is_some_and(|a| !body.is_live(a))
            }
            _ => false,
        };
        let places: Vec<_> = body.all_insts().filter(|&inst| body.records(inst).any(|one| is_old(body, one))).collect();
        for inst in places {
            let verdicts: SmallVec<[bool; 16]> = body.records(inst).map(|record| !is_old(body, record)).collect();
            let mut verdicts = verdicts.into_iter();
            body.retain_records(inst, |_| verdicts.next().unwrap_or(true));
        }
    }
}
