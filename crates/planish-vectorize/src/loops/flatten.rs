//! Turning a loop's body into a graph without branches: conditions become masks, and phis become selects.

use std::rc::Rc;

use planish_analysis::FunctionView;
use planish_induction::Induction;
use planish_ir::{Block, Edge, Effects, Flags, Inst, Intrinsic, Opcode, Predicate, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::carried::{Cycle, close_cycles};
use super::plan::{Plan, Refusal, Shape, Step};
use super::shape::{UNCOUNTED, covers_all_paths, is_hint, onward};
use crate::graph::{Graph, Kind, NodeId};
use crate::lane_op::{Action, LaneOp, is_lane_type};

/// The lanes in which something happens. `None` is all of them.
pub type Mask = Option<NodeId>;

pub struct Flattener<'a, 'f, 'm> {
    pub f: FunctionView<'a>,
    pub induction: &'a mut Induction<'f>,
    /// Asked only about addresses and phis, since each answer may cost a test at run time.
    pub assumed: &'a mut Induction<'f>,
    pub blocks: &'a [Block],
    pub plan: Plan<'m>,
    pub nodes: FxHashMap<Value, NodeId>,
    /// For each of the blocks so far.
    masks: SmallVec<[Mask; 8]>,
    cycles: Vec<(Inst, NodeId)>,
    pub liberties: Liberties,
}

/// What may be taken for granted.
#[derive(Clone, Copy)]
pub struct Liberties {
    /// Flags that every float operation may be taken to have.
    pub float_flags: Flags,
    /// Whether a stride that is a variable is taken to be one element, and checked at run time.
    pub guesses_strides: bool,
    /// Whether `llvm.fmuladd` rounds twice anyway.
    pub may_unfuse: bool,
}

/// The plan of a loop whose blocks, each after those that lead to it, have passed the screen.
pub fn flatten<'f, 'm>(
    graph: Graph<'m, Step>,
    f: FunctionView<'_>,
    [induction, assumed]: [&mut Induction<'f>; 2],
    (blocks, shape): (&[Block], Shape),
    liberties: Liberties,
) -> Result<Plan<'m>, Refusal> {
    let plan = Plan {
        graph,
        function: f.id,
        shape,
        accesses: Vec::new(),
        counters: Vec::new(),
        carried: Vec::new(),
        outputs: None,
        stop: None,
        assumptions: Vec::new(),
        assumed_distances: Vec::new(),
        assumed_steps: Vec::new(),
        count_limit: None,
        conditional_blocks: SmallVec::new(),
        local_scopes: SmallVec::new(),
        order: Vec::new(),
    };
    let (nodes, masks, cycles) = Default::default();
    let mut flattener = Flattener { f, induction, assumed, blocks, plan, nodes, masks, cycles, liberties };
    (0..blocks.len()).try_for_each(|position| flattener.add_block(position))?;
    flattener.finish()
}

impl<'m> Flattener<'_, '_, 'm> {
    pub fn node(&mut self, value: Value) -> NodeId {
        *self.nodes.entry(value).or_insert_with(|| self.plan.graph.add(Kind::Scalar(value), self.f.type_of(value), &[]))
    }

    pub fn position(&self, block: Block) -> usize {
        self.blocks.iter().position(|&it| it == block).expect("the block is in the loop")
    }

    fn add_block(&mut self, position: usize) -> Result<(), Refusal> {
        let (body, block) = (self.f.body, self.blocks[position]);
        self.plan.graph.origin = body.terminator(block);
        let mask = if covers_all_paths(body, self.blocks, 1 << position) { None } else { self.block_mask(block) };
        self.plan.conditional_blocks.extend(mask.map(|_| block));
        self.masks.push(mask);
        for inst in body.insts(block) {
            self.plan.graph.origin = inst;
            let id = match body.opcode(inst) {
                Opcode::Br | Opcode::Switch => continue,
                Opcode::Load | Opcode::Store => self.access(inst, mask)?,
                Opcode::Call if is_hint(self.f, inst) => {
                    let is_scope = body.intrinsic(self.f.module, inst) == Some(Intrinsic::NoAliasScopeDecl);
                    self.plan.local_scopes.extend(is_scope.then(|| body.operand(inst, 1)));
                    continue;
                }
                _ => self.computed(inst, mask),
            };
            self.nodes.insert(inst.into(), id);
        }
        Ok(())
    }

