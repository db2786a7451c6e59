//! Hash tables that are kept from one function to the next.

use rustc_hash::FxHashMap;

/// Empties a table that is about to take up to `size` entries. Clearing takes time in proportion to the capacity, so one
/// that a much larger function has left is given up.
pub(crate) fn reset_table<K, V>(table: &mut FxHashMap<K, V>, size: usize) {
    if table.capacity() > 1024 + 32 * size {
        *table = Default::default();
    }
    table.clear();
}
