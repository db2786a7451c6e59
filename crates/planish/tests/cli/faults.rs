//! Whatever goes wrong around planish, it ends with the right status, names the cause, and leaves no file behind.

use std::fs;

use planish_testkit::{Outcome, Run, llvm};

use crate::Folder;

/// Each way to have a file written, up to its name.
const WRITERS: [&str; 9] = [
    "opt -O2 primes.ll -o ",
    "opt -S primes.ll -o ",
    "link primes.ll small.ll -o ",
    "llc -mtriple=nvptx64 primes.ll -o ",
    "opt -O2 primes.ll -disable-output -report=",
    "opt -O2 primes.ll -disable-output -pass-remarks-output=",
    "opt -O2 primes.ll -disable-output -time-trace -time-trace-file=",
    "llc -mtriple=nvptx64 primes.ll -disable-output -report=",
    "cc -O2 -S -emit-llvm primes.c -o ",
];

const READERS: [&str; 3] = ["opt -S", "link -S small.ll", "llc"];

/// It has a file `out/old`, and a folder `tmp` for temporary files.
fn workplace() -> Folder {
    let folder = Folder::new().with("primes.c", include_str!("../../../../examples/primes.c"));
    ["out", "tmp"].iter().try_for_each(|name| fs::create_dir(folder.path(name))).unwrap();
    folder.with("out/old", "old")
}

/// Runs a script, and checks that `out` and `tmp` are as they were.
#[track_caller]
fn leaves_nothing(folder: &Folder, script: &str) -> Outcome {
    let mut shell = folder.shell(script);
    shell.env("PLANISH_CLANG", llvm("clang").get_program()).env("TMPDIR", folder.path("tmp"));
    // Clang answers a full disk with a backtrace, for which it would make files of its own.
    let outcome = shell.env("LLVM_DISABLE_SYMBOLIZATION", "1").outcome().unwrap();
    assert_eq!(folder.shell("ls -A out tmp; cat out/old").run_text().unwrap(), "out:\nold\n\ntmp:\nold", "{script}");
    outcome
}

#[track_caller]
fn fails_with(folder: &Folder, script: &str, causes: &[&str]) {
    let Outcome { code, stderr, .. } = leaves_nothing(folder, script);
    assert!(code == Some(1) && causes.iter().all(|cause| stderr.contains(cause)), "{script}: {code:?} {stderr}");
}

#[track_caller]
fn ends_quietly(folder: &Folder, script: &str, printed: &str) {
    let Outcome { code, stdout, stderr } = leaves_nothing(folder, script);
    assert_eq!((code, &*String::from_utf8_lossy(&stdout), stderr.as_str()), (Some(0), printed, ""), "{script}");
}

#[test]
fn a_full_device_is_named() {
    for writer in WRITERS {
        fails_with(&workplace(), &format!("$PLANISH {writer}/dev/full"), &["'/dev/full': No space left"]);
    }
    fails_with(&workplace(), "$PLANISH cc -O2 -S primes.c -o - > /dev/full", &["No space left"]);
}

#[test]
fn a_full_disk_leaves_the_old_file_or_none() {
    let limited = |arguments: &str| format!("trap '' XFSZ; ulimit -f 0; $PLANISH {arguments}");
    for writer in WRITERS.iter().filter(|writer| !writer.starts_with("cc")) {
        for file in ["out/old", "out/new"] {
            fails_with(&workplace(), &limited(&format!("{writer}{file}")), &[&format!("'{file}': File too large")]);
        }
    }
    let graph = limited("opt -dot-callgraph -disable-output ../small.ll");
    fails_with(&workplace(), &format!("cd out; {graph}"), &["'callgraph.dot': File too large"]);
    for arguments in ["cc -O2 -c primes.c -o out/new", "new out/pass", "man out"] {
        fails_with(&workplace(), &limited(arguments), &["File too large"]);
    }
}

/// The signal for too large a file arrives in the middle of writing, which Ctrl-C cannot be timed to do.
#[cfg(target_os = "linux")]
#[test]
fn a_signal_in_the_middle_of_writing_leaves_nothing() {
    for writer in WRITERS.iter().filter(|writer| !writer.starts_with("cc")) {
        let script = format!("ulimit -c 0 -f 0; $PLANISH {writer}out/old || kill -l $?");
        assert_eq!(leaves_nothing(&workplace(), &script).stdout, b"XFSZ\n", "{writer}");
    }
}

