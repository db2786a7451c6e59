//! Module flags whose rule for merging has changed, and TBAA tags from before access paths.

use planish_ir::{FlagRule, Md, MdKind, Module, NodeKind, Type};
use rustc_hash::FxHashMap;

pub(super) fn upgrade_module_flags(m: &mut Module) {
    let upgraded = m.named_md(Module::FLAGS).iter().map(|&flag| upgraded_flag(m, flag).unwrap_or(flag)).collect();
    if let Some(flags) = m.named_md_mut(Module::FLAGS) {
        *flags = upgraded;
    }
}

fn upgraded_flag(m: &Module, flag: Md) -> Option<Md> {
    let &[rule, key, value] = m.md_operands(flag) else { return None };
    let rule = match (m.as_md_bytes(key)?, FlagRule::from_md(m, rule)?) {
        (b"PIC Level", FlagRule::Error | FlagRule::Max) | (b"branch-target-enforcement", FlagRule::Error) => {
            FlagRule::Min
        }
        (key, FlagRule::Error) if key.starts_with(b"sign-return-address") => FlagRule::Min,
        (b"PIE Level", FlagRule::Error) => FlagRule::Max,
        _ => return None,
    };
    Some(m.md_tuple(&[rule.to_md(m), key, value]))
}

/// An old tag is a scalar type itself: a name, a parent, and perhaps whether the memory is constant.
fn is_old_tag(m: &Module, tag: Md) -> bool {
    m.node(tag).is_some_and(|node| match node.operands {
        [first, rest @ ..] => node.kind == NodeKind::Tuple && (!first.is_node() || rest.len() < 2),
        [] => false,
    })
}

pub(super) fn upgrade_access_tags(m: &mut Module) {
    if !m.all_attachments().any(|(kind, node)| kind == MdKind::TBAA && is_old_tag(m, node)) {
        return;
    }
    m.with_bodies(|m, bodies| {
        // Types are told apart by identity, so one that the module has must be used.
        let nodes = (0..m.nodes.len() as u32).map(|index| (m.nodes.get(index), Md::loaded(index)));
        let types: FxHashMap<&[Md], Md> = nodes
            .filter(|(node, _)| node.kind == NodeKind::Tuple && !node.distinct && node.operands.len() == 2)
            .map(|(node, id)| (node.operands, id))
            .collect();
        let offset = m.md_value(m.int_of(Type::I64, 0));
        let upgraded = |tag| match *m.md_operands(tag) {
            [name, parent, is_constant] => {
                let scalar = types.get(&[name, parent][..]).copied().unwrap_or_else(|| m.md_tuple(&[name, parent]));
                m.md_tuple(&[scalar, scalar, offset, is_constant])
            }
            _ => m.md_tuple(&[tag, tag, offset]),
        };
        for (_, body) in bodies {
            for inst in body.all_insts().collect::<Vec<_>>() {
                if let Some(tag) = body.attached(m, inst, MdKind::TBAA).filter(|&tag| is_old_tag(m, tag)) {
                    body.set_attached(m, inst, MdKind::TBAA, upgraded(tag));
                }
            }
        }
    });
}
