//! The flags that show and limit what passes do.

use planish_testkit::Run;

use crate::Folder;

const TWO: &str = "define internal i32 @inner(i32 %x) {
  %same = add i32 %x, 0
  ret i32 %same
}

define i32 @outer() {
  %result = call i32 @inner(i32 7)
  ret i32 %result
}
";

fn says(flags: &str) -> String {
    Folder::new().with("two.ll", TWO).says(&format!("opt two.ll -disable-output {flags}"), 0)
}

#[test]
fn printing_follows_the_named_passes_and_functions() {
    assert_eq!(
        says("-passes=sroa,instcombine -print-after=instcombine -filter-print-funcs=inner"),
        "; *** IR Dump After instcombine on inner ***\ndefine internal i32 @inner(i32 %x) {\n  ret i32 %x\n}\n"
    );
    assert_eq!(says("-passes=sroa,globaldce -print-before-all").matches("IR Dump Before").count(), 3);
}

#[test]
fn a_name_that_matches_no_run_of_a_pass_gets_a_note() {
    for flag in ["-print-before", "-print-after", "-opt-disable"] {
        let said = says(&format!("-O2 {flag}=sroa,dse,sroa"));
        assert!(said.contains(&format!("note: {flag}=dse has had no effect")) && !said.contains("=sroa"), "{said}");
    }
}

#[test]
fn only_changes_are_shown_as_differences() {
    let shown = says("-passes=sroa,instcombine -print-changed=diff");
    assert_eq!(shown.matches("IR Dump").count(), 1);
    assert!(shown.contains("\n-  %same = add i32 %x, 0\n-  ret i32 %same\n+  ret i32 %x\n"), "{shown}");
    assert!(says("-print-changed -passes=instcombine").ends_with("  ret i32 %x\n}\n"));
}

#[test]
fn printed_ir_and_bisect_numbers_do_not_depend_on_the_threads() {
    let said = |threads| {
        let flags =
            format!("opt primes.ll -O2 -disable-output -print-after-all -opt-bisect-limit=40 --threads={threads}");
        Folder::new().says(&flags, 0)
    };
    assert!(said(1).contains("BISECT: NOT running pass (41)"));
    assert_eq!(said(1), said(8));
}

#[test]
fn optimisations_can_be_switched_off() {
    let folder = Folder::new().with("two.ll", TWO);
    assert!(folder.prints("opt two.ll -S -passes=instcombine -opt-disable=instcombine").contains("%same"));
    assert!(folder.says("opt two.ll -S -opt-disable=instcombin", 1).contains("did you mean 'instcombine'?"));
    assert_eq!(
        says("-passes=sroa -opt-bisect-limit=1"),
        "BISECT: running pass (1) sroa on inner\nBISECT: NOT running pass (2) sroa on outer\n"
    );
}

#[test]
fn an_inliner_that_is_switched_off_still_inlines_what_it_must() {
    let plain = TWO.replace("internal", "linkonce_odr");
    let forced = plain.replace("(i32 %x)", "(i32 %x) alwaysinline");
    let folder = Folder::new().with("two.ll", plain).with("forced.ll", forced);
    for flag in ["-opt-disable=inline", "-opt-bisect-limit=0"] {
        let still_calls =
            |file| folder.planish(&format!("opt -O2 -S {flag} {file}")).run_text().unwrap().contains("call ");
        assert_eq!(["two.ll", "forced.ll"].map(still_calls), [true, false], "{flag}");
    }
}

#[test]
fn remarks_and_counters_say_what_the_inliner_did() {
    assert_eq!(says("-passes=inline -pass-remarks=^inl"), "remark: @outer: 'inner' inlined into 'outer'\n");
    assert_eq!(says("-passes=inline -pass-remarks=licm -stats").trim(), "1 inline - calls inlined");
    assert!(says("-passes=inline -inline-threshold=-20000 -pass-remarks-missed=.").contains("not inlined"));
    let pipeline = Folder::new().prints("opt -O2 -inline-threshold=7 -print-pipeline-passes");
    assert!(pipeline.contains("inline<threshold=7>") && !pipeline.contains("225"), "{pipeline}");

    let folder = Folder::new().with("two.ll", TWO);
    folder.prints("opt two.ll -disable-output -passes=inline -pass-remarks-output=remarks.yaml");
    assert!(folder.text_of("remarks.yaml").starts_with("--- !Passed\nPass: \"inline\"\n"));
}

