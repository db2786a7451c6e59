//! Target-independent intrinsics get their present names, signatures and attributes.
//!
//! The result is what LLVM 22 makes of the same input, down to which marks a call keeps and where a declaration goes.

use planish_ir::intrinsics::OverloadedTypes;
use planish_ir::{
    Attr, AttrKind, AttrList, AttrSet, Body, FunctionType, GlobalId, Inst, Intrinsic, Module, Opcode, Symbol, Type,
    TypeKind, Value,
};
use rustc_hash::FxHashMap;

use super::records::DebugIntrinsic;
use crate::Error;
use crate::calls::{CallEdit, Rewrites, declare, declare_intrinsic, masked_pointer_position, reserved_declarations};

/// The old and the present beginnings of names.
const RENAMED: [(&str, &str); 4] = [
    ("llvm.experimental.vector.", "llvm.vector."),
    ("llvm.experimental.stepvector", "llvm.stepvector"),
    ("llvm.flt.rounds", "llvm.get.rounding"),
    ("llvm.invariant.group.barrier", "llvm.launder.invariant.group"),
];

/// How many casts are looked through to find the `alloca` of a lifetime marker. Unreachable code may have cycles.
const CAST_LIMIT: usize = 64;

pub(super) fn upgrade(m: &mut Module) -> Result<(), Error> {
    let mut upgrader = Upgrader::default();
    reserved_declarations(m).into_iter().for_each(|id| upgrader.upgrade(m, id));
    upgrader.rewrites.apply(m)?;
    m.replace_globals(&upgrader.renamed);
    Ok(())
}

#[derive(Default)]
struct Upgrader {
    rewrites: Rewrites,
    renamed: FxHashMap<GlobalId, Value>,
}

impl Upgrader {
    fn upgrade(&mut self, m: &mut Module, id: GlobalId) {
        let (global, name) = (m.global(id), present_name(m, id));
        let (ty, intrinsic) = (global.value_type, global.intrinsic().or_else(|| Intrinsic::from_name(&name)));
        let Some(signature) = m.signature(ty).cloned() else { return };
        if DebugIntrinsic::recognise(&name, &signature.params).is_some() {
            // Each call goes by its own type, so that a wrong one is only broken debug info.
            self.rewrites.retire_under_any_type(m, id, move |call: &mut CallEdit| {
                let own = call.m.signature(call.body.call(call.m, call.inst)?.site.function_type)?;
                DebugIntrinsic::recognise(&name, &own.params)?.replace(call)
            });
        } else if name == b"llvm.stackprotectorcheck" {
            self.rewrites.retire(m, id, |_, _| |call: &mut CallEdit| call.erase());
        } else if let Some(intrinsic) = intrinsic {
            match m.match_intrinsic(intrinsic, ty) {
                // LLVM makes these calls anew even if only the name is old.
                Ok(overloaded)
                    if intrinsic == Intrinsic::ObjectSize && !m.is_intrinsic_name(&name, intrinsic, &overloaded) =>
                {
                    self.change_signature(m, id, intrinsic, signature);
                }
                Ok(overloaded) => self.rename(m, id, intrinsic, &overloaded),
                Err(_) => drop(self.change_signature(m, id, intrinsic, signature)),
            }
        } else if name.starts_with(b"llvm.vector.splice")
            && let Ok(overloaded) = m.match_intrinsic(Intrinsic::VectorSpliceLeft, ty)
        {
            self.rewrites.retire(m, id, |rewrites, m| {
                let directions = [Intrinsic::VectorSpliceLeft, Intrinsic::VectorSpliceRight];
                let directions = directions.map(|direction| rewrites.declare_if_used(m, direction, &overloaded));
                move |call: &mut CallEdit| direct_splice(call, directions)
            });
        }
    }

    fn rename(&mut self, m: &mut Module, id: GlobalId, intrinsic: Intrinsic, overloaded: &[Type]) {
        let ty = m.global(id).value_type;
        let attributes = m.intrinsic_attributes(intrinsic, ty);
        m.global_mut(id).set_attributes(attributes);
        if m.is_intrinsic_name(m.bytes(m.global(id).name()), intrinsic, overloaded) {
            return;
        }
        m.rename_global(id, Symbol::EMPTY);
        // A declaration that holds the name wrongly has its own turn later, and may wait under another.
        let name = m.intrinsic_name(intrinsic, overloaded);
        if let Some(holder) = m.global_named(&name).filter(|&holder| m.global(holder).value_type != ty) {
            m.rename_global(holder, m.symbol([&name[..], b".renamed"].concat()));
        }
        let new = declare_intrinsic(m, intrinsic, overloaded);
        let calling_conv = m.global(id).function().map(|function| function.calling_conv).unwrap_or_default();
        m.global_mut(new).function_mut().into_iter().for_each(|function| function.calling_conv = calling_conv);
        self.renamed.insert(id, new.into());
    }

