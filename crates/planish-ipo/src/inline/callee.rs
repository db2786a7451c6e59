//! What the inliner works out once about each callee.

use std::sync::OnceLock;

use planish_analysis::{ColdBlocks, FunctionView, LoopForest};
use planish_ir::{
    AttrKind, AttrKinds, Body, Call, Dominators, GlobalId, Inst, Intrinsic, Module, Opcode, Position, Renewer, TailKind,
};
use planish_pass::Finished;

use super::cost;
use super::frequency::Frequencies;
use super::scopes::Exclusions;

/// A finished function that could be inlined.
#[derive(Clone, Copy)]
pub(super) struct Callee<'a> {
    pub id: GlobalId,
    pub finished: &'a Finished,
    pub summary: &'a Summary,
}

#[derive(Default)]
pub(super) struct Summary {
    pub can_be_inlined: bool,
    /// The cost with nothing known of the arguments.
    pub cost: i32,
    /// The bytes of its static allocas, if it has any.
    pub frame_size: Option<u64>,
    pub has_calls: bool,
    /// Whether it calls anything but intrinsics. Those of Objective-C count, as they become calls of its runtime.
    pub has_real_calls: bool,
    /// Whether it makes a call whose ABI depends on the target features.
    pub passes_vectors: bool,
    pub has_dynamic_alloca: bool,
    pub has_noalias_parameter: bool,
    pub stores: u32,
    /// Whether it has attachments that each copy needs its own of.
    pub has_own_metadata: bool,
    // Few callees are asked for these.
    dominators: OnceLock<Box<Dominators>>,
    frequencies: OnceLock<Box<Frequencies>>,
    exclusions: OnceLock<Option<Box<Exclusions>>>,
}

impl<'a> Callee<'a> {
    #[inline]
    pub fn body(self) -> &'a Body {
        &self.finished.body
    }

    pub fn dominators(self) -> &'a Dominators {
        self.summary.dominators.get_or_init(|| Box::new(Dominators::new(self.body())))
    }

    pub fn frequencies(self, m: &Module) -> &'a Frequencies {
        self.summary.frequencies.get_or_init(|| {
            let (body, dominators) = (self.body(), self.dominators());
            let (forest, cold) = (LoopForest::new(body, dominators), ColdBlocks::new(m, body, dominators));
            Box::new(Frequencies::new(m, body, dominators, &forest, &cold))
        })
    }

    pub fn exclusions(self, m: &Module) -> Option<&'a Exclusions> {
        self.summary.exclusions.get_or_init(|| Exclusions::find(m, self).map(Box::new)).as_deref()
    }
}

impl Summary {
    pub fn new(m: &Module, id: GlobalId, finished: &Finished) -> Summary {
        const TIED_TO_FRAME: AttrKinds = AttrKinds::of(&[AttrKind::Naked, AttrKind::PresplitCoroutine]);
        const TIED_TO_CALLER: AttrKinds = AttrKinds::of(&[AttrKind::InAlloca, AttrKind::Preallocated]);
        let (f, attributes) = (FunctionView::new(m, id, &finished.body), m.attr_data(finished.attributes));
        let mut summary = Summary::default();
        summary.can_be_inlined = !attributes.kinds(Position::Function).has_any(TIED_TO_FRAME)
            && !attributes.param_kinds().has_any(TIED_TO_CALLER)
            && f.body.blocks().all(|block| f.body.label(block).is_none())
            && f.body.all_insts().all(|inst| summary.note(f, inst));
        summary.has_noalias_parameter = attributes.param_kinds().has(AttrKind::NoAlias);
        summary
    }

    /// Takes account of one instruction, and says whether it could stand in another function.
    fn note(&mut self, f: FunctionView<'_>, inst: Inst) -> bool {
        self.cost = self.cost.saturating_add(cost::of_instruction(f.module, f.body, inst));
        self.has_own_metadata |= Renewer::is_needed(f.module, f.body.attachments(inst));
        match f.body.opcode(inst) {
            Opcode::Alloca if f.is_static_alloca(inst) => {
                let size = f.object_size(inst.into()).unwrap_or(0);
                self.frame_size = Some(size.saturating_add(self.frame_size.unwrap_or(0)));
            }
            Opcode::Store => self.stores += 1,
            Opcode::Alloca => self.has_dynamic_alloca = true,
            Opcode::IndirectBr | Opcode::CallBr | Opcode::CatchSwitch | Opcode::CleanupPad => return false,
            _ => return f.body.call(f.module, inst).is_none_or(|call| self.note_call(f, inst, call)),
        }
        true
    }

    fn note_call(&mut self, f: FunctionView<'_>, inst: Inst, call: Call<'_>) -> bool {
        use Intrinsic::*;
        self.has_calls = true;
        if !call.calls_intrinsic() {
            let types = call.arguments().iter().map(|&argument| f.type_of(argument)).chain([f.body.ty(inst)]);
            self.has_real_calls = true;
            self.passes_vectors |= types.into_iter().any(|ty| ty.is_vector() || ty.is_aggregate());
        }
        self.has_real_calls |= call.intrinsic().is_some_and(|intrinsic| intrinsic.name().starts_with("llvm.objc."));
        let is_tied_to_frame = matches!(
            call.intrinsic(),
            Some(
                VaStart
                    | LocalEscape
                    | IcallBranchFunnel
                    | Deoptimize
                    | Guard
                    | ConvergenceEntry
                    | GcRoot
                    | EhSjljSetjmp
            )
        );
        !is_tied_to_frame
            && call.function != Some(f.id)
            && f.body.tail_kind(inst) != TailKind::MustTail
            && !call.kinds(Position::Function).has_any(AttrKinds::of(&[AttrKind::ReturnsTwice, AttrKind::NoDuplicate]))
    }
}
