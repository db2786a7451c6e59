//! Running a pipeline on a module, on the current rayon pool.

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};
use std::time::{Duration, Instant};

use planish_ir::{Body, Module};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::guard::guard;
use crate::pipeline::Named;
use crate::scratch::Scratch;
use crate::{
    Chaos, Event, FunctionContext, Level, ModuleContext, Observer, Outcome, PassError, PassResult, Pipeline, Progress,
    Registry, Step, Unit,
};

/// A pipeline is stopped when the module has this many times the instructions and globals that it began with, and
/// `GROWTH_ALLOWANCE` more.
const GROWTH_FACTOR: usize = 100;
const GROWTH_ALLOWANCE: usize = 1_000_000;

/// It takes this many glances at a function to be worth waking another thread.
pub(crate) const SMALL_JOBS: usize = 512;

/// Runs pipelines, and tells observers of each pass.
#[derive(Default)]
pub struct Runner<'a> {
    observers: Vec<&'a dyn Observer>,
    progress: Option<&'a Progress>,
    warn: Option<Warn<'a>>,
    facts: Vec<Arc<dyn Any + Send + Sync>>,
    chaos: Option<&'a Chaos>,
}

type Warn<'a> = &'a (dyn Fn(&str) + Sync);

impl<'a> Runner<'a> {
    /// Adds an observer.
    pub fn observe(&mut self, observer: &'a dyn Observer) {
        self.observers.push(observer);
    }

    /// Has `progress` follow each run.
    pub fn track(&mut self, progress: &'a Progress) {
        self.progress = Some(progress);
    }

    /// Has `warn` told of each warning that a pass gives.
    pub fn on_warning(&mut self, warn: &'a (dyn Fn(&str) + Sync)) {
        self.warn = Some(warn);
    }

    /// Makes a fact available to every pass, as if one had published it.
    pub fn provide<T: Any + Send + Sync>(&mut self, fact: Arc<T>) {
        self.facts.push(fact);
    }

    /// Lets `chaos` choose the order of tasks, and perturb ids before each sweep.
    pub fn disturb(&mut self, chaos: &'a Chaos) {
        self.chaos = Some(chaos);
    }

    /// Runs a pipeline. If several functions fail, the error is the same one at any number of threads.
    pub fn run(&self, pipeline: &Pipeline, module: &mut Module) -> PassResult {
        let run = Run {
            observers: &self.observers,
            threads: if self.observers.iter().any(|it| it.needs_order()) { 1 } else { rayon::current_num_threads() },
            progress: self.progress,
            warn: self.warn,
            chaos: self.chaos,
            run_on_module: |cx, text| guard(|| cx.run_text(text)),
            run_on_function: |cx, text| guard(|| cx.run_text(text)),
            registry: &pipeline.registry,
            size_limit: GROWTH_FACTOR * size_of_module(module) + GROWTH_ALLOWANCE,
            parsed: Default::default(),
            facts: RwLock::new(self.facts.clone()),
            idle_scratch: Mutex::default(),
        };
        let mut cx = ModuleContext::new(&run, module);
        pipeline.steps.iter().enumerate().try_for_each(|(stage, step)| {
            self.progress.inspect(|progress| progress.begin_stage(stage));
            cx.run_steps(std::slice::from_ref(step))
        })
    }
}

