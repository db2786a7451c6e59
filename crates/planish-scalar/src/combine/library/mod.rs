//! Calls of the C library.

mod math;
mod output;
mod strings;

use planish_analysis::fold::constant_bytes;
use planish_ir::{AttrKind, AttrList, Call, CallingConv, Position, TailKind, Type, Value};
use smallvec::SmallVec;

pub(super) use self::math::is_math_function;
use super::{Outcome, Rewriter};

/// No function that is folded has a longer name.
const MAX_NAME: usize = 14;
/// How the names start of the processors whose callers must extend an `int` to a whole register.
const WIDENS_INT: [&str; 9] =
    ["loongarch", "mips", "powerpc64", "ppc64", "riscv64", "s390x", "sparc64", "sparcv9", "systemz"];

/// A call as the folds match it: the function's name, a letter for the type of the result and of each argument (`p`
/// pointer, `i` integer, `f` float, `v` void), and the arguments.
type Shape<'s> = (&'s [u8], &'s [u8], &'s [Value]);

/// A fold whose call is known to be that of the library.
type Fold<'a> = fn(&mut Rewriter<'a>, Shape<'_>) -> Option<Value>;

impl<'a> Rewriter<'a> {
    pub(super) fn library_call(&mut self) -> Option<Outcome> {
        let callee = self.m.global(self.operand(0).as_global()?);
        let name = callee.is_declaration().then(|| self.m.bytes(callee.name())).filter(|it| it.len() <= MAX_NAME)?;
        let is_free = matches!(name, b"free" | b"_ZdlPv" | b"_ZdaPv" | b"_ZdlPvm" | b"_ZdaPvm");
        let fold: Fold<'a> = match name {
            _ if is_free && self.body.operands(self.inst).get(1) == Some(&Value::NULL) => {
                |this, (_, letters, _)| letters.starts_with(b"v").then(|| this.unused())
            }
            [b's', b't', ..] | [b'm', b'e', b'm', ..] | b"bcmp" | b"bzero" => Self::string_function,
            [b'_', b'_', .., b'_', b'c', b'h', b'k'] => Self::checked_function,
            [.., b'p', b'r', b'i', b'n', b't', b'f'] | b"fputs" => Self::output_function,
            _ if is_math_function(name) => Self::math_function,
            _ => return None,
        };
        let call = self.body.call(self.m, self.inst).filter(|call| self.is_builtin(call, name))?;
        let arguments = SmallVec::<[Value; 4]>::from_slice(call.arguments());
        let letter = |value: &Value| match self.type_of(*value) {
            Type::PTR => b'p',
            Type::VOID => b'v',
            ty if ty.is_int() => b'i',
            ty if ty.is_float() => b'f',
            _ => b'?',
        };
        let letters: SmallVec<[u8; 8]> = [self.inst.into()].iter().chain(&arguments).map(letter).collect();
        let value = fold(self, (name, &letters, &arguments))?;
        Some(if self.body.has_uses(self.inst) { Outcome::Replace(value) } else { Outcome::Erase })
    }

    /// Whether a call may be taken for one of the library's function of that name.
    fn is_builtin(&self, call: &Call, name: &[u8]) -> bool {
        call.function.is_some()
            && call.site.calling_conv == CallingConv::C
            && call.site.bundles.is_empty()
            && self.operation().tail() != TailKind::MustTail
            && !call.has(AttrKind::StrictFP)
            && (!call.has(AttrKind::NoBuiltin) || call.has(AttrKind::Builtin))
            && self.view().has_builtin(&String::from_utf8_lossy(name))
    }

    /// What a fold gives for a result that nothing uses.
    fn unused(&self) -> Value {
        Value::FALSE
    }

    /// Builds a call of another library function, if that may be called.
    fn call_library(&mut self, name: &str, result: Type, arguments: &[Value]) -> Option<Value> {
        let callee = self.library_callee(name, result, arguments)?;
        let (m, call) = (self.m, self.builder().call(callee, arguments));
        if m.target().is_of_family(&WIDENS_INT) {
            let ints = (0..arguments.len()).filter(|&index| self.type_of(arguments[index]) == Type::I32);
            let widen = |list, index| m.add_attrs(list, Position::Param(index), [AttrKind::SExt.into()]);
            let attributes = ints.fold(AttrList::EMPTY, widen);
            self.body.set_call_attributes(m, call, attributes);
        }
        Some(call.into())
    }

    /// An `int`.
    fn c_int(&self, byte: u8) -> Value {
        self.m.int_of(if matches!(self.m.target().arch, "avr" | "msp430") { Type::I16 } else { Type::I32 }, byte.into())
    }

    fn library_callee(&self, name: &str, result: Type, arguments: &[Value]) -> Option<planish_ir::GlobalId> {
        let parameters: SmallVec<[Type; 4]> = arguments.iter().map(|&argument| self.type_of(argument)).collect();
        self.view().library_function(name, self.m.function_type(result, &parameters, false))
    }

    /// A `size_t`.
    fn size(&self, bytes: usize) -> Value {
        self.m.int_of(self.m.index_type(Type::PTR), bytes as i128)
    }

    /// The bytes of a constant C string, with its terminator.
    fn c_string(&self, pointer: Value) -> Option<&'a [u8]> {
        let bytes = constant_bytes(self.m, pointer)?;
        Some(&bytes[..=bytes.iter().position(|&byte| byte == 0)?])
    }
}
