//! The host's side: telling what a file is, and loading it if it fits.

use std::ffi::{CStr, c_char};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use libloading::Library;
use planish_codegen::Compilation;
use planish_pass::{Registry, Runner};

use super::{Exports, FINGERPRINT, SIZES};

const SYMBOL: &[u8] = b"PLANISH_PLUGIN";

/// The entry point of LLVM's plugins, and the namespace that those of its old pass manager import from.
const LLVM_SYMBOLS: [&[u8]; 2] = [b"llvmGetPassPluginInfo", b"_ZN4llvm"];

/// Why a plugin was not loaded.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// The file cannot be read.
    #[error(transparent)]
    Read(#[from] io::Error),
    /// The system's loader refuses it.
    #[error(transparent)]
    Open(#[from] libloading::Error),
    /// It is a C++ plugin for LLVM.
    #[error(
        "it is a C++ plugin for LLVM, and planish contains no LLVM to run it. Run it with LLVM's opt before or after \
         planish, or port it: `planish new NAME` makes a pass crate"
    )]
    ForLlvm,
    /// It is no plugin at all.
    #[error(
        "it is not a planish plugin, which is a cdylib that calls `planish::plugin!`; `planish new NAME` makes one"
    )]
    NotAPlugin,
    /// It was built differently from its host, in these ways.
    #[error(
        "it was built for another planish:\n  {}\nRebuild it with `cargo build`, with the same compiler and this line in \
         its Cargo.toml:\n  {}", .0.join("\n  "), crate::origin::ORIGIN.dependency()
    )]
    Mismatch(Vec<String>),
    /// A static constructor of it has allocated.
    #[error("it allocates memory while it is being loaded, before it can share planish's allocator")]
    EarlyAllocation,
    /// The function that adds its passes has panicked.
    #[error("it panicked while adding its passes")]
    Panic,
}

/// A loaded plugin. Its code stays until the process ends.
pub struct Plugin {
    path: PathBuf,
    exports: &'static Exports,
}

impl Plugin {
    /// Loads a plugin, and adds its passes to `passes`. It is native code, and can do whatever the caller can.
    pub fn load(path: &Path, passes: &mut Registry) -> Result<Plugin, LoadError> {
        // The loader would look for a bare name everywhere but in the current folder.
        let path = std::path::absolute(path)?;
        recognise(&fs::read(&path)?)?;
        // SAFETY: the file is a planish plugin, and those have no constructors that need anything of their host.
        let library = ManuallyDrop::new(unsafe { Library::new(&path) }?);
        // SAFETY: this takes only the symbol's address.
        let exports = *unsafe { library.get::<*const Exports>(SYMBOL) }.map_err(|_| LoadError::NotAPlugin)?;
        // SAFETY: in every release, the symbol starts with a pointer to a C string.
        compare(&unsafe { CStr::from_ptr(*exports.cast::<*const c_char>()) }.to_string_lossy())?;
        // SAFETY: the same compiler built it from the same definition, and the library is never unloaded.
        let exports = unsafe { &*exports };
        if exports.sizes != SIZES {
            return Err(LoadError::Mismatch(vec!["layout: a feature or a compiler flag has changed it".to_owned()]));
        }
        if !exports.allocator.connect() {
            return Err(LoadError::EarlyAllocation);
        }
        (exports.call_guarded)(exports.register, passes).then_some(Plugin { path, exports }).ok_or(LoadError::Panic)
    }

    /// Where it was loaded from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Lets the plugin's machine passes find a compilation. They look for it by type, and have their own idea of that.
    pub fn join(&self, compilation: &Arc<Compilation>, runner: &mut Runner<'_>) {
        (self.exports.provide)(runner, compilation.clone());
    }

    /// Gives the plugin's own pool as many threads as the current one has. Otherwise it gets one for each core.
    pub fn match_threads(&self) {
        (self.exports.start_threads)(rayon::current_num_threads());
    }
}

impl Drop for Plugin {
    /// Nothing else flushes the plugin's own standard output at exit.
    fn drop(&mut self) {
        (self.exports.flush)();
    }
}

/// This looks at the bytes, since loading a plugin for LLVM fails on some missing symbol, or crashes in a constructor.
fn recognise(file: &[u8]) -> Result<(), LoadError> {
    let mentions = |symbol: &&[u8]| memchr::memmem::find(file, symbol).is_some();
    if mentions(&SYMBOL) {
        return Ok(());
    }
    Err(if LLVM_SYMBOLS.iter().any(mentions) { LoadError::ForLlvm } else { LoadError::NotAPlugin })
}

fn compare(theirs: &str) -> Result<(), LoadError> {
    let fields = |text: &'static str| text.lines().filter_map(|line| line.split_once(": "));
    let differences = fields(FINGERPRINT).filter_map(|(what, own)| {
        let other = theirs.lines().find_map(|line| line.strip_prefix(what)?.strip_prefix(": ")).unwrap_or("none");
        (other != own).then(|| format!("{what}: the plugin has {other}, and this program {own}"))
    });
    let differences: Vec<String> = differences.collect();
    if differences.is_empty() { Ok(()) } else { Err(LoadError::Mismatch(differences)) }
}
