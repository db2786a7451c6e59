//! The names that a writer gives to the arguments, blocks and instructions of a body.

use std::io::Write;
use std::ops::Range;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use crate::{Block, Body, Inst, Module, Symbol, Type};

/// Makes the names of one body after another unique, and short enough for LLVM to read back.
///
/// The first use of a name that fits keeps it. Any other gets a suffix `.N`, where `N` counts through the body.
#[derive(Default)]
pub struct LocalNames {
    seen: FxHashSet<Symbol>,
    /// The numbers that end some name of the body's own, and so cannot be used as suffixes.
    taken_suffixes: FxHashSet<u64>,
    clashes: Vec<(Local, Symbol)>,
    text: Vec<u8>,
    renamed_insts: SecondaryMap<Inst, Option<Range<usize>>>,
    renamed_blocks: SecondaryMap<Block, Option<Range<usize>>>,
}

#[derive(Clone, Copy)]
enum Local {
    Inst(Inst),
    Block(Block),
}

impl LocalNames {
    /// The longest local name that LLVM reads, unless it is told otherwise.
    pub const DEFAULT_MAX_SIZE: usize = 1024;

    /// Settles the names of `body`, each of at most `max_size` bytes.
    pub fn settle(&mut self, m: &Module, body: &Body, max_size: usize) {
        self.text.clear();
        self.renamed_insts.clear();
        self.renamed_blocks.clear();
        // Clearing a table takes as long as the largest body that it has served.
        if self.seen.capacity() > 8 * body.inst_count() + 64 {
            (self.seen, self.taken_suffixes) = Default::default();
        }
        self.seen.clear();
        self.taken_suffixes.clear();
        body.arguments().for_each(|argument| self.claim(m, Local::Inst(argument), body.name(argument), max_size));
        for block in body.blocks() {
            self.claim(m, Local::Block(block), body.block_name(block), max_size);
            for inst in body.insts(block).filter(|&inst| body.ty(inst) != Type::VOID) {
                self.claim(m, Local::Inst(inst), body.name(inst), max_size);
            }
        }
        self.rename_clashes(m, max_size);
    }

    #[inline]
    fn claim(&mut self, m: &Module, local: Local, name: Symbol, max_size: usize) {
        if name.is_empty() {
            return;
        }
        let bytes = m.bytes(name);
        if bytes.len() > max_size || !self.seen.insert(name) {
            self.clashes.push((local, name));
        } else if let Some(suffix) = numeric_suffix(bytes) {
            self.taken_suffixes.insert(suffix);
        }
    }

    fn rename_clashes(&mut self, m: &Module, max_size: usize) {
        let suffixes = (1..).filter(|suffix| !self.taken_suffixes.contains(suffix));
        for ((local, name), suffix) in self.clashes.drain(..).zip(suffixes) {
            let (start, stem) = (self.text.len(), m.bytes(name));
            // With no room for a stem, the value is left unnamed.
            let room = max_size.saturating_sub(suffix.ilog10() as usize + 2);
            if room > 0 {
                self.text.extend_from_slice(&stem[..stem.len().min(room)]);
                write!(self.text, ".{suffix}").expect("writing to memory cannot fail");
            }
            match local {
                Local::Inst(inst) => self.renamed_insts[inst] = Some(start..self.text.len()),
                Local::Block(block) => self.renamed_blocks[block] = Some(start..self.text.len()),
            }
        }
    }

    /// The name of an argument or of an instruction that has a result. It is empty if there is none.
    #[inline]
    pub fn of_inst<'a>(&'a self, m: &'a Module, body: &Body, inst: Inst) -> &'a [u8] {
        self.final_name(m, body.name(inst), &self.renamed_insts[inst])
    }

    /// The name of a block. It is empty if there is none.
    #[inline]
    pub fn of_block<'a>(&'a self, m: &'a Module, body: &Body, block: Block) -> &'a [u8] {
        self.final_name(m, body.block_name(block), &self.renamed_blocks[block])
    }

    #[inline]
    fn final_name<'a>(&'a self, m: &'a Module, name: Symbol, renamed: &Option<Range<usize>>) -> &'a [u8] {
        match renamed {
            Some(range) => &self.text[range.clone()],
            None if name.is_empty() => &[],
            None => m.bytes(name),
        }
    }
}

/// The `N` of a name that ends in `.N`.
fn numeric_suffix(name: &[u8]) -> Option<u64> {
    let dot = name.iter().rposition(|byte| !byte.is_ascii_digit()).filter(|&at| name[at] == b'.')?;
    name[dot + 1..].iter().try_fold(0u64, |value, digit| value.checked_mul(10)?.checked_add((digit - b'0').into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settled(names: &[&str], max_size: usize) -> Vec<String> {
        let (m, mut body) = (Module::new(), Body::new(&vec![Type::I32; names.len()]));
        body.arguments().zip(names).for_each(|(argument, name)| body.set_name(argument, m.symbol(name)));
        let mut settled = LocalNames::default();
        settled.settle(&m, &body, max_size);
        body.arguments().map(|argument| settled.of_inst(&m, &body, argument).escape_ascii().to_string()).collect()
    }

    #[test]
    fn a_suffix_avoids_the_names_that_come_later() {
        assert_eq!(settled(&["x", "x", "", "x.1", "x"], 1024), ["x", "x.2", "", "x.1", "x.3"]);
    }

    #[test]
    fn the_suffix_counts_towards_the_limit() {
        assert_eq!(settled(&["abcde", "abcde", "abcdef"], 5), ["abcde", "abc.1", "abc.2"]);
        assert_eq!(settled(&["ab", "ab", "abc"], 2), ["ab", "", ""]);
    }
}
