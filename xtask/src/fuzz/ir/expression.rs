//! Expressions. None has a side effect.

use planish_ir::Predicate;

use super::Generator;
use super::types::{Ty, Val};
use crate::fuzz::choices::{Chooses, pick_recent};

/// Builds on a first operand, with others nested at most so deep.
type Operation = fn(&mut Generator, Val, u32) -> Val;

pub const FLOATS: &[&str] =
    &["0.0", "-0.0", "1.0", "-1.0", "2.0", "0.5", "3.0", "-0.25", "0x7FF0000000000000", "0x7FF8000000000000"];

impl Generator {
    pub(super) fn value(&mut self, ty: Ty) -> Val {
        let depth = self.pick(&[0, 1, 1, 2, 2, 3]);
        self.expression(ty, depth)
    }

    pub(super) fn expression(&mut self, ty: Ty, depth: u32) -> Val {
        if depth == 0 || self.one_in(8) {
            return self.leaf(ty);
        }
        let inner = if self.one_in(6) { self.working_type() } else { ty };
        let (int, vector) = (u32::from(inner.is_int()), u32::from(inner.is_vector()));
        let operation = self.weighted::<Operation>(&[
            (16 * int, Self::arithmetic),
            (5 * int, Self::shift),
            (2 * int, Self::division),
            (2 * int, Self::bit_intrinsic),
            (int, Self::overflow_check),
            (3 * int, Self::widened),
            (2 * int, Self::truth_as_number),
            (20 * (1 - int), Self::float_arithmetic),
            (4, Self::choice),
            (1, Self::branching_choice),
            (8 * vector, Self::shuffle),
        ]);
        let first = self.expression(inner, depth - 1);
        let result = operation(self, first, depth - 1);
        self.scope.values.push(result.clone());
        self.convert(result, ty)
    }

    /// A type to compute in. Vectorisers accept no vectors.
    pub(super) fn working_type(&mut self) -> Ty {
        if self.scope.is_kernel { self.some_type().element() } else { self.some_type() }
    }

    fn leaf(&mut self, ty: Ty) -> Val {
        let known = match self.rng.u32(..12) {
            0..=2 => pick_recent(&mut self.rng, &self.scope.values),
            3 => pick_recent(&mut self.rng, &self.scope.counters).map(|counter| counter.value),
            4 if self.one_in(2) => Some(self.constant(ty)),
            5 if self.one_in(2) => self.guarded_element(ty),
            6 => self.invariant(ty),
            _ => None,
        };
        let value = known.unwrap_or_else(|| {
            let place = self.readable_place(ty);
            self.load(&place)
        });
        self.convert(value, ty)
    }

    /// A value that the innermost loop does not change, if it has any.
    pub(super) fn invariant(&mut self, ty: Ty) -> Option<Val> {
        pick_recent(&mut self.rng, &self.scope.invariants).map(|value| self.convert(value, ty))
    }

    /// A constant near zero or a power of two, where folds go wrong.
    pub(super) fn constant(&mut self, ty: Ty) -> Val {
        if ty.is_vector() && self.one_in(2) {
            return ty.vector(&(0..ty.lanes).map(|_| self.constant(ty.element())).collect::<Vec<_>>());
        }
        if ty.is_float() {
            let index = self.rng.usize(..FLOATS.len()).min(self.rng.usize(..FLOATS.len() + 4));
            return ty.splat(FLOATS[index].to_owned());
        }
        let power = 1i128 << self.rng.u32(..ty.bits);
        let number = match self.rng.u32(..10) {
            0..=4 => self.rng.i128(-2..9),
            5 => power,
            6 => power.wrapping_sub(1),
            7 => power.wrapping_neg(),
            8 => (1i128 << (ty.bits - 1)).wrapping_add(self.rng.i128(-3..3)),
            _ => self.rng.i128(..) >> self.rng.u32(..128),
        };
        ty.number(number.wrapping_add((self.scope.lane * self.rng.usize(..2)) as i128))
    }

    fn second_operand(&mut self, ty: Ty, depth: u32) -> Val {
        if self.rng.u32(..5) < 2 { self.constant(ty) } else { self.expression(ty, depth) }
    }

