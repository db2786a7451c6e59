//! The one table of attribute kinds.

/// What an attribute of some kind carries.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Payload {
    /// Nothing.
    Flag,
    /// A type.
    Type,
    /// An integer.
    Int,
    /// Two integer constants.
    Range,
    /// Ranges of bytes.
    RangeList,
}

bitflags::bitflags! {
    /// Where an attribute of some kind may stand.
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct Places: u8 {
        /// On a function or call.
        const FUNCTION = 1;
        /// On a result.
        const RESULT = 2;
        /// On a parameter or argument.
        const PARAM = 4;
    }
}

macro_rules! kinds {
    ($($kind:ident $name:literal $code:literal $payload:ident ($($place:ident)|+);)*) => {
        /// The attributes that LLVM knows by name, in the order in which they are printed.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        pub enum AttrKind {
            $(#[doc = concat!("`", $name, "`")] $kind,)*
        }

        impl AttrKind {
            /// Every kind.
            pub const ALL: &[AttrKind] = &[$(AttrKind::$kind),*];

            /// The keyword in IR text.
            pub fn name(self) -> &'static str {
                match self { $(AttrKind::$kind => $name,)* }
            }

            /// The kind with this keyword.
            pub fn from_name(name: &[u8]) -> Option<AttrKind> {
                match str::from_utf8(name).ok()? { $($name => Some(AttrKind::$kind),)* _ => None }
            }

            /// The number in bitcode.
            pub fn code(self) -> u64 {
                match self { $(AttrKind::$kind => $code,)* }
            }

            /// The kind with this number in bitcode.
            pub fn from_code(code: u64) -> Option<AttrKind> {
                match code { $($code => Some(AttrKind::$kind),)* _ => None }
            }

            /// What the attribute carries.
            pub fn payload(self) -> Payload {
                match self { $(AttrKind::$kind => Payload::$payload,)* }
            }

            /// Where the attribute may stand.
            pub fn places(self) -> Places {
                match self { $(AttrKind::$kind => $(Places::$place)|+,)* }
            }
        }
    };
}

