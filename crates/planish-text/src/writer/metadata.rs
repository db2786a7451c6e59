//! Metadata operands, attachments and nodes.

use planish_ir::metadata::dwarf::{self, Vocabulary};
use planish_ir::metadata::schema::{Field, FieldType, Presence, field};
use planish_ir::{Location, Md, MdKind, Metadata, Node, NodeKind};

use super::printer::Printer;
use super::survey::Numbered;
use crate::escape::push_metadata_name;

impl Printer<'_> {
    /// Metadata as an operand.
    #[inline]
    pub fn metadata(&mut self, md: Md) {
        match md.is_node().then(|| self.numbering.node_number(md)).flatten() {
            Some(number) => self.sigil_number(b'!', number),
            None => self.metadata_in_place(md),
        }
    }

    fn metadata_in_place(&mut self, md: Md) {
        match self.m.metadata(md) {
            Metadata::Null => self.text("null"),
            Metadata::Int(int) => self.unsigned(int),
            Metadata::String(symbol) => {
                self.byte(b'!');
                self.string(symbol);
            }
            Metadata::Value(constant) => self.typed_constant(constant),
            Metadata::Node(node) if node.kind == NodeKind::Expression => self.debug_expression(node.operands),
            Metadata::Node(_) => self.text("<unnumbered node>"),
        }
    }

    /// Each attachment, after `separator`.
    #[inline]
    pub fn attachments(&mut self, separator: &str, entries: &[(MdKind, Md)]) {
        for &(kind, node) in entries {
            self.text(separator);
            if kind.fixed_number().is_some() {
                self.byte(b'!');
                self.text(self.m.md_kind_name(kind));
            } else {
                push_metadata_name(&mut self.out, self.m.md_kind_name(kind));
            }
            self.space().metadata(node);
        }
    }

    pub fn named_metadata(&mut self) {
        self.text_if(!self.m.named_metadata.is_empty(), "\n");
        for (name, nodes) in &self.m.named_metadata {
            push_metadata_name(&mut self.out, self.m.bytes(*name));
            self.text(" = !");
            self.elements(nodes);
            self.byte(b'\n');
        }
    }

    /// The line that defines the node with this number.
    pub fn node_definition(&mut self, number: usize) {
        self.text_if(number == 0, "\n");
        self.sigil_number(b'!', number as u32);
        self.text(" = ");
        match self.numbering.nodes[number] {
            Numbered::Node(md) => self.m.node(md).into_iter().for_each(|node| self.node_contents(node)),
            Numbered::Location(position, id) => {
                let body = self.numbering.functions[position as usize].body;
                body.into_iter().for_each(|body| self.location(&body.locations()[id]));
            }
        }
        self.byte(b'\n');
    }

    /// A body's location, as [`Self::node_contents`] would print the equal node. Half of all nodes are such.
    fn location(&mut self, location: &Location) {
        self.text("!DILocation(line: ");
        self.unsigned(location.line);
        self.nonzero_field(", column: ", location.column.into());
        self.text(", scope: ");
        self.metadata(location.scope);
        if !location.inlined_at.is_null() {
            self.text(", inlinedAt: ");
            self.metadata(location.inlined_at);
        }
        self.text_if(location.is_implicit, ", isImplicitCode: true");
        if self.numbering.options.dialect.has_field(&NodeKind::Location.fields()[field::location::ATOM_GROUP]) {
            self.nonzero_field(", atomGroup: ", location.atom_group);
            self.nonzero_field(", atomRank: ", location.atom_rank.into());
        }
        self.byte(b')');
    }

    #[inline]
    fn nonzero_field(&mut self, label: &str, value: u64) {
        if value != 0 {
            self.text(label);
            self.unsigned(value);
        }
    }

    /// `{a, b, ...}`
    fn elements(&mut self, elements: &[Md]) {
        self.byte(b'{');
        self.list(elements.iter().copied(), Self::metadata);
        self.byte(b'}');
    }

    pub fn node_contents(&mut self, node: Node<'_>) {
        if node.kind == NodeKind::Expression {
            return self.debug_expression(node.operands);
        }
        self.text_if(node.distinct, "distinct ");
        self.byte(b'!');
        if node.kind == NodeKind::Tuple {
            return self.elements(node.operands);
        }
        self.text(node.kind.name());
        self.byte(b'(');
        let (fields, start) = (node.kind.fields(), self.out.len());
        for (position, (field, &md)) in fields.iter().zip(node.operands).enumerate() {
            if self.is_shown(node, position, field, md) {
                self.text_if(self.out.len() > start, ", ");
                self.text(field.name);
                self.text(": ");
                self.field_value(node, field, md);
            }
        }
        if let Some(tail @ [_, ..]) = node.operands.get(fields.len()..) {
            self.text(", operands: ");
            self.elements(tail);
        }
        self.byte(b')');
    }

    #[inline]
    fn is_shown(&self, node: Node<'_>, position: usize, field: &Field, md: Md) -> bool {
        if !matches!(field.presence, Presence::Optional | Presence::OptionalNonNull) {
            return true;
        }
        if md.is_null() || (field.since != 0 && !self.numbering.options.dialect.has_field(field)) {
            return false;
        }
        let is_virtual_index = (node.kind, position) == (NodeKind::Subprogram, field::subprogram::VIRTUAL_INDEX);
        let virtuality = dwarf::SP_FLAG_VIRTUAL | dwarf::SP_FLAG_PURE_VIRTUAL;
        field.default.is_none()
            || self.m.as_md_int(md) != field.default
            || (is_virtual_index && self.m.int_field(node, field::subprogram::SP_FLAGS) & virtuality != 0)
    }

    fn field_value(&mut self, node: Node<'_>, field: &Field, md: Md) {
        match (field.ty, self.m.as_md_int(md)) {
            (FieldType::String | FieldType::ExactString, _) => self.string(md.as_string().unwrap_or_default()),
            (FieldType::WideInteger, int) => {
                let is_signed = match node.kind {
                    NodeKind::Enumerator => self.m.int_field(node, field::enumerator::IS_UNSIGNED) == 0,
                    _ => self.m.int_field(node, field::fixed_point_type::ENCODING) == dwarf::DW_ATE_signed_fixed,
                };
                match (self.m.as_md_value(md), int.unwrap_or(0)) {
                    (Some(constant), _) => self.integer(constant, is_signed),
                    (None, int) if is_signed => self.number(int as i64),
                    (None, int) => self.unsigned(int),
                }
            }
            (_, None) => self.metadata(md),
            (FieldType::Signed32 | FieldType::SignedOrNode, Some(int)) => self.number(int as i64),
            (FieldType::Bool, Some(int)) => self.truth(int != 0),
            (FieldType::Named(vocabulary), Some(int)) => self.named_number(vocabulary, int),
            (FieldType::Flags(vocabulary), Some(flags)) => self.flag_set(vocabulary, flags),
            (_, Some(int)) => self.unsigned(int),
        }
    }

    fn named_number(&mut self, vocabulary: Vocabulary, number: u64) {
        match vocabulary.name(number) {
            Some(name) => self.text(name),
            None => self.unsigned(number),
        }
    }

    fn flag_set(&mut self, vocabulary: Vocabulary, mut flags: u64) {
        while let Some((name, rest)) = vocabulary.take_flag(flags) {
            self.text(name);
            if rest == 0 {
                return;
            }
            self.text(" | ");
            flags = rest;
        }
        self.unsigned(flags);
    }

    fn debug_expression(&mut self, elements: &[Md]) {
        self.text("!DIExpression(");
        let (m, mut operation, mut operands_left) = (self.m, 0, 0);
        self.list(elements.iter().map(|&element| m.as_md_int(element).unwrap_or(0)), |printer, element| {
            match operands_left {
                0 => printer.named_number(Vocabulary::Operation, element),
                1 if operation == dwarf::DW_OP_LLVM_convert => printer.named_number(Vocabulary::Encoding, element),
                _ => printer.unsigned(element),
            }
            (operation, operands_left) = if operands_left == 0 {
                (element, dwarf::operand_count(element))
            } else {
                (operation, operands_left - 1)
            };
        });
        self.byte(b')');
    }
}
