//! Calls of the C library.

use planish_analysis::fold::{constant_bytes, fold_math};
use planish_ir::{Align, AttrKind, Call, CallingConv, Flags, Intrinsic, Opcode, TailKind, Type, Value};
use smallvec::SmallVec;

use super::{Outcome, Rewriter};

#[derive(Clone, Copy)]
enum Function {
    /// It means just what this intrinsic does.
    Exact(Intrinsic),
    /// It means what this intrinsic does, but may set `errno`.
    Math(Intrinsic),
    Transfer(Intrinsic),
    Abs,
    Free,
    Memcmp,
    Memchr,
    Strlen,
    Strcmp,
    Strncmp,
    Strcpy,
    Strchr,
}

fn function_named(name: &[u8]) -> Option<Function> {
    use Function::*;
    Some(match name {
        b"memcpy" => Transfer(Intrinsic::Memcpy),
        b"memmove" => Transfer(Intrinsic::Memmove),
        b"memset" => Transfer(Intrinsic::Memset),
        b"abs" | b"labs" | b"llabs" => Abs,
        b"free" | b"_ZdlPv" | b"_ZdaPv" | b"_ZdlPvm" | b"_ZdaPvm" => Free,
        b"memcmp" | b"bcmp" => Memcmp,
        b"memchr" => Memchr,
        b"strlen" => Strlen,
        b"strcmp" => Strcmp,
        b"strncmp" => Strncmp,
        b"strcpy" => Strcpy,
        b"strchr" => Strchr,
        [.., b'f' | b'l'] => math_named(name).or_else(|| math_named(&name[..name.len() - 1]))?,
        _ => math_named(name)?,
    })
}

fn math_named(name: &[u8]) -> Option<Function> {
    use Function::{Exact, Math};
    use Intrinsic::*;
    Some(match name {
        b"fabs" => Exact(FAbs),
        b"floor" => Exact(Floor),
        b"ceil" => Exact(Ceil),
        b"trunc" => Exact(Trunc),
        b"round" => Exact(Round),
        b"rint" => Exact(Rint),
        b"nearbyint" => Exact(NearbyInt),
        b"copysign" => Exact(CopySign),
        b"sqrt" => Math(Sqrt),
        b"pow" => Math(Pow),
        b"sin" => Math(Sin),
        b"cos" => Math(Cos),
        b"tan" => Math(Tan),
        b"asin" => Math(Asin),
        b"acos" => Math(Acos),
        b"atan" => Math(Atan),
        b"exp" => Math(Exp),
        b"exp2" => Math(Exp2),
        b"log" => Math(Log),
        b"log2" => Math(Log2),
        b"log10" => Math(Log10),
        _ => return None,
    })
}

impl<'a> Rewriter<'a> {
    pub(super) fn library_call(&mut self) -> Option<Outcome> {
        let callee = self.m.global(self.operand(0).as_global()?);
        if !callee.is_declaration() {
            return None;
        }
        let name = self.m.bytes(callee.name());
        let function = function_named(name)?;
        let call = self.body.call(self.m, self.inst).filter(|call| self.is_builtin(call, name))?;
        let arguments = SmallVec::<[Value; 3]>::from_slice(call.arguments());
        let is_pure = call.memory().overall().is_empty();
        match function {
            Function::Free => {
                (self.ty() == Type::VOID && arguments.first() == Some(&Value::NULL)).then_some(Outcome::Erase)
            }
            Function::Exact(intrinsic) => self.math(intrinsic, &arguments, true).map(Outcome::Replace),
            Function::Math(intrinsic) => self.math(intrinsic, &arguments, is_pure).map(Outcome::Replace),
            _ => self.string_function(function, &arguments).map(Outcome::Replace),
        }
    }

    /// Whether a call may be taken for one of the library's function of that name.
    fn is_builtin(&self, call: &Call, name: &[u8]) -> bool {
        let is_off = |key: &str| self.m.string_attr(self.view().attributes(), key).is_some();
        call.function.is_some()
            && call.site.calling_conv == CallingConv::C
            && call.site.bundles.is_empty()
            && self.operation().tail() != TailKind::MustTail
            && !call.has(AttrKind::StrictFP)
            && (!call.has(AttrKind::NoBuiltin) || call.has(AttrKind::Builtin))
            && !is_off("no-builtins")
            && !is_off(&format!("no-builtin-{}", String::from_utf8_lossy(name)))
    }

    fn math(&mut self, intrinsic: Intrinsic, arguments: &[Value], is_pure: bool) -> Option<Value> {
        let (ty, flags) = (self.ty(), self.operation().flags);
        let is_well_typed =
            arguments.len() == intrinsic.info().parameters.len() && arguments.iter().all(|&it| self.type_of(it) == ty);
        if !ty.is_float() || !is_well_typed {
            return None;
        }
        if is_pure {
            let call = self.builder().intrinsic(intrinsic, &[ty], arguments);
            self.body.set_flags(call.as_inst()?, flags);
            return Some(call);
        }
        // Like LLVM, this gives up the range error of a square or a reciprocal.
        fold_math(self.m, intrinsic, ty, arguments)
            .or_else(|| (intrinsic == Intrinsic::Pow).then(|| self.power(arguments[0], arguments[1]))?)
    }

