//! A trace of every run of a pass, for Perfetto or `chrome://tracing`.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use anyhow::Result;
use planish_ir::Module;
use planish_pass::{Event, Observer, Outcome, PassResult};
use serde_json::json;

use super::{Watcher, lock, title};
use crate::cli::output::Output;

#[derive(clap::Args)]
pub(super) struct TraceOptions {
    /// Write every run of a pass as a Chrome trace
    #[arg(long, hide_short_help = true)]
    time_trace: bool,

    /// Where that trace goes [default: the output's name with .time-trace, or out.time-trace]
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    time_trace_file: Option<PathBuf>,

    /// Leave shorter runs out of that trace
    #[arg(long, value_name = "MICROSECONDS", default_value_t = 0, hide_short_help = true)]
    time_trace_granularity: u64,
}

impl TraceOptions {
    pub(super) fn watcher(&self, output: &Path) -> Option<Trace> {
        let beside_output = || {
            let is_no_file = output == "-" || output.starts_with("/dev");
            if is_no_file { Path::new("out") } else { output }.with_added_extension("time-trace")
        };
        self.time_trace.then(|| Trace {
            path: self.time_trace_file.clone().unwrap_or_else(beside_output),
            shortest: Duration::from_micros(self.time_trace_granularity),
            start: Instant::now(),
            events: Mutex::default(),
            threads: Mutex::default(),
        })
    }
}

pub(super) struct Trace {
    path: PathBuf,
    shortest: Duration,
    start: Instant,
    /// Each as JSON.
    events: Mutex<Vec<String>>,
    /// The threads so far, a plugin's among them.
    threads: Mutex<Vec<ThreadId>>,
}

impl Trace {
    fn thread_number(&self) -> usize {
        let (this, mut threads) = (thread::current().id(), lock(&self.threads));
        threads.iter().position(|&known| known == this).unwrap_or_else(|| {
            threads.push(this);
            threads.len() - 1
        })
    }
}

impl Observer for Trace {
    fn after_pass(&self, event: Event<'_>, outcome: Outcome) -> PassResult {
        if outcome.elapsed < self.shortest {
            return Ok(());
        }
        let microseconds = |time: Duration| time.as_nanos() as f64 / 1000.0;
        let entry = json!({
            "ph": "X",
            "pid": 1,
            "tid": self.thread_number(),
            "ts": microseconds(self.start.elapsed().saturating_sub(outcome.elapsed)),
            "dur": microseconds(outcome.elapsed),
            "name": event.pass,
            "args": { "detail": title(event.unit) },
        });
        lock(&self.events).push(entry.to_string());
        Ok(())
    }
}

impl Watcher for Trace {
    fn finish(&self, _: &Module) -> Result<()> {
        let text = format!("{{\"traceEvents\":[\n{}\n]}}\n", lock(&self.events).join(",\n"));
        Output::named(&self.path).write(|out| out.write_all(text.as_bytes()))
    }
}
