//! Inputs, formats and the flags that change what is written.

use planish_testkit::{Run, canonical, emit_ir, interpret, llvm, verify};

use crate::{EXAMPLE, Folder, SMALL};

#[test]
fn the_example_runs_after_every_level() {
    let folder = Folder::new();
    for level in ["-O0", "-O1", "-O2", "-O3", "-Os", "-Oz"] {
        let optimised = folder.prints(&format!("opt {level} -S primes.ll"));
        assert_eq!(interpret(optimised).unwrap().unwrap().stdout, b"1229 primes, the largest is 9973\n", "{level}");
    }
}

#[test]
fn standard_input_and_output_are_the_defaults() {
    let folder = Folder::new();
    for arguments in ["opt -S", "opt -S -", "opt - -S -o -", "opt --S -o=-"] {
        assert_eq!(folder.planish(arguments).input(SMALL).run_text().unwrap(), SMALL, "{arguments}");
    }
}

#[test]
fn the_output_is_bitcode_unless_text_is_asked_for() {
    let bitcode = Folder::new().planish("opt primes.ll").run().unwrap();
    assert!(bitcode.starts_with(b"BC"));
    assert_eq!(canonical(bitcode).unwrap(), canonical(EXAMPLE).unwrap());
}

#[test]
fn the_contents_decide_the_format_of_the_input() {
    let folder = Folder::new().with("bitcode.ll", llvm("llvm-as").input(SMALL).run().unwrap()).with("text.bc", SMALL);
    assert_eq!([folder.prints("opt -S bitcode.ll"), folder.prints("opt -S text.bc")], [SMALL; 2]);
}

#[test]
fn text_saved_on_windows_reads_the_same() {
    let folder = Folder::new().with("windows.ll", format!("\u{feff}{}", EXAMPLE.replace('\n', "\r\n")));
    assert_eq!(folder.prints("opt -S windows.ll"), folder.prints("opt -S primes.ll"));
}

#[test]
fn a_module_with_no_source_name_takes_that_of_its_file() {
    assert_eq!(Folder::new().with("empty.ll", "").prints("opt -S empty.ll"), "source_filename = \"empty.ll\"\n");
}

#[test]
fn a_triple_brings_its_data_layout() {
    let text = "target triple = \"aarch64-unknown-linux-gnu\"";
    let written = Folder::new().with("arm.ll", text).prints("opt -S arm.ll");
    let layout = canonical(text).unwrap().lines().find(|line| line.contains("datalayout")).unwrap().to_owned();
    assert!(written.contains(&layout), "{written}");
}

#[test]
fn every_spelling_of_a_pipeline_means_the_same() {
    let folder = Folder::new();
    let expected = folder.prints("opt -O2 -S primes.ll");
    let spelled_out = format!("-passes={}", folder.prints("opt -O2 -print-pipeline-passes"));
    for flags in ["--O2", "-O0 -O2", "-passes=default<O2>", "--passes default<O2>", "-p default<O2>", &spelled_out] {
        assert_eq!(folder.prints(&format!("opt {flags} -S primes.ll")), expected, "{flags}");
    }
}

#[test]
fn every_listed_pass_runs_on_its_own() {
    let folder = Folder::new();
    let listing = folder.prints("opt -print-passes");
    assert!(listing.lines().any(|name| name == "verify"), "{listing}");
    // These two need a runtime, and the tests of instrumentation link it.
    let names = listing.lines().filter(|name| !["asan", "sancov-module"].contains(name));
    for name in names.filter(|name| folder.planish(&format!("opt -p {name} -S small.ll")).run().is_ok()) {
        let optimised = folder
            .planish(&format!("opt -passes={name} -internalize-public-api-list=main -verify-each -S primes.ll"))
            .run()
            .unwrap();
        assert_eq!(interpret(optimised).unwrap().unwrap().stdout, b"1229 primes, the largest is 9973\n", "{name}");
    }
}

#[test]
fn timings_have_rows_for_reading_verifying_and_writing() {
    let report = Folder::new().says("opt -passes=verify,verify -time-passes --threads=3 small.ll -o small.bc", 0);
    for row in ["1  (read)", "1  (verify input)", "2  verify", "1  (verify output)", "1  (write)", "--threads=3"] {
        assert!(report.lines().any(|line| line.ends_with(row)), "no `{row}` in:\n{report}");
    }
}

