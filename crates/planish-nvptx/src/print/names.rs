//! Names that PTX accepts: a letter, `_` or `$`, then those and digits.

use std::fmt::Write;

use planish_ir::{GlobalId, Module, SecondaryMap};
use rustc_hash::FxHashSet;

use crate::abi::Local;

/// Identifiers that `ptxas` takes for something else.
const RESERVED: [&str; 5] = ["_", "$", "WARP_SZ", "function_name", "inlined_at"];
pub(super) const LABEL_STEM: &str = "$L__BB";

pub(super) struct Names {
    globals: SecondaryMap<GlobalId, String>,
    /// What ends the names that functions declare for themselves, so that they hide no global.
    pub local_suffix: String,
}

impl Names {
    /// Legal names are kept. The others are mended, and numbered if that makes them clash.
    pub fn new(m: &Module) -> Names {
        let ids = || m.globals().iter().copied().filter(|&id| !m.global(id).has_reserved_name());
        let mut globals = SecondaryMap::<GlobalId, String>::new();
        ids().for_each(|id| globals[id] = mended(m.bytes(m.global(id).name())));
        let (kept, changed): (Vec<_>, Vec<_>) =
            ids().partition(|&id| globals[id].as_bytes() == m.bytes(m.global(id).name()));
        let (mut taken, mut number) = (FxHashSet::from_iter(kept.iter().map(|&id| globals[id].clone())), 0);
        for id in changed {
            let stem = globals[id].len();
            while !taken.insert(globals[id].clone()) {
                number += 1;
                globals[id].replace_range(stem.., &format!("_{number}"));
            }
        }
        let dollars = ids().filter_map(|id| dollars_after_local_name(&globals[id])).max();
        Names { globals, local_suffix: "$".repeat(dollars.map_or(0, |most| most + 1)) }
    }

    pub fn of(&self, id: GlobalId) -> &str {
        &self.globals[id]
    }

    pub fn write_local(&self, function: GlobalId, kind: Local, number: u32, out: &mut String) {
        let owner = if let Local::Parameter = kind { self.of(function) } else { "" };
        let _ = write!(out, "{owner}{}{number}{}", kind.stem(), self.local_suffix);
    }
}

fn mended(name: &[u8]) -> String {
    let mut legal = String::new();
    for &byte in name {
        match byte {
            b'_' | b'$' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => legal.push(byte.into()),
            _ => legal += "_$_",
        }
    }
    match legal.bytes().next() {
        None => "__unnamed".to_owned(),
        Some(first) if first.is_ascii_digit() || RESERVED.contains(&&*legal) => format!("_$_{legal}"),
        Some(_) => legal,
    }
}

/// If a function could declare this name for itself, with how long a suffix.
fn dollars_after_local_name(name: &str) -> Option<usize> {
    let numbered = name.trim_end_matches('$');
    let stem = numbered.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_local =
        stem.ends_with(Local::Parameter.stem()) || stem == LABEL_STEM || Local::ALL.iter().any(|it| it.stem() == stem);
    (is_local && stem.len() < numbered.len()).then_some(name.len() - numbered.len())
}
