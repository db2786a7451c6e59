//! Printing the IR, or just the names of passes, as they run.

use std::collections::HashMap;
use std::sync::Mutex;

use anyhow::Result;
use planish_codegen::Compilation;
use planish_ir::{Body, GlobalId, Module};
use planish_pass::{Event, Observer, Outcome, PassResult, Registry, Unit};
use planish_text::{function_to_string, module_to_string, module_with_bodies_to_string};

use super::names::PassNames;
use super::{Watcher, lock, title};
use crate::cli::say;

#[derive(clap::Args)]
pub(super) struct PrintOptions {
    /// Print the IR before these passes
    #[arg(long, value_name = "PASS,...", value_delimiter = ',', hide_short_help = true)]
    print_before: Vec<String>,
    /// Print the IR after these passes
    #[arg(long, value_name = "PASS,...", value_delimiter = ',')]
    print_after: Vec<String>,
    /// Print the IR before every pass
    #[arg(long, hide_short_help = true)]
    print_before_all: bool,
    /// Print the IR after every pass
    #[arg(long)]
    print_after_all: bool,
    /// Print the IR after each pass that changes it; =diff shows differences
    #[arg(hide_possible_values = true)]
    #[arg(long, value_name = "STYLE", num_args = 0..=1, require_equals = true, default_missing_value = "quiet")]
    print_changed: Option<Style>,
    /// Print only these functions
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    pub filter_print_funcs: Vec<String>,
    /// Print the whole module, even around a pass over one function
    #[arg(long, hide_short_help = true)]
    print_module_scope: bool,
    /// Name each pass as it runs
    #[arg(long, value_name = "STYLE", num_args = 0..=1, require_equals = true, default_missing_value = "quiet")]
    #[arg(value_parser = ["quiet", "verbose"], hide_possible_values = true, hide_short_help = true)]
    debug_pass_manager: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Style {
    Quiet,
    #[value(aliases = ["diff-quiet", "cdiff", "cdiff-quiet"])]
    Diff,
}

impl PrintOptions {
    pub(super) fn watcher<'a>(
        &'a self,
        registry: &Registry,
        compilation: Option<&'a Compilation>,
    ) -> Result<Option<Printer<'a>>> {
        let named_before = PassNames::new(&self.print_before, registry)?;
        let named_after = PassNames::new(&self.print_after, registry)?;
        let is_wanted = self.print_before_all
            || self.print_after_all
            || self.print_changed.is_some()
            || self.debug_pass_manager.is_some()
            || !(named_before.is_empty() && named_after.is_empty());
        Ok(is_wanted.then(|| Printer {
            options: self,
            named_before,
            named_after,
            compilation,
            before: Mutex::default(),
            bodies: Mutex::default(),
        }))
    }
}

pub(super) struct Printer<'a> {
    options: &'a PrintOptions,
    named_before: PassNames<'a>,
    named_after: PassNames<'a>,
    compilation: Option<&'a Compilation>,
    /// The text as each of the running passes found it.
    before: Mutex<Vec<Option<String>>>,
    /// For `-print-module-scope`, copies of the bodies that have been lent out to function passes.
    bodies: Mutex<HashMap<GlobalId, Body>>,
}

impl Printer<'_> {
    /// The functions of a unit that pass the filter, or `None` if there are none.
    fn text(&self, unit: Unit<'_>) -> Option<String> {
        let filter = &self.options.filter_print_funcs;
        let machine_code = |m: &Module, id| {
            let is_shown = filter.is_empty() || filter.contains(&m.name_of(id).into());
            self.compilation.filter(|_| is_shown)?.describe(m, id)
        };
        let selected: String = match unit {
            Unit::Module(m) => m.defined_functions().filter_map(|id| machine_code(m, id)).collect(),
            Unit::Function { module, id, .. } => machine_code(module, id).unwrap_or_default(),
        };
        let text = match unit {
            _ if !selected.is_empty() => selected,
            Unit::Module(m) if filter.is_empty() || self.options.print_module_scope => module_to_string(m),
            Unit::Module(m) => {
                let functions = filter.iter().filter_map(|name| m.global_named(name));
                functions.filter_map(|id| Some(function_to_string(m, id, Some(m.body(id)?)))).collect()
            }
            Unit::Function { module, id, .. } if !filter.is_empty() && !filter.contains(&module.name_of(id).into()) => {
                return None;
            }
            Unit::Function { module, id, body } if self.options.print_module_scope => {
                let others = lock(&self.bodies);
                module_with_bodies_to_string(module, &|other| if other == id { Some(body) } else { others.get(&other) })
            }
            Unit::Function { module, id, body } => function_to_string(module, id, Some(body)),
        };
        (!text.is_empty()).then_some(text)
    }
}

fn dump(when: &str, event: Event<'_>, text: Option<String>) {
    if let Some(text) = text {
        say(format_args!(
            "; *** IR Dump {when} {} on {} ***\n{}",
            event.pass,
            title(event.unit),
            text.trim_matches('\n')
        ));
    }
}

impl Watcher for Printer<'_> {
    fn finish(&self, _: &Module) -> Result<()> {
        self.named_before.note_the_unmatched("-print-before");
        self.named_after.note_the_unmatched("-print-after");
        Ok(())
    }
}

impl Observer for Printer<'_> {
    fn needs_order(&self) -> bool {
        true
    }

    fn before_sweep(&self, m: &Module) {
        if self.options.print_module_scope {
            *lock(&self.bodies) = m.defined_functions().filter_map(|id| Some((id, m.body(id)?.clone()))).collect();
        }
    }

    fn before_pass(&self, event: Event<'_>) {
        if self.options.debug_pass_manager.is_some() {
            say(format_args!("{}Running pass: {} on {}", "  ".repeat(event.depth), event.pass, title(event.unit)));
        }
        if self.named_before.matches(event.pass) || self.options.print_before_all {
            dump("Before", event, self.text(event.unit));
        }
        if self.options.print_changed.is_some() {
            let mut before = lock(&self.before);
            before.resize(event.depth, None);
            before.push(self.text(event.unit));
        }
    }

    fn after_pass(&self, event: Event<'_>, outcome: Outcome) -> PassResult {
        if let Unit::Function { id, body, .. } = event.unit
            && self.options.print_module_scope
        {
            lock(&self.bodies).insert(id, body.clone());
        }
        if self.named_after.matches(event.pass) || self.options.print_after_all {
            dump("After", event, self.text(event.unit));
        }
        // The outcome tells only of the IR, not of machine code.
        let may_have_changed = outcome.has_changed != Some(false) || self.compilation.is_some();
        if let Some(style) = self.options.print_changed.filter(|_| may_have_changed) {
            let old = lock(&self.before)[event.depth].take().unwrap_or_default();
            let new = self.text(event.unit).filter(|new| *new != old);
            let shown = new.map(|new| match style {
                Style::Quiet => new,
                Style::Diff => similar::TextDiff::from_lines(&old, &new).unified_diff().to_string(),
            });
            dump("After", event, shown);
        }
        Ok(())
    }
}
