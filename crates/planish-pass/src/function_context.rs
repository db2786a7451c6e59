//! What function and loop passes are given.

use std::any::Any;
use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use planish_analysis::{Analyses, Analysis, FunctionView, Loop, LoopForest};
use planish_ir::{AttrKind, AttrList, Block, Body, Builder, Global, GlobalId, Inst, Location, MdKind, Module, Opcode};

use crate::pass::LoopPass;
use crate::pipeline::{Action, Named};
use crate::runner::{Run, Supervised, Trail};
use crate::scratch::Scratch;
use crate::{Event, Level, PassError, PassResult, RemarkKind, Step, Unit};

/// One function, for a function or loop pass. The rest of the module can be read and asked for more, but not changed:
///
/// ```compile_fail,E0596
/// fn pass(cx: &mut planish_pass::FunctionContext<'_>) {
///     cx.module.delete_globals([cx.id]);
/// }
/// ```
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
    run: &'a Run<'a>,
    trail: Trail,
}

impl<'a> FunctionContext<'a> {
    pub(crate) fn new(
        run: &'a Run<'a>,
        trail: &Trail,
        module: &'a Module,
        id: GlobalId,
        body: &'a mut Body,
        scratch: &'a mut Scratch,
    ) -> FunctionContext<'a> {
        run.progress.inspect(|progress| progress.visit_function());
        let attributes = module.global(id).attributes();
        FunctionContext {
            module,
            id,
            body,
            attributes,
            analyses: Analyses::default(),
            scratch,
            run,
            trail: trail.clone(),
        }
    }

    /// The function as it is now, for questions about pointers, objects and attributes.
    #[inline]
    pub fn view(&self) -> FunctionView<'_> {
        FunctionView::new(self.module, self.id, self.body)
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

    /// Changes the function's attributes. The module shows them when the sweep ends.
    pub fn set_attributes(&mut self, attributes: AttrList) {
        if std::mem::replace(&mut self.attributes, attributes) != attributes {
            self.module.request_attributes(self.id, attributes);
        }
    }

    /// Withdraws the function's promises about memory, as a pass must that gives it side effects.
    pub fn forget_purity(&mut self) {
        self.set_attributes(self.module.without_purity(self.attributes));
    }

    /// Whether the function has an attribute.
    #[inline]
    pub fn has_attribute(&self, kind: AttrKind) -> bool {
        self.module.attr_data(self.attributes()).has(kind)
    }

    /// The function's name, for messages.
    pub fn name(&self) -> Cow<'a, str> {
        self.module.name_of(self.id)
    }

    /// A builder that inserts before `inst`. In a function with debug info it always has a location, as calls must.
    pub fn before(&mut self, inst: Inst) -> Builder<'_> {
        let scope = self.module.global(self.id).attached(MdKind::DBG);
        let nowhere = |body: &mut Body| scope.map(|scope| body.add_location(Location { scope, ..Location::default() }));
        let location = self.body.location(inst).or_else(|| nowhere(self.body));
        let mut builder = self.body.before(self.module, inst);
        builder.location = location;
        builder
    }

    /// A builder that inserts at the start of the function, after its allocas.
    pub fn at_entry(&mut self) -> Builder<'_> {
        let first = self.body.insts(Block::ENTRY).find(|&inst| self.body.opcode(inst) != Opcode::Alloca);
        self.before(first.expect("a block ends in a terminator"))
    }

    /// Asks for a new variable. It can be used at once, and joins the module when the sweep ends.
    pub fn request_variable(&self, variable: Global) -> GlobalId {
        self.module.request_global(self.id, variable, None)
    }

    /// Asks for a new function. It can be called at once, and joins the module when the sweep ends, unvisited.
    pub fn request_function(&self, function: Global, body: Body) -> GlobalId {
        self.module.request_global(self.id, function, Some(body))
    }

    /// The fact of this type that a module pass has published.
    pub fn fact<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        self.run.fact()
    }

    /// Adds to one of this pass's counters, which `-stats` prints.
    #[inline]
    pub fn count(&self, counter: &str, amount: u64) {
        self.run.count(&self.trail, counter, amount);
    }

    /// Says something about the function or one of its instructions. The message is built only if it is wanted.
    #[inline]
    pub fn remark(&self, kind: RemarkKind, inst: Option<Inst>, message: impl Fn() -> String) {
        if let Some(event) = self.running_pass() {
            self.run.observers.iter().for_each(|observer| observer.remark(event, kind, inst, &message));
        }
    }

    /// For a pass that must run but also optimises: whether it may do so here, as it could if it were an
    /// [optimisation](Step::optimisation). Ask once in a run, since `-opt-bisect-limit` counts each time.
    pub fn may_optimise(&self) -> bool {
        !self.has_attribute(AttrKind::OptimizeNone) && self.running_pass().is_none_or(|event| self.run.allows(event))
    }

    /// The run of the innermost pass, if there are observers.
    #[inline]
    fn running_pass(&self) -> Option<Event<'_>> {
        let ((pass, is_optimisation), outer) = self.trail.split_last()?;
        let unit = Unit::Function { module: self.module, id: self.id, body: self.body };
        Some(Event { pass, is_optimisation: *is_optimisation, depth: outer.len(), unit })
    }

    /// Runs function and loop passes, given as pipeline text, on this function.
    pub fn run(&mut self, pipeline: &str) -> PassResult {
        (self.run.run_on_function)(self, pipeline)
    }

    pub(crate) fn run_text(&mut self, pipeline: &str) -> PassResult {
        self.run_steps(&self.run.parse(pipeline, Level::Function)?)
    }

    pub(crate) fn run_steps(&mut self, steps: &[Step]) -> PassResult {
        steps.iter().try_for_each(|step| match &step.0 {
            Action::Function(pass) | Action::EveryLoop(pass) => self.run_named(pass, |cx| (pass.pass)(cx)),
            Action::Loop(pass) => self.visit_loops(&[pass]),
            Action::Nest(Level::Function, inner) => self.run_steps(inner),
            Action::OnChange(first, rest) => {
                let version = self.body.version();
                self.run_steps(std::slice::from_ref(first))?;
                if self.body.version() == version { Ok(()) } else { self.run_steps(rest) }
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
                None => self.run_steps(run),
            }
        })
    }

    fn visit_loops(&mut self, passes: &[&Named<LoopPass>]) -> PassResult {
        for header in self.loop_headers() {
            for pass in passes {
                let run =
                    |cx: &mut Self, forest: &LoopForest, this| cx.run_named(pass, |cx| (pass.pass)(cx, forest, this));
                self.at_loop(header, run).transpose()?;
            }
        }
        Ok(())
    }

    /// A loop is known by its header, so one that a pass removes is passed over and one that it adds is not visited.
    pub(crate) fn loop_headers(&self) -> Vec<Block> {
        let forest = self.analysis::<LoopForest>();
        forest.inner_first().map(|this| forest.header(this)).collect()
    }

    pub(crate) fn at_loop<T>(
        &mut self,
        header: Block,
        visit: impl FnOnce(&mut Self, &LoopForest, Loop) -> T,
    ) -> Option<T> {
        let forest = self.analysis::<LoopForest>();
        forest.headed_by(header).map(|this| visit(self, &forest, this))
    }

    /// Whether a pass is to leave this function alone.
    pub(crate) fn is_exempt_from<P: ?Sized>(&self, pass: &Named<P>) -> bool {
        pass.is_optimisation && self.has_attribute(AttrKind::OptimizeNone)
    }

    fn run_named<P: ?Sized>(&mut self, pass: &Named<P>, run: impl FnOnce(&mut Self) -> PassResult) -> PassResult {
        if self.is_exempt_from(pass) {
            return Ok(());
        }
        self.run.supervise(pass, self, run)
    }
}

impl Supervised for FunctionContext<'_> {
    fn unit(&mut self) -> Unit<'_> {
        self.body.settle_records(self.module);
        Unit::Function { module: self.module, id: self.id, body: self.body }
    }

    fn trail(&mut self) -> &mut Trail {
        &mut self.trail
    }

    fn body(&self) -> Option<&Body> {
        Some(self.body)
    }
}
