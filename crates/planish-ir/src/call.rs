//! Calls: their interned details, and a view that answers with the attributes of both the call and its callee.

use rustc_hash::FxHashMap;

use crate::{
    Attr, AttrKind, AttrKinds, AttrList, Body, CallingConv, Captures, Function, GlobalId, InlineAsm, Inst, Intrinsic,
    Md, MemoryEffects, ModRef, Module, Position, Symbol, Type, Value,
};

/// An interned [`CallSite`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct CallSiteId(pub(crate) u32);

/// What a call states beside its operands.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct CallSite {
    /// The signature that the callee is called with.
    pub function_type: Type,
    /// The call's own attributes.
    pub attributes: AttrList,
    /// The calling convention.
    pub calling_conv: CallingConv,
    /// The tag and the number of operands of each operand bundle.
    pub bundles: Box<[(Symbol, u32)]>,
}

impl CallSite {
    /// A C call with no attributes or bundles.
    pub fn new(function_type: Type) -> CallSite {
        CallSite { function_type, attributes: AttrList::EMPTY, calling_conv: CallingConv::C, bundles: Box::default() }
    }

    /// How many operands the bundles have together.
    #[inline]
    pub fn bundled_count(&self) -> usize {
        self.bundles.iter().map(|bundle| bundle.1 as usize).sum()
    }
}

impl Module {
    /// Interns the details of a call.
    pub fn call_site(&self, site: CallSite) -> CallSiteId {
        CallSiteId(self.call_sites.intern(site))
    }

    /// The details of a call.
    #[inline]
    pub fn call_site_data(&self, id: CallSiteId) -> &CallSite {
        self.call_sites.get(id.0)
    }
}

/// The attributes that callees have gained during a call-graph sweep, which the module has only once it ends.
pub(crate) type CalleeFacts = FxHashMap<GlobalId, AttrList>;

/// A `call`, `invoke` or `callbr`.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    module: &'a Module,
    operands: &'a [Value],
    /// The call's own details.
    pub site: &'a CallSite,
    /// The function that is called directly, and with its own signature.
    pub function: Option<GlobalId>,
    /// The attributes of `function`.
    pub callee_attributes: AttrList,
}

#[inline]
fn called_function<'a>(m: &'a Module, site: &CallSite, callee: Value) -> Option<(GlobalId, &'a Function)> {
    let id = callee.as_global()?;
    let global = m.global(id);
    Some((id, global.function().filter(|_| global.value_type == site.function_type)?))
}

impl Body {
    /// The call that `inst` is.
    #[inline]
    pub fn call<'a>(&'a self, m: &'a Module, inst: Inst) -> Option<Call<'a>> {
        self.opcode(inst).is_call().then(|| self.view_call(m, inst))
    }

    fn view_call<'a>(&'a self, module: &'a Module, inst: Inst) -> Call<'a> {
        let (site, operands) = (module.call_site_data(self.operation(inst).call_site()), self.operands(inst));
        let callee = called_function(module, site, operands[0]);
        let callee_attributes = callee.map_or(AttrList::EMPTY, |(id, function)| {
            function.is_defined.then(|| self.learned_attributes(id)).flatten().unwrap_or(function.attributes)
        });
        Call { module, operands, site, function: callee.map(|(id, _)| id), callee_attributes }
    }

    /// The function that `inst` calls directly, and with its own signature.
    #[inline]
    pub fn direct_callee(&self, m: &Module, inst: Inst) -> Option<GlobalId> {
        let site = self.opcode(inst).is_call().then(|| m.call_site_data(self.operation(inst).call_site()))?;
        Some(called_function(m, site, self.operand(inst, 0))?.0)
    }

    /// The known intrinsic that `inst` calls. Its arguments are the operands from 1 on.
    #[inline]
    pub fn intrinsic(&self, m: &Module, inst: Inst) -> Option<Intrinsic> {
        m.global(self.opcode(inst).is_call().then(|| self.operand(inst, 0).as_global())??).intrinsic()
    }

    /// The list of alias scopes that `inst` declares. What they say holds only until it runs again.
    #[inline]
    pub fn declared_scopes(&self, m: &Module, inst: Inst) -> Option<Md> {
        (self.intrinsic(m, inst)? == Intrinsic::NoAliasScopeDecl).then_some(())?;
        m.as_metadata(self.operand(inst, 1))
    }

    /// Replaces a call's own attributes.
    pub fn set_call_attributes(&mut self, m: &Module, call: Inst, attributes: AttrList) {
        let operation = self.operation(call);
        let site = m.call_site_data(operation.call_site());
        if site.attributes != attributes {
            self.set_operation(call, operation.with_call_site(m.call_site(CallSite { attributes, ..site.clone() })));
        }
    }

