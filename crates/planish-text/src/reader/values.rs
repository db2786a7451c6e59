//! Operands: local names, globals and constants.

use std::sync::PoisonError;

use planish_ir::{
    Constant, ConstantExpr, GlobalId, Int, Label, Module, Opcode, Operation, TargetTraits, Type, TypeKind, Value,
};

use super::attributes::bounds;
use super::lexer::Name;
use super::parser::{BlockMention, Parser};
use crate::error::{Parsed, SyntaxError, fail, require};

impl<'s> Parser<'_, 's> {
    /// A type, and a value of it.
    #[inline]
    pub fn typed_value(&mut self) -> Parsed<(Type, Value)> {
        let ty = self.ty()?;
        Ok((ty, self.value(ty)?))
    }

    /// Reads a type and a value of it onto the stack of operands.
    #[inline]
    pub fn operand(&mut self) -> Parsed<Type> {
        let (ty, value) = self.typed_value()?;
        self.operands.push(value);
        Ok(ty)
    }

    /// Reads a comma, and then as [`Self::operand`].
    #[inline]
    pub fn next_operand(&mut self) -> Parsed<Type> {
        self.lexer.expect(b',')?;
        self.operand()
    }

    /// Reads a value of type `ty` onto the stack of operands.
    #[inline]
    pub fn operand_of(&mut self, ty: Type) -> Parsed<()> {
        let value = self.value(ty)?;
        self.operands.push(value);
        Ok(())
    }

    /// A type that must be `ty`, and a value of it.
    pub fn value_typed_as(&mut self, ty: Type) -> Parsed<Value> {
        let start = self.lexer.offset();
        let written = self.ty()?;
        self.check_type(written, ty, start)?;
        self.value(ty)
    }

    #[inline]
    pub fn check_type(&self, found: Type, expected: Type, start: usize) -> Parsed<()> {
        if found == expected { Ok(()) } else { Err(self.type_mismatch("this", found, expected, start)) }
    }

    #[cold]
    pub fn type_mismatch(&self, subject: &str, found: Type, expected: Type, start: usize) -> SyntaxError {
        let (found, expected) = (self.show(found), self.show(expected));
        SyntaxError::new(start, format_args!("{subject} has type '{found}', but '{expected}' is expected"))
    }

    /// A value of type `ty`.
    #[inline]
    pub fn value(&mut self, ty: Type) -> Parsed<Value> {
        if self.lexer.peek() == b'%' { self.local_value(ty) } else { self.constant(ty) }
    }

    #[inline(never)]
    fn constant(&mut self, ty: Type) -> Parsed<Value> {
        let start = self.lexer.offset();
        match self.lexer.peek() {
            b'0'..=b'9' | b'-' | b'+' => self.number(ty),
            b'@' => self.global_value(ty),
            b'[' | b'{' | b'<' => self.nested(|parser| parser.aggregate(ty)),
            b'c' if self.lexer.eat_word("c") => {
                let value = self.m.byte_array(&self.lexer.string()?);
                self.check_type(self.m.constant_type(value), ty, start).map(|()| value)
            }
            _ if self.lexer.at_integer() => self.number(ty),
            _ => self.keyword_constant(ty),
        }
    }

    #[inline]
    fn number(&mut self, ty: Type) -> Parsed<Value> {
        let start = self.lexer.offset();
        if let Some(width) = ty.int_width() {
            let value = self.lexer.int_constant(self.m, width)?;
            require!(!matches!(self.lexer.peek(), b'.' | b'x'), start, "expected an integer for type 'i{width}'");
            return Ok(value);
        }
        require!(ty.is_float(), start, "a number cannot have type '{}'", self.show(ty));
        Ok(self.m.float(ty, self.lexer.float(ty)?))
    }

    #[inline(never)]
    fn keyword_constant(&mut self, ty: Type) -> Parsed<Value> {
        let (start, word) = (self.lexer.offset(), self.lexer.peek_word());
        let has_values = match ty.kind() {
            TypeKind::Label | TypeKind::Metadata | TypeKind::Function => false,
            TypeKind::NamedStruct => self.m.struct_body(ty).is_some(),
            _ => true,
        };
        let value = match word {
            b"true" | b"false" => (ty == Type::I1).then_some(Value::bool(word == b"true")),
            b"null" if ty == Type::PTR => Some(Value::NULL),
            b"null" => ty.is_pointer().then(|| self.m.zero(ty)),
            b"none" => (ty == Type::TOKEN).then(|| self.m.zero(ty)),
            b"undef" => has_values.then(|| self.m.undef(ty)),
            b"poison" => has_values.then(|| self.m.poison(ty)),
            b"zeroinitializer" => {
                let has_zero = self.m.target_traits(ty).is_none_or(|traits| traits.contains(TargetTraits::HAS_ZERO));
                (has_values && has_zero).then(|| self.m.zero(ty))
            }
            _ => {
                let value = self.nested(|parser| parser.compound_constant(ty))?;
                return self.check_type(self.m.constant_type(value), ty, start).map(|()| value);
            }
        };
        let Some(value) = value else { fail!(start, "'{}' cannot have type '{}'", word.escape_ascii(), self.show(ty)) };
        self.lexer.advance(word.len());
        Ok(value)
    }

    /// A constant that starts with a keyword and has parts. `ty` is the type that is expected of it.
    fn compound_constant(&mut self, ty: Type) -> Parsed<Value> {
        if self.lexer.eat_word("splat") {
            require!(ty.is_vector(), self.lexer.offset(), "a splat cannot have type '{}'", self.show(ty));
            let element = self.parenthesised(|parser| parser.value_typed_as(parser.m.scalar_type(ty)))?;
            Ok(self.m.splat(ty, element))
        } else if self.lexer.eat_word("blockaddress") {
            self.parenthesised(|parser| parser.block_address(ty))
        } else if self.lexer.eat_word("dso_local_equivalent") {
            self.function_wrapper(ty, Constant::DsoLocalEquivalent)
        } else if self.lexer.eat_word("no_cfi") {
            self.function_wrapper(ty, Constant::NoCfi)
        } else if self.lexer.eat_word("ptrauth") {
            self.parenthesised(Self::signed_pointer)
        } else {
            self.expression()
        }
    }

    /// A constant expression, including the kinds that LLVM has dropped since release 14.
    pub fn expression(&mut self) -> Parsed<Value> {
        let is_constant = |opcode: &Opcode| {
            opcode.is_pure() && !matches!(opcode, Opcode::Freeze | Opcode::ExtractValue | Opcode::InsertValue)
        };
        let opcode = self.lexer.expect_keyword("a value", |word| Opcode::from_name(word).filter(is_constant))?;
        let flags = self.flags(opcode);
        let has_range = opcode == Opcode::GetElementPtr && self.lexer.eat_word("inrange");
        let in_range = if has_range { Some(self.lexer.parenthesised(bounds)?) } else { None };
        let predicate = self.predicate(opcode)?;
        let base = self.operands.len();
        let operation = self.parenthesised(|parser| parser.pure_operation(opcode, predicate))?.with_flags(flags);
        if let Some(value) = evaluated(self.m, operation, &self.operands[base..]) {
            self.operands.truncate(base);
            return Ok(value);
        }
        let expression = ConstantExpr { operation, operands: self.operands.drain(base..).collect(), in_range };
        Ok(self.m.constant(operation.ty, Constant::Expr(Box::new(expression))))
    }

    fn aggregate(&mut self, ty: Type) -> Parsed<Value> {
        let (start, base, m) = (self.lexer.offset(), self.operands.len(), self.m);
        let is_struct = self.lexer.at_struct();
        let (kind, fits) = match self.lexer.peek() {
            _ if is_struct => ("a struct", m.struct_body(ty).is_some()),
            b'[' => ("an array", ty.kind() == TypeKind::Array),
            _ => ("a vector", ty.kind() == TypeKind::Vector),
        };
        require!(fits, start, "{kind} constant cannot have type '{}'", self.show(ty));
        let element = |parser: &mut Self| {
            let Some(element_type) = m.element_type(ty, (parser.operands.len() - base) as u64) else {
                fail!(parser.lexer.offset(), "'{}' has no more fields", parser.show(ty))
            };
            let value = parser.value_typed_as(element_type)?;
            parser.operands.push(value);
            Ok(())
        };
        if is_struct {
            let packed = self.struct_items(element)?;
            let agrees = m.struct_body(ty).is_some_and(|body| body.packed == packed);
            require!(agrees, start, "only one of this constant and its type '{}' is packed", self.show(ty));
        } else {
            self.lexer.advance(1);
            self.list(if ty.is_vector() { b'>' } else { b']' }, element)?;
        }
        let (found, wanted) = ((self.operands.len() - base) as u64, m.element_count(ty).unwrap_or_default());
        require!(found == wanted, start, "'{}' has {wanted} elements, but this constant has {found}", self.show(ty));
        // LLVM reads `[]` as poison.
        let value = if found == 0 && !is_struct { m.poison(ty) } else { m.aggregate(ty, &self.operands[base..]) };
        self.operands.truncate(base);
        Ok(value)
    }

    pub fn find_global(&self, name: &Name<'s>) -> Option<GlobalId> {
        match name {
            Name::Text(text) => self.m.global_named(text),
            Name::Number(number) => self.scope.numbered_globals.get(number).copied(),
        }
    }

    /// The global that is named next. `None` stands for one that cannot be known yet.
    pub fn global(&mut self) -> Parsed<Option<GlobalId>> {
        let start = self.lexer.offset();
        let name = self.lexer.expect_name(b'@', "the name of a global")?;
        let found = self.find_global(&name);
        require!(found.is_some() || !self.scope.has_all_globals, start, "'@{name}' is not defined");
        Ok(found)
    }

    pub fn global_value(&mut self, ty: Type) -> Parsed<Value> {
        let start = self.lexer.offset();
        let Some(global) = self.global()? else { return Ok(self.m.poison(ty)) };
        self.address_of(global, ty, start)
    }

    /// The address of a global that is mentioned at `start` with type `ty`.
    pub fn address_of(&self, global: GlobalId, ty: Type, start: usize) -> Parsed<Value> {
        let found = self.m.constant_type(global.into());
        if found == ty { Ok(global.into()) } else { Err(self.type_mismatch("this global", found, ty, start)) }
    }

    fn function_wrapper(&mut self, ty: Type, wrap: fn(GlobalId) -> Constant) -> Parsed<Value> {
        let start = self.lexer.offset();
        let Some(global) = self.global()? else { return Ok(self.m.poison(ty)) };
        let (constant, target) = (wrap(global), self.m.global(global));
        let is_function = target.value_type.kind() == TypeKind::Function;
        require!(is_function || matches!(constant, Constant::NoCfi(_)), start, "this global is not a function");
        Ok(self.m.constant(Type::pointer(target.address_space), constant))
    }

    /// `@function, %block`. `None` stands for a function that cannot be known yet.
    pub fn block_mention(&mut self) -> Parsed<Option<BlockMention<'s>>> {
        let start = self.lexer.offset();
        let function = self.global()?;
        let is_function = function.is_none_or(|id| self.m.global(id).function().is_some());
        require!(is_function, start, "this global is not a function");
        self.lexer.expect(b',')?;
        let offset = self.lexer.offset();
        let name = self.lexer.expect_name(b'%', "the name of a block")?;
        Ok(function.map(|function| BlockMention { function, name, offset }))
    }

    fn block_address(&mut self, ty: Type) -> Parsed<Value> {
        let Some(mention) = self.block_mention()? else { return Ok(self.m.poison(ty)) };
        let (function, offset) = (mention.function, mention.offset);
        let mut blocks = self.scope.addressed_blocks.lock().unwrap_or_else(PoisonError::into_inner);
        let next_label = Label(blocks.len() as u32);
        let (first, label) = blocks.entry((function, mention.name.clone())).or_insert((mention, next_label));
        first.offset = first.offset.min(offset);
        Ok(self.m.constant(self.m.constant_type(function.into()), Constant::BlockAddress(function, *label)))
    }

    fn signed_pointer(&mut self) -> Parsed<Value> {
        let mut parts = [Value::NULL, Value::NULL, self.m.zero(Type::I64), Value::NULL, Value::NULL];
        for (index, part) in parts.iter_mut().enumerate() {
            if index == 1 {
                self.lexer.expect(b',')?;
            } else if index > 1 && !self.lexer.eat(b',') {
                break;
            }
            let start = self.lexer.offset();
            let (ty, value) = self.typed_value()?;
            let is_int = |wanted| ty == wanted && self.m.as_int(value).is_some();
            match index {
                1 => require!(is_int(Type::I32), start, "the key of 'ptrauth' must be an i32 constant"),
                2 => require!(is_int(Type::I64), start, "the discriminator of 'ptrauth' must be an i64 constant"),
                _ => require!(ty.is_pointer(), start, "this operand of 'ptrauth' must be a pointer"),
            }
            *part = value;
        }
        Ok(self.m.constant(self.m.constant_type(parts[0]), Constant::PtrAuth(Box::new(parts))))
    }
}

/// The plain constant that an expression spells, where LLVM's reader sees one too: some operands must be plain.
fn evaluated(m: &Module, Operation { opcode, ty, .. }: Operation, operands: &[Value]) -> Option<Value> {
    let int = |index: usize| m.as_int(operands[index]);
    let width = ty.int_width().filter(|&width| width <= Int::MAX_WIDTH);
    Some(match opcode {
        // Casts between the typed pointers of older releases have become such.
        Opcode::BitCast if m.constant_type(operands[0]) == ty => operands[0],
        Opcode::PtrToInt if operands[0] == Value::NULL && ty.is_int() => m.zero(ty),
        Opcode::Trunc => m.int(int(0).filter(|wide| Some(wide.width()) > width)?.resize_unsigned(width?)),
        Opcode::Add => m.int(int(0)? + int(1)?),
        Opcode::Sub => m.int(int(0)? - int(1)?),
        Opcode::Xor => m.int(int(0)? ^ int(1)?),
        _ => return None,
    })
}
