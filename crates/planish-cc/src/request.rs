//! What the flags of `clang -cc1` ask of the optimiser.

use crate::job::Job;

/// The work to be done on one module.
#[derive(Debug, PartialEq)]
pub struct Request {
    /// The passes, as pipeline text.
    pub pipeline: String,
    /// Whether `-mllvm -passes=` has put others in the place of the standard pipeline.
    pub names_passes: bool,
    /// The passes of the standard pipeline that are switched off.
    pub disabled: Vec<&'static str>,
    /// More flags for `planish opt`.
    pub options: Vec<String>,
}

/// Flags, by how they start, that make LLVM's optimiser do something that planish cannot.
const FOREIGN_FLAGS: &str = "
    -fprofile-instrument -fprofile-sample-use -fprofile-arcs -coverage-notes-file -coverage-data-file -fmemory-profile
    -fpseudo-probe-for-profiling -fdebug-info-for-profiling -fexperimental-sanitize-metadata -fsanitize-skip-hot-cutoff
    -fallow-runtime-check-skip-hot-cutoff -fenable-matrix -flto -fthinlto-index -fembed-bitcode -fcuda-is-device
    -fopenmp-is-target-device -fsycl-is-device";

/// The same for options given through `-mllvm`.
const FOREIGN_OPTIONS: &str = "-asan- -sanitizer-coverage- -polly";

/// The sanitizers that planish has, or that are all the work of the front end, the back end or a library.
const SANITIZERS: &str = "
    address fuzzer fuzzer-no-link leak scudo safe-stack shadow-call-stack alignment array-bounds bool builtin enum
    float-cast-overflow float-divide-by-zero function implicit-bitfield-conversion implicit-integer-sign-change
    implicit-signed-integer-truncation implicit-unsigned-integer-truncation integer-divide-by-zero nonnull-attribute null
    nullability-arg nullability-assign nullability-return objc-cast object-size pointer-overflow return
    returns-nonnull-attribute shift-base shift-exponent signed-integer-overflow unreachable unsigned-integer-overflow
    unsigned-shift-base vla-bound vptr";

/// What may follow `-fsanitize-coverage-`. Each is a parameter of `sancov-module` too.
const COVERAGE: &str = "
    type=1 type=2 type=3 indirect-calls trace-cmp trace-div trace-gep trace-pc trace-pc-guard inline-8bit-counters
    inline-bool-flag pc-table no-prune stack-depth trace-loads trace-stores control-flow";

/// Clang's flags for remarks, and those of `planish opt`.
const REMARK_FLAGS: [(&str, &str); 3] = [
    ("-Rpass=", "-pass-remarks="),
    ("-Rpass-missed=", "-pass-remarks-missed="),
    ("-Rpass-analysis=", "-pass-remarks-analysis="),
];

fn lists(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

fn starts_as_listed(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|start| word.starts_with(start))
}

fn names<'a>(job: &'a Job, flag: &'a str) -> impl Iterator<Item = &'a str> {
    job.suffixes(flag).flat_map(|list| list.split(','))
}

fn has_address_sanitizer(job: &Job) -> bool {
    names(job, "-fsanitize=").any(|name| name == "address")
}

/// A flag without its value, and as the driver was given it if that is nothing like it.
fn as_written(flag: &str) -> String {
    match flag.split('=').next().unwrap_or(flag) {
        "-coverage-notes-file" | "-coverage-data-file" => "--coverage",
        "-fprofile-instrument" | "-fprofile-instrument-path" => "-fprofile-generate",
        "-fprofile-instrument-use" | "-fprofile-instrument-use-path" => "-fprofile-use",
        name => name,
    }
    .to_owned()
}

