//! What planish says when something is wrong.

use expect_test::expect;
use planish_testkit::{Run, llvm, verify};

use crate::Folder;

const TWO_FAULTS: &str = "define i32 @early() {
  %a = add i32 %b, 1
  %b = add i32 1, 1
  ret i32 %a
}

define i32 @circular() {
  %a = add i32 %a, 1
  ret i32 %a
}
";

const BROKEN_DEBUG_INFO: &str = r#"define void @f() !dbg !1 {
  ret void
}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DISubprogram(name: "f", spFlags: DISPFlagDefinition)
"#;

#[test]
fn a_syntax_error_shows_its_line_with_a_caret() {
    let folder = Folder::new().with("bad.ll", "define i32 @f() {\n  ret i32 %missing\n}\n");
    expect![[r#"
        bad.ll:2:11: error: '%missing' is not defined
          ret i32 %missing
                  ^
    "#]]
    .assert_eq(&folder.says("opt -S bad.ll", 1));
}

#[test]
fn verifier_errors_come_in_input_order_with_their_lines() {
    let folder = Folder::new().with("bad.ll", TWO_FAULTS);
    let from_file = folder.says("opt -S bad.ll", 1);
    expect![[r#"
        bad.ll:2:3: error: in function @early: the definition of operand 0 does not dominate this use
          %a = add i32 %b, 1
          ^
        bad.ll:8:3: error: in function @circular: only a phi can use its own result
          %a = add i32 %a, 1
          ^
    "#]]
    .assert_eq(&from_file);
    let from_pipe = folder.shell("cat bad.ll | $PLANISH opt -S --threads=4").outcome().unwrap().stderr;
    assert_eq!(from_pipe, from_file.replace("bad.ll", "<stdin>"));
}

#[test]
fn verifier_errors_in_bitcode_show_the_instruction() {
    let folder = Folder::new().with("bad.bc", llvm("llvm-as").arg("-disable-verify").input(TWO_FAULTS).run().unwrap());
    expect![[r#"
        bad.bc: error: in function @early: the definition of operand 0 does not dominate this use
          %a = add i32 %b, 1
        bad.bc: error: in function @circular: only a phi can use its own result
          %a = add i32 %a, 1
    "#]]
    .assert_eq(&folder.says("opt -S bad.bc", 1));
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    let text: String =
        (0..30).map(|index| format!("define void @f{index}() {{ %a = add i8 %a, 1 ret void }}\n")).collect();
    let said = Folder::new().with("bad.ll", text).says("opt -S bad.ll", 1);
    assert!(
        said.contains("@f19") && !said.contains("@f20") && said.ends_with("bad.ll: error: 10 more not shown\n"),
        "{said}"
    );
}

#[test]
fn the_verifier_can_be_turned_off_or_placed_in_the_pipeline() {
    let folder = Folder::new().with("bad.ll", TWO_FAULTS);
    assert!(folder.prints("opt -S -disable-verify bad.ll").contains("%a = add i32 %a, 1"));
    expect![[r#"
        planish: error: pass 'verify' failed: the IR is invalid
        error: in function @early: the definition of operand 0 does not dominate this use
          %a = add i32 %b, 1
        error: in function @circular: only a phi can use its own result
          %a = add i32 %a, 1
    "#]]
    .assert_eq(&folder.says("opt -S -disable-verify -passes=verify bad.ll", 1));
}

#[test]
fn broken_debug_info_is_dropped_with_a_warning() {
    let folder = Folder::new().with("debug.ll", BROKEN_DEBUG_INFO);
    expect![[r#"
        debug.ll:6:1: warning: in function @f: DISubprogram: a definition must be distinct and have a `unit`
        !1 = distinct !DISubprogram(name: "f", spFlags: DISPFlagDefinition)
        ^
        debug.ll: warning: ignoring invalid debug info
    "#]]
    .assert_eq(&folder.says("opt -S debug.ll -o out.ll", 0));
    verify(folder.text_of("out.ll")).unwrap();
}

#[test]
fn outdated_debug_info_is_dropped_with_a_warning() {
    let folder = Folder::new().with("debug.ll", BROKEN_DEBUG_INFO.replace("i32 3}", "i32 1}"));
    assert_eq!(
        folder.says("opt -S debug.ll -o out.ll", 0),
        "debug.ll: warning: ignoring debug info with an invalid version (1)\n"
    );
    assert!(!folder.text_of("out.ll").contains("DISubprogram"));
}

#[test]
fn truncated_bitcode_is_an_error() {
    let bitcode = Folder::new().planish("opt primes.ll").run().unwrap();
    let said = Folder::new().with("half.bc", &bitcode[..bitcode.len() / 2]).says("opt -S half.bc", 1);
    assert!(said.starts_with("half.bc: error: invalid bitcode"), "{said}");
}

#[test]
fn what_an_older_release_lacks_is_an_error() {
    let folder =
        Folder::new().with("new.ll", "define void @f(ptr %p) { atomicrmw usub_sat ptr %p, i32 1 seq_cst ret void }");
    expect![[r#"
        planish: error: cannot write 'out.bc': LLVM 19 has no 'atomicrmw usub_sat'; it needs LLVM 20 or later
    "#]]
    .assert_eq(&folder.says("opt new.ll --llvm-version=19 -o out.bc", 1));
    assert!(!folder.path("out.bc").exists());
}

#[test]
fn files_that_cannot_be_used_are_named() {
    let folder = Folder::new();
    let cases = ["opt -S absent.ll", "opt -S .", "opt small.ll -o absent/out.bc", "opt small.ll -o ."];
    expect![[r#"
        planish: error: cannot read 'absent.ll': No such file or directory (os error 2)
        planish: error: cannot read '.': Is a directory (os error 21)
        planish: error: cannot write 'absent/out.bc': No such file or directory (os error 2)
        planish: error: cannot write '.': Is a directory (os error 21)
    "#]]
    .assert_eq(&cases.map(|arguments| folder.says(arguments, 1)).concat());
}

#[test]
fn a_misspelt_pass_or_flag_gets_a_suggestion() {
    let folder = Folder::new();
    assert_eq!(
        folder.says("opt -S -p verfy small.ll", 1),
        "planish: error: unknown pass 'verfy'; did you mean 'verify'?\n"
    );
    assert!(folder.says("opt -S -time-pases small.ll", 2).contains("--time-passes"));
    assert!(folder.says("opt -S -instcombin small.ll", 2).contains("similar argument exists: '--instcombine'"));
}

#[test]
fn flags_with_impossible_values_are_refused() {
    let folder = Folder::new();
    for flags in
        ["-O4", "--threads=0", "--llvm-version=18", "-O2 -passes=verify", "-non-global-value-max-name-size=1", "-o"]
    {
        assert!(folder.says(&format!("opt -S small.ll {flags}"), 2).starts_with("error: "), "{flags}");
    }
}
