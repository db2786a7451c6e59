//! `cargo xtask fuzz`: runs random programs before and after optimisation, and shrinks those that go wrong.

mod case;
mod choices;
mod cpp;
mod gpu;
mod ir;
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

use self::judge::{Fault, Judge, Verdict, llvm_accepts_all};
use self::pipeline::Passes;
use self::shrink::Shrinker;
pub use self::shrink::StillFails;
use self::source::Source;
use crate::setup;
use crate::workspace::{self, Subject};

/// How many programs' outputs LLVM verifies at once.
const BATCH: usize = 32;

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
    #[arg(long, default_value_t = 60)]
    shrink_seconds: u64,
    /// Start no new program after this many failures
    #[arg(long, default_value_t = 5)]
    max_failures: usize,
    /// How many programs to try at once [default: one for each core]
    #[arg(long, short)]
    jobs: Option<NonZeroUsize>,
    /// Where failures and Csmith's programs are kept [default: target/fuzz]
    #[arg(long)]
    folder: Option<PathBuf>,
    #[command(flatten)]
    subject: Subject,
}

fn parse_seeds(text: &str) -> Result<Range<u64>> {
    Ok(match text.split_once("..") {
        Some((first, end)) => first.parse()?..end.parse()?,
        None => text.parse()?..text.parse::<u64>()?.saturating_add(1),
    })
}

/// Fails if any program went wrong.
pub fn run(options: &Options) -> Result<()> {
    setup::provide(&[setup::LLVM, setup::FUZZER])?;
    if options.source.is_empty() || options.source.contains(&Source::Gpu) {
        setup::provide_cuda()?;
    }
    // The development build has assertions and overflow checks.
    let judge = Judge { planish: options.subject.binary("dev")? };
    let passes = (options.orders > 0).then(|| Passes::of(&judge.planish)).transpose()?;
    let folder = options.folder.clone().unwrap_or_else(|| workspace::target().join("fuzz"));
    let hunt = Hunt { options, judge, passes, folder, start: Instant::now(), tally: Tally::default() };

    let sources = if options.source.is_empty() { Source::value_variants() } else { &options.source };
    let queue = Mutex::new(options.seeds.clone().flat_map(|seed| sources.iter().map(move |&source| (source, seed))));
    let next = || queue.lock().expect("taking a seed cannot panic").next().filter(|_| hunt.goes_on());
    let jobs = options.jobs.map_or_else(thread::available_parallelism, Ok)?.get();
    // A pool of its own keeps each worker's reading and writing of modules on that worker.
    let work = || rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(|| hunt.work(next));
    thread::scope(|scope| {
        let workers: Vec<_> = (0..jobs).map(|_| scope.spawn(work)).collect();
        workers.into_iter().try_for_each(|worker| worker.join().expect("a worker panicked"))
    })?;

    let [passed, failed, skipped] =
        [hunt.tally.passed, hunt.tally.failed, hunt.tally.skipped].map(AtomicUsize::into_inner);
    println!("fuzz: {passed} passed, {failed} failed, {skipped} skipped");
    ensure!(failed == 0, "the failures are under {}", hunt.folder.display());
    ensure!(passed > 0, "no program was tried");
    Ok(())
}

#[derive(Default)]
struct Tally {
    passed: AtomicUsize,
    failed: AtomicUsize,
    /// Programs that run too long or have undefined behaviour even before they are optimised.
    skipped: AtomicUsize,
}

struct Hunt<'a> {
    options: &'a Options,
    judge: Judge,
    passes: Option<Passes>,
    folder: PathBuf,
    start: Instant,
    tally: Tally,
}

impl Hunt<'_> {
    fn goes_on(&self) -> bool {
        self.tally.failed.load(Relaxed) < self.options.max_failures
            && self.options.seconds.is_none_or(|budget| self.start.elapsed() < Duration::from_secs(budget))
    }

    /// Tries seeds for as long as there are any. LLVM verifies their outputs in batches.
    fn work(&self, next: impl Fn() -> Option<(Source, u64)>) -> Result<()> {
        let try_seed = |(source, seed), fault| {
            self.try_seed(source, seed, fault).with_context(|| format!("{source}, seed {seed}"))
        };
        let mut seeds = std::iter::from_fn(next).peekable();
        while seeds.peek().is_some() {
            let (mut passed, mut outputs) = (Vec::new(), Vec::new());
            for seed in seeds.by_ref().take(BATCH) {
                if let Some(more) = try_seed(seed, Fault::Miscompile)? {
                    passed.push(seed);
                    outputs.extend(more);
                }
            }
            let mut count = passed.len();
            if !llvm_accepts_all(&outputs)? {
                for seed in passed {
                    count -= usize::from(try_seed(seed, Fault::InvalidOutput)?.is_none());
                }
            }
            self.tally.passed.fetch_add(count, Relaxed);
        }
        Ok(())
    }

    /// Looks for `fault` under every pipeline. Gives the optimised modules, unless the program is skipped or fails.
    fn try_seed(&self, source: Source, seed: u64, fault: Fault) -> Result<Option<Vec<Vec<u8>>>> {
        let Some(case) = source.case(seed, &self.folder)? else {
            self.tally.skipped.fetch_add(1, Relaxed);
            return Ok(None);
        };
        let mut trials =
            vec![(self.options.passes.clone(), [fault].into_iter().chain(source.sampled_faults(seed)).collect())];
        if let Some(passes) = &self.passes {
            let mut rng = Rng::with_seed(!seed);
            trials.extend((0..self.options.orders).map(|_| (passes.random_order(&mut rng), vec![fault])));
        }
        let mut outputs = Vec::new();
        for (pipeline, faults) in trials {
            match self.judge.examine(&case, &pipeline, &faults).with_context(|| format!("under {pipeline}"))? {
                Verdict::Passed(output) => outputs.push(output),
                Verdict::Failed(fault, details) => {
                    let (folder, time) = (
                        self.folder.join(format!("{source}-{seed}")),
                        Duration::from_secs(self.options.shrink_seconds),
                    );
                    let shrinker = Shrinker { judge: &self.judge, fault, pipeline, case, folder: &folder, time };
                    return self.report(source, seed, shrinker, &details).map(|()| None);
                }
            }
        }
        Ok(Some(outputs))
    }

    fn report(&self, source: Source, seed: u64, shrinker: Shrinker<'_>, details: &str) -> Result<()> {
        self.tally.failed.fetch_add(1, Relaxed);
        let (folder, fault) = (shrinker.folder, shrinker.fault);
        if folder.exists() {
            fs::remove_dir_all(folder)?;
        }
        fs::create_dir_all(folder)?;
        let findings = shrinker.run(source, source.program(seed)?)?;
        let report = format!("{source}, seed {seed}: {fault}\n{findings}{}\n", details.trim_end());
        println!("{report}");
        Ok(fs::write(folder.join("report.txt"), report)?)
    }
}

/// The name under which the command line takes a value of an enum.
fn flag_name(value: &impl ValueEnum) -> String {
    value.to_possible_value().expect("no value is hidden").get_name().to_owned()
}
