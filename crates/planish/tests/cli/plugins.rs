//! `-load-pass-plugin`, and the crates that `planish new` makes.

#[path = "../../build/origin.rs"]
mod origin;

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use planish_testkit::{Outcome, Run, checkout, find, interpret, llvm};

use self::origin::Origin;
use crate::examples::example;
use crate::{Folder, PLANISH};

/// A folder in which `plugin.so` is the example plugin.
pub fn with_plugin() -> Folder {
    Folder::new().with("plugin.so", fs::read(example(&format!("{DLL_PREFIX}plugin{DLL_SUFFIX}"))).unwrap())
}

#[test]
fn a_plugin_does_what_its_passes_do_when_built_in() {
    let folder = with_plugin();
    let flags = "-passes=count-calls,weigh,default<O2> -passes-ep-optimizer-last=trace -S primes.ll";
    let mut driver = Command::new(example("driver"));
    let built_in = driver.arg("opt").args(flags.split(' ')).current_dir(folder.path("")).run_text().unwrap();
    for loading in ["-load-pass-plugin=plugin.so --threads=1", "-load plugin.so -load ./plugin.so --threads=4"] {
        assert_eq!(folder.prints(&format!("opt {loading} {flags}")), built_in);
    }
}

#[test]
fn its_passes_work_with_every_flag() {
    let folder = with_plugin();
    assert!(folder.prints("opt -print-passes -load plugin.so").contains("\ncount-calls\n"));
    let flags = "-print-after=trace -time-passes -pass-remarks-analysis=weigh -verify-each -report=out.html";
    let said = folder.says(&format!("opt -weigh -trace -load plugin.so -disable-output small.ll {flags}"), 0);
    for expected in ["IR Dump After trace on next", "remark: @next: weighs 2", "  weigh\n", "sroa (nested)"] {
        assert!(said.contains(expected), "no {expected} in {said}");
    }
    assert!(folder.text_of("out.html").contains("<summary>trace "));
}

#[test]
fn a_panic_in_a_plugin_is_an_error_that_can_be_replayed() {
    let folder = with_plugin();
    let fails = |command: &str| {
        let Outcome { code, stderr, .. } = folder.shell(&format!("TMPDIR=. {command}")).outcome().unwrap();
        assert_eq!(code, Some(1), "{stderr}");
        stderr
    };
    let run = |pass| fails(&format!("$PLANISH opt -load plugin.so -passes={pass} --threads=3 -S primes.ll"));
    for place in ["function", "loop", "module", "sweep", "begin"] {
        let (said, blame) = (run(format!("panic-in-{place}")), format!("error: pass 'panic-in-{place}' failed"));
        assert!(said.contains(&blame) && said.contains("it panicked: oops"), "{said}");
        assert!(fails(said.lines().last().unwrap()).contains(&blame));
    }
    assert!(run("panic-when-nested".into()).contains("error: pass 'panic-in-function' failed on function @main"));
    assert!(run("panic-in-parameters".into()).contains("'panic-in-parameters': it panicked: oops"));
}

#[test]
fn a_plugin_from_another_compiler_is_refused() {
    let folder = with_plugin();
    let mut library = fs::read(folder.path("plugin.so")).unwrap();
    let field = b"compiler: rustc 1";
    for start in memchr::memmem::find_iter(&library, field).collect::<Vec<_>>() {
        library[start + field.len() - 1] = b'7';
    }
    let said = folder.with("other.so", library).says("opt -load other.so small.ll", 1);
    assert!(said.contains("another planish:\n  compiler: the plugin has rustc 7."), "{said}");
    assert!(said.contains("Rebuild it with `cargo build`") && !said.contains("target:"), "{said}");
}

#[test]
fn other_files_are_told_apart_without_being_run() {
    let source = "void abort(void); __attribute__((constructor)) void crash() { abort(); } void ENTRY() {}";
    let folder = Folder::new().with("library.c", source);
    for (entry, expected) in [("llvmGetPassPluginInfo", "a C++ plugin for LLVM"), ("other", "not a planish plugin")] {
        let flags = ["-shared", "-fPIC", "library.c", "-o", "library.so", &format!("-DENTRY={entry}")];
        llvm("clang").args(flags).current_dir(folder.path("")).run().unwrap();
        assert!(folder.says("opt -load-pass-plugin=library.so small.ll", 1).contains(expected));
    }
    assert!(folder.says("opt -load absent.so small.ll", 1).contains("cannot load the plugin 'absent.so': No such"));
}

#[test]
fn a_long_run_shows_a_bar_only_on_a_terminal() {
    let (folder, flags) = (with_plugin(), "opt -load plugin.so -passes=dawdle --threads=1 -disable-output primes.ll");
    let shown = folder.shell(&format!("TERM=xterm script -qec '$PLANISH {flags}' log")).run_text().unwrap();
    assert!(shown.contains("stage 1/1 [") && shown.contains("/3 functions  function(dawdle)"), "{shown}");
    assert_eq!(folder.says(flags, 0), "");
}

/// What has cargo build planish unoptimised for a pass crate.
pub fn cargo_flags() -> Vec<String> {
    let members = find(checkout(), "crates/*").unwrap();
    let names = members.iter().map(|member| member.file_name().unwrap().display());
    names.map(|name| format!("--config=profile.dev.package.{name}.opt-level=0")).collect()
}

pub fn target_folder() -> &'static Path {
    Path::new(PLANISH).ancestors().nth(2).unwrap()
}

