//! Where trees start: at neighbouring stores, vectors that are built lane by lane, phis, and the operands of arithmetic.

use planish_analysis::FunctionView;
use planish_ir::{Block, Body, Inst, Opcode, Type, Value};
use rustc_hash::FxHashMap;

use super::Vectoriser;
use super::horizontal::sort_alike;
use super::likeness::likeness;
use super::memory::{Address, Region};
use super::tree::{Grower, Pack};
use crate::graph::{Kind, NodeId};
use crate::lane_op::{is_lane_type, is_memory_lane_type};
use crate::vectors::Lanes;

/// In a longer run of stores, only aligned windows are tried.
const MAX_SLIDING_RUN: usize = 32;
const MAX_PHIS: usize = 64;
/// `llc` merges what fits in fewer bits than this as well as a vector would.
const MIN_STORE_BITS: u32 = 64;

/// Whether both operands of a float operation come from operations of one kind.
pub fn may_join_pair(body: &Body, inst: Inst) -> bool {
    let kind = |operand: Value| operand.as_inst().map(|it| body.opcode(it)).filter(|opcode| opcode.is_binary());
    matches!(body.opcode(inst), Opcode::FAdd | Opcode::FSub | Opcode::FMul | Opcode::FDiv | Opcode::FCmp)
        && kind(body.operand(inst, 0)).is_some_and(|left| Some(left) == kind(body.operand(inst, 1)))
}

impl Grower<'_, '_> {
    /// The node for some scalars, unless it would only gather them.
    pub fn grow_useful(&mut self, scalars: &[Value], user: Inst) -> Option<NodeId> {
        Some(self.grow(scalars, user)).filter(|&id| !matches!(self.tree.graph.as_special(id), Some(Pack::Gather(_))))
    }

    fn stores(&mut self, stores: &[Inst]) -> Option<NodeId> {
        let body = self.f.body;
        let values: Lanes<Value> = stores.iter().map(|&store| body.operand(store, 0)).collect();
        let ty = self.f.type_of(values[0]);
        if !ty.is_float() && values.windows(2).all(|pair| likeness(self.f, pair[0], pair[1], 0) == 0) {
            return None;
        }
        let piece = self.memory.piece(self.f, stores.into())?;
        self.memory.stores.extend_from_slice(stores);
        let value = self.grow(&values, piece.last);
        // `llc` stores the pieces of one integer with one instruction.
        let is_from_vectors = self.tree.packed.iter().any(|packed| !body.opcode(packed.inst).is_pure());
        (is_from_vectors || body.defined_by(values[0], Opcode::Trunc).is_none()).then_some(())?;
        self.tree.inputs.push(body.operand(stores[0], 1));
        stores.iter().for_each(|&store| self.tree.pack(store, None, 1));
        let last = piece.last;
        Some(self.add(Kind::Special(Pack::Store(piece)), ty, &[value], last))
    }
}

/// The runs of stores to neighbouring places, each with the type that is stored.
fn runs(f: FunctionView<'_>, stores: &[Inst]) -> Vec<(Type, Vec<Inst>)> {
    let (mut regions, mut repeats) = (FxHashMap::<(Region, Type), usize>::default(), FxHashMap::default());
    let mut placed = Vec::with_capacity(stores.len());
    for &store in stores {
        let ty = f.type_of(f.body.operand(store, 0));
        if f.body.operation(store).access().is_plain() && is_memory_lane_type(f.module, ty) {
            let (Address { region, offset }, next) = (Address::of(f, store), regions.len());
            let region = *regions.entry((region, ty)).or_insert(next);
            // The second stores to some places belong together, as do the first.
            let repeat = *repeats.entry((region, offset)).and_modify(|count| *count += 1).or_insert(0u32);
            placed.push(((region, repeat), offset, store, ty));
        }
    }
    placed.sort_unstable_by_key(|&(group, offset, ..)| (group, offset));
    let size = |ty| f.module.store_size(ty).unwrap_or_default();
    let runs =
        placed.chunk_by(|left, right| left.0 == right.0 && left.1.checked_add_unsigned(size(left.3)) == Some(right.1));
    runs.filter(|run| run.len() > 1).map(|run| (run[0].3, run.iter().map(|store| store.2).collect())).collect()
}

impl Vectoriser<'_, '_> {
    /// Tries the windows of a run whose members are all still there, the widest first.
    fn windows(
        &mut self,
        run: &[Inst],
        (fewest, most): (usize, usize),
        mut attempt: impl FnMut(&mut Self, &[Inst]) -> Option<()>,
    ) {
        let mut lanes = 1 << run.len().min(most).ilog2();
        while lanes >= fewest.max(2) {
            let mut start = 0;
            while let Some(window) = run.get(start..start + lanes) {
                let is_done = window.iter().all(|&inst| self.cx.body.is_live(inst)) && attempt(self, window).is_some();
                start += if is_done || run.len() > MAX_SLIDING_RUN { lanes } else { 1 };
            }
            lanes /= 2;
        }
    }

