//! Moving the calls of an intrinsic over to another declaration, which is how signatures change in both directions.

use planish_ir::{
    Attachments, AttrList, AttrSet, Body, Builder, CallSite, Flags, Function, Global, GlobalFinder, GlobalId,
    GlobalKind, Inst, Intrinsic, Module, Opcode, Operation, Position, Symbol, TailKind, Type, Value,
};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use crate::Error;

/// The arguments of a call, or the parameters of a declaration, each with its attributes.
pub(crate) type Arguments<T = Value> = SmallVec<[(T, AttrSet); 6]>;

/// Pairs arguments or parameters with their attributes.
pub(crate) fn with_attributes<T: Copy>(m: &Module, items: &[T], list: AttrList) -> Arguments<T> {
    let sets = m.attr_data(list);
    items.iter().enumerate().map(|(index, &item)| (item, sets.set(Position::Param(index)))).collect()
}

/// `list` with the attributes of these arguments or parameters in place of its own.
pub(crate) fn attributes_with<T>(m: &Module, list: AttrList, items: &Arguments<T>) -> AttrList {
    let (sets, params) = (m.attr_data(list), SmallVec::<[AttrSet; 6]>::from_iter(items.iter().map(|item| item.1)));
    m.attr_list(sets.set(Position::Function), sets.set(Position::Result), &params)
}

/// One call that is being rewritten. Its arguments match the old declaration.
pub(crate) struct CallEdit<'a> {
    pub m: &'a Module,
    pub body: &'a mut Body,
    pub inst: Inst,
    pub arguments: Arguments,
    pub attributes: AttrList,
}

impl CallEdit<'_> {
    /// Calls `callee` with the edited arguments and attributes.
    pub fn redirect(&mut self, callee: GlobalId) -> Option<()> {
        let (m, old) = (self.m, self.body.operation(self.inst));
        let function_type = m.global(callee).value_type;
        let attributes = attributes_with(m, self.attributes, &self.arguments);
        let call = self.body.call(m, self.inst)?;
        let site = m.call_site(CallSite { function_type, attributes, ..call.site.clone() });
        let operation = Operation::call(old.opcode, m.signature(function_type)?.result, site);
        let mut operands: SmallVec<[Value; 8]> = smallvec![callee.into()];
        operands.extend(self.arguments.iter().map(|argument| argument.0));
        call.bundles().for_each(|(_, bundled)| operands.extend_from_slice(bundled));
        self.body.set_operation(self.inst, operation.with_tail(old.tail()).with_flags(old.flags));
        self.body.set_operands(self.inst, &operands);
        Some(())
    }

    /// Drops the attributes of the call and its arguments.
    pub fn drop_attributes(&mut self) {
        self.attributes = AttrList::EMPTY;
        self.arguments.iter_mut().for_each(|argument| argument.1 = AttrSet::EMPTY);
    }

    /// Drops the tail marker, the flags and the attachments.
    pub fn drop_marks(&mut self) {
        let bare = self.body.operation(self.inst).with_tail(TailKind::None).with_flags(Flags::empty());
        self.body.set_operation(self.inst, bare);
        self.body.set_attachments(self.inst, Attachments::EMPTY);
    }

    /// Erases a `call` that has no result.
    pub fn erase(&mut self) -> Option<()> {
        let is_erasable = !self.body.opcode(self.inst).is_terminator() && !self.body.has_uses(self.inst);
        is_erasable.then(|| self.body.erase(self.inst))
    }

    /// Replaces a `call` with what `build` makes of its arguments and its type.
    pub fn replace(&mut self, build: impl FnOnce(&mut Builder, &[Value], Type) -> Option<Value>) -> Option<()> {
        self.body.defined_by(self.inst.into(), Opcode::Call)?;
        let arguments: SmallVec<[Value; 6]> = self.arguments.iter().map(|argument| argument.0).collect();
        let ty = self.body.ty(self.inst);
        let result = build(&mut self.body.before(self.m, self.inst), &arguments, ty)?;
        (self.body.type_of(self.m, result) == ty).then(|| self.body.replace(self.inst, result))
    }

    /// Gives the call's uses to what `convert` makes of its new result. `convert` is told where to insert.
    pub fn convert_result(&mut self, convert: impl FnOnce(&mut Builder) -> Option<Value>) -> Option<()> {
        let (call, first_new, next) = (self.inst, self.body.inst_count(), self.body.next_inst(self.inst)?);
        let location = self.body.location(call);
        let mut builder = self.body.before(self.m, next);
        builder.location = location;
        let result = convert(&mut builder)?;
        self.body.replace_uses_if(call, result, |_, one| (one.user.as_u32() as usize) < first_new);
        self.body.set_name(call, Symbol::EMPTY);
        Some(())
    }
}

/// Rewrites one call, or gives `None` for one that it cannot make sense of.
type Edit = Box<dyn Fn(&mut CallEdit) -> Option<()> + Sync>;

/// A batch of declarations to retire, each with what to do to its calls.
#[derive(Default)]
pub(crate) struct Rewrites {
    edits: FxHashMap<GlobalId, Edit>,
    /// The declarations whose calls are edited even if they have another type.
    loosely_typed: FxHashSet<GlobalId>,
    retired: Vec<(GlobalId, Symbol)>,
    provisional: Vec<GlobalId>,
}

