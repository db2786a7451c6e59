//! Writing functions.

use std::fmt::Write;

use planish_codegen::{MachineBlock, MachineFunction, Operand, Register};
use planish_ir::{EntityRef, GlobalId, SecondaryMap};
use planish_pass::{PassError, PassResult};

use super::Printer;
use super::names::LABEL_STEM;
use crate::abi::{Local, Passed, Signature, is_kernel};
use crate::select::{CLASS_NAMES, CLASS_TYPES};
use crate::unsupported;

/// The attributes that bound a kernel's launch, each with its directive, the most numbers that it takes, and the first
/// processor that has it. Earlier ones ignore it.
const LAUNCH_BOUNDS: [(&str, &str, usize, u32); 6] = [
    ("nvvm.reqntid", ".reqntid", 3, 0),
    ("nvvm.maxntid", ".maxntid", 3, 0),
    ("nvvm.minctasm", ".minnctapersm", 1, 0),
    ("nvvm.maxnreg", ".maxnreg", 1, 0),
    ("nvvm.cluster_dim", ".reqnctapercluster", 3, 90),
    ("nvvm.maxclusterrank", ".maxclusterrank", 1, 90),
];

impl Printer<'_> {
    /// Writes the declaration of `id`, which is `function` or an alias of it, without the semicolon.
    pub(super) fn write_head(&self, id: GlobalId, function: GlobalId, out: &mut String) -> PassResult {
        let (global, signature) = (self.m.global(function), Signature::of(self.m, self.m.global(function))?);
        let declare = |passed: Passed, kind, number| {
            let mut name = String::new();
            self.names.write_local(id, kind, number, &mut name);
            passed.declaration(&name)
        };
        out.extend([self.linkage(id), if is_kernel(global) { ".entry " } else { ".func " }]);
        if let Some(result) = signature.result {
            let _ = write!(out, "({}) ", declare(result, Local::Result, 0));
        }
        out.extend([self.names.of(id), "("]);
        for (number, &parameter) in (0..).zip(&signature.parameters) {
            out.extend([if number == 0 { "\n\t" } else { ",\n\t" }, &declare(parameter, Local::Parameter, number)]);
        }
        *out += if signature.parameters.is_empty() { ")" } else { "\n)" };
        Ok(())
    }

    fn write_launch_bounds(&self, kernel: GlobalId, out: &mut String) -> PassResult {
        let stated = |key| self.m.string_attr(self.m.global(kernel).attributes(), key).map(|value| self.m.text(value));
        for (key, directive, most, sm) in LAUNCH_BOUNDS {
            let Some(text) = stated(key).filter(|_| self.target.sm() >= sm) else { continue };
            let numbers =
                text.split(',').map(|number| number.trim().parse::<u32>()).collect::<Result<Vec<_>, _>>().ok();
            let malformed = || PassError::new(format_args!("{key:?} must be at most {most} numbers, not {text:?}"));
            let numbers = numbers.filter(|numbers| numbers.len() <= most).ok_or_else(malformed)?;
            // PTX refuses a maximum beside an exact size, which says more.
            let is_needless = key == "nvvm.maxntid" && stated("nvvm.reqntid").is_some()
                || key == "nvvm.maxclusterrank" && stated("nvvm.cluster_dim").is_some_and(|it| !it.starts_with('0'));
            if key == "nvvm.cluster_dim" {
                *out += "\n.explicitcluster";
            }
            if !is_needless && !numbers.contains(&0) {
                let _ = write!(out, "\n{directive} {}", Vec::from_iter(numbers.iter().map(u32::to_string)).join(", "));
            }
        }
        Ok(())
    }

    pub(super) fn write_function(&self, function: &MachineFunction, out: &mut String) -> PassResult {
        out.push('\n');
        self.write_head(function.id, function.id, out)?;
        if is_kernel(self.m.global(function.id)) {
            self.write_launch_bounds(function.id, out)?;
        }
        *out += "\n{\n";
        self.declare_frame(function, out)?;
        let numbers = declare_registers(function, out);
        let write_register = |out: &mut String, register: Register| {
            let class = usize::from(function.registers[register].0);
            out.extend(["%", CLASS_NAMES[class], itoa::Buffer::new().format(numbers[register])]);
        };
        let write_operand = |out: &mut String, operand| match operand {
            Operand::Def(register) | Operand::Use(register) => write_register(out, register),
            _ => self.write_constant(function, operand, out),
        };

        let (mut is_target, mut position) = (SecondaryMap::<MachineBlock, bool>::new(), None);
        function.insts().flat_map(|inst| inst.blocks()).for_each(|block| is_target[block] = true);
        for &block in &function.layout {
            if is_target[block] {
                write_operand(out, Operand::Block(block));
                *out += ":\n";
            }
            for inst in &function.blocks[block] {
                if let Some(new) = inst.position.filter(|&new| position.replace(new) != Some(new)) {
                    let _ = writeln!(out, "\t.loc {} {} {}", self.file_numbers[&new.file], new.line, new.column);
                }
                out.push('\t');
                if let Some(guard) = inst.guard {
                    *out += if guard.expected { "@" } else { "@!" };
                    write_register(out, guard.register);
                    out.push(' ');
                }
                inst.render(out, write_operand);
                // Text that ends a line, as inline assembly does, has its own punctuation.
                if !out.ends_with('\n') {
                    *out += ";\n";
                }
            }
        }
        *out += "}\n";
        Ok(())
    }

    fn declare_frame(&self, function: &MachineFunction, out: &mut String) -> PassResult {
        let frame = &function.frame;
        if frame.objects.values().any(|object| object.offset.is_none()) {
            return Err(PassError::new("the frame has objects that 'frame-layout' has not placed"));
        }
        if i32::try_from(frame.size().max(frame.align().bytes())).is_err() {
            return Err(unsupported(format_args!(
                "a frame of {} bytes aligned to {}",
                frame.size(),
                frame.align().bytes()
            )));
        }
        if !frame.objects.is_empty() {
            let _ = write!(out, "\t.local .align {} .b8 ", frame.align().bytes());
            self.names.write_local(function.id, Local::Depot, 0, out);
            let _ = writeln!(out, "[{}];", frame.size().max(1));
        }
        Ok(())
    }

    /// Writes any operand but a register.
    fn write_constant(&self, function: &MachineFunction, operand: Operand, out: &mut String) {
        match operand {
            Operand::Int(value) => *out += itoa::Buffer::new().format(value),
            Operand::Float(bits) => out.extend([format!("0f{bits:08X}")]),
            Operand::Double(bits) => out.extend([format!("0d{bits:016X}")]),
            Operand::Global(id) => *out += self.names.of(id),
            Operand::Slot(slot) => *out += itoa::Buffer::new().format(function.frame.objects[slot].offset.unwrap_or(0)),
            Operand::Block(block) => {
                out.extend([LABEL_STEM, itoa::Buffer::new().format(block.index()), &self.names.local_suffix])
            }
            Operand::Private(kind, number) => {
                self.names.write_local(function.id, Local::ALL[usize::from(kind)], number, out)
            }
            Operand::Def(_) | Operand::Use(_) => unreachable!("registers are numbered by the caller"),
        }
    }
}

/// Numbers the registers of each class from 1, in the order of mention.
fn declare_registers(function: &MachineFunction, out: &mut String) -> SecondaryMap<Register, u32> {
    let (mut numbers, mut counts) = (SecondaryMap::with_capacity(function.registers.len()), [0; CLASS_NAMES.len()]);
    for register in function.used_registers() {
        let count = &mut counts[usize::from(function.registers[register].0)];
        *count += 1;
        numbers[register] = *count;
    }
    for (class, count) in counts.into_iter().enumerate().filter(|&(_, count)| count > 0) {
        let _ = writeln!(out, "\t.reg .{} %{}<{}>;", CLASS_TYPES[class], CLASS_NAMES[class], count + 1);
    }
    numbers
}
