//! The flags that change the code generator's pipeline.

use anyhow::{Context, Result};
use planish_pass::Registry;

use crate::cli::pipeline::Extensions;
use crate::cli::watch::bare;

#[derive(clap::Args)]
#[command(next_help_heading = "Pipeline")]
pub(super) struct EditOptions {
    /// Run passes before a pass
    #[arg(long, value_name = "PASS:PIPELINE", value_parser = parse_edit, hide_short_help = true)]
    insert_before: Vec<(String, String)>,
    /// Run passes after a pass
    #[arg(long, value_name = "PASS:PIPELINE", value_parser = parse_edit)]
    insert_after: Vec<(String, String)>,
    /// Run passes in place of a pass
    #[arg(long, value_name = "PASS:PIPELINE", value_parser = parse_edit, hide_short_help = true)]
    replace_pass: Vec<(String, String)>,
    /// Leave these passes out
    #[arg(long, value_name = "PASS,...", value_delimiter = ',')]
    disable_pass: Vec<String>,
    /// Stop after this pass, and write the IR or machine code as it is then
    #[arg(long, value_name = "PASS")]
    stop_after: Option<String>,
    /// Stop before this pass
    #[arg(long, value_name = "PASS", conflicts_with = "stop_after", hide_short_help = true)]
    stop_before: Option<String>,
    #[command(flatten)]
    extensions: Extensions<true>,
}

fn parse_edit(text: &str) -> Result<(String, String), &'static str> {
    text.split_once(':').map(|(pass, pipeline)| (pass.to_owned(), pipeline.to_owned())).ok_or("expected PASS:PIPELINE")
}

impl EditOptions {
    pub(super) fn registry(&self, original: &Registry) -> Result<Registry> {
        let mut registry = original.clone();
        self.extensions.add_to(&mut registry)?;
        self.insert_before.iter().try_for_each(|(pass, pipeline)| registry.insert_before(pass, pipeline))?;
        self.replace_pass.iter().try_for_each(|(pass, pipeline)| registry.replace(pass, pipeline))?;
        self.insert_after.iter().try_for_each(|(pass, pipeline)| registry.insert_after(pass, pipeline))?;
        self.disable_pass.iter().try_for_each(|pass| registry.disable(pass))?;
        Ok(registry)
    }

    /// The elements of the pipeline that are to run.
    pub(super) fn up_to_stop<'a>(&self, elements: &'a [String]) -> Result<&'a [String]> {
        let Some(stop) = self.stop_after.as_ref().or(self.stop_before.as_ref()) else { return Ok(elements) };
        let names = Vec::from_iter(elements.iter().map(|element| {
            element.strip_prefix("extensions<").map_or(bare(element), |point| point.trim_end_matches('>'))
        }));
        let position = names.iter().position(|name| name == stop);
        let position =
            position.with_context(|| format!("cannot stop at '{stop}': the pipeline is {}", names.join(", ")))?;
        Ok(&elements[..position + usize::from(self.stop_after.is_some())])
    }
}
