//! A loop pass with one summary for the module.

use planish::prelude::*;

pub struct LoopCensus;

impl LoopSweep for LoopCensus {
    type State = ();
    type Output = u32;

    fn begin(&self, _: &mut ModuleContext) -> PassResult {
        Ok(())
    }

    fn run(&self, _: &(), _: &mut FunctionContext, forest: &LoopForest, this: Loop) -> PassResult<u32> {
        Ok(forest.depth(this))
    }

    fn finish(&self, _: (), cx: &mut ModuleContext, depths: Vec<(GlobalId, u32)>) -> PassResult {
        let deepest = depths.iter().map(|&(_, depth)| depth).max().unwrap_or(0);
        let cycles = CallGraph::new(cx.module).bottom_up(cx.module).groups().filter(|scc| scc.len() > 1).count();
        eprintln!("{} loops, nested {deepest} deep; {cycles} cycles of calls", depths.len());
        Ok(())
    }
}
