//! `planish completions` and `planish man`, both made from the description of the flags.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap_complete::{Generator, Shell};
use clap_mangen::Man;

use super::commands;
use super::output::Output;

#[derive(clap::Args)]
pub(super) struct Completions {
    /// The shell that will read them
    shell: Shell,
}

#[derive(clap::Args)]
pub(super) struct Pages {
    /// Where they go, such as ~/.local/share/man/man1
    folder: PathBuf,
}

fn whole_tool() -> clap::Command {
    let mut tool = commands::tool(|_| true).disable_help_subcommand(true);
    tool.build();
    tool
}

impl Completions {
    pub(super) fn run(&self) -> Result<()> {
        let mut script = Vec::new();
        self.shell.generate(&whole_tool(), &mut script);
        Output::Stdout.write(|out| out.write_all(&script))
    }
}

impl Pages {
    pub(super) fn run(&self) -> Result<()> {
        fs::create_dir_all(&self.folder).with_context(|| format!("cannot make '{}'", self.folder.display()))?;
        let tool = whole_tool();
        tool.get_subcommands().chain([&tool]).try_for_each(|command| {
            let page = Man::new(command.clone());
            Output::File(self.folder.join(page.get_filename())).write(|out| page.render(out))
        })
    }
}
