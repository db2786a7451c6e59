//! Output files, devices, pipes and terminals.

use planish_testkit::Run;

use crate::{Folder, SMALL};

#[test]
fn the_input_may_be_the_output() {
    let folder = Folder::new();
    folder.prints("opt small.ll -o small.ll");
    assert_eq!(folder.prints("opt -S small.ll"), SMALL);
}

#[test]
fn a_failure_leaves_the_old_file_and_makes_no_new_one() {
    let folder = Folder::new().with("bad.ll", "nonsense").with("old.ll", "old");
    folder.says("opt -S bad.ll -o old.ll", 1);
    folder.says("opt -S bad.ll -o new.ll", 1);
    assert_eq!(folder.text_of("old.ll"), "old");
    assert_eq!(folder.shell("ls -A").run_text().unwrap(), "bad.ll\nold.ll\nprimes.ll\nsmall.ll\n");
}

#[test]
fn disabled_output_makes_no_file() {
    let folder = Folder::new();
    assert_eq!(
        folder.prints("opt -disable-output small.ll -o out.bc") + &folder.prints("opt -disable-output small.ll"),
        ""
    );
    assert!(!folder.path("out.bc").exists());
}

#[test]
fn a_new_file_follows_the_umask_and_an_old_one_keeps_its_mode() {
    let script =
        "umask 027; touch old; chmod 604 old; for f in new old; do $PLANISH opt small.ll -o $f; ls -l $f; done";
    let listing = Folder::new().shell(script).run_text().unwrap();
    assert_eq!(listing.lines().map(|line| &line[..10]).collect::<Vec<_>>(), ["-rw-r-----", "-rw----r--"]);
}

#[test]
fn a_symbolic_link_is_written_through() {
    let folder = Folder::new();
    folder
        .shell("mkdir sub; echo old > sub/old; ln -s old sub/link; ln -s sub/link chain; ln -s sub/new dangling")
        .run()
        .unwrap();
    for (link, target) in [("chain", "sub/old"), ("dangling", "sub/new")] {
        folder.prints(&format!("opt -S small.ll -o {link}"));
        assert!(folder.path(link).is_symlink());
        assert_eq!(folder.text_of(target), SMALL);
    }
}

#[test]
fn a_cycle_of_links_is_an_error() {
    let folder = Folder::new();
    folder.shell("ln -s cycle cycle").run().unwrap();
    assert!(folder.says("opt small.ll -o cycle", 1).starts_with("planish: error: cannot write 'cycle': "));
}

#[test]
fn a_named_pipe_is_written_to_and_not_replaced() {
    let script = "mkfifo pipe; cat pipe & $PLANISH opt -S small.ll -o pipe; wait; test -p pipe";
    assert_eq!(Folder::new().shell(script).run_text().unwrap(), SMALL);
}

#[test]
fn names_of_open_descriptors_work_as_input_and_output() {
    let script = "echo first > log; $PLANISH opt -S <(cat small.ll) -o /dev/stdout >> log; cat log";
    assert_eq!(Folder::new().shell(script).run_text().unwrap(), format!("first\n{SMALL}"));
}

#[test]
fn a_reader_that_stops_early_is_no_error() {
    let globals: String = (0..50_000).map(|index| format!("@g{index} = global i32 0\n")).collect();
    let outcome =
        Folder::new().with("many.ll", globals).shell("$PLANISH opt -S many.ll | head -c 6").outcome().unwrap();
    assert_eq!((outcome.code, outcome.stdout.as_slice(), outcome.stderr.as_str()), (Some(0), &b"source"[..], ""));
}

#[test]
fn a_full_disk_is_an_error() {
    let outcome = Folder::new().shell("$PLANISH opt small.ll > /dev/full").outcome().unwrap();
    assert_eq!(outcome.code, Some(1));
    assert!(outcome.stderr.contains("cannot write to standard output: No space left"), "{}", outcome.stderr);
}

#[test]
fn bitcode_goes_to_a_terminal_only_by_force() {
    let folder = Folder::new();
    let on_terminal =
        |flags| folder.shell(&format!("script -qec '$PLANISH opt small.ll {flags}' log")).outcome().unwrap();
    let refusal = on_terminal("");
    assert_eq!(refusal.code, Some(1));
    assert!(refusal.stdout.starts_with(b"planish: error: will not write bitcode to a terminal"));
    assert!(on_terminal("-f").stdout.starts_with(b"BC"));
    assert!(on_terminal("-S").stdout.starts_with(b"source_filename"));
}
