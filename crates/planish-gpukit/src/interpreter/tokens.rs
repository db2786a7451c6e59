//! PTX as words and punctuation.

use anyhow::{Context, Result, ensure};

/// Directives that end with their line, and mean nothing to the interpreter.
const IGNORED_LINES: [&str; 6] = [".version", ".target", ".address_size", ".file", ".loc", ".pragma"];

pub(super) struct Tokens<'a> {
    /// With their line numbers, the last first.
    rest: Vec<(&'a str, usize)>,
    pub line: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Tokens<'a> {
        let mut tokens = Vec::new();
        for (line, number) in text.lines().zip(1..) {
            let mut rest = line.split("//").next().unwrap_or(line).trim();
            if rest.split_whitespace().next().is_some_and(|first| IGNORED_LINES.contains(&first)) {
                continue;
            }
            while !rest.is_empty() {
                let (token, after) = rest.split_at(token_length(rest));
                tokens.push((token, number));
                rest = after.trim_start();
            }
        }
        tokens.reverse();
        Tokens { rest: tokens, line: 0 }
    }

    /// The token so many ahead, which is empty past the end.
    pub fn peek(&self, ahead: usize) -> &'a str {
        self.rest.iter().nth_back(ahead).map_or("", |token| token.0)
    }

    pub fn take(&mut self) -> Result<&'a str> {
        let (token, line) = self.rest.pop().context("the text ends early")?;
        self.line = line;
        Ok(token)
    }

    pub fn eat(&mut self, token: &str) -> bool {
        self.peek(0) == token && self.take().is_ok()
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        ensure!(self.eat(token), "expected '{token}', not '{}'", self.peek(0));
        Ok(())
    }

    pub fn skip_past(&mut self, token: &str) -> Result<()> {
        while self.take()? != token {}
        Ok(())
    }

    /// An integer, or the bits of a float such as `0f3F800000`.
    pub fn number(&mut self) -> Result<u64> {
        let is_negative = self.eat("-");
        let token = self.take()?.trim_end_matches('U');
        let number: u64 = match token.split_at_checked(2) {
            Some(("0x" | "0X" | "0f" | "0F" | "0d" | "0D", digits)) => u64::from_str_radix(digits, 16),
            _ => token.parse(),
        }
        .with_context(|| format!("'{token}' is not a number"))?;
        Ok(if is_negative { number.wrapping_neg() } else { number })
    }

    pub fn is_at_number(&self) -> bool {
        self.peek(0).starts_with(|c: char| c.is_ascii_digit() || c == '-')
    }
}

fn token_length(text: &str) -> usize {
    let word_end = |from: usize| {
        let length = text[from..].find(|c: char| !c.is_ascii_alphanumeric() && !"_$%.".contains(c));
        length.map_or(text.len(), |length| from + length)
    };
    let mut end = word_end(0);
    // As in `ld.shared::cta.b32`.
    while end > 0 && text[end..].starts_with("::") {
        end = word_end(end + 2);
    }
    if end == 0 { text.ceil_char_boundary(1) } else { end }
}
