//! Loads, stores, stack slots and the intrinsics that copy and fill memory, each seen alone.

use planish_analysis::Transfer;
use planish_analysis::fold::{element_offset, load_through};
use planish_ir::{Align, Allocation, Attachments, Flags, Inst, Int, Intrinsic, MdKind, Opcode, Operation, Type, Value};
use smallvec::SmallVec;

use super::aggregate::MAX_FIELDS;
use super::{Outcome, Rewriter};
use crate::speculation::can_load_before;

/// The metadata of an access that also holds for a part of it, or for the same bytes as another type.
const ABOUT_THE_PLACE: [MdKind; 6] = [
    MdKind::ALIAS_SCOPE,
    MdKind::NOALIAS,
    MdKind::ACCESS_GROUP,
    MdKind::MEM_PARALLEL_LOOP_ACCESS,
    MdKind::NONTEMPORAL,
    MdKind::NOSANITIZE,
];

/// How many `select`s deep the pointer of a load is taken apart.
const MAX_CHOICE_DEPTH: u32 = 3;

impl Rewriter<'_> {
    pub(super) fn load(&mut self) -> Option<Outcome> {
        let (pointer, ty) = (self.operand(0), self.ty());
        let select = self.body.defined_by(pointer, Opcode::Select);
        if !(pointer.is_constant() || ty.is_aggregate() || select.is_some()) || !self.operation().access().is_plain() {
            return None;
        }
        let known =
            || if pointer.is_undef_or_poison() { Some(self.m.poison(ty)) } else { load_through(self.m, ty, pointer) };
        pointer
            .is_constant()
            .then(known)
            .flatten()
            .or_else(|| self.split_load())
            .or_else(|| self.load_every_choice(select?.into()))
            .map(Outcome::Replace)
    }

    /// Chooses between values and not between their addresses, as after `std::min` and `std::clamp`.
    fn load_every_choice(&mut self, select: Value) -> Option<Value> {
        self.can_load_choices(select, MAX_CHOICE_DEPTH).then(|| self.load_choices(select, MAX_CHOICE_DEPTH))
    }

    fn can_load_choices(&self, pointer: Value, depth: u32) -> bool {
        match self.matching(pointer, Opcode::Select).filter(|_| depth > 0) {
            Some([_, if_true, if_false]) => {
                [if_true, if_false].iter().all(|&arm| self.can_load_choices(arm, depth - 1))
            }
            None => can_load_before(self.view(), self.inst, pointer, 0, self.inst),
        }
    }

    fn load_choices(&mut self, pointer: Value, depth: u32) -> Value {
        let (ty, align) = (self.ty(), self.operation().access().align);
        let Some([condition, if_true, if_false]) = self.matching(pointer, Opcode::Select).filter(|_| depth > 0) else {
            return self.builder().load(ty, pointer, align).into();
        };
        let [if_true, if_false] = [if_true, if_false].map(|arm| self.load_choices(arm, depth - 1));
        self.builder().select(condition, if_true, if_false)
    }

    pub(super) fn store(&mut self) -> Option<Outcome> {
        let value = self.operand(0);
        if !self.operation().access().is_plain() {
            return None;
        }
        // What is there already may be poison, but whoever reads it was promised no more than undef.
        if value.is_undef_or_poison() {
            return Some(Outcome::Erase);
        }
        match self.matching::<1>(value, Opcode::BitCast) {
            Some([source]) if self.type_of(source) != Type::X86_AMX && self.has_whole_bytes(source) => {
                self.set_operand(0, source)
            }
            _ => self.split_store(value),
        }
    }

    fn has_whole_bytes(&self, value: Value) -> bool {
        self.m.bit_size(self.m.scalar_type(self.type_of(value))).is_some_and(|bits| bits % 8 == 0)
    }

    /// The types and offsets of the fields of a small struct or array.
    fn fields(&self, ty: Type) -> Option<SmallVec<[(Type, u64); 4]>> {
        let count = ty.is_aggregate().then(|| self.m.element_count(ty))?.filter(|count| *count <= MAX_FIELDS)?;
        let field = |index: u64| {
            let field = self.m.element_type(ty, index).filter(|field| !field.is_aggregate())?;
            Some((field, element_offset(self.m, ty, index)?))
        };
        (0..count).map(field).collect()
    }

    /// The attachments of the instruction that are about the place, and those of the kinds in `also`.
    fn kept_attachments(&self, also: &[MdKind]) -> Attachments {
        let is_kept = |kind, _| ABOUT_THE_PLACE.contains(&kind) || also.contains(&kind);
        self.m.filter_attachments(self.body.attachments(self.inst), is_kept)
    }

    fn split_load(&mut self) -> Option<Value> {
        let (fields, pointer, align) = (self.fields(self.ty())?, self.operand(0), self.operation().access().align);
        let attachments = self.kept_attachments(&[MdKind::INVARIANT_LOAD, MdKind::NOUNDEF]);
        let mut whole = self.m.poison(self.ty());
        for (index, (ty, offset)) in (0..).zip(fields) {
            let address = self.builder().offset(Flags::INBOUNDS, pointer, offset as i64);
            let load = self.builder().load(ty, address, align.at_offset(offset));
            self.body.set_attachments(load, attachments);
            whole = self.builder().insert_value(whole, load.into(), index);
        }
        Some(whole)
    }

    fn split_store(&mut self, value: Value) -> Option<Outcome> {
        let (fields, pointer, align) =
            (self.fields(self.type_of(value))?, self.operand(1), self.operation().access().align);
        let attachments = self.kept_attachments(&[MdKind::ASSIGN_ID]);
        for (index, (_, offset)) in (0..).zip(fields) {
            let (field, address) =
                (self.field(value, index), self.builder().offset(Flags::INBOUNDS, pointer, offset as i64));
            let store = self.builder().store(field, address, align.at_offset(offset));
            self.body.set_attachments(store, attachments);
        }
        Some(Outcome::Erase)
    }

    /// A constant number of elements becomes one array.
    pub(super) fn alloca(&mut self) -> Option<Outcome> {
        let count = self.m.as_u64(self.operand(0)).filter(|&count| count != 1)?;
        let allocation = self.operation().allocation();
        self.m
            .alloc_size(allocation.ty)?
            .checked_mul(count)
            .filter(|&size| size <= u32::MAX.into() && !allocation.in_alloca)?;
        let array = Allocation { ty: self.m.array_type(allocation.ty, count), ..allocation };
        self.body.set_operation(self.inst, Operation::alloca(array, self.ty()));
        self.set_operand(0, self.m.int_of(Type::I32, 1))
    }

    /// `memcpy`, `memmove` or `memset`.
    pub(super) fn transfer(&mut self, intrinsic: Intrinsic) -> Option<Outcome> {
        let [_, target, source, length, volatile] = self.matching(self.inst.into(), Opcode::Call)?;
        if !volatile.is_zero() {
            return None;
        }
        if length.is_zero() || length.is_undef_or_poison() || target == source || source.is_undef_or_poison() {
            return Some(Outcome::Erase);
        }
        let Some(size @ (1 | 2 | 4 | 8)) = self.m.as_u64(length) else {
            let moved = |this: &mut Self| (intrinsic == Intrinsic::Memmove).then(|| this.move_from_constant(source))?;
            return self.copy_of_zeros(target, source, length).or_else(|| moved(self));
        };
        let ty = Type::int(8 * size as u32);
        let value = match intrinsic {
            Intrinsic::Memset if size == 1 => source,
            Intrinsic::Memset => {
                self.m.int(Int::new(8 * size as u32, self.m.as_int(source)?.unsigned() * (u128::MAX / 0xff)))
            }
            _ => {
                let align = self.operand_alignment(Transfer::SOURCE);
                let load = self.builder().load(ty, source, align);
                self.inherit_metadata(load, size);
                load.into()
            }
        };
        let align = self.operand_alignment(Transfer::TARGET);
        let store = self.builder().store(value, target, align);
        self.inherit_metadata(store, size);
        Some(Outcome::Erase)
    }

    fn operand_alignment(&self, index: usize) -> Align {
        Transfer::alignment(self.m, self.body, self.inst, index).max(self.view().known_alignment(self.operand(index)))
    }

    /// Gives an access of `size` bytes the metadata of the transfer that it stands for.
    fn inherit_metadata(&mut self, access: Inst, size: u64) {
        let is_store = self.body.opcode(access) == Opcode::Store;
        self.body.set_attachments(
            access,
            self.kept_attachments(&[MdKind::TBAA, MdKind::ASSIGN_ID][..1 + usize::from(is_store)]),
        );
        if let Some(fields) = self.body.attached(self.m, self.inst, MdKind::TBAA_STRUCT)
            && let &[offset, length, tag] = self.m.md_operands(fields)
            && (self.m.as_md_u64(offset), self.m.as_md_u64(length)) == (Some(0), Some(size))
        {
            self.body.set_attached(self.m, access, MdKind::TBAA, tag);
        }
    }

    fn copy_of_zeros(&mut self, target: Value, source: Value, length: Value) -> Option<Outcome> {
        let id = source.as_global().filter(|_| self.view().is_constant_object(source))?;
        self.m.definitive_initializer(id).filter(|initializer| initializer.is_zero())?;
        let (align, zero) = (self.operand_alignment(Transfer::TARGET), self.m.zero(Type::I8));
        Transfer::emit(&mut self.builder(), Intrinsic::Memset, [target, zero, length], &[align]);
        Some(Outcome::Erase)
    }

    /// Nothing that is written can overlap a constant.
    fn move_from_constant(&mut self, source: Value) -> Option<Outcome> {
        self.view().is_constant_object(self.view().underlying_object(source)).then_some(())?;
        let (memcpy, _) =
            self.m.intrinsic(Intrinsic::Memcpy, &[1, 2, 3].map(|index| self.type_of(self.operand(index))));
        self.set_operand(0, memcpy.into())
    }
}
