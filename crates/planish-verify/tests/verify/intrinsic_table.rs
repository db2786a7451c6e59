//! The table of intrinsics, against LLVM's own.

use planish_ir::intrinsics::TypePattern;
use planish_ir::{Intrinsic, Module, Type};

/// Each declaration of a printed module, with its attribute group spelled out.
fn declarations(text: &str) -> Vec<String> {
    let group = |number| text.lines().find_map(|line| line.strip_prefix(&format!("attributes #{number} = ")));
    let spell_out = |line: &str| match line.rsplit_once(" #") {
        Some((head, number)) => format!("{head} {}", group(number.to_owned()).expect("the group is defined")),
        None => line.to_owned(),
    };
    text.lines().filter(|line| line.starts_with("declare ")).map(spell_out).collect()
}

/// LLVM renames a declaration that is mangled wrongly, and replaces the attributes of one whose type it accepts.
#[test]
fn llvm_leaves_every_declaration_as_it_is() {
    let mut m = Module::new();
    for &intrinsic in Intrinsic::ALL.iter().filter(|intrinsic| !intrinsic.name().starts_with("llvm.dbg.")) {
        let sample = |pattern| match pattern {
            TypePattern::AnyFloat => Type::FLOAT,
            TypePattern::AnyPtr => Type::PTR,
            TypePattern::AnyVector => m.vector_type(Type::I32, 840, false),
            TypePattern::AnyPtrsLike(_) => m.vector_type(Type::PTR, 840, false),
            _ => Type::I64,
        };
        let slots = intrinsic.info().patterns().filter(|pattern| pattern.opens_slot());
        m.intrinsic(intrinsic, &Vec::from_iter(slots.map(sample)));
    }
    m.settle_requests();
    assert!(planish_verify::verify_module(&m).is_clean());
    let text = planish_text::module_to_string(&m);
    let (ours, theirs) = (declarations(&text), declarations(&planish_testkit::canonical(&text).unwrap()));
    let changed: Vec<_> = ours.iter().filter(|line| !theirs.contains(line)).collect();
    assert!(ours.len() > 500 && changed.is_empty(), "{changed:#?}");
}
