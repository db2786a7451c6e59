//! Reads and writes LLVM IR text, on all threads of the current rayon pool.
//!
//! [`read`] takes the text of LLVM 14 to 22. [`write()`] prints a module as LLVM does, and gives the same bytes at any
//! thread count.
//!
//! Both recurse over nested types and constants. At [`planish_ir::MAX_NESTING`], an unoptimised build needs threads
//! with more than the default 2 MiB of stack.
//!
//! ```
//! let module = planish_text::read(b"define i32 @one() { ret i32 1 }")?;
//! let mut text = Vec::new();
//! planish_text::write(&module, &Default::default(), &mut text)?;
//! assert!(text.ends_with(b"define i32 @one() {\n  ret i32 1\n}\n"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod error;
mod escape;
mod float;
mod reader;
mod scan;
mod spelling;
mod writer;

pub use error::SyntaxError;
pub use reader::{SourceMap, read, read_into};
pub use writer::{
    WriteOptions, function_to_string, instruction_to_string, metadata_to_string, module_to_string,
    module_with_bodies_to_string, type_to_string, write,
};
