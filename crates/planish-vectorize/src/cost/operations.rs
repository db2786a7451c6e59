//! The cost of lane-wise operations.

use planish_ir::{Flags, Int, Intrinsic, Opcode, Predicate, Type};

use super::{Cost, Isa, Level, Target};
use crate::graph::{Graph, Kind, NodeId};
use crate::lane_op::{Action, LaneOp};

const LIBRARY_CALL: Cost = 16;
/// How many operations on masks are looked through for the comparison that sets their size.
const MAX_MASK_DEPTH: usize = 8;

/// How much the lanes of an operand differ.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Spread {
    Constant(Int),
    Uniform,
    Constants,
    #[default]
    Varying,
}

/// What the cost of an operation depends on, besides its kind.
#[derive(Clone, Copy, Debug)]
pub struct Operands {
    pub result: Type,
    /// The type of the first operand.
    pub source: Type,
    /// The last operand, which is the divisor or the distance of a shift.
    pub last: Spread,
    /// Whether every operand is extended from half the width or less.
    pub are_half_width: bool,
}

impl Operands {
    /// Operands of one type about which nothing is known.
    pub fn of_type(ty: Type) -> Operands {
        Operands { result: ty, source: ty, last: Spread::Varying, are_half_width: false }
    }

    fn is_power_of_two(&self) -> bool {
        matches!(self.last, Spread::Constant(int) if int.exact_log2().is_some())
    }

    fn is_constant(&self) -> bool {
        matches!(self.last, Spread::Constant(_) | Spread::Constants)
    }
}

impl<S> Graph<'_, S> {
    /// A type as large as the lanes of a node are in a register. A mask has the size of what was compared.
    pub fn register_type(&self, id: NodeId) -> Type {
        let chain = std::iter::successors(Some(id), |&id| self.as_op(id).map(|_| self[id].operands[0]));
        chain.take(MAX_MASK_DEPTH).map(|id| self[id].ty).find(|&ty| ty != Type::I1).unwrap_or(Type::I8)
    }

    fn spread(&self, id: NodeId) -> Spread {
        match (self.as_int(id), &self[id].kind) {
            (Some(int), _) => Spread::Constant(int),
            (None, Kind::Constants(_)) => Spread::Constants,
            _ if self[id].is_uniform => Spread::Uniform,
            _ => Spread::Varying,
        }
    }

    fn is_half_width(&self, id: NodeId) -> bool {
        let half = self[id].ty.int_width().unwrap_or_default() / 2;
        let is_small = |&value| self.m.as_int(value).is_some_and(|int| (int.signed().unsigned_abs() * 2) >> half == 0);
        match &self[id].kind {
            Kind::Scalar(value) => is_small(value),
            Kind::Constants(values) => values.iter().all(is_small),
            Kind::Op(op) => op.is_resize() && self[self[id].operands[0]].ty.int_width() <= Some(half),
            Kind::Special(_) => false,
        }
    }

    /// Whether a `select` chooses between the two floats that its condition compares, which is one instruction.
    fn is_float_extreme(&self, id: NodeId) -> bool {
        let &[condition, first, second] = &self[id].operands[..] else { return false };
        let compared = &self[condition].operands[..];
        self[id].ty.is_float() && (compared == [first, second] || compared == [second, first])
    }

    /// The cost of the operation `op` of a node, on vectors or, with one lane, on scalars.
    pub fn price_op(&self, target: &Target, id: NodeId, op: LaneOp, lanes: u32) -> Cost {
        let node = &self[id];
        let (first, last) = (node.operands[0], node.operands[node.operands.len() - 1]);
        let operands = Operands {
            result: self.register_type(id),
            source: self.register_type(first),
            last: self.spread(last),
            are_half_width: node.operands.iter().all(|&operand| self.is_half_width(operand)),
        };
        if op.is(Opcode::Select) && self.is_float_extreme(id) {
            return 0;
        } else if lanes == 1 {
            return target.scalar(op, operands);
        } else if self[first].ty != Type::I1 {
            return target.vector(op, operands, lanes);
        }
        let is_zero = |&operand: &NodeId| matches!(self[operand].kind, Kind::Scalar(value) if value.is_zero());
        let is_blend = op.is(Opcode::Select) && node.ty != Type::I1 && !node.operands.iter().any(is_zero);
        let work = if is_blend { target.select() } else { 1 };
        let is_free = self[first].is_uniform || target.has(Level::Avx512);
        let mask = if is_free { 0 } else { target.resize_mask(operands.source, operands.result, lanes) };
        mask + work * target.parts(operands.result, lanes)
    }
}

