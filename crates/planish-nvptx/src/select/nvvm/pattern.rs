//! Patterns for the names of intrinsics.
//!
//! `{a,b=c,}` matches `a`, `b` or nothing, and captures `a`, `c` or nothing. A final `*` matches the types that end the
//! name of an overloaded intrinsic.

use smallvec::SmallVec;

pub(super) type Captures = SmallVec<[&'static str; 6]>;

/// Whether `name` matches. If so, `captures` has gained one entry for each pair of braces.
pub(super) fn matches(pattern: &'static str, name: &str, captures: &mut Captures) -> bool {
    if name.as_bytes().first() != pattern.as_bytes().first() && !pattern.starts_with(['{', '*']) {
        return false;
    }
    let Some((literal, (choices, pattern))) = pattern.split_once('{').and_then(|(a, b)| Some((a, b.split_once('}')?)))
    else {
        return match pattern.strip_suffix('*') {
            Some(literal) => name.strip_prefix(literal).is_some_and(is_mangling),
            None => name == pattern,
        };
    };
    let Some(name) = name.strip_prefix(literal) else { return false };
    choices.split(',').any(|choice| {
        let (spelling, meaning) = choice.split_once('=').unwrap_or((choice, choice));
        captures.push(meaning);
        name.strip_prefix(spelling).is_some_and(|name| matches(pattern, name, captures)) || captures.pop().is_none()
    })
}

fn is_mangling(suffix: &str) -> bool {
    let is_type =
        |part: &str| part.starts_with(['p', 'i', 'f', 'b', 'v']) && part.ends_with(|c: char| c.is_ascii_digit());
    suffix.is_empty() || suffix.strip_prefix('.').is_some_and(|types| types.split('.').all(is_type))
}

#[test]
fn choices_are_tried_until_the_rest_matches() {
    let captured = |name| {
        let mut captures = Captures::new();
        matches("op{,.a,.ab=.c}.{x,y}*", name, &mut captures).then(|| captures.join("|"))
    };
    assert_eq!(captured("op.x").as_deref(), Some("|x"));
    assert_eq!(captured("op.ab.y.p0.v2f16").as_deref(), Some(".c|y"));
    assert_eq!([captured("op.ab"), captured("op.x.ftz"), captured("op.xy")], [None, None, None]);
}
