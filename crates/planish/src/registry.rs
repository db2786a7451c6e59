//! The table of built-in passes.

use glob::Pattern;
use planish_ipo::{GlobalWork, Inliner};
use planish_ir::Module;
use planish_loops::{ExitTests, Unrolling, Unswitching};
use planish_pass::{FunctionContext, ModuleContext, PassResult, Registry, Step};
use planish_scalar::lower_constant_intrinsics::lower_constant_intrinsics;
use planish_scalar::{Loads, MemoryWork, cfg, clean_memory, prepare, simplify, tail_calls, utilities};

use crate::inspect;
use crate::pipelines::{OptLevel, Phase};

/// Code that works on one function and cannot fail.
trait FunctionEngine: Fn(&mut FunctionContext<'_>) + Send + Sync + 'static {}
impl<F: Fn(&mut FunctionContext<'_>) + Send + Sync + 'static> FunctionEngine for F {}

/// A function optimisation that cannot fail.
fn function(name: &str, engine: impl FunctionEngine) -> Step {
    Step::function(name, infallible(engine)).optimisation()
}

/// An optimisation of all of a function's loops that cannot fail.
fn loops(name: &str, engine: impl FunctionEngine) -> Step {
    Step::all_loops(name, infallible(engine)).optimisation()
}

/// A module optimisation that cannot fail.
fn module(name: &str, engine: fn(&mut Module)) -> Step {
    Step::module(name, move |cx: &mut ModuleContext<'_>| {
        engine(cx.module);
        Ok(())
    })
    .optimisation()
}

fn infallible(engine: impl FunctionEngine) -> impl Fn(&mut FunctionContext<'_>) -> PassResult {
    move |cx: &mut FunctionContext<'_>| {
        engine(cx);
        Ok(())
    }
}

fn passes() -> Vec<Step> {
    vec![
        crate::verification::verify_step().movable(),
        Step::module("dot-cfg", inspect::dot_cfg).movable(),
        Step::module("dot-callgraph", inspect::dot_call_graph),
        // Scalar.
        function("no-op-function", |_| {}),
        function("instsimplify", |cx| simplify(cx, Loads::Kept)),
        function("instcombine", |cx| simplify(cx, Loads::Redundant)),
        function("instcombine-edited", planish_scalar::simplify_edited),
        function("early-cse", |cx| simplify(cx, Loads::Redundant)),
        function("correlated-propagation", |cx| simplify(cx, Loads::Kept)),
        function("aggressive-instcombine", |cx| simplify(cx, Loads::Redundant)),
        function("vector-combine", |cx| simplify(cx, Loads::Kept)),
        function("constraint-elimination", |cx| simplify(cx, Loads::Kept)),
        function("newgvn", |cx| simplify(cx, Loads::PartlyRedundant)),
        function("gvn", |cx| simplify(cx, Loads::PartlyRedundant)),
        function("memcpyopt", |cx| clean_memory(cx, MemoryWork::Copies)),
        function("dse", |cx| clean_memory(cx, MemoryWork::DeadStores)),
        function("clean-memory", |cx| clean_memory(cx, MemoryWork::All)),
        function("sink", planish_scalar::sink),
        function("bdce", planish_scalar::remove_undemanded_work),
        function("reassociate", planish_scalar::reassociate),
        function("tail-recursion", tail_calls::eliminate_tail_recursion),
        function("tailcallelim", |cx| {
            tail_calls::eliminate_tail_recursion(cx);
            tail_calls::mark_tail_calls(cx);
        }),
        function("infer-alignment", prepare::infer_alignment),
        function("div-rem-pairs", prepare::pair_divisions),
        function("drop-unnecessary-assumes", prepare::drop_assumptions),
        function("merge-fills", planish_scalar::merge_fills),
        // Control flow.
        function("sroa", planish_scalar::sroa::sroa),
        function("mem2reg", planish_scalar::sroa::mem2reg),
        function("jump-threading", cfg::jump_threading),
        function("dce", planish_scalar::dead_code::dce),
        function("adce", planish_scalar::adce),
        function("lower-expect", planish_scalar::lower_expect::lower_expect),
        Step::function("lower-constant-intrinsics", infallible(lower_constant_intrinsics)),
        function("unreachableblockelim", |cx| _ = cx.body.delete_unreachable_blocks(cx.module)),
        // Utilities.
        Step::function("break-crit-edges", infallible(utilities::break_critical_edges)),
        Step::function("lower-switch", infallible(utilities::lower_switches)),
        Step::function("reg2mem", infallible(utilities::demote_to_memory)),
        Step::function("mergereturn", infallible(utilities::merge_returns)),
        Step::function("instnamer", infallible(utilities::name_everything)),
        // Loops.
        function("loop-simplify", planish_loops::canonicalise_loops),
        function("lcssa", planish_loops::close_loops),
        loops("loop-rotate", planish_loops::rotate_loops),
        loops("loop-load-elim", planish_loops::carry_loaded_values),
        loops("licm", planish_loops::hoist_invariants),
        loops("loop-idiom", planish_loops::replace_idioms),
        loops("loop-deletion", planish_loops::delete_loops),
        // For GPUs.
        Step::module("nvvm-intr-range", planish_gpu::bound_special_registers).optimisation().movable(),
        Step::module("nvvm-to-generic", planish_gpu::use_generic_forms).optimisation(),
        Step::function("alloca-hoisting", infallible(planish_gpu::hoist_allocas)),
        function("nvptx-lower-args", planish_gpu::mark_global_arguments),
        function("infer-address-spaces", planish_gpu::infer_address_spaces),
        function("separate-const-offset-from-gep", planish_gpu::share_addresses),
        function("nvptx-tag-invariant-loads", planish_gpu::tag_invariant_loads),
        function("nvptx-keep-loops-rolled", planish_gpu::keep_loops_rolled),
        function("load-store-vectorizer", planish_gpu::vectorise_accesses),
        Step::function("nvptx-lower-aggr-copies", infallible(planish_gpu::lower_copies)),
        Step::function("nvptx-split-bb-at-barrier", infallible(planish_gpu::split_at_barriers)),
        function("loop-vectorize", planish_vectorize::vectorise_loops),
        function("slp-vectorizer", planish_vectorize::vectorise_straight_code),
        // Interprocedural.
        module("declare-methods", planish_compat::declare_methods),
        module("inferattrs", planish_ipo::annotate_library_functions),
        Step::call_graph("always-inline", Inliner { threshold: None }),
        Step::call_graph("function-attrs", planish_ipo::InferAttributes).optimisation(),
        function("prune-scopes", planish_ipo::prune_scopes),
        module("elim-avail-extern", planish_ipo::drop_available_externally),
        function("sccp", planish_ipo::propagate_constants),
        Step::module("rpo-function-attrs", planish_ipo::infer_across_functions).optimisation(),
        Step::module("deadargelim", planish_ipo::remove_dead_arguments).optimisation(),
        Step::module("mark-unescaped", planish_ipo::mark_unescaped_variables).optimisation(),
        Step::module("forget-unescaped", |cx: &mut ModuleContext<'_>| {
            planish_ipo::forget_unescaped_variables(cx.module);
            Ok(())
        }),
        module("constmerge", planish_ipo::merge_constants),
        module("globaldce", planish_ipo::remove_dead_globals),
        module("strip-dead-prototypes", planish_ipo::remove_unused_declarations),
        // Coroutines.
        Step::module("coro-early", planish_coroutines::lower_early),
        Step::call_graph("coro-split", planish_coroutines::SplitCoroutines),
        function("coro-elide", planish_coroutines::elide_frames),
        Step::module("coro-cleanup", planish_coroutines::clean_up),
    ]
}

