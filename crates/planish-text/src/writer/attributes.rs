//! Attributes, attribute groups and calling conventions.

use planish_compat::Feature;
use planish_ir::{
    AllocFlags, Attr, AttrKind, AttrSet, CallingConv, CaptureParts, Captures, MemoryClass, MemoryEffects, ModRef,
    SizeParameters,
};

use super::printer::Printer;
use crate::spelling::{self, keyword_for, keywords_in};

impl Printer<'_> {
    /// The attributes of a parameter or a result, each followed by a space.
    #[inline]
    pub fn value_attributes(&mut self, set: AttrSet) {
        if set != AttrSet::EMPTY {
            self.remembered(|printer| (&mut printer.attribute_texts, &mut printer.out), set, Self::render_attributes);
        }
    }

    fn render_attributes(&mut self, set: AttrSet) {
        for attr in self.m.attrs(set) {
            self.attribute(attr, false);
            self.byte(b' ');
        }
    }

    /// ` #N`, unless the set is empty.
    #[inline]
    pub fn group_reference(&mut self, set: AttrSet) {
        if let Some(&number) = (set != AttrSet::EMPTY).then(|| self.numbering.group_numbers.get(&set)).flatten() {
            self.space().sigil_number(b'#', number);
        }
    }

    /// The line before a function that shows its attributes, string attributes aside.
    pub fn attribute_comment(&mut self, set: AttrSet) {
        self.remembered(
            |printer| (&mut printer.attribute_comments, &mut printer.out),
            set,
            |printer, set| {
                let mut attrs = printer.m.attrs(set).iter().filter(|attr| attr.kind().is_some()).peekable();
                if attrs.peek().is_some() {
                    printer.text("; Function Attrs:");
                    attrs.for_each(|attr| printer.space().attribute(attr, false));
                    printer.byte(b'\n');
                }
            },
        );
    }

    pub fn attribute_groups(&mut self) {
        self.text_if(!self.numbering.groups.is_empty(), "\n");
        for (&group, number) in self.numbering.groups.iter().zip(0..) {
            self.text("attributes ");
            self.sigil_number(b'#', number);
            self.text(" = {");
            self.m.attrs(group).iter().for_each(|attr| self.space().attribute(attr, true));
            self.text(" }\n");
        }
    }

    fn attribute(&mut self, attr: &Attr, in_group: bool) {
        if *attr == Captures::NONE.into() && !self.numbering.options.dialect.has(Feature::Captures) {
            return self.text("nocapture");
        }
        self.text(attr.kind().map_or("", AttrKind::name));
        match *attr {
            Attr::Flag(_) | Attr::Int(AttrKind::UWTable, spelling::UNWIND_TABLE_ASYNC) => {}
            Attr::String(key, value) => {
                self.string(key);
                self.labelled_string("=", value);
            }
            Attr::Int(AttrKind::Alignment | AttrKind::StackAlignment, bytes) if in_group => {
                self.byte(b'=');
                self.unsigned(bytes);
            }
            Attr::Int(AttrKind::Alignment, bytes) => self.space().unsigned(bytes),
            Attr::Int(kind, payload) => self.parenthesised(|printer| printer.int_payload(kind, payload)),
            Attr::Type(_, ty) => self.parenthesised(|printer| printer.ty(ty)),
            Attr::Range(low, high) => self.parenthesised(|printer| {
                printer.ty(printer.m.constant_type(low));
                printer.space().list([low, high], |printer, bound| printer.integer(bound, true));
            }),
            Attr::Initializes(ref ranges) => {
                self.parenthesised(|printer| printer.list(ranges, |printer, range| printer.bounds(range.0, range.1)));
            }
        }
    }

    fn parenthesised(&mut self, inside: impl FnOnce(&mut Self)) {
        self.byte(b'(');
        inside(self);
        self.byte(b')');
    }

    fn int_payload(&mut self, kind: AttrKind, payload: u64) {
        match kind {
            AttrKind::UWTable => self.text("sync"),
            AttrKind::Memory => self.memory_effects(MemoryEffects::from_bits(payload)),
            AttrKind::Captures => self.captures(Captures::from_bits(payload)),
            AttrKind::NoFPClass => self.separated(" ", keywords_in(spelling::FLOAT_CLASSES, payload), Self::text),
            AttrKind::AllocKind => {
                self.byte(b'"');
                self.separated(
                    ",",
                    keywords_in(spelling::ALLOC_KINDS, AllocFlags::from_bits_retain(payload)),
                    Self::text,
                );
                self.byte(b'"');
            }
            AttrKind::AllocSize => {
                let SizeParameters { size, count } = SizeParameters::from_bits(payload);
                self.separated(",", [size].into_iter().chain(count), Self::unsigned);
            }
            AttrKind::VScaleRange => {
                self.separated(",", [(payload >> 32) as u32, payload as u32], Self::unsigned);
            }
            _ => self.unsigned(payload),
        }
    }

    fn memory_effects(&mut self, effects: MemoryEffects) {
        let access = |access: ModRef| keyword_for(spelling::ACCESSES, access).unwrap_or_default();
        let default = effects.get(MemoryClass::Other);
        let states_default = !default.is_empty() || effects == MemoryEffects::NONE;
        if states_default {
            self.text(access(default));
        }
        let mut exceptions = spelling::MEMORY_CLASSES.iter().filter(|class| effects.get(class.1) != default).peekable();
        self.text_if(states_default && exceptions.peek().is_some(), ", ");
        self.list(exceptions, |printer, &(name, class)| {
            printer.text(name);
            printer.text(": ");
            printer.text(access(effects.get(class)));
        });
    }

    fn captures(&mut self, Captures { result, other }: Captures) {
        if !other.is_empty() || result == other {
            self.capture_parts(other);
            self.text_if(result != other, ", ");
        }
        if result != other {
            self.text("ret: ");
            self.capture_parts(result);
        }
    }

    fn capture_parts(&mut self, parts: CaptureParts) {
        self.text_if(parts.is_empty(), "none");
        self.list(keywords_in(spelling::CAPTURE_PARTS, parts), Self::text);
    }

    /// A calling convention and a space, unless it is the default.
    #[inline]
    pub fn calling_convention(&mut self, convention: CallingConv) {
        if convention != CallingConv::C {
            self.other_convention(convention);
            self.byte(b' ');
        }
    }

    fn other_convention(&mut self, CallingConv(number): CallingConv) {
        let is_newest = self.numbering.options.dialect == Default::default();
        let has_name = is_newest || number <= spelling::LAST_CONVENTION_OF_ALL_DIALECTS.0;
        let vector_length = (number.checked_sub(spelling::FIRST_RISCV_VLS.0))
            .and_then(|step| spelling::RISCV_VLS_LENGTHS.clone().nth(step as usize));
        match (keyword_for(spelling::CALLING_CONVENTIONS, number), vector_length) {
            (Some(name), _) if has_name => self.text(name),
            (_, Some(log2)) if has_name => {
                self.text("riscv_vls_cc");
                self.parenthesised(|printer| printer.unsigned(1u32 << log2));
            }
            _ => {
                self.text("cc");
                self.unsigned(number);
            }
        }
    }
}
