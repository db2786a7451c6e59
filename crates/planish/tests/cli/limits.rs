//! The limits of `docs/unsupported.md`, each tried from both sides under a cap on memory and processor time.

use planish_testkit::{Outcome, Run};

use crate::Folder;

fn capped(arguments: &str, module: &str) -> Outcome {
    let script = format!("ulimit -v 1000000 -t 30; $PLANISH {arguments} --threads=1 in.ll -o out");
    Folder::new().with("in.ll", module).shell(&script).outcome().unwrap()
}

/// `run` must succeed with `most`, and beyond it be refused with a message that holds `complaint`.
#[track_caller]
fn holds(most: usize, far_beyond: usize, complaint: &str, run: impl Fn(usize) -> Outcome) {
    let within = run(most);
    assert_eq!((within.code, within.stderr.as_str()), (Some(0), ""));
    for size in [most + 1, far_beyond] {
        let Outcome { code, stderr, .. } = run(size);
        assert!(code == Some(1) && stderr.contains(complaint), "at {size}: {code:?} {stderr}");
    }
}

fn nest(depth: usize, open: &str, core: &str, close: &str) -> String {
    open.repeat(depth - 1) + core + &close.repeat(depth - 1)
}

#[test]
fn nesting() {
    let modules: [fn(usize) -> String; 3] = [
        |depth| format!("@v = global {} zeroinitializer", nest(depth, "[1 x ", "{}", "]")),
        |depth| format!("@v = global i64 {}", nest(depth, "add (i64 ", "ptrtoint (ptr @v to i64)", ", i64 1)")),
        |depth| format!("!n = !{{!0}}  !0 = !{{{}}}", nest(depth, "!{", "!{}", "}")),
    ];
    for module in modules {
        holds(512, 200_000, "more than 512 levels", |depth| capped("opt -O2", &module(depth)));
    }
}

#[test]
fn a_type_written_out() {
    holds(14, 100, "longer than 1048576 bytes", |count| {
        let doubling = |level: usize| format!("%t{} = type [1 x {{ %t{level}, %t{level} }}]\n", level + 1);
        capped("opt -O2", &format!("%t0 = type i8\n{}", String::from_iter((0..count).map(doubling))))
    });
}

#[test]
fn the_width_of_an_integer() {
    holds(1 << 23, 1 << 40, "8388608", |bits| {
        capped("opt -O2", &format!("define i{bits} @f(i{bits} %x) {{ %y = add i{bits} %x, 1  ret i{bits} %y }}"))
    });
}

#[test]
fn the_size_of_a_pipeline() {
    holds(100_000, 1 << 60, "100,000 passes", |count| capped(&format!("opt '-passes=repeat<{count}>(dce)'"), ""));
    holds(64, 10_000, "64 deep", |depth| {
        capped(&format!("opt '-passes={}'", nest(depth + 1, "module(", "globaldce", ")")), "")
    });
}

fn compiled(module: String) -> Outcome {
    capped("llc -mtriple=nvptx64", &module)
}

#[test]
fn values_on_a_gpu() {
    let copy = |ty: String| compiled(format!("define void @f(ptr %p) {{ %v = load volatile {ty}, ptr %p  ret void }}"));
    holds(8192, 1 << 23, "is not supported", |bits| copy(format!("i{bits}")));
    holds(1 << 16, 1 << 40, "over 65536 elements", |count| copy(format!("[{count} x i32]")));
}

#[test]
fn memory_on_a_gpu() {
    let call = |bytes| format!("call void @g(ptr byval([{bytes} x i8]) align 16 %p)");
    holds(1 << 20, 1 << 31, "over 1048576 bytes", |bytes| {
        let parameter = format!("ptr byval([{bytes} x i8]) align 16");
        compiled(format!("declare void @g({parameter})  define void @f(ptr %p) {{ {} ret void }}", call(bytes)))
    });
    let gap = "[1099511627776 x i8]";
    let huge = compiled(format!("@v = global {{ {gap}, i8 }} {{ {gap} zeroinitializer, i8 1 }}"));
    assert!(huge.code == Some(1) && huge.stderr.contains("over 1073741824 bytes"), "{}", huge.stderr);
}
