//! Inline PTX.

use std::fmt::Write;

use planish_codegen::{Operand, Role};
use planish_ir::{InlineAsm, Inst, Type, Value};
use planish_pass::{PassError, PassResult};

use super::{Selector, Word, Words};
use crate::{layout, unsupported};

/// The size of the register that a constraint asks for.
fn register_size(constraint: &str) -> PassResult<u32> {
    match constraint {
        "b" => Ok(1),
        "c" | "h" => Ok(16),
        "r" | "f" => Ok(32),
        "l" | "N" | "d" => Ok(64),
        "q" => Ok(128),
        _ => Err(unsupported(format_args!("the constraint {constraint:?} of inline assembly"))),
    }
}

impl Selector<'_> {
    pub(super) fn inline_assembly(
        &mut self,
        inst: Inst,
        assembly: &InlineAsm,
        arguments: &[Value],
    ) -> PassResult<Words> {
        let (constraints, ty) = (self.m.text(assembly.constraints), self.body.ty(inst));
        let (mut outputs, mut operands, mut arguments) = (Words::new(), Vec::new(), arguments.iter());
        for constraint in constraints.split(',').filter(|it| !it.is_empty() && !it.starts_with('~')) {
            if let Some(letter) = constraint.strip_prefix('=') {
                let output = self.fresh(register_size(letter.trim_start_matches('&'))?);
                operands.push(output.def());
                outputs.push(output);
            } else {
                let argument = arguments.next().ok_or_else(|| PassError::new("inline assembly lacks an argument"))?;
                operands.push(self.assembly_input(constraint, *argument, &outputs)?);
            }
        }
        if constraints.split(',').any(|it| it.ends_with('q')) {
            self.require("a 128-bit operand of inline assembly", 70, 83)?;
        }
        let text = self.assembly_text(&self.m.text(assembly.text), &operands)?;
        let role = if assembly.side_effects || !self.body.effects(self.m, inst).is_removable() {
            Role::Effect
        } else {
            Role::Value
        };
        self.emit(role, text, &operands);

        let types =
            self.m.struct_body(ty).filter(|_| outputs.len() > 1).map_or(&[ty][..], |body| &body.fields).to_vec();
        let mut result = Words::new();
        for (output, ty) in outputs.into_iter().zip(types) {
            let words = self.halves(output);
            result.extend(self.repack(&words, layout::widths(self.m, ty)?));
        }
        Ok(result)
    }

    fn assembly_input(&mut self, constraint: &str, value: Value, outputs: &[Word]) -> PassResult<Operand> {
        if matches!(constraint, "n" | "i" | "s") {
            let (int, symbol) =
                (self.m.as_int(value), value.as_global().filter(|&id| self.m.global(id).variable().is_some()));
            let number = int.map(|int| if int.ty() == Type::I1 { int.unsigned() as i64 } else { int.signed() as i64 });
            let operand = number.map(Operand::Int).or(symbol.map(Operand::Global));
            return operand
                .ok_or_else(|| PassError::new(format_args!("the constraint {constraint:?} needs a constant")));
        }
        let tied = constraint.parse().ok().and_then(|index: usize| outputs.get(index).copied());
        let (size, words) =
            (tied.map_or_else(|| register_size(constraint), |output| Ok(output.width))?, self.words(value)?);
        let words = self.repack(&words, layout::limb_widths(size));
        let register = self.whole(&words);
        let Some(output) = tied else { return Ok(register) };
        if let Operand::Use(register) = register {
            self.copy(output, Word::in_register(register, size));
        }
        Ok(output.into())
    }

    /// Rewrites LLVM's template as one of the machine IR, which has only numbered holes.
    fn assembly_text(&mut self, mut rest: &str, operands: &[Operand]) -> PassResult<String> {
        let mut text = String::from("// begin inline asm\n\t");
        self.next_label += 1;
        while let Some((before, after)) = rest.split_once('$') {
            text += before;
            let (hole, after) = match after.strip_prefix('{').and_then(|inside| inside.split_once('}')) {
                Some(parts) => parts,
                None if after.starts_with(['$', '(', '|', ')']) => after.split_at(1),
                None => after.split_at(after.bytes().take_while(u8::is_ascii_digit).count()),
            };
            let (number, modifier) = hole.split_once(':').unwrap_or((hole, ""));
            let operand = number.parse().ok().and_then(|index: usize| Some((index, *operands.get(index)?)));
            let _ = match (hole, operand) {
                (_, Some((index, _))) if matches!(modifier, "" | "r" | "c") => write!(text, "${{{index}}}"),
                (_, Some((_, Operand::Int(value)))) if modifier == "n" => write!(text, "{}", value.wrapping_neg()),
                ("$", _) => write!(text, "$$"),
                ("(", _) => write!(text, "{{"),
                ("|", _) => write!(text, "|"),
                (")", _) => write!(text, "}}"),
                (":uid", _) => write!(text, "{}", self.next_label),
                (":comment", _) => write!(text, "//"),
                _ => return Err(PassError::new(format_args!("inline assembly has no operand {hole:?}"))),
            };
            rest = after;
        }
        Ok(text + rest + "\n\t// end inline asm\n")
    }
}
