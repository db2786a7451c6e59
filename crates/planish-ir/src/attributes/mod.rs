//! Attributes, in interned sets, and the lists of sets that functions and calls carry.

mod allocator;
mod kinds;
mod memory;

pub use allocator::{AllocFlags, SizeParameters};
pub use kinds::{AttrKind, Payload, Places};
pub use memory::{CaptureParts, Captures, MemoryClass, MemoryEffects, ModRef};
use smallvec::SmallVec;

use crate::intern::hash_of;
use crate::{Module, Symbol, Type, Value};

/// One attribute.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Attr {
    /// An attribute with no payload.
    Flag(AttrKind),
    /// An attribute with an integer, packed as LLVM 22's bitcode has it. Alignments are in bytes.
    Int(AttrKind, u64),
    /// An attribute with a type.
    Type(AttrKind, Type),
    /// `range`: the lowest value and the one after the highest, as integer constants.
    Range(Value, Value),
    /// `initializes`: half-open byte ranges.
    Initializes(Box<[(i64, i64)]>),
    /// `"key"="value"`.
    String(Symbol, Symbol),
}

impl Attr {
    /// The kind, unless this is a string attribute.
    pub fn kind(&self) -> Option<AttrKind> {
        match *self {
            Attr::Flag(kind) | Attr::Int(kind, _) | Attr::Type(kind, _) => Some(kind),
            Attr::Range(..) => Some(AttrKind::Range),
            Attr::Initializes(_) => Some(AttrKind::Initializes),
            Attr::String(..) => None,
        }
    }

    /// The payload of an integer attribute.
    pub fn as_int(&self) -> Option<u64> {
        if let Attr::Int(_, value) = *self { Some(value) } else { None }
    }

    /// The payload of a type attribute.
    pub fn as_type(&self) -> Option<Type> {
        if let Attr::Type(_, ty) = *self { Some(ty) } else { None }
    }
}

impl From<AttrKind> for Attr {
    fn from(kind: AttrKind) -> Attr {
        debug_assert_eq!(kind.payload(), Payload::Flag);
        Attr::Flag(kind)
    }
}

impl From<MemoryEffects> for Attr {
    fn from(effects: MemoryEffects) -> Attr {
        Attr::Int(AttrKind::Memory, effects.bits())
    }
}

impl From<Captures> for Attr {
    fn from(captures: Captures) -> Attr {
        Attr::Int(AttrKind::Captures, captures.bits())
    }
}

/// A set of attribute kinds, for testing several at once.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub struct AttrKinds(u128);

impl AttrKinds {
    /// The set of these kinds.
    pub const fn of(kinds: &[AttrKind]) -> AttrKinds {
        match kinds {
            [] => AttrKinds(0),
            [first, rest @ ..] => AttrKinds(1 << *first as u32 | AttrKinds::of(rest).0),
        }
    }

    /// Whether `kind` is in the set.
    #[inline]
    pub fn has(self, kind: AttrKind) -> bool {
        self.0 >> kind as u32 & 1 != 0
    }

    /// Whether any of `others` is in the set.
    #[inline]
    pub fn has_any(self, others: AttrKinds) -> bool {
        self.0 & others.0 != 0
    }
}

impl std::ops::BitOr for AttrKinds {
    type Output = AttrKinds;

    #[inline]
    fn bitor(self, other: AttrKinds) -> AttrKinds {
        AttrKinds(self.0 | other.0)
    }
}

impl std::ops::BitAnd for AttrKinds {
    type Output = AttrKinds;

    #[inline]
    fn bitand(self, other: AttrKinds) -> AttrKinds {
        AttrKinds(self.0 & other.0)
    }
}

/// The attributes of one function, result, parameter or variable. The default is the empty set.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct AttrSet(u32);

impl AttrSet {
    /// No attributes.
    pub const EMPTY: AttrSet = AttrSet(0);
}

/// The attribute sets of a function or call. The default has no attributes.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct AttrList(u32);

impl AttrList {
    /// No attributes.
    pub const EMPTY: AttrList = AttrList(0);
}

/// A place in an attribute list.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Position {
    /// The function or the call as a whole.
    Function,
    /// The result.
    Result,
    /// A parameter or an argument, counted from 0.
    Param(usize),
}

impl Position {
    #[inline]
    fn index(self) -> usize {
        match self {
            Position::Function => 0,
            Position::Result => 1,
            Position::Param(index) => index + 2,
        }
    }

    fn at(index: usize) -> Position {
        [Position::Function, Position::Result].get(index).copied().unwrap_or_else(|| Position::Param(index - 2))
    }
}

/// The contents of an [`AttrList`], with the answers to the frequent questions at hand.
pub struct AttrListData {
    sets: Box<[AttrSet]>,
    kinds: Box<[AttrKinds]>,
    memory: MemoryEffects,
}

impl AttrListData {
    /// The set at one position.
    #[inline]
    pub fn set(&self, position: Position) -> AttrSet {
        self.sets.get(position.index()).copied().unwrap_or_default()
    }

