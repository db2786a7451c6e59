//! The metadata of an inlined copy: locations that say where it was inlined, and alias scopes and assignment ids of
//! its own.

use planish_ir::metadata::schema::field::location::INLINED_AT;
use planish_ir::{
    Appended, Attachments, Body, GlobalId, Inst, Intrinsic, Location, Md, MdKind, Module, NodeKind, Opcode,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::callee::Callee;

/// Whether a copy of an instruction with these attachments may need other ones.
pub(super) fn needs_renewal(m: &Module, attachments: Attachments) -> bool {
    // A loop's id is renewed even if it holds no location, so that debug info makes no difference to what is shared.
    const RENEWED: [MdKind; 6] =
        [MdKind::LOOP, MdKind::ALIAS_SCOPE, MdKind::NOALIAS, MdKind::ASSIGN_ID, MdKind::CALLSITE, MdKind::MEMPROF];
    m.attached(attachments).iter().any(|(kind, _)| RENEWED.contains(kind))
}

fn is_location(m: &Module, md: Md) -> bool {
    m.node(md).is_some_and(|node| node.kind == NodeKind::Location)
}

#[derive(Default)]
pub(super) struct Renewer {
    /// The new node for each old one, during one inlining.
    nodes: FxHashMap<Md, Md>,
    /// The call's location as a node, or null if the caller has no debug info.
    call_site: Md,
}

impl Renewer {
    pub fn renew(
        &mut self,
        m: &Module,
        caller: GlobalId,
        body: &mut Body,
        call: Inst,
        callee: Callee<'_>,
        copy: &Appended,
    ) {
        if !self.nodes.is_empty() {
            self.nodes.clear();
            self.nodes.shrink_to(64);
        }
        self.call_site = Md::NULL;
        let subprogram = m.global(caller).attached(MdKind::DBG);
        if subprogram.is_some() || !callee.body().locations().is_empty() {
            self.renew_locations(m, subprogram, body, call, callee, copy);
        }
        if callee.summary.has_own_metadata {
            copy.insts().for_each(|inst| self.renew_attachments(m, body, inst));
        }
    }

    fn renew_locations(
        &mut self,
        m: &Module,
        subprogram: Option<Md>,
        body: &mut Body,
        call: Inst,
        callee: Callee<'_>,
        copy: &Appended,
    ) {
        let anywhere = |scope| Location { scope, ..Location::default() };
        let place = subprogram.map(|scope| body.location(call).unwrap_or_else(|| body.add_location(anywhere(scope))));
        let (Some(place), Some(_)) = (place, m.global(callee.id).attached(MdKind::DBG)) else {
            // With debug info on one side only, the copy is all part of the call.
            for inst in copy.insts() {
                body.set_location(inst, place.filter(|_| body.opcode(inst) != Opcode::Alloca));
                body.retain_records(inst, |_| false);
            }
            return;
        };
        let at_call = Location { atom_group: 0, atom_rank: 0, ..body.locations()[place] };
        self.call_site = m.md_distinct(NodeKind::Location, |_| at_call.operands(m).to_vec());
        for id in copy.locations() {
            let location = &mut body.locations_mut()[id];
            (location.inlined_at, location.distinct_node) = (self.extend_chain(m, location.inlined_at), Md::NULL);
        }
        for inst in copy.insts() {
            if body.location(inst).is_none() && body.opcode(inst).is_call() {
                body.set_location(inst, Some(place));
            }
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
        let (mut missing, mut cursor) = (SmallVec::<[(Md, planish_ir::Node<'_>); 8]>::new(), chain);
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

    fn renew_attachments(&mut self, m: &Module, body: &mut Body, inst: Inst) {
        if body.is_live(inst)
            && body.intrinsic(m, inst) == Some(Intrinsic::NoAliasScopeDecl)
            && let Some(&planish_ir::Constant::Metadata(scopes)) = m.constant_data(body.operand(inst, 1))
        {
            let renewed = planish_ir::Constant::Metadata(self.fresh_scopes(m, scopes));
            body.set_operand(inst, 1, m.constant(planish_ir::Type::METADATA, renewed));
        }
        let old = body.attachments(inst);
        if needs_renewal(m, old) {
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

    /// Scopes promise something about one run of the callee, so two copies must not share any.
    fn fresh_scopes(&mut self, m: &Module, list: Md) -> Md {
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
            let properties = m.md_operands(id).iter().skip(1).filter_map(|&property| match is_location(m, property) {
                true => (!this.call_site.is_null()).then(|| this.extend_chain(m, property)),
                false => Some(property),
            });
            let properties: Vec<Md> = properties.collect();
            m.md_distinct(NodeKind::Tuple, |itself| [itself].into_iter().chain(properties).collect())
        })
    }
}
