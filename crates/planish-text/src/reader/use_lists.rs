//! `uselistorder` directives. planish has no such order to restore, so they are checked and dropped.

use super::parser::{BlockMention, Parser};
use crate::error::{Parsed, require};

impl<'s> Parser<'_, 's> {
    /// A directive about a value or a block of the open body, or about a constant.
    pub fn use_list_order(&mut self) -> Parsed<()> {
        self.lexer.expect_word("uselistorder")?;
        let start = self.lexer.offset();
        if self.locals.is_open && self.lexer.eat_word("label") {
            self.block()?;
            return self.use_order().map(drop);
        }
        let (_, value) = self.typed_value()?;
        let listed = self.use_order()?;
        let uses = value.as_inst().map_or(listed, |inst| self.body.uses(inst).count());
        require!(uses == listed, start, "this value has {uses} uses, but {listed} are put in order");
        Ok(())
    }

    /// A directive outside all functions. Gives the block that it is about, if any.
    pub fn top_level_use_list_order(&mut self) -> Parsed<Option<BlockMention<'s>>> {
        if !self.lexer.eat_word("uselistorder_bb") {
            return self.use_list_order().map(|()| None);
        }
        let mention = self.block_mention()?;
        self.use_order().map(|_| mention)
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