impl Target {
    /// The cost of an operation on scalars.
    pub fn scalar(&self, op: LaneOp, operands: Operands) -> Cost {
        use {Action::*, Intrinsic::*, Opcode::*};
        let is_double = operands.result == Type::DOUBLE;
        match op.action {
            Plain(Opcode::Trunc | ZExt | SExt | Freeze | PtrToInt | PtrToAddr | IntToPtr) | Index(_) => 0,
            Plain(UDiv | URem) if operands.is_power_of_two() => 1,
            Plain(UDiv | SDiv) if operands.is_constant() => 3,
            Plain(URem | SRem) if operands.is_constant() => 5,
            Plain(UDiv | SDiv | URem | SRem) => 12,
            Plain(FDiv) | Builtin(Sqrt) => 6 + 3 * Cost::from(is_double),
            Plain(Select) if operands.result.is_float() => 3,
            Plain(SiToFp | UiToFp | FpToSi | FpToUi) | Builtin(Abs | SMin | SMax | UMin | UMax | Ctlz | Cttz) => 2,
            Plain(FRem) => LIBRARY_CALL,
            Plain(_) | Compare(_) | Builtin(FAbs | BSwap | FShl | FShr) => 1,
            Builtin(FMulAdd | Fma) if self.has_fma => 1,
            Builtin(FMulAdd) => 2,
            Builtin(CopySign | UAddSat | USubSat | SCmp | UCmp) => 3,
            Builtin(MinNum | MaxNum) if op.flags.contains(Flags::NNAN) => 1,
            Builtin(MinNum | MaxNum | SAddSat | SSubSat | FpToSiSat | FpToUiSat) => 5,
            Builtin(Minimum | Maximum | MinimumNum | MaximumNum) => 8,
            Builtin(Ctpop) if self.has_popcount => 1,
            Builtin(Floor | Ceil | Intrinsic::Trunc | Rint | NearbyInt | RoundEven) if self.has(Level::Sse41) => 1,
            Builtin(Round) if self.has(Level::Sse41) => 4,
            Builtin(_) => LIBRARY_CALL,
        }
    }

    /// The cost of an operation on vectors.
    pub fn vector(&self, op: LaneOp, operands: Operands, lanes: u32) -> Cost {
        let Operands { result, source, .. } = operands;
        let native = match op.action {
            Action::Plain(opcode) if opcode.is_cast() => self.cast(opcode, op.flags, source, result, lanes),
            Action::Builtin(Intrinsic::FpToSiSat | Intrinsic::FpToUiSat) if self.isa == Isa::Neon => {
                self.cast(Opcode::FpToSi, op.flags, source, result, lanes)
            }
            _ if source.is_float() => self.float(op, operands).map(|each| each * self.parts(source, lanes)),
            _ => self.integer(op, operands).map(|each| each * self.parts(source, lanes)),
        };
        let by_lane = || self.move_lanes(source, lanes) + self.move_lanes(result, lanes);
        native.unwrap_or_else(|| lanes * self.scalar(op, operands) + by_lane())
    }

    /// The cost for each register, if there are vector instructions for it.
    fn float(&self, op: LaneOp, operands: Operands) -> Option<Cost> {
        use Intrinsic::*;
        match op.action {
            Action::Builtin(FpToSiSat | FpToUiSat) => None,
            _ => Some(self.scalar(op, operands)).filter(|&cost| cost < LIBRARY_CALL),
        }
    }