    pub(super) fn convert(&mut self, value: Val, ty: Ty) -> Val {
        let (from, is_signed) = (value.ty, self.rng.bool());
        if from.lanes != ty.lanes {
            let scalar = if from.is_vector() { self.scalar_of(&value) } else { value };
            let scalar = self.convert(scalar, ty.element());
            return if ty.is_vector() { self.vector_of(&scalar, ty) } else { scalar };
        }
        match (from.is_float(), ty.is_float()) {
            (false, false) => self.resize(&value, ty.bits, is_signed),
            (false, true) => {
                // Wider ones need a library that `lli` may lack.
                let value = self.resize(&value, from.bits.min(64), false);
                self.cast(if is_signed { "sitofp" } else { "uitofp" }, &value, ty)
            }
            (true, false) => {
                let (sign, narrow) = (if is_signed { 's' } else { 'u' }, ty.as_int(ty.bits.clamp(8, 64)));
                let name = format!("fpto{sign}i.sat.{}.{}", narrow.mangled(), from.mangled());
                let whole = self.emit(narrow, format_args!("call {narrow} @llvm.{name}({value})"));
                self.resize(&whole, ty.bits, is_signed)
            }
            (true, true) => value,
        }
    }

    fn lane_index(&mut self, ty: Ty) -> Val {
        if self.one_in(4) {
            self.count(Ty::I32, ty.lanes as usize - 1)
        } else {
            Ty::I32.number(self.rng.i128(0..ty.lanes.into()))
        }
    }

    fn scalar_of(&mut self, vector: &Val) -> Val {
        let ty = vector.ty;
        match self.rng.u32(..4) {
            0 if ty.is_int() => {
                let operation = self.pick(&["add", "mul", "and", "or", "xor", "smax", "umin"]);
                self.intrinsic(&format!("vector.reduce.{operation}"), &[vector])
            }
            1 if ty.is_int() && ty.bits * ty.lanes <= 128 => self.cast("bitcast", vector, Ty::int(ty.bits * ty.lanes)),
            _ => {
                let index = self.lane_index(ty);
                self.emit(ty.element(), format_args!("extractelement {vector}, {index}"))
            }
        }
    }

    fn vector_of(&mut self, scalar: &Val, ty: Ty) -> Val {
        if self.one_in(2) {
            let (others, index) = (self.expression(ty, 0), self.lane_index(ty));
            return self.emit(ty, format_args!("insertelement {others}, {scalar}, {index}"));
        }
        let first = self.emit(ty, format_args!("insertelement {ty} poison, {scalar}, i32 0"));
        self.emit(ty, format_args!("shufflevector {first}, {ty} poison, {} zeroinitializer", ty.as_int(32)))
    }

    fn shuffle(&mut self, a: Val, depth: u32) -> Val {
        let (ty, b) = (a.ty, self.second_operand(a.ty, depth));
        let mask: Vec<_> = (0..ty.lanes).map(|_| Ty::I32.number(self.rng.u32(..2 * ty.lanes).into())).collect();
        self.emit(ty, format_args!("shufflevector {a}, {b}, {}", ty.as_int(32).vector(&mask)))
    }

    fn arithmetic(&mut self, a: Val, depth: u32) -> Val {
        let b = self.second_operand(a.ty, depth);
        let (a, b) = if self.one_in(4) { (b, a) } else { (a, b) };
        let name = match self.rng.u32(..12) {
            0 => self.pick(&["smin", "smax", "umin", "umax", "uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"]),
            1 => ["add", "sub"][self.scope.lane % 2],
            _ => self.pick(&["add", "add", "add", "sub", "sub", "mul", "mul", "and", "or", "xor"]),
        };
        self.combine(name, &a, &b)
    }

    fn shift(&mut self, a: Val, depth: u32) -> Val {
        let (opcode, width) = (self.pick(&["shl", "lshr", "ashr"]), a.ty.bits as usize);
        if width == 1 || !self.one_in(3) {
            let amount = self.rng.usize(..width) + self.scope.lane * self.rng.usize(..2);
            return self.with_number(opcode, &a, amount % width);
        }
        let amount = self.expression(a.ty, depth);
        if self.one_in(3) {
            // The shift may be poison, but then it is not chosen.
            let fits = self.compare(Predicate::Ult, &amount, &a.ty.number(width as i128));
            let shifted = self.binary(opcode, &a, &amount);
            return self.select(&fits, &shifted, &a.ty.number(0));
        }
        let amount = self.with_number("and", &amount, width - 1);
        self.binary(opcode, &a, &amount)
    }

