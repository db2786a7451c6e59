//! Loads and stores of any type, as the widest accesses that their alignment allows.

use compact_str::{CompactString, format_compact};
use planish_codegen::{Operand, Role};
use planish_ir::{Access, Align, AtomicOrdering, Inst, MdKind, Type, Value};
use planish_pass::PassResult;
use smallvec::SmallVec;

use super::address::Place;
use super::{Fill, Operands, Selector, Word, Words};
use crate::layout::{self, Leaf};
use crate::space::Space;
use crate::unsupported;

const WIDEST_ACCESS_BYTES: u64 = 16;
/// The most that is copied by straight-line code, as `byval` arguments are.
const MAX_COPY_BYTES: u64 = 1 << 20;

/// An aligned piece of memory that one register holds.
#[derive(Clone, Copy)]
struct Unit {
    offset: u64,
    bytes: u64,
}

type Units = SmallVec<[Unit; 4]>;

impl Unit {
    fn width(&self) -> u32 {
        8 * self.bytes as u32
    }
}

/// Cuts a leaf of a value with this alignment into units. Narrow lanes share one.
fn units_of(leaf: Leaf, align: Align) -> impl Iterator<Item = Unit> {
    let largest = if leaf.lanes > 1 && leaf.lane_bits <= 32 { 4 } else { 8 };
    let end = leaf.offset + u64::from(leaf.bits().div_ceil(8));
    let unit_at = move |offset: u64| {
        let fitting = 1 << (end - offset).checked_ilog2()?;
        Some(Unit { offset, bytes: align.at_offset(offset).bytes().min(fitting).min(largest) })
    };
    std::iter::successors(unit_at(leaf.offset), move |unit| unit_at(unit.offset + unit.bytes))
}

/// How many of the first units one access can take.
fn vector_length(units: &[Unit], align: Align) -> usize {
    let first = units[0];
    let is_one_access = |&length: &usize| {
        let follows = |(index, unit): (usize, &Unit)| {
            unit.bytes == first.bytes && unit.offset == first.offset + index as u64 * first.bytes
        };
        length as u64 * first.bytes <= align.at_offset(first.offset).bytes().min(WIDEST_ACCESS_BYTES)
            && units.get(..length).is_some_and(|units| units.iter().enumerate().all(follows))
    };
    [4, 2].into_iter().find(is_one_access).unwrap_or(1)
}

/// The start of an access's mnemonic, up to its type.
pub(super) struct Transfer {
    name: CompactString,
    role: Role,
    place: Place,
    align: Align,
}

impl Transfer {
    pub fn load(place: Place, align: Align) -> Transfer {
        Transfer { name: format_compact!("ld{}", place.space.suffix()), role: Role::Value, place, align }
    }

    pub fn store(place: Place, align: Align) -> Transfer {
        Transfer { name: format_compact!("st{}", place.space.suffix()), role: Role::Effect, place, align }
    }

    /// The same with `volatile`, or with an ordering and a scope.
    pub fn qualified(mut self, qualifiers: &str) -> Transfer {
        if self.place.space.is_contended() {
            self.name.insert_str(2, qualifiers);
        }
        Transfer { role: Role::Effect, ..self }
    }
}

