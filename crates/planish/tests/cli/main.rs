//! The `planish` binary, used as a person or a build script would use it.

mod cc;
mod examples;
mod faults;
mod flags;
mod installed;
mod limits;
mod link;
mod llc;
mod manual;
mod messages;
mod output;
mod plugins;
mod report;
mod watching;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use planish_testkit::{Outcome, Run};
use tempfile::TempDir;

const PLANISH: &str = env!("CARGO_BIN_EXE_planish");

const EXAMPLE: &str = include_str!("../../../../examples/primes.ll");

/// A module that is written back exactly as it is.
const SMALL: &str = "source_filename = \"small\"

define i32 @next(i32 %value) {
entry:
  %sum = add i32 %value, 1
  ret i32 %sum
}
";

/// A folder to work in, which starts with `small.ll` and `primes.ll`.
struct Folder(TempDir);

impl Folder {
    fn new() -> Folder {
        Folder(tempfile::tempdir().unwrap()).with("small.ll", SMALL).with("primes.ll", EXAMPLE)
    }

    fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Folder {
        fs::write(self.path(name), contents).unwrap();
        self
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn text_of(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `planish` with these arguments, separated by spaces.
    fn planish(&self, arguments: &str) -> Command {
        let mut planish = Command::new(PLANISH);
        planish.args(arguments.split_whitespace()).current_dir(&self.0).input("");
        planish
    }

    /// A shell that runs `script`, in which `$PLANISH` is the binary.
    fn shell(&self, script: &str) -> Command {
        let mut shell = Command::new("bash");
        shell.args(["-euo", "pipefail", "-c", script]).env("PLANISH", PLANISH).current_dir(&self.0).input("");
        shell
    }

    /// What a run prints that must succeed without a word on standard error.
    #[track_caller]
    fn prints(&self, arguments: &str) -> String {
        let Outcome { code, stdout, stderr } = self.planish(arguments).outcome().unwrap();
        assert_eq!((code, stderr.as_str()), (Some(0), ""));
        String::from_utf8_lossy(&stdout).into_owned()
    }

    /// What a run says that must exit with `status` and print nothing on standard output.
    #[track_caller]
    fn says(&self, arguments: &str, status: i64) -> String {
        let Outcome { code, stdout, stderr } = self.planish(arguments).outcome().unwrap();
        assert_eq!((code, stdout.len()), (Some(status), 0), "{stderr}");
        stderr
    }
}
