//! A function's stack frame.

use std::cmp::Reverse;

use cranelift_entity::{PrimaryMap, entity_impl};
use planish_ir::{Align, Symbol, Value};

/// An object of one frame.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Slot(u32);
entity_impl!(Slot, "slot");

/// Room of a fixed size on the stack.
#[derive(Clone, Copy, Debug)]
pub struct FrameObject {
    /// The name of the `alloca` or parameter that it is for, if there is one.
    pub name: Symbol,
    /// Its size in bytes.
    pub size: u64,
    /// Its alignment.
    pub align: Align,
    /// Its distance from the frame's lowest address, once `frame-layout` has run.
    pub offset: Option<u64>,
}

/// An object that `llvm.gcroot` has marked.
#[derive(Clone, Copy, Debug)]
pub struct GcRoot {
    /// The object.
    pub slot: Slot,
    /// The constant that the call describes it with.
    pub metadata: Value,
}

/// What a function keeps on its stack.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    /// The objects.
    pub objects: PrimaryMap<Slot, FrameObject>,
    /// The garbage collector's roots among them.
    pub gc_roots: Vec<GcRoot>,
}

impl Frame {
    /// Adds an object that has no place yet.
    pub fn add(&mut self, name: Symbol, size: u64, align: Align) -> Slot {
        self.objects.push(FrameObject { name, size, align, offset: None })
    }

    /// The bytes that the placed objects span.
    pub fn size(&self) -> u64 {
        self.objects.values().filter_map(|object| Some(object.offset?.saturating_add(object.size))).max().unwrap_or(0)
    }

    /// The alignment that the frame needs.
    pub fn align(&self) -> Align {
        self.objects.values().map(|object| object.align).max().unwrap_or(Align::ONE)
    }

    /// Places the objects that have no place after those that have, the most aligned first so as to leave few gaps.
    pub fn lay_out(&mut self) {
        let mut end = self.size();
        let mut unplaced = Vec::from_iter(self.objects.values_mut().filter(|object| object.offset.is_none()));
        unplaced.sort_by_key(|object| Reverse(object.align));
        for object in unplaced {
            let offset = end.checked_next_multiple_of(object.align.bytes()).unwrap_or(u64::MAX);
            object.offset = Some(offset);
            end = offset.saturating_add(object.size);
        }
    }
}
