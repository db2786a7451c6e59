//! Pipelines: passes in order, nested by the unit that they work on.

use std::fmt;
use std::sync::Arc;

use planish_analysis::{Loop, LoopForest};

use crate::guard::{GuardedPass, guard};
use crate::pass::{FunctionPass, LoopPass, ModulePass};
use crate::{CallGraphPass, FunctionContext, ModuleContext, PassResult, PipelineError, Registry};

/// The units of work, from the largest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
#[allow(missing_docs)]
pub enum Level {
    Module,
    CallGraph,
    Function,
    Loop,
}

impl Level {
    /// The name that opens a pipeline of this level in text.
    pub fn adaptor(self) -> &'static str {
        ["module", "cgscc", "function", "loop"][self as usize]
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Level::CallGraph { "call graph" } else { self.adaptor() })
    }
}

pub(crate) struct Named<P: ?Sized> {
    pub name: Arc<str>,
    pub is_optimisation: bool,
    /// Whether a module pass may be named inside an adaptor.
    pub is_movable: bool,
    pub pass: Arc<P>,
}

impl<P: ?Sized> Named<P> {
    fn new(name: &str, pass: Arc<P>) -> Named<P> {
        Named { name: name.into(), is_optimisation: false, is_movable: false, pass }
    }

    /// Other code under the same name and marks.
    pub fn with<Q: ?Sized>(&self, pass: Arc<Q>) -> Named<Q> {
        Named { name: self.name.clone(), is_optimisation: self.is_optimisation, is_movable: self.is_movable, pass }
    }
}

impl<P: ?Sized> Clone for Named<P> {
    fn clone(&self) -> Named<P> {
        self.with(self.pass.clone())
    }
}

#[derive(Clone)]
pub(crate) enum Action {
    Module(Named<ModulePass>),
    CallGraph(Named<dyn CallGraphPass>),
    Function(Named<FunctionPass>),
    Loop(Named<LoopPass>),
    EveryLoop(Named<FunctionPass>),
    Nest(Level, Vec<Step>),
    Devirtualise(usize, Vec<Step>),
    OnChange(Box<Step>, Vec<Step>),
}

/// A named pass, or a nested pipeline. It prints as pipeline text.
#[derive(Clone)]
pub struct Step(pub(crate) Action);

