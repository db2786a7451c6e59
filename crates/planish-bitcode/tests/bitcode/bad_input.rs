//! Damaged files get an error, or are read as some other module. They never cause a panic.

use anyhow::{Context, Result};
use planish_bitcode::WriteOptions;
use planish_ir::{Attr, Global, GlobalKind, MAX_NESTING, Module, Type, Variable};
use planish_verify::verify_module;

use crate::{MODULES, assemble, rewritten, written};

const DAMAGES_PER_FILE: u64 = 1000;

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

/// Whether the file is still a valid module. If so, it must also be written as one.
fn is_accepted(file: &[u8]) -> Result<bool> {
    let Some(m) = planish_bitcode::read(file).ok().filter(|m| verify_module(m).is_clean()) else { return Ok(false) };
    let again = planish_bitcode::read(&written(&m, &WriteOptions::default())?)?;
    assert!(verify_module(&again).is_clean());
    Ok(true)
}

#[test]
fn damage_anywhere_is_survived() -> Result<()> {
    for (name, text) in MODULES {
        let original = assemble(text)?;
        for file in [rewritten(&original)?, original] {
            assert!(is_accepted(&file)?, "{name} is refused before any damage");
            let mut accepted = 0;
            for seed in 0..DAMAGES_PER_FILE {
                accepted +=
                    u64::from(is_accepted(&damaged(&file, seed)).with_context(|| format!("{name}, seed {seed}"))?);
            }
            assert!(
                (1..DAMAGES_PER_FILE * 9 / 10).contains(&accepted),
                "{name}: {accepted} damaged files were accepted"
            );
        }
    }
    Ok(())
}

#[test]
fn an_attribute_that_the_format_cannot_hold_is_not_written() {
    let mut m = Module::new();
    let attributes = m.attr_set([Attr::String(m.symbol("key"), m.symbol("a\0b"))]);
    m.add_global(Global::new(
        m.symbol("g"),
        Type::I8,
        GlobalKind::Variable(Variable { attributes, ..Variable::default() }),
    ));
    assert!(written(&m, &WriteOptions::default()).unwrap_err().to_string().contains("zero byte"));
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
#[test]
fn a_name_that_text_cannot_spell_is_refused() {
    let (mut module, mut file) = (planish_ir::Module::new(), Vec::new());
    let variable = planish_ir::GlobalKind::Variable(Default::default());
    module.add_global(planish_ir::Global::new(module.symbol("a\0b"), planish_ir::Type::I8, variable));
    planish_bitcode::write(&module, &Default::default(), &mut file).unwrap();
    assert!(planish_bitcode::read(&file).unwrap_err().to_string().contains("a name contains a NUL byte"));
}
