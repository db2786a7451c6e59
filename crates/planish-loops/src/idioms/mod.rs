//! Loops that do what a library function or one instruction does, or a table could.

mod bit_sums;
mod checksums;
mod scans;
mod transfers;

use planish_pass::FunctionContext;

use crate::snapshot::Snapshot;

/// How many levels of a nest can become one transfer.
const MAX_ROUNDS: usize = 3;

/// Replaces the fills and copies that innermost loops make piece by piece, their searches for the end of a string
/// or of a word's bits, and their bit-by-bit checksums. A loop that is left with nothing to do is deleted.
pub fn replace_idioms(cx: &mut FunctionContext<'_>) {
    for _ in 0..MAX_ROUNDS {
        let Some(snapshot) = Snapshot::take(cx) else { return };
        let version = cx.body.version();
        for this in snapshot.forest.inner_first().filter(|&this| snapshot.forest.is_innermost(this)) {
            transfers::replace_stores(cx, &snapshot, this);
            scans::count_ahead(cx, &snapshot, this);
            checksums::look_up(cx, &snapshot, this);
        }
        if cx.body.version() == version {
            return;
        }
        crate::delete_loops(cx);
    }
}
