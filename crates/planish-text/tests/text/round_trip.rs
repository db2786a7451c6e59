//! What is written means what was read.

use planish_compat::Dialect;
use planish_ir::{MdKind, Module};
use planish_testkit::{Run, canonical, llvm};
use planish_text::{SourceMap, WriteOptions, function_to_string, instruction_to_string, metadata_to_string, read};

use crate::{SAMPLES, reprinted, reprinted_with};

#[test]
fn llvm_sees_no_change() {
    for sample in SAMPLES {
        assert_eq!(canonical(reprinted(sample)).unwrap(), canonical(sample).unwrap());
    }
}

#[test]
fn written_text_is_a_fixed_point() {
    for text in SAMPLES.map(reprinted) {
        assert_eq!(reprinted(&text), text);
    }
}

#[test]
fn the_layout_is_that_of_llvm() {
    let code = |text: &str| -> Vec<_> {
        let lines = text.lines().filter(|line| !line.starts_with("; ModuleID") && !line.starts_with("source_filename"));
        lines.map(|line| line.split("; preds").next().unwrap().to_owned()).collect()
    };
    for sample in &SAMPLES[..2] {
        let theirs = llvm("opt").arg("-S").input(sample).run_text().unwrap();
        assert_eq!(code(&reprinted(&theirs)), code(&theirs));
    }
}

#[test]
fn windows_line_ends_and_a_byte_order_mark_change_nothing() {
    for sample in SAMPLES.into_iter().chain(["@two_lines = global [3 x i8] c\"a\nb\" ; a comment\n@next = global i8 0"])
    {
        assert_eq!(reprinted(format!("\u{feff}{}", sample.replace('\n', "\r\n"))), reprinted(sample));
    }
}

#[test]
fn line_breaks_mean_nothing() {
    for sample in SAMPLES {
        assert_eq!(reprinted(sample.replace('\n', " ")), reprinted(sample));
        assert_eq!(reprinted(sample.replace(", !", " /* } \" */ , ; { \" define\n!")), reprinted(sample));
    }
}

#[test]
fn equal_tuples_are_one_node() {
    let source = "define void @f() { ret void, !a !0, !b !2, !c !{!{i8 1}}, !d !4 }
        !0 = !{!1}  !1 = !{i8 1}  !2 = !{!3}  !3 = !{i8 1}  !4 = distinct !{!1}";
    let m = read(source.as_bytes()).unwrap();
    let body = m.body(m.globals()[0]).unwrap();
    let node = |kind| body.attached(&m, body.all_insts().next().unwrap(), m.md_kind(kind)).unwrap();
    assert_eq!((node("b"), node("c")), (node("a"), node("a")));
    assert_ne!(node("d"), node("a"));
}

#[test]
fn long_names_stay_distinct_and_within_the_limit() {
    let stem = "n".repeat(2000);
    let source = format!("define i8 @{stem}(i8 %{stem}a, i8 %{stem}b) {{ %s = sub i8 %{stem}a, %{stem}b ret i8 %s }}");
    let text = reprinted_with(&source, &WriteOptions { max_name_size: 6, ..Default::default() });
    assert!(text.contains(&format!("@{stem}(i8 %nnnn.1, i8 %nnnn.2) {{\n  %s = sub i8 %nnnn.1, %nnnn.2\n")), "{text}");
    planish_testkit::verify(reprinted(&source)).unwrap();
}

#[test]
fn an_older_dialect_has_its_own_spellings() {
    let options = WriteOptions { dialect: Dialect::new(19).unwrap(), ..Default::default() };
    assert!(reprinted_with("declare void @f(ptr captures(none))", &options).contains("(ptr nocapture)"));
    let text = reprinted_with(SAMPLES[2], &options);
    assert!(text.contains("isImplicitCode: true)") && !text.contains("keyInstructions"), "{text}");
}

#[test]
fn parts_of_a_module_can_be_shown_and_found() {
    let source =
        "@v = global i8 0\ndefine i8 @f(i8) {\n  %2 = load i8, ptr @v, !range !7\n  ret i8 %2\n}\n!7 = !{i8 0, i8 2}";
    let m: Module = read(source.as_bytes()).unwrap();
    let (function, map) = (m.globals()[1], SourceMap::new(source.as_bytes()).unwrap());
    let body = m.body(function).unwrap();
    let load = body.all_insts().next().unwrap();
    let range = body.attached(&m, load, MdKind::RANGE).unwrap();
    assert_eq!(instruction_to_string(&m, function, body, load), "%2 = load i8, ptr @v, align 1");
    assert_eq!(function_to_string(&m, function, None), "declare i8 @f(i8)\n");
    assert_eq!(metadata_to_string(&m, range), "!{i8 0, i8 2}");
    assert_eq!(map.global(function), source.find("define"));
    assert_eq!(map.instruction(function, load), source.find("%2 ="));
    assert_eq!(map.node(range), source.find("!7 ="));
}

#[test]
fn a_record_never_comes_to_name_a_deleted_global() {
    let source = "@gone = internal global i8 0
        define void @f(i64 %i) {
          %replaced = freeze ptr @gone
          %erased = getelementptr i8, ptr @gone, i64 %i
          #dbg_value(ptr %replaced, !0, !DIExpression(), !2)
          #dbg_value(ptr %erased, !1, !DIExpression(), !2)
          ret void
        }
        !0 = !DILocalVariable(name: \"a\", scope: !3)  !1 = !DILocalVariable(name: \"b\", scope: !3)
        !2 = !DILocation(scope: !3)  !3 = distinct !DISubprogram()";
    let mut m = planish_text::read(source.as_bytes()).unwrap();
    let [gone, f] = ["gone", "f"].map(|name| m.global_named(name).unwrap());
    let body = m.body_mut(f).unwrap();
    let insts = Vec::from_iter(body.all_insts());
    body.replace(insts[0], gone.into());
    body.erase(insts[1]);
    m.delete_globals([gone]);

    let unsettled = planish_text::module_to_string(&m);
    m.with_bodies(|m, bodies| bodies[0].1.settle_records(m));
    for text in [unsettled, planish_text::module_to_string(&m)] {
        assert_eq!(text.matches("#dbg_value(ptr poison, ").count(), 2, "{text}");
    }
}
