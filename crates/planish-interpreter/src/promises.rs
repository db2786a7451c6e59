//! What attributes and metadata promise.

use planish_ir::{
    Attachments, Attr, AttrKind, AttrList, MdKind, MemoryClass, MemoryEffects, ModRef, Position, Type, Value,
};
use smallvec::SmallVec;

use crate::lanes::{Lane, mask};
use crate::machine::Machine;
use crate::memory::Storage;
use crate::{Step, require};

/// What a call that is under way has promised about memory.
pub(crate) struct Confinement {
    pub effects: MemoryEffects,
    /// Objects from this number on are its own.
    pub first_object: usize,
    /// The objects that its arguments point to.
    pub argument_objects: SmallVec<[usize; 4]>,
    /// The frame that a `tail` call cannot reach.
    pub hidden_frame: Option<Storage>,
}

impl Machine<'_> {
    /// Code that may write memory may also read it, as long as nobody can tell.
    pub fn check_permission(&self, pointer: Lane, object: usize, kind: ModRef) -> Step {
        let storage = self.memory.objects[object].storage;
        if storage == Storage::Constant {
            return Ok(());
        }
        let allows = |allowed: ModRef| allowed.intersects(kind | ModRef::WRITE);
        require(allows(!pointer.forbidden), "a `readonly` or `readnone` parameter is accessed")?;
        for call in self.confinements.iter().filter(|call| object < call.first_object) {
            require(call.hidden_frame != Some(storage), "a `tail` call accesses its caller's frame")?;
            let is_argument = call.argument_objects.contains(&object);
            let allowed = allows(call.effects.get(MemoryClass::Other))
                || is_argument && allows(call.effects.get(MemoryClass::Argument));
            require(allowed, "an access breaks a `memory` attribute")?;
        }
        Ok(())
    }

    pub fn check_may_print(&self) -> Step {
        let may_print = |call: &Confinement| call.effects.get(MemoryClass::Inaccessible).contains(ModRef::WRITE);
        require(self.confinements.iter().all(may_print), "printing breaks a `memory` attribute")
    }

    /// Applies what a call and its callee say of an argument or of the result.
    pub fn apply_attributes(&mut self, lists: [AttrList; 2], position: Position, ty: Type, lanes: &mut [Lane]) -> Step {
        let sets = lists.map(|list| self.m.attrs(self.m.attr_data(list).set(position)));
        let mut must_be_defined = false;
        for attr in sets.into_iter().flatten() {
            for lane in lanes.iter_mut() {
                let is_poison = match *attr {
                    Attr::Flag(AttrKind::NonNull) => lane.bits == 0,
                    Attr::Int(AttrKind::Alignment, bytes) => !lane.bits.is_multiple_of(bytes.into()),
                    Attr::Range(start, end) => !self.is_in_range(lane.bits, ty, [start, end])?,
                    _ => false,
                };
                *lane = lane.poisoned_if(is_poison, self.here);
                match *attr {
                    Attr::Flag(AttrKind::NoUndef) => must_be_defined = true,
                    Attr::Flag(AttrKind::ReadOnly) => lane.forbidden |= ModRef::WRITE,
                    Attr::Flag(AttrKind::ReadNone) => lane.forbidden = ModRef::all(),
                    Attr::Int(AttrKind::Dereferenceable, size) => {
                        must_be_defined = true;
                        require(self.memory.range(lane.bits, size.into()).is_ok(), "`dereferenceable` does not hold")?;
                    }
                    _ => {}
                }
            }
        }
        if must_be_defined { self.require_defined(lanes) } else { Ok(()) }
    }

    /// Applies what the metadata of a load or a call says of its result.
    pub fn apply_metadata(&mut self, attachments: Attachments, ty: Type, lanes: &mut [Lane]) -> Step {
        let m = self.m;
        for &(kind, node) in m.attached(attachments) {
            let values = || m.md_operands(node).iter().filter_map(|&operand| m.as_md_value(operand));
            for lane in lanes.iter_mut() {
                let holds = match kind {
                    MdKind::NONNULL => lane.bits != 0,
                    MdKind::ALIGN => values().filter_map(|it| m.as_u64(it)).all(|it| lane.bits % u128::from(it) == 0),
                    MdKind::RANGE => {
                        let bounds: Vec<_> = values().collect();
                        let inside = |&pair: &[Value; 2]| self.is_in_range(lane.bits, ty, pair) == Ok(true);
                        bounds.as_chunks().0.iter().any(inside)
                    }
                    _ => true,
                };
                *lane = lane.poisoned_if(!holds, self.here);
            }
        }
        if m.find_attached(attachments, MdKind::NOUNDEF).is_some() { self.require_defined(lanes) } else { Ok(()) }
    }

    fn require_defined(&mut self, lanes: &mut [Lane]) -> Step {
        for lane in lanes {
            self.defined(*lane, "a `noundef` value is poison")?;
            lane.poison = None;
        }
        Ok(())
    }

    fn is_in_range(&self, bits: u128, ty: Type, bounds: [Value; 2]) -> Step<bool> {
        let [start, end] = bounds.map(|bound| self.m.as_int(bound).map_or(0, |bound| bound.unsigned()));
        let all = mask(self.width(ty)?);
        Ok(bits.wrapping_sub(start) & all < end.wrapping_sub(start) & all)
    }
}
