//! Operand bundles.

use planish_ir::{AttrKind, Call, Inst, Intrinsic, Module, Opcode, Type, Value};

use super::BodyChecker;
use crate::report::Verdict;

/// The tags that a call may have only once.
#[rustfmt::skip]
const SINGLE: [&str; 10] = [
    "deopt", "gc-transition", "funclet", "cfguardtarget", "ptrauth", "kcfi", "preallocated", "gc-live",
    "clang.arc.attachedcall", "convergencectrl",
];

/// The operands of the first bundle with this tag.
pub(crate) fn find<'a>(m: &Module, call: &Call<'a>, tag: &str) -> Option<&'a [Value]> {
    call.bundles().find(|bundle| m.bytes(bundle.0) == tag.as_bytes()).map(|bundle| bundle.1)
}

impl BodyChecker<'_, '_> {
    pub(super) fn check_bundles(&mut self, inst: Inst, call: &Call<'_>) -> Verdict {
        let mut seen = [false; SINGLE.len()];
        for (tag, inputs) in call.bundles() {
            let Some(known) = SINGLE.iter().position(|known| known.as_bytes() == self.m.bytes(tag)) else { continue };
            let tag = SINGLE[known];
            ensure!(!std::mem::replace(&mut seen[known], true), "a call can have only one \"{tag}\" bundle");
            self.met.convergence_tokens |= tag == "convergencectrl";
            self.check_bundle(inst, call, tag, inputs)?;
        }
        Ok(())
    }

    fn check_bundle(&self, inst: Inst, call: &Call<'_>, tag: &str, inputs: &[Value]) -> Verdict {
        let (m, body) = (self.m, self.body);
        let is_i32_constant = |value| m.as_int(value).is_some_and(|int| int.ty() == Type::I32);
        let only = if let [only] = *inputs { Some(only) } else { None };
        let definition = only.and_then(Value::as_inst);
        let intrinsic = definition.and_then(|definition| body.intrinsic(m, definition));
        let (fits, wanted) = match tag {
            "funclet" => (
                definition.is_some_and(|pad| matches!(body.opcode(pad), Opcode::CatchPad | Opcode::CleanupPad)),
                "one catchpad or cleanuppad",
            ),
            "cfguardtarget" => (only.is_some(), "one value"),
            "kcfi" => (only.is_some_and(is_i32_constant), "one i32 constant"),
            "ptrauth" => {
                ensure!(call.function.is_none(), "a direct call cannot have a \"ptrauth\" bundle");
                let fits = matches!(*inputs, [key, salt] if is_i32_constant(key) && body.type_of(m, salt) == Type::I64);
                (fits, "an i32 constant and an i64")
            }
            "preallocated" => {
                (intrinsic == Some(Intrinsic::CallPreallocatedSetup), "one token of llvm.call.preallocated.setup")
            }
            "convergencectrl" => {
                (intrinsic.is_some_and(super::convergence::makes_token), "one token of a convergence intrinsic")
            }
            "clang.arc.attachedcall" => {
                let never_returns = call.has(AttrKind::NoReturn) && body.ty(inst) == Type::VOID;
                ensure!(
                    body.ty(inst).is_pointer() || never_returns,
                    "a call with a \"{tag}\" bundle must give a pointer"
                );
                (
                    only.is_some_and(|function| takes_autoreleased_value(m, function)),
                    "one function that claims the result",
                )
            }
            _ => return Ok(()),
        };
        ensure!(fits, "a \"{tag}\" bundle must hold {wanted}");
        Ok(())
    }
}

fn takes_autoreleased_value(m: &Module, function: Value) -> bool {
    let name = function.as_global().map_or(&[][..], |id| m.bytes(m.global(id).name()));
    matches!(
        name.strip_prefix(b"llvm.objc.").or_else(|| name.strip_prefix(b"objc_")),
        Some(
            b"retainAutoreleasedReturnValue" | b"claimAutoreleasedReturnValue" | b"unsafeClaimAutoreleasedReturnValue"
        )
    )
}
