//! The cost of moving lanes about.

use planish_ir::Type;

use super::{Cost, Isa, Level, Target};

impl Target {
    /// Moving one scalar into or out of a vector.
    pub fn move_lane(&self, ty: Type, lane: u32) -> Cost {
        match self.bits(ty) {
            _ if ty.is_float() => Cost::from(lane != 0),
            _ if ty == Type::I1 => 2,
            16 => 1,
            _ if lane == 0 || self.has(Level::Sse41) => 1,
            _ => 2,
        }
    }

    /// Building a vector from scalars, or taking one apart.
    pub fn move_lanes(&self, ty: Type, lanes: u32) -> Cost {
        let in_register = self.register_bits / self.bits(ty);
        (0..lanes).map(|lane| self.move_lane(ty, lane % in_register)).sum()
    }

    /// Copying a scalar to every lane.
    pub fn splat(&self, ty: Type) -> Cost {
        self.move_lane(ty, 0) + if self.has(Level::Ssse3) || self.bits(ty) >= 32 { 1 } else { 2 }
    }

    /// Any reordering of the lanes of one vector.
    pub fn permute(&self, ty: Type, lanes: u32) -> Cost {
        let each = match self.bits(ty) {
            8 | 16 if self.register_bits > 128 => 2,
            8 if !self.has(Level::Ssse3) => 9,
            16 if !self.has(Level::Ssse3) => 3,
            _ => 1,
        };
        each * self.parts(ty, lanes)
    }

    /// Taking each lane from one of two vectors, where it is in the same place or the next.
    pub fn blend(&self, ty: Type, lanes: u32) -> Cost {
        let each = match self.bits(ty) {
            _ if self.has(Level::Sse41) => 1,
            64 => 1,
            32 => 2,
            _ => 3,
        };
        each * self.parts(ty, lanes)
    }

    /// Picking every `factor`th lane out of `factor` vectors, or one vector's share of weaving that many together.
    pub fn stride(&self, ty: Type, lanes: u32, factor: u32, is_weaving: bool) -> Cost {
        let (bits, is_even) = (self.bits(ty), factor.is_power_of_two());
        let each = match bits {
            _ if self.isa == Isa::Neon && factor <= 4 => 1,
            64 if self.register_bits == 128 => 1,
            _ if is_weaving && is_even => factor.ilog2(),
            32 | 64 => factor.min(4) - 1,
            _ if is_even || self.has(Level::Ssse3) => 2 * factor - 1,
            16 => 4 * factor,
            _ => 10 * factor,
        };
        each * self.parts(ty, lanes) * if self.register_bits > 128 { 2 } else { 1 }
    }

    /// Combining all lanes with an operation that costs `step` on one register.
    pub fn reduce(&self, ty: Type, lanes: u32, step: Cost) -> Cost {
        if ty == Type::I1 {
            return 2;
        }
        let parts = self.parts(ty, lanes);
        (parts - 1) * step + (lanes / parts).max(1).ilog2() * (step + 1) + self.move_lane(ty, 0)
    }
}
