//! What is read and written back must mean the same to LLVM.

use std::fmt::Write;

use anyhow::Result;
use planish_bitcode::WriteOptions;
use planish_testkit::{Run, canonical, llvm, verify};

use crate::{MODULES, assemble, rewritten, written};

#[test]
fn every_kind_of_record_comes_back_unchanged() -> Result<()> {
    for (name, text) in MODULES {
        let original = assemble(text)?;
        verify(text)?;
        let once = rewritten(&original)?;
        assert_eq!(canonical(&once)?, canonical(&original)?, "{name}");
        assert!(rewritten(&once)? == once, "{name} changes when our own output is read and written");
    }
    Ok(())
}

#[test]
fn only_apple_targets_get_a_wrapper() -> Result<()> {
    for (triple, is_wrapped) in [("arm64-apple-ios17", true), ("armv7m-none-macho", true), ("x86_64-pc-linux", false)] {
        let file = rewritten(&assemble(&format!("target triple = \"{triple}\""))?)?;
        assert!(planish_bitcode::is_bitcode(&file));
        assert_eq!(!file.starts_with(b"BC"), is_wrapped, "{triple}");
        assert!(canonical(&file)?.contains(triple));
    }
    Ok(())
}

#[test]
fn enumerators_that_differ_only_in_width_stay_apart() -> Result<()> {
    let source = "struct A { enum E : char { x } e; } a; struct B { enum E : long { x } e; } b;";
    let original = llvm("clang").args(["-xc++", "-g", "-emit-llvm", "-c", "-", "-o", "-"]).input(source).run()?;
    let text = canonical(rewritten(&original)?)?;
    assert_eq!(text.matches("!DIEnumerator(name: \"x\", value: 0)").count(), 2);
    assert_eq!(text, canonical(&original)?);
    Ok(())
}

#[test]
fn local_names_are_cut_to_the_limit_and_stay_distinct() -> Result<()> {
    let m = planish_bitcode::read(&assemble("define void @long_name(i8 %long_one, i8 %long_two) { ret void }")?)?;
    let text = canonical(written(&m, &WriteOptions { max_name_size: 6, ..WriteOptions::default() })?)?;
    assert!(text.contains("@long_name(i8 %long.1, i8 %long.2)"), "{text}");
    Ok(())
}

/// Enough functions, nodes and strings for every parallel step to be split, and a chain too long to recurse over.
fn large_module() -> Result<String> {
    const COUNT: usize = 20_000;
    let mut text = format!("!chain = !{{!0}}\n!{COUNT} = !{{}}\n%s0 = type {{ i8 }}\n");
    for index in (0..COUNT).rev() {
        writeln!(text, "!{index} = !{{!{}, !\"link {index}\", i64 {}}}", index + 1, index << 30)?;
    }
    for index in 1..COUNT / 4 {
        writeln!(text, "%s{index} = type {{ i{}, ptr }}", index % 100 + 1)?;
        writeln!(text, "define i64 @f{index}(ptr %p{index}) \"n\"=\"{}\" {{", index % 50)?;
        writeln!(text, "  %q = getelementptr %s{index}, ptr %p{index}, i64 {}", index << 32)?;
        writeln!(text, "  %v = load i64, ptr %q, !kind{} !{{!\"own {index}\"}}", index % 7)?;
        writeln!(text, "  %w = call i64 @f{}(ptr %q)\n  ret i64 %v\n}}", index / 2 + 1)?;
    }
    Ok(text)
}

#[test]
fn the_bytes_are_the_same_at_any_thread_count() -> Result<()> {
    let original = assemble(&large_module()?)?;
    let with_threads =
        |count| rayon::ThreadPoolBuilder::new().num_threads(count).build()?.install(|| rewritten(&original));
    let serial = with_threads(1)?;
    assert!(with_threads(2)? == serial && with_threads(7)? == serial);
    assert!(rewritten(&serial)? == serial);
    assert!(canonical(&serial)? == canonical(&original)?);
    Ok(())
}

#[test]
fn of_a_library_only_what_is_needed_is_read() -> Result<()> {
    let library = assemble(
        "@table = global ptr @listed
         define void @listed() { ret void }
         define void @wanted() { call void @helper() ret void }
         define internal void @helper() { call void @wanted() ret void }
         define internal void @unwanted() { call void @wanted() ret void }",
    )?;
    let m = planish_bitcode::read_needed(&library, &["wanted".to_owned(), "absent".to_owned()])?;
    assert_eq!(Vec::from_iter(m.defined_functions().map(|id| m.name_of(id))), ["listed", "wanted", "helper"]);
    let mut file = Vec::new();
    planish_bitcode::write(&m, &WriteOptions::default(), &mut file)?;
    verify(file)
}
