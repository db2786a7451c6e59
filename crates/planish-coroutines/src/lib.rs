//! Lowers coroutines of the switched-resume ABI, which is that of C++20.
//!
//! A coroutine comes as one function with suspension points in it, and is optimised as such. It leaves as a *ramp*, which
//! makes a *frame* and runs up to the first suspension, and as *resumers*, which go on from the suspension that the frame
//! names. A handle is the address of a frame.
//!
//! | pass | does |
//! |---|---|
//! | [`lower_early`] | what a handle's users do with it |
//! | [`SplitCoroutines`] | lays out the frame and makes the resumers |
//! | [`elide_frames`] | puts the frame of an inlined ramp on the stack |
//! | [`clean_up`] | lowers the intrinsics that are left |

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod clean_up;
mod contents;
mod early;
mod elide;
mod frame;
mod header;
mod part;
mod prepare;
mod shape;
mod slots;
mod spills;
mod split;

pub use clean_up::clean_up;
pub use early::lower_early;
pub use elide::elide_frames;
use planish_ir::{Body, GlobalId, Inst, Intrinsic, Module};
pub use split::SplitCoroutines;

/// Why a coroutine cannot be split.
type Refusal = &'static str;

fn is_coroutine_intrinsic(m: &Module, id: GlobalId) -> bool {
    m.global(id).intrinsic().is_some_and(|intrinsic| intrinsic.name().starts_with("llvm.coro."))
}

/// Whether a module declares any coroutine intrinsic. If not, these passes have nothing to do.
pub fn has_coroutines(m: &Module) -> bool {
    m.globals().iter().any(|&id| is_coroutine_intrinsic(m, id))
}

/// The calls of coroutine intrinsics in a body.
fn coroutine_calls(m: &Module, body: &Body) -> Vec<(Inst, Intrinsic)> {
    let classify = |inst| {
        let id = body.direct_callee(m, inst).filter(|&id| is_coroutine_intrinsic(m, id))?;
        Some((inst, m.global(id).intrinsic()?))
    };
    body.all_insts().filter_map(classify).collect()
}
