//! Pointing the users of an alloca at its pieces. A piece that is to be promoted is left with loads and stores of its
//! own type only.

use std::ops::Range;

use planish_analysis::Transfer;
use planish_ir::{
    Access, Align, Attachments, Attr, AttrKind, AttrKinds, Body, Builder, Flags, Inst, Intrinsic, MdKind, Module,
    Opcode, Position, Type, Use, Value,
};

use super::pieces::{Fate, Piece, overlapped};
use super::slices::{Slice, Slices, Touch};
use crate::bytes;

/// The metadata of an access that also holds for each part of it.
pub fn scope_tags(m: &Module, tags: Attachments) -> Attachments {
    const KEPT: [MdKind; 4] = [MdKind::ALIAS_SCOPE, MdKind::NOALIAS, MdKind::ACCESS_GROUP, MdKind::NONTEMPORAL];
    m.filter_attachments(tags, |kind, _| KEPT.contains(&kind))
}

/// The part of a slice that lies in one piece.
struct Part {
    piece: Piece,
    /// The bytes, from the start of the piece.
    in_piece: Range<u64>,
    /// The same bytes, from the start of the slice.
    in_slice: Range<u64>,
}

impl Part {
    fn size(&self) -> u64 {
        self.in_piece.end - self.in_piece.start
    }
}

pub struct Rewriter<'a> {
    m: &'a Module,
    body: &'a mut Body,
    slices: &'a Slices,
    pieces: &'a mut [Piece],
}

impl<'a> Rewriter<'a> {
    pub fn new(m: &'a Module, body: &'a mut Body, slices: &'a Slices, pieces: &'a mut [Piece]) -> Rewriter<'a> {
        Rewriter { m, body, slices, pieces }
    }

    /// Makes the pieces' allocas, and erases the old one.
    pub fn run(mut self) {
        let slices = self.slices;
        self.allocate(slices.pointers[0].0);
        slices.list.iter().for_each(|slice| self.rewrite(slice));
        slices.markers.iter().for_each(|&marker| self.share_marker(marker));
        for &(user, result) in &slices.needless {
            match result {
                _ if !self.body.is_live(user) => {}
                Some(result) => self.body.replace(user, result),
                None if self.body.has_uses(user) => self.body.replace(user, self.m.undef(self.body.ty(user))),
                None => self.body.erase(user),
            }
        }
        slices.pointers.iter().rev().for_each(|&(pointer, _)| self.body.erase(pointer));
    }

    fn allocate(&mut self, old: Inst) {
        let (m, operation) = (self.m, self.body.operation(old));
        for piece in self.pieces.iter_mut().filter(|piece| piece.fate != Fate::Unused) {
            let mut allocation = operation.allocation();
            allocation.ty = piece.register_type().unwrap_or_else(|| m.array_type(Type::I8, piece.size()));
            allocation.align = allocation.align.at_offset(piece.start);
            let operation = planish_ir::Operation::alloca(allocation, operation.ty);
            let new = self.body.insert_before(old, operation, &[m.field_index(1)]);
            self.body.set_name(new, self.body.name(old));
            piece.alloca = Some(new);
        }
    }

    /// For a promoted piece only the start of its lifetime matters, which tells that its old value is not needed.
    fn share_marker(&mut self, marker: Inst) {
        let is_start = self.body.intrinsic(self.m, marker) == Some(Intrinsic::LifetimeStart);
        let (block, callee) = (self.body.block_of(marker), self.body.operand(marker, 0));
        for piece in self.pieces.iter().filter(|piece| is_start || piece.fate == Fate::Memory) {
            if let Some(new) = piece.alloca {
                self.body.duplicate(marker, block, Some(marker), |old| if old == callee { old } else { new.into() });
            }
        }
        self.body.erase(marker);
    }

    fn part(&self, slice: &Slice, position: usize) -> Part {
        let piece = self.pieces[position];
        let (start, end) = (slice.start.max(piece.start), slice.end.min(piece.end));
        Part {
            piece,
            in_piece: start - piece.start..end - piece.start,
            in_slice: start - slice.start..end - slice.start,
        }
    }

    fn rewrite(&mut self, slice: &Slice) {
        let (m, user, positions) = (self.m, slice.at.user, overlapped(self.pieces, slice));
        let first = self.part(slice, positions.start);
        let is_exact = first.piece.register_type().is_some_and(|ty| slice.touch.ty() == Some(ty));
        if positions.len() == 1 && (is_exact || first.piece.fate == Fate::Memory) {
            return self.retarget(slice.at, &first);
        }
        let mut loaded = None;
        for position in positions.clone() {
            let part = self.part(slice, position);
            let b = &mut self.body.before(m, user);
            match slice.touch {
                Touch::Load(ty) if positions.len() == 1 => loaded = Some(read(b, &part, ty)),
                Touch::Load(ty) => {
                    let bytes = read(b, &part, bytes::integer(part.size()));
                    loaded = Some(bytes::insert(b, loaded.unwrap_or(m.zero(ty)), part.in_slice, bytes));
                }
                _ if part.piece.fate == Fate::Unused => {}
                Touch::Store(_) if positions.len() == 1 => write(b, &part, b.body.operand(user, 0)),
                Touch::Store(_) => {
                    let ty = bytes::integer(part.size());
                    let bytes = bytes::extract(b, b.body.operand(user, 0), part.in_slice.clone(), ty);
                    write(b, &part, bytes);
                }
                _ => self.rewrite_transfer(slice, &part),
            }
        }
        match loaded {
            Some(value) => self.body.replace(user, value),
            None => self.body.erase(user),
        }
    }

    /// Changes nothing about an access but its pointer and what it claims of the pointer.
    fn retarget(&mut self, Use { user, index }: Use, part: &Part) {
        let (m, operation) = (self.m, self.body.operation(user));
        let (mut place, align) = address(&mut self.body.before(m, user), part);
        if part.piece.fate != Fate::Memory {
            return self.body.set_operand(user, index, place);
        }
        let ty = self.body.type_of(m, self.body.operand(user, index));
        place = self.body.before(m, user).cast(Opcode::AddrSpaceCast, place, ty);
        self.body.set_operand(user, index, place);
        if operation.opcode == Opcode::Call {
            set_pointer_alignment(m, self.body, Use { user, index }, align);
            return;
        }
        // No other thread sees the piece, so an atomic access need not stay one, and a misaligned one would be a call.
        let old = operation.access();
        let new = if old.volatile { Access { align, ..old } } else { Access::plain(align) };
        self.body.set_operation(user, operation.with_access(new));
    }

    fn rewrite_transfer(&mut self, slice: &Slice, part: &Part) {
        let (m, call) = (self.m, slice.at.user);
        let far = Use { user: call, index: Transfer::TARGET + Transfer::SOURCE - slice.at.index };
        let other = self.body.operand(call, far.index);
        let (other, align) = if slice.touch == Touch::Fill {
            (other, Align::ONE)
        } else {
            let align = Transfer::alignment(m, self.body, call, far.index).at_offset(part.in_slice.start);
            (self.body.before(m, call).offset(Flags::INBOUNDS, other, part.in_slice.start as i64), align)
        };
        let Some(ty) = part.piece.register_type().map(|ty| bytes::part_type(m, ty, &part.in_piece)) else {
            let copy = self.body.duplicate(call, self.body.block_of(call), Some(call), |operand| operand);
            let length_type = self.body.type_of(m, self.body.operand(call, Transfer::LENGTH));
            self.body.set_operand(copy, Transfer::LENGTH, m.int_of(length_type, part.size().into()));
            self.body.set_operand(copy, far.index, other);
            self.body.set_attachments(copy, scope_tags(m, self.body.attachments(call)));
            if slice.touch != Touch::Fill {
                set_pointer_alignment(m, self.body, Use { user: copy, ..far }, align);
            }
            return self.retarget(Use { user: copy, ..slice.at }, part);
        };
        let b = &mut self.body.before(m, call);
        let access = match slice.touch {
            Touch::Fill => {
                let value = bytes::repeat(b, other, ty);
                return write(b, part, value);
            }
            Touch::CopyIn => {
                let load = b.load(ty, other, align);
                write(b, part, load.into());
                load
            }
            _ => {
                let value = read(b, part, ty);
                b.store(value, other, align)
            }
        };
        self.body.set_attachments(access, field_tags(m, self.body.attachments(call), &part.in_slice));
    }
}