impl Rewrites {
    /// Frees the name of `old`, and has its calls edited. `prepare` declares what they will call.
    pub fn retire<E>(&mut self, m: &mut Module, old: GlobalId, prepare: impl FnOnce(&mut Self, &mut Module) -> E)
    where
        E: Fn(&mut CallEdit) -> Option<()> + Sync + 'static,
    {
        self.retired.push((old, m.global(old).name()));
        m.rename_global(old, Symbol::EMPTY);
        let edit = prepare(self, m);
        self.edits.insert(old, Box::new(edit));
    }

    /// Like [`Rewrites::retire`], for an `edit` that checks the arguments itself, as LLVM does not for some intrinsics.
    pub fn retire_under_any_type<E>(&mut self, m: &mut Module, old: GlobalId, edit: E)
    where
        E: Fn(&mut CallEdit) -> Option<()> + Sync + 'static,
    {
        self.loosely_typed.insert(old);
        self.retire(m, old, |_, _| edit);
    }

    /// Declares an intrinsic that is deleted again if no call comes to use it.
    pub fn declare_if_used(&mut self, m: &mut Module, intrinsic: Intrinsic, overloaded: &[Type]) -> GlobalId {
        let count = m.globals().len();
        let id = declare_intrinsic(m, intrinsic, overloaded);
        self.provisional.extend_from_slice(&m.globals()[count..]);
        id
    }

    /// Edits the calls in all bodies, and deletes the retired declarations.
    pub fn apply(self, m: &mut Module) -> Result<(), Error> {
        if self.retired.is_empty() {
            return Ok(());
        }
        let watched: FxHashSet<GlobalId> = self.edits.keys().chain(&self.provisional).copied().collect();
        let mut used: FxHashSet<GlobalId> = m.with_bodies(|m, bodies| {
            bodies.par_iter_mut().flat_map_iter(|(_, body)| self.edit_body(m, body, &watched)).collect()
        });
        let mut finder = GlobalFinder::default();
        for constant in m.globals().iter().flat_map(|&id| m.global(id).constants()) {
            finder.find(m, constant, &mut |id| used.extend(watched.get(&id)));
        }
        if let Some(&(_, name)) = self.retired.iter().find(|(old, _)| used.contains(old)) {
            return Err(Error::MisusedIntrinsic(m.text(name).into_owned()));
        }
        m.delete_globals(watched.difference(&used).copied());
        Ok(())
    }

    /// Gives the watched globals that the body still mentions afterwards.
    fn edit_body(&self, m: &Module, body: &mut Body, watched: &FxHashSet<GlobalId>) -> FxHashSet<GlobalId> {
        let edit_of = |inst| {
            let call = body.call(m, inst)?;
            let loose = || call.callee().as_global().filter(|callee| self.loosely_typed.contains(callee));
            Some((inst, self.edits.get(&call.function.or_else(loose)?)?))
        };
        for (inst, edit) in body.all_insts().filter_map(edit_of).collect::<Vec<_>>() {
            let Some(call) = body.call(m, inst).filter(|_| body.is_live(inst)) else { continue };
            let attributes = call.site.attributes;
            let arguments = with_attributes(m, call.arguments(), attributes);
            if m.signature(call.site.function_type).is_some_and(|signature| signature.params.len() <= arguments.len()) {
                // A call that is left as it was still mentions the old declaration, which is the error.
                edit(&mut CallEdit { m, body, inst, arguments, attributes });
            }
        }
        let mut used = FxHashSet::default();
        GlobalFinder::default().find_in_body(m, body, &mut |id| used.extend(watched.get(&id)));
        used
    }
}

/// The function with this name, which is added at the end of the module if there is none.
pub(crate) fn declare(m: &mut Module, name: &[u8], ty: Type, attributes: AttrList) -> GlobalId {
    m.global_named(name).unwrap_or_else(|| {
        let mut function = Function::default();
        function.attributes = attributes;
        let mut global = Global::new(m.symbol(name), ty, GlobalKind::Function(function));
        global.address_space = m.data_layout().program_address_space;
        m.add_global(global)
    })
}

/// The declaration of an intrinsic, which is added at the end of the module if there is none.
pub(crate) fn declare_intrinsic(m: &mut Module, intrinsic: Intrinsic, overloaded: &[Type]) -> GlobalId {
    let (id, _) = m.intrinsic(intrinsic, overloaded);
    m.settle_requests();
    id
}

/// The declarations whose names start with `llvm.`, in module order.
pub(crate) fn reserved_declarations(m: &Module) -> Vec<GlobalId> {
    let is_wanted =
        |global: &Global| global.has_reserved_name() && global.function().is_some() && global.is_declaration();
    m.globals().iter().copied().filter(|&id| is_wanted(m.global(id))).collect()
}

/// For a masked access, the position of its pointer. The alignment operand used to follow it.
pub(crate) fn masked_pointer_position(intrinsic: Intrinsic) -> Option<usize> {
    match intrinsic {
        Intrinsic::MaskedLoad | Intrinsic::MaskedGather => Some(0),
        Intrinsic::MaskedStore | Intrinsic::MaskedScatter => Some(1),
        _ => None,
    }
}
