//! Intrinsics get back the names and signatures that an older release gave them.

use planish_ir::{
    Attr, AttrKind, AttrKinds, AttrSet, Body, GlobalId, Inst, Intrinsic, Module, Opcode, Position, Type, Value,
};

use crate::calls::{
    CallEdit, Rewrites, attributes_with, declare, masked_pointer_position, reserved_declarations, with_attributes,
};
use crate::{Dialect, Error, Feature};

/// The feature that a declaration of an intrinsic needs, if it has the present form.
fn needed_feature(m: &Module, id: GlobalId) -> Option<(Intrinsic, Feature)> {
    use Intrinsic::*;
    let global = m.global(id);
    let intrinsic = global.intrinsic()?;
    m.match_intrinsic(intrinsic, global.value_type).ok()?;
    let feature = match intrinsic {
        LifetimeStart | LifetimeEnd => Feature::UnsizedLifetimes,
        MaskedLoad | MaskedStore | MaskedGather | MaskedScatter => Feature::MaskedAlignAttribute,
        CoroEnd | CoroEndAsync => Feature::VoidCoroEnd,
        ThreadPointer if m.bytes(global.name()) != intrinsic.name().as_bytes() => Feature::OverloadedThreadPointer,
        _ => Feature::Intrinsic(intrinsic),
    };
    Some((intrinsic, feature))
}

pub(super) fn are_expressible(m: &Module, dialect: Dialect) -> bool {
    reserved_declarations(m).into_iter().filter_map(|id| needed_feature(m, id)).all(|(_, feature)| dialect.has(feature))
}

pub(super) fn downgrade(m: &mut Module, dialect: Dialect) -> Result<(), Error> {
    use Intrinsic::*;
    let mut rewrites = Rewrites::default();
    for id in reserved_declarations(m) {
        let Some((intrinsic, feature)) = needed_feature(m, id).filter(|(_, feature)| !dialect.has(*feature)) else {
            continue;
        };
        let name = m.text(m.global(id).name()).into_owned();
        let mut change = |m: &mut Module, name: &str, added, edit| redeclare(m, &mut rewrites, id, name, added, edit);
        match intrinsic {
            LifetimeStart | LifetimeEnd => {
                // The declaration that upgrading leaves behind: LLVM 22 makes it again from the sized one.
                m.delete_globals(m.global_named(m.intrinsic_name(intrinsic, &[Type::I64])));
                change(m, &name, Added::Parameter(0, Type::I64), size_lifetime);
            }
            MaskedLoad | MaskedGather => change(m, &name, Added::Parameter(1, Type::I32), pass_alignment),
            MaskedStore | MaskedScatter => change(m, &name, Added::Parameter(2, Type::I32), pass_alignment),
            CoroEnd | CoroEndAsync => change(m, &name, Added::Result(Type::I1), |call, new| call.redirect(new)),
            VectorSpliceLeft => {
                change(m, &name.replacen(".left", "", 1), Added::Nothing, |call, new| call.redirect(new))
            }
            VectorSpliceRight => change(m, &name.replacen(".right", "", 1), Added::Nothing, splice_from_end),
            ThreadPointer => m.rename_global(id, m.symbol(intrinsic.name())),
            StepVector | VectorPartialReduceAdd => {
                m.rename_global(id, m.symbol(name.replacen('.', ".experimental.", 1)))
            }
            FakeUse => rewrites.retire(m, id, |_, _| |call: &mut CallEdit| call.erase()),
            CoroIsInRamp => rewrites.retire(m, id, |_, _| ask_coroutine_end),
            _ => return Err(dialect.lacks(format!("'@{}'", intrinsic.name()), feature.since())),
        }
    }
    if !dialect.has(Feature::MmxAsVector) {
        super::mmx::retire_all(&mut rewrites, m);
    }
    rewrites.apply(m).map_err(|error| match error {
        Error::MisusedIntrinsic(name) => {
            dialect.lacks(format!("form for this use of '@{name}'"), Dialect::NEWEST.release())
        }
        other => other,
    })
}

