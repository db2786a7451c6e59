//! Telling what a file is that has failed to parse, if it is no IR at all.

use std::path::Path;

const OBJECT: &str = "an object file or a program, not LLVM IR; clang writes IR with -emit-llvm";
const ARCHIVE: &str = "an archive, not LLVM IR; unpack it with `ar x`";
const COMPRESSED: &str = "a compressed file; unpack it first";
const C_SOURCE: &str = "C or C++ source, not LLVM IR; compile it with `planish cc`, or with clang's -emit-llvm";
const RUST_SOURCE: &str = "Rust source, not LLVM IR; rustc writes IR with --emit=llvm-bc";
const ASSEMBLY: &str = "assembly, not LLVM IR; clang writes IR with -emit-llvm";

/// No text of a module starts in one of these ways.
const STARTS: [(&[u8], &str); 15] = [
    (b"\x7fELF", OBJECT),
    (b"\xcf\xfa\xed\xfe", OBJECT),
    (b"\xca\xfe\xba\xbe", OBJECT),
    (b"\x64\x86", OBJECT),
    (b"\x64\xaa", OBJECT),
    (b"\0asm", OBJECT),
    (b"!<arch>\n", ARCHIVE),
    (b"!<thin>\n", ARCHIVE),
    (b"\x1f\x8b", COMPRESSED),
    (b"\x28\xb5\x2f\xfd", COMPRESSED),
    (b"\xfd7zXZ", COMPRESSED),
    (b"PK\x03\x04", COMPRESSED),
    (b"#include", C_SOURCE),
    (b"#define", C_SOURCE),
    (b"#if", C_SOURCE),
];

/// What the file is and what to do about it, to follow "this is".
pub(crate) fn describe(name: &str, bytes: &[u8]) -> Option<&'static str> {
    let by_start = STARTS.iter().find(|(start, _)| bytes.trim_ascii_start().starts_with(start));
    by_start.map(|&(_, kind)| kind).or_else(|| match Path::new(name).extension()?.to_str()? {
        "c" | "h" | "i" | "cc" | "cpp" | "cxx" | "hpp" | "ii" | "cu" => Some(C_SOURCE),
        "rs" => Some(RUST_SOURCE),
        "s" | "S" | "ptx" => Some(ASSEMBLY),
        _ => None,
    })
}
