//! Splits a line into words and operators.

/// Longest first, so that the first match is the right one.
const OPERATORS: [&str; 35] = [
    ">>u", ">>s", "<=u", "<=s", ">=u", ">=s", "=>", "==", "!=", "<<", "<u", "<s", ">u", ">s", "/u", "/s", "%u", "%s",
    "&&", "||", "+", "-", "*", "&", "|", "^", "~", "!", "?", ":", "(", ")", ",", "@", "=",
];

pub(super) fn split(line: &str) -> Result<Vec<&str>, String> {
    let mut tokens = Vec::new();
    let mut rest = line.trim_start();
    while let Some(first) = rest.chars().next() {
        let length = if is_word_part(first) {
            let word = rest.find(|c| !is_word_part(c)).unwrap_or(rest.len());
            // A `?` that touches a word belongs to it: `nsw?`.
            word + usize::from(rest[word..].starts_with('?'))
        } else {
            let operator = OPERATORS.into_iter().find(|operator| rest.starts_with(operator));
            operator.ok_or_else(|| format!("unexpected `{first}`"))?.len()
        };
        tokens.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

fn is_word_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '.'
}
