//! An analysis of one's own, used by a pass that runs others first and takes a parameter.

use planish::prelude::*;

/// The number of instructions, where each loop around one makes it count tenfold.
struct Weight(u64);

impl Analysis for Weight {
    fn compute(m: &Module, body: &Body, analyses: &Analyses) -> Weight {
        let forest = analyses.get::<LoopForest>(m, body);
        let weights = body.all_insts().map(|inst| 10u64.saturating_pow(forest.block_depth(body.block_of(inst))));
        Weight(weights.fold(0, u64::saturating_add))
    }
}

pub fn weigh(cx: &mut FunctionContext, limit: u64) -> PassResult {
    let before = cx.analysis::<Weight>().0;
    cx.run("sroa,instcombine")?;
    let after = cx.analysis::<Weight>().0;
    cx.remark(RemarkKind::Analysis, None, || format!("weighs {before}, and {after} once simplified"));
    if after > limit { Err(PassError::new(format!("it weighs {after}, which is over {limit}"))) } else { Ok(()) }
}
