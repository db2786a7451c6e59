//! Named lists of nodes, and the module flags among them.

use crate::{Md, Module, Type};

/// How the linker merges two module flags of one key.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum FlagRule {
    /// Different values are an error.
    Error = 1,
    /// Different values give a warning, and the first stays.
    Warning,
    /// The value is the key of another flag, and the value that this must have.
    Require,
    /// The value beats that of a flag with any other rule.
    Override,
    /// The values are tuples, and are joined.
    Append,
    /// The values are tuples, and are joined without repeats.
    AppendUnique,
    /// The larger value stays.
    Max,
    /// The smaller value stays, and a missing flag counts as zero.
    Min,
}

impl FlagRule {
    /// The rule that the first operand of a flag states.
    pub fn from_md(m: &Module, md: Md) -> Option<FlagRule> {
        use FlagRule::*;
        let number = m.as_md_u64(md)?;
        [Error, Warning, Require, Override, Append, AppendUnique, Max, Min].into_iter().find(|&it| it as u64 == number)
    }

    /// The first operand of a flag with this rule.
    pub fn to_md(self, m: &Module) -> Md {
        m.md_value(m.int_of(Type::I32, self as i128))
    }
}

impl Module {
    /// The name of the list of module flags. Each is a tuple of a [`FlagRule`], a key and a value.
    pub const FLAGS: &str = "llvm.module.flags";

    /// The nodes listed under a name such as `llvm.module.flags`.
    pub fn named_md(&self, name: &str) -> &[Md] {
        let entry = self.named_metadata.iter().find(|(known, _)| self.bytes(*known) == name.as_bytes());
        entry.map_or(&[], |(_, nodes)| nodes)
    }

    /// The nodes listed under a name, for editing, if there is such a list.
    pub fn named_md_mut(&mut self, name: &str) -> Option<&mut Vec<Md>> {
        let name = self.find_symbol(name.as_bytes())?;
        self.named_metadata.iter_mut().find(|list| list.0 == name).map(|list| &mut list.1)
    }

    /// The value of a module flag.
    pub fn module_flag(&self, key: &str) -> Option<Md> {
        self.named_md(Module::FLAGS).iter().find_map(|&flag| match *self.md_operands(flag) {
            [_, name, value] if self.as_md_bytes(name) == Some(key.as_bytes()) => Some(value),
            _ => None,
        })
    }

    /// Adds a module flag.
    pub fn add_module_flag(&mut self, rule: FlagRule, key: &str, value: Md) {
        let flag = self.md_tuple(&[rule.to_md(self), self.md_string(key), value]);
        match self.named_md_mut(Module::FLAGS) {
            Some(flags) => flags.push(flag),
            None => self.named_metadata.push((self.symbol(Module::FLAGS), vec![flag])),
        }
    }
}
