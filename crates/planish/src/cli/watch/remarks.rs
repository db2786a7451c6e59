//! What passes say about the code, on standard error or as YAML.

use std::fmt::Write;
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::Result;
use planish_ir::metadata::schema;
use planish_ir::{Inst, Md, Module, NodeKind};
use planish_pass::{Event, Observer, RemarkKind, Unit};
use regex_lite::Regex;
use serde_json::json;

use super::{Watcher, bare, lock, title};
use crate::cli::output::Output;
use crate::cli::say;

#[derive(clap::Args)]
pub(super) struct RemarkOptions {
    /// Show what the passes with matching names have done
    #[arg(long, value_name = "REGEX")]
    pass_remarks: Option<Regex>,
    /// Show what they have left undone
    #[arg(long, value_name = "REGEX")]
    pass_remarks_missed: Option<Regex>,
    /// Show what they have found out
    #[arg(long, value_name = "REGEX", hide_short_help = true)]
    pass_remarks_analysis: Option<Regex>,
    /// Write all remarks as YAML
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    pass_remarks_output: Option<PathBuf>,
    /// Word remarks as clang does, for `planish cc`
    #[arg(long, hide = true)]
    clang_remarks: bool,
}

impl RemarkOptions {
    pub(super) fn watcher(&self) -> Option<Remarks<'_>> {
        let is_wanted = self.patterns().iter().any(|pattern| pattern.is_some()) || self.pass_remarks_output.is_some();
        is_wanted.then(|| Remarks { options: self, yaml: Mutex::default() })
    }

    fn patterns(&self) -> [&Option<Regex>; 3] {
        [&self.pass_remarks, &self.pass_remarks_missed, &self.pass_remarks_analysis]
    }
}

pub(super) struct Remarks<'a> {
    options: &'a RemarkOptions,
    yaml: Mutex<String>,
}

/// The file, line and column of an instruction.
fn source_place(unit: Unit<'_>, inst: Option<Inst>) -> Option<(String, u32, u16)> {
    let Unit::Function { module, body, .. } = unit else { return None };
    let location = body.locations()[body.location(inst?)?];
    Some((file_name(module, location.scope)?, location.line, location.column))
}

fn file_name(m: &Module, scope: Md) -> Option<String> {
    let file =
        m.md_operands(scope).iter().filter_map(|&operand| m.node(operand)).find(|node| node.kind == NodeKind::File)?;
    Some(m.text(file.operand(schema::field::file::FILENAME).as_string()?).into_owned())
}

impl Observer for Remarks<'_> {
    fn needs_order(&self) -> bool {
        true
    }

    fn remark(&self, event: Event<'_>, kind: RemarkKind, inst: Option<Inst>, message: &dyn Fn() -> String) {
        let (pass, place) = (bare(event.pass), source_place(event.unit, inst));
        if self.options.patterns()[kind as usize].as_ref().is_some_and(|pattern| pattern.is_match(pass)) {
            let at = place.as_ref().map(|(file, line, column)| format!("{file}:{line}:{column}"));
            let (at, message) = (at.unwrap_or_else(|| format!("@{}", title(event.unit))), message());
            let flag = ["-Rpass", "-Rpass-missed", "-Rpass-analysis"][kind as usize];
            match self.options.clang_remarks {
                true => say(format_args!("{at}: remark: {message} [{flag}={pass}]")),
                false => say(format_args!("remark: {at}: {message}")),
            }
        }
        if self.options.pass_remarks_output.is_some() {
            // JSON values are YAML too.
            let place =
                place.map(|(file, line, column)| ("DebugLoc", json!({ "File": file, "Line": line, "Column": column })));
            let fields = [("Pass", json!(pass)), ("Name", json!(pass))].into_iter().chain(place);
            let fields =
                fields.chain([("Function", json!(title(event.unit))), ("Args", json!([{ "String": message() }]))]);
            let lines: String = fields.map(|(key, value)| format!("{key}: {value}\n")).collect();
            writeln!(lock(&self.yaml), "--- !{kind:?}\n{lines}...").expect("a string takes any text");
        }
    }
}

impl Watcher for Remarks<'_> {
    fn finish(&self, _: &Module) -> Result<()> {
        let write = |path: &PathBuf| Output::named(path).write(|out| out.write_all(lock(&self.yaml).as_bytes()));
        self.options.pass_remarks_output.as_ref().map_or(Ok(()), write)
    }
}
