//! The README and `docs/`: their commands work, and their links lead somewhere.

use std::fs;
use std::path::Path;

use planish_testkit::{Page, Run, checkout, libdevice, manual};

use crate::Folder;
use crate::examples::example;
use crate::plugins::{cargo_flags, target_folder};

/// Makes the files that the pages speak of, and puts `planish` on the path.
const PREPARATION: &str = r#"
mkdir bin; ln -s "$PLANISH" bin/planish; PATH=$PWD/bin:$PATH; cp -r "$CHECKOUT/examples" .
export CCACHE_DIR=$PWD/cache CCACHE_TEMPDIR=$PWD/cache
sources() {
  cp "$1/primes.c" main.c; cp main.c a.c; cp "$1/saxpy.ll" kernels.ll; ln -s "$LIBDEVICE" .
  cp "$1/primes.ll" in.ll; cp in.ll input.ll; planish opt in.ll -o in.bc; cp in.bc a.bc
  echo 'int LLVMFuzzerTestOneInput(const char *data, long size) { return 0; }' > target.c
  echo 'int util;' > util.c; echo '@b = global i8 0' > b.ll; echo 'main: main.o' > Makefile
  printf 'cmake_minimum_required(VERSION 3.20)\nproject(p C)\nadd_executable(p main.c)\n' > CMakeLists.txt
  printf '#!/bin/sh\n$CC -c main.c\n' > configure; chmod +x configure
}
EXAMPLES=$PWD/examples; sources "$EXAMPLES"
"#;

/// In a crate that `planish new` has made, cargo runs. In the checkout it would build and test everything once more, so
/// the binaries at hand stand in for `cargo run`, and other commands are only parsed: those of xtask by a test of its own.
const CARGO: &str = r#"
cargo() {
  if [ -f src/pass.rs ]; then
    [ -e target ] || { ln -s "$TARGET" target; sources "$EXAMPLES"; }
    CARGO_TARGET_DIR=$TARGET "$CARGO" $CARGO_FLAGS "$@"
    return
  fi
  case "$*" in
    'run --release -- '*) planish "${@:4}" ;;
    'run --example driver -- '*) "$DRIVER" "${@:5}" ;;
    'xtask '* | *' -p xtask -- '*) ;;
    'fuzz run --sanitizer none '*) test -f "$CHECKOUT/fuzz/fuzz_targets/$5.rs" ;;
    *) "$CARGO" "$@" --help ;;
  esac
}
"#;

#[test]
fn every_command_succeeds() {
    let pages = manual().unwrap();
    assert!(pages.iter().flat_map(Page::commands).count() > 40);
    for page in pages.iter().filter(|page| page.commands().next().is_some()) {
        // Before `&&`, a failure alone does not stop the shell.
        let commands = String::from_iter(page.commands().map(|command| format!("{command}\ntest $? = 0\n")));
        let folder = Folder::new();
        let mut shell = folder.shell(&format!("{PREPARATION}{CARGO}set -x\n{commands}"));
        shell.env("CHECKOUT", checkout()).env("LIBDEVICE", libdevice()).env("DRIVER", example("driver"));
        shell.env("CARGO", env!("CARGO")).env("CARGO_FLAGS", cargo_flags().join(" ")).env("TARGET", target_folder());
        let outcome = shell.outcome().unwrap();
        assert_eq!(outcome.code, Some(0), "in {}:\n{}", page.path.display(), outcome.stderr);
    }
}

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let kept = heading.trim_start_matches('#').trim().chars().filter(|&it| it.is_alphanumeric() || " -_".contains(it));
    String::from_iter(kept).replace(' ', "-").to_lowercase()
}

fn leads_somewhere(from: &Path, link: &str) -> bool {
    let (file, place) = link.split_once('#').map_or((link, None), |(file, place)| (file, Some(place)));
    let path = if file.is_empty() { from.to_owned() } else { from.with_file_name(file) };
    let has = |place| fs::read_to_string(&path).unwrap().lines().any(|it| it.starts_with('#') && anchor(it) == place);
    path.exists() && place.is_none_or(has)
}

#[test]
fn every_link_leads_somewhere_and_the_readme_lists_every_page() {
    let (pages, readme) = (manual().unwrap(), fs::read_to_string(checkout().join("README.md")).unwrap());
    for page in &pages {
        let links = page.prose().flat_map(|line| line.split("](").skip(1)).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            assert!(leads_somewhere(&page.path, link), "{link} in {}", page.path.display());
        }
        let name = page.path.strip_prefix(checkout()).unwrap().display().to_string();
        assert!(name == "README.md" || readme.contains(&format!("]({name})")), "the README does not list {name}");
    }
}
