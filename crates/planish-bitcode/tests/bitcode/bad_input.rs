//! Damaged files get an error, or are read as some other module. They never cause a panic.

use anyhow::Result;
use planish_ir::MAX_NESTING;

use crate::{MODULES, assemble, rewritten};

const DAMAGES_PER_FILE: u64 = 3000;

/// A fixed sequence of well-mixed numbers.
fn scrambled(seed: u64) -> usize {
    let mixed = (seed + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 33) as usize
}

fn damaged(file: &[u8], seed: u64) -> Vec<u8> {
    let mut file = file.to_vec();
    for round in 0..=seed % 3 {
        let [position, value] = [0, 1].map(|draw| scrambled(seed << 8 | round << 1 | draw));
        let position = position % file.len();
        file[position] = if seed.is_multiple_of(4) { value as u8 } else { file[position] ^ 1 << (value % 8) };
    }
    file
}

#[test]
fn damage_anywhere_is_survived() -> Result<()> {
    for (name, text) in MODULES {
        let original = assemble(text)?;
        for file in [rewritten(&original)?, original] {
            let refused = (0..DAMAGES_PER_FILE).filter(|&seed| planish_bitcode::read(&damaged(&file, seed)).is_err());
            assert!(refused.count() as u64 > DAMAGES_PER_FILE / 10, "{name}: damage goes unnoticed");
        }
    }
    Ok(())
}

#[test]
fn every_truncation_is_refused() -> Result<()> {
    let file = rewritten(&assemble(MODULES[2].1)?)?;
    for length in 0..file.len() {
        assert!(planish_bitcode::read(&file[..length]).is_err(), "{length} of {} bytes were accepted", file.len());
    }
    Ok(())
}

#[test]
fn nesting_is_read_up_to_the_limit_and_refused_past_it() -> Result<()> {
    let nested_type = |depth| format!("@g = external global {}i8{}", "[1 x ".repeat(depth), "]".repeat(depth));
    let nested_constant = |depth| {
        let (opening, closing) = ("getelementptr (i8, ptr ".repeat(depth), ", i64 1)".repeat(depth));
        format!("@g = global ptr {opening}@g{closing}")
    };
    for module in [nested_type, nested_constant] {
        rewritten(&assemble(&module(MAX_NESTING))?)?;
        let error = planish_bitcode::read(&assemble(&module(MAX_NESTING + 1))?).unwrap_err();
        assert!(error.to_string().contains("nested more than 512 deep"), "{error}");
    }
    Ok(())
}
