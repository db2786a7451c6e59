//! Named metadata, module flags among it.

use planish_ir::{FlagRule, Md, Module, NodeKind, Symbol};
use rustc_hash::FxHashMap;

use super::{as_int, is_same, is_string, kind_of};
use crate::checker::Checker;
use crate::constants::strip_constant_casts;
use crate::report::{Locate, Verdict};

impl Checker<'_> {
    pub fn check_named_metadata(&mut self) {
        let m = self.m;
        for (name, nodes) in &m.named_metadata {
            let name = m.bytes(*name);
            if name.starts_with(b"llvm.dbg.") && name != b"llvm.dbg.cu" {
                self.note(refusal!("!{} is not a known list of debug info", name.escape_ascii()).in_debug_info());
            }
            for &node in nodes {
                self.visit_node(node);
                let verdict = self.check_list_entry(name, node);
                self.note(verdict.at_node(node).about(|| format!("!{}", name.escape_ascii())));
            }
        }
        self.check_module_flags();
    }

    fn check_list_entry(&mut self, list: &[u8], node: Md) -> Verdict {
        let operands = self.m.md_operands(node);
        match list {
            b"llvm.dbg.cu" if kind_of(self.m, node) != Some(NodeKind::CompileUnit) => {
                return refusal!("each entry must be a DICompileUnit").in_debug_info();
            }
            b"llvm.ident" | b"llvm.commandline" => {
                ensure!(matches!(*operands, [text] if is_string(text)), "each entry must hold one string");
            }
            b"llvm.errno.tbaa" => self.check_tbaa_tag(operands)?,
            _ => {}
        }
        Ok(())
    }

    fn check_module_flags(&mut self) {
        let (m, flags) = (self.m, self.m.named_md(Module::FLAGS));
        let mut values = FxHashMap::default();
        for &flag in flags {
            self.note(check_flag(m, flag, &mut values).at_node(flag).about(|| "module flag"));
        }
        for &flag in flags {
            self.note(check_requirement(m, flag, &values).at_node(flag).about(|| "module flag"));
        }
        let has = |key| m.module_flag(key).is_some();
        if has("aarch64-elf-pauthabi-platform") != has("aarch64-elf-pauthabi-version") {
            self.note(refusal!("the module flags aarch64-elf-pauthabi-platform and -version need each other"));
        }
    }
}

fn check_flag(m: &Module, flag: Md, values: &mut FxHashMap<Symbol, Md>) -> Verdict {
    let [behaviour, key, value] = *m.md_operands(flag) else { refuse!("it must hold a behaviour, a key and a value") };
    let behaviour = require!(FlagRule::from_md(m, behaviour), "its behaviour must be an integer from 1 to 8");
    let key = require!(key.as_string(), "its key must be a string");
    let number = as_int(m, value);
    match behaviour {
        FlagRule::Min => ensure!(
            number.is_some_and(|number| !number.is_negative()),
            "a minimum must be an integer that is not negative"
        ),
        FlagRule::Max => ensure!(number.is_some(), "a maximum must be an integer"),
        FlagRule::Append | FlagRule::AppendUnique => ensure!(value.is_node(), "what is appended must be a node"),
        FlagRule::Require => {
            let is_pair = matches!(*m.md_operands(value), [other, _] if is_string(other));
            ensure!(is_pair, "a requirement must hold a key and a value");
        }
        _ => {}
    }
    ensure!(
        behaviour == FlagRule::Require || values.insert(key, value).is_none(),
        "the key \"{}\" is repeated",
        m.text(key)
    );
    match m.bytes(key) {
        b"wchar_size" | b"SemanticInterposition" => ensure!(number.is_some(), "\"{}\" must be an integer", m.text(key)),
        b"Linker Options" => {
            ensure!(!m.named_md("llvm.linker.options").is_empty(), "linker options belong in !llvm.linker.options");
        }
        b"CG Profile" => ensure!(
            m.md_operands(value).iter().all(|&edge| is_call_graph_edge(m, edge)),
            "each entry of \"CG Profile\" must hold two functions and a count"
        ),
        _ => {}
    }
    Ok(())
}

fn is_call_graph_edge(m: &Module, edge: Md) -> bool {
    let is_function_or_gone = |md| match m.metadata(md) {
        planish_ir::Metadata::Value(value) => {
            strip_constant_casts(m, value).as_global().is_some_and(|id| m.global(id).function().is_some())
        }
        other => matches!(other, planish_ir::Metadata::Null),
    };
    let [caller, callee, count] = *m.md_operands(edge) else { return false };
    is_function_or_gone(caller) && is_function_or_gone(callee) && as_int(m, count).is_some()
}

fn check_requirement(m: &Module, flag: Md, values: &FxHashMap<Symbol, Md>) -> Verdict {
    if let [behaviour, _, requirement] = *m.md_operands(flag)
        && FlagRule::from_md(m, behaviour) == Some(FlagRule::Require)
        && let [key, wanted] = *m.md_operands(requirement)
        && let Some(key) = key.as_string()
    {
        let value = *require!(values.get(&key), "it requires \"{}\", which is missing", m.text(key));
        ensure!(is_same(m, value, wanted), "it requires another value of \"{}\"", m.text(key));
    }
    Ok(())
}
