//! Running a pipeline on a module, on the current rayon pool.

use std::any::Any;
use std::cmp::Reverse;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use planish_ir::{Body, GlobalId, Module};
use rayon::prelude::*;

use crate::pipeline::Action;
use crate::scratch::Scratch;
use crate::{FunctionContext, Level, ModuleContext, Observer, PassError, PassResult, Pipeline, Unit, bottom_up};

/// A thread takes small functions from the queue until they add up to this many instructions.
const BATCH_INSTS: usize = 512;

/// Runs pipelines, and tells observers of each pass.
#[derive(Default)]
pub struct Runner<'a> {
    observers: Vec<&'a dyn Observer>,
    idle_scratch: Mutex<Vec<Scratch>>,
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Runner<'a> {
    /// Adds an observer.
    pub fn observe(&mut self, observer: &'a dyn Observer) {
        self.observers.push(observer);
    }

    /// Runs a pipeline. If several functions fail, the error is the same one at any number of threads.
    pub fn run(&self, pipeline: &Pipeline, module: &mut Module) -> PassResult {
        // Scratch memory may hold what was learned of this module, so no other run shares it.
        Runner { observers: self.observers.clone(), idle_scratch: Mutex::default() }.run_steps(pipeline, module)
    }

    pub(crate) fn run_steps(&self, pipeline: &Pipeline, module: &mut Module) -> PassResult {
        pipeline.steps.iter().try_for_each(|step| match &step.0 {
            Action::Module(named) => {
                let run = |cx: &mut ModuleContext<'_>| named.pass.run(cx).map(|()| cx.module.settle_requests());
                self.supervise(&named.name, &mut ModuleContext { module, runner: self }, run, |cx| {
                    Unit::Module(cx.module)
                })
            }
            Action::Nest(Level::CallGraph, steps) => bottom_up::run(self, module, steps),
            _ => self.sweep_functions(module, |cx| cx.run(std::slice::from_ref(step))).map(drop),
        })
    }

    /// Runs one pass on `target`, turning a panic into an error, and then tells the observers.
    #[inline]
    pub(crate) fn supervise<T>(
        &self,
        name: &str,
        target: &mut T,
        run: impl FnOnce(&mut T) -> PassResult,
        unit: impl Fn(&mut T) -> Unit<'_>,
    ) -> PassResult {
        let start = (!self.observers.is_empty()).then(Instant::now);
        let mut result = catch_unwind(AssertUnwindSafe(|| run(target))).unwrap_or_else(|panic| Err(describe(&*panic)));
        if let (Some(start), Ok(())) = (start, &result) {
            let (elapsed, unit) = (start.elapsed(), unit(target));
            result = self.observers.iter().try_for_each(|observer| observer.after_pass(name, unit, elapsed));
        }
        result.map_err(|error| match unit(target) {
            Unit::Module(_) => error.blame(name, None),
            Unit::Function { module, id, .. } => error.blame(name, Some(module.text(module.global(id).name()).into())),
        })
    }

    pub(crate) fn with_scratch<R>(&self, work: impl FnOnce(&mut Scratch) -> R) -> R {
        let mut scratch = lock(&self.idle_scratch).pop().unwrap_or_default();
        let result = work(&mut scratch);
        lock(&self.idle_scratch).push(scratch);
        result
    }

    pub(crate) fn sweep_functions<T: Send>(
        &self,
        module: &mut Module,
        visit: impl Fn(&mut FunctionContext<'_>) -> PassResult<T> + Sync,
    ) -> PassResult<Vec<(GlobalId, T)>> {
        module.with_bodies(|m, bodies| {
            let mut results: Vec<_> = bodies.iter().map(|_| None).collect();
            let mut tasks: Vec<_> = bodies.iter_mut().zip(&mut results).collect();
            // Large functions go first, so that none is left to run alone at the end.
            tasks.sort_by_cached_key(|((_, body), _)| Reverse((body.live_inst_count() / BATCH_INSTS).checked_ilog2()));
            let mut size = 0;
            let queue = Mutex::new(
                Vec::from_iter(tasks.chunk_by_mut(|((_, body), _), _| {
                    size = if size >= BATCH_INSTS { 0 } else { size } + body.live_inst_count();
                    size < BATCH_INSTS
                }))
                .into_iter(),
            );
            let next_batch = || lock(&queue).next();
            let threads = rayon::current_num_threads().min(lock(&queue).len());
            (0..threads).into_par_iter().with_max_len(1).for_each(|_| {
                self.with_scratch(|scratch| {
                    for ((id, body), result) in std::iter::from_fn(next_batch).flatten() {
                        let version = body.version();
                        let output = visit(&mut FunctionContext::new(self, m, *id, body, scratch));
                        if output.is_ok() && body.version() != version {
                            tidy(m, body);
                        }
                        **result = Some(output.map(|output| (*id, output)));
                    }
                });
            });
            results.into_iter().flatten().collect()
        })
    }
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

fn describe(panic: &(dyn Any + Send)) -> PassError {
    let message = panic.downcast_ref::<&str>().copied().or_else(|| panic.downcast_ref::<String>().map(String::as_str));
    PassError::new(format_args!("it panicked: {}", message.unwrap_or("(no message)")))
}
