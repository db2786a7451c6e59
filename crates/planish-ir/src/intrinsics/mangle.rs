//! The names of overloaded intrinsics, which end in one `.suffix` for each overloaded type.

use crate::{Intrinsic, Module, Type, TypeKind};

impl Module {
    /// The full name of an intrinsic for these overloaded types, such as `llvm.memcpy.p0.p0.i64`.
    pub fn intrinsic_name(&self, intrinsic: Intrinsic, overloaded: &[Type]) -> Vec<u8> {
        let mut name = Vec::with_capacity(48);
        name.extend_from_slice(intrinsic.name().as_bytes());
        for &ty in overloaded {
            name.push(b'.');
            self.mangle_type(ty, &mut name);
        }
        name
    }

    /// Whether `name` is right for these overloaded types. Structs with no name all mangle alike, so declarations that
    /// mention one are told apart by a last `.number`.
    pub fn is_intrinsic_name(&self, name: &[u8], intrinsic: Intrinsic, overloaded: &[Type]) -> bool {
        let expected = self.intrinsic_name(intrinsic, overloaded);
        match name.strip_prefix(expected.as_slice()) {
            Some([]) => true,
            Some([b'.', number @ ..]) => {
                number.iter().all(u8::is_ascii_digit) && expected.windows(3).any(|part| part == b"s_s")
            }
            _ => false,
        }
    }

    /// Appends the spelling of a type in an intrinsic's name. Readers bound the depth by `MAX_NESTING`.
    fn mangle_type(&self, ty: Type, out: &mut Vec<u8>) {
        if let Some(width) = ty.int_width() {
            push_numbered(out, "i", width.into());
        } else if let Some(address_space) = ty.address_space() {
            push_numbered(out, "p", address_space.into());
        } else if let Some((element, count)) = self.sequence(ty) {
            push_numbered(out, mangled_prefix(ty), count);
            self.mangle_type(element, out);
        } else {
            out.extend_from_slice(mangled_prefix(ty).as_bytes());
            self.mangle_contents(ty, out);
        }
    }

    fn mangle_contents(&self, ty: Type, out: &mut Vec<u8>) {
        if let Some(name) = self.struct_name(ty) {
            out.extend_from_slice(self.bytes(name));
            out.push(b's');
        } else if let Some(body) = self.struct_body(ty) {
            body.fields.iter().for_each(|&field| self.mangle_type(field, out));
            out.push(b's');
        } else if let Some(signature) = self.signature(ty) {
            [signature.result].iter().chain(&signature.params).for_each(|&part| self.mangle_type(part, out));
            out.extend_from_slice(if signature.variadic { b"varargf" } else { b"f" });
        } else if let Some(target) = self.target_type_parts(ty) {
            out.extend_from_slice(self.bytes(target.name));
            for &parameter in &target.types {
                out.push(b'_');
                self.mangle_type(parameter, out);
            }
            target.ints.iter().for_each(|&int| push_numbered(out, "_", int.into()));
            out.push(b't');
        }
    }
}

fn push_numbered(out: &mut Vec<u8>, prefix: &str, number: u64) {
    out.extend_from_slice(prefix.as_bytes());
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

fn mangled_prefix(ty: Type) -> &'static str {
    match ty.kind() {
        TypeKind::Void => "isVoid",
        TypeKind::Half => "f16",
        TypeKind::BFloat => "bf16",
        TypeKind::Float => "f32",
        TypeKind::Double => "f64",
        TypeKind::X86Fp80 => "f80",
        TypeKind::Fp128 => "f128",
        TypeKind::PpcFp128 => "ppcf128",
        TypeKind::Label => "label",
        TypeKind::Metadata => "Metadata",
        TypeKind::Token => "token",
        TypeKind::X86Amx => "x86amx",
        TypeKind::Int => "i",
        TypeKind::Pointer => "p",
        TypeKind::Vector => "v",
        TypeKind::ScalableVector => "nxv",
        TypeKind::Array => "a",
        TypeKind::Struct => "sl_",
        TypeKind::NamedStruct => "s_",
        TypeKind::Function => "f_",
        TypeKind::Target => "t",
    }
}

#[test]
fn names_spell_out_nested_types() {
    let m = Module::new();
    let pair = m.struct_type(&[m.vector_type(Type::FLOAT, 4, true), m.array_type(Type::pointer(3), 2)], false);
    assert_eq!(m.intrinsic_name(Intrinsic::SsaCopy, &[pair]), b"llvm.ssa.copy.sl_nxv4f32a2p3s");
    let unnamed = m.new_named_struct(crate::Symbol::EMPTY);
    assert!(m.is_intrinsic_name(b"llvm.ssa.copy.s_s.1", Intrinsic::SsaCopy, &[unnamed]));
    assert!(!m.is_intrinsic_name(b"llvm.ssa.copy.i8.1", Intrinsic::SsaCopy, &[Type::I8]));
}
