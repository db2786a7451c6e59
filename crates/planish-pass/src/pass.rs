//! The four kinds of pass. What each may change follows from the context that it is given.

use planish_analysis::{CallGraph, Loop, LoopForest};
use planish_ir::Module;

use crate::{CallGraphContext, FunctionContext, ModuleContext, PassResult};

/// A pass with the whole module to itself.
pub trait ModulePass: Send + Sync {
    /// Runs the pass.
    fn run(&self, cx: &mut ModuleContext<'_>) -> PassResult;
}

/// A pass over one function, run on many at once.
pub trait FunctionPass: Send + Sync {
    /// Runs the pass on one function.
    fn run(&self, cx: &mut FunctionContext<'_>) -> PassResult;
}

/// A pass over one loop.
pub trait LoopPass: Send + Sync {
    /// Runs the pass on `this` loop. The forest describes the function as it is at the start of the call.
    fn run(&self, cx: &mut FunctionContext<'_>, forest: &LoopForest, this: Loop) -> PassResult;
}

/// A pass over one function that also reads the functions it calls, in their final form.
pub trait CallGraphPass: Send + Sync {
    /// Prepares one walk of the call graph, before any function is visited.
    fn begin(&self, m: &Module, graph: &CallGraph) -> Box<dyn CallGraphVisitor>;
}

/// One walk of a [`CallGraphPass`].
pub trait CallGraphVisitor: Send + Sync {
    /// Runs the pass on one function.
    fn run(&self, cx: &mut CallGraphContext<'_, '_>) -> PassResult;
}

impl<F: Fn(&mut ModuleContext<'_>) -> PassResult + Send + Sync> ModulePass for F {
    fn run(&self, cx: &mut ModuleContext<'_>) -> PassResult {
        self(cx)
    }
}

impl<F: Fn(&mut FunctionContext<'_>) -> PassResult + Send + Sync> FunctionPass for F {
    fn run(&self, cx: &mut FunctionContext<'_>) -> PassResult {
        self(cx)
    }
}

impl<F: Fn(&mut FunctionContext<'_>, &LoopForest, Loop) -> PassResult + Send + Sync> LoopPass for F {
    fn run(&self, cx: &mut FunctionContext<'_>, forest: &LoopForest, this: Loop) -> PassResult {
        self(cx, forest, this)
    }
}

/// A visitor with nothing to prepare is a pass by itself.
impl<V: CallGraphVisitor + Clone + 'static> CallGraphPass for V {
    fn begin(&self, _: &Module, _: &CallGraph) -> Box<dyn CallGraphVisitor> {
        Box::new(self.clone())
    }
}
