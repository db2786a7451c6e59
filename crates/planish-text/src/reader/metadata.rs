//! Metadata operands, tuples, and the specialised nodes that the IR's schema describes.

use planish_ir::metadata::dwarf::{self, Vocabulary};
use planish_ir::metadata::schema::{Field, FieldType, Presence, field};
use planish_ir::{Md, MdKind, Node, NodeKind, Type, Value};

use super::numbers::wrapped_constant;
use super::parser::Parser;
use crate::error::{Parsed, SyntaxError, fail, require};
use crate::escape::unescape;

/// Which fields of a node have been written, one bit for each position.
#[derive(Clone, Copy, Default)]
struct Given(u32);

impl Given {
    fn has(self, position: usize) -> bool {
        self.0 >> position & 1 != 0
    }
}

impl Parser<'_, '_> {
    /// `!kind !node`
    pub fn attachment(&mut self) -> Parsed<(MdKind, Md)> {
        let kind = if self.lexer.rest().starts_with(b"!dbg ") {
            self.lexer.advance("!dbg".len());
            MdKind::DBG
        } else if self.lexer.rest().starts_with(b"!tbaa ") {
            self.lexer.advance("!tbaa".len());
            MdKind::TBAA
        } else if self.lexer.at_metadata_name() {
            self.m.md_kind(unescape(self.lexer.metadata_name()))
        } else {
            return Err(self.lexer.unexpected("attached metadata, such as '!dbg !0'"));
        };
        Ok((kind, self.node()?))
    }

    /// A node, by number or written in place.
    #[inline]
    pub fn node(&mut self) -> Parsed<Md> {
        if self.lexer.at_numbered(b'!') { self.numbered_node() } else { self.inline_node() }
    }

    #[inline]
    fn numbered_node(&mut self) -> Parsed<Md> {
        let start = self.lexer.offset();
        let number = self.lexer.sigil_number()?;
        let Some(node) = self.scope.nodes.numbered(number) else { fail!(start, "'!{number}' is not defined") };
        Ok(node)
    }

    #[inline(never)]
    fn inline_node(&mut self) -> Parsed<Md> {
        // LLVM allows a blank between the mark and a number.
        let mut ahead = self.lexer;
        if ahead.eat(b'!') && ahead.peek().is_ascii_digit() {
            self.lexer.seek(ahead.offset() - 1);
            return self.numbered_node();
        }
        let base = self.node_operands.len();
        let kind = self.nested(|parser| parser.node_contents(false))?;
        let operands = &self.node_operands[base..];
        let node = match &mut self.inline_nodes {
            Some(table) if kind != NodeKind::Expression => table.add(Node { kind, distinct: false, operands }),
            _ => self.scope.nodes.equal_tuple(kind, operands).unwrap_or_else(|| self.m.md_node(kind, operands)),
        };
        self.node_operands.truncate(base);
        Ok(node)
    }

    /// A node, a string or a typed constant.
    #[inline]
    pub fn metadata(&mut self) -> Parsed<Md> {
        if self.lexer.at_numbered(b'!') {
            return self.numbered_node();
        }
        let mut ahead = self.lexer;
        if !ahead.eat(b'!') {
            return Ok(self.m.md_value(self.nested(Self::wrapped_value)?));
        }
        if ahead.peek() != b'"' {
            return self.inline_node();
        }
        self.lexer = ahead;
        self.symbol().map(Md::string)
    }

    fn nullable_metadata(&mut self) -> Parsed<Md> {
        if self.lexer.eat_word("null") { Ok(Md::NULL) } else { self.metadata() }
    }

    /// A typed value that stands where metadata does.
    pub fn wrapped_value(&mut self) -> Parsed<Value> {
        let ty = self.restricted_type("the type of a value inside metadata", |ty| ty != Type::METADATA)?;
        self.value(ty)
    }

    /// Reads `!{...}` or `!DIKind(...)` onto the stack of node operands.
    pub fn node_contents(&mut self, distinct: bool) -> Parsed<NodeKind> {
        let start = self.lexer.offset();
        if !self.lexer.at_metadata_name() {
            if !self.lexer.eat(b'!') {
                return Err(self.lexer.unexpected("a metadata node"));
            }
            return self.tuple_elements().map(|()| NodeKind::Tuple);
        }
        let name = self.lexer.metadata_name();
        let Some(&kind) = NodeKind::ALL.iter().find(|kind| kind.name().as_bytes() == name) else {
            require!(name != b"DIArgList", start, "'!DIArgList' can only be the location of a variable");
            fail!(start, "'!{}' is no kind of metadata node", name.escape_ascii())
        };
        self.lexer.expect(b'(')?;
        let base = self.node_operands.len();
        if kind == NodeKind::Expression {
            self.list(b')', Self::expression_element)?;
        } else {
            self.fields(kind)?;
        }
        let is_definition = |flags| self.m.as_md_int(flags).is_some_and(|flags| flags & dwarf::SP_FLAG_DEFINITION != 0);
        let needs_identity = match kind {
            NodeKind::CompileUnit | NodeKind::AssignId => true,
            NodeKind::Subprogram => is_definition(self.node_operands[base + field::subprogram::SP_FLAGS]),
            _ => false,
        };
        require!(distinct || !needs_identity, start, "this '!{}' must be marked 'distinct'", kind.name());
        Ok(kind)
    }

