//! Chains of one associative operation, whose operands become the lanes of a vector that is then reduced.

use planish_analysis::FunctionView;
use planish_ir::{Body, Inst, Opcode, Type, Value};
use smallvec::{SmallVec, smallvec};

use super::Vectoriser;
use super::memory::Address;
use super::tree::{Grower, Pack};
use crate::cost::Operands;
use crate::graph::Kind;
use crate::lane_op::LaneOp;
use crate::reducer::Reducer;
use crate::vectors::Lanes;

const MIN_LANES: usize = 4;
const MAX_LEAVES: usize = 256;
/// The most registers that the reduced vector may fill.
const MAX_PARTS: usize = 8;
/// How far from a value the load is looked for that says where it belongs.
const MAX_SEARCH: usize = 12;

struct Chain {
    reducer: Reducer,
    /// Each before those that it uses.
    links: Lanes<Inst>,
    leaves: Lanes<Value>,
}

/// A quick test for an instruction that uses one of its own kind, and is not just passed on to another.
pub fn may_end_chain(body: &Body, inst: Inst) -> bool {
    use Opcode::*;
    let is_like = |other: Inst| {
        body.opcode(other) == body.opcode(inst)
            && (body.opcode(inst) != Call || body.operand(other, 0) == body.operand(inst, 0))
    };
    matches!(body.opcode(inst), Add | Mul | And | Or | Xor | FAdd | FMul | Call)
        && body.operands(inst).iter().filter_map(|it| it.as_inst()).any(|it| is_like(it) && body.has_one_use(it))
        && !(body.has_one_use(inst)
            && body.users(inst).all(|it| is_like(it) && body.block_of(it) == body.block_of(inst)))
}

impl Chain {
    fn of(f: FunctionView<'_>, root: Inst) -> Option<Chain> {
        let (m, body) = (f.module, f.body);
        let reducer = Reducer::of(LaneOp::of(m, body, root)?.0)?;
        let mut chain = Chain { reducer, links: Lanes::new(), leaves: Lanes::new() };
        let mut stack: Lanes<Value> = smallvec![root.into()];
        while let Some(value) = stack.pop() {
            let is_inner =
                |&it: &Inst| (it == root || body.has_one_use(it)) && body.block_of(it) == body.block_of(root);
            let link = value.as_inst().filter(is_inner).filter(|_| chain.links.len() < MAX_LEAVES).and_then(|inst| {
                let (op, operands) = LaneOp::of(m, body, inst)?;
                Some((inst, chain.reducer.shared_with(Reducer::of(op)?)?, operands))
            });
            match link {
                Some((inst, reducer, operands)) => {
                    chain.reducer = reducer;
                    chain.links.push(inst);
                    stack.extend(operands.iter().rev().copied());
                }
                None => chain.leaves.push(value),
            }
        }
        (chain.leaves.len() >= MIN_LANES && !chain.joins_loads(f)).then_some(chain)
    }

    /// Whether it puts narrow loads together into one integer, which `llc` does with one load.
    fn joins_loads(&self, f: FunctionView<'_>) -> bool {
        let operand = |value, opcode| f.body.defined_by(value, opcode).map(|inst| f.body.operand(inst, 0));
        let is_shifted_load =
            |&leaf: &Value| operand(operand(operand(leaf, Opcode::Shl)?, Opcode::ZExt)?, Opcode::Load);
        (self.reducer.op.is(Opcode::Or) || self.reducer.op.is(Opcode::Add))
            && 2 * self.leaves.iter().filter_map(is_shifted_load).count() > self.leaves.len()
    }
}

/// The first few loads that a value is computed from.
fn sources(f: FunctionView<'_>, value: Value) -> SmallVec<[Address; 2]> {
    let (mut found, mut stack): (SmallVec<_>, Lanes<Value>) = (SmallVec::new(), smallvec![value]);
    for _ in 0..MAX_SEARCH {
        let Some(value) = stack.pop() else { break };
        match value.as_inst() {
            Some(load) if f.body.opcode(load) == Opcode::Load => found.push(Address::of(f, load)),
            Some(inst) => {
                stack.extend(LaneOp::of(f.module, f.body, inst).iter().flat_map(|it| it.1.iter().rev().copied()))
            }
            None => {}
        }
    }
    found
}

