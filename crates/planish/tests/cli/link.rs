//! `planish link`. The rules of linking have their own tests, in `planish-link`.

use planish_testkit::{Run, interpret, llvm};

use crate::Folder;

const MAIN: &str = "declare i32 @answer()\ndefine i32 @main() { %a = call i32 @answer() ret i32 %a }";
const LIBRARY: &str = "define i32 @answer() { ret i32 42 }\ndefine void @spare() { ret void }";

fn folder() -> Folder {
    Folder::new().with("main.ll", MAIN).with("library.bc", llvm("llvm-as").input(LIBRARY).run().unwrap())
}

#[test]
fn text_and_bitcode_link_into_a_program_that_runs() {
    let linked = folder().planish("link main.ll library.bc").run().unwrap();
    assert_eq!(interpret(linked).unwrap().unwrap().code, Some(42));
}

#[test]
fn a_library_can_give_only_what_is_needed_and_hide_it() {
    let linked = folder().prints("link -S -only-needed --internalize main.ll library.bc");
    assert!(linked.contains("define internal i32 @answer") && linked.contains("define i32 @main"), "{linked}");
    assert!(!linked.contains("spare"), "{linked}");
}

#[test]
fn a_clash_names_both_files() {
    let folder = folder().with("again.ll", LIBRARY);
    let said = folder.says("link library.bc again.ll -o all.bc", 1);
    assert_eq!(said, "again.ll: error: symbol 'answer' is multiply defined: library.bc defines it too\n");
    assert!(!folder.path("all.bc").exists());
}

#[test]
fn another_target_gets_a_warning() {
    let said = Folder::new().with("arm.ll", "target triple = \"aarch64\"").says("link primes.ll arm.ll -o all.bc", 0);
    assert!(said.starts_with("arm.ll: warning: its target triple is 'aarch64'"), "{said}");
}
