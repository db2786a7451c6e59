//! Inferring a function's attributes from its body and from those of its callees.

use planish_analysis::value_facts::ValueFacts;
use planish_analysis::{FunctionView, ObjectKind};
use planish_ir::{
    AtomicOrdering, Attr, AttrKind, AttrKinds, AttrList, Block, Call, Captures, Dominators, Effects, EntityRef, Inst,
    MemoryClass, MemoryEffects, ModRef, Opcode, Position, Use, Value,
};
use planish_pass::{CallGraphContext, CallGraphVisitor, FunctionContext, PassResult};
use smallvec::SmallVec;

/// The pass. It leaves alone a definition that the linker might replace, whose twin may be less refined.
#[derive(Clone, Copy, Debug)]
pub struct InferAttributes;

impl CallGraphVisitor for InferAttributes {
    fn run(&self, cx: &mut CallGraphContext<'_, '_>) -> PassResult {
        let (m, id) = (cx.function.module, cx.function.id);
        let is_opaque =
            cx.function.has_attribute(AttrKind::Naked) || cx.function.has_attribute(AttrKind::PresplitCoroutine);
        if m.has_exact_definition(id) && !is_opaque {
            let f = FunctionView::new(m, id, cx.function.body);
            let mut list = add_function_attributes(cx.function, f);
            list = f.body.arguments().fold(list, |list, argument| add_pointer_attributes(f, list, argument));
            cx.set_attributes(add_result_attributes(f, list));
        }
        Ok(())
    }
}

/// What the instructions seen so far may do. Calls of the function itself are taken to add nothing.
struct Behaviour {
    effects: Effects,
    memory: MemoryEffects,
    /// What the function's argument memory stands for in its calls of itself.
    recursive_arguments: MemoryEffects,
    frees: bool,
    recurses: bool,
    returns: bool,
}

fn add_function_attributes(cx: &FunctionContext<'_>, f: FunctionView<'_>) -> AttrList {
    let (m, none) = (f.module, MemoryEffects::NONE);
    let mut seen = Behaviour {
        effects: Effects::empty(),
        memory: none,
        recursive_arguments: none,
        frees: false,
        recurses: false,
        returns: false,
    };
    f.body.all_insts().for_each(|inst| seen.note(f, inst));

    let old = m.attr_data(cx.attributes());
    let through_arguments = MemoryEffects::everywhere(seen.memory.get(MemoryClass::Argument));
    let mut memory = seen.memory | (seen.recursive_arguments & through_arguments);
    if old.param_kinds().has_any(AttrKinds::of(&[AttrKind::InAlloca, AttrKind::Preallocated, AttrKind::Writable])) {
        memory = memory | MemoryEffects::only(MemoryClass::Argument, ModRef::WRITE);
    }
    let memory = memory & old.memory();
    let must_end = old.has(AttrKind::MustProgress) && !memory.overall().contains(ModRef::WRITE);
    let holds = [
        (AttrKind::NoUnwind, !seen.effects.contains(Effects::UNWINDS)),
        (AttrKind::NoSync, !seen.effects.intersects(Effects::SYNCHRONISES | Effects::VOLATILE | Effects::CONVERGENT)),
        (AttrKind::NoFree, !seen.frees),
        (AttrKind::NoRecurse, !seen.recurses),
        (AttrKind::NoReturn, !seen.returns),
        (AttrKind::WillReturn, must_end || (!seen.effects.contains(Effects::MAY_NOT_RETURN) && !has_cycle(cx))),
    ];
    let flags = holds.into_iter().filter(|&(kind, holds)| holds && !old.has(kind)).map(|(kind, _)| Attr::from(kind));
    let gained: SmallVec<[Attr; 8]> = flags.chain((memory != old.memory()).then(|| memory.into())).collect();
    if gained.is_empty() { cx.attributes() } else { m.add_attrs(cx.attributes(), Position::Function, gained) }
}

fn has_cycle(cx: &FunctionContext<'_>) -> bool {
    cx.body.last_block() != Block::ENTRY && {
        let order = cx.analysis::<Dominators>();
        let goes_back =
            |&from: &Block| cx.body.successors(from).iter().any(|to| order.rank(to.block) <= order.rank(from));
        order.reverse_postorder().iter().any(goes_back)
    }
}

