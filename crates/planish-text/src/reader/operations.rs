//! The operations that depend on their operands alone. Instructions and constant expressions spell them alike.
//!
//! The types of operands are checked here only as far as the result's type depends on them. The rest is the verifier's.

use planish_ir::{Flags, Opcode, Operation, Predicate, Type, TypeKind, Value};

use super::parser::Parser;
use crate::error::{Parsed, fail, require};
use crate::spelling;

impl Parser<'_, '_> {
    /// The flags that are next, of those that `opcode` may have.
    #[inline]
    pub fn flags(&mut self, opcode: Opcode) -> Flags {
        let (allowed, mut flags) = (opcode.allowed_flags(), Flags::empty());
        if allowed.is_empty() || self.lexer.at_numbered(b'i') {
            return flags;
        }
        while let Some(flag) = self.lexer.keyword(|word| spelling::flag(word).filter(|&flag| allowed.contains(flag))) {
            flags |= flag;
        }
        flags
    }

    /// The predicate, if `opcode` takes one.
    #[inline]
    pub fn predicate(&mut self, opcode: Opcode) -> Parsed<Option<Predicate>> {
        let (choices, expected) = match opcode {
            Opcode::ICmp => (Predicate::INT, "an integer predicate, such as 'eq'"),
            Opcode::FCmp => (Predicate::FLOAT, "a floating-point predicate, such as 'oeq'"),
            _ => return Ok(None),
        };
        let lookup = |word: &[u8]| choices.iter().copied().find(|choice| choice.name().as_bytes() == word);
        self.lexer.expect_keyword(expected, lookup).map(Some)
    }

    /// Reads the operands of a pure operation onto the stack.
    pub fn pure_operation(&mut self, opcode: Opcode, predicate: Option<Predicate>) -> Parsed<Operation> {
        if opcode == Opcode::GetElementPtr {
            return self.element_pointer();
        }
        let start = self.lexer.offset();
        let first = self.operand()?;
        if let Some(predicate) = predicate {
            self.second_operand(first)?;
            return Ok(Operation::compare(predicate, self.m.with_scalar_type(first, Type::I1)));
        }
        let ty = match opcode {
            _ if opcode.is_binary() => self.second_operand(first).map(|()| first)?,
            _ if opcode.is_cast() => {
                self.lexer.expect_word("to")?;
                self.ty()?
            }
            Opcode::Select => {
                let ty = self.next_operand()?;
                self.next_operand_typed_as(ty).map(|()| ty)?
            }
            Opcode::ExtractElement | Opcode::InsertElement | Opcode::ShuffleVector => {
                require!(first.is_vector(), start, "'{}' needs a vector, not '{}'", opcode.name(), self.show(first));
                self.vector_operands(opcode, first)?
            }
            Opcode::ExtractValue => self.field_indices(first)?,
            Opcode::InsertValue => {
                self.lexer.expect(b',')?;
                let element_start = self.lexer.offset();
                let (element, field) = (self.operand()?, self.field_indices(first)?);
                self.check_type(element, field, element_start).map(|()| first)?
            }
            _ => first,
        };
        Ok(Operation::new(opcode, ty))
    }

    /// The second of two operands of one type. Only a constant expression repeats the type.
    #[inline]
    fn second_operand(&mut self, ty: Type) -> Parsed<()> {
        if self.depth > 0 {
            return self.next_operand_typed_as(ty);
        }
        self.lexer.expect(b',')?;
        self.operand_of(ty)
    }

    pub fn next_operand_typed_as(&mut self, ty: Type) -> Parsed<()> {
        self.lexer.expect(b',')?;
        let value = self.value_typed_as(ty)?;
        self.operands.push(value);
        Ok(())
    }

    fn vector_operands(&mut self, opcode: Opcode, vector: Type) -> Parsed<Type> {
        let element = self.m.scalar_type(vector);
        if opcode != Opcode::ExtractElement {
            self.next_operand_typed_as(if opcode == Opcode::InsertElement { element } else { vector })?;
        }
        self.lexer.expect(b',')?;
        let start = self.lexer.offset();
        let selector = self.operand()?;
        if opcode == Opcode::ShuffleVector {
            let is_mask = selector.kind() == vector.kind() && self.m.scalar_type(selector) == Type::I32;
            require!(is_mask, start, "'{}' is no mask for '{}'", self.show(selector), self.show(vector));
            return Ok(self.m.with_scalar_type(selector, element));
        }
        require!(selector.is_int(), start, "the index of an element must be an integer");
        Ok(if opcode == Opcode::InsertElement { vector } else { element })
    }

    /// Reads the indices of `extractvalue` or `insertvalue`, and gives the type that they select.
    fn field_indices(&mut self, mut ty: Type) -> Parsed<Type> {
        self.lexer.expect(b',')?;
        loop {
            let start = self.lexer.offset();
            let index = self.lexer.unsigned32()?;
            let Some(field) = self.m.extracted_type(ty, [index]) else {
                fail!(start, "'{}' has no element number {index}", self.show(ty))
            };
            self.operands.push(self.m.field_index(index));
            ty = field;
            if !self.lexer.eat_operand_comma() {
                return Ok(ty);
            }
        }
    }

    fn element_pointer(&mut self) -> Parsed<Operation> {
        let source_start = self.lexer.offset();
        let source = self.ty()?;
        self.lexer.expect(b',')?;
        let start = self.lexer.offset();
        let mut result = self.operand()?;
        require!(self.m.scalar_type(result).is_pointer(), start, "the base of 'getelementptr' must be a pointer");
        let mut indexed = None;
        while self.lexer.eat_operand_comma() {
            // Releases before 19 marked one index as `inrange`. Dropping that promise is always correct.
            if self.depth > 0 {
                self.lexer.eat_word("inrange");
            }
            let start = self.lexer.offset();
            let (ty, index) = self.typed_value()?;
            self.operands.push(index);
            if !ty.is_int() {
                result = self.with_lanes_of_index(result, ty, start)?;
            }
            indexed = Some(indexed.map_or(Ok(source), |outer| self.indexed_type(outer, index, start))?);
        }
        let is_sized = indexed.is_none() || source.is_int() || self.m.is_sized(source);
        require!(is_sized, source_start, "'getelementptr' cannot index '{}', which has no size", self.show(source));
        Ok(Operation::gep(source, result))
    }

    /// The type of a `getelementptr` that was `pointer` so far, after an index whose type is no scalar integer.
    fn with_lanes_of_index(&self, pointer: Type, index: Type, start: usize) -> Parsed<Type> {
        require!(self.m.scalar_type(index).is_int(), start, "an index of 'getelementptr' must be an integer");
        let pointers = self.m.with_scalar_type(index, self.m.scalar_type(pointer));
        require!(!pointer.is_vector() || pointer == pointers, start, "this index has a different number of lanes");
        Ok(pointers)
    }

    fn indexed_type(&self, outer: Type, index: Value, start: usize) -> Parsed<Type> {
        let field = || {
            let is_fixed = || self.m.constant_type(index).kind() != TypeKind::ScalableVector;
            self.m.as_splat_int(index).filter(|int| int.width() == 32 && is_fixed())?.to_u64()
        };
        let inner = if outer.is_struct() { field() } else { Some(0) }.and_then(|at| self.m.element_type(outer, at));
        let Some(inner) = inner else { fail!(start, "this index selects no element of '{}'", self.show(outer)) };
        Ok(inner)
    }
}