/// Sorts things into classes whose values are computed alike, the largest first, each in the order of what it loads.
pub fn sort_alike<T: Copy>(f: FunctionView<'_>, things: &[(Value, T)]) -> Vec<Lanes<T>> {
    let kind = |value: Value| -> Option<(Opcode, Type, Option<Type>)> {
        let inst = value.as_inst().filter(|&inst| f.body.argument_index(inst).is_none())?;
        Some((f.body.opcode(inst), f.body.ty(inst), f.body.operands(inst).first().map(|&first| f.type_of(first))))
    };
    let mut classes: Vec<Lanes<(Value, T)>> = Vec::new();
    for &(value, thing) in things.iter().filter(|thing| kind(thing.0).is_some()) {
        match classes.iter_mut().find(|class| kind(class[0].0) == kind(value)) {
            Some(class) => class.push((value, thing)),
            None => classes.push(smallvec![(value, thing)]),
        }
    }
    classes.retain(|class| class.len() > 1);
    classes.sort_by_key(|class| std::cmp::Reverse(class.len()));
    let in_order = |mut class: Lanes<(Value, T)>| {
        let mut regions = Vec::new();
        let mut rank = |address: Address| {
            let known = regions.iter().position(|region| *region == address.region).unwrap_or(regions.len());
            regions.extend((known == regions.len()).then_some(address.region));
            (known, address.offset)
        };
        class.sort_by_cached_key(|&(value, _)| {
            let mut places: SmallVec<[_; 2]> = sources(f, value).into_iter().map(&mut rank).collect();
            places.sort_unstable();
            places
        });
        class.into_iter().map(|(_, thing)| thing).collect()
    };
    classes.into_iter().map(in_order).collect()
}

impl Vectoriser<'_, '_> {
    /// Vectorises as much of the chain that ends in `root` as pays.
    pub fn reduction(&mut self, root: Inst) {
        let mut root = Some(root);
        while let Some(chain) = root.and_then(|root| Chain::of(self.view(), root)) {
            root = self.part_of(&chain).and_then(Value::as_inst);
        }
    }

    /// Vectorises some leaves, and gives the value of the new chain.
    fn part_of(&mut self, chain: &Chain) -> Option<Value> {
        let leaves: Lanes<(Value, usize)> = chain.leaves.iter().copied().zip(0..).collect();
        let most = (MAX_PARTS * self.register_lanes(self.cx.body.ty(chain.links[0]))).min(64);
        for class in sort_alike(self.view(), &leaves) {
            for lanes in (MIN_LANES.ilog2()..=class.len().min(most).ilog2()).rev().map(|log2| 1 << log2) {
                let ends = [&class[..lanes], &class[class.len() - lanes..]];
                let found =
                    ends[..1 + usize::from(lanes < class.len())].iter().find_map(|chosen| self.leaves(chain, chosen));
                if found.is_some() {
                    return found;
                }
            }
        }
        None
    }

    fn leaves(&mut self, chain: &Chain, chosen: &[usize]) -> Option<Value> {
        let (m, root, reducer) = (self.cx.module, chain.links[0], chain.reducer);
        let (ty, scalars) =
            (self.cx.body.ty(root), chosen.iter().map(|&at| chain.leaves[at]).collect::<Lanes<Value>>());
        let others: Lanes<Value> =
            (0..chain.leaves.len()).filter(|at| !chosen.contains(at)).map(|at| chain.leaves[at]).collect();
        let saving = self.target.scalar(reducer.op, Operands::of_type(ty)) * (chosen.len() as u32 - 1);
        let grow = |grower: &mut Grower<'_, '_>| {
            let vector = grower.grow_useful(&scalars, root)?;
            // A tree that comes round a loop to the chain itself is the business of the phis.
            chain.links.iter().all(|link| !grower.tree.positions.contains_key(link)).then_some(())?;
            grower.tree.inputs.extend_from_slice(&others);
            chain.links[1..].iter().rev().for_each(|&link| grower.tree.pack(link, None, 0));
            grower.tree.pack_root(root, saving);
            Some(Some(grower.add(Kind::Special(Pack::Reduce(reducer)), ty, &[vector], root)))
        };
        let mut result = None;
        let finish = |body: &mut Body, reduced| {
            let mut b = body.before(m, root);
            let all = others.iter().fold(reduced, |all, &other| reducer.combine(&mut b, all, other));
            body.replace_uses(root, *result.insert(all));
        };
        self.attempt((chosen.len(), root), grow, finish)?;
        result
    }
}
