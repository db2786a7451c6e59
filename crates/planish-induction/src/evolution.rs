//! Finding the form of a value from the instructions that compute it.
//!
//! A `reading` of `None` asks for the modular form.

use planish_analysis::GepStep;
use planish_analysis::fold::checked_operation;
use planish_ir::{Flags, Inst, Opcode, Operation, Value};
use smallvec::SmallVec;

use crate::linear::Atom;
use crate::{Affine, Induction, Linear, Reading};

/// How many instructions deep a form is followed.
pub(crate) const MAX_DEPTH: u32 = 10;
/// How many instructions may lie between a phi and its next value.
const MAX_INCREMENTS: usize = 16;

/// Whether an operation with these flags gives the true result in a reading.
fn keeps(flags: Flags, reading: Option<Reading>) -> bool {
    reading.is_none_or(|reading| flags.contains(reading.no_wrap()))
}

impl<'a> Induction<'a> {
    pub(crate) fn evolve(&mut self, value: Value, reading: Option<Reading>, depth: u32) -> Option<Affine> {
        let width = self.width(value)?;
        if let Some(int) = self.f.module.as_int(value) {
            return Some(Linear::constant(reading.unwrap_or(Reading::Signed).of(int)).into());
        }
        if let Some(known) = self.forms.get(&(value, reading)) {
            return known.clone();
        }
        let form = depth.checked_sub(1).and_then(|depth| match reading {
            None => self.by_definition(value, None, depth).map(|form| form.wrapped(width)),
            Some(reading) => self.exact_form(value, reading, width, depth),
        });
        let form = form.or_else(|| self.opaque(value, reading.unwrap_or(Reading::Unsigned), width));
        self.forms.insert((value, reading), form.clone());
        form
    }

    fn opaque(&mut self, value: Value, reading: Reading, width: u32) -> Option<Affine> {
        (self.is_invariant(value) && !value.is_undef_or_poison()).then(|| {
            let start = Linear::of(self.canonical(Atom::Value { value, reading, width: width as u8 }));
            Affine { base: self.f.type_of(value).is_pointer().then_some(value), ..start.into() }
        })
    }

    fn exact_form(&mut self, value: Value, reading: Reading, width: u32, depth: u32) -> Option<Affine> {
        if let Some(form) = self.by_definition(value, Some(reading), depth) {
            return Some(form);
        }
        let modular = self.by_definition(value, None, depth)?.wrapped(width);
        let other = self.by_definition(value, Some(reading.other()), depth);
        other.filter(|form| self.keeps_sign_clear(form, reading, width)).or_else(|| {
            let exact = Affine { start: self.reread(&modular.start, reading, width)?, ..modular };
            self.fits(&exact.in_any_iteration()?, reading, width).then_some(exact)
        })
    }

    /// Whether a form that is exact in the other reading is so in this one too.
    fn keeps_sign_clear(&mut self, form: &Affine, reading: Reading, width: u32) -> bool {
        match reading {
            Reading::Unsigned if self.is_non_negative(&form.start) && self.is_non_negative(&form.step) => true,
            Reading::Unsigned => form.in_any_iteration().is_some_and(|sum| self.is_non_negative(&sum)),
            Reading::Signed => {
                form.in_any_iteration().is_some_and(|sum| self.is_at_most(&sum, reading.limits(width).1))
            }
        }
    }

    /// The likeliest exact form, in one reading, of a modular sum. It is right if it [fits](Self::fits).
    pub(crate) fn reread(&mut self, sum: &Linear, reading: Reading, width: u32) -> Option<Linear> {
        let sum = sum.map_atoms(|atom| match atom {
            Atom::Value { value, width: own, .. } if u32::from(own) >= width => {
                self.canonical(Atom::Value { value, reading, width: own })
            }
            _ => atom,
        })?;
        let is_too_low = reading == Reading::Unsigned && self.upper_bound(&sum).is_some_and(|bound| bound < 0);
        sum.offset(i128::from(is_too_low) << width)
    }

