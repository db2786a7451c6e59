//! The tokens of LLVM's text, read on demand.
//!
//! There is no token stream. The parser knows what may come next and asks for just that, which is mostly a comparison
//! of a few bytes. Between calls the lexer always stands at the start of a token, or at the end of the source.

use std::borrow::Cow;
use std::fmt;

use crate::error::{Parsed, SyntaxError, fail, require};
use crate::escape::{push_name, unescape};
use crate::scan::{find, is_name, is_word, short_number};

/// What follows a `%`, `@` or `$`, or precedes the colon of a label.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(super) enum Name<'s> {
    Text(Cow<'s, [u8]>),
    Number(u32),
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(formatter),
            Self::Text(text) => {
                let mut printed = Vec::new();
                push_name(&mut printed, text);
                String::from_utf8_lossy(&printed).fmt(formatter)
            }
        }
    }
}

/// A position in the source. It is copied to look ahead.
#[derive(Clone, Copy)]
pub(super) struct Lexer<'s> {
    source: &'s [u8],
    offset: usize,
}

impl<'s> Lexer<'s> {
    /// A lexer at the first token at or after `offset`.
    pub fn new(source: &'s [u8], offset: usize) -> Self {
        Self { source, offset: end_of_blanks(source, offset) }
    }

    /// Moves to the token at `offset`.
    pub fn seek(&mut self, offset: usize) {
        self.offset = offset;
    }

    /// Where the next token starts.
    #[inline(always)]
    pub fn offset(&self) -> usize {
        self.offset
    }

    pub fn at_end(&self) -> bool {
        self.offset >= self.source.len()
    }