    /// The bytes of a constant C string, with its terminator.
    fn c_string(&self, pointer: Value) -> Option<&'a [u8]> {
        let bytes = constant_bytes(self.m, pointer)?;
        Some(&bytes[..=bytes.iter().position(|&byte| byte == 0)?])
    }

    fn string_function(&mut self, function: Function, arguments: &[Value]) -> Option<Value> {
        use Function::*;
        let (ty, size_type) = (self.ty(), self.m.index_type(Type::PTR));
        let kind = |value: &Value| match self.type_of(*value) {
            Type::PTR => b'p',
            ty if ty.is_int() => b'i',
            _ => b'?',
        };
        let signature: SmallVec<[u8; 4]> = [self.inst.into()].iter().chain(arguments).map(kind).collect();
        match (function, &signature[..], arguments) {
            (Abs, b"ii", &[int]) if self.type_of(int) == ty => {
                Some(self.builder().intrinsic(Intrinsic::Abs, &[ty], &[int, Value::TRUE]))
            }
            (Transfer(Intrinsic::Memset), b"ppii", &[target, fill, length]) => {
                let (byte, types) = (self.resize(Opcode::ZExt, fill, Type::I8), [ty, self.type_of(length)]);
                self.builder().intrinsic(Intrinsic::Memset, &types, &[target, byte, length, Value::FALSE]);
                Some(target)
            }
            (Transfer(intrinsic @ (Intrinsic::Memcpy | Intrinsic::Memmove)), b"pppi", &[target, source, length]) => {
                Some(self.copy(intrinsic, target, source, length))
            }
            (Strcpy, b"ppp", &[target, source]) => {
                let length = self.m.int_of(size_type, self.c_string(source)?.len() as i128);
                Some(self.copy(Intrinsic::Memcpy, target, source, length))
            }
            (Strlen, b"ip", &[string]) => Some(self.m.int_of(ty, self.c_string(string)?.len() as i128 - 1)),
            (Strchr, b"ppi", &[string, wanted]) => self.find_byte(string, self.c_string(string)?, wanted),
            (Memchr, b"ppii", &[start, wanted, length]) => self.find_byte(start, self.prefix(start, length)?, wanted),
            (Strcmp, b"ipp", &[left, right]) => self.compare_strings(left, right, u64::MAX),
            (Strncmp, b"ippi", &[left, right, limit]) => self.compare_strings(left, right, self.m.as_u64(limit)?),
            (Memcmp, b"ippi", &[left, right, length]) => self.compare_memory(left, right, length),
            _ => None,
        }
    }

    fn copy(&mut self, intrinsic: Intrinsic, target: Value, source: Value, length: Value) -> Value {
        let types = [Type::PTR, Type::PTR, self.type_of(length)];
        self.builder().intrinsic(intrinsic, &types, &[target, source, length, Value::FALSE]);
        target
    }

    /// The first `length` bytes at `pointer`, if they are known.
    fn prefix(&self, pointer: Value, length: Value) -> Option<&'a [u8]> {
        if length.is_zero() {
            Some(&[])
        } else {
            constant_bytes(self.m, pointer)?.get(..self.m.as_u64(length)?.try_into().ok()?)
        }
    }

    fn find_byte(&mut self, start: Value, bytes: &[u8], wanted: Value) -> Option<Value> {
        let wanted = if bytes.is_empty() { 0 } else { self.m.as_int(wanted)?.unsigned() as u8 };
        let position = bytes.iter().position(|&byte| byte == wanted);
        Some(position.map_or(Value::NULL, |position| self.builder().offset(Flags::INBOUNDS, start, position as i64)))
    }

    fn compare_strings(&mut self, left: Value, right: Value, limit: u64) -> Option<Value> {
        let cut = |string: &'a [u8]| string.iter().take(limit.try_into().unwrap_or(usize::MAX));
        match (self.c_string(left), self.c_string(right)) {
            _ if left == right || limit == 0 => Some(self.m.zero(self.ty())),
            (Some(left), Some(right)) => Some(self.m.int_of(self.ty(), cut(left).cmp(cut(right)) as i128)),
            (Some([0]), _) | (_, Some([0])) => self.first_byte_difference(left, right),
            _ => (limit == 1).then(|| self.first_byte_difference(left, right))?,
        }
    }

    fn compare_memory(&mut self, left: Value, right: Value, length: Value) -> Option<Value> {
        match (self.prefix(left, length), self.prefix(right, length)) {
            _ if left == right => Some(self.m.zero(self.ty())),
            (Some(left), Some(right)) => Some(self.m.int_of(self.ty(), left.cmp(right) as i128)),
            _ => (self.m.as_u64(length) == Some(1)).then(|| self.first_byte_difference(left, right))?,
        }
    }

    fn first_byte_difference(&mut self, left: Value, right: Value) -> Option<Value> {
        let ty = Some(self.ty()).filter(|ty| ty.int_width() > Some(8))?;
        let [left, right] = [left, right].map(|pointer| {
            let byte = self.builder().load(Type::I8, pointer, Align::ONE);
            self.resize(Opcode::ZExt, byte.into(), ty)
        });
        Some(self.binary(Opcode::Sub, Flags::NSW, left, right))
    }
}
