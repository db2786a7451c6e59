//! The passes that a command may use: the program's own, and those of plugins.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use planish_pass::Registry;

use super::output::Output;
use super::spelling::split_flag;
use crate::plugin::Plugin;

/// The flags about passes that `opt` and `llc` share.
#[derive(clap::Args)]
#[command(next_help_heading = "Pipeline")]
pub(super) struct PassOptions {
    /// Load the passes of a plugin
    #[arg(long, visible_alias = "load", value_name = "FILE")]
    load_pass_plugin: Vec<PathBuf>,

    /// List the passes, and stop
    #[arg(long)]
    pub print_passes: bool,

    /// Spell out the pipeline, and stop
    #[arg(long)]
    pub print_pipeline_passes: bool,
}

pub(super) struct Passes {
    pub registry: Registry,
    pub plugins: Vec<Plugin>,
}

impl Passes {
    pub(super) fn new(registry: Registry) -> Passes {
        Passes { registry, plugins: Vec::new() }
    }

    /// Prints all names.
    pub(super) fn list(&self) -> Result<()> {
        Output::Stdout.write(|out| self.registry.names().try_for_each(|name| writeln!(out, "{name}")))
    }

    /// The names of the passes that a pass crate or a plugin has added.
    pub(super) fn own(&self) -> Vec<String> {
        let built_in = crate::registry();
        self.registry.names().filter(|name| !built_in.names().any(|known| known == *name)).map(String::from).collect()
    }

    /// Loads a plugin, unless it is loaded already.
    pub(super) fn load(&mut self, path: &Path) -> Result<()> {
        let file = path.canonicalize().ok();
        if !self.plugins.iter().any(|plugin| plugin.path().canonicalize().ok() == file) {
            let plugin = Plugin::load(path, &mut self.registry);
            self.plugins.push(plugin.with_context(|| format!("cannot load the plugin '{}'", path.display()))?);
        }
        Ok(())
    }

    /// Loads the plugins that normalised arguments name. That comes before parsing them, as a pass's name can be a flag.
    pub(super) fn load_named(&mut self, arguments: &[OsString]) -> Result<()> {
        let flags = arguments.iter().take_while(|argument| *argument != "--");
        let values = flags.filter_map(|flag| split_flag(flag));
        let mut paths = values.filter_map(|(name, path)| path.filter(|_| matches!(name, "load" | "load-pass-plugin")));
        paths.try_for_each(|path| self.load(path.as_ref()))
    }
}
