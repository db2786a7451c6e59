//! Types. The typed pointers of releases before 15 are read as `ptr`.

use planish_ir::{StructBody, TargetType, Type, TypeKind};
use smallvec::SmallVec;

use super::parser::{NamedType, Parser};
use crate::error::{Parsed, fail, require};
use crate::spelling::plain_type;

type Types = SmallVec<[Type; 8]>;

impl Parser<'_, '_> {
    /// Any type but `void`.
    #[inline]
    pub fn ty(&mut self) -> Parsed<Type> {
        if let Some(ty) = self.frequent_type() {
            return Ok(ty);
        }
        let start = self.lexer.offset();
        let ty = self.result_type()?;
        require!(ty != Type::VOID, start, "only the result of a function can be void");
        Ok(ty)
    }

    /// Takes one of the three types that make up most of any module, if it is plain to see that nothing extends it.
    #[inline(always)]
    fn frequent_type(&mut self) -> Option<Type> {
        let &[first, second, third, after, next] = self.lexer.rest().first_chunk()?;
        let ty = match &[first, second, third] {
            b"ptr" => Type::PTR,
            b"i32" => Type::I32,
            b"i64" => Type::I64,
            _ => return None,
        };
        let length = match (after, next) {
            (b',', _) => 3,
            (b' ', b'%' | b'@' | b'0'..=b'9' | b'n') => 4,
            _ => return None,
        };
        self.lexer.seek(self.lexer.offset() + length);
        Some(ty)
    }

    /// Any type.
    pub fn result_type(&mut self) -> Parsed<Type> {
        let start = self.lexer.offset();
        let ty = self.leading_type()?;
        if matches!(self.lexer.peek(), b'*' | b'(' | b'a') { self.type_suffixes(ty, start) } else { Ok(ty) }
    }

    #[inline]
    fn leading_type(&mut self) -> Parsed<Type> {
        if self.lexer.at_numbered(b'i') {
            let (width, length) = self.lexer.peek_digits(1);
            let max = Type::MAX_INT_WIDTH;
            let Some(width) = width.filter(|width| (1..=max.into()).contains(width)) else {
                fail!(self.lexer.offset(), "an integer type has from 1 to {max} bits")
            };
            self.lexer.advance(length);
            Ok(Type::int(width as u32))
        } else if self.lexer.eat_word("ptr") {
            if matches!(self.lexer.peek(), b'a' | b'*') { self.rest_of_pointer() } else { Ok(Type::PTR) }
        } else {
            self.less_common_type()
        }
    }

    fn rest_of_pointer(&mut self) -> Parsed<Type> {
        let address_space = self.address_space()?.unwrap_or(0);
        require!(self.lexer.peek() != b'*', self.lexer.offset(), "'ptr*' is no type: write 'ptr'");
        Ok(Type::pointer(address_space))
    }

    #[inline(never)]
    fn less_common_type(&mut self) -> Parsed<Type> {
        match self.lexer.peek() {
            b'%' => self.named_type(),
            b'[' => self.nested(Self::array_type),
            b'{' | b'<' if self.lexer.at_struct() => {
                let (fields, packed) = self.nested(Self::struct_fields)?;
                Ok(self.m.struct_type(&fields, packed))
            }
            b'<' => self.nested(Self::vector_type),
            _ if let Some(ty) = self.lexer.keyword(plain_type) => Ok(ty),
            _ if self.lexer.eat_word("target") => self.nested(Self::target_type),
            _ if self.lexer.eat_word("x86_mmx") => Ok(self.m.vector_type(Type::I64, 1, false)),
            _ => Err(self.lexer.unexpected("a type")),
        }
    }

    fn named_type(&mut self) -> Parsed<Type> {
        let start = self.lexer.offset();
        let name = self.lexer.name()?;
        let Some(&NamedType { ty, depth, length }) = self.scope.types.get(&name) else {
            fail!(start, "the type '%{name}' is not defined")
        };
        self.reach(self.depth + depth)?;
        self.expansion = self.expansion.saturating_add(length);
        Ok(ty)
    }

    /// The `*` of typed pointers, and the parameters of function types.
    fn type_suffixes(&mut self, mut ty: Type, start: usize) -> Parsed<Type> {
        loop {
            if self.lexer.peek() == b'(' {
                ty = self.function_type(ty, start)?;
            } else if self.lexer.peek() == b'*' || self.lexer.at_word("addrspace") {
                let is_pointee = ![Type::VOID, Type::LABEL, Type::METADATA, Type::TOKEN].contains(&ty);
                require!(is_pointee, self.lexer.offset(), "there are no pointers to '{}': write 'ptr'", self.show(ty));
                ty = Type::pointer(self.address_space()?.unwrap_or(0));
                self.lexer.expect(b'*')?;
            } else {
                return Ok(ty);
            }
        }
    }

