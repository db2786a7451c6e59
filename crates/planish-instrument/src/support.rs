//! What the instrumenting passes have in common.

use planish_analysis::FunctionView;
use planish_ir::metadata::schema::field::subprogram;
use planish_ir::{
    AttrKind, AttrList, Block, Body, Builder, Global, GlobalId, Inst, Intrinsic, Linkage, Location, MdKind,
    MemoryEffects, Module, Opcode, Operation, Position, TailKind, Type, Value, Visibility,
};
use planish_pass::FunctionContext;

/// Whether code may be added to the function, and would reach the object file.
pub fn accepts_code(cx: &FunctionContext<'_>) -> bool {
    !cx.has_attribute(AttrKind::Naked) && cx.module.global(cx.id).linkage != Linkage::AvailableExternally
}

/// A builder at the start of the function, where the entry block may be split, at the line of the opening brace.
pub fn prologue<'a>(cx: &'a mut FunctionContext<'_>) -> Builder<'a> {
    let m = cx.module;
    let first = cx.body.gather_allocas(m);
    let location = m.global(cx.id).attached(MdKind::DBG).map(|scope| {
        let line = m.node(scope).and_then(|node| m.as_md_int(node.operand(subprogram::SCOPE_LINE)));
        cx.body.add_location(Location { scope, line: line.unwrap_or(0) as u32, ..Location::default() })
    });
    let mut builder = cx.before(first);
    builder.location = location;
    builder
}

/// The last places for code before the function returns: each `ret`, or the call that nothing may part from it.
pub fn returns(m: &Module, body: &Body) -> Vec<Inst> {
    let is_final = |&inst: &Inst| {
        body.opcode(inst) == Opcode::Call
            && (body.operation(inst).tail() == TailKind::MustTail
                || body.intrinsic(m, inst) == Some(Intrinsic::Deoptimize))
    };
    let final_call =
        |block| body.insts_reversed(block).skip(1).find(|&inst| body.opcode(inst) != Opcode::BitCast).filter(is_final);
    let returning = body.blocks().filter(|&block| body.opcode(body.terminator(block)) == Opcode::Ret);
    returning.map(|block| final_call(block).unwrap_or(body.terminator(block))).collect()
}

/// The [`returns`], and the places where an exception is passed on to the caller.
pub fn exits(m: &Module, body: &Body) -> Vec<Inst> {
    let resumes = body.blocks().map(|block| body.terminator(block)).filter(|&end| body.opcode(end) == Opcode::Resume);
    returns(m, body).into_iter().chain(resumes).collect()
}

/// Whether a pointer is in the usual address space, and may be shown to a runtime.
pub fn is_checkable(f: FunctionView<'_>, pointer: Value) -> bool {
    let is_swift_error = pointer.as_inst().is_some_and(|inst| match f.body.argument_index(inst) {
        Some(index) => f.kinds(Position::Param(index)).has(AttrKind::SwiftError),
        None => f.body.opcode(inst) == Opcode::Alloca && f.body.operation(inst).allocation().swift_error,
    });
    f.module.scalar_type(f.type_of(pointer)) == Type::PTR && !is_swift_error
}

/// Erases the markers of an alloca's lifetime, which must go before anything else takes its place.
pub fn erase_lifetime_markers(m: &Module, body: &mut Body, alloca: Inst) {
    let is_marker =
        |&user: &Inst| matches!(body.intrinsic(m, user), Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd));
    for marker in body.users(alloca).filter(is_marker).collect::<Vec<_>>() {
        body.erase(marker);
    }
}

/// Gives a call one more attribute.
pub fn mark_call(m: &Module, body: &mut Body, call: Inst, kind: AttrKind) {
    let attributes = m.call_site_data(body.operation(call).call_site()).attributes;
    body.set_call_attributes(m, call, m.add_attrs(attributes, Position::Function, [kind.into()]));
}

/// Calls a `void` function of the runtime that tells its callers apart by their return addresses.
pub fn call_distinctly(builder: &mut Builder<'_>, name: &str, arguments: &[Value]) {
    let call = builder.call_named(name, Type::VOID, arguments);
    mark_call(builder.module, builder.body, call, AttrKind::NoMerge);
}

/// Withdraws the promises about memory from every function that is instrumented, here or elsewhere, or may call one that is.
pub fn withdraw_promises(m: &mut Module) {
    for id in m.globals().to_vec() {
        let global = m.global(id);
        let has_no_accesses = m.attr_data(global.attributes()).memory() == MemoryEffects::NONE;
        if !(global.has_reserved_name() || (global.is_declaration() && has_no_accesses)) {
            let attributes = m.without_purity(global.attributes());
            m.global_mut(id).set_attributes(attributes);
        }
    }
}

/// Adds an internal `void ()` function that does what `build` emits.
pub fn add_procedure(m: &mut Module, name: &str, build: impl FnOnce(&mut Builder<'_>)) -> GlobalId {
    let mut body = Body::new(&[]);
    let mut builder = body.at_end(m, Block::ENTRY);
    build(&mut builder);
    builder.ret(None);
    let mut global = Global::internal_function(m, name, m.function_type(Type::VOID, &[], false));
    let attributes = m.add_attrs(AttrList::EMPTY, Position::Function, [AttrKind::NoUnwind.into()]);
    global.set_attributes(attributes);
    m.add_function(global, body)
}

/// The symbols that an ELF linker puts at both ends of a section, which are null if there is no such section.
pub fn section_bounds(m: &mut Module, section: &str) -> [Value; 2] {
    let adjust = |global: &mut Global| (global.linkage, global.visibility) = (Linkage::ExternWeak, Visibility::Hidden);
    ["start", "stop"].map(|end| m.declare_variable(&format!("__{end}_{section}"), Type::I8, adjust).into())
}

/// A constant struct of these fields.
pub fn record(m: &Module, fields: &[Value]) -> Value {
    let types: Vec<Type> = fields.iter().map(|&field| m.constant_type(field)).collect();
    m.aggregate(m.struct_type(&types, false), fields)
}

/// A constant array of these elements.
pub fn array(m: &Module, element: Type, elements: &[Value]) -> Value {
    m.aggregate(m.array_type(element, elements.len() as u64), elements)
}

/// The constant pointer with this address.
pub fn address_constant(m: &Module, ty: Type, address: i64) -> Value {
    let int = m.int_of(m.index_type(ty), address.into());
    if address == 0 { m.zero(ty) } else { m.expr(Operation::new(Opcode::IntToPtr, ty), &[int]) }
}
