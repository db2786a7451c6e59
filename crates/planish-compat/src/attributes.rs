//! Attributes that others have replaced, and the encodings of `memory(...)` in bitcode.

use planish_ir::{Attr, AttrKind, AttrSet, Captures, MemoryClass, MemoryEffects, ModRef, Module};
use smallvec::SmallVec;

use crate::{Dialect, Feature};

/// The number of `nocapture` in bitcode.
pub const NO_CAPTURE_CODE: u64 = 11;

const ARGUMENTS: MemoryEffects = MemoryEffects::only(MemoryClass::Argument, ModRef::all());
const INACCESSIBLE: MemoryEffects = MemoryEffects::only(MemoryClass::Inaccessible, ModRef::all());

/// The function attributes that `memory(...)` replaced, with their numbers in bitcode.
const OLD_MEMORY: [(&str, u64, MemoryEffects); 6] = [
    ("readnone", 20, MemoryEffects::NONE),
    ("readonly", 21, MemoryEffects::everywhere(ModRef::READ)),
    ("writeonly", 52, MemoryEffects::everywhere(ModRef::WRITE)),
    ("argmemonly", 45, ARGUMENTS),
    ("inaccessiblememonly", 49, INACCESSIBLE),
    ("inaccessiblemem_or_argmemonly", 50, ARGUMENTS.with(MemoryClass::Inaccessible, ModRef::all())),
];

/// Where the version of the encoding stands in a `memory` attribute's integer.
const VERSION_SHIFT: u32 = 56;

/// What stands for an old attribute's keyword now. Some keywords are old only on a function.
#[inline]
pub fn old_attribute_named(name: &[u8], on_function: bool) -> Option<Attr> {
    if !on_function {
        return (name == b"nocapture").then(|| Captures::NONE.into());
    }
    OLD_MEMORY.iter().find(|old| old.0.as_bytes() == name).map(|old| old.2.into())
}

/// What stands for an old attribute's number in bitcode now.
pub fn old_attribute_coded(code: u64, on_function: bool) -> Option<Attr> {
    if !on_function {
        return (code == NO_CAPTURE_CODE).then(|| Captures::NONE.into());
    }
    OLD_MEMORY.iter().find(|old| old.1 == code).map(|old| old.2.into())
}

/// The set of these attributes, in which all the `memory` attributes hold together.
pub fn attr_set(m: &Module, attrs: impl IntoIterator<Item = Attr>) -> AttrSet {
    let mut attrs: SmallVec<[Attr; 8]> = attrs.into_iter().collect();
    let memories = attrs.iter().filter(|attr| attr.kind() == Some(AttrKind::Memory)).filter_map(Attr::as_int);
    attrs.extend(memories.reduce(|all, one| all & one).map(|bits| Attr::Int(AttrKind::Memory, bits)));
    m.attr_set(attrs)
}

/// The effects that a `memory` attribute's integer in bitcode stands for.
pub fn decode_memory(encoded: u64) -> MemoryEffects {
    if encoded >> VERSION_SHIFT != 0 {
        return MemoryEffects::from_bits(encoded);
    }
    // The first encoding has three classes, and counts `errno` among the other memory.
    let access = |class: u32| ModRef::from_bits_truncate((encoded >> (2 * class)) as u8);
    MemoryEffects::everywhere(access(2))
        .with(MemoryClass::Argument, access(0))
        .with(MemoryClass::Inaccessible, access(1))
}

impl Dialect {
    /// The integer of a `memory` attribute in this release's bitcode, for effects that have been downgraded.
    pub fn encode_memory(self, effects: MemoryEffects) -> u64 {
        use MemoryClass::*;
        let (classes, version): (&[_], u64) = match (self.has(Feature::ErrnoMemory), self.has(Feature::TargetMemory)) {
            (false, _) => (&[Argument, Inaccessible, Other], 0),
            (true, false) => (&[Argument, Inaccessible, Errno, Other], 1),
            (true, true) => (&MemoryClass::ALL, 1),
        };
        let bits = classes.iter().rev().fold(0, |bits, &class| bits << 2 | u64::from(effects.get(class).bits()));
        version << VERSION_SHIFT | bits
    }
}

#[test]
fn old_memory_attributes_hold_together_and_survive_the_old_encoding() {
    let m = Module::new();
    let old = [&b"argmemonly"[..], b"readonly"].map(|name| old_attribute_named(name, true).unwrap());
    let expected = MemoryEffects::only(MemoryClass::Argument, ModRef::READ);
    assert_eq!(m.attrs(attr_set(&m, old)), [expected.into()]);
    assert_eq!(old_attribute_named(b"readonly", false), None);

    let effects = MemoryEffects::everywhere(ModRef::READ).with(MemoryClass::Inaccessible, ModRef::WRITE);
    assert_eq!(Dialect::OLDEST.encode_memory(effects), 0b01_10_01);
    for dialect in [Dialect::OLDEST, Dialect::NEWEST] {
        assert_eq!(decode_memory(dialect.encode_memory(effects)), effects);
    }
}
