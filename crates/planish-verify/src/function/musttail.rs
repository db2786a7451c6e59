//! Calls that must become jumps.

use planish_ir::AttrKind::*;
use planish_ir::{Attr, AttrKinds, AttrList, Call, FunctionType, Inst, Module, Opcode, Position, Value};

use super::BodyChecker;
use crate::calling_conv::{SWIFT_TAIL, TAIL};
use crate::report::Verdict;

/// The attributes that decide where an argument is passed.
const PASSING: AttrKinds = AttrKinds::of(&[
    StructRet,
    ByVal,
    InAlloca,
    InReg,
    StackAlignment,
    SwiftSelf,
    SwiftAsync,
    SwiftError,
    Preallocated,
    ByRef,
]);

/// Those that the conventions made for tail calls do not support.
const NOT_IN_TAIL_CONVENTIONS: AttrKinds = AttrKinds::of(&[InAlloca, InReg, SwiftError, Preallocated, ByRef]);

impl BodyChecker<'_, '_> {
    pub(super) fn check_musttail(&self, inst: Inst, call: &Call<'_>, callee: &FunctionType) -> Verdict {
        let (m, caller) = (self.m, self.signature);
        let conv = self.function.function().map(|function| function.calling_conv);
        ensure!(call.inline_asm().is_none(), "inline assembly cannot be called with `musttail`");
        ensure!(
            caller.variadic == callee.variadic
                && caller.result == callee.result
                && conv == Some(call.site.calling_conv),
            "a `musttail` call must have its caller's result type, variadic arguments and calling convention"
        );
        self.check_return_follows(inst)?;
        let lists = [self.function.attributes(), call.site.attributes];
        if matches!(call.site.calling_conv, TAIL | SWIFT_TAIL) {
            ensure!(!caller.variadic, "with this calling convention, a `musttail` call cannot be variadic");
            ensure!(
                lists.iter().all(|&list| !m.attr_data(list).param_kinds().has_any(NOT_IN_TAIL_CONVENTIONS)),
                "with this calling convention, `musttail` excludes inalloca, inreg, swifterror, preallocated and byref"
            );
            return Ok(());
        }
        ensure!(
            call.calls_intrinsic() || caller.params == callee.params,
            "a `musttail` call must have its caller's parameters"
        );
        for index in 0..caller.params.len() {
            let [own, passed] = lists.map(|list| passing_attributes(m, list, Position::Param(index)));
            ensure!(own.eq(passed), "a `musttail` call must pass argument {index} the way its caller takes it");
        }
        Ok(())
    }

    fn check_return_follows(&self, call: Inst) -> Verdict {
        let body = self.body;
        let is_cast_of_call = |&next: &Inst| body.opcode(next) == Opcode::BitCast && body.operands(next) == [call];
        let last = body.next_inst(call).filter(is_cast_of_call).unwrap_or(call);
        let ret = body.next_inst(last).filter(|&next| body.opcode(next) == Opcode::Ret);
        let ret = require!(ret, "a `musttail` call must be followed by `ret`, with at most a bitcast between");
        let is_result = |value: &Value| *value == last || value.is_undef_or_poison();
        ensure!(body.operands(ret).iter().all(is_result), "the result of a `musttail` call must be returned");
        Ok(())
    }
}

fn passing_attributes(m: &Module, list: AttrList, position: Position) -> impl Iterator<Item = &Attr> {
    let data = m.attr_data(list);
    let is_in_memory = data.kinds(position).has_any(AttrKinds::of(&[ByVal, ByRef]));
    let matters = move |kind| PASSING.has(kind) || (kind == Alignment && is_in_memory);
    m.attrs(data.set(position)).iter().filter(move |attr| attr.kind().is_some_and(matters))
}
