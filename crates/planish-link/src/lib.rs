//! Links modules into one, by the rules of `llvm-link`.
//!
//! Each input is added in three steps: decide which of its globals are taken, give those their place in the result,
//! and translate what they hold, the bodies in parallel. The cost of adding a module does not grow with the result.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod appending;
mod flags;
mod import;
mod internalize;
mod metadata;
mod resolve;
mod translate;
mod types;

pub use internalize::internalize;
use planish_compat::{Dialect, upgraded_layout};
use planish_ir::{ComdatId, GlobalId, Module, SecondaryMap, Symbol};
use rustc_hash::FxHashMap;

/// How the modules after the first are linked.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Take only the definitions that what is linked so far needs.
    pub only_needed: bool,
    /// Give the definitions that are taken internal linkage.
    pub internalize: bool,
}

/// Why a module cannot be linked with those before it.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum Error {
    /// Two strong definitions have one name.
    #[error("symbol '{name}' is multiply defined: {first} defines it too")]
    MultiplyDefined { name: String, first: String },
    /// Two comdats of one name cannot be chosen between.
    #[error("cannot link the comdats named '{name}': {reason}")]
    Comdat { name: String, reason: &'static str },
    /// Two globals of one name cannot be joined.
    #[error("cannot append to '{name}': the two globals differ in {difference}")]
    Appending { name: String, difference: &'static str },
    /// Two module flags of one key cannot be merged.
    #[error("cannot link the module flag '{key}': {reason}")]
    Flag { key: String, reason: &'static str },
    /// A struct holds itself.
    #[error("the type '%{0}' contains itself")]
    RecursiveType(String),
}

/// A link in progress. The inputs must be valid modules.
pub struct Linker {
    options: Options,
    module: Module,
    input_names: Vec<String>,
    /// For each global of the result, the input that it was last taken from.
    origins: SecondaryMap<GlobalId, usize>,
    comdats: FxHashMap<Symbol, ComdatId>,
    structs: types::Structs,
    arrays: appending::Arrays,
    lists: metadata::NamedLists,
    flags: flags::Flags,
    warnings: Vec<String>,
}

impl Linker {
    /// Starts a link.
    pub fn new(options: Options) -> Linker {
        let mut module = Module::new();
        module.source_filename = module.symbol("planish-link");
        Linker {
            options,
            module,
            input_names: Vec::new(),
            origins: SecondaryMap::new(),
            comdats: FxHashMap::default(),
            structs: Default::default(),
            arrays: Default::default(),
            lists: Default::default(),
            flags: Default::default(),
            warnings: Vec::new(),
        }
    }

    /// Links one more module in, and gives the warnings about it. `name` is for later messages.
    pub fn add(&mut self, name: &str, mut source: Module) -> Result<Vec<String>, Error> {
        let options = if self.input_names.is_empty() { Options::default() } else { self.options };
        self.input_names.push(name.to_owned());
        self.merge_target(&source);
        let selection = resolve::select(self, &source, options)?;
        let taken = self.import(&mut source, &selection)?;
        if options.internalize {
            self.internalize(&taken);
        }
        Ok(std::mem::take(&mut self.warnings))
    }

    /// The linked module. It counts as made by the newest release that made any input.
    pub fn finish(mut self) -> Module {
        self.arrays.finish(&mut self.module);
        self.lists.finish(&mut self.module, self.flags.nodes());
        self.module
    }

    fn merge_target(&mut self, source: &Module) {
        let m = &mut self.module;
        let release = source.producer_version.unwrap_or(Dialect::NEWEST.release());
        m.producer_version = m.producer_version.max(Some(release));
        m.assembly.extend_from_slice(&source.assembly);

        let (ours, theirs) = (m.text(m.triple).into_owned(), source.text(source.triple));
        if ours.is_empty() {
            m.triple = m.symbol(source.bytes(source.triple));
        } else if !theirs.is_empty() && ours != theirs {
            self.warnings.push(format!("its target triple is '{theirs}', but the result has '{ours}'"));
        }

        let present = |layout: &str| upgraded_layout(&theirs, layout, Dialect::NEWEST);
        let (ours, theirs) = (m.data_layout().as_str(), source.data_layout().as_str());
        if ours != theirs && (ours.is_empty() || present(ours) == theirs) {
            m.set_data_layout(source.data_layout().clone());
        } else if ours != theirs && !theirs.is_empty() && present(ours) != present(theirs) {
            self.warnings.push(format!("its data layout is '{theirs}', but the result has '{ours}'"));
        }
    }
}

/// The symbol of `to` with the bytes that `symbol` has in `from`.
fn carry(symbol: Symbol, from: &Module, to: &Module) -> Symbol {
    if symbol.is_empty() { symbol } else { to.symbol(from.bytes(symbol)) }
}
