//! Constants. Each has exactly one representation, so equal constants are equal [`Value`]s.

use crate::value::{OTHER_CONSTANT, POISON, UNDEF, ZERO};
use crate::{GlobalId, Int, Label, Md, Module, Operation, Symbol, Type, TypeKind, Value};

/// What a constant is made of. Inline integers and globals have no such record.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Constant {
    /// `undef`.
    Undef,
    /// `poison`.
    Poison,
    /// `null`, `none` or `zeroinitializer`. Never a scalar integer or float.
    Zero,
    /// An integer of up to 128 bits, zero-extended.
    Int(u128),
    /// A wider integer, zero-extended, lowest word first and without high zero words.
    WideInt(Box<[u64]>),
    /// The bits of a float, as `bitcast` to an integer gives them.
    Float(u128),
    /// A vector with one value in every lane.
    Splat(Value),
    /// An array of `i8` integers.
    Bytes(Box<[u8]>),
    /// Any other struct, array or vector.
    Aggregate(Box<[Value]>),
    /// A constant expression.
    Expr(Box<ConstantExpr>),
    /// `blockaddress`: the block of that function which carries the label.
    BlockAddress(GlobalId, Label),
    /// `dso_local_equivalent`.
    DsoLocalEquivalent(GlobalId),
    /// `no_cfi`.
    NoCfi(GlobalId),
    /// `ptrauth`: the pointer, key, discriminator, address discriminator and deactivation symbol.
    PtrAuth(Box<[Value; 5]>),
    /// Inline assembly, as a callee.
    InlineAsm(Box<InlineAsm>),
    /// Metadata as an argument. A local value wrapped in metadata is passed as itself instead.
    Metadata(Md),
}

/// An operation on constants.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct ConstantExpr {
    /// What is computed, as for an instruction.
    pub operation: Operation,
    /// The operands, as for an instruction.
    pub operands: Box<[Value]>,
    /// The `inrange` bounds of a `getelementptr`.
    pub in_range: Option<(i64, i64)>,
}

/// An `asm` callee.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct InlineAsm {
    /// The signature that it is called with.
    pub function_type: Type,
    /// The assembly, with `$0` and so on for its operands.
    pub text: Symbol,
    /// The constraints, such as `=r,r,~{memory}`.
    pub constraints: Symbol,
    /// `sideeffect`.
    pub side_effects: bool,
    /// `alignstack`.
    pub align_stack: bool,
    /// `inteldialect`.
    pub intel_dialect: bool,
    /// `unwind`.
    pub may_unwind: bool,
}

impl Constant {
    /// The constants and globals directly inside this one.
    pub fn parts(&self) -> impl Iterator<Item = Value> + '_ {
        let (global, values): (_, &[Value]) = match self {
            Constant::BlockAddress(global, _) | Constant::DsoLocalEquivalent(global) | Constant::NoCfi(global) => {
                (Some(Value::from(*global)), &[])
            }
            Constant::Splat(value) => (None, std::slice::from_ref(value)),
            Constant::Aggregate(values) => (None, values),
            Constant::Expr(expr) => (None, &expr.operands),
            Constant::PtrAuth(values) => (None, &values[..]),
            _ => (None, &[]),
        };
        global.into_iter().chain(values.iter().copied())
    }

    /// This constant with other [`Constant::parts`], unless it needs a global where it is given something else.
    pub fn with_parts(&self, parts: Vec<Value>) -> Option<Constant> {
        Some(match self {
            Constant::BlockAddress(_, label) => Constant::BlockAddress(parts[0].as_global()?, *label),
            Constant::DsoLocalEquivalent(_) => Constant::DsoLocalEquivalent(parts[0].as_global()?),
            Constant::NoCfi(_) => Constant::NoCfi(parts[0].as_global()?),
            Constant::Splat(_) => Constant::Splat(parts[0]),
            Constant::Aggregate(_) => Constant::Aggregate(parts.into()),
            Constant::Expr(expr) => Constant::Expr(Box::new(ConstantExpr { operands: parts.into(), ..**expr })),
            Constant::PtrAuth(_) => Constant::PtrAuth(parts.try_into().ok()?),
            plain => plain.clone(),
        })
    }
}

impl Module {
    /// The constant of type `ty`, brought into its one representation.
    pub fn constant(&self, ty: Type, constant: Constant) -> Value {
        let width = ty.int_width();
        match constant {
            Constant::Zero | Constant::Int(0) if width.is_some() => self.wide_int(ty, &[]),
            Constant::Zero if ty.is_float() => self.float(ty, 0),
            Constant::Int(bits) => self.wide_int(ty, &[bits as u64, (bits >> 64) as u64]),
            Constant::WideInt(words) => self.wide_int(ty, &words),
            Constant::Splat(element) => self.splat(ty, element),
            Constant::Bytes(bytes) if bytes.iter().all(|&byte| byte == 0) => self.zero(ty),
            Constant::Aggregate(elements) => self.aggregate(ty, &elements),
            constant => self.intern_constant(ty, constant),
        }
    }

