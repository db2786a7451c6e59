//! Turns the programs of `bench/corpus.toml` into the unoptimised IR that clang and rustc emit.

use std::collections::BTreeMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use planish_testkit::{EMIT_RUST_IR, Run, emit_ir, find, llvm};
use serde::Deserialize;

use crate::workspace::{cargo, root};

/// One table of `bench/corpus.toml`, whose first lines explain the fields.
#[derive(Deserialize, Hash)]
#[serde(deny_unknown_fields)]
pub struct Program {
    driver: PathBuf,
    #[serde(default, rename = "crate")]
    package: BTreeMap<String, String>,
    #[serde(default)]
    include: Vec<String>,
    #[serde(default)]
    sources: Vec<String>,
    #[serde(default)]
    flags: Vec<String>,
}

/// The source files of a program, the driver first, and the flags that each needs.
pub struct Units {
    pub sources: Vec<PathBuf>,
    pub flags: Vec<String>,
}

/// The programs with these names, or all of them if none is named.
pub fn select(names: &[String]) -> Result<BTreeMap<String, Program>> {
    let mut programs: BTreeMap<String, Program> =
        toml::from_str(&fs::read_to_string(root().join("bench/corpus.toml"))?)?;
    if let Some(unknown) = names.iter().find(|name| !programs.contains_key(*name)) {
        bail!("there is no program `{unknown}`; there are: {}", programs.into_keys().collect::<Vec<_>>().join(" "));
    }
    programs.retain(|name, _| names.is_empty() || names.contains(name));
    Ok(programs)
}

impl Program {
    /// Whether the program links with Rust's standard library.
    pub fn is_rust(&self) -> bool {
        self.driver.extension().is_some_and(|extension| extension == "rs")
    }

    /// The program's modules in the format `bc` or `ll`.
    pub fn modules(&self, name: &str, debug: bool, format: &str) -> Result<Vec<PathBuf>> {
        find(&self.folder(name, debug)?, &format!("*.{format}"))
    }

    /// Where its modules are. They are built again whenever its driver or table changes.
    pub fn folder(&self, name: &str, debug: bool) -> Result<PathBuf> {
        let mut recipe = DefaultHasher::new();
        (self, debug, fs::read(self.driver())?, Command::new("rustc").arg("-V").run()?).hash(&mut recipe);
        let folder = super::cache().join(format!("{name}-{:016x}", recipe.finish()));
        if !folder.exists() {
            fs::create_dir_all(super::cache())?;
            let scratch = tempfile::tempdir_in(super::cache())?;
            let built = scratch.path().join("ir");
            fs::create_dir(&built)?;
            let emit = if self.is_rust() { Self::emit_with_rustc } else { Self::emit_with_clang };
            emit(self, &scratch.path().join("package"), debug, &built)
                .with_context(|| format!("cannot build the IR of {name}"))?;
            for module in find(&built, "*.bc")? {
                llvm("llvm-dis").arg(module).run()?;
            }
            fs::rename(built, &folder)?;
        }
        Ok(folder)
    }

    /// Gets the program's crate by way of a package in `scratch`, and gives its folder.
    pub fn fetch(&self, scratch: &Path) -> Result<PathBuf> {
        self.package_root(&self.write_package(scratch)?)
    }

    fn driver(&self) -> PathBuf {
        root().join("bench/programs").join(&self.driver)
    }

    /// Writes a Cargo package that depends on the program's crate, and returns its manifest.
    fn write_package(&self, folder: &Path) -> Result<PathBuf> {
        fs::create_dir_all(folder.join("src"))?;
        fs::write(folder.join("src/main.rs"), if self.is_rust() { fs::read(self.driver())? } else { Vec::new() })?;
        let needs: String = self.package.iter().map(|(name, version)| format!("{name} = {version:?}\n")).collect();
        let manifest = folder.join("Cargo.toml");
        fs::write(
            &manifest,
            format!("[package]\nname = 'driver'\nedition = '2024'\n[workspace]\n[dependencies]\n{needs}"),
        )?;
        Ok(manifest)
    }

    /// Where Cargo has unpacked the program's crate.
    fn package_root(&self, manifest: &Path) -> Result<PathBuf> {
        #[derive(Deserialize)]
        struct Metadata {
            packages: Vec<Package>,
        }
        #[derive(Deserialize)]
        struct Package {
            name: String,
            manifest_path: PathBuf,
        }
        let json = cargo().args(["metadata", "--format-version=1", "--manifest-path"]).arg(manifest).run()?;
        let packages = serde_json::from_slice::<Metadata>(&json)?.packages;
        let package = packages.into_iter().find(|package| self.package.contains_key(&package.name));
        Ok(package.map_or_else(|| manifest.to_owned(), |package| package.manifest_path).with_file_name(""))
    }

    /// What is compiled for a C or C++ program. `scratch` is as for [`Program::fetch`].
    pub fn units(&self, scratch: &Path) -> Result<Units> {
        let (package, mut sources) = (self.fetch(scratch)?, vec![self.driver()]);
        for pattern in &self.sources {
            sources.extend(find(&package, pattern)?);
        }
        let includes = self.include.iter().map(|path| format!("-I{}", package.join(path).display()));
        Ok(Units { sources, flags: self.flags.iter().cloned().chain(includes).collect() })
    }

    fn emit_with_clang(&self, scratch: &Path, debug: bool, folder: &Path) -> Result<()> {
        let Units { sources, flags } = self.units(scratch)?;
        for (position, source) in sources.iter().enumerate() {
            let name = source.file_name().filter(|_| position > 0).unwrap_or("driver".as_ref());
            emit_ir(source, &folder.join(name).with_extension("bc")).args(&flags).args(debug.then_some("-g")).run()?;
        }
        Ok(())
    }

    fn emit_with_rustc(&self, scratch: &Path, debug: bool, folder: &Path) -> Result<()> {
        let manifest = self.write_package(scratch)?;
        // Naming the target keeps the flags away from build scripts.
        let host = Command::new("rustc").args(["--print", "host-tuple"]).run_text()?;
        let target = manifest.with_file_name("target");
        let flags = format!("--emit=llvm-bc {} -Cdebuginfo={}", EMIT_RUST_IR.join(" "), if debug { 2 } else { 0 });
        let mut build = cargo();
        build.args(["build", "--release", "--target", host.trim(), "--manifest-path"]).arg(manifest);
        build.env("RUSTFLAGS", flags).env("CARGO_TARGET_DIR", &target).run()?;
        for module in find(&target.join(host.trim()), "release/deps/*.bc")? {
            fs::rename(&module, folder.join(module.file_name().expect("a module is a file")))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_program_has_its_driver() {
        let programs = select(&[]).unwrap();
        assert!(!programs.is_empty());
        for (name, program) in programs {
            assert!(program.driver().is_file(), "{name}");
        }
    }

    #[test]
    fn an_unknown_program_is_refused_with_the_choices() {
        let error = select(&["sqlight".to_owned()]).err().unwrap().to_string();
        assert!(error.contains("`sqlight`") && error.contains("sqlite"), "{error}");
    }
}
