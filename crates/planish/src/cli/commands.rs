//! The table of commands, and the names under which the binary acts as one of them.

use std::path::Path;

use anyhow::{Context, Result, bail};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

use super::passes::Passes;
use super::{link, llc, manuals, new, opt};
use crate::Dialect;

struct Entry {
    name: &'static str,
    about: &'static str,
    add_flags: fn(Command) -> Command,
    run: fn(&ArgMatches, &Passes) -> Result<()>,
}

const COMMANDS: [Entry; 8] = [
    Entry {
        name: "opt",
        about: "Optimise a module, as LLVM's opt does",
        add_flags: |command| with_hidden_help(opt::Options::augment_args(command)),
        run: |matches, passes| opt::Options::from_arg_matches(matches)?.run(passes),
    },
    Entry {
        name: "llc",
        about: "Compile a module to PTX, as LLVM's llc does",
        add_flags: |command| with_hidden_help(llc::flags(command)),
        run: |matches, passes| llc::Options::from_arg_matches(matches)?.run(passes),
    },
    Entry {
        name: "link",
        about: "Link modules into one, as llvm-link does",
        add_flags: |command| with_hidden_help(link::Options::augment_args(command)),
        run: |matches, _| link::Options::from_arg_matches(matches)?.run(),
    },
    Entry { name: "cc", about: "Compile C, with clang's flags", add_flags: |command| command, run: misplaced },
    Entry { name: "c++", about: "Compile C++, with clang++'s flags", add_flags: |command| command, run: misplaced },
    Entry {
        name: "new",
        about: "Make a crate for a pass of your own",
        add_flags: new::Options::augment_args,
        run: |matches, _| new::Options::from_arg_matches(matches)?.run(),
    },
    Entry {
        name: "completions",
        about: "Print the completions for a shell",
        add_flags: manuals::Completions::augment_args,
        run: |matches, _| manuals::Completions::from_arg_matches(matches)?.run(),
    },
    Entry {
        name: "man",
        about: "Write the man pages",
        add_flags: manuals::Pages::augment_args,
        run: |matches, _| manuals::Pages::from_arg_matches(matches)?.run(),
    },
];

/// A compiler's arguments are clang's to parse, so only a mistake gets here.
fn misplaced(_: &ArgMatches, _: &Passes) -> Result<()> {
    bail!("`cc` or `c++` must be the first argument")
}

/// As in LLVM's tools, `--help` shows the common flags and `--help-hidden` all.
fn with_hidden_help(command: Command) -> Command {
    let flag = |name| Arg::new(name).long(name).help_heading(None);
    command.disable_help_flag(true).args([
        flag("help").short('h').action(ArgAction::HelpShort).help("Print the common flags"),
        flag("help-hidden").action(ArgAction::HelpLong).help("Print all flags"),
    ])
}

/// The parser of the arguments that follow the program's name. Describing flags is a good part of a short run, so only the
/// commands for which `is_needed` holds get theirs.
pub(super) fn tool(is_needed: impl Fn(&str) -> bool) -> Command {
    let subcommands = COMMANDS.iter().map(|entry| {
        let command = Command::new(entry.name);
        if is_needed(entry.name) { (entry.add_flags)(command) } else { command }.about(entry.about)
    });
    let (oldest, newest) = (Dialect::OLDEST.release(), Dialect::NEWEST.release());
    let version = env!("CARGO_PKG_VERSION");
    Command::new("planish")
        .bin_name("planish")
        .no_binary_name(true)
        .about("A parallel optimiser for LLVM IR")
        .after_help("As in LLVM's tools, every flag may have one dash or two.")
        .version(version)
        .long_version(format!("{version}\nreads LLVM 14 to {newest}, writes LLVM {oldest} to {newest}"))
        .propagate_version(true)
        .args_override_self(true)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommands(subcommands)
}

/// Runs the command that [`tool`] has parsed.
pub(super) fn run(matches: &ArgMatches, passes: &Passes) -> Result<()> {
    let chosen = COMMANDS.iter().find_map(|entry| Some((entry.run, matches.subcommand_matches(entry.name)?)));
    let (run, matches) = chosen.context("no command is given")?;
    run(matches, passes)
}

/// The command that the binary is when it is called through a link of this name. A release may follow, as in `opt-22`.
pub(super) fn implied_by(program: &Path) -> Option<&'static str> {
    let name = program.file_name()?.to_str()?;
    let numbered = name.rsplit_once('-').filter(|(_, release)| release.parse::<u32>().is_ok());
    match numbered.map_or(name, |(name, _)| name) {
        "opt" | "planish-opt" => Some("opt"),
        "llc" | "planish-llc" => Some("llc"),
        "llvm-link" | "planish-link" => Some("link"),
        "planish-cc" => Some("cc"),
        "planish-c++" => Some("c++"),
        _ => None,
    }
}
