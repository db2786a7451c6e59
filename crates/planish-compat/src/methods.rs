//! Debug info of methods as rustc wrote it before 1.70.

use planish_ir::metadata::dwarf::{FLAG_ALL_CALLS_DESCRIBED, SP_FLAG_DEFINITION};
use planish_ir::metadata::schema::field::{composite_type, subprogram};
use planish_ir::{Md, MdKind, Module, NodeKind};

/// The flags that only a definition may have.
const OF_DEFINITIONS: [(usize, u64); 2] =
    [(subprogram::SP_FLAGS, SP_FLAG_DEFINITION), (subprogram::FLAGS, FLAG_ALL_CALLS_DESCRIBED)];

/// Gives a declaration to each function that is defined inside a type which modules share. `opt` and the linkers'
/// optimisers drop all the debug info of a module that lacks one.
pub fn declare_methods(m: &mut Module) {
    let definitions: Vec<Md> = m.defined_functions().filter_map(|id| m.global(id).attached(MdKind::DBG)).collect();
    for definition in definitions {
        if let Some((index, declaration)) = definition.loaded_index().zip(missing_declaration(m, definition)) {
            m.nodes.operands_mut(index)[subprogram::DECLARATION] = declaration;
        }
    }
}

fn missing_declaration(m: &Module, definition: Md) -> Option<Md> {
    let node = m.node_of(definition, NodeKind::Subprogram)?;
    let owner = m.node_of(node.operand(subprogram::SCOPE), NodeKind::CompositeType)?;
    let is_missing =
        node.operand(subprogram::DECLARATION).is_null() && !owner.operand(composite_type::IDENTIFIER).is_null();
    let mut operands = is_missing.then(|| node.operands.to_vec())?;
    for (field, flag) in OF_DEFINITIONS {
        operands[field] = m.md_int(m.as_md_int(operands[field]).unwrap_or(0) & !flag);
    }
    (operands[subprogram::UNIT], operands[subprogram::RETAINED_NODES]) = (Md::NULL, Md::NULL);
    Some(m.md_node(NodeKind::Subprogram, &operands))
}
