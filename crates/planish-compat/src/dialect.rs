//! The releases that can be written, and the one table of how they differ.

use planish_ir::metadata::schema::Field;
use planish_ir::{AttrKind, Intrinsic, Module, NodeKind, RecordKind, RmwOp};

use crate::Error;

/// The IR of one release of LLVM. The default is the newest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct Dialect(u32);

/// Something that not every release has. Fields of debug nodes carry their release in their own table.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Feature {
    /// `captures(...)`, in place of `nocapture`.
    Captures,
    /// `errnomem` in `memory(...)`.
    ErrnoMemory,
    /// `target_mem0` and `target_mem1` in `memory(...)`.
    TargetMemory,
    /// `"frame-pointer"="non-leaf-no-reserve"`.
    UnreservedFramePointer,
    /// `icmp samesign`.
    SameSign,
    /// Fast-math flags on `fptrunc`, `fpext` and whatever gives a struct.
    WiderFastMath,
    /// `ptrtoaddr`.
    PtrToAddr,
    /// The fifth operand of a `ptrauth` constant.
    PtrAuthDeactivation,
    /// The atom group and rank of a location.
    KeyInstructions,
    /// Sizes and offsets of debug types that are metadata, and so may be computed.
    ComputedSizes,
    /// Lifetime markers without a size operand.
    UnsizedLifetimes,
    /// Masked accesses whose alignment is an attribute and not an operand.
    MaskedAlignAttribute,
    /// `llvm.coro.end` without a result.
    VoidCoroEnd,
    /// `llvm.thread.pointer` in any address space.
    OverloadedThreadPointer,
    /// `<1 x i64>` in the MMX intrinsics, in place of `x86_mmx`.
    MmxAsVector,
    /// The mixed-size pointers in AArch64's data layout.
    AArch64MixedPointers,
    /// `i128` aligned to its size on PowerPC, SPARC, MIPS and WebAssembly.
    WidelyAlignedI128,
    /// The index width of buffer resources in AMDGPU's data layout.
    AmdgpuResourceIndex,
    /// The mangling in AMDGPU's data layout.
    AmdgpuMangling,
    /// Tensor memory in NVPTX's data layout.
    NvptxTensorMemory,
    /// `i256` in NVPTX's data layout.
    NvptxI256,
    /// An attribute.
    Attribute(AttrKind),
    /// An intrinsic, under its present name.
    Intrinsic(Intrinsic),
    /// An operation of `atomicrmw`.
    Rmw(RmwOp),
    /// A kind of debug node.
    Node(NodeKind),
    /// A kind of debug record.
    Record(RecordKind),
}

impl Feature {
    /// The first release that has the feature, among those that can be written.
    pub fn since(self) -> u32 {
        use {AttrKind as A, Feature::*, planish_ir::Intrinsic as I};
        match self {
            SameSign | WiderFastMath | MmxAsVector | AArch64MixedPointers | WidelyAlignedI128 => 20,
            Attribute(A::CoroElideSafe | A::NoDivergenceSource | A::NoExt) => 20,
            Attribute(A::SanitizeRealtime | A::SanitizeRealtimeBlocking | A::SanitizeType) => 20,
            Intrinsic(I::Atan2 | I::ConstrainedAtan2 | I::SinCos | I::MinimumNum | I::MaximumNum) => 20,
            Intrinsic(I::FakeUse | I::MemsetPattern | I::CoroBeginCustomAbi) => 20,
            Intrinsic(I::StepVector | I::VectorMatch | I::VectorExtractLastActive) => 20,
            Rmw(RmwOp::USubCond | RmwOp::USubSat) => 20,

            Captures | ErrnoMemory | KeyInstructions | ComputedSizes | OverloadedThreadPointer => 21,
            AmdgpuResourceIndex | NvptxTensorMemory | Attribute(A::DeadOnReturn) => 21,
            Intrinsic(I::Modf | I::SinCosPi | I::ObjcClaimAutoreleasedReturnValue) => 21,
            Intrinsic(I::VectorHistogramUAddSat | I::VectorHistogramUMax | I::VectorHistogramUMin) => 21,
            Intrinsic(I::VectorInterleave3 | I::VectorInterleave4 | I::VectorInterleave5) => 21,
            Intrinsic(I::VectorInterleave6 | I::VectorInterleave7 | I::VectorInterleave8) => 21,
            Intrinsic(I::VectorDeinterleave3 | I::VectorDeinterleave4 | I::VectorDeinterleave5) => 21,
            Intrinsic(I::VectorDeinterleave6 | I::VectorDeinterleave7 | I::VectorDeinterleave8) => 21,
            Rmw(RmwOp::FMaximum | RmwOp::FMinimum) | Node(NodeKind::FixedPointType | NodeKind::SubrangeType) => 21,

            TargetMemory | UnreservedFramePointer | PtrToAddr | PtrAuthDeactivation | NvptxI256 => 22,
            UnsizedLifetimes | MaskedAlignAttribute | VoidCoroEnd | Record(RecordKind::DeclareValue) => 22,
            AmdgpuMangling | Attribute(A::NoCreateUndefOrPoison | A::SanitizeAllocToken) => 22,
            Intrinsic(I::AllowSanitizeAddress | I::AllowSanitizeHwaddress) => 22,
            Intrinsic(I::AllowSanitizeMemory | I::AllowSanitizeThread | I::AllocTokenId) => 22,
            Intrinsic(I::Clmul | I::CoroIsInRamp | I::ProtectedFieldPtr | I::RelocNone | I::StackAddress) => 22,
            Intrinsic(I::LoopDependenceRawMask | I::LoopDependenceWarMask | I::VpLoadFf) => 22,
            Intrinsic(I::VectorPartialReduceAdd | I::VectorPartialReduceFAdd) => 22,
            Intrinsic(I::VectorSpliceLeft | I::VectorSpliceRight) => 22,

            Attribute(_) | Intrinsic(_) | Rmw(_) | Node(_) | Record(_) => Dialect::OLDEST.0,
        }
    }
}

impl Default for Dialect {
    fn default() -> Dialect {
        Dialect::NEWEST
    }
}

impl Dialect {
    /// The oldest release that can be written.
    pub const OLDEST: Dialect = Dialect(19);
    /// The release whose IR planish holds in memory.
    pub const NEWEST: Dialect = Dialect(22);

    /// The dialect of a major release, if it can be written.
    pub fn new(release: u32) -> Option<Dialect> {
        (Self::OLDEST.0..=Self::NEWEST.0).contains(&release).then_some(Dialect(release))
    }

    /// The dialect nearest to the release that made the module, or the newest if that is not known.
    pub fn of_input(m: &Module) -> Dialect {
        m.producer_version.map_or(Self::NEWEST, |release| Dialect(release.clamp(Self::OLDEST.0, Self::NEWEST.0)))
    }

    /// The major release.
    pub fn release(self) -> u32 {
        self.0
    }

    /// Whether this release has a feature.
    pub fn has(self, feature: Feature) -> bool {
        self.0 >= feature.since()
    }

    /// Whether this release has a field of a debug node.
    #[inline]
    pub fn has_field(self, field: &Field) -> bool {
        self.0 >= field.since
    }

    /// Fails unless this release has a feature, which `what` describes.
    pub(crate) fn require(self, feature: Feature, what: impl FnOnce() -> String) -> Result<(), Error> {
        if self.has(feature) { Ok(()) } else { Err(self.lacks(what(), feature.since())) }
    }

    pub(crate) fn lacks(self, what: String, needed: u32) -> Error {
        Error::Unsupported { release: self.0, what, needed }
    }
}