    fn tuple_elements(&mut self) -> Parsed<()> {
        self.lexer.expect(b'{')?;
        self.list(b'}', |parser| parser.nullable_metadata().map(|element| parser.node_operands.push(element)))
    }

    fn expression_element(&mut self) -> Parsed<()> {
        let is_encoding = self.lexer.rest().starts_with(b"DW_ATE_");
        let element = self.named_number(if is_encoding { Vocabulary::Encoding } else { Vocabulary::Operation })?;
        self.node_operands.push(self.m.md_int(element));
        Ok(())
    }

    /// Reads a specialised node's fields, and the `)` after them.
    fn fields(&mut self, kind: NodeKind) -> Parsed<()> {
        let (fields, base, m) = (kind.fields(), self.node_operands.len(), self.m);
        self.node_operands.extend(fields.iter().map(|field| field.default.map_or(Md::NULL, |value| m.md_int(value))));
        let (mut given, mut next, mut first) = (Given::default(), 0, true);
        let mut old_flags = dwarf::SP_FLAG_DEFINITION;
        let mut end = self.lexer.offset();
        while self.lexer.next_item(std::mem::take(&mut first), b')')? {
            let (start, label) = (self.lexer.offset(), self.lexer.peek_word());
            if label.is_empty() || self.lexer.peek_at(label.len()) != b':' {
                return Err(self.lexer.unexpected("the label of a field"));
            }
            self.lexer.advance(label.len() + 1);
            // Fields are nearly always written in the schema's order.
            match (next..fields.len()).chain(0..next).find(|&position| fields[position].name.as_bytes() == label) {
                Some(position) => {
                    require!(!given.has(position), start, "the field '{}' is given twice", fields[position].name);
                    self.node_operands[base + position] = self.field_value(kind, &fields[position])?;
                    (given.0, next) = (given.0 | 1 << position, position + 1);
                }
                None => self.unlisted_field(kind, label, start, &mut old_flags)?,
            }
            end = self.lexer.offset();
        }
        if kind == NodeKind::Subprogram && !given.has(field::subprogram::SP_FLAGS) {
            self.node_operands[base + field::subprogram::SP_FLAGS] = m.md_int(old_flags);
        }
        if let Some(missing) =
            (0..fields.len()).find(|&position| fields[position].is_required() && !given.has(position))
        {
            fail!(end, "'!{}' needs the field '{}'", kind.name(), fields[missing].name);
        }
        self.check_related_fields(kind, given, base).map_err(|message| SyntaxError::new(end, message))
    }

    /// A generic node's operands, or one of the fields that a subprogram's `spFlags` has replaced.
    fn unlisted_field(&mut self, kind: NodeKind, label: &[u8], start: usize, old_flags: &mut u64) -> Parsed<()> {
        let flag = match (kind, label) {
            (NodeKind::Generic, b"operands") => return self.tuple_elements(),
            (NodeKind::Subprogram, b"virtuality") => {
                *old_flags |= self.named_number(Vocabulary::Virtuality)?;
                return Ok(());
            }
            (NodeKind::Subprogram, b"isLocal") => dwarf::SP_FLAG_LOCAL_TO_UNIT,
            (NodeKind::Subprogram, b"isDefinition") => dwarf::SP_FLAG_DEFINITION,
            (NodeKind::Subprogram, b"isOptimized") => dwarf::SP_FLAG_OPTIMIZED,
            _ => fail!(start, "'!{}' has no field '{}'", kind.name(), label.escape_ascii()),
        };
        *old_flags = if self.truth()? { *old_flags | flag } else { *old_flags & !flag };
        Ok(())
    }

