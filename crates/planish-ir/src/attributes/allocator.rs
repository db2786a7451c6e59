//! The payloads of `allockind` and `allocsize`.

use super::{Attr, AttrKind};

bitflags::bitflags! {
    /// The payload of `allockind`: what a function does to the heap.
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    pub struct AllocFlags: u64 {
        /// It makes a new object.
        const ALLOC = 1;
        /// It resizes an object.
        const REALLOC = 2;
        /// It frees an object.
        const FREE = 4;
        /// New memory holds nothing in particular.
        const UNINITIALIZED = 8;
        /// New memory holds zeros.
        const ZEROED = 16;
        /// The `allocalign` parameter gives the alignment.
        const ALIGNED = 32;
    }
}

/// The payload of `allocsize`: the positions of the parameters whose product is the size of the new object.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct SizeParameters {
    /// The size of one element.
    pub size: u32,
    /// The number of elements, unless there is just one.
    pub count: Option<u32>,
}

impl SizeParameters {
    /// The parameters that an attribute's integer stands for.
    pub fn from_bits(bits: u64) -> SizeParameters {
        SizeParameters { size: (bits >> 32) as u32, count: Some(bits as u32).filter(|&count| count != u32::MAX) }
    }

    /// The attribute's integer.
    pub fn bits(self) -> u64 {
        u64::from(self.size) << 32 | u64::from(self.count.unwrap_or(u32::MAX))
    }
}

impl From<AllocFlags> for Attr {
    fn from(flags: AllocFlags) -> Attr {
        Attr::Int(AttrKind::AllocKind, flags.bits())
    }
}

impl From<SizeParameters> for Attr {
    fn from(parameters: SizeParameters) -> Attr {
        Attr::Int(AttrKind::AllocSize, parameters.bits())
    }
}
