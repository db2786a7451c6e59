//! The flags that override the input's target.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use planish_ir::{Attr, DataLayout, Module, Position};

#[derive(clap::Args)]
#[command(next_help_heading = "Target")]
pub(super) struct TargetOptions {
    /// Use this triple, and its data layout if the input has none
    #[arg(long, value_name = "TRIPLE")]
    mtriple: Option<String>,
    /// The processor of the functions that name none
    #[arg(long, value_name = "NAME")]
    mcpu: Option<String>,
    /// Features to add to every function, as in +avx2,-fma
    #[arg(long, value_name = "FEATURES")]
    mattr: Vec<String>,
    /// Link what a module for NVPTX needs of NVIDIA's libdevice.10.bc
    #[arg(long, value_name = "FILE")]
    libdevice: Option<PathBuf>,
}

impl TargetOptions {
    pub(super) fn apply(&self, m: &mut Module) -> Result<()> {
        self.override_target(m)?;
        let Some(path) = &self.libdevice else { return Ok(()) };
        ensure!(m.target().is_nvptx(), "--libdevice needs a module whose triple is nvptx64");
        crate::ptx::link_libdevice(m, path)
    }

    fn override_target(&self, m: &mut Module) -> Result<()> {
        if let Some(triple) = &self.mtriple {
            m.triple = m.symbol(triple);
            if m.data_layout().as_str().is_empty() {
                m.set_data_layout(DataLayout::parse(&planish_compat::layout_for(triple, ""))?);
            }
        }
        if self.mcpu.is_none() && self.mattr.is_empty() {
            return Ok(());
        }
        let features = (!self.mattr.is_empty()).then(|| self.mattr.join(","));
        for id in m.globals().to_vec() {
            let Some(old) = m.global(id).function().filter(|_| !m.global(id).has_reserved_name()) else { continue };
            let stated = |key| m.string_attr(old.attributes, key).map(|value| m.text(value));
            let cpu = self.mcpu.clone().filter(|_| stated("target-cpu").is_none());
            let add_to = |more: &String| stated("target-features").map_or(more.clone(), |own| format!("{own},{more}"));
            let added = [("target-cpu", cpu), ("target-features", features.as_ref().map(add_to))];
            let added =
                added.into_iter().filter_map(|(key, value)| Some(Attr::String(m.symbol(key), m.symbol(value?))));
            let attributes = m.add_attrs(old.attributes, Position::Function, added);
            m.global_mut(id).set_attributes(attributes);
        }
        Ok(())
    }
}
