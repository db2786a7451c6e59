//! The places in the standard pipelines that other passes can be added at.

use crate::Level;

macro_rules! points {
    ($($(#[$doc:meta])* $point:ident $name:literal $level:ident,)*) => {
        /// A place in the standard pipelines of every level. In pipeline text it is `extensions<NAME>`.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
        pub enum ExtensionPoint {
            $($(#[$doc])* $point,)*
        }

        impl ExtensionPoint {
            /// Every point.
            pub const ALL: &[ExtensionPoint] = &[$(ExtensionPoint::$point),*];

            /// The name, as in `-passes-ep-NAME`.
            pub fn name(self) -> &'static str {
                match self { $(ExtensionPoint::$point => $name,)* }
            }

            /// The largest unit that a pass at this point may work on.
            pub fn level(self) -> Level {
                match self { $(ExtensionPoint::$point => Level::$level,)* }
            }
        }
    };
}

points! {
    /// Before anything else.
    PipelineStart "pipeline-start" Module,
    /// After the first clean-up of every function, before inlining.
    EarlySimplification "pipeline-early-simplification" Module,
    /// After each main run of the simplifier.
    Peephole "peephole" Function,
    /// After rotation and invariant code motion, before a function is inlined.
    LateLoopOptimizations "late-loop-optimizations" Loop,
    /// After all loop passes that run before a function is inlined.
    LoopOptimizerEnd "loop-optimizer-end" Loop,
    /// After the scalar optimisations that run before a function is inlined.
    ScalarOptimizerLate "scalar-optimizer-late" Function,
    /// Last in the walk of the call graph.
    CgsccOptimizerLate "cgscc-optimizer-late" CallGraph,
    /// After inlining and the removal of dead functions.
    OptimizerEarly "optimizer-early" Module,
    /// Before the last loop passes.
    VectorizerStart "vectorizer-start" Function,
    /// After the last loop passes.
    VectorizerEnd "vectorizer-end" Function,
    /// After everything else. A function pass runs here exactly once on each function.
    OptimizerLast "optimizer-last" Module,
    /// In code generation, after the target has prepared the IR.
    PreIsel "pre-isel" Module,
    /// In code generation, just after instruction selection.
    PostIsel "post-isel" Module,
    /// In code generation, after all machine passes.
    PreEmit "pre-emit" Module,
}

impl ExtensionPoint {
    /// Whether the point is in the code generator's pipeline, and not in the optimiser's.
    pub fn is_in_code_generator(self) -> bool {
        self >= ExtensionPoint::PreIsel
    }
}
