//! `--report`: one HTML page of what each pass cost, and of how it changed chosen functions.

mod graph;
mod listing;
mod page;
mod tokens;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use anyhow::Result;
use planish_ir::{GlobalId, Module};
use planish_pass::{Event, Observer, Outcome, PassResult, Unit};

use self::listing::Listing;
use super::{Watcher, lock};
use crate::cli::output::Output;

/// Unless functions are named, the page follows at most this many, of at most so many instructions together.
const FUNCTIONS_FOLLOWED: usize = 20;
const INSTRUCTIONS_FOLLOWED: usize = 4000;

/// The sum of all runs of one pass.
#[derive(Default)]
struct Totals {
    time: Duration,
    runs: usize,
    /// For a module pass that is not known.
    changes: Option<usize>,
    growth: i64,
}

struct Change {
    pass: String,
    before: Arc<Listing>,
    after: Arc<Listing>,
}

struct History {
    first: Arc<Listing>,
    latest: Arc<Listing>,
    changes: Vec<Change>,
}

pub(super) struct Report<'a> {
    path: &'a Path,
    named: &'a [String],
    /// Each function of the input with its size.
    sizes_at_start: OnceLock<Vec<(GlobalId, usize)>>,
    followed_by_default: OnceLock<Vec<GlobalId>>,
    /// The size that each running pass found its function, or the module, to have. The innermost is last.
    sizes_found: Mutex<HashMap<Option<GlobalId>, Vec<i64>>>,
    totals: Mutex<BTreeMap<String, Totals>>,
    histories: Mutex<HashMap<GlobalId, History>>,
}

fn sizes(m: &Module) -> impl Iterator<Item = (GlobalId, usize)> {
    m.defined_functions().filter_map(|id| Some((id, m.body(id)?.live_inst_count())))
}

fn size_of_unit(unit: Unit<'_>) -> (Option<GlobalId>, i64) {
    match unit {
        Unit::Module(m) => (None, sizes(m).map(|(_, size)| size as i64).sum()),
        Unit::Function { id, body, .. } => (Some(id), body.live_inst_count() as i64),
    }
}

impl<'a> Report<'a> {
    pub(super) fn new(path: &'a Path, named: &'a [String]) -> Report<'a> {
        let (sizes_at_start, followed_by_default, sizes_found, totals, histories) = Default::default();
        Report { path, named, sizes_at_start, followed_by_default, sizes_found, totals, histories }
    }

    fn follows(&self, m: &Module, id: GlobalId) -> bool {
        self.named.iter().any(|name| *name == m.name_of(id))
            || self.followed_by_default.get().is_some_and(|followed| followed.contains(&id))
    }

    /// Looks at the followed functions of a unit, and puts down any change to `pass`.
    fn inspect(&self, unit: Unit<'_>, pass: &dyn Fn() -> String) {
        match unit {
            Unit::Function { module, id, body } if self.follows(module, id) => {
                self.record(id, Listing::new(module, id, body), pass)
            }
            Unit::Function { .. } => {}
            Unit::Module(module) => {
                let bodies = module.defined_functions().filter_map(|id| Some((id, module.body(id)?)));
                bodies.for_each(|(id, body)| self.inspect(Unit::Function { module, id, body }, pass));
            }
        }
    }

    fn record(&self, id: GlobalId, listing: Listing, pass: &dyn Fn() -> String) {
        let (after, mut histories) = (Arc::new(listing), lock(&self.histories));
        let start = || History { first: after.clone(), latest: after.clone(), changes: Vec::new() };
        let history = histories.entry(id).or_insert_with(start);
        let before = std::mem::replace(&mut history.latest, after.clone());
        let has_changed = !before.has_same_code_as(&after);
        history.changes.extend(has_changed.then(|| Change { pass: pass(), before, after }));
    }
}

impl Observer for Report<'_> {
    fn before_pass(&self, event: Event<'_>) {
        let (key, size) = size_of_unit(event.unit);
        lock(&self.sizes_found).entry(key).or_default().push(size);
        // Only a pass that runs others can have made a change that has not been seen.
        if event.depth > 0 {
            self.inspect(event.unit, &|| format!("before {}", event.pass));
        }
    }

    fn after_pass(&self, event: Event<'_>, outcome: Outcome) -> PassResult {
        let (key, size) = size_of_unit(event.unit);
        let growth = size - lock(&self.sizes_found).entry(key).or_default().pop().unwrap_or(size);
        if outcome.has_changed != Some(false) {
            self.inspect(event.unit, &|| event.pass.to_owned());
        }
        let name = format!("{}{}", super::bare(event.pass), if event.depth > 0 { " (nested)" } else { "" });
        let mut totals = lock(&self.totals);
        let totals = totals.entry(name).or_default();
        totals.time += outcome.elapsed;
        totals.runs += 1;
        totals.changes = outcome.has_changed.map(|has_changed| totals.changes.unwrap_or(0) + usize::from(has_changed));
        totals.growth += growth;
        Ok(())
    }
}

impl Watcher for Report<'_> {
    fn begin(&self, m: &Module) {
        let mut candidates = self.sizes_at_start.get_or_init(|| sizes(m).collect()).clone();
        if self.named.is_empty() {
            // Those that must stay come first: most of the others are inlined and deleted.
            candidates.sort_by_key(|&(id, _)| (m.name_of(id) != "main", m.global(id).linkage.is_discardable()));
            let mut room = INSTRUCTIONS_FOLLOWED;
            candidates.retain(|&(_, size)| room.checked_sub(size).inspect(|&left| room = left).is_some());
            self.followed_by_default
                .get_or_init(|| candidates.iter().take(FUNCTIONS_FOLLOWED).map(|it| it.0).collect());
        }
        self.inspect(Unit::Module(m), &String::new);
    }

    fn finish(&self, m: &Module) -> Result<()> {
        let page = page::render(self, m);
        Output::named(self.path).write(|out| out.write_all(page.as_bytes()))
    }
}
