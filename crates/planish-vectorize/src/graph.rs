//! Vector code before it is written: a graph of values with scalar types, which holds for any number of lanes.

use std::ops::{Index, IndexMut};

use planish_ir::{Inst, Int, Module, Opcode, PrimaryMap, Type, Value};
use smallvec::SmallVec;

use crate::lane_op::{Action, LaneOp};
use crate::vectors::Lanes;

/// A node of one [`Graph`]. The operands of a [`Kind::Op`] have lower ids than it has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(u32);
cranelift_entity::entity_impl!(NodeId, "node");

/// Where the lanes of a node come from.
#[derive(Clone, Debug)]
pub enum Kind<S> {
    Op(LaneOp),
    /// An existing scalar in every lane.
    Scalar(Value),
    /// A constant for each lane.
    Constants(Lanes<Value>),
    /// Something that only one of the vectorisers knows.
    Special(S),
}

#[derive(Clone, Debug)]
pub struct Node<S> {
    pub kind: Kind<S>,
    /// The type of one lane.
    pub ty: Type,
    pub operands: SmallVec<[NodeId; 3]>,
    /// Whether all lanes are equal, so that one scalar serves.
    pub is_uniform: bool,
    /// The instruction that it is made for, and takes its source location from.
    pub origin: Inst,
}

#[derive(Clone)]
pub struct Graph<'m, S> {
    pub m: &'m Module,
    pub nodes: PrimaryMap<NodeId, Node<S>>,
    /// The origin of the nodes that are added next.
    pub origin: Inst,
}

impl<S> Index<NodeId> for Graph<'_, S> {
    type Output = Node<S>;

    fn index(&self, id: NodeId) -> &Node<S> {
        &self.nodes[id]
    }
}

impl<S> IndexMut<NodeId> for Graph<'_, S> {
    fn index_mut(&mut self, id: NodeId) -> &mut Node<S> {
        &mut self.nodes[id]
    }
}

impl<'m, S> Graph<'m, S> {
    pub fn new(m: &'m Module, origin: Inst) -> Self {
        Graph { m, nodes: PrimaryMap::new(), origin }
    }

    pub fn add(&mut self, kind: Kind<S>, ty: Type, operands: &[NodeId]) -> NodeId {
        let is_uniform = match kind {
            Kind::Op(_) => operands.iter().all(|&operand| self[operand].is_uniform),
            Kind::Scalar(_) => true,
            Kind::Constants(_) | Kind::Special(_) => false,
        };
        self.nodes.push(Node { kind, ty, operands: operands.into(), is_uniform, origin: self.origin })
    }

    pub fn op(&mut self, op: impl Into<LaneOp>, ty: Type, operands: &[NodeId]) -> NodeId {
        self.add(Kind::Op(op.into()), ty, operands)
    }

    pub fn special(&mut self, special: S, ty: Type, operands: &[NodeId]) -> NodeId {
        self.add(Kind::Special(special), ty, operands)
    }

    pub fn constant(&mut self, value: Value) -> NodeId {
        self.add(Kind::Scalar(value), self.m.constant_type(value), &[])
    }

    pub fn as_op(&self, id: NodeId) -> Option<LaneOp> {
        if let Kind::Op(op) = self[id].kind { Some(op) } else { None }
    }

    pub fn as_special(&self, id: NodeId) -> Option<&S> {
        if let Kind::Special(special) = &self[id].kind { Some(special) } else { None }
    }

    /// The integer constant that is in every lane.
    pub fn as_int(&self, id: NodeId) -> Option<Int> {
        if let Kind::Scalar(value) = self[id].kind { self.m.as_int(value) } else { None }
    }

    /// The operands of a node that does `action`.
    pub fn matching<const N: usize>(&self, id: NodeId, action: Action) -> Option<[NodeId; N]> {
        self.as_op(id).filter(|op| op.action == action).and_then(|_| self[id].operands[..].try_into().ok())
    }

