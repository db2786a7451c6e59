//! Finds the functions that may hold the address of another function's block.
//!
//! A linker loads bodies lazily and then takes them away, so it must be told which to load together.

use planish_ir::{Body, Constant, GlobalFinder, GlobalId};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::numbering::Numbering;

/// For each function that has a block whose address is taken, the value ids of the others that mention it at all.
pub struct LabelUsers(FxHashMap<GlobalId, Vec<u64>>);

impl LabelUsers {
    pub fn find(numbering: &Numbering<'_>, functions: &[(GlobalId, &Body)]) -> Self {
        let m = numbering.m;
        let owner = |&constant| match *m.constant_data(constant)? {
            Constant::BlockAddress(function, _) => Some((function, Vec::new())),
            _ => None,
        };
        let mut users: FxHashMap<_, _> = numbering.constants.iter().filter_map(owner).collect();
        if users.is_empty() {
            return Self(users);
        }
        let mentions = functions.par_iter().flat_map_iter(|&(user, body)| {
            let mut found = Vec::new();
            GlobalFinder::default().find_in_body(m, body, &mut |global| {
                found.extend((global != user && users.contains_key(&global)).then_some((global, user)));
            });
            found
        });
        for (function, user) in mentions.collect::<Vec<_>>() {
            users.entry(function).or_default().push(numbering.constant_id(user.into()));
        }
        users.values_mut().for_each(Vec::dedup);
        Self(users)
    }

    pub fn of(&self, function: GlobalId) -> &[u64] {
        self.0.get(&function).map_or(&[], Vec::as_slice)
    }
}
