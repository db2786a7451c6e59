//! Metadata attached to functions and variables.

use planish_ir::{Global, GlobalId, GlobalKind, Md, MdKind, Module, NodeKind, Type};

use super::{Demand, as_int, kind_of, profile, ranges};
use crate::checker::Checker;
use crate::constants::strip_constant_casts;
use crate::report::{Locate, Verdict};

impl Checker<'_> {
    pub fn check_global_attachments(&mut self, id: GlobalId) {
        let (m, global) = (self.m, self.m.global(id));
        for &(kind, node) in &global.metadata {
            let is_strict = kind != MdKind::DBG && global.function().is_some();
            self.visit_node_with(node, if is_strict { Demand::FreeOfLocations } else { Demand::Sound });
            let verdict = match kind {
                MdKind::DBG => check_debug_attachment(m, global, node).in_debug_info(),
                _ => check_attachment(m, id, kind, m.md_operands(node)),
            };
            self.note(verdict.at_node(node).about(|| format!("!{}", m.md_kind_name(kind).escape_ascii())));
        }
    }
}

fn check_single(global: &Global, kind: MdKind) -> Verdict {
    ensure!(global.metadata.iter().filter(|entry| entry.0 == kind).nth(1).is_none(), "a function can have only one");
    Ok(())
}

fn check_debug_attachment(m: &Module, global: &Global, md: Md) -> Verdict {
    let is_distinct = m.node(md).is_some_and(|node| node.distinct);
    match global.kind {
        GlobalKind::Variable(_) => ensure!(
            kind_of(m, md) == Some(NodeKind::GlobalVariableExpression),
            "on a variable, it must be a DIGlobalVariableExpression"
        ),
        GlobalKind::Function(_) if global.is_declaration() => {
            ensure!(!is_distinct, "on a declaration, it cannot be distinct")
        }
        GlobalKind::Function(_) => {
            check_single(global, MdKind::DBG)?;
            let fits = is_distinct && kind_of(m, md) == Some(NodeKind::Subprogram);
            ensure!(fits, "on a definition, it must be a distinct DISubprogram");
        }
        GlobalKind::Alias(_) | GlobalKind::IFunc(_) => {}
    }
    Ok(())
}

fn check_attachment(m: &Module, id: GlobalId, kind: MdKind, operands: &[Md]) -> Verdict {
    let global = m.global(id);
    match kind {
        MdKind::PROF if global.function().is_some() => {
            ensure!(!global.is_declaration(), "a declaration cannot have it");
            check_single(global, kind)?;
            profile::check_on_function(m, operands)?;
        }
        MdKind::KCFI_TYPE if global.function().is_some() => {
            let is_hash = matches!(*operands, [hash] if as_int(m, hash).is_some_and(|hash| hash.ty() == Type::I32));
            ensure!(is_hash, "it must be one i32");
            if !global.is_declaration() {
                check_single(global, kind)?;
            }
        }
        MdKind::ABSOLUTE_SYMBOL => {
            let address = Type::int(m.data_layout().pointer_width(global.address_space));
            ranges::check(m, operands, address, ranges::Coverage::MayBeFull)?;
        }
        MdKind::ASSOCIATED => check_reference(m, id, operands)?,
        MdKind::IMPLICIT_REF => {
            ensure!(!global.is_declaration(), "a declaration cannot have it");
            check_reference(m, id, operands)?;
        }
        _ => {}
    }
    Ok(())
}

fn check_reference(m: &Module, id: GlobalId, operands: &[Md]) -> Verdict {
    let [target] = *operands else { refuse!("it must have one operand") };
    // A target that has been deleted is no longer a value, but was one.
    let is_deleted = !target.is_null() && matches!(m.metadata(target), planish_ir::Metadata::Null);
    let Some(target) = m.as_md_value(target).filter(|&value| m.constant_type(value).is_pointer()) else {
        ensure!(is_deleted, "it must hold a pointer");
        return Ok(());
    };
    ensure!(strip_constant_casts(m, target).as_global() != Some(id), "a global cannot refer to itself");
    Ok(())
}
