//! `planish opt`.

use std::fmt::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use planish_pass::{Pipeline, Registry, Runner, Timings};

use super::files::{FileOptions, timed};
use super::output::Output;
use super::say;
use crate::{Source, VerifyEach};

#[derive(clap::Args)]
pub(super) struct Options {
    /// Text or bitcode from LLVM 14 to 22; `-` is standard input
    #[arg(default_value = "-")]
    input: PathBuf,
    /// Run the standard pipeline of this level, as in -O2
    #[arg(short = 'O', value_parser = ["0", "1", "2", "3", "s", "z"], overrides_with = "level")]
    level: Option<String>,
    /// Run these passes, as in 'sroa,function(instcombine),default<O2>'
    #[arg(short, long, value_name = "PIPELINE", conflicts_with = "level")]
    passes: Option<String>,
    #[command(flatten)]
    files: FileOptions,
    /// Verify after every pass
    #[arg(long)]
    verify_each: bool,
    /// Report the time that each pass takes
    #[arg(long)]
    time_passes: bool,
    /// List the passes, and stop
    #[arg(long)]
    print_passes: bool,
    /// Spell out the pipeline, and stop
    #[arg(long)]
    print_pipeline_passes: bool,
}

impl Options {
    pub(super) fn run(&self, registry: &Registry) -> Result<()> {
        let text = self.level.as_ref().map(|level| format!("default<O{level}>"));
        let pipeline = registry.parse(text.as_deref().or(self.passes.as_deref()).unwrap_or_default())?;
        if self.print_passes {
            return Output::Stdout.write(|out| registry.names().try_for_each(|name| writeln!(out, "{name}")));
        }
        if self.print_pipeline_passes {
            return Output::Stdout.write(|out| writeln!(out, "{pipeline}"));
        }
        let (start, timings) = (Instant::now(), Timings::default());
        self.optimise(&pipeline, &timings)?;
        if self.time_passes {
            say(time_report(&timings, start.elapsed()));
        }
        Ok(())
    }

    fn optimise(&self, pipeline: &Pipeline, timings: &Timings) -> Result<()> {
        let mut source = timed(timings, "(fetch)", || self.files.open(&[&self.input]))?.remove(0);
        let mut module = self.files.load(&mut source, timings)?;
        if !pipeline.is_empty() {
            let mut runner = Runner::default();
            if self.time_passes {
                runner.observe(timings);
            }
            if self.verify_each {
                runner.observe(&VerifyEach);
            }
            runner.run(pipeline, &mut module)?;
            if !self.files.disable_verify
                && let Err(diagnostics) = timed(timings, "(verify output)", || crate::verify(&module))
            {
                self.blame_a_pass(pipeline, &mut source)?;
                bail!("the passes left invalid IR\n{diagnostics}");
            }
        }
        self.files.store(module, timings)
    }

    /// Starts over and verifies after every pass, which fails with the name of the first to leave invalid IR.
    fn blame_a_pass(&self, pipeline: &Pipeline, source: &mut Source) -> Result<()> {
        let mut runner = Runner::default();
        runner.observe(&VerifyEach);
        Ok(runner.run(pipeline, &mut self.files.load(source, &Timings::default())?)?)
    }
}

fn time_report(timings: &Timings, elapsed: Duration) -> String {
    let rows = timings.rows();
    let total: Duration = rows.iter().map(|(_, time, _)| time).sum();
    let milliseconds = |time: Duration| time.as_secs_f64() * 1000.0;
    let mut report = format!("{:>10} {:>7} {:>8}  pass\n", "ms", "share", "runs");
    for (name, time, runs) in rows {
        let share = 100.0 * time.div_duration_f64(total);
        writeln!(report, "{:10.2} {share:6.1}% {runs:8}  {name}", milliseconds(time)).expect("a string takes any text");
    }
    let threads = rayon::current_num_threads();
    report
        + &format!("{:10.2} in all; {:.2} elapsed with --threads={threads}", milliseconds(total), milliseconds(elapsed))
}
