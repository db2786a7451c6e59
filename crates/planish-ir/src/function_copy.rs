//! Copying a whole function.

use rustc_hash::FxHashMap;

use crate::metadata::schema::field::subprogram::RETAINED_NODES;
use crate::{Body, DllStorage, Global, GlobalId, Linkage, Md, MdKind, Module, Node, NodeKind, Visibility};

impl Module {
    /// An internal copy of the function `id`, whose body is `body`, for [`Module::add_function`] or
    /// [`Module::request_global`]. It has debug info of its own, and its instructions and blocks keep their ids.
    ///
    /// There is none if the address of one of the blocks is taken, since that would lead back into the original.
    pub fn copy_of_function(&self, id: GlobalId, body: &Body, name: impl AsRef<[u8]>) -> Option<(Global, Body)> {
        if body.blocks().any(|block| body.label(block).is_some()) {
            return None;
        }
        let mut global = Global {
            name: self.symbol(name),
            linkage: Linkage::Internal,
            visibility: Visibility::Default,
            dll_storage: DllStorage::Default,
            dso_local: true,
            comdat: None,
            ..self.global(id).clone()
        };
        let mut body = body.clone();
        body.settle_records(self);
        body.forget_callee_attributes();
        if let Some((_, subprogram)) = global.metadata.iter_mut().find(|(kind, _)| *kind == MdKind::DBG) {
            let mut copier = ScopeCopier::new(self, *subprogram);
            *subprogram = copier.copy(*subprogram);
            copier.move_body(&mut body);
        }
        Some((global, body))
    }
}

/// Copies the metadata that lies within one subprogram.
struct ScopeCopier<'m> {
    m: &'m Module,
    copies: FxHashMap<Md, Md>,
}

impl<'m> ScopeCopier<'m> {
    fn new(m: &'m Module, subprogram: Md) -> Self {
        // The retained nodes belong to the original. They only tell of variables that no record mentions.
        let kept = |(field, &operand)| if field == RETAINED_NODES { Md::NULL } else { operand };
        let operands = m.md_operands(subprogram).iter().enumerate().map(kept).collect();
        let copy = m.md_distinct(NodeKind::Subprogram, |_| operands);
        ScopeCopier { m, copies: FxHashMap::from_iter([(subprogram, copy)]) }
    }

    fn move_body(&mut self, body: &mut Body) {
        for location in body.locations_mut().values_mut() {
            (location.scope, location.inlined_at) = (self.copy(location.scope), self.copy(location.inlined_at));
            location.distinct_node = Md::NULL;
        }
        for inst in body.all_insts().collect::<Vec<_>>() {
            body.retain_records(inst, |record| {
                record.variable = self.copy(record.variable);
                record.assignment.iter_mut().for_each(|(id, ..)| *id = self.copy_id(*id));
                true
            });
            for kind in [MdKind::LOOP, MdKind::ASSIGN_ID] {
                if let Some(id) = body.attached(self.m, inst, kind) {
                    body.set_attached(self.m, inst, kind, self.copy_id(id));
                }
            }
        }
    }

    /// A new id of a loop or of an assignment.
    fn copy_id(&mut self, id: Md) -> Md {
        let Some(node) = self.m.node(id).filter(|_| !self.copies.contains_key(&id)) else { return self.copy(id) };
        let operands: Vec<Md> = node.operands.iter().map(|&operand| self.copy(operand)).collect();
        let named = |itself| operands.iter().map(|&operand| if operand == id { itself } else { operand }).collect();
        let copy = self.m.md_distinct(node.kind, named);
        self.copies.insert(id, copy);
        copy
    }

    /// `root` itself, unless it leads to the subprogram through scopes and locations.
    fn copy(&mut self, root: Md) -> Md {
        let mut pending = vec![(root, false)];
        while let Some((md, has_operands_done)) = pending.pop() {
            let Some(node) = self.m.node(md).filter(is_local) else { continue };
            if has_operands_done {
                let operands: Vec<Md> = node.operands.iter().map(|&operand| self.known(operand)).collect();
                let copy = match (operands == node.operands, node.distinct) {
                    (true, _) => md,
                    (false, true) => self.m.md_distinct(node.kind, |_| operands),
                    (false, false) => self.m.md_node(node.kind, &operands),
                };
                self.copies.insert(md, copy);
            } else if let std::collections::hash_map::Entry::Vacant(unseen) = self.copies.entry(md) {
                unseen.insert(md);
                pending.push((md, true));
                pending.extend(node.operands.iter().map(|&operand| (operand, false)));
            }
        }
        self.known(root)
    }

    fn known(&self, md: Md) -> Md {
        self.copies.get(&md).copied().unwrap_or(md)
    }
}

fn is_local(node: &Node<'_>) -> bool {
    use NodeKind::*;
    matches!(node.kind, LexicalBlock | LexicalBlockFile | LocalVariable | Label | Location)
}
