//! Opcodes, comparison predicates and flags.

use crate::Int;
use crate::keyword::keyword_enum;

keyword_enum! {
    /// What an instruction does. Each variant lists its operands and, after a semicolon, its successors.
    Opcode {
        /// The result, if any.
        Ret "ret",
        /// Nothing; the target. Or the condition; the targets if true and if false.
        Br "br",
        /// The condition, then the case values; the default, then the cases. Operand `i` selects successor `i`.
        Switch "switch",
        /// The address; the possible targets.
        IndirectBr "indirectbr",
        /// As `call`; the normal and the unwind target.
        Invoke "invoke",
        /// As `call`; the fall-through, then the indirect targets.
        CallBr "callbr",
        /// The exception.
        Resume "resume",
        /// The parent pad; the unwind target if [`has_unwind_target`](crate::Operation::has_unwind_target), then the
        /// handlers.
        CatchSwitch "catchswitch",
        /// The pad; the target.
        CatchRet "catchret",
        /// The pad; the unwind target, if any.
        CleanupRet "cleanupret",
        Unreachable "unreachable",

        Add "add", Sub "sub", Mul "mul", UDiv "udiv", SDiv "sdiv", URem "urem", SRem "srem",
        Shl "shl", LShr "lshr", AShr "ashr", And "and", Or "or", Xor "xor",
        FAdd "fadd", FSub "fsub", FMul "fmul", FDiv "fdiv", FRem "frem",

        Trunc "trunc", ZExt "zext", SExt "sext", FpTrunc "fptrunc", FpExt "fpext",
        FpToUi "fptoui", FpToSi "fptosi", UiToFp "uitofp", SiToFp "sitofp",
        PtrToInt "ptrtoint", PtrToAddr "ptrtoaddr", IntToPtr "inttoptr",
        BitCast "bitcast", AddrSpaceCast "addrspacecast",

        FNeg "fneg", ICmp "icmp", FCmp "fcmp", Freeze "freeze",
        /// The condition, and the values if true and if false.
        Select "select",
        /// The pointer, then the indices.
        GetElementPtr "getelementptr",
        /// The vector and the index.
        ExtractElement "extractelement",
        /// The vector, the element and the index.
        InsertElement "insertelement",
        /// Two vectors and the constant mask.
        ShuffleVector "shufflevector",
        /// The aggregate, then the indices as `i32` constants.
        ExtractValue "extractvalue",
        /// The aggregate, the element, then the indices as `i32` constants.
        InsertValue "insertvalue",

        /// The element count.
        Alloca "alloca",
        /// The pointer.
        Load "load",
        /// The value and the pointer.
        Store "store",
        Fence "fence",
        /// The pointer, the expected value and the new one.
        CmpXchg "cmpxchg",
        /// The pointer and the value.
        AtomicRmw "atomicrmw",
        /// The callee, the arguments, then the operands of the bundles.
        Call "call",
        /// The argument list.
        VaArg "va_arg",
        /// One value for each predecessor of the block, in their order.
        Phi "phi",
        /// The clauses: one of array type is a `filter`, any other a `catch`.
        LandingPad "landingpad",
        /// The `catchswitch`, then the arguments.
        CatchPad "catchpad",
        /// The parent pad, then the arguments.
        CleanupPad "cleanuppad",
        /// A parameter of the function. It belongs to the entry block but is not in its list.
        Argument "(argument)",
    }
}

impl Opcode {
    /// Whether it ends a block.
    #[inline]
    pub fn is_terminator(self) -> bool {
        self <= Opcode::Unreachable
    }

    /// Whether it is an arithmetic or bitwise operation on two values.
    #[inline]
    pub fn is_binary(self) -> bool {
        (Opcode::Add..=Opcode::FRem).contains(&self)
    }

    /// Whether it converts one value to another type.
    #[inline]
    pub fn is_cast(self) -> bool {
        (Opcode::Trunc..=Opcode::AddrSpaceCast).contains(&self)
    }

