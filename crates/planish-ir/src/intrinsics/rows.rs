//! The table of intrinsics, sorted by name.
//!
//! A row reads `Variant "name" [results] (parameters) memory {flags};`, and attributes follow a colon.

use super::IntrinsicMemory::*;
use super::IntrinsicReach::*;
use super::TypePattern::*;
use super::{IntrinsicFlags, IntrinsicInfo, IntrinsicOperandFlags, IntrinsicParameter};

/// The bits of a flag, or of one of the combinations that many rows share.
macro_rules! bits {
    ($set:ident, COPIES) => { bits!($set, NO_UNWIND WILL_RETURN NO_CALLBACK NO_FREE) };
    ($set:ident, QUIET) => { bits!($set, COPIES NO_SYNC) };
    ($set:ident, PURE) => { bits!($set, QUIET SPECULATABLE) };
    ($set:ident, TOTAL) => { bits!($set, PURE NO_POISON) };
    ($set:ident, SOURCE) => { bits!($set, NO_CAPTURE READ_ONLY) };
    ($set:ident, TARGET) => { bits!($set, NO_CAPTURE WRITE_ONLY) };
    ($set:ident, $flag:ident) => { $set::$flag };
    ($set:ident, $($flag:ident)*) => { $set::empty()$(.union(bits!($set, $flag)))* };
}

