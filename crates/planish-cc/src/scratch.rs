//! The folder for temporary files.

use std::{fs, thread};

use anyhow::{Context, Result};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;
use tempfile::TempDir;

/// A folder that goes when it is dropped, or when the build is interrupted.
pub(crate) fn folder() -> Result<TempDir> {
    let mut signals = Signals::new([SIGINT, SIGTERM])?;
    let folder = tempfile::Builder::new().prefix("planish-").tempdir().context("cannot make a temporary folder")?;
    let path = folder.path().to_owned();
    thread::Builder::new().spawn(move || {
        if let Some(signal) = signals.forever().next() {
            // The process is about to end, and there is nothing to be done about a failure.
            let _ = (fs::remove_dir_all(path), emulate_default_handler(signal));
        }
    })?;
    Ok(folder)
}
