//! How costly a callee may be at one call.

use planish_analysis::FunctionView;
use planish_ir::{AttrKind, AttrKinds, Body, Inst, Opcode, Position};

use super::callee::Callee;
use super::{Inliner, Site, Walk};

/// The threshold for a callee marked `inlinehint` or `hot`, unless the general one is higher.
pub const HINTED_THRESHOLD: i32 = 325;
/// The threshold for a call in nested loops, if the general one is above the default.
const HOT_THRESHOLD: i32 = 525;
/// The threshold for a call that hardly ever runs.
pub const COLD_THRESHOLD: i32 = 45;
const OPTSIZE_THRESHOLD: i32 = 50;
const MINSIZE_THRESHOLD: i32 = 5;
/// On a GPU, a call passes its arguments through memory and hides the address spaces of pointers.
const GPU_CALL_FACTOR: i32 = 11;
/// What is allowed on top for the only call of a local function, which is then deleted.
const ONLY_CALL_BONUS: i32 = 15_000;
/// There is no bonus for a callee whose code has been copied more often than this on average: along a chain of calls, the
/// same ever longer body would be copied and simplified at every link.
const MAX_COPIES: usize = 12;
/// A caller of more instructions takes only callees that do not make it grow.
const LARGE_CALLER_INSTS: usize = 30_000;

impl Walk {
    pub(super) fn threshold_for(
        &self,
        caller: FunctionView<'_>,
        site: Site,
        callee: Callee<'_>,
        kinds: AttrKinds,
    ) -> Option<i32> {
        let (general, body, own) = (self.threshold?, caller.body, caller.kinds(Position::Function));
        if body.live_inst_count() > LARGE_CALLER_INSTS || precedes_unreachable(body, site.call) {
            return Some(0);
        }
        if site.frequency.is_cold() || kinds.has(AttrKind::Cold) {
            return Some(general.min(if own.has(AttrKind::MinSize) { MINSIZE_THRESHOLD } else { COLD_THRESHOLD }));
        }
        let threshold = if own.has(AttrKind::MinSize) {
            general.min(MINSIZE_THRESHOLD)
        } else if general > Inliner::DEFAULT_THRESHOLD && site.frequency.is_hot() && !own.has(AttrKind::OptimizeForSize)
        {
            general.max(HOT_THRESHOLD)
        } else if kinds.has_any(AttrKinds::of(&[AttrKind::InlineHint, AttrKind::Hot])) {
            general.max(HINTED_THRESHOLD)
        } else if own.has(AttrKind::OptimizeForSize) {
            general.min(OPTSIZE_THRESHOLD)
        } else {
            general
        };
        let threshold = threshold.saturating_mul(if caller.module.target().is_gpu() { GPU_CALL_FACTOR } else { 1 });
        let is_only_call = site.depth == 0
            && self.only_callers[callee.id] == Some(caller.id)
            && self.copied_into(callee) <= MAX_COPIES * callee.body().live_inst_count();
        Some(threshold.saturating_add(if is_only_call { ONLY_CALL_BONUS } else { 0 }))
    }
}

/// Whether a call is on the way to a failure, where growth buys nothing.
fn precedes_unreachable(body: &Body, call: Inst) -> bool {
    let home = body.block_of(call);
    let block = if body.opcode(call) == Opcode::Invoke { body.successor(home, 0) } else { home };
    body.opcode(body.terminator(block)) == Opcode::Unreachable
}
