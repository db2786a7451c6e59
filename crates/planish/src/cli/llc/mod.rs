//! `planish llc`.

mod edits;
mod target;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Command};
use planish_codegen::Compilation;
use planish_ir::Module;
use planish_pass::{Event, Observer, Outcome, PassResult, Timings};

use self::edits::EditOptions;
use self::target::TargetOptions;
use super::files::{FileOptions, timed};
use super::passes::{PassOptions, Passes};
use super::watch::{WatchOptions, bare};
use crate::plugin::Plugin;
use crate::{OptLevel, VerifyEach, ptx};

#[derive(Args)]
#[group(id = "llc")]
pub(super) struct Options {
    /// Text or bitcode from LLVM 14 to 22; `-` is standard input
    #[arg(default_value = "-")]
    input: PathBuf,
    /// How hard to optimise; every level but 0 runs the same passes
    #[arg(short = 'O', default_value = "2", hide_possible_values = true)]
    #[arg(value_parser = PossibleValuesParser::new(["0", "1", "2", "3"]).try_map(|it| format!("O{it}").parse::<OptLevel>()))]
    level: OptLevel,

    #[command(flatten)]
    files: FileOptions,
    #[command(flatten)]
    target: TargetOptions,
    #[command(flatten)]
    passes: PassOptions,

    #[command(flatten)]
    edits: EditOptions,
    #[command(flatten)]
    watch: WatchOptions,
}

/// Adds the flags. Those about the form of written IR are accepted but not shown, as the output is PTX.
pub(super) fn flags(command: Command) -> Command {
    let for_ir = ["text", "force", "llvm_version", "non_global_value_max_name_size"];
    Options::augment_args(command).mut_args(|flag| match for_ir.contains(&flag.get_id().as_str()) {
        true => flag.hide(true),
        false => flag,
    })
}

impl Options {
    pub(super) fn run(&self, passes: &Passes) -> Result<()> {
        if self.passes.print_passes {
            return passes.list();
        }
        let (start, timings, registry) = (Instant::now(), Timings::default(), self.edits.registry(&passes.registry)?);
        let mut source = timed(&timings, "(fetch)", || self.files.fetch(&[&self.input]))?.remove(0);
        passes.plugins.iter().for_each(Plugin::match_threads);
        let mut module = self.files.load(&mut source, &timings)?;
        let options = self.target.apply(&mut module)?;
        let (compilation, elements) = ptx::plan(&module, self.level, options)?;
        let pipeline = registry.parse(&self.edits.up_to_stop(&elements)?.join(","))?;
        if self.passes.print_pipeline_passes {
            return self.files.store_text(&format!("{pipeline}\n"), &timings);
        }

        let watchers = self.watch.watchers(&registry, &self.files, Some(&compilation))?;
        let verifier = (registry.is_extended() && !self.files.disable_verify).then(|| VerifyAfter(passes.own()));
        watchers.iter().for_each(|watcher| watcher.begin(&module));
        let mut runner = self.watch.runner(&watchers, &timings);
        verifier.iter().for_each(|verifier| runner.observe(verifier));
        passes.plugins.iter().for_each(|plugin| plugin.join(&compilation, &mut runner));
        let outcome = compilation.run(runner, &pipeline, &mut module);
        watchers.iter().try_for_each(|watcher| watcher.finish(&module))?;
        self.files.store_text(&outcome?.unwrap_or_else(|| unfinished(&compilation, &module)), &timings)?;
        self.watch.report_times(&timings, start);
        // Freeing the module would only delay the exit.
        std::mem::forget(module);
        Ok(())
    }
}

/// Verifies what these passes leave. No verifier follows the last pass here, and invalid IR would give bad PTX.
struct VerifyAfter(Vec<String>);

impl Observer for VerifyAfter {
    fn after_pass(&self, event: Event<'_>, outcome: Outcome) -> PassResult {
        let is_listed = self.0.iter().any(|name| name == bare(event.pass));
        if is_listed { VerifyEach.after_pass(event, outcome) } else { Ok(()) }
    }
}

/// What a pipeline that stops short has made: machine code, or before selection the IR.
fn unfinished(compilation: &Compilation, m: &Module) -> String {
    let machine_code: String = m.defined_functions().filter_map(|id| compilation.describe(m, id)).collect();
    if machine_code.is_empty() { planish_text::module_to_string(m) } else { machine_code }
}