    /// Lets calls in this body see attributes that `callee` has gained but the module does not show yet.
    pub fn learn_callee_attributes(&mut self, callee: GlobalId, attributes: AttrList) {
        self.callee_facts.insert(callee, attributes);
    }

    /// What [`Body::learn_callee_attributes`] was told of a callee.
    #[inline]
    pub fn learned_attributes(&self, callee: GlobalId) -> Option<AttrList> {
        self.callee_facts.get(&callee).copied()
    }

    /// Goes back to reading callees' attributes from the module.
    pub fn forget_callee_attributes(&mut self) {
        self.callee_facts = CalleeFacts::default();
    }
}

impl<'a> Call<'a> {
    /// What is called.
    #[inline]
    pub fn callee(&self) -> Value {
        self.operands[0]
    }

    /// The known intrinsic that is called.
    #[inline]
    pub fn intrinsic(&self) -> Option<Intrinsic> {
        self.module.global(self.function?).intrinsic()
    }

    /// Whether any intrinsic is called, known or not.
    pub fn calls_intrinsic(&self) -> bool {
        self.function.is_some_and(|id| self.module.global(id).has_reserved_name())
    }

    /// The inline assembly that is called.
    pub fn inline_asm(&self) -> Option<&'a InlineAsm> {
        match self.module.constant_data(self.callee())? {
            crate::Constant::InlineAsm(asm) => Some(asm),
            _ => None,
        }
    }

    /// The arguments. Argument `i` is operand `i + 1`.
    #[inline]
    pub fn arguments(&self) -> &'a [Value] {
        &self.operands[1..self.operands.len() - self.site.bundled_count()]
    }

    /// The tag and the operands of each bundle.
    pub fn bundles(&self) -> impl Iterator<Item = (Symbol, &'a [Value])> + use<'a> {
        let mut rest = &self.operands[1 + self.arguments().len()..];
        self.site.bundles.iter().map(move |&(tag, count)| (tag, rest.split_off(..count as usize).unwrap_or_default()))
    }

    /// The kinds of attribute that the call or its callee has at one position.
    #[inline]
    pub fn kinds(&self, position: Position) -> AttrKinds {
        let kinds = |list| self.module.attr_data(list).kinds(position);
        kinds(self.site.attributes) | kinds(self.callee_attributes)
    }

    /// Whether the call or its callee has a function attribute.
    #[inline]
    pub fn has(&self, kind: AttrKind) -> bool {
        self.kinds(Position::Function).has(kind)
    }

    /// Whether the call or its callee has an attribute on one parameter.
    #[inline]
    pub fn param_has(&self, index: usize, kind: AttrKind) -> bool {
        self.kinds(Position::Param(index)).has(kind)
    }

    /// The call's attribute of one kind at one position, or else its callee's.
    pub fn attr(&self, position: Position, kind: AttrKind) -> Option<&'a Attr> {
        let find = |list| self.module.find_attr(list, position, kind);
        find(self.site.attributes).or_else(|| find(self.callee_attributes))
    }

    /// How the call may access memory. Bundles may add to what a callee does, except on `llvm.assume`.
    #[inline]
    pub fn memory(&self) -> MemoryEffects {
        let memory = |list| self.module.attr_data(list).memory();
        let trusts_callee = self.site.bundles.is_empty() || self.intrinsic() == Some(Intrinsic::Assume);
        memory(self.site.attributes) & if trusts_callee { memory(self.callee_attributes) } else { MemoryEffects::ANY }
    }

    /// How the attributes of one parameter let the call access memory through that argument.
    pub fn param_access(&self, index: usize) -> ModRef {
        let kinds = self.kinds(Position::Param(index));
        if kinds.has(AttrKind::ByVal) { ModRef::READ } else { kinds.param_access() }
    }

    /// What of a pointer argument may outlive the call.
    pub fn captures(&self, index: usize) -> Captures {
        if self.param_has(index, AttrKind::ByVal) {
            return Captures::NONE;
        }
        let bits =
            |list| self.module.find_attr(list, Position::Param(index), AttrKind::Captures).and_then(Attr::as_int);
        Captures::from_bits(
            bits(self.site.attributes).unwrap_or(u64::MAX) & bits(self.callee_attributes).unwrap_or(u64::MAX),
        )
    }
}

impl AttrKinds {
    /// The access that a parameter with these attributes allows.
    pub fn param_access(self) -> ModRef {
        let unless =
            |kind, access| if self.has(kind) || self.has(AttrKind::ReadNone) { ModRef::empty() } else { access };
        unless(AttrKind::WriteOnly, ModRef::READ) | unless(AttrKind::ReadOnly, ModRef::WRITE)
    }
}
