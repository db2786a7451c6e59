//! What a module pass is given, and the parallel sweeps that it can make.

use std::any::Any;
use std::cmp::Reverse;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use planish_analysis::{CallGraph, Loop, LoopForest};
use planish_ir::{Body, GlobalId, Module, SecondaryMap};
use rayon::prelude::*;

use crate::guard::guard;
use crate::pipeline::Action;
use crate::runner::{Run, SMALL_JOBS, Supervised, Trail, lock, size_of_module, tidy};
use crate::scratch::Scratch;
use crate::{FunctionContext, Level, PassResult, Step, Unit, bottom_up};

/// A thread takes small units from the queue until they add up to this many instructions.
const BATCH_INSTS: usize = 512;

/// The module, for a module pass.
pub struct ModuleContext<'a> {
    /// The module.
    pub module: &'a mut Module,
    run: &'a Run<'a>,
    trail: Trail,
}

/// The functions of one strongly connected component of the call graph.
pub struct SccContext<'a> {
    /// The module. It shows no bodies while they are being worked on.
    pub module: &'a Module,
    members: &'a mut [(GlobalId, Box<Body>)],
    run: &'a Run<'a>,
    trail: &'a Trail,
    scratch: &'a mut Scratch,
}

impl SccContext<'_> {
    /// The functions.
    pub fn members(&self) -> impl ExactSizeIterator<Item = GlobalId> + '_ {
        self.members.iter().map(|member| member.0)
    }

    /// The function at one position among the members.
    pub fn function(&mut self, index: usize) -> FunctionContext<'_> {
        let (id, body) = &mut self.members[index];
        FunctionContext::new(self.run, self.trail, self.module, *id, body, self.scratch)
    }
}

impl<'a> ModuleContext<'a> {
    pub(crate) fn new(run: &'a Run<'a>, module: &'a mut Module) -> ModuleContext<'a> {
        ModuleContext { module, run, trail: Trail::new() }
    }

    /// Runs passes, given as pipeline text, on the module. Function passes run in parallel.
    pub fn run(&mut self, pipeline: &str) -> PassResult {
        (self.run.run_on_module)(self, pipeline)
    }

    pub(crate) fn run_text(&mut self, pipeline: &str) -> PassResult {
        self.run_steps(&self.run.parse(pipeline, Level::Module)?)
    }

    pub(crate) fn run_steps(&mut self, steps: &[Step]) -> PassResult {
        steps.iter().try_for_each(|step| {
            match &step.0 {
                Action::Module(named) => self.run.supervise(named, self, |cx| {
                    (named.pass)(cx)?;
                    cx.module.settle_requests();
                    Ok(())
                })?,
                Action::Nest(Level::CallGraph, steps) => bottom_up::run(self.run, &self.trail, self.module, steps)?,
                _ => drop(self.sweep_functions(|cx| cx.run_steps(std::slice::from_ref(step)))?),
            }
            self.run.check_size(size_of_module(self.module)).map_err(|error| error.blame(&step.to_string()))
        })
    }

    /// Makes a fact available to all later passes of this pipeline, in place of any earlier one of its type.
    pub fn publish<T: Any + Send + Sync>(&mut self, fact: T) {
        self.run.publish(Arc::new(fact));
    }

    /// The fact of this type that a pass has published.
    pub fn fact<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        self.run.fact()
    }

    /// Adds to one of this pass's counters, which `-stats` prints.
    pub fn count(&self, counter: &str, amount: u64) {
        self.run.count(&self.trail, counter, amount);
    }

    /// Tells the user of something that does not stop the pipeline.
    pub fn warn(&self, message: &str) {
        self.run.warn.inspect(|warn| warn(message));
    }

