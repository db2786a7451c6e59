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
    extensions<pipeline-start>, function(ee-instrument), extensions<pipeline-early-simplification>,
    coro-early, cgscc(always-inline, extensions<cgscc-optimizer-late>), lower-coroutines<O0>,
    function(
        extensions<peephole>, loop(extensions<late-loop-optimizations>, extensions<loop-optimizer-end>),
        extensions<scalar-optimizer-late>
    ),
    extensions<optimizer-early>,
    function(lower-constant-intrinsics, extensions<vectorizer-start>, extensions<vectorizer-end>),
    extensions<optimizer-last>";

/// Where in a build a pipeline runs.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Phase {
    /// The output goes to the code generator, and nothing has optimised the input.
    Whole,
    /// The output will be optimised again once it is linked, so nothing is done that hides what the code means.
    PreLink,
    /// The input is linked from the outputs of `PreLink`, and has been instrumented there.
    PostLink,
}

/// Builds the text of a pipeline that optimises.
#[derive(Clone, Copy)]
struct Recipe {
    level: OptLevel,
    phase: Phase,
}

fn when(condition: bool, passes: &str) -> &str {
    if condition { passes } else { NOTHING }
}

const NOTHING: &str = "function()";

impl Recipe {
    /// Passes that must not run on the same code before and after linking.
    fn once(self, passes: &str) -> &str {
        when(self.phase != Phase::PostLink, passes)
    }

    /// Cleans up after the front end, so that the module passes and the inliner see what the code really does.
    fn clean_up(self) -> String {
        let start = self.once("extensions<pipeline-start>");
        let early = self.once("extensions<pipeline-early-simplification>");
        format!(
            "{start}, nvvm-reflect, nvvm-intr-range, declare-methods, inferattrs, coro-early,
            function(
                ee-instrument, sroa, lower-expect, instcombine, on-change(jump-threading, sroa, instcombine-edited),
                extensions<peephole>
            ),
            {early}, globalopt<data-only>, ipsccp<clean-up>, deadargelim, globaldce"
        )
    }

