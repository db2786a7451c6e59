//! A narrow counter that is extended in every iteration becomes a wide one.

use planish_analysis::fold::fold_cast;
use planish_analysis::{FunctionView, Loop};
use planish_induction::{Induction, Reading};
use planish_ir::{Body, Flags, Inst, Module, Opcode, Operation, Type, Value};
use planish_pass::FunctionContext;
use smallvec::{SmallVec, smallvec};

use crate::snapshot::Snapshot;

/// How many instructions may lie between a counter and an extension.
const MAX_DEPTH: u32 = 4;
/// How many instructions are widened with one counter, and how many users of each are looked at.
const MAX_MEMBERS: usize = 48;
/// How many counters of one loop are widened.
const MAX_COUNTERS: usize = 6;

/// A counter, and what is rewritten with it.
struct Widening {
    wide: Type,
    reading: Reading,
    /// The counter's phi, and then the arithmetic that gets a wide twin. Each has the reading of its other operand.
    members: SmallVec<[(Inst, Reading); 8]>,
    /// The counter's stride, if its increment is no member since that may wrap as the loop ends.
    own_stride: Option<i64>,
    /// Extensions of members that equal the twins.
    extensions: SmallVec<[Inst; 4]>,
    /// Comparisons of a member with an invariant, and the reading that keeps their outcome.
    comparisons: SmallVec<[(Inst, Reading); 2]>,
}

pub(super) fn widen_counters(cx: &mut FunctionContext<'_>, snapshot: &Snapshot, this: Loop) {
    let (m, body) = (cx.module, &*cx.body);
    let extended = |phi| Some((phi, extension_of(m, body, phi, MAX_DEPTH)?));
    let narrow =
        body.phis(snapshot.forest.header(this)).filter(|&phi| body.ty(phi).int_width().is_some_and(|it| it < 64));
    let counts =
        |&phi: &Inst| body.operands(phi).iter().any(|next| next.as_inst().is_some_and(|it| is_arithmetic(body, it)));
    for (phi, extension) in narrow.filter(counts).filter_map(extended).take(MAX_COUNTERS).collect::<SmallVec<[_; 2]>>()
    {
        if let Some(widening) = plan(cx.view(), snapshot, this, phi, extension) {
            cx.count("counters widened", 1);
            widening.apply(cx.module, cx.body, snapshot, this);
        }
    }
}

fn is_arithmetic(body: &Body, inst: Inst) -> bool {
    let is_sum = body.opcode(inst) == Opcode::Or && body.flags(inst).contains(Flags::DISJOINT);
    is_sum || matches!(body.opcode(inst), Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Shl)
}

/// An extension of `inst`, or of arithmetic on it, to a type that the target computes in as quickly.
fn extension_of(m: &Module, body: &Body, inst: Inst, depth: u32) -> Option<Operation> {
    let is_cheap = |ty: Type| {
        let is_native = ty.int_width().is_some_and(|width| width <= 64 && m.data_layout().is_native_width(width));
        is_native && (ty != Type::I64 || !m.target().is_gpu())
    };
    let found = body.users(inst).take(MAX_MEMBERS >> (MAX_DEPTH - depth)).filter_map(|user| match body.opcode(user) {
        Opcode::SExt | Opcode::ZExt => Some(body.operation(user)).filter(|extension| is_cheap(extension.ty)),
        _ if is_arithmetic(body, user) => extension_of(m, body, user, depth.checked_sub(1)?),
        _ => None,
    });
    found.max_by_key(|extension| (extension.ty.int_width(), !extension.flags.contains(Flags::NNEG)))
}

fn plan(f: FunctionView<'_>, snapshot: &Snapshot, this: Loop, phi: Inst, extension: Operation) -> Option<Widening> {
    let mut induction = snapshot.induction(f, this)?;
    induction.affine(phi.into())?;
    let next = induction.first_and_next(phi).1.as_inst()?;
    let preferred = Reading::signed_if(extension.opcode == Opcode::SExt || extension.flags.contains(Flags::NNEG));
    [preferred, preferred.other()].into_iter().find_map(|reading| {
        let members = smallvec![(phi, reading)];
        let mut widening = Widening {
            wide: extension.ty,
            reading,
            members,
            own_stride: None,
            extensions: smallvec![],
            comparisons: smallvec![],
        };
        let mut done = 0;
        while let Some(&(member, _)) = widening.members.get(done) {
            done += 1;
            let users = f.body.users(member).take(MAX_MEMBERS);
            for user in users.filter(|&user| snapshot.forest.contains(this, f.body.block_of(user))) {
                let is_invariant = |value| snapshot.forest.is_invariant(f.body, this, value);
                widening.consider(f, &mut induction, (member, user), next, is_invariant);
            }
        }
        if !widening.has(next) {
            widening.own_stride = Some(induction.exact(phi.into(), reading)?.stride()?);
        }
        (!widening.extensions.is_empty()).then_some(widening)
    })
}

impl Widening {
    fn has(&self, inst: Inst) -> bool {
        self.members.iter().any(|member| member.0 == inst)
    }

