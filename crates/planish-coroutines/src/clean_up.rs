//! Lowers the intrinsics that were kept for [`elide_frames`](crate::elide_frames).

use planish_ir::{AttrKind, Body, Intrinsic, Module, Value};
use planish_pass::{FunctionContext, ModuleContext, PassResult};

use crate::{Refusal, coroutine_calls, has_coroutines, header, is_coroutine_intrinsic, split};

/// Lowers the coroutine intrinsics that are left after splitting, and warns of each coroutine that could not be split.
pub fn clean_up(cx: &mut ModuleContext<'_>) -> PassResult {
    if !has_coroutines(cx.module) {
        return Ok(());
    }
    for (id, refusal) in cx.sweep_functions(|cx| Ok(clean_up_function(cx)))? {
        if let Some(reason) = refusal {
            let name = cx.module.name_of(id);
            cx.warn(&format!("the coroutine '{name}' is not lowered, and llc cannot compile it: {reason}"));
        }
    }
    Ok(())
}

fn clean_up_function(cx: &mut FunctionContext<'_>) -> Option<Refusal> {
    let m = cx.module;
    if cx.has_attribute(AttrKind::PresplitCoroutine) {
        return split::refusal(m, cx.id, cx.body);
    }
    if cx.body.mentions(m).all().any(|id| is_coroutine_intrinsic(m, id)) {
        lower_remains(m, cx.body);
    }
    None
}

fn lower_remains(m: &Module, body: &mut Body) {
    use Intrinsic::*;
    for (call, intrinsic) in coroutine_calls(m, body) {
        let value = match (intrinsic, body.operands(call)) {
            (CoroBegin | CoroFree, &[_, _, frame, ..]) | (CoroPrepareRetcon | CoroPrepareAsync, &[_, frame, ..]) => {
                frame
            }
            (CoroAlloc, _) => Value::TRUE,
            (CoroId, _) => m.zero(body.ty(call)),
            (CoroSubfnAddr, &[_, frame, number, ..]) => {
                header::load_entry(&mut body.before(m, call), frame, m.as_u64(number).unwrap_or(0))
            }
            _ => continue,
        };
        // Only unreachable code can be its own operand.
        if value == call { body.discard(m, call) } else { body.replace(call, value) }
    }
}
