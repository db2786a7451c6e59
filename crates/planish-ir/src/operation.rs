//! Everything about an instruction but its operands and its place.

use crate::{Align, AtomicOrdering, CallSiteId, Flags, Module, Opcode, Predicate, RmwOp, Symbol, TailKind, Type};

/// The threads with which an atomic access synchronises. The default is all of them.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct SyncScope(u16);

impl Module {
    /// The scope with this name, the empty one being the default. `None` past 65,536 scopes in one module.
    pub fn sync_scope(&self, name: Symbol) -> Option<SyncScope> {
        self.sync_scopes.intern(name).try_into().ok().map(SyncScope)
    }

    /// The name of a scope.
    pub fn sync_scope_name(&self, scope: SyncScope) -> Symbol {
        *self.sync_scopes.get(scope.0.into())
    }
}

/// How a `load`, `store`, `fence`, `cmpxchg` or `atomicrmw` touches memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct Access {
    /// What the address is sure to be a multiple of.
    pub align: Align,
    /// Whether it must happen exactly as written.
    pub volatile: bool,
    /// How it is ordered with the accesses of other threads.
    pub ordering: AtomicOrdering,
    /// Which threads those are.
    pub scope: SyncScope,
    /// For `cmpxchg` only.
    pub failure_ordering: AtomicOrdering,
    /// For `cmpxchg` only.
    pub weak: bool,
}

impl Access {
    /// An access that is neither volatile nor atomic.
    #[inline]
    pub fn plain(align: Align) -> Access {
        Access { align, ..Access::default() }
    }

    /// Whether it is neither volatile nor atomic.
    #[inline]
    pub fn is_plain(self) -> bool {
        !self.volatile && self.ordering == AtomicOrdering::NotAtomic
    }

    #[inline]
    fn pack(self) -> u32 {
        let orderings = (self.ordering as u32) << 8 | (self.failure_ordering as u32) << 11;
        let marks = u32::from(self.volatile) << 6 | u32::from(self.weak) << 7;
        self.align.log2() | marks | orderings | u32::from(self.scope.0) << 16
    }

    #[inline]
    fn unpack(word: u32) -> Access {
        let ordering = |shift: u32| AtomicOrdering::ALL.get((word >> shift & 7) as usize).copied().unwrap_or_default();
        Access {
            align: Align(word as u8 & ALIGN_MASK),
            volatile: word >> 6 & 1 != 0,
            weak: word >> 7 & 1 != 0,
            ordering: ordering(8),
            failure_ordering: ordering(11),
            scope: SyncScope((word >> 16) as u16),
        }
    }
}

const ALIGN_MASK: u8 = 63;

/// What an `alloca` reserves.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Allocation {
    /// The type of one element. The operand counts them.
    pub ty: Type,
    /// The alignment of the first.
    pub align: Align,
    /// Whether it holds the `inalloca` arguments of a call.
    pub in_alloca: bool,
    /// Whether it is a `swifterror` slot.
    pub swift_error: bool,
}

/// An opcode with its result type, flags and other settings. Equal pure operations on equal operands are equal values.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Operation {
    /// What is done.
    pub opcode: Opcode,
    variant: u8,
    /// The flags.
    pub flags: Flags,
    /// The type of the result.
    pub ty: Type,
    detail: u32,
}

impl Operation {
    /// An operation whose opcode has no settings of its own.
    #[inline]
    pub const fn new(opcode: Opcode, ty: Type) -> Operation {
        Operation { opcode, variant: 0, flags: Flags::empty(), ty, detail: 0 }
    }

    /// This operation with exactly these flags.
    #[inline]
    pub fn with_flags(self, flags: Flags) -> Operation {
        Operation { flags, ..self }
    }

    /// An `icmp` or `fcmp`, whose result `ty` is `i1` or a vector of it.
    #[inline]
    pub fn compare(predicate: Predicate, ty: Type) -> Operation {
        let opcode = if predicate.is_float() { Opcode::FCmp } else { Opcode::ICmp };
        Operation { variant: predicate as u8, ..Operation::new(opcode, ty) }
    }

    /// The predicate of an `icmp` or `fcmp`.
    #[inline]
    pub fn predicate(self) -> Predicate {
        debug_assert!(matches!(self.opcode, Opcode::ICmp | Opcode::FCmp));
        Predicate::ALL[self.variant as usize]
    }

