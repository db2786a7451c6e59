//! Objects and their addresses.

use std::ops::Range;

use planish_ir::{DataLayout, GlobalId};

use crate::lanes::Origin;
use crate::{Step, Stop, require};

/// What an object is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Storage {
    Function(GlobalId),
    Constant,
    Variable,
    Heap,
    /// In the frame of the call at this depth.
    Stack(usize),
    Freed,
}

pub(crate) struct Object {
    pub storage: Storage,
    /// Its lifetime has not started yet, or has ended.
    pub is_dormant: bool,
    base: u128,
    size: usize,
    pub bytes: Vec<u8>,
    /// One for each byte, or none while no byte has been poison.
    poison: Vec<Option<Origin>>,
}

impl Object {
    pub fn poison(&self, range: Range<usize>) -> &[Option<Origin>] {
        self.poison.get(range).unwrap_or_default()
    }

    pub fn set_poison(&mut self, range: Range<usize>, poison: Option<Origin>) {
        if poison.is_some() || !self.poison.is_empty() {
            self.poison.resize(self.size, None);
            self.poison[range].fill(poison);
        }
    }

    pub fn fill(&mut self, byte: u8) {
        self.bytes.fill(byte);
        self.poison.clear();
    }
}

/// The upper half of an address is the number of an object. Number 0 is what `null` points to.
pub(crate) struct Memory {
    pub objects: Vec<Object>,
    pub pointer_width: u32,
    pub big_endian: bool,
}

impl Memory {
    pub fn new(layout: &DataLayout) -> Memory {
        let null =
            Object { storage: Storage::Freed, is_dormant: false, base: 0, size: 0, bytes: vec![], poison: vec![] };
        Memory { objects: vec![null], pointer_width: layout.pointer_width(0), big_endian: layout.big_endian }
    }

    /// The address of a new object, which is aligned no better than it must be.
    pub fn allocate(&mut self, storage: Storage, size: u128, align: u64, fill: u8) -> Step<u128> {
        let (number, room) = (self.objects.len() as u128, 1u128 << (self.pointer_width / 2));
        if number >= room || size + u128::from(align) > (room / 2).min(1 << 24) {
            return Err(Stop::TooLong);
        }
        let (base, size) = (number * room + room / 4 + u128::from(align), size as usize);
        self.objects.push(Object { storage, is_dormant: false, base, size, bytes: vec![fill; size], poison: vec![] });
        Ok(base)
    }

    pub fn free(&mut self, address: u128) {
        let object = self.object_mut(address);
        (object.storage, object.bytes, object.poison) = (Storage::Freed, vec![], vec![]);
    }

    /// The number of the object nearest to an address.
    pub fn number(&self, address: u128) -> usize {
        Some((address >> (self.pointer_width / 2)) as usize).filter(|&number| number < self.objects.len()).unwrap_or(0)
    }

    pub fn object(&self, address: u128) -> &Object {
        &self.objects[self.number(address)]
    }

    pub fn object_mut(&mut self, address: u128) -> &mut Object {
        let number = self.number(address);
        &mut self.objects[number]
    }

    /// Whether `address` is inside or just after the object nearest to `anchor`.
    pub fn encloses(&self, anchor: u128, address: u128) -> bool {
        let object = self.object(anchor);
        (object.base..=object.base + object.size as u128).contains(&address)
    }

    /// Where these bytes are in their object, which must hold them all.
    pub fn range(&self, address: u128, size: u128) -> Step<Range<usize>> {
        let object = self.object(address);
        require(object.storage != Storage::Freed, "a pointer is null or dangles")?;
        require(address >= object.base && self.encloses(address, address + size), "an access is out of bounds")?;
        let start = (address - object.base) as usize;
        Ok(start..start + size as usize)
    }
}
