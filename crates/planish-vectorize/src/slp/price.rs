//! Which scalars a tree makes needless, and whether that is worth its vector code.

use planish_analysis::value_facts::ValueFacts;
use planish_analysis::{ColdBlocks, FunctionView, LoopForest};
use planish_ir::{Block, EntitySet, Inst, Opcode, Type, Value};

use super::tree::{Pack, Packed, Tree, is_before};
use crate::cost::{Cost, Operands, Target};
use crate::graph::{Kind, NodeId};
use crate::narrow::narrow;

/// A tree is given up if one of its scalars has more users than this.
const MAX_USERS: usize = 64;
const LONGEST_SHORT_SEQUENCE: Cost = 3;

/// What becomes of a packed scalar.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Erased,
    /// Its other users get a lane of this [`Pack::Output`].
    Extracted(NodeId),
    Kept,
}

/// A tree that is ready to be written.
pub struct Priced<'m> {
    pub tree: Tree<'m>,
    /// For each packed scalar.
    pub fates: Vec<Fate>,
    pub order: Vec<NodeId>,
    /// The node that the tree was grown for.
    pub root: Option<NodeId>,
}

pub struct Pricer<'a> {
    pub f: FunctionView<'a>,
    pub forest: &'a LoopForest,
    pub cold: &'a ColdBlocks,
    pub target: &'a Target,
}

