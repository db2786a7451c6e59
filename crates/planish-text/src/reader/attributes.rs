//! Attributes, attribute groups and calling conventions.

use planish_compat::old_attribute_named;
use planish_ir::{
    Attr, AttrKind, AttrSet, CallingConv, CaptureParts, Captures, MemoryEffects, Payload, Places, SizeParameters,
    Symbol,
};
use smallvec::SmallVec;

use super::lexer::Lexer;
use super::numbers::wrapped_constant;
use super::parser::Parser;
use crate::error::{Parsed, fail, require};
use crate::scan::find;
use crate::spelling::{self, FIRST_RISCV_VLS, RISCV_VLS_LENGTHS};

type Attrs = SmallVec<[Attr; 8]>;

/// How far ahead to look for the end of a run of attributes that may have been seen before.
const MAX_REMEMBERED_LENGTH: usize = 256;
const MAX_CALLING_CONVENTION: u64 = 1023;

impl Parser<'_, '_> {
    /// The attributes of a parameter or a result.
    ///
    /// A module repeats a few runs of them many times, so each is remembered by its text up to the next name.
    #[inline]
    pub fn value_attributes(&mut self, place: Places) -> Parsed<AttrSet> {
        let first = self.lexer.peek();
        if first.is_ascii_lowercase() || first == b'"' { self.remembered_attributes(place) } else { Ok(AttrSet::EMPTY) }
    }

    fn remembered_attributes(&mut self, place: Places) -> Parsed<AttrSet> {
        let (start, rest) = (self.lexer.offset(), self.lexer.rest());
        let window = &rest[..rest.len().min(MAX_REMEMBERED_LENGTH)];
        let end = find(window, 0, |byte| (byte == b'%') | (byte == b'@') | (byte == b'\n'));
        // The last byte belongs to the key, since the run may go on after a line break.
        let text = window.get(..=end).unwrap_or(window);
        let memory = usize::from(place == Places::RESULT);
        if let Some(&(set, length)) = self.known_attributes[memory].get(text) {
            self.lexer.seek(start + length);
            return Ok(set);
        }
        let mut attrs = Attrs::new();
        while let Some(attr) = self.attribute(place, false)? {
            attrs.push(attr);
        }
        let (set, length) = (self.m.attr_set(attrs), self.lexer.offset() - start);
        if length <= end && end < window.len() {
            self.known_attributes[memory].insert(text, (set, length));
        }
        Ok(set)
    }

    /// The attributes of a function, a call or a variable, with those of the groups that it names.
    #[inline]
    pub fn function_attributes(&mut self) -> Parsed<AttrSet> {
        let may_go_on = |lexer: &Lexer| lexer.peek().is_ascii_lowercase() || matches!(lexer.peek(), b'"' | b'#');
        let start = self.lexer.offset();
        let group = if self.lexer.at_numbered(b'#') { self.group_reference()? } else { AttrSet::EMPTY };
        if !may_go_on(&self.lexer) || !self.at_function_attribute() {
            return Ok(group);
        }
        self.lexer.seek(start);
        self.attribute_run(false)
    }

    fn at_function_attribute(&self) -> bool {
        let word = self.lexer.peek_word();
        self.lexer.peek() == b'"'
            || self.lexer.at_numbered(b'#')
            || AttrKind::from_name(word).is_some()
            || old_attribute_named(word, true).is_some()
    }

    /// Like LLVM, this takes a group that is not defined for an empty one.
    fn group_reference(&mut self) -> Parsed<AttrSet> {
        let number = self.lexer.sigil_number()?;
        Ok(self.scope.attribute_groups.get(&number).copied().unwrap_or_default())
    }

    /// `attributes #N = { ... }`
    pub fn attribute_group(&mut self) -> Parsed<(u32, AttrSet)> {
        self.lexer.expect_word("attributes")?;
        if !self.lexer.at_numbered(b'#') {
            return Err(self.lexer.unexpected("the number of an attribute group, such as '#0'"));
        }
        let start = self.lexer.offset();
        let number = self.lexer.sigil_number()?;
        self.lexer.expect(b'=')?;
        self.lexer.expect(b'{')?;
        let set = self.attribute_run(true)?;
        if !self.lexer.eat(b'}') {
            return Err(self.lexer.unexpected("an attribute or '}'"));
        }
        require!(set != AttrSet::EMPTY, start, "this attribute group has no attributes");
        Ok((number, set))
    }

    fn attribute_run(&mut self, in_group: bool) -> Parsed<AttrSet> {
        let (mut attrs, mut from_groups) = (Attrs::new(), Attrs::new());
        loop {
            if !in_group && self.lexer.at_numbered(b'#') {
                from_groups.extend(self.m.attrs(self.group_reference()?).iter().cloned());
            } else if let Some(attr) = self.attribute(Places::FUNCTION, in_group)? {
                attrs.push(attr);
            } else {
                let own = self.m.attrs(planish_compat::attr_set(self.m, attrs));
                return Ok(self.m.attr_set(own.iter().cloned().chain(from_groups)));
            }
        }
    }

