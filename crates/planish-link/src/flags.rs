//! Merging module flags, each by the rule that it states.

use planish_ir::{FlagRule, Md, Module};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Error;

#[derive(Clone, Copy)]
struct Flag {
    node: Md,
    rule: FlagRule,
    key: Md,
    value: Md,
}

impl Flag {
    fn read(m: &Module, node: Md) -> Option<Flag> {
        let &[rule, key, value] = m.md_operands(node) else { return None };

        Some(Flag { node, rule: FlagRule::from_md(m, rule)?, key, value })
    }

    fn with_value(self, m: &Module, value: Md) -> Flag {
        Flag { node: m.md_tuple(&[m.md_operands(self.node)[0], self.key, value]), value, ..self }
    }

    fn zeroed(self, m: &Module) -> Flag {
        m.as_md_value(self.value).map_or(self, |old| self.with_value(m, m.md_value(m.zero(m.constant_type(old)))))
    }
}

fn key_text(m: &Module, key: Md) -> String {
    m.text(key.as_string().unwrap_or_default()).into_owned()
}

/// The flags of the result.
#[derive(Default)]
pub(crate) struct Flags {
    flags: Vec<Flag>,
    positions: FxHashMap<Md, usize>,
}

impl Flags {
    pub fn nodes(&self) -> Vec<Md> {
        self.flags.iter().map(|flag| flag.node).collect()
    }

    /// Merges the flags of one input, which are nodes of the result already.
    pub fn merge(&mut self, m: &Module, nodes: &[Md], warnings: &mut Vec<String>) -> Result<(), Error> {
        let (known_count, mut shared) = (self.flags.len(), FxHashSet::default());
        for new in nodes.iter().filter_map(|&node| Flag::read(m, node)) {
            // Requirements may share a key, so each goes by its whole node.
            let identity = if new.rule == FlagRule::Require { new.node } else { new.key };
            let position = *self.positions.entry(identity).or_insert(self.flags.len());
            match self.flags.get_mut(position) {
                Some(old) if new.rule != FlagRule::Require => {
                    *old = merged(m, *old, new, warnings)
                        .map_err(|reason| Error::Flag { key: key_text(m, new.key), reason })?;
                    shared.insert(new.key);
                }
                Some(_) => {}
                None => self.flags.push(new),
            }
        }
        if known_count > 0 && !nodes.is_empty() {
            let one_sided =
                self.flags.iter_mut().filter(|flag| flag.rule == FlagRule::Min && !shared.contains(&flag.key));
            one_sided.for_each(|flag| *flag = flag.zeroed(m));
        }
        self.check_requirements(m)
    }

    fn check_requirements(&self, m: &Module) -> Result<(), Error> {
        for requirement in self.flags.iter().filter(|flag| flag.rule == FlagRule::Require) {
            if let &[key, value] = m.md_operands(requirement.value)
                && self.positions.get(&key).is_none_or(|&position| self.flags[position].value != value)
            {
                return Err(Error::Flag { key: key_text(m, key), reason: "it does not have the required value" });
            }
        }
        Ok(())
    }
}

fn merged(m: &Module, old: Flag, new: Flag, warnings: &mut Vec<String>) -> Result<Flag, &'static str> {
    use FlagRule::*;
    if old.value != new.value && matches!((old.rule, new.rule), (Warning, Warning | Max | Min) | (Max | Min, Warning)) {
        warnings.push(format!(
            "its module flag '{}' has another value than that of an earlier input",
            key_text(m, new.key)
        ));
    }
    let (both, number) = ([old.value, new.value], |&value: &Md| m.as_md_u64(value));
    let elements = both.iter().flat_map(|&list| m.md_operands(list)).copied();
    let extreme = if old.rule == Warning { new } else { old };
    Ok(match (old.rule, new.rule) {
        (Override, Override) | (Error, Error) if old.value != new.value => return Err("the values conflict"),
        (Override, _) | (Error, Error) | (Warning, Warning) => old,
        (_, Override) => new,
        (Max, Max | Warning) | (Warning, Max) => {
            extreme.with_value(m, both.into_iter().max_by_key(number).unwrap_or_default())
        }
        (Min, Min | Warning) | (Warning, Min) => {
            extreme.with_value(m, both.into_iter().min_by_key(number).unwrap_or_default())
        }
        (Append, Append) => old.with_value(m, m.md_tuple(&elements.collect::<Vec<_>>())),
        (AppendUnique, AppendUnique) => {
            let mut seen = FxHashSet::default();
            old.with_value(m, m.md_tuple(&elements.filter(|&element| seen.insert(element)).collect::<Vec<_>>()))
        }
        _ => return Err("the rules for merging it conflict"),
    })
}