/// What the old signature has and the present one does not.
enum Added {
    Nothing,
    Parameter(usize, Type),
    Result(Type),
}

fn redeclare(
    m: &mut Module,
    rewrites: &mut Rewrites,
    id: GlobalId,
    name: &str,
    added: Added,
    edit: fn(&mut CallEdit, GlobalId) -> Option<()>,
) {
    let global = m.global(id);
    let Some(signature) = m.signature(global.value_type) else { return };
    let (mut result, mut params) = (signature.result, with_attributes(m, &signature.params, global.attributes()));
    match added {
        Added::Nothing => {}
        Added::Parameter(position, ty) => params.insert(position, (ty, m.attr_set([AttrKind::ImmArg.into()]))),
        Added::Result(ty) => result = ty,
    }
    let ty = m.function_type(result, &Vec::from_iter(params.iter().map(|param| param.0)), signature.variadic);
    let attributes = attributes_with(m, global.attributes(), &params);
    rewrites.retire(m, id, |_, m| {
        let new = declare(m, name.as_bytes(), ty, attributes);
        move |call: &mut CallEdit| edit(call, new)
    });
}

fn size_lifetime(call: &mut CallEdit, new: GlobalId) -> Option<()> {
    let Some(alloca) = call.body.defined_by(call.arguments[0].0, Opcode::Alloca) else { return call.erase() };
    let size = allocated_bytes(call.m, call.body, alloca).map_or(-1, i128::from);
    call.arguments.insert(0, (call.m.int_of(Type::I64, size), AttrSet::EMPTY));
    call.redirect(new)
}

fn allocated_bytes(m: &Module, body: &Body, alloca: Inst) -> Option<u64> {
    m.alloc_size(body.operation(alloca).allocation().ty)?.checked_mul(m.as_u64(body.operand(alloca, 0))?)
}

fn pass_alignment(call: &mut CallEdit, new: GlobalId) -> Option<()> {
    let (m, position) = (call.m, masked_pointer_position(call.m.global(new).intrinsic()?)?);
    let at = Position::Param(position);
    let bytes = m.find_attr(call.attributes, at, AttrKind::Alignment).and_then(Attr::as_int).unwrap_or(1);
    call.arguments[position].1 =
        m.attr_data(m.remove_attrs(call.attributes, at, AttrKinds::of(&[AttrKind::Alignment]))).set(at);
    call.arguments.insert(position + 1, (m.int_of(Type::I32, bytes.min(1 << 31).into()), AttrSet::EMPTY));
    call.redirect(new)
}

/// A negative offset counts from the end, but none at all must give the second vector.
fn splice_from_end(call: &mut CallEdit, new: GlobalId) -> Option<()> {
    let offset = call.m.as_i64(call.arguments[2].0)?;
    if offset == 0 {
        call.arguments[0] = call.arguments[1];
    }
    call.arguments[2].0 = call.m.int_of(Type::I32, -i128::from(offset));
    call.redirect(new)
}

/// Only the result of `llvm.coro.end` used to tell the ramp from the resumed parts, so one must come before.
fn ask_coroutine_end(call: &mut CallEdit) -> Option<()> {
    let (m, body) = (call.m, &*call.body);
    let before =
        |&inst: &Inst| body.prev_inst(inst).or_else(|| body.last_inst(body.single_predecessor(body.block_of(inst))?));
    let end = std::iter::successors(Some(call.inst), before)
        .take(body.live_inst_count())
        .find(|&inst| body.intrinsic(m, inst) == Some(Intrinsic::CoroEnd) && body.ty(inst) == Type::I1)?;
    let is_in_ramp: Value = call.body.before(m, call.inst).not(end.into());
    call.body.replace(call.inst, is_in_ramp);
    Some(())
}
