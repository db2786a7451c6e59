//! Sends the calls of one library function to another, and removes the prototype if nothing else needs it.

use planish::prelude::*;

pub struct ReplaceCalls {
    pub old: &'static str,
    pub new: &'static str,
}

impl FunctionSweep for ReplaceCalls {
    /// The two functions, if the module knows the old one.
    type State = Option<(GlobalId, GlobalId)>;
    type Output = ();

    fn begin(&self, cx: &mut ModuleContext) -> PassResult<Self::State> {
        let m = &*cx.module;
        Ok(m.global_named(self.old)
            .map(|old| (old, m.declare_function(self.new, m.global(old).value_type, AttrList::EMPTY))))
    }

    fn run(&self, state: &Self::State, cx: &mut FunctionContext) -> PassResult {
        let Some((old, new)) = *state else { return Ok(()) };
        let calls = cx.body.all_insts().filter(|&inst| cx.body.direct_callee(cx.module, inst) == Some(old));
        for call in calls.collect::<Vec<_>>() {
            cx.body.set_operand(call, 0, new.into());
            cx.count("calls replaced", 1);
        }
        Ok(())
    }

    fn finish(&self, state: Self::State, cx: &mut ModuleContext, _: Vec<(GlobalId, ())>) -> PassResult {
        let graph = CallGraph::new(cx.module);
        let is_unused =
            |&old: &GlobalId| cx.module.global(old).is_declaration() && graph.uses(old) == Default::default();
        let unused = state.map(|(old, _)| old).filter(is_unused);
        cx.module.delete_globals(unused);
        Ok(())
    }
}
