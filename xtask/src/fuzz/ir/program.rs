//! A whole module: its target, its globals and its `main`.

use super::Generator;
use super::expression::FLOATS;
use super::memory::RECORD_BYTES;
use super::scope::{Array, Place, Scope};
use super::types::{Ty, Val, listed};
use crate::fuzz::choices::Chooses;

struct Target {
    triple: &'static str,
    layout: &'static str,
    cpu: &'static str,
    features: &'static str,
}

const X86_64: Target = Target {
    triple: "x86_64-pc-linux-gnu",
    layout: "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128",
    cpu: "x86-64",
    features: "+sse,+sse2",
};

const NVPTX: Target = Target {
    triple: "nvptx64-nvidia-cuda",
    layout: "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64",
    cpu: "sm_70",
    features: "+ptx87",
};

const TARGETS: &[(u32, &Target)] = &[
    (6, &X86_64),
    (4, &Target { cpu: "x86-64-v3", features: "+avx,+avx2,+bmi,+bmi2,+fma,+lzcnt,+popcnt,+sse4.1,+sse4.2", ..X86_64 }),
    (3, &Target { cpu: "x86-64-v4", features: "+avx,+avx2,+avx512f,+avx512bw,+avx512dq,+avx512vl,+popcnt", ..X86_64 }),
    (
        1,
        &Target {
            triple: "i686-pc-linux-gnu",
            layout: "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128",
            cpu: "pentium4",
            ..X86_64
        },
    ),
    (
        1,
        &Target {
            triple: "aarch64-unknown-linux-gnu",
            layout: "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32",
            cpu: "generic",
            features: "+neon",
        },
    ),
    (
        1,
        &Target {
            triple: "aarch64_be-unknown-linux-gnu",
            layout: "E-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32",
            cpu: "generic",
            features: "+neon",
        },
    ),
    (
        1,
        &Target {
            triple: "mips-unknown-linux-gnu",
            layout: "E-m:m-p:32:32-i8:8:32-i16:16:32-i64:64-n32-S64",
            cpu: "mips32r2",
            features: "",
        },
    ),
];

const PRELUDE: &str = r#"
@format = private constant [6 x i8] c"%llx\0A\00"
@_ZTIj = external constant ptr
@_ZTIx = external constant ptr
declare i32 @dprintf(i32, ptr, ...)
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_begin_catch(ptr) nounwind
declare void @__cxa_end_catch() nounwind
declare void @__cxa_throw(ptr, ptr, ptr) noreturn

define internal void @see(i64 noundef %value) noinline nounwind {
  call i32 (i32, ptr, ...) @dprintf(i32 1, ptr @format, i64 %value)
  ret void
}

define internal i32 @catch(ptr %exception) {
  %object = call ptr @__cxa_begin_catch(ptr %exception)
  %value = load i32, ptr %object
  call void @__cxa_end_catch()
  ret i32 %value
}

declare ptr @malloc(SIZE)
declare SIZE @write(i32, ptr, SIZE)
declare ptr @__cxa_allocate_exception(SIZE) nounwind

define internal void @raise(i32 noundef %value) {
  %object = call ptr @__cxa_allocate_exception(SIZE 4)
  store i32 %value, ptr %object
  call void @__cxa_throw(ptr %object, ptr @_ZTIj, ptr null)
  unreachable
}
"#;

/// What [`Generator::escape`] uses, on every target.
const ESCAPE: &str = "
@escaped = internal global ptr null

define internal void @poke() noinline {
  %place = load ptr, ptr @escaped
  %old = load i8, ptr %place
  %new = add i8 %old, 1
  store i8 %new, ptr %place
  ret void
}
";

const GPU_PRELUDE: &str = "
declare SIZE @write(i32, ptr, SIZE)

define internal void @see(i64 noundef %value) noinline nounwind {
  %bytes = alloca i64
  store i64 %value, ptr %bytes
  call SIZE @write(i32 1, ptr %bytes, SIZE 8)
  ret void
}
";

/// The elements that a global array has to spare, so that pointers into it overlap at many distances.
const SLACK: usize = 18;

