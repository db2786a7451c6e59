//! The target-independent intrinsics that PTX has instructions for. `expand-operations` rewrites most others.

use planish_analysis::FunctionView;
use planish_codegen::Role;
use planish_ir::Intrinsic::{self, *};
use planish_ir::{Call, Flags, GlobalId, Inst, Opcode, Type, Value};
use planish_pass::{PassError, PassResult};

use super::floats::{Float, Narrow};
use super::{Fill, Selector, Word, Words};
use crate::{Contraction, Nvptx, unsupported};

/// Of the intrinsics that have expansions, whether this call has something better.
pub(super) fn is_native(target: &Nvptx, function: FunctionView<'_>, call: Inst) -> bool {
    let (m, body) = (function.module, function.body);
    let lane = m.scalar_type(body.ty(call));
    match body.intrinsic(m, call) {
        Some(Abs | SMin | SMax | UMin | UMax) => lane.int_width().is_some_and(|width| width <= 64),
        Some(FShl | FShr) => lane == Type::I32,
        Some(Minimum | Maximum) => target.sm() >= 80 && lane != Type::DOUBLE,
        _ => false,
    }
}

impl Selector<'_> {
    pub(super) fn intrinsic(&mut self, inst: Inst, callee: GlobalId, call: Call<'_>) -> PassResult<Words> {
        let (name, arguments) = (self.m.name_of(callee), call.arguments());
        let selected = match (call.intrinsic(), name.strip_prefix("llvm.nvvm.")) {
            (Some(intrinsic), _) => self.known_intrinsic(inst, intrinsic, arguments)?,
            (None, Some(name)) => self.nvvm_intrinsic(inst, name, arguments)?,
            (None, None) => None,
        };
        selected.ok_or_else(|| unsupported(format_args!("the intrinsic @{name}")))
    }

    fn known_intrinsic(&mut self, inst: Inst, intrinsic: Intrinsic, arguments: &[Value]) -> PassResult<Option<Words>> {
        let (ty, nothing) = (self.body.ty(inst), |()| Words::new());
        Ok(Some(match (intrinsic, arguments) {
            (Assume | DoNothing | SideEffect | LifetimeStart | LifetimeEnd | InvariantEnd | NoAliasScopeDecl, _) => {
                Words::new()
            }
            (DbgAssign | DbgDeclare | DbgLabel | DbgValue | CodeviewAnnotation | VarAnnotation | PseudoProbe, _) => {
                Words::new()
            }
            (VaEnd | Prefetch | FakeUse | ConvergenceAnchor | ConvergenceEntry | ConvergenceLoop, _) => Words::new(),
            (Expect | ExpectWithProbability | Annotation | PtrAnnotation | SsaCopy | ArithmeticFence, &[value, ..]) => {
                self.words(value)?
            }
            (LaunderInvariantGroup | StripInvariantGroup | PreserveStaticOffset, &[value]) => self.words(value)?,
            (InvariantStart | IsConstant, _) => self.constant(self.m.zero(ty))?,
            (AllowRuntimeCheck | AllowUbsanCheck | WidenableCondition, _) => Word::truth(true).into(),
            (ObjectSize, &[_, is_least, ..]) => {
                self.constant(self.m.int_of(ty, if is_least.is_zero() { -1 } else { 0 }))?
            }
            (Trap | UbsanTrap | DebugTrap, _) => {
                self.emit(Role::Effect, if intrinsic == DebugTrap { "brkpt" } else { "trap" }, &[]);
                Words::new()
            }
            (ReadCycleCounter, _) => self.define(Role::Effect, 64, "mov.u64 $0, %clock64", &[]).into(),
            (ReadSteadyCounter, _) => self.define(Role::Effect, 64, "mov.u64 $0, %globaltimer", &[]).into(),
            (StackSave, _) => self.save_stack(ty)?.into(),
            (StackRestore, &[saved]) => self.restore_stack(saved).map(nothing)?,
            (VaStart, &[list]) => self.start_variadic_arguments(list, None).map(nothing)?,
            (VaCopy, &[list, source]) => self.start_variadic_arguments(list, Some(source)).map(nothing)?,
            (GcRoot, &[pointer, metadata]) => self.mark_root(pointer, metadata).map(nothing)?,
            (PtrMask, _) => self.lanewise(arguments, |this, lanes| {
                let mask = this.resize(lanes[1][0], lanes[0][0].width, Fill::Sign);
                Ok(this.and(lanes[0][0], mask).into())
            })?,
            _ if self.m.scalar_type(ty).is_float() => return self.float_intrinsic(inst, intrinsic, arguments),
            _ => return self.integer_intrinsic(intrinsic, ty, arguments),
        }))
    }

    fn integer_intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, arguments: &[Value]) -> PassResult<Option<Words>> {
        let Some(width) = self.m.scalar_type(ty).int_width().filter(|&width| width <= 64) else { return Ok(None) };
        let apply: fn(&mut Self, Intrinsic, &[&[Word]]) -> Word = match intrinsic {
            Ctpop => |this, _, lanes| this.count_bits("popc", lanes[0][0]),
            Ctlz => |this, _, lanes| this.count_bits("clz", lanes[0][0]),
            Cttz => |this, _, lanes| this.count_bits("ctz", lanes[0][0]),
            BSwap | BitReverse => |this, intrinsic, lanes| this.reverse(intrinsic == BSwap, lanes[0][0]),
            FShl | FShr if width == 32 => |this, intrinsic, lanes| {
                let direction = if intrinsic == FShl { 'l' } else { 'r' };
                op!(this, 32, "shf.{direction}.wrap.b32", lanes[1][0], lanes[0][0], lanes[2][0])
            },
            Abs => |this, _, lanes| {
                let value = this.widened(lanes[0][0], Fill::Sign);
                let size = value.width;
                op!(this, size, "abs.s{size}", value)
            },
            SMin | SMax | UMin | UMax => |this, intrinsic, lanes| {
                let fill = Fill::of(matches!(intrinsic, SMin | SMax));
                let (left, right) = (this.widened(lanes[0][0], fill), this.widened(lanes[1][0], fill));
                let (name, letter, size) =
                    (if matches!(intrinsic, SMin | UMin) { "min" } else { "max" }, fill.letter(), left.width);
                op!(this, size, "{name}.{letter}{size}", left, right)
            },
            _ => return Ok(None),
        };
        let lane = |this: &mut Self, lanes: &[&[Word]]| {
            let result = apply(this, intrinsic, lanes);
            Ok(this.resize(result, width, Fill::Junk).into())
        };
        self.lanewise(arguments, lane).map(Some)
    }

    fn float_intrinsic(&mut self, inst: Inst, intrinsic: Intrinsic, arguments: &[Value]) -> PassResult<Option<Words>> {
        let (kind, flags) = (self.float_kind(self.body.ty(inst))?, self.body.flags(inst));
        let is_rough_root = !self.target.options.exact_square_root.unwrap_or(!flags.contains(Flags::AFN));
        let (name, narrow) = match intrinsic {
            FMulAdd if self.target.options.contraction == Contraction::Off => {
                let inputs =
                    [self.float_instruction("mul.rn", Narrow::ARITHMETIC, &arguments[..2])?, self.words(arguments[2])?];
                return Ok(Some(self.float_lanes("add.rn", kind, Narrow::ARITHMETIC, &inputs)));
            }
            Fma | FMulAdd => ("fma.rn", Narrow::FUSED),
            FAbs if kind.width() > 16 => ("abs", Narrow::NEVER),
            FAbs | CopySign => return self.with_sign(kind, arguments).map(Some),
            MinNum | MinimumNum => ("min", Narrow(80, 80)),
            MaxNum | MaximumNum => ("max", Narrow(80, 80)),
            Minimum if is_native(self.target, self.view, inst) => ("min.NaN", Narrow(80, 80)),
            Maximum if is_native(self.target, self.view, inst) => ("max.NaN", Narrow(80, 80)),
            Sqrt if is_rough_root && kind != Float::Double => ("sqrt.approx", Narrow::NEVER),
            Sqrt => ("sqrt.rn", Narrow::NEVER),
            Floor => return self.round_to_whole(kind, "rmi", arguments).map(Some),
            Ceil => return self.round_to_whole(kind, "rpi", arguments).map(Some),
            Trunc => return self.round_to_whole(kind, "rzi", arguments).map(Some),
            Rint | NearbyInt | RoundEven => return self.round_to_whole(kind, "rni", arguments).map(Some),
            Sin | Cos | Tanh | Exp | Exp2 | Exp10 | Log | Log2 | Log10 => {
                return self.approximation(intrinsic, kind, flags, arguments).map(Some);
            }
            _ => return Ok(None),
        };
        self.float_instruction(name, narrow, arguments).map(Some)
    }

    /// The first argument with the sign of the second, or with none.
    fn with_sign(&mut self, kind: Float, arguments: &[Value]) -> PassResult<Words> {
        let (width, ty) = (kind.width(), kind.name());
        self.lanewise(arguments, |this, lanes| {
            if let (&[value, sign], 32 | 64) = (lanes, width) {
                return Ok(op!(
                    this,
                    width,
                    "copysign.{ty}",
                    this.float_operand(kind, sign[0]),
                    this.float_operand(kind, value[0])
                )
                .into());
            }
            let magnitude = this.and(lanes[0][0], Word::constant(16, 0x7fff));
            let sign = lanes.get(1).map_or(Word::constant(16, 0), |sign| this.and(sign[0], Word::constant(16, 0x8000)));
            Ok(this.arithmetic(Opcode::Or, magnitude, sign).into())
        })
    }

    fn round_to_whole(&mut self, kind: Float, rounding: &str, arguments: &[Value]) -> PassResult<Words> {
        let computed = if kind == Float::Brain { Float::Single } else { kind };
        let (ty, flush) = (computed.name(), self.flush(kind));
        self.lanewise(arguments, |this, lanes| {
            let value = this.convert_float(lanes[0][0], kind, computed);
            let whole = op!(this, computed.width(), "cvt.{rounding}{flush}.{ty}.{ty}", this.in_register(value));
            Ok(this.convert_float(whole, computed, kind).into())
        })
    }

    /// The hardware's transcendental functions are rough, so all but `exp2`, which is within 2 units of the last place,
    /// need the flag `afn`, or the attribute with which older front ends said the same.
    fn approximation(
        &mut self,
        intrinsic: Intrinsic,
        kind: Float,
        flags: Flags,
        arguments: &[Value],
    ) -> PassResult<Words> {
        use std::f32::consts::{LN_2, LOG2_10, LOG2_E, LOG10_2};
        let is_unsafe =
            self.m.string_attr(self.view.attributes(), "unsafe-fp-math").is_some_and(|it| self.m.bytes(it) == b"true");
        if kind == Float::Double || intrinsic != Exp2 && !flags.contains(Flags::AFN) && !is_unsafe {
            let name = intrinsic.name();
            return Err(PassError::new(format_args!(
                "@{name} has no exact PTX instruction: name libdevice.10.bc with --libdevice, \
                 or mark a call on float 'afn'"
            )));
        }
        if intrinsic == Tanh {
            self.require("@llvm.tanh", 75, 70)?;
        }
        let flush = self.flush(kind);
        self.lanewise(arguments, |this, lanes| {
            let value = this.convert_float(lanes[0][0], kind, Float::Single);
            let apply =
                |this: &mut Self, name, value| op!(this, 32, "{name}.approx{flush}.f32", this.in_register(value));
            let times = |this: &mut Self, a: Word, b: Word| {
                this.float_lanes("mul", Float::Single, Narrow::NEVER, &[a.into(), b.into()])[0]
            };
            let constant = |value: f32| Word::constant(32, value.to_bits().into());
            let result = match intrinsic {
                Sin => apply(this, "sin", value),
                Cos => apply(this, "cos", value),
                Tanh => op!(this, 32, "tanh.approx.f32", this.in_register(value)),
                Exp2 => apply(this, "ex2", value),
                Log2 => apply(this, "lg2", value),
                Log | Log10 => {
                    let logarithm = apply(this, "lg2", value);
                    times(this, logarithm, constant(if intrinsic == Log { LN_2 } else { LOG10_2 }))
                }
                _ => {
                    let exponent = times(this, value, constant(if intrinsic == Exp { LOG2_E } else { LOG2_10 }));
                    apply(this, "ex2", exponent)
                }
            };
            Ok(this.convert_float(result, Float::Single, kind).into())
        })
    }
}
