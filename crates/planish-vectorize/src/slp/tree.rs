//! Growing a graph from a bundle of scalars, one for each lane, through their operands.

use planish_analysis::FunctionView;
use planish_ir::{Inst, Opcode, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::likeness::{Row, line_up, rows_of};
use super::memory::{Memory, Piece};
use crate::cost::{Cost, Target};
use crate::graph::{Graph, Kind, NodeId};
use crate::lane_op::{LaneOp, is_lane_type};
use crate::reducer::Reducer;
use crate::vectors::Lanes;

const MAX_DEPTH: u32 = 24;
const MAX_NODES: usize = 256;
const MAX_PHI_OPERANDS: usize = 4;

/// The nodes of a tree that are not plain operations. Each lists its operands, and is written just before its origin.
#[derive(Clone, Debug)]
pub enum Pack {
    /// Scalars that are inserted one by one.
    Gather(Lanes<Value>),
    /// Lanes of the pieces, put end to end.
    Load(SmallVec<[Piece; 1]>, Lanes<u32>),
    /// Lanes of two existing vectors.
    Existing([Value; 2], Lanes<u32>),
    /// Lanes of the one or two operands.
    Shuffle(Lanes<u32>),
    /// An `Incoming` for each predecessor.
    Phi,
    /// A value at the end of a predecessor: the value.
    Incoming,
    /// The value.
    Store(Piece),
    /// The value.
    Reduce(Reducer),
    /// A vector that code outside the tree uses, whole or by lane: the value.
    Output,
}

/// A scalar instruction whose work a node does.
#[derive(Clone, Copy)]
pub struct Packed {
    pub inst: Inst,
    /// The lane that holds its value, unless the instruction is better kept for any other user.
    pub lane: Option<(NodeId, u32)>,
    pub cost: Cost,
}

pub struct Tree<'m> {
    pub graph: Graph<'m, Pack>,
    pub lanes: u32,
    /// Each after its operands, but for those of phis.
    pub packed: Vec<Packed>,
    pub positions: FxHashMap<Inst, usize>,
    /// The scalars that the vector code uses.
    pub inputs: Vec<Value>,
    /// The packed instruction whose users get the value of the root node.
    pub replaced: Option<Inst>,
}

pub struct Grower<'a, 'm> {
    pub tree: Tree<'m>,
    pub f: FunctionView<'a>,
    target: &'a Target,
    pub memory: &'a mut Memory,
    /// The bundles that have nodes which any later user may share.
    bundles: FxHashMap<Lanes<Value>, NodeId>,
    open_phis: Vec<(NodeId, Lanes<Inst>)>,
}

impl Tree<'_> {
    pub fn pack(&mut self, inst: Inst, lane: Option<(NodeId, u32)>, cost: Cost) {
        self.positions.entry(inst).or_insert_with(|| {
            self.packed.push(Packed { inst, lane, cost });
            self.packed.len() - 1
        });
    }

    pub fn pack_root(&mut self, inst: Inst, cost: Cost) {
        self.pack(inst, None, cost);
        self.replaced = Some(inst);
    }

    pub fn is_from_stores(&self) -> bool {
        self.graph.nodes.values().any(|node| matches!(node.kind, Kind::Special(Pack::Store(_))))
    }

    fn lane_of(&self, inst: Inst) -> Option<(NodeId, u32)> {
        self.packed[*self.positions.get(&inst)?].lane
    }
}

impl<'a, 'm> Grower<'a, 'm> {
    pub fn new(
        graph: Graph<'m, Pack>,
        lanes: u32,
        f: FunctionView<'a>,
        target: &'a Target,
        memory: &'a mut Memory,
    ) -> Self {
        let tree = Tree {
            graph,
            lanes,
            packed: Vec::new(),
            positions: FxHashMap::default(),
            inputs: Vec::new(),
            replaced: None,
        };
        Grower { tree, f, target, memory, bundles: FxHashMap::default(), open_phis: Vec::new() }
    }

