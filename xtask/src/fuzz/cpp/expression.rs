//! Expressions. None has a side effect, and each is defined for all values of its variables.

use super::scope::{Array, Int};
use super::{Generator, SPAN};
use crate::fuzz::choices::Chooses;

const FIELDS: &[&str] = &[
    "wide",
    "pair.first",
    "pair.second",
    "halves[0]",
    "halves[1]",
    "bytes[1]",
    "bytes[3]",
    "low",
    "middle",
    "high",
    "last",
];

/// The size of the prelude's `Record`.
pub const RECORD_BYTES: usize = 32;

impl Generator {
    /// An integer expression of any type.
    pub(super) fn value(&mut self) -> String {
        let (ty, depth) = (self.some_type(), self.rng.u32(0..4));
        self.expression(ty, depth)
    }

    /// An expression of type `ty`, nested at most `depth` deep apart from the ones that it repeats.
    fn expression(&mut self, ty: Int, depth: u32) -> String {
        if depth == 0 || self.one_in(6) {
            return format!("{ty}({})", self.leaf(ty));
        }
        let inner = if self.one_in(5) { Int::random(&mut self.rng) } else { ty };
        let text = format!("{ty}({})", self.operation(inner, depth - 1));
        if text.len() < 200 {
            self.scope.expressions.push(text.clone());
        }
        text
    }

    fn leaf(&mut self, ty: Int) -> String {
        match self.rng.u32(..10) {
            0 | 1 if !self.scope.expressions.is_empty() => self.pick_visible(|scope| &scope.expressions),
            2 if !self.scope.constants.is_empty() => self.pick_visible(|scope| &scope.constants),
            3 if self.one_in(3) => format!("bytes_as<{ty}>({})", self.bytes(ty.bits as usize / 8)),
            4 => self.constant(ty),
            _ => self.place(),
        }
    }

    /// A constant near a power of two or near zero, where folds go wrong.
    fn constant(&mut self, ty: Int) -> String {
        let power = format!("({}(1) << {})", ty.wrapping(), self.rng.u32(..ty.bits));
        let text = match self.rng.u32(..10) {
            0..=3 => self.rng.i32(-2..9).to_string(),
            4 | 5 => power,
            6 => format!("{power} - 1"),
            7 => format!("-{power}"),
            8 => format!("({}(1) << {}) - {}", ty.wrapping(), ty.bits - 1, self.rng.u32(..2)),
            _ => format!("{}u", self.rng.u64(..) >> self.rng.u32(..64)),
        };
        format!("{ty}({text})")
    }

    fn operation(&mut self, ty: Int, depth: u32) -> String {
        let a = self.expression(ty, depth);
        let b = if self.one_in(2) { self.constant(ty) } else { self.expression(ty, depth) };
        let (wide, unsigned, bits) = (ty.wrapping(), ty.unsigned(), ty.bits);
        let comparison = self.comparison();
        let text = match self.rng.u32(..28) {
            0..=5 => format!("{wide}({a}) {} {wide}({b})", self.pick(&["+", "+", "-", "*"])),
            6..=10 => format!("{a} {} {b}", self.pick(&["&", "|", "^", "& ~"])),
            11 => format!("{}{wide}({a})", self.pick(&["-", "~", "!"])),
            12..=14 => self.shift(ty, &a, &b),
            15 if ty.is_signed => format!("{b} == 0 || {b} == -1 ? {a} : {a} {} {b}", self.pick(&["/", "%"])),
            15 => format!("{b} ? {a} {} {b} : {a}", self.pick(&["/", "%"])),
            16 | 17 => format!("{} ? {a} : {b}", self.condition_within(depth)),
            18 => format!("{a} {comparison} {b} ? {} : {}", self.pick(&[&a, &b]), self.pick(&[&a, &b, &"0".into()])),
            19 => format!("{}{}", self.pick(&["", "-"]), self.condition_within(depth)),
            20 => format!("{a} {comparison} 0 ? {ty}(-{wide}({a})) : {a}"),
            // These make operations that are known not to overflow.
            21 => format!("i16({a}) {} i16({b})", self.pick(&["+", "-", "*"])),
            22 => format!("i64(i32({a})) {} i32({b})", self.pick(&["+", "-", "*"])),
            23 | 24 => {
                let function = self.pick(&["checked_sum", "checked_difference", "saturated_product"]);
                format!("{function}<{ty}>({a}, {b}, {})", self.constant(ty))
            }
            25 => match self.pick(&["clzg", "ctzg", "popcountg"]) {
                "popcountg" => format!("__builtin_popcountg({unsigned}({a}))"),
                count => format!("__builtin_{count}({unsigned}({a}), {})", self.pick(&[bits, 0])),
            },
            26 => format!("__builtin_{}({a})", self.pick(&["bswap16", "bswap32", "bswap64", "bitreverse8"])),
            _ => {
                let float = self.pick(&["float", "double"]);
                format!("i64({float}(i32({a})) {} {float}(u8({b})))", self.pick(&["+", "-", "* 0.5f *", comparison]))
            }
        };
        format!("{ty}({text})")
    }

    fn shift(&mut self, ty: Int, a: &str, b: &str) -> String {
        let (wide, unsigned, bits) = (ty.wrapping(), ty.unsigned(), ty.bits);
        let shift = if self.one_in(2) { format!("{wide}({a}) <<") } else { format!("{a} >>") };
        let amount = if self.one_in(3) { format!("({b} & {})", bits - 1) } else { self.rng.u32(..bits).to_string() };
        match self.rng.u32(..6) {
            0 => format!("{unsigned}({b}) < {bits} ? {shift} {b} : 0"),
            1 => format!("{wide}({a}) << {amount} | {unsigned}({}) >> (-{amount} & {})", self.pick(&[a, b]), bits - 1),
            _ => format!("{shift} {amount}"),
        }
    }

