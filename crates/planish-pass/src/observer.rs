//! Watching passes run.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use planish_ir::{Body, GlobalId, Module};
use rustc_hash::FxHashMap;

use crate::PassResult;

/// What a pass has worked on.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum Unit<'a> {
    Module(&'a Module),
    /// One function. The module shows no bodies.
    Function {
        module: &'a Module,
        id: GlobalId,
        body: &'a Body,
    },
}

/// Something told of every pass that runs, on the thread that ran it.
pub trait Observer: Sync {
    /// Called after a pass. An error counts as that pass's failure.
    fn after_pass(&self, pass: &str, unit: Unit<'_>, elapsed: Duration) -> PassResult;
}

/// An observer that adds up each pass's time, over all threads.
#[derive(Default)]
pub struct Timings {
    totals: Mutex<FxHashMap<String, (Duration, usize)>>,
}

impl Timings {
    /// Counts one run of something that is not a pass.
    pub fn add(&self, name: &str, elapsed: Duration) {
        let mut totals = self.totals.lock().unwrap_or_else(PoisonError::into_inner);
        match totals.get_mut(name) {
            Some(total) => *total = (total.0 + elapsed, total.1 + 1),
            None => drop(totals.insert(name.to_owned(), (elapsed, 1))),
        }
    }

    /// Each name with its total time and its number of runs, the slowest first.
    pub fn rows(&self) -> Vec<(String, Duration, usize)> {
        let totals = self.totals.lock().unwrap_or_else(PoisonError::into_inner);
        let mut rows: Vec<_> = totals.iter().map(|(name, &(time, runs))| (name.clone(), time, runs)).collect();
        rows.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        rows
    }
}

impl Observer for Timings {
    fn after_pass(&self, pass: &str, _: Unit<'_>, elapsed: Duration) -> PassResult {
        self.add(pass, elapsed);
        Ok(())
    }
}