    fn division(&mut self, a: Val, depth: u32) -> Val {
        let (ty, opcode) = (a.ty, self.pick(&["udiv", "urem", "sdiv", "srem"]));
        if !(7..=64).contains(&ty.bits) {
            return a;
        }
        if ty.is_vector() || self.one_in(2) {
            let divisor = self.pick(&[1, 2, 3, 4, 7, 8, 10, 16, -2, -3, -8]);
            return self.binary(opcode, &a, &ty.number(divisor));
        }
        // It is safe only where it stands.
        let (a, b) = self.invariant(ty).zip(self.invariant(ty)).unwrap_or_else(|| (a, self.expression(ty, depth)));
        let is_safe =
            self.compare(if opcode.starts_with('s') { Predicate::Sgt } else { Predicate::Ne }, &b, &ty.number(0));
        self.only_if(&is_safe, &a, |this| this.binary(opcode, &a, &b))
    }

    fn bit_intrinsic(&mut self, a: Val, depth: u32) -> Val {
        match self.pick(&["abs", "ctlz", "cttz", "ctpop", "bswap", "bitreverse", "fshl", "fshr", "freeze"]) {
            name @ ("abs" | "ctlz" | "cttz") => self.intrinsic(name, &[&a, &Ty::BOOL.number(0)]),
            name @ ("fshl" | "fshr") => {
                let low = if self.one_in(2) { a.clone() } else { self.expression(a.ty, depth) };
                let amount = self.second_operand(a.ty, 0);
                self.intrinsic(name, &[&a, &low, &amount])
            }
            "freeze" => self.emit(a.ty, format_args!("freeze {a}")),
            "bswap" if !a.ty.bits.is_multiple_of(16) => a,
            name => self.intrinsic(name, &[&a]),
        }
    }

    fn overflow_check(&mut self, a: Val, depth: u32) -> Val {
        let (ty, b) = (a.ty, self.second_operand(a.ty, depth));
        let name = self.pick(&["sadd", "uadd", "ssub", "usub", "smul", "umul"][..if ty.bits > 64 { 4 } else { 6 }]);
        let pair = format!("{{ {ty}, {} }}", ty.as_int(1));
        let both = self.emit(ty, format_args!("call {pair} @llvm.{name}.with.overflow.{}({a}, {b})", ty.mangled()));
        let overflows = self.emit(ty.as_int(1), format_args!("extractvalue {pair} {}, 1", both.name));
        let result = match self.one_in(2) {
            true => self.binary(&name[1..], &a, &b),
            false => self.emit(ty, format_args!("extractvalue {pair} {}, 0", both.name)),
        };
        let fallback = self.constant(ty);
        self.select(&overflows, &fallback, &result)
    }

    /// As C computes with narrow types.
    fn widened(&mut self, a: Val, depth: u32) -> Val {
        let (bits, is_signed) = ((2 * a.ty.bits).clamp(32, 128), self.rng.bool());
        let (wide, b) = (self.resize(&a, bits, is_signed), self.second_operand(a.ty, depth));
        let (b, name) = (self.resize(&b, bits, is_signed), self.pick(&["add", "sub", "mul", "smin", "umax", "xor"]));
        let mut result = self.combine(name, &wide, &b);
        if self.one_in(2) {
            let (opcode, amount) = (self.pick(&["lshr", "ashr"]), self.pick(&[1, 2, a.ty.bits.min(64) as usize]));
            result = self.with_number(opcode, &result, amount);
        }
        self.resize(&result, a.ty.bits, false)
    }

    fn truth_as_number(&mut self, a: Val, depth: u32) -> Val {
        let holds = self.test(&a, depth);
        self.convert(holds, a.ty)
    }