    /// The node for some scalars, which are all available before `user`.
    pub fn grow(&mut self, scalars: &[Value], user: Inst) -> NodeId {
        let root = self.bundle(scalars, user, 0);
        while let Some((node, phis)) = self.open_phis.pop() {
            let body = self.f.body;
            for (index, edge) in body.predecessors(body.block_of(phis[0])).iter().enumerate() {
                let values: Lanes<Value> = phis.iter().map(|&phi| body.operand(phi, index)).collect();
                let value = self.bundle(&values, body.terminator(edge.block), MAX_DEPTH / 2);
                let incoming =
                    self.add(Kind::Special(Pack::Incoming), body.ty(phis[0]), &[value], body.terminator(edge.block));
                self.tree.graph[node].operands.push(incoming);
            }
        }
        root
    }

    pub fn add(&mut self, kind: Kind<Pack>, ty: Type, operands: &[NodeId], origin: Inst) -> NodeId {
        self.tree.graph.origin = origin;
        self.tree.graph.add(kind, ty, operands)
    }

    fn bundle(&mut self, scalars: &[Value], user: Inst, depth: u32) -> NodeId {
        if let Some(&known) = self.bundles.get(scalars) {
            return known;
        }
        let (ty, is_splat) = (self.f.type_of(scalars[0]), scalars.iter().all(|&scalar| scalar == scalars[0]));
        let kind = if is_splat {
            Kind::Scalar(scalars[0])
        } else if scalars.iter().all(|scalar| scalar.is_constant()) && !ty.is_pointer() {
            Kind::Constants(scalars.into())
        } else {
            let has_room = depth < MAX_DEPTH && self.tree.graph.nodes.len() < MAX_NODES;
            if let Some(id) = has_room.then(|| self.vectorised(scalars, ty, user, depth)).flatten() {
                return id;
            }
            Kind::Special(Pack::Gather(scalars.into()))
        };
        self.tree.inputs.extend_from_slice(scalars);
        self.add(kind, ty, &[], user)
    }

    fn vectorised(&mut self, scalars: &[Value], ty: Type, user: Inst, depth: u32) -> Option<NodeId> {
        let body = self.f.body;
        let insts: Option<Lanes<Inst>> = scalars.iter().map(|scalar| scalar.as_inst()).collect();
        let all = |opcode| insts.as_deref().filter(|insts| insts.iter().all(|&inst| body.opcode(inst) == opcode));
        if let Some(extracts) = all(Opcode::ExtractElement) {
            return self.existing(extracts, ty, user);
        } else if let Some(reused) = insts.as_deref().and_then(|insts| self.reused(insts, ty, user)) {
            return Some(reused);
        }
        let id = match (all(Opcode::Load), all(Opcode::Phi)) {
            (Some(loads), _) => self.loads(loads, ty),
            (_, Some(phis)) => self.phis(phis, ty),
            _ => self.operations(scalars, ty, depth),
        }?;
        self.bundles.insert(scalars.into(), id);
        Some(id)
    }

    /// Lanes of a node that is there already, in another order.
    fn reused(&mut self, insts: &[Inst], ty: Type, user: Inst) -> Option<NodeId> {
        let (source, _) = self.tree.lane_of(insts[0])?;
        let picks =
            insts.iter().map(|&inst| self.tree.lane_of(inst).filter(|lane| lane.0 == source).map(|lane| lane.1));
        let picks = picks.collect::<Option<_>>().filter(|_| is_before(self.f, self.tree.graph[source].origin, user))?;
        Some(self.add(Kind::Special(Pack::Shuffle(picks)), ty, &[source], user))
    }

    fn existing(&mut self, extracts: &[Inst], ty: Type, user: Inst) -> Option<NodeId> {
        let (m, body) = (self.f.module, self.f.body);
        let first = body.operand(extracts[0], 0);
        let second = extracts.iter().map(|&it| body.operand(it, 0)).find(|&vector| vector != first).unwrap_or(first);
        let shape = Some(self.f.type_of(first)).filter(|&it| it == self.f.type_of(second) && !m.is_scalable(it))?;
        let count = m.element_count(shape)?;
        let pick = |&extract: &Inst| {
            let side = [first, second].iter().position(|&vector| vector == body.operand(extract, 0))?;
            Some((m.as_u64(body.operand(extract, 1)).filter(|&lane| lane < count)? + side as u64 * count) as u32)
        };
        let picks: Lanes<u32> = extracts.iter().map(pick).collect::<Option<_>>()?;
        for (&extract, pick) in extracts.iter().zip(&picks) {
            self.tree.pack(extract, None, self.target.move_lane(ty, pick % count as u32));
        }
        Some(self.add(Kind::Special(Pack::Existing([first, second], picks)), ty, &[], user))
    }