    /// The sets that are not empty.
    pub fn sets(&self) -> impl Iterator<Item = (Position, AttrSet)> + '_ {
        self.sets
            .iter()
            .enumerate()
            .filter(|(_, set)| **set != AttrSet::EMPTY)
            .map(|(at, set)| (Position::at(at), *set))
    }

    /// The kinds at one position.
    #[inline]
    pub fn kinds(&self, position: Position) -> AttrKinds {
        self.kinds.get(position.index()).copied().unwrap_or_default()
    }

    /// The kinds on any parameter.
    pub fn param_kinds(&self) -> AttrKinds {
        self.kinds.iter().skip(Position::Param(0).index()).fold(AttrKinds::default(), |all, &kinds| all | kinds)
    }

    /// Whether the function itself has an attribute.
    #[inline]
    pub fn has(&self, kind: AttrKind) -> bool {
        self.kinds(Position::Function).has(kind)
    }

    /// The function's `memory` attribute, or no promise.
    #[inline]
    pub fn memory(&self) -> MemoryEffects {
        self.memory
    }
}

impl Module {
    /// The set of these attributes. Of two with one kind or key, the later wins.
    pub fn attr_set(&self, attrs: impl IntoIterator<Item = Attr>) -> AttrSet {
        let key = |attr: &Attr| match *attr {
            Attr::String(key, _) => (true, None, self.bytes(key)),
            _ => (false, attr.kind(), &[][..]),
        };
        let mut attrs: SmallVec<[Attr; 8]> = attrs.into_iter().collect();
        attrs.reverse();
        attrs.sort_by_key(key);
        attrs.dedup_by_key(|attr| key(attr));
        let attrs = attrs.as_slice();
        AttrSet(self.attr_sets.intern_with(hash_of(attrs), |known| **known == *attrs, || attrs.into()))
    }

    /// The attributes of a set: those with a kind in its order, then the strings by key.
    #[inline]
    pub fn attrs(&self, set: AttrSet) -> &[Attr] {
        self.attr_sets.get(set.0)
    }

    /// The list with these sets.
    pub fn attr_list(&self, function: AttrSet, result: AttrSet, params: &[AttrSet]) -> AttrList {
        let sets: SmallVec<[AttrSet; 12]> = [function, result].iter().chain(params).copied().collect();
        self.intern_attr_list(&sets)
    }

    fn intern_attr_list(&self, sets: &[AttrSet]) -> AttrList {
        let sets = &sets[..sets.iter().rposition(|&set| set != AttrSet::EMPTY).map_or(0, |last| last + 1)];
        let kinds_in = |&set: &AttrSet| {
            self.attrs(set).iter().filter_map(Attr::kind).fold(AttrKinds(0), |all, kind| all | AttrKinds::of(&[kind]))
        };
        let make = || {
            let memory = sets.first().and_then(|&set| self.find_in_set(set, AttrKind::Memory)?.as_int());
            let memory = memory.map_or(MemoryEffects::ANY, MemoryEffects::from_bits);
            AttrListData { sets: sets.into(), kinds: sets.iter().map(kinds_in).collect(), memory }
        };
        AttrList(self.attr_lists.intern_with(hash_of(sets), |known| *known.sets == *sets, make))
    }

    /// The contents of a list.
    #[inline]
    pub fn attr_data(&self, list: AttrList) -> &AttrListData {
        self.attr_lists.get(list.0)
    }

    fn find_in_set(&self, set: AttrSet, kind: AttrKind) -> Option<&Attr> {
        self.attrs(set).iter().find(|attr| attr.kind() == Some(kind))
    }

    /// The attribute of one kind at one position.
    #[inline]
    pub fn find_attr(&self, list: AttrList, position: Position, kind: AttrKind) -> Option<&Attr> {
        let data = self.attr_data(list);
        data.kinds(position).has(kind).then(|| self.find_in_set(data.set(position), kind))?
    }

    /// The value of a string attribute of the function itself.
    pub fn string_attr(&self, list: AttrList, key: &str) -> Option<Symbol> {
        let wanted = self.find_symbol(key.as_bytes())?;
        self.attrs(self.attr_data(list).set(Position::Function)).iter().find_map(|attr| match *attr {
            Attr::String(key, value) if key == wanted => Some(value),
            _ => None,
        })
    }

    /// `list` with another set at one position.
    pub fn with_attr_set(&self, list: AttrList, position: Position, set: AttrSet) -> AttrList {
        let mut sets = SmallVec::<[AttrSet; 12]>::from_slice(&self.attr_data(list).sets);
        sets.resize(sets.len().max(position.index() + 1), AttrSet::EMPTY);
        sets[position.index()] = set;
        self.intern_attr_list(&sets)
    }

    /// `list` with more attributes at one position, which replace those of their kinds.
    pub fn add_attrs(&self, list: AttrList, position: Position, added: impl IntoIterator<Item = Attr>) -> AttrList {
        let old = self.attrs(self.attr_data(list).set(position)).iter().cloned();
        self.with_attr_set(list, position, self.attr_set(old.chain(added)))
    }

    /// `list` without attributes of these kinds at one position.
    pub fn remove_attrs(&self, list: AttrList, position: Position, removed: AttrKinds) -> AttrList {
        let data = self.attr_data(list);
        if !data.kinds(position).has_any(removed) {
            return list;
        }
        let kept = self.attrs(data.set(position)).iter().filter(|attr| !attr.kind().is_some_and(|k| removed.has(k)));
        self.with_attr_set(list, position, self.attr_set(kept.cloned()))
    }

    /// `attributes` without what instrumented code cannot promise: it touches memory that the source never names.
    pub fn without_purity(&self, attributes: AttrList) -> AttrList {
        self.remove_attrs(attributes, Position::Function, AttrKinds::of(&[AttrKind::Memory, AttrKind::Speculatable]))
    }
}
