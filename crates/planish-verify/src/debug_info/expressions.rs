//! `DIExpression`.

use planish_ir::metadata::Fragment;
use planish_ir::metadata::dwarf::*;
use planish_ir::{Md, Module};
use smallvec::SmallVec;

use crate::report::Verdict;

fn numbers(m: &Module, operands: &[Md]) -> SmallVec<[u64; 16]> {
    operands.iter().map(|&operand| m.as_md_int(operand).unwrap_or(0)).collect()
}

pub(super) fn check(m: &Module, operands: &[Md]) -> Verdict {
    let elements = numbers(m, operands);
    let mut position = 0;
    for (operation, arguments) in operations(&elements) {
        let name = || Vocabulary::Operation.name(operation).map_or_else(|| operation.to_string(), String::from);
        ensure!(arguments.len() == operand_count(operation), "{} lacks an operand", name());
        let (before, after) = (&elements[..position], &elements[position + 1 + arguments.len()..]);
        match operation {
            DW_OP_LLVM_fragment => ensure!(after.is_empty(), "{} must come last", name()),
            DW_OP_stack_value => {
                ensure!(matches!(after, [] | [DW_OP_LLVM_fragment, ..]), "only a fragment can follow {}", name());
            }
            // What follows a register is the code generator's business.
            DW_OP_reg0..=DW_OP_breg31 => break,
            DW_OP_swap => ensure!(elements.len() > 1, "{} needs two values", name()),
            DW_OP_LLVM_entry_value => ensure!(
                matches!(before, [] | [DW_OP_LLVM_arg, 0]) && arguments == [1],
                "{} must come first and cover one operation",
                name()
            ),
            _ => ensure!(is_supported(operation), "the operation {} is not supported", name()),
        }
        position += 1 + arguments.len();
    }
    Ok(())
}

#[rustfmt::skip]
fn is_supported(operation: u64) -> bool {
    matches!(
        operation,
        DW_OP_LLVM_implicit_pointer | DW_OP_LLVM_convert | DW_OP_LLVM_arg | DW_OP_LLVM_tag_offset
            | DW_OP_LLVM_extract_bits_sext | DW_OP_LLVM_extract_bits_zext
            | DW_OP_constu | DW_OP_consts | DW_OP_lit0 | DW_OP_push_object_address
            | DW_OP_plus_uconst | DW_OP_plus | DW_OP_minus | DW_OP_mul | DW_OP_div | DW_OP_mod | DW_OP_neg | DW_OP_abs
            | DW_OP_or | DW_OP_and | DW_OP_xor | DW_OP_not | DW_OP_shl | DW_OP_shr | DW_OP_shra
            | DW_OP_eq..=DW_OP_ne | DW_OP_deref | DW_OP_deref_size | DW_OP_xderef
            | DW_OP_dup | DW_OP_over | DW_OP_rot
            | DW_OP_regx | DW_OP_bregx
    )
}

pub(super) fn is_entry_value(m: &Module, operands: &[Md]) -> bool {
    let number = |index: usize| operands.get(index).and_then(|&operand| m.as_md_int(operand));
    number(if number(0) == Some(DW_OP_LLVM_arg) { 2 } else { 0 }) == Some(DW_OP_LLVM_entry_value)
}

/// Checks the fragment that an expression may end in against the size of its variable.
pub(super) fn check_fragment(m: &Module, expression: Md, variable: Md) -> Verdict {
    if let Some(Fragment { offset, size }) = m.fragment(expression)
        && let Some(whole) = m.variable_bits(variable)
    {
        ensure!(offset.saturating_add(size) <= whole, "a fragment must lie within its variable");
        ensure!(size != whole, "a fragment cannot cover its whole variable");
    }
    Ok(())
}
