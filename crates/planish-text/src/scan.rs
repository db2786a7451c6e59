//! Character classes, and a search for the first byte of a class.
//!
//! The classes are written without branches so that the search compiles to vector instructions.

const LANES: usize = 16;

/// The offset of the first byte at or after `from` that is `wanted`, or the length of `bytes`.
#[inline(always)]
pub(crate) fn find(bytes: &[u8], from: usize, wanted: impl Fn(u8) -> bool) -> usize {
    let mut offset = from;
    while let Some(chunk) = bytes[offset..].first_chunk::<LANES>() {
        let mut lanes = [0; LANES];
        for lane in 0..LANES {
            lanes[lane] = if wanted(chunk[lane]) { 0xff } else { 0 };
        }
        let hits = u128::from_le_bytes(lanes);
        if hits != 0 {
            return offset + hits.trailing_zeros() as usize / 8;
        }
        offset += LANES;
    }
    offset + bytes[offset..].iter().take_while(|&&byte| !wanted(byte)).count()
}

/// A byte of a keyword.
#[inline(always)]
pub(crate) const fn is_word(byte: u8) -> bool {
    ((byte | 0x20).wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'0') < 10) | (byte == b'_')
}

/// A byte of a name that needs no quotes.
#[inline(always)]
pub(crate) const fn is_name(byte: u8) -> bool {
    is_word(byte) | (byte.wrapping_sub(b'-') < 2) | (byte == b'$')
}

/// A byte that stands for itself in a printed string.
#[inline(always)]
pub(crate) const fn is_printable(byte: u8) -> bool {
    (byte.wrapping_sub(b' ') < 95) & (byte != b'"') & (byte != b'\\')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_a_byte_at_every_distance() {
        for length in 0..40 {
            let mut bytes = vec![b'a'; length];
            assert_eq!(find(&bytes, 0, |byte| !is_name(byte)), length);
            bytes.extend(b" bcdefghijklmnopqrstuvwxyz ");
            assert_eq!(find(&bytes, 0, |byte| !is_name(byte)), length);
        }
    }

    #[test]
    fn names_are_letters_digits_and_four_marks() {
        for byte in 0..=255u8 {
            assert_eq!(is_name(byte), byte.is_ascii_alphanumeric() || b"-._$".contains(&byte), "{byte}");
        }
    }
}
