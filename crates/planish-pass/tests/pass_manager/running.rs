use std::fmt::Write;
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use planish_analysis::{Analyses, Analysis, CallGraph, Loop, LoopForest};
use planish_ir::{AttrList, Block, Body, Dominators, Global, GlobalId, GlobalKind, Module, Type, Value, Variable};
use planish_pass::{
    CallGraphContext, CallGraphVisitor, FunctionContext, FunctionSweep, LoopSweep, ModuleContext, PassError,
    PassResult, Pipeline, Registry, Runner, SccContext, SccSweep, Step,
};

fn run(text: &str, threads: usize, steps: Vec<Step>) -> Result<String, String> {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
        let mut module = planish_text::read(text.as_bytes()).unwrap();
        Runner::default().run(&Pipeline::new(steps).unwrap(), &mut module).map_err(|error| error.to_string())?;
        Ok(planish_text::module_to_string(&module))
    })
}

fn name(cx: &FunctionContext<'_>) -> String {
    cx.name().into_owned()
}

/// Functions that are large enough to be handed to threads one by one.
fn many_functions(count: usize) -> String {
    let filler = "  add i32 1, 2\n".repeat(600);
    (0..count).map(|index| format!("define void @f{index}() {{\n{filler}  ret void\n}}\n")).collect()
}

const LOOPS: &str = "define void @f(i1 %c) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  br i1 %c, label %inner, label %outer
}";

struct InstCount(usize);

impl Analysis for InstCount {
    fn compute(_: &Module, body: &Body, _: &Analyses) -> InstCount {
        InstCount(body.live_inst_count())
    }
}

#[test]
fn analyses_last_exactly_as_long_as_what_they_saw() {
    let pass = |cx: &mut FunctionContext<'_>| {
        let (tree, count) = (cx.analysis::<Dominators>(), cx.analysis::<InstCount>());
        assert!(Rc::ptr_eq(&count, &cx.analysis()));
        cx.body.before(cx.module, cx.body.terminator(Block::ENTRY)).freeze(Value::TRUE);
        assert_eq!(cx.analysis::<InstCount>().0, count.0 + 1);
        assert!(Rc::ptr_eq(&tree, &cx.analysis()));
        let added = cx.body.split_edge(Block::ENTRY, 0);
        assert!(cx.analysis::<Dominators>().is_reachable(added) && !tree.is_reachable(added));
        Ok(())
    };
    run(LOOPS, 1, vec![Step::function("edit", pass)]).unwrap();
}

struct Hen;
struct Egg;

impl Analysis for Hen {
    fn compute(m: &Module, body: &Body, analyses: &Analyses) -> Hen {
        analyses.get::<Egg>(m, body);
        Hen
    }
}

impl Analysis for Egg {
    fn compute(m: &Module, body: &Body, analyses: &Analyses) -> Egg {
        analyses.get::<Hen>(m, body);
        Egg
    }
}

#[test]
fn a_cycle_of_analyses_is_an_error_that_prints_it() {
    let pass = |cx: &mut FunctionContext<'_>| {
        cx.analysis::<Hen>();
        Ok(())
    };
    let error = run(LOOPS, 1, vec![Step::function("ask", pass)]).unwrap_err().replace("pass_manager::running::", "");
    assert_eq!(error, "pass 'ask' failed on function @f: it panicked: analyses need each other: Hen -> Egg -> Hen");
}

#[test]
fn the_first_failure_in_module_order_is_reported() {
    let pass = |cx: &mut FunctionContext<'_>| if name(cx).ends_with('7') { Err(PassError::new("no")) } else { Ok(()) };
    for threads in [1, 8] {
        let error = run(&many_functions(40), threads, vec![Step::function("picky", pass)]).unwrap_err();
        assert_eq!(error, "pass 'picky' failed on function @f7: no");
    }
}

#[test]
fn requests_are_settled_alike_at_any_thread_count() {
    let pass = |cx: &mut FunctionContext<'_>| {
        let m = cx.module;
        let hook = m.declare_function(
            format!("hook{}", name(cx).len()),
            m.function_type(Type::VOID, &[Type::PTR], false),
            AttrList::EMPTY,
        );
        let text = m.byte_array(name(cx).as_bytes());
        let variable = Variable { initializer: Some(text), ..Variable::default() };
        let label = m.request_global(
            cx.id,
            Global::new(m.symbol("label"), m.constant_type(text), GlobalKind::Variable(variable)),
            None,
        );
        cx.body.before(m, cx.body.terminator(Block::ENTRY)).call(hook, &[label.into()]);
        Ok(())
    };
    let outputs =
        [1, 2, 16].map(|threads| run(&many_functions(40), threads, vec![Step::function("trace", pass)]).unwrap());
    assert!(outputs[0].contains("@label = global [2 x i8] c\"f0\"\n@label.1 = global [2 x i8] c\"f1\"\n"));
    assert!(outputs.iter().all(|output| *output == outputs[0]));
}

