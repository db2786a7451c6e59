//! Reading and writing a module in either of LLVM's formats.

use std::io;

use planish_compat::Dialect;
use planish_ir::{LocalNames, Module};

use crate::{Diagnostic, InvalidModule, Position, Severity, Source, foreign};

/// The two forms that a module takes in a file.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Format {
    /// A `.ll` file.
    Text,
    /// A `.bc` file.
    Bitcode,
}

/// How to write a module.
#[derive(Clone, Copy, Debug)]
pub struct WriteOptions {
    /// Text or bitcode.
    pub format: Format,
    /// The release of LLVM that must be able to read it. The default is the one nearest to that which made the input.
    pub dialect: Option<Dialect>,
    /// The most bytes in the name of an argument, a block or an instruction.
    pub max_name_size: usize,
}

impl WriteOptions {
    /// The defaults for a format.
    pub fn new(format: Format) -> WriteOptions {
        WriteOptions { format, dialect: None, max_name_size: LocalNames::DEFAULT_MAX_SIZE }
    }
}

/// Reads the text or bitcode of LLVM 14 to 22, whichever the contents are. Passes may assume that the module is valid,
/// so follow this with [`verify_input`](crate::verify_input).
pub fn read(source: &Source) -> Result<Module, InvalidModule> {
    read_into(Module::new(), source)
}

pub(crate) fn read_into(empty: Module, source: &Source) -> Result<Module, InvalidModule> {
    let bytes = source.bytes();
    let refuse = |position, message: String| {
        InvalidModule(vec![Diagnostic { position, ..Diagnostic::about(source, Severity::Error, message) }])
    };
    if planish_bitcode::is_bitcode(&bytes) {
        return planish_bitcode::read_into(empty, &bytes).map_err(|error| refuse(None, error.to_string()));
    }
    let mut module =
        planish_text::read_into(empty, &bytes).map_err(|error| match foreign::describe(source.name(), &bytes) {
            Some(kind) => refuse(None, format!("this is {kind}")),
            None => {
                let position = Position::of(&bytes, error.offset());
                let hint = if position.excerpt.contains('\u{a0}') { "; the line has a non-breaking space" } else { "" };
                refuse(Some(position), format!("{}{hint}", error.message()))
            }
        })?;
    if module.source_filename.is_empty() {
        module.source_filename = module.symbol(source.name());
    }
    Ok(module)
}

/// Writes a valid module. The writes are large, so `out` needs no buffer.
///
/// For an older release of LLVM the module is rewritten first, and is then fit only for writing. If it needs something
/// that the release lacks, nothing is written and the error's kind is [`io::ErrorKind::Unsupported`].
pub fn write(module: &mut Module, options: &WriteOptions, mut out: impl io::Write) -> io::Result<()> {
    let WriteOptions { format, dialect, max_name_size } = *options;
    let dialect = dialect.unwrap_or_else(|| Dialect::of_input(module));
    planish_compat::downgrade(module, dialect).map_err(|error| io::Error::new(io::ErrorKind::Unsupported, error))?;
    let options = planish_compat::WriteOptions { dialect, max_name_size };
    match format {
        Format::Text => planish_text::write(module, &options, &mut out),
        Format::Bitcode => planish_bitcode::write(module, &options, &mut out),
    }
}
