//! Objects that are never read, and lifetimes in which nothing happens.

use planish_analysis::{FunctionView, Transfer};
use planish_ir::{AttrKind, Inst, Intrinsic, Opcode, Predicate, Use, Value};
use smallvec::SmallVec;

use super::Cleaner;

/// How many instructions may stand in a lifetime that is found to be empty.
const MAX_EMPTY_LIFETIME: usize = 24;

/// How often an object is looked at again because a copy from it has gone.
const MAX_ROUNDS: usize = 4;

/// What a use does with a pointer to an object that is never read.
enum Role {
    Derives,
    Vanishes,
    ComparesWithNull,
}

fn role(f: FunctionView<'_>, object: Inst, Use { user, index }: Use) -> Option<Role> {
    let (operation, operands) = (f.body.operation(user), f.body.operands(user));
    let vanishes = match operation.opcode {
        Opcode::GetElementPtr => return operation.ty.is_pointer().then_some(Role::Derives),
        Opcode::ICmp => {
            let is_null_test = operation.predicate().is_equality() && operands == [object.into(), Value::NULL];
            return (is_null_test && !f.null_is_valid(f.body.ty(object)) && !may_be_refused(f, object))
                .then_some(Role::ComparesWithNull);
        }
        Opcode::Store => index == 1 && !operation.access().volatile,
        Opcode::Call => match f.body.intrinsic(f.module, user) {
            Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd) => true,
            Some(_) => index == Transfer::TARGET && f.transfer(user).is_some(),
            None => f.freed_pointer(user) == Some(object.into()) && !f.body.has_uses(user),
        },
        _ => false,
    };
    vanishes.then_some(Role::Vanishes)
}

/// Whether an allocator may have to give null, because the alignment that it is asked for may be invalid.
fn may_be_refused(f: FunctionView<'_>, object: Inst) -> bool {
    f.body.call(f.module, object).is_some_and(|call| {
        let is_valid = |&align| f.module.as_u64(align).is_some_and(u64::is_power_of_two);
        let is_alignment = |index| call.param_has(index, AttrKind::AllocAlign);
        call.arguments().iter().enumerate().any(|(index, argument)| is_alignment(index) && !is_valid(argument))
    })
}

/// The instructions that go with an object that is never read, each after the one that makes its pointer.
fn dependants(f: FunctionView<'_>, object: Inst) -> Option<SmallVec<[Inst; 16]>> {
    let (mut all, mut pointers) = (SmallVec::new(), SmallVec::<[Inst; 8]>::from_slice(&[object]));
    while let Some(pointer) = pointers.pop() {
        for one in f.body.uses(pointer) {
            if let Role::Derives = role(f, object, one)? {
                pointers.push(one.user);
            }
            all.push(one.user);
        }
    }
    Some(all)
}

impl Cleaner<'_> {
    pub(super) fn remove_unread_objects(&mut self) {
        for _ in 0..MAX_ROUNDS {
            let mut has_removed = false;
            for position in (0..self.scratch.objects.len()).rev() {
                has_removed |= self.remove_if_unread(self.scratch.objects[position]);
            }
            if !has_removed {
                break;
            }
        }
        (0..self.scratch.objects.len())
            .for_each(|position| self.remove_empty_lifetimes(self.scratch.objects[position]));
    }

    fn remove_if_unread(&mut self, object: Inst) -> bool {
        let Some(dependants) = self.body.is_live(object).then(|| dependants(self.view(), object)).flatten() else {
            return false;
        };
        if self.body.opcode(object) == Opcode::Invoke {
            self.body.invoke_to_call(self.m, object);
        }
        for &inst in dependants.iter().rev().chain(&[object]) {
            if !self.body.is_live(inst) {
                continue;
            } else if self.body.opcode(inst) == Opcode::ICmp {
                self.body.replace_uses(inst, Value::bool(self.body.operation(inst).predicate() == Predicate::Ne));
            }
            self.erase(inst);
        }
        true
    }

    fn remove_empty_lifetimes(&mut self, object: Inst) {
        if !self.body.is_live(object) || self.view().is_sanitised() {
            return;
        }
        let f = self.view();
        let is_idle = |&inst: &Inst| {
            f.body.opcode(inst).is_pure() || f.lifetime_marker(inst).is_some_and(|(marked, _)| marked != object)
        };
        let empty_from = |start: Inst| {
            let end = f.body.insts_after(start).take(MAX_EMPTY_LIFETIME).find(|inst| !is_idle(inst))?;
            (f.lifetime_marker(end) == Some((object.into(), false))).then_some([start, end])
        };
        let starts = f.body.users(object).filter(|&user| f.lifetime_marker(user).is_some_and(|(_, starts)| starts));
        let empty: SmallVec<[[Inst; 2]; 2]> = starts.clone().filter_map(empty_from).collect();
        // An alloca with ends but no start would be dead after the first of them.
        if empty.len() < starts.count() {
            empty.into_iter().flatten().for_each(|marker| self.body.erase(marker));
        }
    }
}
