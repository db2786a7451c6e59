//! Interned byte strings: names, sections, attribute keys and metadata strings.

use std::borrow::Cow;

use crate::Module;
use crate::intern::hash_of;

/// An interned byte string. The default is the empty string, which as a name means "unnamed".
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct Symbol(pub(crate) u32);

impl Symbol {
    /// The empty string.
    pub const EMPTY: Symbol = Symbol(0);

    /// Whether this is the empty string.
    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }
}

impl Module {
    /// Interns `text`.
    pub fn symbol(&self, text: impl AsRef<[u8]>) -> Symbol {
        let text = text.as_ref();
        Symbol(self.symbols.intern_with(hash_of(text), |known| **known == *text, || text.into()))
    }

    /// The symbol for `text`, if it has been interned.
    pub(crate) fn find_symbol(&self, text: &[u8]) -> Option<Symbol> {
        self.symbols.find(hash_of(text), |known| **known == *text).map(Symbol)
    }

    /// The bytes of a symbol.
    #[inline]
    pub fn bytes(&self, symbol: Symbol) -> &[u8] {
        self.symbols.get(symbol.0)
    }

    /// A symbol as text, for messages.
    pub fn text(&self, symbol: Symbol) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(symbol))
    }
}
