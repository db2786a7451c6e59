//! Profile data: `!prof`, `!memprof` and `!callsite`.

use planish_ir::{Md, Module, Opcode};

use super::{Host, as_int, is_string};
use crate::report::Verdict;

// The kinds of value profile.
const CALL_TARGETS: u64 = 0;
const MEMORY_SIZES: u64 = 1;
const VIRTUAL_TABLES: u64 = 2;

fn split_name<'a>(m: &'a Module, operands: &'a [Md]) -> Verdict<(&'a [u8], &'a [Md])> {
    let split = operands.split_first().and_then(|(&name, rest)| Some((m.as_md_bytes(name)?, rest)));
    Ok(require!(split, "it must start with a string"))
}

fn check_unknown(m: &Module, rest: &[Md]) -> Verdict {
    let names_origin = matches!(*rest, [origin] if m.as_md_bytes(origin).is_some_and(|origin| !origin.is_empty()));
    ensure!(names_origin, "\"unknown\" must be followed by one string that is not empty");
    Ok(())
}

pub(super) fn check_on_function(m: &Module, operands: &[Md]) -> Verdict {
    match split_name(m, operands)? {
        (b"unknown", rest) => check_unknown(m, rest)?,
        (b"function_entry_count" | b"synthetic_function_entry_count", rest) => {
            ensure!(
                rest.first().and_then(|&count| m.as_md_value(count)).is_some(),
                "an entry count must be a constant"
            );
        }
        _ => refuse!("on a function, it must be an entry count"),
    }
    Ok(())
}

pub(super) fn check_on_instruction(m: &Module, operands: &[Md], host: Host) -> Verdict {
    let weight_counts = || match host.opcode {
        Opcode::Br | Opcode::Switch | Opcode::IndirectBr | Opcode::CallBr => Ok([host.successors as usize; 2]),
        Opcode::Call => Ok([1, 1]),
        Opcode::Invoke => Ok([1, 2]),
        Opcode::Select => Ok([2, 2]),
        opcode => refuse!("`{}` cannot have branch weights", opcode.name()),
    };
    match split_name(m, operands)? {
        (b"unknown", rest) => weight_counts().and_then(|_| check_unknown(m, rest))?,
        (b"branch_weights", rest) => {
            let has_origin = rest.len() > 1 && is_string(rest[0]);
            let (weights, counts) = (&rest[has_origin.into()..], weight_counts()?);
            ensure!(counts.contains(&weights.len()), "there must be {} weights, not {}", counts[1], weights.len());
            ensure!(weights.iter().all(|&weight| as_int(m, weight).is_some()), "branch weights must be integers");
        }
        (b"VP", rest) => {
            ensure!(
                rest.len() >= 4 && rest.len() % 2 == 0,
                "a value profile needs a kind, a total and pairs of value and count"
            );
            match m.as_md_u64(rest[0]) {
                Some(CALL_TARGETS | MEMORY_SIZES) => {
                    ensure!(host.opcode.is_call(), "this value profile belongs on a call")
                }
                Some(VIRTUAL_TABLES) => {}
                _ => refuse!("the kind of this value profile is unknown"),
            }
        }
        _ => refuse!("on an instruction, it must be branch weights or a value profile"),
    }
    Ok(())
}

pub(super) fn check_call_stack(m: &Module, frames: &[Md]) -> Verdict {
    let are_hashes = !frames.is_empty() && frames.iter().all(|&frame| as_int(m, frame).is_some());
    ensure!(are_hashes, "a call stack must be one or more integers");
    Ok(())
}

pub(super) fn check_memory_profile(m: &Module, contexts: &[Md]) -> Verdict {
    ensure!(!contexts.is_empty(), "it needs at least one context");
    let is_size = |&md: &Md| matches!(*m.md_operands(md), [id, size] if as_int(m, id).and(as_int(m, size)).is_some());
    for &context in contexts {
        let [stack, kind, ref sizes @ ..] = *m.md_operands(context) else {
            refuse!("a context needs a call stack and a kind")
        };
        check_call_stack(m, m.md_operands(stack))?;
        ensure!(is_string(kind), "the kind of a context must be a string");
        ensure!(sizes.iter().all(is_size), "the sizes of a context must be pairs of integers");
    }
    Ok(())
}
