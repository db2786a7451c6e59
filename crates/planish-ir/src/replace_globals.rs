//! Replacing and deleting globals. They have no use lists, so this is done in batches.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::global::Fate;
use crate::{Body, GlobalFinder, GlobalId, Module, Value};

/// So few bodies are not worth waking another thread for.
const BATCH: usize = 256;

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
            false => Some(self.constant(self.constant_type(value), constant.with_parts(parts)?)),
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