#[test]
fn the_trace_has_each_run_of_a_pass() {
    let folder = Folder::new().with("two.ll", TWO);
    folder.prints("opt two.ll -disable-output -passes=sroa,globaldce -time-trace -time-trace-file=trace.json");
    let trace: serde_json::Value = serde_json::from_str(&folder.text_of("trace.json")).unwrap();
    let names: Vec<_> =
        trace["traceEvents"].as_array().unwrap().iter().map(|event| event["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["sroa", "sroa", "globaldce"]);
    folder.prints("opt two.ll -o two.bc -passes=sroa -time-trace -time-trace-granularity=60000000");
    assert!(!folder.text_of("two.bc.time-trace").contains("sroa"));
}

#[test]
fn a_pass_at_an_extension_point_runs_at_every_level() {
    for level in ["0", "2", "z"] {
        let said = says(&format!("-O{level} -passes-ep-optimizer-last=no-op-function -debug-pass-manager"));
        assert_eq!(said.matches("no-op-function on outer").count(), 1);
        assert!(said.ends_with("Running pass: no-op-function on outer\n"), "{said}");
        for point in planish::pass::ExtensionPoint::ALL.iter().filter(|point| !point.is_in_code_generator()) {
            let flags = format!("opt -O{level} -print-pipeline-passes -passes-ep-{}=licm<marked>", point.name());
            assert!(Folder::new().prints(&flags).contains("licm<marked>"), "{point:?} at -O{level}");
        }
    }
    let marks =
        |flags| Folder::new().prints(&format!("opt -O2 -print-pipeline-passes {flags}")).contains("mark-unescaped");
    assert!(marks("-passes-ep-optimizer-last=dce") && !marks("-passes-ep-vectorizer-end=dce"));
    let refusal = Folder::new().says("opt small.ll -S -O2 -passes-ep-peephole=globaldce", 1);
    assert!(refusal.contains("in -passes-ep-peephole: 'globaldce' works on a module"), "{refusal}");
}

#[test]
fn passes_may_be_flags_and_flags_may_be_in_a_file() {
    let folder = Folder::new().with("flags", "\u{feff}-mem2reg\r\n'-instcombine' -print-pipeline-passes\r\n");
    assert_eq!(folder.prints("opt @flags"), "function(mem2reg,instcombine)\n");
    assert!(folder.says("opt @absent", 1).contains("cannot read the response file 'absent'"));
}

#[test]
fn flags_may_be_repeated_and_spelled_as_scripts_for_llvm_do() {
    let flags = "-S -S -passes=dce -passes=default<O1> -mattr=+avx2 -mattr=+fma -verify-each=true -print-after-all=0 -passes-ep-early-simplification dce";
    assert!(Folder::new().prints(&format!("opt small.ll {flags}")).contains("\"+avx2,+fma\""));
    assert!(says("-passes=dce -debug-pass-manager=quiet -print-changed=cdiff").starts_with("Running pass: dce"));
    assert!(!says("-O2 -stats").contains(" 0 "));
}

#[test]
fn the_target_can_be_overridden() {
    let written = Folder::new().prints("opt small.ll -S -mtriple=aarch64-linux-gnu -mcpu=neoverse-n1 -mattr +sve");
    assert!(written.contains("target triple = \"aarch64-linux-gnu\"") && written.contains("target datalayout"));
    assert!(written.contains("\"target-cpu\"=\"neoverse-n1\" \"target-features\"=\"+sve\""), "{written}");
}

#[test]
fn a_note_says_why_an_optimisation_skipped_everything() {
    let folder = Folder::new().with("o0.ll", "define void @f() noinline optnone { ret void }");
    assert!(folder.says("opt o0.ll -disable-output -mem2reg", 0).contains("'mem2reg' skips every function"));
    assert!(folder.says("opt o0.ll -disable-output -passes=inline", 0).contains("'inline' skips every function"));
    assert_eq!(folder.planish("opt o0.ll -disable-output -O2").outcome().unwrap().stderr, "");
}

#[test]
fn graphs_are_printed_and_drawn_with_names_kept_as_text() {
    let text = r#"define void @"../a\22b"(i1 %c) {
        br label %spin
      spin:
        call void @"../a\22b"(i1 %c)
        br i1 %c, label %spin, label %done
      done:
        ret void
    }"#;
    let folder = Folder::new().with("odd.ll", text);
    assert_eq!(
        folder.says(
            "opt odd.ll -disable-output -passes=print<domtree>,function(print<loops>,dot-cfg,verify),dot-callgraph",
            0
        ),
        "@../a\\\"b:\n  spin is dominated by (entry)\n  done is dominated by spin\n@../a\\\"b:\n  loop at depth 1: spin\n"
    );
    assert!(folder.text_of("...ab-0.dot").contains("  block1 -> block1\n  block1 -> block2\n"));
    assert!(folder.text_of("callgraph.dot").ends_with("  0 [label=\"../a\\\"b\"]\n  0 -> 0\n}\n"));
}

#[test]
fn the_whole_module_can_be_printed_around_a_function_pass() {
    let said = says("-passes=instcombine -print-before=instcombine -print-module-scope");
    let [_, first, second] = said.split("*** IR Dump").collect::<Vec<_>>()[..] else { panic!("{said}") };
    assert!(first.contains("%same = add") && first.contains("define i32 @outer()"), "{first}");
    assert!(second.contains("ret i32 %x") && second.contains("define i32 @outer()"), "{second}");
}