type Log = Arc<Mutex<Vec<String>>>;

fn logger(log: &Log, label: &'static str) -> Step {
    let log = log.clone();
    Step::function(label, move |cx: &mut FunctionContext<'_>| {
        log.lock().unwrap().push(format!("{label} {}", name(cx)));
        Ok(())
    })
}

#[test]
fn only_optimisations_skip_optnone_functions_and_on_change_skips_unchanged_ones() {
    let (log, text) = (Log::default(), "define void @a() noinline optnone { ret void } define void @b() { ret void }");
    let edit = |cx: &mut FunctionContext<'_>| {
        cx.body.before(cx.module, cx.body.terminator(Block::ENTRY)).freeze(Value::TRUE);
        Ok(())
    };
    let edit = Step::on_change(Step::function("edit", edit).optimisation(), vec![logger(&log, "changed")]);
    run(text, 1, vec![logger(&log, "any"), edit]).unwrap();
    assert_eq!(*log.lock().unwrap(), ["any a", "any b", "changed b"]);
}

#[test]
fn loop_passes_run_back_to_back_from_the_inside_out() {
    let log = Log::default();
    let step = |label: &'static str| {
        let log = log.clone();
        Step::each_loop(label, move |cx: &mut FunctionContext<'_>, forest: &LoopForest, this: Loop| {
            log.lock().unwrap().push(format!("{label} {}", cx.module.text(cx.body.block_name(forest.header(this)))));
            cx.body.split_edge(Block::ENTRY, 0);
            Ok(())
        })
    };
    run(LOOPS, 1, vec![step("first"), step("second")]).unwrap();
    assert_eq!(*log.lock().unwrap(), ["first inner", "second inner", "first outer", "second outer"]);
}

/// A sweep of any kind, which logs its `begin`, and in `finish` the outputs and the number of SCCs.
struct Census(Log);

macro_rules! census {
    ($kind:ident, $result:ty, $name_in:expr, |$($unit:tt: $unit_type:ty),*| $output:expr) => {
        impl $kind for Census {
            type State = ();
            type Output = String;

            fn begin(&self, _: &mut ModuleContext<'_>) -> PassResult {
                self.0.lock().unwrap().push("begin".into());
                Ok(())
            }

            fn run(&self, _: &(), $($unit: $unit_type),*) -> PassResult<String> {
                Ok($output)
            }

            fn finish(&self, _: (), cx: &mut ModuleContext<'_>, outputs: Vec<$result>) -> PassResult {
                let sccs = CallGraph::new(cx.module).bottom_up(cx.module).groups().count();
                let names = Vec::from_iter(outputs.into_iter().map($name_in));
                self.0.lock().unwrap().push(format!("{} of {sccs}", names.join(" ")));
                Ok(())
            }
        }
    };
}