    pub(crate) fn intern_constant(&self, ty: Type, constant: Constant) -> Value {
        let tag = match &constant {
            Constant::Undef => UNDEF,
            Constant::Poison => POISON,
            Constant::Zero | Constant::Int(0) | Constant::Float(0) => ZERO,
            Constant::WideInt(words) if words.is_empty() => ZERO,
            _ => OTHER_CONSTANT,
        };
        Value::new(tag, self.constants.intern((ty, constant)))
    }

    /// `undef`.
    pub fn undef(&self, ty: Type) -> Value {
        self.intern_constant(ty, Constant::Undef)
    }

    /// `poison`.
    pub fn poison(&self, ty: Type) -> Value {
        self.intern_constant(ty, Constant::Poison)
    }

    /// The all-zero constant of any type.
    pub fn zero(&self, ty: Type) -> Value {
        self.constant(ty, Constant::Zero)
    }

    /// A scalar integer.
    #[inline]
    pub fn int(&self, int: Int) -> Value {
        Value::small(int.width(), int.signed())
            .unwrap_or_else(|| self.intern_constant(int.ty(), Constant::Int(int.unsigned())))
    }

    /// `value`, sign-extended or wrapped to an integer type of any width, in every lane if `ty` is a vector.
    #[inline]
    pub fn int_of(&self, ty: Type, value: i128) -> Value {
        let scalar = self.scalar_type(ty);
        let width = scalar.int_width().expect("an integer constant needs an integer type");
        if width <= Int::MAX_WIDTH {
            return self.splat(ty, self.int(Int::from_signed(width, value)));
        }
        let words: Vec<_> = (0..width.div_ceil(64)).map(|word| value.unbounded_shr(64 * word) as u64).collect();
        self.splat(ty, self.wide_int(scalar, &words))
    }

    /// A scalar integer of any width from its words, lowest first, zero-extended or truncated.
    pub fn wide_int(&self, ty: Type, words: &[u64]) -> Value {
        let width = ty.int_width().expect("an integer constant needs an integer type");
        if width <= Int::MAX_WIDTH {
            let word = |index: usize| u128::from(words.get(index).copied().unwrap_or(0));
            return self.int(Int::new(width, word(0) | word(1) << 64));
        }
        let mut words = words[..words.len().min(width.div_ceil(64) as usize)].to_vec();
        if let Some(partial) = words.get_mut(width as usize / 64) {
            *partial &= (1 << (width % 64)) - 1;
        }
        while words.pop_if(|word| *word == 0).is_some() {}
        self.intern_constant(ty, Constant::WideInt(words.into()))
    }

    /// A scalar float from its bits.
    pub fn float(&self, ty: Type, bits: u128) -> Value {
        self.intern_constant(ty, Constant::Float(bits))
    }

    /// The vector with `element` in every lane, or `element` itself if `ty` is no vector.
    #[inline]
    pub fn splat(&self, ty: Type, element: Value) -> Value {
        if !ty.is_vector() {
            return element;
        }
        self.intern_constant(ty, uniform(&[element]).unwrap_or(Constant::Splat(element)))
    }

    /// A struct, array or fixed vector of constants.
    pub fn aggregate(&self, ty: Type, elements: &[Value]) -> Value {
        if ty.is_vector() && elements.first().is_some_and(|first| elements.iter().all(|other| other == first)) {
            return self.splat(ty, elements[0]);
        }
        let bytes = || {
            let byte = |value: &Value| value.as_small_int().filter(|int| int.0 == 8).map(|int| int.1 as u8);
            (ty.kind() == TypeKind::Array).then(|| elements.iter().map(byte).collect::<Option<_>>())?
        };
        let special = uniform(elements).or_else(|| bytes().map(Constant::Bytes));
        self.intern_constant(ty, special.unwrap_or_else(|| Constant::Aggregate(elements.into())))
    }

    /// An array of `i8`.
    pub fn byte_array(&self, bytes: &[u8]) -> Value {
        self.constant(self.array_type(Type::I8, bytes.len() as u64), Constant::Bytes(bytes.into()))
    }

    /// A constant expression, exactly as given.
    pub fn expr(&self, operation: Operation, operands: &[Value]) -> Value {
        let expr = ConstantExpr { operation, operands: operands.into(), in_range: None };
        self.intern_constant(operation.ty, Constant::Expr(Box::new(expr)))
    }

