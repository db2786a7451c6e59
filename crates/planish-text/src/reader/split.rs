//! Finds where each top-level entity starts, so that the entities can be parsed in any order and in parallel.
//!
//! Line breaks mean nothing in LLVM's text. An entity starts at one of a few keywords, or at a name followed by `=`,
//! outside all brackets, strings and comments. The parser later checks that each entity ends where the next starts.

use rayon::prelude::*;

use super::lexer::{Lexer, end_of_line};
use crate::error::{Parsed, SyntaxError, fail};
use crate::scan::{find, is_name};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum EntityKind {
    /// `target`, `source_filename` or `module asm`.
    Setting,
    Type,
    Comdat,
    /// A function, a variable, an alias or an ifunc.
    Global,
    AttributeGroup,
    NumberedMetadata,
    NamedMetadata,
    /// An entry of a ThinLTO summary.
    Summary,
    UseListOrder,
    /// Text that starts no entity.
    Unknown,
}

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// Less text than this is not worth a thread.
const MIN_PART_SIZE: usize = 1 << 18;
const KIND_COUNT: usize = EntityKind::Unknown as usize + 1;

/// The extent of an entity, from its first token to the first token of the next.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) struct Entity {
    pub start: usize,
    pub end: usize,
}

/// The entities of a file, by kind and in order.
#[derive(Default)]
pub(super) struct Outline {
    entities: [Vec<Entity>; KIND_COUNT],
    last: Option<EntityKind>,
    /// A bracket or a string that is never closed. The entities are then a guess, good only for finding the true error.
    pub unbalanced: Option<SyntaxError>,
}

impl Outline {
    pub fn new(source: &[u8]) -> Self {
        let start = if source.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let mut outline = Self::split_in_parallel(source, start).unwrap_or_else(|error| {
            let mut outline = Self { unbalanced: Some(error), ..Self::default() };
            outline.split_by_lines(source, start);
            outline
        });
        outline.close_last(source.len());
        outline
    }

    /// Each thread starts at a guess of where an entity does. Its work counts only if that of the thread before it ends
    /// exactly there, and is otherwise done again from the right place.
    fn split_in_parallel(source: &[u8], start: usize) -> Parsed<Self> {
        let parts = (source.len() / MIN_PART_SIZE).clamp(1, rayon::current_num_threads());
        let guesses = (1..parts).map(|part| likely_start(source, source.len() / parts * part));
        let bounds: Vec<_> = [start].into_iter().chain(guesses).chain([source.len()]).collect();
        let split = |from, to| {
            let mut part = Self::default();
            part.split_by_tokens(source, from, to).map(|end| (part, end))
        };
        let attempts: Vec<_> = bounds.par_windows(2).map(|bounds| split(bounds[0], bounds[1])).collect();
        let (mut outline, mut reached) = (Self::default(), start);
        for (attempt, bounds) in attempts.into_iter().zip(bounds.windows(2)) {
            if reached == bounds[0] {
                let (part, end) = attempt?;
                outline.append(part, reached);
                reached = end;
            } else {
                reached = outline.split_by_tokens(source, reached, bounds[1])?;
            }
        }
        Ok(outline)
    }

    /// Adds the entities of a part that begins at `start`.
    fn append(&mut self, mut part: Self, start: usize) {
        if self.last.is_none() {
            *self = part;
        } else if part.last.is_some() {
            self.close_last(start);
            self.entities.iter_mut().zip(&mut part.entities).for_each(|(all, more)| all.append(more));
            self.last = part.last;
        }
    }

    pub fn of(&self, kind: EntityKind) -> &[Entity] {
        &self.entities[kind as usize]
    }

    fn close_last(&mut self, end: usize) {
        if let Some(entity) = self.last.and_then(|kind| self.entities[kind as usize].last_mut()) {
            entity.end = end;
        }
    }

    fn open(&mut self, kind: EntityKind, start: usize) {
        self.close_last(start);
        self.entities[kind as usize].push(Entity { start, end: start });
        self.last = Some(kind);
    }

    /// Splits from `start` to the first token at or after `end`, and gives that token's offset.
    fn split_by_tokens(&mut self, source: &[u8], start: usize, end: usize) -> Parsed<usize> {
        let mut lexer = Lexer::new(source, start);
        while lexer.offset() < end {
            let start = lexer.offset();
            match skip_token(&mut lexer, source)? {
                Some(kind) => self.open(kind, start),
                None if self.last.is_none() => self.open(EntityKind::Unknown, start),
                None => {}
            }
        }
        Ok(lexer.offset())
    }

