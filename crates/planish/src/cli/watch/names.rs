//! The passes that a flag names.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::Result;
use planish_pass::Registry;

use super::bare;
use crate::cli::say;

/// Each name, and whether a pass has matched it.
pub(super) struct PassNames<'a>(Vec<(&'a str, AtomicBool)>);

impl<'a> PassNames<'a> {
    /// Fails on a name that no pass has.
    pub fn new(names: &'a [String], registry: &Registry) -> Result<PassNames<'a>> {
        names.iter().try_for_each(|name| registry.require(name))?;
        Ok(PassNames(names.iter().map(|name| (name.as_str(), AtomicBool::new(false))).collect()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn matches(&self, pass: &str) -> bool {
        let matching = self.0.iter().filter(|(name, _)| *name == bare(pass));
        matching.inspect(|(_, has_matched)| has_matched.store(true, Relaxed)).count() > 0
    }

    /// The standard pipelines run other passes than LLVM's, so a name that is right there may match nothing here.
    pub fn note_the_unmatched(&self, flag: &str) {
        for (name, _) in self.0.iter().filter(|(_, has_matched)| !has_matched.load(Relaxed)) {
            say(format_args!(
                "planish: note: {flag}={name} has had no effect; -print-pipeline-passes shows the passes"
            ));
        }
    }
}
