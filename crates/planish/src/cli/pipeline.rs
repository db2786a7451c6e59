//! The flags that say which passes run.

use anyhow::{Context, Result};
use clap::{Arg, ArgAction, ArgMatches, Command};

use planish_pass::{ExtensionPoint, Pipeline, Registry};

#[derive(clap::Args)]
#[command(next_help_heading = "Pipeline")]
pub(super) struct PipelineOptions {
    /// Run the standard pipeline of this level, as in -O2: 0, 1, 2, 3, s or z
    #[arg(hide_possible_values = true)]
    #[arg(short = 'O', value_parser = ["0", "1", "2", "3", "s", "z"])]
    level: Option<String>,
    /// Run these passes, as in 'sroa,function(instcombine),default<O2>'
    #[arg(short, long, value_name = "PIPELINE", conflicts_with_all = ["level", "pass"])]
    passes: Option<String>,
    /// A pass that was named as a flag, as in -mem2reg
    #[arg(long, hide = true)]
    pass: Vec<String>,
    /// Inline the callees that cost at most this
    #[arg(long, value_name = "COST", allow_negative_numbers = true, hide_short_help = true)]
    inline_threshold: Option<i32>,
    /// The names that internalize leaves visible, which may hold * and ?
    #[arg(long, value_name = "NAMES", value_delimiter = ',', hide_short_help = true)]
    internalize_public_api_list: Vec<glob::Pattern>,
    #[command(flatten)]
    extensions: Extensions<false>,
}

impl PipelineOptions {
    pub(super) fn build(&self, registry: &Registry) -> Result<Pipeline> {
        let mut registry = registry.clone();
        if self.inline_threshold.is_some() {
            crate::registry::add_inliner(&mut registry, self.inline_threshold);
        }
        if !self.internalize_public_api_list.is_empty() {
            crate::registry::add_internalize(&mut registry, self.internalize_public_api_list.clone());
        }
        self.extensions.add_to(&mut registry)?;
        let standard = self.level.as_ref().map(|level| format!("default<O{level}>"));
        let parts: Vec<&str> = self.pass.iter().chain(&self.passes).chain(&standard).map(String::as_str).collect();
        let text = parts.join(",");
        let (pipeline, absent) = (registry.parse(&text)?, Vec::from_iter(registry.absent_in(&text)));
        if !absent.is_empty() {
            super::say(format_args!("planish: note: skipping passes that planish lacks: {}", absent.join(", ")));
        }
        Ok(pipeline)
    }

    /// Whether the user has picked the passes one by one.
    pub(super) fn names_passes(&self) -> bool {
        !self.pass.is_empty() || self.passes.as_ref().is_some_and(|text| !text.contains("default<"))
    }
}

/// The `-passes-ep-*` flags, one for each extension point of the optimiser or else of the code generator.
pub(super) struct Extensions<const IN_CODE_GENERATOR: bool>(Vec<(ExtensionPoint, String)>);

impl<const IN_CODE_GENERATOR: bool> Extensions<IN_CODE_GENERATOR> {
    fn points() -> impl Iterator<Item = ExtensionPoint> {
        ExtensionPoint::ALL.iter().copied().filter(|point| point.is_in_code_generator() == IN_CODE_GENERATOR)
    }

    pub(super) fn add_to(&self, registry: &mut Registry) -> Result<()> {
        let mut all = self.0.iter();
        all.try_for_each(|(point, text)| {
            registry.extend(*point, text).with_context(|| format!("in -{}", flag_of(*point)))
        })
    }
}

fn flag_of(point: ExtensionPoint) -> String {
    format!("passes-ep-{}", point.name())
}

impl<const IN_CODE_GENERATOR: bool> clap::Args for Extensions<IN_CODE_GENERATOR> {
    fn augment_args(command: Command) -> Command {
        command.args(Self::points().map(|point| {
            let help = format!("Add passes over a {} or less at this extension point", point.level());
            let flag = Arg::new(flag_of(point)).long(flag_of(point)).value_name("PIPELINE");
            let aliases = (point == ExtensionPoint::EarlySimplification).then_some("passes-ep-early-simplification");
            flag.visible_aliases(aliases).action(ArgAction::Append).hide_short_help(true).help(help)
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<const IN_CODE_GENERATOR: bool> clap::FromArgMatches for Extensions<IN_CODE_GENERATOR> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let texts = |point| matches.get_many::<String>(&flag_of(point)).into_iter().flatten();
        let all = Self::points().flat_map(|point| texts(point).map(move |text| (point, text.clone())));
        Ok(Extensions(all.collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|new| *self = new)
    }
}
