//! Linking, with `llvm-link` as the judge.

use std::fs;

use anyhow::Result;
use planish_link::{Linker, Options};
use planish_testkit::{Run, canonical, llvm};

const PLAIN: Options = Options { only_needed: false, internalize: false };

fn link(options: Options, inputs: &[&str]) -> Result<(String, Vec<String>)> {
    let (mut linker, mut warnings) = (Linker::new(options), Vec::new());
    for (number, input) in inputs.iter().enumerate() {
        warnings.extend(linker.add(&format!("{number}.ll"), planish_text::read(input.as_bytes())?)?);
    }
    Ok((planish_text::module_to_string(&linker.finish()), warnings))
}

/// The definitions and other items, in no order and without the numbers that depend on the order.
fn items(module: impl AsRef<[u8]>) -> Result<Vec<String>> {
    let (mut text, mut is_in_number) = (String::new(), false);
    // LLVM makes a module flag distinct in order to append to it.
    let printed = canonical(module)?.replace("distinct !{i", "!{i");
    for character in printed.replace("\n  ", " ").replace("\n}", "}").chars() {
        is_in_number = character.is_ascii_digit() && (is_in_number || text.ends_with(['!', '#', '.', '@']));
        text.extend((!is_in_number).then_some(character));
    }
    let mut items: Vec<String> = text.lines().filter(|line| !line.is_empty()).map(str::to_owned).collect();
    items.sort();
    Ok(items)
}

fn links_as_llvm_does(options: Options, inputs: &[&str]) -> Result<()> {
    let (scratch, mut judge) = (tempfile::tempdir()?, llvm("llvm-link"));
    judge.args(options.only_needed.then_some("--only-needed")).args(options.internalize.then_some("--internalize"));
    for (number, input) in inputs.iter().enumerate() {
        let path = scratch.path().join(format!("{number}.ll"));
        fs::write(&path, input)?;
        judge.arg(path);
    }
    let (ours, theirs) = (items(link(options, inputs)?.0)?, items(judge.run()?)?);
    let only_in =
        |one: &[String], other: &[String]| Vec::from_iter(one.iter().filter(|&item| !other.contains(item)).cloned());
    assert!(ours == theirs, "only ours: {:#?}\nonly LLVM's: {:#?}", only_in(&ours, &theirs), only_in(&theirs, &ours));
    Ok(())
}

#[test]
fn every_pair_of_linkages_resolves() -> Result<()> {
    let linkages = [
        "",
        "available_externally",
        "linkonce",
        "linkonce_odr",
        "weak",
        "weak_odr",
        "internal",
        "common",
        "extern_weak",
        "external",
    ];
    let pairs =
        linkages.iter().flat_map(|first| linkages.map(|second| [*first, second])).filter(|pair| *pair != ["", ""]);
    let mut inputs = [String::new(), String::new()];
    for (number, pair) in pairs.enumerate() {
        for (side, linkage) in pair.into_iter().enumerate() {
            let value = if linkage.starts_with("extern") { "" } else { "zeroinitializer" };
            inputs[side] += &format!("@v{number} = {linkage} global [{} x i8] {value}\n", side + 1);
            inputs[side] += &format!("@user{side}_{number} = global ptr @v{number}\n");
        }
    }
    links_as_llvm_does(PLAIN, &[&inputs[0], &inputs[1]])?;
    links_as_llvm_does(PLAIN, &[&inputs[1], &inputs[0]])
}

#[test]
fn promises_are_weakened_and_address_spaces_cast() -> Result<()> {
    let first = "@hidden = external hidden global i8\n@named = unnamed_addr constant i8 1\n@common = common global i8 0, align 16
                 @written = external constant i8\n@near = external addrspace(1) global i8\n@far = addrspace(2) global i8 0
                 @users = global { ptr, ptr, ptr addrspace(1) } { ptr @hidden, ptr @written, ptr addrspace(1) @near }";
    let second = "@hidden = global i8 2\n@named = external local_unnamed_addr constant i8\n@common = common global i32 0, align 4
                  @written = external global i8\n@near = global i8 3\n@far = external global i8\n@user = global ptr @far";
    links_as_llvm_does(PLAIN, &[first, second])
}

#[test]
fn comdats_go_whole_and_take_their_constructors_along() -> Result<()> {
    let module = |number: u32| {
        format!(
            "$guarded = comdat any\n$table = comdat largest
             @guarded = linkonce_odr global i32 {number}, comdat\n@guard = linkonce_odr global i8 {number}, comdat($guarded)
             @guard_alias = linkonce_odr alias i8, ptr @guard
             @table = global [{number} x i8] zeroinitializer, comdat
             @llvm.global_ctors = appending global [2 x {{ i32, ptr, ptr }}] [
               {{ i32, ptr, ptr }} {{ i32 1, ptr @init, ptr @guarded }}, {{ i32, ptr, ptr }} {{ i32 2, ptr @own{number}, ptr null }}]
             define internal void @init() comdat($guarded) {{ store i32 {number}, ptr @guarded\n ret void }}
             define void @own{number}() {{ call void @inline()\n ret void }}
             define linkonce_odr void @inline() {{ store i8 {number}, ptr @table\n ret void }}
             define linkonce_odr void @unused() {{ ret void }}"
        )
    };
    links_as_llvm_does(PLAIN, &[&module(2), &module(3), &module(1)])
}

#[test]
fn an_alias_keeps_its_own_target() -> Result<()> {
    let second = "@alias = alias i32 (), ptr @main\ndefine weak i32 @main() { ret i32 0 }";
    let (linked, _) =
        link(PLAIN, &["declare i32 @alias()\ndefine i32 @main() { %r = call i32 @alias()\n ret i32 %r }", second])?;
    assert!(linked.contains("@alias = alias i32 (), ptr @0"), "{linked}");
    llvm("lli").input(linked).run().map(drop)
}

