//! NVPTX's intrinsics that have become plain IR, or have other names now.

use planish_ir::{
    Align, AttrList, Builder, Flags, GlobalId, Intrinsic, MdKind, Module, Opcode, Position, Predicate, Type, Value,
};
use smallvec::SmallVec;

use crate::calls::{CallEdit, Rewrites};

const GLOBAL_POINTER: Type = Type::pointer(1);

/// What a call becomes.
#[derive(Clone, Copy)]
enum Successor {
    /// A target-independent intrinsic of the same operands, with `false` for any flag that it has besides.
    Generic(Intrinsic),
    /// A funnel shift of a value with itself, by an operand or else by half its width.
    Rotation(Intrinsic),
    Cast(Opcode),
    FromHalf,
    ApproximateTanh,
    NonCoherentLoad,
    /// `llvm.nvvm.NAME`, with the same operands.
    Renamed(&'static str),
    /// `llvm.nvvm.barrier.cta.sync.aligned.all` on the first barrier.
    FirstBarrier,
    /// `llvm.nvvm.barrier.cta.red.NAME.aligned.all` on the first barrier, and its result type.
    Reduction(&'static str, Type),
}

fn successor_of(name: &str) -> Option<Successor> {
    use Intrinsic::*;
    use Successor::*;
    Some(match name.strip_prefix("llvm.nvvm.")? {
        "brev32" | "brev64" => Generic(BitReverse),
        "clz.i" | "clz.ll" => Generic(Ctlz),
        "popc.i" | "popc.ll" => Generic(Ctpop),
        "abs.i" | "abs.ll" => Generic(Abs),
        "max.s" | "max.i" | "max.ll" => Generic(SMax),
        "min.s" | "min.i" | "min.ll" => Generic(SMin),
        "max.us" | "max.ui" | "max.ull" => Generic(UMax),
        "min.us" | "min.ui" | "min.ull" => Generic(UMin),
        "rotate.b32" | "rotate.b64" | "swap.lo.hi.b64" => Rotation(FShl),
        "rotate.right.b64" => Rotation(FShr),
        "bitcast.f2i" | "bitcast.i2f" | "bitcast.d2ll" | "bitcast.ll2d" => Cast(Opcode::BitCast),
        "h2f" => FromHalf,
        "tanh.approx.f32" => ApproximateTanh,
        "fabs.f" => Renamed("fabs.f32"),
        "fabs.ftz.f" => Renamed("fabs.ftz.f32"),
        "fabs.d" => Renamed("fabs.f64"),
        "ex2.approx.f" => Renamed("ex2.approx.f32"),
        "ex2.approx.ftz.f" => Renamed("ex2.approx.ftz.f32"),
        "ex2.approx.d" => Renamed("ex2.approx.f64"),
        "ex2.approx.f16x2" => Renamed("ex2.approx.v2f16"),
        "barrier.n" | "bar.sync" => Renamed("barrier.cta.sync.aligned.all"),
        "barrier" => Renamed("barrier.cta.sync.aligned.count"),
        "barrier.sync" => Renamed("barrier.cta.sync.all"),
        "barrier.sync.cnt" => Renamed("barrier.cta.sync.count"),
        "barrier0" => FirstBarrier,
        "barrier0.popc" => Reduction("popc", Type::I32),
        "barrier0.and" => Reduction("and", Type::I1),
        "barrier0.or" => Reduction("or", Type::I1),
        name if name.starts_with("ldg.global.") => NonCoherentLoad,
        name if name.starts_with("ptr.") && name.contains(".to.") => Cast(Opcode::AddrSpaceCast),
        _ => return None,
    })
}

pub(super) fn retire(rewrites: &mut Rewrites, m: &mut Module, id: GlobalId) {
    let Some(successor) = successor_of(&m.name_of(id)) else { return };
    let attributes = m.attr_data(m.global(id).attributes()).set(Position::Function);
    let attributes = m.attr_list(attributes, Default::default(), &[]);
    rewrites.retire(m, id, |_, _| {
        move |call: &mut CallEdit| {
            call.replace(|builder, arguments, ty| Replacement { builder, ty, attributes }.build(successor, arguments))
        }
    });
}

/// Builds what takes one call's place. Each method gives `None` for operands that the old intrinsic never had.
struct Replacement<'a, 'b> {
    builder: &'a mut Builder<'b>,
    /// The type of the call.
    ty: Type,
    /// Those of the old declaration.
    attributes: AttrList,
}

impl Replacement<'_, '_> {
    fn build(&mut self, successor: Successor, arguments: &[Value]) -> Option<Value> {
        let (m, first_barrier) = (self.builder.module, self.builder.module.zero(Type::I32));
        match (successor, arguments) {
            (Successor::Generic(intrinsic @ (Intrinsic::Ctlz | Intrinsic::Abs)), &[value]) => {
                self.generic(intrinsic, &[value, Value::FALSE])
            }
            (Successor::Generic(intrinsic), _) => self.generic(intrinsic, arguments),
            (Successor::Rotation(intrinsic), &[value, ref amount @ ..]) => {
                let half = m.int_of(Type::I32, (self.ty.int_width()? / 2).into());
                let amount = self.resize(amount.first().copied().unwrap_or(half))?;
                self.generic(intrinsic, &[value, value, amount])
            }
            (Successor::Cast(opcode), &[value]) => {
                let from = self.builder.type_of(value);
                let is_valid = match opcode {
                    Opcode::BitCast => {
                        let is_number = |ty: Type| ty.is_int() || ty.is_float();
                        is_number(from) && is_number(self.ty) && m.bit_size(from) == m.bit_size(self.ty)
                    }
                    _ => from.is_pointer() && self.ty.is_pointer(),
                };
                is_valid.then(|| self.builder.cast(opcode, value, self.ty))
            }
            (Successor::FromHalf, &[bits]) if self.builder.type_of(bits) == Type::I16 => {
                let half = self.builder.cast(Opcode::BitCast, bits, Type::HALF);
                Some(self.builder.cast(Opcode::FpExt, half, Type::FLOAT))
            }
            (Successor::ApproximateTanh, _) => {
                let tanh = self.generic(Intrinsic::Tanh, arguments)?;
                self.builder.body.set_flags(tanh.as_inst()?, Flags::AFN);
                Some(tanh)
            }
            (Successor::NonCoherentLoad, &[pointer, align]) => self.load(pointer, Align::new(m.as_u64(align)?)?),
            (Successor::Renamed(name), _) => self.nvvm(name, self.ty, arguments),
            (Successor::FirstBarrier, []) => self.nvvm("barrier.cta.sync.aligned.all", Type::VOID, &[first_barrier]),
            (Successor::Reduction(name, ty), &[vote]) if self.builder.type_of(vote) == Type::I32 => {
                let vote = self.builder.compare(Predicate::Ne, vote, m.zero(Type::I32));
                let result = self.nvvm(&format!("barrier.cta.red.{name}.aligned.all"), ty, &[first_barrier, vote])?;
                self.resize(result)
            }
            _ => None,
        }
    }

    fn types(&self, values: &[Value]) -> SmallVec<[Type; 4]> {
        values.iter().map(|&value| self.builder.type_of(value)).collect()
    }

    fn resize(&mut self, value: Value) -> Option<Value> {
        let are_integers = self.ty.is_int() && self.builder.type_of(value).is_int();
        are_integers.then(|| self.builder.resize(Opcode::ZExt, value, self.ty))
    }

    fn generic(&mut self, intrinsic: Intrinsic, arguments: &[Value]) -> Option<Value> {
        let (m, types) = (self.builder.module, self.types(arguments));
        let overloaded = m.match_intrinsic(intrinsic, m.function_type(*types.first()?, &types, false)).ok()?;
        let result = self.builder.intrinsic(intrinsic, &overloaded, arguments);
        // The counts of 64 bits were 32 bits wide.
        if types[0] == self.ty { Some(result) } else { self.resize(result) }
    }

    fn nvvm(&mut self, name: &str, result: Type, arguments: &[Value]) -> Option<Value> {
        let m = self.builder.module;
        let ty = m.function_type(result, &self.types(arguments), false);
        let callee = m.declare_function(format!("llvm.nvvm.{name}"), ty, self.attributes);
        let is_suitable = m.global(callee).value_type == ty && m.global(callee).function().is_some();
        is_suitable.then(|| self.builder.call(callee, arguments).into())
    }

    fn load(&mut self, pointer: Value, align: Align) -> Option<Value> {
        let m = self.builder.module;
        self.builder.type_of(pointer).address_space().filter(|_| m.is_sized(self.ty))?;
        let pointer = self.builder.cast(Opcode::AddrSpaceCast, pointer, GLOBAL_POINTER);
        let load = self.builder.load(self.ty, pointer, align);
        self.builder.body.set_attached(m, load, MdKind::INVARIANT_LOAD, m.md_tuple(&[]));
        Some(load.into())
    }
}
