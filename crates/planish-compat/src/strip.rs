//! Removing debug info.

use planish_ir::{Attachments, Body, Md, MdKind, Module, NodeKind};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// The only "Debug Info Version" that LLVM reads.
const DEBUG_INFO_VERSION: u64 = 3;

/// How deeply the properties of a loop, which nest for its follow-up loops, are searched for locations.
const LOOP_PROPERTY_DEPTH: usize = 4;

/// Strips debug info whose version is missing or not the current one, and then gives that version. The caller should
/// warn of it.
pub fn drop_outdated_debug_info(m: &mut Module) -> Option<u64> {
    let version = m.module_flag("Debug Info Version").and_then(|flag| m.as_md_u64(flag)).unwrap_or(0);
    (version != DEBUG_INFO_VERSION && may_have_debug_info(m) && strip_debug_info(m)).then_some(version)
}

fn may_have_debug_info(m: &Module) -> bool {
    let has_locations = |body: &Body| !body.locations().is_empty() || body.has_records();
    (0..m.nodes.len() as u32).any(|index| m.nodes.get(index).kind != NodeKind::Tuple)
        || m.all_attachments().any(|(kind, _)| kind == MdKind::DBG)
        || m.named_metadata.iter().any(|&(name, _)| is_debug_list(m.bytes(name)))
        || m.globals()
            .iter()
            .any(|&id| m.global(id).attached(MdKind::DBG).is_some() || m.body(id).is_some_and(has_locations))
}

fn is_debug_list(name: &[u8]) -> bool {
    name.starts_with(b"llvm.dbg.") || name == b"llvm.gcov"
}

/// Removes compile units, locations, debug records and the attachments that lead to them. Tells whether there were any.
pub fn strip_debug_info(m: &mut Module) -> bool {
    let mut lists = std::mem::take(&mut m.named_metadata);
    let mut changed = lists.extract_if(.., |(name, _)| is_debug_list(m.bytes(*name))).count() > 0;
    m.named_metadata = lists;
    for id in m.globals().to_vec() {
        changed |= m.global_mut(id).metadata.extract_if(.., |entry| entry.0 == MdKind::DBG).count() > 0;
    }
    let strip_all = |m: &Module, bodies: &mut [(_, Box<Body>)]| {
        bodies.par_iter_mut().map(|(_, body)| strip_body(m, body)).reduce(|| false, |first, second| first | second)
    };
    m.with_bodies(strip_all) || changed
}

fn strip_body(m: &Module, body: &mut Body) -> bool {
    let had_any = !body.locations().is_empty() || body.has_records();
    body.strip_debug_info();
    let (version, debug_kinds) = (body.version(), [MdKind::DBG, MdKind::ASSIGN_ID, m.md_kind("heapallocsite")]);
    let mut loops = FxHashMap::default();
    for inst in body.all_insts().filter(|&inst| body.attachments(inst) != Attachments::EMPTY).collect::<Vec<_>>() {
        let kept = m.filter_attachments(body.attachments(inst), |kind, _| !debug_kinds.contains(&kind));
        body.set_attachments(inst, kept);
        if let Some(id) = m.find_attached(kept, MdKind::LOOP) {
            let stripped = *loops.entry(id).or_insert_with(|| without_locations(m, id, LOOP_PROPERTY_DEPTH));
            body.set_attached(m, inst, MdKind::LOOP, stripped);
        }
    }
    had_any || body.version() != version
}

/// A loop's id or property without its locations, or null if nothing else is left of it.
fn without_locations(m: &Module, md: Md, depth: usize) -> Md {
    let Some(node) = m.node(md) else { return md };
    if node.kind == NodeKind::Location {
        return Md::NULL;
    }
    if node.kind != NodeKind::Tuple || depth == 0 {
        return md;
    }
    let names_itself = node.operand(0) == md;
    let properties = &node.operands[usize::from(names_itself)..];
    let strip = |&old: &Md| Some(without_locations(m, old, depth - 1)).filter(|new| !new.is_null() || old.is_null());
    let kept: Vec<Md> = properties.iter().filter_map(strip).collect();
    match () {
        _ if kept == properties => md,
        _ if kept.is_empty() => Md::NULL,
        _ if !node.distinct && !names_itself => m.md_tuple(&kept),
        _ => m.md_distinct(NodeKind::Tuple, |id| names_itself.then_some(id).into_iter().chain(kept).collect()),
    }
}
