//! Messages about a module, in the form that compilers print and editors understand.

use std::fmt;

use crate::Source;

/// Of a longer line, only this many characters on each side of the column are shown.
const CONTEXT_CHARS: usize = 100;

/// How bad a [`Diagnostic`] is.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Severity {
    /// The module cannot be used.
    Error,
    /// Part of the module was dropped.
    Warning,
}

/// A place in a text.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Position {
    /// The line, from 1.
    pub line: usize,
    /// The byte within the line, from 1.
    pub column: usize,
    /// The line's text, and under it a caret.
    pub excerpt: String,
}

impl Position {
    pub(crate) fn of(text: &[u8], offset: usize) -> Position {
        let (before, after) = text.split_at(offset.min(text.len()));
        let before = before.strip_prefix("\u{feff}".as_bytes()).unwrap_or(before);
        let head = before.rsplit(|&byte| byte == b'\n').next().unwrap_or(before);
        let tail = after.split(|byte| b"\r\n".contains(byte)).next().unwrap_or(after);
        let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();

        let shown_head: String = clip(String::from_utf8_lossy(head).chars().rev()).chars().rev().collect();
        let shown_tail = clip(String::from_utf8_lossy(tail).chars());
        let indent: String = shown_head.chars().map(|letter| if letter == '\t' { letter } else { ' ' }).collect();
        Position { line, column: head.len() + 1, excerpt: format!("{shown_head}{shown_tail}\n{indent}^") }
    }
}

/// The first characters of a line, without any that would command a terminal.
fn clip(mut letters: impl Iterator<Item = char>) -> String {
    let printable = |letter: char| if letter.is_control() && letter != '\t' { '\u{fffd}' } else { letter };
    let shown: String = letters.by_ref().take(CONTEXT_CHARS).map(printable).collect();
    if letters.next().is_some() { shown + "..." } else { shown }
}

/// One message. It prints as `file:line:column: error: message`, followed by the line and a caret.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Diagnostic {
    /// Whether it is an error.
    pub severity: Severity,
    /// The name of the source, if the message is about one.
    pub file: Option<String>,
    /// Where in the source, if that is text.
    pub position: Option<Position>,
    /// What is wrong. Further lines show the IR concerned, where there is no position to show it.
    pub message: String,
}

impl Diagnostic {
    /// A message about a source as a whole.
    pub(crate) fn about(source: &Source, severity: Severity, message: impl ToString) -> Diagnostic {
        Diagnostic { severity, file: Some(source.name().to_owned()), position: None, message: message.to_string() }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, &self.position) {
            (Some(file), Some(Position { line, column, .. })) => write!(f, "{file}:{line}:{column}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, _) => {}
        }
        write!(f, "{}: {}", if self.severity == Severity::Error { "error" } else { "warning" }, self.message)?;
        self.position.iter().try_for_each(|position| write!(f, "\n{}", position.excerpt))
    }
}

/// A module that cannot be read, or that breaks the rules of the IR. It prints as its diagnostics, one after another.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct InvalidModule(pub Vec<Diagnostic>);

impl fmt::Display for InvalidModule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for InvalidModule {}

#[cfg(test)]
mod tests {
    use super::*;

    /// The position of the `$` in a text.
    fn marked(text: &str) -> (usize, usize, String) {
        let Position { line, column, excerpt } = Position::of(text.as_bytes(), text.find('$').unwrap_or(text.len()));
        (line, column, excerpt)
    }

    #[test]
    fn the_caret_lines_up_after_tabs_and_wide_encodings() {
        assert_eq!(marked("a\r\n\té $b\r\nc"), (2, 5, "\té $b\n\t  ^".to_owned()));
    }

    #[test]
    fn a_byte_order_mark_takes_no_column() {
        assert_eq!(marked("\u{feff}a$"), (1, 2, "a$\n ^".to_owned()));
    }

    #[test]
    fn the_end_of_the_text_has_a_position() {
        assert_eq!(marked("a\nb"), (2, 2, "b\n ^".to_owned()));
    }

    #[test]
    fn long_lines_are_cut_and_control_characters_hidden() {
        let (_, column, excerpt) = marked(&format!("{0}$\x1b{0}", "x".repeat(5000)));
        let [before, after, indent] = [("x", 100), ("x", 98), (" ", 103)].map(|(text, count)| text.repeat(count));
        assert_eq!((column, excerpt), (5001, format!("...{before}$\u{fffd}{after}...\n{indent}^")));
    }
}