    /// A `getelementptr` that indexes `source` and gives the pointer, or vector of them, `ty`.
    #[inline]
    pub fn gep(source: Type, ty: Type) -> Operation {
        Operation { detail: source.0, ..Operation::new(Opcode::GetElementPtr, ty) }
    }

    /// The type that a `getelementptr` indexes.
    #[inline]
    pub fn source_type(self) -> Type {
        debug_assert_eq!(self.opcode, Opcode::GetElementPtr);
        Type(self.detail)
    }

    /// An `alloca` that gives the pointer type `ty`.
    pub fn alloca(allocation: Allocation, ty: Type) -> Operation {
        let variant = allocation.align.0 | u8::from(allocation.in_alloca) << 6 | u8::from(allocation.swift_error) << 7;
        Operation { variant, detail: allocation.ty.0, ..Operation::new(Opcode::Alloca, ty) }
    }

    /// What an `alloca` reserves.
    #[inline]
    pub fn allocation(self) -> Allocation {
        debug_assert_eq!(self.opcode, Opcode::Alloca);
        let (align, mark) = (Align(self.variant & ALIGN_MASK), |bit: u8| self.variant >> bit & 1 != 0);
        Allocation { ty: Type(self.detail), align, in_alloca: mark(6), swift_error: mark(7) }
    }

    /// A `load`, `store`, `fence` or `cmpxchg`.
    #[inline]
    pub fn memory(opcode: Opcode, ty: Type, access: Access) -> Operation {
        Operation::new(opcode, ty).with_access(access)
    }

    /// An `atomicrmw`.
    pub fn atomic_rmw(op: RmwOp, ty: Type, access: Access) -> Operation {
        Operation { variant: op as u8, ..Operation::memory(Opcode::AtomicRmw, ty, access) }
    }

    /// This memory operation with another access.
    #[inline]
    pub fn with_access(self, access: Access) -> Operation {
        Operation { detail: access.pack(), ..self }
    }

    /// How a `load`, `store`, `fence`, `cmpxchg` or `atomicrmw` touches memory.
    #[inline]
    pub fn access(self) -> Access {
        debug_assert!((Opcode::Load..=Opcode::AtomicRmw).contains(&self.opcode));
        Access::unpack(self.detail)
    }

    /// The operation of an `atomicrmw`.
    pub fn rmw_op(self) -> RmwOp {
        debug_assert_eq!(self.opcode, Opcode::AtomicRmw);
        RmwOp::ALL[self.variant as usize]
    }

    /// A `call`, `invoke` or `callbr`.
    #[inline]
    pub fn call(opcode: Opcode, ty: Type, site: CallSiteId) -> Operation {
        Operation::new(opcode, ty).with_call_site(site)
    }

    /// This call with another signature, attributes or bundles.
    #[inline]
    pub fn with_call_site(self, site: CallSiteId) -> Operation {
        Operation { detail: site.0, ..self }
    }

    /// The signature, attributes and bundles of a call.
    #[inline]
    pub fn call_site(self) -> CallSiteId {
        debug_assert!(self.opcode.is_call());
        CallSiteId(self.detail)
    }

    /// This `call` with another tail marker.
    pub fn with_tail(self, tail: TailKind) -> Operation {
        Operation { variant: tail as u8, ..self }
    }

    /// The tail marker of a call.
    #[inline]
    pub fn tail(self) -> TailKind {
        debug_assert!(self.opcode.is_call());
        TailKind::ALL[self.variant as usize]
    }

    /// A `landingpad`.
    pub fn landing_pad(ty: Type, cleanup: bool) -> Operation {
        Operation { variant: cleanup.into(), ..Operation::new(Opcode::LandingPad, ty) }
    }

    /// Whether this is a `landingpad` marked `cleanup`.
    pub fn is_cleanup(self) -> bool {
        self.opcode == Opcode::LandingPad && self.variant != 0
    }

    /// A `catchswitch`.
    pub fn catch_switch(has_unwind_target: bool) -> Operation {
        Operation { variant: has_unwind_target.into(), ..Operation::new(Opcode::CatchSwitch, Type::TOKEN) }
    }

    /// Whether this is a `catchswitch` that unwinds to its first successor and not to the caller.
    pub fn has_unwind_target(self) -> bool {
        self.opcode == Opcode::CatchSwitch && self.variant != 0
    }
}
