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

/// The value and the length of the digits that `bytes` start with, unless all eight are digits.
///
/// It works on the whole word at once, as a loop would mispredict the length of most numbers.
#[inline(always)]
pub(crate) fn short_number(bytes: &[u8; 8]) -> Option<(u64, usize)> {
    const EACH: u64 = u64::from_le_bytes([1; 8]);
    let values = u64::from_le_bytes(*bytes) ^ (EACH * b'0' as u64);
    let above_nine = (values.wrapping_add(EACH * (0x80 - 10)) | values) & (EACH * 0x80);
    let length = std::num::NonZero::new(above_nine)?.trailing_zeros() / 8;
    let digits = values.unbounded_shl(64 - 8 * length);
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let quads = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    Some((quads.wrapping_mul(10_000 << 32 | 1) >> 32, length as usize))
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
    fn a_short_number_ends_at_any_other_byte() {
        for end in (0..=255u8).filter(|byte| !byte.is_ascii_digit()) {
            for (length, value) in [0, 9, 98, 980, 9801, 98012, 980_123, 9_801_239].into_iter().enumerate() {
                let mut bytes = *b"98012395";
                bytes[length] = end;
                assert_eq!(short_number(&bytes), Some((value, length)));
            }
        }
        assert_eq!(short_number(b"12345678"), None);
    }

    #[test]
    fn names_are_letters_digits_and_four_marks() {
        for byte in 0..=255u8 {
            assert_eq!(is_name(byte), byte.is_ascii_alphanumeric() || b"-._$".contains(&byte), "{byte}");
        }
    }
}
