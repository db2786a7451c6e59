//! What an instruction may do to one location.

use planish_ir::{AtomicOrdering, Attachments, AttrKind, Call, Inst, Intrinsic, MemoryClass, ModRef, Opcode, TailKind};

use super::{Alias, AliasAnalysis, Extent, MemoryLocation, Object, Transfer, choices, tags};
use crate::{FunctionView, ObjectKind};

/// The size of `errno`, at most.
const ERRNO_SIZE: u64 = 4;

impl MemoryLocation {
    /// Whether nothing writes to this memory while the function runs.
    #[inline]
    pub fn is_constant(&self, f: FunctionView<'_>) -> bool {
        f.is_constant_object(self.object) || tags::is_immutable(f.module, self.tags)
    }
}

impl AliasAnalysis {
    /// Whether `inst` may read or write `location`. An access that orders memory counts as doing both to whatever other
    /// threads can reach.
    pub fn mod_ref(&mut self, f: FunctionView<'_>, inst: Inst, location: &MemoryLocation) -> ModRef {
        let access = self.access_among(f, inst, location, ModRef::all());
        if access.contains(ModRef::WRITE) && location.is_constant(f) { access - ModRef::WRITE } else { access }
    }

    /// Whether `inst` may change what `location` holds.
    #[inline]
    pub fn may_write(&mut self, f: FunctionView<'_>, inst: Inst, location: &MemoryLocation) -> bool {
        !self.access_among(f, inst, location, ModRef::WRITE).is_empty() && !location.is_constant(f)
    }

    /// Whether `inst` may see what `location` holds.
    #[inline]
    pub fn may_read(&mut self, f: FunctionView<'_>, inst: Inst, location: &MemoryLocation) -> bool {
        !self.access_among(f, inst, location, ModRef::READ).is_empty()
    }

    /// Those of the `wanted` kinds of access that `inst` may make to `location`.
    #[inline]
    fn access_among(&mut self, f: FunctionView<'_>, inst: Inst, location: &MemoryLocation, wanted: ModRef) -> ModRef {
        use Opcode::*;
        let operation = f.body.operation(inst);
        let direct = match operation.opcode {
            Load => ModRef::READ,
            Store => ModRef::WRITE,
            CmpXchg | AtomicRmw | Fence | VaArg => ModRef::all(),
            Call | Invoke | CallBr => return self.call_access(f, inst, location, wanted),
            CatchSwitch | CatchRet | CleanupRet | CatchPad | CleanupPad => return wanted,
            _ => return ModRef::empty(),
        };
        let mut access = ModRef::empty();
        if operation.opcode == VaArg || operation.access().ordering > AtomicOrdering::Unordered {
            access = wanted & self.access_by_others(f, inst, location, true);
        }
        if !access.contains(direct & wanted)
            && f.location_of(inst).is_some_and(|own| self.alias(f, &own, location) != Alias::No)
        {
            access |= direct & wanted;
        }
        access
    }

    /// How code that is not handed a pointer to `location` may access it, up to and during `inst`. The threads that meet
    /// at a barrier often share what each has as a `noalias` argument.
    fn access_by_others(
        &mut self,
        f: FunctionView<'_>,
        inst: Inst,
        location: &MemoryLocation,
        is_barrier: bool,
    ) -> ModRef {
        let mut access_to = |object: Object| match object.value.as_inst() {
            _ if is_barrier && object.kind == ObjectKind::ExclusiveArgument => ModRef::all(),
            Some(local) if object.kind.is_local() && local != inst => self.escapes.access_escaped_by(f, local, inst),
            _ => ModRef::all(),
        };
        match Object::of(f, location.object, location.extent) {
            object if object.kind == ObjectKind::Choice => {
                choices(f, object).map_or(ModRef::all(), |objects| objects.into_iter().map(access_to).collect())
            }
            object => access_to(object),
        }
    }

