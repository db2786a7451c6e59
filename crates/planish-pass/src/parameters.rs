//! The text between `<` and `>` after a pass's name.

use std::fmt::Display;
use std::str::FromStr;

/// A pass's parameters, such as `limit=3;verbose;no-loops`. Those that the pass does not take are an error.
pub struct Parameters<'a> {
    left: Vec<&'a str>,
}

impl<'a> Parameters<'a> {
    pub(crate) fn new(text: &'a str) -> Parameters<'a> {
        Parameters { left: text.split(';').map(str::trim).filter(|item| !item.is_empty()).collect() }
    }

    /// Takes `name=VALUE`, if it is there.
    pub fn value<T: FromStr<Err: Display>>(&mut self, name: &str) -> Result<Option<T>, String> {
        let value_of = |item: &'a str| item.strip_prefix(name)?.trim_start().strip_prefix('=');
        let text = self.left.extract_if(.., |item| value_of(item).is_some()).last().and_then(value_of);
        text.map(|text| text.trim().parse().map_err(|error| format!("{name}: {error}"))).transpose()
    }

    /// Takes `name`, which gives true, or `no-name`, which gives false.
    pub fn switch(&mut self, name: &str) -> Option<bool> {
        let is_meant = |item: &mut &str| *item == name || item.strip_prefix("no-") == Some(name);
        self.left.extract_if(.., is_meant).last().map(|item| item == name)
    }

    /// Takes all that are left.
    pub fn rest(&mut self) -> Vec<&'a str> {
        std::mem::take(&mut self.left)
    }
}
