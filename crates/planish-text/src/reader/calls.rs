//! `call`, `invoke` and `callbr`.

use planish_ir::{
    AttrSet, Block, CallSite, Constant, InlineAsm, Md, Opcode, Operation, Places, Symbol, TailKind, Type, TypeKind,
    Value,
};
use smallvec::SmallVec;

use super::lexer::Name;
use super::parser::{Parser, UndeclaredCall};
use crate::error::{Parsed, fail, require};

/// What is called. The last two kinds can be settled only once the arguments have given the signature.
enum Callee {
    Known(Value),
    Assembly(InlineAsm),
    UndeclaredIntrinsic(Symbol),
}

#[derive(Default)]
struct Arguments {
    types: SmallVec<[Type; 8]>,
    attributes: SmallVec<[AttrSet; 8]>,
    /// The values of a `!DIArgList`, which only the debug intrinsics of older releases take.
    list: Option<SmallVec<[Value; 2]>>,
}

impl Parser<'_, '_> {
    /// Reads a call from its calling convention on. Any successors are added to `block`.
    pub fn call(&mut self, opcode: Opcode, tail: TailKind, block: Block) -> Parsed<Operation> {
        let calling_conv = self.calling_convention()?;
        let result_attributes = self.value_attributes(Places::RESULT)?;
        let address_space = self.address_space()?.unwrap_or(self.m.data_layout().program_address_space);
        let type_start = self.lexer.offset();
        let written_type = self.result_type()?;
        let callee_start = self.lexer.offset();
        let callee = self.callee(Type::pointer(address_space))?;
        self.operands.push(Value::NULL);
        let arguments = self.arguments(written_type, tail)?;

        let function_type = self.signature_of_call(written_type, &callee, &arguments.types, type_start)?;
        self.operands[0] = self.settle_callee(callee, function_type, callee_start);
        let attributes = self.m.attr_list(self.function_attributes()?, result_attributes, &arguments.attributes);
        let bundles = match arguments.list {
            // The upgrade to debug records looks for the list in a bundle.
            Some(list) => {
                self.operands.extend_from_slice(&list);
                Box::from([(Symbol::EMPTY, list.len() as u32)])
            }
            None if self.lexer.peek() == b'[' => self.bundles()?,
            None => Box::default(),
        };
        if opcode != Opcode::Call {
            self.call_successors(opcode, block)?;
        }
        let site = self.m.call_site(CallSite { function_type, attributes, calling_conv, bundles });
        let result = self.m.signature(written_type).map_or(written_type, |signature| signature.result);
        Ok(Operation::call(opcode, result, site).with_tail(tail))
    }

    fn callee(&mut self, pointer: Type) -> Parsed<Callee> {
        let start = self.lexer.offset();
        if self.lexer.peek() == b'@' {
            let name = self.lexer.name()?;
            let stated = self.find_global(&name).filter(|global| (global.as_u32() as usize) < self.scope.stated_count);
            match (stated, name) {
                (Some(global), _) => return self.address_of(global, pointer, start).map(Callee::Known),
                (None, Name::Text(name)) if name.starts_with(b"llvm.") => {
                    return Ok(Callee::UndeclaredIntrinsic(self.m.symbol(name)));
                }
                _ => self.lexer.seek(start),
            }
        }
        if self.lexer.eat_word("asm") {
            self.assembly().map(Callee::Assembly)
        } else {
            self.value(pointer).map(Callee::Known)
        }
    }

    fn assembly(&mut self) -> Parsed<InlineAsm> {
        let [side_effects, align_stack, intel_dialect, may_unwind] =
            ["sideeffect", "alignstack", "inteldialect", "unwind"].map(|word| self.lexer.eat_word(word));
        let text = self.symbol()?;
        self.lexer.expect(b',')?;
        let constraints = self.symbol()?;
        let function_type = Type::VOID;
        Ok(InlineAsm { function_type, text, constraints, side_effects, align_stack, intel_dialect, may_unwind })
    }

