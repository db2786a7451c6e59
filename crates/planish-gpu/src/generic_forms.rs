//! `nvvm-to-generic`: NVPTX's intrinsics that mean the same as plain IR become that, which the optimiser can fold.

use planish_ir::{Builder, GlobalId, Inst, Intrinsic, Module, Opcode, Type, Value};
use planish_pass::{FunctionContext, ModuleContext, PassResult};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

#[derive(Clone, Copy)]
enum Form {
    Call(Intrinsic),
    /// From an integer to a float.
    Cast(Opcode),
}

/// The generic form, and whether the intrinsic flushes subnormal `float`s to zero.
fn generic_form(name: &str) -> Option<(Form, bool)> {
    use Intrinsic::*;
    let name = name.strip_prefix("llvm.nvvm.")?;
    let stem = [".f", ".f32", ".d", ".f64"].iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name);
    let (stem, flushes) = stem.strip_suffix(".ftz").map_or((stem, false), |stem| (stem, true));
    let form = match stem {
        "fma.rn" => Form::Call(Fma),
        "fabs" => Form::Call(FAbs),
        "fmin" => Form::Call(MinNum),
        "fmax" => Form::Call(MaxNum),
        "floor" => Form::Call(Floor),
        "ceil" => Form::Call(Ceil),
        "trunc" => Form::Call(Trunc),
        // A flag of the back end can make the generic root of a `float` approximate.
        "sqrt.rn" if name == "sqrt.rn.d" => Form::Call(Sqrt),
        "i2f.rn" | "i2d.rn" | "ll2f.rn" | "ll2d.rn" => Form::Cast(Opcode::SiToFp),
        "ui2f.rn" | "ui2d.rn" | "ull2f.rn" | "ull2d.rn" => Form::Cast(Opcode::UiToFp),
        _ => return None,
    };
    Some((form, flushes))
}

/// Replaces calls such as those of `llvm.nvvm.fma.rn.f`, where the function treats subnormals as the intrinsic does.
pub fn use_generic_forms(cx: &mut ModuleContext<'_>) -> PassResult {
    let m = &*cx.module;
    if !m.target().is_nvptx() {
        return Ok(());
    }
    let forms: FxHashMap<GlobalId, (Form, bool)> =
        m.globals().iter().filter_map(|&id| Some((id, generic_form(&m.name_of(id))?))).collect();
    if !forms.is_empty() {
        cx.sweep_functions(|cx| {
            replace_calls(cx, &forms);
            Ok(())
        })?;
    }
    Ok(())
}

fn replace_calls(cx: &mut FunctionContext<'_>, forms: &FxHashMap<GlobalId, (Form, bool)>) {
    let (m, function_flushes) = (cx.module, flushes_subnormals(cx.module, cx.id));
    let body = &mut *cx.body;
    let form_of = |inst: Inst| {
        let &(form, flushes) = forms.get(&body.direct_callee(m, body.defined_by(inst.into(), Opcode::Call)?)?)?;
        let ty = body.ty(inst);
        (ty == Type::DOUBLE || (ty == Type::FLOAT && function_flushes == Some(flushes))).then_some((inst, form))
    };
    for (call, form) in body.all_insts().filter_map(form_of).collect::<Vec<_>>() {
        let (ty, arguments) = (body.ty(call), SmallVec::<[Value; 3]>::from_slice(&body.operands(call)[1..]));
        if let Some(result) = build(&mut body.before(m, call), form, ty, &arguments) {
            body.replace(call, result);
        }
    }
}

/// Gives `None` for arguments that the intrinsic does not have.
fn build(builder: &mut Builder<'_>, form: Form, ty: Type, arguments: &[Value]) -> Option<Value> {
    let (m, types) =
        (builder.module, SmallVec::<[Type; 3]>::from_iter(arguments.iter().map(|&it| builder.type_of(it))));
    match (form, arguments) {
        (Form::Call(intrinsic), _) => {
            let overloaded = m.match_intrinsic(intrinsic, m.function_type(ty, &types, false)).ok()?;
            Some(builder.intrinsic(intrinsic, &overloaded, arguments))
        }
        (Form::Cast(opcode), &[integer]) if types[0].is_int() => Some(builder.cast(opcode, integer, ty)),
        _ => None,
    }
}

/// Whether the function's generic operations flush subnormal `float`s, if that is certain.
fn flushes_subnormals(m: &Module, function: GlobalId) -> Option<bool> {
    let mode = |key| m.string_attr(m.global(function).attributes(), key);
    match mode("denormal-fp-math-f32").or_else(|| mode("denormal-fp-math")).map(|mode| m.bytes(mode)) {
        None | Some(b"ieee" | b"ieee,ieee") => Some(false),
        Some(b"preserve-sign" | b"preserve-sign,preserve-sign") => Some(true),
        Some(_) => None,
    }
}