    /// Metadata as an argument of a call.
    pub fn metadata_argument(&self, md: Md) -> Value {
        self.intern_constant(Type::METADATA, Constant::Metadata(md))
    }

    /// What `value` is made of, unless it is local, a global or an inline integer.
    #[inline]
    pub fn constant_data(&self, value: Value) -> Option<&Constant> {
        value.constant_index().map(|index| &self.constants.get(index).1)
    }

    /// Every constant that has been made, in use or not, in an order that depends on timing.
    pub fn all_constants(&self) -> impl Iterator<Item = &Constant> {
        self.constants.iter().map(|(_, constant)| constant)
    }

    /// The type of a constant or global. [`Body::type_of`](crate::Body::type_of) takes any value.
    #[inline]
    pub fn constant_type(&self, value: Value) -> Type {
        if let Some(ty) = value.small_int_type() {
            ty
        } else if let Some(index) = value.constant_index() {
            self.constants.get(index).0
        } else {
            Type::pointer(self.global(value.as_global().expect("a local value has its type in its body")).address_space)
        }
    }

    /// The value of a scalar integer constant of up to 128 bits.
    #[inline]
    pub fn as_int(&self, value: Value) -> Option<Int> {
        value.small_int().or_else(|| match self.constants.get(value.constant_index()?) {
            &(ty, Constant::Int(bits)) => Some(Int::new(ty.int_width()?, bits)),
            _ => None,
        })
    }

    /// The value of a scalar integer constant, read as unsigned, if it fits.
    #[inline]
    pub fn as_u64(&self, value: Value) -> Option<u64> {
        self.as_int(value)?.to_u64()
    }

    /// The value of a scalar integer constant, read as signed, if it fits.
    #[inline]
    pub fn as_i64(&self, value: Value) -> Option<i64> {
        self.as_int(value)?.to_i64()
    }

    /// The value of an integer constant of up to 128 bits, or of every lane of a vector.
    #[inline]
    pub fn as_splat_int(&self, value: Value) -> Option<Int> {
        value.small_int().or_else(|| self.as_int(self.splat_element(value)?))
    }

    /// The bits of a scalar float constant.
    pub fn as_float_bits(&self, value: Value) -> Option<u128> {
        match self.constant_data(value)? {
            &Constant::Float(bits) => Some(bits),
            _ => None,
        }
    }

    /// The constant expression that `value` is.
    #[inline]
    pub fn as_expr(&self, value: Value) -> Option<&ConstantExpr> {
        match self.constant_data(value)? {
            Constant::Expr(expr) => Some(expr),
            _ => None,
        }
    }

    /// The metadata that an argument is.
    #[inline]
    pub fn as_metadata(&self, value: Value) -> Option<Md> {
        match self.constant_data(value)? {
            &Constant::Metadata(md) => Some(md),
            _ => None,
        }
    }

    /// The value in every lane of a constant vector, or a constant that is no vector itself.
    #[inline]
    pub fn splat_element(&self, value: Value) -> Option<Value> {
        match value.constant_index().map(|index| self.constants.get(index)) {
            Some((ty, Constant::Aggregate(_) | Constant::Expr(_))) if ty.is_vector() => None,
            Some((ty, _)) if ty.is_vector() => self.element(value, 0),
            _ => value.is_constant().then_some(value),
        }
    }

    /// A field or element of a constant struct, array or vector, if it exists and is known.
    pub fn element(&self, value: Value, index: u64) -> Option<Value> {
        let (ty, constant) = self.constants.get(value.constant_index()?);
        if self.sequence(*ty).is_some_and(|(_, count)| index >= count) {
            return None;
        }
        match constant {
            Constant::Undef | Constant::Poison | Constant::Zero => {
                Some(self.constant(self.element_type(*ty, index)?, constant.clone()))
            }
            Constant::Splat(element) => Some(*element),
            Constant::Bytes(bytes) => Some(self.int(Int::new(8, (*bytes.get(index as usize)?).into()))),
            Constant::Aggregate(elements) => elements.get(index as usize).copied(),
            _ => None,
        }
    }
}

/// The short form of an aggregate whose elements are all zero, all `poison` or all `undef`.
fn uniform(elements: &[Value]) -> Option<Constant> {
    let all = |test: fn(Value) -> bool| elements.iter().all(|&element| test(element));
    if all(Value::is_zero) {
        Some(Constant::Zero)
    } else if all(Value::is_poison) {
        Some(Constant::Poison)
    } else {
        all(Value::is_undef).then_some(Constant::Undef)
    }
}
