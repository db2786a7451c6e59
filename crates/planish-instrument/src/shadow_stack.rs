//! The `shadow-stack` strategy of garbage collection: a linked list of frames, which hold each function's roots.
//!
//! A frame is the previous frame, a map, and the roots. A map is the number of roots, the number of those that have
//! metadata, and that metadata. `llvm_gc_root_chain` points to the newest frame.

use planish_analysis::FunctionView;
use planish_ir::{
    AttrKind, AttrList, Effects, Flags, Global, GlobalId, Inst, Intrinsic, Linkage, Module, Opcode, Operation,
    TailKind, Type, Value, no_phis,
};
use planish_pass::{FunctionContext, FunctionSweep, ModuleContext, PassError, PassResult};
use rustc_hash::FxHashSet;

use crate::support::{array, erase_lifetime_markers, exits, prologue, record};

/// The fields of a frame before its roots.
const HEADER: [Type; 2] = [Type::PTR, Type::PTR];

pub struct Lowering;

struct Root {
    alloca: Inst,
    ty: Type,
    metadata: Value,
}

fn uses_shadow_stack(m: &Module, id: GlobalId) -> bool {
    m.global(id).function().is_some_and(|function| m.bytes(function.gc) == b"shadow-stack")
}

impl FunctionSweep for Lowering {
    /// The head of the list, if any function needs it.
    type State = Option<GlobalId>;
    type Output = ();

    fn begin(&self, cx: &mut ModuleContext<'_>) -> PassResult<Option<GlobalId>> {
        let m = &mut *cx.module;
        if !m.defined_functions().any(|id| uses_shadow_stack(m, id)) {
            return Ok(None);
        }
        let id = m.declare_variable("llvm_gc_root_chain", Type::PTR, |_| {});
        let head = m.global_mut(id);
        if let Some(variable) = head.variable_mut().filter(|variable| variable.initializer.is_none()) {
            variable.initializer = Some(Value::NULL);
            (head.linkage, head.value_type) = (Linkage::LinkOnceAny, Type::PTR);
        }
        Ok(Some(id))
    }

    fn run(&self, head: &Option<GlobalId>, cx: &mut FunctionContext<'_>) -> PassResult {
        let Some(head) = head.filter(|_| uses_shadow_stack(cx.module, cx.id)).map(Value::from) else { return Ok(()) };
        let roots = take_roots(cx)?;
        if roots.is_empty() {
            return Ok(());
        }
        catch_all_unwinding(cx)?;
        let (frame, align) = (push_frame(cx, head, &roots)?, cx.module.abi_align(Type::PTR));
        for exit in exits(cx.module, cx.body) {
            let mut builder = cx.before(exit);
            let previous = builder.load(Type::PTR, frame, align);
            builder.store(previous.into(), head, align);
        }
        Ok(())
    }
}

/// Erases the calls of `llvm.gcroot`, and gives their roots, first those with metadata.
fn take_roots(cx: &mut FunctionContext<'_>) -> PassResult<Vec<Root>> {
    let (m, f) = (cx.module, FunctionView::new(cx.module, cx.id, cx.body));
    let calls: Vec<Inst> =
        f.body.all_insts().filter(|&inst| f.body.intrinsic(m, inst) == Some(Intrinsic::GcRoot)).collect();
    let root = |&call: &Inst| {
        let alloca = f.body.defined_by(f.underlying_object(f.body.operand(call, 1)), Opcode::Alloca)?;
        let (element, count) = (f.body.operation(alloca).allocation().ty, m.as_u64(f.body.operand(alloca, 0))?);
        let ty = if count == 1 { element } else { m.array_type(element, count) };
        m.alloc_size(element).map(|_| Root { alloca, ty, metadata: f.body.operand(call, 2) })
    };
    let roots: Option<Vec<Root>> = calls.iter().map(root).collect();
    let mut roots = roots.ok_or_else(|| PassError::new("a root of llvm.gcroot must be an alloca of constant size"))?;
    roots.sort_by_key(|root| root.metadata.is_zero());
    let mut seen = FxHashSet::default();
    roots.retain(|root| seen.insert(root.alloca));
    calls.into_iter().for_each(|call| cx.body.erase(call));
    Ok(roots)
}

