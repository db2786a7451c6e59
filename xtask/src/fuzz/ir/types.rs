//! The types and values of generated modules.

use std::fmt;

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Int,
    Float,
    Pointer,
}

/// A scalar, or a vector if it has several lanes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Ty {
    kind: Kind,
    pub bits: u32,
    pub lanes: u32,
}

impl Ty {
    pub const BOOL: Ty = Ty::int(1);
    pub const I8: Ty = Ty::int(8);
    pub const I32: Ty = Ty::int(32);
    pub const I64: Ty = Ty::int(64);
    pub const POINTER: Ty = Ty { kind: Kind::Pointer, bits: 64, lanes: 1 };

    pub const fn int(bits: u32) -> Ty {
        Ty { kind: Kind::Int, bits, lanes: 1 }
    }

    /// The types of one module.
    pub fn palette(rng: &mut Rng) -> Vec<Ty> {
        let usual = |rng: &mut Rng| Ty::int([8, 16, 32, 32, 32, 64][rng.usize(..6)]);
        let mut types: Vec<Ty> = (0..rng.usize(1..4)).map(|_| usual(rng)).collect();
        if rng.u32(..4) == 0 {
            types.push(Ty::int([1, 3, 7, 12, 24, 33, 65, 128, 128][rng.usize(..9)]));
        }
        if rng.u32(..4) == 0 {
            let float = Ty { kind: Kind::Float, bits: 32 << rng.u32(..2), lanes: 1 };
            types.extend([float; 2]);
        }
        if rng.u32(..5) == 0 {
            let element = Some(types[rng.usize(..types.len())]).filter(|ty| ty.is_usual() || ty.bits <= 16);
            types.push(element.unwrap_or(types[0]).with_lanes([2, 3, 4, 4, 8][rng.usize(..5)]));
        }
        types
    }

    pub fn with_lanes(self, lanes: u32) -> Ty {
        Ty { lanes, ..self }
    }

    pub fn element(self) -> Ty {
        self.with_lanes(1)
    }

    /// Integers of this width, with the lanes of this type.
    pub fn as_int(self, bits: u32) -> Ty {
        Ty::int(bits).with_lanes(self.lanes)
    }

    pub fn is_int(self) -> bool {
        self.kind == Kind::Int
    }

    pub fn is_float(self) -> bool {
        self.kind == Kind::Float
    }

    pub fn is_vector(self) -> bool {
        self.lanes > 1
    }

    /// Whether its lanes have a size that C knows, so that arrays hold them without padding.
    pub fn is_usual(self) -> bool {
        matches!(self.bits, 8 | 16 | 32 | 64)
    }

    /// The bytes in a lane, which is also how it is aligned.
    pub fn bytes(self) -> usize {
        self.bits.div_ceil(8).next_power_of_two() as usize
    }

    /// How the name of an intrinsic spells it.
    pub fn mangled(self) -> String {
        let lanes = if self.is_vector() { format!("v{}", self.lanes) } else { String::new() };
        format!("{lanes}{}{}", if self.is_float() { 'f' } else { 'i' }, self.bits)
    }

    /// An integer, wrapped to this type, in every lane.
    pub fn number(self, value: i128) -> Val {
        let unused = 128 - self.bits;
        match self.kind {
            Kind::Float => self.splat(format!("{value}.0")),
            _ => self.splat((value << unused >> unused).to_string()),
        }
    }

    pub fn splat(self, lane: String) -> Val {
        Val { ty: self, name: if self.is_vector() { format!("splat ({} {lane})", self.element()) } else { lane } }
    }

    pub fn vector(self, lanes: &[Val]) -> Val {
        Val { ty: self, name: format!("<{}>", listed(lanes)) }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            _ if self.is_vector() => write!(f, "<{} x {}>", self.lanes, self.element()),
            Kind::Int => write!(f, "i{}", self.bits),
            Kind::Float => f.write_str(if self.bits == 32 { "float" } else { "double" }),
            Kind::Pointer => f.write_str("ptr"),
        }
    }
}

/// An operand. It is displayed with its type.
#[derive(Clone, PartialEq, Eq)]
pub struct Val {
    pub ty: Ty,
    pub name: String,
}

impl Val {
    pub fn pointer(name: impl Into<String>) -> Val {
        Val { ty: Ty::POINTER, name: name.into() }
    }
}

impl fmt::Display for Val {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.name)
    }
}

/// The items, with commas between them.
pub fn listed(items: impl IntoIterator<Item: ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