#[test]
fn an_unwritable_or_missing_folder_is_named() {
    // Root may write anywhere, unless it gives that up.
    let unprivileged = "mkdir -m 555 locked; $([ $UID != 0 ] || echo setpriv --bounding-set=-dac_override) $PLANISH";
    for writer in WRITERS.into_iter().chain(["cc -O2 -c primes.c -o "]) {
        fails_with(&workplace(), &format!("{unprivileged} {writer}locked/new"), &["'locked/new'", "Permission denied"]);
        fails_with(&workplace(), &format!("$PLANISH {writer}absent/new"), &["'absent/new'", "No such file"]);
    }
    fails_with(&workplace(), &format!("{unprivileged} new locked/pass"), &["'locked/pass': Permission denied"]);
    fails_with(&workplace(), "TMPDIR=absent $PLANISH cc -c primes.c", &["temporary folder: No such file"]);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let closed = "mkfifo pipe; exec 3<>pipe 4>pipe 3<&-";
    for writer in WRITERS {
        ends_quietly(&workplace(), &format!("{closed}; $PLANISH {writer}- >&4"), "");
    }
    for arguments in ["--help", "opt -print-passes", "completions bash"] {
        ends_quietly(&workplace(), &format!("{closed}; $PLANISH {arguments} >&4"), "");
    }
    for arguments in
        ["opt -O2 -print-after-all -time-passes primes.ll", "opt -p print small.ll", "cc -flto -c primes.c"]
    {
        ends_quietly(&workplace(), &format!("{closed}; $PLANISH {arguments} -o result 2>&4; test -s result"), "");
    }
}

#[test]
fn a_missing_input_is_named() {
    for reader in READERS {
        fails_with(&workplace(), &format!("$PLANISH {reader} absent -o out/old"), &["read 'absent': No such file"]);
    }
    fails_with(&workplace(), "$PLANISH opt @absent", &["response file 'absent': No such file"]);
    fails_with(&workplace(), "$PLANISH cc -c absent.c -o out/new", &["no such file", "'absent.c'"]);
}

#[test]
fn a_file_that_is_not_ir_is_called_what_it_is() {
    let folder = workplace().with("source", "#include <stdio.h>\n").with("main.rs", "fn main() {}");
    let script = "$PLANISH cc -c primes.c; $PLANISH cc -S primes.c; ar rc primes.a primes.o; gzip -k small.ll";
    ends_quietly(&folder, script, "");
    for (file, kind) in [
        ("primes.c", "C or C++ source"),
        ("source", "C or C++ source"),
        ("main.rs", "Rust source"),
        ("primes.s", "assembly"),
        ("primes.o", "an object file"),
        ("primes.a", "an archive"),
        ("small.ll.gz", "a compressed file"),
    ] {
        for reader in READERS {
            let said = format!("{file}: error: this is {kind}");
            fails_with(&folder, &format!("$PLANISH {reader} {file} -o out/old"), &[&said]);
        }
    }
    ends_quietly(&folder, "cp small.ll ir.c; $PLANISH opt -disable-output ir.c", "");
}

#[test]
fn a_space_that_is_none_is_pointed_out() {
    let said = Folder::new().with("pasted.ll", "@g\u{a0}= global i8 0").says("opt -S pasted.ll", 1);
    assert!(said.contains("non-breaking space"), "{said}");
}

#[test]
fn ctrl_c_ends_every_command_by_the_signal() {
    for command in READERS.into_iter().chain(["cc -c", "cc -xc"]) {
        // As at a terminal, the signal goes to the whole job. Opening the pipe waits until that reads its input.
        let script = format!(
            "mkfifo slow.c; set -m; $PLANISH {command} slow.c -o out/new & set +m
             exec 3>slow.c; kill -INT -- -$!; wait $! || echo $?"
        );
        ends_quietly(&workplace(), &script, "130\n");
    }
}

#[test]
fn any_bytes_may_name_a_file() {
    for name in ["'mes données $x'", r#"$'caf\xe9 "1"'"#] {
        let script = format!(
            r#"n={name}; mkdir "$n"; cp primes.ll "$n/$n.ll"; cp primes.c "$n/$n.c"; cd "$n"
            $PLANISH opt -O2 "$n.ll" -o "$n.bc" "-report=$n.html" -pass-remarks-output "$n.yaml"
            echo "'$n.bc' -o='$n linked'" > "$n.rsp"; $PLANISH link "@$n.rsp"
            $PLANISH llc -mtriple=nvptx64 "$n linked" -o "$n.ptx"
            for made in html yaml ptx; do test -s "$n.$made"; done
            $PLANISH cc -O2 -c "$n.c" 2>/dev/null; $PLANISH cc "$n.o" -o "$n" 2>/dev/null; "./$n"
            cd ..; TMPDIR="$PWD/$n" $PLANISH cc -O2 -c primes.c 2>/dev/null"#
        );
        ends_quietly(&workplace(), &script, "1229 primes, the largest is 9973\n");
    }
}