    /// The cost for each register, if there are vector instructions for it.
    fn integer(&self, op: LaneOp, operands: Operands) -> Option<Cost> {
        use {Action::*, Intrinsic::*, Opcode::*};
        let (bits, is_neon) = (self.bits(operands.source), self.isa == Isa::Neon);
        Some(match op.action {
            Plain(Freeze) => 0,
            Plain(Mul) => self.multiply(bits, operands),
            Plain(opcode @ (Shl | LShr | AShr)) => self.shift(opcode, bits, operands),
            Plain(opcode @ (UDiv | SDiv | URem | SRem)) => self.divide(opcode, bits, operands)?,
            Plain(_) => 1,
            Index(_) => 3,
            Compare(predicate) => self.compare(predicate, bits),
            Builtin(which @ (SMin | SMax | UMin | UMax)) => match (bits, matches!(which, SMin | SMax)) {
                (8, false) | (16, true) => 1,
                _ if self.has(if bits < 64 { Level::Sse41 } else { Level::Avx512 }) => 1,
                (16, false) => 2,
                (_, true) => self.compare(Predicate::Sgt, bits) + self.select(),
                (_, false) => self.compare(Predicate::Ugt, bits) + self.select(),
            },
            Builtin(Abs) if bits < 64 && self.has(Level::Ssse3) => 1,
            Builtin(Abs) => 3,
            Builtin(SAddSat | UAddSat | SSubSat | USubSat) if bits <= 16 || is_neon => 1,
            Builtin(UAddSat | USubSat) => self.compare(Predicate::Ugt, bits) + 2,
            Builtin(SAddSat | SSubSat | SCmp | UCmp) => 2 * self.compare(Predicate::Sgt, bits) + 6,
            Builtin(FShl | FShr) if bits >= 32 && self.has(Level::Avx512) => 1,
            Builtin(FShl | FShr) => self.shift(Shl, bits, operands) + self.shift(LShr, bits, operands) + 1,
            Builtin(BSwap) if self.has(Level::Ssse3) => 1,
            Builtin(BSwap) => (bits / 4 - 1).min(9),
            Builtin(Ctpop | Ctlz | BitReverse) if is_neon => 3,
            Builtin(Ctpop | BitReverse) if self.has(Level::Ssse3) => 8,
            Builtin(Ctpop) => 12,
            Builtin(Ctlz | Cttz | BitReverse) => 24,
            Builtin(_) => return None,
        })
    }

    /// Choosing between two registers by a mask.
    pub fn select(&self) -> Cost {
        if self.has(Level::Sse41) { 1 } else { 3 }
    }

    fn compare(&self, predicate: Predicate, bits: u32) -> Cost {
        match predicate {
            _ if self.isa == Isa::Neon || self.has(Level::Avx512) => 1,
            Predicate::Eq | Predicate::Ne if bits == 64 && !self.has(Level::Sse41) => 3,
            Predicate::Eq | Predicate::Ne => 1,
            _ if bits == 64 && !self.has(Level::Sse42) => 8,
            _ => 1 + Cost::from(predicate.is_unsigned()),
        }
    }

    fn multiply(&self, bits: u32, operands: Operands) -> Cost {
        match bits {
            _ if operands.is_power_of_two() || operands.are_half_width && bits > 8 => 1,
            8 | 16 | 32 if self.isa == Isa::Neon => 1,
            8 => 6,
            16 => 1,
            32 if self.has(Level::Sse41) => 2,
            32 => 6,
            _ if self.has(Level::Avx512) => 2,
            _ => 7,
        }
    }

    fn shift(&self, opcode: Opcode, bits: u32, operands: Operands) -> Cost {
        let is_uniform = matches!(operands.last, Spread::Constant(_) | Spread::Uniform);
        let sign = if opcode == Opcode::AShr && matches!(bits, 8 | 64) && !self.has(Level::Avx512) { 3 } else { 0 };
        match bits {
            _ if self.isa == Isa::Neon => 1,
            8 if is_uniform => 2 + sign,
            _ if is_uniform => 1 + sign,
            32 | 64 if self.has(Level::Avx2) => 1 + sign,
            16 if self.has(Level::Avx512) => 1,
            64 => 4 + sign,
            _ if operands.is_constant() && opcode == Opcode::Shl => self.multiply(bits, operands),
            32 if operands.is_constant() => 7,
            32 => 12,
            _ => 24,
        }
    }

