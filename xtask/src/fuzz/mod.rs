//! `cargo xtask fuzz`: runs random programs before and after optimisation, and shrinks those that go wrong.

mod generator;
mod judge;
mod pipeline;
mod shrink;
mod source;

use std::fs;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use fastrand::Rng;

use self::judge::{Case, Fault, Judge};
use self::pipeline::Passes;
use self::shrink::Shrinker;
pub use self::shrink::StillFails;
use self::source::Source;
use crate::setup;
use crate::workspace::{self, Subject};

/// The command line of `cargo xtask fuzz`.
#[derive(clap::Args)]
pub struct Options {
    /// Where the programs come from [default: all]
    #[arg(long, value_delimiter = ',')]
    source: Vec<Source>,
    /// The seeds to try with each source, as FIRST..END or a single number
    #[arg(long, default_value = "0..100", value_parser = parse_seeds)]
    seeds: Range<u64>,
    /// Start no new program after this long
    #[arg(long)]
    seconds: Option<u64>,
    /// The pipeline that every program goes through
    #[arg(long, default_value = "default<O2>")]
    passes: String,
    /// How many random pass orders each program goes through as well
    #[arg(long, default_value_t = 2)]
    orders: usize,
    /// How long to spend on shrinking each failure
    #[arg(long, default_value_t = 120)]
    shrink_seconds: u64,
    /// Start no new program after this many failures
    #[arg(long, default_value_t = 5)]
    max_failures: usize,
    /// How many programs to try at once [default: one for each core]
    #[arg(long, short)]
    jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    subject: Subject,
}

fn parse_seeds(text: &str) -> Result<Range<u64>> {
    Ok(match text.split_once("..") {
        Some((first, end)) => first.parse()?..end.parse()?,
        None => text.parse()?..text.parse::<u64>()?.saturating_add(1),
    })
}

/// Fails if any program went wrong. Each that did leaves a folder under `target/fuzz`.
pub fn run(options: &Options) -> Result<()> {
    setup::provide(&[setup::LLVM, setup::FUZZER])?;
    // The development build has assertions and overflow checks.
    let judge = Judge { planish: options.subject.binary("dev")? };
    let passes = Passes::of(&judge.planish)?;
    let hunt = Hunt { options, judge, passes, start: Instant::now(), tally: Tally::default() };

    let sources = if options.source.is_empty() { Source::value_variants() } else { &options.source };
    let queue = Mutex::new(options.seeds.clone().flat_map(|seed| sources.iter().map(move |&source| (source, seed))));
    let next = || queue.lock().expect("taking a seed cannot panic").next().filter(|_| hunt.goes_on());
    let work = || {
        let try_seed = |(source, seed)| hunt.try_seed(source, seed).with_context(|| format!("{source}, seed {seed}"));
        std::iter::from_fn(next).try_for_each(try_seed)
    };
    let jobs = options.jobs.map_or_else(thread::available_parallelism, Ok)?;
    thread::scope(|scope| {
        let workers: Vec<_> = (0..jobs.get()).map(|_| scope.spawn(work)).collect();
        workers.into_iter().try_for_each(|worker| worker.join().expect("a worker panicked"))
    })?;

    let [passed, failed, skipped] =
        [hunt.tally.passed, hunt.tally.failed, hunt.tally.skipped].map(AtomicUsize::into_inner);
    println!("fuzz: {passed} passed, {failed} failed, {skipped} skipped");
    ensure!(failed == 0, "the failures are under {}", failures_folder().display());
    ensure!(passed > 0, "no program was tried");
    Ok(())
}

fn failures_folder() -> PathBuf {
    workspace::target().join("fuzz")
}

#[derive(Default)]
struct Tally {
    passed: AtomicUsize,
    failed: AtomicUsize,
    /// Programs that run too long even before they are optimised.
    skipped: AtomicUsize,
}

struct Hunt<'a> {
    options: &'a Options,
    judge: Judge,
    passes: Passes,
    start: Instant,
    tally: Tally,
}

impl Hunt<'_> {
    fn goes_on(&self) -> bool {
        self.tally.failed.load(Relaxed) < self.options.max_failures
            && self.options.seconds.is_none_or(|budget| self.start.elapsed() < Duration::from_secs(budget))
    }

    fn try_seed(&self, source: Source, seed: u64) -> Result<()> {
        let program = source.program(seed)?;
        let Some(case) = Case::new(source.compile(&program)?, source.is_runnable())? else {
            self.tally.skipped.fetch_add(1, Relaxed);
            return Ok(());
        };
        let mut rng = Rng::with_seed(seed);
        let orders = (0..self.options.orders).map(|_| self.passes.random_order(&mut rng));
        for pipeline in std::iter::once(self.options.passes.clone()).chain(orders) {
            if let Some((fault, details)) = self.judge.first_fault(&case, &pipeline, Fault::value_variants())? {
                self.tally.failed.fetch_add(1, Relaxed);
                let folder = failures_folder().join(format!("{source}-{seed}"));
                if folder.exists() {
                    fs::remove_dir_all(&folder)?;
                }
                fs::create_dir_all(&folder)?;
                let time = Duration::from_secs(self.options.shrink_seconds);
                let shrinker = Shrinker { judge: &self.judge, fault, pipeline, case, folder: &folder, time };
                let findings = shrinker.run(source, program)?;
                let report = format!("{source}, seed {seed}: {fault}\n{findings}{}\n", details.trim_end());
                println!("{report}");
                return Ok(fs::write(folder.join("report.txt"), report)?);
            }
        }
        self.tally.passed.fetch_add(1, Relaxed);
        Ok(())
    }
}

/// The name under which the command line takes a value of an enum.
fn flag_name(value: &impl ValueEnum) -> String {
    value.to_possible_value().expect("no value is hidden").get_name().to_owned()
}