impl Step {
    /// A pass with the whole module to itself.
    pub fn module(name: &str, pass: impl Fn(&mut ModuleContext<'_>) -> PassResult + Send + Sync + 'static) -> Step {
        Step(Action::Module(Named::new(name, Arc::new(move |cx| guard(|| pass(cx))))))
    }

    /// A call-graph pass.
    pub fn call_graph(name: &str, pass: impl CallGraphPass + 'static) -> Step {
        Step(Action::CallGraph(Named::new(name, Arc::new(GuardedPass(pass)))))
    }

    /// A pass over one function, run on many at once.
    pub fn function(name: &str, pass: impl Fn(&mut FunctionContext<'_>) -> PassResult + Send + Sync + 'static) -> Step {
        Step(Action::Function(Named::new(name, Arc::new(move |cx| guard(|| pass(cx))))))
    }

    /// A pass over one loop. The forest describes the function as it is at the start of the call.
    pub fn each_loop(
        name: &str,
        pass: impl Fn(&mut FunctionContext<'_>, &LoopForest, Loop) -> PassResult + Send + Sync + 'static,
    ) -> Step {
        Step(Action::Loop(Named::new(name, Arc::new(move |cx, forest, this| guard(|| pass(cx, forest, this))))))
    }

    /// A loop pass that takes all of a function's loops in one go, so that it need not recompute analyses for each.
    pub fn all_loops(
        name: &str,
        pass: impl Fn(&mut FunctionContext<'_>) -> PassResult + Send + Sync + 'static,
    ) -> Step {
        Step(Action::EveryLoop(Named::new(name, Arc::new(move |cx| guard(|| pass(cx))))))
    }

    /// Steps that run back to back on each unit of one level.
    pub fn nest(level: Level, steps: Vec<Step>) -> Step {
        Step(Action::Nest(level, steps))
    }

    /// Call-graph steps that run again on a function, up to `repeats` times, while they make new calls direct.
    pub fn devirtualise(repeats: usize, steps: Vec<Step>) -> Step {
        Step(Action::Devirtualise(repeats, steps))
    }

    /// Runs `first` on a function, and then `rest` only if that has changed it.
    pub fn on_change(first: Step, rest: Vec<Step>) -> Step {
        Step(Action::OnChange(Box::new(first), rest))
    }

    /// Marks a pass as an optimisation, which leaves `optnone` functions alone and may be switched off.
    pub fn optimisation(mut self) -> Step {
        match &mut self.0 {
            Action::Module(named) => named.is_optimisation = true,
            Action::CallGraph(named) => named.is_optimisation = true,
            Action::Function(named) | Action::EveryLoop(named) => named.is_optimisation = true,
            Action::Loop(named) => named.is_optimisation = true,
            Action::Nest(..) | Action::Devirtualise(..) | Action::OnChange(..) => {}
        }
        self
    }

    /// Lets pipeline text name a module pass inside an adaptor, as it may if LLVM's pass of that name works on smaller
    /// units. The adaptor is split around it, but a walk of the call graph stays whole and the pass follows it.
    pub fn movable(mut self) -> Step {
        if let Action::Module(named) = &mut self.0 {
            named.is_movable = true;
        }
        self
    }

    fn is_movable(&self) -> bool {
        matches!(&self.0, Action::Module(named) if named.is_movable)
    }

    /// The steps that stand for an adaptor once the movable passes have left it.
    pub(crate) fn without_movable_passes(mut self) -> Vec<Step> {
        match &mut self.0 {
            Action::Nest(level @ (Level::Function | Level::Loop), steps) if steps.iter().any(Step::is_movable) => {
                let runs = steps.chunk_by(|a, b| !a.is_movable() && !b.is_movable());
                runs.map(|run| if run[0].is_movable() { run[0].clone() } else { Step::nest(*level, run.to_vec()) })
                    .collect()
            }
            Action::Nest(Level::CallGraph, steps) | Action::Devirtualise(_, steps) => {
                let moved = Vec::from_iter(steps.extract_if(.., |step| step.is_movable()));
                [self].into_iter().chain(moved).collect()
            }
            _ => vec![self],
        }
    }

    /// Whether it is a pass that has been marked as an [optimisation](Step::optimisation).
    pub fn is_optimisation(&self) -> bool {
        match &self.0 {
            Action::Module(named) => named.is_optimisation,
            Action::CallGraph(named) => named.is_optimisation,
            Action::Function(named) | Action::EveryLoop(named) => named.is_optimisation,
            Action::Loop(named) => named.is_optimisation,
            Action::Nest(..) | Action::Devirtualise(..) | Action::OnChange(..) => false,
        }
    }

    /// A pass under another name, such as one that shows its parameters.
    pub(crate) fn renamed(mut self, new: &str) -> Step {
        match &mut self.0 {
            Action::Module(Named { name, .. }) | Action::CallGraph(Named { name, .. }) => *name = new.into(),
            Action::Function(Named { name, .. }) | Action::EveryLoop(Named { name, .. }) => *name = new.into(),
            Action::Loop(named) => named.name = new.into(),
            Action::Nest(..) | Action::Devirtualise(..) | Action::OnChange(..) => {}
        }
        self
    }

    /// The name of a pass, or of a nested pipeline's adaptor.
    pub fn name(&self) -> &str {
        match &self.0 {
            Action::Module(Named { name, .. }) | Action::CallGraph(Named { name, .. }) => name,
            Action::Function(Named { name, .. }) | Action::EveryLoop(Named { name, .. }) => name,
            Action::Loop(named) => &named.name,
            Action::Nest(level, _) => level.adaptor(),
            Action::Devirtualise(..) => "devirt",
            Action::OnChange(..) => "on-change",
        }
    }

    /// The unit that the step works on.
    pub fn level(&self) -> Level {
        match &self.0 {
            Action::Module(_) => Level::Module,
            Action::CallGraph(_) | Action::Devirtualise(..) => Level::CallGraph,
            Action::Function(_) => Level::Function,
            Action::Loop(_) | Action::EveryLoop(_) => Level::Loop,
            Action::Nest(level, _) => *level,
            Action::OnChange(first, rest) => {
                rest.iter().map(Step::level).fold(first.level(), Level::min).clamp(Level::CallGraph, Level::Function)
            }
        }
    }

    /// The most passes that the step runs on one unit.
    pub(crate) fn length(&self) -> usize {
        let total = |steps: &[Step]| steps.iter().map(Step::length).fold(1, usize::saturating_add);
        match &self.0 {
            Action::Nest(_, steps) => total(steps),
            Action::Devirtualise(repeats, steps) => total(steps).saturating_mul(repeats.saturating_add(1)),
            Action::OnChange(first, rest) => first.length().saturating_add(total(rest)),
            _ => 1,
        }
    }

    pub(crate) fn as_loop_pass(&self) -> Option<&Named<LoopPass>> {
        if let Action::Loop(pass) = &self.0 { Some(pass) } else { None }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Action::Nest(level, steps) => write!(f, "{}({})", level.adaptor(), list(steps)),
            Action::Devirtualise(repeats, steps) => write!(f, "devirt<{repeats}>({})", list(steps)),
            Action::OnChange(first, rest) => write!(f, "on-change({first},{})", list(rest)),
            _ => f.write_str(self.name()),
        }
    }
}

fn list(steps: &[Step]) -> String {
    steps.iter().map(Step::to_string).collect::<Vec<_>>().join(",")
}

/// Steps for a whole module, with every adaptor in place. It prints as pipeline text.
#[derive(Clone, Default)]
pub struct Pipeline {
    pub(crate) steps: Vec<Step>,
    /// The names that its passes may use when they run others.
    pub(crate) registry: Registry,
}

impl Pipeline {
    /// Arranges steps of any levels. Neighbours that work on smaller units share one adaptor.
    pub fn new(steps: Vec<Step>) -> Result<Pipeline, PipelineError> {
        arrange(steps, Level::Module).map(|steps| Pipeline { steps, registry: Registry::default() })
    }

    /// The passes in it, in order and without their adaptors.
    pub fn passes(&self) -> Vec<&Step> {
        let (mut passes, mut pending) = (Vec::new(), Vec::from_iter(self.steps.iter().rev()));
        while let Some(step) = pending.pop() {
            match &step.0 {
                Action::Nest(_, steps) | Action::Devirtualise(_, steps) => pending.extend(steps.iter().rev()),
                Action::OnChange(first, rest) => pending.extend(rest.iter().rev().chain([&**first])),
                _ => passes.push(step),
            }
        }
        passes
    }

    /// The outermost steps. Each ends before the next begins.
    pub fn stages(&self) -> &[Step] {
        &self.steps
    }

    /// Whether there is nothing to run.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }
}

impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&list(&self.steps))
    }
}