    /// An `addrspace(...)`, if one is next.
    pub fn address_space(&mut self) -> Parsed<Option<u32>> {
        if !self.lexer.eat_word("addrspace") {
            return Ok(None);
        }
        let layout = self.m.data_layout();
        self.lexer.parenthesised(|lexer| {
            let start = lexer.offset();
            if lexer.peek() != b'"' {
                return Ok(Some(lexer.bounded("the address space", Type::MAX_ADDRESS_SPACE.into())? as u32));
            }
            match &*lexer.string()? {
                b"A" => Ok(Some(layout.alloca_address_space)),
                b"G" => Ok(Some(layout.globals_address_space)),
                b"P" => Ok(Some(layout.program_address_space)),
                _ => fail!(start, "a symbolic address space is \"A\", \"G\" or \"P\""),
            }
        })
    }

    fn function_type(&mut self, result: Type, start: usize) -> Parsed<Type> {
        self.check_result_type(result, start)?;
        let mut parameters = Types::new();
        let variadic = self.nested(|parser| {
            parser.parameter_list(|parser| {
                parameters.push(parser.parameter_type()?);
                Ok(())
            })
        })?;
        Ok(self.m.function_type(result, &parameters, variadic))
    }

    /// Reads a parenthesised list that may end in `...`, and tells whether it does.
    #[inline]
    pub fn parameter_list(&mut self, mut parameter: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<bool> {
        self.lexer.expect(b'(')?;
        let mut first = true;
        while self.lexer.next_item(std::mem::take(&mut first), b')')? {
            if self.lexer.eat_ellipsis() {
                self.lexer.expect(b')')?;
                return Ok(true);
            }
            parameter(self)?;
        }
        Ok(false)
    }

    pub fn check_result_type(&self, ty: Type, start: usize) -> Parsed<()> {
        let is_valid = !matches!(ty.kind(), TypeKind::Function | TypeKind::Label | TypeKind::Metadata);
        require!(is_valid, start, "a function cannot return '{}'", self.show(ty));
        Ok(())
    }

    #[inline]
    pub fn parameter_type(&mut self) -> Parsed<Type> {
        self.restricted_type("the type of a parameter", |ty| !matches!(ty.kind(), TypeKind::Function | TypeKind::Label))
    }

    /// A type that `allows` must accept.
    #[inline]
    pub fn restricted_type(&mut self, role: &str, allows: impl FnOnce(Type) -> bool) -> Parsed<Type> {
        let start = self.lexer.offset();
        let ty = self.ty()?;
        require!(allows(ty), start, "'{}' cannot be {role}", self.show(ty));
        Ok(ty)
    }

    fn array_type(&mut self) -> Parsed<Type> {
        self.lexer.expect(b'[')?;
        let count = self.lexer.unsigned()?;
        self.lexer.expect_word("x")?;
        let element = self.restricted_type("the element of an array", |ty| ty.is_storable() && ty != Type::X86_AMX)?;
        self.lexer.expect(b']')?;
        Ok(self.m.array_type(element, count))
    }

    fn vector_type(&mut self) -> Parsed<Type> {
        self.lexer.expect(b'<')?;
        let scalable = self.lexer.eat_word("vscale");
        if scalable {
            self.lexer.expect_word("x")?;
        }
        let start = self.lexer.offset();
        let count = self.lexer.bounded("the length of the vector", u32::MAX.into())?;
        require!(count > 0, start, "a vector needs at least one element");
        self.lexer.expect_word("x")?;
        let m = self.m;
        let element = self.restricted_type("the element of a vector", |ty| m.can_be_lane(ty))?;
        self.lexer.expect(b'>')?;
        Ok(self.m.vector_type(element, count as u32, scalable))
    }

    /// Reads the items between `{` and `}` or `<{` and `}>`, and tells whether it was the latter.
    pub fn struct_items(&mut self, item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<bool> {
        let packed = self.lexer.eat(b'<');
        self.lexer.expect(b'{')?;
        self.list(b'}', item)?;
        if packed {
            self.lexer.expect(b'>')?;
        }
        Ok(packed)
    }

    fn struct_fields(&mut self) -> Parsed<(Types, bool)> {
        let mut fields = Types::new();
        let packed = self.struct_items(|parser| {
            fields.push(parser.restricted_type("the field of a struct", Type::is_storable)?);
            Ok(())
        })?;
        Ok((fields, packed))
    }

    pub fn struct_body(&mut self) -> Parsed<StructBody> {
        let (fields, packed) = self.nested(Self::struct_fields)?;
        Ok(StructBody { fields: fields.into_boxed_slice(), packed })
    }

    fn target_type(&mut self) -> Parsed<Type> {
        self.lexer.expect(b'(')?;
        let start = self.lexer.offset();
        let name = self.symbol()?;
        let (mut types, mut ints) = (Vec::new(), Vec::new());
        while self.lexer.next_item(false, b')')? {
            if self.lexer.at_integer() || !ints.is_empty() {
                ints.push(self.lexer.unsigned32()?);
            } else {
                types.push(self.result_type()?);
            }
        }
        let counts = (types.len(), ints.len());
        let (wanted_types, wanted_ints) = match self.m.bytes(name) {
            b"aarch64.svcount" => (0, 0),
            b"riscv.vector.tuple" => (1, 1),
            b"amdgcn.named.barrier" => (0, 1),
            _ => counts,
        };
        let fits = counts == (wanted_types, wanted_ints);
        require!(fits, start, "this target type takes {wanted_types} type and {wanted_ints} integer parameters");
        Ok(self.m.target_type(TargetType { name, types: types.into(), ints: ints.into() }))
    }
}