impl Pricer<'_> {
    /// The tree with its order, if it is cheaper than its scalars.
    pub fn price<'m>(&self, mut tree: Tree<'m>, root: Option<NodeId>) -> Option<Priced<'m>> {
        let is_phi = |node: &crate::graph::Node<Pack>| matches!(node.kind, Kind::Special(Pack::Phi));
        tree.packed.iter().all(|packed| self.f.body.users(packed.inst).nth(MAX_USERS).is_none()).then_some(())?;
        let fates = self.fates(&mut tree);
        // Two copies of a `freeze` may choose different values.
        let mut kept = tree.packed.iter().zip(&fates).filter(|(_, fate)| **fate == Fate::Kept);
        kept.all(|(packed, _)| self.f.body.opcode(packed.inst) != Opcode::Freeze).then_some(())?;
        let outputs =
            fates.iter().filter_map(|&fate| if let Fate::Extracted(output) = fate { Some(output) } else { None });
        let roots: Vec<NodeId> = root.into_iter().chain(outputs).collect();
        let order = tree.graph.schedule(&roots, is_phi)?;
        narrow(&mut tree.graph, ValueFacts::new(self.f.module, self.f.body, self.f.id), &order);
        let order = tree.graph.schedule(&roots, is_phi)?;

        let (mut cost, mut follows_phi) = (0, EntitySet::new());
        for &id in &order {
            let node = &tree.graph[id];
            if is_phi(node) || node.operands.iter().any(|&operand| follows_phi.contains(operand)) {
                follows_phi.insert(id);
            }
            cost += self.node(&tree, id, follows_phi.contains(id));
        }
        let mut saving = 0;
        for (packed, &fate) in tree.packed.iter().zip(&fates).filter(|(_, fate)| **fate != Fate::Kept) {
            let weight = self.weight(self.f.body.block_of(packed.inst));
            saving += weight * u64::from(packed.cost);
            if fate != Fate::Erased {
                cost += self.extraction(&tree, packed);
            }
        }
        (cost < saving).then_some(Priced { tree, fates, order, root })
    }

    /// A scalar that something else still uses is extracted, unless that user comes before the vector, or it is a
    /// load that is as cheap to keep.
    fn fates(&self, tree: &mut Tree<'_>) -> Vec<Fate> {
        let body = self.f.body;
        let mut fates = vec![Fate::Erased; tree.packed.len()];
        let position = |tree: &Tree<'_>, value: Value| tree.positions.get(&value.as_inst()?).copied();
        // Each entry is a packed scalar with a user that stays, which is `None` for the vector code.
        let mut needs: Vec<(usize, Option<Inst>)> =
            tree.inputs.iter().filter_map(|&input| Some((position(tree, input)?, None))).collect();
        for (at, packed) in tree.packed.iter().enumerate() {
            needs.extend(
                body.users(packed.inst).filter(|user| !tree.positions.contains_key(user)).map(|user| (at, Some(user))),
            );
        }
        while let Some((at, user)) = needs.pop() {
            let packed = tree.packed[at];
            if tree.replaced == Some(packed.inst) {
                continue;
            }
            let is_in_time = |&(node, _): &(NodeId, u32)| {
                user.is_some_and(|user| {
                    body.opcode(user) == Opcode::Phi || is_before(self.f, tree.graph[node].origin, user)
                })
            };
            let weight = self.weight(body.block_of(packed.inst));
            let is_reloaded = || body.opcode(packed.inst) == Opcode::Load && self.extraction(tree, &packed) >= weight;
            match (fates[at], packed.lane.filter(is_in_time).filter(|_| fates[at] != Fate::Erased || !is_reloaded())) {
                (Fate::Kept, _) | (Fate::Extracted(_), Some(_)) => {}
                (Fate::Erased, Some((node, _))) => {
                    tree.graph.origin = tree.graph[node].origin;
                    fates[at] = Fate::Extracted(tree.graph.special(Pack::Output, tree.graph[node].ty, &[node]));
                }
                (_, None) => {
                    fates[at] = Fate::Kept;
                    let operands = body.operands(packed.inst).iter().filter_map(|&operand| position(tree, operand));
                    needs.extend(operands.map(|operand| (operand, Some(packed.inst))));
                }
            }
        }
        fates
    }

    /// The cost of giving a scalar's other users their lane. That is nothing if they look like the lanes of a later tree.
    fn extraction(&self, tree: &Tree<'_>, packed: &Packed) -> u64 {
        let (body, Some((node, lane))) = (self.f.body, packed.lane) else { return 0 };
        let outsiders = |inst| body.users(inst).filter(|user| !tree.positions.contains_key(user));
        let nearby = &tree.packed[tree.positions[&packed.inst].saturating_sub(1)..];
        let neighbour = nearby.iter().take(3).find(|other| other.lane == Some((node, lane ^ 1)));
        let has_like = |user: Inst| {
            let is_like = |other| {
                other != user && body.opcode(other) == body.opcode(user) && body.block_of(other) == body.block_of(user)
            };
            body.opcode(user).is_binary() && neighbour.is_some_and(|neighbour| outsiders(neighbour.inst).any(is_like))
        };
        let is_hopeful = body.ty(packed.inst).is_float() && tree.is_from_stores();
        let loners = outsiders(packed.inst).filter(|&user| !(is_hopeful && has_like(user)));
        let need = loners.map(|user| self.weight(body.block_of(user))).max().unwrap_or_default();
        // The first lane is free, but extracting it alone would spoil a row of loads for the next tree.
        let lane = if body.opcode(packed.inst) == Opcode::Load && tree.lanes > 2 { lane.max(1) } else { lane };
        need.min(self.weight(body.block_of(packed.inst))) * u64::from(self.target.move_lane(body.ty(packed.inst), lane))
    }

    /// How often a block is taken to run.
    fn weight(&self, block: Block) -> u64 {
        let warmth = self.forest.block_depth(block).min(8) + u32::from(!self.cold.contains(block));
        1 << (3 * warmth)
    }

    /// How often scalars must be put into a vector before `user`, once that is hoisted out of loops.
    fn weight_of_gathering(&self, scalars: &[Value], user: Inst) -> u64 {
        let weight = self.weight(self.f.body.block_of(user));
        let homes = scalars.iter().filter_map(|scalar| scalar.as_inst()).map(|inst| self.f.body.block_of(inst));
        homes.map(|home| self.weight(home)).max().unwrap_or(self.weight(Block::ENTRY)).min(weight).max(weight / 8)
    }

    fn shuffle(&self, ty: Type, picks: &[u32], source_lanes: u32) -> Cost {
        let (lanes, in_register) = (picks.len() as u32, self.target.register_bits / self.target.bits(ty));
        let is_whole =
            |part: &[u32]| part[0].is_multiple_of(in_register) && part.windows(2).all(|pair| pair[0] + 1 == pair[1]);
        if picks.chunks(in_register as usize).all(is_whole) && (lanes <= source_lanes || source_lanes >= in_register) {
            0
        } else if (0..).zip(picks).all(|(lane, pick)| pick % source_lanes == lane) {
            self.target.blend(ty, lanes)
        } else {
            let sources = picks.iter().map(|pick| pick / source_lanes.min(in_register));
            let has_two = sources.clone().min() != sources.max() && self.target.bits(ty) < 64;
            self.target.permute(ty, lanes) * (1 + Cost::from(has_two))
        }
    }

    fn gather(&self, ty: Type, scalars: &[Value]) -> Cost {
        let variables = (0..scalars.len()).filter(|&lane| !scalars[lane].is_constant() || ty.is_pointer());
        let count = variables.count() as u32;
        // Integers reach a vector one by one, and are then shuffled together.
        let inserts = self.target.move_lanes(ty, count) + Cost::from(!ty.is_float());
        inserts + if (count as usize) < scalars.len() { self.target.blend(ty, scalars.len() as u32) } else { 0 }
    }

    fn node(&self, tree: &Tree<'_>, id: NodeId, follows_phi: bool) -> u64 {
        let (target, lanes, node) = (self.target, tree.lanes, &tree.graph[id]);
        let (ty, mut weight) = (node.ty, self.weight(self.f.body.block_of(node.origin)));
        let mut gathering = |scalars: &[Value], cost: Cost| {
            weight = self.weight_of_gathering(scalars, node.origin);
            cost
        };
        let cost = match &node.kind {
            // Two counters in memory take an instruction each, and their next uses need not wait for a vector.
            &Kind::Op(op) if lanes == 2 && op.is(Opcode::Add) && tree.graph.as_int(node.operands[1]).is_some() => 4,
            &Kind::Op(op) => match tree.graph.price_op(target, id, op, if node.is_uniform { 1 } else { lanes }) {
                // A loop waits for each step of a long sequence, where it would have overlapped the scalars.
                cost if follows_phi && !ty.is_float() && cost > LONGEST_SHORT_SEQUENCE => 3 * cost,
                cost => cost,
            },
            Kind::Scalar(value) if value.is_constant() && !ty.is_pointer() || value.is_zero() => 0,
            Kind::Scalar(value) => gathering(&[*value], target.splat(ty)),
            Kind::Constants(_) => gathering(&[], Cost::from(!ty.is_float())),
            Kind::Special(Pack::Gather(scalars)) => gathering(scalars, self.gather(ty, scalars)),
            Kind::Special(Pack::Load(pieces, picks)) => {
                let (count, length) = (pieces.len() as u32, pieces[0].members.len() as u32);
                let joins = count.saturating_sub(target.parts(ty, count * length));
                count * target.parts(ty, length) + joins + self.shuffle(ty, picks, count * length)
            }
            Kind::Special(Pack::Existing([first, _], picks)) => {
                self.shuffle(ty, picks, self.f.module.element_count(self.f.type_of(*first)).unwrap_or(1) as u32)
            }
            Kind::Special(Pack::Shuffle(picks)) => self.shuffle(ty, picks, lanes),
            // A constant must be loaded first, where a scalar store holds its own.
            Kind::Special(Pack::Store(_)) => {
                let is_loaded =
                    matches!(tree.graph[node.operands[0]].kind, Kind::Scalar(it) if it.is_constant() && !it.is_zero());
                let is_float_table = ty.is_float() && matches!(tree.graph[node.operands[0]].kind, Kind::Constants(_));
                target.parts(ty, lanes) + Cost::from(is_loaded || is_float_table)
            }
            Kind::Special(Pack::Reduce(reducer)) => {
                target.reduce(ty, lanes, target.vector(reducer.op, Operands::of_type(ty), 2))
            }
            Kind::Special(Pack::Phi | Pack::Incoming | Pack::Output) => 0,
        };
        weight * u64::from(cost)
    }
}
