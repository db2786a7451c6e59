//! `planish new`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::say;
use crate::origin::{ORIGIN, Origin};

/// In these, `my-pass` stands for the name.
const FILES: [(&str, &str); 5] = [
    ("Cargo.toml", include_str!("../../templates/manifest.toml")),
    (".gitignore", "/target\n"),
    ("src/pass.rs", include_str!("../../templates/pass.rs")),
    ("src/main.rs", include_str!("../../templates/main.rs")),
    ("src/lib.rs", include_str!("../../templates/lib.rs")),
];

/// The versions that this planish was built with.
const LOCK_FILE: &str = include_str!(concat!(env!("OUT_DIR"), "/lock.toml"));

/// Cargo refuses these for a binary, or they clash with a crate or with the syntax of pipelines.
const RESERVED: &str = "build deps examples incremental test std core alloc planish opt llc \
                        module cgscc function loop loop-mssa devirt repeat on-change unless-extended coro-cond require invalidate extensions";

#[derive(clap::Args)]
pub(super) struct Options {
    /// The folder to make. Its last part names the crate and the pass
    #[arg(value_name = "NAME")]
    folder: PathBuf,
}

impl Options {
    pub(super) fn run(&self) -> Result<()> {
        let name = self.folder.file_name().unwrap_or_default().to_string_lossy();
        check_name(&name)?;
        let shown = self.folder.display();
        ensure!(self.folder.symlink_metadata().is_err(), "'{shown}' exists already");
        if let Origin::Path(path) = ORIGIN {
            ensure!(
                Path::new(path).exists(),
                "this planish was built from '{path}', which is gone, and a pass needs those sources: install it again"
            );
        }
        let written = self.write(&name).inspect_err(|_| drop(fs::remove_dir_all(&self.folder)));
        written.with_context(|| format!("cannot make '{shown}'"))?;
        say(format_args!(
            "Made the pass '{name}' in {shown}/src/pass.rs. The first build compiles planish too. In {shown}, run:\n  \
             cargo test\n  cargo run -- opt -passes={name} -S INPUT.ll"
        ));
        Ok(())
    }

    fn write(&self, name: &str) -> std::io::Result<()> {
        fs::create_dir_all(self.folder.join("src"))?;
        let dependency = ORIGIN.dependency() + &ORIGIN.patches();
        for (path, template) in FILES {
            let text = template.replace("my-pass", name).replace("planish = \"*\"", &dependency);
            fs::write(self.folder.join(path), text)?;
        }
        fs::write(self.folder.join("Cargo.lock"), LOCK_FILE)
    }
}

fn check_name(name: &str) -> Result<()> {
    ensure!(
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_'),
        "'{name}' cannot name a pass: use ASCII letters, digits, '-' and '_', and start with a letter"
    );
    ensure!(!RESERVED.split(' ').any(|word| word == name), "the name '{name}' is reserved: choose another");
    ensure!(crate::registry().require(name).is_err(), "there is a built-in pass named '{name}': choose another name");
    Ok(())
}
