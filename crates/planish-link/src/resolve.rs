//! Deciding which globals of an input are taken.

use planish_ir::{
    Attachments, ComdatId, ComdatSelection, EntitySet, Global, GlobalFinder, GlobalId, GlobalKind, Linkage, Md, MdKind,
    Module, SecondaryMap, Value,
};
use rustc_hash::FxHashSet;

use crate::appending::keyed_entries;
use crate::{Error, Linker, Options, carry};

/// What becomes of a global of the input.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub(crate) enum Verdict {
    /// Nothing that is taken mentions it.
    #[default]
    Unused,
    /// It stands for the global of its name in the result, which is declared if there is none.
    Referenced,
    /// Its definition is taken.
    Taken,
}

/// The decisions about one input.
#[derive(Default)]
pub(crate) struct Selection {
    pub verdicts: SecondaryMap<GlobalId, Verdict>,
    /// The global of the result that each global links to by name.
    pub namesakes: SecondaryMap<GlobalId, Option<GlobalId>>,
    /// Definitions that lose their name, but of which an alias or a `nodeduplicate` comdat needs a private copy.
    pub copies: EntitySet<GlobalId>,
    /// The comdats of the result that lose to those of the input.
    pub replaced_comdats: Vec<ComdatId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Default)]
enum Winner {
    #[default]
    Input,
    Result,
    Both,
}

struct Resolver<'a> {
    linker: &'a Linker,
    source: &'a Module,
    options: Options,
    selection: Selection,
    winners: SecondaryMap<ComdatId, Winner>,
    members: SecondaryMap<ComdatId, Vec<GlobalId>>,
    /// Definitions whose mentions are yet to be followed.
    pending: Vec<GlobalId>,
    finder: GlobalFinder,
    seen_attachments: FxHashSet<Attachments>,
}

pub(crate) fn select(linker: &Linker, source: &Module, options: Options) -> Result<Selection, Error> {
    let mut resolver = Resolver {
        linker,
        source,
        options,
        selection: Selection::default(),
        winners: SecondaryMap::new(),
        members: SecondaryMap::new(),
        pending: Vec::new(),
        finder: GlobalFinder::default(),
        seen_attachments: FxHashSet::default(),
    };
    resolver.match_names();
    resolver.choose_comdats()?;
    for &id in source.globals() {
        if resolver.is_taken_outright(id)? {
            resolver.take(id);
        }
    }
    resolver.follow_mentions();
    Ok(resolver.selection)
}

/// Whether a global leaves the linker in need of a definition.
fn is_undefined(global: &Global) -> bool {
    global.is_declaration() || global.linkage == Linkage::AvailableExternally
}

/// An alias is in the comdat of what it points into.
pub(crate) fn comdat_of<'a>(m: &'a Module, mut global: &'a Global) -> Option<ComdatId> {
    // Input that was not verified may have a cycle of aliases.
    for _ in m.globals() {
        let GlobalKind::Alias(mut target) = global.kind else { break };
        while let Some(expr) = m.as_expr(target) {
            target = *expr.operands.first()?;
        }
        global = m.global(target.as_global()?);
    }
    global.comdat
}

fn is_link_once(global: &Global) -> bool {
    matches!(global.linkage, Linkage::LinkOnceAny | Linkage::LinkOnceOdr)
}

fn is_weak(global: &Global) -> bool {
    matches!(global.linkage, Linkage::WeakAny | Linkage::WeakOdr)
}

impl<'a> Resolver<'a> {
    fn match_names(&mut self) {
        let (source, result) = (self.source, &self.linker.module);
        for &id in source.globals() {
            let global = source.global(id);
            let namesake = (!global.linkage.is_local()).then(|| result.global_named(source.bytes(global.name())));
            self.selection.namesakes[id] = namesake.flatten().filter(|&known| !result.global(known).linkage.is_local());
            comdat_of(source, global).into_iter().for_each(|comdat| self.members[comdat].push(id));
        }
    }