#[test]
fn value_names_can_be_discarded() {
    let written = Folder::new().prints("opt -S -discard-value-names small.ll");
    assert!(written.ends_with("define i32 @next(i32 %0) {\n  %2 = add i32 %0, 1\n  ret i32 %2\n}\n"), "{written}");
}

#[test]
fn long_local_names_are_cut_and_stay_distinct() {
    let long = "n".repeat(2000);
    let text = format!(
        "define i8 @{long}(i8 %{long}a, i8 %{long}b) {{ %{long}c = sub i8 %{long}a, %{long}b ret i8 %{long}c }}"
    );
    let folder = Folder::new().with("long.ll", text);
    for (flags, limit) in [("-S", 1024), ("", 1024), ("-S -non-global-value-max-name-size=20", 20)] {
        let written = canonical(folder.planish(&format!("opt {flags} long.ll")).run().unwrap()).unwrap();
        let name_in = |rest: &str| rest.split(|letter: char| " ,)\n".contains(letter)).next().unwrap().to_owned();
        let names: std::collections::BTreeSet<_> = written.split('%').skip(1).map(name_in).collect();
        assert!(names.len() == 3 && names.iter().all(|name| name.len() <= limit), "{flags}: {names:?}");
        assert!(written.contains(&format!("@{long}(")));
    }
}

#[test]
fn debug_info_can_be_stripped() {
    let folder = Folder::new().with("one.c", "int one(int unused) { return 1; }");
    emit_ir(&folder.path("one.c"), &folder.path("one.bc")).arg("-g").run().unwrap();
    assert!(folder.prints("opt -S one.bc").contains("DILocalVariable"));
    let stripped = folder.prints("opt -S -strip-debug one.bc");
    verify(&stripped).unwrap();
    assert!(!stripped.contains("!DI") && !stripped.contains("dbg"), "{stripped}");
}

#[test]
fn the_dialect_follows_the_input_unless_one_is_chosen() {
    let made_by = |release| {
        format!("declare void @f(ptr nocapture)\n!llvm.ident = !{{!0}}\n!0 = !{{!\"clang version {release}.0.0\"}}")
    };
    let folder = Folder::new().with("16.ll", made_by(16)).with("19.ll", made_by(19)).with("22.ll", made_by(22));
    assert!(folder.prints("opt -S 19.ll").contains("(ptr nocapture)"));
    assert!(folder.prints("opt -S 22.ll").contains("(ptr captures(none))"));
    assert!(folder.prints("opt -S 22.ll --llvm-version=20").contains("(ptr nocapture)"));
    assert!(folder.prints("opt -S 16.ll --llvm-version=22").contains("(ptr captures(none))"));
    let note = folder.says("opt 16.ll -o 16.bc", 0);
    assert_eq!(note, "planish: note: the input is from LLVM 16; the output needs LLVM 19 or later\n");
}

#[test]
fn the_pipelines_that_llvm_prints_can_be_pasted() {
    let folder = Folder::new().with("saxpy.ll", include_str!("../../../../examples/saxpy.ll"));
    let run_pasted = |pipeline: &str, input| {
        let flags = [&format!("-passes={pipeline}"), "-print-pipeline-passes", "-disable-output"];
        let text = llvm("opt").args(flags).arg(folder.path(input)).run_text().unwrap();
        folder.planish(&format!("opt -passes={text} {input}")).run().unwrap()
    };
    for kind in ["default", "lto-pre-link", "lto", "thinlto-pre-link", "thinlto"] {
        for pipeline in ["O0", "O1", "O2", "O3", "Os", "Oz"].map(|level| format!("{kind}<{level}>")) {
            let printed = interpret(run_pasted(&pipeline, "primes.ll")).unwrap().unwrap().stdout;
            assert_eq!(printed, b"1229 primes, the largest is 9973\n", "{pipeline}");
        }
        verify(run_pasted(&format!("{kind}<O3>"), "saxpy.ll")).unwrap();
    }
}
