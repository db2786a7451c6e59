//! Types.

use planish_ir::{StructBody, Type, TypeKind};

use super::printer::Printer;
use crate::spelling::{PLAIN_TYPES, keyword_for};

impl Printer<'_> {
    #[inline]
    pub fn ty(&mut self, ty: Type) {
        match ty {
            Type::PTR => self.text("ptr"),
            Type::I32 => self.text("i32"),
            Type::I64 => self.text("i64"),
            Type::I8 => self.text("i8"),
            Type::I1 => self.text("i1"),
            Type::VOID => self.text("void"),
            _ => self.less_common_type(ty),
        }
    }

    fn less_common_type(&mut self, ty: Type) {
        self.remembered(|printer| (&mut printer.type_texts, &mut printer.out), ty, Self::render_type);
    }

    fn render_type(&mut self, ty: Type) {
        let m = self.m;
        if let Some(width) = ty.int_width() {
            self.byte(b'i');
            self.unsigned(width);
        } else if let Some(address_space) = ty.address_space() {
            self.text("ptr ");
            self.address_space(address_space);
        } else if let Some(name) = m.struct_name(ty) {
            match self.numbering.unnamed_structs.get(&ty) {
                Some(&number) => self.sigil_number(b'%', number),
                None => self.name(b'%', name),
            }
        } else if let Some(body) = m.struct_body(ty) {
            self.struct_body(body);
        } else if let Some((element, count)) = m.sequence(ty) {
            self.byte(if ty.is_vector() { b'<' } else { b'[' });
            self.text_if(ty.kind() == TypeKind::ScalableVector, "vscale x ");
            self.unsigned(count);
            self.text(" x ");
            self.ty(element);
            self.byte(if ty.is_vector() { b'>' } else { b']' });
        } else if let Some(signature) = m.signature(ty) {
            self.ty(signature.result);
            self.text(" (");
            self.list(signature.params.iter().copied(), Self::ty);
            self.close_parameters(signature.params.len(), signature.variadic);
        } else if self.numbering.options.dialect.is_mmx(m, ty) {
            self.text("x86_mmx");
        } else if let Some(target) = m.target_type_parts(ty) {
            self.text("target(");
            self.string(target.name);
            target.types.iter().for_each(|&parameter| self.comma().ty(parameter));
            target.ints.iter().for_each(|&parameter| self.comma().unsigned(parameter));
            self.byte(b')');
        } else {
            self.text(keyword_for(PLAIN_TYPES, ty).unwrap_or_default());
        }
    }

    pub fn address_space(&mut self, address_space: u32) {
        self.text("addrspace(");
        self.unsigned(address_space);
        self.byte(b')');
    }

    /// Ends a list of `count` parameters or arguments.
    #[inline]
    pub fn close_parameters(&mut self, count: usize, variadic: bool) {
        self.text_if(variadic, if count == 0 { "..." } else { ", ..." });
        self.byte(b')');
    }

    pub fn struct_body(&mut self, body: &StructBody) {
        self.struct_items(body.packed, &body.fields, Self::ty);
    }

    /// The fields of a struct type or constant, in their brackets.
    pub fn struct_items<T: Copy>(&mut self, packed: bool, items: &[T], print: impl FnMut(&mut Self, T)) {
        self.text(if packed { "<{" } else { "{" });
        self.text_if(!items.is_empty(), " ");
        self.list(items.iter().copied(), print);
        self.text_if(!items.is_empty(), " ");
        self.text(if packed { "}>" } else { "}" });
    }
}
