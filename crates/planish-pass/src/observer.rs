//! Watching passes run.

use std::sync::Mutex;
use std::time::Duration;

use planish_ir::{Body, GlobalId, Inst, Module};
use rustc_hash::FxHashMap;

use crate::runner::lock;
use crate::{PassError, PassResult};

/// What a pass works on.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum Unit<'a> {
    Module(&'a Module),
    /// One function. The module shows no bodies, and does not list the globals requested during this sweep.
    Function {
        module: &'a Module,
        id: GlobalId,
        body: &'a Body,
    },
}

/// One run of one pass.
#[derive(Clone, Copy)]
pub struct Event<'a> {
    /// The pass's name.
    pub pass: &'a str,
    /// Whether the pass may be left out without harm.
    pub is_optimisation: bool,
    /// How many passes are running around this one.
    pub depth: usize,
    /// What it works on.
    pub unit: Unit<'a>,
}

/// How a pass's run went.
#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    /// The time that it took, nested passes included.
    pub elapsed: Duration,
    /// Whether it edited the function. For a module pass that is not known.
    pub has_changed: Option<bool>,
}

/// What a remark is about.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum RemarkKind {
    /// Something was done.
    Passed,
    /// Something was not done.
    Missed,
    /// Something was found out.
    Analysis,
}

/// Something told of every pass that runs, on the thread that runs it.
#[allow(unused_variables)]
pub trait Observer: Sync {
    /// Whether events must come one at a time and in a fixed order. The passes then run on one thread, to the same result.
    fn needs_order(&self) -> bool {
        false
    }

    /// Whether an optimisation may run. Every observer is asked.
    fn allows(&self, event: Event<'_>) -> bool {
        true
    }

    /// Called before the module's bodies are lent out to function passes.
    fn before_sweep(&self, module: &Module) {}

    /// Called once they are all done with, with the time that this would have taken on any number of cores.
    fn after_sweep(&self, longest_chain: Duration) {}

    /// Called before a pass that runs.
    fn before_pass(&self, event: Event<'_>) {}

    /// Called after a pass that succeeded. An error counts as that pass's failure.
    fn after_pass(&self, event: Event<'_>, outcome: Outcome) -> PassResult {
        Ok(())
    }

    /// Called after a pass that failed or panicked, or that an observer found fault with.
    fn pass_failed(&self, pass: &str, error: &PassError) {}

    /// Called when a pass adds to one of its counters.
    fn count(&self, pass: &str, counter: &str, amount: u64) {}

    /// Called when a pass remarks on a function, or on an instruction of it. `message` builds the text.
    fn remark(&self, event: Event<'_>, kind: RemarkKind, inst: Option<Inst>, message: &dyn Fn() -> String) {}
}

/// An observer that adds up each pass's time, over all threads.
#[derive(Default)]
pub struct Timings {
    totals: Mutex<FxHashMap<String, (Duration, usize)>>,
    longest_chain: Mutex<Duration>,
}

impl Timings {
    /// Counts one run of something that is not a pass.
    pub fn add(&self, name: &str, elapsed: Duration) {
        let mut totals = lock(&self.totals);
        match totals.get_mut(name) {
            Some(total) => *total = (total.0 + elapsed, total.1 + 1),
            None => drop(totals.insert(name.to_owned(), (elapsed, 1))),
        }
    }

    /// The time of the longest chain of tasks on functions that each had to wait for the one before.
    pub fn longest_chain(&self) -> Duration {
        *lock(&self.longest_chain)
    }

    /// Each name with its total time and its number of runs, the slowest first.
    pub fn rows(&self) -> Vec<(String, Duration, usize)> {
        let mut rows: Vec<_> =
            lock(&self.totals).iter().map(|(name, &(time, runs))| (name.clone(), time, runs)).collect();
        rows.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        rows
    }
}

impl Observer for Timings {
    fn after_sweep(&self, longest_chain: Duration) {
        *lock(&self.longest_chain) += longest_chain;
    }

    /// A pass that another has run gets a row of its own, marked `nested`: its time is in the other's too.
    fn after_pass(&self, event: Event<'_>, outcome: Outcome) -> PassResult {
        match event.depth {
            0 => self.add(event.pass, outcome.elapsed),
            _ => self.add(&format!("{} (nested)", event.pass), outcome.elapsed),
        }
        Ok(())
    }
}
