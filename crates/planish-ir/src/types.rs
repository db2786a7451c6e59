//! Types. Integers, pointers and the primitive types live in the id itself, so most questions need no module.

use std::sync::OnceLock;

use crate::intern::hash_of;
use crate::layout::Layout;
use crate::{Module, Symbol};

/// The families of types.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[allow(missing_docs, reason = "each is named as in IR text")]
pub enum TypeKind {
    Void,
    Half,
    BFloat,
    Float,
    Double,
    X86Fp80,
    Fp128,
    PpcFp128,
    Label,
    Metadata,
    Token,
    X86Amx,
    Int,
    Pointer,
    Vector,
    ScalableVector,
    Array,
    /// A literal struct, which is identified by its fields.
    Struct,
    /// A struct with an identity of its own. It may be opaque, and its name may be empty.
    NamedStruct,
    Function,
    Target,
}

use TypeKind as K;

#[rustfmt::skip]
const KINDS: [TypeKind; 21] = [
    K::Void, K::Half, K::BFloat, K::Float, K::Double, K::X86Fp80, K::Fp128, K::PpcFp128, K::Label, K::Metadata,
    K::Token, K::X86Amx, K::Int, K::Pointer, K::Vector, K::ScalableVector, K::Array, K::Struct, K::NamedStruct,
    K::Function, K::Target,
];

const PAYLOAD_BITS: u32 = 27;

/// A type. Equal types have equal ids.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(pub(crate) u32);

#[allow(missing_docs, reason = "each is named as in IR text")]
impl Type {
    pub const VOID: Type = Type::new(K::Void, 0);
    pub const HALF: Type = Type::new(K::Half, 0);
    pub const BFLOAT: Type = Type::new(K::BFloat, 0);
    pub const FLOAT: Type = Type::new(K::Float, 0);
    pub const DOUBLE: Type = Type::new(K::Double, 0);
    pub const X86_FP80: Type = Type::new(K::X86Fp80, 0);
    pub const FP128: Type = Type::new(K::Fp128, 0);
    pub const PPC_FP128: Type = Type::new(K::PpcFp128, 0);
    pub const LABEL: Type = Type::new(K::Label, 0);
    pub const METADATA: Type = Type::new(K::Metadata, 0);
    pub const TOKEN: Type = Type::new(K::Token, 0);
    pub const X86_AMX: Type = Type::new(K::X86Amx, 0);
    pub const I1: Type = Type::int(1);
    pub const I8: Type = Type::int(8);
    pub const I16: Type = Type::int(16);
    pub const I32: Type = Type::int(32);
    pub const I64: Type = Type::int(64);
    pub const I128: Type = Type::int(128);
    pub const PTR: Type = Type::pointer(0);
}

impl Type {
    /// The widest integer type.
    pub const MAX_INT_WIDTH: u32 = 1 << 23;
    /// The highest address space.
    pub const MAX_ADDRESS_SPACE: u32 = (1 << 24) - 1;

    const fn new(kind: TypeKind, payload: u32) -> Type {
        Type((kind as u32) << PAYLOAD_BITS | payload)
    }

    /// The integer type of `width` bits, from 1 to [`Type::MAX_INT_WIDTH`].
    pub const fn int(width: u32) -> Type {
        debug_assert!(width >= 1 && width <= Self::MAX_INT_WIDTH);
        Type::new(K::Int, width)
    }

    /// The pointer type of an address space up to [`Type::MAX_ADDRESS_SPACE`].
    pub const fn pointer(address_space: u32) -> Type {
        debug_assert!(address_space <= Self::MAX_ADDRESS_SPACE);
        Type::new(K::Pointer, address_space)
    }

    /// The type's family.
    #[inline]
    pub fn kind(self) -> TypeKind {
        KINDS[(self.0 >> PAYLOAD_BITS) as usize]
    }

    #[inline]
    fn is_among(self, first: TypeKind, last: TypeKind) -> bool {
        (first as u32..=last as u32).contains(&(self.0 >> PAYLOAD_BITS))
    }

    #[inline]
    fn payload(self) -> u32 {
        self.0 & ((1 << PAYLOAD_BITS) - 1)
    }

    /// Whether this is a scalar integer.
    #[inline]
    pub fn is_int(self) -> bool {
        self.is_among(K::Int, K::Int)
    }

    /// Whether this is a scalar pointer.
    #[inline]
    pub fn is_pointer(self) -> bool {
        self.is_among(K::Pointer, K::Pointer)
    }

    /// Whether this is a scalar floating-point type.
    #[inline]
    pub fn is_float(self) -> bool {
        self.is_among(K::Half, K::PpcFp128)
    }

