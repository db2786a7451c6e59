//! A seeded mode that varies what timing would, to find output that depends on it.

use std::sync::Mutex;

use fastrand::Rng;
use planish_ir::{Attr, AttrSet, CallSite, Int, MdKind, Module, Type};

use crate::runner::lock;

/// The most unused items of each kind that are interned at a time.
const DECOYS: usize = 40;

/// Shuffles the order of tasks and perturbs interned ids, as other threads might. The output must stay the same.
pub struct Chaos(Mutex<Rng>);

impl Chaos {
    /// On one thread, a seed always gives the same order and the same ids.
    pub fn new(seed: u64) -> Chaos {
        Chaos(Mutex::new(Rng::with_seed(seed)))
    }

    /// Interns unused items of every kind, so that all later ones get other ids, and other places in hash maps.
    pub fn perturb_ids(&self, m: &Module) {
        let rng = &mut *lock(&self.0);
        for _ in 0..rng.usize(1..=DECOYS) {
            let number = rng.u32(..);
            let (symbol, ty) = (m.symbol(format!("decoy{number}")), m.array_type(Type::I8, number.into()));
            let constant = m.int(Int::new(33, number.into()));
            let attributes = m.attr_list(m.attr_set([Attr::String(symbol, symbol)]), AttrSet::EMPTY, &[]);
            m.call_site(CallSite { attributes, ..CallSite::new(m.function_type(ty, &[], false)) });
            m.attachments([(MdKind::ANNOTATION, m.md_tuple(&[m.md_value(constant)]))]);
        }
    }

    pub(crate) fn shuffle<T>(&self, items: &mut [T]) {
        lock(&self.0).shuffle(items);
    }
}
