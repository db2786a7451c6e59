//! Finding, replacing and deleting the globals that constants mention. Globals have no use lists, so edits to them
//! are batched.

use std::borrow::Cow;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::global::Fate;
use crate::{Body, Constant, ConstantExpr, GlobalId, Module, Type, Value};

/// So few bodies are not worth waking another thread for.
const BATCH: usize = 256;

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

impl Module {
    /// `value` with each global replaced by what `replace` gives, or `None` if that is `None` for any of them.
    /// `memo` holds the results for composite constants, and may be shared by calls with one `replace`.
    pub fn map_globals(
        &self,
        value: Value,
        replace: &impl Fn(GlobalId) -> Option<Value>,
        memo: &mut FxHashMap<Value, Option<Value>>,
    ) -> Option<Value> {
        if let Some(global) = value.as_global() {
            return replace(global);
        }
        let Some(constant) = self.constant_data(value).filter(|constant| constant.parts().next().is_some()) else {
            return Some(value);
        };
        if let Some(&known) = memo.get(&value) {
            return known;
        }
        // Readers bound the depth by `MAX_NESTING`.
        let parts: Option<Vec<_>> = constant.parts().map(|part| self.map_globals(part, replace, memo)).collect();
        let result = parts.and_then(|parts| match constant.parts().eq(parts.iter().copied()) {
            true => Some(value),
            false => Some(self.constant(self.constant_type(value), with_parts(constant, parts)?)),
        });
        memo.insert(value, result);
        result
    }

    /// `value` after all replacements of globals so far, or `None` if it mentions a deleted one.
    #[inline]
    pub fn surviving(&self, value: Value) -> Option<Value> {
        if self.has_retired_globals && value.may_mention_globals() { self.follow_fates(value) } else { Some(value) }
    }

    fn follow_fates(&self, value: Value) -> Option<Value> {
        self.map_globals(value, &|id| self.successor_of(id), &mut FxHashMap::default())
    }

    fn successor_of(&self, id: GlobalId) -> Option<Value> {
        match self.global(id).fate {
            Fate::Live => Some(id.into()),
            Fate::Deleted => None,
            Fate::ReplacedBy(replacement) => self.follow_fates(replacement),
        }
    }

    /// Deletes globals that nothing else mentions, metadata and debug records aside.
    pub fn delete_globals(&mut self, doomed: impl IntoIterator<Item = GlobalId>) {
        self.retire(doomed.into_iter().map(|id| (id, Fate::Deleted)));
    }

    /// Deletes the keys, and puts their values wherever they were mentioned. No value may mention a key.
    pub fn replace_globals(&mut self, replacements: &FxHashMap<GlobalId, Value>) {
        if replacements.is_empty() {
            return;
        }
        self.retire(replacements.iter().map(|(&id, &replacement)| (id, Fate::ReplacedBy(replacement))));
        let substitute =
            |m: &Module, memo: &mut _, value| m.map_globals(value, &|id| m.successor_of(id), memo).unwrap_or(value);
        let mentions_any = |finder: &mut GlobalFinder, id: GlobalId| {
            let mut is_found = false;
            finder.reset();
            for constant in self.global(id).constants() {
                finder.find(self, constant, &mut |id| is_found |= replacements.contains_key(&id));
            }
            is_found.then_some(id)
        };
        let ids = self.order.par_iter().copied().with_min_len(BATCH);
        let mut memo = FxHashMap::default();
        for id in ids.map_init(GlobalFinder::default, mentions_any).flatten_iter().collect::<Vec<_>>() {
            let constants = Vec::from_iter(self.global(id).constants().map(|it| substitute(self, &mut memo, it)));
            self.global_mut(id).constants_mut().zip(constants).for_each(|(slot, value)| *slot = value);
        }
        self.edit_all_bodies(|m, memo, body| {
            if body.mentions(m).all().any(|id| replacements.contains_key(&id)) {
                body.map_constants(|value| substitute(m, memo, value));
            }
            body.personality = body.personality.map(|value| substitute(m, memo, value));
        });
    }

    fn retire(&mut self, fates: impl Iterator<Item = (GlobalId, Fate)>) {
        let mut bodies = Vec::new();
        for (id, fate) in fates {
            let name = self.global(id).name;
            if self.names.get(&name) == Some(&id) {
                self.names.remove(&name);
            }
            self.global_mut(id).fate = fate;
            bodies.push(self.bodies[id].take());
        }
        if bodies.is_empty() {
            return;
        }
        bodies.into_par_iter().with_min_len(BATCH).for_each(drop);
        self.has_retired_globals = true;
        let mut order = std::mem::take(&mut self.order);
        order.retain(|&id| self.global(id).is_live());
        self.order = order;
        self.edit_all_bodies(|m, (), body| body.follow_global_fates_in_records(m));
    }

    /// Edits the bodies in parallel, with some scratch for each task. Unlike `with_bodies`, it settles no requests.
    fn edit_all_bodies<S: Default>(&mut self, edit: impl Fn(&Module, &mut S, &mut Body) + Sync) {
        let mut all = std::mem::take(&mut self.bodies);
        let bodies = Vec::from_iter(all.values_mut().flatten()).into_par_iter().with_min_len(BATCH);
        bodies.for_each_init(S::default, |scratch, body| edit(self, scratch, body));
        self.bodies = all;
    }
}

/// `constant` with other [`Constant::parts`], unless it needs a global where it is given something else.
pub fn with_parts(constant: &Constant, parts: Vec<Value>) -> Option<Constant> {
    Some(match constant {
        Constant::BlockAddress(_, label) => Constant::BlockAddress(parts[0].as_global()?, *label),
        Constant::DsoLocalEquivalent(_) => Constant::DsoLocalEquivalent(parts[0].as_global()?),
        Constant::NoCfi(_) => Constant::NoCfi(parts[0].as_global()?),
        Constant::Splat(_) => Constant::Splat(parts[0]),
        Constant::Aggregate(_) => Constant::Aggregate(parts.into()),
        Constant::Expr(expr) => Constant::Expr(Box::new(ConstantExpr { operands: parts.into(), ..**expr })),
        Constant::PtrAuth(_) => Constant::PtrAuth(parts.try_into().ok()?),
        plain => plain.clone(),
    })
}
