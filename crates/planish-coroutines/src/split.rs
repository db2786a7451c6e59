//! Splits a coroutine into its ramp and its resumers.

use planish_analysis::FunctionView;
use planish_ir::{
    Attr, AttrKind, AttrKinds, AttrSet, Body, EntitySet, Global, GlobalId, Inst, Intrinsic, Linkage, MdKind, Module,
    Position, Type, Value,
};
use planish_pass::{CallGraphContext, CallGraphVisitor, FunctionContext, PassResult, RemarkKind};

use crate::contents::Contents;
use crate::frame::Frame;
use crate::header::{self, Resumer};
use crate::part::Part;
use crate::prepare::Prepared;
use crate::shape::{Shape, id_operand, name_promise_directly, users_calling};
use crate::spills::{self, Reload};
use crate::{Refusal, coroutine_calls, slots};

/// The pass. A coroutine that it cannot split stays as it is, for [`clean_up`](crate::clean_up) to warn of.
#[derive(Clone, Copy, Debug)]
pub struct SplitCoroutines;

impl CallGraphVisitor for SplitCoroutines {
    fn run(&self, cx: &mut CallGraphContext<'_, '_>) -> PassResult {
        let (m, attributes) = (cx.function.module, cx.function.attributes());
        if !cx.function.has_attribute(AttrKind::PresplitCoroutine) {
            return Ok(());
        }
        match Plan::new(m, cx.function.id, cx.function.body) {
            Ok(Some(plan)) => plan.carry_out(cx.function),
            Ok(None) => forget_frame(m, cx.function.body),
            Err(_) => return Ok(()),
        }
        cx.set_attributes(m.remove_attrs(
            attributes,
            Position::Function,
            AttrKinds::of(&[AttrKind::PresplitCoroutine]),
        ));
        Ok(())
    }
}

/// Why a coroutine has not been split.
pub(crate) fn refusal(m: &Module, id: GlobalId, body: &Body) -> Option<Refusal> {
    Plan::new(m, id, body).err()
}

/// Lowers what is left of a coroutine that never begins.
fn forget_frame(m: &Module, body: &mut Body) {
    use Intrinsic::*;
    body.delete_unreachable_blocks(m);
    for (call, intrinsic) in coroutine_calls(m, body) {
        match intrinsic {
            CoroSize | CoroAlign | CoroIsInRamp => body.replace(call, m.int_of(body.ty(call), 1)),
            CoroFrame | CoroSave | CoroEnd => body.discard(m, call),
            _ => {}
        }
    }
}

/// All that is decided before anything changes.
struct Plan {
    whole: Prepared,
    /// In the order of their numbers.
    resumers: Vec<(Global, Part, Vec<Reload>)>,
    contents: Contents,
}

impl Plan {
    fn new(m: &Module, id: GlobalId, body: &Body) -> Result<Option<Plan>, Refusal> {
        let mut body = body.clone();
        body.delete_unreachable_blocks(m);
        name_promise_directly(m, &mut body);
        let Some(shape) = Shape::find(m, &body)? else { return Ok(None) };
        let whole = Prepared::new(m, id, body, shape);
        let (mut resumers, mut is_spilled) = (Vec::new(), EntitySet::new());
        let mut may_elide = !m.attr_data(m.global(id).attributes()).has(AttrKind::OptimizeNone)
            && !users_calling(m, &whole.body, whole.shape.id, Intrinsic::CoroAlloc).is_empty();
        for resumer in [Resumer::Resume, Resumer::Destroy, Resumer::CleanUp] {
            if resumer == Resumer::CleanUp && !may_elide {
                break;
            }
            let name = [m.bytes(m.global(id).name()), resumer.suffix().as_bytes()].concat();
            let (global, copy) = m.copy_of_function(id, &whole.body, name).ok_or("it takes the address of a block")?;
            let mut part = Part::resumer(m, copy, &whole, resumer);
            // A frame on the stack would be freed by a coroutine that runs to its end.
            may_elide &= !drop_frees(m, &mut part) || resumer != Resumer::Resume;
            whole.shape.suspensions.iter().for_each(|it| part.body.set_operand(it.call, 1, m.zero(Type::TOKEN)));
            let reloads = spills::find_reloads(m, &part, &whole.frameless)?;
            reloads.iter().for_each(|reload| _ = is_spilled.insert(reload.value));
            resumers.push((global, part, reloads));
        }
        let spilled = Vec::from_iter(is_spilled.iter());
        let f = FunctionView::new(m, id, &whole.body);
        let mut slots = slots::find_slots(f, &whole, &is_spilled)?;
        let frame = Frame::new(f, &whole.shape, &slots, &spilled);
        slots.extend(whole.shape.promise);
        Ok(Some(Plan { whole, resumers, contents: Contents { frame, slots, spilled } }))
    }

