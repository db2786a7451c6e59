//! The values that a resumer needs from before a suspension.
//!
//! Each is stored in the frame where it is defined, and loaded at the landings that lead to its uses. So nothing new
//! touches the frame on the way into a suspension, where another thread may already have freed it. A value that many
//! landings lead to is loaded in the blocks that use it instead, if the frame is sure to be there.

use planish_ir::{Block, Body, EntitySet, Inst, Intrinsic, Module, Opcode, SecondaryMap, SsaUpdater, Use};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Refusal;
use crate::frame::Frame;
use crate::part::Part;

/// The most landings at which one value is loaded, where there is a choice.
const MAX_LANDINGS: usize = 8;

/// A value that one resumer must load.
pub(crate) struct Reload {
    pub value: Inst,
    /// Where it is loaded, or `None` if that is at its uses.
    landings: Option<SmallVec<[Block; 2]>>,
}

/// The uses of a value that its definition in this part does not plainly reach.
fn distant_uses(part: &Part, value: Inst) -> impl Iterator<Item = Use> + '_ {
    let (body, home) = (&part.body, part.body.block_of(value));
    body.uses(value).filter(move |&one| part.runs(one.user) && body.use_block(one) != home)
}

/// Finds what one resumer must load.
pub(crate) fn find_reloads(m: &Module, part: &Part, frameless: &EntitySet<Block>) -> Result<Vec<Reload>, Refusal> {
    let body = &part.body;
    // What the entry block holds is made anew in each part, and these two become constants.
    let is_carried = |&inst: &Inst| {
        body.block_of(inst) != Block::ENTRY
            && !matches!(body.intrinsic(m, inst), Some(Intrinsic::CoroSize | Intrinsic::CoroAlign))
    };
    let (mut searched_for, mut pending, mut reloads) =
        (SecondaryMap::<Block, Option<Inst>>::new(), Vec::new(), Vec::new());
    for value in body.arguments().chain(body.all_insts().filter(is_carried)) {
        let (home, mut landings) = (body.block_of(value), SmallVec::new());
        pending.extend(distant_uses(part, value).map(|one| body.use_block(one)));
        let has_choice =
            pending.iter().all(|&block| !frameless.contains(block) && body.insertion_point(block).is_some());
        while let Some(block) = pending.pop() {
            if block == home || searched_for[block].replace(value) == Some(value) {
                continue;
            }
            match part.landings.contains(block) {
                true if has_choice && landings.len() == MAX_LANDINGS => {
                    pending.clear();
                    landings.push(block);
                }
                true => landings.push(block),
                false => pending.extend(body.predecessors(block).iter().map(|edge| edge.block)),
            }
        }
        if !landings.is_empty() {
            check_storable(m, body, value)?;
            let landings = Some(landings).filter(|all| !has_choice || all.len() <= MAX_LANDINGS);
            reloads.push(Reload { value, landings });
        }
    }
    Ok(reloads)
}

fn check_storable(m: &Module, body: &Body, value: Inst) -> Result<(), Refusal> {
    match body.opcode(value) {
        _ if m.alloc_size(body.ty(value)).is_none() => Err("a value without a fixed size lives across a suspension"),
        Opcode::CallBr => Err("the result of a callbr lives across a suspension"),
        Opcode::Phi if body.insertion_point(body.block_of(value)).is_none() => {
            Err("a phi of a catchswitch lives across a suspension")
        }
        _ => Ok(()),
    }
}

/// Loads each value at its landings, and has its uses take whichever of those and of its definition reaches them.
pub(crate) fn insert_reloads(m: &Module, part: &mut Part, reloads: &[Reload], frame: &Frame) {
    let mut updater = SsaUpdater::default();
    for &Reload { value, ref landings } in reloads {
        let (uses, is_defined_here) = (Vec::from_iter(distant_uses(part, value)), part.runs(value));
        let body = &mut part.body;
        let Some(landings) = landings else {
            let mut loads = FxHashMap::default();
            for one in uses {
                let block = body.use_block(one);
                let load = |&block: &Block| {
                    let start = body.insertion_point(block).expect("a block with a catchswitch leaves no choice");
                    frame.reload(&mut body.before(m, start), part.frame.into(), value)
                };
                let loaded = *loads.entry(block).or_insert_with_key(load);
                body.set_operand(one.user, one.index, loaded);
            }
            continue;
        };
        updater.reset(body.ty(value), body.name(value));
        if is_defined_here && body.argument_index(value).is_none() {
            updater.define(body.block_of(value), value.into());
        }
        for &landing in landings {
            let loaded = frame.reload(&mut body.before(m, body.terminator(landing)), part.frame.into(), value);
            updater.define(landing, loaded);
        }
        uses.into_iter().for_each(|one| updater.rewrite_use(m, body, one));
    }
}
