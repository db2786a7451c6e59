//! Turning panics into errors.
//!
//! A plugin has its own copy of the standard library, and a panic can be caught only by the copy that raised it. So a pass
//! is wrapped where it is made, in code that is compiled along with it, and not where it is run.

use std::panic::{AssertUnwindSafe, catch_unwind};

use planish_analysis::CallGraph;
use planish_ir::Module;

use crate::{CallGraphContext, CallGraphPass, CallGraphVisitor, PassError, PassResult};

/// The result of `work`, or the words for its panic.
#[inline]
pub(crate) fn caught<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<&str>().copied().or_else(|| panic.downcast_ref::<String>().map(String::as_str));
        format!("it panicked: {}", text.unwrap_or("(no message)"))
    })
}

/// Does `work`, and turns a panic into an error. Whatever else calls back into a plugin must be wrapped in this there.
#[inline]
pub fn guard<T>(work: impl FnOnce() -> PassResult<T>) -> PassResult<T> {
    caught(work).map_err(PassError::bug)?
}

pub(crate) struct GuardedPass<P>(pub P);

impl<P: CallGraphPass> CallGraphPass for GuardedPass<P> {
    fn begin(&self, m: &Module, graph: &CallGraph) -> Box<dyn CallGraphVisitor> {
        Box::new(GuardedVisitor(caught(|| self.0.begin(m, graph))))
    }
}

/// A panic in `begin` fails the pass on the first function.
struct GuardedVisitor(Result<Box<dyn CallGraphVisitor>, String>);

impl CallGraphVisitor for GuardedVisitor {
    fn run(&self, cx: &mut CallGraphContext<'_, '_>) -> PassResult {
        guard(|| self.0.as_ref().map_err(PassError::bug)?.run(cx))
    }
}
