//! The one answer to "may I move, merge or delete this instruction?".

use crate::{
    AtomicOrdering, AttrKind, AttrKinds, Body, Call, Flags, Inst, MdKind, ModRef, Module, Opcode, Position, Type,
};

bitflags::bitflags! {
    /// What an instruction may do besides computing its result.
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    pub struct Effects: u16 {
        /// It may read memory.
        const READS = 1 << 0;
        /// It may write memory. Volatile and ordered accesses count as both reading and writing.
        const WRITES = 1 << 1;
        /// It may throw.
        const UNWINDS = 1 << 2;
        /// It may neither return nor throw: by looping, exiting or jumping away.
        const MAY_NOT_RETURN = 1 << 3;
        /// Its behaviour is undefined for some operands, so it must not run where it did not before.
        const MAY_TRAP = 1 << 4;
        /// It is a volatile access.
        const VOLATILE = 1 << 5;
        /// It may order memory with other threads.
        const SYNCHRONISES = 1 << 6;
        /// The set of threads that run it together must not change.
        const CONVERGENT = 1 << 7;
        /// It must not be copied.
        const NO_DUPLICATE = 1 << 8;
        /// Its meaning depends on where it stands, as for a phi or an alloca.
        const PINNED = 1 << 9;
        /// It is part of the function's structure: a terminator, a pad or an argument.
        const STRUCTURAL = 1 << 10;
    }
}

impl Effects {
    /// Whether the instruction can be erased when its result is unused.
    #[inline]
    pub fn is_removable(self) -> bool {
        !self.intersects(Effects::WRITES | Effects::UNWINDS | Effects::MAY_NOT_RETURN | Effects::STRUCTURAL)
    }

    /// Whether the instruction can run anywhere that its operands are available. See [`Body::prepare_to_speculate`].
    #[inline]
    pub fn is_speculatable(self) -> bool {
        self.is_empty()
    }

    /// Whether control surely goes on after the instruction.
    #[inline]
    pub fn always_continues(self) -> bool {
        !self.intersects(Effects::UNWINDS | Effects::MAY_NOT_RETURN)
    }

    /// Whether the instruction may be copied onto separate paths.
    #[inline]
    pub fn is_duplicable(self) -> bool {
        !self.intersects(Effects::NO_DUPLICATE | Effects::CONVERGENT)
    }

    #[inline]
    fn when(self, condition: bool) -> Effects {
        if condition { self } else { Effects::empty() }
    }
}

const CLOBBERS: Effects = Effects::READS.union(Effects::WRITES);

impl Call<'_> {
    /// What running the call may do.
    pub fn effects(&self) -> Effects {
        let (kinds, memory) = (self.kinds(Position::Function), self.memory().overall());
        let asm = self.function.is_none().then(|| self.inline_asm()).flatten();
        let may_synchronise = !kinds.has(AttrKind::NoSync) && !memory.is_empty() && !self.is_plain_transfer();
        Effects::READS.when(memory.contains(ModRef::READ))
            | Effects::WRITES.when(memory.contains(ModRef::WRITE))
            | Effects::UNWINDS.when(!kinds.has(AttrKind::NoUnwind) && asm.is_none_or(|asm| asm.may_unwind))
            | Effects::MAY_NOT_RETURN.when(!kinds.has(AttrKind::WillReturn))
            | Effects::MAY_TRAP.when(!kinds.has(AttrKind::Speculatable) || !self.site.bundles.is_empty())
            | Effects::SYNCHRONISES.when(may_synchronise)
            | Effects::CONVERGENT.when(kinds.has(AttrKind::Convergent))
            | Effects::NO_DUPLICATE.when(kinds.has(AttrKind::NoDuplicate))
            | (CLOBBERS | Effects::VOLATILE)
                .when(asm.is_some_and(|asm| asm.side_effects) || self.is_volatile_transfer())
    }

    /// Whether this is a `memcpy`, `memmove` or `memset` marked volatile.
    pub fn is_volatile_transfer(&self) -> bool {
        self.is_transfer() && !self.arguments()[3].is_zero()
    }

    fn is_plain_transfer(&self) -> bool {
        self.is_transfer() && self.arguments()[3].is_zero()
    }

    fn is_transfer(&self) -> bool {
        use crate::Intrinsic::*;
        matches!(self.intrinsic(), Some(Memcpy | MemcpyInline | Memmove | Memset | MemsetInline))
    }
}