/// The metadata for an access to some bytes of a copy. `!tbaa.struct` gives it the type of a field that it matches.
fn field_tags(m: &Module, copy: Attachments, range: &Range<u64>) -> Attachments {
    let (scopes, fields) = (scope_tags(m, copy), m.find_attached(copy, MdKind::TBAA_STRUCT));
    let wanted = [Some(range.start), Some(range.end - range.start)];
    let mut fields = fields.into_iter().flat_map(|node| m.md_operands(node).chunks_exact(3));
    match fields.find(|field| [m.as_md_u64(field[0]), m.as_md_u64(field[1])] == wanted) {
        Some(field) => m.attachments(m.attached(scopes).iter().copied().chain([(MdKind::TBAA, field[2])])),
        None => scopes,
    }
}

/// Gives a pointer argument its new alignment, and drops what was claimed of the old pointer's reach.
fn set_pointer_alignment(m: &Module, body: &mut Body, Use { user, index }: Use, align: Align) {
    const REACH: AttrKinds =
        AttrKinds::of(&[AttrKind::Alignment, AttrKind::Dereferenceable, AttrKind::DereferenceableOrNull]);
    let (old, position) = (m.call_site_data(body.operation(user).call_site()).attributes, Position::Param(index - 1));
    let alignment = Attr::Int(AttrKind::Alignment, align.bytes());
    body.set_call_attributes(m, user, m.add_attrs(m.remove_attrs(old, position, REACH), position, [alignment]));
}

/// Where a part is, and how that is aligned. For a promoted piece, where the whole piece is.
fn address(b: &mut Builder<'_>, part: &Part) -> (Value, Align) {
    let alloca = part.piece.alloca.expect("a piece that is used has an alloca");
    let offset = if part.piece.fate == Fate::Memory { part.in_piece.start } else { 0 };
    let align = b.body.operation(alloca).allocation().align.at_offset(offset);
    (b.offset(Flags::INBOUNDS, alloca.into(), offset as i64), align)
}

fn read(b: &mut Builder<'_>, part: &Part, ty: Type) -> Value {
    if part.piece.fate == Fate::Unused {
        return b.module.undef(ty);
    }
    let (place, align) = address(b, part);
    let load = b.load(part.piece.register_type().unwrap_or(ty), place, align).into();
    if part.piece.fate == Fate::Memory { load } else { bytes::extract(b, load, part.in_piece.clone(), ty) }
}

fn write(b: &mut Builder<'_>, part: &Part, value: Value) {
    let (place, align) = address(b, part);
    let value = match part.piece.register_type() {
        None => value,
        Some(ty) if part.size() == part.piece.size() => bytes::convert(b, value, ty),
        Some(ty) => {
            let old = b.load(ty, place, align).into();
            bytes::insert(b, old, part.in_piece.clone(), value)
        }
    };
    b.store(value, place, align);
}
