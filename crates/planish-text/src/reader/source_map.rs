//! Where things are in the source, for messages.

use planish_ir::{GlobalId, Inst, Md};

use super::Reader;
use super::split::{EntityKind, Outline};

/// Finds the source offsets of the parts of a module that [`read`](crate::read) has returned.
///
/// Reading keeps no positions, so this reads the source again: make one only when there is something to report. Ids
/// never change, so it serves the module after edits too, and knows nothing of what was added.
pub struct SourceMap<'s> {
    reader: Reader<'s>,
    outline: Outline,
}

impl<'s> SourceMap<'s> {
    /// The map of a source, unless that has a syntax error.
    pub fn new(source: &'s [u8]) -> Option<Self> {
        Some(Self { reader: Reader::read(Default::default(), source).ok()?, outline: Outline::new(source) })
    }

    /// Where a function, a variable, an alias or an ifunc starts.
    pub fn global(&self, global: GlobalId) -> Option<usize> {
        self.reader.globals.get(global.as_u32() as usize).map(|stated| stated.entity.start)
    }

    /// Where an instruction of a function starts.
    pub fn instruction(&self, function: GlobalId, inst: Inst) -> Option<usize> {
        self.reader.reread(function)?.offset_of(inst)
    }

    /// Where a numbered metadata node is defined.
    pub fn node(&self, node: Md) -> Option<usize> {
        self.outline.of(EntityKind::NumberedMetadata).get(node.loaded_index()? as usize).map(|entity| entity.start)
    }
}