    /// Whether its result depends on its operands alone. Integer division can still trap.
    #[inline]
    pub fn is_pure(self) -> bool {
        (Opcode::Add..=Opcode::InsertValue).contains(&self)
    }

    /// Whether a constant expression can have it. Older releases of LLVM allowed more.
    pub fn can_be_constant(self) -> bool {
        use Opcode::*;
        matches!(self, Add | Sub | Xor | Trunc | PtrToInt | PtrToAddr | IntToPtr | BitCast | AddrSpaceCast)
            || matches!(self, GetElementPtr | ExtractElement | InsertElement | ShuffleVector)
    }

    /// Whether it is `call`, `invoke` or `callbr`.
    #[inline]
    pub fn is_call(self) -> bool {
        matches!(self, Opcode::Call | Opcode::Invoke | Opcode::CallBr)
    }

    /// Whether it opens a block that exceptions arrive in.
    #[inline]
    pub fn is_pad(self) -> bool {
        matches!(self, Opcode::LandingPad | Opcode::CatchPad | Opcode::CleanupPad | Opcode::CatchSwitch)
    }

    /// Whether its two operands can be swapped.
    #[inline]
    pub fn is_commutative(self) -> bool {
        matches!(self, Opcode::Add | Opcode::Mul | Opcode::And | Opcode::Or | Opcode::Xor | Opcode::FAdd | Opcode::FMul)
    }

    /// The flags that it may carry. `select`, `phi` and `call` carry theirs only with a floating-point type.
    pub fn allowed_flags(self) -> Flags {
        use Opcode::*;
        match self {
            Add | Sub | Mul | Shl | Trunc => Flags::NUW | Flags::NSW,
            UDiv | SDiv | LShr | AShr => Flags::EXACT,
            Or => Flags::DISJOINT,
            ZExt | UiToFp => Flags::NNEG,
            ICmp => Flags::SAME_SIGN,
            GetElementPtr => Flags::INBOUNDS | Flags::NUSW | Flags::NUW,
            FAdd | FSub | FMul | FDiv | FRem | FNeg | FCmp | FpTrunc | FpExt | Select | Phi | Call => Flags::FAST,
            _ => Flags::empty(),
        }
    }
}

bitflags::bitflags! {
    /// Promises and permissions on an instruction. Dropping any of them is always correct.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct Flags: u16 {
        /// No unsigned wrap.
        const NUW = 1 << 0;
        /// No signed wrap.
        const NSW = 1 << 1;
        /// Nothing is rounded away.
        const EXACT = 1 << 2;
        /// No bit is set in both operands.
        const DISJOINT = 1 << 3;
        /// The operand is not negative.
        const NNEG = 1 << 4;
        /// The operands have one sign.
        const SAME_SIGN = 1 << 5;
        /// Adding the signed offset does not wrap the address.
        const NUSW = 1 << 6;
        /// `inbounds`, which includes `nusw`.
        const INBOUNDS = 1 << 7 | Self::NUSW.bits();
        /// It may be reassociated.
        const REASSOC = 1 << 8;
        /// No NaNs.
        const NNAN = 1 << 9;
        /// No infinities.
        const NINF = 1 << 10;
        /// The sign of zero does not matter.
        const NSZ = 1 << 11;
        /// A division may use the reciprocal.
        const ARCP = 1 << 12;
        /// It may be fused.
        const CONTRACT = 1 << 13;
        /// Functions may be approximated.
        const AFN = 1 << 14;
        /// Every fast-math flag.
        const FAST = 0x7f << 8;
        /// The flags whose broken promise makes the result poison.
        const POISONING = 0xff | Self::NNAN.bits() | Self::NINF.bits();
    }
}

keyword_enum! {
    /// A comparison. The sixteen of `fcmp` are bit sets of equal (1), greater (2), less (4) and unordered (8).
    Predicate {
        FFalse "false", FOeq "oeq", FOgt "ogt", FOge "oge", FOlt "olt", FOle "ole", FOne "one", FOrd "ord",
        FUno "uno", FUeq "ueq", FUgt "ugt", FUge "uge", FUlt "ult", FUle "ule", FUne "une", FTrue "true",
        Eq "eq", Ne "ne", Ugt "ugt", Uge "uge", Ult "ult", Ule "ule", Sgt "sgt", Sge "sge", Slt "slt", Sle "sle",
    }
}

