//! `planish cc` and `planish c++`, beside clang.

use std::fs;

use planish_testkit::{Outcome, Run, llvm, llvm_of};

use crate::Folder;
use crate::examples::example;
use crate::plugins::with_plugin;

const MAIN: &str = r#"#include <stdio.h>
#include "twice.h"
static int square(int x) { return x * x; }
int main(void) {
  printf("%d\n", twice(square(3)));
}
"#;

/// It has an empty folder `tmp` for temporary files.
fn project_in(folder: Folder) -> Folder {
    fs::create_dir(folder.path("tmp")).unwrap();
    folder
        .with("main.c", MAIN)
        .with("twice.h", "int twice(int);\n")
        .with("twice.c", "int twice(int x) { return 2 * x; }\n")
}

fn project() -> Folder {
    project_in(Folder::new())
}

/// Runs a script in which `cc` is `planish cc` and `clang` is the clang behind it, and checks that it leaves nothing behind.
fn outcome(folder: &Folder, script: &str) -> Outcome {
    let mut shell =
        folder.shell(&format!(r#"cc() {{ "$PLANISH" cc "$@"; }}; clang() {{ "$PLANISH_CLANG" "$@"; }}; {script}"#));
    let outcome = shell.env("PLANISH_CLANG", llvm("clang").get_program()).env("TMPDIR", folder.path("tmp")).outcome();
    assert_eq!(fs::read_dir(folder.path("tmp")).unwrap().count(), 0, "temporary files are left by {script}");
    outcome.unwrap()
}

#[track_caller]
fn prints(folder: &Folder, script: &str) -> String {
    let Outcome { code, stdout, stderr } = outcome(folder, script);
    assert_eq!((code, stderr.as_str()), (Some(0), ""), "{script}");
    String::from_utf8(stdout).unwrap()
}

#[test]
fn programs_are_built_at_every_level() {
    for flags in
        ["", "-O1 -g", "-O2 -fPIC", "-O3", "-Os", "-Oz", "-Og", "-O", "-O2 -save-temps", "-O2 -fno-integrated-as"]
    {
        assert_eq!(prints(&project(), &format!("cc {flags} main.c twice.c && ./a.out")), "18\n");
    }
}

#[test]
fn every_kind_of_input_links_together() {
    let folder = project().with("flags", "-O2 '-DTEXT=\"a $b\"' -o 'the program'").with("empty.S", "#define NOTHING\n");
    let script = "cc -O2 -S twice.c; cc -c twice.s; cc -c -emit-llvm main.c
        echo 'char *text = TEXT;' | cc @flags main.bc twice.o -Wa,--noexecstack empty.S -x c -; './the program'";
    assert_eq!(prints(&folder, script), "18\n");
}

#[test]
fn c_plus_plus_links_its_library_and_unwinds() {
    let source = "#include <stdexcept>\nint main() { try { throw std::logic_error(\"7\"); } \
                  catch (std::exception &e) { return *e.what() - '7'; } }";
    let script = "ln -s $PLANISH planish-c++; ./planish-c++ -O2 -c a.cpp; $PLANISH c++ a.o; ./a.out";
    assert_eq!(prints(&project().with("a.cpp", source), script), "");
}

#[test]
fn planish_optimises_and_llvm_does_not() {
    let folder = project();
    assert!(prints(&folder, "cc -O2 -S -emit-llvm main.c -o -").contains("@twice(i32 noundef 9)"));
    let unoptimised = outcome(&folder, "cc -O2 -S main.c -o - -mllvm -opt-bisect-limit=0").stdout;
    assert!(String::from_utf8(unoptimised).unwrap().contains("square:"));
    let said = outcome(&folder, "cc -O2 -c main.c -Rpass=inline -fsave-optimization-record").stderr;
    assert!(said.starts_with("main.c:5:24: remark: ") && said.ends_with(" [-Rpass=inline]\n"), "{said}");
    assert_eq!(said.lines().count(), 1);
    assert!(folder.text_of("main.opt.yaml").contains("Pass: \"inline\""));
}

#[test]
fn loop_passes_can_be_switched_off() {
    let source = "void f(int *a, int n) { for (int i = 0; i < n; i++) a[i] += 3; }
                  void g(int); void h() { for (int i = 0; i < 3; i++) g(i); }";
    let folder = project().with("loops.c", source);
    let done = |flags| {
        let ir = prints(&folder, &format!("cc -O2 -S -emit-llvm loops.c -o - {flags}"));
        (ir.contains(" x i32>"), ir.contains("@g(i32 noundef 2)"))
    };
    assert_eq!(
        ["", "-fno-vectorize -fno-slp-vectorize", "-fno-unroll-loops"].map(done),
        [(true, true), (false, true), (true, false)]
    );
}

#[test]
fn the_shortcut_gives_the_same_object_as_the_long_way() {
    let flags = "-O2 -g -c main.c -MD -MF main.d -MT main.o '-DODD=\"\\\\ $x'\\''\"'";
    let script = format!(
        "cc {flags}; mv main.o short.o; mv main.d short.d; cc -xc {flags}; cmp short.o main.o; cmp short.d main.d"
    );
    prints(&project(), &script);
}

#[test]
fn side_files_are_those_of_clang() {
    let build = "-O2 -g -gsplit-dwarf -MMD -MP -fstack-usage -MJ entry.json -c ../main.c -o out.o; ls; cat out.d";
    let run = |compiler| prints(&project(), &format!("mkdir out; cd out; {compiler} {build}"));
    assert_eq!(run("cc"), run("clang"));
}

#[test]
fn answers_diagnostics_and_exit_codes_are_those_of_clang() {
    let folder = project().with("bad.c", "int f() { return x; }").with("odd.c", "int f() { int unused; }");
    for arguments in [
        "--version",
        "-v",
        "-dumpmachine",
        "-E main.c",
        "-fsyntax-only odd.c",
        "",
        "--no-such-flag -c main.c",
        "-c absent.c",
        "-Wall -Wno-such-warning -c odd.c",
        "-Werror -c odd.c",
        "-c main.c -lm",
        "bad.c odd.c main.c",
        "-c main.c; touch bad.o; $0 -c bad.c || ls",
        "-c main.c; $0 main.o",
    ] {
        let run = |compiler| outcome(&folder, &format!("{compiler} {}", arguments.replace("$0", compiler)));
        assert_eq!(run("cc"), run("clang"), "{arguments}");
    }
}

#[test]
fn errors_of_the_back_end_have_their_place_in_the_source() {
    let source = "__attribute__((error(\"no\"))) void banned(void);\nvoid f() { banned(); }";
    let folder = project().with("banned.c", source).with("asm.c", "void f() {\n  __asm__(\"nonsense\");\n}");
    for (arguments, place) in [("-c banned.c", "banned.c:2:12: error"), ("-xc -c asm.c", "asm.c:2:11: error")] {
        let [ours, theirs] = ["cc", "clang"].map(|compiler| outcome(&folder, &format!("{compiler} -O2 {arguments}")));
        assert!(ours == theirs && ours.stderr.starts_with(place), "{}", ours.stderr);
    }
    let Outcome { code, stderr, .. } = outcome(&folder, "cc -O2 -xc -c - < banned.c");
    assert_eq!((code, stderr.as_str()), (Some(1), "error: call to 'banned' declared with 'error' attribute: no\n"));
}

#[test]
fn what_needs_a_pass_that_we_lack_goes_to_clang_with_a_line() {
    for (flag, named) in [("-fsanitize=thread", "-fsanitize=thread"), ("--coverage", "--coverage"), ("-flto", "-flto")]
    {
        let Outcome { code, stderr, .. } = outcome(
            &project(),
            &format!("clang -O2 {flag} -c main.c; mv main.o theirs.o; cc -O2 {flag} -c main.c; cmp *.o"),
        );
        let line = format!("planish: note: {named} needs a pass that planish lacks, so clang alone compiles main.c\n");
        assert_eq!((code, stderr), (Some(0), line));
    }
}

#[test]
fn sanitizers_and_hooks_follow_their_flags() {
    let source = "#include <stdlib.h>\nint main(int n, char **_) {\n  volatile char *p = malloc(4);\n  p[n + 3] = n + 0x7fffffff;\n  \
                  free((void *)p);\n}";
    let folder = project().with("faulty.c", source);
    let run = |flags| {
        outcome(&folder, &format!("cc -O2 -g {flags} faulty.c; ASAN_OPTIONS=halt_on_error=0:symbolize=0 ./a.out"))
    };
    let stopped = run("-fsanitize=address,undefined");
    assert!(stopped.stderr.starts_with("faulty.c:4:16: runtime error: signed integer overflow"), "{}", stopped.stderr);
    assert!(stopped.code == Some(1) && stopped.stderr.contains("heap-buffer-overflow"), "{}", stopped.stderr);
    let recovered = run("-fsanitize=address -fsanitize-recover=address");
    assert!(recovered.code == Some(0) && recovered.stderr.contains("heap-buffer-overflow"), "{}", recovered.stderr);

    for (flags, symbol) in [
        ("-fsanitize=address -fsanitize-address-outline-instrumentation", "__asan_store1"),
        ("-fsanitize=address -mllvm -passes=sroa", "__asan_report_store1"),
        ("-O0 -fsanitize=fuzzer-no-link", "__sanitizer_cov_8bit_counters_init"),
        ("-fsanitize-coverage=trace-pc-guard", "__sanitizer_cov_trace_pc_guard"),
        ("-finstrument-functions", "__cyg_profile_func_enter"),
        ("-pg", "mcount"),
    ] {
        assert!(prints(&folder, &format!("cc -O2 {flags} -S faulty.c -o -")).contains(symbol), "{flags}");
    }
}

#[test]
fn passes_of_ones_own_run_in_a_build() {
    let folder = project_in(with_plugin());
    let (place, expected) = ("-mllvm -passes-ep-optimizer-last=count-calls", "18\nmain: 1\n");
    let script = format!("cc -O2 -c twice.c; cc -O2 -fpass-plugin=plugin.so {place} main.c twice.o; ./a.out");
    assert_eq!(prints(&folder, &script), expected);
    let script = format!("'{}' cc -O2 {place} main.c twice.o; ./a.out", example("driver").display());
    assert_eq!(prints(&folder, &script), expected);

    for flags in ["", "-mllvm -time-passes", "-mllvm -passes=sroa,hello"] {
        let said = outcome(&folder, &format!("'{}' cc -c twice.c {flags}", example("hello").display())).stderr;
        assert_eq!(said.matches("hello, twice\n").count(), 1, "{flags}");
    }
    assert!(outcome(&folder, "cc -fpass-plugin=plugin.so -c twice.c").stderr.starts_with("planish: note: none of "));
    let said = outcome(&folder, "cc -fpass-plugin=plugin.so -fsanitize=memory -c twice.c").stderr;
    assert!(said.ends_with("and your own passes do not run\n"), "{said}");
    assert!(prints(&folder, "cc -fpass-plugin=plugin.so -E twice.c").contains("int twice"));
}

#[test]
fn make_and_ccache_work() {
    let folder = project().with("Makefile", "main: main.o twice.o\n%.o: %.c\n\t+$(CC) -O2 -c $<\n");
    let script = r#"export CCACHE_DIR=$PWD/cache CCACHE_TEMPDIR=$PWD/cache
        for round in 1 2; do rm -f *.o; make -s -j3 CC="ccache $PLANISH cc"; done; ./main
        ccache --print-stats | grep -E '^(direct|preprocessed)_cache_hit' | awk '{ hits += $2 } END { print hits }'"#;
    assert_eq!(prints(&folder, script), "18\n2\n");
}

#[test]
fn a_probe_that_drops_the_word_cc_is_still_answered() {
    assert!(prints(&project(), "$PLANISH -E twice.c").contains("int twice"));
    assert_eq!(outcome(&project(), "$PLANISH -O2 small.ll").code, Some(2));
}

#[test]
fn an_interrupted_build_leaves_no_files() {
    // Opening the pipe waits for the front end, which then waits for the source.
    let script = "mkfifo slow.c; $PLANISH cc -c slow.c 2>/dev/null & exec 3>slow.c; kill $!; wait $! || echo $?";
    assert_eq!(outcome(&project(), script).stdout, b"143\n");
}

#[test]
fn clang_is_found_or_its_lack_is_explained() {
    let folder = project();
    let with = |release| format!("PLANISH_CLANG='{}' cc -O2 -g", llvm_of(release, "clang").get_program().display());
    assert_eq!(prints(&folder, &format!("{0} -c main.c; {0} main.o twice.c; ./a.out", with(19))), "18\n");
    assert!(
        outcome(&folder, &format!("{} -c main.c", with(16))).stderr.contains("is clang 16, and planish needs 19 to 22")
    );
    assert!(outcome(&folder, "PLANISH_CLANG=absent cc -c main.c").stderr.contains("cannot run 'absent'"));
    let said = outcome(&folder, "PLANISH_CLANG= PATH=$PWD cc -c main.c").stderr;
    assert!(said.starts_with("planish: error: no clang 19 to 22 is on the PATH"), "{said}");

    let script = format!(
        "mkdir bin; ln -s $(which $PLANISH_CLANG) bin/clang; ln -s $(which {}) bin/clang-19
         PLANISH_CLANG= PATH=$PWD/bin cc -dumpversion",
        llvm_of(19, "clang").get_program().display()
    );
    assert!(prints(&folder, &script).starts_with("22."));
}