    /// The lanes in which both masks are set. Where the first is not, the second may be poison.
    fn both(&mut self, first: Mask, second: Mask) -> Mask {
        let Some((first, second)) = first.zip(second) else { return first.or(second) };
        let never = self.node(Value::FALSE);
        Some(self.plan.graph.select(first, second, never))
    }

    fn any(&mut self, masks: &[Mask]) -> Mask {
        let masks: SmallVec<[NodeId; 4]> = masks.iter().copied().collect::<Option<_>>()?;
        masks.into_iter().reduce(|left, right| self.plan.graph.op(Opcode::Or, Type::I1, &[left, right]))
    }

    fn block_mask(&mut self, block: Block) -> Mask {
        let edges = self.f.body.predecessors(block);
        let masks: SmallVec<[Mask; 4]> = edges.iter().map(|&edge| self.edge_mask(edge)).collect();
        self.any(&masks)
    }

    /// The lanes that take an edge, given by its source. No lane of the vector loop takes an exit.
    fn edge_mask(&mut self, Edge { block, index }: Edge) -> Mask {
        let (body, position) = (self.f.body, self.position(block));
        let has_choice = onward(body, self.blocks, position).nth(1).is_some();
        let taken = match body.operands(body.terminator(block)) {
            _ if !has_choice => None,
            &[condition] => {
                let condition = self.node(condition);
                Some(if index == 0 { condition } else { self.plan.graph.not(condition) })
            }
            operands if index > 0 => self.equality(operands[0], operands[index as usize]),
            operands => {
                let cases: SmallVec<[Mask; 4]> =
                    operands[1..].iter().map(|&it| self.equality(operands[0], it)).collect();
                self.any(&cases).map(|any| self.plan.graph.not(any))
            }
        };
        self.both(self.masks[position], taken)
    }

    fn equality(&mut self, value: Value, case: Value) -> Mask {
        let operands = [self.node(value), self.node(case)];
        Some(self.plan.graph.op(Action::Compare(Predicate::Eq), Type::I1, &operands))
    }

    fn impossible(&mut self, inst: Inst, why: Refusal) -> NodeId {
        self.plan.graph.special(Step::Impossible(why), self.f.body.ty(inst), &[])
    }

    fn computed(&mut self, inst: Inst, mask: Mask) -> NodeId {
        let (body, ty) = (self.f.body, self.f.body.ty(inst));
        let is_phi = body.opcode(inst) == Opcode::Phi;
        let is_in_header = body.block_of(inst) == self.plan.shape.header;
        let is_assumed = is_phi && is_in_header && !self.assumed.assumptions().is_empty();
        let form =
            self.induction.affine(inst.into()).or_else(|| is_assumed.then(|| self.assumed.affine(inst.into()))?);
        if let Some(form) = form.map(Rc::new) {
            self.plan.counters.extend((is_phi && is_in_header).then(|| (inst, form.clone())));
            return self.plan.graph.counter(form, ty);
        }
        match LaneOp::of(self.f.module, body, inst) {
            Some((op, operands)) => self.operation(inst, op, operands, mask),
            None if is_phi && is_in_header => {
                let id = self.impossible(inst, "it carries a value that is neither a counter nor a reduction");
                self.cycles.push((inst, id));
                id
            }
            None if is_phi && is_lane_type(ty) => self.blend(inst),
            None if body.opcode(inst) == Opcode::Call => self.impossible(inst, "it calls a function"),
            None => self.impossible(inst, "it has an instruction or a type with no vector form"),
        }
    }

    fn operation(&mut self, inst: Inst, mut op: LaneOp, operands: &[Value], mask: Mask) -> NodeId {
        let (m, ty) = (self.f.module, self.f.body.ty(inst));
        let mut operands: SmallVec<[NodeId; 3]> = operands.iter().map(|&operand| self.node(operand)).collect();
        if let Some(mask) = mask.filter(|_| op.is_division() && self.f.body.effects(m, inst) == Effects::MAY_TRAP) {
            let one = self.node(m.int_of(ty, 1));
            operands[1] = self.plan.graph.select(mask, operands[1], one);
        }
        if ty.is_float()
            && matches!(op.action, Action::Plain(Opcode::FAdd | Opcode::FSub | Opcode::FMul) | Action::Builtin(_))
        {
            op.flags |= self.liberties.float_flags & Flags::REASSOC;
        }
        match operands[..] {
            [mask, if_true, if_false] if op.is(Opcode::Select) => self.select(mask, [if_true, if_false], op.flags),
            _ => self.plan.graph.op(op, ty, &operands),
        }
    }

