//! What is known of each target extension type, by its name.

use crate::{Module, Type};

bitflags::bitflags! {
    /// What may be done with a target extension type.
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct TargetTraits: u8 {
        /// It has a `zeroinitializer`.
        const HAS_ZERO = 1 << 0;
        /// An `alloca` can hold it.
        const ON_STACK = 1 << 1;
        /// A global variable can hold it.
        const IN_GLOBAL = 1 << 2;
        /// A vector can hold it.
        const LANE = 1 << 3;
        /// Its values must stay traceable to their definitions, as tokens must.
        const TOKEN_LIKE = 1 << 4;
    }
}

impl Module {
    /// What may be done with a type, if it is a target extension type.
    pub fn target_traits(&self, ty: Type) -> Option<TargetTraits> {
        use TargetTraits as T;
        Some(match self.bytes(self.target_type_parts(ty)?.name) {
            b"aarch64.svcount" | b"riscv.vector.tuple" => T::HAS_ZERO | T::ON_STACK,
            b"amdgcn.named.barrier" | b"dx.Padding" => T::IN_GLOBAL,
            b"llvm.test.vectorelement" => T::ON_STACK | T::LANE,
            b"spirv.Image" | b"spirv.SignedImage" => T::ON_STACK | T::IN_GLOBAL,
            b"spirv.IntegralConstant" | b"spirv.Literal" => T::empty(),
            b"spirv.Padding" => T::HAS_ZERO | T::IN_GLOBAL,
            name if name.starts_with(b"spirv.") => T::HAS_ZERO | T::ON_STACK | T::IN_GLOBAL,
            name if name.starts_with(b"dx.") => T::ON_STACK | T::IN_GLOBAL | T::TOKEN_LIKE,
            _ => T::empty(),
        })
    }

    /// Whether a type can be the element of a vector.
    pub fn can_be_lane(&self, ty: Type) -> bool {
        let is_target_lane = || self.target_traits(ty).is_some_and(|traits| traits.contains(TargetTraits::LANE));
        ty.is_int() || ty.is_float() || ty.is_pointer() || is_target_lane()
    }

    /// The ordinary type whose layout a target extension type has, if it has one.
    pub(crate) fn target_layout_type(&self, ty: Type) -> Option<Type> {
        let target = self.target_type_parts(ty)?;
        let first_int = target.ints.first().copied();
        match self.bytes(target.name) {
            b"spirv.IntegralConstant" | b"spirv.Literal" => None,
            b"spirv.Padding" | b"dx.Padding" => Some(self.array_type(Type::I8, first_int?.into())),
            b"spirv.Type" => match *target.ints {
                [_, size, align, ..] if size > 0 && (1..=1 << 16).contains(&align) => {
                    Some(self.array_type(Type::int(align * 8), (size / align).into()))
                }
                _ => Some(Type::I32),
            },
            b"aarch64.svcount" => Some(self.vector_type(Type::I1, 16, true)),
            b"amdgcn.named.barrier" => Some(self.vector_type(Type::I32, 4, false)),
            b"llvm.test.vectorelement" => Some(Type::I32),
            b"riscv.vector.tuple" => {
                let (_, lanes) = self.sequence(*target.types.first()?)?;
                Some(self.vector_type(Type::I8, (lanes.max(8) as u32).saturating_mul(first_int?), true))
            }
            name => (name.starts_with(b"spirv.") || name.starts_with(b"dx.")).then_some(Type::PTR),
        }
    }
}
