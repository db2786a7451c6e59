//! Constants, and values in general.

use num_bigint::{BigInt, BigUint};
use planish_ir::{Body, Constant, ConstantExpr, GlobalId, InlineAsm, Label, Type, Value};

use super::printer::Printer;
use crate::escape::push_string;
use crate::float::push_float;

impl Printer<'_> {
    /// A value without its type.
    #[inline]
    pub fn value(&mut self, value: Value) {
        match value.as_inst() {
            Some(inst) => self.locals.push_inst(&mut self.out, inst),
            None => self.constant(value),
        }
    }

    /// A value with its type. Only a constant can do without `body`.
    #[inline]
    pub fn typed(&mut self, body: Option<&Body>, value: Value) {
        self.ty(body.zip(value.as_inst()).map_or_else(|| self.m.constant_type(value), |(body, inst)| body.ty(inst)));
        self.space().value(value);
    }

    pub fn typed_constant(&mut self, value: Value) {
        self.typed(None, value);
    }

    pub fn global_name(&mut self, global: GlobalId) {
        let name = self.m.global(global).name();
        match name.is_empty().then(|| self.numbering.unnamed_globals.get(&global)).flatten() {
            Some(&number) => self.sigil_number(b'@', number),
            None => self.name(b'@', name),
        }
    }

    fn constant(&mut self, value: Value) {
        if let Some((width, int)) = value.as_small_int() {
            if width == 1 {
                return self.truth(int != 0);
            }
            self.text_if(int < 0, "-");
            self.unsigned(int.unsigned_abs());
        } else if let Some(global) = value.as_global() {
            self.global_name(global);
        } else if let Some(constant) = self.m.constant_data(value) {
            self.interned_constant(value, self.m.constant_type(value), constant);
        }
    }

    pub fn truth(&mut self, truth: bool) {
        if truth { self.text("true") } else { self.text("false") }
    }

    fn interned_constant(&mut self, value: Value, ty: Type, constant: &Constant) {
        match constant {
            Constant::Undef => self.text("undef"),
            Constant::Poison => self.text("poison"),
            Constant::Zero if ty.is_pointer() => self.text("null"),
            Constant::Zero if ty == Type::TOKEN => self.text("none"),
            Constant::Zero => self.text("zeroinitializer"),
            Constant::Int(_) | Constant::WideInt(_) => self.integer(value, true),
            Constant::Float(bits) => push_float(&mut self.out, ty, *bits),
            Constant::Splat(element) => {
                self.text("splat (");
                self.typed_constant(*element);
                self.byte(b')');
            }
            Constant::Bytes(bytes) => {
                self.byte(b'c');
                push_string(&mut self.out, bytes);
            }
            Constant::Aggregate(elements) => self.aggregate(ty, elements),
            Constant::Expr(expression) => self.expression(expression),
            Constant::BlockAddress(function, label) => self.block_address(ty, *function, *label),
            Constant::DsoLocalEquivalent(function) => {
                self.text("dso_local_equivalent ");
                self.global_name(*function);
            }
            Constant::NoCfi(function) => {
                self.text("no_cfi ");
                self.global_name(*function);
            }
            Constant::PtrAuth(parts) => {
                let stated = parts.iter().rposition(|part| !part.is_zero()).map_or(0, |last| last + 1).max(2);
                self.text("ptrauth (");
                self.list(parts[..stated].iter().copied(), Self::typed_constant);
                self.byte(b')');
            }
            Constant::InlineAsm(asm) => self.assembly(asm),
            Constant::Metadata(md) if self.m.as_md_value(*md).is_none() && (md.is_null() || md.is_value()) => {
                self.text("!{}");
            }
            Constant::Metadata(md) => self.metadata(*md),
        }
    }

    /// An integer constant of any width, in decimal.
    pub fn integer(&mut self, value: Value, is_signed: bool) {
        if let Some(int) = self.m.as_int(value) {
            return if is_signed { self.number(int.signed()) } else { self.number(int.unsigned()) };
        }
        let Some(Constant::WideInt(words)) = self.m.constant_data(value) else { return };
        let width = self.m.constant_type(value).int_width().unwrap_or_default();
        let bits = BigUint::from_bytes_le(&words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>());
        let is_negative = is_signed && bits.bits() == u64::from(width);
        let wrap = if is_negative { BigInt::from(1) << width } else { BigInt::ZERO };
        self.text((BigInt::from(bits) - wrap).to_string());
    }

    fn aggregate(&mut self, ty: Type, elements: &[Value]) {
        if let Some(body) = self.m.struct_body(ty) {
            return self.struct_items(body.packed, elements, Self::typed_constant);
        }
        self.byte(if ty.is_vector() { b'<' } else { b'[' });
        self.list(elements.iter().copied(), Self::typed_constant);
        self.byte(if ty.is_vector() { b'>' } else { b']' });
    }

    fn expression(&mut self, ConstantExpr { operation, operands, in_range }: &ConstantExpr) {
        self.opcode_and_flags(*operation);
        if let Some((low, high)) = *in_range {
            self.text("inrange");
            self.bounds(low, high);
            self.byte(b' ');
        }
        self.byte(b'(');
        self.pure_operands(None, *operation, operands);
        self.byte(b')');
    }

    /// `(low, high)`
    pub fn bounds(&mut self, low: i64, high: i64) {
        self.byte(b'(');
        self.list([low, high], Self::number);
        self.byte(b')');
    }

    /// The address of a block that is gone is, as in LLVM, some pointer that is not null.
    fn block_address(&mut self, ty: Type, function: GlobalId, label: Label) {
        if let Some(block) = self.numbering.labelled_blocks.get(&(function, label)) {
            self.text("blockaddress(");
            self.global_name(function);
            self.comma().text(block);
        } else {
            self.text("inttoptr (i32 1 to ");
            self.ty(ty);
        }
        self.byte(b')');
    }

    fn assembly(&mut self, asm: &InlineAsm) {
        self.text("asm ");
        self.text_if(asm.side_effects, "sideeffect ");
        self.text_if(asm.align_stack, "alignstack ");
        self.text_if(asm.intel_dialect, "inteldialect ");
        self.text_if(asm.may_unwind, "unwind ");
        self.list([asm.text, asm.constraints], Self::string);
    }
}
