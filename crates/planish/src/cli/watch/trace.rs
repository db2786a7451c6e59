//! A trace of every run of a pass, for Perfetto or `chrome://tracing`.

use std::path::Path;
use std::sync::Mutex;
use std::thread::{self, ThreadId};
use std::time::Instant;

use anyhow::Result;
use planish_ir::Module;
use planish_pass::{Event, Observer, Outcome, PassResult};
use serde_json::json;

use super::{Watcher, lock, title};
use crate::cli::output::Output;

pub(super) struct Trace<'a> {
    path: &'a Path,
    start: Instant,
    /// Each as JSON.
    events: Mutex<Vec<String>>,
    /// The threads so far, a plugin's among them.
    threads: Mutex<Vec<ThreadId>>,
}

impl Trace<'_> {
    pub(super) fn new(path: &Path) -> Trace<'_> {
        Trace { path, start: Instant::now(), events: Mutex::default(), threads: Mutex::default() }
    }

    fn thread_number(&self) -> usize {
        let (this, mut threads) = (thread::current().id(), lock(&self.threads));
        threads.iter().position(|&known| known == this).unwrap_or_else(|| {
            threads.push(this);
            threads.len() - 1
        })
    }
}

impl Observer for Trace<'_> {
    fn after_pass(&self, event: Event<'_>, outcome: Outcome) -> PassResult {
        let microseconds = |time: std::time::Duration| time.as_nanos() as f64 / 1000.0;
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

impl Watcher for Trace<'_> {
    fn finish(&self, _: &Module) -> Result<()> {
        let text = format!("{{\"traceEvents\":[\n{}\n]}}\n", lock(&self.events).join(",\n"));
        Output::named(self.path).write(|out| out.write_all(text.as_bytes()))
    }
}
