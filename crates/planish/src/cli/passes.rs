//! The passes that a command may use: the program's own, and those of plugins.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result};
use planish_pass::Registry;

use super::spelling::split_flag;
use crate::plugin::Plugin;

pub(super) struct Passes {
    pub registry: Registry,
    pub plugins: Vec<Plugin>,
}

impl Passes {
    pub(super) fn new(registry: Registry) -> Passes {
        Passes { registry, plugins: Vec::new() }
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