/// A flag of the job that needs a pass which only LLVM has.
pub(crate) fn foreign_flag(job: &Job) -> Option<String> {
    let flag = job.arguments().iter().find(|word| starts_as_listed(FOREIGN_FLAGS, word));
    let option =
        job.values("-mllvm").find(|&option| starts_as_listed(FOREIGN_OPTIONS, option) && option != OUTLINE_CHECKS);
    let sanitizer = names(job, "-fsanitize=").find(|name| !lists(SANITIZERS, name));
    let coverage = job.suffixes("-fsanitize-coverage-").find(|feature| !lists(COVERAGE, feature));
    let is_instrumented = has_address_sanitizer(job) || job.suffixes("-fsanitize-coverage-").next().is_some();
    let is_supported = |triple: &&str| triple.starts_with("x86_64-") && triple.ends_with("-linux-gnu");
    let triple = job.values("-triple").next_back().filter(|triple| is_instrumented && !is_supported(triple));
    (flag.map(String::as_str).or(option).map(as_written))
        .or(sanitizer.map(|name| format!("-fsanitize={name}")))
        .or(coverage.map(|feature| format!("-fsanitize-coverage-{feature}")))
        .or(triple.map(|triple| format!("a sanitizer for {triple}")))
}

impl Request {
    /// `takes_option` picks those of `-mllvm` that are for the optimiser.
    pub(crate) fn of(job: &Job, takes_option: impl Fn(&str) -> bool) -> Request {
        let named = job.values("-mllvm").filter_map(pipeline_in).next_back();
        let optimisation = named.map_or_else(|| format!("default<O{}>", level(job)), String::from);
        let passes = [Some(optimisation).filter(|text| !text.is_empty()), coverage(job), address_sanitizer(job)];
        // `-fno-unroll-loops` needs nothing here: the front end marks the loops.
        let switches = [("loop-vectorize", job.has("-vectorize-loops")), ("slp-vectorizer", job.has("-vectorize-slp"))];
        let remarks =
            REMARK_FLAGS.iter().filter_map(|(theirs, ours)| Some([ours, job.suffixes(theirs).last()?].concat()));
        let record = job.values("-opt-record-file").next_back().map(|file| format!("-pass-remarks-output={file}"));
        let options = job
            .values("-mllvm")
            .filter(|option| takes_option(option) && pipeline_in(option).is_none())
            .map(String::from);
        Request {
            pipeline: passes.into_iter().flatten().collect::<Vec<_>>().join(","),
            names_passes: named.is_some(),
            disabled: switches.into_iter().filter(|(_, is_on)| !is_on).map(|(pass, _)| pass).collect(),
            options: remarks.chain(record).chain(options).collect(),
        }
    }
}

fn pipeline_in(option: &str) -> Option<&str> {
    option.trim_start_matches('-').strip_prefix("passes=")
}

fn level(job: &Job) -> &str {
    let is_level = |level: &&str| ["", "g", "s", "z", "fast"].contains(level) || level.parse::<u32>().is_ok();
    match job.suffixes("-O").rfind(is_level).unwrap_or("0") {
        "" | "g" => "1",
        level @ ("0" | "1" | "2" | "s" | "z") => level,
        _ => "3",
    }
}

fn coverage(job: &Job) -> Option<String> {
    let features: Vec<_> = job.suffixes("-fsanitize-coverage-").collect();
    // Without a type, the other features do nothing.
    features
        .iter()
        .any(|feature| feature.starts_with("type="))
        .then(|| format!("sancov-module<{}>", features.join(";")))
}

fn address_sanitizer(job: &Job) -> Option<String> {
    let switches = [
        ("recover", names(job, "-fsanitize-recover=").any(|name| name == "address")),
        ("use-after-scope", job.has("-fsanitize-address-use-after-scope")),
        ("odr-indicator", !job.has("-fno-sanitize-address-use-odr-indicator")),
        ("globals-gc", job.has("-fsanitize-address-globals-dead-stripping")),
        ("outline", job.values("-mllvm").any(|option| option == OUTLINE_CHECKS)),
        ("destructor", !job.has("-fsanitize-address-destructor=none")),
    ];
    let switches = switches.map(|(name, is_on)| format!("{}{name};", if is_on { "" } else { "no-" })).concat();
    let returns = job.suffixes("-fsanitize-address-use-after-return=").next_back().unwrap_or("runtime");
    has_address_sanitizer(job).then(|| format!("asan<{switches}use-after-return={returns}>"))
}

/// What the driver turns `-fsanitize-address-outline-instrumentation` into.
const OUTLINE_CHECKS: &str = "-asan-instrumentation-with-call-threshold=0";