    /// A `select`, or the minimum or maximum of floats that it is if NaNs and the sign of zero do not matter.
    fn select(&mut self, mask: NodeId, arms: [NodeId; 2], flags: Flags) -> NodeId {
        use Predicate::*;
        const CARELESS: Flags = Flags::NNAN.union(Flags::NSZ);
        let graph = &mut self.plan.graph;
        let id = graph.select(mask, arms[0], arms[1]);
        let Some([mask, first, second]) = graph.matching(id, Action::Plain(Opcode::Select)) else { return id };
        let Some(LaneOp { action: Action::Compare(predicate), flags: promised }) = graph.as_op(mask) else { return id };
        let predicate = match graph[mask].operands[..] {
            _ if !(flags | promised & Flags::NNAN | self.liberties.float_flags).contains(CARELESS) => return id,
            [left, right] if (left, right) == (first, second) => predicate,
            [left, right] if (left, right) == (second, first) => predicate.swapped(),
            _ => return id,
        };
        let extreme = match predicate {
            FOlt | FOle | FUlt | FUle => Intrinsic::MinNum,
            FOgt | FOge | FUgt | FUge => Intrinsic::MaxNum,
            _ => return id,
        };
        graph.op(LaneOp { action: Action::Builtin(extreme), flags: CARELESS }, graph[id].ty, &[first, second])
    }

    fn blend(&mut self, phi: Inst) -> NodeId {
        let body = self.f.body;
        let mut arrivals = body.operands(phi).iter().zip(body.predecessors(body.block_of(phi)));
        let first = self.node(*arrivals.next().expect("a block of a loop has a predecessor").0);
        arrivals.fold(first, |others, (&value, &edge)| {
            let value = self.node(value);
            self.edge_mask(edge).map_or(value, |mask| self.select(mask, [value, others], body.flags(phi)))
        })
    }

    fn stop(&mut self) -> Option<NodeId> {
        let searches = self.plan.shape.searches.clone();
        let has_several = searches.len() > 1;
        let leaves = |(condition, stays_if)| {
            let (condition, graph) = (self.node(condition), &mut self.plan.graph);
            // A condition may be poison in the lane that an earlier one ends.
            let condition = if has_several { graph.op(Opcode::Freeze, Type::I1, &[condition]) } else { condition };
            Some(if stays_if { graph.not(condition) } else { condition })
        };
        let masks: SmallVec<[Mask; 2]> = searches.into_iter().map(leaves).collect();
        let any = self.any(&masks)?;
        Some(self.plan.graph.special(Step::Stop, Type::I1, &[any]))
    }

    /// Leave to reorder floats that comes from a hint is for reductions alone, and those have been found.
    fn withdraw_reassociation(&mut self) {
        for node in self.plan.graph.nodes.values_mut() {
            if let Kind::Op(op) = &mut node.kind
                && !self.f.body.flags(node.origin).contains(Flags::REASSOC)
            {
                op.flags -= Flags::REASSOC;
            }
        }
    }

    fn finish(mut self) -> Result<Plan<'m>, Refusal> {
        let body = self.f.body;
        let mut cycles = Vec::new();
        for (phi, node) in std::mem::take(&mut self.cycles) {
            is_lane_type(body.ty(phi)).then_some(()).ok_or("it carries a value of a type with no vector form")?;
            let (first, next) = self.induction.first_and_next(phi);
            cycles.push(Cycle { phi, node, first: self.node(first), next: self.node(next) });
        }
        let exit = self.plan.shape.exit.map(|index| body.successors(self.plan.shape.latch)[index]);
        let outputs = exit.map(|exit| {
            body.phis(exit.block).map(|phi| self.node(body.operand(phi, exit.index as usize))).collect::<Vec<_>>()
        });
        self.plan.stop = self.stop();
        if self.plan.stop.is_some() && !cycles.is_empty() {
            return Err(UNCOUNTED);
        }
        close_cycles(&mut self.plan, &cycles, outputs, self.liberties.may_unfuse)?;
        self.withdraw_reassociation();
        self.plan.assumptions = self.assumed.assumptions().to_vec();
        self.plan.assumed_distances = self.assumed.assumed_distances().to_vec();
        self.plan.assumed_steps.extend_from_slice(self.assumed.assumed_steps());
        self.plan.schedule()?;
        Ok(self.plan)
    }
}
