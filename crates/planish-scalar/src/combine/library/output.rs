//! Formatted output whose format leaves nothing to interpret.

use planish_ir::{Global, Type, Value};

use super::{Rewriter, Shape};

/// What a format and its arguments print.
enum Text<'a> {
    /// The constant at this address, without its terminator.
    Literal(Value, &'a [u8]),
    String(Value),
    Line(Value),
    Character(Value),
}

impl<'a> Rewriter<'a> {
    pub(super) fn output_function(&mut self, shape: Shape<'_>) -> Option<Value> {
        // The simpler functions return other counts.
        let is_ignored = !self.body.has_uses(self.inst);
        match shape {
            (b"printf", [b'i', b'p', ..], formatted) if is_ignored => self.print(self.text(formatted)?),
            (b"fprintf", [b'i', b'p', b'p', ..], &[file, ref formatted @ ..]) if is_ignored => {
                self.print_to(file, self.text(formatted)?)
            }
            (b"fputs", b"ipp", &[string, file]) if is_ignored => self.print_to(file, self.literal(string)?),
            (b"sprintf", [b'i', b'p', b'p', ..], &[target, ref formatted @ ..]) => match self.text(formatted)? {
                Text::String(string) if is_ignored => self.call_library("strcpy", Type::PTR, &[target, string]),
                text => self.write_literal(target, u64::MAX, text),
            },
            (b"snprintf", [b'i', b'p', b'i', b'p', ..], &[target, room, ref formatted @ ..]) => {
                // More room than an `int` can count is an error in POSIX.
                let room = self.m.as_u64(room).filter(|&room| room <= i32::MAX as u64)?;
                self.write_literal(target, room, self.text(formatted)?)
            }
            _ => None,
        }
    }

    fn literal(&self, string: Value) -> Option<Text<'a>> {
        Some(Text::Literal(string, self.c_string(string)?.split_last()?.1))
    }

    fn text(&self, formatted: &[Value]) -> Option<Text<'a>> {
        let has_type = |value, ty| self.type_of(value) == ty;
        match (self.c_string(formatted[0])?, &formatted[1..]) {
            (b"%s\0", &[it]) if has_type(it, Type::PTR) => Some(self.literal(it).unwrap_or(Text::String(it))),
            (b"%s\n\0", &[it]) if has_type(it, Type::PTR) => Some(Text::Line(it)),
            (b"%c\0", &[it]) if has_type(it, self.ty()) => Some(Text::Character(it)),
            (format, _) => self.literal(formatted[0]).filter(|_| !format.contains(&b'%')),
        }
    }

    fn print(&mut self, text: Text<'_>) -> Option<Value> {
        let (m, int) = (self.m, self.ty());
        match text {
            Text::Literal(_, []) => Some(self.unused()),
            Text::Literal(_, &[byte]) => self.print(Text::Character(m.int_of(int, byte.into()))),
            Text::Literal(format, [line @ .., b'\n']) if m.data_layout().globals_address_space == 0 => {
                self.library_callee("puts", int, &[format])?;
                self.print(Text::Line(m.request_global(self.function, Global::c_string(m, line), None).into()))
            }
            Text::Line(string) => self.call_library("puts", int, &[string]),
            Text::Character(character) => self.call_library("putchar", int, &[character]),
            Text::Literal(..) | Text::String(_) => None,
        }
    }

    fn print_to(&mut self, file: Value, text: Text<'_>) -> Option<Value> {
        // Darwin's 32-bit library has these under other names.
        (!(self.m.target().is_x86_32() && self.m.target().is_darwin())).then_some(())?;
        match text {
            Text::Literal(_, []) => Some(self.unused()),
            Text::Literal(_, &[byte]) => self.print_to(file, Text::Character(self.m.int_of(self.ty(), byte.into()))),
            Text::Literal(string, bytes) => {
                let length = self.size(bytes.len());
                self.call_library("fwrite", self.type_of(length), &[string, length, self.size(1), file])
            }
            Text::String(string) => self.call_library("fputs", self.ty(), &[string, file]),
            Text::Character(character) => self.call_library("fputc", self.ty(), &[character, file]),
            Text::Line(_) => None,
        }
    }

    fn write_literal(&mut self, target: Value, room: u64, text: Text<'_>) -> Option<Value> {
        let Text::Literal(string, bytes) = text else { return None };
        ((bytes.len() as u64) < room).then_some(())?;
        self.copy(target, string, self.size(bytes.len() + 1));
        Some(self.m.int_of(self.ty(), bytes.len() as i128))
    }
}
