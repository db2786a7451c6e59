//! The pass `expand-operations`, which rewrites what a target cannot select in terms of simpler IR.
//!
//! An expansion may itself hold operations that need expanding, such as `llvm.ctpop` in that of `llvm.ctlz`. Those are
//! always narrower or simpler, so the work ends.

mod atomics;
mod exponents;
mod floats;
mod integers;
mod vectors;
mod wide;

use planish_analysis::FunctionView;
use planish_ir::{
    Block, Body, Builder, EntityRef, Flags, Inst, Intrinsic, Module, Opcode, Operation, Predicate, Type, TypeKind,
    Value, no_phis,
};
use planish_pass::FunctionContext;
use smallvec::SmallVec;

use crate::Target;

pub(crate) fn expand_operations(cx: &mut FunctionContext<'_>, target: &dyn Target) {
    // New instructions get higher ids, so they are visited too.
    let mut index = 0;
    while index < cx.body.inst_count() {
        let inst = Inst::new(index);
        index += 1;
        if !cx.body.is_live(inst) {
            continue;
        }
        if cx.body.opcode(inst) == Opcode::Invoke
            && !target.is_native(FunctionView::new(cx.module, cx.id, cx.body), inst)
        {
            cx.body.invoke_to_call(cx.module, inst);
        }
        if let Some(expansion) = expansion_of(FunctionView::new(cx.module, cx.id, cx.body), inst, target) {
            let operands = SmallVec::<[Value; 6]>::from_slice(cx.body.operands(inst));
            let (operation, m) = (cx.body.operation(inst), cx.module);
            if let Some(value) = (Expander { m, body: cx.body, inst, operation }).expand(expansion, &operands) {
                cx.body.replace(inst, value);
            }
        }
    }
}

#[derive(Clone, Copy)]
enum Expansion {
    Intrinsic(Intrinsic),
    Wide { widest: u32 },
    FloatRemainder,
    PrivateAtomic,
    ExchangeLoop,
    NarrowExchange { width: u32 },
}

fn expansion_of(function: FunctionView<'_>, inst: Inst, target: &dyn Target) -> Option<Expansion> {
    use Opcode::*;
    let (m, body) = (function.module, function.body);
    let wide = |ty| {
        let widest = target.widest_division();
        (m.scalar_type(ty).int_width()? > widest).then_some(Expansion::Wide { widest })
    };
    match body.opcode(inst) {
        UDiv | SDiv | URem | SRem | FpToUi | FpToSi => wide(body.ty(inst)),
        UiToFp | SiToFp => wide(function.type_of(body.operand(inst, 0))),
        FRem => (!target.is_native(function, inst)).then_some(Expansion::FloatRemainder),
        AtomicRmw | CmpXchg if target.is_private(function, body.operand(inst, 0)) => Some(Expansion::PrivateAtomic),
        AtomicRmw => (!target.is_native(function, inst)).then_some(Expansion::ExchangeLoop),
        CmpXchg => {
            let width = target.narrowest_exchange();
            (function.type_of(body.operand(inst, 1)).int_width()? < width)
                .then_some(Expansion::NarrowExchange { width })
        }
        Call => body.intrinsic(m, inst).filter(|_| !target.is_native(function, inst)).map(Expansion::Intrinsic),
        _ => None,
    }
}

/// Inserts code before one instruction, which stays where it is until the expansion is whole.
struct Expander<'a> {
    m: &'a Module,
    body: &'a mut Body,
    inst: Inst,
    operation: Operation,
}

/// A loop of one block that is being filled.
struct OpenLoop {
    block: Block,
    phis: SmallVec<[Value; 4]>,
}

macro_rules! binary_operations {
    ($($name:ident $opcode:ident,)*) => {
        $(fn $name(&mut self, left: Value, right: Value) -> Value {
            self.binary(Opcode::$opcode, left, right)
        })*
    };
}

