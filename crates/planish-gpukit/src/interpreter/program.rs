//! A PTX module once it has been read: names are resolved, and instructions are taken apart.

use super::memory::Image;

/// An enum whose variants are spelled in lower case in PTX.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident: $($variant:ident)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        #[allow(non_camel_case_types)]
        pub(super) enum $name { $($variant),* }

        impl $name {
            pub fn named(word: &str) -> Option<$name> {
                $(if word.eq_ignore_ascii_case(stringify!($variant)) { return Some($name::$variant); })*
                None
            }
        }
    };
}

words! {
    /// The first word of an instruction.
    Op: Mov Ld St Cvta Isspacep Cvt Add Addc Sub Subc Mul Mad Madc Mul24 Sad Div Rem Abs Neg Min Max And Or Xor Not Shl
    Shr Shf Popc Clz Bfind Brev Bfe Bfi Prmt Szext Setp Selp Fma Sqrt Rsqrt Rcp Sin Cos Lg2 Ex2 Tanh Copysign Testp Bra
    Brx Call Ret Exit Trap Bar Barrier Membar Fence Nanosleep Atom Red Shfl Vote Match Redux Alloca Stacksave Stackrestore
}

words! {
    /// A later word that is neither a type nor a state space.
    Modifier: Lo Hi Wide Cc Sat Ftz Approx Full NaN Rn Rz Rm Rp Rni Rzi Rmi Rpi Eq Ne Lt Le Gt Ge Ls Hs Equ Neu Ltu Leu
    Gtu Geu Num And Or Xor Add Min Max Inc Dec Exch Cas L R Clamp Wrap Shiftamt To Nc V2 V4 V8 Uni Idx Up Down Bfly Ballot
    All Any Sync Aligned Red Popc Warp Finite Infinite Number Notanumber Volatile Weak Relaxed Acquire Release Acq_Rel Sc
    Cta Cluster Gpu Gl Sys Noftz
}

words! {
    /// A state space.
    Space: Global Shared Const Local Param
}

words! {
    /// The type of an instruction or a variable.
    Type: Pred B8 B16 B32 B64 U8 U16 U32 U64 S8 S16 S32 S64 F16 Bf16 F32 F64 F16x2 Bf16x2 U16x2 S16x2
}

impl Type {
    pub fn bits(self) -> u32 {
        use Type::*;
        match self {
            Pred => 1,
            B8 | U8 | S8 => 8,
            B16 | U16 | S16 | F16 | Bf16 => 16,
            B32 | U32 | S32 | F32 | F16x2 | Bf16x2 | U16x2 | S16x2 => 32,
            B64 | U64 | S64 | F64 => 64,
        }
    }

    pub fn bytes(self) -> u64 {
        self.bits().div_ceil(8).into()
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Type::S8 | Type::S16 | Type::S32 | Type::S64)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Type::F16 | Type::Bf16 | Type::F32 | Type::F64)
    }

    /// The type of each half of a packed pair.
    pub fn half(self) -> Option<Type> {
        match self {
            Type::F16x2 => Some(Type::F16),
            Type::Bf16x2 => Some(Type::Bf16),
            Type::U16x2 => Some(Type::U16),
            Type::S16x2 => Some(Type::S16),
            _ => None,
        }
    }

    /// The number that the low bits of a register stand for.
    pub fn value(self, bits: u64) -> i128 {
        let unused = 64 - self.bits();
        if self.is_signed() { ((bits << unused) as i64 >> unused).into() } else { (bits << unused >> unused).into() }
    }
}

/// The low `count` bits set.
pub(super) fn mask(count: u32) -> u64 {
    !u64::MAX.unbounded_shl(count)
}

#[derive(Clone, Debug)]
pub(super) enum Operand {
    /// A register's place in the frame, and the bits that it has.
    Register(usize, u64),
    /// A number, or the address of a module's variable or function.
    Constant(u64),
    /// The address of a variable at this offset in the frame.
    InFrame(u64),
    Special(Special),
    Label(usize),
    Not(Box<Operand>),
    /// `[base+offset]`, and `name+offset`.
    Offset(Box<Operand>, u64),
    /// `{a, b}`, `(a, b)` and `a|b`.
    List(Vec<Operand>),
    /// `_`, and a call's prototype.
    Nothing,
}

impl Operand {
    /// The members of a list, or the operand alone.
    pub fn members(&self) -> &[Operand] {
        if let Operand::List(members) = self { members } else { std::slice::from_ref(self) }
    }
}

/// A special register, with its axis.
#[derive(Clone, Copy, Debug)]
pub(super) enum Special {
    Thread(usize),
    BlockSize(usize),
    Block(usize),
    GridSize(usize),
    Lane,
    LowerLanes,
}

#[derive(Clone, Debug)]
pub(super) struct Instruction {
    pub op: Op,
    pub guard: Option<Operand>,
    pub modifiers: u128,
    pub space: Option<Space>,
    /// The first and the last type that it names.
    pub ty: Type,
    pub source_type: Type,
    pub operands: Vec<Operand>,
    pub line: usize,
}

impl Instruction {
    pub fn has(&self, modifier: Modifier) -> bool {
        self.modifiers >> modifier as u32 & 1 != 0
    }

    /// The first of these modifiers that it has.
    pub fn one_of(&self, modifiers: &[Modifier]) -> Option<Modifier> {
        modifiers.iter().copied().find(|&modifier| self.has(modifier))
    }
}

/// Bytes in a frame, or among a kernel's parameters.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    pub offset: u64,
    pub size: u64,
}

#[derive(Clone, Default, Debug)]
pub(super) struct Function {
    pub name: String,
    pub parameters: Vec<Slot>,
    pub result: Option<Slot>,
    pub register_count: usize,
    pub frame_size: u64,
    /// Empty for a declaration.
    pub code: Vec<Instruction>,
    /// For each label, the positions that it names: one, or the targets of a `brx.idx`.
    pub labels: Vec<Vec<usize>>,
}

/// A module of PTX that can be run.
#[derive(Default)]
pub struct Program {
    pub(super) functions: Vec<Function>,
    /// The variables as they are before a launch.
    pub(super) image: Image,
}