    fn carry_out(self, cx: &mut FunctionContext<'_>) {
        let (m, Plan { whole, resumers, contents }) = (cx.module, self);
        let finish = |(global, mut part, reloads): (Global, Part, Vec<Reload>)| {
            contents.complete_resumer(m, cx.id, &mut part, &whole.shape, &reloads);
            Value::from(cx.request_function(as_resumer(m, global, cx, &contents.frame), part.body))
        };
        let resumers: Vec<Value> = resumers.into_iter().map(finish).collect();
        let mut ramp = Part::ramp(m, whole.body.clone(), &whole);
        contents.complete_ramp(m, cx.id, &mut ramp, &whole.shape, &resumers);
        if ramp.body.is_live(whole.shape.id) {
            let list = request_list(cx, &resumers);
            ramp.body.set_operand(whole.shape.id, id_operand::RESUMERS, list);
        }
        *cx.body = ramp.body;
        cx.count("coroutines split", 1);
        let Frame { size, align, .. } = contents.frame;
        cx.remark(RemarkKind::Passed, None, || {
            format!("'{}' split, with a frame of {size} bytes aligned to {}", cx.name(), align.bytes())
        });
    }
}

/// Erases a resumer's own calls of `llvm.coro.free`, and says whether any could run.
fn drop_frees(m: &Module, part: &mut Part) -> bool {
    let is_own = |&(call, intrinsic): &(Inst, Intrinsic)| {
        intrinsic == Intrinsic::CoroFree && part.body.operand(call, 1).is_constant()
    };
    let frees = Vec::from_iter(part.calls(m).into_iter().filter(is_own));
    frees.iter().for_each(|&(call, _)| part.body.replace(call, part.frame.into()));
    !frees.is_empty()
}

/// A copy of the coroutine's own definition, made that of a function that takes a frame.
fn as_resumer(m: &Module, mut global: Global, cx: &FunctionContext<'_>, frame: &Frame) -> Global {
    use AttrKind::*;
    const OF_THE_RAMP: AttrKinds = AttrKinds::of(&[
        PresplitCoroutine,
        AlwaysInline,
        NoReturn,
        NoRecurse,
        Memory,
        AllocSize,
        AllocKind,
        CoroDestroyOnlyWhenComplete,
    ]);
    let own = m.attr_data(m.remove_attrs(cx.attributes(), Position::Function, OF_THE_RAMP)).set(Position::Function);
    let extent = [Attr::Int(Alignment, frame.align.bytes()), Attr::Int(Dereferenceable, frame.size)];
    let parameter = m.attr_set(extent.into_iter().chain([NoUndef.into(), NonNull.into()]));
    let site = header::resumer_call(m);
    global.value_type = site.function_type;
    global.metadata.retain(|entry| entry.0 == MdKind::DBG);
    if let Some(function) = global.function_mut() {
        (function.calling_conv, function.prefix, function.prologue) = (site.calling_conv, None, None);
        function.attributes = m.attr_list(own, AttrSet::EMPTY, &[parameter]);
    }
    global
}

/// The constant that lists a coroutine's resumers, for its `llvm.coro.id`.
fn request_list(cx: &FunctionContext<'_>, resumers: &[Value]) -> Value {
    let m = cx.module;
    let list = m.aggregate(m.array_type(m.constant_type(resumers[0]), resumers.len() as u64), resumers);
    let mut global = Global::internal_variable(m, [m.bytes(m.global(cx.id).name()), b".resumers"].concat(), list);
    (global.linkage, global.address_space) = (Linkage::Private, 0);
    global.variable_mut().into_iter().for_each(|variable| variable.is_constant = true);
    cx.request_variable(global).into()
}