    /// The definition that the result has under a global's name, and will keep unless this one wins.
    fn rival(&self, id: GlobalId) -> Option<&'a Global> {
        let is_replaced = |comdat| self.selection.replaced_comdats.contains(&comdat);
        let namesake = self.linker.module.global(self.selection.namesakes[id]?);
        (!namesake.is_declaration() && !namesake.comdat.is_some_and(is_replaced)).then_some(namesake)
    }

    fn choose_comdats(&mut self) -> Result<(), Error> {
        let (source, result) = (self.source, &self.linker.module);
        for (id, comdat) in source.comdats.iter().filter(|(id, _)| !self.members[*id].is_empty()) {
            let Some(&known) = self.linker.comdats.get(&carry(comdat.name, source, result)) else { continue };
            let winner = choose_comdat(
                source.bytes(comdat.name),
                (result, result.comdats[known].selection),
                (source, comdat.selection),
            );
            self.winners[id] =
                winner.map_err(|reason| Error::Comdat { name: source.text(comdat.name).into_owned(), reason })?;
            self.selection.replaced_comdats.extend((self.winners[id] == Winner::Input).then_some(known));
        }
        Ok(())
    }

    fn winner_of(&self, global: &Global) -> Winner {
        comdat_of(self.source, global).map_or(Winner::Input, |comdat| self.winners[comdat])
    }

    fn is_taken_outright(&mut self, id: GlobalId) -> Result<bool, Error> {
        let (global, rival) = (self.source.global(id), self.rival(id));
        let is_wanted = match self.selection.namesakes[id] {
            _ if global.linkage == Linkage::Appending => true,
            Some(_) => !self.options.only_needed || rival.is_none(),
            None => !self.options.only_needed && !global.linkage.is_discardable(),
        };
        if !is_wanted || global.is_declaration() || self.winner_of(global) == Winner::Result {
            return Ok(false);
        }
        let Some(rival) = rival else { return Ok(true) };
        let wins = self.wins(global, rival).ok_or_else(|| self.multiply_defined(id))?;
        if !wins && self.winner_of(global) == Winner::Both && global.variable().is_some() {
            self.copy(id);
        }
        Ok(wins)
    }

    fn multiply_defined(&self, id: GlobalId) -> Error {
        let origin = self.selection.namesakes[id].map_or(0, |known| self.linker.origins[known]);
        let name = self.source.text(self.source.global(id).name()).into_owned();
        Error::MultiplyDefined { name, first: self.linker.input_names[origin].clone() }
    }

    /// Whether a definition of the input replaces one of the result, or `None` if both are strong.
    fn wins(&self, new: &Global, old: &Global) -> Option<bool> {
        let size = |m: &Module, global: &Global| m.alloc_size(global.value_type);
        Some(match (new.linkage, old.linkage) {
            (Linkage::Appending, _) | (_, Linkage::Appending) => true,
            _ if is_undefined(new) => false,
            _ if is_undefined(old) => true,
            (Linkage::Common, Linkage::Common) => size(self.source, new) > size(&self.linker.module, old),
            (Linkage::Common, _) => is_link_once(old) || is_weak(old),
            _ if is_link_once(new) || is_weak(new) => is_weak(new) && is_link_once(old),
            _ if is_link_once(old) || is_weak(old) || old.linkage == Linkage::Common => true,
            _ => return None,
        })
    }

    fn take(&mut self, id: GlobalId) {
        if std::mem::replace(&mut self.selection.verdicts[id], Verdict::Taken) != Verdict::Taken {
            self.pending.push(id);
        }
    }

    fn copy(&mut self, id: GlobalId) {
        if self.selection.copies.insert(id) {
            self.pending.push(id);
        }
    }

    /// Whether a definition that was not taken outright is taken once it is mentioned.
    fn is_taken_on_demand(&self, id: GlobalId) -> bool {
        let global = self.source.global(id);
        let is_open = self.rival(id).is_none_or(is_undefined);
        let is_offered = !global.is_declaration() && (global.linkage.is_discardable() || self.options.only_needed);
        global.linkage.is_local() || (is_open && is_offered && self.winner_of(global) != Winner::Result)
    }

    fn mention(&mut self, id: GlobalId) {
        match self.selection.verdicts[id] {
            Verdict::Unused if self.is_taken_on_demand(id) => self.take(id),
            Verdict::Unused => self.selection.verdicts[id] = Verdict::Referenced,
            _ => {}
        }
    }

    fn follow_mentions(&mut self) {
        let (source, mut mentioned) = (self.source, Vec::new());
        while let Some(id) = self.pending.pop() {
            let global = source.global(id);
            self.find_mentions(id, &mut mentioned);
            for &other in &mentioned {
                self.mention(other);
                // An alias stands for this module's definition, even if that loses its name to another.
                let is_lost =
                    self.selection.verdicts[other] != Verdict::Taken && !source.global(other).is_declaration();
                if is_lost && matches!(global.kind, GlobalKind::Alias(_)) {
                    self.copy(other);
                }
            }
            mentioned.clear();
            let members = comdat_of(source, global).map(|comdat| std::mem::take(&mut self.members[comdat]));
            for member in members.into_iter().flatten().filter(|&member| is_link_once(source.global(member))) {
                if self.is_taken_on_demand(member) {
                    self.take(member);
                }
            }
        }
    }

    fn find_mentions(&mut self, id: GlobalId, mentioned: &mut Vec<GlobalId>) {
        let (source, global) = (self.source, self.source.global(id));
        let mut constants: Vec<Value> = match keyed_entries(source, global) {
            Some(entries) => {
                entries.filter(|&(_, key)| key.is_none_or(|key| self.admits(key))).map(|entry| entry.0).collect()
            }
            None => global.constants().collect(),
        };
        let mut attached: Vec<(MdKind, Md)> = global.metadata.clone();
        // An alias must learn of all its targets, even those in constants that were seen before.
        self.finder.reset();
        if let Some(body) = source.body(id) {
            self.finder.find_in_body(source, body, &mut |other| mentioned.push(other));
            let sets = body.all_insts().map(|inst| body.attachments(inst)).filter(|&set| set != Attachments::EMPTY);
            attached.extend(sets.filter(|&set| self.seen_attachments.insert(set)).flat_map(|set| source.attached(set)));
        }
        // Attachments such as `!associated` and `!callees` need their globals. Debug info does not keep any alive.
        let operands =
            attached.iter().filter(|entry| entry.0 != MdKind::DBG).flat_map(|entry| source.md_operands(entry.1));
        constants.extend(operands.filter_map(|&operand| source.as_md_value(operand)));
        constants
            .into_iter()
            .for_each(|constant| self.finder.find(source, constant, &mut |other| mentioned.push(other)));
    }

    /// A constructor or destructor runs only if this module's definition of its key is taken.
    fn admits(&mut self, key: GlobalId) -> bool {
        self.mention(key);
        self.selection.verdicts[key] == Verdict::Taken
    }
}

