//! What the C standard and POSIX promise of their functions.

use planish_ir::{
    AllocFlags, Attr, AttrKind, AttrKinds, AttrList, Captures, FunctionType, GlobalId, MemoryClass, MemoryEffects,
    ModRef, Module, Position, SizeParameters, Type,
};

use crate::FunctionView;

/// How a library function behaves as a whole. None of them throws, unless it calls back.
#[derive(Clone, Copy, PartialEq)]
enum Nature {
    /// It computes from its arguments alone.
    Pure,
    /// It touches only the memory that its pointer arguments lead to.
    Arguments,
    /// It reads any memory, such as the locale's.
    Reads,
    /// It computes, and may set `errno`.
    Math,
    /// It ends, frees nothing, and may touch any memory.
    Ends,
    /// It frees nothing, and may block.
    InputOutput,
    /// It allocates, with these `allockind` bits and these parameters for the size and the count.
    Allocates(AllocFlags, Option<(u32, Option<u32>)>),
    /// It calls a function that it is given.
    CallsBack,
}

use Nature::*;

/// A function's nature and its signature. That is one letter for the result and, after a colon, one for each parameter:
///
/// - `v` void, `i` an integer, `f` a float, `.` further arguments
/// - `p` any pointer, `n` a new allocation, `a` the allocation that is freed
/// - `r`, `w`, `m`: a pointer that is read, written or both, and is not kept
/// - `R`, `W`, `M`: the same, but the result may point into it
fn describe(name: &str) -> Option<(Nature, &'static str)> {
    Some(match name {
        "abs" | "labs" | "llabs" | "isdigit" | "isascii" | "toascii" | "ffs" | "ffsl" | "ffsll" | "htonl" | "htons"
        | "ntohl" | "ntohs" => (Pure, "i:i"),
        "strlen" | "wcslen" => (Arguments, "i:r"),
        "strnlen" => (Arguments, "i:ri"),
        "strcmp" | "strspn" | "strcspn" => (Arguments, "i:rr"),
        "strncmp" | "memcmp" | "bcmp" => (Arguments, "i:rri"),
        "strchr" | "strrchr" => (Arguments, "p:Ri"),
        "memchr" | "memrchr" => (Arguments, "p:Rii"),
        "strstr" | "strpbrk" => (Arguments, "p:Rr"),
        "strcpy" | "stpcpy" => (Arguments, "p:Wr"),
        "strncpy" | "stpncpy" | "memcpy" | "memmove" | "mempcpy" => (Arguments, "p:Wri"),
        "strcat" => (Arguments, "p:Mr"),
        "strncat" => (Arguments, "p:Mri"),
        "memset" => (Arguments, "p:Wii"),
        "frexp" | "frexpf" | "frexpl" | "modf" | "modff" | "modfl" => (Arguments, "f:fw"),
        "strcoll" | "strcasecmp" => (Reads, "i:rr"),
        "strncasecmp" => (Reads, "i:rri"),
        "atoi" | "atol" | "atoll" => (Reads, "i:r"),
        "atof" => (Reads, "f:r"),
        "getenv" => (Reads, "p:r"),
        "strtol" | "strtoll" | "strtoul" | "strtoull" => (Ends, "i:pmi"),
        "strtod" | "strtof" | "strtold" => (Ends, "f:pm"),
        "strdup" => (Ends, "n:r"),
        "strndup" => (Ends, "n:ri"),
        "malloc" => (Allocates(AllocFlags::ALLOC | AllocFlags::UNINITIALIZED, Some((0, None))), "n:i"),
        "calloc" => (Allocates(AllocFlags::ALLOC | AllocFlags::ZEROED, Some((0, Some(1)))), "n:ii"),
        "realloc" => (Allocates(AllocFlags::REALLOC, Some((1, None))), "n:ai"),
        "free" => (Allocates(AllocFlags::FREE, None), "v:a"),
        "puts" | "perror" | "remove" | "unlink" => (InputOutput, "i:r"),
        "printf" => (InputOutput, "i:r."),
        "fprintf" | "fscanf" | "sscanf" => (InputOutput, "i:mr."),
        "sprintf" => (InputOutput, "i:wr."),
        "snprintf" => (InputOutput, "i:wir."),
        "vsnprintf" => (InputOutput, "i:wirp"),
        "vfprintf" => (InputOutput, "i:mrp"),
        "putchar" => (InputOutput, "i:i"),
        "fputc" | "putc" | "ungetc" => (InputOutput, "i:im"),
        "fputs" => (InputOutput, "i:rm"),
        "fgetc" | "getc" | "fflush" | "feof" | "ferror" | "ftell" | "fileno" => (InputOutput, "i:m"),
        "fseek" => (InputOutput, "i:mii"),
        "fread" => (InputOutput, "i:wiim"),
        "fwrite" => (InputOutput, "i:riim"),
        "fopen" | "fopen64" => (InputOutput, "n:rr"),
        "stat" | "stat64" | "lstat" | "lstat64" => (InputOutput, "i:rm"),
        "fstat" | "fstat64" => (InputOutput, "i:im"),
        "gettimeofday" => (InputOutput, "i:mm"),
        "qsort" => (CallsBack, "v:piim"),
        _ => (Math, math_signature(name).or_else(|| math_signature(name.strip_suffix(['f', 'l'])?))?),
    })
}

fn math_signature(name: &str) -> Option<&'static str> {
    match name {
        "acos" | "acosh" | "asin" | "asinh" | "atan" | "atanh" | "cbrt" | "cos" | "cosh" | "erf" | "exp" | "exp2"
        | "expm1" | "log" | "log10" | "log1p" | "log2" | "logb" | "sin" | "sinh" | "sqrt" | "tan" | "tanh" => {
            Some("f:f")
        }
        "atan2" | "fdim" | "fmod" | "hypot" | "nextafter" | "pow" | "remainder" => Some("f:ff"),
        "ldexp" | "scalbn" => Some("f:fi"),
        _ => None,
    }
}

