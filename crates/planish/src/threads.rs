//! The threads that the command line and plugins run on.

use std::num::NonZeroUsize;
use std::thread;

use anyhow::{Context, Result};

/// Only the pages that a worker touches cost anything.
const WORKER_STACK_BYTES: usize = 64 << 20;

/// Starting a thread for less input than this costs more than it saves.
const INPUT_BYTES_PER_THREAD: usize = 16 << 10;

/// How many threads an input of this size can keep busy.
pub(crate) fn worthwhile(input_bytes: usize) -> usize {
    match input_bytes / INPUT_BYTES_PER_THREAD {
        0 | 1 => 1,
        count => thread::available_parallelism().map_or(1, NonZeroUsize::get).min(count),
    }
}

/// Sets up rayon's global pool, unless the caller is in a pool already. The calling thread is one of the `requested`
/// threads, so asking for one starts none.
pub(crate) fn start(requested: Option<NonZeroUsize>, input_bytes: usize) -> Result<()> {
    if rayon::current_thread_index().is_some() {
        return Ok(());
    }
    let count = requested.map_or_else(|| worthwhile(input_bytes), NonZeroUsize::get);
    pool(count).use_current_thread().build_global().with_context(|| format!("cannot start {count} threads"))
}

/// A pool of `count` threads that passes can run on.
pub(crate) fn pool(count: usize) -> rayon::ThreadPoolBuilder {
    rayon::ThreadPoolBuilder::new().num_threads(count).stack_size(WORKER_STACK_BYTES)
}
