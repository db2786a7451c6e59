//! Calls and returns.

use planish_codegen::{Operand, Role};
use planish_ir::{Align, Attr, AttrKind, Call, GlobalId, GlobalKind, Inst, Position, Type, Value};
use planish_pass::PassResult;

use super::address::Place;
use super::memory::Transfer;
use super::{Fill, Operands, Selector, Words, holes};
use crate::abi::{Local, Passed, Signature, is_kernel};
use crate::space::Space;
use crate::unsupported;

/// What is put in one parameter.
enum Argument {
    Value(Type, Words),
    Memory(Transfer),
}

impl Selector<'_> {
    pub(super) fn call(&mut self, inst: Inst) -> PassResult<Words> {
        let call = self.body.call(self.m, inst).expect("it is a call");
        if let Some(assembly) = call.inline_asm() {
            return self.inline_assembly(inst, assembly, call.arguments());
        }
        if let Some(id) = call.callee().as_global().filter(|&id| self.m.global(id).has_reserved_name()) {
            return self.intrinsic(inst, id, call);
        }
        let callee = self.direct_callee(call)?;
        let signature = match callee {
            Some(id) => Signature::of(self.m, self.m.global(id))?,
            None => Signature::new(self.m, call.site.function_type, call.site.attributes, false)?,
        };
        let arguments = self.arguments(call, &signature)?;
        let address = match callee {
            Some(id) => Operand::Global(id),
            None => self.word(call.callee()).map(|word| self.in_register(word).into())?,
        };

        self.emit(Role::Effect, "{ // call\n", &[]);
        for (index, (argument, &passed)) in arguments.iter().zip(&signature.parameters).enumerate() {
            let symbol = Local::Argument.operand(index);
            self.emit(Role::Effect, passed.declaration("$0"), &[symbol]);
            self.pass(argument, passed, symbol)?;
        }
        let returned = Local::Returned.operand(0);
        if let Some(result) = signature.result {
            self.emit(Role::Effect, result.declaration("$0"), &[returned]);
        }
        self.transfer_control(address, &signature);
        let place = Place::of_symbol(Space::Parameter, returned);
        let result =
            self.read(&Transfer::load(place, signature.result.map_or(Align::ONE, |it| it.align)), self.body.ty(inst))?;
        self.emit(Role::Effect, "} // call\n", &[]);
        Ok(result)
    }

    /// The function that is called by name, which takes a signature that matches its own.
    fn direct_callee(&self, call: Call<'_>) -> PassResult<Option<GlobalId>> {
        let named = call.callee().as_global().and_then(|id| match self.m.global(id).kind {
            GlobalKind::Alias(target) => target.as_global(),
            _ => Some(id),
        });
        let Some((id, callee)) = named.map(|id| (id, self.m.global(id))) else { return Ok(None) };
        if is_kernel(callee) {
            return Err(unsupported(format_args!("calling the kernel @{}", self.m.name_of(id))));
        }
        let by_value = |list, index| self.m.find_attr(list, Position::Param(index), AttrKind::ByVal);
        let agrees =
            |index| by_value(call.site.attributes, index).is_none() || by_value(callee.attributes(), index).is_some();
        let fixed = self.m.signature(callee.value_type).map_or(0, |parts| parts.params.len());
        Ok(Some(id).filter(|_| {
            callee.function().is_some() && callee.value_type == call.site.function_type && (0..fixed).all(agrees)
        }))
    }

    fn arguments(&mut self, call: Call<'_>, signature: &Signature) -> PassResult<Vec<Argument>> {
        let parts = self.m.signature(call.site.function_type).expect("a call has a function type");
        let by_value = |index| call.attr(Position::Param(index), AttrKind::ByVal).and_then(Attr::as_type);
        let (fixed, further) = call.arguments().split_at(parts.params.len());
        let mut arguments = Vec::new();
        for (index, (&value, &passed)) in fixed.iter().zip(&signature.parameters).enumerate() {
            let stated =
                call.attr(Position::Param(index), AttrKind::Alignment).and_then(Attr::as_int).and_then(Align::new);
            arguments.push(match by_value(index) {
                Some(ty) => {
                    Argument::Memory(Transfer::load(self.place(value)?, stated.unwrap_or(self.m.abi_align(ty))))
                }
                None => self.promoted(value, passed, call.param_has(index, AttrKind::SExt))?,
            });
        }
        if parts.variadic {
            let further = Vec::from_iter((fixed.len()..).zip(further).map(|(index, &value)| (value, by_value(index))));
            arguments.push(Argument::Value(Type::PTR, self.pack_variadic_arguments(&further)?.into()));
        }
        Ok(arguments)
    }

    /// A value as its parameter holds it.
    fn promoted(&mut self, value: Value, passed: Passed, signed: bool) -> PassResult<Argument> {
        let (words, width) = (self.words(value)?, 8 * passed.size as u32);
        Ok(match passed.is_scalar() {
            true => Argument::Value(Type::int(width), Words::from(self.resize(words[0], width, Fill::of(signed)))),
            false => Argument::Value(self.type_of(value), words),
        })
    }

    fn pass(&mut self, argument: &Argument, passed: Passed, symbol: Operand) -> PassResult {
        let store = Transfer::store(Place::of_symbol(Space::Parameter, symbol), passed.align);
        match argument {
            Argument::Value(ty, words) => self.write(&store, *ty, words),
            Argument::Memory(load) => self.copy_bytes(load, &store, passed.size),
        }
    }

    /// The `call` itself, with the prototype that an indirect one needs.
    fn transfer_control(&mut self, callee: Operand, signature: &Signature) {
        let prototype = Local::Prototype.operand(self.next_label);
        let mut operands = Operands::from_slice(&[Local::Returned.operand(0), callee, prototype]);
        let first = operands.len();
        operands.extend((0..signature.parameters.len()).map(|index| Local::Argument.operand(index)));
        let (result, arguments) = (signature.result.map_or("", |_| "($0), "), holes(first..operands.len()));
        if let Operand::Global(_) = callee {
            self.emit(Role::Effect, format!("call.uni {result}$1, ({arguments})"), &operands);
            return;
        }
        self.next_label += 1;
        let returns = signature.result.map_or(String::new(), |result| result.declaration("_"));
        let takes = Vec::from_iter(signature.parameters.iter().map(|parameter| parameter.declaration("_"))).join(", ");
        self.emit(Role::Effect, format!("$0 : .callprototype ({returns}) _ ({takes})"), &[prototype]);
        self.emit(Role::Effect, format!("call {result}$1, ({arguments}), $2"), &operands);
    }

    pub(super) fn return_value(&mut self, value: Option<Value>) -> PassResult {
        if let Some((value, passed)) = value.filter(|value| !value.is_undef_or_poison()).zip(self.signature.result) {
            let result = self.promoted(value, passed, self.view.kinds(Position::Result).has(AttrKind::SExt))?;
            self.pass(&result, passed, Local::Result.operand(0))?;
        }
        self.emit(Role::Effect, "ret", &[]);
        Ok(())
    }
}