    /// Visits every defined function, in parallel, and gives the results in module order. Functions requested on the way
    /// are not visited.
    pub fn sweep_functions<T: Send>(
        &mut self,
        visit: impl Fn(&mut FunctionContext<'_>) -> PassResult<T> + Sync,
    ) -> PassResult<Vec<(GlobalId, T)>> {
        self.sweep(
            |bodies| bodies.chunks_mut(1).collect(),
            |unit| {
                let cx = &mut unit.function(0);
                visit(cx).map(|output| (cx.id, output))
            },
        )
    }

    /// Visits every loop, in parallel across functions, and gives the results in module order and inner loops first.
    pub fn sweep_loops<T: Send>(
        &mut self,
        visit: impl Fn(&mut FunctionContext<'_>, &LoopForest, Loop) -> PassResult<T> + Sync,
    ) -> PassResult<Vec<(GlobalId, T)>> {
        let outputs = self.sweep_functions(|cx| {
            cx.loop_headers()
                .into_iter()
                .filter_map(|header| cx.at_loop(header, &visit))
                .collect::<PassResult<Vec<T>>>()
        })?;
        Ok(outputs.into_iter().flat_map(|(id, outputs)| outputs.into_iter().map(move |output| (id, output))).collect())
    }

    /// Visits every strongly connected component of the call graph, in parallel, and gives the results callees first.
    pub fn sweep_sccs<T: Send>(
        &mut self,
        visit: impl Fn(&mut SccContext<'_>) -> PassResult<T> + Sync,
    ) -> PassResult<Vec<T>> {
        let (components, mut ranks) = (CallGraph::new(self.module).bottom_up(self.module), SecondaryMap::new());
        components.order.iter().enumerate().for_each(|(rank, &id)| ranks[id] = rank);
        self.sweep(
            |bodies| {
                bodies.sort_by_key(|&(id, _)| ranks[id]);
                bodies.chunk_by_mut(|first, second| components.are_together(first.0, second.0)).collect()
            },
            visit,
        )
    }

    fn sweep<T: Send>(
        &mut self,
        group: impl FnOnce(&mut [(GlobalId, Box<Body>)]) -> Vec<&mut [(GlobalId, Box<Body>)]>,
        visit: impl Fn(&mut SccContext<'_>) -> PassResult<T> + Sync,
    ) -> PassResult<Vec<T>> {
        let (run, trail) = (self.run, &self.trail);
        run.begin_sweep(self.module);
        self.module.with_bodies(|module, bodies| {
            let sized =
                |unit: &[(GlobalId, Box<Body>)]| unit.iter().map(|(_, body)| body.live_inst_count()).sum::<usize>();
            let units = group(bodies);
            let mut results: Vec<_> = units.iter().map(|_| None).collect();
            let pairs = units.into_par_iter().zip(&mut results).with_min_len(SMALL_JOBS);
            let mut tasks: Vec<_> = pairs.map(|(unit, result)| (sized(unit), unit, result)).collect();
            if let Some(chaos) = run.chaos {
                chaos.shuffle(&mut tasks);
            } else if run.threads > 1 {
                // Large units go first, so that none is left to run alone at the end.
                tasks.sort_by_key(|(size, ..)| Reverse((size / BATCH_INSTS).checked_ilog2()));
            }
            let mut filled = 0;
            let batches = Vec::from_iter(tasks.chunk_by_mut(|(size, ..), _| {
                filled = if filled >= BATCH_INSTS { 0 } else { filled } + size;
                filled < BATCH_INSTS
            }));
            let (threads, queue) = (run.threads.min(batches.len()), Mutex::new(batches.into_iter()));
            let longest_batch = |scratch: &mut Scratch| {
                let times = std::iter::from_fn(|| lock(&queue).next()).map(|batch| {
                    let start = Instant::now();
                    for (_, members, result) in batch {
                        **result = Some(SccContext { module, members, run, trail, scratch }.visit(&visit));
                    }
                    start.elapsed()
                });
                times.max()
            };
            let workers = (0..threads).into_par_iter().with_max_len(1);
            run.end_sweep(workers.filter_map(|_| run.with_scratch(longest_batch)).max().unwrap_or_default());
            results.into_iter().flatten().collect()
        })
    }
}

impl SccContext<'_> {
    fn visit<T>(&mut self, visit: impl Fn(&mut SccContext<'_>) -> PassResult<T>) -> PassResult<T> {
        let edits = |cx: &Self| cx.members.iter().map(|(_, body)| body.version()).sum::<u64>();
        let before = edits(self);
        let output = guard(|| visit(self)).map_err(|error| error.locate(self.module, self.members[0].0))?;
        if edits(self) != before {
            self.members.iter_mut().for_each(|(_, body)| tidy(self.module, body));
        }
        Ok(output)
    }
}

impl Supervised for ModuleContext<'_> {
    fn unit(&mut self) -> Unit<'_> {
        Unit::Module(self.module)
    }

    fn trail(&mut self) -> &mut Trail {
        &mut self.trail
    }

    fn body(&self) -> Option<&Body> {
        None
    }
}
