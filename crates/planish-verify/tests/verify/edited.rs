//! The mistakes that a pass can make but a file cannot state.

use planish_ir::{Block, Body, Flags, Inst, Module, Opcode, Operation, Type, Value, no_phis};
use planish_verify::verify_function;

use crate::read;

const FUNCTION: &str = "
define i32 @f(i32 %x, ptr %p) {
  %sum = add i32 %x, 1
  %wide = zext i32 %sum to i64
  store i64 %wide, ptr %p
  br label %end
end:
  ret i32 %sum
}";

/// Checks that the function is sound, and that after `edit` it has this error. `edit` gets the instructions in order.
#[track_caller]
fn check(message: &str, edit: impl FnOnce(&Module, &mut Body, &[Inst])) {
    let mut module = read(FUNCTION);
    let id = module.global_named("f").unwrap();
    let mut body = module.take_body(id).unwrap();
    assert!(verify_function(&module, id, &body).is_clean());
    let insts = Vec::from_iter(body.all_insts());
    edit(&module, &mut body, &insts);
    assert_eq!(verify_function(&module, id, &body).errors[0].message, message);
}

#[test]
fn operands_of_the_wrong_type() {
    check("the operands and result of `add` must have one type", |_, body, insts| {
        body.set_operand(insts[0], 1, Value::TRUE)
    });
    check("`zext` must convert an integer to a wider one", |_, body, insts| body.set_operand(insts[1], 0, Value::NULL));
    check("the address of a `store` must be a pointer", |_, body, insts| body.set_operand(insts[2], 1, Value::TRUE));
    check("`ret` must give the type that the function returns", |_, body, insts| body.set_operands(insts[4], &[]));
}

#[test]
fn operands_in_the_wrong_number() {
    check("`add` cannot have 0 operands", |_, body, insts| body.set_operands(insts[0], &[]));
    check("this `br` cannot have 1 successors", |_, body, insts| body.set_operands(insts[3], &[Value::TRUE]));
    check("a phi must have one entry for each edge into its block", |_, body, insts| {
        body.insert_before(insts[4], Operation::new(Opcode::Phi, Type::I32), &[insts[0].into(); 2]);
    });
}

#[test]
fn a_flag_that_the_opcode_lacks() {
    check("`add` has a flag that it cannot carry", |_, body, insts| {
        body.set_operation(insts[0], body.operation(insts[0]).with_flags(Flags::EXACT));
    });
}

#[test]
fn a_use_of_an_erased_instruction() {
    check("operand 0 is an instruction that is in no block", |m, body, insts| {
        let copy = body.before(m, insts[1]).freeze(insts[0].into());
        body.erase(copy.as_inst().unwrap());
        body.set_operand(insts[4], 0, copy);
    });
}

#[test]
fn a_broken_graph() {
    check("a block is empty", |_, body, _| _ = body.add_block());
    check("this `br` cannot have 2 successors", |_, body, _| body.add_edge(Block::ENTRY, body.last_block(), no_phis));
    check("a terminator must be the last instruction of its block", |m, body, insts| {
        _ = body.before(m, insts[2]).unreachable()
    });
}

#[test]
fn a_constant_expression_that_llvm_lacks() {
    check("`mul` cannot be a constant expression", |m, body, insts| {
        body.set_operand(insts[0], 1, m.expr(Operation::new(Opcode::Mul, Type::I32), &[m.int_of(Type::I32, 3); 2]));
    });
}
