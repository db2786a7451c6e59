//! Records what plugins and `planish new` must know about this build.

mod origin;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// What defines the data that a plugin and its host share, from this crate's folder. In a registry the other crates are
/// not found here, but there the version alone fixes them.
const SHARED_SOURCES: [&str; 6] = [
    "../planish-ir/src",
    "../planish-analysis/src",
    "../planish-pass/src",
    "../planish-codegen/src",
    "../../Cargo.toml",
    "src/plugin",
];

fn main() -> io::Result<()> {
    let variable = |name| env::var(name).expect("cargo sets this for a build script");
    let (folder, out) = (PathBuf::from(variable("CARGO_MANIFEST_DIR")), PathBuf::from(variable("OUT_DIR")));

    let mut sources = DefaultHasher::new();
    for path in SHARED_SOURCES.iter().map(|path| folder.join(path)).filter(|path| path.exists()) {
        println!("cargo::rerun-if-changed={}", path.display());
        hash_files(&path, &mut sources)?;
    }
    let compiler = Command::new(variable("RUSTC")).arg("--version").output()?.stdout;
    let fingerprint = format!(
        "planish: {}\nsources: {:016x}\ncompiler: {}\ntarget: {}\n",
        variable("CARGO_PKG_VERSION"),
        sources.finish(),
        String::from_utf8_lossy(&compiler).trim(),
        variable("TARGET"),
    );
    fs::write(out.join("fingerprint.txt"), fingerprint)?;
    fs::write(out.join("origin.rs"), format!("Origin::{:?}", origin::of(&folder)))?;

    let lock = [folder.join("Cargo.lock"), folder.join("../../Cargo.lock")].into_iter().find(|path| path.exists());
    lock.iter().for_each(|path| println!("cargo::rerun-if-changed={}", path.display()));
    fs::write(out.join("lock.toml"), lock.map(fs::read).transpose()?.unwrap_or_default())
}

fn hash_files(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_dir() {
        let mut entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        entries.sort();
        entries.iter().try_for_each(|entry| hash_files(entry, hasher))?;
    } else if path.extension().is_some_and(|extension| extension == "rs" || extension == "toml") {
        fs::read(path)?.hash(hasher);
    }
    Ok(())
}