    /// Takes each line that begins like an entity for one, as in the text that compilers print.
    fn split_by_lines(&mut self, source: &[u8], mut start: usize) {
        while start < source.len() {
            let end = end_of_line(source, start);
            let mut lexer = Lexer::new(&source[..end], start);
            let first = lexer.offset();
            match if lexer.at_end() { Ok(None) } else { skip_token(&mut lexer, &source[..end]) } {
                Ok(Some(EntityKind::Type)) if !lexer.at_word("type") => {}
                Ok(Some(EntityKind::UseListOrder) | None) | Err(_) => {}
                Ok(Some(kind)) => self.open(kind, first),
            }
            start = end + 1;
        }
    }
}

/// The start of the first line after `from` that begins with a function or a numbered node, or the source's length.
fn likely_start(source: &[u8], from: usize) -> usize {
    let begins_entity = |&start: &usize| {
        let mut lexer = Lexer::new(&source[..end_of_line(source, start)], start);
        let is_node = lexer.at_numbered(b'!') && lexer.sigil_number().is_ok() && lexer.peek() == b'=';
        is_node || lexer.at_word("define") && lexer.offset() == start
    };
    let lines = memchr::memchr_iter(b'\n', &source[from..]).map(|offset| from + offset + 1);
    lines.filter(|&start| matches!(source.get(start), Some(b'd' | b'!'))).find(begins_entity).unwrap_or(source.len())
}

/// Moves past a token or a bracketed group, and tells which entity it starts.
fn skip_token(lexer: &mut Lexer<'_>, source: &[u8]) -> Parsed<Option<EntityKind>> {
    let start = lexer.offset();
    let end_of_name = |from| find(source, from, |byte| !(is_name(byte) | (byte == b'\\')));
    let (end, named) = match lexer.peek() {
        b'(' => (end_of_group::<b'(', b')'>(source, start)?, None),
        b'{' => (end_of_group::<b'{', b'}'>(source, start)?, None),
        b'[' => (end_of_group::<b'[', b']'>(source, start)?, None),
        b'"' => (end_of_string(source, start)?, None),
        b'/' if lexer.peek_at(1) == b'*' => fail!(start, "this comment is never closed"),
        sigil @ (b'%' | b'@' | b'$' | b'!' | b'^') => {
            let kind = match sigil {
                b'%' => EntityKind::Type,
                b'@' => EntityKind::Global,
                b'$' => EntityKind::Comdat,
                b'^' => EntityKind::Summary,
                _ if lexer.peek_at(1).is_ascii_digit() => EntityKind::NumberedMetadata,
                _ => EntityKind::NamedMetadata,
            };
            let quoted = lexer.peek_at(1) == b'"';
            (if quoted { end_of_string(source, start + 1)? } else { end_of_name(start + 1) }, Some(kind))
        }
        _ => {
            let word = lexer.peek_word();
            lexer.advance(word.len().max(1));
            return Ok(match word {
                b"define" | b"declare" => Some(EntityKind::Global),
                b"attributes" => Some(EntityKind::AttributeGroup),
                b"uselistorder" | b"uselistorder_bb" => Some(EntityKind::UseListOrder),
                // `target(` is a type, and `module:` is in a summary.
                b"target" | b"module" | b"source_filename" if !b"(:".contains(&lexer.peek()) => {
                    Some(EntityKind::Setting)
                }
                _ => None,
            });
        }
    };
    lexer.advance(end - start);
    Ok(named.filter(|_| lexer.eat(b'=')))
}

/// The offset after the string that opens at `start`.
#[inline(always)]
fn end_of_string(source: &[u8], start: usize) -> Parsed<usize> {
    match find(source, start + 1, |byte| byte == b'"') {
        end if end < source.len() => Ok(end + 1),
        _ => fail!(start, "this string is never closed"),
    }
}

/// The offset after the bracket that closes the one at `start`.
fn end_of_group<const OPEN: u8, const CLOSE: u8>(source: &[u8], start: usize) -> Parsed<usize> {
    let matters = |byte| (byte == OPEN) | (byte == CLOSE) | (byte == b'"') | (byte == b';') | (byte == b'/');
    let (mut offset, mut depth) = (start + 1, 1usize);
    while depth > 0 {
        offset = find(source, offset, matters);
        offset = match source[offset..] {
            [] => fail!(start, "this '{}' is never closed", char::from(OPEN)),
            [b'"', ..] => end_of_string(source, offset)?,
            [b';', ..] => end_of_line(source, offset),
            [b'/', b'*', ..] => match Lexer::new(source, offset).offset() {
                end if end > offset => end,
                _ => fail!(offset, "this comment is never closed"),
            },
            [byte, ..] => {
                depth = depth + usize::from(byte == OPEN) - usize::from(byte == CLOSE);
                offset + 1
            }
        };
    }
    Ok(offset)
}