    fn attribute(&mut self, place: Places, in_group: bool) -> Parsed<Option<Attr>> {
        let start = self.lexer.offset();
        if self.lexer.peek() == b'"' {
            let key = self.symbol()?;
            return Ok(Some(Attr::String(key, if self.lexer.eat(b'=') { self.symbol()? } else { Symbol::EMPTY })));
        }
        if let Some(attr) = self.lexer.keyword(|word| old_attribute_named(word, place == Places::FUNCTION)) {
            return Ok(Some(attr));
        }
        let Some(kind) = self.lexer.keyword(AttrKind::from_name) else { return Ok(None) };
        // A function's alignment is written among its attributes.
        if !kind.places().contains(place) && (kind, place) != (AttrKind::Alignment, Places::FUNCTION) {
            let what = [(Places::FUNCTION, "function"), (Places::RESULT, "result")].iter().find(|it| it.0 == place);
            fail!(start, "'{}' does not apply to a {}", kind.name(), what.map_or("parameter", |it| it.1));
        }
        Ok(Some(match kind.payload() {
            Payload::Flag => Attr::Flag(kind),
            Payload::Type => Attr::Type(kind, self.parenthesised(Self::ty)?),
            Payload::Int => Attr::Int(kind, int_payload(&mut self.lexer, kind, in_group)?),
            Payload::Range => self.parenthesised(Self::range)?,
            Payload::RangeList => Attr::Initializes(self.lexer.parenthesised(byte_ranges)?),
        }))
    }

    fn range(&mut self) -> Parsed<Attr> {
        let start = self.lexer.offset();
        let Some(width) = self.ty()?.int_width() else { fail!(start, "a range needs an integer type") };
        let m = self.m;
        let bound = |lexer: &mut Lexer| {
            let start = lexer.offset();
            let value = lexer.integer()?;
            require!(value.bits() <= width.into(), start, "this bound does not fit in 'i{width}'");
            Ok(wrapped_constant(m, width, value))
        };
        let low = bound(&mut self.lexer)?;
        self.lexer.expect(b',')?;
        let high = bound(&mut self.lexer)?;
        require!(low != high || low.is_zero(), start, "the bounds of a range can be equal only if both are 0");
        Ok(Attr::Range(low, high))
    }

    /// The calling convention, if one is next, and otherwise the default.
    #[inline]
    pub fn calling_convention(&mut self) -> Parsed<CallingConv> {
        if let Some(number) = self.lexer.keyword(spelling::calling_convention) {
            return Ok(CallingConv(number));
        }
        if self.lexer.at_word("cc") || matches!(self.lexer.rest(), [b'c', b'c', b'0'..=b'9', ..]) {
            self.lexer.advance(2);
            return Ok(CallingConv(self.lexer.bounded("the calling convention", MAX_CALLING_CONVENTION)? as u32));
        }
        if self.lexer.eat_word("riscv_vls_cc") { riscv_vls_convention(&mut self.lexer) } else { Ok(CallingConv::C) }
    }
}

fn riscv_vls_convention(lexer: &mut Lexer) -> Parsed<CallingConv> {
    const DEFAULT_LENGTH: u32 = 128;
    let start = lexer.offset();
    let length = if lexer.peek() == b'(' { lexer.parenthesised(Lexer::unsigned32)? } else { DEFAULT_LENGTH };
    let is_valid = length.is_power_of_two() && RISCV_VLS_LENGTHS.contains(&length.ilog2());
    require!(is_valid, start, "the vector length must be a power of two from 32 to 65536");
    Ok(CallingConv(FIRST_RISCV_VLS.0 + length.ilog2() - RISCV_VLS_LENGTHS.start()))
}

fn int_payload(lexer: &mut Lexer, kind: AttrKind, in_group: bool) -> Parsed<u64> {
    match kind {
        AttrKind::Alignment | AttrKind::StackAlignment if in_group => {
            lexer.expect(b'=')?;
            Ok(lexer.alignment()?.bytes())
        }
        AttrKind::Alignment if lexer.peek() != b'(' => Ok(lexer.alignment()?.bytes()),
        AttrKind::UWTable if lexer.peek() != b'(' => Ok(spelling::UNWIND_TABLE_ASYNC),
        _ => lexer.parenthesised(|lexer| parenthesised_payload(lexer, kind)),
    }
}

