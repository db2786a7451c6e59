//! Reads and writes LLVM bitcode, in parallel on the current `rayon` pool.
//!
//! [`read`] takes the bitcode of LLVM 14 to 22 and brings it up to date. [`write()`] produces that of LLVM 19 to 22.
//!
//! ```
//! let mut module = planish_ir::Module::new();
//! module.source_filename = module.symbol("empty.c");
//! let mut file = Vec::new();
//! planish_bitcode::write(&module, &Default::default(), &mut file)?;
//!
//! assert!(planish_bitcode::is_bitcode(&file));
//! let again = planish_bitcode::read(&file)?;
//! assert_eq!(again.text(again.source_filename), "empty.c");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod bitstream;
mod codes;
mod encoding;
mod error;
mod node_layouts;
mod reader;
mod writer;

pub use error::ReadError;
pub use reader::{read, read_into, read_needed};
pub use writer::{WriteOptions, write};

/// Whether a file starts as bitcode does, with or without a wrapper header.
pub fn is_bitcode(file: &[u8]) -> bool {
    file.starts_with(&codes::MAGIC) || file.starts_with(&codes::WRAPPER_MAGIC)
}
