//! Phis that are equal only if one assumes that they were so on the trip before, which numbering cannot see.

use planish_ir::{Body, Inst, Opcode, Value};
use smallvec::SmallVec;

/// How many phis of a block are tried as twins.
const MAX_CANDIDATES: usize = 12;

/// The most pairs of instructions in one proof.
const MAX_PAIRS: usize = 12;

/// The most edges of a phi in a proof.
const MAX_EDGES: usize = 8;

/// An earlier phi of the same block that always has this one's value.
pub(super) fn twin_of(body: &Body, phi: Inst) -> Option<Inst> {
    let earlier = body.phis(body.block_of(phi)).take_while(|&other| other != phi);
    earlier.take(MAX_CANDIDATES).find(|&other| are_congruent(body, [other, phi]))
}

fn are_congruent(body: &Body, first: [Inst; 2]) -> bool {
    let (mut assumed, mut next) = (SmallVec::<[[Inst; 2]; MAX_PAIRS]>::from_slice(&[first]), 0);
    while let Some(&[one, other]) = assumed.get(next) {
        next += 1;
        if !do_the_same(body, one, other) {
            return false;
        }
        for (left, right) in body.operands(one).iter().zip(body.operands(other)).filter(|(left, right)| left != right) {
            match [left, right].map(|&operand| Value::as_inst(operand)) {
                [Some(left), Some(right)] if assumed.contains(&[left, right]) => {}
                [Some(left), Some(right)] if assumed.len() < MAX_PAIRS => assumed.push([left, right]),
                _ => return false,
            }
        }
    }
    true
}

fn do_the_same(body: &Body, one: Inst, other: Inst) -> bool {
    let (operation, count) = (body.operation(one), body.operands(one).len());
    operation == body.operation(other)
        && count == body.operands(other).len()
        && match operation.opcode {
            Opcode::Phi => body.block_of(one) == body.block_of(other) && count <= MAX_EDGES,
            // Each chooses its own value for poison.
            Opcode::Freeze => false,
            opcode => opcode.is_pure(),
        }
}