impl Expander<'_> {
    /// The value that replaces the instruction, which is `poison` if it has none. `None` leaves it to the selector.
    fn expand(&mut self, expansion: Expansion, operands: &[Value]) -> Option<Value> {
        let types = || operands.iter().map(|&operand| self.type_of(operand)).chain([self.operation.ty]);
        if types().any(|ty| ty.kind() == TypeKind::ScalableVector) {
            return None;
        }
        match expansion {
            Expansion::Intrinsic(intrinsic) => {
                let arguments = &operands[1..];
                self.integer_intrinsic(intrinsic, arguments)
                    .or_else(|| self.float_intrinsic(intrinsic, arguments))
                    .or_else(|| self.vector_intrinsic(intrinsic, arguments))
            }
            Expansion::Wide { .. } | Expansion::FloatRemainder if self.operation.ty.is_vector() => {
                Some(self.lane_by_lane(operands))
            }
            Expansion::Wide { widest } => self.wide_operation(operands, widest),
            Expansion::FloatRemainder => self.float_remainder(operands[0], operands[1]),
            Expansion::PrivateAtomic => Some(self.private_atomic(operands)),
            Expansion::ExchangeLoop => self.exchange_loop(operands[0], operands[1]),
            Expansion::NarrowExchange { width } => Some(self.narrow_exchange(operands, width)),
        }
    }

    fn at(&mut self) -> Builder<'_> {
        self.body.before(self.m, self.inst)
    }

    fn type_of(&self, value: Value) -> Type {
        self.body.type_of(self.m, value)
    }

    /// The bits in a value, or in each of its lanes.
    fn width(&self, value: Value) -> u32 {
        self.m.bit_size(self.m.scalar_type(self.type_of(value))).unwrap_or(0) as u32
    }

    /// The integers of this width, as many as `like` has lanes.
    fn int_type(&self, like: Value, width: u32) -> Type {
        self.m.with_scalar_type(self.type_of(like), Type::int(width))
    }

    /// A constant of the type of `like`.
    fn int(&self, like: Value, value: impl Into<i128>) -> Value {
        self.m.int_of(self.type_of(like), value.into())
    }

    /// The constant, of the type of `like`, whose bits from `low` up to but not including `high` are set.
    fn bits(&self, like: Value, low: u32, high: u32) -> Value {
        let ty = self.type_of(like);
        let below = |end: u32, word: u32| !u64::MAX.unbounded_shl(end.saturating_sub(64 * word));
        let words = Vec::from_iter((0..high.div_ceil(64)).map(|word| below(high, word) & !below(low, word)));
        self.m.splat(ty, self.m.wide_int(self.m.scalar_type(ty), &words))
    }

    fn binary(&mut self, opcode: Opcode, left: Value, right: Value) -> Value {
        self.at().binary(opcode, Flags::empty(), left, right)
    }

    binary_operations! { add Add, sub Sub, and And, or Or, xor Xor, shl Shl, lshr LShr, }

    /// An operation with a constant on its right.
    fn with(&mut self, opcode: Opcode, left: Value, right: impl Into<i128>) -> Value {
        self.binary(opcode, left, self.int(left, right))
    }

    fn compare(&mut self, predicate: Predicate, left: Value, right: Value) -> Value {
        self.at().compare(predicate, left, right)
    }

    /// A comparison with a constant.
    fn test(&mut self, predicate: Predicate, left: Value, right: impl Into<i128>) -> Value {
        self.compare(predicate, left, self.int(left, right))
    }

    fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.at().select(condition, if_true, if_false)
    }

    fn cast(&mut self, opcode: Opcode, value: Value, ty: Type) -> Value {
        self.at().cast(opcode, value, ty)
    }

    /// An integer truncated or extended to a width.
    fn resize(&mut self, value: Value, width: u32, signed: bool) -> Value {
        let ty = self.int_type(value, width);
        self.at().resize(if signed { Opcode::SExt } else { Opcode::ZExt }, value, ty)
    }

    /// A call of an intrinsic that is overloaded on its first argument.
    fn call(&mut self, intrinsic: Intrinsic, arguments: &[Value]) -> Value {
        let ty = self.type_of(arguments[0]);
        self.at().intrinsic(intrinsic, &[ty], arguments)
    }

    /// The struct, of the instruction's type, with these two fields.
    fn pair(&mut self, first: Value, second: Value) -> Value {
        let empty = self.m.poison(self.operation.ty);
        let half = self.at().insert_value(empty, first, 0);
        self.at().insert_value(half, second, 1)
    }

    /// Puts the instruction, and so all that is inserted from now on, in a loop whose phis start with these values.
    fn open_loop(&mut self, initial: &[Value]) -> OpenLoop {
        let block = self.body.split_block_evenly(self.inst).1;
        let phi = |&value: &Value| self.body.add_phi(block, self.body.type_of(self.m, value), &[value]).into();
        OpenLoop { block, phis: initial.iter().map(phi).collect() }
    }

    /// Ends the loop, which goes round with the `next` values of its phis until `is_done`.
    fn close_loop(&mut self, open: OpenLoop, is_done: Value, next: &[Value]) {
        debug_assert_eq!(open.block, self.body.block_of(self.inst));
        let block = self.body.split_block_evenly(self.inst).0;
        let next_of = |_: &Body, phi: Inst| next[open.phis.iter().position(|&it| it == phi).expect("it is the loop's")];
        self.body.add_edge(block, block, next_of);
        self.body.set_operands(self.body.terminator(block), &[is_done]);
    }

    /// Has what `fill` inserts run only if `condition` holds, and gives its result or else `otherwise`.
    fn only_if(&mut self, condition: Value, otherwise: Value, fill: impl FnOnce(&mut Self) -> Value) -> Value {
        let head = self.body.split_block_evenly(self.inst).0;
        let value = fill(self);
        let join = self.body.split_block_evenly(self.inst).1;
        self.body.add_edge(head, join, no_phis);
        self.body.set_operands(self.body.terminator(head), &[condition]);
        self.body.add_phi(join, self.type_of(value), &[value, otherwise]).into()
    }
}