impl Predicate {
    /// The predicates of `fcmp`, which bitcode numbers from 0.
    pub const FLOAT: &[Predicate] = Predicate::ALL.split_at(16).0;
    /// The predicates of `icmp`, which bitcode numbers from 32.
    pub const INT: &[Predicate] = Predicate::ALL.split_at(16).1;

    /// Whether it belongs to `fcmp`.
    #[inline]
    pub fn is_float(self) -> bool {
        self <= Predicate::FTrue
    }

    /// Whether it is the integer `eq` or `ne`.
    #[inline]
    pub fn is_equality(self) -> bool {
        matches!(self, Predicate::Eq | Predicate::Ne)
    }

    /// Whether it orders integers as signed.
    #[inline]
    pub fn is_signed(self) -> bool {
        self >= Predicate::Sgt
    }

    /// Whether it orders integers as unsigned.
    #[inline]
    pub fn is_unsigned(self) -> bool {
        (Predicate::Ugt..=Predicate::Ule).contains(&self)
    }

    /// The predicate that holds exactly when this one does not.
    #[inline]
    pub fn inverse(self) -> Predicate {
        use Predicate::*;
        match self as usize {
            float @ ..16 => Predicate::ALL[float ^ 15],
            int => [Ne, Eq, Ule, Ult, Uge, Ugt, Sle, Slt, Sge, Sgt][int - 16],
        }
    }

    /// The predicate that means the same with the operands swapped.
    #[inline]
    pub fn swapped(self) -> Predicate {
        use Predicate::*;
        match self as usize {
            float @ ..16 => Predicate::ALL[float & 9 | (float & 2) << 1 | (float & 4) >> 1],
            int => [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge][int - 16],
        }
    }

    /// The unsigned counterpart of a signed predicate and the reverse. Any other stays.
    pub fn flip_signedness(self) -> Predicate {
        Predicate::ALL[self as usize + 4 * usize::from(self.is_unsigned()) - 4 * usize::from(self.is_signed())]
    }

    /// Evaluates an integer predicate.
    #[inline]
    pub fn holds(self, left: Int, right: Int) -> bool {
        use Predicate::*;
        let order =
            if self.is_signed() { left.signed().cmp(&right.signed()) } else { left.unsigned().cmp(&right.unsigned()) };
        match self {
            Eq => order.is_eq(),
            Ne => order.is_ne(),
            Ugt | Sgt => order.is_gt(),
            Uge | Sge => order.is_ge(),
            Ult | Slt => order.is_lt(),
            Ule | Sle => order.is_le(),
            _ => panic!("{self:?} does not compare integers"),
        }
    }
}

keyword_enum! {
    /// How an access is ordered with those of other threads, numbered as in bitcode.
    #[derive(Default)]
    AtomicOrdering {
        #[default]
        NotAtomic "",
        Unordered "unordered", Monotonic "monotonic", Acquire "acquire", Release "release",
        AcqRel "acq_rel", SeqCst "seq_cst",
    }
}

keyword_enum! {
    /// The operation of an `atomicrmw`, numbered as in bitcode.
    RmwOp {
        Xchg "xchg", Add "add", Sub "sub", And "and", Nand "nand", Or "or", Xor "xor", Max "max", Min "min",
        UMax "umax", UMin "umin", FAdd "fadd", FSub "fsub", FMax "fmax", FMin "fmin",
        UIncWrap "uinc_wrap", UDecWrap "udec_wrap", USubCond "usub_cond", USubSat "usub_sat",
        FMaximum "fmaximum", FMinimum "fminimum",
    }
}

keyword_enum! {
    /// The marker before a `call`.
    TailKind { None "", Tail "tail", MustTail "musttail", NoTail "notail", }
}
