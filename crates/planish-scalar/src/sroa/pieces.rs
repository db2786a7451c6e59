//! Where an alloca is cut, and what becomes of each piece.

use planish_ir::{Inst, Module, Type};

use super::slices::{Slice, Slices, Touch};
use crate::bytes::{fills_its_bytes, has_plain_bits, lane_size};

/// The widest integer, in bytes, that is made up to hold overlapping accesses.
const MAX_WIDENED: u64 = 16;
/// Cutting may turn each access into this many on average, beyond `FREE_PARTS`.
const MAX_GROWTH: usize = 16;
const FREE_PARTS: usize = 1024;

/// What happens to an alloca that is only copied and filled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Untyped {
    /// It stays in memory, in case an alloca that it is copied with tells its type.
    Waits,
    /// It is promoted as an integer if it has the size of one.
    BecomesInteger,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Fate {
    /// Nothing reads what is written to it, or nothing writes what is read.
    Unused,
    /// It is promoted as this type.
    Register(Type),
    Memory,
}

/// A range of the alloca that no indivisible access crosses, with a summary of the accesses to it.
#[derive(Clone, Copy)]
pub struct Piece {
    pub start: u64,
    pub end: u64,
    pub fate: Fate,
    /// The new alloca, once there is one.
    pub alloca: Option<Inst>,
    /// The best type among the accesses to exactly this range.
    whole_type: Option<Type>,
    is_read: bool,
    is_written: bool,
    is_opaque: bool,
    /// Whether a load or store touches it.
    is_typed: bool,
    /// Whether some access is not to exactly this range as `whole_type`.
    is_mixed: bool,
    /// Whether some access has a type that cannot be turned into bits and back.
    has_exotic_type: bool,
    /// Whether some access is to a part of the range.
    has_parts: bool,
    /// The edges of those parts, relative to `start`, or-ed together.
    part_edges: u64,
}

impl Piece {
    fn new(start: u64, end: u64) -> Piece {
        Piece {
            start,
            end,
            fate: Fate::Memory,
            alloca: None,
            whole_type: None,
            is_read: false,
            is_written: false,
            is_opaque: false,
            is_typed: false,
            is_mixed: false,
            has_exotic_type: false,
            has_parts: false,
            part_edges: 0,
        }
    }

    pub fn size(&self) -> u64 {
        self.end - self.start
    }

    pub fn register_type(&self) -> Option<Type> {
        if let Fate::Register(ty) = self.fate { Some(ty) } else { None }
    }

    fn note(&mut self, m: &Module, slice: &Slice) {
        self.is_read |= slice.touch.reads();
        self.is_written |= slice.touch.writes();
        self.is_opaque |= slice.touch == Touch::Opaque;
        let (start, end) = (slice.start.max(self.start), slice.end.min(self.end));
        let is_whole = (start, end) == (self.start, self.end);
        if !is_whole {
            self.has_parts = true;
            self.part_edges |= (start - self.start) | (end - self.start);
        }
        let Some(ty) = slice.touch.ty() else { return self.is_mixed = true };
        self.is_typed = true;
        self.has_exotic_type |= !has_plain_bits(m, ty);
        if !is_whole {
            return self.is_mixed = true;
        }
        let is_cut = slice.end - slice.start > self.size();
        let ty = if is_cut { Type::int(self.size() as u32 * 8) } else { ty };
        self.is_mixed |= self.whole_type.is_some_and(|known| known != ty);
        if self.whole_type.is_none_or(|known| preference(m, ty) > preference(m, known)) {
            self.whole_type = Some(ty);
        }
    }

    fn could_be_integer(&self) -> bool {
        matches!(self.size(), 1 | 2 | 4 | 8) && !self.is_opaque && !self.has_exotic_type
    }

    fn decide(&self, m: &Module, untyped: Untyped) -> Fate {
        let integer = || Fate::Register(Type::int(self.size() as u32 * 8));
        match self.whole_type {
            _ if !self.is_read || !self.is_written => Fate::Unused,
            _ if self.is_opaque => Fate::Memory,
            Some(ty) if !self.is_mixed => Fate::Register(ty),
            _ if self.has_exotic_type => Fate::Memory,
            Some(ty) if !self.has_parts && fills_its_bytes(m, ty) => Fate::Register(ty),
            Some(ty) if lane_size(m, ty).is_some_and(|lane| self.part_edges.is_multiple_of(lane)) => Fate::Register(ty),
            Some(ty) if ty.is_int() && fills_its_bytes(m, ty) => Fate::Register(ty),
            _ if self.is_typed && self.size() <= MAX_WIDENED => integer(),
            _ if untyped == Untyped::BecomesInteger && self.could_be_integer() => integer(),
            _ => Fate::Memory,
        }
    }
}

/// Which of two types of one size a piece should have. A pointer stays one so that it keeps its provenance, and a cut
/// integer yields to the field that it overlays.
fn preference(m: &Module, ty: Type) -> u8 {
    match ty {
        _ if !fills_its_bytes(m, ty) => 0,
        _ if ty.is_int() => 1,
        _ if ty.is_float() => 2,
        _ if ty.is_vector() => 3,
        _ => 4,
    }
}

/// The positions of the pieces that a slice overlaps.
pub fn overlapped(pieces: &[Piece], slice: &Slice) -> std::ops::Range<usize> {
    let first = pieces.partition_point(|piece| piece.end <= slice.start);
    first..first + pieces[first..].iter().take_while(|piece| piece.start < slice.end).count()
}

/// The pieces of one alloca, in order. Bytes that nothing touches are in none.
#[derive(Default)]
pub struct Pieces {
    pub list: Vec<Piece>,
}

impl Pieces {
    /// Cuts the alloca and decides on each piece. Says whether that changes anything, at a bearable cost.
    pub fn plan(&mut self, m: &Module, slices: &mut Slices, untyped: Untyped) -> bool {
        slices.list.sort_by_key(|slice| slice.start);
        self.cut(&slices.list);
        let mut budget = FREE_PARTS + MAX_GROWTH * slices.list.len();
        for slice in &slices.list {
            let positions = overlapped(&self.list, slice);
            let Some(left) = budget.checked_sub(positions.len()) else { return false };
            budget = left;
            self.list[positions].iter_mut().for_each(|piece| piece.note(m, slice));
        }
        self.list.iter_mut().for_each(|piece| piece.fate = piece.decide(m, untyped));
        !matches!(self.list[..], [only] if only.fate == Fate::Memory && only.size() == slices.size)
    }

    /// Whether planning again with [`Untyped::BecomesInteger`] could promote the alloca.
    pub fn could_become_integer(&self) -> bool {
        matches!(self.list[..], [only] if only.could_be_integer())
    }

    /// Indivisible slices that overlap share a piece. What only divisible ones cover between those is a piece too.
    fn cut(&mut self, sorted: &[Slice]) {
        self.list.clear();
        let (mut next, mut covered) = (0, 0);
        for slice in sorted {
            if slice.start >= covered || (!slice.is_divisible && slice.start >= next) {
                self.add_filler(next, covered.min(slice.start));
                next = slice.start;
            }
            covered = covered.max(slice.end);
            if slice.is_divisible {
                continue;
            }
            match self.list.last_mut().filter(|last| last.end > slice.start) {
                Some(last) => last.end = last.end.max(slice.end),
                None => self.list.push(Piece::new(slice.start, slice.end)),
            }
            next = next.max(slice.end);
        }
        self.add_filler(next, covered);
    }

    fn add_filler(&mut self, start: u64, end: u64) {
        if start < end {
            self.list.push(Piece::new(start, end));
        }
    }
}
