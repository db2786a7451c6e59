//! Runs one block of integer code, with poison and undefined behaviour.

use planish_analysis::fold::{int_binary, int_intrinsic, overflows};
use planish_ir::{Block, Body, Flags, Inst, Int, Intrinsic, Module, Opcode, SecondaryMap, Value};

/// An integer, or `None` for poison.
pub type Datum = Option<Int>;

pub struct UndefinedBehaviour;

pub fn run(m: &Module, body: &Body, arguments: &[Datum]) -> Result<Datum, UndefinedBehaviour> {
    let mut data: SecondaryMap<Inst, Datum> = SecondaryMap::new();
    body.arguments().zip(arguments).for_each(|(argument, &datum)| data[argument] = datum);
    let mut operands = Vec::new();
    for inst in body.insts(Block::ENTRY) {
        let datum = |value: &Value| value.as_inst().map_or_else(|| m.as_int(*value), |inst| data[inst]);
        operands.clear();
        operands.extend(body.operands(inst).iter().filter(|value| value.as_global().is_none()).map(datum));
        data[inst] = match body.opcode(inst) {
            Opcode::Ret => return Ok(operands[0]),
            Opcode::Select => operands[0].and_then(|condition| operands[if condition.is_one() { 1 } else { 2 }]),
            opcode if traps(opcode, &operands) => return Err(UndefinedBehaviour),
            _ => operands.iter().copied().collect::<Option<Vec<Int>>>().and_then(|x| compute(m, body, inst, &x)),
        };
    }
    unreachable!("a block ends with a terminator")
}

fn traps(opcode: Opcode, operands: &[Datum]) -> bool {
    let is_undefined =
        |divisor: Int| int_binary(opcode, operands[0].unwrap_or(Int::signed_min(divisor.width())), divisor).is_none();
    (Opcode::UDiv..=Opcode::SRem).contains(&opcode) && operands[1].is_none_or(is_undefined)
}

fn compute(m: &Module, body: &Body, inst: Inst, x: &[Int]) -> Datum {
    use Opcode::*;
    let (operation, width) = (body.operation(inst), body.ty(inst).int_width()?);
    let opcode = operation.opcode;
    let result = match opcode {
        ICmp => Int::new(1, operation.predicate().holds(x[0], x[1]).into()),
        Trunc | ZExt => x[0].resize_unsigned(width),
        SExt => x[0].resize_signed(width),
        Call => match body.intrinsic(m, inst)? {
            Intrinsic::Abs if x[1].is_one() && x[0] == Int::signed_min(width) => return None,
            Intrinsic::Ctlz | Intrinsic::Cttz if x[1].is_one() && x[0].is_zero() => return None,
            intrinsic => int_intrinsic(intrinsic, width, x)?,
        },
        _ => int_binary(opcode, x[0], x[1])?,
    };
    let is_broken = |flag: Flags| match (flag, opcode) {
        (Flags::NNEG, _) => x[0].is_negative(),
        (Flags::DISJOINT, _) => !(x[0] & x[1]).is_zero(),
        (Flags::EXACT, UDiv | SDiv) => result * x[1] != x[0],
        (Flags::EXACT, _) => int_binary(Shl, result, x[1]) != Some(x[0]),
        (Flags::NUW, Trunc) => result.resize_unsigned(x[0].width()) != x[0],
        (_, Trunc) => result.resize_signed(x[0].width()) != x[0],
        (_, Shl) => int_binary(if flag == Flags::NSW { AShr } else { LShr }, result, x[1]) != Some(x[0]),
        _ => overflows(opcode, flag == Flags::NSW, x[0], x[1]),
    };
    (!operation.flags.iter().any(is_broken)).then_some(result)
}
