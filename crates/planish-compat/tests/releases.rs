//! Upgrading and downgrading, with LLVM 22 and LLVM 19 as the judges.

use anyhow::Result;
use planish_compat::{Dialect, WriteOptions, downgrade, drop_outdated_debug_info, strip_debug_info, upgrade_nvvm};
use planish_ir::Module;
use planish_testkit::{Run, canonical, llvm, llvm_of};
use planish_text::module_to_string;

const OLD_FORMS: &str = include_str!("inputs/old_forms.ll");
const NEWEST: &str = include_str!("inputs/newest.ll");

fn read(text: &str) -> Module {
    planish_text::read(text.as_bytes()).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn assert_has_all(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no '{part}' in:\n{text}"));
}

/// The lines that start a declaration or belong to a body, without the numbers of nodes and attribute groups.
fn code_lines(text: &str) -> Vec<String> {
    let lines = text.lines().filter(|line| line.starts_with("  ") || line.starts_with("declare"));
    lines.map(|line| line.split([',', ' ']).filter(|word| !word.starts_with(['!', '#'])).collect()).collect()
}

/// A module as text and as bitcode.
fn written_for_19(source: &str) -> Result<[Vec<u8>; 2]> {
    let (mut module, options) = (read(source), WriteOptions { dialect: Dialect::OLDEST, ..Default::default() });
    downgrade(&mut module, options.dialect)?;
    let (mut text, mut bitcode) = (Vec::new(), Vec::new());
    planish_text::write(&module, &options, &mut text)?;
    planish_bitcode::write(&module, &options, &mut bitcode)?;
    Ok([text, bitcode])
}

#[test]
fn old_forms_become_what_llvm_makes_of_them() -> Result<()> {
    let (ours, expected) = (module_to_string(&read(OLD_FORMS)), canonical(OLD_FORMS)?);
    assert_eq!(canonical(&ours)?, expected);
    // LLVM would upgrade whatever was missed, so our own text must have the new forms too.
    assert_eq!(code_lines(&ours), code_lines(&expected));
    assert_has_all(&ours, &["!{i32 8, !\"PIC Level\", i32 2}", ", i64 0}", "#dbg_value(!DIArgList(i32 %n, i32 1)"]);
    Ok(())
}

#[test]
fn upgraded_declarations_go_where_llvm_puts_them() -> Result<()> {
    let input = "declare float @llvm.vector.reduce.fmax.f32.v8f32(<8 x float>)
        define void @f(<4 x float> %short, <8 x float> %long) {
          call float @llvm.vector.reduce.fmax.v4f32(<4 x float> %short)
          call float @llvm.vector.reduce.fmin.v4f32(<4 x float> %short)
          call float @llvm.vector.reduce.fmax.f32.v8f32(<8 x float> %long)
          call <4 x float> @llvm.experimental.vector.reverse.v4f32(<4 x float> %short)
          ret void
        }";
    assert_eq!(canonical(module_to_string(&read(input)))?, canonical(input)?);
    Ok(())
}

#[test]
fn old_gpu_atomics_become_what_llvm_makes_of_them() -> Result<()> {
    let input = include_str!("inputs/old_gpu_atomics.ll");
    let ours = module_to_string(&read(input));
    assert_eq!(canonical(&ours)?, canonical(input)?);
    assert!(!ours.contains("call "), "{ours}");
    Ok(())
}

#[test]
fn gpu_intrinsics_need_no_stated_attributes() {
    let attributes_of = |declaration: &str| {
        module_to_string(&read(&format!("declare {declaration} define void @f() {{ call {declaration} ret void }}")))
    };
    assert_has_all(&attributes_of("void @llvm.nvvm.barrier0() nounwind"), &["{ convergent nounwind }"]);
    assert_has_all(&attributes_of("void @llvm.amdgcn.s.barrier()"), &["{ convergent }"]);
    assert_has_all(&attributes_of("i32 @llvm.nvvm.read.ptx.sreg.tid.x()"), &["speculatable", "memory(none)"]);
    assert!(!attributes_of("i32 @llvm.nvvm.read.ptx.sreg.clock()").contains("memory"));
    assert!(!module_to_string(&read("declare void @llvm.nvvm.bar.unheard.of()")).contains("convergent"));
}

#[test]
fn old_nvvm_forms_stay_until_the_back_end_asks() -> Result<()> {
    let mut module = read(include_str!("inputs/old_nvvm.ll"));
    assert_has_all(&module_to_string(&module), &["call void @llvm.nvvm.barrier0()", "!\"kernel\""]);
    upgrade_nvvm(&mut module)?;
    let text = module_to_string(&module);
    planish_testkit::verify(&text)?;
    assert_has_all(
        &text,
        &[
            "define ptx_kernel void @old(",
            "alignstack(16) \"nvvm.grid_constant\" %settings",
            "{ \"nvvm.maxntid\"=\"64,1,4\" \"nvvm.minctasm\"=\"2\" }",
            "!{ptr @old, !\"unknown\", i32 7}",
            "!\"texture\", i32 1}",
            "load i32, ptr addrspace(1) %1, align 8, !invariant.load",
            "@llvm.fshr.i64(i64 %wide, i64 %wide, i64 %3)",
            "@llvm.ctlz.i64(i64 %6, i1 false)",
            "@llvm.umax.i32(",
            "fpext half",
            "@llvm.nvvm.ex2.approx.ftz.f32(",
            "@llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)",
            "call i1 @llvm.nvvm.barrier.cta.red.and.aligned.all(i32 0, i1 ",
        ],
    );
    let mut misused = read("define void @f() { call ptr @llvm.nvvm.popc.i(ptr null)\n ret void }");
    assert_has_all(&upgrade_nvvm(&mut misused).unwrap_err().to_string(), &["invalid use of '@llvm.nvvm.popc.i'"]);
    Ok(())
}

#[test]
fn removed_constant_expressions_become_instructions() -> Result<()> {
    llvm("lli").input(module_to_string(&read(include_str!("inputs/removed_expressions.ll")))).run().map(drop)
}

#[test]
fn the_result_of_an_old_coroutine_end_is_asked_for() {
    let text = module_to_string(&read(
        "declare i1 @llvm.coro.end(i8*, i1)
         define i1 @f() { %resumed = call i1 @llvm.coro.end(i8* null, i1 true)\n ret i1 %resumed }",
    ));
    assert_has_all(
        &text,
        &["call void @llvm.coro.end(ptr null, i1 true, token none)", "is_in_ramp()", "xor i1 %1, true"],
    );
}

#[test]
fn a_debug_intrinsic_is_upgraded_by_the_type_of_its_call() {
    let text = module_to_string(&read(
        "declare void @llvm.dbg.declare(metadata, metadata, metadata)
         define void @f(ptr %p) { call void @llvm.dbg.declare(metadata ptr %p, metadata !{})\n ret void }",
    ));
    assert_has_all(&text, &["#dbg_declare(ptr %p, "]);
}

#[test]
fn what_cannot_be_upgraded_is_named() {
    for (text, complaint) in [
        ("@g = global i64 mul (i64 ptrtoint (ptr @g to i64), i64 3)", "'@g' holds a constant 'mul'"),
        ("declare i32 @llvm.ctlz.i32(i32)\n@g = global ptr @llvm.ctlz.i32", "invalid use of '@llvm.ctlz.i32'"),
    ] {
        assert_has_all(&planish_text::read(text.as_bytes()).unwrap_err().to_string(), &[complaint]);
    }
}

#[test]
fn llvm_19_reads_both_formats_of_its_dialect() -> Result<()> {
    for file in written_for_19(NEWEST)? {
        let parts = [
            "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32",
            "declare void @escapes(ptr, ptr nocapture)\n",
            "memory(write, argmem: read, inaccessiblemem: none) \"frame-pointer\"=\"non-leaf\"",
            "memory(inaccessiblemem: readwrite)",
            "@llvm.lifetime.start.p0(i64 12, ptr nonnull %slot)",
            "@llvm.masked.load.nxv2i64.p0(ptr %p, i32 8, ",
            "%spliced, ptr %p, i32 1, ",
            "@llvm.experimental.stepvector.nxv2i64()",
            "@llvm.vector.splice.nxv2i64(<vscale x 2 x i64> %loaded, <vscale x 2 x i64> %steps, i32 -1)",
            "@llvm.thread.pointer()",
            "ptrtoint ptr %thread",
            "icmp ult",
            "%1 = call i1 @llvm.coro.end(ptr null, i1 true, token none)\n  %2 = xor i1 %1, true",
            "!DILocation(line: 2, scope: ",
        ];
        assert_has_all(&llvm_of(19, "opt").arg("-S").input(file).run_text()?, &parts);
    }
    Ok(())
}

#[test]
fn mmx_intrinsics_get_their_old_type_back() -> Result<()> {
    let source = r#"target triple = "x86_64-unknown-linux-gnu"
        define i32 @f(x86_mmx %a, ptr %p) {
          %sum = call x86_mmx @llvm.x86.mmx.padd.w(x86_mmx %a, x86_mmx %a)
          %again = call x86_mmx asm "paddw $1, $0", "=y,y,0"(x86_mmx %a, x86_mmx %sum)
          call void @llvm.x86.mmx.movnt.dq(ptr %p, x86_mmx %again)
          %mask = call i32 @llvm.x86.mmx.pmovmskb(x86_mmx %sum)
          ret i32 %mask
        }"#;
    for file in written_for_19(source)? {
        assert_has_all(
            &llvm_of(19, "llc").arg("-mattr=+mmx").input(file).run_text()?,
            &["paddw", "movntq", "pmovmskb"],
        );
    }
    Ok(())
}

#[test]
fn bitcode_of_llvm_19_keeps_its_layout() -> Result<()> {
    for triple in ["powerpc64le-unknown-linux-gnu", "wasm32", "sparcv9", "amdgcn-amd-amdhsa", "aarch64", "nvptx64"] {
        let input = llvm_of(19, "opt").input(format!("target triple = \"{triple}\"")).run()?;
        let mut module = planish_bitcode::read(&input)?;
        downgrade(&mut module, Dialect::OLDEST)?;
        let layout = format!("target datalayout = \"{}\"", module.data_layout().as_str());
        assert_has_all(&llvm_of(19, "llvm-dis").input(input).run_text()?, &[&layout]);
    }
    Ok(())
}

#[test]
fn what_an_older_release_lacks_is_named() {
    let mut module = read("define void @f(ptr %p) { atomicrmw fmaximum ptr %p, float 1.0 monotonic\n ret void }");
    let error = downgrade(&mut module, Dialect::OLDEST).unwrap_err();
    assert_eq!(error.to_string(), "LLVM 19 has no 'atomicrmw fmaximum'; it needs LLVM 21 or later");
    assert!(downgrade(&mut module, Dialect::new(21).unwrap()).is_ok());
}

#[test]
fn the_default_dialect_is_the_first_from_the_producer_on_that_loses_nothing() {
    for (ident, code, producer, dialect) in [
        ("rustc version 1.95.0", "", None, 22),
        ("Debian clang version 14.0.6", "declare void @f(i8* nocapture) readnone", Some(14), 19),
        ("clang version 20.1.0", "", Some(20), 20),
        ("clang version 16.0.0", "declare void @f(ptr captures(address))", Some(21), 21),
        ("clang version 19.1.7", "declare void @llvm.lifetime.end.p0(ptr)", Some(22), 22),
        ("clang version 23.0.0git", "", Some(23), 22),
    ] {
        let module = read(&format!("{code}\n!llvm.ident = !{{!0}}\n!0 = !{{!\"{ident}\"}}"));
        assert_eq!((module.producer_version, Dialect::of_input(&module).release()), (producer, dialect), "{ident}");
    }
}

#[test]
fn debug_info_is_stripped_as_llvm_strips_it() -> Result<()> {
    let looping = "define void @spin() { br label %again\nagain: br label %again, !llvm.loop !20 }
                   !20 = distinct !{!20, !8, !{!\"llvm.loop.mustprogress\"}}";
    let text = format!("{OLD_FORMS}{looping}");
    let mut module = read(&text);
    assert_eq!(drop_outdated_debug_info(&mut module), None);
    assert!(strip_debug_info(&mut module) && !strip_debug_info(&mut module));
    assert_eq!(canonical(module_to_string(&module))?, canonical(llvm("opt").arg("-strip-debug").input(&text).run()?)?);

    let mut outdated = read(&text.replace("Version\", i32 3", "Version\", i32 2"));
    assert_eq!(drop_outdated_debug_info(&mut outdated), Some(2));
    assert!(!module_to_string(&outdated).contains("!DI"));
    Ok(())
}