    /// Leaves a signature that no release had for the verifier to refuse.
    fn change_signature(
        &mut self,
        m: &mut Module,
        id: GlobalId,
        intrinsic: Intrinsic,
        old: FunctionType,
    ) -> Option<()> {
        use Intrinsic::*;
        let (mut params, mut result, mut variadic) = (old.params.to_vec(), old.result, old.variadic);
        let edit: fn(&mut CallEdit, GlobalId) -> Option<()> = match (intrinsic, &*old.params) {
            (LifetimeStart | LifetimeEnd, &[Type::I64, pointer]) if pointer.is_pointer() && result == Type::VOID => {
                self.unsize_lifetime(m, id, intrinsic, pointer);
                return Some(());
            }
            (MaskedLoad | MaskedGather, [_, Type::I32, _, _]) | (MaskedStore | MaskedScatter, [_, _, Type::I32, _]) => {
                params.remove(masked_pointer_position(intrinsic)? + 1);
                align_masked_access
            }
            (Memcpy | Memmove | Memset, [_, _, _, Type::I32, _]) => {
                params.remove(3);
                align_memory_operation
            }
            (Ctlz | Cttz, [_]) | (ObjectSize, [_, _] | [_, _, _] | [_, _, _, _]) => {
                params.resize(intrinsic.info().parameters.len(), Type::I1);
                append_zeros
            }
            (VarAnnotation | PtrAnnotation, &[_, string, _, _]) => {
                params.push(string);
                append_zeros
            }
            (CoroEnd, [_, _, _]) | (CoroEndAsync, _) if !is_mentioned(m, id) => return None,
            (CoroEnd | CoroEndAsync, [_, _, ..]) => {
                params.extend((intrinsic == CoroEnd && params.len() == 2).then_some(Type::TOKEN));
                (result, variadic) = (Type::VOID, intrinsic == CoroEndAsync);
                end_coroutine
            }
            _ if result.kind() == TypeKind::NamedStruct || m.struct_body(result).is_some_and(|body| body.packed) => {
                result = m.struct_type(&m.struct_body(result)?.fields, false);
                rebuild_struct
            }
            _ => return None,
        };
        let ty = m.function_type(result, &params, variadic);
        let overloaded: OverloadedTypes = m.match_intrinsic(intrinsic, ty).ok()?;
        self.rewrites.retire(m, id, |_, m| {
            let new = declare_intrinsic(m, intrinsic, &overloaded);
            move |call: &mut CallEdit| edit(call, new)
        });
        Some(())
    }

    fn unsize_lifetime(&mut self, m: &mut Module, id: GlobalId, intrinsic: Intrinsic, pointer: Type) {
        self.rewrites.retire(m, id, |rewrites, m| {
            // LLVM 22 leaves this unused declaration behind, and a module that is only read and written must print
            // as it does there.
            let leftover = m.intrinsic_name(intrinsic, &[Type::I64]);
            declare(m, &leftover, m.function_type(Type::VOID, &[Type::I64], false), AttrList::EMPTY);
            let usual = rewrites.declare_if_used(m, intrinsic, &[pointer]);
            move |call: &mut CallEdit| {
                let Some(alloca) = underlying_alloca(call.body, call.arguments[1].0) else { return call.erase() };
                let ty = call.body.ty(alloca);
                call.arguments = [(alloca.into(), AttrSet::EMPTY)].into_iter().collect();
                call.drop_attributes();
                call.drop_marks();
                call.redirect(if ty == pointer { usual } else { call.m.intrinsic(intrinsic, &[ty]).0 })
            }
        });
    }
}

fn present_name(m: &Module, id: GlobalId) -> Vec<u8> {
    let name = m.bytes(m.global(id).name());
    let renamed = |(old, new): &(&str, &str)| Some([new.as_bytes(), name.strip_prefix(old.as_bytes())?].concat());
    RENAMED.iter().find_map(renamed).unwrap_or_else(|| name.to_vec())
}

fn is_mentioned(m: &Module, id: GlobalId) -> bool {
    let mut bodies = m.globals().iter().filter_map(|&function| m.body(function));
    bodies.any(|body| body.all_insts().any(|inst| body.operands(inst).contains(&id.into())))
}

