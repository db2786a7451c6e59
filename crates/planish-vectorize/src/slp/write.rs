//! Writing a tree's vector code, and erasing the scalars that it replaces.

use planish_ir::{Body, Builder, Inst, Module, SecondaryMap, Type, Value};
use smallvec::SmallVec;

use super::memory::Piece;
use super::price::{Fate, Priced};
use super::tree::{Pack, Tree};
use crate::graph::{Kind, NodeId};
use crate::vectors::{Lanes, VectorBuilder, common_tags};

struct Writer<'a> {
    m: &'a Module,
    body: &'a mut Body,
    tree: &'a Tree<'a>,
    /// A scalar for a uniform node and for a reduction, and otherwise a vector.
    values: SecondaryMap<NodeId, Option<Value>>,
}

/// Writes the tree. `finish` is given its root's value, for the users of [`Tree::replaced`].
pub fn write(body: &mut Body, priced: &Priced<'_>, finish: impl FnOnce(&mut Body, Value)) {
    let Priced { tree, fates, order, root } = priced;
    let mut writer = Writer { m: tree.graph.m, body, tree, values: SecondaryMap::new() };
    order.iter().for_each(|&id| writer.values[id] = Some(writer.node(id)));
    for &id in order.iter().filter(|&&id| matches!(tree.graph.as_special(id), Some(Pack::Phi))) {
        let incoming: SmallVec<[Value; 4]> = tree.graph[id].operands.iter().map(|&it| writer.value(it)).collect();
        writer.value(id).as_inst().inspect(|&phi| writer.body.set_operands(phi, &incoming));
    }
    root.inspect(|&root| {
        let value = writer.value(root);
        finish(writer.body, value);
    });
    for (packed, &fate) in tree.packed.iter().zip(fates) {
        if let (Fate::Extracted(output), Some((_, lane))) = (fate, packed.lane) {
            let vector = writer.value(output);
            let scalar = writer.before(tree.graph[output].origin).extract(vector, lane);
            writer.body.replace_uses(packed.inst, scalar);
        }
    }
    for (packed, _) in tree.packed.iter().zip(fates).rev().filter(|(_, fate)| **fate != Fate::Kept) {
        body.discard(tree.graph.m, packed.inst);
    }
}

impl Writer<'_> {
    fn before(&mut self, inst: Inst) -> Builder<'_> {
        self.body.before(self.m, inst)
    }

    fn value(&self, id: NodeId) -> Value {
        self.values[id].expect("operands are written first")
    }

    fn vector(&mut self, id: NodeId, user: Inst) -> Value {
        let (value, lanes) = (self.value(id), self.tree.lanes);
        if self.tree.graph[id].is_uniform { self.before(user).splat(value, lanes) } else { value }
    }

    /// A load of the piece, or a store of `value` to it.
    fn access(&mut self, piece: &Piece, ty: Type, value: Option<Value>) -> Value {
        let (m, lowest) = (self.m, piece.members[0]);
        let (pointer, align) =
            (self.body.operand(lowest, value.is_some().into()), self.body.operation(lowest).access().align);
        let mut b = self.before(piece.last);
        let access = match value {
            Some(value) => b.store(value, pointer, align),
            None => b.load(m.vector_type(ty, piece.members.len() as u32, false), pointer, align),
        };
        self.body.set_attachments(access, common_tags(m, self.body, piece.members.iter().copied()));
        access.into()
    }

    fn node(&mut self, id: NodeId) -> Value {
        let node = &self.tree.graph[id];
        let (ty, origin) = (self.m.vector_type(node.ty, self.tree.lanes, false), node.origin);
        let operands: Lanes<Value> = match node.kind {
            Kind::Special(Pack::Phi) => node.operands.iter().map(|_| self.m.poison(ty)).collect(),
            _ if node.is_uniform => node.operands.iter().map(|&operand| self.value(operand)).collect(),
            _ => node.operands.iter().map(|&operand| self.vector(operand, origin)).collect(),
        };
        match &node.kind {
            Kind::Op(op) => op.emit(&mut self.before(origin), if node.is_uniform { node.ty } else { ty }, &operands),
            &Kind::Scalar(value) => value,
            Kind::Constants(scalars) | Kind::Special(Pack::Gather(scalars)) => self.before(origin).vector_of(scalars),
            Kind::Special(Pack::Load(pieces, picks)) => {
                let pieces: Lanes<Value> = pieces.iter().map(|piece| self.access(piece, node.ty, None)).collect();
                let mut b = self.before(origin);
                let whole = b.concatenate(&pieces);
                b.pick(whole, picks.iter().copied())
            }
            Kind::Special(Pack::Existing([first, second], picks)) => {
                self.before(origin).shuffle(*first, *second, picks.iter().copied())
            }
            Kind::Special(Pack::Shuffle(picks)) => {
                let second = operands.get(1).copied().unwrap_or(self.m.poison(ty));
                self.before(origin).shuffle(operands[0], second, picks.iter().copied())
            }
            Kind::Special(Pack::Phi) => self.body.add_phi(self.body.block_of(origin), ty, &operands).into(),
            Kind::Special(Pack::Incoming | Pack::Output) => operands[0],
            Kind::Special(Pack::Store(piece)) => self.access(piece, node.ty, Some(operands[0])),
            Kind::Special(Pack::Reduce(reducer)) => reducer.reduce(&mut self.before(origin), operands[0]),
        }
    }
}
