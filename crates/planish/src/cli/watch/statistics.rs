//! The tables of counters and of times.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;
use planish_ir::Module;
use planish_pass::{Observer, Timings};

use super::{Watcher, bare, lock};
use crate::cli::say;

#[derive(Default)]
pub(super) struct Counters(Mutex<BTreeMap<(String, String), u64>>);

impl Observer for Counters {
    fn count(&self, pass: &str, counter: &str, amount: u64) {
        if amount > 0 {
            *lock(&self.0).entry((bare(pass).to_owned(), counter.to_owned())).or_default() += amount;
        }
    }
}

impl Watcher for Counters {
    fn finish(&self, _: &Module) -> Result<()> {
        lock(&self.0).iter().for_each(|((pass, counter), total)| say(format_args!("{total:10} {pass} - {counter}")));
        Ok(())
    }
}

pub(in crate::cli) fn time_report(timings: &Timings, elapsed: Duration) -> String {
    let rows = timings.rows();
    let total: Duration = rows.iter().filter(|row| !row.0.ends_with("(nested)")).map(|(_, time, _)| time).sum();
    let milliseconds = |time: Duration| time.as_secs_f64() * 1000.0;
    let mut report = format!("{:>10} {:>7} {:>8}  pass\n", "ms", "share", "runs");
    for (name, time, runs) in rows {
        let share = 100.0 * time.div_duration_f64(total);
        writeln!(report, "{:10.2} {share:6.1}% {runs:8}  {name}", milliseconds(time)).expect("a string takes any text");
    }
    let threads = rayon::current_num_threads();
    report
        + &format!("{:10.2} in the longest chain of dependent tasks\n", milliseconds(timings.longest_chain()))
        + &format!("{:10.2} in all; {:.2} elapsed with --threads={threads}", milliseconds(total), milliseconds(elapsed))
}