/// What lasts for one run of a pipeline on a module.
pub(crate) struct Run<'a> {
    pub observers: &'a [&'a dyn Observer],
    pub threads: usize,
    pub progress: Option<&'a Progress>,
    pub warn: Option<Warn<'a>>,
    pub chaos: Option<&'a Chaos>,
    /// Nested runs go through these, so that a plugin's are made by its host's code, on its host's threads.
    pub run_on_module: fn(&mut ModuleContext<'_>, &str) -> PassResult,
    pub run_on_function: fn(&mut FunctionContext<'_>, &str) -> PassResult,
    registry: &'a Registry,
    size_limit: usize,
    /// For modules and for functions.
    parsed: [RwLock<ParsedPipelines>; 2],
    facts: RwLock<Vec<Arc<dyn Any + Send + Sync>>>,
    idle_scratch: Mutex<Vec<Scratch>>,
}

type ParsedPipelines = FxHashMap<String, Arc<[Step]>>;

/// The passes that are running, the outermost first, and whether each is an optimisation. It is kept only for observers.
pub(crate) type Trail = Vec<(Arc<str>, bool)>;

/// A context that passes run in.
pub(crate) trait Supervised {
    fn unit(&mut self) -> Unit<'_>;
    fn trail(&mut self) -> &mut Trail;
    /// The body, if the unit is a function.
    fn body(&self) -> Option<&Body>;
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Run<'_> {
    /// To be called before the bodies are taken from the module.
    pub fn begin_sweep(&self, m: &Module) {
        self.observers.iter().for_each(|observer| observer.before_sweep(m));
        self.chaos.inspect(|chaos| chaos.perturb_ids(m));
        self.progress.inspect(|progress| progress.begin_sweep(m.defined_functions().count()));
    }

    pub fn end_sweep(&self, longest_chain: Duration) {
        self.observers.iter().for_each(|observer| observer.after_sweep(longest_chain));
    }

    /// Runs one pass, and names it in any error.
    #[inline]
    pub fn supervise<P: ?Sized, C: Supervised>(
        &self,
        pass: &Named<P>,
        cx: &mut C,
        run: impl FnOnce(&mut C) -> PassResult,
    ) -> PassResult {
        let bounded = |cx: &mut C| {
            run(cx)?;
            cx.body().map_or(Ok(()), |body| self.check_size(body.live_inst_count()))
        };
        let result = if self.observers.is_empty() { bounded(cx) } else { self.observed(pass, cx, bounded) };
        result.map_err(|error| {
            let error = error.blame(&pass.name);
            self.observers.iter().for_each(|observer| observer.pass_failed(&pass.name, &error));
            error
        })
    }

    fn observed<P: ?Sized, C: Supervised>(
        &self,
        pass: &Named<P>,
        cx: &mut C,
        run: impl FnOnce(&mut C) -> PassResult,
    ) -> PassResult {
        let (depth, is_optimisation, version) = (cx.trail().len(), pass.is_optimisation, cx.body().map(Body::version));
        let event = Event { pass: &pass.name, is_optimisation, depth, unit: cx.unit() };
        if is_optimisation && !self.allows(event) {
            return Ok(());
        }
        self.observers.iter().for_each(|observer| observer.before_pass(event));
        cx.trail().push((pass.name.clone(), is_optimisation));
        let start = Instant::now();
        let (result, elapsed) = (run(cx), start.elapsed());
        cx.trail().truncate(depth);
        result?;
        let outcome = Outcome { elapsed, has_changed: cx.body().map(|body| Some(body.version()) != version) };
        let event = Event { pass: &pass.name, is_optimisation, depth, unit: cx.unit() };
        self.observers.iter().try_for_each(|observer| observer.after_pass(event, outcome))
    }

    /// Asks every observer, as they may be counting.
    pub fn allows(&self, event: Event<'_>) -> bool {
        self.observers.iter().filter(|observer| !observer.allows(event)).count() == 0
    }

    #[inline]
    pub fn check_size(&self, size: usize) -> PassResult {
        if size <= self.size_limit {
            return Ok(());
        }
        Err(PassError::new(format_args!(
            "the module keeps growing: it has passed {} instructions and globals, which is {GROWTH_FACTOR} times its \
             first size and {GROWTH_ALLOWANCE} more",
            self.size_limit
        )))
    }

    /// The steps that pipeline text gives for a module or for a function. Each text is parsed once.
    pub fn parse(&self, text: &str, level: Level) -> PassResult<Arc<[Step]>> {
        let parsed = &self.parsed[usize::from(level != Level::Module)];
        let known = parsed.read().unwrap_or_else(PoisonError::into_inner).get(text).cloned();
        known.map(Ok).unwrap_or_else(|| {
            let steps: Arc<[Step]> = self.registry.parse_at(text, level).map_err(PassError::new)?.into();
            parsed.write().unwrap_or_else(PoisonError::into_inner).insert(text.to_owned(), steps.clone());
            Ok(steps)
        })
    }

    pub fn publish(&self, fact: Arc<dyn Any + Send + Sync>) {
        self.facts.write().unwrap_or_else(PoisonError::into_inner).push(fact);
    }

    pub fn fact<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        let facts = self.facts.read().unwrap_or_else(PoisonError::into_inner);
        facts.iter().rfind(|fact| fact.is::<T>())?.clone().downcast().ok()
    }

    pub fn count(&self, trail: &Trail, counter: &str, amount: u64) {
        if let Some((pass, _)) = trail.last() {
            self.observers.iter().for_each(|observer| observer.count(pass, counter, amount));
        }
    }

    pub fn with_scratch<R>(&self, work: impl FnOnce(&mut Scratch) -> R) -> R {
        let mut scratch = lock(&self.idle_scratch).pop().unwrap_or_default();
        let result = work(&mut scratch);
        lock(&self.idle_scratch).push(scratch);
        result
    }
}

pub(crate) fn size_of_module(m: &Module) -> usize {
    m.globals().par_iter().with_min_len(SMALL_JOBS).map(|&id| 1 + m.body(id).map_or(0, Body::live_inst_count)).sum()
}

/// Leaves an edited body fit to be written or copied, and not much larger than it need be.
pub(crate) fn tidy(m: &Module, body: &mut Body) {
    let dead = body.inst_count() - body.arguments().len() - body.live_inst_count();
    if dead > body.live_inst_count() / 2 {
        body.compact(m)
    } else {
        body.settle_records(m)
    }
    body.remember_mentions(m);
}