    fn call_access(&mut self, f: FunctionView<'_>, inst: Inst, location: &MemoryLocation, wanted: ModRef) -> ModRef {
        if let Some(access) = self.intrinsic_access(f, inst, location, wanted) {
            return access;
        }
        let Some(call) = f.body.call(f.module, inst) else { return wanted };
        // What runs before a second return is not on any path to here.
        if call.has(AttrKind::ReturnsTwice) {
            return wanted;
        }
        let memory = call.memory();
        let is_on_stack = || f.body.defined_by(location.object, Opcode::Alloca).is_some();
        let copies_arguments = || (0..call.arguments().len()).any(|index| call.param_has(index, AttrKind::ByVal));
        let is_tail = matches!(f.body.tail_kind(inst), TailKind::Tail | TailKind::MustTail);
        if (is_tail && is_on_stack() && !copies_arguments())
            || self.tags.are_separate(f.module, f.body.attachments(inst), location.tags)
        {
            return ModRef::empty();
        }
        let mut access = memory.get(MemoryClass::Other) & wanted;
        if location.extent.bytes().is_none_or(|size| size <= ERRNO_SIZE) && !is_on_stack() {
            access |= memory.get(MemoryClass::Errno) & wanted;
        }
        // A `new` expression may skip its operator, so only what that names itself can count on being changed.
        if call.has(AttrKind::Builtin) && location.object.as_global().is_none() && f.is_heap_allocation(inst) {
            access -= ModRef::WRITE;
        }
        if !access.is_empty() {
            access &= self.access_by_others(f, inst, location, call.has(AttrKind::Convergent));
        }
        access | self.argument_access(f, &call, location, wanted - access)
    }

    fn argument_access(
        &mut self,
        f: FunctionView<'_>,
        call: &Call<'_>,
        location: &MemoryLocation,
        wanted: ModRef,
    ) -> ModRef {
        let (mut access, through_arguments) = (ModRef::empty(), call.memory().get(MemoryClass::Argument));
        for (index, &argument) in call.arguments().iter().enumerate() {
            if access == wanted {
                break;
            }
            let ty = f.type_of(argument);
            if !f.module.scalar_type(ty).is_pointer() {
                continue;
            }
            // The caller makes the copy of a `byval` argument, whatever the callee does.
            let allowed = if call.param_has(index, AttrKind::ByVal) { ModRef::READ } else { through_arguments };
            let possible = allowed & call.param_access(index) & wanted;
            let reached = || f.location(argument, Extent::Anywhere, Attachments::EMPTY);
            if !access.contains(possible) && (ty.is_vector() || self.alias(f, &reached(), location) != Alias::No) {
                access |= possible;
            }
        }
        access
    }

    /// The access of an intrinsic of which more is known than its attributes say.
    #[inline]
    fn intrinsic_access(
        &mut self,
        f: FunctionView<'_>,
        inst: Inst,
        location: &MemoryLocation,
        wanted: ModRef,
    ) -> Option<ModRef> {
        let mut touches = |own: MemoryLocation| self.alias(f, &own, location) != Alias::No;
        let only_if = |condition, access| if condition { access & wanted } else { ModRef::empty() };
        Some(match f.body.intrinsic(f.module, inst)? {
            Intrinsic::Assume | Intrinsic::StackSave => ModRef::empty(),
            // This stands for the reads of the scope's next run, which may be of the same memory.
            Intrinsic::NoAliasScopeDecl => only_if(f.bounds_scopes_of(inst, location.tags), ModRef::READ),
            Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd => {
                let whole = || f.location(f.body.operand(inst, 1), Extent::Anywhere, Attachments::EMPTY);
                only_if(wanted.contains(ModRef::WRITE) && touches(whole()), ModRef::WRITE)
            }
            Intrinsic::InvariantStart => {
                let whole = f.location(f.body.operand(inst, 2), Extent::Anywhere, Attachments::EMPTY);
                only_if(touches(whole), ModRef::READ)
            }
            Intrinsic::StackRestore => {
                let is_freed = match f.object_kind(location.object) {
                    ObjectKind::Stack => !f.is_static_alloca(location.object.as_inst()?),
                    kind => !kind.is_identified() && kind != ObjectKind::Argument,
                };
                only_if(is_freed, ModRef::WRITE)
            }
            _ => {
                let transfer = f.transfer(inst)?;
                let mut through = |operand, access| {
                    only_if(wanted.contains(access) && touches(f.transfer_location(inst, operand)), access)
                };
                through(Transfer::TARGET, ModRef::WRITE)
                    | if transfer.is_fill() { ModRef::empty() } else { through(Transfer::SOURCE, ModRef::READ) }
            }
        })
    }
}