/// Two arrays are made to overlap at these distances in both directions, where vectors just do or do not fit.
const DISTANCES: [i128; 11] = [0, 1, 2, 3, 4, 7, 8, 15, 16, 31, SWEEP as i128];
const SWEEP: usize = 32;

/// How often `main` calls each function.
const TURNS: usize = 5;

impl Generator {
    pub(super) fn module(mut self) -> String {
        let (target, prelude) = if self.is_for_gpu { (&NVPTX, GPU_PRELUDE) } else { (self.weighted(TARGETS), PRELUDE) };
        let Target { triple, layout, cpu, features } = target;
        self.size_type = if layout.contains("-p:32") { Ty::I32 } else { Ty::I64 };
        let prelude = prelude.replace("SIZE", &self.size_type.to_string());
        self.top_level(format_args!(
            "target datalayout = \"{layout}\"\ntarget triple = \"{triple}\"\n{prelude}{ESCAPE}"
        ));
        self.top_level(format_args!(r#"attributes #0 = {{ "target-cpu"="{cpu}" "target-features"="{features}" }}"#));
        let globals = self.globals();
        for _ in 0..self.rng.usize(1..5) {
            self.function(&globals);
        }
        let sweeps = self.is_numerical && (19..100).contains(&self.bound);
        if sweeps {
            self.overlap_kernel();
        }
        self.main(globals, sweeps);
        self.text.module
    }

    fn globals(&mut self) -> Scope {
        let mut scope = Scope::default();
        for ty in self.types.clone() {
            let first = self.constant(ty);
            let pointer = self.global("global", &first.to_string(), ty.bytes());
            scope.variables.push(Place { is_volatile: self.one_in(24), ..Place::new(ty, pointer) });
            if ty.is_usual() && !ty.is_vector() {
                for _ in 0..self.rng.usize(1..3) {
                    let objects = 1 << scope.arrays.len();
                    scope.arrays.push(Array { objects, ..self.global_array("global", ty) });
                }
            }
        }
        if self.one_in(3) {
            scope.tables.push(self.global_array("constant", self.types[0]));
        }
        let bytes = self.random_bytes(Ty::I8, RECORD_BYTES);
        scope.records.push(self.global("global", &bytes, 8));
        scope
    }

    fn global(&mut self, kind: &str, contents: &str, align: usize) -> Val {
        let (name, linkage) = (self.name("@g"), self.pick(&["internal", "dso_local"]));
        self.top_level(format_args!("{name} = {linkage} {kind} {contents}, align {align}"));
        Val::pointer(name)
    }

    fn global_array(&mut self, kind: &str, element: Ty) -> Array {
        let count = self.span() + SLACK;
        let contents = match element.is_float() {
            true => {
                let odd_odds = self.pick(&[3, 20]);
                let value = |_| match self.one_in(odd_odds) {
                    true => element.splat(self.pick(FLOATS).to_owned()),
                    false => element.number(self.rng.i128(-9..10)),
                };
                let values: Vec<_> = (0..count).map(value).collect();
                format!("[{count} x {element}] [{}]", listed(values))
            }
            false => self.random_bytes(element, count),
        };
        let align = self.pick(&[element.bytes(), 16]);
        Array { pointer: self.global(kind, &contents, align), element, objects: 0, slack: SLACK }
    }

    /// Integers as an array of bytes. Many are small, so that comparisons come out both ways.
    fn random_bytes(&mut self, element: Ty, count: usize) -> String {
        let (size, wild_odds) = (count * element.bytes(), self.pick(&[1, 2, 8, 1000]));
        let mut text = format!("[{size} x i8] c\"");
        for _ in 0..count {
            let number = if self.one_in(wild_odds) { self.rng.i64(..) } else { self.rng.i64(-2..12) };
            for byte in &number.to_le_bytes()[..element.bytes()] {
                let digit = |nibble: u8| char::from(b"0123456789ABCDEF"[usize::from(nibble)]);
                text.extend(['\\', digit(byte >> 4), digit(byte & 15)]);
            }
        }
        text + "\""
    }

    fn main(&mut self, globals: Scope, sweeps: bool) {
        let mut counts = [0, 1, self.bound, self.bound - 1, self.bound / 2].map(|count| count as i128);
        counts[self.rng.usize(..TURNS)] = self.rng.i128(0..=self.bound as i128);
        self.rng.shuffle(&mut counts);
        let counts = format!("[{TURNS} x i32] [{}]", listed(counts.map(|count| Ty::I32.number(count))));
        let counts = self.global("global", &counts, 4);

        self.start_function(globals.clone());
        self.plain_loop(TURNS, |this, turn| {
            let count = this.offset(Ty::I32, &counts, turn);
            let count = this.load(&Place::new(Ty::I32, count));
            this.scope.counts = vec![count];
            for function in this.functions.clone() {
                let call = |this: &mut Self| this.call(&function).iter().for_each(|result| this.see(result));
                this.handling("catch ptr null", call, |this| this.see(&Ty::I64.number(-2)));
            }
        });
        if sweeps {
            self.sweep_distances(&globals.arrays[0]);
        }
        self.show_globals(&globals);
        self.line(format_args!("ret i32 0"));
        let attributes = self.pick(&["", "", "noinline optnone"]);
        self.finish_function(format_args!("i32 @main() {attributes}"));
    }

    /// A function with one loop over two arrays, which it cannot tell apart.
    fn overlap_kernel(&mut self) {
        let element = self.types[0];
        let array = |name| Array { pointer: Val::pointer(name), element, objects: Array::OUTSIDE, slack: 0 };
        let counts = vec![Val { ty: Ty::I32, name: "%count".to_owned() }];
        self.start_function(Scope { arrays: vec![array("%one"), array("%other")], counts, ..Scope::default() });
        let variable = self.local(&element.number(3));
        self.scope.variables.push(variable);
        self.update_loop();
        self.line(format_args!("ret void"));
        self.finish_function(format_args!("weak void @kernel(ptr %one, ptr %other, i32 %count)"));
    }

    /// Calls the [`Self::overlap_kernel`] at each distance, on a fresh copy of `source`.
    fn sweep_distances(&mut self, source: &Array) {
        let (element, span) = (source.element, self.span());
        let copy = self.alloca(format_args!("[{} x {element}]", span + 2 * SWEEP), element.bytes());
        let count = self.bound - self.rng.usize(..3);
        let starts =
            DISTANCES.iter().flat_map(|distance| [distance, &-distance].map(|it| Ty::I32.number(SWEEP as i128 + it)));
        let starts = self.global("constant", &format!("[{} x i32] [{}]", 2 * DISTANCES.len(), listed(starts)), 4);
        self.plain_loop(2 * DISTANCES.len(), |this, turn| {
            for start in [0, 2 * SWEEP] {
                let to = this.offset(element, &copy, &Ty::I32.number(start as i128));
                this.transfer("memcpy", &to, &source.pointer, &Ty::I32.number((span * element.bytes()) as i128));
            }
            let one = this.offset(element, &copy, &Ty::I32.number(SWEEP as i128));
            let start = Place::new(Ty::I32, this.offset(Ty::I32, &starts, turn));
            let start = this.load(&start);
            let other = this.offset(element, &copy, &start);
            this.line(format_args!("call void @kernel({one}, {other}, i32 {count})"));
            this.show_bytes(&copy, (span + 2 * SWEEP) * element.bytes());
        });
    }

    fn show_globals(&mut self, globals: &Scope) {
        for variable in &globals.variables {
            // One that is never read can be optimised away.
            if !self.one_in(6) {
                let value = self.load(variable);
                self.see(&value);
            }
        }
        let count = self.span() + SLACK;
        for Array { pointer, element, .. } in &globals.arrays {
            match element.is_float() {
                true => self.plain_loop(count, |this, index| {
                    let place = Place::new(*element, this.offset(*element, pointer, index));
                    let value = this.load(&place);
                    this.see(&value);
                }),
                false => self.show_bytes(pointer, count * element.bytes()),
            }
        }
        self.show_bytes(&globals.records[0], RECORD_BYTES);
    }

    fn show_bytes(&mut self, pointer: &Val, size: usize) {
        let size = self.size_type.number(size as i128);
        self.emit(size.ty, format_args!("call {} @write(i32 1, {pointer}, {size})", size.ty));
    }
}