    fn divide(&self, opcode: Opcode, bits: u32, operands: Operands) -> Option<Cost> {
        let is_signed = matches!(opcode, Opcode::SDiv | Opcode::SRem);
        let quotient = match bits {
            _ if operands.is_power_of_two() && !is_signed => return Some(1),
            _ if operands.is_power_of_two() => 2 * self.shift(Opcode::AShr, bits, operands) + 2,
            _ if !operands.is_constant() => return None,
            8 => 10,
            16 => 3,
            32 if is_signed && !self.has(Level::Sse41) => 14,
            32 => 8,
            _ => return None,
        };
        let is_remainder = matches!(opcode, Opcode::URem | Opcode::SRem);
        Some(quotient + if is_remainder { self.multiply(bits, operands) + 1 } else { 0 })
    }

    fn cast(&self, opcode: Opcode, flags: Flags, from: Type, to: Type, lanes: u32) -> Option<Cost> {
        use Opcode::*;
        let is_to_float = to.is_float();
        let (int, float) = if is_to_float { (from, to) } else { (to, from) };
        let has_all = self.isa == Isa::Neon || self.has(Level::Avx512);
        Some(match opcode {
            ZExt | SExt | Trunc => self.resize(from, to, lanes, opcode == SExt),
            FpExt | FpTrunc => 2 * self.parts(Type::DOUBLE, lanes) - 1,
            SiToFp | UiToFp | FpToSi | FpToUi if int == Type::I64 => has_all.then(|| self.parts(int, lanes))?,
            SiToFp | UiToFp | FpToSi | FpToUi => {
                let is_unsigned = matches!(opcode, UiToFp | FpToUi) && int == Type::I32 && !flags.contains(Flags::NNEG);
                let each = if is_unsigned && !has_all { 6 } else { 1 + Cost::from(float == Type::DOUBLE) };
                let (from, to) = if is_to_float { (int, Type::I32) } else { (Type::I32, int) };
                each * self.parts(float, lanes) + self.resize(from, to, lanes, opcode == SiToFp)
            }
            _ => 0,
        })
    }

    /// The registers that a vector takes at each size above the narrower of two types, up to the wider.
    fn doublings(&self, first: Type, second: Type, lanes: u32) -> Cost {
        let (narrow, wide) = (self.bits(first).min(self.bits(second)), self.bits(first).max(self.bits(second)));
        (narrow.ilog2() + 1..=wide.ilog2()).map(|log2| self.parts(Type::int(1 << log2), lanes)).sum()
    }

    fn resize(&self, from: Type, to: Type, lanes: u32, is_signed: bool) -> Cost {
        match self.bits(from).cmp(&self.bits(to)) {
            std::cmp::Ordering::Equal => 0,
            std::cmp::Ordering::Less if self.is_x86() && self.has(Level::Sse41) => self.parts(to, lanes),
            std::cmp::Ordering::Less => {
                self.doublings(from, to, lanes) + Cost::from(is_signed && self.isa != Isa::Neon) * self.parts(to, lanes)
            }
            // x86 packs with saturation, so the high bits must be cleared first.
            std::cmp::Ordering::Greater if self.is_x86() && self.bits(to) < 32 => {
                self.parts(from, lanes) + self.resize_mask(from, to, lanes)
            }
            std::cmp::Ordering::Greater => self.resize_mask(from, to, lanes),
        }
    }

    fn resize_mask(&self, from: Type, to: Type, lanes: u32) -> Cost {
        self.doublings(from, to, lanes).div_ceil(if self.bits(from) > self.bits(to) { 2 } else { 1 })
    }
}