fn parenthesised_payload(lexer: &mut Lexer, kind: AttrKind) -> Parsed<u64> {
    let start = lexer.offset();
    match kind {
        AttrKind::Alignment | AttrKind::StackAlignment => Ok(lexer.alignment()?.bytes()),
        AttrKind::Captures => Ok(captures(lexer)?.bits()),
        AttrKind::Memory => Ok(memory_effects(lexer)?.bits()),
        AttrKind::NoFPClass => float_classes(lexer),
        AttrKind::UWTable => lexer.expect_keyword("'sync' or 'async'", |word| match word {
            b"sync" => Some(spelling::UNWIND_TABLE_SYNC),
            b"async" => Some(spelling::UNWIND_TABLE_ASYNC),
            _ => None,
        }),
        AttrKind::AllocKind => lexer.string()?.split(|&byte| byte == b',').try_fold(0, |kinds, word| {
            let Some(kind) = spelling::alloc_kind(word) else {
                fail!(start, "'{}' is no kind of allocation function", word.escape_ascii())
            };
            Ok(kinds | kind.bits())
        }),
        AttrKind::AllocSize => {
            let (size, count) = one_or_two_numbers(lexer)?;
            require!(count != Some(size), start, "'allocsize' cannot name one parameter twice");
            Ok(SizeParameters { size, count }.bits())
        }
        AttrKind::VScaleRange => {
            let (least, most) = one_or_two_numbers(lexer)?;
            Ok(u64::from(least) << 32 | u64::from(most.unwrap_or(least)))
        }
        _ => {
            let bytes = lexer.unsigned()?;
            require!(bytes != 0, start, "'{}' needs a number above zero", kind.name());
            Ok(bytes)
        }
    }
}

fn one_or_two_numbers(lexer: &mut Lexer) -> Parsed<(u32, Option<u32>)> {
    Ok((lexer.unsigned32()?, if lexer.eat(b',') { Some(lexer.unsigned32()?) } else { None }))
}

fn memory_effects(lexer: &mut Lexer) -> Parsed<MemoryEffects> {
    let (mut effects, mut has_class) = (MemoryEffects::NONE, false);
    loop {
        let start = lexer.offset();
        if let Some(class) = lexer.keyword(spelling::memory_class) {
            lexer.expect(b':')?;
            effects = effects.with(class, lexer.expect_keyword("none, read, write or readwrite", spelling::access)?);
            has_class = true;
        } else {
            let expected = "a class of memory, such as 'argmem', or an access, such as 'read'";
            effects = MemoryEffects::everywhere(lexer.expect_keyword(expected, spelling::access)?);
            require!(!has_class, start, "the default access must come first");
        }
        if !lexer.eat(b',') {
            return Ok(effects);
        }
    }
}

fn captures(lexer: &mut Lexer) -> Parsed<Captures> {
    let other = if lexer.at_word("ret") { CaptureParts::empty() } else { capture_parts(lexer)? };
    if !lexer.eat_word("ret") {
        return Ok(Captures { result: other, other });
    }
    lexer.expect(b':')?;
    Ok(Captures { result: capture_parts(lexer)?, other })
}

/// Reads up to a `)` or a `ret`.
fn capture_parts(lexer: &mut Lexer) -> Parsed<CaptureParts> {
    let (start, is_none) = (lexer.offset(), lexer.eat_word("none"));
    let expected = "none, address, address_is_null, provenance or read_provenance";
    let mut parts =
        if is_none { CaptureParts::empty() } else { lexer.expect_keyword(expected, spelling::capture_part)? };
    while lexer.eat(b',') && !lexer.at_word("ret") {
        require!(!is_none && !lexer.at_word("none"), start, "'none' cannot be combined with anything captured");
        parts |= lexer.expect_keyword(expected, spelling::capture_part)?;
    }
    Ok(parts)
}

fn float_classes(lexer: &mut Lexer) -> Parsed<u64> {
    let start = lexer.offset();
    if lexer.at_integer() {
        let mask = lexer.bounded("the mask of 'nofpclass'", spelling::FLOAT_CLASSES[0].1)?;
        require!(mask != 0, start, "the mask of 'nofpclass' cannot be empty");
        return Ok(mask);
    }
    let mut mask = 0;
    while mask == 0 || lexer.peek() != b')' {
        mask |= lexer.expect_keyword("a class of floating-point values, such as 'nan'", spelling::float_class)?;
    }
    Ok(mask)
}

fn byte_ranges(lexer: &mut Lexer) -> Parsed<Box<[(i64, i64)]>> {
    let mut ranges: Vec<(i64, i64)> = Vec::new();
    while ranges.is_empty() || lexer.eat(b',') {
        let start = lexer.offset();
        let (low, high) = lexer.parenthesised(bounds)?;
        require!(ranges.last().is_none_or(|last| last.1 < low), start, "ranges must be in order, with gaps between");
        ranges.push((low, high));
    }
    Ok(ranges.into())
}

/// `low, high`
pub(super) fn bounds(lexer: &mut Lexer) -> Parsed<(i64, i64)> {
    let start = lexer.offset();
    let low = lexer.signed64()?;
    lexer.expect(b',')?;
    let high = lexer.signed64()?;
    require!(low < high, start, "a range must end after it starts");
    Ok((low, high))
}