    fn comparison(&mut self) -> &'static str {
        self.pick(&["==", "!=", "<", "<=", ">", ">="])
    }

    /// A `bool` expression in parentheses.
    pub(super) fn condition(&mut self) -> String {
        self.condition_within(2)
    }

    fn condition_within(&mut self, depth: u32) -> String {
        let (ty, below) = (self.some_type(), depth.saturating_sub(1));
        let text = match self.rng.u32(..8) {
            0 | 1 if !self.scope.conditions.is_empty() => {
                return format!("({}{})", self.pick(&["", "!"]), self.pick_visible(|scope| &scope.conditions));
            }
            // Two tests of one value, as in a range check.
            2 => {
                let subject = self.expression(ty, below);
                let [first, second] =
                    [(); 2].map(|()| format!("({subject} {} {})", self.comparison(), self.constant(ty)));
                format!("({first} {} {second})", self.pick(&["&&", "||", "&", "|"]))
            }
            3 if depth > 0 => {
                let (first, second) = (self.condition_within(below), self.condition_within(below));
                format!("({first} {} {second})", self.pick(&["&&", "||", "!="]))
            }
            4 | 5 => format!("({} {} {})", self.expression(ty, depth), self.comparison(), self.constant(ty)),
            _ => format!("({} {} {})", self.expression(ty, below), self.comparison(), self.expression(ty, below)),
        };
        if text.len() < 200 {
            self.scope.conditions.push(text.clone());
        }
        text
    }

    /// An integer that can be assigned to.
    pub(super) fn place(&mut self) -> String {
        match self.rng.u32(..12) {
            0..=2 => {
                let array = self.pick_visible(|scope| &scope.arrays);
                self.element(&array)
            }
            3 => format!("{}.{}", self.pick_visible(|scope| &scope.records), self.pick(FIELDS)),
            4 if self.one_in(3) => {
                let record = self.pick_visible(|scope| &scope.records);
                format!("{record}.bytes[{} & 3]", self.pick_visible(|scope| &scope.variables))
            }
            5 if !self.scope.vectors.is_empty() => {
                let lane = if self.one_in(4) { self.pick_visible(|scope| &scope.variables) } else { self.index(4) };
                format!("{}[({lane}) & 3]", self.pick_visible(|scope| &scope.vectors))
            }
            _ => self.pick_visible(|scope| &scope.variables),
        }
    }

    pub(super) fn element(&mut self, array: &Array) -> String {
        format!("{}[{}]", array.name, self.index(SPAN))
    }

    /// An expression from 0 to below `limit`.
    pub(super) fn index(&mut self, limit: usize) -> String {
        if !self.scope.counters.is_empty() && !self.one_in(4) {
            let (counter, bound) = self.pick_visible(|scope| &scope.counters);
            match self.rng.u32(..6) {
                0 if 2 * bound <= limit => return format!("2 * {counter} + {}", self.rng.u32(..2)),
                1 if bound <= limit => return format!("{} - {counter}", bound - 1),
                _ if bound <= limit => return format!("{counter} + {}", self.rng.usize(..=(limit - bound).min(3))),
                _ => return format!("{counter} % {limit}"),
            }
        }
        if self.one_in(4) {
            return format!("u8({}) % {limit}", self.pick_visible(|scope| &scope.variables));
        }
        self.rng.usize(..limit.min(5)).to_string()
    }

    /// A pointer to at least `size` bytes of an array or a record, at most [`RECORD_BYTES`] of them.
    pub(super) fn bytes(&mut self, size: usize) -> String {
        let (start, room) = match self.one_in(2) {
            true => (self.pick_visible(|scope| &scope.arrays).name, SPAN),
            false => (format!("&{}", self.pick_visible(|scope| &scope.records)), RECORD_BYTES),
        };
        let offset =
            if self.one_in(4) { self.index(room - size + 1) } else { self.rng.usize(..=room - size).to_string() };
        format!("(u8 *){start} + ({offset})")
    }

    /// An expression of the prelude's type `Lanes`.
    pub(super) fn vector(&mut self, depth: u32) -> String {
        if depth == 0 {
            return match self.rng.u32(..6) {
                0..=2 if !self.scope.vectors.is_empty() => self.pick_visible(|scope| &scope.vectors),
                3 => format!("bytes_as<Lanes>({})", self.bytes(16)),
                4 => format!("(Lanes{{}} + u32({}))", self.value()),
                _ => {
                    let lane = Int { bits: 32, is_signed: false };
                    let lanes =
                        [(); 4].map(|()| if self.one_in(4) { self.expression(lane, 1) } else { self.constant(lane) });
                    format!("Lanes{{{}}}", lanes.join(", "))
                }
            };
        }
        let (a, b) = (self.vector(depth - 1), self.vector(depth - 1));
        match self.rng.u32(..8) {
            0..=2 => format!("({a} {} {b})", self.pick(&["+", "-", "*", "&", "|", "^"])),
            3 => format!("({a} {} ({b} & 31))", self.pick(&["<<", ">>"])),
            4 => format!("({a} {} {b} ? {a} : {})", self.comparison(), self.pick(&[&b, "Lanes{}"])),
            5 => format!("Lanes(Halves({a}) {} Halves({b}))", self.comparison()),
            6 => format!("({a} {} ({b} | 1))", self.pick(&["/", "%"])),
            _ => {
                let lanes = [(); 4].map(|()| self.rng.u32(..8).to_string());
                format!("__builtin_shufflevector({a}, {b}, {})", lanes.join(", "))
            }
        }
    }
}
