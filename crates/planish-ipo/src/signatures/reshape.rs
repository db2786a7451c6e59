//! Giving functions other parameters and results, in their bodies and at all their calls.

use crate::attributes::with_memory_moved;
use planish_analysis::FunctionView;
use planish_ir::{
    Align, Attachments, AttrKind, AttrKinds, AttrList, AttrSet, Body, CallSite, EntityRef, Flags, GlobalId, Inst,
    MdKind, MemoryClass, Module, Opcode, Position, SecondaryMap, Symbol, Type, Value,
};
use planish_pass::{FunctionContext, ModuleContext, PassResult, RemarkKind};
use smallvec::SmallVec;

use crate::set_attributes;

/// A value that callers load through an argument.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub offset: i64,
    pub ty: Type,
    pub align: Align,
    pub attachments: Attachments,
}

/// What becomes of one parameter.
#[derive(Clone)]
pub(super) enum Fate {
    Kept,
    Dropped,
    /// The function gets these in place of the pointer.
    Loaded(Vec<Part>),
}

/// A function's new signature.
#[derive(Clone)]
pub(super) struct Plan {
    ty: Type,
    fates: Vec<Fate>,
    drops_result: bool,
}

impl Plan {
    /// `None` if nothing would change.
    pub fn new(m: &Module, id: GlobalId, fates: Vec<Fate>, drops_result: bool) -> Option<Plan> {
        let changes = drops_result || fates.iter().any(|fate| !matches!(fate, Fate::Kept));
        let old = m.signature(m.global(id).value_type).filter(|_| changes)?;
        let mut plan = Plan { ty: Type::VOID, fates, drops_result };
        let parameters = plan.rearrange(|index| old.params[index], |_, part| part.ty);
        plan.ty = m.function_type(if drops_result { Type::VOID } else { old.result }, &parameters, false);
        Some(plan)
    }

    /// One item for each new parameter. Both closures are told the position of the old one.
    fn rearrange<T>(&self, kept: impl Fn(usize) -> T, mut loaded: impl FnMut(usize, &Part) -> T) -> Vec<T> {
        let mut items = Vec::new();
        for (index, fate) in self.fates.iter().enumerate() {
            match fate {
                Fate::Kept => items.push(kept(index)),
                Fate::Dropped => {}
                Fate::Loaded(parts) => items.extend(parts.iter().map(|part| loaded(index, part))),
            }
        }
        items
    }

    fn attributes(&self, m: &Module, mut list: AttrList) -> AttrList {
        if self.drops_result {
            let positions = (0..self.fates.len()).map(Position::Param);
            list = positions.fold(list, |list, at| m.remove_attrs(list, at, AttrKinds::of(&[AttrKind::Returned])));
        }
        let passes_pointer =
            |fate: &Fate| matches!(fate, Fate::Loaded(parts) if parts.iter().any(|part| part.ty.is_pointer()));
        if self.fates.iter().any(passes_pointer) {
            list = with_memory_moved(m, list, MemoryClass::Other, MemoryClass::Argument);
        }
        let data = m.attr_data(list);
        let result = if self.drops_result { AttrSet::EMPTY } else { data.set(Position::Result) };
        let parameters = self.rearrange(|index| data.set(Position::Param(index)), |_, _| AttrSet::EMPTY);
        m.attr_list(data.set(Position::Function), result, &parameters)
    }

    fn rewrite_call(&self, m: &Module, body: &mut Body, call: Inst) {
        let (mut operation, old) = (body.operation(call), SmallVec::<[Value; 8]>::from_slice(body.operands(call)));
        let site = m.call_site_data(operation.call_site());
        let site = CallSite { function_type: self.ty, attributes: self.attributes(m, site.attributes), ..site.clone() };
        let load = |index: usize, part: &Part| {
            let mut builder = body.before(m, call);
            let pointer = builder.offset(Flags::empty(), old[index + 1], part.offset);
            let load = builder.load(part.ty, pointer, part.align);
            body.set_attachments(load, part.attachments);
            Value::from(load)
        };
        let arguments = self.rearrange(|index| old[index + 1], load);
        body.set_operands(call, &[&old[..1], &arguments[..]].concat());
        if !self.drops_result {
            return body.set_operation(call, operation.with_call_site(m.call_site(site)));
        }
        // Debug records may name the result, so the old call is erased and not changed.
        let new = body.duplicate(call, body.block_of(call), Some(call), |operand| operand);
        (operation.ty, operation.flags) = (Type::VOID, Default::default());
        body.set_operation(new, operation.with_call_site(m.call_site(site)));
        body.set_name(new, Symbol::EMPTY);
        body.set_attachments(new, m.filter_attachments(body.attachments(new), |kind, _| kind == MdKind::PROF));
        body.move_records(call, new);
        body.erase(call);
    }

