//! Bitcode from older releases, and for them.

use anyhow::Result;
use planish_bitcode::WriteOptions;
use planish_compat::Dialect;
use planish_testkit::{Run, canonical, llvm, llvm_of};

use crate::{assemble, rewritten, written};

#[test]
fn typed_pointers_are_upgraded_as_llvm_upgrades_them() -> Result<()> {
    let flags = ["-xir", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", "-", "-o", "-"];
    let original = llvm_of(14, "clang").args(flags).input(include_str!("modules/typed_pointers.ll")).run()?;
    assert_eq!(planish_bitcode::read(&original)?.producer_version, Some(14));
    let text = canonical(rewritten(&original)?)?;
    assert!(text.contains("#dbg_value(!DIArgList(i32 %old, i32 %a)"), "{text}");
    assert_eq!(text, canonical(&original)?);
    Ok(())
}

#[test]
fn exclusive_accesses_keep_the_type_that_their_pointer_had() -> Result<()> {
    let source = "int bump(short *p) { return __builtin_arm_strex(__builtin_arm_ldrex(p) + 1, p); }";
    let flags = ["--target=aarch64-linux-gnu", "-xc", "-emit-llvm", "-c", "-", "-o", "-"];
    let text = canonical(rewritten(&llvm_of(14, "clang").args(flags).input(source).run()?)?)?;
    assert_eq!(text.matches("ptr elementtype(i16)").count(), 2, "{text}");
    Ok(())
}

#[test]
fn the_oldest_dialect_is_read_by_its_release() -> Result<()> {
    let source = "enum e { one = 1 }; struct s { enum e a[3]; }; int f(struct s *p) { again: return p->a[1]; }";
    let flags = ["-xc", "-g", "-O2", "-gkey-instructions", "-emit-llvm", "-c", "-", "-o", "-"];
    let mut m = planish_bitcode::read(&llvm("clang").args(flags).input(source).run()?)?;
    planish_compat::downgrade(&mut m, Dialect::OLDEST)?;
    let file = written(&m, &WriteOptions { dialect: Dialect::OLDEST, ..WriteOptions::default() })?;
    assert_eq!(planish_bitcode::read(&file)?.producer_version, Some(19));

    let text = llvm_of(19, "clang").args(["-xir", "-S", "-emit-llvm", "-", "-o", "-"]).input(&file).run_text()?;
    for expected in
        ["nocapture", "memory(argmem: read)", "!DISubrange(count: 3)", "size: 96", "= !DILabel(", "#dbg_value("]
    {
        assert!(text.contains(expected), "{expected} is missing from:\n{text}");
    }
    Ok(())
}

#[test]
fn data_layouts_are_upgraded_as_llvm_upgrades_them() -> Result<()> {
    for triple in ["amdgcn-amd-amdhsa", "r600", "spirv64", "powerpc64le-unknown-linux-gnu", "wasm32"] {
        for layout in ["", "e-p:64:64-i64:64-n32", "e-p8:128:128-G2-ni:7"] {
            let file = assemble(&format!("target datalayout = \"{layout}\"\ntarget triple = \"{triple}\""))?;
            let m = planish_bitcode::read(&file)?;
            let expected = canonical(&file)?;
            assert!(expected.contains(&format!("datalayout = {:?}", m.data_layout().as_str())), "{layout}: {expected}");
        }
    }
    Ok(())
}
