//! The start of a module, and its variables, aliases and ifuncs.

use planish_ir::{EntitySet, Global, GlobalKind, Linkage, ThreadLocal, Variable, Visibility};

use super::numbering::section_of;
use super::printer::Printer;
use crate::escape::push_string;
use crate::spelling::{SANITIZER_FLAGS, keywords_in};

impl Printer<'_> {
    /// The settings, the assembly, the types and the comdats.
    pub fn preamble(&mut self) {
        let m = self.m;
        let settings = [
            ("source_filename = ", m.bytes(m.source_filename)),
            ("target datalayout = ", m.data_layout().as_str().as_bytes()),
            ("target triple = ", m.bytes(m.triple)),
        ];
        settings.into_iter().filter(|(_, text)| !text.is_empty()).for_each(|(label, text)| self.setting(label, text));
        if !m.assembly.is_empty() {
            self.byte(b'\n');
            let lines = m.assembly.strip_suffix(b"\n").unwrap_or(&m.assembly).split(|&byte| byte == b'\n');
            lines.for_each(|line| self.setting("module asm ", line));
        }
        self.struct_definitions();
        self.comdats();
    }

    fn setting(&mut self, label: &str, text: &[u8]) {
        self.text(label);
        push_string(&mut self.out, text);
        self.byte(b'\n');
    }

    fn struct_definitions(&mut self) {
        let mut structs = self.numbering.structs.clone();
        structs.sort_by_key(|ty| !self.numbering.unnamed_structs.contains_key(ty));
        self.text_if(!structs.is_empty(), "\n");
        for ty in structs {
            self.ty(ty);
            self.text(" = type ");
            match self.m.struct_body(ty) {
                Some(body) => self.struct_body(body),
                None => self.text("opaque"),
            }
            self.byte(b'\n');
        }
    }

    fn comdats(&mut self) {
        let (m, numbering, mut seen) = (self.m, self.numbering, EntitySet::new());
        let globals = numbering.functions.iter().map(|function| &function.id).chain(&numbering.variables);
        for comdat in globals.filter_map(|&id| m.global(id).comdat).filter(|&comdat| seen.insert(comdat)) {
            self.byte(b'\n');
            self.name(b'$', m.comdats[comdat].name);
            self.text(" = comdat ");
            self.text(m.comdats[comdat].selection.name());
            self.byte(b'\n');
        }
    }

    /// The variable, alias or ifunc at this position.
    pub fn variable(&mut self, position: usize) {
        let (m, variables) = (self.m, &self.numbering.variables);
        let global = m.global(variables[position]);
        let previous_section = position.checked_sub(1).map(|previous| section_of(&m.global(variables[previous]).kind));
        self.text_if(previous_section != Some(section_of(&global.kind)), "\n");
        self.global_name(variables[position]);
        self.text(" = ");
        self.text_if(global.is_declaration() && global.linkage == Linkage::External, "external ");
        self.binding(global);
        self.thread_local(global.thread_local);
        self.keyword(global.unnamed_addr.name());
        match global.kind {
            GlobalKind::Variable(ref variable) => self.storage(global, variable),
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => {
                self.keyword(if matches!(global.kind, GlobalKind::Alias(_)) { "alias" } else { "ifunc" });
                self.ty(global.value_type);
                if m.as_expr(target).is_some() {
                    self.comma().value(target)
                } else {
                    self.comma().typed_constant(target)
                }
                self.labelled_string(", partition ", global.partition);
                self.attachments(", ", &global.metadata);
            }
            GlobalKind::Function(_) => {}
        }
        self.byte(b'\n');
    }

    /// The linkage, the preemption, the visibility and the DLL storage, each followed by a space.
    pub fn binding(&mut self, global: &Global) {
        if global.linkage != Linkage::External {
            self.keyword(global.linkage.name());
        }
        self.text_if(global.dso_local && !global.is_implicitly_dso_local(), "dso_local ");
        if global.visibility != Visibility::Default {
            self.keyword(global.visibility.name());
        }
        self.keyword(global.dll_storage.name());
    }

    fn thread_local(&mut self, model: ThreadLocal) {
        match model {
            ThreadLocal::No => {}
            ThreadLocal::GeneralDynamic => self.text("thread_local "),
            _ => ["thread_local(", model.name(), ") "].into_iter().for_each(|text| self.text(text)),
        }
    }

    fn storage(&mut self, global: &Global, variable: &Variable) {
        if global.address_space != 0 {
            self.address_space(global.address_space);
            self.byte(b' ');
        }
        self.text_if(variable.externally_initialized, "externally_initialized ");
        self.keyword(if variable.is_constant { "constant" } else { "global" });
        self.ty(global.value_type);
        if let Some(initializer) = variable.initializer {
            self.space().value(initializer);
        }
        self.labelled_string(", section ", global.section);
        self.labelled_string(", partition ", global.partition);
        if let Some(model) = variable.code_model {
            self.text(", code_model ");
            push_string(&mut self.out, model.name().as_bytes());
        }
        keywords_in(SANITIZER_FLAGS, variable.sanitizer).for_each(|flag| self.comma().text(flag));
        self.comdat_and_alignment(", ", global);
        self.attachments(", ", &global.metadata);
        self.group_reference(variable.attributes);
    }

    pub fn comdat_and_alignment(&mut self, separator: &str, global: &Global) {
        if let Some(comdat) = global.comdat {
            self.text(separator);
            self.text("comdat");
            let name = self.m.comdats[comdat].name;
            if name != global.name() {
                self.byte(b'(');
                self.name(b'$', name);
                self.byte(b')');
            }
        }
        if let Some(align) = global.align {
            self.text(separator);
            self.text("align ");
            self.unsigned(align.bytes());
        }
    }
}
