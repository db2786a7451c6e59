//! The four kinds of pass. What each may change follows from the context that it is given.

use planish_analysis::{CallGraph, Loop, LoopForest};
use planish_ir::Module;

use crate::{CallGraphContext, FunctionContext, ModuleContext, PassResult};

pub(crate) type ModulePass = dyn Fn(&mut ModuleContext<'_>) -> PassResult + Send + Sync;
pub(crate) type FunctionPass = dyn Fn(&mut FunctionContext<'_>) -> PassResult + Send + Sync;
pub(crate) type LoopPass = dyn Fn(&mut FunctionContext<'_>, &LoopForest, Loop) -> PassResult + Send + Sync;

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

/// A visitor with nothing to prepare is a pass by itself.
impl<V: CallGraphVisitor + Clone + 'static> CallGraphPass for V {
    fn begin(&self, _: &Module, _: &CallGraph) -> Box<dyn CallGraphVisitor> {
        Box::new(self.clone())
    }
}