    /// Whether this is a fixed or scalable vector.
    #[inline]
    pub fn is_vector(self) -> bool {
        self.is_among(K::Vector, K::ScalableVector)
    }

    /// Whether this is a literal or named struct.
    #[inline]
    pub fn is_struct(self) -> bool {
        self.is_among(K::Struct, K::NamedStruct)
    }

    /// Whether this is an array or a struct.
    #[inline]
    pub fn is_aggregate(self) -> bool {
        self.is_among(K::Array, K::NamedStruct)
    }

    /// Whether a value can have this type.
    #[inline]
    pub fn is_first_class(self) -> bool {
        !matches!(self.kind(), K::Void | K::Function)
    }

    /// Whether memory can hold the type, once any opaque struct in it has a body.
    #[inline]
    pub fn is_storable(self) -> bool {
        self.is_first_class() && !matches!(self, Type::LABEL | Type::METADATA | Type::TOKEN)
    }

    /// The width of a scalar integer.
    #[inline]
    pub fn int_width(self) -> Option<u32> {
        self.is_int().then_some(self.payload())
    }

    /// The width of a scalar floating-point type.
    pub fn float_width(self) -> Option<u32> {
        match self.kind() {
            K::Half | K::BFloat => Some(16),
            K::Float => Some(32),
            K::Double => Some(64),
            K::X86Fp80 => Some(80),
            K::Fp128 | K::PpcFp128 => Some(128),
            _ => None,
        }
    }

    /// The address space of a scalar pointer.
    #[inline]
    pub fn address_space(self) -> Option<u32> {
        self.is_pointer().then_some(self.payload())
    }
}

impl std::fmt::Debug for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?}({})", self.kind(), self.payload())
    }
}

/// The fields of a struct.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct StructBody {
    /// Their types, in order.
    pub fields: Box<[Type]>,
    /// Whether there is no padding between them.
    pub packed: bool,
}

/// The signature of a function.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct FunctionType {
    /// What it returns, which may be `void`.
    pub result: Type,
    /// The types of the fixed parameters.
    pub params: Box<[Type]>,
    /// Whether more arguments may follow.
    pub variadic: bool,
}

/// `target("name", types..., ints...)`.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct TargetType {
    /// Such as `spirv.Image`.
    pub name: Symbol,
    /// The parameters that are types.
    pub types: Box<[Type]>,
    /// The parameters that are integers.
    pub ints: Box<[u32]>,
}

#[derive(PartialEq, Eq, Hash)]
enum Shape {
    Sequence(Type, u64, TypeKind),
    Struct(StructBody),
    Function(FunctionType),
    Target(TargetType),
}

pub(crate) struct TypeEntry {
    shape: Shape,
    pub layout: OnceLock<Layout>,
}

pub(crate) struct NamedStruct {
    name: Symbol,
    body: OnceLock<StructBody>,
    pub layout: OnceLock<Layout>,
}

impl Module {
    fn intern_type(&self, kind: TypeKind, shape: Shape) -> Type {
        let hash = hash_of(&shape);
        let found = self.types.find(hash, |known| known.shape == shape);
        let entry = || TypeEntry { shape, layout: OnceLock::new() };
        Type::new(kind, found.unwrap_or_else(|| self.types.insert(hash, entry(), |a, b| a.shape == b.shape)))
    }

    #[inline]
    fn shape(&self, ty: Type) -> Option<&Shape> {
        let is_interned = ty.is_among(K::Vector, K::Struct) || ty.is_among(K::Function, K::Target);
        is_interned.then(|| &self.types.get(ty.payload()).shape)
    }

    fn named(&self, ty: Type) -> Option<&NamedStruct> {
        ty.is_among(K::NamedStruct, K::NamedStruct).then(|| &self.named_structs[ty.payload() as usize])
    }

    /// Where the layout of a composite type is remembered.
    #[inline]
    pub(crate) fn layout_cache(&self, ty: Type) -> &OnceLock<Layout> {
        self.named(ty).map_or_else(|| &self.types.get(ty.payload()).layout, |named| &named.layout)
    }

    /// `<count x element>`, or `<vscale x count x element>`.
    pub fn vector_type(&self, element: Type, count: u32, scalable: bool) -> Type {
        let kind = if scalable { K::ScalableVector } else { K::Vector };
        self.intern_type(kind, Shape::Sequence(element, count.into(), kind))
    }

    /// `[count x element]`.
    pub fn array_type(&self, element: Type, count: u64) -> Type {
        self.intern_type(K::Array, Shape::Sequence(element, count, K::Array))
    }

