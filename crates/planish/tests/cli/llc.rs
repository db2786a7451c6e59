//! `planish llc`: its flags, its pipeline, and plugins in it.

use std::process::Command;

use planish_testkit::{Run, assemble};

use crate::Folder;
use crate::examples::example;

const KERNEL: &str = r#"
define float @halve(float %x) gc "custom" {
  %buffer = alloca [3 x i32], align 16
  %root = alloca ptr
  call void @llvm.gcroot(ptr %root, ptr null)
  store volatile i32 0, ptr %buffer
  call void @collect(ptr %buffer)
  %r = fdiv float %x, 3.0
  ret float %r
}

declare void @collect(ptr)

define ptx_kernel void @scale(ptr %p) {
  %x = load float, ptr %p
  %y = call float @halve(float %x)
  store float %y, ptr %p
  ret void
}
"#;

fn folder() -> Folder {
    Folder::new().with("k.ll", KERNEL)
}

#[test]
fn the_target_comes_from_the_flags_or_else_from_the_module() {
    let marked = KERNEL.replace("(ptr %p) {", r#"(ptr %p) "target-cpu"="sm_86" "target-features"="+ptx80,+sm_86" {"#);
    let folder = folder().with("marked.ll", marked).with("x86.ll", format!("target triple = \"x86_64\"\n{KERNEL}"));
    for (arguments, version, processor) in [
        ("k.ll", "6.3", "sm_75"),
        ("marked.ll", "8.0", "sm_86"),
        ("marked.ll -mcpu=sm_90a -mattr=+ptx85 -O0", "8.5", "sm_90a"),
        ("x86.ll -march=nvptx64 -mcpu sm_120 -O3", "8.7", "sm_120"),
    ] {
        let ptx = folder.prints(&format!("llc {arguments}"));
        assert!(ptx.contains(&format!(".version {version}\n.target {processor}\n")), "{arguments}: {ptx}");
        assemble(processor, &ptx).unwrap();
    }
    assert!(folder.says("llc x86.ll", 1).contains("the module is for 'x86_64', not for nvptx64"));
    assert!(folder.says("llc k.ll -mcpu=sm_52", 2).contains("the known ones are sm_70, "));
    assert!(folder.says("llc k.ll -mattr=+avx", 1).contains("unknown feature 'avx'"));
    assert!(folder.prints("llc k.ll -nvptx-prec-divf32=1").contains("div.full.f32"));
}

#[test]
fn an_alloca_in_a_loop_gets_new_memory_only_if_the_old_may_be_in_use() {
    let looping = "declare void @take(ptr PROMISE)
        define void @f(ptr %p, i1 %again) {
          atomicrmw nand ptr %p, i32 1 monotonic
          %early = alloca i64
          call void @take(ptr %early)
          br label %top
        top:
          %node = alloca i64
          call void @take(ptr %node)
          br i1 %again, label %top, label %done
        done:
          ret void
        }";
    for (promise, growing) in [("", 1), ("captures(none)", 0)] {
        for level in ["-O0", "-O2"] {
            let ptx =
                Folder::new().with("a.ll", looping.replace("PROMISE", promise)).prints(&format!("llc a.ll {level}"));
            assert_eq!(ptx.matches("alloca.u64").count(), growing, "{level}: {ptx}");
            assemble("sm_75", &ptx).unwrap();
        }
    }
}

#[test]
fn a_failure_names_the_construct_and_leaves_no_file() {
    let folder = folder().with("bad.ll", KERNEL.replace("fdiv float %x, 3.0", "call float @llvm.asin.f32(float %x)"));
    let said = folder.says("llc bad.ll -o bad.ptx", 1);
    assert!(said.contains("function @halve: the intrinsic @llvm.asin.f32 is not supported"), "{said}");
    assert!(!folder.path("bad.ptx").exists());
}

#[test]
fn the_pipeline_stops_and_prints_where_it_is_told() {
    let folder = folder();
    assert!(folder.prints("llc k.ll -stop-before=isel").contains("load float, ptr addrspace(1)"));
    let machine_code = folder.prints("llc k.ll -stop-after=frame-layout");
    assert!(machine_code.contains("machine @halve {\n  slot0: 12 bytes, align 16, at 0\n"), "{machine_code}");
    let changes = folder.says("llc k.ll -print-changed -filter-print-funcs=scale -disable-output", 0);
    assert!(changes.contains("After isel on scale ***\nmachine @scale {") && !changes.contains("fold-branches"));
    assert!(
        folder.says("llc k.ll -stop-after=licm", 1).contains("cannot stop at 'licm': the pipeline is adopt-target, ")
    );
}

#[test]
fn passes_are_inserted_replaced_and_disabled_by_name() {
    let edits = "-insert-before=isel:verify -replace-pass=machine-dce:no-op-function -disable-pass=fold-branches";
    let pipeline = folder().prints(&format!("llc k.ll -O0 {edits} -passes-ep-pre-emit=print -print-pipeline-passes"));
    assert!(pipeline.ends_with(",verify,function(isel,no-op-function,frame-layout),print,emit\n"), "{pipeline}");
    assert!(folder().says("llc k.ll -disable-pass=isel", 1).contains("@halve: it has no machine code"));
    assert!(folder().prints("llc -print-passes").contains("\nisel\n"));
    assert!(folder().says("opt k.ll -S -passes=isel", 1).contains("only in the code generator"));
}

#[test]
fn a_plugin_has_a_module_pass_before_emission_and_a_closing_hook() {
    let folder = folder();
    let mut llc = folder.planish("llc k.ll -passes-ep-pre-emit=register-counts,gc-roots -load-pass-plugin");
    let outcome = llc.arg(example(&format!("libplugin{}", std::env::consts::DLL_SUFFIX))).outcome().unwrap();
    let ptx = String::from_utf8(outcome.stdout).unwrap();
    // A declaration reserves register 0 too, which is never used.
    let declared = |name| -> usize {
        let text = ptx.rsplit_once(name).unwrap().1.split("\n}\n").next().unwrap();
        text.split('<').skip(1).map(|it| it.split('>').next().unwrap().parse::<usize>().unwrap() - 1).sum()
    };
    assert_eq!(
        outcome.stderr,
        format!("halve: {} registers\nscale: {} registers\n", declared("halve("), declared("scale("))
    );
    assert!(ptx.ends_with("// GC roots: function, frame size, offset\n// \"halve\", 24, 16\n"), "{ptx}");
    assemble("sm_75", &ptx).unwrap();

    let mut early = Command::new(example("driver"));
    let early = early.args(["llc", "-passes-ep-pre-isel=register-counts"]).arg(folder.path("k.ll")).outcome().unwrap();
    assert!(early.stderr.contains("@halve has no machine code"), "{}", early.stderr);
}

#[test]
fn a_pass_that_leaves_invalid_ir_is_named_and_nothing_is_written() {
    let mut llc = Command::new(example("driver"));
    let failed = llc.args(["llc", "-passes-ep-pre-isel=forget-argument"]).input(KERNEL).outcome().unwrap();
    assert!(failed.stdout.is_empty() && failed.code == Some(1));
    assert!(
        failed.stderr.contains("'forget-argument' failed on function @halve: it left invalid IR"),
        "{}",
        failed.stderr
    );
}

#[test]
fn the_bytes_are_the_same_on_any_number_of_threads() {
    let function = |number| {
        format!(
            "@\"v.{number}\" = internal global i64 {number}
             define i128 @f{number}(i128 %x, ptr %g) {{
               %q = udiv i128 %x, {number}7
               %r = call i128 %g(i128 %q, ptr @\"v.{number}\")
               ret i128 %r
             }}\n"
        )
    };
    let folder = Folder::new().with("many.ll", (1..100).map(function).collect::<String>());
    assert_eq!(folder.prints("llc many.ll --threads=1"), folder.prints("llc many.ll --threads=7"));
}
