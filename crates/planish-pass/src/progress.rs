//! How far a pipeline has come. Unlike an observer, this costs nothing for each pass.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// Counters that a [`Runner`](crate::Runner) keeps up to date, for another thread to read.
#[derive(Default)]
pub struct Progress {
    stage: AtomicUsize,
    functions: AtomicUsize,
    visits: AtomicUsize,
}

impl Progress {
    /// The position of the running step among the pipeline's [`stages`](crate::Pipeline::stages).
    pub fn stage(&self) -> usize {
        self.stage.load(Relaxed)
    }

    /// About how many functions the running sweep has begun on, and how many it has in all. Outside a sweep both are 0.
    pub fn functions(&self) -> (usize, usize) {
        let all = self.functions.load(Relaxed);
        (self.visits.load(Relaxed).min(all), all)
    }

    pub(crate) fn begin_stage(&self, stage: usize) {
        self.stage.store(stage, Relaxed);
        self.begin_sweep(0);
    }

    pub(crate) fn begin_sweep(&self, functions: usize) {
        self.visits.store(0, Relaxed);
        self.functions.store(functions, Relaxed);
    }

    pub(crate) fn visit_function(&self) {
        self.visits.fetch_add(1, Relaxed);
    }
}
