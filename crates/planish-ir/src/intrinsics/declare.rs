//! Declaring and calling intrinsics.

use smallvec::SmallVec;

use super::{IntrinsicFlags, IntrinsicMemory, IntrinsicOperandFlags, IntrinsicReach};
use crate::{
    Attr, AttrKind, AttrList, AttrSet, Builder, Captures, GlobalId, Intrinsic, MemoryClass, MemoryEffects, ModRef,
    Module, Type, Value,
};

const FUNCTION_ATTRIBUTES: [(IntrinsicFlags, AttrKind); 13] = [
    (IntrinsicFlags::NO_UNWIND, AttrKind::NoUnwind),
    (IntrinsicFlags::WILL_RETURN, AttrKind::WillReturn),
    (IntrinsicFlags::NO_CALLBACK, AttrKind::NoCallback),
    (IntrinsicFlags::NO_FREE, AttrKind::NoFree),
    (IntrinsicFlags::NO_SYNC, AttrKind::NoSync),
    (IntrinsicFlags::SPECULATABLE, AttrKind::Speculatable),
    (IntrinsicFlags::NO_POISON, AttrKind::NoCreateUndefOrPoison),
    (IntrinsicFlags::CONVERGENT, AttrKind::Convergent),
    (IntrinsicFlags::COLD, AttrKind::Cold),
    (IntrinsicFlags::NO_RETURN, AttrKind::NoReturn),
    (IntrinsicFlags::NO_DUPLICATE, AttrKind::NoDuplicate),
    (IntrinsicFlags::NO_MERGE, AttrKind::NoMerge),
    (IntrinsicFlags::STRICT_FP, AttrKind::StrictFP),
];

const OPERAND_ATTRIBUTES: [(IntrinsicOperandFlags, AttrKind); 8] = [
    (IntrinsicOperandFlags::IMM, AttrKind::ImmArg),
    (IntrinsicOperandFlags::NO_ALIAS, AttrKind::NoAlias),
    (IntrinsicOperandFlags::NO_UNDEF, AttrKind::NoUndef),
    (IntrinsicOperandFlags::NON_NULL, AttrKind::NonNull),
    (IntrinsicOperandFlags::READ_NONE, AttrKind::ReadNone),
    (IntrinsicOperandFlags::READ_ONLY, AttrKind::ReadOnly),
    (IntrinsicOperandFlags::WRITE_ONLY, AttrKind::WriteOnly),
    (IntrinsicOperandFlags::RETURNED, AttrKind::Returned),
];

impl IntrinsicMemory {
    /// The same facts as the payload of a `memory` attribute.
    pub fn effects(self) -> MemoryEffects {
        let (access, reach) = match self {
            IntrinsicMemory::NoMemory => return MemoryEffects::NONE,
            IntrinsicMemory::Reads(reach) => (ModRef::READ, reach),
            IntrinsicMemory::Writes(reach) => (ModRef::WRITE, reach),
            IntrinsicMemory::Uses(reach) => (ModRef::all(), reach),
        };
        let only = |class| MemoryEffects::only(class, access);
        match reach {
            IntrinsicReach::Arguments => only(MemoryClass::Argument),
            IntrinsicReach::Hidden => only(MemoryClass::Inaccessible),
            IntrinsicReach::ArgumentsOrHidden => only(MemoryClass::Argument) | only(MemoryClass::Inaccessible),
            IntrinsicReach::Anywhere => MemoryEffects::everywhere(access),
        }
    }
}

impl Module {
    /// The attributes that a declaration of the intrinsic with this function type has, whatever a file says.
    pub fn intrinsic_attributes(&self, intrinsic: Intrinsic, function_type: Type) -> AttrList {
        let info = intrinsic.info();
        let flags = FUNCTION_ATTRIBUTES.iter().filter(|(flag, _)| info.flags.contains(*flag));
        let memory = Some(info.memory.effects()).filter(|&effects| effects != MemoryEffects::ANY);
        let function = self.attr_set(flags.map(|&(_, kind)| kind.into()).chain(memory.map(Attr::from)));
        let result_type = self.signature(function_type).map_or(Type::VOID, |signature| signature.result);
        let result = self.operand_attributes(info.result_flags, result_type);
        let params = info.parameters.iter().map(|parameter| self.operand_attributes(parameter.flags, Type::VOID));
        self.attr_list(function, result, &params.collect::<SmallVec<[_; 8]>>())
    }

    /// Only a range needs the operand's type.
    fn operand_attributes(&self, flags: IntrinsicOperandFlags, ty: Type) -> AttrSet {
        if flags.is_empty() {
            return AttrSet::EMPTY;
        }
        let plain = OPERAND_ATTRIBUTES.iter().filter(|(flag, _)| flags.contains(*flag)).map(|&(_, kind)| kind.into());
        let captures = flags.contains(IntrinsicOperandFlags::NO_CAPTURE).then(|| Captures::NONE.into());
        let scalar = self.scalar_type(ty);
        let has_range = flags.contains(IntrinsicOperandFlags::ORDERING) && scalar.is_int();
        let range = has_range.then(|| Attr::Range(self.int_of(scalar, -1), self.int_of(scalar, 2)));
        self.attr_set(plain.chain(captures).chain(range))
    }

    /// The declaration of an intrinsic and its function type. If the module has none, one is requested.
    ///
    /// `overloaded` lists the types in the name's suffix, such as `[ptr, ptr, i64]` for `llvm.memcpy`.
    pub fn intrinsic(&self, intrinsic: Intrinsic, overloaded: &[Type]) -> (GlobalId, Type) {
        debug_assert_eq!(overloaded.len(), intrinsic.info().slot_count(), "the overloaded types of {intrinsic:?}");
        let name = self.intrinsic_name(intrinsic, overloaded);
        let id = self.global_named(&name).unwrap_or_else(|| {
            let ty = self.intrinsic_type(intrinsic, overloaded).expect("the overloaded types suit the intrinsic");
            self.declare_function(&name, ty, self.intrinsic_attributes(intrinsic, ty))
        });
        (id, self.global(id).value_type)
    }
}

impl Builder<'_> {
    /// A call of an intrinsic. See [`Module::intrinsic`] for `overloaded`.
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, overloaded: &[Type], arguments: &[Value]) -> Value {
        let (function, _) = self.module.intrinsic(intrinsic, overloaded);
        self.call(function, arguments).into()
    }
}

#[test]
fn a_declaration_is_requested_once_with_its_attributes() {
    let mut m = Module::new();
    let overloaded = [Type::PTR, Type::PTR, Type::I64];
    let (id, ty) = m.intrinsic(Intrinsic::Memcpy, &overloaded);
    assert_eq!(m.intrinsic(Intrinsic::Memcpy, &overloaded), (id, ty));
    m.settle_requests();
    assert_eq!(m.global_named("llvm.memcpy.p0.p0.i64"), Some(id));
    assert_eq!(ty, m.function_type(Type::VOID, &[Type::PTR, Type::PTR, Type::I64, Type::I1], false));
    let attributes = m.attr_data(m.global(id).attributes());
    assert_eq!(attributes.memory(), MemoryEffects::only(MemoryClass::Argument, ModRef::all()));
    assert!(attributes.kinds(crate::Position::Param(3)).has(AttrKind::ImmArg));
}
