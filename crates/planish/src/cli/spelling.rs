//! LLVM's tools take every flag with one dash or two. This rewrites them to the one spelling that clap expects.

use std::ffi::OsString;

use anyhow::{Context, Result};
use planish_pass::Registry;

/// Replaces each `@FILE` with the words of that file, which are split and quoted as in a shell.
pub(super) fn expand_response_files(arguments: impl Iterator<Item = OsString>) -> Result<Vec<OsString>> {
    let mut expanded = Vec::new();
    for argument in arguments {
        let Some(path) = argument.to_str().and_then(|word| word.strip_prefix('@')) else {
            expanded.push(argument);
            continue;
        };
        let text = std::fs::read_to_string(path).with_context(|| format!("cannot read the response file '{path}'"))?;
        let words = shlex::split(&text.trim_start_matches('\u{feff}').replace("\r\n", "\n"));
        expanded.extend(
            words.with_context(|| format!("a quote is left open in '{path}'"))?.into_iter().map(OsString::from),
        );
    }
    Ok(expanded)
}

/// Gives long flags two dashes and short flags one, and turns a pass's name into `--pass=NAME`. Operands, and the values of flags, stay as they are.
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
        let Some(flag) = argument.to_str().and_then(without_dashes) else {
            subcommand = subcommand.or_else(|| command.find_subcommand(&argument));
            rewritten.push(argument);
            continue;
        };
        let is_own_flag = subcommand.is_some_and(|it| it.get_arguments().any(|own| own.get_long() == Some(flag)));
        if !is_own_flag && passes.names().any(|name| name == flag) {
            rewritten.push(format!("--pass={flag}").into());
            continue;
        }
        let name = flag.split('=').next().unwrap_or(flag);
        let is_short = name.len() == 1 || name.len() == 2 && name.starts_with('O');
        let spelled = format!("{}{flag}", if is_short { "-" } else { "--" });
        // Joining a value to its flag lets the value start with a dash.
        let value = (name == flag && takes_value(command, name)).then(|| arguments.next()).flatten();
        rewritten.push(match value {
            Some(value) => OsString::from_iter([spelled.as_ref(), "=".as_ref(), value.as_os_str()]),
            None => spelled.into(),
        });
    }
    rewritten.extend(arguments);
    rewritten
}

fn without_dashes(argument: &str) -> Option<&str> {
    argument.strip_prefix("--").or_else(|| argument.strip_prefix('-')).filter(|flag| !flag.is_empty())
}

fn takes_value(command: &clap::Command, name: &str) -> bool {
    let is_named = |flag: &&clap::Arg| {
        flag.get_long_and_visible_aliases().is_some_and(|all| all.contains(&name)) || name.chars().eq(flag.get_short())
    };
    let mut flags = command.get_subcommands().flat_map(clap::Command::get_arguments);
    flags.find(is_named).is_some_and(|flag| flag.get_action().takes_values() && !flag.is_require_equals_set())
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    fn normalised(line: &str) -> String {
        let arguments =
            super::normalise(&crate::cli::Tool::command(), &crate::registry(), line.split(' ').map(Into::into));
        arguments.join(" ".as_ref()).into_string().unwrap()
    }

    #[test]
    fn the_length_of_the_name_decides_the_dashes() {
        assert_eq!(normalised("opt -time-passes --S --O2 -Oz -threads=2"), "opt --time-passes -S -O2 -Oz --threads=2");
    }

    #[test]
    fn values_and_operands_are_left_alone() {
        assert_eq!(normalised("opt - -o -odd -passes sroa -- -input"), "opt - -o=-odd --passes=sroa -- -input");
    }
}
