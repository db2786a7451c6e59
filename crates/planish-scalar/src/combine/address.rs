//! Address arithmetic, and comparisons and conversions of pointers.

use planish_analysis::ObjectKind;
use planish_analysis::fold::{fold_cast, gep_offset};
use planish_ir::{Body, Flags, Inst, Module, Opcode, Operation, Predicate, Type, Value};
use smallvec::SmallVec;

use super::bits::when;
use super::{Outcome, Rewriter};

/// How many `getelementptr`s are looked through for a common base.
const MAX_STEPS: usize = 3;

/// A `getelementptr` in canonical form.
#[derive(Clone, Copy)]
struct Step {
    base: Value,
    index: Value,
    stride: i64,
    flags: Flags,
}

/// The steps from a common base to each of two pointers.
type Routes = [SmallVec<[Step; MAX_STEPS]>; 2];

/// Whether a `getelementptr` is of the commonest kind: a constant number of bytes from a plain base.
#[inline]
pub(super) fn is_settled_offset(m: &Module, body: &Body, gep: Inst) -> bool {
    let &[base, index] = body.operands(gep) else { return false };
    let is_plain_base = |inst| !matches!(body.opcode(inst), Opcode::GetElementPtr | Opcode::Select | Opcode::Phi);
    body.operation(gep).source_type() == Type::I8
        && index
            .as_small_int()
            .is_some_and(|(width, offset)| offset != 0 && Type::int(width) == m.index_type(body.ty(gep)))
        && base.as_inst().is_some_and(is_plain_base)
}