/// The loop passes that take parameters.
fn add_loop_passes(registry: &mut Registry) {
    registry.add_with("indvars", |parameters| {
        let tests = if parameters.rest().contains(&"no-lftr") { ExitTests::Kept } else { ExitTests::Equalities };
        Ok(loops("indvars", move |cx| planish_loops::simplify_counters(cx, tests)))
    });
    registry.add_with("simple-loop-unswitch", |parameters| {
        let which = if parameters.rest().contains(&"nontrivial") { Unswitching::All } else { Unswitching::Trivial };
        Ok(loops("simple-loop-unswitch", move |cx| planish_loops::unswitch_loops(cx, which)))
    });
    registry.add_with("loop-unroll-full", |parameters| {
        let options = Unrolling::FULL.with(parameters);
        Ok(loops("loop-unroll-full", move |cx| planish_loops::unroll_loops(cx, options)))
    });
    registry.add_with("loop-unroll", |parameters| {
        let options = Unrolling::ALL.with(parameters);
        Ok(function("loop-unroll", move |cx| planish_loops::unroll_loops(cx, options)))
    });
}

const STANDARD_PIPELINES: [(&str, Phase); 5] = [
    ("default", Phase::Whole),
    ("thinlto-pre-link", Phase::PreLink),
    ("lto-pre-link", Phase::PreLink),
    ("thinlto", Phase::PostLink),
    ("lto", Phase::PostLink),
];

/// The passes of LLVM's standard pipelines that planish lacks. They optimise, or serve features that it lacks too, such
/// as profiles and control-flow integrity.
const ABSENT: &str = "
    alignment-from-assumptions alloc-token annotation-remarks annotation2metadata called-value-propagation
    callsite-splitting canonicalize-aliases cg-profile chr coro-annotation-elide cross-dso-cfi expand-variadics
    extra-simple-loop-unswitch-passes extra-vector-passes float2int forceattrs globalsplit inject-tli-mappings
    kernel-info libcalls-shrinkwrap loop-distribute loop-instsimplify loop-simplifycfg loop-sink lowertypetests
    memprof-remove-attributes mldst-motion move-auto-init name-anon-globals norecurse-lto-inference openmp-opt
    openmp-opt-cgscc pgo-icall-prom recompute-globalsaa rel-lookup-table-converter simplify-type-tests
    speculative-execution transform-warning wholeprogramdevirt";

