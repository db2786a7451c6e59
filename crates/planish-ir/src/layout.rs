//! Sizes, alignments and field offsets of types.

use rustc_hash::FxHashSet;

use crate::data_layout::Spec;
use crate::{Align, DataLayout, Module, Type, TypeKind};

/// The room that a sized type takes. Sizes saturate, and are minimums if `scalable`.
#[derive(Clone, Copy)]
struct Extent {
    bits: u64,
    abi: Align,
    preferred: Align,
    scalable: bool,
}

impl Extent {
    fn of(spec: Spec) -> Extent {
        Extent { bits: spec.bits.into(), abi: spec.abi, preferred: spec.preferred, scalable: false }
    }

    /// Types with no entry in the data layout are aligned to their size.
    fn listed_or_natural(specs: &[Spec], bits: u64) -> Extent {
        let natural = Align::covering(bits.div_ceil(8));
        let listed = specs.iter().find(|spec| u64::from(spec.bits) == bits);
        listed.map_or(Extent { bits, abi: natural, preferred: natural, scalable: false }, |&spec| Extent::of(spec))
    }

    fn stride(self) -> u64 {
        round_up(self.bits.div_ceil(8), self.abi)
    }
}

fn round_up(size: u64, align: Align) -> u64 {
    size.saturating_add(align.bytes() - 1) & !(align.bytes() - 1)
}

pub(crate) struct Layout {
    extent: Extent,
    offsets: Box<[u64]>,
}

impl Module {
    /// The module's data layout.
    #[inline]
    pub fn data_layout(&self) -> &DataLayout {
        &self.data_layout
    }

    /// Replaces the data layout.
    pub fn set_data_layout(&mut self, layout: DataLayout) {
        self.data_layout = layout;
        self.types.values_mut(|entry| drop(entry.layout.take()));
        for index in 0..self.named_structs.count() {
            self.named_structs.get_mut(index).map(|named| named.layout.take());
        }
    }

    /// Whether values of the type have a size, fixed or scalable. A struct that contains itself has none.
    pub fn is_sized(&self, ty: Type) -> bool {
        self.extent(ty).is_some()
    }

    /// Whether the type's size is a multiple of `vscale`.
    pub fn is_scalable(&self, ty: Type) -> bool {
        self.extent(ty).is_some_and(|extent| extent.scalable)
    }

    /// The number of bits in a value of a fixed-size type: 1 for `i1`.
    #[inline]
    pub fn bit_size(&self, ty: Type) -> Option<u64> {
        self.fixed_extent(ty).map(|extent| extent.bits)
    }

    /// The number of bits in a value of a sized type when `vscale` is 1.
    pub fn min_bit_size(&self, ty: Type) -> Option<u64> {
        self.extent(ty).map(|extent| extent.bits)
    }

    /// The number of bytes that a load or store of a fixed-size type touches: 10 for `x86_fp80`.
    #[inline]
    pub fn store_size(&self, ty: Type) -> Option<u64> {
        ty.int_width().map(u64::from).or_else(|| self.bit_size(ty)).map(|bits| bits.div_ceil(8))
    }

    /// The distance in bytes between array elements of a fixed-size type: 16 for `x86_fp80` on x86-64.
    #[inline]
    pub fn alloc_size(&self, ty: Type) -> Option<u64> {
        self.fixed_extent(ty).map(Extent::stride)
    }

    /// The alignment that the ABI requires of the type.
    pub fn abi_align(&self, ty: Type) -> Align {
        self.extent(ty).map_or(Align::ONE, |extent| extent.abi)
    }

    /// The alignment that the target prefers for variables of the type.
    pub fn preferred_align(&self, ty: Type) -> Align {
        self.extent(ty).map_or(Align::ONE, |extent| extent.preferred)
    }

    /// The byte offsets of the fields of a fixed-size struct.
    #[inline]
    pub fn field_offsets(&self, ty: Type) -> Option<&[u64]> {
        let layout = ty.is_struct().then(|| self.composite_layout(ty))??;
        (!layout.extent.scalable).then_some(&layout.offsets)
    }