    /// The mask that this one is the opposite of.
    pub fn negated(&self, mask: NodeId) -> Option<NodeId> {
        let [inner, ones] = self.matching(mask, Action::Plain(Opcode::Xor))?;
        self.as_int(ones)?.is_all_ones().then_some(inner)
    }

    pub fn not(&mut self, mask: NodeId) -> NodeId {
        self.negated(mask).unwrap_or_else(|| {
            let ones = self.constant(Value::TRUE);
            self.op(Opcode::Xor, Type::I1, &[mask, ones])
        })
    }

    pub fn select(&mut self, mask: NodeId, if_true: NodeId, if_false: NodeId) -> NodeId {
        let truth = |id| self.as_int(id).filter(|int| int.width() == 1).map(Int::is_one);
        match self.negated(mask) {
            _ if if_true == if_false => if_true,
            _ if (truth(if_true), truth(if_false)) == (Some(true), Some(false)) => mask,
            _ if (truth(if_true), truth(if_false)) == (Some(false), Some(true)) => self.not(mask),
            Some(inner) => self.op(Opcode::Select, self[if_true].ty, &[inner, if_false, if_true]),
            None => self.op(Opcode::Select, self[if_true].ty, &[mask, if_true, if_false]),
        }
    }

    /// An integer truncated, or else extended with `extension`.
    pub fn resize(&mut self, extension: Opcode, id: NodeId, ty: Type) -> NodeId {
        let (from, to) = (self[id].ty.int_width(), ty.int_width());
        if from == to {
            return id;
        }
        let opcode = if to < from { Opcode::Trunc } else { extension };
        let fold = |value| planish_analysis::fold::fold_cast(self.m, opcode, value, ty);
        let folded = match &self[id].kind {
            &Kind::Scalar(value) if value.is_constant() => fold(value).map(Kind::Scalar),
            Kind::Constants(values) => values.iter().copied().map(fold).collect::<Option<_>>().map(Kind::Constants),
            _ => None,
        };
        if let Some(kind) = folded {
            return self.add(kind, ty, &[]);
        }
        match (opcode, self.as_op(id).map(|op| op.action)) {
            (Opcode::Trunc, Some(Action::Plain(inner @ (Opcode::Trunc | Opcode::SExt))))
            | (Opcode::SExt, Some(Action::Plain(inner @ Opcode::SExt)))
            | (_, Some(Action::Plain(inner @ Opcode::ZExt))) => self.resize(inner, self[id].operands[0], ty),
            _ => self.op(opcode, ty, &[id]),
        }
    }

    /// The nodes that `roots` need, each after its operands and otherwise in the order of `roots`. A node for which
    /// `closes_cycle` holds need not follow its operands; any other cycle is a failure.
    pub fn schedule(&self, roots: &[NodeId], closes_cycle: impl Fn(&Node<S>) -> bool) -> Option<Vec<NodeId>> {
        #[derive(Clone, Copy, PartialEq, Default)]
        enum Mark {
            #[default]
            New,
            Open,
            Done,
        }
        let mut marks = planish_ir::SecondaryMap::<NodeId, Mark>::with_capacity(self.nodes.len());
        let (mut order, mut stack) = (Vec::new(), Vec::new());
        let mut waiting: std::collections::VecDeque<NodeId> = roots.iter().copied().collect();
        while let Some(root) = waiting.pop_front() {
            stack.push((root, false));
            while let Some((id, has_operands)) = stack.pop() {
                match marks[id] {
                    Mark::Open if has_operands => {
                        marks[id] = Mark::Done;
                        order.push(id);
                    }
                    Mark::Open => return None,
                    Mark::Done => {}
                    Mark::New => {
                        marks[id] = Mark::Open;
                        stack.push((id, true));
                        let operands = self[id].operands.iter().rev().copied();
                        if closes_cycle(&self[id]) {
                            waiting.extend(operands);
                        } else {
                            stack.extend(operands.map(|operand| (operand, false)));
                        }
                    }
                }
            }
        }
        Some(order)
    }
}