#[test]
fn types_and_metadata_are_shared() -> Result<()> {
    let module = |name: &str, fields: &str| {
        format!(
            "%inner = type {{ i8, i32 }}\n%outer = type {{ [2 x %inner], {fields} }}
             module asm \"# {name}\"
             define void @{name}(ptr byval(%outer) %p) gc \"shadow-stack\" {{
               %copy = alloca %outer
               %field = getelementptr %outer, ptr %p, i32 0, i32 0, i32 1, i32 1
               store atomic i32 1, ptr %field syncscope(\"{name}\") release, align 4, !tbaa !0, !{name} !3, !cycle !4
               call void asm \"nop\", \"\"() [ \"{name}\"(i128 170141183460469231731687303715884105727) ]
               ret void
             }}
             !llvm.ident = !{{!2}}
             !0 = !{{!1, !1, i64 0}}\n!1 = !{{!\"int\", !2, i64 0}}\n!2 = !{{!\"root\"}}
             !3 = distinct !{{!3, ptr @{name}}}\n!4 = !{{!5}}\n!5 = !{{!4, !\"{name}\"}}"
        )
    };
    let inputs = [&*module("first", "i8"), &module("second", "i8"), &module("third", "i64")];
    assert_eq!(link(PLAIN, &inputs)?.0.matches("!\"int\"").count(), 1);
    links_as_llvm_does(PLAIN, &inputs)
}

#[test]
fn only_what_is_needed_is_taken_and_made_internal() -> Result<()> {
    let user = "declare void @needed()\ndefine void @main() { call void @needed()\n ret void }";
    let library = "$helper = comdat any\n@kept = global i8 0\n@llvm.used = appending global [1 x ptr] [ptr @kept]
                   define hidden void @needed() { call void @helper()\n ret void }
                   define weak_odr void @helper() comdat { call void @main()\n ret void }
                   declare void @main()\ndefine void @spare() { ret void }";
    for (only_needed, internalize) in [(true, false), (false, true), (true, true)] {
        links_as_llvm_does(Options { only_needed, internalize }, &[user, library])?;
    }
    Ok(())
}

fn with_flags(flags: &[(u32, &str, &str)]) -> String {
    let node = |(index, (rule, key, value))| format!("!{index} = !{{i32 {rule}, !\"{key}\", {value}}}\n");
    let list: Vec<String> = (0..flags.len()).map(|index| format!("!{index}")).collect();
    flags.iter().copied().enumerate().map(node).collect::<String>()
        + &format!("!llvm.module.flags = !{{{}}}", list.join(", "))
}

#[test]
fn module_flags_merge_by_their_rules() -> Result<()> {
    let first = with_flags(&[
        (1, "same", "i32 1"),
        (2, "warn", "i32 1"),
        (1, "over", "i32 1"),
        (6, "set", "!{i8 1}"),
        (7, "max", "i32 1"),
        (8, "min", "i32 3"),
        (8, "alone", "i32 1"),
    ]);
    let second = with_flags(&[
        (1, "same", "i32 1"),
        (2, "warn", "i32 2"),
        (4, "over", "i32 2"),
        (6, "set", "!{i8 1, i8 2}"),
        (7, "max", "i32 5"),
        (8, "min", "i32 2"),
        (3, "need", "!{!\"same\", i32 1}"),
    ]);
    assert_eq!(
        link(PLAIN, &[&first, &second])?.1,
        ["its module flag 'warn' has another value than that of an earlier input"]
    );
    links_as_llvm_does(PLAIN, &[&first, &second])
}

#[test]
fn conflicts_name_their_cause() {
    let flag = |rule, value| with_flags(&[(rule, "key", value)]);
    let member = |kind, ty| format!("$c = comdat {kind}\n@c = global {ty} 1, comdat");
    let array = |ty| format!("@a = appending global [1 x {ty}] [{ty} 1]");
    for (first, second, complaint) in [
        ("@x = global i8 0".into(), "@x = global i8 1".into(), "symbol 'x' is multiply defined: 0.ll defines it too"),
        (
            member("any", "i8"),
            member("samesize", "i8"),
            "cannot link the comdats named 'c': their selection kinds differ",
        ),
        (member("samesize", "i8"), member("samesize", "i16"), "cannot link the comdats named 'c': their sizes differ"),
        (array("i8"), array("i16"), "cannot append to 'a': the two globals differ in element type"),
        (flag(1, "i32 1"), flag(1, "i32 2"), "cannot link the module flag 'key': the values conflict"),
        (flag(1, "i32 1"), flag(7, "i32 1"), "cannot link the module flag 'key': the rules for merging it conflict"),
    ] {
        assert_eq!(link(PLAIN, &[&first, &second]).unwrap_err().to_string(), complaint);
    }
}

#[test]
fn a_linked_node_that_an_older_release_lacks_is_refused() -> Result<()> {
    let input = "!types = !{!0}\n!0 = !DIFixedPointType(size: 32, encoding: DW_ATE_signed_fixed, kind: Binary)";
    let mut linker = Linker::new(PLAIN);
    linker.add("0.ll", planish_text::read(input.as_bytes())?)?;
    let error = planish_compat::downgrade(&mut linker.finish(), planish_compat::Dialect::OLDEST).unwrap_err();
    assert_eq!(error.to_string(), "LLVM 19 has no '!DIFixedPointType'; it needs LLVM 21 or later");
    Ok(())
}