impl Rewriter<'_> {
    pub(super) fn gep(&mut self) -> Option<Outcome> {
        let (operation, operands) = (self.operation(), self.body.operands(self.inst));
        let (base, indices) = operands.split_first()?;
        let index_type = Some(operation.ty).filter(|ty| ty.is_pointer()).map(|ty| self.m.index_type(ty))?;
        match *indices {
            _ if indices.iter().all(|index| index.is_zero()) => Some(Outcome::Replace(*base)),
            [index] if self.type_of(index) == index_type && !index.is_constant() => self.variable_step(index),
            [index] if self.type_of(index) == index_type && operation.source_type() == Type::I8 => self.merge_offsets(),
            _ => match gep_offset(self.m, operation.source_type(), indices) {
                Some(offset) => {
                    self.turn_into_step(Type::I8, operation.flags, *base, self.m.int_of(index_type, offset.into()))
                }
                None => self.split_gep(index_type),
            },
        }
    }

    fn turn_into_step(&mut self, element: Type, flags: Flags, base: Value, index: Value) -> Option<Outcome> {
        self.turn_into(Operation::gep(element, self.ty()).with_flags(flags), &[base, index])
    }

    fn step(&self, pointer: Value) -> Option<Step> {
        let [base, index] = self.matching(pointer, Opcode::GetElementPtr)?;
        let operation = self.body.operation(pointer.as_inst()?);
        let source = operation.source_type();
        let stride = if source == Type::I8 { 1 } else { self.m.alloc_size(source)?.try_into().ok()? };
        let is_canonical = operation.ty.is_pointer() && self.type_of(index) == self.m.index_type(operation.ty);
        is_canonical.then_some(Step { base, index, stride, flags: operation.flags })
    }

    fn merge_offsets(&mut self) -> Option<Outcome> {
        let inner = self.step(self.operand(0)).filter(|inner| inner.stride == 1)?;
        let offset = self.m.as_int(inner.index)? + self.m.as_int(self.operand(1))?;
        let shared = inner.flags & self.operation().flags;
        let flags = shared & Flags::NUW | when(shared.contains(Flags::INBOUNDS), Flags::INBOUNDS);
        self.turn_into_step(Type::I8, flags, inner.base, self.m.int(offset))
    }

    fn variable_step(&mut self, index: Value) -> Option<Outcome> {
        let Step { base, stride, flags, .. } = self.step(self.inst.into())?;
        if stride == 0 {
            return Some(Outcome::Replace(base));
        }
        // The distance between two pointers, divided by the stride only to be multiplied again.
        let quotient = index.as_inst().filter(|&inst| self.body.flags(inst).contains(Flags::EXACT))?;
        let divisor = match (self.body.opcode(quotient), self.m.as_i64(self.body.operand(quotient, 1))?) {
            (Opcode::AShr | Opcode::LShr, amount @ 0..63) => 1 << amount,
            (Opcode::SDiv | Opcode::UDiv, divisor) => divisor,
            _ => return None,
        };
        (divisor == stride).then(|| self.turn_into_step(Type::I8, flags, base, self.body.operand(quotient, 0)))?
    }

    /// Makes one `getelementptr` for each index that is not zero. Their order stays, and so may the flags.
    fn split_gep(&mut self, index_type: Type) -> Option<Outcome> {
        let (operation, operands) = (self.operation(), self.body.operands(self.inst));
        let (mut ty, mut pointer) = (operation.source_type(), operands[0]);
        let mut steps = SmallVec::<[(Type, Value); 4]>::new();
        for (position, &index) in operands[1..].iter().enumerate() {
            if position > 0 && ty.is_struct() {
                let field = self.m.as_u64(index)?;
                steps.push((Type::I8, self.m.int_of(index_type, self.m.field_offsets(ty)?[field as usize].into())));
                ty = self.m.element_type(ty, field)?;
            } else {
                ty = if position == 0 { ty } else { self.m.sequence(ty).filter(|_| !ty.is_vector())?.0 };
                steps.push((ty, index));
            }
        }
        if operands.len() == 2 && self.type_of(operands[1]) == index_type {
            return None;
        }
        steps.retain(|step| !step.1.is_zero());
        let Some((element, last)) = steps.pop() else { return Some(Outcome::Replace(pointer)) };
        for (element, index) in steps {
            let index = self.resize(Opcode::SExt, index, index_type);
            pointer = self.builder().gep(operation.flags, element, pointer, &[index]);
        }
        let last = self.resize(Opcode::SExt, last, index_type);
        self.turn_into_step(element, operation.flags, pointer, last)
    }

    fn routes(&self, left: Value, right: Value) -> Option<Routes> {
        let walk =
            |pointer| std::iter::successors(self.step(pointer), |step| self.step(step.base)).take(MAX_STEPS).collect();
        let mut routes: Routes = [walk(left), walk(right)];
        let stops = |start, route: &[Step]| {
            std::iter::once(start).chain(route.iter().map(|step| step.base)).collect::<SmallVec<[Value; 4]>>()
        };
        let right_stops = stops(right, &routes[1]);
        let meeting = |(length, stop): (usize, &Value)| Some((length, right_stops.iter().position(|it| it == stop)?));
        let (left_length, right_length) = stops(left, &routes[0]).iter().enumerate().find_map(meeting)?;
        routes[0].truncate(left_length);
        routes[1].truncate(right_length);
        Some(routes)
    }

    /// Builds the number of bytes that a route covers.
    fn distance(&mut self, route: &[Step], ty: Type) -> Value {
        let stays_inside = route.iter().all(|step| step.flags.contains(Flags::INBOUNDS));
        let mut total = None;
        for step in route {
            let flags = when(step.flags.contains(Flags::NUSW), Flags::NSW) | step.flags & Flags::NUW;
            let bytes = match step.stride {
                1 => step.index,
                stride => self.binary(Opcode::Mul, flags, step.index, self.m.int_of(ty, stride.into())),
            };
            total = Some(
                total.map_or(bytes, |total| self.binary(Opcode::Add, when(stays_inside, Flags::NSW), total, bytes)),
            );
        }
        total.unwrap_or_else(|| self.m.zero(ty))
    }

    /// Whether an integer type has just the bits of a scalar pointer type, all of which take part in arithmetic.
    fn is_address_type(&self, int: Type, pointer: Type) -> bool {
        let layout = self.m.data_layout();
        pointer.address_space().is_some_and(|space| {
            int == Type::int(layout.pointer_width(space))
                && int == self.m.index_type(pointer)
                && !layout.is_non_integral(space)
        })
    }

    /// The pointer whose address `value` is.
    fn pointer_of(&self, value: Value) -> Option<Value> {
        let is_conversion = |expr: &&planish_ir::ConstantExpr| expr.operation.opcode == Opcode::PtrToInt;
        let constant = || self.m.as_expr(value).filter(is_conversion).map(|expr| expr.operands[0]);
        let pointer = self.matching(value, Opcode::PtrToInt).map(|[pointer]| pointer).or_else(constant)?;
        self.is_address_type(self.type_of(value), self.type_of(pointer)).then_some(pointer)
    }

    /// The number that `pointer` was made from.
    fn number_of(&self, pointer: Value) -> Option<Value> {
        let from_null =
            || self.step(pointer).filter(|step| step.base.is_zero() && step.stride == 1).map(|step| step.index);
        let number = self.matching(pointer, Opcode::IntToPtr).map(|[number]| number).or_else(from_null)?;
        self.is_address_type(self.type_of(number), self.type_of(pointer)).then_some(number)
    }

    pub(super) fn pointer_cast(&mut self, opcode: Opcode) -> Option<Outcome> {
        let source =
            if opcode == Opcode::PtrToInt { self.number_of(self.operand(0)) } else { self.pointer_of(self.operand(0)) };
        source.filter(|&source| self.type_of(source) == self.ty()).map(Outcome::Replace)
    }

    pub(super) fn pointer_difference(&mut self) -> Option<Outcome> {
        let routes = self.routes(self.pointer_of(self.operand(0))?, self.pointer_of(self.operand(1))?)?;
        if routes.iter().flatten().filter(|step| !step.index.is_constant()).count() > 2 {
            return None;
        }
        let stays_inside = routes.iter().flatten().all(|step| step.flags.contains(Flags::INBOUNDS));
        let [left, right] = routes.map(|route| self.distance(&route, self.ty()));
        self.turn_into_plain(Opcode::Sub, when(stays_inside, Flags::NSW), &[left, right])
    }

    /// A comparison of integers that are addresses.
    pub(super) fn compare_addresses(&mut self, predicate: Predicate, left: Value, right: Value) -> Option<Outcome> {
        let difference = self.matching(left, Opcode::Sub).filter(|_| predicate.is_equality() && right.is_zero());
        let [left, right] = difference.unwrap_or([left, right]);
        let left = self.pointer_of(left)?;
        let ty = self.type_of(left);
        let right = if right.is_zero() { self.m.zero(ty) } else { self.pointer_of(right)? };
        (self.type_of(right) == ty).then(|| self.turn_into_compare(predicate, left, right))?
    }

    pub(super) fn compare_pointers(&mut self, predicate: Predicate, left: Value, right: Value) -> Option<Outcome> {
        if let Some(number) = self.number_of(left) {
            let ty = self.type_of(number);
            let constant = fold_cast(self.m, Opcode::PtrToInt, right, ty).filter(|&it| self.m.as_int(it).is_some());
            return self.turn_into_compare(predicate, number, constant.or_else(|| self.number_of(right))?);
        }
        if right.is_zero() {
            // Only a null pointer can be moved to null without leaving its object.
            let step = self.step(left).filter(|step| step.flags.contains(Flags::INBOUNDS))?;
            let applies = predicate.is_equality() && !self.view().null_is_valid(self.type_of(left));
            return applies.then(|| self.turn_into_compare(predicate, step.base, right))?;
        }
        match self.routes(left, right) {
            Some(routes) => self.compare_routes(predicate, routes, self.m.index_type(self.type_of(left))),
            None => (predicate.is_equality() && self.are_apart(left, right))
                .then(|| self.decided(predicate == Predicate::Ne)),
        }
    }

    fn compare_routes(&mut self, predicate: Predicate, routes: Routes, ty: Type) -> Option<Outcome> {
        let steps = || routes.iter().flatten();
        let stays_inside = steps().all(|step| step.flags.contains(Flags::INBOUNDS));
        let is_cheap = steps().all(|step| step.index.is_constant()) || routes.iter().all(|route| route.len() <= 1);
        if !is_cheap || predicate.is_signed() || !(stays_inside || predicate.is_equality()) {
            return None;
        }
        let [left, right] = routes.map(|route| self.distance(&route, ty));
        self.turn_into_compare(predicate.flip_signedness(), left, right)
    }

    /// Whether two pointers are inside different objects, one of them on the stack.
    fn are_apart(&self, left: Value, right: Value) -> bool {
        let view = self.view();
        let inside = |pointer: Value| {
            let (base, offset) = view.strip_offsets(pointer);
            let kind = view.object_kind(base);
            let is_lasting = matches!(kind, ObjectKind::Stack | ObjectKind::CopiedArgument | ObjectKind::Global);
            (is_lasting && u64::try_from(offset).ok()? < view.object_size(base)?).then_some((base, kind.is_local()))
        };
        inside(left).zip(inside(right)).is_some_and(|(left, right)| left.0 != right.0 && (left.1 || right.1))
    }
}
