//! How the IR's opcodes, flags and other settings are numbered in bitcode, in both directions.

use planish_ir::{Align, Flags, Linkage, Opcode, Predicate, RecordKind, TailKind, Type};

use crate::codes::{call, function, types};

/// The types that a record without operands defines.
pub const PRIMITIVE_TYPES: [(u32, Type); 12] = [
    (types::VOID, Type::VOID),
    (types::HALF, Type::HALF),
    (types::BFLOAT, Type::BFLOAT),
    (types::FLOAT, Type::FLOAT),
    (types::DOUBLE, Type::DOUBLE),
    (types::X86_FP80, Type::X86_FP80),
    (types::FP128, Type::FP128),
    (types::PPC_FP128, Type::PPC_FP128),
    (types::LABEL, Type::LABEL),
    (types::METADATA, Type::METADATA),
    (types::TOKEN, Type::TOKEN),
    (types::X86_AMX, Type::X86_AMX),
];

/// The records that stand for debug records, the short form of `#dbg_value` aside.
pub const DEBUG_RECORDS: [(u32, RecordKind); 5] = [
    (function::DEBUG_VALUE, RecordKind::Value),
    (function::DEBUG_DECLARE, RecordKind::Declare),
    (function::DEBUG_ASSIGN, RecordKind::Assign),
    (function::DEBUG_DECLARE_VALUE, RecordKind::DeclareValue),
    (function::DEBUG_LABEL, RecordKind::Label),
];

/// The bit of a call record for each tail marker. Where several are set, the last counts.
pub const TAIL_KINDS: [(u64, TailKind); 4] = [
    (0, TailKind::None),
    (call::TAIL, TailKind::Tail),
    (call::TAIL | call::MUST_TAIL, TailKind::MustTail),
    (call::NO_TAIL, TailKind::NoTail),
];

/// The current number of each linkage comes first, then those that old releases used.
pub const LINKAGES: [(u64, Linkage); 20] = {
    use Linkage::*;
    [
        (0, External),
        (2, Appending),
        (3, Internal),
        (7, ExternWeak),
        (8, Common),
        (9, Private),
        (12, AvailableExternally),
        (16, WeakAny),
        (17, WeakOdr),
        (18, LinkOnceAny),
        (19, LinkOnceOdr),
        (1, WeakAny),
        (4, LinkOnceAny),
        (5, External),
        (6, External),
        (10, WeakOdr),
        (11, LinkOnceOdr),
        (13, Private),
        (14, Private),
        (15, External),
    ]
};

/// What `code` stands for in one of the tables above.
pub fn decode<C: Copy + PartialEq, T: Copy>(table: &[(C, T)], code: C) -> Option<T> {
    table.iter().find(|entry| entry.0 == code).map(|entry| entry.1)
}

/// The code of an item that is in one of the tables above.
pub fn encode<C: Copy, T: Copy + PartialEq>(table: &[(C, T)], item: T) -> C {
    table.iter().find(|entry| entry.1 == item).expect("the table lists every item of its kind").0
}

/// The binary operators by number: on integers, and on floats where there is one.
const BINARY: [(Opcode, Option<Opcode>); 13] = {
    use Opcode::*;
    [
        (Add, Some(FAdd)),
        (Sub, Some(FSub)),
        (Mul, Some(FMul)),
        (UDiv, None),
        (SDiv, Some(FDiv)),
        (URem, None),
        (SRem, Some(FRem)),
        (Shl, None),
        (LShr, None),
        (AShr, None),
        (And, None),
        (Or, None),
        (Xor, None),
    ]
};

/// The casts by number.
pub const CASTS: [Opcode; 14] = {
    use Opcode::*;
    [
        Trunc,
        ZExt,
        SExt,
        FpToUi,
        FpToSi,
        UiToFp,
        SiToFp,
        FpTrunc,
        FpExt,
        PtrToInt,
        IntToPtr,
        BitCast,
        AddrSpaceCast,
        PtrToAddr,
    ]
};

const OPCODE_NUMBERS: [u8; Opcode::ALL.len()] = {
    let mut numbers = [0; Opcode::ALL.len()];
    let mut number = 0;
    while number < CASTS.len() {
        numbers[CASTS[number] as usize] = number as u8;
        if number < BINARY.len() {
            numbers[BINARY[number].0 as usize] = number as u8;
            if let Some(float) = BINARY[number].1 {
                numbers[float as usize] = number as u8;
            }
        }
        number += 1;
    }
    numbers
};

/// The number of a cast or of a unary or binary operator.
pub fn opcode_number(opcode: Opcode) -> u64 {
    OPCODE_NUMBERS[opcode as usize].into()
}

pub fn binary_opcode(number: u64, on_floats: bool) -> Option<Opcode> {
    let &(integer, float) = BINARY.get(usize::try_from(number).ok()?)?;
    if on_floats { float } else { Some(integer) }
}

const FIRST_INTEGER_PREDICATE: u64 = 32;

pub fn predicate(number: u64) -> Option<Predicate> {
    let (list, index) = match number.checked_sub(FIRST_INTEGER_PREDICATE) {
        Some(index) => (Predicate::INT, index),
        None => (Predicate::FLOAT, number),
    };
    list.get(usize::try_from(index).ok()?).copied()
}

pub fn predicate_number(predicate: Predicate) -> u64 {
    match predicate.is_float() {
        true => predicate as u64,
        false => predicate as u64 - Predicate::FLOAT.len() as u64 + FIRST_INTEGER_PREDICATE,
    }
}

/// What each bit of an opcode's flags field means, from the lowest.
#[inline]
fn flag_bits(opcode: Opcode) -> &'static [Flags] {
    use Opcode::*;
    match opcode {
        Add | Sub | Mul | Shl | Trunc => &[Flags::NUW, Flags::NSW],
        UDiv | SDiv | LShr | AShr => &[Flags::EXACT],
        Or => &[Flags::DISJOINT],
        ZExt | UiToFp => &[Flags::NNEG],
        ICmp => &[Flags::SAME_SIGN],
        GetElementPtr => &[Flags::INBOUNDS, Flags::NUSW, Flags::NUW],
        _ if opcode.allowed_flags() == Flags::FAST => &FAST_MATH_BITS,
        _ => &[],
    }
}

/// The lowest bit is how LLVM 5 and earlier said `fast`. It is read, and never written.
const FAST_MATH_BITS: [Flags; 8] =
    [Flags::FAST, Flags::NNAN, Flags::NINF, Flags::NSZ, Flags::ARCP, Flags::CONTRACT, Flags::AFN, Flags::REASSOC];

/// The flags that a field stands for. Unknown ones are dropped, which is always correct.
#[inline]
pub fn flags(opcode: Opcode, field: u64) -> Flags {
    if field == 0 {
        return Flags::empty();
    }
    let set = flag_bits(opcode).iter().enumerate().filter(|(bit, _)| field >> bit & 1 != 0);
    set.fold(Flags::empty(), |all, (_, &flag)| all | flag)
}

#[inline]
pub fn flags_field(opcode: Opcode, flags: Flags) -> u64 {
    if flags.is_empty() {
        return 0;
    }
    let set = flag_bits(opcode).iter().enumerate().filter(|&(_, &flag)| flags.contains(flag) && flag != Flags::FAST);
    set.map(|(bit, _)| 1 << bit).sum()
}

/// An alignment is stored as its logarithm plus one, and none as zero.
pub fn align_field(align: impl Into<Option<Align>>) -> u64 {
    align.into().map_or(0, |align| u64::from(align.log2()) + 1)
}
