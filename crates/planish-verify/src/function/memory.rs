//! Allocas, loads, stores and atomics.

use planish_ir::AtomicOrdering::{AcqRel, Acquire, Monotonic, NotAtomic, Release, SeqCst};
use planish_ir::{Access, AttrKind, Inst, Opcode, Operation, RmwOp, SyncScope, Type, TypeKind, Use};

use super::BodyChecker;
use crate::report::{Locate, Verdict};
use crate::types::{Storage, is_sized};

const AMDGPU_STACK: Type = Type::pointer(5);

impl BodyChecker<'_, '_> {
    #[inline]
    pub(super) fn check_memory_access(&mut self, inst: Inst, operation: Operation, types: &[Type]) -> Verdict {
        let Operation { opcode, ty, .. } = operation;
        match (opcode, types) {
            (Opcode::Load, &[pointer]) => self.check_load_or_store(operation, ty, pointer),
            (Opcode::Store, &[stored, pointer]) if ty == Type::VOID => {
                self.check_load_or_store(operation, stored, pointer)
            }
            (Opcode::Alloca, &[count]) => self.check_alloca(inst, operation, count),
            _ => self.check_rare_access(operation, types),
        }
    }

    #[inline]
    fn check_load_or_store(&self, operation: Operation, ty: Type, pointer: Type) -> Verdict {
        let name = || operation.opcode.name();
        ensure!(pointer.is_pointer(), "the address of a `{}` must be a pointer", name());
        ensure!(is_sized(self.m, ty), "`{}` needs a sized type", name());
        let Access { ordering, scope, .. } = operation.access();
        if ordering == NotAtomic {
            ensure!(scope == SyncScope::default(), "only an atomic access can have a `syncscope`");
            return Ok(());
        }
        let unfit = if operation.opcode == Opcode::Load { Release } else { Acquire };
        ensure!(ordering != unfit && ordering != AcqRel, "a `{}` cannot be `{}`", name(), ordering.name());
        let scalar = self.m.scalar_type(ty);
        let is_simple = scalar.is_int() || scalar.is_pointer() || scalar.is_float();
        ensure!(is_simple, "an atomic `{}` needs an integer, pointer, float or a vector of them", name());
        self.check_atomic_size(ty)
    }

    fn check_atomic_size(&self, ty: Type) -> Verdict {
        let is_whole = self.m.min_bit_size(ty).is_some_and(|bits| bits >= 8 && bits.is_power_of_two());
        ensure!(is_whole, "the size of an atomic access must be a power of two, and at least one byte");
        Ok(())
    }

    fn check_alloca(&mut self, inst: Inst, operation: Operation, count: Type) -> Verdict {
        let (m, allocation) = (self.m, operation.allocation());
        ensure!(operation.ty.is_pointer(), "`alloca` must give a pointer");
        ensure!(is_sized(m, allocation.ty), "`alloca` needs a sized type");
        ensure!(count.is_int(), "the count of an `alloca` must be an integer");
        let obstacle = self.checker.sound.storable_types.obstacle(m, allocation.ty, Storage::Stack);
        ensure!(obstacle.is_none(), "this target extension type cannot be on the stack");
        ensure!(
            !self.checker.shared.targets_amdgpu || operation.ty == AMDGPU_STACK,
            "on AMDGPU, `alloca` must be in address space 5"
        );
        if allocation.swift_error {
            let is_single = m.as_u64(self.body.operand(inst, 0)) == Some(1);
            ensure!(allocation.ty.is_pointer() && is_single, "a `swifterror` alloca must hold exactly one pointer");
            self.check_swift_error_uses(inst)?;
        }
        Ok(())
    }

    fn check_rare_access(&self, operation: Operation, types: &[Type]) -> Verdict {
        let Operation { opcode, ty, .. } = operation;
        match (opcode, types) {
            (Opcode::VaArg, [_]) => Ok(()),
            (Opcode::Fence, []) => {
                ensure!(operation.access().ordering >= Acquire, "a `fence` must acquire or release");
                Ok(())
            }
            (Opcode::CmpXchg, &[pointer, expected, new]) if pointer.is_pointer() => {
                let Access { ordering, failure_ordering, .. } = operation.access();
                ensure!(ordering >= Monotonic, "`cmpxchg` must be at least `monotonic`");
                ensure!(
                    matches!(failure_ordering, Monotonic | Acquire | SeqCst),
                    "`cmpxchg` cannot fail with this ordering"
                );
                ensure!(
                    expected == new && (new.is_int() || new.is_pointer()),
                    "`cmpxchg` needs two like integers or pointers"
                );
                ensure!(
                    ty == self.m.struct_type(&[new, Type::I1], false),
                    "`cmpxchg` must give the old value and an i1"
                );
                self.check_atomic_size(new)
            }
            (Opcode::AtomicRmw, &[pointer, value]) if pointer.is_pointer() => self.check_rmw(operation, value),
            (Opcode::CmpXchg | Opcode::AtomicRmw, _) => refuse!("`{}` needs a pointer first", opcode.name()),
            _ => refuse!("`{}` cannot stand here with {} operands", opcode.name(), types.len()),
        }
    }

    fn check_rmw(&self, operation: Operation, ty: Type) -> Verdict {
        use RmwOp::*;
        ensure!(operation.access().ordering >= Monotonic, "`atomicrmw` must be at least `monotonic`");
        ensure!(operation.ty == ty, "`atomicrmw` must give the type of its value");
        let (fits, wanted) = match operation.rmw_op() {
            Xchg => (ty.is_int() || ty.is_float() || ty.is_pointer(), "an integer, float or pointer"),
            FAdd | FSub | FMax | FMin | FMaximum | FMinimum => (
                self.m.scalar_type(ty).is_float() && ty.kind() != TypeKind::ScalableVector,
                "a float or a fixed vector of them",
            ),
            _ => (ty.is_int(), "an integer"),
        };
        ensure!(fits, "`atomicrmw {}` needs {wanted}", operation.rmw_op().name());
        self.check_atomic_size(ty)
    }

    /// A `swifterror` slot lives in a register, so its address cannot escape.
    pub(super) fn check_swift_error_uses(&self, slot: Inst) -> Verdict {
        let check = |Use { user, index }| {
            let is_allowed = match self.body.call(self.m, user) {
                Some(call) => index > 0 && call.param_has(index - 1, AttrKind::SwiftError),
                None => matches!((self.body.opcode(user), index), (Opcode::Load, _) | (Opcode::Store, 1)),
            };
            ensure!(is_allowed, "a `swifterror` slot can only be loaded, stored to or passed as `swifterror`");
            Ok(())
        };
        self.body.uses(slot).try_for_each(|place| check(place).at_inst(place.user))
    }
}
