//! Attributes, weakened to what an older release can say.

use planish_ir::{Attr, AttrKind, AttrList, CallSite, CallSiteId, Captures, MemoryClass, MemoryEffects, Module};
use rustc_hash::FxHashMap;

use crate::{Dialect, Feature};

/// Lowers attribute lists, and remembers the result for each call site.
pub(super) struct AttributeLowering {
    dialect: Dialect,
    sites: FxHashMap<CallSiteId, CallSiteId>,
}

impl AttributeLowering {
    pub fn new(dialect: Dialect) -> AttributeLowering {
        AttributeLowering { dialect, sites: FxHashMap::default() }
    }

    pub fn site(&mut self, m: &Module, id: CallSiteId) -> CallSiteId {
        if let Some(&known) = self.sites.get(&id) {
            return known;
        }
        let site = m.call_site_data(id);
        let lowered = m.call_site(CallSite { attributes: self.list(m, site.attributes), ..site.clone() });
        self.sites.insert(id, lowered);
        lowered
    }

    pub fn list(&self, m: &Module, list: AttrList) -> AttrList {
        m.attr_data(list).sets().fold(list, |list, (position, set)| {
            let lowered = || m.attrs(set).iter().filter_map(|attr| self.attribute(m, attr));
            if lowered().eq(m.attrs(set).iter().cloned()) {
                list
            } else {
                m.with_attr_set(list, position, m.attr_set(lowered()))
            }
        })
    }

    fn attribute(&self, m: &Module, attr: &Attr) -> Option<Attr> {
        let has = |feature| self.dialect.has(feature);
        match *attr {
            Attr::Int(AttrKind::Memory, bits) => Some(self.memory(MemoryEffects::from_bits(bits)).into()),
            Attr::Int(AttrKind::Captures, bits) => {
                (has(Feature::Captures) || bits == Captures::NONE.bits()).then(|| attr.clone())
            }
            Attr::String(key, value)
                if m.bytes(value) == b"non-leaf-no-reserve" && m.bytes(key) == b"frame-pointer" =>
            {
                Some(Attr::String(key, if has(Feature::UnreservedFramePointer) { value } else { m.symbol("non-leaf") }))
            }
            _ => attr.kind().is_none_or(|kind| has(Feature::Attribute(kind))).then(|| attr.clone()),
        }
    }

    /// Counts each newer class among the one that it was split from. It then gets the access of the other memory,
    /// which is the default in text, so that it is not printed.
    fn memory(&self, mut effects: MemoryEffects) -> MemoryEffects {
        use MemoryClass::*;
        if !self.dialect.has(Feature::ErrnoMemory) {
            let access = effects.get(Other) | effects.get(Errno);
            effects = effects.with(Other, access).with(Errno, access);
        }
        if !self.dialect.has(Feature::TargetMemory) {
            let (other, target) = (effects.get(Other), effects.get(Target0) | effects.get(Target1));
            effects = effects.with(Inaccessible, effects.get(Inaccessible) | (target - other));
            effects = effects.with(Target0, other).with(Target1, other);
        }
        effects
    }
}