census!(FunctionSweep, (GlobalId, String), |it| it.1, |cx: &mut FunctionContext<'_>| name(cx));
census!(LoopSweep, (GlobalId, String), |it| it.1, |cx: &mut FunctionContext<'_>, forest: &LoopForest, this: Loop| {
    format!("{}{}", name(cx), forest.depth(this))
});
census!(SccSweep, String, |it| it, |scc: &mut SccContext<'_>| name(&scc.function(0)));

#[test]
fn every_kind_of_sweep_begins_and_finishes_once_before_the_next_pass() {
    let text = format!("define void @g() {{ call void @f(i1 true) ret void }} {LOOPS} {}", LOOPS.replace("@f", "@h"));
    for threads in [1, 8] {
        let log = Log::default();
        let census = || Census(log.clone());
        let sweeps =
            [Step::function_sweep("a", census()), Step::loop_sweep("b", census()), Step::scc_sweep("c", census())];
        run(&text, threads, sweeps.into()).unwrap();
        assert_eq!(*log.lock().unwrap(), ["begin", "g f h of 3", "begin", "f2 f1 h2 h1 of 3", "begin", "f g h of 3"]);
    }
}

/// Logs which callees it sees finished, and then makes each indirect call go to the function in its only argument.
#[derive(Clone)]
struct Watcher(Log);

impl CallGraphVisitor for Watcher {
    fn run(&self, cx: &mut CallGraphContext<'_, '_>) -> PassResult {
        let (m, mut line) = (cx.function.module, name(cx.function));
        for call in
            cx.function.body.all_insts().filter(|&inst| cx.function.body.opcode(inst).is_call()).collect::<Vec<_>>()
        {
            match cx.function.body.direct_callee(m, call) {
                Some(id) if cx.callee(id).is_some() => write!(line, " {}", m.text(m.global(id).name())).unwrap(),
                Some(_) => {}
                None => cx.function.body.set_operand(call, 0, cx.function.body.operand(call, 1)),
            }
        }
        self.0.lock().unwrap().push(line);
        Ok(())
    }
}

#[test]
fn a_function_sees_exactly_its_callees_of_lower_rank() {
    let text = "
        define void @top(ptr %p) { call void @even(ptr %p) call void %p(ptr @late) ret void }
        define void @even(ptr %p) { call void @odd(ptr %p) ret void }
        define void @odd(ptr %p) { call void @even(ptr %p) call void @odd(ptr %p) ret void }
        define void @late(ptr %p) { ret void }";
    for threads in [1, 2, 16].repeat(10) {
        let log = Log::default();
        run(text, threads, vec![Step::devirtualise(3, vec![Step::call_graph("watch", Watcher(log.clone()))])]).unwrap();
        log.lock().unwrap().sort();
        assert_eq!(*log.lock().unwrap(), ["even", "late", "odd even", "top even", "top even late"]);
    }
}

#[test]
fn sccs_are_swept_callees_first_and_facts_outlive_their_pass() {
    let text = "
        define void @top() { call void @even() ret void }
        define void @even() { call void @odd() ret void }
        define void @odd() { call void @even() ret void }";
    let survey = Step::module("survey", |cx| {
        let sizes = cx.sweep_sccs(|scc| Ok(scc.members().len()))?;
        cx.publish(sizes);
        Ok(())
    });
    let read = Step::function("read", |cx| Err(PassError::new(format_args!("{:?}", cx.fact::<Vec<usize>>()))));
    assert_eq!(run(text, 4, vec![survey, read]).unwrap_err(), "pass 'read' failed on function @top: Some([2, 1])");
}

#[test]
fn a_module_pass_runs_function_passes_in_parallel() {
    // Neither of two functions can pass this alone.
    let (arrivals, mut registry) = (Arc::new(AtomicUsize::new(0)), Registry::default());
    registry.add(Step::function("meet", move |_| {
        let start = Instant::now();
        arrivals.fetch_add(1, Ordering::SeqCst);
        while arrivals.load(Ordering::SeqCst) < 2 {
            assert!(start.elapsed() < Duration::from_secs(60), "no other thread has come");
            std::thread::yield_now();
        }
        Ok(())
    }));
    registry.add(Step::module("outer", |cx| cx.run("meet")));
    let (pipeline, mut module) =
        (registry.parse("outer").unwrap(), planish_text::read(many_functions(2).as_bytes()).unwrap());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    pool.install(|| Runner::default().run(&pipeline, &mut module)).unwrap();
}

#[test]
fn a_pipeline_that_keeps_growing_the_module_is_stopped() {
    let double = Step::function("double", |cx| {
        for _ in 0..cx.body.live_inst_count() {
            cx.body.before(cx.module, cx.body.terminator(Block::ENTRY)).freeze(Value::TRUE);
        }
        Ok(())
    });
    let error = run("define void @f() { ret void }", 1, vec![double; 100]).unwrap_err();
    assert!(error.starts_with("pass 'double' failed on function @f: the module keeps growing"), "{error}");
}

#[test]
fn inserted_calls_have_a_location_and_special_lists_grow() {
    let text = r#"
        @llvm.used = appending global [1 x ptr] [ptr @f], section "llvm.metadata"
        define void @f() !dbg !0 { ret void }
        define void @g() { ret void }
        !0 = distinct !DISubprogram(name: "f")"#;
    let instrument = Step::module("instrument", |cx| {
        let g = cx.module.global_named("g").unwrap();
        cx.sweep_functions(|cx| Ok(cx.at_entry().call(g, &[])))?;
        cx.module.add_constructor(g, 7);
        cx.module.add_to_used(&[g]);
        Ok(())
    });
    let output = run(text, 1, vec![instrument]).unwrap();
    for expected in [
        "@llvm.used = appending global [2 x ptr] [ptr @f, ptr @g], section \"llvm.metadata\"",
        "@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 7, ptr @g, ptr null }]",
        "call void @g(), !dbg !1",
        "!1 = !DILocation(line: 0, scope: !0)",
    ] {
        assert!(output.contains(expected), "no {expected} in {output}");
    }
}