macro_rules! intrinsics {
    ($(
        $variant:ident $name:literal
        [$($result:ident $(($($result_slot:literal),+))?),* $(: $($result_flag:ident)+)?]
        ($($parameter:ident $(($($slot:literal),+))? $(: $($parameter_flag:ident)+)?),*)
        $memory:ident $(($reach:ident))? {$($flag:ident)*};
    )*) => {
        /// A target-independent intrinsic. The variants drop the `experimental.` of the names that have it.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[repr(u16)]
        pub enum Intrinsic {
            $(#[doc = concat!("`llvm.", $name, "`.")] $variant,)*
        }

        impl Intrinsic {
            /// Every intrinsic, sorted by name and indexed by discriminant.
            pub const ALL: &[Intrinsic] = &[$(Intrinsic::$variant),*];
        }

        pub(super) static ROWS: [IntrinsicInfo; Intrinsic::ALL.len()] = [$(IntrinsicInfo {
            name: concat!("llvm.", $name),
            results: &[$($result $(($($result_slot),+))?),*],
            result_flags: bits!(IntrinsicOperandFlags, $($($result_flag)+)?),
            parameters: &[$(IntrinsicParameter {
                pattern: $parameter $(($($slot),+))?,
                flags: bits!(IntrinsicOperandFlags, $($($parameter_flag)+)?),
            }),*],
            memory: $memory $(($reach))?,
            flags: bits!(IntrinsicFlags, $($flag)*),
        }),*];
    };
}

intrinsics! {
    Abs "abs" [AnyInt] (Same(0), I1: IMM) NoMemory {PURE};
    Acos "acos" [AnyFloat] (Same(0)) NoMemory {PURE};
    AddressOfReturnAddress "addressofreturnaddress" [AnyPtr] () NoMemory {QUIET};
    AdjustTrampoline "adjust.trampoline" [Ptr] (Ptr) Reads(Arguments) {QUIET};
    AllocTokenId "alloc.token.id" [AnyInt: NO_UNDEF] (Metadata) NoMemory {QUIET};
    AllowRuntimeCheck "allow.runtime.check" [I1: NO_UNDEF] (Metadata) Uses(Hidden) {QUIET};
    AllowSanitizeAddress "allow.sanitize.address" [I1: NO_UNDEF] () Uses(Hidden) {QUIET};
    AllowSanitizeHwaddress "allow.sanitize.hwaddress" [I1: NO_UNDEF] () Uses(Hidden) {QUIET};
    AllowSanitizeMemory "allow.sanitize.memory" [I1: NO_UNDEF] () Uses(Hidden) {QUIET};
    AllowSanitizeThread "allow.sanitize.thread" [I1: NO_UNDEF] () Uses(Hidden) {QUIET};
    AllowUbsanCheck "allow.ubsan.check" [I1: NO_UNDEF] (I8: IMM) Uses(Hidden) {QUIET};
    Annotation "annotation" [AnyInt] (Same(0), AnyPtr, Same(1), I32) Uses(Hidden) {QUIET};
    ArithmeticFence "arithmetic.fence" [AnyFloat] (Same(0)) NoMemory {TOTAL};
    AsanCheckMemaccess "asan.check.memaccess" [] (Ptr, I32: IMM) Uses(Anywhere) {NO_UNWIND};
    Asin "asin" [AnyFloat] (Same(0)) NoMemory {PURE};
    Assume "assume" [] (I1: NO_UNDEF) Writes(Hidden) {QUIET};
    Atan "atan" [AnyFloat] (Same(0)) NoMemory {PURE};
    Atan2 "atan2" [AnyFloat] (Same(0), Same(0)) NoMemory {PURE};
    BitReverse "bitreverse" [AnyInt] (Same(0)) NoMemory {TOTAL};
    BSwap "bswap" [AnyInt] (Same(0)) NoMemory {TOTAL};
    CallPreallocatedArg "call.preallocated.arg" [Ptr] (Token, I32: IMM) Uses(Anywhere) {QUIET};
    CallPreallocatedSetup "call.preallocated.setup" [Token] (I32: IMM) Uses(Anywhere) {QUIET};
    CallPreallocatedTeardown "call.preallocated.teardown" [] (Token) Uses(Anywhere) {QUIET};
    CallBrLandingPad "callbr.landingpad" [Any] (Same(0)) Uses(Anywhere) {NO_MERGE NO_UNWIND};
    Canonicalize "canonicalize" [AnyFloat] (Same(0)) NoMemory {TOTAL};
    Ceil "ceil" [AnyFloat] (Same(0)) NoMemory {TOTAL};
    ClearCache "clear_cache" [] (Ptr, Ptr) Uses(Anywhere) {NO_UNWIND};
    Clmul "clmul" [AnyInt] (Same(0), Same(0)) NoMemory {TOTAL};
    CodeviewAnnotation "codeview.annotation" [] (Metadata) Uses(Hidden) {QUIET NO_DUPLICATE};
    ConvertFromFp16 "convert.from.fp16" [AnyFloat] (I16) NoMemory {QUIET};
    ConvertToFp16 "convert.to.fp16" [I16] (AnyFloat) NoMemory {QUIET};
    CopySign "copysign" [AnyFloat] (Same(0), Same(0)) NoMemory {TOTAL};
    CoroAlign "coro.align" [AnyInt] () NoMemory {NO_UNWIND};
    CoroAlloc "coro.alloc" [I1] (Token) Uses(Anywhere) {NO_UNWIND};
    CoroAllocaAlloc "coro.alloca.alloc" [Token] (AnyInt, I32) Uses(Anywhere) {NO_UNWIND};
    CoroAllocaFree "coro.alloca.free" [] (Token) Uses(Anywhere) {NO_UNWIND};
    CoroAllocaGet "coro.alloca.get" [Ptr] (Token) Uses(Anywhere) {NO_UNWIND};
    CoroAsyncContextAlloc "coro.async.context.alloc" [Ptr] (Ptr, Ptr) Uses(Anywhere) {NO_UNWIND};
    CoroAsyncContextDealloc "coro.async.context.dealloc" [] (Ptr) Uses(Anywhere) {NO_UNWIND};
    CoroAsyncResume "coro.async.resume" [Ptr] () Uses(Anywhere) {NO_MERGE NO_UNWIND};
    CoroAsyncSizeReplace "coro.async.size.replace" [] (Ptr, Ptr) Uses(Anywhere) {NO_UNWIND};
    CoroAwaitSuspendBool "coro.await.suspend.bool" [I1] (Ptr, Ptr, Ptr) Uses(Anywhere) {};
    CoroAwaitSuspendHandle "coro.await.suspend.handle" [] (Ptr, Ptr, Ptr) Uses(Anywhere) {};
    CoroAwaitSuspendVoid "coro.await.suspend.void" [] (Ptr, Ptr, Ptr) Uses(Anywhere) {};
    CoroBegin "coro.begin" [Ptr] (Token, Ptr: WRITE_ONLY) Uses(Anywhere) {NO_UNWIND};
    CoroBeginCustomAbi "coro.begin.custom.abi" [Ptr] (Token, Ptr: WRITE_ONLY, I32) Uses(Anywhere) {NO_UNWIND};
    CoroDestroy "coro.destroy" [] (Ptr) Uses(Anywhere) {};
    CoroDone "coro.done" [I1] (Ptr: SOURCE) Uses(Arguments) {NO_UNWIND};
    CoroEnd "coro.end" [] (Ptr, I1, Token) Uses(Anywhere) {NO_UNWIND};
    CoroEndAsync "coro.end.async" [] (Ptr, I1) Uses(Anywhere) {NO_UNWIND VARIADIC};
    CoroEndResults "coro.end.results" [Token] () Uses(Anywhere) {NO_UNWIND VARIADIC};
    CoroFrame "coro.frame" [Ptr] () NoMemory {NO_UNWIND};
    CoroFree "coro.free" [Ptr] (Token, Ptr: SOURCE) Reads(Arguments) {NO_UNWIND};
    CoroId "coro.id" [Token] (I32, Ptr: READ_NONE, Ptr: SOURCE, Ptr) Reads(Arguments) {QUIET};
    CoroIdAsync "coro.id.async" [Token] (I32, I32, I32, Ptr) Uses(Anywhere) {NO_UNWIND};
    CoroIdRetcon "coro.id.retcon" [Token] (I32, I32, Ptr, Ptr, Ptr, Ptr) Uses(Anywhere) {NO_UNWIND};
    CoroIdRetconOnce "coro.id.retcon.once" [Token] (I32, I32, Ptr, Ptr, Ptr, Ptr) Uses(Anywhere) {NO_UNWIND};
    CoroIsInRamp "coro.is_in_ramp" [I1] () NoMemory {NO_UNWIND};
    CoroNoop "coro.noop" [Ptr] () NoMemory {NO_UNWIND};
    CoroPrepareAsync "coro.prepare.async" [Ptr] (Ptr) NoMemory {NO_UNWIND};
    CoroPrepareRetcon "coro.prepare.retcon" [Ptr] (Ptr) NoMemory {NO_UNWIND};
    CoroPromise "coro.promise" [Ptr] (Ptr: NO_CAPTURE, I32, I1) NoMemory {NO_UNWIND};
    CoroResume "coro.resume" [] (Ptr) Uses(Anywhere) {};
    CoroSave "coro.save" [Token] (Ptr) Uses(Anywhere) {NO_MERGE NO_UNWIND};
    CoroSize "coro.size" [AnyInt] () NoMemory {NO_UNWIND};
    CoroSubfnAddr "coro.subfn.addr" [Ptr] (Ptr: SOURCE, I8) Reads(Arguments) {QUIET};
    CoroSuspend "coro.suspend" [I8] (Token, I1) Uses(Anywhere) {NO_UNWIND};
    CoroSuspendAsync "coro.suspend.async" [Any] (I32, Ptr, Ptr) Uses(Anywhere) {NO_MERGE NO_UNWIND VARIADIC};
    CoroSuspendRetcon "coro.suspend.retcon" [Any] () Uses(Anywhere) {NO_UNWIND VARIADIC};
    Cos "cos" [AnyFloat] (Same(0)) NoMemory {TOTAL};
    Cosh "cosh" [AnyFloat] (Same(0)) NoMemory {PURE};
    Ctlz "ctlz" [AnyInt] (Same(0), I1: IMM) NoMemory {PURE};
    Ctpop "ctpop" [AnyInt] (Same(0)) NoMemory {TOTAL};
    Cttz "cttz" [AnyInt] (Same(0), I1: IMM) NoMemory {PURE};
    DbgAssign "dbg.assign" [] (Metadata, Metadata, Metadata, Metadata, Metadata, Metadata) NoMemory {PURE};
    DbgDeclare "dbg.declare" [] (Metadata, Metadata, Metadata) NoMemory {PURE};
    DbgLabel "dbg.label" [] (Metadata) NoMemory {PURE};
    DbgValue "dbg.value" [] (Metadata, Metadata, Metadata) NoMemory {PURE};
    DebugTrap "debugtrap" [] () Uses(Anywhere) {NO_UNWIND};
    DoNothing "donothing" [] () NoMemory {QUIET};
    EhDwarfCfa "eh.dwarf.cfa" [Ptr] (I32) Uses(Anywhere) {NO_UNWIND};
    EhExceptioncode "eh.exceptioncode" [I32] (Token) NoMemory {NO_UNWIND};
    EhExceptionpointer "eh.exceptionpointer" [AnyPtr] (Token) NoMemory {NO_UNWIND};
    EhRecoverfp "eh.recoverfp" [Ptr] (Ptr, Ptr) NoMemory {QUIET};
    EhReturnI32 "eh.return.i32" [] (I32, Ptr) Uses(Anywhere) {NO_UNWIND};
    EhReturnI64 "eh.return.i64" [] (I64, Ptr) Uses(Anywhere) {NO_UNWIND};
    EhSjljCallsite "eh.sjlj.callsite" [] (I32: IMM) NoMemory {NO_UNWIND};
    EhSjljFunctioncontext "eh.sjlj.functioncontext" [] (Ptr) Uses(Anywhere) {NO_UNWIND};
    EhSjljLongjmp "eh.sjlj.longjmp" [] (Ptr) Uses(Anywhere) {NO_RETURN NO_UNWIND};
    EhSjljLsda "eh.sjlj.lsda" [Ptr] () NoMemory {NO_UNWIND};
    EhSjljSetjmp "eh.sjlj.setjmp" [I32] (Ptr) Uses(Anywhere) {NO_UNWIND};
    EhSjljSetupDispatch "eh.sjlj.setup.dispatch" [] () Uses(Anywhere) {NO_UNWIND};
    EhTypeIdFor "eh.typeid.for" [I32] (AnyPtr) NoMemory {NO_UNWIND};
    EhUnwindInit "eh.unwind.init" [] () Uses(Anywhere) {NO_UNWIND};
    Exp "exp" [AnyFloat] (Same(0)) NoMemory {TOTAL};
    Exp10 "exp10" [AnyFloat] (Same(0)) NoMemory {TOTAL};
    Exp2 "exp2" [AnyFloat] (Same(0)) NoMemory {TOTAL};
    Expect "expect" [AnyInt] (Same(0), Same(0)) NoMemory {QUIET};
    ExpectWithProbability "expect.with.probability" [AnyInt] (Same(0), Same(0), Double: IMM) NoMemory {QUIET};
    ConstrainedAcos "experimental.constrained.acos"
        [AnyFloat] (Same(0), Metadata, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedAsin "experimental.constrained.asin"
        [AnyFloat] (Same(0), Metadata, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedAtan "experimental.constrained.atan"
        [AnyFloat] (Same(0), Metadata, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedAtan2 "experimental.constrained.atan2"
        [AnyFloat] (Same(0), Same(0), Metadata, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedCeil "experimental.constrained.ceil" [AnyFloat] (Same(0), Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedCos "experimental.constrained.cos"
        [AnyFloat] (Same(0), Metadata, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedCosh "experimental.constrained.cosh"
        [AnyFloat] (Same(0), Metadata, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedExp "experimental.constrained.exp"
        [AnyFloat] (Same(0), Metadata, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedExp2 "experimental.constrained.exp2"
        [AnyFloat] (Same(0), Metadata, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedFAdd "experimental.constrained.fadd"
        [AnyFloat] (Same(0), Same(0), Metadata, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedFCmp "experimental.constrained.fcmp"
        [Mask(0)] (AnyFloat, Same(0), Metadata, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedFCmpS "experimental.constrained.fcmps"
        [Mask(0)] (AnyFloat, Same(0), Metadata, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedFDiv "experimental.constrained.fdiv"
        [AnyFloat] (Same(0), Same(0), Metadata, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedFloor "experimental.constrained.floor" [AnyFloat] (Same(0), Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedFma "experimental.constrained.fma"
        [AnyFloat] (Same(0), Same(0), Same(0), Metadata, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedFMul "experimental.constrained.fmul"
        [AnyFloat] (Same(0), Same(0), Metadata, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedFMulAdd "experimental.constrained.fmuladd"
        [AnyFloat] (Same(0), Same(0), Same(0), Metadata, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedFpExt "experimental.constrained.fpext" [AnyFloat] (AnyFloat, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedFpToSi "experimental.constrained.fptosi" [AnyInt] (AnyFloat, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedFpToUi "experimental.constrained.fptoui" [AnyInt] (AnyFloat, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedFpTrunc "experimental.constrained.fptrunc"
        [AnyFloat] (AnyFloat, Metadata, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedFRem "experimental.constrained.frem"
        [AnyFloat] (Same(0), Same(0), Metadata, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedFSub "experimental.constrained.fsub"
        [AnyFloat] (Same(0), Same(0), Metadata, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedLdexp "experimental.constrained.ldexp"
        [AnyFloat] (Same(0), AnyInt, Metadata, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedLlrint "experimental.constrained.llrint"
        [AnyInt] (AnyFloat, Metadata, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedLlround "experimental.constrained.llround" [AnyInt] (AnyFloat, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedLog "experimental.constrained.log"
        [AnyFloat] (Same(0), Metadata, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedLog10 "experimental.constrained.log10"
        [AnyFloat] (Same(0), Metadata, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedLog2 "experimental.constrained.log2"
        [AnyFloat] (Same(0), Metadata, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedLrint "experimental.constrained.lrint"
        [AnyInt] (AnyFloat, Metadata, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedLround "experimental.constrained.lround" [AnyInt] (AnyFloat, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedMaximum "experimental.constrained.maximum"
        [AnyFloat] (Same(0), Same(0), Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedMaxNum "experimental.constrained.maxnum"
        [AnyFloat] (Same(0), Same(0), Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedMinimum "experimental.constrained.minimum"
        [AnyFloat] (Same(0), Same(0), Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedMinNum "experimental.constrained.minnum"
        [AnyFloat] (Same(0), Same(0), Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedNearbyInt "experimental.constrained.nearbyint"
        [AnyFloat] (Same(0), Metadata, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedPow "experimental.constrained.pow"
        [AnyFloat] (Same(0), Same(0), Metadata, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedPowi "experimental.constrained.powi"
        [AnyFloat] (Same(0), I32, Metadata, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedRint "experimental.constrained.rint"
        [AnyFloat] (Same(0), Metadata, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedRound "experimental.constrained.round" [AnyFloat] (Same(0), Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedRoundEven "experimental.constrained.roundeven"
        [AnyFloat] (Same(0), Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedSin "experimental.constrained.sin"
        [AnyFloat] (Same(0), Metadata, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedSinh "experimental.constrained.sinh"
        [AnyFloat] (Same(0), Metadata, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedSiToFp "experimental.constrained.sitofp"
        [AnyFloat] (AnyInt, Metadata, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedSqrt "experimental.constrained.sqrt"
        [AnyFloat] (Same(0), Metadata, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedTan "experimental.constrained.tan"
        [AnyFloat] (Same(0), Metadata, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedTanh "experimental.constrained.tanh"
        [AnyFloat] (Same(0), Metadata, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedTrunc "experimental.constrained.trunc" [AnyFloat] (Same(0), Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConstrainedUiToFp "experimental.constrained.uitofp"
        [AnyFloat] (AnyInt, Metadata, Metadata) Uses(Hidden) {QUIET STRICT_FP};
    ConvergenceAnchor "experimental.convergence.anchor" [Token] () NoMemory {QUIET CONVERGENT};
    ConvergenceEntry "experimental.convergence.entry" [Token] () NoMemory {QUIET CONVERGENT};
    ConvergenceLoop "experimental.convergence.loop" [Token] () NoMemory {QUIET CONVERGENT};
    CttzElts "experimental.cttz.elts" [AnyInt] (AnyVector, I1: IMM) NoMemory {PURE};
    Deoptimize "experimental.deoptimize" [Any] () Uses(Anywhere) {VARIADIC};
    GcGetPointerBase "experimental.gc.get.pointer.base" [AnyPtr] (AnyPtr: NO_CAPTURE READ_NONE) NoMemory {QUIET};
    GcGetPointerOffset "experimental.gc.get.pointer.offset" [I64] (AnyPtr: NO_CAPTURE READ_NONE) NoMemory {QUIET};
    GcRelocate "experimental.gc.relocate" [Any] (Token, I32: IMM, I32: IMM) NoMemory {QUIET};
    GcResult "experimental.gc.result" [Any] (Token) NoMemory {QUIET};
    GcStatepoint "experimental.gc.statepoint"
        [Token] (I64: IMM, I32: IMM, AnyPtr, I32: IMM, I32: IMM) Uses(Anywhere) {VARIADIC};
    GetVectorLength "experimental.get.vector.length" [I32] (AnyInt, I32: IMM, I1: IMM) NoMemory {PURE};
    Guard "experimental.guard" [] (I1) Uses(Anywhere) {VARIADIC};
    MemsetPattern "experimental.memset.pattern" [] (AnyPtr: TARGET, Any, AnyInt, I1: IMM) Writes(Arguments) {COPIES};
    NoAliasScopeDecl "experimental.noalias.scope.decl" [] (Metadata) Uses(Hidden) {QUIET};
    Patchpoint "experimental.patchpoint" [Any] (I64: IMM, I32: IMM, Ptr, I32: IMM) Uses(Anywhere) {VARIADIC};
    PatchpointVoid "experimental.patchpoint.void" [] (I64: IMM, I32: IMM, Ptr, I32: IMM) Uses(Anywhere) {VARIADIC};
    Stackmap "experimental.stackmap"
        [] (I64: IMM, I32: IMM) Uses(Anywhere) {NO_CALLBACK NO_FREE NO_SYNC WILL_RETURN VARIADIC};
    VectorCompress "experimental.vector.compress" [AnyVector] (Same(0), Mask(0), Same(0)) NoMemory {QUIET};
    VectorExtractLastActive "experimental.vector.extract.last.active"
        [Element(0)] (AnyVector, Mask(0), Element(0)) NoMemory {PURE};
    VectorHistogramAdd "experimental.vector.histogram.add" [] (AnyVector, AnyInt, Mask(0)) Uses(Arguments) {QUIET};
    VectorHistogramUAddSat "experimental.vector.histogram.uadd.sat"
        [] (AnyVector, AnyInt, Mask(0)) Uses(Arguments) {QUIET};
    VectorHistogramUMax "experimental.vector.histogram.umax" [] (AnyVector, AnyInt, Mask(0)) Uses(Arguments) {QUIET};
    VectorHistogramUMin "experimental.vector.histogram.umin" [] (AnyVector, AnyInt, Mask(0)) Uses(Arguments) {QUIET};
    VectorMatch "experimental.vector.match" [Mask(0)] (AnyVector, AnyVector, Mask(0)) NoMemory {PURE};
    VpReverse "experimental.vp.reverse" [AnyVector] (Same(0), Mask(0), I32) NoMemory {PURE};
    VpSplice "experimental.vp.splice" [AnyVector] (Same(0), Same(0), I32: IMM, Mask(0), I32, I32) NoMemory {PURE};
    VpStridedLoad "experimental.vp.strided.load"
        [AnyVector] (AnyPtr: NO_CAPTURE, AnyInt, Mask(0), I32) Reads(Arguments) {QUIET};
    VpStridedStore "experimental.vp.strided.store"
        [] (AnyVector, AnyPtr: NO_CAPTURE, AnyInt, Mask(0), I32) Writes(Arguments) {QUIET};
    WidenableCondition "experimental.widenable.condition" [I1: NO_UNDEF] () Uses(Hidden) {PURE};
    FAbs "fabs" [AnyFloat] (Same(0)) NoMemory {TOTAL};
    FakeUse "fake.use" [] () Uses(Hidden) {QUIET VARIADIC};
    Floor "floor" [AnyFloat] (Same(0)) NoMemory {TOTAL};
    Fma "fma" [AnyFloat] (Same(0), Same(0), Same(0)) NoMemory {TOTAL};
    FMulAdd "fmuladd" [AnyFloat] (Same(0), Same(0), Same(0)) NoMemory {TOTAL};
    FpToSiSat "fptosi.sat" [AnyInt] (AnyFloat) NoMemory {TOTAL};
    FpToUiSat "fptoui.sat" [AnyInt] (AnyFloat) NoMemory {TOTAL};
    FpTruncRound "fptrunc.round" [AnyFloat] (AnyFloat, Metadata) NoMemory {TOTAL};
    FrameAddress "frameaddress" [AnyPtr] (I32: IMM) NoMemory {QUIET};
    Frexp "frexp" [AnyFloat, AnyInt] (Same(0)) NoMemory {TOTAL};
    FShl "fshl" [AnyInt] (Same(0), Same(0), Same(0)) NoMemory {TOTAL};
    FShr "fshr" [AnyInt] (Same(0), Same(0), Same(0)) NoMemory {TOTAL};
    GcRead "gcread" [Ptr] (Ptr, Ptr) Reads(Arguments) {NO_UNWIND};
    GcRoot "gcroot" [] (Ptr, Ptr) Uses(Anywhere) {NO_UNWIND};
    GcWrite "gcwrite" [] (Ptr, Ptr: NO_CAPTURE, Ptr: NO_CAPTURE) Uses(Arguments) {NO_UNWIND};
    GetActiveLaneMask "get.active.lane.mask" [AnyVector] (AnyInt, Same(1)) NoMemory {PURE};
    GetDynamicAreaOffset "get.dynamic.area.offset" [AnyInt] () Uses(Anywhere) {QUIET};
    GetFpenv "get.fpenv" [AnyInt] () Uses(Hidden) {QUIET};
    GetFpmode "get.fpmode" [AnyInt] () Uses(Hidden) {QUIET};
    GetRounding "get.rounding" [I32] () Uses(Hidden) {QUIET};
    HwasanCheckMemaccess "hwasan.check.memaccess" [] (Ptr, Ptr, I32: IMM) Uses(Anywhere) {NO_UNWIND};
    HwasanCheckMemaccessFixedshadow "hwasan.check.memaccess.fixedshadow"
        [] (Ptr, I32: IMM, I64: IMM) Uses(Anywhere) {NO_UNWIND};
    HwasanCheckMemaccessShortgranules "hwasan.check.memaccess.shortgranules"
        [] (Ptr, Ptr, I32: IMM) Uses(Anywhere) {NO_UNWIND};
    HwasanCheckMemaccessShortgranulesFixedshadow "hwasan.check.memaccess.shortgranules.fixedshadow"
        [] (Ptr, I32: IMM, I64: IMM) Uses(Anywhere) {NO_UNWIND};
    IcallBranchFunnel "icall.branch.funnel" [] () Uses(Anywhere) {QUIET VARIADIC};
    InitTrampoline "init.trampoline" [] (Ptr: TARGET, Ptr: READ_NONE, Ptr: READ_NONE) Uses(Arguments) {QUIET};
    InstrprofCallsite "instrprof.callsite" [] (Ptr, I64, I32, I32, Ptr) Uses(Anywhere) {NO_UNWIND};
    InstrprofCover "instrprof.cover" [] (Ptr, I64, I32, I32) Uses(Anywhere) {NO_UNWIND};
    InstrprofIncrement "instrprof.increment" [] (Ptr, I64, I32, I32) Uses(Anywhere) {NO_UNWIND};
    InstrprofIncrementStep "instrprof.increment.step" [] (Ptr, I64, I32, I32, I64) Uses(Anywhere) {NO_UNWIND};
    InstrprofMcdcParameters "instrprof.mcdc.parameters" [] (Ptr, I64, I32) Uses(Anywhere) {NO_UNWIND};
    InstrprofMcdcTvbitmapUpdate "instrprof.mcdc.tvbitmap.update" [] (Ptr, I64, I32, Ptr) Uses(Anywhere) {NO_UNWIND};
    InstrprofTimestamp "instrprof.timestamp" [] (Ptr, I64, I32, I32) Uses(Anywhere) {NO_UNWIND};
    InstrprofValueProfile "instrprof.value.profile" [] (Ptr, I64, I64, I32, I32) Uses(Anywhere) {NO_UNWIND};
    InvariantEnd "invariant.end" [] (Ptr, I64: IMM, AnyPtr: NO_CAPTURE) Uses(Arguments) {QUIET};
    InvariantStart "invariant.start" [Ptr] (I64: IMM, AnyPtr: NO_CAPTURE) Uses(Arguments) {QUIET};
    IsConstant "is.constant" [I1] (Any) NoMemory {QUIET CONVERGENT};
    IsFpClass "is.fpclass" [Mask(0)] (AnyFloat, I32: IMM) NoMemory {TOTAL};
    LaunderInvariantGroup "launder.invariant.group" [AnyPtr] (Same(0)) Uses(Hidden) {PURE};
    Ldexp "ldexp" [AnyFloat] (Same(0), AnyInt) NoMemory {TOTAL};
    LifetimeEnd "lifetime.end" [] (AnyPtr: NO_CAPTURE) Uses(Arguments) {QUIET};
    LifetimeStart "lifetime.start" [] (AnyPtr: NO_CAPTURE) Uses(Arguments) {QUIET};
    Llrint "llrint" [AnyInt] (AnyFloat) NoMemory {TOTAL};
    Llround "llround" [AnyInt] (AnyFloat) NoMemory {TOTAL};
    LoadRelative "load.relative" [Ptr] (Ptr, AnyInt) Reads(Arguments) {QUIET};
    LocalAddress "localaddress" [Ptr] () NoMemory {QUIET};
    LocalEscape "localescape" [] () Uses(Anywhere) {QUIET VARIADIC};
    LocalRecover "localrecover" [Ptr] (Ptr, Ptr, I32: IMM) NoMemory {QUIET};
    Log "log" [AnyFloat] (Same(0)) NoMemory {TOTAL};
    Log10 "log10" [AnyFloat] (Same(0)) NoMemory {TOTAL};
    Log2 "log2" [AnyFloat] (Same(0)) NoMemory {TOTAL};
    LoopDecrement "loop.decrement" [I1] (AnyInt) Uses(Anywhere) {QUIET NO_DUPLICATE};
    LoopDecrementReg "loop.decrement.reg" [AnyInt] (Same(0), Same(0)) Uses(Anywhere) {QUIET NO_DUPLICATE};
    LoopDependenceRawMask "loop.dependence.raw.mask" [AnyVector] (Ptr, Ptr, I64: IMM) NoMemory {QUIET};
    LoopDependenceWarMask "loop.dependence.war.mask" [AnyVector] (Ptr, Ptr, I64: IMM) NoMemory {QUIET};
    Lrint "lrint" [AnyInt] (AnyFloat) NoMemory {TOTAL};
    Lround "lround" [AnyInt] (AnyFloat) NoMemory {TOTAL};
    MaskedCompressStore "masked.compressstore" [] (AnyVector, Ptr: NO_CAPTURE, Mask(0)) Writes(Arguments) {QUIET};
    MaskedExpandLoad "masked.expandload" [AnyVector] (Ptr: NO_CAPTURE, Mask(0), Same(0)) Reads(Anywhere) {QUIET};
    MaskedGather "masked.gather" [AnyVector] (AnyPtrsLike(0), Mask(0), Same(0)) Reads(Anywhere) {QUIET};
    MaskedLoad "masked.load" [AnyVector] (AnyPtr: NO_CAPTURE, Mask(0), Same(0)) Reads(Arguments) {QUIET};
    MaskedScatter "masked.scatter" [] (AnyVector, AnyPtrsLike(0), Mask(0)) Writes(Anywhere) {QUIET};
    MaskedStore "masked.store" [] (AnyVector, AnyPtr: NO_CAPTURE, Mask(0)) Writes(Arguments) {QUIET};
    MatrixColumnMajorLoad "matrix.column.major.load"
        [AnyVector] (Ptr: NO_CAPTURE, AnyInt, I1: IMM, I32: IMM, I32: IMM) Reads(Arguments) {QUIET};
    MatrixColumnMajorStore "matrix.column.major.store"
        [] (AnyVector, Ptr: TARGET, AnyInt, I1: IMM, I32: IMM, I32: IMM) Writes(Arguments) {QUIET};
    MatrixMultiply "matrix.multiply" [AnyVector] (AnyVector, AnyVector, I32: IMM, I32: IMM, I32: IMM) NoMemory {PURE};
    MatrixTranspose "matrix.transpose" [AnyVector] (Same(0), I32: IMM, I32: IMM) NoMemory {PURE};
    Maximum "maximum" [AnyFloat] (Same(0), Same(0)) NoMemory {TOTAL COMMUTATIVE};
    MaximumNum "maximumnum" [AnyFloat] (Same(0), Same(0)) NoMemory {TOTAL COMMUTATIVE};
    MaxNum "maxnum" [AnyFloat] (Same(0), Same(0)) NoMemory {TOTAL COMMUTATIVE};
    Memcpy "memcpy" [] (AnyPtr: TARGET NO_ALIAS, AnyPtr: SOURCE NO_ALIAS, AnyInt, I1: IMM) Uses(Arguments) {COPIES};
    MemcpyElementUnorderedAtomic "memcpy.element.unordered.atomic"
        [] (AnyPtr: TARGET, AnyPtr: SOURCE, AnyInt, I32: IMM) Uses(Arguments) {NO_SYNC NO_UNWIND WILL_RETURN};
    MemcpyInline "memcpy.inline"
        [] (AnyPtr: TARGET NO_ALIAS, AnyPtr: SOURCE NO_ALIAS, AnyInt, I1: IMM) Uses(Arguments) {COPIES};
    Memmove "memmove" [] (AnyPtr: TARGET, AnyPtr: SOURCE, AnyInt, I1: IMM) Uses(Arguments) {COPIES};
    MemmoveElementUnorderedAtomic "memmove.element.unordered.atomic"
        [] (AnyPtr: TARGET, AnyPtr: SOURCE, AnyInt, I32: IMM) Uses(Arguments) {NO_SYNC NO_UNWIND WILL_RETURN};
    Memset "memset" [] (AnyPtr: TARGET, I8, AnyInt, I1: IMM) Writes(Arguments) {COPIES};
    MemsetElementUnorderedAtomic "memset.element.unordered.atomic"
        [] (AnyPtr: TARGET, I8, AnyInt, I32: IMM) Writes(Arguments) {NO_SYNC NO_UNWIND WILL_RETURN};
    MemsetInline "memset.inline" [] (AnyPtr: TARGET, I8, AnyInt, I1: IMM) Writes(Arguments) {COPIES};
    Minimum "minimum" [AnyFloat] (Same(0), Same(0)) NoMemory {TOTAL COMMUTATIVE};
    MinimumNum "minimumnum" [AnyFloat] (Same(0), Same(0)) NoMemory {TOTAL COMMUTATIVE};
    MinNum "minnum" [AnyFloat] (Same(0), Same(0)) NoMemory {TOTAL COMMUTATIVE};
    Modf "modf" [Same(0), Same(0)] (AnyFloat) NoMemory {PURE};
    NearbyInt "nearbyint" [AnyFloat] (Same(0)) NoMemory {TOTAL};
    ObjcArcAnnotationBottomupBbend "objc.arc.annotation.bottomup.bbend" [] (Ptr, Ptr) Uses(Anywhere) {NO_UNWIND};
    ObjcArcAnnotationBottomupBbstart "objc.arc.annotation.bottomup.bbstart" [] (Ptr, Ptr) Uses(Anywhere) {NO_UNWIND};
    ObjcArcAnnotationTopdownBbend "objc.arc.annotation.topdown.bbend" [] (Ptr, Ptr) Uses(Anywhere) {NO_UNWIND};
    ObjcArcAnnotationTopdownBbstart "objc.arc.annotation.topdown.bbstart" [] (Ptr, Ptr) Uses(Anywhere) {NO_UNWIND};
    ObjcAutorelease "objc.autorelease" [Ptr] (Ptr: RETURNED) Uses(Anywhere) {NO_UNWIND};
    ObjcAutoreleasePoolPop "objc.autoreleasePoolPop" [] (Ptr) Uses(Anywhere) {NO_UNWIND};
    ObjcAutoreleasePoolPush "objc.autoreleasePoolPush" [Ptr] () Uses(Anywhere) {NO_UNWIND};
    ObjcAutoreleaseReturnValue "objc.autoreleaseReturnValue" [Ptr] (Ptr: RETURNED) Uses(Anywhere) {NO_UNWIND};
    ObjcClaimAutoreleasedReturnValue "objc.claimAutoreleasedReturnValue" [Ptr] (Ptr) Uses(Anywhere) {NO_UNWIND};
    ObjcClangArcNoopUse "objc.clang.arc.noop.use" [] () Uses(Hidden) {QUIET VARIADIC};
    ObjcClangArcUse "objc.clang.arc.use" [] () Uses(Anywhere) {NO_UNWIND VARIADIC};
    ObjcCopyWeak "objc.copyWeak" [] (Ptr, Ptr) Uses(Anywhere) {NO_UNWIND};
    ObjcDestroyWeak "objc.destroyWeak" [] (Ptr) Uses(Anywhere) {NO_UNWIND};
    ObjcInitWeak "objc.initWeak" [Ptr] (Ptr, Ptr) Uses(Anywhere) {NO_UNWIND};
    ObjcLoadWeak "objc.loadWeak" [Ptr] (Ptr) Uses(Anywhere) {NO_UNWIND};
    ObjcLoadWeakRetained "objc.loadWeakRetained" [Ptr] (Ptr) Uses(Anywhere) {NO_UNWIND};
    ObjcMoveWeak "objc.moveWeak" [] (Ptr, Ptr) Uses(Anywhere) {NO_UNWIND};
    ObjcRelease "objc.release" [] (Ptr) Uses(Anywhere) {NO_UNWIND};
    ObjcRetain "objc.retain" [Ptr] (Ptr: RETURNED) Uses(Anywhere) {NO_UNWIND};
    ObjcRetainThenAutorelease "objc.retain.autorelease" [Ptr] (Ptr: RETURNED) Uses(Anywhere) {NO_UNWIND};
    ObjcRetainAutorelease "objc.retainAutorelease" [Ptr] (Ptr: RETURNED) Uses(Anywhere) {NO_UNWIND};
    ObjcRetainAutoreleaseReturnValue "objc.retainAutoreleaseReturnValue"
        [Ptr] (Ptr: RETURNED) Uses(Anywhere) {NO_UNWIND};
    ObjcRetainAutoreleasedReturnValue "objc.retainAutoreleasedReturnValue" [Ptr] (Ptr) Uses(Anywhere) {NO_UNWIND};
    ObjcRetainBlock "objc.retainBlock" [Ptr] (Ptr) Uses(Anywhere) {NO_UNWIND};
    ObjcRetainedObject "objc.retainedObject" [Ptr] (Ptr) Uses(Anywhere) {NO_UNWIND};
    ObjcStoreStrong "objc.storeStrong" [] (Ptr, Ptr) Uses(Anywhere) {NO_UNWIND};
    ObjcStoreWeak "objc.storeWeak" [Ptr] (Ptr, Ptr) Uses(Anywhere) {NO_UNWIND};
    ObjcSyncEnter "objc.sync.enter" [I32] (Ptr) Uses(Anywhere) {NO_UNWIND};
    ObjcSyncExit "objc.sync.exit" [I32] (Ptr) Uses(Anywhere) {NO_UNWIND};
    ObjcUnretainedObject "objc.unretainedObject" [Ptr] (Ptr) Uses(Anywhere) {NO_UNWIND};
    ObjcUnretainedPointer "objc.unretainedPointer" [Ptr] (Ptr) Uses(Anywhere) {NO_UNWIND};
    ObjcUnsafeClaimAutoreleasedReturnValue "objc.unsafeClaimAutoreleasedReturnValue"
        [Ptr] (Ptr) Uses(Anywhere) {NO_UNWIND};
    ObjectSize "objectsize" [AnyInt] (AnyPtr, I1: IMM, I1: IMM, I1: IMM) NoMemory {PURE};
    Pcmarker "pcmarker" [] (I32) Uses(Anywhere) {QUIET};
    Pow "pow" [AnyFloat] (Same(0), Same(0)) NoMemory {TOTAL};
    Powi "powi" [AnyFloat] (Same(0), AnyInt) NoMemory {TOTAL};
    Prefetch "prefetch" [] (AnyPtr: SOURCE, I32: IMM, I32: IMM, I32: IMM) Uses(ArgumentsOrHidden) {QUIET};
    PreserveArrayAccessIndex "preserve.array.access.index" [AnyPtr] (AnyPtr, I32: IMM, I32: IMM) NoMemory {QUIET};
    PreserveStaticOffset "preserve.static.offset" [Ptr] (Ptr: READ_NONE) NoMemory {PURE};
    PreserveStructAccessIndex "preserve.struct.access.index" [AnyPtr] (AnyPtr, I32: IMM, I32: IMM) NoMemory {QUIET};
    PreserveUnionAccessIndex "preserve.union.access.index" [AnyPtr] (AnyPtr, I32: IMM) NoMemory {QUIET};
    ProtectedFieldPtr "protected.field.ptr" [AnyPtr] (Same(0), I64, I1: IMM) NoMemory {QUIET};
    PseudoProbe "pseudoprobe" [] (I64, I64, I32, I64) Uses(Hidden) {QUIET};
    PtrAnnotation "ptr.annotation" [AnyPtr] (Same(0), AnyPtr, Same(1), I32, Same(1)) Uses(Hidden) {QUIET};
    PtrauthAuth "ptrauth.auth" [I64] (I64, I32: IMM, I64) NoMemory {NO_UNWIND};
    PtrauthBlend "ptrauth.blend" [I64] (I64, I64) NoMemory {QUIET};
    PtrauthResign "ptrauth.resign" [I64] (I64, I32: IMM, I64, I32: IMM, I64) NoMemory {NO_UNWIND};
    PtrauthSign "ptrauth.sign" [I64] (I64, I32: IMM, I64) NoMemory {QUIET};
    PtrauthSignGeneric "ptrauth.sign.generic" [I64] (I64, I64) NoMemory {QUIET};
    PtrauthStrip "ptrauth.strip" [I64] (I64, I32: IMM) NoMemory {QUIET};
    PtrMask "ptrmask" [Any] (Same(0), AnyInt) NoMemory {TOTAL};
    PublicTypeTest "public.type.test" [I1] (Ptr, Metadata) NoMemory {PURE};
    ReadRegister "read_register" [AnyInt] (Metadata) Reads(Anywhere) {QUIET};
    ReadVolatileRegister "read_volatile_register" [AnyInt] (Metadata) Uses(Anywhere) {NO_UNWIND};
    ReadCycleCounter "readcyclecounter" [I64] () Uses(Anywhere) {QUIET};
    ReadSteadyCounter "readsteadycounter" [I64] () Uses(Anywhere) {QUIET};
    RelocNone "reloc.none" [] (Metadata) Uses(Anywhere) {QUIET};
    ResetFpenv "reset.fpenv" [] () Uses(Hidden) {QUIET};
    ResetFpmode "reset.fpmode" [] () Uses(Hidden) {QUIET};
    ReturnAddress "returnaddress" [Ptr] (I32: IMM) NoMemory {QUIET};
    Rint "rint" [AnyFloat] (Same(0)) NoMemory {TOTAL};
    Round "round" [AnyFloat] (Same(0)) NoMemory {TOTAL};
    RoundEven "roundeven" [AnyFloat] (Same(0)) NoMemory {TOTAL};
    SAddSat "sadd.sat" [AnyInt] (Same(0), Same(0)) NoMemory {TOTAL COMMUTATIVE};
    SAddWithOverflow "sadd.with.overflow" [AnyInt, Mask(0)] (Same(0), Same(0)) NoMemory {TOTAL};
    SCmp "scmp" [AnyInt: ORDERING] (AnyInt, Same(1)) NoMemory {TOTAL};
    SDivFix "sdiv.fix" [AnyInt] (Same(0), Same(0), I32: IMM) NoMemory {QUIET};
    SDivFixSat "sdiv.fix.sat" [AnyInt] (Same(0), Same(0), I32: IMM) NoMemory {QUIET};
    SehScopeBegin "seh.scope.begin" [] () NoMemory {NO_UNWIND};
    SehScopeEnd "seh.scope.end" [] () NoMemory {NO_UNWIND};
    SehTryBegin "seh.try.begin" [] () Writes(Anywhere) {NO_UNWIND WILL_RETURN};
    SehTryEnd "seh.try.end" [] () Writes(Anywhere) {NO_UNWIND WILL_RETURN};
    SetFpenv "set.fpenv" [] (AnyInt) Uses(Hidden) {QUIET};
    SetFpmode "set.fpmode" [] (AnyInt) Uses(Hidden) {QUIET};
    SetLoopIterations "set.loop.iterations" [] (AnyInt) Uses(Anywhere) {QUIET NO_DUPLICATE};
    SetRounding "set.rounding" [] (I32) Uses(Hidden) {QUIET};
    SideEffect "sideeffect" [] () Uses(Hidden) {QUIET};
    Sin "sin" [AnyFloat] (Same(0)) NoMemory {TOTAL};
    SinCos "sincos" [Same(0), Same(0)] (AnyFloat) NoMemory {PURE};
    SinCosPi "sincospi" [Same(0), Same(0)] (AnyFloat) NoMemory {PURE};
    Sinh "sinh" [AnyFloat] (Same(0)) NoMemory {PURE};
    SMax "smax" [AnyInt] (Same(0), Same(0)) NoMemory {TOTAL};
    SMin "smin" [AnyInt] (Same(0), Same(0)) NoMemory {TOTAL};
    SMulFix "smul.fix" [AnyInt] (Same(0), Same(0), I32: IMM) NoMemory {PURE COMMUTATIVE};
    SMulFixSat "smul.fix.sat" [AnyInt] (Same(0), Same(0), I32: IMM) NoMemory {PURE COMMUTATIVE};
    SMulWithOverflow "smul.with.overflow" [AnyInt, Mask(0)] (Same(0), Same(0)) NoMemory {TOTAL};
    Sponentry "sponentry" [AnyPtr] () NoMemory {QUIET};
    Sqrt "sqrt" [AnyFloat] (Same(0)) NoMemory {TOTAL};
    SsaCopy "ssa.copy" [Any] (Same(0): RETURNED) NoMemory {QUIET};
    SShlSat "sshl.sat" [AnyInt] (Same(0), Same(0)) NoMemory {PURE};
    SSubSat "ssub.sat" [AnyInt] (Same(0), Same(0)) NoMemory {TOTAL};
    SSubWithOverflow "ssub.with.overflow" [AnyInt, Mask(0)] (Same(0), Same(0)) NoMemory {TOTAL};
    StackAddress "stackaddress" [AnyPtr] () Uses(Anywhere) {QUIET};
    StackGuard "stackguard" [Ptr] () Uses(Anywhere) {QUIET};
    StackProtector "stackprotector" [] (Ptr, Ptr) Uses(Anywhere) {QUIET};
    StackRestore "stackrestore" [] (AnyPtr) Uses(Anywhere) {QUIET};
    StackSave "stacksave" [AnyPtr] () Uses(Anywhere) {QUIET};
    StartLoopIterations "start.loop.iterations" [AnyInt] (Same(0)) Uses(Anywhere) {QUIET NO_DUPLICATE};
    StepVector "stepvector" [AnyVector] () NoMemory {QUIET};
    StripInvariantGroup "strip.invariant.group" [AnyPtr] (Same(0)) NoMemory {PURE};
    SwiftAsyncContextAddr "swift.async.context.addr" [Ptr] () Uses(Anywhere) {NO_UNWIND};
    Tan "tan" [AnyFloat] (Same(0)) NoMemory {PURE};
    Tanh "tanh" [AnyFloat] (Same(0)) NoMemory {PURE};
    TestSetLoopIterations "test.set.loop.iterations" [I1] (AnyInt) Uses(Anywhere) {QUIET NO_DUPLICATE};
    TestStartLoopIterations "test.start.loop.iterations" [AnyInt, I1] (Same(0)) Uses(Anywhere) {QUIET NO_DUPLICATE};
    ThreadPointer "thread.pointer" [AnyPtr] () NoMemory {QUIET};
    ThreadLocalAddress "threadlocal.address" [AnyPtr: NON_NULL] (Same(0): NON_NULL) NoMemory {PURE};
    Trap "trap" [] () Writes(Hidden) {COLD NO_RETURN NO_UNWIND};
    Trunc "trunc" [AnyFloat] (Same(0)) NoMemory {TOTAL};
    TypeCheckedLoad "type.checked.load" [Ptr, I1] (Ptr, I32, Metadata) NoMemory {QUIET};
    TypeCheckedLoadRelative "type.checked.load.relative" [Ptr, I1] (Ptr, I32, Metadata) NoMemory {QUIET};
    TypeTest "type.test" [I1] (Ptr, Metadata) NoMemory {PURE};
    UAddSat "uadd.sat" [AnyInt] (Same(0), Same(0)) NoMemory {TOTAL COMMUTATIVE};
    UAddWithOverflow "uadd.with.overflow" [AnyInt, Mask(0)] (Same(0), Same(0)) NoMemory {TOTAL};
    UbsanTrap "ubsantrap" [] (I8: IMM) Writes(Hidden) {COLD NO_RETURN NO_UNWIND};
    UCmp "ucmp" [AnyInt: ORDERING] (AnyInt, Same(1)) NoMemory {TOTAL};
    UDivFix "udiv.fix" [AnyInt] (Same(0), Same(0), I32: IMM) NoMemory {QUIET};
    UDivFixSat "udiv.fix.sat" [AnyInt] (Same(0), Same(0), I32: IMM) NoMemory {QUIET};
    UMax "umax" [AnyInt] (Same(0), Same(0)) NoMemory {TOTAL};
    UMin "umin" [AnyInt] (Same(0), Same(0)) NoMemory {TOTAL};
    UMulFix "umul.fix" [AnyInt] (Same(0), Same(0), I32: IMM) NoMemory {PURE COMMUTATIVE};
    UMulFixSat "umul.fix.sat" [AnyInt] (Same(0), Same(0), I32: IMM) NoMemory {PURE COMMUTATIVE};
    UMulWithOverflow "umul.with.overflow" [AnyInt, Mask(0)] (Same(0), Same(0)) NoMemory {TOTAL};
    UShlSat "ushl.sat" [AnyInt] (Same(0), Same(0)) NoMemory {PURE};
    USubSat "usub.sat" [AnyInt] (Same(0), Same(0)) NoMemory {TOTAL};
    USubWithOverflow "usub.with.overflow" [AnyInt, Mask(0)] (Same(0), Same(0)) NoMemory {TOTAL};
    VaCopy "va_copy" [] (AnyPtr, Same(0)) Uses(Anywhere) {QUIET};
    VaEnd "va_end" [] (AnyPtr) Uses(Anywhere) {QUIET};
    VaStart "va_start" [] (AnyPtr) Uses(Anywhere) {QUIET};
    VarAnnotation "var.annotation" [] (AnyPtr, AnyPtr, Same(1), I32, Same(1)) Uses(Hidden) {QUIET};
    VectorDeinterleave2 "vector.deinterleave2" [Part(0, 2), Part(0, 2)] (AnyVector) NoMemory {PURE};
    VectorDeinterleave3 "vector.deinterleave3" [Part(0, 3), Part(0, 3), Part(0, 3)] (AnyVector) NoMemory {PURE};
    VectorDeinterleave4 "vector.deinterleave4"
        [Part(0, 4), Part(0, 4), Part(0, 4), Part(0, 4)] (AnyVector) NoMemory {PURE};
    VectorDeinterleave5 "vector.deinterleave5"
        [Part(0, 5), Part(0, 5), Part(0, 5), Part(0, 5), Part(0, 5)] (AnyVector) NoMemory {PURE};
    VectorDeinterleave6 "vector.deinterleave6"
        [Part(0, 6), Part(0, 6), Part(0, 6), Part(0, 6), Part(0, 6), Part(0, 6)] (AnyVector) NoMemory {PURE};
    VectorDeinterleave7 "vector.deinterleave7"
        [Part(0, 7), Part(0, 7), Part(0, 7), Part(0, 7), Part(0, 7), Part(0, 7), Part(0, 7)] (AnyVector)
        NoMemory {PURE};
    VectorDeinterleave8 "vector.deinterleave8"
        [Part(0, 8), Part(0, 8), Part(0, 8), Part(0, 8), Part(0, 8), Part(0, 8), Part(0, 8), Part(0, 8)] (AnyVector)
        NoMemory {PURE};
    VectorExtract "vector.extract" [AnyVector] (AnyVector, I64: IMM) NoMemory {PURE};
    VectorInsert "vector.insert" [AnyVector] (Same(0), AnyVector, I64: IMM) NoMemory {PURE};
    VectorInterleave2 "vector.interleave2" [AnyVector] (Part(0, 2), Part(0, 2)) NoMemory {PURE};
    VectorInterleave3 "vector.interleave3" [AnyVector] (Part(0, 3), Part(0, 3), Part(0, 3)) NoMemory {PURE};
    VectorInterleave4 "vector.interleave4" [AnyVector] (Part(0, 4), Part(0, 4), Part(0, 4), Part(0, 4)) NoMemory {PURE};
    VectorInterleave5 "vector.interleave5"
        [AnyVector] (Part(0, 5), Part(0, 5), Part(0, 5), Part(0, 5), Part(0, 5)) NoMemory {PURE};
    VectorInterleave6 "vector.interleave6"
        [AnyVector] (Part(0, 6), Part(0, 6), Part(0, 6), Part(0, 6), Part(0, 6), Part(0, 6)) NoMemory {PURE};
    VectorInterleave7 "vector.interleave7"
        [AnyVector] (Part(0, 7), Part(0, 7), Part(0, 7), Part(0, 7), Part(0, 7), Part(0, 7), Part(0, 7))
        NoMemory {PURE};
    VectorInterleave8 "vector.interleave8"
        [AnyVector] (Part(0, 8), Part(0, 8), Part(0, 8), Part(0, 8), Part(0, 8), Part(0, 8), Part(0, 8), Part(0, 8))
        NoMemory {PURE};
    VectorPartialReduceAdd "vector.partial.reduce.add" [Same(0)] (AnyVector, AnyVector) NoMemory {PURE};
    VectorPartialReduceFAdd "vector.partial.reduce.fadd" [Same(0)] (AnyFloat, AnyFloat) NoMemory {QUIET};
    VectorReduceAdd "vector.reduce.add" [Element(0)] (AnyVector) NoMemory {PURE};
    VectorReduceAnd "vector.reduce.and" [Element(0)] (AnyVector) NoMemory {PURE};
    VectorReduceFAdd "vector.reduce.fadd" [Element(0)] (Element(0), AnyVector) NoMemory {PURE};
    VectorReduceFMax "vector.reduce.fmax" [Element(0)] (AnyVector) NoMemory {PURE};
    VectorReduceFMaximum "vector.reduce.fmaximum" [Element(0)] (AnyVector) NoMemory {PURE};
    VectorReduceFMin "vector.reduce.fmin" [Element(0)] (AnyVector) NoMemory {PURE};
    VectorReduceFMinimum "vector.reduce.fminimum" [Element(0)] (AnyVector) NoMemory {PURE};
    VectorReduceFMul "vector.reduce.fmul" [Element(0)] (Element(0), AnyVector) NoMemory {PURE};
    VectorReduceMul "vector.reduce.mul" [Element(0)] (AnyVector) NoMemory {PURE};
    VectorReduceOr "vector.reduce.or" [Element(0)] (AnyVector) NoMemory {PURE};
    VectorReduceSMax "vector.reduce.smax" [Element(0)] (AnyVector) NoMemory {PURE};
    VectorReduceSMin "vector.reduce.smin" [Element(0)] (AnyVector) NoMemory {PURE};
    VectorReduceUMax "vector.reduce.umax" [Element(0)] (AnyVector) NoMemory {PURE};
    VectorReduceUMin "vector.reduce.umin" [Element(0)] (AnyVector) NoMemory {PURE};
    VectorReduceXor "vector.reduce.xor" [Element(0)] (AnyVector) NoMemory {PURE};
    VectorReverse "vector.reverse" [AnyVector] (Same(0)) NoMemory {PURE};
    VectorSpliceLeft "vector.splice.left" [AnyVector] (Same(0), Same(0), I32: IMM) NoMemory {PURE};
    VectorSpliceRight "vector.splice.right" [AnyVector] (Same(0), Same(0), I32: IMM) NoMemory {PURE};
    VpAbs "vp.abs" [AnyVector] (Same(0), I1, Mask(0), I32) NoMemory {PURE};
    VpAdd "vp.add" [AnyVector] (Same(0), Same(0), Mask(0), I32) NoMemory {PURE};
    VpAnd "vp.and" [AnyVector] (Same(0), Same(0), Mask(0), I32) NoMemory {PURE};
    VpAShr "vp.ashr" [AnyVector] (Same(0), Same(0), Mask(0), I32) NoMemory {PURE};
    VpBitReverse "vp.bitreverse" [AnyVector] (Same(0), Mask(0), I32) NoMemory {PURE};
    VpBSwap "vp.bswap" [AnyVector] (Same(0), Mask(0), I32) NoMemory {PURE};
    VpCeil "vp.ceil" [AnyVector] (Same(0), Mask(0), I32) NoMemory {PURE};
    VpCopySign "vp.copysign" [AnyVector] (Same(0), Same(0), Mask(0), I32) NoMemory {PURE};
    VpCtlz "vp.ctlz" [AnyVector] (Same(0), I1: IMM, Mask(0), I32) NoMemory {PURE};
    VpCtpop "vp.ctpop" [AnyVector] (Same(0), Mask(0), I32) NoMemory {PURE};
    VpCttz "vp.cttz" [AnyVector] (Same(0), I1: IMM, Mask(0), I32) NoMemory {PURE};
    VpCttzElts "vp.cttz.elts" [AnyInt] (AnyVector, I1: IMM, Mask(1), I32) NoMemory {PURE};
    VpFAbs "vp.fabs" [AnyVector] (Same(0), Mask(0), I32) NoMemory {PURE};
    VpFAdd "vp.fadd" [AnyVector] (Same(0), Same(0), Mask(0), I32) NoMemory {PURE};
    VpFCmp "vp.fcmp" [Mask(0)] (AnyVector, Same(0), Metadata, Mask(0), I32) NoMemory {PURE};
    VpFDiv "vp.fdiv" [AnyVector] (Same(0), Same(0), Mask(0), I32) NoMemory {PURE};
    VpFloor "vp.floor" [AnyVector] (Same(0), Mask(0), I32) NoMemory {PURE};
    VpFma "vp.fma" [AnyVector] (Same(0), Same(0), Same(0), Mask(0), I32) NoMemory {PURE};
    VpFMul "vp.fmul" [AnyVector] (Same(0), Same(0), Mask(0), I32) NoMemory {PURE};
    VpFMulAdd "vp.fmuladd" [AnyVector] (Same(0), Same(0), Same(0), Mask(0), I32) NoMemory {PURE};
    VpFNeg "vp.fneg" [AnyVector] (Same(0), Mask(0), I32) NoMemory {PURE};
    VpFpExt "vp.fpext" [AnyVector] (AnyVector, Mask(0), I32) NoMemory {PURE};
    VpFpToSi "vp.fptosi" [AnyVector] (AnyVector, Mask(0), I32) NoMemory {PURE};
    VpFpToUi "vp.fptoui" [AnyVector] (AnyVector, Mask(0), I32) NoMemory {PURE};
    VpFpTrunc "vp.fptrunc" [AnyVector] (AnyVector, Mask(0), I32) NoMemory {PURE};
    VpFRem "vp.frem" [AnyVector] (Same(0), Same(0), Mask(0), I32) NoMemory {PURE};
    VpFShl "vp.fshl" [AnyVector] (Same(0), Same(0), Same(0), Mask(0), I32) NoMemory {PURE};
    VpFShr "vp.fshr" [AnyVector] (Same(0), Same(0), Same(0), Mask(0), I32) NoMemory {PURE};
    VpFSub "vp.fsub" [AnyVector] (Same(0), Same(0), Mask(0), I32) NoMemory {PURE};
    VpGather "vp.gather" [AnyVector] (AnyPtrsLike(0), Mask(0), I32) Reads(Anywhere) {QUIET};
    VpICmp "vp.icmp" [Mask(0)] (AnyVector, Same(0), Metadata, Mask(0), I32) NoMemory {PURE};
    VpIntToPtr "vp.inttoptr" [AnyVector] (AnyVector, Mask(0), I32) NoMemory {PURE};
    VpIsFpClass "vp.is.fpclass" [Mask(0)] (AnyVector, I32: IMM, Mask(0), I32) NoMemory {PURE};
    VpLlrint "vp.llrint" [AnyVector] (AnyVector, Mask(0), I32) NoMemory {PURE};
    VpLoad "vp.load" [AnyVector] (AnyPtr: NO_CAPTURE, Mask(0), I32) Reads(Arguments) {QUIET};
    VpLoadFf "vp.load.ff" [AnyVector, I32] (AnyPtr: NO_CAPTURE, Mask(0), I32) Reads(Arguments) {QUIET};
    VpLrint "vp.lrint" [AnyVector] (AnyVector, Mask(0), I32) NoMemory {PURE};
    VpLShr "vp.lshr" [AnyVector] (Same(0), Same(0), Mask(0), I32) NoMemory {PURE};
    VpMaximum "vp.maximum" [AnyVector] (Same(0), Same(0), Mask(0), I32) NoMemory {PURE};
    VpMaxNum "vp.maxnum" [AnyVector] (Same(0), Same(0), Mask(0), I32) NoMemory {PURE};
    VpMerge "vp.merge" [AnyVector] (Mask(0), Same(0), Same(0), I32) NoMemory {PURE};
    VpMinimum "vp.minimum" [AnyVector] (Same(0), Same(0), Mask(0), I32) NoMemory {PURE};
    VpMinNum "vp.minnum" [AnyVector] (Same(0), Same(0), Mask(0), I32) NoMemory {PURE};
    VpMul "vp.mul" [AnyVector] (Same(0), Same(0), Mask(0), I32) NoMemory {PURE};
    VpNearbyInt "vp.nearbyint" [AnyVector] (Same(0), Mask(0), I32) NoMemory {PURE};
    VpOr "vp.or" [AnyVector] (Same(0), Same(0), Mask(0), I32) NoMemory {PURE};
    VpPtrToInt "vp.ptrtoint" [AnyVector] (AnyVector, Mask(0), I32) NoMemory {PURE};
    VpReduceAdd "vp.reduce.add" [Element(0)] (Element(0), AnyVector, Mask(0), I32) NoMemory {PURE};
    VpReduceAnd "vp.reduce.and" [Element(0)] (Element(0), AnyVector, Mask(0), I32) NoMemory {PURE};
    VpReduceFAdd "vp.reduce.fadd" [Element(0)] (Element(0), AnyVector, Mask(0), I32) NoMemory {PURE};
    VpReduceFMax "vp.reduce.fmax" [Element(0)] (Element(0), AnyVector, Mask(0), I32) NoMemory {PURE};
    VpReduceFMaximum "vp.reduce.fmaximum" [Element(0)] (Element(0), AnyVector, Mask(0), I32) NoMemory {PURE};
    VpReduceFMin "vp.reduce.fmin" [Element(0)] (Element(0), AnyVector, Mask(0), I32) NoMemory {PURE};
    VpReduceFMinimum "vp.reduce.fminimum" [Element(0)] (Element(0), AnyVector, Mask(0), I32) NoMemory {PURE};
    VpReduceFMul "vp.reduce.fmul" [Element(0)] (Element(0), AnyVector, Mask(0), I32) NoMemory {PURE};
    VpReduceMul "vp.reduce.mul" [Element(0)] (Element(0), AnyVector, Mask(0), I32) NoMemory {PURE};
    VpReduceOr "vp.reduce.or" [Element(0)] (Element(0), AnyVector, Mask(0), I32) NoMemory {PURE};
    VpReduceSMax "vp.reduce.smax" [Element(0)] (Element(0), AnyVector, Mask(0), I32) NoMemory {PURE};
    VpReduceSMin "vp.reduce.smin" [Element(0)] (Element(0), AnyVector, Mask(0), I32) NoMemory {PURE};
    VpReduceUMax "vp.reduce.umax" [Element(0)] (Element(0), AnyVector, Mask(0), I32) NoMemory {PURE};
    VpReduceUMin "vp.reduce.umin" [Element(0)] (Element(0), AnyVector, Mask(0), I32) NoMemory {PURE};
    VpReduceXor "vp.reduce.xor" [Element(0)] (Element(0), AnyVector, Mask(0), I32) NoMemory {PURE};
    VpRint "vp.rint" [AnyVector] (Same(0), Mask(0), I32) NoMemory {PURE};
    VpRound "vp.round" [AnyVector] (Same(0), Mask(0), I32) NoMemory {PURE};
    VpRoundEven "vp.roundeven" [AnyVector] (Same(0), Mask(0), I32) NoMemory {PURE};
    VpRoundtozero "vp.roundtozero" [AnyVector] (Same(0), Mask(0), I32) NoMemory {PURE};
    VpSAddSat "vp.sadd.sat" [AnyVector] (Same(0), Same(0), Mask(0), I32) NoMemory {PURE};
    VpScatter "vp.scatter" [] (AnyVector, AnyPtrsLike(0), Mask(0), I32) Uses(Anywhere) {QUIET};
    VpSDiv "vp.sdiv" [AnyVector] (Same(0), Same(0), Mask(0), I32) NoMemory {QUIET};
    VpSelect "vp.select" [AnyVector] (Mask(0), Same(0), Same(0), I32) NoMemory {PURE};
    VpSExt "vp.sext" [AnyVector] (AnyVector, Mask(0), I32) NoMemory {PURE};
    VpShl "vp.shl" [AnyVector] (Same(0), Same(0), Mask(0), I32) NoMemory {PURE};
    VpSiToFp "vp.sitofp" [AnyVector] (AnyVector, Mask(0), I32) NoMemory {PURE};
    VpSMax "vp.smax" [AnyVector] (Same(0), Same(0), Mask(0), I32) NoMemory {PURE};
    VpSMin "vp.smin" [AnyVector] (Same(0), Same(0), Mask(0), I32) NoMemory {PURE};
    VpSqrt "vp.sqrt" [AnyVector] (Same(0), Mask(0), I32) NoMemory {PURE};
    VpSRem "vp.srem" [AnyVector] (Same(0), Same(0), Mask(0), I32) NoMemory {QUIET};
    VpSSubSat "vp.ssub.sat" [AnyVector] (Same(0), Same(0), Mask(0), I32) NoMemory {PURE};
    VpStore "vp.store" [] (AnyVector, AnyPtr: NO_CAPTURE, Mask(0), I32) Writes(Arguments) {QUIET};
    VpSub "vp.sub" [AnyVector] (Same(0), Same(0), Mask(0), I32) NoMemory {PURE};
    VpTrunc "vp.trunc" [AnyVector] (AnyVector, Mask(0), I32) NoMemory {PURE};
    VpUAddSat "vp.uadd.sat" [AnyVector] (Same(0), Same(0), Mask(0), I32) NoMemory {PURE};
    VpUDiv "vp.udiv" [AnyVector] (Same(0), Same(0), Mask(0), I32) NoMemory {QUIET};
    VpUiToFp "vp.uitofp" [AnyVector] (AnyVector, Mask(0), I32) NoMemory {PURE};
    VpUMax "vp.umax" [AnyVector] (Same(0), Same(0), Mask(0), I32) NoMemory {PURE};
    VpUMin "vp.umin" [AnyVector] (Same(0), Same(0), Mask(0), I32) NoMemory {PURE};
    VpURem "vp.urem" [AnyVector] (Same(0), Same(0), Mask(0), I32) NoMemory {QUIET};
    VpUSubSat "vp.usub.sat" [AnyVector] (Same(0), Same(0), Mask(0), I32) NoMemory {PURE};
    VpXor "vp.xor" [AnyVector] (Same(0), Same(0), Mask(0), I32) NoMemory {PURE};
    VpZExt "vp.zext" [AnyVector] (AnyVector, Mask(0), I32) NoMemory {PURE};
    VScale "vscale" [AnyInt] () NoMemory {PURE};
    WriteRegister "write_register" [] (Metadata, AnyInt) Uses(Anywhere) {NO_CALLBACK NO_UNWIND};
    XrayCustomevent "xray.customevent" [] (Ptr: SOURCE, I64) Writes(Anywhere) {NO_UNWIND};
    XrayTypedevent "xray.typedevent" [] (I64, Ptr: SOURCE, I64) Writes(Anywhere) {NO_UNWIND};
}