    fn check_related_fields(&mut self, kind: NodeKind, given: Given, base: usize) -> Result<(), &'static str> {
        use field::compile_unit::{LANGUAGE, SOURCE_LANGUAGE_NAME, SOURCE_LANGUAGE_VERSION};
        match kind {
            NodeKind::File if given.has(field::file::CHECKSUM) != given.has(field::file::CHECKSUM_KIND) => {
                Err("'checksumkind' and 'checksum' must be given together")
            }
            NodeKind::CompileUnit if given.has(LANGUAGE) == given.has(SOURCE_LANGUAGE_NAME) => {
                Err("a compile unit needs exactly one of 'language' and 'sourceLanguageName'")
            }
            NodeKind::CompileUnit if given.has(SOURCE_LANGUAGE_VERSION) && given.has(LANGUAGE) => {
                Err("'sourceLanguageVersion' needs 'sourceLanguageName'")
            }
            NodeKind::Enumerator => self.settle_enumerator(base),
            _ => Ok(()),
        }
    }

    fn field_value(&mut self, kind: NodeKind, field: &Field) -> Parsed<Md> {
        let start = self.lexer.offset();
        let number = match field.ty {
            FieldType::Unsigned(max) => self.lexer.bounded(field.name, max)?,
            FieldType::UnsignedOrNode if self.lexer.at_integer() => self.lexer.unsigned()?,
            FieldType::UnsignedOrNode if self.lexer.eat_word("null") => 0,
            FieldType::SignedOrNode if self.lexer.at_integer() => {
                // A count of -1 stands for an array of unknown length.
                let min = if (kind, field.name) == (NodeKind::Subrange, "count") { -1 } else { i64::MIN };
                self.lexer.signed(field.name, min, i64::MAX)? as u64
            }
            FieldType::Signed32 => self.lexer.signed(field.name, i32::MIN.into(), i32::MAX.into())? as u64,
            FieldType::Bool => self.truth()?.into(),
            FieldType::Named(vocabulary) => self.named_number(vocabulary)?,
            FieldType::Flags(vocabulary) => self.flag_set(vocabulary)?,
            FieldType::WideInteger => return self.wide_integer(kind),
            FieldType::ExactString => return self.symbol().map(Md::string),
            FieldType::String => {
                let symbol = self.symbol()?;
                let may_be_empty = field.presence != Presence::OptionalNonNull;
                require!(may_be_empty || !symbol.is_empty(), start, "'{}' cannot be empty", field.name);
                return Ok(if symbol.is_empty() { Md::NULL } else { Md::string(symbol) });
            }
            FieldType::Node | FieldType::UnsignedOrNode | FieldType::SignedOrNode => {
                let md = self.nullable_metadata()?;
                let may_be_null = !matches!(field.presence, Presence::OptionalNonNull | Presence::RequiredNonNull);
                require!(may_be_null || !md.is_null(), start, "'{}' cannot be null", field.name);
                return Ok(md);
            }
        };
        Ok(self.m.md_int(number))
    }

    fn truth(&mut self) -> Parsed<bool> {
        let meaning = |word: &[u8]| matches!(word, b"true" | b"false").then_some(word == b"true");
        self.lexer.expect_keyword("'true' or 'false'", meaning)
    }

    fn named_number(&mut self, vocabulary: Vocabulary) -> Parsed<u64> {
        if self.lexer.at_integer() {
            return self.lexer.bounded(vocabulary.description(), vocabulary.max());
        }
        let number = self.lexer.keyword(|word| vocabulary.number(str::from_utf8(word).ok()?));
        number.ok_or_else(|| self.lexer.unexpected(format_args!("a {}", vocabulary.description())))
    }

    fn flag_set(&mut self, vocabulary: Vocabulary) -> Parsed<u64> {
        let mut flags = self.named_number(vocabulary)?;
        while self.lexer.eat(b'|') {
            flags |= self.named_number(vocabulary)?;
        }
        Ok(flags)
    }

    /// What does not fit in a signed word becomes a constant with room for a sign, until its signedness is known.
    fn wide_integer(&mut self, kind: NodeKind) -> Parsed<Md> {
        let start = self.lexer.offset();
        let value = self.lexer.integer()?;
        let is_enumerator = kind == NodeKind::Enumerator;
        match i64::try_from(&value) {
            Ok(small) if small >= 0 || !is_enumerator => Ok(self.m.md_int(small as u64)),
            _ => {
                let width = (value.bits() + 1).next_multiple_of(64);
                require!(width <= Type::MAX_INT_WIDTH.into(), start, "this integer is wider than any type");
                Ok(self.m.md_value(wrapped_constant(self.m, width as u32, value)))
            }
        }
    }

    /// Makes an enumerator's value a plain integer if it fits in a word of its signedness.
    fn settle_enumerator(&mut self, base: usize) -> Result<(), &'static str> {
        let operands = &mut self.node_operands[base..];
        let is_unsigned = self.m.as_md_int(operands[field::enumerator::IS_UNSIGNED]) == Some(1);
        let Some(value) = self.m.as_md_value(operands[field::enumerator::VALUE]).and_then(|value| self.m.as_int(value))
        else {
            return Ok(());
        };
        if is_unsigned && value.is_negative() {
            return Err("an unsigned enumerator cannot be negative");
        }
        if let Some(word) = if is_unsigned { value.to_u64() } else { value.to_i64().map(|signed| signed as u64) } {
            operands[field::enumerator::VALUE] = self.m.md_int(word);
        }
        Ok(())
    }
}
