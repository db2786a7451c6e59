//! What scalar and vector code costs on a function's target. The unit is one simple instruction.

mod operations;
mod shuffles;

use planish_analysis::TargetFeatures;
use planish_ir::{AttrKind, Module, Position, Symbol, Type};
use planish_pass::FunctionContext;

pub use self::operations::Operands;

pub type Cost = u32;

/// The generations of x86 that differ in what they can do with vectors.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
enum Level {
    Sse2,
    Ssse3,
    Sse41,
    Sse42,
    Avx,
    Avx2,
    Avx512,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
enum Isa {
    X86(Level),
    Neon,
    /// Another set with 128-bit vectors. It is priced as SSE2, which lacks the most.
    Other,
}

/// The vector unit that a function may use.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    isa: Isa,
    /// The size of a vector register.
    pub register_bits: u32,
    pointer_bits: u32,
    has_fma: bool,
    has_popcount: bool,
}

/// The last target that was worked out, with the triple and attributes that it came from.
#[derive(Default)]
struct LastTarget(Option<([Option<Symbol>; 4], Option<Target>)>);

impl Target {
    /// The target of a function, if it has vectors and may use them.
    pub fn of(cx: &mut FunctionContext<'_>) -> Option<Target> {
        let f = cx.view();
        let text = |key| f.module.string_attr(f.attributes(), key);
        if f.is_set("use-soft-float") || f.kinds(Position::Function).has(AttrKind::NoImplicitFloat) {
            return None;
        }
        let key = [Some(f.module.triple), text("target-cpu"), text("target-features"), text("prefer-vector-width")];
        cx.with_scratch(|cx, LastTarget(last)| {
            let known = last.take().filter(|(known, _)| *known == key);
            let work_out = || {
                let preferred = key[3].and_then(|bits| cx.module.text(bits).parse().ok());
                (key, Target::new(cx.module, &TargetFeatures::of(cx.module, cx.attributes()), preferred))
            };
            last.insert(known.unwrap_or_else(work_out)).1
        })
    }

    fn new(m: &Module, features: &TargetFeatures, preferred_bits: Option<u32>) -> Option<Target> {
        use Level::*;
        const LEVELS: [(&str, Level); 7] = [
            ("avx512bw", Avx512),
            ("avx2", Avx2),
            ("avx", Avx),
            ("sse4.2", Sse42),
            ("sse4.1", Sse41),
            ("ssse3", Ssse3),
            ("sse2", Sse2),
        ];
        let isa = match LEVELS.into_iter().find(|(name, _)| features.has(name)) {
            _ if features.has("soft-float") => return None,
            Some((_, level)) => Isa::X86(level),
            // The NEON of 32-bit Arm flushes subnormal numbers to zero.
            None if features.has("aarch64") => Isa::Neon,
            None if ["simd128", "vsx", "lsx", "vector", "v"].into_iter().any(|name| features.has(name)) => Isa::Other,
            None => return None,
        };
        let (usual, widest) = match isa {
            Isa::X86(Avx512) => (256, 512),
            Isa::X86(Avx | Avx2) => (256, 256),
            _ => (128, 128),
        };
        let allowed = preferred_bits.unwrap_or(usual).min(widest);
        Some(Target {
            isa,
            register_bits: [512, 256, 128].into_iter().find(|&bits| bits <= allowed)?,
            pointer_bits: m.data_layout().pointer_width(0),
            has_fma: isa == Isa::Neon || features.has("fma") || features.has("fma4"),
            has_popcount: isa == Isa::Neon || features.has("popcnt"),
        })
    }

    /// Whether it can do what this generation of x86 can. NEON can do about what AVX2 can.
    fn has(&self, level: Level) -> bool {
        match self.isa {
            Isa::X86(own) => own >= level,
            Isa::Neon => level <= Level::Avx2,
            Isa::Other => level == Level::Sse2,
        }
    }

    pub fn is_x86(&self) -> bool {
        matches!(self.isa, Isa::X86(_))
    }

    /// Whether there is no fused multiply-add.
    pub fn never_fuses(&self) -> bool {
        self.is_x86() && !self.has_fma
    }

    /// Whether `llc` extends signs by unpacking into whatever register is free, which makes each iteration of a loop
    /// wait for the end of the one before.
    pub fn extends_signs_slowly(&self) -> bool {
        self.is_x86() && !self.has(Level::Sse41)
    }

    /// How many vector registers there are.
    pub fn registers(&self) -> u32 {
        match self.isa {
            Isa::X86(_) if self.pointer_bits < 64 => 8,
            Isa::X86(Level::Avx512) | Isa::Neon => 32,
            _ => 16,
        }
    }

    /// The size of a lane. A lane of `i1` takes a byte at least.
    pub fn bits(&self, ty: Type) -> u32 {
        ty.int_width().or(ty.float_width()).unwrap_or(self.pointer_bits).max(8)
    }

    /// How many registers a vector takes.
    pub fn parts(&self, ty: Type, lanes: u32) -> u32 {
        let is_halved = self.isa == Isa::X86(Level::Avx) && !ty.is_float();
        (self.bits(ty) * lanes).div_ceil(if is_halved { 128 } else { self.register_bits })
    }

    /// A load or store of neighbouring lanes, of which a mask may choose some.
    pub fn access(&self, ty: Type, lanes: u32, is_masked: bool) -> Cost {
        let is_native = self.is_x86() && self.has(if self.bits(ty) >= 32 { Level::Avx } else { Level::Avx512 });
        match is_masked {
            false => self.parts(ty, lanes),
            true if is_native => self.parts(ty, lanes) * if self.has(Level::Avx512) { 1 } else { 4 },
            true => self.guarded_lanes(ty, lanes),
        }
    }

    /// A masked gather or scatter.
    pub fn masked_gather(&self, ty: Type, lanes: u32) -> Cost {
        if self.has(Level::Avx512) && self.bits(ty) >= 32 {
            return 2 * lanes;
        }
        self.guarded_lanes(ty, lanes) + self.move_lanes(Type::PTR, lanes)
    }

    /// An access that `llc` makes lane by lane, each behind a branch that is taken half of the time.
    fn guarded_lanes(&self, ty: Type, lanes: u32) -> Cost {
        2 + 4 * lanes + (lanes + self.move_lanes(ty, lanes)) / 2
    }
}
