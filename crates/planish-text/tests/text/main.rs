//! Tests of the text reader and writer through their public interface.

mod corruption;
mod errors;
mod round_trip;
mod scale;
mod spellings;

use planish_text::{WriteOptions, read, write};

/// Between them, these use every kind of global, constant, instruction and debug record.
const SAMPLES: [&str; 3] = [
    include_str!("samples/globals.ll"),
    include_str!("samples/instructions.ll"),
    include_str!("samples/debug_info.ll"),
];

fn reprinted_with(source: impl AsRef<[u8]>, options: &WriteOptions) -> String {
    let source = source.as_ref();
    let module = read(source).unwrap_or_else(|error| panic!("{error}: {}", source[error.offset()..].escape_ascii()));
    let mut text = Vec::new();
    write(&module, options, &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

fn reprinted(source: impl AsRef<[u8]>) -> String {
    reprinted_with(source, &WriteOptions::default())
}