impl Behaviour {
    fn note(&mut self, f: FunctionView<'_>, inst: Inst) {
        let operation = f.body.operation(inst);
        if operation.opcode.is_pure() {
            return;
        }
        if let Some(call) = f.body.call(f.module, inst) {
            return self.note_call(f, inst, call);
        }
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

    fn note_call(&mut self, f: FunctionView<'_>, inst: Inst, call: Call<'_>) {
        let through_arguments = |access: ModRef| {
            let arguments = call.arguments().iter().enumerate();
            let pointers = arguments.filter(|&(_, &argument)| f.module.scalar_type(f.type_of(argument)).is_pointer());
            pointers.fold(MemoryEffects::NONE, |all, (index, &pointer)| {
                let copy = if call.param_has(index, AttrKind::ByVal) { ModRef::READ } else { ModRef::empty() };
                all | reach(f, pointer, access & call.param_access(index) | copy)
            })
        };
        if call.function == Some(f.id) && call.site.bundles.is_empty() {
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

fn add_pointer_attributes(f: FunctionView<'_>, list: AttrList, argument: Inst) -> AttrList {
    const ACCESS: AttrKinds = AttrKinds::of(&[AttrKind::ReadNone, AttrKind::ReadOnly, AttrKind::WriteOnly]);
    let (m, position) = (f.module, Position::Param(argument.index()));
    let kinds = m.attr_data(list).kinds(position);
    if !f.body.ty(argument).is_pointer() || kinds.has_any(AttrKinds::of(&[AttrKind::InAlloca, AttrKind::Preallocated]))
    {
        return list;
    }
    let is_passed_to_itself = |Use { user, index }| {
        index == argument.index() + 1 && f.body.direct_callee(m, user) == Some(f.id) && !f.body.has_uses(user)
    };
    let uses = f.pointer_uses(argument, is_passed_to_itself);
    let stated = m.find_attr(list, position, AttrKind::Captures).and_then(Attr::as_int).unwrap_or(Captures::ALL.bits());
    let captures = Captures::from_bits(uses.captures.bits() & stated);
    let access = uses.access & kinds.param_access();
    let mut gained = SmallVec::<[Attr; 2]>::from_iter((captures.bits() != stated).then(|| captures.into()));
    let mut list = list;
    if access != kinds.param_access() {
        let kind = [AttrKind::ReadNone, AttrKind::ReadOnly, AttrKind::WriteOnly][usize::from(access.bits())];
        let outdated = if kind == AttrKind::WriteOnly { ACCESS } else { ACCESS | AttrKinds::of(&[AttrKind::Writable]) };
        list = m.remove_attrs(list, position, outdated);
        gained.push(kind.into());
    }
    if gained.is_empty() { list } else { m.add_attrs(list, position, gained) }
}

fn add_result_attributes(f: FunctionView<'_>, list: AttrList) -> AttrList {
    let (m, body) = (f.module, f.body);
    if !m.signature(m.global(f.id).value_type).is_some_and(|signature| signature.result.is_pointer()) {
        return list;
    }
    let returns = body.blocks().map(|block| body.terminator(block)).filter(|&end| body.opcode(end) == Opcode::Ret);
    let results: SmallVec<[Value; 2]> = returns.map(|end| body.operand(end, 0)).collect();
    let (facts, kinds) = (ValueFacts::new(m, body, f.id), m.attr_data(list).kinds(Position::Result));
    let mut gained = SmallVec::<[Attr; 2]>::new();
    if !kinds.has(AttrKind::NonNull) && results.iter().all(|&result| facts.is_non_zero(result)) {
        gained.push(AttrKind::NonNull.into());
    }
    if !kinds.has(AttrKind::NoAlias) && results.iter().all(|&result| is_fresh(f, result, 3)) {
        gained.push(AttrKind::NoAlias.into());
    }
    if gained.is_empty() || results.is_empty() { list } else { m.add_attrs(list, Position::Result, gained) }
}

/// Whether a returned pointer is null, or an allocation that escapes in no other way.
fn is_fresh(f: FunctionView<'_>, pointer: Value, depth: u32) -> bool {
    let object = f.underlying_object(pointer);
    let Some(inst) = object.as_inst() else { return pointer.is_zero() || pointer.is_undef_or_poison() };
    match f.object_kind(object) {
        ObjectKind::Allocation => {
            !f.pointer_uses(inst, |_| false).captures.other.intersects(planish_ir::CaptureParts::PROVENANCE)
        }
        ObjectKind::Choice if depth > 0 && f.body.operands(inst).len() <= 8 => {
            let arms = &f.body.operands(inst)[usize::from(f.body.opcode(inst) == Opcode::Select)..];
            arms.iter().all(|&arm| is_fresh(f, arm, depth - 1))
        }
        _ => false,
    }
}