    /// The operation behind a value, with a checked one and a disjoint `or` as plain arithmetic.
    fn arithmetic(&self, value: Value) -> Option<(Operation, &'a [Value])> {
        let (m, body) = (self.f.module, self.f.body);
        let (operation, operands) = self.f.definition(value)?;
        match operation.opcode {
            Opcode::ExtractValue => {
                let call = operands[0].as_inst().filter(|_| operands[1].is_zero())?;
                let (opcode, _) = checked_operation(body.intrinsic(m, call)?)?;
                Some((Operation::new(opcode, operation.ty), &body.operands(call)[1..]))
            }
            Opcode::Or if operation.flags.contains(Flags::DISJOINT) => {
                Some((Operation::new(Opcode::Add, operation.ty).with_flags(Flags::NUW | Flags::NSW), operands))
            }
            Opcode::Phi => self.twins(value.as_inst()?).or(Some((operation, operands))),
            _ => Some((operation, operands)),
        }
    }

    /// What all ways into a phi within the loop have computed alike, as when both arms of a branch step a counter.
    fn twins(&self, phi: Inst) -> Option<(Operation, &'a [Value])> {
        let body = self.f.body;
        let work = |value: &Value| value.as_inst().map(|inst| (body.operation(inst), body.operands(inst)));
        let first = work(body.operands(phi).first()?).filter(|first| first.0.opcode.is_pure())?;
        let is_earlier = |&operand: &Value| {
            let home = operand.as_inst().map(|inst| body.block_of(inst));
            self.is_invariant(operand) || home == Some(self.header())
        };
        let is_inside = !self.is_invariant(phi.into()) && body.block_of(phi) != self.header();
        (is_inside && first.1.iter().all(is_earlier) && body.operands(phi).iter().all(|it| work(it) == Some(first)))
            .then_some(first)
    }

    /// The form that the defining instruction and its flags give.
    fn by_definition(&mut self, value: Value, reading: Option<Reading>, depth: u32) -> Option<Affine> {
        use Opcode::*;
        let (operation, operands) = self.arithmetic(value)?;
        let (flags, width) = (operation.flags, self.width(value)?);
        let constant = || self.f.module.as_int(operands[1]);
        match operation.opcode {
            Phi => self.recurrence(value.as_inst()?, reading, depth),
            Add | Sub if keeps(flags, reading) => {
                let (left, right) =
                    (self.evolve(operands[0], reading, depth)?, self.evolve(operands[1], reading, depth)?);
                left.plus_times(&right, if operation.opcode == Sub { -1 } else { 1 })
            }
            Mul if keeps(flags, reading) => {
                let (left, right) =
                    (self.evolve(operands[0], reading, depth)?, self.evolve(operands[1], reading, depth)?);
                let (varying, factor) = if right.is_invariant() { (left, right) } else { (right, left) };
                varying.map(|part| part.product(&factor.start)).filter(|_| factor.is_invariant())
            }
            Shl if keeps(flags, reading) => {
                let amount = constant()?.to_u64().filter(|&amount| amount < width.into())?;
                self.evolve(operands[0], reading, depth)?.map(|part| part.times(1 << amount))
            }
            Xor if constant()?.is_all_ones() => {
                let ones = Linear::constant(reading.unwrap_or(Reading::Signed).of(constant()?));
                Affine::from(ones).plus_times(&self.evolve(operands[0], reading, depth)?, -1)
            }
            LShr | AShr | UDiv | SDiv => self.quotient(operation, operands, reading, depth),
            And if !self.is_invariant(value) => {
                let bits = (constant()? + planish_ir::Int::one(width)).exact_log2().filter(|&bits| bits > 0)?;
                let whole = self.evolve(operands[0], None, depth)?;
                self.fits(&whole.in_any_iteration()?, Reading::Unsigned, bits).then_some(whole)
            }
            ZExt if flags.contains(Flags::NNEG) => self.non_negative(operands[0], depth),
            ZExt => self.extended(operands[0], Reading::Unsigned, depth),
            SExt if reading != Some(Reading::Unsigned) => self.extended(operands[0], Reading::Signed, depth),
            Trunc if keeps(flags, reading) => self.evolve(operands[0], reading, depth),
            PtrToInt if reading != Some(Reading::Signed) && self.width(operands[0]) == Some(width) => {
                Some(Affine { base: None, ..self.evolve(operands[0], reading, depth)? })
            }
            GetElementPtr => {
                let offset = self.offset_of(operation, operands, reading, depth)?;
                self.evolve(operands[0], reading, depth)?.plus_times(&offset, 1)
            }
            _ => None,
        }
    }

