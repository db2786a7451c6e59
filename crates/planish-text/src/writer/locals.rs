//! The text of each local name or number of a body, rendered once and then copied to each use.

use planish_ir::{Block, Body, EntityRef, Inst, Label, LocalNames, Module, Type};

use super::printer::push_unsigned;
use crate::escape::push_name;

/// Short names are copied as this many bytes, which needs no call, and then cut to size.
const COPIED: usize = 16;
/// What an erased instruction is shown as. Only a broken body mentions one.
const LOST: &[u8] = b"<badref>";

#[derive(Clone, Copy)]
struct Span {
    start: usize,
    length: usize,
}

#[derive(Default)]
pub(super) struct LocalTexts {
    names: LocalNames,
    text: Vec<u8>,
    insts: Vec<Span>,
    blocks: Vec<Span>,
}

impl LocalTexts {
    pub fn fill(&mut self, m: &Module, body: &Body, max_name_size: usize) {
        let Self { names, text, insts, blocks } = self;
        names.settle(m, body, max_name_size);
        text.clear();
        text.extend_from_slice(LOST);
        for (spans, count) in [(&mut *insts, body.inst_count()), (&mut *blocks, body.block_count())] {
            spans.clear();
            spans.resize(count, Span { start: 0, length: LOST.len() });
        }
        let mut numbers = 0..;
        let mut add = |name: &[u8]| {
            let start = text.len();
            text.push(b'%');
            match name {
                [] => push_unsigned(text, numbers.next().unwrap_or_default()),
                _ => push_name(text, name),
            }
            Span { start, length: text.len() - start }
        };
        body.arguments().for_each(|argument| insts[argument.index()] = add(names.of_inst(m, body, argument)));
        for block in body.blocks() {
            blocks[block.index()] = add(names.of_block(m, body, block));
            for inst in body.insts(block).filter(|&inst| body.ty(inst) != Type::VOID) {
                insts[inst.index()] = add(names.of_inst(m, body, inst));
            }
        }
        text.extend_from_slice(&[0; COPIED]);
    }

    /// The text of each block whose address is taken.
    pub fn of_labelled_blocks(m: &Module, body: &Body, max_name_size: usize) -> Vec<(Label, Vec<u8>)> {
        let labelled: Vec<_> = body.blocks().filter_map(|block| Some((body.label(block)?, block))).collect();
        if labelled.is_empty() {
            return Vec::new();
        }
        let mut texts = Self::default();
        texts.fill(m, body, max_name_size);
        labelled.into_iter().map(|(label, block)| (label, texts.block(block).to_vec())).collect()
    }

    /// A block's text, with its `%`.
    pub fn block(&self, block: Block) -> &[u8] {
        let Span { start, length } = self.blocks[block.index()];
        &self.text[start..start + length]
    }

    #[inline]
    pub fn push_inst(&self, out: &mut Vec<u8>, inst: Inst) {
        self.push(out, self.insts[inst.index()]);
    }

    #[inline]
    pub fn push_block(&self, out: &mut Vec<u8>, block: Block) {
        self.push(out, self.blocks[block.index()]);
    }

    #[inline]
    fn push(&self, out: &mut Vec<u8>, Span { start, length }: Span) {
        if length > COPIED {
            return out.extend_from_slice(&self.text[start..start + length]);
        }
        let end = out.len() + length;
        out.extend_from_slice(&self.text[start..start + COPIED]);
        out.truncate(end);
    }
}
