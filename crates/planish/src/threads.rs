//! The threads that the command line and plugins run on.

use std::num::NonZeroUsize;
use std::thread;

use anyhow::{Context, Result};

/// Only the pages that a worker touches cost anything.
const WORKER_STACK_BYTES: usize = 64 << 20;

/// Starting a thread for less input than this costs more than it saves.
const INPUT_BYTES_PER_THREAD: usize = 16 << 10;

/// Sets up rayon's pool. The calling thread is one of its `requested` threads, so asking for one starts none.
pub(crate) fn start(requested: Option<NonZeroUsize>, input_bytes: usize) -> Result<()> {
    let count = match (requested, input_bytes / INPUT_BYTES_PER_THREAD) {
        (Some(count), _) => count.get(),
        (None, 0 | 1) => 1,
        (None, worthwhile) => thread::available_parallelism().map_or(1, NonZeroUsize::get).min(worthwhile),
    };
    pool(count).use_current_thread().build_global().with_context(|| format!("cannot start {count} threads"))
}

/// A pool of `count` threads that passes can run on.
pub(crate) fn pool(count: usize) -> rayon::ThreadPoolBuilder {
    rayon::ThreadPoolBuilder::new().num_threads(count).stack_size(WORKER_STACK_BYTES)
}
