//! How funclets nest, and where exceptions go from them. Each pad and return is already known to be sound on its own.

use planish_ir::{AttrKind, Block, Body, Call, EntitySet, Inst, Module, Opcode};
use rustc_hash::FxHashMap;

use super::bundles;
use crate::cycles::first_reaching_cycle;
use crate::report::{Locate, Verdict};

/// A pad, or `None` for the function itself as a parent and for its caller as a target.
type Pad = Option<Inst>;

struct Funclets<'a> {
    m: &'a Module,
    body: &'a Body,
    /// Where the exceptions that leave each pad go.
    exits: FxHashMap<Inst, Pad>,
    /// The pads that unwind to another with the same parent.
    sibling_edges: Vec<(Inst, Inst)>,
}

pub(super) fn check(m: &Module, body: &Body) -> Verdict {
    let mut funclets = Funclets { m, body, exits: FxHashMap::default(), sibling_edges: Vec::new() };
    let pads: Vec<_> = body.blocks().filter_map(|block| funclets.pad_of(block)).collect();
    let nesting: Vec<_> = pads.iter().filter_map(|&pad| Some((pad, funclets.parent(pad)?))).collect();
    check_acyclic(&nesting, "a pad cannot be within itself")?;
    for block in body.blocks() {
        funclets.check_unwinding(block).at_inst(body.terminator(block))?;
    }
    check_acyclic(&funclets.sibling_edges, "pads cannot handle each other's exceptions")?;
    funclets.check_runtime_calls(&pads)
}

fn check_acyclic(edges: &[(Inst, Inst)], message: &str) -> Verdict {
    first_reaching_cycle(edges).map_or(Ok(()), |pad| refusal!("{message}").at_inst(pad))
}

/// Whether the call is of an intrinsic that becomes a call into the Objective-C runtime.
fn becomes_runtime_call(call: &Call<'_>) -> bool {
    let name = call.intrinsic().and_then(|intrinsic| intrinsic.name().strip_prefix("llvm.objc."));
    name.is_some_and(|name| !name.starts_with("arc.") && !name.starts_with("clang."))
}

impl Funclets<'_> {
    /// The `catchswitch`, `catchpad` or `cleanuppad` that opens a block.
    fn pad_of(&self, block: Block) -> Pad {
        let is_funclet_pad = |opcode: Opcode| opcode.is_pad() && opcode != Opcode::LandingPad;
        Some(self.body.first_non_phi(block)).filter(|&first| is_funclet_pad(self.body.opcode(first)))
    }

    fn parent(&self, pad: Inst) -> Pad {
        self.body.operand(pad, 0).as_inst()
    }

    fn switch_target(&self, switch: Inst) -> Pad {
        let has_target = self.body.operation(switch).has_unwind_target();
        has_target.then(|| self.pad_of(self.body.successor(self.body.block_of(switch), 0)))?
    }

    fn check_unwinding(&mut self, block: Block) -> Verdict {
        let (body, last) = (self.body, self.body.terminator(block));
        let (source, target) = match body.opcode(last) {
            Opcode::CleanupRet => {
                let (pad, target) =
                    (self.parent(last), body.successors(block).first().and_then(|edge| self.pad_of(edge.block)));
                ensure!(target.is_none_or(|target| self.parent(target) != pad), "`cleanupret` must leave its own pad");
                (pad, target)
            }
            // Unwinding to the caller is also how a `catchswitch` says that it never unwinds.
            Opcode::CatchSwitch if body.operation(last).has_unwind_target() => (Some(last), self.switch_target(last)),
            Opcode::Invoke => {
                let (Some(call), Some(target)) = (body.call(self.m, last), self.pad_of(body.successor(block, 1)))
                else {
                    return Ok(());
                };
                let source = bundles::find(self.m, &call, "funclet").and_then(|inputs| inputs[0].as_inst());
                let is_marker = call.calls_intrinsic() && call.has(AttrKind::NoUnwind) && !becomes_runtime_call(&call);
                if is_marker && source.is_none() {
                    return Ok(());
                }
                (source, Some(target))
            }
            _ => return Ok(()),
        };
        self.follow_edge(source, target)
    }

    /// Notes `target` as the exit of every pad that an exception leaves on its way there from `source`.
    fn follow_edge(&mut self, mut source: Pad, target: Pad) -> Verdict {
        let outer = target.and_then(|target| self.parent(target));
        while source != outer {
            let pad = require!(source, "an unwind edge can enter only one pad");
            ensure!(source != target, "a pad cannot handle the exceptions raised within it");
            if let Some(earlier) = self.exits.insert(pad, target) {
                ensure!(earlier == target, "all unwind edges out of a pad must go to one place");
                return Ok(());
            }
            source = self.parent(pad);
            self.sibling_edges.extend(target.filter(|_| source == outer).map(|target| (pad, target)));
            if let Some(switch) = source.filter(|_| self.body.opcode(pad) == Opcode::CatchPad) {
                ensure!(Some(switch) != target, "a pad cannot handle the exceptions raised within it");
                ensure!(self.switch_target(switch) == target, "a catch must unwind to where its `catchswitch` does");
                return Ok(());
            }
        }
        Ok(())
    }

    /// Inside a funclet, a call with no "funclet" bundle counts as unreachable, and so does an intrinsic that becomes one.
    fn check_runtime_calls(&self, pads: &[Inst]) -> Verdict {
        let body = self.body;
        let funclets = pads.iter().filter(|&&pad| body.opcode(pad) != Opcode::CatchSwitch);
        let mut stack: Vec<_> = funclets.map(|&pad| body.block_of(pad)).collect();
        let mut seen = EntitySet::new();
        while let Some(block) = stack.pop() {
            if !seen.insert(block) {
                continue;
            }
            let lacks_bundle =
                |call: Call<'_>| becomes_runtime_call(&call) && bundles::find(self.m, &call, "funclet").is_none();
            if let Some(inst) = body.insts(block).find(|&inst| body.call(self.m, inst).is_some_and(lacks_bundle)) {
                return refusal!("inside a funclet, this intrinsic needs a \"funclet\" bundle").at_inst(inst);
            }
            let last = body.terminator(block);
            let outer = || self.parent(self.parent(self.parent(last)?)?);
            if body.opcode(last) != Opcode::CatchRet || outer().is_some() {
                stack.extend(body.successors(block).iter().map(|edge| edge.block).filter(|&next| !body.is_pad(next)));
            }
        }
        Ok(())
    }
}
