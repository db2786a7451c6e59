//! The parallel walk of the call graph.
//!
//! Every function has a fixed rank. Before a call-graph pass runs on one, its task waits for the direct callees of lower
//! rank, and sees exactly those in their final form. It sees all others as they were before the walk. So nothing depends
//! on which tasks happen to have finished.

use std::any::Any;
use std::sync::{Mutex, OnceLock};

use planish_analysis::CallGraph;
use planish_ir::{AttrList, Body, GlobalId, Module, SecondaryMap};
use rayon::prelude::*;
use smallvec::SmallVec;

use crate::pipeline::{Action, Named};
use crate::runner::{Run, SMALL_JOBS, Supervised, Trail, lock, tidy};
use crate::schedule::{Schedule, Turn};
use crate::scratch::Scratch;
use crate::{CallGraphVisitor, FunctionContext, Level, PassError, PassResult, Step, Unit};

/// A function that the walk is done with.
pub struct Finished {
    /// Its body.
    pub body: Box<Body>,
    /// Its attributes.
    pub attributes: AttrList,
    error: Option<PassError>,
}

/// One function and its finished callees, for a call-graph pass.
pub struct CallGraphContext<'a, 'f> {
    /// The function.
    pub function: &'a mut FunctionContext<'f>,
    walk: &'f Walk<'f>,
}

impl<'f> CallGraphContext<'_, 'f> {
    /// A callee in its final form. There is one for each defined function of lower rank that was called directly when
    /// the pass began, and for those met through [`CallGraphContext::meet_callee_of`].
    #[inline]
    pub fn callee(&self, id: GlobalId) -> Option<&'f Finished> {
        self.function.body.learned_attributes(id).and_then(|_| self.walk.finished(id))
    }

    /// As [`FunctionContext::with_scratch`].
    pub fn with_scratch<T: Any + Send + Default, R>(&mut self, work: impl FnOnce(&mut Self, &mut T) -> R) -> R {
        let mut scratch = self.function.scratch.take();
        let result = work(self, &mut scratch);
        self.function.scratch.give_back(scratch);
        result
    }

    /// Changes the function's attributes. Callers see them once it has finished.
    pub fn set_attributes(&mut self, attributes: AttrList) {
        self.function.set_attributes(attributes);
    }

    /// Makes a function visible if `callee` could see it, as is needed for calls copied from there.
    pub fn meet_callee_of(&mut self, callee: &Finished, id: GlobalId) {
        if let Some(attributes) = callee.body.learned_attributes(id) {
            self.function.body.learn_callee_attributes(id, attributes);
        }
    }
}

impl Supervised for CallGraphContext<'_, '_> {
    fn unit(&mut self) -> Unit<'_> {
        self.function.unit()
    }

    fn trail(&mut self) -> &mut Trail {
        self.function.trail()
    }

    fn body(&self) -> Option<&Body> {
        self.function.body()
    }
}

/// A pipeline laid out flat, so that a waiting task is just a position in it.
#[derive(Clone)]
enum Instruction<'a> {
    Visit(Named<dyn CallGraphVisitor>),
    Run(&'a Step),
    /// Skips so many instructions, unless the function has a direct call that no pass has seen yet.
    SkipUnlessNewCallee(usize),
    PushVersion,
    /// Skips so many instructions, unless the body has changed since the matching `PushVersion`.
    SkipUnlessChanged(usize),
}

fn flatten<'a>(steps: &'a [Step], m: &Module, graph: &CallGraph) -> Vec<Instruction<'a>> {
    let mut program = Vec::new();
    for step in steps {
        match &step.0 {
            Action::CallGraph(named) => program.push(Instruction::Visit(named.with(named.pass.begin(m, graph).into()))),
            Action::Devirtualise(repeats, steps) => {
                let round = flatten(steps, m, graph);
                program.extend_from_slice(&round);
                for left in (1..=*repeats).rev() {
                    program.push(Instruction::SkipUnlessNewCallee(left * (round.len() + 1) - 1));
                    program.extend_from_slice(&round);
                }
            }
            Action::OnChange(first, rest) if step.level() == Level::CallGraph => {
                program.push(Instruction::PushVersion);
                program.extend(flatten(std::slice::from_ref(first), m, graph));
                let rest = flatten(rest, m, graph);
                program.push(Instruction::SkipUnlessChanged(rest.len()));
                program.extend(rest);
            }
            Action::Nest(Level::CallGraph, steps) => program.extend(flatten(steps, m, graph)),
            _ => program.push(Instruction::Run(step)),
        }
    }
    program
}

struct Task {
    body: Box<Body>,
    attributes: AttrList,
    position: usize,
    versions: SmallVec<[u64; 2]>,
}

struct Walk<'a> {
    run: &'a Run<'a>,
    trail: &'a Trail,
    module: &'a Module,
    program: Vec<Instruction<'a>>,
    order: Vec<GlobalId>,
    ranks: SecondaryMap<GlobalId, u32>,
    tasks: Vec<Mutex<Option<Task>>>,
    finished: Vec<OnceLock<Finished>>,
}

