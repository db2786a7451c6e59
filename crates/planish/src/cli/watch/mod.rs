//! The flags that show or limit what passes do, each served by an observer.

mod gate;
mod names;
mod print;
mod remarks;
mod report;
mod statistics;
mod trace;

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use anyhow::Result;
use planish_codegen::Compilation;
use planish_ir::Module;
use planish_pass::{Observer, Registry, Runner, Timings, Unit};

use super::files::FileOptions;
use super::say;
use crate::VerifyEach;

/// An observer that also sees the module before the first pass and after the last, even if that has failed.
pub(super) trait Watcher: Observer {
    fn begin(&self, _: &Module) {}

    fn finish(&self, _: &Module) -> Result<()> {
        Ok(())
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Seeing what passes do")]
pub(super) struct WatchOptions {
    #[command(flatten)]
    print: print::PrintOptions,
    #[command(flatten)]
    gate: gate::GateOptions,
    #[command(flatten)]
    remarks: remarks::RemarkOptions,
    /// Write a web page of each pass's time and changes
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Verify the IR after every pass
    #[arg(long, alias = "verify-machineinstrs")]
    verify_each: bool,
    /// Report the time that each pass takes
    #[arg(long)]
    time_passes: bool,
    /// Print what the passes have counted
    #[arg(long)]
    stats: bool,
    #[command(flatten)]
    trace: trace::TraceOptions,
}

impl WatchOptions {
    /// The observers that the flags ask for. With a compilation, they print a function's machine code once it has some.
    pub(super) fn watchers<'w>(
        &'w self,
        registry: &Registry,
        files: &FileOptions,
        compilation: Option<&'w Compilation>,
    ) -> Result<Vec<Box<dyn Watcher + 'w>>> {
        fn boxed<'a>(watcher: impl Watcher + 'a) -> Box<dyn Watcher + 'a> {
            Box::new(watcher)
        }
        let watchers = [
            self.trace.watcher(&files.output).map(boxed),
            self.report.as_ref().map(|path| boxed(report::Report::new(path, &self.print.filter_print_funcs))),
            self.gate.watcher(registry)?.map(boxed),
            self.print.watcher(registry, compilation)?.map(boxed),
            self.remarks.watcher().map(boxed),
            self.stats.then(|| boxed(statistics::Counters::default())),
        ];
        Ok(watchers.into_iter().flatten().collect())
    }

    /// A runner that tells the watchers of each pass, and that times and verifies as the flags ask.
    pub(super) fn runner<'r>(&self, watchers: &'r [Box<dyn Watcher + '_>], timings: &'r Timings) -> Runner<'r> {
        let mut runner = Runner::default();
        runner.on_warning(&|message| say(format_args!("planish: warning: {message}")));
        if self.time_passes {
            runner.observe(timings);
        }
        watchers.iter().for_each(|watcher| runner.observe(&**watcher));
        if self.verify_each {
            runner.observe(&VerifyEach);
        }
        runner
    }

    /// Prints the times of a run that began at `start`, if the flags ask for them.
    pub(super) fn report_times(&self, timings: &Timings, start: Instant) {
        if self.time_passes {
            say(statistics::time_report(timings, start.elapsed()));
        }
    }
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A pass's name without its parameters.
pub(super) fn bare(pass: &str) -> &str {
    pass.split('<').next().unwrap_or(pass)
}

fn title(unit: Unit<'_>) -> String {
    match unit {
        Unit::Module(_) => "[module]".to_owned(),
        Unit::Function { module, id, .. } => module.name_of(id).escape_debug().to_string(),
    }
}
