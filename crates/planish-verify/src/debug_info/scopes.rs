//! Which subprogram a scope or location belongs to.

use planish_ir::metadata::schema::field::*;
use planish_ir::{Md, Module, NodeKind};
use rustc_hash::FxHashMap;

/// A map this large is given up between functions, since clearing it costs as much as its capacity.
const KEPT_CAPACITY: usize = 1024;

/// The answers found so far, so that long chains of blocks and of inlined calls are followed once.
#[derive(Default)]
pub(crate) struct Scopes {
    /// Null for a chain that ends in no subprogram.
    subprograms: FxHashMap<Md, Md>,
    chain: Vec<Md>,
}

/// The scope of a local variable, label or import.
#[inline]
pub(super) fn scope_of(m: &Module, md: Md) -> Md {
    m.node(md).map_or(Md::NULL, |node| match node.kind {
        NodeKind::LocalVariable => node.operand(local_variable::SCOPE),
        NodeKind::Label => node.operand(label::SCOPE),
        NodeKind::ImportedEntity => node.operand(imported_entity::SCOPE),
        _ => Md::NULL,
    })
}

impl Scopes {
    /// Drops the answers, few of which concern the next function.
    pub fn forget(&mut self) {
        self.subprograms.clear();
        self.subprograms.shrink_to(KEPT_CAPACITY);
    }

    /// The subprogram around a local scope, or around the outermost call that a location is inlined into.
    pub fn subprogram(&mut self, m: &Module, start: Md) -> Option<Md> {
        let mut md = start;
        let found = loop {
            let Some(node) = m.node(md) else { break Md::NULL };
            let outer = match node.kind {
                NodeKind::Subprogram => break md,
                NodeKind::LexicalBlock => node.operand(lexical_block::SCOPE),
                NodeKind::LexicalBlockFile => node.operand(lexical_block_file::SCOPE),
                NodeKind::Location if node.operand(location::INLINED_AT).is_null() => node.operand(location::SCOPE),
                NodeKind::Location => node.operand(location::INLINED_AT),
                _ => break Md::NULL,
            };
            // The entry is null while the chain is followed, which ends a cycle.
            match self.subprograms.entry(md) {
                std::collections::hash_map::Entry::Occupied(known) => break *known.get(),
                std::collections::hash_map::Entry::Vacant(slot) => slot.insert(Md::NULL),
            };
            self.chain.push(std::mem::replace(&mut md, outer));
        };
        for md in self.chain.drain(..) {
            self.subprograms.insert(md, found);
        }
        (!found.is_null()).then_some(found)
    }
}
