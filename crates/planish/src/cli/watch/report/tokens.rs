//! Cuts printed IR into the few kinds of piece that the report treats differently.

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Token {
    /// A value or a block, with its sigil.
    Name,
    /// The number of a node or of a group of attributes.
    Reference,
    /// The comment after a label.
    Predecessors,
    Other,
}

pub(super) fn tokens(mut text: &str) -> impl Iterator<Item = (Token, &str)> {
    std::iter::from_fn(move || {
        let bytes = text.as_bytes();
        let run =
            |start: usize, goes_on: fn(&u8) -> bool| start + bytes[start..].iter().take_while(|it| goes_on(it)).count();
        let string = |start| (run(start, |&byte| byte != b'"') + 1).min(bytes.len());
        let (token, length) = match bytes {
            [] => return None,
            [b'"', ..] => (Token::Other, string(1)),
            [b'%' | b'@', b'"', ..] => (Token::Name, string(2)),
            [b'%' | b'@', next, ..] if is_in_name(next) => (Token::Name, run(1, is_in_name)),
            [b'!' | b'#', b'0'..=b'9', ..] => (Token::Reference, run(1, u8::is_ascii_digit)),
            _ if text.starts_with("; preds = ") => (Token::Predecessors, run(1, |&byte| byte != b'\n')),
            _ => (Token::Other, run(1, |byte| !matches!(byte, b'"' | b'%' | b'@' | b'!' | b'#' | b';'))),
        };
        let piece;
        (piece, text) = text.split_at(length);
        Some((token, piece))
    })
}

fn is_in_name(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_.$".contains(byte)
}

#[cfg(test)]
mod tests {
    use super::Token::*;
    use super::*;

    #[test]
    fn nothing_in_a_string_is_a_name() {
        let pieces = Vec::from_iter(tokens("é %a.b, @\"x %y\" \"%z !1\" #12 ; preds = %c\n\"%"));
        let special = Vec::from_iter(pieces.iter().copied().filter(|piece| piece.0 != Other));
        assert_eq!(special, [(Name, "%a.b"), (Name, "@\"x %y\""), (Reference, "#12"), (Predecessors, "; preds = %c")]);
        assert_eq!(pieces.last(), Some(&(Other, "\"%")));
    }
}