/// The built-in passes, and the standard pipelines as `default<O2>` and so on.
///
/// LLVM's parameters for its passes tune its own implementations. They are accepted so that its pipelines can be
/// pasted.
pub fn registry() -> Registry {
    let mut registry = Registry::default();
    for step in passes() {
        let name = step.name().to_owned();
        registry.add_with(&name, move |parameters| {
            parameters.rest();
            Ok(step.clone())
        });
    }
    registry.add_with("simplifycfg", |parameters| {
        let options = cfg::Options::from_parameters(&parameters.rest().join(";"));
        Ok(function("simplifycfg", move |cx| cfg::clean_up(cx, options)))
    });
    add_loop_passes(&mut registry);
    add_inliner(&mut registry, None);
    registry.add_with("nvvm-reflect", |parameters| {
        let reflect = planish_gpu::Reflect::from_parameters(parameters)?;
        Ok(Step::module("nvvm-reflect", move |cx: &mut ModuleContext<'_>| reflect.run(cx)).movable())
    });
    planish_codegen::register(&mut registry);
    planish_instrument::register(&mut registry);
    add_module_passes(&mut registry);
    registry.add_with("print", |parameters| inspect::print(parameters).map(Step::movable));
    for (name, phase) in STANDARD_PIPELINES {
        let level = |parameters: Vec<&str>| parameters.join(";").parse::<OptLevel>();
        registry.add_pipeline(name, move |parameters| Ok(level(parameters.rest())?.pipeline_for(phase)));
    }
    ABSENT.split_whitespace().for_each(|name| registry.add_absent(name));
    registry
}

/// The module passes that have parameters.
fn add_module_passes(registry: &mut Registry) {
    type Engine = fn(&mut ModuleContext<'_>, Option<&str>) -> PassResult;
    let rewriters: [(_, Engine, _); 2] = [
        ("ipsccp", planish_ipo::propagate_across_functions, "instcombine, simplifycfg"),
        ("argpromotion", planish_ipo::promote_arguments, "sroa, instcombine"),
    ];
    for (name, engine, passes) in rewriters {
        registry.add_with(name, move |parameters| {
            let clean_up = parameters.rest().contains(&"clean-up").then_some(passes);
            Ok(Step::module(name, move |cx: &mut ModuleContext<'_>| engine(cx, clean_up)).optimisation().movable())
        });
    }
    registry.add_with("globalopt", |parameters| {
        let work = if parameters.switch("data-only") == Some(true) { GlobalWork::Data } else { GlobalWork::All };
        let pass = move |cx: &mut ModuleContext<'_>| planish_ipo::optimise_globals(cx, work);
        Ok(Step::module("globalopt", pass).optimisation())
    });
    registry.add_with("lower-coroutines", |parameters| {
        let passes = parameters.rest().join(";").parse::<OptLevel>()?.coroutine_pipeline();
        Ok(Step::module("lower-coroutines", move |cx: &mut ModuleContext<'_>| {
            if planish_coroutines::has_coroutines(cx.module) { cx.run(&passes) } else { Ok(()) }
        }))
    });
    add_internalize(registry, Vec::new());
}

/// Adds `inline`. A `forced` threshold overrides the parameter, and shows in the name.
pub(crate) fn add_inliner(registry: &mut Registry, forced: Option<i32>) {
    registry.add_with("inline", move |parameters| {
        let asked = parameters.value("threshold")?.unwrap_or(Inliner::DEFAULT_THRESHOLD);
        Ok(match forced {
            _ if parameters.switch("only-mandatory") == Some(true) => {
                Step::call_graph("inline", Inliner { threshold: None })
            }
            Some(cost) => Step::call_graph(&format!("inline<threshold={cost}>"), Inliner { threshold: forced }),
            None => Step::call_graph("inline", Inliner { threshold: Some(asked) }),
        })
    });
}

/// Adds `internalize`, which keeps visible the names that these patterns or its `preserve-gv` parameters match.
pub(crate) fn add_internalize(registry: &mut Registry, public: Vec<Pattern>) {
    registry.add_with("internalize", move |parameters| {
        let mut public = public.clone();
        for item in parameters.rest() {
            let name = item.strip_prefix("preserve-gv=").ok_or_else(|| format!("it has no parameter '{item}'"))?;
            public.push(Pattern::new(name).map_err(|error| format!("{name}: {error}"))?);
        }
        Ok(Step::module("internalize", move |cx: &mut ModuleContext<'_>| {
            planish_link::internalize(cx.module, |name| public.iter().any(|pattern| pattern.matches(name)));
            Ok(())
        }))
    });
}
