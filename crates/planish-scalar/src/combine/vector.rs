//! Bit casts, and moving the lanes of vectors.

use planish_analysis::fold::shuffle_mask;
use planish_ir::{Flags, Opcode, Operation, Type, Value};

use super::{Outcome, Rewriter};

/// How many instructions a lane is followed through.
const MAX_CHAIN: usize = 16;

/// Where a lane comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Lane {
    Scalar(Value),
    Of(Value, u64),
}

impl Rewriter<'_> {
    pub(super) fn vector(&mut self, opcode: Opcode) -> Option<Outcome> {
        match opcode {
            Opcode::BitCast => self.bitcast(),
            Opcode::ExtractElement => self.extract_element(),
            _ => self
                .rebuilt_vector()
                .map(Outcome::Replace)
                .or_else(|| self.drop_unused_input(opcode))
                .or_else(|| self.broadcast())
                .or_else(|| self.merge_shuffles()),
        }
    }

    fn bitcast(&mut self) -> Option<Outcome> {
        if self.type_of(self.operand(0)) == self.ty() {
            return Some(Outcome::Replace(self.operand(0)));
        }
        let [source] = self.matching(self.operand(0), Opcode::BitCast)?;
        let involves_tiles =
            [source, self.operand(0), self.inst.into()].iter().any(|&it| self.type_of(it) == Type::X86_AMX);
        (!involves_tiles).then(|| self.turn_into_plain(Opcode::BitCast, Flags::empty(), &[source]))?
    }

    fn lane_count(&self, vector: Value) -> Option<u64> {
        self.m.element_count(self.type_of(vector))
    }

    /// One step back from a lane of a fixed vector.
    fn earlier_lane(&self, vector: Value, lane: u64) -> Option<Lane> {
        let Some(inst) = vector.as_inst() else { return self.m.element(vector, lane).map(Lane::Scalar) };
        match (self.body.opcode(inst), self.body.operands(inst)) {
            (Opcode::InsertElement, &[rest, scalar, index]) => {
                Some(if self.m.as_u64(index)? == lane { Lane::Scalar(scalar) } else { Lane::Of(rest, lane) })
            }
            (Opcode::ShuffleVector, &[left, right, mask]) => {
                let (picked, count) = (self.m.element(mask, lane)?, self.lane_count(left)?);
                Some(match self.m.as_u64(picked) {
                    Some(picked) => Lane::Of(if picked < count { left } else { right }, picked % count),
                    None => Lane::Scalar(self.m.poison(self.m.scalar_type(self.body.ty(inst)))),
                })
            }
            _ => None,
        }
    }

    /// The earliest place that is known to hold a lane of a fixed vector.
    fn origin(&self, vector: Value, lane: u64) -> Lane {
        let step = |&at: &Lane| match at {
            Lane::Of(vector, lane) => self.earlier_lane(vector, lane),
            Lane::Scalar(scalar) => {
                let [vector, index] = self.matching(scalar, Opcode::ExtractElement)?;
                let lane = self.m.as_u64(index)?;
                (lane < self.lane_count(vector)?).then_some(Lane::Of(vector, lane))
            }
        };
        let start = Lane::Of(vector, lane);
        std::iter::successors(Some(start), step).take(MAX_CHAIN).last().unwrap_or(start)
    }

    fn extract_element(&mut self) -> Option<Outcome> {
        let (vector, lane) = (self.operand(0), self.m.as_u64(self.operand(1))?);
        if lane >= self.lane_count(vector)? {
            return Some(Outcome::Replace(self.m.poison(self.ty())));
        }
        match self.earlier_lane(vector, lane)? {
            Lane::Scalar(scalar) => Some(Outcome::Replace(scalar)),
            Lane::Of(vector, lane) => self.set_operands(&[vector, self.m.int_of(Type::I64, lane.into())]),
        }
    }

    /// An earlier vector that has every lane of this one in the same place.
    fn rebuilt_vector(&self) -> Option<Value> {
        let count = self.lane_count(self.inst.into()).filter(|&count| count <= 64)?;
        let mut source = None;
        for lane in 0..count {
            match self.origin(self.inst.into(), lane) {
                Lane::Scalar(scalar) if scalar.is_poison() => {}
                Lane::Of(vector, from) if from == lane && *source.get_or_insert(vector) == vector => {}
                _ => return None,
            }
        }
        source.filter(|&source| source != self.inst && self.type_of(source) == self.ty())
    }

    /// Inserting one scalar into every lane becomes a shuffle of one lane.
    fn broadcast(&mut self) -> Option<Outcome> {
        let [_, scalar, _] = self.matching(self.inst.into(), Opcode::InsertElement)?;
        let (ty, count) = (self.ty(), self.lane_count(self.inst.into()).filter(|count| (3..=64).contains(count))?);
        let (mut vector, mut lanes) = (Value::from(self.inst), 0u128);
        for _ in 0..count {
            let [rest, inserted, index] = self.matching(vector, Opcode::InsertElement)?;
            (vector, lanes) =
                (rest, lanes | 1 << self.m.as_u64(index).filter(|&lane| lane < count && inserted == scalar)?);
        }
        let (empty, first) = (self.m.poison(ty), self.m.int_of(Type::I64, 0));
        let mask =
            (u64::from(lanes.count_ones()) == count).then(|| self.m.zero(self.m.with_scalar_type(ty, Type::I32)))?;
        let one_lane = self.builder().emit(Operation::new(Opcode::InsertElement, ty), &[empty, scalar, first]);
        self.turn_into_plain(Opcode::ShuffleVector, Flags::empty(), &[one_lane.into(), empty, mask])
    }

    /// A shuffle of two shuffles of one vector is one shuffle.
    fn merge_shuffles(&mut self) -> Option<Outcome> {
        let [left, right, mask] = self.matching(self.inst.into(), Opcode::ShuffleVector)?;
        let inputs =
            |side| self.matching(side, Opcode::ShuffleVector).filter(|_| self.once(side)).map(|[a, b, _]| [a, b]);
        let [source, unused] = inputs(left).filter(|&both| Some(both) == inputs(right) && both[1].is_poison())?;
        let pick = |lane| {
            let Lane::Of(side, lane) = self.earlier_lane(self.inst.into(), lane)? else { return None };
            self.m.element(self.body.operand(side.as_inst()?, 2), lane)
        };
        let picks = (0..self.lane_count(mask)?).map(pick).collect::<Option<Vec<Value>>>()?;
        self.set_operands(&[source, unused, self.m.aggregate(self.type_of(mask), &picks)])
    }

    fn drop_unused_input(&mut self, opcode: Opcode) -> Option<Outcome> {
        if opcode == Opcode::InsertElement {
            let [rest, _, index] = self.matching(self.operand(0), opcode)?;
            return (index == self.operand(2) && !index.is_undef()).then(|| self.set_operand(0, rest))?;
        }
        let (mask, count) = (shuffle_mask(self.m, self.operand(2))?, self.lane_count(self.operand(0))?);
        let is_used =
            |side: usize| mask.iter().flatten().any(|&picked| usize::from(u64::from(picked) >= count) == side);
        let unused = (0..2).find(|&side| !self.operand(side).is_poison() && !is_used(side))?;
        self.set_operand(unused, self.m.poison(self.type_of(self.operand(0))))
    }
}
