//! Turns `llvm.expect` into branch weights.

use planish_analysis::fold::fold_operation;
use planish_ir::{Body, Inst, Intrinsic, Module, Opcode, Value};
use planish_pass::FunctionContext;
use smallvec::SmallVec;

/// The weights of the expected outcome and of each other one.
const LIKELY: u32 = 2000;
const UNLIKELY: u32 = 1;
/// How many casts and comparisons may lie between the call and a branch.
const MAX_DEPTH: u32 = 4;

/// Replaces each `llvm.expect` with its operand, and weights the branches, switches and selects that depend on it.
pub fn lower_expect(cx: &mut FunctionContext<'_>) {
    let (m, body) = (cx.module, &mut *cx.body);
    let is_hint = |&inst: &Inst| {
        body.opcode(inst) == Opcode::Call
            && matches!(body.intrinsic(m, inst), Some(Intrinsic::Expect | Intrinsic::ExpectWithProbability))
    };
    for call in body.all_insts().filter(is_hint).collect::<SmallVec<[Inst; 8]>>() {
        let (actual, expected) = (body.operand(call, 1), body.operand(call, 2));
        let probability = body.operands(call).get(3).and_then(|&operand| m.as_float_bits(operand));
        if m.as_int(expected).is_some() {
            let hint = Hint { probability: probability.map(|bits| f64::from_bits(bits as u64)) };
            hint.weigh_users(m, body, call, expected, MAX_DEPTH);
        }
        if actual == call { body.discard(m, call) } else { body.replace(call, actual) }
    }
}

#[derive(Clone, Copy)]
struct Hint {
    probability: Option<f64>,
}

impl Hint {
    /// Follows the expected value of `inst` to the choices that it decides.
    fn weigh_users(self, m: &Module, body: &mut Body, inst: Inst, expected: Value, depth: u32) {
        for one in body.uses(inst).collect::<SmallVec<[_; 4]>>() {
            let mut operands = SmallVec::<[Value; 4]>::from_slice(body.operands(one.user));
            operands[one.index] = expected;
            match body.opcode(one.user) {
                Opcode::Br | Opcode::Select if one.index == 0 => {
                    self.weigh(m, body, one.user, 2, usize::from(expected != Value::TRUE));
                }
                Opcode::Switch => {
                    let case = operands[1..].iter().position(|&case| case == expected).map_or(0, |at| at + 1);
                    self.weigh(m, body, one.user, operands.len(), case);
                }
                Opcode::ICmp | Opcode::Trunc | Opcode::ZExt | Opcode::SExt | Opcode::Xor if depth > 0 => {
                    let result = fold_operation(m, body.operation(one.user), &operands);
                    if let Some(result) = result.filter(|&result| m.as_int(result).is_some()) {
                        self.weigh_users(m, body, one.user, result, depth - 1);
                    }
                }
                _ => {}
            }
        }
    }

    fn weigh(self, m: &Module, body: &mut Body, choice: Inst, outcomes: usize, expected: usize) {
        let scaled = |share: f64| (share * f64::from(i32::MAX - 1)).ceil() as u32 + 1;
        let others = (outcomes - 1).max(1) as f64;
        let (likely, unlikely) = match self.probability.map(|probability| probability.clamp(0.0, 1.0)) {
            Some(probability) => (scaled(probability), scaled((1.0 - probability) / others)),
            None => (LIKELY, UNLIKELY),
        };
        let weights: Vec<_> = (0..outcomes).map(|at| if at == expected { likely } else { unlikely }).collect();
        body.set_branch_weights(m, choice, &weights);
    }
}
