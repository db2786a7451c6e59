//! The payloads of `memory(...)` and `captures(...)`.

use std::ops::{BitAnd, BitOr};

bitflags::bitflags! {
    /// Whether something may read or write memory.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct ModRef: u8 {
        /// It may read.
        const READ = 1;
        /// It may write.
        const WRITE = 2;
    }
}

/// The classes of memory that `memory(...)` tells apart.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum MemoryClass {
    /// Memory reached through pointer arguments.
    Argument,
    /// Memory that the module cannot name.
    Inaccessible,
    /// `errno`.
    Errno,
    /// Everything else.
    Other,
    /// State that the target defines.
    Target0,
    /// More state that the target defines.
    Target1,
}

impl MemoryClass {
    /// Every class.
    pub const ALL: [MemoryClass; 6] =
        [Self::Argument, Self::Inaccessible, Self::Errno, Self::Other, Self::Target0, Self::Target1];
}

/// How a function may access each class of memory: two bits a class, as LLVM 22 stores them.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct MemoryEffects(u16);

impl MemoryEffects {
    /// `memory(none)`.
    pub const NONE: MemoryEffects = MemoryEffects(0);
    /// No promise.
    pub const ANY: MemoryEffects = MemoryEffects::everywhere(ModRef::all());

    /// The same access to every class.
    pub const fn everywhere(access: ModRef) -> MemoryEffects {
        MemoryEffects(access.bits() as u16 * 0x555)
    }

    /// Access to one class only.
    pub const fn only(class: MemoryClass, access: ModRef) -> MemoryEffects {
        MemoryEffects::NONE.with(class, access)
    }

    /// The effects that an attribute's integer stands for.
    pub fn from_bits(bits: u64) -> MemoryEffects {
        MemoryEffects(bits as u16) & MemoryEffects::ANY
    }

    /// The attribute's integer.
    pub fn bits(self) -> u64 {
        self.0.into()
    }

    /// The access to one class.
    #[inline]
    pub fn get(self, class: MemoryClass) -> ModRef {
        ModRef::from_bits_truncate((self.0 >> (2 * class as u16)) as u8)
    }

    /// These effects with the access to one class replaced.
    pub const fn with(self, class: MemoryClass, access: ModRef) -> MemoryEffects {
        let shift = 2 * class as u16;
        MemoryEffects(self.0 & !(3 << shift) | (access.bits() as u16) << shift)
    }

    /// The access to all classes together.
    #[inline]
    pub fn overall(self) -> ModRef {
        let any = |access| if self.0 & MemoryEffects::everywhere(access).0 == 0 { ModRef::empty() } else { access };
        any(ModRef::READ) | any(ModRef::WRITE)
    }
}

impl BitAnd for MemoryEffects {
    type Output = MemoryEffects;

    fn bitand(self, other: MemoryEffects) -> MemoryEffects {
        MemoryEffects(self.0 & other.0)
    }
}

impl BitOr for MemoryEffects {
    type Output = MemoryEffects;

    fn bitor(self, other: MemoryEffects) -> MemoryEffects {
        MemoryEffects(self.0 | other.0)
    }
}

bitflags::bitflags! {
    /// What of a pointer may outlive a call.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
    pub struct CaptureParts: u8 {
        /// Whether it is null.
        const ADDRESS_IS_NULL = 1;
        /// Its address.
        const ADDRESS = 3;
        /// The right to read through it.
        const READ_PROVENANCE = 4;
        /// The right to read and write through it.
        const PROVENANCE = 12;
    }
}

/// The payload of `captures(...)`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Captures {
    /// What may escape through the result.
    pub result: CaptureParts,
    /// What may escape in any other way.
    pub other: CaptureParts,
}

impl Captures {
    /// `captures(none)`.
    pub const NONE: Captures = Captures { result: CaptureParts::empty(), other: CaptureParts::empty() };
    /// No promise.
    pub const ALL: Captures = Captures { result: CaptureParts::all(), other: CaptureParts::all() };

    /// The captures that an attribute's integer stands for.
    pub fn from_bits(bits: u64) -> Captures {
        // Each wider part includes the narrower one in the bit below it.
        let parts = |bits: u64| CaptureParts::from_bits_truncate((bits | (bits & 0b1010) >> 1) as u8);
        Captures { result: parts(bits), other: parts(bits >> 4) }
    }

    /// The attribute's integer.
    pub fn bits(self) -> u64 {
        (self.other.bits() << 4 | self.result.bits()).into()
    }
}
