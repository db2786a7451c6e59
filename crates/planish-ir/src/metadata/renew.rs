//! The metadata of copied code: locations that say where it was inlined, and alias scopes and ids of its own.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::schema::field::location::INLINED_AT;
use crate::{Appended, Attachments, Body, Inst, Location, Md, MdKind, Module, Node, NodeKind};

/// Makes the nodes that a copy of some code must not share with the original, each once for each copy.
#[derive(Default)]
pub struct Renewer {
    /// The new node for each old one.
    nodes: FxHashMap<Md, Md>,
    /// The location of the call that the copy is inlined at, or null.
    call_site: Md,
}

impl Renewer {
    /// Whether a copy of an instruction with these attachments may need other ones.
    pub fn is_needed(m: &Module, attachments: Attachments) -> bool {
        // A loop's id is renewed even if it holds no location, so that debug info makes no difference to what is shared.
        const RENEWED: [MdKind; 6] =
            [MdKind::LOOP, MdKind::ALIAS_SCOPE, MdKind::NOALIAS, MdKind::ASSIGN_ID, MdKind::CALLSITE, MdKind::MEMPROF];
        m.attached(attachments).iter().any(|(kind, _)| RENEWED.contains(kind))
    }

    /// Starts on another copy.
    #[inline]
    pub fn reset(&mut self) {
        if !self.nodes.is_empty() {
            self.nodes.clear();
            self.nodes.shrink_to(64);
        }
        self.call_site = Md::NULL;
    }

    /// Makes the locations and records of `copy` those of code that is inlined at `call`. Without this,
    /// [`Renewer::renew_attachments`] drops what belongs to the debug info.
    pub fn inline_at(&mut self, m: &Module, body: &mut Body, copy: &Appended, call: Location) {
        let call = Location { atom_group: 0, atom_rank: 0, ..call };
        self.call_site = m.md_distinct(NodeKind::Location, |_| call.operands(m).to_vec());
        for id in copy.locations() {
            let location = &mut body.locations_mut()[id];
            (location.inlined_at, location.distinct_node) = (self.extend_chain(m, location.inlined_at), Md::NULL);
        }
        for inst in copy.insts() {
            if body.records(inst).any(|record| record.assignment.is_some()) {
                body.retain_records(inst, |record| {
                    record.assignment.iter_mut().for_each(|(id, ..)| *id = self.fresh_copy(m, *id));
                    true
                });
            }
        }
    }

    /// A copy of a chain of inlined-at locations, which ends at the call.
    fn extend_chain(&mut self, m: &Module, chain: Md) -> Md {
        let (mut missing, mut cursor) = (SmallVec::<[(Md, Node<'_>); 8]>::new(), chain);
        let mut outer = loop {
            match (m.node(cursor), self.nodes.get(&cursor)) {
                (_, Some(&known)) => break known,
                (Some(node), None) if node.kind == NodeKind::Location => missing.push((cursor, node)),
                _ => break self.call_site,
            }
            // Only invalid input has a chain that comes back on itself.
            self.nodes.insert(cursor, self.call_site);
            cursor = missing[missing.len() - 1].1.operand(INLINED_AT);
        };
        for (old, node) in missing.into_iter().rev() {
            let mut operands = node.operands.to_vec();
            operands[INLINED_AT] = outer;
            outer =
                if node.distinct { m.md_distinct(node.kind, |_| operands) } else { m.md_node(node.kind, &operands) };
            self.nodes.insert(old, outer);
        }
        outer
    }

    /// Gives one instruction of the copy its own alias scopes, loop id and assignment id.
    pub fn renew_attachments(&mut self, m: &Module, body: &mut Body, inst: Inst) {
        if body.is_live(inst)
            && let Some(scopes) = body.declared_scopes(m, inst)
        {
            body.set_operand(inst, 1, m.metadata_argument(self.fresh_scopes(m, scopes)));
        }
        let old = body.attachments(inst);
        if Renewer::is_needed(m, old) {
            let renewed = m.attached(old).iter().map(|&(kind, node)| match kind {
                MdKind::ALIAS_SCOPE | MdKind::NOALIAS => (kind, self.fresh_scopes(m, node)),
                MdKind::ASSIGN_ID if !self.call_site.is_null() => (kind, self.fresh_copy(m, node)),
                MdKind::ASSIGN_ID | MdKind::CALLSITE | MdKind::MEMPROF => (kind, Md::NULL),
                MdKind::LOOP => (kind, self.relocated_loop(m, node)),
                _ => (kind, node),
            });
            body.set_attachments(inst, m.attachments(renewed));
        }
    }

    fn memoised(&mut self, old: Md, make: impl FnOnce(&mut Self) -> Md) -> Md {
        self.nodes.get(&old).copied().unwrap_or_else(|| {
            let new = make(self);
            self.nodes.insert(old, new);
            new
        })
    }

    fn fresh_copy(&mut self, m: &Module, id: Md) -> Md {
        self.memoised(id, |_| m.md_distinct(NodeKind::AssignId, |_| Vec::new()))
    }

    /// The copy's own list of alias scopes. Scopes promise something about one run of the code, so two copies must not
    /// share any.
    pub fn fresh_scopes(&mut self, m: &Module, list: Md) -> Md {
        self.memoised(list, |this| {
            let scopes = m.md_operands(list).iter().map(|&scope| {
                this.memoised(scope, |this| {
                    let domain = m.md_operands(scope).get(1).copied().unwrap_or_default();
                    let domain = this.memoised(domain, |_| m.md_distinct(NodeKind::Tuple, |itself| vec![itself]));
                    m.md_distinct(NodeKind::Tuple, |itself| vec![itself, domain])
                })
            });
            m.md_tuple(&scopes.collect::<SmallVec<[Md; 8]>>())
        })
    }

    fn relocated_loop(&mut self, m: &Module, id: Md) -> Md {
        self.memoised(id, |this| {
            let properties = m.md_operands(id).iter().skip(1).filter_map(|&property| {
                match m.node_of(property, NodeKind::Location).is_some() {
                    true => (!this.call_site.is_null()).then(|| this.extend_chain(m, property)),
                    false => Some(property),
                }
            });
            let properties: Vec<Md> = properties.collect();
            m.md_distinct(NodeKind::Tuple, |itself| [itself].into_iter().chain(properties).collect())
        })
    }
}