    /// The exact form of a value whose two readings are known to agree.
    fn non_negative(&mut self, value: Value, depth: u32) -> Option<Affine> {
        let signed = depth.checked_sub(1).and_then(|depth| self.by_definition(value, Some(Reading::Signed), depth));
        signed.or_else(|| self.extended(value, Reading::Unsigned, depth))
    }

    /// A division by a constant that divides every term.
    fn quotient(&mut self, by: Operation, operands: &[Value], reading: Option<Reading>, depth: u32) -> Option<Affine> {
        let own = Reading::signed_if(matches!(by.opcode, Opcode::AShr | Opcode::SDiv));
        let constant = self.f.module.as_int(operands[1])?;
        let divisor = match by.opcode {
            Opcode::LShr | Opcode::AShr => 1 << constant.to_u64().filter(|&n| n < constant.width().min(63).into())?,
            _ => constant.to_i64().filter(|&divisor| divisor > 0)?,
        };
        reading.is_none_or(|reading| reading == own).then_some(())?;
        self.evolve(operands[0], Some(own), depth)?.map(|part| part.divided(divisor))
    }

    /// What a `getelementptr` adds to its pointer.
    fn offset_of(
        &mut self,
        gep: Operation,
        operands: &[Value],
        reading: Option<Reading>,
        depth: u32,
    ) -> Option<Affine> {
        let (width, mut steps) = (self.width_of(gep.ty)?, SmallVec::<[GepStep; 4]>::new());
        reading.is_none_or(|reading| reading == Reading::Unsigned && gep.flags.contains(Flags::NUSW)).then_some(())?;
        self.f.for_each_step(gep.source_type(), &operands[1..], |step| {
            steps.push(step);
            Some(())
        })?;
        steps.into_iter().try_fold(Linear::default().into(), |sum: Affine, step| match step {
            GepStep::Bytes(bytes) => Some(Affine { start: sum.start.offset(bytes.into())?, ..sum }),
            GepStep::Scaled(index, scale) => {
                let index = match reading {
                    None if self.width(index)? >= width => self.evolve(index, None, depth)?,
                    _ if gep.flags.contains(Flags::NUSW | Flags::NUW) => self.non_negative(index, depth)?,
                    _ => self.evolve(index, Some(Reading::Signed), depth)?,
                };
                sum.plus_times(&index, scale.into())
            }
        })
    }

    /// A phi that is what a counter was in the iteration before, and starts one step before the counter does.
    fn follower(&mut self, phi: Inst, reading: Option<Reading>, depth: u32) -> Option<Affine> {
        let (first, next) = self.first_and_next(phi);
        let (next, first) = (self.evolve(next, reading, depth)?, self.evolve(first, reading, depth)?);
        (first.start.plus(&next.step)? == next.start)
            .then_some(Affine { step: next.step, ..first })
            .filter(|it| it.base == next.base)
    }

    /// A phi of the header to which each iteration adds the same. If an addition wraps against its flags, the phi is
    /// poison from then on, so the flags alone make the form exact.
    fn recurrence(&mut self, phi: Inst, reading: Option<Reading>, depth: u32) -> Option<Affine> {
        (self.f.body.block_of(phi) == self.header()).then_some(())?;
        let ((first, mut next), mut step) = (self.first_and_next(phi), Linear::default());
        for _ in 0..MAX_INCREMENTS {
            if next == phi {
                return Some(Affine { step, ..self.evolve(first, reading, depth)? });
            }
            let (operation, operands) = self.arithmetic(next)?;
            let is_fixed = |operands: &[Value]| operands.iter().all(|&operand| self.is_invariant(operand));
            let (previous, added, sign) = match operation.opcode {
                Opcode::GetElementPtr if is_fixed(&operands[1..]) => {
                    (operands[0], self.offset_of(operation, operands, reading, depth)?, 1)
                }
                Opcode::Add | Opcode::Sub if keeps(operation.flags, reading) => {
                    let varying = usize::from(operation.opcode == Opcode::Add && is_fixed(&operands[..1]));
                    let added = Some(operands[1 - varying]).filter(|&added| self.is_invariant(added))?;
                    let sign = if operation.opcode == Opcode::Sub { -1 } else { 1 };
                    (operands[varying], self.evolve(added, reading, depth)?, sign)
                }
                Opcode::ZExt | Opcode::SExt | Opcode::Phi => return self.follower(phi, reading, depth),
                _ => return None,
            };
            (next, step) = (previous, step.plus_times(&added.start, sign)?);
        }
        None
    }
}