/// The level of the adaptor that a step needs inside `level`, if it needs one.
fn adaptor_for(step: &Step, level: Level) -> Option<Level> {
    let wanted = if step.level() == Level::Loop && level < Level::Function { Level::Function } else { step.level() };
    let is_own_adaptor = matches!(step.0, Action::Nest(nest, _) if nest == wanted);
    (wanted > level && !is_own_adaptor).then_some(wanted)
}

pub(crate) fn arrange(steps: Vec<Step>, level: Level) -> Result<Vec<Step>, PipelineError> {
    let (mut arranged, mut steps) = (Vec::new(), steps.into_iter().peekable());
    while let Some(step) = steps.next() {
        if matches!(&step.0, Action::Nest(_, steps) if steps.is_empty()) {
            continue;
        }
        if step.level() < level {
            return Err(PipelineError::Misplaced { name: step.name().to_owned(), level: step.level(), inside: level });
        }
        if let Some(inner) = adaptor_for(&step, level) {
            let fits = |next: &Step| adaptor_for(next, level).is_some_and(|wanted| wanted >= inner);
            let run = [step].into_iter().chain(std::iter::from_fn(|| steps.next_if(fits))).collect();
            arranged.push(Step::nest(inner, arrange(run, inner)?));
            continue;
        }
        match step.0 {
            Action::Nest(inner, steps) if inner == level => arranged.extend(arrange(steps, level)?),
            Action::Nest(inner, steps) => arranged.push(Step::nest(inner, arrange(steps, inner)?)),
            Action::Devirtualise(repeats, steps) => arranged.push(Step::devirtualise(repeats, arrange(steps, level)?)),
            Action::OnChange(first, rest) => {
                // The first step may be a whole pipeline of this level, which must stay one step.
                let first = match <[Step; 1]>::try_from(arrange(vec![*first], level)?) {
                    Ok([only]) => only,
                    Err(several) => Step::nest(level, several),
                };
                arranged.push(Step::on_change(first, arrange(rest, level)?));
            }
            pass => arranged.push(Step(pass)),
        }
    }
    Ok(arranged)
}
