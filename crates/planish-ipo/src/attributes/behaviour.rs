//! What a function does as a whole: its memory effects, and whether it throws, ends, frees or recurses.

use planish_analysis::{FunctionView, ObjectKind};
use planish_ir::{
    AtomicOrdering, Attr, AttrKind, AttrKinds, AttrList, Block, Call, Effects, GlobalId, Inst, Intrinsic, MemoryClass,
    MemoryEffects, ModRef, Module, Opcode, Position, Value,
};
use smallvec::SmallVec;

/// What some code may do.
pub(super) struct Behaviour {
    effects: Effects,
    memory: MemoryEffects,
    /// What argument memory stands for in the calls within the cycle.
    recursive_arguments: MemoryEffects,
    frees: bool,
    recurses: bool,
    returns: bool,
}

impl Behaviour {
    /// What one function does. Calls of those that `is_in_cycle` accepts are taken to add nothing.
    pub fn of(f: FunctionView<'_>, is_in_cycle: impl Fn(GlobalId) -> bool) -> Behaviour {
        let mut seen = Behaviour {
            effects: Effects::empty(),
            memory: MemoryEffects::NONE,
            recursive_arguments: MemoryEffects::NONE,
            frees: false,
            recurses: false,
            returns: false,
        };
        for inst in f.body.all_insts().filter(|&inst| !f.body.opcode(inst).is_pure()) {
            match f.body.call(f.module, inst) {
                Some(call) => seen.note_call(f, inst, call, call.function.is_some_and(&is_in_cycle)),
                None => seen.note(f, inst),
            }
        }
        seen
    }

    /// What two functions of one cycle do together.
    pub fn with(self, other: Behaviour) -> Behaviour {
        Behaviour {
            effects: self.effects | other.effects,
            memory: self.memory | other.memory,
            recursive_arguments: self.recursive_arguments | other.recursive_arguments,
            frees: self.frees || other.frees,
            recurses: self.recurses || other.recurses,
            returns: self.returns || other.returns,
        }
    }

    /// `list` with what this behaviour allows to be promised. `has_loop` is asked only if it matters.
    pub fn add_to(&self, m: &Module, list: AttrList, has_loop: impl FnOnce() -> bool) -> AttrList {
        let old = m.attr_data(list);
        let through_arguments = MemoryEffects::everywhere(self.memory.get(MemoryClass::Argument));
        let mut memory = self.memory | (self.recursive_arguments & through_arguments);
        if old.param_kinds().has_any(AttrKinds::of(&[AttrKind::InAlloca, AttrKind::Preallocated, AttrKind::Writable])) {
            memory = memory | MemoryEffects::only(MemoryClass::Argument, ModRef::WRITE);
        }
        let memory = memory & old.memory();
        let must_end = old.has(AttrKind::MustProgress) && !memory.overall().contains(ModRef::WRITE);
        let holds = [
            (AttrKind::NoUnwind, !self.effects.contains(Effects::UNWINDS)),
            (
                AttrKind::NoSync,
                !self.effects.intersects(Effects::SYNCHRONISES | Effects::VOLATILE | Effects::CONVERGENT),
            ),
            (AttrKind::NoFree, !self.frees),
            (AttrKind::NoRecurse, !self.recurses),
            (AttrKind::NoReturn, !self.returns),
            (AttrKind::WillReturn, must_end || (!self.effects.contains(Effects::MAY_NOT_RETURN) && !has_loop())),
        ];
        let flags =
            holds.into_iter().filter(|&(kind, holds)| holds && !old.has(kind)).map(|(kind, _)| Attr::from(kind));
        let gained: SmallVec<[Attr; 8]> = flags.chain((memory != old.memory()).then(|| memory.into())).collect();
        if gained.is_empty() { list } else { m.add_attrs(list, Position::Function, gained) }
    }

