//! The progress bar of a long run.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use planish_pass::{Pipeline, Progress};

/// A run that ends sooner shows nothing.
const PATIENCE: Duration = Duration::from_secs(1);
const REDRAW_EVERY: Duration = Duration::from_millis(100);

const LAYOUT: &str = "{elapsed:>3} {prefix} [{bar:24}] {pos}/{len} functions  {wide_msg}";

/// Does `work`, and if standard error is a terminal draws there what `progress` says meanwhile.
pub(super) fn shown<T>(pipeline: &Pipeline, progress: &Progress, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    thread::scope(|scope| {
        let (_running, ended) = channel();
        scope.spawn(move || draw(pipeline, progress, &ended));
        work()
    })
}

fn draw(pipeline: &Pipeline, progress: &Progress, ended: &Receiver<()>) {
    let outlasts = |time| ended.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
    if !outlasts(PATIENCE) {
        return;
    }
    let style = ProgressStyle::with_template(LAYOUT).expect("the layout is valid").progress_chars("=> ");
    let (bar, stages) = (ProgressBar::new(0).with_style(style).with_elapsed(PATIENCE), pipeline.stages());
    while outlasts(REDRAW_EVERY) {
        let (stage, (begun, functions)) = (progress.stage(), progress.functions());
        bar.set_prefix(format!("stage {}/{}", stage + 1, stages.len()));
        bar.set_message(stages.get(stage).map(ToString::to_string).unwrap_or_default());
        bar.set_length(functions as u64);
        bar.set_position(begun as u64);
    }
    bar.finish_and_clear();
}
