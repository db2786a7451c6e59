//! `call`, `invoke` and `callbr`.

use planish_ir::{Body, Inst, Opcode, Position, TailKind, Type};

use super::instructions::CONTINUATION;
use super::printer::Printer;

impl Printer<'_> {
    pub fn call(&mut self, body: &Body, inst: Inst) {
        let (m, operation, operands) = (self.m, body.operation(inst), body.operands(inst));
        let site = m.call_site_data(operation.call_site());
        let (Some(signature), Some((&callee, rest))) = (m.signature(site.function_type), operands.split_first()) else {
            return self.text("<broken call>");
        };
        let attributes = m.attr_data(site.attributes);
        self.keyword(operation.tail().name());
        self.opcode_and_flags(operation);
        self.calling_convention(site.calling_conv);
        self.value_attributes(attributes.set(Position::Result));
        // The space before the type moves to after any address space.
        self.out.pop();
        self.code_address_space(body.type_of(m, callee).address_space().unwrap_or(0));
        self.space().ty(if signature.variadic { site.function_type } else { signature.result });
        self.space().value(callee);

        let (arguments, mut bundled) = rest.split_at(rest.len().saturating_sub(site.bundled_count()));
        self.byte(b'(');
        self.list(arguments.iter().enumerate(), |printer, (index, &argument)| {
            let ty = body.type_of(m, argument);
            printer.text_if(ty != Type::METADATA && signature.params.get(index) == Some(&Type::METADATA), "metadata ");
            printer.ty(ty);
            printer.space().value_attributes(attributes.set(Position::Param(index)));
            printer.value(argument);
        });
        self.close_parameters(
            arguments.len(),
            operation.tail() == TailKind::MustTail && self.is_in_variadic_function(),
        );
        self.group_reference(attributes.set(Position::Function));

        if !site.bundles.is_empty() {
            self.text(" [ ");
            self.list(&site.bundles, |printer, &(tag, count)| {
                printer.string(tag);
                printer.byte(b'(');
                printer.operands(body, bundled.split_off(..count as usize).unwrap_or_default());
                printer.byte(b')');
            });
            self.text(" ]");
        }
        if operation.opcode != Opcode::Call && body.is_live(inst) {
            self.call_successors(body, inst);
        }
    }

    fn is_in_variadic_function(&self) -> bool {
        let function = self.m.global(self.numbering.functions[self.position].id);
        self.m.signature(function.value_type).is_some_and(|signature| signature.variadic)
    }

    fn call_successors(&mut self, body: &Body, inst: Inst) {
        let Some((normal, others)) = body.successors(body.block_of(inst)).split_at_checked(1) else { return };
        self.text(CONTINUATION);
        self.text("to ");
        self.targets(normal);
        if body.opcode(inst) == Opcode::Invoke {
            self.text(" unwind ");
            self.targets(others);
        } else {
            self.space().target_list(others);
        }
    }
}
