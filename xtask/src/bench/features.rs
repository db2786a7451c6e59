//! Each feature beside its counterpart in LLVM, in processor time on one thread.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use planish_testkit::{Run, llvm};

use super::{Rivals, Table, best_of, corpus};
use crate::workspace::{self, root};

const COLUMNS: &[&str] = &["small C", "large C++", "large Rust"];

/// For each column, a program and the start of the name of one of its modules.
const INPUTS: [(&str, &str); 3] = [("bzip2", "huffman"), ("fmt", "driver"), ("markdown", "pulldown_cmark-")];

/// A small input takes so little time that noise would swamp a few rounds.
const SMALL_INPUT_ROUNDS: usize = 5;

/// With `-O2` the two sides would print or verify different numbers of times.
const WATCHED: &str = "-passes=sroa,instcombine<no-verify-fixpoint>,simplifycfg,gvn,adce";

const PLUGIN: &str = "a plugin's pass";
const LIBRARY: &str = "the library's builder";

const PROMOTING_PASSES: [&str; 2] = ["mem2reg", "sroa"];

/// As LLVM's pipeline text. These get input that `sroa` has seen, or most would find nothing to do.
const OTHER_PASSES: &str = "
    instcombine<no-verify-fixpoint> instsimplify simplifycfg early-cse gvn sccp ipsccp dce adce bdce dse memcpyopt
    reassociate jump-threading correlated-propagation tailcallelim loop-simplify lcssa loop-rotate loop-mssa(licm) indvars
    loop-unroll loop-idiom loop-deletion simple-loop-unswitch loop-vectorize slp-vectorizer inline always-inline
    function-attrs globalopt globaldce deadargelim argpromotion constmerge internalize strip-dead-prototypes
    break-crit-edges lower-switch reg2mem mergereturn instnamer";

/// One module in each form that a feature needs.
struct Input {
    bitcode: PathBuf,
    text: PathBuf,
    with_debug_info: PathBuf,
    promoted: PathBuf,
    to_sanitise: PathBuf,
    /// All modules of the program, or two small ones.
    to_link: Vec<PathBuf>,
    rounds: usize,
}

/// Our command, and LLVM's.
type Pair = [Command; 2];

type Feature<'a> = (String, Box<dyn Fn(&Input) -> Pair + 'a>);

/// Prints a row for each feature whose name contains one of the `filters`, or for all if there are none.
pub fn compare(rivals: &Rivals, filters: &[String]) -> Result<()> {
    let inputs = (0..INPUTS.len()).map(|column| prepare(rivals, column)).collect::<Result<Vec<_>>>()?;
    let is_wanted = |name: &str| filters.is_empty() || filters.iter().any(|filter| name.contains(filter));
    let mut features = features_of_opt(rivals);
    if is_wanted(PLUGIN) {
        features.push(plugin(rivals)?);
    }
    if is_wanted(LIBRARY) {
        features.push(library(rivals)?);
    }
    let mut table = Table::with_rows_of(&format!("{:24}", "feature"), "Times as fast as LLVM", COLUMNS);
    for (name, commands) in features.iter().filter(|(name, _)| is_wanted(name)) {
        let ratio = |input: &Input| {
            let [ours, theirs] = best_of(input.rounds, commands(input).map(|command| vec![command]))?;
            Ok(theirs.cpu / ours.cpu)
        };
        table.add(name, inputs.iter().map(ratio).collect::<Result<_>>()?);
    }
    table.finish();
    Ok(())
}

fn prepare(rivals: &Rivals, column: usize) -> Result<Input> {
    let (name, stem) = INPUTS[column];
    let program = &corpus::select(&[name.to_owned()])?[name];
    let is_chosen = |path: &PathBuf| path.file_name().is_some_and(|it| it.to_string_lossy().starts_with(stem));
    let module = |debug, format| -> Result<PathBuf> {
        program
            .modules(name, debug, format)?
            .into_iter()
            .find(is_chosen)
            .with_context(|| format!("{name} has no {stem}"))
    };
    let bitcode = module(false, "bc")?;
    let derive = |extension: &str, flags: &[&str]| -> Result<PathBuf> {
        let path = rivals.scratch.path().join(name).with_extension(extension);
        llvm("opt").args(flags).arg(&bitcode).arg("-o").arg(&path).run()?;
        Ok(path)
    };
    let mut to_link = program.modules(name, false, "bc")?;
    let is_small = column == 0;
    if is_small {
        to_link.sort_by_key(|path| fs::metadata(path).map_or(0, |file| file.len()));
        to_link.splice(1.., [bitcode.clone()]);
    } else if to_link.len() == 1 {
        to_link.push(derive("own.bc", &["-passes=internalize", "-internalize-public-api-list=_Z*"])?);
    }
    Ok(Input {
        text: module(false, "ll")?,
        with_debug_info: module(true, "bc")?,
        promoted: derive("ssa.bc", &["-passes=sroa"])?,
        to_sanitise: derive("asan.bc", &["-passes=forceattrs,sroa", "-force-attribute=sanitize_address"])?,
        to_link,
        rounds: rivals.rounds * if is_small { SMALL_INPUT_ROUNDS } else { 1 },
        bitcode,
    })
}