    /// The source from the next token on.
    #[inline(always)]
    pub fn rest(&self) -> &'s [u8] {
        &self.source[self.offset..]
    }

    /// The first byte of the next token, or 0 at the end.
    #[inline(always)]
    pub fn peek(&self) -> u8 {
        self.peek_at(0)
    }

    #[inline(always)]
    pub fn peek_at(&self, distance: usize) -> u8 {
        self.source.get(self.offset + distance).copied().unwrap_or(0)
    }

    /// Moves past a token of this length, and the blanks and comments after it.
    #[inline(always)]
    pub fn advance(&mut self, length: usize) {
        let mut offset = self.offset + length;
        offset += usize::from(self.source.get(offset) == Some(&b' '));
        if self.source.get(offset).is_some_and(|&byte| MAY_START_BLANK[usize::from(byte)]) {
            offset = end_of_blanks(self.source, offset);
        }
        self.offset = offset;
    }

    /// The error for a next token that is not `expected`.
    #[cold]
    pub fn unexpected(&self, expected: impl fmt::Display) -> SyntaxError {
        const SHOWN: usize = 40;
        let rest = self.rest();
        let found = match rest {
            [] => "the end of the file".to_owned(),
            [b'/', b'*', ..] => return SyntaxError::new(self.offset, "this comment is never closed"),
            [b'"', ..] => "a string".to_owned(),
            [first, ..] if !first.is_ascii_graphic() => format!("the byte 0x{first:02X}"),
            [first, ..] => {
                let is_long = is_name(*first) || b"%@!#".contains(first);
                let length = if is_long { find(rest, 1, |byte| !is_name(byte)).min(SHOWN) } else { 1 };
                format!("'{}'", rest[..length].escape_ascii())
            }
        };
        SyntaxError::new(self.offset, format_args!("expected {expected}, found {found}"))
    }

    /// Takes a punctuation mark, if it is next.
    #[inline(always)]
    pub fn eat(&mut self, mark: u8) -> bool {
        let found = self.peek() == mark;
        if found {
            self.advance(1);
        }
        found
    }

    #[inline(always)]
    pub fn expect(&mut self, mark: u8) -> Parsed<()> {
        if self.eat(mark) { Ok(()) } else { Err(self.missing_mark(mark)) }
    }

    #[cold]
    fn missing_mark(&self, mark: u8) -> SyntaxError {
        self.unexpected(format_args!("'{}'", char::from(mark)))
    }

    /// Steps through a list that `close` ends: true if an item is next. `first` is true before the first item.
    #[inline(always)]
    pub fn next_item(&mut self, first: bool, close: u8) -> Parsed<bool> {
        if self.eat(close) {
            Ok(false)
        } else if first || self.eat(b',') {
            Ok(true)
        } else {
            Err(self.missing_separator(close))
        }
    }

    #[cold]
    fn missing_separator(&self, close: u8) -> SyntaxError {
        self.unexpected(format_args!("',' or '{}'", char::from(close)))
    }

    /// Takes a comma, unless what follows it is attached metadata.
    #[inline(always)]
    pub fn eat_operand_comma(&mut self) -> bool {
        let mut ahead = *self;
        let found = ahead.eat(b',') && ahead.peek() != b'!';
        if found {
            *self = ahead;
        }
        found
    }

    /// Takes a comma and a keyword, if both are next.
    #[inline(always)]
    pub fn eat_comma_word(&mut self, word: &str) -> bool {
        let mut ahead = *self;
        let found = ahead.eat(b',') && ahead.eat_word(word);
        if found {
            *self = ahead;
        }
        found
    }

    /// What `inside` reads between parentheses.
    pub fn parenthesised<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect(b'(')?;
        let value = inside(self)?;
        self.expect(b')')?;
        Ok(value)
    }

    /// Whether `{` or `<{` is next.
    pub fn at_struct(mut self) -> bool {
        self.eat(b'<');
        self.peek() == b'{'
    }

    pub fn eat_ellipsis(&mut self) -> bool {
        let found = self.rest().starts_with(b"...");
        if found {
            self.advance(3);
        }
        found
    }

    /// The keyword that is next, which is empty if there is none.
    #[inline(always)]
    pub fn peek_word(&self) -> &'s [u8] {
        &self.source[self.offset..find(self.source, self.offset, |byte| !is_word(byte))]
    }

    #[inline(always)]
    pub fn at_word(&self, word: &str) -> bool {
        self.rest().starts_with(word.as_bytes()) && !is_word(self.peek_at(word.len()))
    }

    #[inline(always)]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let found = self.at_word(word);
        if found {
            self.advance(word.len());
        }
        found
    }

    #[inline(always)]
    pub fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.unexpected(format_args!("'{word}'"))) }
    }

    /// Takes the next keyword if `meaning` knows it.
    #[inline]
    pub fn keyword<T>(&mut self, meaning: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        if !self.peek().is_ascii_alphabetic() {
            return None;
        }
        let word = self.peek_word();
        let found = meaning(word)?;
        self.advance(word.len());
        Some(found)
    }

    /// Takes the next keyword, which `meaning` must know.
    pub fn expect_keyword<T>(&mut self, expected: &str, meaning: impl FnOnce(&[u8]) -> Option<T>) -> Parsed<T> {
        self.keyword(meaning).ok_or_else(|| self.unexpected(expected))
    }

    /// The decimal number that starts `skip` bytes on, and the length up to its end. The number is `None` if too large.
    #[inline(always)]
    pub fn peek_digits(&self, skip: usize) -> (Option<u64>, usize) {
        match self.source.get(self.offset + skip..).and_then(<[u8]>::first_chunk).and_then(short_number) {
            Some((value, length)) => (Some(value), skip + length),
            None => self.peek_many_digits(skip),
        }
    }

    #[cold]
    fn peek_many_digits(&self, skip: usize) -> (Option<u64>, usize) {
        let digits = self.rest().iter().skip(skip).take_while(|byte| byte.is_ascii_digit());
        let append = |value: u64, digit: &u8| value.checked_mul(10)?.checked_add((digit - b'0').into());
        (digits.clone().try_fold(0, append), skip + digits.count())
    }

    /// A non-negative integer.
    #[inline]
    pub fn unsigned(&mut self) -> Parsed<u64> {
        match self.peek_digits(0) {
            (Some(value), length @ 1..) => {
                self.advance(length);
                Ok(value)
            }
            _ => self.unusual_unsigned(),
        }
    }

    #[cold]
    fn unusual_unsigned(&mut self) -> Parsed<u64> {
        let start = self.offset;
        if !(self.peek().is_ascii_digit() || self.rest().starts_with(b"u0x")) {
            return Err(self.unexpected("a non-negative integer"));
        }
        let value = u64::try_from(self.integer()?);
        value.map_err(|_| SyntaxError::new(start, "this integer does not fit in 64 bits"))
    }

    /// A non-negative integer of at most `max`.
    #[inline]
    pub fn bounded(&mut self, what: &str, max: u64) -> Parsed<u64> {
        let start = self.offset;
        let value = self.unsigned()?;
        require!(value <= max, start, "{what} is too large: the limit is {max}");
        Ok(value)
    }

    pub fn unsigned32(&mut self) -> Parsed<u32> {
        self.bounded("this integer", u32::MAX.into()).map(|value| value as u32)
    }

    /// Whether a sigil and a number are next, as in `!7` or `#0`.
    #[inline(always)]
    pub fn at_numbered(&self, sigil: u8) -> bool {
        self.peek() == sigil && self.peek_at(1).is_ascii_digit()
    }

    /// The number after the sigil that is next.
    #[inline(always)]
    pub fn sigil_number(&mut self) -> Parsed<u32> {
        let (value, length) = self.peek_digits(1);
        let Some(Ok(value)) = value.map(u32::try_from) else { fail!(self.offset, "this number is too large") };
        self.advance(length);
        Ok(value)
    }

    /// The string that starts `skip` bytes on, with its escapes resolved, and the length up to its end.
    #[inline]
    fn peek_string(&self, skip: usize) -> Parsed<(Cow<'s, [u8]>, usize)> {
        let inside = &self.rest()[skip + 1..];
        let plain = find(inside, 0, |byte| (byte == b'"') | (byte == b'\\') | (byte == b'\r') | (byte == 0));
        if inside.get(plain) == Some(&b'"') {
            return Ok((Cow::Borrowed(&inside[..plain]), skip + plain + 2));
        }
        let length = find(inside, plain, |byte| byte == b'"');
        require!(length < inside.len(), self.offset + skip, "this string is never closed");
        Ok((Cow::Owned(unescape(&inside[..length]).into_owned()), skip + length + 2))
    }

    /// A string, with its escapes resolved.
    pub fn string(&mut self) -> Parsed<Cow<'s, [u8]>> {
        if self.peek() != b'"' {
            return Err(self.unexpected("a string"));
        }
        let (string, length) = self.peek_string(0)?;
        self.advance(length);
        Ok(string)
    }

    /// The name after the sigil that is next.
    #[inline(always)]
    pub fn name(&mut self) -> Parsed<Name<'s>> {
        if self.peek_at(1).is_ascii_digit() { self.sigil_number().map(Name::Number) } else { self.text_name() }
    }

    fn text_name(&mut self) -> Parsed<Name<'s>> {
        if self.peek_at(1) == b'"' {
            let (name, length) = self.peek_quoted_name(1)?;
            self.advance(length);
            return Ok(name);
        }
        let name = &self.source[self.offset + 1..find(self.source, self.offset + 1, |byte| !is_name(byte))];
        require!(!name.is_empty(), self.offset, "expected a name after '{}'", char::from(self.peek()));
        self.advance(name.len() + 1);
        Ok(Name::Text(Cow::Borrowed(name)))
    }

    fn peek_quoted_name(&self, skip: usize) -> Parsed<(Name<'s>, usize)> {
        let (name, length) = self.peek_string(skip)?;
        let has_nul = matches!(&name, Cow::Owned(unescaped) if unescaped.contains(&0));
        require!(!has_nul, self.offset, "a name cannot contain a NUL byte");
        Ok((Name::Text(name), length))
    }

    /// The name after `sigil`, which must be next.
    pub fn expect_name(&mut self, sigil: u8, expected: &str) -> Parsed<Name<'s>> {
        if self.peek() == sigil { self.name() } else { Err(self.unexpected(expected)) }
    }

    /// Takes a block's label, if one is next.
    pub fn label(&mut self) -> Parsed<Option<Name<'s>>> {
        let (name, length) = match (self.peek_digits(0), find(self.rest(), 0, |byte| !is_name(byte))) {
            _ if self.peek() == b'"' => self.peek_quoted_name(0)?,
            ((number, digits), length) if digits == length => match number.map(u32::try_from) {
                Some(Ok(number)) => (Name::Number(number), length),
                _ => fail!(self.offset, "this number is too large"),
            },
            (_, length) => (Name::Text(Cow::Borrowed(&self.rest()[..length])), length),
        };
        if length == 0 || self.peek_at(length) != b':' {
            return Ok(None);
        }
        self.advance(length + 1);
        Ok(Some(name))
    }

    /// Whether a `!` and a name are next, as in `!dbg` or `!DIFile`.
    #[inline(always)]
    pub fn at_metadata_name(&self) -> bool {
        let first = self.peek_at(1);
        self.peek() == b'!' && (is_name(first) || first == b'\\') && !first.is_ascii_digit()
    }

    /// The name after the `!` that is next, as written.
    #[inline]
    pub fn metadata_name(&mut self) -> &'s [u8] {
        let end = find(self.source, self.offset + 1, |byte| !(is_name(byte) | (byte == b'\\')));
        let name = &self.source[self.offset + 1..end];
        self.advance(name.len() + 1);
        name
    }
}