    pub fn stores(&mut self, stores: &[Inst]) {
        for (ty, run) in runs(self.view(), stores) {
            let lanes = ((MIN_STORE_BITS / self.target.bits(ty)).min(4) as usize, self.register_lanes(ty));
            self.windows(&run, lanes, |this, stores| {
                this.attempt((stores.len(), stores[0]), |grower| grower.stores(stores).map(Some), |_, _| {})
            });
        }
    }

    /// Tries the chain of `insertelement`s that ends in `last`, if that sets every lane.
    pub fn built_vector(&mut self, last: Inst) -> Option<()> {
        let (m, body, target) = (self.cx.module, &*self.cx.body, self.target);
        let ty = Some(m.scalar_type(body.ty(last))).filter(|&ty| is_lane_type(ty) && !m.is_scalable(body.ty(last)))?;
        let lanes =
            m.element_count(body.ty(last)).filter(|lanes| (2..=64).contains(lanes) && lanes.is_power_of_two())?;
        let earlier = |&insert: &Inst| {
            body.defined_by(body.operand(insert, 0), Opcode::InsertElement).filter(|&it| body.has_one_use(it))
        };
        let chain: Lanes<Inst> = std::iter::successors(Some(last), earlier).take(lanes as usize).collect();
        let lane_of = |insert: Inst| m.as_u64(body.operand(insert, 2));
        let inserted =
            |lane| chain.iter().find(|&&insert| lane_of(insert) == Some(lane)).map(|&it| body.operand(it, 1));
        let scalars: Lanes<Value> = (0..lanes).map(inserted).collect::<Option<_>>()?;
        (!scalars.iter().all(|&scalar| scalar == scalars[0])).then_some(())?;
        let grow = |grower: &mut Grower<'_, '_>| {
            let vector = grower.grow_useful(&scalars, last)?;
            chain[1..].iter().rev().for_each(|&insert| grower.tree.pack(insert, None, target.move_lane(ty, 1)));
            grower.tree.pack_root(last, target.move_lane(ty, 0));
            Some(Some(grower.add(Kind::Special(Pack::Output), ty, &[vector], last)))
        };
        self.attempt((scalars.len(), last), grow, |body, vector| body.replace_uses(last, vector))
    }

    /// Tries the phis of a loop's header whose next values are alike, such as several sums.
    pub fn phis(&mut self, block: Block) {
        let (f, body) = (self.view(), &*self.cx.body);
        let next_value = |phi: Inst| {
            let is_update = |&value: &Value| {
                value.as_inst().is_some_and(|it| {
                    body.opcode(it) != Opcode::Phi && body.operands(it).iter().any(|&operand| operand == phi)
                })
            };
            let next = body.operands(phi).iter().copied().find(is_update)?;
            let is_counter =
                next.as_inst().is_some_and(|it| body.operands(it).last().is_some_and(|step| step.is_constant()));
            (is_lane_type(body.ty(phi)) && !body.ty(phi).is_pointer() && !is_counter).then_some((next, phi))
        };
        if body.predecessors(block).len() != 2 || body.phis(block).nth(1).is_none() {
            return;
        }
        let updates: Lanes<(Value, Inst)> = body.phis(block).take(MAX_PHIS).filter_map(next_value).collect();
        if updates.len() < 2 {
            return;
        }
        for class in sort_alike(f, &updates) {
            let lanes = (2, self.register_lanes(self.cx.body.ty(class[0])));
            self.windows(&class, lanes, |this, phis| {
                let user = this.cx.body.first_non_phi(block);
                this.values(&phis.iter().map(|&phi| phi.into()).collect::<Lanes<Value>>(), user)
            });
        }
    }

    /// Tries the two operands of a float operation.
    pub fn pair(&mut self, user: Inst) -> Option<()> {
        let body = &*self.cx.body;
        (body.is_live(user) && may_join_pair(body, user)).then_some(())?;
        let operands = [body.operand(user, 0), body.operand(user, 1)];
        (is_lane_type(body.type_of(self.cx.module, operands[0])) && operands[0] != operands[1]).then_some(())?;
        self.values(&operands, user).or_else(|| self.values(&[operands[1], operands[0]], user))
    }

    /// Tries scalars that their users will have to extract again.
    fn values(&mut self, scalars: &[Value], user: Inst) -> Option<()> {
        self.attempt((scalars.len(), user), |grower| grower.grow_useful(scalars, user).map(|_| None), |_, _| {})
    }
}
