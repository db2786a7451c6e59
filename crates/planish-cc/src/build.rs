//! Running the jobs of one command line, as clang's driver would.

use std::fmt::Display;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};

use crate::back_end::BackEnd;
use crate::clang::{Clang, RELEASES, cannot_run, release_in, status_of};
use crate::job::{Job, Listing};
use crate::request::foreign_flag;
use crate::scratch::Scratch;
use crate::{Optimiser, Request, split};

const PLUGIN_FLAG: &str = "-fpass-plugin=";

pub(crate) struct Build<'a> {
    pub clang: &'a Clang,
    optimiser: &'a mut dyn Optimiser,
    scratch: Scratch,
}

/// Who optimises the file of a job.
pub(crate) enum Route {
    Clang { because: String },
    Planish(Request),
}

/// Prints a line to standard error. If that is closed, the build goes on.
fn say(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

pub(crate) fn explain_hand_over(what: &str, because: &str, optimiser: &dyn Optimiser) {
    let loss = if optimiser.has_own_passes() { ", and your own passes do not run" } else { "" };
    say(format_args!("planish: note: {because}, so clang alone compiles {what}{loss}"));
}

impl<'a> Build<'a> {
    pub fn new(clang: &'a Clang, optimiser: &'a mut dyn Optimiser) -> Result<Build<'a>> {
        Ok(Build { clang, optimiser, scratch: Scratch::new()? })
    }

    pub fn temporary(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// Where the front end's output goes.
    pub fn unoptimised(&self) -> PathBuf {
        self.temporary("unoptimised.bc")
    }

    pub fn run(&mut self, arguments: &[&str]) -> Result<u8> {
        let mut asking = self.clang.driver();
        // The driver names its temporary files in TMPDIR.
        asking.arg("-###").args(arguments).env("TMPDIR", self.scratch.path()).stdin(Stdio::null());
        let answer = asking.output().with_context(|| cannot_run(&asking))?;
        let Ok(listing) = str::from_utf8(&answer.stderr).map(Listing::parse) else {
            explain_hand_over("this command", "a path or an argument is not UTF-8", self.optimiser);
            return self.clang.run(arguments);
        };
        // With nothing to run, the driver has a question to answer or a mistake to point out.
        if listing.jobs.is_empty() || !answer.status.success() || arguments.contains(&"-###") {
            return self.clang.run(arguments);
        }
        if arguments.iter().any(|word| word.starts_with("-MJ") || *word == "-fdriver-only") {
            // The driver writes the compilation database itself.
            let status = status_of(self.clang.driver().args(["-fdriver-only", "-w"]).args(arguments))?;
            if status != 0 || arguments.contains(&"-fdriver-only") {
                return Ok(status);
            }
        }
        let is_verbose = arguments.contains(&"-v") || arguments.contains(&"--verbose");
        let is_shown =
            |line: &&&str| is_verbose || ["warning: ", "remark: ", "note: "].iter().any(|it| line.contains(it));
        listing.other_lines.iter().filter(is_shown).for_each(say);
        self.run_jobs(&listing.jobs, is_verbose)
    }

    /// After a failure, the jobs that do not need its output still run.
    fn run_jobs(&mut self, jobs: &[Job], is_verbose: bool) -> Result<u8> {
        let (mut first_failure, mut missing) = (None, Vec::<&str>::new());
        for job in jobs {
            if !missing.iter().any(|file| job.has(file)) {
                if is_verbose {
                    say(job);
                }
                let status = self.run_job(job);
                if !matches!(status, Ok(0)) {
                    discard(job.output());
                }
                match status? {
                    0 => continue,
                    status => first_failure.get_or_insert(status),
                };
            }
            missing.extend(job.output().filter(|&file| file != "-"));
        }
        Ok(first_failure.unwrap_or(0))
    }

    fn run_job(&mut self, job: &Job) -> Result<u8> {
        if !job.is_clang() {
            return self.run_tool(job);
        }
        let (route, for_clang) = self.route(job)?;
        match route {
            _ if !job.optimises() => status_of(&mut for_clang.command()),
            Route::Planish(request) => self.compile(&for_clang, request),
            Route::Clang { because } => {
                explain_hand_over(job.source_name(), &because, self.optimiser);
                status_of(&mut for_clang.command())
            }
        }
    }

    fn compile(&mut self, job: &Job, mut request: Request) -> Result<u8> {
        discard(self.unoptimised().to_str());
        let status = status_of(&mut split::front_end(job, &self.unoptimised()).command())?;
        // A flag such as `-Xclang -dump-tokens` has the front end do something else instead.
        if status != 0 || !self.unoptimised().exists() {
            return Ok(status);
        }
        let Some(output) = job.output().filter(|_| job.has("-emit-llvm") || job.has("-emit-llvm-bc")) else {
            let back_end = BackEnd::start(self.optimise_for_back_end(job, &request)?.command())?;
            return self.finish(back_end, job);
        };
        request.options.push(if job.has("-emit-llvm") { "-S" } else { "-f" }.to_owned());
        self.optimise(job, &request, output.as_ref()).map(|()| 0)
    }

    /// Runs the linker, or an external assembler.
    fn run_tool(&self, job: &Job) -> Result<u8> {
        let status = status_of(&mut job.command())?;
        if status != 0 {
            let is_assembler = job.words[0].rsplit(['/', '-']).next() == Some("as");
            let (name, tool) = (self.clang.name(), if is_assembler { "assembler" } else { "linker" });
            say(format_args!(
                "{name}: error: {tool} command failed with exit code {status} (use -v to see invocation)"
            ));
        }
        Ok(status)
    }

    /// Loads the job's plugins, and gives its route and the job without what only the optimiser understands.
    pub fn route(&mut self, job: &Job) -> Result<(Route, Job)> {
        let resources = job.values("-resource-dir").next().and_then(|folder| Path::new(folder).file_name()?.to_str());
        if let Some(release) = resources.and_then(release_in) {
            let (oldest, newest) = RELEASES.into_inner();
            let name = self.clang.name();
            ensure!(RELEASES.contains(&release), "'{name}' is clang {release}, and planish needs {oldest} to {newest}");
        }
        let mut for_clang = job.without_pairs(|flag, option| flag == "-mllvm" && self.optimiser.takes_option(option));
        let mut because = foreign_flag(job).map(|flag| format!("{flag} needs a pass that planish lacks"));
        for plugin in job.suffixes(PLUGIN_FLAG) {
            match self.optimiser.load_plugin(plugin.as_ref())? {
                true => for_clang.words.retain(|word| word.strip_prefix(PLUGIN_FLAG) != Some(plugin)),
                false => because = Some(format!("'{plugin}' is a C++ plugin for LLVM")),
            }
        }
        let request = || Route::Planish(Request::of(job, |option| self.optimiser.takes_option(option)));
        Ok((because.map_or_else(request, |because| Route::Clang { because }), for_clang))
    }

    /// Optimises what the front end of a job has left, and gives the job that finishes it.
    pub fn optimise_for_back_end(&mut self, job: &Job, request: &Request) -> Result<Job> {
        let bitcode = self.temporary("optimised.bc");
        self.optimise(job, request, &bitcode).map(|()| split::back_end(job, &bitcode))
    }

    /// Waits for the back end of a job, and gives its exit status.
    pub fn finish(&self, back_end: BackEnd, job: &Job) -> Result<u8> {
        back_end.finish(job, &self.temporary("retrial"))
    }

    fn optimise(&mut self, job: &Job, request: &Request, output: &Path) -> Result<()> {
        let input = self.unoptimised();
        self.optimiser.optimise(request, &input, output).with_context(|| format!("in {}", job.source_name()))
    }
}

/// Removes the output of a job that has failed, lest an old one be taken for new. A device stays.
pub(crate) fn discard(output: Option<&str>) {
    if let Some(file) = output.filter(|&file| file != "-" && fs::symlink_metadata(file).is_ok_and(|it| it.is_file())) {
        let _ = fs::remove_file(file);
    }
}
