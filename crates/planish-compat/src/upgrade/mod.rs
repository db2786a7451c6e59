//! Bringing a module that was just read up to LLVM 22.

mod asm_goto;
mod expressions;
mod intrinsics;
mod metadata;
mod records;

use planish_ir::{Attr, AttrKind, Module, Position};

use crate::downgrade::is_expressible;
use crate::{Dialect, Error};

/// Rewrites whatever in the module belongs to an older release. Readers call this last.
///
/// Only bitcode states which release wrote it. For text this finds out, and sets [`Module::producer_version`].
pub fn upgrade(m: &mut Module) -> Result<(), Error> {
    m.producer_version = m.producer_version.or_else(|| release_of_text(m));
    if m.producer_version.is_some_and(|release| release <= 14) {
        asm_goto::upgrade(m);
        mark_coroutines(m);
    }
    expressions::upgrade(m)?;
    intrinsics::upgrade(m)?;
    crate::gpu::upgrade(m)?;
    metadata::upgrade_module_flags(m);
    metadata::upgrade_access_tags(m);
    Ok(())
}

/// The newest clang that `llvm.ident` names. Text that uses something which that release lacks has been through a
/// later one, and counts as made by the first release that could have written it.
fn release_of_text(m: &Module) -> Option<u32> {
    let idents = m.named_md("llvm.ident").iter().filter_map(|&node| m.md_operands(node).first()?.as_string());
    let release_in = |ident| {
        let text = m.text(ident);
        text.split_once("clang version ")?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse::<u32>().ok()
    };
    let named = idents.filter_map(release_in).max()?;
    let mut candidates = (named..Dialect::NEWEST.release()).filter_map(Dialect::new);
    Some(match candidates.find(|&dialect| is_expressible(m, dialect)) {
        Some(Dialect::OLDEST) => named,
        Some(dialect) => dialect.release(),
        None => named.max(Dialect::NEWEST.release()),
    })
}

/// LLVM 14 marked a coroutine that is yet to be split with a string attribute.
fn mark_coroutines(m: &mut Module) {
    let key = m.symbol("coroutine.presplit");
    for id in m.defined_functions().collect::<Vec<_>>() {
        let list = m.global(id).attributes();
        if m.string_attr(list, "coroutine.presplit").is_some() {
            let attrs = m.attrs(m.attr_data(list).set(Position::Function)).iter().map(|attr| match *attr {
                Attr::String(name, _) if name == key => AttrKind::PresplitCoroutine.into(),
                _ => attr.clone(),
            });
            let marked = m.with_attr_set(list, Position::Function, m.attr_set(attrs));
            m.global_mut(id).set_attributes(marked);
        }
    }
}
