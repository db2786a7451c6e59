//! Places in the checkout, and building planish.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
pub use planish_testkit::checkout as root;

/// Where build products and caches go.
pub fn target() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

/// A `cargo` command that runs in the root of the checkout.
pub fn cargo() -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(root());
    cargo
}

/// Runs a command on our own terminal, and fails if it does.
pub fn run_visibly(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot start {:?}", command.get_program()))?;
    ensure!(status.success(), "{command:?} failed: {status}");
    Ok(())
}

/// Builds what the flags select with a Cargo profile, and gives that profile's folder.
pub fn build(selection: &[&str], profile: &str) -> Result<PathBuf> {
    run_visibly(cargo().args(["build", "--locked", "--profile", profile]).args(selection))?;
    Ok(target().join(if profile == "dev" { "debug" } else { profile }))
}

/// Which planish binary a chore works on.
#[derive(clap::Args)]
pub struct Subject {
    /// Use this planish binary instead of building one
    #[arg(long, value_name = "PATH")]
    planish: Option<PathBuf>,
}

impl Subject {
    /// The path of the binary. Unless one was named, it is built with the given Cargo profile.
    pub fn binary(&self, profile: &str) -> Result<PathBuf> {
        if let Some(path) = &self.planish {
            return path.canonicalize().with_context(|| format!("cannot find {}", path.display()));
        }
        Ok(build(&["--bin", "planish"], profile)?.join("planish"))
    }
}
