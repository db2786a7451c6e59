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
    /// Objects of one group are never alive together, so they get the same room.
    pub group: Option<u32>,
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
        self.objects.push(FrameObject { name, size, align, group: None, offset: None })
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
        unplaced.sort_by_key(|object| object.group);
        let mut groups = Vec::from_iter(unplaced.chunk_by_mut(|a, b| a.group.is_some() && a.group == b.group));
        let align_of = |group: &[&mut FrameObject]| group.iter().map(|object| object.align).max().unwrap_or(Align::ONE);
        groups.sort_by_key(|group| Reverse(align_of(group)));
        for group in groups {
            let offset = end.checked_next_multiple_of(align_of(group).bytes()).unwrap_or(u64::MAX);
            for object in group {
                object.offset = Some(offset);
                end = end.max(offset.saturating_add(object.size));
            }
        }
    }
}