    /// The integer type in which offsets from a scalar pointer, or from each of a vector's, are computed.
    #[inline]
    pub fn index_type(&self, pointer: Type) -> Type {
        Type::int(self.data_layout.index_width(self.scalar_type(pointer).address_space().unwrap_or(0)))
    }

    #[inline]
    fn fixed_extent(&self, ty: Type) -> Option<Extent> {
        self.extent(ty).filter(|extent| !extent.scalable)
    }

    #[inline]
    fn extent(&self, ty: Type) -> Option<Extent> {
        if let Some(bits) = ty.int_width() {
            Some(Extent::of(self.data_layout.int_spec(bits)))
        } else if let Some(address_space) = ty.address_space() {
            Some(Extent::of(self.data_layout.pointer_spec(address_space)))
        } else {
            self.other_extent(ty)
        }
    }

    fn other_extent(&self, ty: Type) -> Option<Extent> {
        match ty.kind() {
            _ if ty.is_aggregate() || ty.is_vector() => self.composite_layout(ty).map(|layout| layout.extent),
            TypeKind::X86Amx => Some(Extent::of(Spec { bits: 8192, abi: Align(6), preferred: Align(6) })),
            TypeKind::Target => self.extent(self.target_layout_type(ty)?),
            _ => Some(Extent::listed_or_natural(&self.data_layout.floats, ty.float_width()?.into())),
        }
    }

    #[inline]
    fn composite_layout(&self, ty: Type) -> Option<&Layout> {
        self.layout_cache(ty).get().or_else(|| self.lay_out_nested(ty))
    }

    /// Lays out the innermost types first, on a stack of its own, since named structs nest without limit.
    #[cold]
    fn lay_out_nested(&self, root: Type) -> Option<&Layout> {
        let mut entered = FxHashSet::from_iter([root]);
        let mut stack = vec![(root, 0)];
        while let Some((ty, next)) = stack.pop() {
            let Some(part) = self.element_type(ty, next).filter(|_| ty.is_struct() || next == 0) else {
                let layout = self.lay_out(ty)?;
                self.layout_cache(ty).get_or_init(|| layout);
                continue;
            };
            stack.push((ty, next + 1));
            if (part.is_aggregate() || part.is_vector()) && self.layout_cache(part).get().is_none() {
                entered.insert(part).then(|| stack.push((part, 0)))?;
            }
        }
        self.layout_cache(root).get()
    }

    fn lay_out(&self, ty: Type) -> Option<Layout> {
        let Some((element, count)) = self.sequence(ty) else { return self.lay_out_struct(ty) };
        let element = self.extent(element)?;
        let extent = if ty.is_vector() {
            let extent = Extent::listed_or_natural(&self.data_layout.vectors, element.bits.saturating_mul(count));
            Extent { scalable: ty.kind() == TypeKind::ScalableVector, ..extent }
        } else {
            Extent { bits: element.stride().saturating_mul(count).saturating_mul(8), ..element }
        };
        Some(Layout { extent, offsets: Box::default() })
    }

    fn lay_out_struct(&self, ty: Type) -> Option<Layout> {
        let body = self.struct_body(ty)?;
        let (mut size, mut align, mut scalable) = (0, Align::ONE, false);
        let mut offsets = Vec::with_capacity(body.fields.len());
        for &field in &body.fields {
            let extent = self.extent(field)?;
            // Scalable vectors are sized only among their exact like.
            if (scalable || extent.scalable) && !(field == body.fields[0] && field.is_vector()) {
                return None;
            }
            let field_align = if body.packed { Align::ONE } else { extent.abi };
            size = round_up(size, field_align);
            offsets.push(size);
            (size, align, scalable) = (size.saturating_add(extent.stride()), align.max(field_align), extent.scalable);
        }
        let aggregate = self.data_layout.aggregate;
        let abi = if body.packed { Align::ONE } else { align.max(aggregate.abi) };
        let bits = round_up(size, align).saturating_mul(8);
        let extent = Extent { bits, abi, preferred: align.max(aggregate.preferred), scalable };
        Some(Layout { extent, offsets: offsets.into() })
    }
}