fn choose_comdat(
    name: &[u8],
    result: (&Module, ComdatSelection),
    input: (&Module, ComdatSelection),
) -> Result<Winner, &'static str> {
    use ComdatSelection::*;
    let leader = |m: &Module| {
        let id = m.global_named(name)?;
        let variable =
            m.global(if let GlobalKind::Alias(target) = m.global(id).kind { target.as_global()? } else { id });
        Some((m.alloc_size(variable.value_type)?, variable.variable()?.initializer?))
    };
    let leaders =
        || leader(result.0).zip(leader(input.0)).ok_or("a choice by size or contents needs a variable of that name");
    match (result.1, input.1) {
        (Any, Any) => Ok(Winner::Result),
        (NoDeduplicate, NoDeduplicate) => Ok(Winner::Both),
        (Any | Largest, Any | Largest) => {
            leaders().map(|(old, new)| if new.0 > old.0 { Winner::Input } else { Winner::Result })
        }
        (SameSize, SameSize) => {
            leaders().and_then(|(old, new)| (old.0 == new.0).then_some(Winner::Result).ok_or("their sizes differ"))
        }
        (ExactMatch, ExactMatch) => leaders().and_then(|(old, new)| {
            let is_same = old.0 == new.0 && are_alike((result.0, old.1), (input.0, new.1));
            is_same.then_some(Winner::Result).ok_or("their contents differ")
        }),
        _ => Err("their selection kinds differ"),
    }
}

/// Whether constants of two modules have the same form, with globals of the same names. Readers bound the depth.
fn are_alike((left, first): (&Module, Value), (right, second): (&Module, Value)) -> bool {
    if let Some((first, second)) = first.as_global().zip(second.as_global()) {
        return left.bytes(left.global(first).name()) == right.bytes(right.global(second).name());
    }
    let Some((one, other)) = left.constant_data(first).zip(right.constant_data(second)) else { return first == second };
    let opcode = |m: &Module, value| m.as_expr(value).map(|expr| expr.operation.opcode);
    match one.parts().count() {
        0 => one == other,
        count => {
            let are_parts_alike = one.parts().zip(other.parts()).all(|(a, b)| are_alike((left, a), (right, b)));
            count == other.parts().count() && opcode(left, first) == opcode(right, second) && are_parts_alike
        }
    }
}
