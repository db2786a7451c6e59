//! The folder for temporary files.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, thread};

use anyhow::{Context, Result};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

const SIGNALS: [i32; 2] = [SIGINT, SIGTERM];

/// A job that is still running may add a file to the folder while that is being emptied.
const REMOVAL_ATTEMPTS: usize = 3;

/// A folder that goes when it is dropped, or when the build is interrupted.
pub(crate) struct Scratch {
    path: PathBuf,
    /// The signal that has arrived, or 0.
    signal: Arc<AtomicUsize>,
}

impl Scratch {
    pub fn new() -> Result<Scratch> {
        let (signal, mut signals) = (Arc::new(AtomicUsize::new(0)), Signals::new(SIGNALS)?);
        for number in SIGNALS {
            signal_hook::flag::register_usize(number, signal.clone(), number as usize)?;
        }
        let folder = tempfile::Builder::new().prefix("planish-").tempdir().context("cannot make a temporary folder")?;
        let scratch = Scratch { path: folder.keep(), signal };
        let path = scratch.path.clone();
        thread::Builder::new().spawn(move || clean_up(&path, signals.forever().next()))?;
        Ok(scratch)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Scratch {
    /// Ctrl-C ends the jobs too, and their failure must not be reported as the outcome.
    fn drop(&mut self) {
        clean_up(&self.path, SIGNALS.into_iter().find(|&it| it as usize == self.signal.load(Ordering::SeqCst)));
    }
}

/// Removes the folder, and ends the process as the signal would have. There is nothing to be done about a failure.
fn clean_up(folder: &Path, signal: Option<i32>) {
    let _ = (0..REMOVAL_ATTEMPTS).any(|_| fs::remove_dir_all(folder).is_ok());
    let _ = signal.map(emulate_default_handler);
}
