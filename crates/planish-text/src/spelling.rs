//! Keywords that the reader and the writer share, beyond those that the IR's own enums spell.

use planish_ir::{AllocFlags, CallingConv, CaptureParts, Flags, MemoryClass, ModRef, SanitizerFlags, Type};

/// Declares a list of keywords and their values, in printing order, and a function that looks a keyword up.
macro_rules! keywords {
    ($($(#[$doc:meta])* $list:ident, $lookup:ident: $ty:ty { $($word:literal => $value:expr,)* })*) => {$(
        $(#[$doc])*
        pub(crate) const $list: &[(&[u8], $ty)] = &[$(($word, $value),)*];

        #[inline]
        pub(crate) fn $lookup(word: &[u8]) -> Option<$ty> {
            match word { $($word => Some($value),)* _ => None }
        }
    )*};
}

keywords! {
    /// The types that are one keyword, integers and pointers aside.
    PLAIN_TYPES, plain_type: Type {
        b"void" => Type::VOID, b"double" => Type::DOUBLE, b"float" => Type::FLOAT, b"label" => Type::LABEL,
        b"metadata" => Type::METADATA, b"half" => Type::HALF, b"bfloat" => Type::BFLOAT, b"token" => Type::TOKEN,
        b"x86_fp80" => Type::X86_FP80, b"fp128" => Type::FP128, b"ppc_fp128" => Type::PPC_FP128,
        b"x86_amx" => Type::X86_AMX,
    }
    /// In this and the other lists of bits, a keyword for several bits comes before those for its parts.
    FLAGS, flag: Flags {
        b"inbounds" => Flags::INBOUNDS, b"nusw" => Flags::NUSW, b"nuw" => Flags::NUW, b"nsw" => Flags::NSW,
        b"exact" => Flags::EXACT, b"disjoint" => Flags::DISJOINT, b"nneg" => Flags::NNEG,
        b"samesign" => Flags::SAME_SIGN, b"fast" => Flags::FAST, b"reassoc" => Flags::REASSOC, b"nnan" => Flags::NNAN,
        b"ninf" => Flags::NINF, b"nsz" => Flags::NSZ, b"arcp" => Flags::ARCP, b"contract" => Flags::CONTRACT,
        b"afn" => Flags::AFN,
    }
    FLOAT_CLASSES, float_class: u64 {
        b"all" => 0x3ff, b"nan" => 0x3, b"snan" => 0x1, b"qnan" => 0x2, b"inf" => 0x204, b"ninf" => 0x4,
        b"pinf" => 0x200, b"zero" => 0x60, b"nzero" => 0x20, b"pzero" => 0x40, b"sub" => 0x90, b"nsub" => 0x10,
        b"psub" => 0x80, b"norm" => 0x108, b"nnorm" => 0x8, b"pnorm" => 0x100,
    }
    ALLOC_KINDS, alloc_kind: AllocFlags {
        b"alloc" => AllocFlags::ALLOC, b"realloc" => AllocFlags::REALLOC, b"free" => AllocFlags::FREE, b"uninitialized" => AllocFlags::UNINITIALIZED, b"zeroed" => AllocFlags::ZEROED, b"aligned" => AllocFlags::ALIGNED,
    }
    CAPTURE_PARTS, capture_part: CaptureParts {
        b"address" => CaptureParts::ADDRESS, b"address_is_null" => CaptureParts::ADDRESS_IS_NULL,
        b"provenance" => CaptureParts::PROVENANCE, b"read_provenance" => CaptureParts::READ_PROVENANCE,
    }
    MEMORY_CLASSES, memory_class: MemoryClass {
        b"argmem" => MemoryClass::Argument, b"inaccessiblemem" => MemoryClass::Inaccessible,
        b"errnomem" => MemoryClass::Errno, b"target_mem0" => MemoryClass::Target0,
        b"target_mem1" => MemoryClass::Target1,
    }
    ACCESSES, access: ModRef {
        b"none" => ModRef::empty(), b"read" => ModRef::READ, b"write" => ModRef::WRITE, b"readwrite" => ModRef::all(),
    }
    SANITIZER_FLAGS, sanitizer_flag: SanitizerFlags {
        b"no_sanitize_address" => SanitizerFlags::NO_ADDRESS, b"no_sanitize_hwaddress" => SanitizerFlags::NO_HWADDRESS,
        b"sanitize_memtag" => SanitizerFlags::MEMTAG, b"sanitize_address_dyninit" => SanitizerFlags::DYNAMIC_INIT,
    }
    CALLING_CONVENTIONS, calling_convention: u32 {
        b"ccc" => 0, b"fastcc" => 8, b"coldcc" => 9, b"ghccc" => 10, b"anyregcc" => 13, b"preserve_mostcc" => 14,
        b"preserve_allcc" => 15, b"swiftcc" => 16, b"cxx_fast_tlscc" => 17, b"tailcc" => 18, b"cfguard_checkcc" => 19,
        b"swifttailcc" => 20, b"preserve_nonecc" => 21, b"x86_stdcallcc" => 64, b"x86_fastcallcc" => 65,
        b"arm_apcscc" => 66, b"arm_aapcscc" => 67, b"arm_aapcs_vfpcc" => 68, b"msp430_intrcc" => 69,
        b"x86_thiscallcc" => 70, b"ptx_kernel" => 71, b"ptx_device" => 72, b"spir_func" => 75, b"spir_kernel" => 76,
        b"intel_ocl_bicc" => 77, b"x86_64_sysvcc" => 78, b"win64cc" => 79, b"x86_vectorcallcc" => 80, b"hhvmcc" => 81,
        b"hhvm_ccc" => 82, b"x86_intrcc" => 83, b"avr_intrcc" => 84, b"avr_signalcc" => 85, b"amdgpu_vs" => 87,
        b"amdgpu_gs" => 88, b"amdgpu_ps" => 89, b"amdgpu_cs" => 90, b"amdgpu_kernel" => 91, b"x86_regcallcc" => 92,
        b"amdgpu_hs" => 93, b"amdgpu_ls" => 95, b"amdgpu_es" => 96, b"aarch64_vector_pcs" => 97,
        b"aarch64_sve_vector_pcs" => 98, b"amdgpu_gfx" => 100, b"aarch64_sme_preservemost_from_x0" => 102,
        b"aarch64_sme_preservemost_from_x2" => 103, b"amdgpu_cs_chain" => 104, b"amdgpu_cs_chain_preserve" => 105,
        b"m68k_rtdcc" => 106, b"graalcc" => 107, b"riscv_vector_cc" => 110,
        b"aarch64_sme_preservemost_from_x1" => 111, b"amdgpu_gfx_whole_wave" => 124,
        b"cheriot_compartmentcallcc" => 125, b"cheriot_compartmentcalleecc" => 126, b"cheriot_librarycallcc" => 127,
    }
}

/// Later conventions have no keyword in some of the dialects that can be written.
pub(crate) const LAST_CONVENTION_OF_ALL_DIALECTS: CallingConv = CallingConv(111);
/// `riscv_vls_cc(32)`. Each doubling of the vector length is the next convention.
pub(crate) const FIRST_RISCV_VLS: CallingConv = CallingConv(112);
/// The base-two logarithms of the vector lengths that `riscv_vls_cc` takes.
pub(crate) const RISCV_VLS_LENGTHS: std::ops::RangeInclusive<u32> = 5..=16;

/// The payloads of `uwtable(sync)` and of plain `uwtable`.
pub(crate) const UNWIND_TABLE_SYNC: u64 = 1;
pub(crate) const UNWIND_TABLE_ASYNC: u64 = 2;

/// The keyword for `value` in a list.
pub(crate) fn keyword_for<T: PartialEq>(list: &[(&'static [u8], T)], value: T) -> Option<&'static [u8]> {
    list.iter().find(|entry| entry.1 == value).map(|entry| entry.0)
}

/// The keywords of a list that together make up `bits`.
pub(crate) fn keywords_in<T>(list: &[(&'static [u8], T)], mut bits: T) -> impl Iterator<Item = &'static [u8]>
where
    T: Copy + PartialEq + std::ops::BitAnd<Output = T> + std::ops::BitXor<Output = T>,
{
    let take = move |&&(_, part): &&(&[u8], T)| {
        let is_inside = bits & part == part;
        if is_inside {
            bits = bits ^ part;
        }
        is_inside
    };
    list.iter().filter(take).map(|entry| entry.0)
}
