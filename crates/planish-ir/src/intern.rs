//! An append-only set that many threads fill at once. Finding a value that is already there takes no lock.

use std::hash::{BuildHasher, Hash};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Mutex, OnceLock, PoisonError};

use rustc_hash::FxBuildHasher;

use crate::shared_vec::SharedVec;

const SHARDS: usize = 16;
const FIRST_TABLE_SLOTS: usize = 32;
const GENERATIONS: usize = 24;

/// Ids share their word with a tag of up to five bits.
const MAX_ENTRIES: usize = 1 << 27;

pub(crate) fn hash_of(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

pub(crate) struct Interner<T> {
    values: SharedVec<T>,
    /// Each is made when first needed, as a small module would spend more on these than on its contents.
    shards: Box<[OnceLock<Box<Shard>>; SHARDS]>,
}

/// An open-addressed table whose slots hold half a hash and an id plus one. Outgrown tables stay, because readers
/// may still be in them; such a reader can only miss, and then looks again under the lock.
#[derive(Default)]
struct Shard {
    generation: AtomicUsize,
    tables: [OnceLock<Box<[AtomicU64]>>; GENERATIONS],
    len: Mutex<usize>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { values: SharedVec::default(), shards: Box::default() }
    }
}

impl<T> Interner<T> {
    #[inline]
    pub fn get(&self, id: u32) -> &T {
        self.values.get(id as usize)
    }

    /// All values, in an order that depends on timing.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.values.iter()
    }

    pub fn values_mut(&mut self, edit: impl FnMut(&mut T)) {
        self.values.settle().iter_mut().for_each(edit);
    }

    /// Makes the values so far quicker to get.
    pub fn settle(&mut self) {
        self.values.settle();
    }

    fn shard(&self, hash: u64) -> &OnceLock<Box<Shard>> {
        &self.shards[(hash >> 32) as usize % SHARDS]
    }

    #[inline]
    pub fn find(&self, hash: u64, is_wanted: impl Fn(&T) -> bool) -> Option<u32> {
        let shard = self.shard(hash).get()?;
        let table = shard.tables[shard.generation.load(Acquire)].get()?;
        let mut index = hash as usize;
        loop {
            index &= table.len() - 1;
            let slot = table[index].load(Acquire);
            let id = (slot as u32).checked_sub(1)?;
            if (slot >> 32) as u32 == hash as u32 && is_wanted(self.get(id)) {
                return Some(id);
            }
            index += 1;
        }
    }

    /// The id of the value that `is_wanted` accepts. If there is none, `make` builds it; it must not use this set.
    #[inline]
    pub fn intern_with(&self, hash: u64, is_wanted: impl Fn(&T) -> bool, make: impl FnOnce() -> T) -> u32 {
        self.find(hash, &is_wanted).unwrap_or_else(|| self.insert(hash, make(), |known, _| is_wanted(known)))
    }

    pub fn intern(&self, value: T) -> u32
    where
        T: Hash + Eq,
    {
        let hash = hash_of(&value);
        self.find(hash, |known| *known == value).unwrap_or_else(|| self.insert(hash, value, T::eq))
    }

    #[cold]
    pub fn insert(&self, hash: u64, value: T, same: impl Fn(&T, &T) -> bool) -> u32 {
        let shard = self.shard(hash).get_or_init(Box::default);
        let mut len = shard.len.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(id) = self.find(hash, |known| same(known, &value)) {
            return id;
        }
        let id = self.values.push(value);
        assert!(id < MAX_ENTRIES, "a module holds at most {MAX_ENTRIES} distinct items of one kind");
        *len += 1;
        place(shard.table_for(*len), hash << 32 | (id as u64 + 1));
        id as u32
    }
}

impl Shard {
    /// The current table, grown if `len` entries would fill more than half of it.
    fn table_for(&self, len: usize) -> &[AtomicU64] {
        let empty = |generation: usize| (0..FIRST_TABLE_SLOTS << generation).map(|_| AtomicU64::new(0)).collect();
        let generation = self.generation.load(Relaxed);
        let table = self.tables[generation].get_or_init(|| empty(generation));
        if 2 * len <= table.len() {
            return table;
        }
        let grown = self.tables[generation + 1].get_or_init(|| empty(generation + 1));
        table.iter().map(|slot| slot.load(Relaxed)).filter(|&slot| slot != 0).for_each(|slot| place(grown, slot));
        self.generation.store(generation + 1, Release);
        grown
    }
}

fn place(table: &[AtomicU64], slot: u64) {
    let mask = table.len() - 1;
    let mut index = (slot >> 32) as usize & mask;
    while table[index].load(Relaxed) != 0 {
        index = (index + 1) & mask;
    }
    table[index].store(slot, Release);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn racing_threads_agree_on_every_id() {
        let set = Interner::default();
        let fill = || (0..50_000u64).map(|number| set.intern(number)).collect::<Vec<_>>();
        let (first, second) = std::thread::scope(|scope| {
            let other = scope.spawn(fill);
            (fill(), other.join().unwrap())
        });
        assert_eq!(first, second);
        assert!(first.iter().zip(0..).all(|(&id, number)| *set.get(id) == number));
        assert_eq!(set.values.len(), 50_000);
    }
}