/// `list` with what is promised of the library function `name`, if there is one with this type.
pub fn library_attributes(m: &Module, name: &str, ty: Type, list: AttrList) -> Option<AttrList> {
    let (nature, letters) = describe(name).filter(|_| !m.target().is_gpu() && !bans_builtin(m, list, name))?;
    matches_letters(m.signature(ty)?, letters).then(|| annotate(m, list, nature, letters))
}

fn bans_builtin(m: &Module, list: AttrList, name: &str) -> bool {
    m.string_attr(list, "no-builtins").or_else(|| m.string_attr(list, &format!("no-builtin-{name}"))).is_some()
}

impl FunctionView<'_> {
    /// Whether calls of `name` may be taken for those of the C library's function, and may be added.
    pub fn has_builtin(self, name: &str) -> bool {
        let m = self.module;
        !bans_builtin(m, self.attributes(), name) && m.bytes(m.global(self.id).name()) != name.as_bytes()
    }

    /// The library function `name`, declared if need be, unless this function must not gain calls of it.
    pub fn library_function(self, name: &str, ty: Type) -> Option<GlobalId> {
        let m = self.module;
        let attributes = library_attributes(m, name, ty, AttrList::default()).filter(|_| self.has_builtin(name))?;
        // Under `-mregparm`, the library expects its arguments in registers.
        m.module_flag("NumRegisterParameters").is_none_or(|count| m.as_md_u64(count) == Some(0)).then_some(())?;
        let id = m.declare_function(name, ty, attributes);
        let global = m.global(id);
        (global.value_type == ty && global.is_declaration() && global.function().is_some()).then_some(id)
    }
}

fn matches_letters(signature: &FunctionType, letters: &str) -> bool {
    let fits = |(&ty, letter): (&Type, u8)| match letter {
        b'v' => ty == Type::VOID,
        b'i' => ty.is_int(),
        b'f' => ty.is_float(),
        _ => ty.is_pointer(),
    };
    let (types, fixed) = ([&signature.result].into_iter().chain(&signature.params), letters.trim_end_matches('.'));
    signature.variadic == letters.ends_with('.')
        && signature.params.len() + 2 == fixed.len()
        && types.zip(fixed.bytes().filter(|&letter| letter != b':')).all(fits)
}

fn annotate(m: &Module, mut list: AttrList, nature: Nature, letters: &str) -> AttrList {
    const ACCESS: AttrKinds =
        AttrKinds::of(&[AttrKind::ReadNone, AttrKind::ReadOnly, AttrKind::WriteOnly, AttrKind::Writable]);
    let mut through_arguments = ModRef::empty();
    for (index, letter) in letters.bytes().skip(2).enumerate() {
        let (access, kind) = match letter.to_ascii_lowercase() {
            b'r' => (ModRef::READ, Some(AttrKind::ReadOnly)),
            b'w' => (ModRef::WRITE, Some(AttrKind::WriteOnly)),
            b'm' => (ModRef::all(), None),
            b'a' => (ModRef::all(), Some(AttrKind::AllocatedPointer)),
            _ => continue,
        };
        let captures = if letter.is_ascii_uppercase() {
            Captures { result: Captures::ALL.result, ..Captures::NONE }
        } else {
            Captures::NONE
        };
        let kind = kind.filter(|_| !m.attr_data(list).kinds(Position::Param(index)).has_any(ACCESS));
        list = m.add_attrs(list, Position::Param(index), kind.map(Attr::from).into_iter().chain([captures.into()]));
        through_arguments |= access;
    }
    if letters.starts_with('n') {
        list = m.add_attrs(list, Position::Result, [AttrKind::NoAlias.into()]);
    }

    let arguments = MemoryEffects::only(MemoryClass::Argument, through_arguments);
    let errno = MemoryEffects::only(MemoryClass::Errno, ModRef::WRITE);
    let (leaf, ends) =
        ([AttrKind::NoUnwind, AttrKind::WillReturn, AttrKind::NoFree, AttrKind::NoCallback, AttrKind::NoSync], 3);
    let mut attrs = Vec::new();
    let (memory, kinds): (_, &[AttrKind]) = match nature {
        Pure | Arguments => (arguments, &leaf),
        Math => (errno, &leaf),
        Reads => (MemoryEffects::everywhere(ModRef::READ), &leaf[..ends]),
        Ends => (MemoryEffects::ANY, &leaf[..ends]),
        InputOutput => (MemoryEffects::ANY, &[AttrKind::NoUnwind, AttrKind::NoFree]),
        CallsBack => (MemoryEffects::ANY, &[]),
        Allocates(kind, size) => {
            attrs.extend([kind.into(), Attr::String(m.symbol("alloc-family"), m.symbol("malloc"))]);
            attrs.extend(size.map(|(size, count)| Attr::from(SizeParameters { size, count })));
            let heap = MemoryEffects::only(MemoryClass::Inaccessible, ModRef::all());
            (
                if kind == AllocFlags::FREE { arguments | heap } else { arguments | heap | errno },
                &leaf[..if kind.contains(AllocFlags::ALLOC) { ends } else { 2 }],
            )
        }
    };
    let memory = memory & m.attr_data(list).memory();
    attrs.extend(
        kinds.iter().map(|&kind| Attr::from(kind)).chain((memory != MemoryEffects::ANY).then(|| memory.into())),
    );
    m.add_attrs(list, Position::Function, attrs)
}
