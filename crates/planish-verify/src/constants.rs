//! Constants, and the uses of globals in them.

use planish_ir::{Block, Constant, GlobalId, Module, Opcode, Type, TypeKind, Value};
use smallvec::{SmallVec, smallvec};

use crate::checker::Checker;
use crate::globals::is_special_array;
use crate::report::Verdict;
use crate::typing::{check_flags, check_pure};

impl Checker<'_> {
    /// Checks a constant that is used as an ordinary value, and everything inside it.
    #[inline]
    pub fn check_constant(&mut self, value: Value) -> Verdict {
        if let Some(id) = value.as_global() {
            check_mention(self.m, id)
        } else if has_no_parts(value) || self.sound.constants.contains(&value) {
            Ok(())
        } else {
            self.check_composite(value)
        }
    }

    fn check_composite(&mut self, root: Value) -> Verdict {
        let m = self.m;
        let mut stack: SmallVec<[Value; 16]> = smallvec![root];
        while let Some(value) = stack.pop() {
            if let Some(id) = value.as_global() {
                check_mention(m, id)?;
                continue;
            }
            ensure!(value.is_constant(), "a constant cannot hold an instruction or argument");
            let Some(constant) = m.constant_data(value) else { continue };
            check_contents(m, constant, m.constant_type(value))?;
            if !matches!(constant, Constant::Bytes(_)) && self.sound.constants.insert(value) {
                stack.extend(constant.parts().filter(|&part| !has_no_parts(part)));
            }
        }
        Ok(())
    }
}

#[inline]
fn has_no_parts(value: Value) -> bool {
    value.as_small_int().is_some() || value.is_zero() || value.is_undef_or_poison()
}

#[inline]
fn check_mention(m: &Module, id: GlobalId) -> Verdict {
    let global = m.global(id);
    ensure!(global.is_live(), "@{} is used after it was deleted", m.text(global.name()));
    if global.has_reserved_name() {
        let name = m.text(global.name());
        ensure!(global.function().is_none(), "the intrinsic @{name} can only be called; its address cannot be taken");
        ensure!(!is_special_array(name.as_bytes()), "the special variable @{name} cannot be used");
    }
    Ok(())
}

fn check_contents(m: &Module, constant: &Constant, ty: Type) -> Verdict {
    let type_of = |value: &Value| if value.is_constant() { m.constant_type(*value) } else { Type::VOID };
    match constant {
        Constant::Expr(expr) => {
            let opcode = expr.operation.opcode;
            ensure!(opcode.can_be_constant(), "`{}` cannot be a constant expression", opcode.name());
            let types: SmallVec<[Type; 4]> = expr.operands.iter().map(type_of).collect();
            check_pure(m, expr.operation, &expr.operands, &types)?;
            check_flags(m, expr.operation)?;
        }
        Constant::Aggregate(elements) => {
            let fits = |(element, index)| m.element_type(ty, index) == Some(type_of(element));
            let is_complete = m.element_count(ty) == Some(elements.len() as u64);
            ensure!(is_complete && elements.iter().zip(0..).all(fits), "a constant's elements do not match its type");
        }
        Constant::Splat(element) => {
            ensure!(
                ty.is_vector() && m.scalar_type(ty) == type_of(element),
                "a splat's element does not match its type"
            );
        }
        Constant::Bytes(bytes) => ensure!(
            ty.kind() == TypeKind::Array && m.sequence(ty) == Some((Type::I8, bytes.len() as u64)),
            "a string constant does not match its type"
        ),
        Constant::BlockAddress(function, label) => {
            let global = m.global(*function);
            ensure!(global.function().is_some() && !global.is_declaration(), "`blockaddress` needs a defined function");
            let is_entry = m.body(*function).is_some_and(|body| body.label(Block::ENTRY) == Some(*label));
            ensure!(!is_entry, "`blockaddress` cannot name the entry block");
        }
        Constant::PtrAuth(parts) => check_signed_pointer(m, parts, ty)?,
        Constant::InlineAsm(_) => refuse!("inline assembly can only be called"),
        Constant::Metadata(_) => refuse!("metadata can only be an argument of an intrinsic"),
        _ => {}
    }
    Ok(())
}

fn check_signed_pointer(m: &Module, parts: &[Value; 5], ty: Type) -> Verdict {
    let [pointer, key, discriminator, address, deactivation] = *parts;
    let is_int = |value, ty| m.as_int(value).is_some_and(|int| int.ty() == ty);
    let is_pointer = |value| m.constant_type(value).is_pointer();
    ensure!(ty.is_pointer() && m.constant_type(pointer) == ty, "`ptrauth` must sign a pointer of its own type");
    ensure!(is_int(key, Type::I32), "the key of `ptrauth` must be an i32 constant");
    ensure!(is_int(discriminator, Type::I64), "the discriminator of `ptrauth` must be an i64 constant");
    ensure!(is_pointer(address), "the address discriminator of `ptrauth` must be a pointer");
    ensure!(
        is_pointer(deactivation) && (deactivation.is_zero() || deactivation.as_global().is_some()),
        "the deactivation symbol of `ptrauth` must be a global or null"
    );
    Ok(())
}

/// Whether this is a scalar integer of any width, and no expression.
pub(crate) fn is_int_literal(m: &Module, value: Value) -> bool {
    value.as_small_int().is_some() || matches!(m.constant_data(value), Some(Constant::Int(_) | Constant::WideInt(_)))
}

/// A constant pointer without the casts and zero offsets around it.
pub(crate) fn strip_constant_casts(m: &Module, mut value: Value) -> Value {
    while let Some(expr) = m.as_expr(value).filter(|expr| keeps_address(expr.operation.opcode, &expr.operands)) {
        value = expr.operands[0];
    }
    value
}

/// Whether an operation gives the address that its first operand has.
pub(crate) fn keeps_address(opcode: Opcode, operands: &[Value]) -> bool {
    matches!(opcode, Opcode::BitCast | Opcode::AddrSpaceCast | Opcode::GetElementPtr)
        && operands.split_first().is_some_and(|(_, indices)| indices.iter().all(|index| index.is_zero()))
}