    fn settle_callee(&mut self, callee: Callee, signature: Type, offset: usize) -> Value {
        match callee {
            Callee::Known(value) => value,
            Callee::Assembly(asm) => {
                self.m.constant(Type::PTR, Constant::InlineAsm(Box::new(InlineAsm { function_type: signature, ..asm })))
            }
            Callee::UndeclaredIntrinsic(name) => match self.scope.implied_intrinsics.get(&(name, signature)) {
                Some(&declaration) => declaration.into(),
                None => {
                    self.undeclared_calls.push(UndeclaredCall { name, signature, offset });
                    Value::NULL
                }
            },
        }
    }

    fn arguments(&mut self, written_type: Type, tail: TailKind) -> Parsed<Arguments> {
        let (start, mut arguments) = (self.lexer.offset(), Arguments::default());
        let stated = self.m.signature(written_type);
        let forwards = self.parameter_list(|parser| {
            let start = parser.lexer.offset();
            let ty = parser.ty()?;
            match stated.map(|signature| (signature.params.get(arguments.types.len()), signature.variadic)) {
                Some((Some(&parameter), _)) => parser.check_type(ty, parameter, start)?,
                Some((None, false)) => fail!(start, "the call has more arguments than its type has parameters"),
                _ => {}
            }
            arguments.types.push(ty);
            let has_attributes = ty != Type::METADATA;
            arguments.attributes.push(if has_attributes {
                parser.value_attributes(Places::PARAM)?
            } else {
                AttrSet::EMPTY
            });
            if ty == Type::METADATA && parser.at_argument_list() {
                arguments.list = Some(parser.argument_list()?);
                parser.operands.push(parser.m.metadata_argument(Md::NULL));
                return Ok(());
            }
            parser.argument(ty)
        })?;
        let is_complete = stated.is_none_or(|signature| arguments.types.len() >= signature.params.len());
        require!(is_complete, start, "the call has fewer arguments than its type has parameters");
        let must_forward = tail == TailKind::MustTail && self.locals.is_variadic;
        require!(forwards == must_forward, start, "exactly the 'musttail' calls of a variadic function end in '...'");
        Ok(arguments)
    }

    /// Reads a value of type `ty`, which may be `metadata`, onto the stack of operands.
    #[inline]
    pub fn argument(&mut self, ty: Type) -> Parsed<()> {
        if ty != Type::METADATA {
            return self.operand_of(ty);
        }
        let mut value = self.metadata_argument()?;
        if value.is_constant() && self.m.constant_type(value) != Type::METADATA {
            value = self.m.metadata_argument(self.m.md_value(value));
        }
        self.operands.push(value);
        Ok(())
    }

    /// The type that a call states is a whole signature, or just the result.
    fn signature_of_call(&self, written: Type, callee: &Callee, arguments: &[Type], start: usize) -> Parsed<Type> {
        if written.kind() == TypeKind::Function {
            return Ok(written);
        }
        if let Callee::Known(value) = callee
            && let Some(declared) = value.as_global().map(|global| self.m.global(global).value_type)
            && let Some(signature) = self.m.signature(declared)
            && (signature.result, &*signature.params, signature.variadic) == (written, arguments, false)
        {
            return Ok(declared);
        }
        self.check_result_type(written, start)?;
        Ok(self.m.function_type(written, arguments, false))
    }

    fn bundles(&mut self) -> Parsed<Box<[(Symbol, u32)]>> {
        let (start, mut bundles) = (self.lexer.offset(), Vec::new());
        self.lexer.expect(b'[')?;
        self.list(b']', |parser| {
            let (tag, base) = (parser.symbol()?, parser.operands.len());
            parser.lexer.expect(b'(')?;
            parser.list(b')', |parser| parser.ty().and_then(|ty| parser.argument(ty)))?;
            bundles.push((tag, (parser.operands.len() - base) as u32));
            Ok(())
        })?;
        require!(!bundles.is_empty(), start, "a list of operand bundles cannot be empty");
        Ok(bundles.into())
    }

    fn call_successors(&mut self, opcode: Opcode, block: Block) -> Parsed<()> {
        self.lexer.expect_word("to")?;
        self.successor(block)?;
        if opcode == Opcode::CallBr {
            return self.successor_list(block);
        }
        self.lexer.expect_word("unwind")?;
        self.successor(block)
    }
}