impl Selector<'_> {
    pub(super) fn load(&mut self, inst: Inst) -> PassResult<Words> {
        let (ty, access) = (self.body.ty(inst), self.body.operation(inst).access());
        let place = self.place(self.body.operand(inst, 0))?;
        let mut transfer = Transfer::load(place, access.align);
        if access.ordering != AtomicOrdering::NotAtomic && place.space.is_contended() {
            return self.atomic_load(place, ty, access);
        } else if access.volatile {
            transfer = transfer.qualified(".volatile");
        } else if place.space == Space::Global && self.body.attached(self.m, inst, MdKind::INVARIANT_LOAD).is_some() {
            transfer.name += ".nc";
        }
        self.read(&transfer, ty)
    }

    pub(super) fn store(&mut self, inst: Inst) -> PassResult {
        let (value, access): (Value, Access) = (self.body.operand(inst, 0), self.body.operation(inst).access());
        if value.is_undef_or_poison() && access.is_plain() {
            return Ok(());
        }
        let place = self.writable_place(self.body.operand(inst, 1))?;
        let (words, ty, transfer) = (self.words(value)?, self.type_of(value), Transfer::store(place, access.align));
        if access.ordering != AtomicOrdering::NotAtomic && place.space.is_contended() {
            return self.atomic_store(place, ty, &words, access);
        }
        self.write(&if access.volatile { transfer.qualified(".volatile") } else { transfer }, ty, &words)
    }

    /// A generic pointer into read-only memory stays generic: writing through it is wrong only if that ever runs.
    pub(super) fn writable_place(&mut self, pointer: Value) -> PassResult<Place> {
        let place = self.place(pointer)?;
        match place.space {
            Space::Constant | Space::Parameter if self.type_of(pointer) == Type::PTR => {
                Ok(Place::at(Space::Generic, self.pointer_to(place, Type::PTR)?))
            }
            Space::Constant | Space::Parameter => {
                Err(unsupported(format_args!("writing to address space {}", place.space as u32)))
            }
            _ => Ok(place),
        }
    }

    pub(super) fn read(&mut self, transfer: &Transfer, ty: Type) -> PassResult<Words> {
        let leaves = layout::leaves(self.m, ty)?;
        let units: Units = leaves.iter().flat_map(|&leaf| units_of(leaf, transfer.align)).collect();
        let loaded = self.read_units(transfer, &units)?;
        let (mut rest, mut words) = (&loaded[..], Words::new());
        for leaf in leaves {
            let own = rest.split_off(..units_of(leaf, transfer.align).count()).unwrap_or_default();
            words.extend(self.repack(own, leaf.widths()));
        }
        Ok(words)
    }

    pub(super) fn write(&mut self, transfer: &Transfer, ty: Type, mut words: &[Word]) -> PassResult {
        let (mut units, mut stored) = (Units::new(), Words::new());
        for leaf in layout::leaves(self.m, ty)? {
            let (own, start) = (words.split_off(..leaf.widths().count()).unwrap_or_default(), units.len());
            units.extend(units_of(leaf, transfer.align));
            stored.extend(self.repack(own, units[start..].iter().map(Unit::width)));
        }
        self.write_units(transfer, &units, &stored)
    }

    /// Copies bytes with straight-line code.
    pub(super) fn copy_bytes(&mut self, from: &Transfer, to: &Transfer, size: u64) -> PassResult {
        if size > MAX_COPY_BYTES {
            return Err(unsupported(format_args!("passing over {MAX_COPY_BYTES} bytes by value")));
        }
        for offset in (0..size).step_by(WIDEST_ACCESS_BYTES as usize) {
            let leaf = Leaf { offset, lanes: 1, lane_bits: 8 * (size - offset).min(WIDEST_ACCESS_BYTES) as u32 };
            let units: Units = units_of(leaf, from.align.min(to.align)).collect();
            let words = self.read_units(from, &units)?;
            self.write_units(to, &units, &words)?;
        }
        Ok(())
    }

    fn read_units(&mut self, transfer: &Transfer, units: &[Unit]) -> PassResult<Words> {
        let words: Words = units.iter().map(|unit| Word { fill: Fill::Zero, ..self.fresh(unit.width()) }).collect();
        let operands: Operands = words.iter().map(|word| word.def()).collect();
        self.access(transfer, units, &operands)?;
        Ok(words)
    }

    fn write_units(&mut self, transfer: &Transfer, units: &[Unit], words: &[Word]) -> PassResult {
        self.access(transfer, units, &Operands::from_iter(words.iter().map(|&word| word.into())))
    }

    /// Emits the loads or stores of some units, which have one operand each.
    fn access(&mut self, transfer: &Transfer, mut units: &[Unit], mut data: &[Operand]) -> PassResult {
        while let Some(&first) = units.first() {
            let (length, name, width) = (vector_length(units, transfer.align), &transfer.name, first.width());
            let (vector, list) =
                [("", "$2"), (".v2", "{$2, $3}"), (".v4", "{$2, $3, $4, $5}")][length.ilog2() as usize];
            let text = match data[0] {
                Operand::Def(_) => format_compact!("{name}{vector}.b{width} {list}, [$0+$1]"),
                _ => format_compact!("{name}{vector}.b{width} [$0+$1], {list}"),
            };
            let address = self.address_operands(transfer.place.moved(first.offset as i64))?;
            self.emit(transfer.role, text, &address).operands.extend_from_slice(&data[..length]);
            (units, data) = (&units[length..], &data[length..]);
        }
        Ok(())
    }
}
