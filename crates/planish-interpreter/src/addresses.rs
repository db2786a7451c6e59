//! `getelementptr`, and the promises of its flags.

use planish_ir::{Flags, Opcode, Operation};

use crate::Step;
use crate::arithmetic::{broken_if, wrapping, wraps};
use crate::lanes::{Lane, mask, signed};
use crate::machine::Machine;
use crate::operations::{Operand, lane_of};

impl Machine<'_> {
    /// One lane of a `getelementptr`.
    pub fn element_address(&self, operation: Operation, operands: &[Operand<'_>], lane: usize) -> Step<Lane> {
        let (m, width, base) = (self.m, self.memory.pointer_width, lane_of(operands[0], lane));
        let (mut pointer, mut ty, mut total) = (base, operation.source_type(), 0);
        // Here `NSW` stands for `nusw`.
        let mut broken = Flags::empty();
        let (mut has_moved, mut stays_inside) = (false, self.memory.encloses(base.bits, base.bits));
        for (depth, &operand) in operands[1..].iter().enumerate() {
            let (index, index_width) = (lane_of(operand, lane), self.width(operand.0)?);
            let number = signed(index.bits, index_width);
            let (count, stride) = match m.field_offsets(ty).filter(|_| depth > 0) {
                Some(offsets) => {
                    ty = m.element_type(ty, index.bits as u64).expect("the module is valid");
                    (1, offsets[index.bits as usize])
                }
                None => {
                    ty = m.sequence(ty).filter(|_| depth > 0).map_or(ty, |(element, _)| element);
                    broken |= wraps(index.bits > mask(width), signed(number as u128, width) != number);
                    (number as u128 & mask(width), m.alloc_size(ty).unwrap_or(0))
                }
            };
            let (offset, by_scaling) = wrapping(Opcode::Mul, count, stride.into(), width);
            let (sum, by_summing) = wrapping(Opcode::Add, total, offset, width);
            let (address, by_moving) = wrapping(Opcode::Add, pointer.bits, offset, width);
            let leaves_the_space = pointer.bits as i128 + signed(offset, width) != address as i128;
            broken |= by_scaling | by_summing | by_moving & Flags::NUW | broken_if(leaves_the_space, Flags::NSW);
            has_moved |= number != 0;
            stays_inside &= self.memory.encloses(base.bits, address);
            (total, pointer) = (sum, Lane { bits: address, poison: pointer.poison.or(index.poison), ..pointer });
        }
        let flags = operation.flags;
        let is_poison = (flags & broken).contains(Flags::NUW)
            || flags.contains(Flags::NUSW) && broken.contains(Flags::NSW)
            || flags.contains(Flags::INBOUNDS) && has_moved && !stays_inside;
        Ok(pointer.poisoned_if(is_poison, self.here))
    }
}
