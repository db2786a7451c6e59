//! Inlining an `invoke`: whatever unwinds out of the copy must reach the invoke's landing pad.

use planish_ir::{Appended, Block, Body, Effects, Inst, Module, Opcode, Operation, Value};
use smallvec::SmallVec;

/// The landing pad that an inlined `invoke` unwound to.
pub(super) struct OuterPad {
    landing_pad: Inst,
    /// The values that the pad's phis had for the invoke.
    incoming: SmallVec<[Value; 4]>,
}

impl OuterPad {
    /// Turns `call` into a plain call if it is an `invoke`, and remembers its landing pad.
    pub fn detach(m: &Module, body: &mut Body, call: Inst) -> Option<OuterPad> {
        let edge = (body.opcode(call) == Opcode::Invoke).then(|| body.successors(body.block_of(call))[1])?;
        let incoming = body.phis(edge.block).map(|phi| body.operand(phi, edge.index as usize)).collect();
        let landing_pad = body.first_non_phi(edge.block);
        body.invoke_to_call(m, call);
        (body.opcode(landing_pad) == Opcode::LandingPad).then_some(OuterPad { landing_pad, incoming })
    }

    /// Makes the copy's calls unwind here, its landing pads catch what this one does, and its `resume`s continue here.
    pub fn catch_from(&self, m: &Module, body: &mut Body, copy: &Appended) {
        let mut resumes = SmallVec::<[Inst; 2]>::new();
        // Going backwards, each split moves only the instructions up to the previous one.
        for inst in copy.insts().rev() {
            match body.opcode(inst) {
                Opcode::Call if body.effects(m, inst).contains(Effects::UNWINDS) && can_be_invoked(m, body, inst) => {
                    body.call_to_invoke(inst, body.block_of(self.landing_pad), in_order(self.incoming.iter().copied()));
                }
                Opcode::LandingPad => self.add_clauses_to(body, inst),
                Opcode::Resume => resumes.push(inst),
                _ => {}
            }
        }
        if !resumes.is_empty() {
            self.forward_resumes(m, body, &resumes);
        }
    }

    fn add_clauses_to(&self, body: &mut Body, inner: Inst) {
        let mut clauses = body.operands(inner).to_vec();
        clauses.extend(body.operands(self.landing_pad).iter().filter(|clause| !body.operands(inner).contains(clause)));
        let is_cleanup = body.operation(inner).is_cleanup() || body.operation(self.landing_pad).is_cleanup();
        body.set_operands(inner, &clauses);
        body.set_operation(inner, Operation::landing_pad(body.ty(inner), is_cleanup));
    }

    /// Splits the pad after its `landingpad`, so that a `resume` can jump to the rest with its own exception.
    fn forward_resumes(&self, m: &Module, body: &mut Body, resumes: &[Inst]) {
        let pad: Block = body.block_of(self.landing_pad);
        let definitions: SmallVec<[Inst; 4]> = body.phis(pad).chain([self.landing_pad]).collect();
        let rest = body.split_block(body.next_inst(self.landing_pad).expect("a landing pad does not end its block"));
        for &definition in definitions.iter().rev() {
            let merged = body.add_phi(rest, body.ty(definition), &[definition.into()]);
            body.replace_uses(definition, merged.into());
            body.set_operand(merged, 0, definition.into());
        }
        for &resume in resumes {
            let (block, exception) = (body.block_of(resume), body.operand(resume, 0));
            body.add_edge(block, rest, in_order(self.incoming.iter().copied().chain([exception])));
            body.keep_only_edge(m, block, 0);
        }
    }
}

/// Few intrinsics can be invoked, and the others do not unwind even where they are not marked so.
fn can_be_invoked(m: &Module, body: &Body, inst: Inst) -> bool {
    body.call(m, inst).is_some_and(|call| !call.calls_intrinsic() || call.intrinsic().is_some_and(is_invokable))
}

fn is_invokable(intrinsic: planish_ir::Intrinsic) -> bool {
    use planish_ir::Intrinsic::*;
    matches!(intrinsic, CoroResume | CoroDestroy | GcStatepoint | Patchpoint | PatchpointVoid)
}

fn in_order(mut values: impl Iterator<Item = Value>) -> impl FnMut(&Body, Inst) -> Value {
    move |_, _| values.next().expect("one value for each phi")
}
