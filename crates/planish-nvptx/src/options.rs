//! What is compiled for, and how exactly.

use std::fmt;
use std::str::FromStr;

/// A version of the PTX instruction set, as ten times its number: 78 is 7.8.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct Version(pub u32);

impl Version {
    /// The version that a list of features such as `+ptx80,+sm_90` asks for, if it asks for one.
    pub fn of_features(features: &str) -> Result<Option<Version>, String> {
        let numbers = features.split(',').filter_map(|feature| feature.trim_start_matches('+').strip_prefix("ptx"));
        let versions = numbers.map(|number| match number.parse() {
            Ok(number @ (60..=65 | 70..=78 | 80..=88 | 90)) => Ok(Version(number)),
            _ => Err(format!("'ptx{number}' is not a PTX version from 6.0 to 9.0")),
        });
        Ok(versions.collect::<Result<Vec<_>, _>>()?.into_iter().max())
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0 / 10, self.0 % 10)
    }
}

/// Each processor's name after `sm_`, with the first PTX version that knows it.
#[rustfmt::skip]
const PROCESSORS: &[(&str, u32)] = &[
    ("70", 60), ("72", 61), ("75", 63), ("80", 70), ("86", 71), ("87", 74), ("88", 90), ("89", 78), ("90", 78),
    ("90a", 80), ("100", 86), ("100a", 86), ("100f", 88), ("101", 86), ("101a", 86), ("101f", 88), ("103", 88),
    ("103a", 88), ("103f", 88), ("110", 90), ("110a", 90), ("110f", 90), ("120", 87), ("120a", 87), ("120f", 88),
    ("121", 88), ("121a", 88), ("121f", 88),
];

/// A GPU architecture, such as `sm_90`. The default is `sm_75`, the oldest that CUDA 13 assembles for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Processor {
    name: &'static str,
    first_version: Version,
}

impl Processor {
    /// The compute capability: 90 for `sm_90` and `sm_90a`.
    pub fn number(self) -> u32 {
        self.name.bytes().take_while(u8::is_ascii_digit).fold(0, |number, digit| 10 * number + u32::from(digit - b'0'))
    }

    /// The first PTX version that knows it.
    pub fn first_version(self) -> Version {
        self.first_version
    }

    /// The name without `sm_`.
    pub(crate) fn short_name(self) -> &'static str {
        self.name
    }
}

impl Default for Processor {
    fn default() -> Processor {
        "sm_75".parse().expect("it is in the table")
    }
}

impl FromStr for Processor {
    type Err = String;

    fn from_str(text: &str) -> Result<Processor, String> {
        let known = PROCESSORS.iter().find(|(name, _)| text.strip_prefix("sm_") == Some(name));
        known.map(|&(name, version)| Processor { name, first_version: Version(version) }).ok_or_else(|| {
            let names = Vec::from_iter(PROCESSORS.iter().map(|(name, _)| format!("sm_{name}")));
            format!("unknown processor '{text}'; the known ones are {}", names.join(", "))
        })
    }
}

impl fmt::Display for Processor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sm_{}", self.name)
    }
}

/// When a multiplication and an addition may become one operation that rounds once.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum Contraction {
    /// Never, but for `llvm.fma`.
    Off,
    /// Where the IR allows it, by the flag `contract` or by `llvm.fmuladd`.
    #[default]
    On,
    /// Always.
    Fast,
}

/// How a `float` is divided.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Division {
    /// `div.approx`: within 2 units of the last place, for divisors of moderate size.
    Approximate,
    /// `div.full`: within 2 units of the last place.
    FullRange,
    /// `div.rn`: correctly rounded.
    Exact,
}

/// The settings of the target. What is `None` is taken from the IR.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The GPU. Otherwise it is the newest `target-cpu` of the module's functions, or the default [`Processor`].
    pub processor: Option<Processor>,
    /// The PTX version. Otherwise it is the oldest that has all that is used, and that `target-features` ask for.
    pub version: Option<Version>,
    /// When to fuse.
    pub contraction: Contraction,
    /// How to divide a `float`. Otherwise it is exact but for the flag `afn`.
    pub division: Option<Division>,
    /// Whether the square root of a `float` is correctly rounded. Otherwise it is but for the flag `afn`.
    pub exact_square_root: Option<bool>,
    /// Whether a `seq_cst` `atomicrmw` is ordered. Otherwise it is, but in CUDA code that shows no other use of the memory
    /// model: clang writes the unordered `atomicAdd` as one.
    pub strict_atomics: Option<bool>,
}
