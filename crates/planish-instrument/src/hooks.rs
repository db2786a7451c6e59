//! Calls on entering and leaving a function, for `-finstrument-functions` and `-pg`.
//!
//! The front end names each hook in an attribute. That is removed here, so the code generator does not add the call again.

use planish_ir::{Attr, Builder, GlobalId, Intrinsic, Module, Position, Type};
use planish_pass::{FunctionContext, PassError, PassResult};

use crate::support::{accepts_code, prologue, returns};

/// The attributes that name the hooks for entry and exit.
pub type Stage = [&'static str; 2];

pub const PRE_INLINE: Stage = ["instrument-function-entry", "instrument-function-exit"];
pub const POST_INLINE: Stage = ["instrument-function-entry-inlined", "instrument-function-exit-inlined"];

/// What a hook is told.
#[derive(Clone, Copy)]
enum Arguments {
    None,
    Caller,
    FunctionAndCaller,
}

/// Inserts the hooks of one stage that the function asks for.
pub fn insert(cx: &mut FunctionContext<'_>, [entry, exit]: Stage) -> PassResult {
    let id = cx.id;
    if let Some((name, arguments)) = take_hook(cx, entry)? {
        call(&mut prologue(cx), id, name, arguments);
    }
    if let Some((name, arguments)) = take_hook(cx, exit)? {
        for place in returns(cx.module, cx.body) {
            call(&mut cx.before(place), id, name, arguments);
        }
    }
    Ok(())
}

/// Removes the attribute `key` if the hook that it names is to be inserted here.
fn take_hook<'m>(cx: &mut FunctionContext<'m>, key: &str) -> PassResult<Option<(&'m [u8], Arguments)>> {
    let m = cx.module;
    let Some(name) = m.string_attr(cx.attributes(), key).filter(|name| !name.is_empty() && accepts_code(cx)) else {
        return Ok(None);
    };
    let name = m.bytes(name);
    let Some(arguments) = arguments_of(m, name)? else { return Ok(None) };
    let all = m.attrs(m.attr_data(cx.attributes()).set(Position::Function)).iter();
    let kept = all.filter(|attr| !matches!(attr, Attr::String(own, _) if m.bytes(*own) == key.as_bytes()));
    cx.set_attributes(m.with_attr_set(cx.attributes(), Position::Function, m.attr_set(kept.cloned())));
    Ok(Some((name, arguments)))
}

/// What a hook takes, or `None` if its convention is one that only the code generator can follow.
fn arguments_of(m: &Module, name: &[u8]) -> PassResult<Option<Arguments>> {
    let target = m.target();
    match name.strip_prefix(b"\x01").unwrap_or(name) {
        b"__cyg_profile_func_enter" | b"__cyg_profile_func_exit" => Ok(Some(Arguments::FunctionAndCaller)),
        b"__cyg_profile_func_enter_bare" | b"llvm.arm.gnu.eabi.mcount" => Ok(Some(Arguments::None)),
        b"mcount" | b".mcount" | b"_mcount" | b"__mcount" => {
            Ok(if target.arch == "s390x" || target.runs_on(&["aix"]) {
                None
            } else if target.is_aarch64() || target.is_of_family(&["riscv", "loongarch"]) {
                Some(Arguments::Caller)
            } else {
                Some(Arguments::None)
            })
        }
        _ => Err(PassError::new(format_args!("'{}' is no known entry or exit hook", String::from_utf8_lossy(name)))),
    }
}

fn call(builder: &mut Builder<'_>, function: GlobalId, name: &[u8], arguments: Arguments) {
    let mut caller = || builder.intrinsic(Intrinsic::ReturnAddress, &[], &[builder.module.zero(Type::I32)]);
    let arguments = match arguments {
        Arguments::None => vec![],
        Arguments::Caller => vec![caller()],
        Arguments::FunctionAndCaller => vec![function.into(), caller()],
    };
    builder.call_named(name, Type::VOID, &arguments);
}
