//! Machine code as text.

use std::fmt::Write;

use planish_ir::Module;

use super::{MachineFunction, MachineInst, Operand, Register};

impl MachineInst {
    /// Writes the text with `write_operand` filling its holes. An offset of zero, as in `$1+$2`, is left out.
    /// A dollar sign that names no operand stays as it is.
    pub fn render(&self, out: &mut String, mut write_operand: impl FnMut(&mut String, Operand)) {
        let mut rest = self.text.as_str();
        if !rest.contains(' ') {
            out.push_str(rest);
            for (index, &operand) in self.operands.iter().enumerate() {
                out.push_str(if index == 0 { " " } else { ", " });
                write_operand(out, operand);
            }
            return;
        }
        while let Some((before, after)) = rest.split_once('$') {
            out.push_str(before);
            rest = match self.hole(after) {
                Some((Operand::Int(0), after)) if before == "+" && after.starts_with(']') => {
                    out.pop();
                    after
                }
                Some((operand, after)) => {
                    write_operand(out, operand);
                    after
                }
                None => {
                    out.push('$');
                    after.strip_prefix('$').unwrap_or(after)
                }
            };
        }
        out.push_str(rest);
    }

    /// The operand that `text`, which follows a dollar sign, starts by naming, and what is left of it.
    fn hole<'t>(&self, text: &'t str) -> Option<(Operand, &'t str)> {
        let (number, rest) = match text.strip_prefix('{') {
            Some(inside) => inside.split_once('}')?,
            None => text.split_at(text.bytes().take_while(u8::is_ascii_digit).count()),
        };
        Some((*self.operands.get(number.parse::<usize>().ok()?)?, rest))
    }
}

impl MachineFunction {
    /// The function as the printing flags show it.
    pub(crate) fn describe(&self, m: &Module, classes: &[&str]) -> String {
        let name = |it: Register| format!("%{}{}", classes[usize::from(self.registers[it].0)], it.as_u32());
        let write_operand = |out: &mut String, operand| {
            *out += &match operand {
                Operand::Def(register) | Operand::Use(register) => name(register),
                Operand::Int(value) => value.to_string(),
                Operand::Float(bits) => format!("{:?}", f32::from_bits(bits)),
                Operand::Double(bits) => format!("{:?}", f64::from_bits(bits)),
                Operand::Global(id) => format!("@{}", m.name_of(id).escape_debug()),
                Operand::Slot(slot) => slot.to_string(),
                Operand::Block(block) => block.to_string(),
                Operand::Private(kind, number) => format!("private{kind}.{number}"),
            }
        };
        let mut out = format!("machine @{} {{\n", m.name_of(self.id).escape_debug());
        for (slot, object) in &self.frame.objects {
            let place = object.offset.map_or(String::new(), |offset| format!(", at {offset}"));
            let _ = writeln!(out, "  {slot}: {} bytes, align {}{place}", object.size, object.align.bytes());
        }
        for &block in &self.layout {
            let _ = writeln!(out, "{block}:");
            for inst in &self.blocks[block] {
                out += "  ";
                if let Some(guard) = inst.guard {
                    let _ = write!(out, "{} {}: ", if guard.expected { "if" } else { "unless" }, name(guard.register));
                }
                inst.render(&mut out, write_operand);
                out.push('\n');
            }
        }
        out + "}\n"
    }
}
