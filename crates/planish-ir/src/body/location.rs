//! Source locations, as a body holds them.

use cranelift_entity::entity_impl;

use crate::metadata::schema::field::location;
use crate::{Md, Module, NodeKind};

/// A location in one body's table. Equal locations may have different ids.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LocationId(u32);
entity_impl!(LocationId, "location");

/// A `DILocation`, as an instruction or debug record has it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct Location {
    /// From 1, or 0 for none.
    pub line: u32,
    /// From 1, or 0 for none.
    pub column: u16,
    /// Whether the source has no code for it, as for a destructor at a closing brace.
    pub is_implicit: bool,
    /// How good a place in its `atom_group` this is to stop at, 1 being the best.
    pub atom_rank: u8,
    /// The source construct that a debugger steps over as one, or 0.
    pub atom_group: u64,
    /// A subprogram or a lexical block.
    pub scope: Md,
    /// A `DILocation` node of the module, or null.
    pub inlined_at: Md,
    /// The node that this was read from, if that is distinct and must be written back as itself. Otherwise null.
    pub distinct_node: Md,
}

impl Location {
    /// The location that a `DILocation` node states.
    pub fn of_node(m: &Module, md: Md) -> Option<Location> {
        let node = m.node_of(md, NodeKind::Location)?;
        let int = |field| m.int_field(node, field);
        Some(Location {
            line: int(location::LINE) as u32,
            column: int(location::COLUMN) as u16,
            is_implicit: int(location::IS_IMPLICIT_CODE) != 0,
            atom_rank: int(location::ATOM_RANK) as u8,
            atom_group: int(location::ATOM_GROUP),
            scope: node.operand(location::SCOPE),
            inlined_at: node.operand(location::INLINED_AT),
            distinct_node: if node.distinct { md } else { Md::NULL },
        })
    }

    /// The operands of a `DILocation` node that states this location.
    pub fn operands(&self, m: &Module) -> [Md; location::FIELD_COUNT] {
        let mut operands = [Md::NULL; location::FIELD_COUNT];
        operands[location::LINE] = m.md_int(self.line.into());
        operands[location::COLUMN] = m.md_int(self.column.into());
        operands[location::SCOPE] = self.scope;
        operands[location::INLINED_AT] = self.inlined_at;
        operands[location::IS_IMPLICIT_CODE] = m.md_int(self.is_implicit.into());
        operands[location::ATOM_GROUP] = m.md_int(self.atom_group);
        operands[location::ATOM_RANK] = m.md_int(self.atom_rank.into());
        operands
    }
}
