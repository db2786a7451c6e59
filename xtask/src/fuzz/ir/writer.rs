//! Writes instructions.

use std::fmt::{Arguments, Write};

use planish_ir::Predicate;

use super::Generator;
use super::scope::Place;
use super::types::{Ty, Val, listed};

/// The text so far.
#[derive(Default)]
pub struct Text {
    /// Everything but the current function.
    pub module: String,
    pub allocas: String,
    pub body: String,
    /// The label of the current block.
    pub block: String,
    /// The instructions that the current function executes so far, at most.
    pub work: usize,
    pub names_made: usize,
}

impl Generator {
    pub(super) fn name(&mut self, stem: &str) -> String {
        self.text.names_made += 1;
        format!("{stem}{}", self.text.names_made)
    }

    pub(super) fn top_level(&mut self, text: Arguments<'_>) {
        writeln!(self.text.module, "{text}").expect("a string can be written");
    }

    pub(super) fn line(&mut self, text: Arguments<'_>) {
        self.text.work += self.scope.repeats;
        writeln!(self.text.body, "{text}").expect("a string can be written");
    }

    pub(super) fn emit(&mut self, ty: Ty, text: Arguments<'_>) -> Val {
        let name = self.name("%v");
        self.line(format_args!("{name} = {text}"));
        Val { ty, name }
    }

    pub(super) fn start_block(&mut self, label: &str) {
        self.text.body.extend([label, ":\n"]);
        self.text.block = label.to_owned();
    }

    pub(super) fn jump(&mut self, label: &str) {
        self.line(format_args!("br label %{label}"));
    }

    /// Jumps to a new block, and starts it.
    pub(super) fn fall_into(&mut self, label: &str) {
        self.jump(label);
        self.start_block(label);
    }

    pub(super) fn branch(&mut self, condition: &Val, if_true: &str, if_false: &str) {
        self.line(format_args!("br {condition}, label %{if_true}, label %{if_false}"));
    }

    /// A binary instruction, with some of the flags that it may have.
    pub(super) fn binary(&mut self, opcode: &str, a: &Val, b: &Val) -> Val {
        let flags = self.flags(match opcode {
            "add" | "sub" | "mul" | "shl" => &["nuw", "nsw"],
            "udiv" | "sdiv" | "lshr" | "ashr" => &["exact"],
            "or" => &["disjoint"],
            _ if a.ty.is_float() => &["nnan", "ninf"],
            _ => &[],
        });
        self.emit(a.ty, format_args!("{opcode} {flags}{a}, {}", b.name))
    }

    pub(super) fn with_number(&mut self, opcode: &str, a: &Val, number: usize) -> Val {
        self.binary(opcode, a, &a.ty.number(number as i128))
    }

    pub(super) fn compare(&mut self, predicate: Predicate, a: &Val, b: &Val) -> Val {
        let (opcode, flag) = if predicate.is_float() { ("fcmp", "nnan") } else { ("icmp", "samesign") };
        let flags = if self.rng.u32(..4) == 0 && a.ty != Ty::POINTER { self.flags(&[flag]) } else { String::new() };
        self.emit(a.ty.as_int(1), format_args!("{opcode} {flags}{} {a}, {}", predicate.name(), b.name))
    }

    pub(super) fn select(&mut self, condition: &Val, a: &Val, b: &Val) -> Val {
        self.emit(a.ty, format_args!("select {condition}, {a}, {b}"))
    }

    pub(super) fn cast(&mut self, opcode: &str, value: &Val, ty: Ty) -> Val {
        let flags = self.flags(match opcode {
            "trunc" => &["nuw", "nsw"],
            "zext" | "uitofp" => &["nneg"],
            _ => &[],
        });
        self.emit(ty, format_args!("{opcode} {flags}{value} to {ty}"))
    }

    /// An integer at another width.
    pub(super) fn resize(&mut self, value: &Val, bits: u32, is_signed: bool) -> Val {
        if bits == value.ty.bits {
            return value.clone();
        }
        let extension = if is_signed { "sext" } else { "zext" };
        self.cast(if bits < value.ty.bits { "trunc" } else { extension }, value, value.ty.as_int(bits))
    }

    /// An intrinsic whose name and result depend on the type of its first argument.
    pub(super) fn intrinsic(&mut self, name: &str, arguments: &[&Val]) -> Val {
        let ty = arguments[0].ty;
        let result = if name.starts_with("vector.reduce") { ty.element() } else { ty };
        self.emit(result, format_args!("call {result} @llvm.{name}.{}({})", ty.mangled(), listed(arguments)))
    }

    /// An instruction or an intrinsic with two operands, by its name.
    pub(super) fn combine(&mut self, name: &str, a: &Val, b: &Val) -> Val {
        let is_intrinsic = ["min", "max", ".sat"].iter().any(|part| name.contains(part));
        if is_intrinsic { self.intrinsic(name, &[a, b]) } else { self.binary(name, a, b) }
    }

    pub(super) fn offset(&mut self, element: Ty, pointer: &Val, index: &Val) -> Val {
        let flags = self.flags(&["inbounds", "nuw"]);
        match self.rng.u32(..6) {
            0 => {
                self.emit(Ty::POINTER, format_args!("getelementptr {flags}[0 x {element}], {pointer}, i32 0, {index}"))
            }
            _ => self.emit(Ty::POINTER, format_args!("getelementptr {flags}{element}, {pointer}, {index}")),
        }
    }

    pub(super) fn alloca(&mut self, ty: Arguments<'_>, align: usize) -> Val {
        let name = self.name("%local");
        writeln!(self.text.allocas, "{name} = alloca {ty}, align {align}").expect("a string can be written");
        Val::pointer(name)
    }

    /// A new local, which is not put in scope.
    pub(super) fn local(&mut self, first: &Val) -> Place {
        let place = Place::new(first.ty, self.alloca(format_args!("{}", first.ty), first.ty.bytes()));
        self.store(first, &place);
        place
    }

    pub(super) fn load(&mut self, Place { ty, pointer, align, is_volatile }: &Place) -> Val {
        let marker = if *is_volatile { "volatile " } else { "" };
        self.emit(*ty, format_args!("load {marker}{ty}, {pointer}, align {align}"))
    }

    pub(super) fn store(&mut self, value: &Val, Place { pointer, align, is_volatile, .. }: &Place) {
        let marker = if *is_volatile { "volatile " } else { "" };
        self.line(format_args!("store {marker}{value}, {pointer}, align {align}"));
    }

    /// Prints a value, but not which NaN it is.
    pub(super) fn see(&mut self, value: &Val) {
        let ty = value.ty;
        if ty.is_vector() {
            for lane in 0..ty.lanes {
                let lane = self.emit(ty.element(), format_args!("extractelement {value}, i32 {lane}"));
                self.see(&lane);
            }
        } else if ty.is_float() {
            let (is_nan, bits) =
                (self.compare(Predicate::FUno, value, value), self.cast("bitcast", value, ty.as_int(ty.bits)));
            let bits = self.select(&is_nan, &bits.ty.number(-1), &bits);
            self.see(&bits);
        } else {
            if ty.bits > 64 {
                let high = self.with_number("lshr", value, 64);
                let high = self.resize(&high, 64, false);
                self.see(&high);
            }
            let word = self.resize(value, 64, false);
            self.line(format_args!("call void @see({word})"));
        }
    }
}
