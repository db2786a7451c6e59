//! Demanded bits: work that only makes bits that nothing looks at is dropped.

use planish_ir::{Body, EntitySet, Flags, Inst, Int, Module, Opcode, Operation, SecondaryMap, Value};
use planish_pass::FunctionContext;

use crate::dead_code::erase_if_dead;

#[derive(Default)]
struct Scratch {
    demanded: SecondaryMap<Inst, u128>,
    pending: Vec<Inst>,
    is_weakened: EntitySet<Inst>,
}

/// The width of an instruction whose demanded bits are followed to its operands.
fn followed_width(m: &Module, body: &Body, inst: Inst) -> Option<u32> {
    use Opcode::*;
    let is_followed = matches!(
        body.opcode(inst),
        Add | Sub | Mul | Shl | LShr | AShr | And | Or | Xor | Trunc | ZExt | SExt | Select | Phi
    );
    is_followed.then(|| m.scalar_type(body.ty(inst)).int_width().filter(|&width| width <= Int::MAX_WIDTH))?
}

/// The bits of operand `index` on which the `demanded` bits of the result depend. Flags are not minded.
fn demand_on(m: &Module, body: &Body, inst: Inst, index: usize, demanded: Int) -> Option<Int> {
    use Opcode::*;
    let (width, opcode) = (demanded.width(), body.opcode(inst));
    let constant = || m.as_splat_int(body.operand(inst, 1)).filter(|_| index == 0);
    let amount = || constant().filter(|amount| amount.unsigned() < width.into()).map(|amount| amount.unsigned() as u32);
    let and_lower = Int::low_bits(width, width - demanded.leading_zeros());
    let sign_if = |is_needed, width| if is_needed { Int::signed_min(width) } else { Int::zero(width) };
    Some(match opcode {
        Add | Sub | Mul => and_lower,
        And => constant().map_or(demanded, |mask| demanded & mask),
        Or => constant().map_or(demanded, |mask| demanded & !mask),
        Shl if index == 0 => amount().map_or(and_lower, |amount| demanded.shift_right_unsigned(amount)),
        LShr | AShr => {
            let amount = amount()?;
            demanded.shift_left(amount) | sign_if(opcode == AShr && demanded.leading_zeros() < amount, width)
        }
        Trunc | ZExt | SExt => {
            let source = m.scalar_type(body.type_of(m, body.operand(inst, 0)));
            let from = source.int_width().filter(|&from| from <= Int::MAX_WIDTH)?;
            demanded.resize_unsigned(from) | sign_if(opcode == SExt && demanded.leading_zeros() < width - from, from)
        }
        Select if index == 0 => return None,
        Xor | Select | Phi => demanded,
        _ => return None,
    })
}

impl Scratch {
    fn find_demands(&mut self, m: &Module, body: &Body) {
        self.demanded.clear();
        self.is_weakened.clear();
        self.pending.extend(body.all_insts());
        while let Some(inst) = self.pending.pop() {
            let demanded = followed_width(m, body, inst).map(|width| Int::new(width, self.demanded[inst]));
            if demanded.is_some_and(Int::is_zero) {
                continue;
            }
            for (index, operand) in body.operands(inst).iter().enumerate() {
                let Some(source) = operand.as_inst().filter(|&it| followed_width(m, body, it).is_some()) else {
                    continue;
                };
                let bits = demanded.and_then(|demanded| demand_on(m, body, inst, index, demanded));
                let (old, bits) = (self.demanded[source], bits.map_or(u128::MAX, Int::unsigned));
                if bits & !old != 0 {
                    self.demanded[source] = old | bits;
                    self.pending.push(source);
                }
            }
        }
    }

    /// Drops the flags that the undemanded bits of `inst` could break, there and downstream.
    fn weaken(&mut self, m: &Module, body: &mut Body, inst: Inst) {
        self.pending.extend(body.users(inst));
        while let Some(user) = self.pending.pop() {
            let Some(width) = followed_width(m, body, user).filter(|_| self.is_weakened.insert(user)) else { continue };
            body.set_flags(user, Flags::empty());
            if !Int::new(width, self.demanded[user]).is_all_ones() {
                self.pending.extend(body.users(user));
            }
        }
    }
}

/// A cheaper value with the `demanded` bits of `inst`.
fn cheaper(m: &Module, body: &mut Body, inst: Inst, demanded: Int) -> Option<Value> {
    let (opcode, ty, source) = (body.opcode(inst), body.ty(inst), *body.operands(inst).first()?);
    let constant = || m.as_splat_int(body.operand(inst, 1));
    let unsigned = match opcode {
        _ if demanded.is_zero() => return Some(m.zero(ty)),
        Opcode::And => return (demanded & !constant()?).is_zero().then_some(source),
        Opcode::Or | Opcode::Xor => return (demanded & constant()?).is_zero().then_some(source),
        Opcode::SExt => {
            let added = demanded.width() - m.scalar_type(body.type_of(m, source)).int_width()?;
            (demanded.leading_zeros() >= added).then_some(Opcode::ZExt)?
        }
        Opcode::AShr => (u128::from(demanded.leading_zeros()) >= constant()?.unsigned()).then_some(Opcode::LShr)?,
        _ => return None,
    };
    let operands = smallvec::SmallVec::<[Value; 2]>::from_slice(body.operands(inst));
    Some(body.before(m, inst).emit(Operation::new(unsigned, ty), &operands).into())
}

/// Removes the masks, extensions and whole computations whose effect no demanded bit shows.
pub fn remove_undemanded_work(cx: &mut FunctionContext<'_>) {
    cx.with_scratch(|cx, scratch: &mut Scratch| {
        let (m, body) = (cx.module, &mut *cx.body);
        scratch.find_demands(m, body);
        let demand = |inst| Some((inst, Int::new(followed_width(m, body, inst)?, scratch.demanded[inst])));
        let partial: Vec<_> = body.all_insts().filter_map(demand).filter(|(_, bits)| !bits.is_all_ones()).collect();
        let mut replaced = Vec::new();
        for (inst, demanded) in partial {
            if let Some(value) = cheaper(m, body, inst, demanded).filter(|&value| value != inst) {
                scratch.weaken(m, body, inst);
                // Debug records must not follow, since the other bits differ.
                body.replace_uses_if(inst, value, |_, _| true);
                replaced.push(inst);
            }
        }
        replaced.into_iter().for_each(|inst| erase_if_dead(m, body, inst.into()));
    });
}