    fn float_arithmetic(&mut self, a: Val, depth: u32) -> Val {
        match self.pick(&["fadd", "fadd", "fsub", "fmul", "fmul", "fdiv", "fneg", "fabs", "sqrt", "floor", "maximum"]) {
            "fneg" => self.emit(a.ty, format_args!("fneg {a}")),
            name @ ("fabs" | "sqrt" | "floor") => self.intrinsic(name, &[&a]),
            name => {
                let b = if self.one_in(3) { self.constant(a.ty) } else { self.second_operand(a.ty, depth) };
                if self.one_in(3) { self.combine(name, &b, &a) } else { self.combine(name, &a, &b) }
            }
        }
    }

    fn choice(&mut self, a: Val, depth: u32) -> Val {
        let b = self.second_operand(a.ty, depth);
        let condition = match self.rng.u32(..4) {
            0 => {
                let predicate = self.predicate(a.ty);
                self.compare(predicate, &a, &b)
            }
            1 => self.test(&a, 0),
            _ => self.condition_within(depth),
        };
        if self.one_in(2) { self.select(&condition, &a, &b) } else { self.select(&condition, &b, &a) }
    }

    fn branching_choice(&mut self, a: Val, depth: u32) -> Val {
        let condition = self.condition_within(depth);
        self.only_if(&condition, &a, |this| this.expression(a.ty, depth))
    }

    /// What `compute` gives in a block of its own if the condition holds, and else `fallback`.
    pub(super) fn only_if(&mut self, condition: &Val, fallback: &Val, compute: impl FnOnce(&mut Self) -> Val) -> Val {
        let (before, then, after) = (self.text.block.clone(), self.name("then"), self.name("join"));
        self.branch(condition, &then, &after);
        self.start_block(&then);
        let Val { ty, name } = self.nested(compute);
        let last = self.text.block.clone();
        self.fall_into(&after);
        self.emit(ty, format_args!("phi {ty} [{name}, %{last}], [{}, %{before}]", fallback.name))
    }

    pub(super) fn predicate(&mut self, ty: Ty) -> Predicate {
        self.pick(if ty.is_float() { &Predicate::FLOAT[1..15] } else { Predicate::INT })
    }

    fn test(&mut self, subject: &Val, depth: u32) -> Val {
        let (predicate, other) = (self.predicate(subject.ty), self.second_operand(subject.ty, depth));
        self.compare(predicate, subject, &other)
    }

    /// An `i1`.
    pub(super) fn condition(&mut self) -> Val {
        if let Some(invariant) = self.scope.invariant.clone().filter(|_| self.one_in(2)) {
            return invariant;
        }
        // As in a bounds check, or in code for the first iterations only.
        let Some(counter) = self.scope.counters.last().cloned().filter(|_| self.one_in(4)) else {
            return self.condition_within(1);
        };
        let ty = counter.value.ty;
        let bound = if self.one_in(2) { self.count(ty, self.bound) } else { ty.number(self.rng.i128(0..3)) };
        let predicate = self.predicate(ty);
        self.compare(predicate, &counter.value, &bound)
    }

    fn condition_within(&mut self, depth: u32) -> Val {
        let known: Vec<_> = self.scope.values.iter().filter(|value| value.ty == Ty::BOOL).cloned().collect();
        if let Some(known) = pick_recent(&mut self.rng, &known).filter(|_| self.one_in(5)) {
            return known;
        }
        let subject = match pick_recent(&mut self.rng, &self.scope.counters).filter(|_| self.one_in(5)) {
            Some(counter) => counter.value,
            None => {
                let ty = self.some_type().element();
                self.expression(ty, depth.min(1))
            }
        };
        let mut condition = self.test(&subject, 0);
        if self.one_in(4) {
            // Often a second test of the same value, as in a range check.
            let second =
                |this: &mut Self| if this.one_in(2) { this.test(&subject, 0) } else { this.condition_within(0) };
            let [no, yes] = [0, 1].map(|truth| Ty::BOOL.number(truth));
            condition = match self.pick(&["branch", "both", "either", "and", "or", "xor"]) {
                "branch" => self.only_if(&condition, &no, second),
                name => match (name, second(self)) {
                    ("both", second) => self.select(&condition, &second, &no),
                    ("either", second) => self.select(&condition, &yes, &second),
                    (_, second) => self.binary(name, &condition, &second),
                },
            };
        }
        self.scope.values.push(condition.clone());
        condition
    }
}