    /// Inlines into each function, and simplifies it before it is inlined in turn. Most functions are small and are
    /// deleted afterwards, so each clean-up runs only if something has given it work.
    fn bottom_up(self) -> String {
        let inline = self.inlining();
        let (rotate, unswitch, unrolling) = (self.rotation(), self.unswitching(), self.unrolling());
        format!(
            "cgscc(
                devirt<3>({inline}),
                on-change(clean-memory, sroa, instcombine-edited), extensions<peephole>,
                on-change(tail-recursion, instcombine, simplifycfg),
                on-change(
                    function(
                        loop(
                            {rotate}, licm, {unswitch}, indvars<no-lftr>, loop-idiom,
                            extensions<late-loop-optimizations>, loop-deletion
                        ),
                        on-change(loop(loop-unroll-full<{unrolling};no-peeling>), instcombine-edited, simplifycfg, sroa),
                        loop(extensions<loop-optimizer-end>)
                    ),
                    gvn, jump-threading
                ),
                extensions<scalar-optimizer-late>, function-attrs, extensions<cgscc-optimizer-late>
            )"
        )
    }

    fn inlining(self) -> String {
        let threshold = match self.level {
            OptLevel::O3 => 250,
            OptLevel::Os => 50,
            OptLevel::Oz => 5,
            _ => Inliner::DEFAULT_THRESHOLD,
        };
        format!(
            "on-change(
                inline<threshold={threshold}>,
                sroa, instcombine, on-change(jump-threading, sroa, instcombine-edited, simplifycfg)
            )"
        )
    }

    /// Rotation copies a loop's test.
    fn rotation(self) -> &'static str {
        if self.level == OptLevel::Oz { "loop()" } else { "loop-rotate" }
    }

    fn vectorisation(self) -> &'static str {
        let passes = "on-change(loop-vectorize, instcombine-edited, simplifycfg, loop(licm)),
            on-change(slp-vectorizer, instcombine-edited, loop(licm))";
        when(!matches!(self.level, OptLevel::O1 | OptLevel::Oz), passes)
    }

    fn unswitching(self) -> &'static str {
        if self.level == OptLevel::O3 { "simple-loop-unswitch<nontrivial>" } else { "simple-loop-unswitch" }
    }

    /// The parameter that says how much is unrolled.
    fn unrolling(self) -> &'static str {
        match self.level {
            OptLevel::O2 => "O2",
            OptLevel::O3 => "O3",
            OptLevel::O1 | OptLevel::O0 => "O1",
            OptLevel::Os | OptLevel::Oz => "optsize",
        }
    }

    /// Runs on the functions that are left.
    fn finish(self) -> String {
        let (early, last) = (self.once("extensions<optimizer-early>"), self.once("extensions<optimizer-last>"));
        let coroutines = format!("lower-coroutines<{:?}>", self.level);
        if self.phase == Phase::PreLink {
            return format!("globaldce, {coroutines}, globalopt<data-only>, deadargelim, {early}, {last}");
        }
        let (rotate, vectorise, unrolling) = (self.rotation(), self.vectorisation(), self.unrolling());
        let promote = when(self.level == OptLevel::O3, "argpromotion<clean-up>");
        format!(
            "elim-avail-extern, globaldce, {coroutines}, nvvm-intr-range, nvvm-to-generic, rpo-function-attrs,
            globalopt, deadargelim, {promote}, {early},
            unless-extended<vectorizer-start;vectorizer-end;peephole>(mark-unescaped),
            function(
                lower-constant-intrinsics, bdce, gvn, on-change(jump-threading, sroa, instcombine-edited), clean-memory, adce,
                extensions<vectorizer-start>, loop({rotate}, licm, indvars),
                on-change(
                    loop(simple-loop-unswitch, loop-idiom, loop-deletion, loop-unroll-full<{unrolling}>),
                    instcombine-edited, simplifycfg<hoist-common-insts>, on-change(sroa, instcombine-edited)
                ),
                {vectorise}, extensions<vectorizer-end>,
                on-change(loop-load-elim, dce), on-change(reassociate, loop(licm)),
                on-change(loop-unroll<{unrolling};no-peeling>, instcombine-edited, loop(licm)),
                merge-fills, prune-scopes, drop-unnecessary-assumes, sink,
                simplifycfg<switch-to-lookup;hoist-common-insts>, instcombine-edited, extensions<peephole>, simplifycfg,
                infer-alignment, div-rem-pairs, tailcallelim
            ),
            forget-unescaped, constmerge, globaldce, {last}"
        )
    }
}

impl OptLevel {
    /// The standard pipeline of this level, as text. `default<O2>` and so on stand for it.
    pub fn pipeline(self) -> String {
        self.pipeline_for(Phase::Whole)
    }

    /// What a module with coroutines goes through once their bodies are optimised. Ramps and resumers can only now be
    /// inlined, and have their calls inlined.
    pub(crate) fn coroutine_pipeline(self) -> String {
        if self == OptLevel::O0 {
            return "cgscc(coro-split), coro-cleanup, globaldce".to_owned();
        }
        let inline = Recipe { level: self, phase: Phase::Whole }.inlining();
        format!(
            "cgscc(coro-split),
            cgscc(
                sroa, instcombine, simplifycfg, devirt<3>({inline}, on-change(coro-elide, instcombine, simplifycfg)),
                on-change(clean-memory, sroa, instcombine-edited), function-attrs
            ),
            coro-cleanup, globaldce"
        )
    }

    pub(crate) fn pipeline_for(self, phase: Phase) -> String {
        let recipe = Recipe { level: self, phase };
        match (self, phase) {
            (OptLevel::O0, Phase::PostLink) => String::new(),
            (OptLevel::O0, _) => MINIMAL.to_owned(),
            _ => [recipe.clean_up(), recipe.bottom_up(), recipe.finish()].join(", "),
        }
    }
}