    fn consider(
        &mut self,
        f: FunctionView<'_>,
        induction: &mut Induction<'_>,
        (member, user): (Inst, Inst),
        next: Inst,
        is_invariant: impl Fn(Value) -> bool,
    ) {
        let (body, operation) = (f.body, f.body.operation(user));
        let mut can_read = |reading| reading == self.reading || induction.has_clear_sign(member.into());
        match operation.opcode {
            Opcode::SExt | Opcode::ZExt if operation.ty == self.wide => {
                let reading = Reading::signed_if(operation.opcode == Opcode::SExt);
                self.extensions.extend((operation.flags.contains(Flags::NNEG) || can_read(reading)).then_some(user));
            }
            Opcode::ICmp if body.operands(user).iter().any(|&operand| is_invariant(operand)) => {
                // Sign extension keeps both orders.
                let reading = if operation.predicate().is_signed() { Reading::Signed } else { self.reading };
                if can_read(reading) {
                    let prefers_unsigned = operation.predicate().is_unsigned() && can_read(Reading::Unsigned);
                    self.comparisons.push((user, if prefers_unsigned { Reading::Unsigned } else { reading }));
                }
            }
            _ if is_arithmetic(body, user) && !self.has(user) && self.members.len() < MAX_MEMBERS => {
                let is_wanted = user == next
                    || body.users(user).any(|later| later == next)
                    || extension_of(f.module, body, user, MAX_DEPTH - 1).is_some();
                let other = is_wanted.then(|| self.operand_reading(f, induction, user)).flatten();
                self.members.extend(other.map(|other| (user, other)));
            }
            _ => {}
        }
    }

    /// How to extend the operands of an instruction so that its wide twin is its extension, if that can be.
    fn operand_reading(&self, f: FunctionView<'_>, induction: &mut Induction<'_>, inst: Inst) -> Option<Reading> {
        let (opcode, block) = (f.body.opcode(inst), f.body.block_of(inst));
        let (left, right) = (f.body.operand(inst, 0), f.body.operand(inst, 1));
        if opcode == Opcode::Shl && !right.is_constant() {
            return None;
        }
        if f.body.flags(inst).intersects(self.reading.no_wrap() | Flags::DISJOINT)
            || induction.cannot_wrap(opcode, [left, right], self.reading, block)
        {
            return Some(self.reading);
        }
        // An unsigned counter goes down by adding a constant that is meant as signed.
        let amount = f.module.as_int(right).filter(|int| int.is_negative() && opcode == Opcode::Add)?;
        let is_exact = self.reading == Reading::Unsigned
            && induction.cannot_wrap(Opcode::Sub, [left, f.module.int(-amount)], self.reading, block);
        is_exact.then_some(Reading::Signed)
    }

    fn apply(mut self, m: &Module, body: &mut Body, snapshot: &Snapshot, this: Loop) {
        let (phi, entrance) = (self.members[0].0, snapshot.entrance(body, this));
        self.members[1..].sort_by(|a, b| match (body.block_of(a.0), body.block_of(b.0)) {
            (first, second) if first != second => {
                snapshot.dominators.rank(first).cmp(&snapshot.dominators.rank(second))
            }
            _ => body.comes_before(b.0, a.0).cmp(&body.comes_before(a.0, b.0)),
        });
        let twin = body.add_phi(body.block_of(phi), self.wide, &[m.poison(self.wide); 2]);
        let mut twins: SmallVec<[(Inst, Inst); 8]> = smallvec![(phi, twin)];
        let widened = |body: &mut Body, twins: &[(Inst, Inst)], user: Inst, value: Value, reading: Reading| {
            let known = twins.iter().find(|pair| value == pair.0).map(|pair| pair.1.into());
            known
                .or_else(|| value.is_constant().then(|| fold_cast(m, reading.extension(), value, self.wide))?)
                .unwrap_or_else(|| {
                    let place = if snapshot.forest.is_invariant(body, this, value) { entrance } else { user };
                    body.before(m, place).cast(reading.extension(), value, self.wide)
                })
        };
        for &(inst, reading) in &self.members[1..] {
            let operands = [0, 1].map(|side| widened(body, &twins, inst, body.operand(inst, side), reading));
            let opcode = if body.opcode(inst) == Opcode::Or { Opcode::Add } else { body.opcode(inst) };
            let operation = Operation::new(opcode, self.wide).with_flags(Flags::NSW | reading.no_wrap());
            twins.push((inst, body.before(m, inst).emit(operation, &operands)));
        }
        for side in 0..2 {
            let (narrow, source) = (body.operand(phi, side), body.predecessors(body.block_of(phi))[side].block);
            let value = match self.own_stride.filter(|_| snapshot.forest.contains(this, source)) {
                Some(stride) => {
                    let stride = m.int_of(self.wide, stride.into());
                    body.before(m, body.terminator(source)).binary(Opcode::Add, Flags::NSW, twin.into(), stride)
                }
                None => widened(body, &twins, phi, narrow, self.reading),
            };
            body.set_operand(twin, side, value);
        }
        for &(compare, reading) in &self.comparisons {
            let operands = [0, 1].map(|side| widened(body, &twins, compare, body.operand(compare, side), reading));
            body.set_operands(compare, &operands);
        }
        for &extension in &self.extensions {
            let twin = widened(body, &twins, extension, body.operand(extension, 0), self.reading);
            body.replace(extension, twin);
        }
        retire(m, body, &twins, self.reading);
    }
}

/// Replaces each narrow instruction with the low bits of its twin.
fn retire(m: &Module, body: &mut Body, twins: &[(Inst, Inst)], reading: Reading) {
    let truncate = |&(narrow, twin): &(Inst, Inst)| {
        let is_phi = body.opcode(narrow) == Opcode::Phi;
        let place = if is_phi { body.insertion_point(body.block_of(narrow)) } else { Some(narrow) };
        let operation = Operation::new(Opcode::Trunc, body.ty(narrow)).with_flags(reading.no_wrap());
        let low = body.before(m, place.expect("a block with a preheader is no pad")).emit(operation, &[twin.into()]);
        body.set_name(twin, body.name(narrow));
        body.replace(narrow, low.into());
        low
    };
    for low in twins.iter().map(truncate).collect::<SmallVec<[Inst; 8]>>() {
        if !body.has_uses(low) {
            body.erase(low);
        }
    }
}