fn features_of_opt(rivals: &Rivals) -> Vec<Feature<'_>> {
    let mut features: Vec<Feature<'_>> = Vec::new();
    let mut add = |name: &str, flags: &str, input: fn(&Input) -> &PathBuf| {
        let flags = flags.to_owned();
        features.push((name.to_owned(), Box::new(move |it| rivals.opt([&flags; 2], input(it)))));
    };
    add("bitcode, no passes", "", |it| &it.bitcode);
    add("text, no passes", "-S", |it| &it.text);
    add("`-g`, no passes", "", |it| &it.with_debug_info);
    for level in ["-O0", "-O1", "-O2", "-O3", "-Os", "-Oz"] {
        add(&format!("`{level}`"), level, |it| &it.bitcode);
    }
    add("`-O2` on text", "-O2 -S", |it| &it.text);
    add("`-O2` with `-g`", "-O2", |it| &it.with_debug_info);
    for flag in ["-verify-each", "-print-after-all"] {
        add(&format!("`{flag}`"), &format!("{WATCHED} {flag}"), |it| &it.bitcode);
    }
    add("`asan`", "-passes=asan", |it| &it.to_sanitise);
    for pass in PROMOTING_PASSES {
        add(&format!("`{pass}`"), &format!("-passes={pass}"), |it| &it.bitcode);
    }
    for pass in OTHER_PASSES.split_whitespace() {
        let name = pass.trim_start_matches("loop-mssa(").split(['<', ')']).next().unwrap_or(pass);
        add(&format!("`{name}`"), &format!("-passes={pass}"), |it| &it.promoted);
    }
    let [ours, theirs] = ["--report=page.html", "-print-changed"].map(|flag| format!("{WATCHED} {flag}"));
    features.push(("`--report`".to_owned(), Box::new(move |it| rivals.opt([&ours, &theirs], &it.bitcode))));
    let link = |input: &Input| {
        let mut ours = Command::new(&rivals.planish);
        ours.args(["link", "--threads=1"]);
        rivals.writing([ours, Command::new(&rivals.fastest_llvm)], |command| command.args(&input.to_link).arg("-o"))
    };
    features.push(("`link`".to_owned(), Box::new(link)));
    features
}

/// Only the installed `opt` can load a plugin, so it is the rival here.
fn plugin(rivals: &Rivals) -> Result<Feature<'_>> {
    let theirs = rivals.scratch.path().join("count_calls.so");
    let flags = llvm("llvm-config").arg("--cxxflags").run_text()?;
    let mut compile = llvm("clang++");
    compile.args(flags.split_whitespace()).args(["-O2", "-shared", "-fPIC"]).arg(root().join("bench/count_calls.cpp"));
    compile.arg("-o").arg(&theirs).run()?;
    let ours = workspace::build(&["--example", "plugin"], "release")?.join("examples/libplugin.so");
    let commands = move |input: &Input| {
        let [mut with_ours, _] = rivals.opt([""; 2], &input.bitcode);
        let [mut with_theirs] = rivals.writing([llvm("opt")], |command| command.arg(&input.bitcode).arg("-o"));
        with_ours.arg("-load-pass-plugin").arg(&ours).arg("-passes=count-calls");
        with_theirs.arg("-load-pass-plugin").arg(&theirs).arg("-passes=count-calls");
        [with_ours, with_theirs]
    };
    Ok((PLUGIN.to_owned(), Box::new(commands)))
}

/// Builds a module of about as many bytes as the input has.
fn library(rivals: &Rivals) -> Result<Feature<'_>> {
    const BYTES_PER_FUNCTION: u64 = 400;
    let (ours, theirs) = (super::optimised_xtask()?, super::on_fastest_llvm("llvm_build")?);
    let commands = move |input: &Input| {
        let functions = fs::metadata(&input.bitcode).map_or(0, |file| file.len() / BYTES_PER_FUNCTION);
        let mut build = Command::new(&ours);
        build.arg("build-ir").env("RAYON_NUM_THREADS", "1");
        rivals.writing([build, Command::new(&theirs)], |command| command.arg(functions.to_string()))
    };
    Ok((LIBRARY.to_owned(), Box::new(commands)))
}

impl Rivals {
    fn opt(&self, flags: [&str; 2], input: &Path) -> Pair {
        let mut pair = [Command::new(&self.planish), Command::new(&self.fastest_llvm)];
        pair[0].args(["opt", "--threads=1"]);
        pair.iter_mut().zip(flags).for_each(|(command, flags)| _ = command.args(flags.split_whitespace()));
        self.writing(pair, |command| command.arg(input).arg("-o"))
    }

    /// Completes commands with an output file in the scratch folder.
    fn writing<const N: usize>(
        &self,
        commands: [Command; N],
        complete: impl Fn(&mut Command) -> &mut Command,
    ) -> [Command; N] {
        commands.map(|mut command| {
            complete(&mut command).arg("output").current_dir(&self.scratch).stderr(Stdio::null());
            command
        })
    }
}