kinds! {
    AllocAlign "allocalign" 80 Flag (PARAM);
    AllocatedPointer "allocptr" 81 Flag (PARAM);
    AlwaysInline "alwaysinline" 2 Flag (FUNCTION);
    Builtin "builtin" 35 Flag (FUNCTION);
    Cold "cold" 36 Flag (FUNCTION);
    Convergent "convergent" 43 Flag (FUNCTION);
    CoroDestroyOnlyWhenComplete "coro_only_destroy_when_complete" 90 Flag (FUNCTION);
    CoroElideSafe "coro_elide_safe" 98 Flag (FUNCTION);
    DeadOnReturn "dead_on_return" 103 Flag (PARAM);
    DeadOnUnwind "dead_on_unwind" 91 Flag (PARAM);
    DisableSanitizerInstrumentation "disable_sanitizer_instrumentation" 78 Flag (FUNCTION);
    FnRetThunkExtern "fn_ret_thunk_extern" 84 Flag (FUNCTION);
    Hot "hot" 72 Flag (FUNCTION);
    HybridPatchable "hybrid_patchable" 95 Flag (FUNCTION);
    ImmArg "immarg" 60 Flag (PARAM);
    InReg "inreg" 5 Flag (RESULT | PARAM);
    InlineHint "inlinehint" 4 Flag (FUNCTION);
    JumpTable "jumptable" 40 Flag (FUNCTION);
    MinSize "minsize" 6 Flag (FUNCTION);
    MustProgress "mustprogress" 70 Flag (FUNCTION);
    Naked "naked" 7 Flag (FUNCTION);
    Nest "nest" 8 Flag (PARAM);
    NoAlias "noalias" 9 Flag (RESULT | PARAM);
    NoBuiltin "nobuiltin" 10 Flag (FUNCTION);
    NoCallback "nocallback" 71 Flag (FUNCTION);
    NoCfCheck "nocf_check" 56 Flag (FUNCTION);
    NoCreateUndefOrPoison "nocreateundeforpoison" 105 Flag (FUNCTION);
    NoDivergenceSource "nodivergencesource" 100 Flag (FUNCTION);
    NoDuplicate "noduplicate" 12 Flag (FUNCTION);
    NoExt "noext" 99 Flag (RESULT | PARAM);
    NoFree "nofree" 62 Flag (FUNCTION | PARAM);
    NoImplicitFloat "noimplicitfloat" 13 Flag (FUNCTION);
    NoInline "noinline" 14 Flag (FUNCTION);
    NoMerge "nomerge" 66 Flag (FUNCTION);
    NoProfile "noprofile" 73 Flag (FUNCTION);
    NoRecurse "norecurse" 48 Flag (FUNCTION);
    NoRedZone "noredzone" 16 Flag (FUNCTION);
    NoReturn "noreturn" 17 Flag (FUNCTION);
    NoSanitizeBounds "nosanitize_bounds" 79 Flag (FUNCTION);
    NoSanitizeCoverage "nosanitize_coverage" 76 Flag (FUNCTION);
    NoSync "nosync" 63 Flag (FUNCTION);
    NoUndef "noundef" 68 Flag (RESULT | PARAM);
    NoUnwind "nounwind" 18 Flag (FUNCTION);
    NonLazyBind "nonlazybind" 15 Flag (FUNCTION);
    NonNull "nonnull" 39 Flag (RESULT | PARAM);
    NullPointerIsValid "null_pointer_is_valid" 67 Flag (FUNCTION);
    OptForFuzzing "optforfuzzing" 57 Flag (FUNCTION);
    OptimizeForDebugging "optdebug" 88 Flag (FUNCTION);
    OptimizeForSize "optsize" 19 Flag (FUNCTION);
    OptimizeNone "optnone" 37 Flag (FUNCTION);
    PresplitCoroutine "presplitcoroutine" 83 Flag (FUNCTION);
    ReadNone "readnone" 20 Flag (PARAM);
    ReadOnly "readonly" 21 Flag (PARAM);
    Returned "returned" 22 Flag (PARAM);
    ReturnsTwice "returns_twice" 23 Flag (FUNCTION);
    SExt "signext" 24 Flag (RESULT | PARAM);
    SafeStack "safestack" 44 Flag (FUNCTION);
    SanitizeAddress "sanitize_address" 30 Flag (FUNCTION);
    SanitizeAllocToken "sanitize_alloc_token" 104 Flag (FUNCTION);
    SanitizeHWAddress "sanitize_hwaddress" 55 Flag (FUNCTION);
    SanitizeMemTag "sanitize_memtag" 64 Flag (FUNCTION);
    SanitizeMemory "sanitize_memory" 32 Flag (FUNCTION);
    SanitizeNumericalStability "sanitize_numerical_stability" 93 Flag (FUNCTION);
    SanitizeRealtime "sanitize_realtime" 96 Flag (FUNCTION);
    SanitizeRealtimeBlocking "sanitize_realtime_blocking" 97 Flag (FUNCTION);
    SanitizeThread "sanitize_thread" 31 Flag (FUNCTION);
    SanitizeType "sanitize_type" 101 Flag (FUNCTION);
    ShadowCallStack "shadowcallstack" 58 Flag (FUNCTION);
    SkipProfile "skipprofile" 85 Flag (FUNCTION);
    Speculatable "speculatable" 53 Flag (FUNCTION);
    SpeculativeLoadHardening "speculative_load_hardening" 59 Flag (FUNCTION);
    StackProtect "ssp" 26 Flag (FUNCTION);
    StackProtectReq "sspreq" 27 Flag (FUNCTION);
    StackProtectStrong "sspstrong" 28 Flag (FUNCTION);
    StrictFP "strictfp" 54 Flag (FUNCTION);
    SwiftAsync "swiftasync" 75 Flag (PARAM);
    SwiftError "swifterror" 47 Flag (PARAM);
    SwiftSelf "swiftself" 46 Flag (PARAM);
    WillReturn "willreturn" 61 Flag (FUNCTION);
    Writable "writable" 89 Flag (PARAM);
    WriteOnly "writeonly" 52 Flag (PARAM);
    ZExt "zeroext" 34 Flag (RESULT | PARAM);
    ByRef "byref" 69 Type (PARAM);
    ByVal "byval" 3 Type (PARAM);
    ElementType "elementtype" 77 Type (PARAM);
    InAlloca "inalloca" 38 Type (PARAM);
    Preallocated "preallocated" 65 Type (FUNCTION | PARAM);
    StructRet "sret" 29 Type (PARAM);
    Alignment "align" 1 Int (RESULT | PARAM);
    AllocKind "allockind" 82 Int (FUNCTION);
    AllocSize "allocsize" 51 Int (FUNCTION);
    Captures "captures" 102 Int (PARAM);
    Dereferenceable "dereferenceable" 41 Int (RESULT | PARAM);
    DereferenceableOrNull "dereferenceable_or_null" 42 Int (RESULT | PARAM);
    Memory "memory" 86 Int (FUNCTION);
    NoFPClass "nofpclass" 87 Int (RESULT | PARAM);
    StackAlignment "alignstack" 25 Int (FUNCTION | RESULT | PARAM);
    UWTable "uwtable" 33 Int (FUNCTION);
    VScaleRange "vscale_range" 74 Int (FUNCTION);
    Range "range" 92 Range (RESULT | PARAM);
    Initializes "initializes" 94 RangeList (PARAM);
}
