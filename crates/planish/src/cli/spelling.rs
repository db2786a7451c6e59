//! LLVM's tools take every flag with one dash or two. This rewrites them to the one spelling that clap expects.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;

use anyhow::{Context, Result};
use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap_lex::OsStrExt;
use planish_pass::{PipelineError, Registry};

/// Replaces each `@FILE` with the words of that file, which are split and quoted as in a shell.
pub(super) fn expand_response_files(arguments: impl Iterator<Item = OsString>) -> Result<Vec<OsString>> {
    let mut expanded = Vec::new();
    for argument in arguments {
        match argument.strip_prefix("@") {
            Some(path) => expanded.extend(words_in(path)?),
            None => expanded.push(argument),
        }
    }
    Ok(expanded)
}

fn words_in(path: &OsStr) -> Result<impl Iterator<Item = OsString>> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read the response file '{}'", path.display()))?;
    let lines = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).split(|&byte| byte == b'\n');
    let text = Vec::from_iter(lines.map(|line| line.strip_suffix(b"\r").unwrap_or(line))).join(&b'\n');
    let words = shlex::bytes::split(&text).with_context(|| format!("a quote is left open in '{}'", path.display()))?;
    Ok(words.into_iter().map(OsString::from_vec))
}

/// Gives long flags two dashes and short flags one, and turns a pass's name into `--pass=NAME`.
/// Operands, and the values of flags, stay as they are.
pub(super) fn normalise(
    command: &clap::Command,
    passes: &Registry,
    arguments: impl IntoIterator<Item = OsString>,
) -> Vec<OsString> {
    let mut arguments = arguments.into_iter();
    let (mut rewritten, mut subcommand) = (Vec::new(), None::<&clap::Command>);
    while let Some(argument) = arguments.next() {
        if argument == "--" {
            rewritten.push(argument);
            break;
        }
        let Some((name, value)) = split_flag(&argument) else {
            subcommand = subcommand.or_else(|| command.find_subcommand(&argument));
            rewritten.push(argument);
            continue;
        };
        let own = subcommand.and_then(|subcommand| flag_named(subcommand, name));
        if own.is_none() && value.is_none() && passes.names().any(|pass| pass == name) {
            rewritten.push(format!("--pass={name}").into());
            continue;
        }
        let is_switch = own.is_some_and(|flag| !flag.get_action().takes_values());
        let value = match value.filter(|_| is_switch).and_then(truth) {
            Some(false) => continue,
            Some(true) => None,
            None => value,
        };
        let is_short = name.len() == 1 || name.len() == 2 && name.starts_with('O');
        let mut spelled = OsString::from(format!("{}{name}", if is_short { "-" } else { "--" }));
        // Joining a value to its flag lets the value start with a dash.
        let takes_next = own.is_some_and(|flag| flag.get_action().takes_values() && !flag.is_require_equals_set());
        if let Some(value) = value.map(OsStr::to_owned).or_else(|| takes_next.then(|| arguments.next())?) {
            spelled.extend(["=".as_ref(), value.as_os_str()]);
        }
        rewritten.push(spelled);
    }
    rewritten.extend(arguments);
    rewritten
}

/// What a switch is set to, as in `-verify-each=0`.
fn truth(value: &OsStr) -> Option<bool> {
    match value.to_str()?.to_ascii_lowercase().as_str() {
        "1" | "true" => Some(true),
        "0" | "false" => Some(false),
        _ => None,
    }
}

/// If an unknown flag is nearly the name of a pass, says so.
pub(super) fn suggest_pass(mut error: clap::Error, passes: &Registry) -> clap::Error {
    if error.kind() == ErrorKind::UnknownArgument
        && let Some(ContextValue::String(flag)) = error.get(ContextKind::InvalidArg)
        && let Err(PipelineError::UnknownPass { suggestion: Some(pass), .. }) =
            passes.require(flag.trim_start_matches('-'))
    {
        error.remove(ContextKind::Suggested);
        error.insert(ContextKind::SuggestedArg, ContextValue::String(format!("--{pass}")));
    }
    error
}

/// A flag's name without its dashes, and what follows its `=`.
pub(super) fn split_flag(argument: &OsStr) -> Option<(&str, Option<&OsStr>)> {
    let flag = argument.strip_prefix("--").or_else(|| argument.strip_prefix("-")).filter(|flag| !flag.is_empty())?;
    let (name, value) = flag.split_once("=").map_or((flag, None), |(name, value)| (name, Some(value)));
    Some((name.to_str()?, value))
}

fn flag_named<'a>(command: &'a clap::Command, name: &str) -> Option<&'a clap::Arg> {
    command.get_arguments().find(|flag| {
        flag.get_long_and_visible_aliases().is_some_and(|all| all.contains(&name)) || name.chars().eq(flag.get_short())
    })
}

#[cfg(test)]
mod tests {
    fn normalised(line: &str) -> String {
        let arguments = super::normalise(
            &crate::cli::commands::tool(|_| true),
            &crate::registry(),
            line.split(' ').map(Into::into),
        );
        arguments.join(" ".as_ref()).into_string().unwrap()
    }

    #[test]
    fn the_length_of_the_name_decides_the_dashes() {
        assert_eq!(normalised("opt -time-passes --S --O2 -Oz -threads=2"), "opt --time-passes -S -O2 -Oz --threads=2");
    }

    #[test]
    fn a_switch_may_be_given_its_state() {
        assert_eq!(
            normalised("opt -S=1 -stats=false -verify-each=TRUE -threads=1"),
            "opt -S --verify-each --threads=1"
        );
    }

    #[test]
    fn values_and_operands_are_left_alone() {
        assert_eq!(normalised("opt - -o -odd -passes sroa -- -input"), "opt - -o=-odd --passes=sroa -- -input");
    }
}
