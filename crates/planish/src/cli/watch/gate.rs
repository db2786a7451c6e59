//! Switching optimisations off, by name or past a number of runs.

use std::sync::atomic::{AtomicI64, Ordering};

use anyhow::Result;
use planish_ir::Module;
use planish_pass::{Event, Observer, Registry};

use super::names::PassNames;
use super::{Watcher, title};
use crate::cli::say;

#[derive(clap::Args)]
pub(super) struct GateOptions {
    /// Number the runs of optimisations, and skip those after the Nth; -1 skips none
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    opt_bisect_limit: Option<i64>,
    /// Skip these optimisations
    #[arg(long, value_name = "PASS,...", value_delimiter = ',', hide_short_help = true)]
    opt_disable: Vec<String>,
}

impl GateOptions {
    pub(super) fn watcher(&self, registry: &Registry) -> Result<Option<Gate<'_>>> {
        let (limit, disabled) = (self.opt_bisect_limit, PassNames::new(&self.opt_disable, registry)?);
        let is_wanted = limit.is_some() || !disabled.is_empty();
        Ok(is_wanted.then(|| Gate { limit, disabled, runs: AtomicI64::new(0) }))
    }
}

pub(super) struct Gate<'a> {
    limit: Option<i64>,
    disabled: PassNames<'a>,
    runs: AtomicI64,
}

impl Watcher for Gate<'_> {
    fn finish(&self, _: &Module) -> Result<()> {
        self.disabled.note_the_unmatched("-opt-disable");
        Ok(())
    }
}

impl Observer for Gate<'_> {
    fn needs_order(&self) -> bool {
        self.limit.is_some()
    }

    fn allows(&self, event: Event<'_>) -> bool {
        !self.disabled.matches(event.pass)
            && self.limit.is_none_or(|limit| {
                let number = self.runs.fetch_add(1, Ordering::Relaxed) + 1;
                let runs = limit < 0 || number <= limit;
                let verb = if runs { "running" } else { "NOT running" };
                say(format_args!("BISECT: {verb} pass ({number}) {} on {}", event.pass, title(event.unit)));
                runs
            })
    }
}
