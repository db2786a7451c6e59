//! Reading from where bytes came from, so that the copy in between may die.

use planish_analysis::{Alias, Contents, FunctionView, MemoryLocation, Transfer};
use planish_ir::{
    Align, Attachments, AttrKind, AttrKinds, CaptureParts, Flags, Inst, Intrinsic, MdKind, ModRef, Opcode, Position,
    Type, Value,
};

use super::{Cleaner, before, whole};

/// How many copies one is forwarded through.
const MAX_CHAIN: usize = 8;

/// Where the bytes of a location came from.
enum Origin {
    Undefined,
    Filled(Value),
    /// They are a copy of what is still `offset` bytes after `pointer`.
    Copied {
        pointer: Value,
        offset: u64,
        align: Align,
    },
}

impl Cleaner<'_> {
    pub(super) fn clean_copies(&mut self) {
        for position in 0..self.scratch.writes.len() {
            let mut copy = self.scratch.writes[position];
            for _ in 0..MAX_CHAIN {
                let is_call = self.body.is_live(copy) && self.body.opcode(copy) == Opcode::Call;
                let transfer = is_call.then(|| self.view().transfer(copy)).flatten().filter(|it| !it.is_fill());
                let Some(successor) = transfer.and_then(|transfer| self.clean_copy(copy, transfer)) else { break };
                copy = successor;
            }
            self.scratch.writes[position] = copy;
        }
        for position in 0..self.scratch.calls.len() {
            let call = self.scratch.calls[position];
            if self.body.is_live(call) {
                (1..self.body.operands(call).len()).for_each(|operand| _ = self.pass_original(call, operand));
            }
        }
    }

    /// Improves one copy, and gives what has taken its place, if that is worth another look.
    fn clean_copy(&mut self, copy: Inst, transfer: Transfer) -> Option<Inst> {
        let f = FunctionView::new(self.m, self.id, self.body);
        let [target, source] = [Transfer::TARGET, Transfer::SOURCE].map(|operand| f.transfer_location(copy, operand));
        if (target.base, target.offset) == (source.base, source.offset) {
            self.erase(copy);
            return None;
        }
        if transfer.intrinsic == Intrinsic::Memmove {
            let is_apart = self.are_apart(&target, &source);
            return is_apart.then(|| self.rewrite(copy, Intrinsic::Memcpy, transfer.source, None));
        }
        let is_done = self.read_constant_in_place(copy, &target, &source).is_some()
            || self.build_in_target(copy, &target, &source).is_some();
        if is_done {
            return None;
        }
        match self.origin(copy, &source) {
            Some(Origin::Undefined) => self.erase(copy),
            Some(Origin::Filled(byte)) => return Some(self.rewrite(copy, Intrinsic::Memset, byte, None)),
            Some(Origin::Copied { pointer, offset, align }) if self.can_copy_from(pointer, offset, &target) => {
                let source = self.body.before(self.m, copy).offset(Flags::INBOUNDS, pointer, offset as i64);
                return Some(self.rewrite(copy, Intrinsic::Memcpy, source, Some(align)));
            }
            _ => _ = self.share_slot(copy, &target, &source),
        }
        None
    }

    fn are_apart(&mut self, target: &MemoryLocation, source: &MemoryLocation) -> bool {
        let f = FunctionView::new(self.m, self.id, self.body);
        let [target, source] = [target, source].map(|at| MemoryLocation { tags: Attachments::EMPTY, ..*at });
        f.is_constant_object(source.object) || self.scratch.alias.alias(f, &target, &source) == Alias::No
    }

    /// Whether a `memcpy` to `target` may read from there, since it is the same place or does not overlap.
    fn can_copy_from(&mut self, pointer: Value, offset: u64, target: &MemoryLocation) -> bool {
        let source = shifted(self.view().location(pointer, target.extent, Attachments::EMPTY), offset);
        (source.base, source.offset) == (target.base, target.offset) || self.are_apart(target, &source)
    }

    /// Replaces a copy with another transfer to the same place.
    fn rewrite(&mut self, copy: Inst, intrinsic: Intrinsic, source: Value, source_align: Option<Align>) -> Inst {
        let (m, f) = (self.m, self.view());
        let [target, length] = [Transfer::TARGET, Transfer::LENGTH].map(|operand| f.body.operand(copy, operand));
        let stated = |operand| Transfer::alignment(m, f.body, copy, operand);
        let aligns = [stated(Transfer::TARGET), source_align.unwrap_or_else(|| stated(Transfer::SOURCE))];
        let aligns = &aligns[..if intrinsic == Intrinsic::Memset { 1 } else { 2 }];
        let new = Transfer::emit(&mut self.body.before(m, copy), intrinsic, [target, source, length], aligns);
        let kept = m.filter_attachments(self.body.attachments(copy), |kind, _| kind == MdKind::ASSIGN_ID);
        self.body.set_attachments(new, kept);
        self.erase(copy);
        new
    }

    /// Where the bytes that `location` holds just before `reader` came from.
    fn origin(&mut self, reader: Inst, location: &MemoryLocation) -> Option<Origin> {
        let (f, alias) = (FunctionView::new(self.m, self.id, self.body), &mut self.scratch.alias);
        let writer =
            before(f.body, reader).find(|&inst| location.object == inst || alias.may_write(f, inst, location))?;
        if location.object == writer {
            return f.fresh_contents(writer).map(|contents| match contents {
                Contents::Undefined => Origin::Undefined,
                Contents::Zero => Origin::Filled(f.module.zero(Type::I8)),
            });
        } else if f.lifetime_marker(writer) == Some((location.object, true)) {
            return Some(Origin::Undefined);
        }
        let transfer = f.transfer(writer).filter(|transfer| transfer.intrinsic != Intrinsic::Memmove)?;
        let is_same_range =
            || f.transfer(reader).is_some_and(|own| (own.source, own.length) == (transfer.target, transfer.length));
        let offset = f.transfer_location(writer, Transfer::TARGET).position_of(location);
        let offset = offset.or_else(|| is_same_range().then_some(0))?;
        if transfer.is_fill() {
            return Some(Origin::Filled(transfer.source));
        }
        let original = shifted(f.location(transfer.source, location.extent, Attachments::EMPTY), offset);
        let mut between = before(f.body, reader).take_while(|&inst| inst != writer);
        let align = Transfer::alignment(f.module, f.body, writer, Transfer::SOURCE).at_offset(offset);
        let is_same_space = f.type_of(transfer.source) == f.type_of(transfer.target);
        (is_same_space && !between.any(|inst| alias.may_write(f, inst, &original))).then_some(Origin::Copied {
            pointer: transfer.source,
            offset,
            align,
        })
    }

    /// Hands a callee that cannot tell the difference the original, instead of a copy on the stack.
    fn pass_original(&mut self, inst: Inst, operand: usize) -> Option<()> {
        let f = FunctionView::new(self.m, self.id, self.body);
        let (call, index) = (f.body.call(f.module, inst)?, operand - 1);
        let slot = f.body.defined_by(*call.arguments().get(index)?, Opcode::Alloca)?;
        let is_by_value = call.param_has(index, AttrKind::ByVal);
        let is_only_read = call.param_has(index, AttrKind::NoAlias)
            && !call.param_access(index).contains(ModRef::WRITE)
            && (call.captures(index).other | call.captures(index).result).is_empty();
        let location = whole(f, slot).filter(|_| is_by_value || is_only_read)?;
        let Origin::Copied { pointer, offset, align } = self.origin(inst, &location)? else { return None };
        let f = FunctionView::new(self.m, self.id, self.body);
        let original = shifted(f.location(pointer, location.extent, Attachments::EMPTY), offset);
        let is_aligned =
            align.max(f.known_alignment(pointer).at_offset(offset)) >= f.body.operation(slot).allocation().align;
        if !is_aligned || (!is_by_value && self.scratch.alias.may_write(f, inst, &original)) {
            return None;
        }
        let pointer = self.body.before(self.m, inst).offset(Flags::INBOUNDS, pointer, offset as i64);
        self.body.set_operand(inst, operand, pointer);
        self.forget_aliasing(inst);
        self.drop_promises_of_ownership(inst, index);
        self.body.clear_tail_mark(inst);
        Some(())
    }

    /// Drops what a call says of an argument that is true only of a temporary.
    fn drop_promises_of_ownership(&mut self, inst: Inst, index: usize) {
        const OWNED: AttrKinds = AttrKinds::of(&[AttrKind::DeadOnReturn, AttrKind::DeadOnUnwind, AttrKind::Writable]);
        if let Some(attributes) = self.body.call(self.m, inst).map(|call| call.site.attributes) {
            self.body.set_call_attributes(self.m, inst, self.m.remove_attrs(attributes, Position::Param(index), OWNED));
        }
    }

    /// Replaces an alloca whose only write is a copy from constant memory with that memory.
    fn read_constant_in_place(&mut self, copy: Inst, target: &MemoryLocation, source: &MemoryLocation) -> Option<()> {
        let (f, pointer) = (self.view(), self.body.operand(copy, Transfer::SOURCE));
        let slot = f.body.defined_by(target.base, Opcode::Alloca).filter(|_| target.offset == 0)?;
        let is_everywhere = pointer.is_constant() || f.body.argument_index(pointer).is_some();
        let align = f.body.operation(slot).allocation().align;
        let fits = || {
            f.type_of(pointer) == f.body.ty(slot)
                && f.object_size(target.base).is_some_and(|size| f.is_dereferenceable(pointer, size, align))
        };
        (is_everywhere && f.is_constant_object(source.object) && fits()).then_some(())?;
        f.for_each_pointer_use(slot, |one, effect| {
            let only_reads = !effect.access.contains(ModRef::WRITE) && effect.captured == CaptureParts::empty();
            (one.user == copy || only_reads || f.lifetime_marker(one.user).is_some()).then_some(())
        })?;
        self.body.erase(copy);
        self.replace_slot(slot, pointer);
        Some(())
    }
}

fn shifted(location: MemoryLocation, offset: u64) -> MemoryLocation {
    MemoryLocation { offset: location.offset.wrapping_add(offset as i64), ..location }
}