fn underlying_alloca(body: &Body, pointer: Value) -> Option<Inst> {
    let source = |&inst: &Inst| match (body.opcode(inst), body.operands(inst)) {
        (Opcode::BitCast | Opcode::AddrSpaceCast | Opcode::GetElementPtr, [source, indices @ ..]) => {
            source.as_inst().filter(|_| indices.iter().all(|index| index.is_zero()))
        }
        _ => None,
    };
    std::iter::successors(pointer.as_inst(), source).take(CAST_LIMIT).find(|&inst| body.opcode(inst) == Opcode::Alloca)
}

/// Adds an alignment in bytes to an argument. Zero stands for none.
fn align_argument(call: &mut CallEdit, position: usize, bytes: u64) -> Option<()> {
    if bytes != 0 {
        let align = Attr::Int(AttrKind::Alignment, planish_ir::Align::new(bytes)?.bytes());
        let set = &mut call.arguments[position].1;
        *set = call.m.attr_set(call.m.attrs(*set).iter().cloned().chain([align]));
    }
    Some(())
}

fn align_masked_access(call: &mut CallEdit, new: GlobalId) -> Option<()> {
    let (m, intrinsic) = (call.m, call.m.global(new).intrinsic()?);
    let position = masked_pointer_position(intrinsic)?;
    let bytes = match m.as_u64(call.arguments.remove(position + 1).0)? {
        0 if matches!(intrinsic, Intrinsic::MaskedLoad | Intrinsic::MaskedStore) => return None,
        0 if position == 0 => m.abi_align(m.scalar_type(call.body.ty(call.inst))).bytes(),
        0 => m.abi_align(m.scalar_type(call.body.type_of(m, call.arguments[0].0))).bytes(),
        bytes => bytes,
    };
    call.drop_attributes();
    align_argument(call, position, bytes)?;
    call.body.set_flags(call.inst, Default::default());
    call.redirect(new)
}

fn align_memory_operation(call: &mut CallEdit, new: GlobalId) -> Option<()> {
    let bytes = call.m.as_u64(call.arguments.remove(3).0)?;
    let pointers = if call.m.global(new).intrinsic() == Some(Intrinsic::Memset) { 0..1 } else { 0..2 };
    pointers.into_iter().try_for_each(|position| align_argument(call, position, bytes))?;
    call.drop_marks();
    call.redirect(new)
}

/// Passes `false`, `null` or `none` for the parameters that have been added.
fn append_zeros(call: &mut CallEdit, new: GlobalId) -> Option<()> {
    let m = call.m;
    let added = m.signature(m.global(new).value_type)?.params.iter().skip(call.arguments.len());
    call.arguments.extend(added.map(|&ty| (m.zero(ty), AttrSet::EMPTY)));
    call.drop_attributes();
    call.drop_marks();
    call.redirect(new)
}

/// The result used to tell whether this is a resumed part of the coroutine.
fn end_coroutine(call: &mut CallEdit, new: GlobalId) -> Option<()> {
    if call.body.has_uses(call.inst) {
        call.convert_result(|builder| {
            let is_in_ramp = builder.intrinsic(Intrinsic::CoroIsInRamp, &[], &[]);
            Some(builder.not(is_in_ramp))
        })?;
    }
    call.body.set_name(call.inst, Symbol::EMPTY);
    append_zeros(call, new)
}

/// A negative offset used to count from the end.
fn direct_splice(call: &mut CallEdit, [left, right]: [GlobalId; 2]) -> Option<()> {
    let offset = call.m.as_i64(call.arguments[2].0)?;
    call.arguments[2].0 = call.m.int_of(Type::I32, i128::from(offset).abs());
    call.drop_attributes();
    call.drop_marks();
    call.body.set_name(call.inst, Symbol::EMPTY);
    call.redirect(if offset < 0 { right } else { left })
}

/// Several results must be a literal struct now, so the named one that the code expects is built from it.
fn rebuild_struct(call: &mut CallEdit, new: GlobalId) -> Option<()> {
    let (m, result, old) = (call.m, call.inst, call.body.ty(call.inst));
    call.body.next_inst(result)?;
    call.drop_marks();
    call.redirect(new)?;
    call.convert_result(|builder| {
        Some((0..m.element_count(old)? as u32).fold(m.poison(old), |whole, index| {
            let field = builder.extract_value(result.into(), index);
            builder.insert_value(whole, field, index)
        }))
    })
}