fn frame_map(cx: &FunctionContext<'_>, roots: &[Root]) -> GlobalId {
    let m = cx.module;
    let metadata: Vec<Value> = roots.iter().map(|root| root.metadata).take_while(|value| !value.is_zero()).collect();
    let [all, described] = [roots.len(), metadata.len()].map(|count| m.int_of(Type::I32, count as i128));
    let contents = record(m, &[all, described, array(m, Type::PTR, &metadata)]);
    let mut map = Global::internal_variable(m, format!("__gc_{}", cx.name()), contents);
    map.variable_mut().into_iter().for_each(|variable| variable.is_constant = true);
    cx.request_variable(map)
}

/// Moves the roots, cleared, into a new frame at the head of the list.
fn push_frame(cx: &mut FunctionContext<'_>, head: Value, roots: &[Root]) -> PassResult<Value> {
    let (m, map) = (cx.module, frame_map(cx, roots));
    let fields: Vec<Type> = HEADER.into_iter().chain(roots.iter().map(|root| root.ty)).collect();
    let ty = m.struct_type(&fields, false);
    let offsets = m.field_offsets(ty).ok_or_else(|| PassError::new("the roots are too large for a frame"))?;
    let align_of = |root: &Root| cx.body.operation(root.alloca).allocation().align;
    let align = roots.iter().map(align_of).fold(m.abi_align(ty), Ord::max);
    if roots.iter().zip(&offsets[HEADER.len()..]).any(|(root, &offset)| align.at_offset(offset) < align_of(root)) {
        return Err(PassError::new("a root of llvm.gcroot needs more alignment than its place in the frame has"));
    }

    let mut builder = prologue(cx);
    let frame = builder.alloca(ty, align);
    let previous = builder.load(Type::PTR, head, m.abi_align(Type::PTR)).into();
    let contents = [previous, map.into()].into_iter().chain(roots.iter().map(|root| m.zero(root.ty)));
    let mut places = Vec::new();
    for (value, &offset) in contents.zip(offsets) {
        let place = builder.offset(Flags::INBOUNDS, frame, offset as i64);
        builder.store(value, place, align.at_offset(offset));
        places.push(place);
    }
    builder.store(frame, head, m.abi_align(Type::PTR));
    for (root, &place) in roots.iter().zip(&places[HEADER.len()..]) {
        erase_lifetime_markers(m, cx.body, root.alloca);
        cx.body.replace(root.alloca, place);
    }
    Ok(frame)
}

/// Sees to it that an exception can leave the function only through a `resume`.
fn catch_all_unwinding(cx: &mut FunctionContext<'_>) -> PassResult {
    if cx.has_attribute(AttrKind::NoUnwind) {
        return Ok(());
    }
    let (m, body) = (cx.module, &mut *cx.body);
    let mut exception = m.struct_type(&[Type::PTR, Type::I32], false);
    for pad in body.all_insts().filter(|&inst| body.opcode(inst).is_pad()).collect::<Vec<_>>() {
        if body.opcode(pad) != Opcode::LandingPad {
            return Err(PassError::new("a shadow stack cannot be kept in a function with Windows exception pads"));
        }
        exception = body.ty(pad);
        body.set_operation(pad, Operation::landing_pad(exception, true));
    }
    let may_unwind = |&inst: &Inst| {
        body.opcode(inst) == Opcode::Call
            && body.operation(inst).tail() != TailKind::MustTail
            && body
                .call(m, inst)
                .is_some_and(|call| !call.calls_intrinsic() && call.effects().contains(Effects::UNWINDS))
    };
    let calls: Vec<Inst> = body.all_insts().filter(may_unwind).collect();
    if calls.is_empty() {
        return Ok(());
    }
    let personality = m.function_type(Type::I32, &[], true);
    body.personality
        .get_or_insert_with(|| m.declare_function("__gcc_personality_v0", personality, AttrList::EMPTY).into());
    let cleanup = body.add_block();
    let caught = body.append(cleanup, Operation::landing_pad(exception, true), &[]);
    body.append(cleanup, Operation::new(Opcode::Resume, Type::VOID), &[caught.into()]);
    // Going backwards, each split moves only the instructions up to the next call.
    for &call in calls.iter().rev() {
        body.call_to_invoke(call, cleanup, no_phis);
    }
    Ok(())
}
