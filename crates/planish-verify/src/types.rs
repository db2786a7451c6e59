//! Questions about types that several rules ask.

use planish_ir::{Module, TargetTraits, Type, TypeKind};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

/// The number of lanes of a vector and whether it scales, or `None` for any other type.
#[inline]
pub(crate) fn lanes(m: &Module, ty: Type) -> Option<(u64, bool)> {
    let (_, count) = ty.is_vector().then(|| m.sequence(ty))??;
    Some((count, ty.kind() == TypeKind::ScalableVector))
}

/// Whether both types are scalars, or vectors with the same lanes.
#[inline]
pub(crate) fn same_shape(m: &Module, first: Type, second: Type) -> bool {
    lanes(m, first) == lanes(m, second)
}

/// Whether values of the type must stay traceable to their definition, as tokens and DirectX's handles must.
#[inline]
pub(crate) fn is_token_like(m: &Module, ty: Type) -> bool {
    let is_handle = || m.target_traits(ty).is_some_and(|traits| traits.contains(TargetTraits::TOKEN_LIKE));
    ty == Type::TOKEN || (ty.kind() == TypeKind::Target && is_handle())
}

#[inline]
pub(crate) fn is_sized(m: &Module, ty: Type) -> bool {
    ty.is_int() || ty.is_pointer() || ty.is_float() || m.is_sized(ty)
}

/// Whether fast-math flags make sense on the type: floats, and vectors, arrays and uniform literal structs of them.
pub(crate) fn is_made_of_floats(m: &Module, mut ty: Type) -> bool {
    if ty.kind() == TypeKind::Struct {
        match m.struct_body(ty).and_then(|body| body.fields.split_first()) {
            Some((&first, rest)) if rest.iter().all(|&field| field == first) => return m.scalar_type(first).is_float(),
            _ => return false,
        }
    }
    while let Some((element, _)) = m.sequence(ty) {
        ty = element;
    }
    ty.is_float()
}

/// Where a value is kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Storage {
    Stack,
    Global,
}

/// The composite types known to hold nothing that may not be kept in each kind of storage.
#[derive(Default)]
pub(crate) struct StorableTypes([FxHashSet<Type>; 2]);

impl StorableTypes {
    /// A part of `ty` that may not be kept in `storage`.
    #[inline]
    pub fn obstacle(&mut self, m: &Module, ty: Type, storage: Storage) -> Option<Type> {
        let is_plain = ty.is_int() || ty.is_pointer() || ty.is_float();
        if is_plain || self.0[storage as usize].contains(&ty) { None } else { self.search(m, ty, storage) }
    }

    fn search(&mut self, m: &Module, root: Type, storage: Storage) -> Option<Type> {
        let seen = &mut self.0[storage as usize];
        let mut stack: SmallVec<[Type; 16]> = smallvec![root];
        while let Some(ty) = stack.pop() {
            if !may_be_kept(m, ty, storage) {
                seen.clear();
                return Some(ty);
            }
            if (ty.is_aggregate() || ty.is_vector()) && seen.insert(ty) {
                stack.extend(m.type_parts(ty));
            }
        }
        None
    }
}

fn may_be_kept(m: &Module, ty: Type, storage: Storage) -> bool {
    let traits = m.target_traits(ty);
    match storage {
        Storage::Stack => traits.is_none_or(|traits| traits.contains(TargetTraits::ON_STACK)),
        Storage::Global if ty.kind() == TypeKind::ScalableVector => false,
        Storage::Global => traits.is_none_or(|traits| traits.contains(TargetTraits::IN_GLOBAL)),
    }
}
