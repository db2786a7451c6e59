//! What is known of each target-independent intrinsic: its name, signature and attributes.

use super::{Intrinsic, rows};

/// The shape of one result or parameter of an intrinsic.
///
/// Each `Any*` pattern opens an overloaded *slot*. Slots are numbered from zero, results first, and their types make up
/// the suffix of the mangled name. The other patterns that carry a number derive their type from that slot.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum TypePattern {
    /// `i1`.
    I1,
    /// `i8`.
    I8,
    /// `i16`.
    I16,
    /// `i32`.
    I32,
    /// `i64`.
    I64,
    /// `double`.
    Double,
    /// `ptr` in address space zero.
    Ptr,
    /// `token`.
    Token,
    /// `metadata`.
    Metadata,
    /// Any type.
    Any,
    /// An integer or a vector of integers.
    AnyInt,
    /// A float or a vector of floats.
    AnyFloat,
    /// A pointer in any address space.
    AnyPtr,
    /// Any vector.
    AnyVector,
    /// A vector of pointers with as many lanes as the slot. It opens a slot of its own.
    AnyPtrsLike(u8),
    /// The slot's type.
    Same(u8),
    /// The element type of the slot's vector.
    Element(u8),
    /// `i1`, or a vector of `i1` with as many lanes as the slot.
    Mask(u8),
    /// One of so many equal parts of the slot's vector: `Part(0, 2)` is half of slot 0.
    Part(u8, u8),
}

impl TypePattern {
    /// Whether this pattern opens an overloaded slot.
    pub const fn opens_slot(self) -> bool {
        use TypePattern::*;
        matches!(self, Any | AnyInt | AnyFloat | AnyPtr | AnyVector | AnyPtrsLike(_))
    }
}

/// Where an intrinsic may touch memory.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum IntrinsicReach {
    /// What its pointer arguments point to.
    Arguments,
    /// Memory that the module cannot name.
    Hidden,
    /// Both of the above.
    ArgumentsOrHidden,
    /// All memory.
    Anywhere,
}

/// What an intrinsic does to memory.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum IntrinsicMemory {
    /// Nothing.
    NoMemory,
    /// It only reads.
    Reads(IntrinsicReach),
    /// It only writes.
    Writes(IntrinsicReach),
    /// It reads and writes.
    Uses(IntrinsicReach),
}

bitflags::bitflags! {
    /// Facts about an intrinsic as a whole. Most are the function attribute of the same name.
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct IntrinsicFlags: u16 {
        /// `nounwind`.
        const NO_UNWIND = 1 << 0;
        /// `willreturn`.
        const WILL_RETURN = 1 << 1;
        /// `nocallback`.
        const NO_CALLBACK = 1 << 2;
        /// `nofree`.
        const NO_FREE = 1 << 3;
        /// `nosync`.
        const NO_SYNC = 1 << 4;
        /// `speculatable`.
        const SPECULATABLE = 1 << 5;
        /// `nocreateundeforpoison`.
        const NO_POISON = 1 << 6;
        /// `convergent`.
        const CONVERGENT = 1 << 7;
        /// `cold`.
        const COLD = 1 << 8;
        /// `noreturn`.
        const NO_RETURN = 1 << 9;
        /// `noduplicate`.
        const NO_DUPLICATE = 1 << 10;
        /// `nomerge`.
        const NO_MERGE = 1 << 11;
        /// `strictfp`.
        const STRICT_FP = 1 << 12;
        /// The first two arguments may be swapped.
        const COMMUTATIVE = 1 << 13;
        /// More arguments may follow the listed ones.
        const VARIADIC = 1 << 14;
    }
}

bitflags::bitflags! {
    /// The attributes of one parameter, or of the result, of an intrinsic.
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct IntrinsicOperandFlags: u16 {
        /// `immarg`.
        const IMM = 1 << 0;
        /// `captures(none)`.
        const NO_CAPTURE = 1 << 1;
        /// `noalias`.
        const NO_ALIAS = 1 << 2;
        /// `noundef`.
        const NO_UNDEF = 1 << 3;
        /// `nonnull`.
        const NON_NULL = 1 << 4;
        /// `readnone`.
        const READ_NONE = 1 << 5;
        /// `readonly`.
        const READ_ONLY = 1 << 6;
        /// `writeonly`.
        const WRITE_ONLY = 1 << 7;
        /// `returned`.
        const RETURNED = 1 << 8;
        /// `range(-1, 2)`: the result of a three-way comparison.
        const ORDERING = 1 << 9;
    }
}

/// One parameter of an intrinsic.
#[derive(Clone, Copy, Debug)]
pub struct IntrinsicParameter {
    /// Its type.
    pub pattern: TypePattern,
    /// Its attributes.
    pub flags: IntrinsicOperandFlags,
}

/// One row of the table of intrinsics.
#[derive(Debug)]
pub struct IntrinsicInfo {
    /// The name with no type suffix, such as `llvm.abs`.
    pub name: &'static str,
    /// None for `void`; several for a literal structure.
    pub results: &'static [TypePattern],
    /// The attributes of the result.
    pub result_flags: IntrinsicOperandFlags,
    /// The fixed parameters.
    pub parameters: &'static [IntrinsicParameter],
    /// What it does to memory.
    pub memory: IntrinsicMemory,
    /// Its other attributes.
    pub flags: IntrinsicFlags,
}

impl IntrinsicInfo {
    /// The patterns of the results and then of the parameters, which is the order that numbers the slots.
    pub fn patterns(&self) -> impl Iterator<Item = TypePattern> {
        self.results.iter().copied().chain(self.parameters.iter().map(|parameter| parameter.pattern))
    }

    /// How many overloaded types there are.
    pub fn slot_count(&self) -> usize {
        self.patterns().filter(|pattern| pattern.opens_slot()).count()
    }
}

impl Intrinsic {
    /// This intrinsic's row of the table.
    pub fn info(self) -> &'static IntrinsicInfo {
        &rows::ROWS[self as usize]
    }

    /// The name with no type suffix, such as `llvm.abs`.
    pub fn name(self) -> &'static str {
        self.info().name
    }

    /// The intrinsic that a function of this name is. Only an overloaded one may have a suffix, which is not checked.
    pub fn from_name(name: &[u8]) -> Option<Intrinsic> {
        let mut stem = name;
        while stem.starts_with(b"llvm.") {
            if let Ok(index) = rows::ROWS.binary_search_by(|row| row.name.as_bytes().cmp(stem)) {
                let fits = stem.len() == name.len() || rows::ROWS[index].slot_count() > 0;
                return fits.then_some(Self::ALL[index]);
            }
            stem = &stem[..stem.iter().rposition(|&byte| byte == b'.')?];
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_intrinsic_is_found_by_its_name() {
        for &intrinsic in Intrinsic::ALL {
            assert_eq!(Intrinsic::from_name(intrinsic.name().as_bytes()), Some(intrinsic));
        }
    }

    #[test]
    fn the_longest_stem_wins() {
        assert_eq!(Intrinsic::from_name(b"llvm.memcpy.p0.p0.i64"), Some(Intrinsic::Memcpy));
        assert_eq!(Intrinsic::from_name(b"llvm.memcpy.inline.p0.p0.i64"), Some(Intrinsic::MemcpyInline));
        for name in ["llvm.trap.i32", "llvm.memcpyx", "llvm.", "memcpy", "llvm.x86.sse2.pause"] {
            assert_eq!(Intrinsic::from_name(name.as_bytes()), None, "{name}");
        }
    }
}