pub(crate) fn run(run: &Run<'_>, trail: &Trail, module: &mut Module, steps: &[Step]) -> PassResult {
    run.begin_sweep(module);
    let graph = CallGraph::new(module);
    let (order, program) = (graph.bottom_up(module).order, flatten(steps, module, &graph));
    let mut ranks = SecondaryMap::with_default(u32::MAX);
    order.iter().zip(0..).for_each(|(&id, rank)| ranks[id] = rank);

    let bodies = Vec::from_iter(order.iter().map(|&id| (id, module.take_body(id))));
    let prepare = |(id, body): (GlobalId, Option<Box<Body>>)| {
        let body = body.expect("a defined function has a body");
        let lower_callees = graph.callees(id).iter().map(|&callee| ranks[callee]).filter(|&rank| rank < ranks[id]);
        let needs = (body.live_inst_count() as u64, lower_callees.collect());
        let task = Task { body, attributes: module.global(id).attributes(), position: 0, versions: SmallVec::new() };
        (Mutex::new(Some(task)), needs)
    };
    let (tasks, plan): (Vec<_>, Vec<_>) = bodies.into_par_iter().with_min_len(SMALL_JOBS).map(prepare).unzip();
    let finished = tasks.iter().map(|_| OnceLock::new()).collect();
    let walk = Walk { run, trail, module, program, order, ranks, tasks, finished };
    let longest_chain = Schedule::new(&plan, run.threads, run.chaos).run(&|next_task| {
        run.with_scratch(|scratch| {
            let mut turn = None;
            while let Some(rank) = next_task(turn) {
                turn = Some(walk.take_turn(rank as usize, scratch));
            }
        });
    });
    run.end_sweep(longest_chain);

    let (order, mut finished, mut first_error) = (walk.order, walk.finished, None);
    let slots = finished.par_iter_mut().with_min_len(SMALL_JOBS);
    slots.filter_map(OnceLock::get_mut).for_each(|it| it.body.forget_callee_attributes());
    for (id, slot) in order.into_iter().zip(finished) {
        let Finished { body, error, .. } = slot.into_inner().expect("every task finishes");
        module.set_body(id, Some(body));
        first_error = first_error.or(error);
    }
    module.settle_requests();
    first_error.map_or(Ok(()), Err)
}

impl Walk<'_> {
    fn finished(&self, id: GlobalId) -> Option<&Finished> {
        self.finished.get(self.ranks[id] as usize)?.get().filter(|finished| finished.error.is_none())
    }

    fn take_turn(&self, rank: usize, scratch: &mut Scratch) -> Turn {
        let mut task = lock(&self.tasks[rank]).take().expect("a task has one turn at a time");
        let error = match self.advance(self.order[rank], &mut task, scratch) {
            Ok(Turn::Finished) => {
                tidy(self.module, &mut task.body);
                None
            }
            Ok(waits) => {
                *lock(&self.tasks[rank]) = Some(task);
                return waits;
            }
            Err(error) => Some(error.locate(self.module, self.order[rank])),
        };
        self.finished[rank].get_or_init(|| Finished { body: task.body, attributes: task.attributes, error });
        Turn::Finished
    }

    fn advance(&self, id: GlobalId, task: &mut Task, scratch: &mut Scratch) -> PassResult<Turn> {
        let Task { body, attributes, position, versions } = task;
        let function = &mut FunctionContext::new(self.run, self.trail, self.module, id, body, scratch);
        function.attributes = *attributes;
        while let Some(instruction) = self.program.get(*position) {
            match instruction {
                Instruction::Run(step) => function.run_steps(std::slice::from_ref(step))?,
                Instruction::SkipUnlessNewCallee(count) => {
                    *position += if self.new_callees(id, function.body).next().is_some() { 0 } else { *count };
                }
                Instruction::PushVersion => versions.push(function.body.version()),
                Instruction::SkipUnlessChanged(count) => {
                    *position += if versions.pop() == Some(function.body.version()) { *count } else { 0 };
                }
                Instruction::Visit(visitor) if function.is_exempt_from(visitor) => {}
                Instruction::Visit(visitor) => {
                    if let Err(unfinished) = self.meet_callees(id, function.body) {
                        return Ok(Turn::Waits(unfinished));
                    }
                    let cx = &mut CallGraphContext { function, walk: self };
                    self.run.supervise(visitor, cx, |cx| visitor.pass.run(cx))?;
                }
            }
            *attributes = function.attributes;
            *position += 1;
        }
        Ok(Turn::Finished)
    }

    /// The direct callees of lower rank that a function has not met.
    fn new_callees<'b>(&'b self, id: GlobalId, body: &'b Body) -> impl Iterator<Item = GlobalId> + 'b {
        let callees = body.all_insts().filter_map(|inst| body.direct_callee(self.module, inst));
        callees.filter(move |&callee| self.ranks[callee] < self.ranks[id] && body.learned_attributes(callee).is_none())
    }

    /// Lets a function see its new callees, or gives the ranks of those that it must wait for first.
    fn meet_callees(&self, id: GlobalId, body: &mut Body) -> Result<(), Vec<u32>> {
        let mut unfinished = Vec::new();
        for callee in self.new_callees(id, body).collect::<SmallVec<[_; 16]>>() {
            match self.finished[self.ranks[callee] as usize].get() {
                Some(finished) => body.learn_callee_attributes(callee, finished.attributes),
                None => unfinished.push(self.ranks[callee]),
            }
        }
        if unfinished.is_empty() { Ok(()) } else { Err(unfinished) }
    }
}
