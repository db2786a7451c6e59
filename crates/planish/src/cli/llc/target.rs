//! The flags that say what is compiled for, and how exactly.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use planish_ir::Module;

use crate::ptx::{self, Contraction, Division, Nvptx, Options, Processor, Version};

#[derive(clap::Args)]
#[command(next_help_heading = "Target")]
pub(super) struct TargetOptions {
    /// Compile for this architecture, whatever the input's triple
    #[arg(long, value_name = "NAME", value_parser = ["nvptx64"], hide_short_help = true)]
    march: Option<String>,
    /// Use this triple
    #[arg(long, value_name = "TRIPLE")]
    mtriple: Option<String>,
    /// The GPU, from sm_70 to sm_121 [default: what the functions name, or sm_75]
    #[arg(long, value_name = "NAME")]
    mcpu: Option<Processor>,
    /// The PTX version, as in +ptx80 [default: the oldest that will do]
    #[arg(long, value_name = "FEATURES", value_delimiter = ',')]
    mattr: Vec<String>,
    /// NVIDIA's libdevice.10.bc, for sinf and its kin [default: the installed CUDA's]
    #[arg(long, value_name = "FILE")]
    libdevice: Option<PathBuf>,
    /// What to write; PTX has no object files
    #[arg(long, value_name = "KIND", value_parser = ["asm"], hide_short_help = true)]
    filetype: Option<String>,
    /// Fuse multiply-adds: off, on where the IR allows it, or fast for always
    #[arg(hide_possible_values = true)]
    #[arg(long, value_name = "WHEN", default_value = "on")]
    #[arg(value_parser = PossibleValuesParser::new(["off", "on", "fast"]).map(|name| contraction(&name)))]
    fp_contract: Contraction,
    /// How to divide a float: 0 is div.approx, 1 div.full, 2 and 3 exact [default: exact but for the flag afn]
    #[arg(long, value_name = "LEVEL", value_parser = clap::value_parser!(u8).range(0..=3), hide_short_help = true)]
    nvptx_prec_divf32: Option<u8>,
    /// Whether the square root of a float is exact [default: it is but for the flag afn]
    #[arg(long, value_name = "0|1", num_args = 0..=1, require_equals = true, default_missing_value = "1")]
    #[arg(value_parser = BoolishValueParser::new(), hide_short_help = true)]
    nvptx_prec_sqrtf32: Option<bool>,
    /// Whether a seq_cst atomicrmw is ordered [default: it is, but where it may be CUDA's atomicAdd or its kin]
    #[arg(long, value_name = "0|1", num_args = 0..=1, require_equals = true, default_missing_value = "1")]
    #[arg(value_parser = BoolishValueParser::new(), hide_short_help = true)]
    nvptx_strict_atomics: Option<bool>,
}

fn contraction(name: &str) -> Contraction {
    match name {
        "off" => Contraction::Off,
        "fast" => Contraction::Fast,
        _ => Contraction::On,
    }
}

impl TargetOptions {
    /// Overrides the module's triple, links what it needs of libdevice, and gives the remaining settings.
    pub(super) fn apply(&self, m: &mut Module) -> Result<Options> {
        if let Some(triple) = self.mtriple.as_deref().or(self.march.as_ref().map(|_| Nvptx::TRIPLE)) {
            m.triple = m.symbol(triple);
        }
        for feature in self.mattr.iter().map(|feature| feature.trim_start_matches('+')) {
            let is_known = feature.is_empty() || feature.starts_with("ptx") || feature.parse::<Processor>().is_ok();
            ensure!(is_known, "unknown feature '{feature}' in -mattr: expected a PTX version such as +ptx80");
        }
        if let Some(path) = self.libdevice.clone().or_else(ptx::installed_libdevice) {
            ptx::link_libdevice(m, &path)?;
        }
        let divisions = [Division::Approximate, Division::FullRange, Division::Exact, Division::Exact];
        Ok(Options {
            processor: self.mcpu.or_else(|| self.mattr.iter().find_map(|it| it.trim_start_matches('+').parse().ok())),
            version: Version::of_features(&self.mattr.join(",")).map_err(|error| anyhow!("in -mattr: {error}"))?,
            contraction: self.fp_contract,
            division: self.nvptx_prec_divf32.map(|level| divisions[usize::from(level)]),
            exact_square_root: self.nvptx_prec_sqrtf32,
            strict_atomics: self.nvptx_strict_atomics,
        })
    }
}