    /// A literal struct.
    pub fn struct_type(&self, fields: &[Type], packed: bool) -> Type {
        self.intern_type(K::Struct, Shape::Struct(StructBody { fields: fields.into(), packed }))
    }

    /// A function type.
    pub fn function_type(&self, result: Type, params: &[Type], variadic: bool) -> Type {
        self.intern_type(K::Function, Shape::Function(FunctionType { result, params: params.into(), variadic }))
    }

    /// A target extension type.
    pub fn target_type(&self, target: TargetType) -> Type {
        self.intern_type(K::Target, Shape::Target(target))
    }

    /// A new opaque struct, distinct from every other type. The caller keeps non-empty names unique.
    pub fn new_named_struct(&self, name: Symbol) -> Type {
        let index = self.named_structs.push(NamedStruct { name, body: OnceLock::new(), layout: OnceLock::new() });
        Type::new(K::NamedStruct, index as u32)
    }

    /// Gives an opaque struct its fields. Returns false, changing nothing, for any other type.
    pub fn set_struct_body(&self, ty: Type, body: StructBody) -> bool {
        self.named(ty).is_some_and(|named| named.body.set(body).is_ok())
    }

    /// All named structs, in use or not, in an order that may depend on timing.
    pub fn named_structs(&self) -> impl Iterator<Item = Type> + use<> {
        (0..self.named_structs.count() as u32).map(|index| Type::new(K::NamedStruct, index))
    }

    /// The name of a named struct.
    pub fn struct_name(&self, ty: Type) -> Option<Symbol> {
        self.named(ty).map(|named| named.name)
    }

    /// The fields of a struct that is not opaque.
    #[inline]
    pub fn struct_body(&self, ty: Type) -> Option<&StructBody> {
        match self.shape(ty) {
            Some(Shape::Struct(body)) => Some(body),
            _ => self.named(ty)?.body.get(),
        }
    }

    /// The element type and count of an array or vector. A scalable vector gives its minimum count.
    #[inline]
    pub fn sequence(&self, ty: Type) -> Option<(Type, u64)> {
        match self.shape(ty)? {
            &Shape::Sequence(element, count, _) => Some((element, count)),
            _ => None,
        }
    }

    /// The parts of a function type.
    #[inline]
    pub fn signature(&self, ty: Type) -> Option<&FunctionType> {
        match self.shape(ty)? {
            Shape::Function(signature) => Some(signature),
            _ => None,
        }
    }

    /// The parts of a target extension type.
    pub fn target_type_parts(&self, ty: Type) -> Option<&TargetType> {
        match self.shape(ty)? {
            Shape::Target(target) => Some(target),
            _ => None,
        }
    }

    /// The element type of a vector, and any other type itself.
    #[inline]
    pub fn scalar_type(&self, ty: Type) -> Type {
        if ty.is_vector() { self.sequence(ty).map_or(ty, |(element, _)| element) } else { ty }
    }

    /// A vector of `scalar` as long as `shape`, or `scalar` itself if `shape` is no vector.
    #[inline]
    pub fn with_scalar_type(&self, shape: Type, scalar: Type) -> Type {
        match shape.is_vector().then(|| self.sequence(shape)).flatten() {
            Some((_, count)) => self.vector_type(scalar, count as u32, shape.kind() == K::ScalableVector),
            None => scalar,
        }
    }

    /// How many fields or elements a struct, array or fixed vector has.
    pub fn element_count(&self, ty: Type) -> Option<u64> {
        match ty.kind() {
            K::Vector | K::Array => self.sequence(ty).map(|(_, count)| count),
            _ => self.struct_body(ty).map(|body| body.fields.len() as u64),
        }
    }

    /// The type of a struct's field, or of any element of an array or vector.
    #[inline]
    pub fn element_type(&self, ty: Type, index: u64) -> Option<Type> {
        if ty.is_struct() {
            self.struct_body(ty)?.fields.get(usize::try_from(index).ok()?).copied()
        } else {
            self.sequence(ty).map(|(element, _)| element)
        }
    }

    /// The types directly inside a type, in the order in which text has them.
    pub fn type_parts(&self, ty: Type) -> impl DoubleEndedIterator<Item = Type> + '_ {
        let (first, rest): (_, &[Type]) = match self.shape(ty) {
            Some(&Shape::Sequence(element, ..)) => (Some(element), &[]),
            Some(Shape::Function(signature)) => (Some(signature.result), &signature.params),
            Some(Shape::Target(target)) => (None, &target.types),
            _ => (None, self.struct_body(ty).map_or(&[], |body| &body.fields)),
        };
        first.into_iter().chain(rest.iter().copied())
    }
}
