//! Values at run time.

use planish_ir::{Constant, ModRef, Module, Type, Value};
use smallvec::{SmallVec, smallvec};

use crate::machine::Machine;
use crate::{Site, Step, Stop, unsupported};

/// Where poison arose: at an instruction, or else in a constant.
pub(crate) type Origin = Option<Site>;

/// An integer, a float or a pointer.
#[derive(Clone, Copy, Default)]
pub(crate) struct Lane {
    /// Zero-extended. Poison has the bits that there would be without any flags.
    pub bits: u128,
    pub poison: Option<Origin>,
    /// What the parameters that this pointer came through promise not to do with it.
    pub forbidden: ModRef,
}

/// The scalars in a value of any type, in order.
pub(crate) type Lanes = SmallVec<[Lane; 1]>;

impl Lane {
    pub fn new(bits: impl Into<u128>) -> Lane {
        Lane { bits: bits.into(), ..Lane::default() }
    }

    /// A result that is poison if any of the inputs is.
    pub fn computed(bits: u128, inputs: &[Lane]) -> Lane {
        Lane { bits, poison: inputs.iter().find_map(|input| input.poison), ..Lane::default() }
    }

    pub fn poisoned_if(self, is_poison: bool, origin: Origin) -> Lane {
        Lane { poison: self.poison.or(is_poison.then_some(origin)), ..self }
    }
}

pub(crate) fn mask(width: u32) -> u128 {
    u128::MAX >> (128 - width)
}

pub(crate) fn signed(bits: u128, width: u32) -> i128 {
    (bits << (128 - width)) as i128 >> (128 - width)
}

pub(crate) fn lane_count(m: &Module, ty: Type) -> usize {
    match (m.sequence(ty), m.struct_body(ty)) {
        (Some((element, count)), _) => lane_count(m, element) * count as usize,
        (_, Some(body)) => body.fields.iter().map(|&field| lane_count(m, field)).sum(),
        _ => 1,
    }
}

impl Machine<'_> {
    /// The bits in a scalar, or in each lane of a vector.
    pub fn width(&self, ty: Type) -> Step<u32> {
        match if ty.is_vector() { self.m.scalar_type(ty) } else { ty } {
            Type::FLOAT => Ok(32),
            Type::DOUBLE => Ok(64),
            Type::PTR => Ok(self.memory.pointer_width),
            scalar => scalar.int_width().filter(|&width| width <= 128).map_or_else(|| unsupported(scalar), Ok),
        }
    }

    /// The bits that `undef` has.
    pub fn garbage(&self, width: u32) -> Lane {
        Lane::new(u128::from_ne_bytes([self.settings.garbage; 16]) & mask(width))
    }

    /// The bits of a value that must not be poison.
    pub fn defined(&mut self, lane: Lane, otherwise: &'static str) -> Step<u128> {
        match lane.poison {
            None => {}
            Some(Some(origin)) if self.settings.forgives => {
                let is_new = !self.blamed.contains(&origin);
                self.blamed.extend(is_new.then_some(origin));
            }
            Some(_) => return Err(Stop::Undefined(otherwise)),
        }
        Ok(lane.bits)
    }

    pub fn constant(&mut self, value: Value) -> Step<Lanes> {
        if let Some((width, number)) = value.as_small_int() {
            return Ok(smallvec![Lane::new(i128::from(number) as u128 & mask(width))]);
        }
        if let Some(global) = value.as_global() {
            return Ok(smallvec![Lane::new(self.globals[global])]);
        }
        let (m, ty) = (self.m, self.m.constant_type(value));
        let lane = match m.constant_data(value).expect("any other constant has a record") {
            Constant::Expr(expr) => {
                let operand = |&operand| Ok((m.constant_type(operand), self.constant(operand)?));
                let operands = expr.operands.iter().map(operand).collect::<Step<Vec<_>>>()?;
                let operands: Vec<_> = operands.iter().map(|(ty, lanes)| (*ty, lanes.as_slice())).collect();
                return self.compute(expr.operation, &operands);
            }
            _ if ty.is_vector() || ty.is_aggregate() => {
                let mut lanes = Lanes::new();
                for index in 0..m.element_count(ty).unwrap_or(0) {
                    lanes.extend(self.constant(m.element(value, index).expect("the index is in range"))?);
                }
                return Ok(lanes);
            }
            Constant::Zero | Constant::Metadata(_) => Lane::default(),
            Constant::Undef => self.garbage(self.width(ty)?),
            Constant::Poison => Lane::default().poisoned_if(true, None),
            Constant::Int(bits) | Constant::Float(bits) => Lane::new(*bits),
            other => return unsupported(other),
        };
        Ok(smallvec![lane])
    }

    /// The same bits in lanes of another width. A lane with any bit of poison is poison.
    pub fn reinterpret(&self, lanes: &[Lane], from: u32, to: u32) -> Lanes {
        if from == to {
            return lanes.into();
        }
        let (from, to) = (from as usize, to as usize);
        let place = |bit: usize, width| if self.memory.big_endian { width - 1 - bit % width } else { bit % width };
        let mut result: Lanes = smallvec![Lane::default(); lanes.len() * from / to];
        for bit in 0..lanes.len() * from {
            let (source, target) = (lanes[bit / from], &mut result[bit / to]);
            target.bits |= (source.bits >> place(bit, from) & 1) << place(bit, to);
            target.poison = target.poison.or(source.poison);
        }
        result
    }
}
