//! What the passes of one run of the code generator share, and the kinds of pass that work on it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use planish_ir::{GlobalId, Module};
use planish_pass::{FunctionContext, ModuleContext, PassError, PassResult, Pipeline, Runner, Step};
use rustc_hash::FxHashMap;

use crate::emit::Guarded;
use crate::{EmitterHook, MachineFunction, Target};

/// The target, and what has been made so far, for one module.
pub struct Compilation {
    target: Box<dyn Target>,
    functions: Mutex<FxHashMap<GlobalId, MachineFunction>>,
    pub(crate) hooks: Mutex<Vec<Arc<dyn EmitterHook>>>,
    pub(crate) assembly: Mutex<Option<String>>,
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The compilation that a pass has found, or not, among the facts.
pub(crate) fn current(fact: Option<Arc<Compilation>>) -> PassResult<Arc<Compilation>> {
    fact.ok_or_else(|| PassError::new("it runs only in the code generator, as in 'planish llc'"))
}

const NOT_SELECTED: &str = "has no machine code: it must be defined before 'isel', and that must run before this pass";

impl Compilation {
    /// A compilation that has not begun.
    pub fn new(target: impl Target + 'static) -> Arc<Compilation> {
        Arc::new(Compilation {
            target: Box::new(target),
            functions: Mutex::default(),
            hooks: Mutex::default(),
            assembly: Mutex::default(),
        })
    }

    /// The target.
    pub fn target(&self) -> &dyn Target {
        &*self.target
    }

    /// Runs a [`pipeline`](crate::pipeline()), and gives the assembly if it has got as far as `emit`.
    pub fn run(
        self: &Arc<Self>,
        mut runner: Runner<'_>,
        pipeline: &Pipeline,
        m: &mut Module,
    ) -> PassResult<Option<String>> {
        runner.provide(self.clone());
        runner.run(pipeline, m)?;
        Ok(lock(&self.assembly).take())
    }

    /// A function's machine code as text, once it has been selected.
    pub fn describe(&self, m: &Module, function: GlobalId) -> Option<String> {
        lock(&self.functions).get(&function).map(|function| function.describe(m, self.target.register_classes()))
    }

    /// Gives a function its machine code, as `isel` or a pass that replaces it does.
    pub fn define(&self, function: MachineFunction) {
        lock(&self.functions).insert(function.id, function);
    }

    /// Borrows away the machine code of all functions, in module order.
    pub(crate) fn take_all(&self, m: &Module) -> PassResult<Vec<MachineFunction>> {
        let mut functions = lock(&self.functions);
        let missing = |id| PassError::new(format_args!("@{} {NOT_SELECTED}", m.name_of(id)));
        m.defined_functions().map(|id| functions.remove(&id).ok_or_else(|| missing(id))).collect()
    }
}

/// A pass over one function's machine code, run on many at once. It may stand anywhere after `isel`.
pub fn machine_function_step(
    name: &str,
    pass: impl Fn(&FunctionContext<'_>, &mut MachineFunction) -> PassResult + Send + Sync + 'static,
) -> Step {
    Step::function(name, move |cx| {
        let compilation = current(cx.fact())?;
        let function = lock(&compilation.functions).remove(&cx.id);
        let mut function = function.ok_or_else(|| PassError::new(format_args!("it {NOT_SELECTED}")))?;
        pass(cx, &mut function)?;
        compilation.define(function);
        Ok(())
    })
}

/// A pass over the machine code of all functions, in module order. It may stand anywhere after `isel`.
pub fn machine_module_step(
    name: &str,
    pass: impl Fn(&mut ModuleContext<'_>, &mut [MachineFunction]) -> PassResult + Send + Sync + 'static,
) -> Step {
    Step::module(name, move |cx| {
        let compilation = current(cx.fact())?;
        let mut functions = compilation.take_all(cx.module)?;
        pass(cx, &mut functions)?;
        functions.into_iter().for_each(|function| compilation.define(function));
        Ok(())
    })
}

/// A pass that has `emit` call a hook. It may stand anywhere before that. Hooks are called in their passes' order.
pub fn emitter_step(name: &str, hook: impl EmitterHook + 'static) -> Step {
    let hook: Arc<dyn EmitterHook> = Arc::new(Guarded(hook));
    Step::module(name, move |cx| {
        lock(&current(cx.fact())?.hooks).push(hook.clone());
        Ok(())
    })
}
