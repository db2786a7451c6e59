//! Strings and names, to and from their escaped form.

use std::borrow::Cow;

use crate::scan::{find, is_name, is_printable};

/// The bytes that the inside of a string stands for. A backslash that starts no escape stands for itself.
#[inline]
pub(crate) fn unescape(text: &[u8]) -> Cow<'_, [u8]> {
    let is_special = |byte| (byte == b'\\') | (byte == b'\r');
    let mut offset = find(text, 0, is_special);
    if offset == text.len() {
        return Cow::Borrowed(text);
    }
    let mut bytes = Vec::with_capacity(text.len());
    bytes.extend_from_slice(&text[..offset]);
    while offset < text.len() {
        let (byte, length) = match text[offset..] {
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                (hex_value(high) << 4 | hex_value(low), 3)
            }
            [b'\r', b'\n', ..] => (b'\n', 2),
            _ => (text[offset], 1),
        };
        bytes.push(byte);
        offset += length;
    }
    Cow::Owned(bytes)
}

/// The value of a hexadecimal digit.
pub(crate) fn hex_value(digit: u8) -> u8 {
    (digit & 0xf) + 9 * (digit >> 6)
}

fn push_escape(out: &mut Vec<u8>, byte: u8) {
    const DIGITS: &[u8; 16] = b"0123456789ABCDEF";
    out.extend_from_slice(&[b'\\', DIGITS[usize::from(byte >> 4)], DIGITS[usize::from(byte & 0xf)]]);
}

/// Appends a string, with its quotes.
pub(crate) fn push_string(out: &mut Vec<u8>, bytes: &[u8]) {
    out.push(b'"');
    let mut start = 0;
    loop {
        let end = find(bytes, start, |byte| !is_printable(byte));
        out.extend_from_slice(&bytes[start..end]);
        match bytes.get(end) {
            None => break,
            Some(b'\\') => out.extend_from_slice(b"\\\\"),
            Some(&byte) => push_escape(out, byte),
        }
        start = end + 1;
    }
    out.push(b'"');
}

/// Appends the name of a value, a label, a type or a comdat, without its sigil and in quotes if it needs them.
#[inline]
pub(crate) fn push_name(out: &mut Vec<u8>, name: &[u8]) {
    let starts_well = name.first().is_some_and(|first| !first.is_ascii_digit());
    if starts_well && find(name, 0, |byte| !is_name(byte) | (byte == b'$')) == name.len() {
        out.extend_from_slice(name);
    } else {
        push_string(out, name);
    }
}

/// Appends the name of an attachment kind or of named metadata, with its `!`. Such names take escapes but no quotes.
pub(crate) fn push_metadata_name(out: &mut Vec<u8>, name: &[u8]) {
    out.push(b'!');
    for (index, &byte) in name.iter().enumerate() {
        if is_name(byte) && !(index == 0 && byte.is_ascii_digit()) { out.push(byte) } else { push_escape(out, byte) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(push: fn(&mut Vec<u8>, &[u8]), bytes: &[u8]) -> String {
        let mut out = Vec::new();
        push(&mut out, bytes);
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn every_byte_survives_escaping() {
        let bytes: Vec<u8> = (0..=255).collect();
        let text = printed(push_string, &bytes);
        assert_eq!(unescape(&text.as_bytes()[1..text.len() - 1]), bytes);
    }

    #[test]
    fn a_stray_backslash_is_kept() {
        assert_eq!(unescape(br"a\qb\4"), &br"a\qb\4"[..]);
    }

    #[test]
    fn names_are_quoted_only_when_needed() {
        assert_eq!(printed(push_name, b"for.cond-1"), "for.cond-1");
        assert_eq!(printed(push_name, b"1st"), "\"1st\"");
        assert_eq!(printed(push_name, b"a b\n"), r#""a b\0A""#);
        assert_eq!(printed(push_metadata_name, b"1 a"), r"!\31\20a");
    }
}
