//! Finding the globals that constants and bodies mention.

use std::borrow::Cow;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::{Body, Constant, GlobalId, Module, Type, Value};

/// Walks constants down to their globals, entering each composite constant once until it is reset.
#[derive(Default)]
pub struct GlobalFinder {
    seen: FxHashSet<Value>,
    stack: Vec<Value>,
}

impl GlobalFinder {
    /// Forgets which constants have been entered.
    pub fn reset(&mut self) {
        if !self.seen.is_empty() {
            self.seen = FxHashSet::default();
        }
    }

    /// Reports the globals in `value`, perhaps more than once.
    #[inline]
    pub fn find(&mut self, m: &Module, value: Value, found: &mut impl FnMut(GlobalId)) {
        match value.as_global() {
            Some(global) => found(global),
            None if value.may_mention_globals() => self.find_nested(m, value, found),
            None => {}
        }
    }

    fn find_nested(&mut self, m: &Module, value: Value, found: &mut dyn FnMut(GlobalId)) {
        self.stack.push(value);
        while let Some(value) = self.stack.pop() {
            let mut parts = m.constant_data(value).into_iter().flat_map(Constant::parts).peekable();
            match value.as_global() {
                Some(global) => found(global),
                None if parts.peek().is_some() && self.seen.insert(value) => {
                    self.stack.extend(parts.filter(|part| part.may_mention_globals()));
                }
                None => {}
            }
        }
    }

    /// Reports the globals that a body's instructions and personality mention, in that order.
    pub fn find_in_body(&mut self, m: &Module, body: &Body, found: &mut impl FnMut(GlobalId)) {
        let operands = body.all_insts().flat_map(|inst| body.operands(inst));
        operands.chain(&body.personality).for_each(|&operand| self.find(m, operand, found));
    }
}

/// The globals that a body's instructions mention, in the order of mention and with repeats.
#[derive(Clone, Default)]
pub struct Mentions {
    /// Each global that is called, with the signature that it is called with.
    pub calls: Box<[(GlobalId, Type)]>,
    /// All other mentions. Several within one composite constant may count as one.
    pub others: Box<[GlobalId]>,
}

impl Mentions {
    /// Every mention, the calls first.
    pub fn all(&self) -> impl Iterator<Item = GlobalId> + '_ {
        self.calls.iter().map(|call| call.0).chain(self.others.iter().copied())
    }
}

impl Body {
    /// The globals that the instructions mention. The personality and debug records do not count.
    pub fn mentions(&self, m: &Module) -> Cow<'_, Mentions> {
        match &self.mentions {
            Some((version, mentions)) if *version == self.version() => Cow::Borrowed(mentions),
            _ => Cow::Owned(self.find_mentions(m)),
        }
    }

    /// Works out [`Body::mentions`] now, while the body is at hand, and keeps the answer until the next edit.
    pub fn remember_mentions(&mut self, m: &Module) {
        if let Cow::Owned(mentions) = self.mentions(m) {
            self.mentions = Some((self.version(), mentions));
        }
    }

    fn find_mentions(&self, m: &Module) -> Mentions {
        let (mut calls, mut others) = (SmallVec::<[_; 32]>::new(), SmallVec::<[_; 32]>::new());
        let mut finder = GlobalFinder::default();
        for inst in self.all_insts() {
            let (operation, operands) = (self.operation(inst), self.operands(inst));
            let callee = operation.opcode.is_call().then(|| operands[0].as_global()).flatten();
            calls.extend(callee.map(|id| (id, m.call_site_data(operation.call_site()).function_type)));
            for &operand in &operands[usize::from(callee.is_some())..] {
                finder.find(m, operand, &mut |found| others.push(found));
            }
        }
        Mentions { calls: calls[..].into(), others: others[..].into() }
    }
}
