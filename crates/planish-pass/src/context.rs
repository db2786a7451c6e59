//! What module and function passes are given.

use std::any::Any;
use std::rc::Rc;

use planish_analysis::{Analyses, Analysis, LoopForest};
use planish_ir::{AttrKind, AttrList, Body, GlobalId, Module};

use crate::pipeline::{Action, Named};
use crate::scratch::Scratch;
use crate::{Level, LoopPass, PassError, PassResult, Pipeline, Runner, Step, Unit};

/// The module, for a module pass.
pub struct ModuleContext<'a> {
    /// The module.
    pub module: &'a mut Module,
    pub(crate) runner: &'a Runner<'a>,
}

impl ModuleContext<'_> {
    /// Runs a pipeline on the module.
    pub fn run(&mut self, pipeline: &Pipeline) -> PassResult {
        self.runner.run_steps(pipeline, self.module)
    }

    /// Visits every defined function, in parallel, and gives the results in module order. Functions requested on the way
    /// are not visited.
    pub fn sweep_functions<T: Send>(
        &mut self,
        visit: impl Fn(&mut FunctionContext<'_>) -> PassResult<T> + Sync,
    ) -> PassResult<Vec<(GlobalId, T)>> {
        self.runner.sweep_functions(self.module, visit)
    }
}

/// One function, for a function or loop pass. The rest of the module can be read and asked for more, but not changed.
pub struct FunctionContext<'a> {
    /// The module. It shows no bodies while they are being worked on.
    pub module: &'a Module,
    /// The function.
    pub id: GlobalId,
    /// Its body.
    pub body: &'a mut Body,
    pub(crate) attributes: AttrList,
    analyses: Analyses,
    pub(crate) scratch: &'a mut Scratch,
    runner: &'a Runner<'a>,
}

impl<'a> FunctionContext<'a> {
    pub(crate) fn new(
        runner: &'a Runner<'a>,
        module: &'a Module,
        id: GlobalId,
        body: &'a mut Body,
        scratch: &'a mut Scratch,
    ) -> FunctionContext<'a> {
        let attributes = module.global(id).attributes();
        FunctionContext { module, id, body, attributes, analyses: Analyses::default(), scratch, runner }
    }

    /// An analysis of the body as it is now, computed only if an edit has outdated the last result.
    #[inline]
    pub fn analysis<A: Analysis>(&self) -> Rc<A> {
        self.analyses.get(self.module, self.body)
    }

    /// Lends this thread's `T`, as its last user left it, so that its memory is reused. Clear it before use: what it
    /// holds depends on timing.
    #[inline]
    pub fn with_scratch<T: Any + Send + Default, R>(&mut self, work: impl FnOnce(&mut Self, &mut T) -> R) -> R {
        let mut scratch = self.scratch.take();
        let result = work(self, &mut scratch);
        self.scratch.give_back(scratch);
        result
    }

    /// The function's attributes.
    #[inline]
    pub fn attributes(&self) -> AttrList {
        self.attributes
    }

    /// Whether the function has an attribute.
    #[inline]
    pub fn has_attribute(&self, kind: AttrKind) -> bool {
        self.module.attr_data(self.attributes()).has(kind)
    }

    /// Runs function and loop passes on this function.
    pub fn run(&mut self, steps: &[Step]) -> PassResult {
        steps.iter().try_for_each(|step| match &step.0 {
            Action::Function(pass) | Action::EveryLoop(pass) => self.run_named(pass, |cx| pass.pass.run(cx)),
            Action::Loop(pass) => self.visit_loops(&[pass]),
            Action::Nest(Level::Function, inner) => self.run(inner),
            Action::OnChange(first, rest) => {
                let version = self.body.version();
                self.run(std::slice::from_ref(first))?;
                if self.body.version() == version { Ok(()) } else { self.run(rest) }
            }
            Action::Nest(Level::Loop, inner) => self.run_loop_steps(inner),
            _ => Err(PassError::new(format_args!("'{step}' cannot run on a single function"))),
        })
    }

    /// Neighbouring loop passes run back to back on each loop.
    fn run_loop_steps(&mut self, steps: &[Step]) -> PassResult {
        steps.chunk_by(|a, b| a.as_loop_pass().is_some() && b.as_loop_pass().is_some()).try_for_each(|run| {
            match run.iter().map(Step::as_loop_pass).collect::<Option<Vec<_>>>() {
                Some(passes) => self.visit_loops(&passes),
                None => self.run(run),
            }
        })
    }

    /// A loop is known by its header, so one that a pass removes is passed over and one that it adds is not visited.
    fn visit_loops(&mut self, passes: &[&Named<dyn LoopPass>]) -> PassResult {
        let original = self.analysis::<LoopForest>();
        for header in original.inner_first().map(|this| original.header(this)) {
            for pass in passes {
                let forest = self.analysis::<LoopForest>();
                if let Some(this) = forest.headed_by(header) {
                    self.run_named(pass, |cx| pass.pass.run(cx, &forest, this))?;
                }
            }
        }
        Ok(())
    }

    /// Whether a pass is to leave this function alone.
    pub(crate) fn is_exempt_from<P: ?Sized>(&self, pass: &Named<P>) -> bool {
        pass.is_optimisation && self.has_attribute(AttrKind::OptimizeNone)
    }

    fn run_named<P: ?Sized>(&mut self, pass: &Named<P>, run: impl FnOnce(&mut Self) -> PassResult) -> PassResult {
        if self.is_exempt_from(pass) {
            return Ok(());
        }
        self.runner.supervise(&pass.name, self, run, FunctionContext::unit)
    }

    /// The function, as observers see it.
    pub(crate) fn unit(&mut self) -> Unit<'_> {
        self.body.settle_records(self.module);
        Unit::Function { module: self.module, id: self.id, body: self.body }
    }

    pub(crate) fn runner(&self) -> &'a Runner<'a> {
        self.runner
    }
}