    fn rewrite_body(&self, m: &Module, id: GlobalId, body: &mut Body) {
        for end in body.returns().filter(|_| self.drops_result).collect::<Vec<_>>() {
            body.set_operands(end, &[]);
        }
        // The loaded values first join the old parameters at their end, and then all take their final places.
        let mut added = self.fates.len()..;
        let order = self.rearrange(Inst::new, |_, _| Inst::new(added.next().unwrap_or_default()));
        if added.start > self.fates.len() {
            self.take_loaded_values(m, id, body);
        }
        let mut replacements: Vec<Value> = body.arguments().map(|old| m.poison(body.ty(old))).collect();
        order.iter().enumerate().for_each(|(new, old)| replacements[old.index()] = Inst::new(new).into());
        body.reshape_arguments(m, &Vec::from_iter(order.iter().map(|&old| body.ty(old))), &replacements);
    }

    /// Adds a parameter for each part, in the place of the loads of it.
    fn take_loaded_values(&self, m: &Module, id: GlobalId, body: &mut Body) {
        let of_fate = |(fate, pointer): (&Fate, Inst)| match fate {
            Fate::Loaded(parts) => parts.iter().map(|part| ((Value::from(pointer), part.offset), part.ty)).collect(),
            _ => Vec::new(),
        };
        let parts: Vec<_> = self.fates.iter().zip(body.arguments()).flat_map(of_fate).collect();
        let old: Vec<Value> = body.arguments().map(Value::from).collect();
        let types = body.arguments().map(|argument| body.ty(argument)).chain(parts.iter().map(|part| part.1));
        body.reshape_arguments(m, &types.collect::<Vec<_>>(), &old);
        for load in Vec::from_iter(body.all_insts().filter(|&inst| body.opcode(inst) == Opcode::Load)) {
            let mut pointer = body.operand(load, 0);
            let place = FunctionView::new(m, id, body).strip_offsets(pointer);
            let Some(position) = parts.iter().position(|part| part.0 == place) else { continue };
            body.replace(load, Inst::new(old.len() + position).into());
            while let Some(gep) = body.defined_by(pointer, Opcode::GetElementPtr).filter(|&gep| !body.has_uses(gep)) {
                pointer = body.operand(gep, 0);
                body.erase(gep);
            }
        }
    }
}

/// The plans for all functions that change.
pub(super) struct Plans(SecondaryMap<GlobalId, Option<Box<Plan>>>);

impl Plans {
    pub fn new(plans: Vec<(GlobalId, Plan)>) -> Plans {
        let mut all = SecondaryMap::new();
        plans.into_iter().for_each(|(id, plan)| all[id] = Some(Box::new(plan)));
        Plans(all)
    }

    /// Rewrites the functions and their callers. `clean_up` is pipeline text, which then runs on each of those.
    pub fn carry_out(&self, cx: &mut ModuleContext<'_>, clean_up: Option<&str>) -> PassResult {
        if self.0.is_empty() {
            return Ok(());
        }
        let changed = cx.sweep_functions(|cx| Ok(self.rewrite(cx)))?;
        for (id, plan) in self.0.iter().filter_map(|(id, plan)| Some((id, plan.as_ref()?))) {
            set_attributes(cx.module, id, plan.attributes(cx.module, cx.module.global(id).attributes()));
            cx.module.global_mut(id).value_type = plan.ty;
        }
        let Some(passes) = clean_up else { return Ok(()) };
        let mut is_changed = SecondaryMap::new();
        changed.into_iter().for_each(|(id, changed)| is_changed[id] = changed);
        cx.sweep_functions(|cx| if is_changed[cx.id] { cx.run(passes) } else { Ok(()) }).map(drop)
    }

    /// Rewrites one function, and says whether there was anything to do.
    fn rewrite(&self, cx: &mut FunctionContext<'_>) -> bool {
        let (m, body, plans) = (cx.module, &mut *cx.body, &self.0);
        if plans[cx.id].is_none() && body.mentions(m).calls.iter().all(|call| plans[call.0].is_none()) {
            return false;
        }
        let calls = body.all_insts().filter_map(|inst| Some((inst, plans[body.direct_callee(m, inst)?].as_ref()?)));
        calls.collect::<Vec<_>>().into_iter().for_each(|(call, plan)| plan.rewrite_call(m, body, call));
        if let Some(plan) = &plans[cx.id] {
            plan.rewrite_body(m, cx.id, body);
            cx.count("signatures changed", 1);
            let message = || format!("'{}' now has {} parameters", cx.name(), cx.body.arguments().len());
            cx.remark(RemarkKind::Passed, None, message);
        }
        true
    }
}
