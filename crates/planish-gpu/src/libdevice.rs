//! Linking NVIDIA's libdevice, which has the maths functions that a GPU has no instruction for.

use planish_ir::{GlobalId, Intrinsic, Module, Symbol, Type, Value};
use planish_link::{Error, Linker, Options};
use rustc_hash::FxHashMap;

use crate::spaces::is_nvptx;

const PREFIX: &str = "__nv_";

/// The functions of C's `<math.h>` on `double` that libdevice has. Those on `float` end in `f`.
const C_FUNCTIONS: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 \
    expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb j0 j1 jn ldexp lgamma llrint llround log log10 log1p log2 \
    logb modf nearbyint nextafter pow remainder remquo rint round scalbn sin sincos sinh sqrt tan tanh tgamma trunc y0 \
    y1 yn";

/// Whether the module is for NVPTX and declares a function that libdevice would define.
pub fn needs_libdevice(m: &Module) -> bool {
    is_nvptx(m) && m.globals().iter().any(|&id| name_in_libdevice(m, id).is_some())
}

/// Gives the module internal copies of what it needs of `libdevice`: the `__nv_*` functions that it declares, and those
/// that stand for `sinf`, `exp`, `llvm.pow.f32` and their kin.
pub fn link_libdevice(mut m: Module, mut libdevice: Module) -> Result<Module, Error> {
    let mut replacements = FxHashMap::default();
    for id in m.globals().to_vec() {
        let Some(name) = name_in_libdevice(&m, id).filter(|name| *name != m.name_of(id)) else { continue };
        let has_same_type = |definition| same_signature(&m, id, &libdevice, definition);
        if !libdevice.global_named(&name).is_some_and(has_same_type) {
            continue;
        }
        match m.global_named(&name) {
            Some(existing) => drop(replacements.insert(id, Value::from(existing))),
            None => m.rename_global(id, m.symbol(name)),
        }
    }
    m.replace_globals(&replacements);

    // libdevice suits any NVPTX, and must not decide which release the output is for.
    let producer_version = m.producer_version;
    libdevice.triple = Symbol::EMPTY;
    libdevice.named_metadata.clear();
    let mut linker = Linker::new(Options { only_needed: true, internalize: true });
    linker.add("the input", m)?;
    linker.add("libdevice", libdevice)?;
    let mut linked = linker.finish();
    linked.producer_version = producer_version;
    Ok(linked)
}

fn name_in_libdevice(m: &Module, id: GlobalId) -> Option<String> {
    let global = m.global(id);
    global.function().filter(|_| global.is_declaration())?;
    let name = m.name_of(id);
    if name.starts_with(PREFIX) {
        return Some(name.into_owned());
    }
    let Some(intrinsic) = global.intrinsic() else {
        let is_known = |name: &str| C_FUNCTIONS.split(' ').any(|known| known == name);
        return (is_known(&name) || name.strip_suffix('f').is_some_and(is_known)).then(|| format!("{PREFIX}{name}"));
    };
    use Intrinsic::*;
    let suffix = match m.signature(global.value_type)?.result {
        Type::FLOAT => "f",
        Type::DOUBLE => "",
        _ => return None,
    };
    let stem = name.split('.').nth(1)?;
    matches!(
        intrinsic,
        Sin | Cos
            | Tan
            | Asin
            | Acos
            | Atan
            | Atan2
            | Sinh
            | Cosh
            | Tanh
            | Exp
            | Exp2
            | Exp10
            | Log
            | Log2
            | Log10
            | Pow
    )
    .then(|| format!("{PREFIX}{stem}{suffix}"))
}

/// Scalar types are the same words in every module.
fn same_signature(m: &Module, declaration: GlobalId, library: &Module, definition: GlobalId) -> bool {
    m.signature(m.global(declaration).value_type) == library.signature(library.global(definition).value_type)
}
