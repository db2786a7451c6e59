//! The standard pipelines.

use std::str::FromStr;

use planish_ipo::Inliner;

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

/// What `llc` needs done and no more, with every extension point.
const MINIMAL: &str = "
    extensions<pipeline-start>, extensions<pipeline-early-simplification>,
    cgscc(always-inline, extensions<cgscc-optimizer-late>),
    function(
        extensions<peephole>, loop(extensions<late-loop-optimizations>, extensions<loop-optimizer-end>),
        extensions<scalar-optimizer-late>
    ),
    extensions<optimizer-early>,
    function(lower-constant-intrinsics, extensions<vectorizer-start>, extensions<vectorizer-end>),
    extensions<optimizer-last>";

/// Cleans up after the front end, so that the module passes and the inliner see what the code really does.
const CLEAN_UP: &str = "
    extensions<pipeline-start>, inferattrs,
    function(sroa, lower-expect, instcombine, on-change(jump-threading, sroa, instcombine), extensions<peephole>),
    extensions<pipeline-early-simplification>,
    globalopt, ipsccp, deadargelim, globaldce";

/// These two run on each function once its calls are inlined, and before it is inlined in turn. Most functions are small
/// and are deleted afterwards, so each clean-up runs only if something has given it work.
const AFTER_INLINING: &str = "sroa, instcombine, on-change(jump-threading, sroa, instcombine, simplifycfg)";
const BEFORE_BEING_INLINED: &str = "
    on-change(clean-memory, sroa, instcombine), extensions<peephole>,
    on-change(
        loop(loop-rotate, licm, extensions<late-loop-optimizations>, extensions<loop-optimizer-end>),
        gvn, jump-threading
    ),
    extensions<scalar-optimizer-late>, function-attrs, extensions<cgscc-optimizer-late>";

/// Runs on the functions that are left.
const FINISH: &str = "
    elim-avail-extern, globaldce, globalopt, deadargelim, extensions<optimizer-early>,
    function(
        lower-constant-intrinsics, gvn, on-change(jump-threading, sroa, instcombine), clean-memory, adce,
        extensions<vectorizer-start>, loop(loop-rotate, licm), extensions<vectorizer-end>, merge-fills, sink,
        simplifycfg<switch-to-lookup;hoist-common-insts>, instcombine, extensions<peephole>, simplifycfg, tailcallelim
    ),
    constmerge, globaldce, extensions<optimizer-last>";

impl OptLevel {
    /// The standard pipeline of this level, as text. `default<O2>` and so on stand for it.
    pub fn pipeline(self) -> String {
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
