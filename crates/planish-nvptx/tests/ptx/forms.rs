//! The PTX for each `forms/*.ll` is the `.ptx` beside it. `UPDATE_EXPECT=1` rewrites those.

use std::path::Path;

use planish_nvptx::{Contraction, Division, Options};

use crate::{compile, on, try_compile};

#[test]
fn each_module_gives_its_expected_text() {
    let modules =
        planish_testkit::find(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/ptx/forms"), "*.ll").unwrap();
    assert!(!modules.is_empty());
    for path in modules {
        let ptx = compile(on("sm_90"), &std::fs::read_to_string(&path).unwrap());
        expect_test::expect_file![path.with_extension("ptx")].assert_eq(&ptx);
    }
}

#[test]
fn the_oldest_and_newest_processors_are_accepted() {
    for processor in ["sm_70", "sm_80", "sm_100a", "sm_120"] {
        let ptx = compile(on(processor), include_str!("forms/arithmetic.ll"));
        assert!(ptx.contains(&format!(".target {processor}\n")));
    }
}

#[test]
fn options_choose_the_precision() {
    let module = "define float @f(float %a, float %b) {
        %p = fmul float %a, %b
        %s = fadd float %p, %a
        %m = call float @llvm.fmuladd.f32(float %s, float %a, float %b)
        %q = fdiv float %m, %b
        %r = call float @llvm.sqrt.f32(float %q)
        ret float %r
    }";
    let mnemonics = |options| {
        let ptx = compile(options, module);
        Vec::from_iter(ptx.split_whitespace().filter_map(|word| word.strip_suffix(".f32"))).join(" ")
    };
    let usual = on("sm_90");
    assert_eq!(mnemonics(usual), "mul.rn add.rn fma.rn div.rn sqrt.rn");
    let apart = Options { contraction: Contraction::Off, division: Some(Division::FullRange), ..usual };
    assert_eq!(mnemonics(apart), "mul.rn add.rn mul.rn add.rn div.full sqrt.rn");
    let rough = Options { division: Some(Division::Approximate), exact_square_root: Some(false), ..usual };
    assert_eq!(mnemonics(Options { contraction: Contraction::Fast, ..rough }), "fma.rn fma.rn div.approx sqrt.approx");
}

#[test]
fn only_cuda_code_has_its_sequentially_consistent_updates_relaxed() {
    let plain = "define void @f(ptr %p) { atomicrmw add ptr %p, i32 1 seq_cst ret void }";
    let cuda = format!("{plain}\n!llvm.module.flags = !{{!0}}\n!0 = !{{i32 4, !\"nvvm-reflect-ftz\", i32 0}}");
    let is_ordered = |options, module| compile(options, module).contains("fence.sc.sys;\n\tatom.acq_rel.sys.add.u32");
    assert!(is_ordered(on("sm_90"), plain));
    assert!(!is_ordered(on("sm_90"), &cuda));
    assert!(is_ordered(Options { strict_atomics: Some(true), ..on("sm_90") }, &cuda));
    for (company, asks_for_order) in [
        ("load atomic i32, ptr %p acquire, align 4", true),
        ("store atomic i32 0, ptr %p seq_cst, align 4", true),
        ("fence seq_cst", true),
        ("atomicrmw or ptr %p, i32 1 release", true),
        ("atomicrmw volatile or ptr %p, i32 1 seq_cst", true),
        ("cmpxchg weak ptr %p, i32 0, i32 1 seq_cst seq_cst", true),
        ("cmpxchg ptr %p, i32 0, i32 1 seq_cst seq_cst", false),
        ("load volatile i32, ptr %p", false),
    ] {
        let module = format!("{cuda}\ndefine void @g(ptr %p) {{ {company} ret void }}");
        let ordered = |strict_atomics| compile(Options { strict_atomics, ..on("sm_90") }, &module).contains("sys.add");
        assert_eq!([None, Some(false)].map(ordered), [asks_for_order, false], "{company}");
    }
}

#[test]
fn allocas_share_room_only_if_their_lifetimes_never_meet() {
    let frame_size = |markers: &str| {
        let code = markers
            .replace("start ", "call void @llvm.lifetime.start(ptr ")
            .replace("end ", "call void @llvm.lifetime.end(ptr ");
        let module = format!(
            "define void @f(i1 %again) {{
               %a = alloca [8 x i8]
               %b = alloca [16 x i8]
               br label %top
             top:
               {}
               br i1 %again, label %top, label %done
             done:
               ret void
             }}",
            code.replace(';', ")\n")
        );
        let ptx = try_compile(on("sm_90"), &module).unwrap();
        ptx.split_once("__local_depot0[").unwrap().1.split_once(']').unwrap().0.to_owned()
    };
    assert_eq!(frame_size("start %a; end %a; start %b; end %b;"), "16");
    assert_eq!(frame_size("start %a; start %b; end %a; end %b;"), "24");
    assert_eq!(frame_size("start %a; end %a; start %b;"), "24", "%b is alive when the loop comes round");
    assert_eq!(frame_size("start %a; end %a; end %b;"), "24", "%b is alive from the start");
}
