//! `planish opt`.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, anyhow};
use planish_ir::{AttrKind, Module};
use planish_pass::{Level, PassError, Pipeline, Progress, Registry, Runner, Step, Timings};

use super::files::{FileOptions, timed};
use super::output::Output;
use super::passes::{PassOptions, Passes};
use super::pipeline::PipelineOptions;
use super::target::TargetOptions;
use super::watch::{WatchOptions, bare};
use super::{progress, reproducer, say};
use crate::Source;
use crate::plugin::Plugin;

#[derive(clap::Args)]
pub(super) struct Options {
    /// Text or bitcode from LLVM 14 to 22; `-` is standard input
    #[arg(default_value = "-")]
    input: PathBuf,
    #[command(flatten)]
    pub files: FileOptions,
    #[command(flatten)]
    pipeline: PipelineOptions,
    #[command(flatten)]
    passes: PassOptions,

    #[command(flatten)]
    target: TargetOptions,
    #[command(flatten)]
    watch: WatchOptions,
}

impl Options {
    pub(super) fn run(&self, passes: &Passes) -> Result<()> {
        let registry = &passes.registry;
        if self.passes.print_passes {
            return passes.list();
        }
        if self.passes.print_pipeline_passes {
            let pipeline = self.pipeline.build(registry)?;
            return Output::Stdout.write(|out| writeln!(out, "{pipeline}"));
        }
        // Freeing the module would only delay the exit.
        self.transform(registry, &passes.plugins).map(std::mem::forget)
    }

    /// Reads, optimises and writes the module.
    pub(super) fn transform(&self, registry: &Registry, plugins: &[Plugin]) -> Result<Module> {
        let pipeline = self.pipeline.build(registry)?;
        let (start, timings, watchers) =
            (Instant::now(), Timings::default(), self.watch.watchers(registry, &self.files, None)?);
        let (progress, chaos) = (Progress::default(), self.files.chaos());
        let mut runner = self.watch.runner(&watchers, &timings);
        runner.track(&progress);
        chaos.iter().for_each(|chaos| runner.disturb(chaos));

        let mut source = timed(&timings, "(fetch)", || self.files.open(&[&self.input]))?.remove(0);
        plugins.iter().for_each(Plugin::match_threads);
        let mut module = self.load(&mut source, &timings)?;
        self.explain_if_all_is_skipped(&pipeline, &module);
        watchers.iter().for_each(|watcher| watcher.begin(&module));
        let mut optimise = || self.optimise(&runner, &pipeline, &mut module, &timings);
        // The watchers that need order are those that print, and a bar would get between their lines.
        let prints = watchers.iter().any(|watcher| watcher.needs_order());
        let outcome = if prints { optimise() } else { progress::shown(&pipeline, &progress, optimise) };
        watchers.iter().try_for_each(|watcher| watcher.finish(&module))?;
        if let Err(error) = outcome {
            if error.downcast_ref().is_none_or(PassError::is_bug) {
                reproducer::investigate(&pipeline, plugins, self.load(&mut source, &timings)?)?;
            }
            return Err(error);
        }
        self.files.store(&mut module, &timings)?;
        self.watch.report_times(&timings, start);
        Ok(module)
    }

    fn load(&self, source: &mut Source, timings: &Timings) -> Result<Module> {
        let mut module = self.files.load(source, timings)?;
        self.target.apply(&mut module)?;
        Ok(module)
    }

    fn optimise(&self, runner: &Runner<'_>, pipeline: &Pipeline, module: &mut Module, timings: &Timings) -> Result<()> {
        runner.run(pipeline, module)?;
        if pipeline.is_empty() || self.files.disable_verify {
            return Ok(());
        }
        let verdict = timed(timings, "(verify output)", || crate::verify(module));
        verdict.map_err(|diagnostics| anyhow!("the passes left invalid IR\n{diagnostics}"))
    }

    fn explain_if_all_is_skipped(&self, pipeline: &Pipeline, m: &Module) {
        let mut functions = m.defined_functions().peekable();
        let is_exempt = |id| m.attr_data(m.global(id).attributes()).has(AttrKind::OptimizeNone);
        let skips_them =
            |pass: &&Step| pass.level() != Level::Module && (pass.is_optimisation() || bare(pass.name()) == "inline");
        if self.pipeline.names_passes()
            && functions.peek().is_some()
            && functions.all(is_exempt)
            && let Some(pass) = pipeline.passes().into_iter().find(skips_them).map(Step::name)
        {
            say(format_args!(
                "planish: note: '{pass}' skips every function, as all are marked optnone; \
                 compile with -O1 or with -Xclang -disable-O0-optnone"
            ));
        }
    }
}
