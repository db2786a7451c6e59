//! Input that is deep, or large enough to be split among threads.

use planish_ir::MAX_NESTING;
use planish_text::read;

use crate::reprinted;

/// An unoptimised build has large frames, and needs more than a thread's default stack to reach the nesting limit.
fn pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(16 << 20).build().unwrap()
}

fn on_threads(count: usize, source: &str) -> String {
    pool(count).install(|| reprinted(source))
}

/// A type, a constant expression and a node, each nested to `depth`.
fn nests(depth: usize) -> [String; 3] {
    let nest = |open: &str, core: &str, close: &str| open.repeat(depth - 1) + core + &close.repeat(depth - 1);
    [
        format!("@v = external global {}", nest("[1 x ", "{}", "]")),
        format!("@v = global i64 {}", nest("add (i64 ", "ptrtoint (ptr @v to i64)", ", i64 1)")),
        format!("!n = !{{!0}}  !0 = !{{{}}}", nest("!{", "!{}", "}")),
    ]
}

#[test]
fn nesting_is_allowed_up_to_the_limit() {
    for source in nests(MAX_NESTING) {
        let text = on_threads(1, &source);
        assert_eq!(on_threads(1, &text), text);
    }
}

#[test]
fn deeper_nesting_is_refused() {
    let aliases: String = (0..1000).map(|level| format!("%t{} = type [1 x %t{level}]\n", level + 1)).collect();
    for source in nests(MAX_NESTING + 1).into_iter().chain(nests(100_000)).chain([format!("%t0 = type i8\n{aliases}")])
    {
        let error = pool(1).install(|| read(source.as_bytes())).unwrap_err();
        assert_eq!(error.message(), "this is nested more than 512 levels deep");
    }
}

#[test]
fn a_type_cannot_double_in_length_with_each_line() {
    let doubling = |level: usize| format!("%t{} = type [1 x {{ %t{level}, %t{level} }}]\n", level + 1);
    let source = format!("%t0 = type i8\n{}", (0..100).map(doubling).collect::<String>());
    assert_eq!(read(source.as_bytes()).unwrap_err().message(), "written out, this type is longer than 1048576 bytes");
}

#[test]
fn chains_of_structs_and_nodes_have_no_limit() {
    const LENGTH: usize = 50_000;
    let link = |at: usize| format!("%s{at} = type {{ %s{next} }}  !{at} = !{{!{next}}}\n", next = at + 1);
    let links: String = (0..LENGTH).map(link).collect();
    let text = reprinted(format!("{links} %s{LENGTH} = type {{}}  !{LENGTH} = !{{}}  @v = external global %s0, !a !0"));
    assert_eq!(text.lines().filter(|line| line.starts_with(['%', '!'])).count(), 2 * (LENGTH + 1));
}

#[test]
fn a_thread_may_start_inside_a_comment_or_a_string() {
    let decoys = "\ndefine void @decoy() {\n!0 = !{ ; (\n".repeat(20_000);
    let source = format!("@a = global i8 1 /* {decoys} */ module asm \"{decoys}\"\ndefine void @f() {{ ret void }}");
    let text = on_threads(1, &source);
    assert!(
        on_threads(5, &source) == text && text.ends_with("@a = global i8 1\n\ndefine void @f() {\n  ret void\n}\n")
    );
}

#[test]
fn the_text_is_the_same_at_any_thread_count() {
    let function = |at: usize| {
        format!(
            "%s{at} = type {{ i{bits} }}
             define ptr @f{at}() \"n\"=\"{at}\" {{
               %slot = alloca %s{at}, !kind{bits} !{at}, !other !{{i64 {at}}}
               call void @llvm.donothing() \"site\"=\"{bits}\"
               br label %end
             end:
               ret ptr blockaddress(@f{previous}, %end)
             }}
             !{at} = !{{!\"text {at}\", !{{i32 {bits}}}}}\n",
            bits = at % 61 + 1,
            previous = at / 2,
        )
    };
    let source: String = (0..5000).map(function).collect();
    let text = on_threads(1, &source);
    assert!(on_threads(7, &source) == text);
    assert_eq!(planish_testkit::canonical(text).unwrap(), planish_testkit::canonical(&source).unwrap());
}
