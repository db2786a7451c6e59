//! The library's functions of strings and memory.

use planish_analysis::fold::constant_bytes;
use planish_ir::{Align, Flags, Intrinsic, Opcode, Predicate, Type, Value};

use super::{Rewriter, Shape};

/// How many uses are looked at to see that only zero or not matters.
const MAX_TESTS: usize = 8;

impl<'a> Rewriter<'a> {
    pub(super) fn string_function(&mut self, shape: Shape<'_>) -> Option<Value> {
        match shape {
            (b"memset", b"ppii", &[target, fill, length]) => Some(self.fill(target, fill, length)),
            (b"bzero", b"vpi", &[target, length]) => Some(self.fill(target, self.m.zero(Type::I8), length)),
            (b"memcpy", b"pppi", &[target, source, length]) => Some(self.copy(target, source, length)),
            (b"memmove", b"pppi", &[target, source, length]) => {
                Some(self.transfer_with(Intrinsic::Memmove, target, source, length))
            }
            (b"mempcpy", b"pppi", &[target, source, length]) => {
                self.copy(target, source, length);
                Some(self.builder().gep(Flags::INBOUNDS, Type::I8, target, &[length]))
            }
            (name @ (b"strcpy" | b"stpcpy"), b"ppp", &[target, source]) => {
                let length = self.c_string(source)?.len();
                self.copy(target, source, self.size(length));
                Some(self.builder().offset(
                    Flags::INBOUNDS,
                    target,
                    if name == b"stpcpy" { length as i64 - 1 } else { 0 },
                ))
            }
            (b"strncpy", b"pppi", &[target, source, limit]) => {
                (self.m.as_u64(limit)? <= self.c_string(source)?.len() as u64).then(|| self.copy(target, source, limit))
            }
            (b"strcat", b"ppp", &[target, source]) => {
                let (length, end) = (self.c_string(source)?.len(), self.end_of(target)?);
                self.copy(end, source, self.size(length));
                Some(target)
            }
            (b"strlen", b"ip", &[string]) => self.length_of(string),
            (b"strchr" | b"strrchr", b"ppi", &[string, wanted]) if wanted.is_zero() => self.end_of(string),
            (b"strchr", b"ppi", &[string, wanted]) => self.find_byte(string, self.c_string(string)?, wanted),
            (b"strrchr", b"ppi", &[string, wanted]) => {
                let wanted = self.m.as_int(wanted)?.unsigned() as u8;
                Some(self.pointer_into(string, self.c_string(string)?.iter().rposition(|&byte| byte == wanted)))
            }
            (b"strstr", b"ppp", &[string, wanted]) => self.find_string(string, self.c_string(wanted)?),
            (b"memchr", b"ppii", &[start, wanted, length]) => {
                self.find_byte(start, self.prefix(start, length)?, wanted)
            }
            (b"strcmp", b"ipp", &[left, right]) => self.compare_strings(left, right, u64::MAX),
            (b"strncmp", b"ippi", &[left, right, limit]) => self.compare_strings(left, right, self.m.as_u64(limit)?),
            (name @ (b"memcmp" | b"bcmp"), b"ippi", &[left, right, length]) => {
                self.compare_memory(left, right, length, name == b"bcmp")
            }
            _ => None,
        }
    }

    /// The functions of `_FORTIFY_SOURCE`, whose last argument is the room at the target, or all ones if it is unknown.
    pub(super) fn checked_function(&mut self, (name, letters, arguments): Shape<'_>) -> Option<Value> {
        let (name, (&room, arguments)) = (name.strip_prefix(b"__")?.strip_suffix(b"_chk")?, arguments.split_last()?);
        let (room, letters) = (self.m.as_int(room)?, &letters[..letters.len() - 1]);
        let needed = match (name, arguments) {
            (b"memcpy" | b"memmove" | b"mempcpy" | b"memset" | b"strncpy", &[_, _, length]) => self.m.as_u64(length),
            (b"strcpy" | b"stpcpy", &[_, source]) => self.c_string(source).map(|bytes| bytes.len() as u64),
            _ => return None,
        };
        (room.is_all_ones() || u128::from(needed?) <= room.unsigned()).then_some(())?;
        let folded = self.string_function((name, letters, arguments));
        folded.or_else(|| self.call_library(str::from_utf8(name).ok()?, self.ty(), arguments))
    }

    fn fill(&mut self, target: Value, fill: Value, length: Value) -> Value {
        let (byte, types) = (self.resize(Opcode::ZExt, fill, Type::I8), [Type::PTR, self.type_of(length)]);
        self.builder().intrinsic(Intrinsic::Memset, &types, &[target, byte, length, Value::FALSE]);
        target
    }

    pub(super) fn copy(&mut self, target: Value, source: Value, length: Value) -> Value {
        self.transfer_with(Intrinsic::Memcpy, target, source, length)
    }

    fn transfer_with(&mut self, intrinsic: Intrinsic, target: Value, source: Value, length: Value) -> Value {
        let types = [Type::PTR, Type::PTR, self.type_of(length)];
        self.builder().intrinsic(intrinsic, &types, &[target, source, length, Value::FALSE]);
        target
    }

    /// Whether all that matters of the result is whether it is zero.
    fn is_only_tested(&self) -> bool {
        self.body.users(self.inst).enumerate().all(|(count, user)| {
            let test = self.facts().comparison(user.into(), true);
            count < MAX_TESTS && test.is_some_and(|test| test.predicate.is_equality() && test.right.is_zero())
        })
    }