    fn loads(&mut self, loads: &[Inst], ty: Type) -> Option<NodeId> {
        let (pieces, picks) = self.memory.load_pieces(self.f, loads)?;
        let last = last_of(self.f, loads.iter().copied())?;
        self.tree.inputs.extend(pieces.iter().map(|piece| self.f.body.operand(piece.members[0], 0)));
        let id = self.add(Kind::Special(Pack::Load(pieces, picks)), ty, &[], last);
        (0..).zip(loads).for_each(|(lane, &load)| self.tree.pack(load, Some((id, lane)), 1));
        Some(id)
    }

    /// Whether the instructions are all different, and in no node yet.
    fn are_fresh(&self, insts: &[Inst]) -> bool {
        insts
            .iter()
            .enumerate()
            .all(|(at, inst)| !insts[..at].contains(inst) && !self.tree.positions.contains_key(inst))
    }

    fn phis(&mut self, phis: &[Inst], ty: Type) -> Option<NodeId> {
        let body = self.f.body;
        let block = body.block_of(last_of(self.f, phis.iter().copied())?);
        let edges = Some(body.predecessors(block)).filter(|edges| edges.len() <= MAX_PHI_OPERANDS)?;
        let is_plain = |from| {
            body.opcode(body.terminator(from)) == Opcode::Br && edges.iter().filter(|it| it.block == from).count() == 1
        };
        (is_lane_type(ty) && self.are_fresh(phis) && edges.iter().all(|edge| is_plain(edge.block))).then_some(())?;
        let id = self.add(Kind::Special(Pack::Phi), ty, &[], body.first_non_phi(block));
        (0..).zip(phis).for_each(|(lane, &phi)| self.tree.pack(phi, Some((id, lane)), 0));
        self.open_phis.push((id, phis.into()));
        Some(id)
    }

    fn operations(&mut self, scalars: &[Value], ty: Type, depth: u32) -> Option<NodeId> {
        let mut rows = rows_of(self.f, scalars)?;
        let insts: Lanes<Inst> = rows.iter().filter_map(|row| row.inst).collect();
        let last = last_of(self.f, insts.iter().copied()).filter(|_| self.are_fresh(&insts))?;
        line_up(self.f, &mut rows);
        let columns =
            (0..rows[0].operands.len()).map(|at| rows.iter().map(|row| row.operands[at]).collect::<Lanes<_>>());
        let operands: SmallVec<[NodeId; 3]> = columns.map(|column| self.bundle(&column, last, depth + 1)).collect();

        let is_first = |row: &Row| row.op.action == rows[0].op.action;
        let mut add = |LaneOp { action, flags }| {
            let flags = rows.iter().filter(|row| row.op.action == action).fold(flags, |all, row| all & row.op.flags);
            let id = self.add(Kind::Op(LaneOp { action, flags }), ty, &operands, last);
            (id, self.tree.graph.price_op(self.target, id, action.into(), 1))
        };
        let ((mut id, cost), second) = (add(rows[0].op), rows.iter().find(|row| !is_first(row)).map(|row| add(row.op)));
        if let Some((second, _)) = second {
            let picks = (0..).zip(&rows).map(|(lane, row)| if is_first(row) { lane } else { lane + self.tree.lanes });
            id = self.add(Kind::Special(Pack::Shuffle(picks.collect())), ty, &[id, second], last);
        }
        for (lane, row) in (0..).zip(&rows) {
            let cost = second.filter(|_| !is_first(row)).map_or(cost, |second| second.1);
            row.inst.inspect(|&inst| self.tree.pack(inst, Some((id, lane)), cost));
        }
        Some(id)
    }
}

/// Whether what is written just before `first` can be used just before `second`, given that its block is no later.
pub fn is_before(f: FunctionView<'_>, first: Inst, second: Inst) -> bool {
    f.body.block_of(first) != f.body.block_of(second) || !f.body.comes_before(second, first)
}

/// The last of some instructions, if they are in one block.
pub fn last_of(f: FunctionView<'_>, mut insts: impl Iterator<Item = Inst>) -> Option<Inst> {
    let (body, first) = (f.body, insts.next()?);
    insts.try_fold(first, |last, inst| {
        (body.block_of(inst) == body.block_of(last)).then(|| if body.comes_before(last, inst) { inst } else { last })
    })
}
