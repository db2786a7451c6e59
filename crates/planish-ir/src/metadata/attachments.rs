//! Metadata attached to instructions.

use smallvec::SmallVec;

use crate::intern::hash_of;
use crate::{Md, Module, Symbol};

/// The name under which metadata is attached, such as `tbaa`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct MdKind(u32);

macro_rules! fixed_kinds {
    ($($constant:ident $number:literal $name:literal;)*) => {
        impl MdKind {
            $(#[doc = concat!("`!", $name, "`")] pub const $constant: MdKind = MdKind($number);)*

            /// The names of the kinds that LLVM numbers alike in every module, in that order.
            const FIXED_NAMES: &[&str] = &[$($name),*];

            fn fixed(name: &[u8]) -> Option<MdKind> {
                match str::from_utf8(name).ok()? { $($name => Some(MdKind::$constant),)* _ => None }
            }
        }
    };
}

fixed_kinds! {
    DBG 0 "dbg";
    TBAA 1 "tbaa";
    PROF 2 "prof";
    FPMATH 3 "fpmath";
    RANGE 4 "range";
    TBAA_STRUCT 5 "tbaa.struct";
    INVARIANT_LOAD 6 "invariant.load";
    ALIAS_SCOPE 7 "alias.scope";
    NOALIAS 8 "noalias";
    NONTEMPORAL 9 "nontemporal";
    MEM_PARALLEL_LOOP_ACCESS 10 "llvm.mem.parallel_loop_access";
    NONNULL 11 "nonnull";
    DEREFERENCEABLE 12 "dereferenceable";
    DEREFERENCEABLE_OR_NULL 13 "dereferenceable_or_null";
    MAKE_IMPLICIT 14 "make.implicit";
    UNPREDICTABLE 15 "unpredictable";
    INVARIANT_GROUP 16 "invariant.group";
    ALIGN 17 "align";
    LOOP 18 "llvm.loop";
    TYPE 19 "type";
    SECTION_PREFIX 20 "section_prefix";
    ABSOLUTE_SYMBOL 21 "absolute_symbol";
    ASSOCIATED 22 "associated";
    CALLEES 23 "callees";
    IRR_LOOP 24 "irr_loop";
    ACCESS_GROUP 25 "llvm.access.group";
    CALLBACK 26 "callback";
    PRESERVE_ACCESS_INDEX 27 "llvm.preserve.access.index";
    VCALL_VISIBILITY 28 "vcall_visibility";
    NOUNDEF 29 "noundef";
    ANNOTATION 30 "annotation";
    NOSANITIZE 31 "nosanitize";
    FUNC_SANITIZE 32 "func_sanitize";
    EXCLUDE 33 "exclude";
    MEMPROF 34 "memprof";
    CALLSITE 35 "callsite";
    KCFI_TYPE 36 "kcfi_type";
    PCSECTIONS 37 "pcsections";
    ASSIGN_ID 38 "DIAssignID";
    CORO_OUTSIDE_FRAME 39 "coro.outside.frame";
    MMRA 40 "mmra";
    NOALIAS_ADDRSPACE 41 "noalias.addrspace";
    CALLEE_TYPE 42 "callee_type";
    NOFREE 43 "nofree";
    CAPTURES 44 "captures";
    ALLOC_TOKEN 45 "alloc_token";
    IMPLICIT_REF 46 "implicit.ref";
}

const FIXED_COUNT: u32 = MdKind::FIXED_NAMES.len() as u32;

impl MdKind {
    /// LLVM's number for this kind, if it is a fixed one.
    pub fn fixed_number(self) -> Option<u32> {
        (self.0 < FIXED_COUNT).then_some(self.0)
    }
}

/// The interned attachments of an instruction, its debug location aside. The default has none.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct Attachments(u32);

impl Attachments {
    /// No attachments.
    pub const EMPTY: Attachments = Attachments(0);
}

impl Module {
    /// The attachment kind with this name.
    pub fn md_kind(&self, name: impl AsRef<[u8]>) -> MdKind {
        MdKind::fixed(name.as_ref()).unwrap_or_else(|| MdKind(FIXED_COUNT + self.symbol(name).0))
    }

    /// The name of an attachment kind.
    pub fn md_kind_name(&self, kind: MdKind) -> &[u8] {
        let custom = || self.bytes(Symbol(kind.0 - FIXED_COUNT));
        MdKind::FIXED_NAMES.get(kind.0 as usize).map_or_else(custom, |name| name.as_bytes())
    }

    /// These attachments. Of two with one kind, the later wins; a null node removes its kind.
    pub fn attachments(&self, entries: impl IntoIterator<Item = (MdKind, Md)>) -> Attachments {
        let mut list = SmallVec::<[(MdKind, Md); 8]>::new();
        for (kind, node) in entries {
            match list.iter_mut().find(|entry| entry.0 == kind) {
                Some(entry) => entry.1 = node,
                None => list.push((kind, node)),
            }
        }
        list.retain(|entry| !entry.1.is_null());
        // The ids of other kinds depend on timing, so those keep the order in which they were given.
        list.sort_by_key(|entry| entry.0.0.min(FIXED_COUNT));
        let list = list.as_slice();
        Attachments(self.attachment_sets.intern_with(hash_of(list), |known| **known == *list, || list.into()))
    }

    /// The entries of a set of attachments, in printing order.
    #[inline]
    pub fn attached(&self, set: Attachments) -> &[(MdKind, Md)] {
        if set == Attachments::EMPTY { &[] } else { self.attachment_sets.get(set.0) }
    }

    /// The entries of every set that has been made, in use or not, in an order that depends on timing.
    pub fn all_attachments(&self) -> impl Iterator<Item = (MdKind, Md)> {
        self.attachment_sets.iter().flatten().copied()
    }

    /// The node of one kind in a set.
    #[inline]
    pub fn find_attached(&self, set: Attachments, kind: MdKind) -> Option<Md> {
        self.attached(set).iter().find(|entry| entry.0 == kind).map(|entry| entry.1)
    }

    /// `set` for an access that may be in another run of the code than the one that its alias scopes speak of.
    pub fn without_alias_scopes(&self, set: Attachments) -> Attachments {
        self.filter_attachments(set, |kind, _| kind != MdKind::ALIAS_SCOPE && kind != MdKind::NOALIAS)
    }

    /// The entries of `set` that `keep` accepts.
    #[inline]
    pub fn filter_attachments(&self, set: Attachments, keep: impl Fn(MdKind, Md) -> bool) -> Attachments {
        let entries = self.attached(set).iter().copied();
        if entries.clone().all(|(kind, node)| keep(kind, node)) {
            return set;
        }
        self.attachments(entries.filter(|&(kind, node)| keep(kind, node)))
    }
}