    fn length_of(&mut self, string: Value) -> Option<Value> {
        let known = |string| Some(self.m.int_of(self.ty(), self.c_string(string)?.len() as i128 - 1));
        let choice =
            self.matching(string, Opcode::Select).and_then(|[it, yes, no]| Some((it, known(yes)?, known(no)?)));
        known(string).or_else(|| match choice {
            Some((condition, yes, no)) => Some(self.builder().select(condition, yes, no)),
            None => (self.is_only_tested() && self.ty().int_width() >= Some(8)).then(|| self.first_byte(string)),
        })
    }

    /// The address of a string's terminator.
    fn end_of(&mut self, string: Value) -> Option<Value> {
        let length = self.call_library("strlen", self.m.index_type(Type::PTR), &[string])?;
        Some(self.builder().gep(Flags::INBOUNDS, Type::I8, string, &[length]))
    }

    /// The first `length` bytes at `pointer`, if they are known.
    fn prefix(&self, pointer: Value, length: Value) -> Option<&'a [u8]> {
        if length.is_zero() {
            Some(&[])
        } else {
            constant_bytes(self.m, pointer)?.get(..self.m.as_u64(length)?.try_into().ok()?)
        }
    }

    fn pointer_into(&mut self, start: Value, position: Option<usize>) -> Value {
        position.map_or(Value::NULL, |position| self.builder().offset(Flags::INBOUNDS, start, position as i64))
    }

    fn find_byte(&mut self, start: Value, bytes: &[u8], wanted: Value) -> Option<Value> {
        if bytes.is_empty() || wanted.is_constant() {
            let wanted = if bytes.is_empty() { 0 } else { self.m.as_int(wanted)?.unsigned() as u8 };
            return Some(self.pointer_into(start, bytes.iter().position(|&byte| byte == wanted)));
        }
        // Asking whether a character is one of a few is quicker without the call.
        (bytes.len() <= MAX_TESTS && self.is_only_tested()).then_some(())?;
        let (m, wanted) = (self.m, self.resize(Opcode::ZExt, wanted, Type::I8));
        let (mut b, mut is_found) = (self.builder(), Value::FALSE);
        for &byte in bytes {
            let is_this = b.compare(Predicate::Eq, wanted, m.int_of(Type::I8, byte.into()));
            is_found = b.binary(Opcode::Or, Flags::empty(), is_this, is_found);
        }
        Some(b.select(is_found, start, Value::NULL))
    }

    fn find_string(&mut self, string: Value, wanted: &[u8]) -> Option<Value> {
        match (self.c_string(string), &wanted[..wanted.len() - 1]) {
            (_, []) => Some(string),
            (Some(bytes), wanted) => Some(self.pointer_into(string, memchr::memmem::find(bytes, wanted))),
            (None, &[byte]) => self.call_library("strchr", Type::PTR, &[string, self.c_int(byte)]),
            _ => None,
        }
    }

    fn compare_strings(&mut self, left: Value, right: Value, limit: u64) -> Option<Value> {
        let cut = |string: &'a [u8]| string.iter().take(limit.try_into().unwrap_or(usize::MAX));
        match (self.c_string(left), self.c_string(right)) {
            _ if left == right || limit == 0 => Some(self.m.zero(self.ty())),
            (Some(left), Some(right)) => Some(self.m.int_of(self.ty(), cut(left).cmp(cut(right)) as i128)),
            (Some([0]), _) | (_, Some([0])) => self.first_byte_difference(left, right),
            _ => (limit == 1).then(|| self.first_byte_difference(left, right))?,
        }
    }

    fn compare_memory(&mut self, left: Value, right: Value, length: Value, is_bcmp: bool) -> Option<Value> {
        match (self.prefix(left, length), self.prefix(right, length), self.m.as_u64(length)) {
            _ if left == right => Some(self.m.zero(self.ty())),
            (Some(left), Some(right), _) => Some(self.m.int_of(self.ty(), left.cmp(right) as i128)),
            (.., Some(1)) => self.first_byte_difference(left, right),
            _ if !is_bcmp && !self.is_only_tested() || self.view().is_sanitised() => None,
            (.., Some(size @ (2 | 4 | 8))) if self.m.data_layout().is_native_width(8 * size as u32) => {
                let (ty, mut b) = (self.ty(), self.builder());
                let [left, right] = [left, right].map(|it| b.load(Type::int(8 * size as u32), it, Align::ONE).into());
                let differs = b.compare(Predicate::Ne, left, right);
                Some(b.cast(Opcode::ZExt, differs, ty))
            }
            _ if is_bcmp || !self.m.target().is_gnu_linux() => None,
            _ => self.call_library("bcmp", self.ty(), &[left, right, length]),
        }
    }

    fn first_byte(&mut self, pointer: Value) -> Value {
        let byte = self.builder().load(Type::I8, pointer, Align::ONE);
        self.resize(Opcode::ZExt, byte.into(), self.ty())
    }

    fn first_byte_difference(&mut self, left: Value, right: Value) -> Option<Value> {
        (self.ty().int_width() > Some(8)).then_some(())?;
        let [left, right] = [left, right].map(|pointer| self.first_byte(pointer));
        Some(self.binary(Opcode::Sub, Flags::NSW, left, right))
    }
}
