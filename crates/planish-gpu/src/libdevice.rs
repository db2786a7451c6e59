//! Linking NVIDIA's libdevice, which has the maths functions that a GPU has no instruction for.

use planish_ir::{AttrKind, Body, Flags, GlobalId, Intrinsic, Module, Symbol, Type, Value};
use planish_link::{Error, Linker, Options};
use rustc_hash::{FxHashMap, FxHashSet};

const PREFIX: &str = "__nv_";

/// The functions of C's `<math.h>` on `double` that libdevice has. Those on `float` end in `f`.
const C_FUNCTIONS: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 \
    expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb j0 j1 jn ldexp lgamma llrint llround log log10 log1p log2 \
    logb modf nearbyint nextafter pow remainder remquo rint round scalbn sin sincos sinh sqrt tan tanh tgamma trunc y0 \
    y1 yn";

/// The declarations of a module that libdevice can define: its own `__nv_*` functions, C's `sinf`, `exp` and so on, and
/// intrinsics such as `llvm.pow.f32` for which the hardware will not do.
pub struct LibdeviceNeeds {
    declarations: Vec<GlobalId>,
    /// The name of each in libdevice.
    names: Vec<String>,
}

impl LibdeviceNeeds {
    /// Those of a module, if it has any.
    pub fn of(m: &Module) -> Option<LibdeviceNeeds> {
        let mut needs: Vec<(GlobalId, String)> =
            m.globals().iter().filter_map(|&id| Some((id, name_in_libdevice(m, id)?))).collect();
        if needs.iter().any(|need| m.global(need.0).intrinsic().is_some()) {
            let exact = intrinsics_called_exactly(m);
            needs.retain(|need| m.global(need.0).intrinsic().is_none() || exact.contains(&need.0));
        }
        let (declarations, names): (Vec<_>, _) = needs.into_iter().unzip();
        (!declarations.is_empty()).then_some(LibdeviceNeeds { declarations, names })
    }

    /// The names of the functions in libdevice.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Gives the module internal copies of the functions, and of what they need in turn.
    pub fn link(self, mut m: Module, mut libdevice: Module) -> Result<Module, Error> {
        let mut replacements = FxHashMap::default();
        for (id, name) in self.declarations.into_iter().zip(self.names) {
            if libdevice.global_named(&name).is_some_and(|definition| same_signature(&m, id, &libdevice, definition)) {
                match m.global_named(&name) {
                    Some(existing) => replacements.extend((existing != id).then_some((id, Value::from(existing)))),
                    None => m.rename_global(id, m.symbol(name)),
                }
            }
        }
        m.replace_globals(&replacements);

        // libdevice suits any NVPTX, and must not decide which release the output is for.
        let (producer_version, source_filename) = (m.producer_version, m.bytes(m.source_filename).to_vec());
        libdevice.triple = Symbol::EMPTY;
        libdevice.set_data_layout(m.data_layout().clone());
        libdevice.named_metadata.clear();
        let mut linker = Linker::new(Options { only_needed: true, internalize: true });
        linker.add("the input", m)?;
        linker.add("libdevice", libdevice)?;
        let mut linked = linker.finish();
        (linked.producer_version, linked.source_filename) = (producer_version, linked.symbol(source_filename));
        Ok(linked)
    }
}

/// Whether functions of libdevice have been linked in, and are yet to be inlined.
pub fn awaits_inlining(m: &Module) -> bool {
    m.defined_functions().map(|id| m.global(id)).any(|global| {
        m.bytes(global.name()).starts_with(PREFIX.as_bytes())
            && m.attr_data(global.attributes()).has(AttrKind::AlwaysInline)
    })
}

/// The intrinsics with a call that the hardware's rough functions of a `float` would not satisfy.
fn intrinsics_called_exactly(m: &Module) -> FxHashSet<GlobalId> {
    use Intrinsic::*;
    let exact_callee = |body: &Body, inst| {
        let is_rough = match body.intrinsic(m, inst)? {
            Exp2 => true,
            Sin | Cos | Tanh | Exp | Exp10 | Log | Log2 | Log10 => body.flags(inst).contains(Flags::AFN),
            _ => false,
        };
        body.direct_callee(m, inst).filter(|_| !is_rough || body.ty(inst) != Type::FLOAT)
    };
    let bodies = m.defined_functions().filter_map(|id| m.body(id));
    bodies.flat_map(|body| body.all_insts().filter_map(move |inst| exact_callee(body, inst))).collect()
}

fn name_in_libdevice(m: &Module, id: GlobalId) -> Option<String> {
    let global = m.global(id);
    global.function().filter(|_| global.is_declaration())?;
    let name = m.name_of(id);
    if name.starts_with(PREFIX) {
        return Some(name.into_owned());
    }
    // `__nv_sqrtf` is approximate unless the module says otherwise, and C's is not.
    if name == "sqrtf" {
        return Some(format!("{PREFIX}fsqrt_rn"));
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