/// The offset of the first token at or after `offset`. An unterminated comment counts as one, which nothing expects.
#[inline(never)]
fn end_of_blanks(source: &[u8], offset: usize) -> usize {
    match source[offset..] {
        [b'\n', next, ..] if !MAY_START_BLANK[usize::from(next)] => offset + 1,
        [b'\n', b' ', b' ', next, ..] if !MAY_START_BLANK[usize::from(next)] => offset + 3,
        _ => end_of_any_blanks(source, offset),
    }
}

#[inline(never)]
fn end_of_any_blanks(source: &[u8], mut offset: usize) -> usize {
    loop {
        offset = match &source[offset..] {
            [b' ', ..] => find(source, offset, |byte| byte != b' '),
            [b'\n' | b'\t' | b'\r' | 0, ..] => offset + 1,
            [b';', ..] => end_of_line(source, offset),
            [b'/', b'*', inside @ ..] if let Some(length) = memchr::memmem::find(inside, b"*/") => offset + length + 4,
            _ => return offset,
        };
    }
}

/// The offset of the line break at or after `from`, or the source's length.
pub(super) fn end_of_line(source: &[u8], from: usize) -> usize {
    find(source, from, |byte| (byte == b'\n') | (byte == b'\r'))
}

const MAY_START_BLANK: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < table.len() {
        table[byte] = matches!(byte as u8, b' ' | b'\n' | b'\t' | b'\r' | 0 | b';' | b'/');
        byte += 1;
    }
    table
};