    fn note(&mut self, f: FunctionView<'_>, inst: Inst) {
        let operation = f.body.operation(inst);
        let effects = f.body.effects(f.module, inst);
        self.effects |= effects;
        self.returns |= operation.opcode == Opcode::Ret;
        let access = |effect, access| if effects.contains(effect) { access } else { ModRef::empty() };
        let access = access(Effects::READS, ModRef::READ) | access(Effects::WRITES, ModRef::WRITE);
        let pointer = match operation.opcode {
            Opcode::Load | Opcode::Store | Opcode::CmpXchg | Opcode::AtomicRmw => {
                let orders_others = operation.access().ordering > AtomicOrdering::Monotonic;
                (!orders_others).then(|| f.body.operand(inst, usize::from(operation.opcode == Opcode::Store)))
            }
            _ => None,
        };
        self.memory =
            self.memory | pointer.map_or(MemoryEffects::everywhere(access), |pointer| reach(f, pointer, access));
        if effects.contains(Effects::VOLATILE) {
            self.memory = self.memory | MemoryEffects::only(MemoryClass::Inaccessible, ModRef::all());
        }
    }

    fn note_call(&mut self, f: FunctionView<'_>, inst: Inst, call: Call<'_>, is_in_cycle: bool) {
        if call.intrinsic() == Some(Intrinsic::NoAliasScopeDecl) {
            return;
        }
        let through_arguments = |access: ModRef| {
            let arguments = call.arguments().iter().enumerate();
            let pointers = arguments.filter(|&(_, &argument)| f.module.scalar_type(f.type_of(argument)).is_pointer());
            pointers.fold(MemoryEffects::NONE, |all, (index, &pointer)| {
                let copy = if call.param_has(index, AttrKind::ByVal) { ModRef::READ } else { ModRef::empty() };
                all | reach(f, pointer, access & call.param_access(index) | copy)
            })
        };
        if is_in_cycle && call.site.bundles.is_empty() {
            self.recursive_arguments = self.recursive_arguments | through_arguments(ModRef::all());
            self.memory = self.memory | through_arguments(ModRef::empty());
            (self.recurses, self.effects) = (true, self.effects | Effects::MAY_NOT_RETURN);
            return;
        }
        let (mut effects, kinds) = (call.effects(), call.kinds(Position::Function));
        // An exception that no clause of the landing pad matches passes it by.
        if f.body.opcode(inst) == Opcode::Invoke && catches_everything(f, f.body.successor(f.body.block_of(inst), 1)) {
            effects -= Effects::UNWINDS;
        }
        self.effects |= effects;
        self.frees |= !kinds.has(AttrKind::NoFree) && effects.contains(Effects::WRITES);
        let is_leaf =
            call.function.is_some_and(|id| f.module.global(id).is_declaration()) && kinds.has(AttrKind::NoCallback);
        self.recurses |= !is_leaf && !kinds.has(AttrKind::NoRecurse);
        if self.memory != MemoryEffects::ANY {
            let memory = if effects.contains(Effects::VOLATILE) { MemoryEffects::ANY } else { call.memory() };
            // Other memory includes that of any argument of this function that has escaped.
            let elsewhere = memory.with(MemoryClass::Argument, memory.get(MemoryClass::Other));
            self.memory = self.memory | elsewhere | through_arguments(memory.get(MemoryClass::Argument));
        }
    }
}

fn catches_everything(f: FunctionView<'_>, pad: Block) -> bool {
    let pad = f.body.first_non_phi(pad);
    let is_total = |&clause: &Value| clause == Value::NULL || f.module.element_count(f.type_of(clause)) == Some(0);
    f.body.opcode(pad) == Opcode::LandingPad && f.body.operands(pad).iter().any(is_total)
}

/// What callers can see of an access through `pointer`.
fn reach(f: FunctionView<'_>, pointer: Value, access: ModRef) -> MemoryEffects {
    let (object, only) = (f.underlying_object(pointer), |class| MemoryEffects::only(class, access));
    match f.object_kind(object) {
        ObjectKind::Stack => MemoryEffects::NONE,
        ObjectKind::Global if f.is_constant_object(object) => MemoryEffects::NONE,
        ObjectKind::Argument | ObjectKind::ExclusiveArgument | ObjectKind::CopiedArgument => {
            only(MemoryClass::Argument)
        }
        ObjectKind::Global | ObjectKind::Allocation => only(MemoryClass::Other) | only(MemoryClass::Errno),
        _ => only(MemoryClass::Argument) | only(MemoryClass::Other) | only(MemoryClass::Errno),
    }
}
