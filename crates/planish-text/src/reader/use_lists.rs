//! `uselistorder` directives. planish has no such order to restore, so they are checked and dropped.

use planish_ir::{Constant, GlobalId, Module, SecondaryMap};

use super::Reader;
use super::parser::{BlockMention, Parser};
use super::split::Entity;
use crate::error::{Parsed, require};

/// What is left to check of a directive once the whole module is read.
pub(super) enum Directive<'s> {
    Block(BlockMention<'s>),
    Global { id: GlobalId, listed: usize, offset: usize },
    Other,
}

impl Reader<'_> {
    /// The directives outside all functions.
    pub(super) fn use_list_orders(&mut self, entities: &[Entity]) {
        // LLVM counts the uses that come before a directive.
        let last_global = self.globals.last().map_or(0, |stated| stated.entity.start);
        let (mut blocks, mut counts) = (Vec::new(), None);
        for &entity in entities {
            match self.entity(entity, |parser| parser.top_level_use_list_order()) {
                Some(Directive::Block(mention)) => blocks.push(mention),
                Some(Directive::Global { id, listed, offset }) if offset > last_global => {
                    let uses = counts.get_or_insert_with(|| use_counts(&self.module))[id];
                    self.errors.note(check_count(uses.unwrap_or(listed), listed, offset));
                }
                _ => {}
            }
        }
        blocks.sort_unstable_by_key(|mention| mention.function.as_u32());
        for block in self.find_blocks(&blocks) {
            self.errors.note(block);
        }
    }
}

/// How often each global is used. That is unknown for one inside a constant, which LLVM may fold or store otherwise.
fn use_counts(m: &Module) -> SecondaryMap<GlobalId, Option<usize>> {
    let mut counts = SecondaryMap::with_default(Some(0));
    for &user in m.globals() {
        let in_body = m
            .body(user)
            .into_iter()
            .flat_map(|body| body.all_insts().flat_map(|inst| body.operands(inst)).chain(&body.personality).copied());
        for id in m.global(user).constants().chain(in_body).filter_map(|value| value.as_global()) {
            counts[id] = counts[id].map(|count| count + 1);
        }
    }
    m.all_constants().flat_map(Constant::parts).filter_map(|part| part.as_global()).for_each(|id| counts[id] = None);
    counts
}

fn check_count(uses: usize, listed: usize, offset: usize) -> Parsed<()> {
    require!(uses == listed, offset, "this value has {uses} uses, but {listed} are put in order");
    Ok(())
}

impl<'s> Parser<'_, 's> {
    /// A directive about a value or a block of the open body, or about a constant.
    pub fn use_list_order(&mut self) -> Parsed<Directive<'s>> {
        self.lexer.expect_word("uselistorder")?;
        let offset = self.lexer.offset();
        if self.locals.is_open && self.lexer.eat_word("label") {
            self.block()?;
            return self.use_order().map(|_| Directive::Other);
        }
        let (_, value) = self.typed_value()?;
        let listed = self.use_order()?;
        if let Some(inst) = value.as_inst() {
            check_count(self.body.uses(inst).count(), listed, offset)?;
        }
        Ok(value.as_global().map_or(Directive::Other, |id| Directive::Global { id, listed, offset }))
    }

    fn top_level_use_list_order(&mut self) -> Parsed<Directive<'s>> {
        if !self.lexer.eat_word("uselistorder_bb") {
            return self.use_list_order();
        }
        let mention = self.block_mention()?;
        self.use_order().map(|_| mention.map_or(Directive::Other, Directive::Block))
    }

    /// Reads `, { 1, 0, ... }`, and gives its length.
    fn use_order(&mut self) -> Parsed<usize> {
        self.lexer.expect(b',')?;
        let (start, mut order) = (self.lexer.offset(), Vec::new());
        self.lexer.expect(b'{')?;
        self.list(b'}', |parser| parser.lexer.unsigned().map(|index| order.push(index)))?;
        require!(!order.is_sorted(), start, "these indices do not change the order");
        order.sort_unstable();
        require!(order.iter().copied().eq(0..order.len() as u64), start, "each use must be listed exactly once");
        Ok(order.len())
    }
}
