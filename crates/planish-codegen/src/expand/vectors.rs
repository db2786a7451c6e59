//! Vector intrinsics, one lane at a time.

use planish_ir::Intrinsic::{self, *};
use planish_ir::{Align, Attr, AttrKind, Flags, Opcode, Operation, Position, Type, Value};

use super::Expander;

/// How a reduction joins two lanes.
#[derive(Clone, Copy)]
enum Combiner {
    Operation(Opcode),
    Call(Intrinsic),
}

fn combiner(reduction: Intrinsic) -> Option<Combiner> {
    use Combiner::{Call, Operation};
    Some(match reduction {
        VectorReduceAdd => Operation(Opcode::Add),
        VectorReduceMul => Operation(Opcode::Mul),
        VectorReduceAnd => Operation(Opcode::And),
        VectorReduceOr => Operation(Opcode::Or),
        VectorReduceXor => Operation(Opcode::Xor),
        VectorReduceFAdd => Operation(Opcode::FAdd),
        VectorReduceFMul => Operation(Opcode::FMul),
        VectorReduceSMin => Call(SMin),
        VectorReduceSMax => Call(SMax),
        VectorReduceUMin => Call(UMin),
        VectorReduceUMax => Call(UMax),
        VectorReduceFMin => Call(MinNum),
        VectorReduceFMax => Call(MaxNum),
        VectorReduceFMinimum => Call(Minimum),
        VectorReduceFMaximum => Call(Maximum),
        _ => return None,
    })
}

impl Expander<'_> {
    pub(super) fn vector_intrinsic(&mut self, intrinsic: Intrinsic, arguments: &[Value]) -> Option<Value> {
        if let Some(combiner) = combiner(intrinsic) {
            return self.reduce(combiner, arguments);
        }
        let ty = self.operation.ty;
        Some(match (intrinsic, arguments) {
            (StepVector, []) => self.build(ty, |this, lane| this.m.int_of(this.m.scalar_type(ty), lane.into())),
            (VectorReverse, &[vector]) => {
                self.build(ty, |this, lane| this.lane(vector, this.lane_count(ty) - 1 - lane))
            }
            (MaskedLoad | MaskedGather, &[source, mask, otherwise]) => {
                let element = self.m.scalar_type(ty);
                let locate = self.lane_locator(source, element, 0)?;
                self.build(ty, |this, lane| {
                    let (is_active, otherwise) = (this.lane(mask, lane), this.lane(otherwise, lane));
                    this.only_if(is_active, otherwise, |this| {
                        let (pointer, align) = locate(this, lane);
                        this.at().load(element, pointer, align).into()
                    })
                })
            }
            (MaskedStore | MaskedScatter, &[vector, target, mask]) => {
                let locate = self.lane_locator(target, self.m.scalar_type(self.type_of(vector)), 1)?;
                for lane in 0..self.lane_count(self.type_of(vector)) {
                    let is_active = self.lane(mask, lane);
                    self.only_if(is_active, Value::FALSE, |this| {
                        let ((pointer, align), value) = (locate(this, lane), this.lane(vector, lane));
                        this.at().store(value, pointer, align);
                        Value::FALSE
                    });
                }
                self.m.poison(Type::I1)
            }
            (Powi | Ldexp, &[base, exponent]) if ty.is_vector() => self.build(ty, |this, lane| {
                let arguments =
                    [base, exponent].map(|it| if this.type_of(it).is_vector() { this.lane(it, lane) } else { it });
                let types = arguments.map(|argument| this.type_of(argument));
                this.at().intrinsic(intrinsic, &types, &arguments)
            }),
            (VectorExtract, &[vector, start]) => {
                let start = self.m.as_u64(start)?;
                self.build(ty, |this, lane| this.lane(vector, start + lane))
            }
            (VectorInsert, &[vector, part, start]) => {
                let (start, length) = (self.m.as_u64(start)?, self.lane_count(self.type_of(part)));
                self.build(ty, |this, lane| match lane.checked_sub(start).filter(|&within| within < length) {
                    Some(within) => this.lane(part, within),
                    None => this.lane(vector, lane),
                })
            }
            _ => return None,
        })
    }

    /// Gives the address and alignment of each lane of a masked access through argument number `position`.
    fn lane_locator(
        &self,
        pointers: Value,
        element: Type,
        position: usize,
    ) -> Option<impl Fn(&mut Expander<'_>, u64) -> (Value, Align) + use<>> {
        let stated = self.body.call(self.m, self.inst)?.attr(Position::Param(position), AttrKind::Alignment);
        let align = stated.and_then(Attr::as_int).and_then(Align::new).unwrap_or(Align::ONE);
        let size = self.m.bit_size(element).filter(|bits| bits % 8 == 0)? / 8;
        Some(move |this: &mut Expander<'_>, lane: u64| match this.type_of(pointers).is_vector() {
            true => (this.lane(pointers, lane), align),
            false => (this.at().offset(Flags::empty(), pointers, (lane * size) as i64), align.at_offset(lane * size)),
        })
    }

    /// Joins the lanes in order if there is a start value and no leave to reassociate, and otherwise as a tree.
    fn reduce(&mut self, combiner: Combiner, arguments: &[Value]) -> Option<Value> {
        let ((&vector, start), flags) = (arguments.split_last()?, self.operation.flags);
        let mut terms = start.to_vec();
        terms.extend((0..self.lane_count(self.type_of(vector))).map(|lane| self.lane(vector, lane)));
        let mut join = |left, right| match combiner {
            Combiner::Operation(opcode) => self.at().binary(opcode, flags & opcode.allowed_flags(), left, right),
            Combiner::Call(intrinsic) => self.call(intrinsic, &[left, right]),
        };
        while terms.len() > 2 && (start.is_empty() || flags.contains(Flags::REASSOC)) {
            terms = terms.chunks(2).filter_map(|pair| pair.iter().copied().reduce(&mut join)).collect();
        }
        terms.into_iter().reduce(join)
    }

    /// The instruction's operation, on each lane of its operands alone.
    pub(super) fn lane_by_lane(&mut self, operands: &[Value]) -> Value {
        let mut operation = self.operation;
        operation.ty = self.m.scalar_type(operation.ty);
        self.build(self.operation.ty, |this, lane| {
            let lanes = Vec::from_iter(operands.iter().map(|&operand| this.lane(operand, lane)));
            this.at().emit(operation, &lanes).into()
        })
    }

    fn lane_count(&self, ty: Type) -> u64 {
        self.m.element_count(ty).unwrap_or(0)
    }

    fn lane(&mut self, vector: Value, lane: u64) -> Value {
        let operation = Operation::new(Opcode::ExtractElement, self.m.scalar_type(self.type_of(vector)));
        let index = self.m.int_of(Type::I32, lane.into());
        self.m.element(vector, lane).unwrap_or_else(|| self.at().emit(operation, &[vector, index]).into())
    }

    /// The vector whose lanes `make` gives.
    fn build(&mut self, ty: Type, mut make: impl FnMut(&mut Self, u64) -> Value) -> Value {
        (0..self.lane_count(ty)).fold(self.m.poison(ty), |vector, lane| {
            let operands = [vector, make(self, lane), self.m.int_of(Type::I32, lane.into())];
            self.at().emit(Operation::new(Opcode::InsertElement, ty), &operands).into()
        })
    }
}
