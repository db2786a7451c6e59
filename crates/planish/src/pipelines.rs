//! The standard pipelines.

use std::str::FromStr;

use planish_ipo::Inliner;
use planish_pass::Pipeline;

use crate::registry::single_passes;

/// How hard to optimise, and for what.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[allow(missing_docs)]
pub enum OptLevel {
    O0,
    O1,
    O2,
    O3,
    Os,
    Oz,
}

impl FromStr for OptLevel {
    type Err = String;

    fn from_str(text: &str) -> Result<OptLevel, String> {
        use OptLevel::*;
        let level = [O0, O1, O2, O3, Os, Oz].into_iter().find(|level| format!("{level:?}") == text);
        level.ok_or_else(|| "expected O0, O1, O2, O3, Os or Oz".to_owned())
    }
}

/// What `llc` needs done, and no more.
const MINIMAL: &str = "always-inline, lower-constant-intrinsics";

/// Cleans up after the front end, so that the module passes and the inliner see what the code really does.
const CLEAN_UP: &str = "
    inferattrs,
    function(sroa, lower-expect, instcombine, on-change(jump-threading, sroa, instcombine)),
    globalopt, ipsccp, deadargelim, globaldce";

/// Runs on each function once its calls are inlined, and before it is inlined in turn. Most functions are small and are
/// deleted afterwards, so each clean-up runs only if something has given it work.
const AFTER_INLINING: &str = "sroa, instcombine, on-change(jump-threading, sroa, instcombine, simplifycfg)";
const BEFORE_BEING_INLINED: &str = "
    on-change(clean-memory, sroa, instcombine),
    on-change(loop(loop-rotate, licm), gvn, jump-threading),
    function-attrs";

/// Runs on the functions that are left.
const FINISH: &str = "
    elim-avail-extern, globaldce, globalopt, deadargelim,
    function(
        lower-constant-intrinsics, gvn, on-change(jump-threading, sroa, instcombine), clean-memory, adce,
        loop(loop-rotate, licm), sink,
        simplifycfg<switch-to-lookup;hoist-common-insts>, instcombine, simplifycfg, tailcallelim
    ),
    constmerge, globaldce";

impl OptLevel {
    /// The standard pipeline of this level.
    pub fn pipeline(self) -> Pipeline {
        single_passes().parse(&self.text()).expect("the standard pipelines name only built-in passes")
    }

    fn text(self) -> String {
        let threshold = match self {
            OptLevel::O0 => return MINIMAL.to_owned(),
            OptLevel::O1 | OptLevel::O2 => Inliner::DEFAULT_THRESHOLD,
            OptLevel::O3 => 250,
            OptLevel::Os => 50,
            OptLevel::Oz => 5,
        };
        let inline = format!("devirt<3>(on-change(inline<threshold={threshold}>, {AFTER_INLINING}))");
        format!("{CLEAN_UP}, cgscc({inline}, {BEFORE_BEING_INLINED}), {FINISH}")
    }
}
