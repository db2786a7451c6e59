//! The values of the string attributes that LLVM gives a meaning.

use planish_ir::{Attr, AttrList, FunctionType, Module, Position};

use crate::report::Verdict;

/// Each group describes one piece of AArch64's matrix state, so a function has at most one of its keys.
#[rustfmt::skip]
const EXCLUSIVE_KEYS: [&[&str]; 3] = [
    &["aarch64_pstate_sm_enabled", "aarch64_pstate_sm_compatible"],
    &["aarch64_new_za", "aarch64_in_za", "aarch64_out_za", "aarch64_inout_za", "aarch64_preserves_za",
      "aarch64_za_state_agnostic"],
    &["aarch64_new_zt0", "aarch64_in_zt0", "aarch64_out_zt0", "aarch64_inout_zt0", "aarch64_preserves_zt0",
      "aarch64_za_state_agnostic"],
];

#[rustfmt::skip]
const BOOLEAN_KEYS: [&str; 11] = [
    "allow_direct_access_in_hot_patch_function", "less-precise-fpmad", "loader-replaceable",
    "marked_for_windows_hot_patching", "no-infs-fp-math", "no-inline-line-tables", "no-jump-tables", "no-nans-fp-math",
    "no-signed-zeros-fp-math", "profile-sample-accurate", "use-sample-profile",
];

pub(super) fn check_boolean(key: &[u8], value: &[u8]) -> Verdict {
    if let Some(key) = BOOLEAN_KEYS.iter().find(|known| known.as_bytes() == key) {
        ensure!(matches!(value, b"" | b"true" | b"false"), "\"{key}\" must be true or false");
    }
    Ok(())
}

pub(super) fn check_function(m: &Module, list: AttrList) -> Verdict {
    let has = |key: &str| m.string_attr(list, key).is_some();
    for attr in m.attrs(m.attr_data(list).set(Position::Function)) {
        let Attr::String(key, value) = *attr else { continue };
        check_boolean(m.bytes(key), m.bytes(value))?;
        let (key, value) = (&*m.text(key), &*m.text(value));
        ensure!(is_valid_value(key, value), "\"{value}\" is not a valid value of \"{key}\"");
        ensure!(
            key != "sign-return-address-key" || has("sign-return-address"),
            "\"{key}\" needs \"sign-return-address\""
        );
        let rivals = EXCLUSIVE_KEYS.iter().filter(|group| group.contains(&key)).flat_map(|group| group.iter());
        if let Some(rival) = rivals.filter(|&&rival| rival != key).find(|rival| has(rival)) {
            refuse!("\"{key}\" and \"{rival}\" exclude each other");
        }
    }
    Ok(())
}

fn number(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

fn is_valid_value(key: &str, value: &str) -> bool {
    match key {
        "frame-pointer" => matches!(value, "all" | "non-leaf" | "none" | "reserved" | "non-leaf-no-reserve"),
        "patchable-function-prefix" | "patchable-function-entry" | "warn-stack-size" => number(value).is_some(),
        "patchable-function-entry-section" => !value.is_empty(),
        "sign-return-address" => matches!(value, "none" | "all" | "non-leaf"),
        "sign-return-address-key" => matches!(value, "a_key" | "b_key"),
        "branch-target-enforcement" | "branch-protection-pauth-lr" | "guarded-control-stack" => {
            matches!(value, "" | "true" | "false")
        }
        "denormal-fp-math" | "denormal-fp-math-f32" => {
            value.splitn(2, ',').all(|mode| matches!(mode, "" | "ieee" | "preserve-sign" | "positive-zero" | "dynamic"))
        }
        "target-features" => value.is_empty() || value.split(',').all(|feature| feature.starts_with(['+', '-'])),
        _ => true,
    }
}

pub(super) fn check_modular_format(value: &str, signature: &FunctionType) -> Verdict {
    let fields: Vec<_> = value.split(',').collect();
    ensure!(fields.len() >= 5, "\"modular-format\" needs at least five fields");
    let limit = signature.params.len() + usize::from(signature.variadic);
    let is_argument = number(fields[2]).is_some_and(|first| first as usize <= limit);
    ensure!(is_argument, "the third field of \"modular-format\" must be the number of an argument");
    Ok(())
}

pub(super) fn check_vector_variants(value: &str, signature: &FunctionType) -> Verdict {
    let fits = vector_variant_arity(value) == Some(signature.params.len());
    ensure!(fits, "\"{value}\" is not the name of a vector variant of this function");
    Ok(())
}

/// The number of parameters in a name of the vector function ABI: `_ZGV`, the instruction set, the masking, the lanes,
/// the parameters, `_` and the scalar name.
fn vector_variant_arity(name: &str) -> Option<usize> {
    let rest = name.strip_prefix("_ZGV")?;
    let rest = rest.strip_prefix("_LLVM_").or_else(|| rest.get(1..))?.strip_prefix(['M', 'N'])?;
    let (shape, scalar_name) = rest.split_once('_')?;
    let parameters = shape.strip_prefix('x').unwrap_or_else(|| shape.trim_start_matches(|c: char| c.is_ascii_digit()));
    // A parameter is one of these letters, and then perhaps a step and an alignment.
    let count = parameters.matches(['v', 'u', 'l', 'R', 'L', 'U']).count();
    (parameters.len() < shape.len() && !scalar_name.is_empty()).then_some(count)
}
