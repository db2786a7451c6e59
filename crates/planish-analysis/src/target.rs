//! The instruction-set features that a function may use.

use std::collections::BTreeSet;

use planish_ir::{AttrList, Body, Inst, Module};

/// Whether a `getelementptr` usually costs nothing, because a load or store can do its work.
#[inline]
pub fn fits_addressing_mode(m: &Module, body: &Body, gep: Inst) -> bool {
    match body.operands(gep)[1..] {
        [index] if !index.is_constant() => {
            matches!(m.alloc_size(body.operation(gep).source_type()), Some(1 | 2 | 4 | 8))
        }
        ref indices => indices.iter().all(|index| index.is_constant()),
    }
}

/// Features that bring others with them. A processor's name stands here for the features that it surely has.
const IMPLICATIONS: &[(&str, &[&str])] = &[
    ("x86-64", &["sse2", "cmov", "cx8", "fxsr", "mmx", "x87"]),
    ("x86-64-v2", &["x86-64", "sse4.2", "crc32", "popcnt", "cx16", "sahf"]),
    ("x86-64-v3", &["x86-64-v2", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave"]),
    ("x86-64-v4", &["x86-64-v3", "avx512bw", "avx512cd", "avx512dq", "avx512vl"]),
    ("sse2", &["sse"]),
    ("sse3", &["sse2"]),
    ("ssse3", &["sse3"]),
    ("sse4.1", &["ssse3"]),
    ("sse4.2", &["sse4.1"]),
    ("avx", &["sse4.2"]),
    ("avx2", &["avx"]),
    ("fma", &["avx"]),
    ("f16c", &["avx"]),
    ("aes", &["sse2"]),
    ("pclmul", &["sse2"]),
    ("avx512f", &["avx2", "fma", "f16c"]),
    ("avx512bw", &["avx512f"]),
    ("avx512cd", &["avx512f"]),
    ("avx512dq", &["avx512f"]),
    ("avx512vl", &["avx512f"]),
    ("aarch64", &["neon"]),
    ("neon", &["fp-armv8"]),
];

/// Features that take instructions away, or change how they are encoded and how floats are passed.
const MODES: [&str; 4] = ["thumb-mode", "soft-float", "mips16", "micromips"];

/// The highest generic level that an x86 processor covers.
fn level_of(processor: &str) -> Option<&'static str> {
    Some(match processor {
        "nehalem" | "westmere" | "sandybridge" | "ivybridge" | "silvermont" | "goldmont" | "tremont" => "x86-64-v2",
        "haswell" | "broadwell" | "skylake" | "alderlake" | "raptorlake" | "meteorlake" | "arrowlake" | "lunarlake"
        | "znver1" | "znver2" | "znver3" => "x86-64-v3",
        "skylake-avx512" | "cascadelake" | "cooperlake" | "icelake-client" | "icelake-server" | "tigerlake"
        | "rocketlake" | "sapphirerapids" | "emeraldrapids" | "graniterapids" | "znver4" | "znver5" => "x86-64-v4",
        _ => return None,
    })
}

/// What follows from a module's triple and a function's `target-cpu` and `target-features`.
///
/// A processor that is more than a generic level counts as a feature of its own, standing for all that is not listed.
#[derive(Clone, PartialEq, Eq, Debug, Default)]
pub struct TargetFeatures(BTreeSet<String>);

impl TargetFeatures {
    /// The features of a function with these attributes.
    pub fn of(m: &Module, attributes: AttrList) -> TargetFeatures {
        let text = |key| m.string_attr(attributes, key).map(|value| m.text(value)).unwrap_or_default();
        let (mut features, processor) = (TargetFeatures::default(), text("target-cpu"));
        match m.target().arch {
            "x86_64" => features.enable("x86-64"),
            "aarch64" | "arm64" => features.enable("aarch64"),
            _ => {}
        }
        if !matches!(&*processor, "" | "generic") {
            [Some(&*processor), level_of(&processor)].into_iter().flatten().for_each(|name| features.enable(name));
        }
        for change in text("target-features").split(',') {
            match change.split_at_checked(1) {
                Some(("+", name)) => features.enable(name),
                Some(("-", name)) => features.disable(name),
                _ => {}
            }
        }
        features
    }

    fn enable(&mut self, name: &str) {
        if self.has(name) {
            return;
        }
        self.0.insert(name.to_owned());
        IMPLICATIONS
            .iter()
            .filter(|rule| rule.0 == name)
            .flat_map(|rule| rule.1)
            .for_each(|implied| self.enable(implied));
    }

    fn disable(&mut self, name: &str) {
        self.0.remove(name);
        IMPLICATIONS.iter().filter(|rule| rule.1.contains(&name)).for_each(|rule| self.disable(rule.0));
    }

    /// Whether a feature, such as `avx2`, may be used.
    pub fn has(&self, name: &str) -> bool {
        self.0.contains(name)
    }

    /// Whether every feature of `other` may be used, in the same mode of the processor.
    pub fn covers(&self, other: &TargetFeatures) -> bool {
        self.0.is_superset(&other.0) && MODES.iter().all(|mode| self.has(mode) == other.has(mode))
    }
}
