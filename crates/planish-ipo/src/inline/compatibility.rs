//! Whether a callee's code may run under a caller's attributes, and what those become once it does.

use planish_analysis::TargetFeatures;
use planish_ir::{Attr, AttrKind, AttrKinds, AttrList, AttrSet, Module, Position};
use rustc_hash::FxHashMap;

use super::callee::Callee;

use AttrKind::*;

/// Attributes that change what the code means, so both must have them or neither.
const MUST_AGREE: [AttrKind; 9] = [
    StrictFP,
    SanitizeAddress,
    SanitizeHWAddress,
    SanitizeMemory,
    SanitizeThread,
    SanitizeMemTag,
    SafeStack,
    ShadowCallStack,
    NoProfile,
];
const STRINGS_MUST_AGREE: [&str; 8] = [
    "denormal-fp-math",
    "denormal-fp-math-f32",
    "sign-return-address",
    "sign-return-address-key",
    "aarch64_pstate_sm_enabled",
    "aarch64_pstate_sm_body",
    "aarch64_new_za",
    "aarch64_new_zt0",
];
/// Attributes that the caller takes on from the callee.
const CONTAGIOUS: [AttrKind; 2] = [NoImplicitFloat, SpeculativeLoadHardening];
const STRINGS_CONTAGIOUS: [&str; 3] = ["probe-stack", "stack-probe-size", "no-jump-tables"];
/// Permissions that the caller keeps only if the callee has them too.
const STRINGS_SHARED: [&str; 6] = [
    "less-precise-fpmad",
    "no-infs-fp-math",
    "no-nans-fp-math",
    "no-signed-zeros-fp-math",
    "unsafe-fp-math",
    "approx-func-fp-math",
];
/// From the strongest.
const STACK_PROTECTORS: [AttrKind; 3] = [StackProtectReq, StackProtectStrong, StackProtect];
const VECTOR_WIDTH: &str = "min-legal-vector-width";

/// The answers so far. A module has few distinct sets of function attributes.
#[derive(Default)]
pub(super) struct Memo(FxHashMap<(AttrSet, AttrSet, bool), Option<(AttrSet, bool)>>);

/// What comes of putting a callee's code in a caller.
pub(super) struct Merged {
    /// The caller's attributes afterwards.
    pub attributes: AttrList,
    /// Whether the code may now use other target features, so that its own calls deserve another look.
    pub changes_features: bool,
}

impl Memo {
    /// `None` if the two do not go together.
    pub fn merge(&mut self, m: &Module, caller: AttrList, callee: Callee<'_>) -> Option<Merged> {
        let own_set = |list| m.attr_data(list).set(Position::Function);
        let (pair, passes_vectors) =
            (Pair { m, caller, callee: callee.finished.attributes }, callee.summary.passes_vectors);
        let key = (own_set(caller), own_set(pair.callee), passes_vectors);
        let outcome = || (own_set(pair.merged()), !pair.has_callees_features(true));
        let (merged, changes_features) =
            (*self.0.entry(key).or_insert_with(|| pair.agrees(passes_vectors).then(outcome)))?;
        let attributes = if merged == key.0 { caller } else { m.with_attr_set(caller, Position::Function, merged) };
        Some(Merged { attributes, changes_features })
    }
}

#[derive(Clone, Copy)]
struct Pair<'m> {
    m: &'m Module,
    caller: AttrList,
    callee: AttrList,
}

impl<'m> Pair<'m> {
    fn has(self, kind: AttrKind) -> (bool, bool) {
        (self.m.attr_data(self.caller).has(kind), self.m.attr_data(self.callee).has(kind))
    }

    fn strings(self, key: &str) -> (Option<&'m [u8]>, Option<&'m [u8]>) {
        let value = |list| self.m.string_attr(list, key).map(|value| self.m.bytes(value));
        (value(self.caller), value(self.callee))
    }

    fn agrees(self, passes_vectors: bool) -> bool {
        let (m, is_forced) = (self.m, self.has(AlwaysInline).1);
        let attrs = |list| m.attrs(m.attr_data(list).set(Position::Function));
        let bans_builtin =
            |attr: &&Attr| matches!(attr, Attr::String(key, _) if m.bytes(*key).starts_with(b"no-builtin"));
        let keeps_bans = self.strings("no-builtins").0.is_some()
            || attrs(self.callee).iter().filter(bans_builtin).all(|ban| attrs(self.caller).contains(ban));
        let is_alike = MUST_AGREE.map(|kind| self.has(kind)).iter().all(|(caller, callee)| caller == callee)
            && STRINGS_MUST_AGREE.map(|key| self.strings(key)).iter().all(|(caller, callee)| caller == callee);
        self.has(NullPointerIsValid) != (false, true)
            && (self.has(StrictFP).0 == self.has(StrictFP).1)
            && (is_forced || (is_alike && keeps_bans))
            && (is_forced || self.has_callees_features(passes_vectors))
    }

    /// Whether the caller may use every instruction that the callee may. If `exactly`, it may also use no more.
    fn has_callees_features(self, exactly: bool) -> bool {
        let [own, needed] = [self.caller, self.callee].map(|list| TargetFeatures::of(self.m, list));
        if exactly { own == needed } else { own.covers(&needed) }
    }

    fn merged(self) -> AttrList {
        let m = self.m;
        let mut attrs = m.attrs(m.attr_data(self.caller).set(Position::Function)).to_vec();
        let mut set_string = |key: &str, value: Option<&[u8]>| {
            let key = m.symbol(key);
            attrs.retain(|attr| !matches!(attr, Attr::String(known, _) if *known == key));
            attrs.extend(value.map(|value| Attr::String(key, m.symbol(value))));
        };
        for key in STRINGS_CONTAGIOUS {
            set_string(key, self.strings(key).0.or(self.strings(key).1));
        }
        for key in STRINGS_SHARED {
            set_string(key, self.strings(key).0.filter(|&own| self.strings(key).1 == Some(own)));
        }
        // No stated width means any width.
        let (own_width, needed_width) = self.strings(VECTOR_WIDTH);
        let wider =
            |(own, needed): (&'m [u8], &'m [u8])| std::cmp::max_by_key(own, needed, |digits| (digits.len(), *digits));
        set_string(VECTOR_WIDTH, own_width.zip(needed_width).map(wider));

        attrs.extend(CONTAGIOUS.into_iter().filter(|&kind| self.has(kind).1).map(Attr::from));
        // A caller with no protector was built without one on purpose.
        if STACK_PROTECTORS.iter().any(|&kind| self.has(kind).0) {
            let strongest = STACK_PROTECTORS.into_iter().find(|&kind| self.has(kind) != (false, false));
            attrs.retain(|attr| !attr.kind().is_some_and(|kind| AttrKinds::of(&STACK_PROTECTORS).has(kind)));
            attrs.extend(strongest.map(Attr::from));
        }
        if !self.has(MustProgress).1 && !self.has(WillReturn).1 {
            attrs.retain(|attr| attr.kind() != Some(MustProgress));
        }
        m.with_attr_set(self.caller, Position::Function, m.attr_set(attrs))
    }
}
