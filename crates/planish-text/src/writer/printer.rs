//! One thread's output buffer, and the smallest pieces of text.

use std::hash::Hash;

use planish_ir::{AttrSet, Module, Symbol, Type};
use rustc_hash::FxHashMap;

use super::locals::LocalTexts;
use super::numbering::Numbering;
use crate::escape::{push_name, push_string};

/// Text that is costly to render and often repeated.
type Remembered<K> = FxHashMap<K, Box<[u8]>>;

pub(super) struct Printer<'a> {
    pub m: &'a Module,
    pub numbering: &'a Numbering<'a>,
    pub out: Vec<u8>,
    /// The position of the function being printed, and its local names.
    pub position: usize,
    pub locals: LocalTexts,
    pub type_texts: Remembered<Type>,
    pub attribute_texts: Remembered<AttrSet>,
    pub attribute_comments: Remembered<AttrSet>,
}

impl<'a> Printer<'a> {
    pub fn new(numbering: &'a Numbering<'a>) -> Self {
        let (out, position, locals, type_texts, attribute_texts, attribute_comments) = Default::default();
        Self { m: numbering.m, numbering, out, position, locals, type_texts, attribute_texts, attribute_comments }
    }

    #[inline(always)]
    pub fn byte(&mut self, byte: u8) {
        self.out.push(byte);
    }

    #[inline(always)]
    pub fn text(&mut self, text: impl AsRef<[u8]>) {
        self.out.extend_from_slice(text.as_ref());
    }

    #[inline(always)]
    pub fn text_if(&mut self, condition: bool, text: &str) {
        if condition {
            self.text(text);
        }
    }

    #[inline(always)]
    pub fn comma(&mut self) -> &mut Self {
        self.text(", ");
        self
    }

    #[inline(always)]
    pub fn space(&mut self) -> &mut Self {
        self.byte(b' ');
        self
    }

    /// A keyword and a space, unless the keyword is empty.
    #[inline]
    pub fn keyword(&mut self, keyword: &str) {
        if !keyword.is_empty() {
            self.text(keyword);
            self.byte(b' ');
        }
    }

    #[inline]
    pub fn number(&mut self, number: impl itoa::Integer) {
        self.text(itoa::Buffer::new().format(number));
    }

    /// As [`Self::number`], and faster for the small numbers that most are.
    #[inline]
    pub fn unsigned(&mut self, number: impl Into<u64>) {
        push_unsigned(&mut self.out, number.into());
    }

    #[inline]
    pub fn sigil_number(&mut self, sigil: u8, number: u32) {
        self.byte(sigil);
        self.unsigned(number);
    }

    pub fn string(&mut self, symbol: Symbol) {
        push_string(&mut self.out, self.m.bytes(symbol));
    }

    /// `label` and a string, unless the string is empty.
    pub fn labelled_string(&mut self, label: &str, symbol: Symbol) {
        if !symbol.is_empty() {
            self.text(label);
            self.string(symbol);
        }
    }

    #[inline]
    pub fn name(&mut self, sigil: u8, name: Symbol) {
        self.byte(sigil);
        push_name(&mut self.out, self.m.bytes(name));
    }

    /// Prints each item with `print`, with `separator` between them.
    #[inline]
    pub fn separated<T>(
        &mut self,
        separator: &str,
        items: impl IntoIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            self.text_if(index > 0, separator);
            print(self, item);
        }
    }

    /// Prints each item with `print`, with commas between them.
    #[inline]
    pub fn list<T>(&mut self, items: impl IntoIterator<Item = T>, print: impl FnMut(&mut Self, T)) {
        self.separated(", ", items, print);
    }

    /// Prints the text for `key` that `cache` holds, or else renders it and adds it there.
    #[inline]
    pub fn remembered<K: Copy + Eq + Hash>(
        &mut self,
        cache: impl Fn(&mut Self) -> (&mut Remembered<K>, &mut Vec<u8>),
        key: K,
        render: impl FnOnce(&mut Self, K),
    ) {
        let (texts, out) = cache(self);
        if let Some(text) = texts.get(&key) {
            return out.extend_from_slice(text);
        }
        let start = out.len();
        render(self, key);
        let (texts, out) = cache(self);
        texts.insert(key, out[start..].into());
    }
}

/// Appends a number. Up to eight digits are built in one word, which is appended whole and then cut to size.
#[inline]
pub(super) fn push_unsigned(out: &mut Vec<u8>, mut number: u64) {
    if number >= 100_000_000 {
        return out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
    }
    let (mut digits, mut end) = (0u64, out.len());
    loop {
        digits = digits << 8 | (u64::from(b'0') + number % 10);
        (number, end) = (number / 10, end + 1);
        if number == 0 {
            break;
        }
    }
    out.extend_from_slice(&digits.to_le_bytes());
    out.truncate(end);
}