/// Cargo, sharing this workspace's target folder, so that little is built anew.
fn cargo(folder: &Path) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(cargo_flags()).env("CARGO_TARGET_DIR", target_folder()).current_dir(folder).input("");
    cargo
}

fn built_library(name: &str) -> PathBuf {
    Path::new(PLANISH).with_file_name(format!("../debug/{DLL_PREFIX}{name}{DLL_SUFFIX}"))
}

#[test]
fn a_new_crate_passes_its_test_and_is_both_a_tool_and_a_plugin() {
    let folder = Folder::new();
    assert!(folder.says("new say-hi", 0).starts_with("Made the pass 'say-hi'"));
    let root = &folder.path("say-hi");
    assert!(cargo(root).arg("test").run_text().unwrap().contains("1 passed; 0 failed"));
    let built_in = cargo(root).args(["run", "--", "opt", "-passes=say-hi", "-S"]).input(crate::EXAMPLE).run().unwrap();
    assert!(interpret(&built_in).unwrap().unwrap().stdout.starts_with(b"enter main\nenter is_prime\n"));

    cargo(root).arg("build").run().unwrap();
    let mut loading = folder.planish("opt -say-hi -S -load-pass-plugin");
    assert_eq!(loading.arg(built_library("say_hi")).input(crate::EXAMPLE).run().unwrap(), built_in);
}

/// Unlike the example, this plugin is built apart from its host, so the two do not agree on planish's `TypeId`s.
#[test]
fn a_plugin_built_apart_works_in_the_code_generator() {
    let source = r#"
        use planish::codegen::{EmitterHook, emitter_step};
        use planish::prelude::*;
        struct Sign;
        impl EmitterHook for Sign {
            fn before_module(&self, m: &Module, out: &mut String) -> PassResult {
                assert!(m.global_named("next").is_some(), "oops");
                Ok(out.push_str("// signed\n"))
            }
        }
        pub fn register(passes: &mut Registry) {
            passes.add_at(ExtensionPoint::PreEmit, emitter_step("sign", Sign));
        }"#;
    let folder = Folder::new();
    folder.says("new signer", 0);
    let folder = folder.with("signer/src/pass.rs", source);
    cargo(&folder.path("signer")).args(["build", "--lib"]).run().unwrap();
    let compile = |input| {
        folder.planish(&format!("llc -mtriple=nvptx64 {input} -o - -load")).arg(built_library("signer")).outcome()
    };
    let signed = compile("small.ll").unwrap();
    assert!(signed.stdout.starts_with(b"// signed\n"), "{}", signed.stderr);
    let failed = compile("-").unwrap();
    assert!(failed.code == Some(1) && failed.stderr.contains("it panicked: oops"), "{}", failed.stderr);
}

/// A stable rustdoc accepts any error in a `compile_fail` example. This checks that each is the one that it names.
#[test]
fn what_breaks_the_rules_fails_to_compile_for_the_right_reason() {
    let folder = Folder::new();
    folder.says("new lawless", 0);
    fs::create_dir(folder.path("lawless/examples")).unwrap();
    let rules = include_str!("../../src/rules.rs").replace("//! # ", "").replace("//!", "");
    let examples =
        rules.split("```compile_fail,").skip(1).filter_map(|rest| rest.split("```").next()?.split_once('\n'));
    for (error, code) in examples {
        fs::write(folder.path("lawless/examples/rule.rs"), format!("{code}fn main() {{}}")).unwrap();
        let said = cargo(&folder.path("lawless")).args(["build", "--example=rule"]).outcome().unwrap().stderr;
        assert!(said.contains(&format!("error[{error}]")) && said.matches("error[").count() == 1, "{said}");
    }
}

#[test]
fn bad_names_are_refused_and_nothing_is_overwritten() {
    let folder = Folder::new().with("taken", "mine");
    for (name, why) in [("a,b", "cannot name"), ("sroa", "built-in"), ("loop", "reserved"), ("taken", "exists")] {
        assert!(folder.says(&format!("new {name}"), 1).contains(why));
    }
    assert_eq!((folder.text_of("taken").as_str(), folder.path("sroa").exists()), ("mine", false));
}

#[test]
fn the_origin_is_told_from_where_cargo_builds() {
    assert_eq!(origin::of("/home/a/.cargo/registry/src/index-1949/planish-0.1.0".as_ref()), Origin::Registry);
    assert_eq!(origin::of("/src/planish/crates/planish".as_ref()), Origin::Path("/src/planish/crates/planish".into()));

    let folder = Folder::new();
    let script = format!(
        "export CARGO_HOME=$PWD/home; cargo={}
         $cargo new -q --vcs git tool; echo 'fn main() {{ print!(env!(\"CARGO_MANIFEST_DIR\")) }}' > tool/src/main.rs
         git -C tool add .; git -C tool -c user.name=a -c user.email=a@example.com commit -qm start
         $cargo install -q --git file://$PWD/tool
         echo file://$PWD/tool; git -C tool rev-parse --short HEAD; home/bin/tool",
        shlex::try_quote(env!("CARGO")).unwrap()
    );
    let printed = folder.shell(&script).run_text().unwrap();
    let [url, revision, built_in] = printed.lines().collect::<Vec<_>>()[..] else { panic!("{printed}") };
    assert_eq!(origin::of(built_in.as_ref()), Origin::Git { url: url.into(), revision: revision.into() });
}