impl Body {
    /// What an instruction may do besides computing its result.
    #[inline]
    pub fn effects(&self, m: &Module, inst: Inst) -> Effects {
        let opcode = self.opcode(inst);
        if opcode.is_pure() && !(Opcode::UDiv..=Opcode::SRem).contains(&opcode) {
            return Effects::empty();
        }
        self.impure_effects(m, inst)
    }

    fn impure_effects(&self, m: &Module, inst: Inst) -> Effects {
        use Opcode::*;
        let operation = self.operation(inst);
        let structure = Effects::STRUCTURAL | Effects::PINNED;
        // A token cannot pass through a phi, which copies of its definition would need.
        let token = (Effects::PINNED | Effects::NO_DUPLICATE).when(operation.ty == Type::TOKEN);
        match operation.opcode {
            UDiv | URem | SDiv | SRem => {
                let (divisor, is_signed) =
                    (m.as_splat_int(self.operand(inst, 1)), matches!(operation.opcode, SDiv | SRem));
                Effects::MAY_TRAP.when(divisor.is_none_or(|int| int.is_zero() || (is_signed && int.is_all_ones())))
            }
            Load | Store | Fence | CmpXchg | AtomicRmw => {
                let access = operation.access();
                Effects::MAY_TRAP
                    | Effects::READS.when(operation.opcode != Store)
                    | Effects::WRITES.when(operation.opcode != Load)
                    | (CLOBBERS | Effects::VOLATILE).when(access.volatile)
                    | Effects::MAY_NOT_RETURN.when(access.volatile && operation.opcode == Store)
                    | (CLOBBERS | Effects::SYNCHRONISES).when(access.ordering > AtomicOrdering::Unordered)
            }
            Call | Invoke | CallBr => {
                let effects = self.call(m, inst).map_or(Effects::all(), |call| call.effects());
                let is_fixed = operation.opcode != Call || operation.tail() == crate::TailKind::MustTail;
                effects | token | structure.when(is_fixed)
            }
            VaArg => CLOBBERS | Effects::MAY_TRAP,
            Phi | Alloca => Effects::PINNED,
            Resume => structure | Effects::UNWINDS,
            CatchSwitch | CatchRet | CleanupRet | CatchPad | CleanupPad => {
                structure | CLOBBERS | Effects::UNWINDS | token
            }
            _ => structure,
        }
    }

    /// Drops the attributes and metadata whose broken promise would be undefined behaviour, before an instruction is
    /// moved to where it did not always run.
    pub fn prepare_to_speculate(&mut self, m: &Module, inst: Inst) {
        const HARMLESS: [MdKind; 7] = [
            MdKind::ANNOTATION,
            MdKind::RANGE,
            MdKind::NONNULL,
            MdKind::ALIGN,
            MdKind::FPMATH,
            MdKind::PROF,
            MdKind::NOSANITIZE,
        ];
        const BINDING: AttrKinds =
            AttrKinds::of(&[AttrKind::NoUndef, AttrKind::Dereferenceable, AttrKind::DereferenceableOrNull]);
        self.set_attachments(inst, m.filter_attachments(self.attachments(inst), |kind, _| HARMLESS.contains(&kind)));
        if let Some(call) = self.call(m, inst) {
            let positions = (0..call.arguments().len()).map(Position::Param).chain([Position::Result]);
            let attributes =
                positions.fold(call.site.attributes, |list, position| m.remove_attrs(list, position, BINDING));
            self.set_call_attributes(m, inst, attributes);
        }
    }

    /// Drops the flags, attributes and metadata that can make an instruction's result poison.
    pub fn drop_poison_promises(&mut self, m: &Module, inst: Inst) {
        const POISONING: AttrKinds =
            AttrKinds::of(&[AttrKind::Range, AttrKind::NonNull, AttrKind::Alignment, AttrKind::NoFPClass]);
        self.set_flags(inst, self.flags(inst).difference(Flags::POISONING));
        let is_harmless = |kind, _| ![MdKind::RANGE, MdKind::NONNULL, MdKind::ALIGN].contains(&kind);
        self.set_attachments(inst, m.filter_attachments(self.attachments(inst), is_harmless));
        if let Some(attributes) = self.call(m, inst).map(|call| call.site.attributes) {
            self.set_call_attributes(m, inst, m.remove_attrs(attributes, Position::Result, POISONING));
        }
    }
}
