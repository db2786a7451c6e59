//! Seeded functions with tangled control flow over overlapping locals, which must compute the same when optimised.

use std::fmt::Write;

use anyhow::{Context, Result, ensure};
use planish_testkit::interpret;

use crate::optimise;

const FUNCTIONS: usize = 80;
const LOCALS: [u64; 4] = [4, 8, 16, 24];
const PIPELINES: [&str; 3] = [
    "sroa,simplifycfg",
    "sroa,instcombine,jump-threading,sroa,simplifycfg<switch-to-lookup;hoist-common-insts>,adce",
    "default<O2>",
];

/// Calls each function with many arguments. `@note` makes a value and its place in the run observable, and `@fuel` ends
/// the loops.
const PRELUDE: &str = r#"
target datalayout = "e-i64:64-n8:16:32:64"
@hash = global i32 0
@fuel = global i32 0
@format = constant [4 x i8] c"%x\0A\00"
declare i32 @printf(ptr, ...)

define void @note(i32 %value) noinline {
  %old = load i32, ptr @hash
  %scaled = mul i32 %old, 31
  %new = add i32 %scaled, %value
  store i32 %new, ptr @hash
  ret void
}

define void @exercise(ptr %function) noinline {
entry:
  br label %loop
loop:
  %x = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i32 12, ptr @fuel
  call void %function(i32 %x)
  %next = add i32 %x, 1
  %more = icmp ult i32 %next, 64
  br i1 %more, label %loop, label %done
done:
  %hash = load i32, ptr @hash
  call i32 (ptr, ...) @printf(ptr @format, i32 %hash)
  ret void
}
"#;

pub fn computes_the_same(seed: u64) -> Result<()> {
    let module = Generator { state: seed, text: PRELUDE.to_owned(), values: 0 }.module();
    let expected = interpret(&module)?.context("the input does not end")?;
    ensure!(expected.code == Some(0), "the input fails: {expected:?}");
    for pipeline in PIPELINES {
        let optimised = optimise(module.as_bytes(), &["-verify-each", "-passes", pipeline])?;
        let actual = interpret(&optimised)?.context("the output does not end")?;
        let lines = |output: &[u8]| String::from_utf8_lossy(output).lines().map(str::to_owned).collect::<Vec<_>>();
        let agreed = lines(&expected.stdout).into_iter().zip(lines(&actual.stdout)).take_while(|(a, b)| a == b).count();
        ensure!(actual == expected, "@f{agreed} changed its behaviour under {pipeline}");
    }
    Ok(())
}

struct Generator {
    state: u64,
    text: String,
    values: usize,
}

impl Generator {
    fn below(&mut self, limit: u64) -> u64 {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.state >> 33) % limit
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len() as u64) as usize]
    }

    fn line(&mut self, line: String) {
        writeln!(self.text, "{line}").expect("a string can be written");
    }

    fn value(&mut self, instruction: String) -> String {
        self.values += 1;
        self.line(format!("%v{} = {instruction}", self.values));
        format!("%v{}", self.values)
    }

    fn module(mut self) -> String {
        (0..FUNCTIONS).for_each(|index| self.function(index));
        let calls: String = (0..FUNCTIONS).map(|index| format!("call void @exercise(ptr @f{index})\n")).collect();
        self.text + &format!("define i32 @main() {{\n{calls}ret i32 0\n}}\n")
    }

    fn function(&mut self, index: usize) {
        self.line(format!("define void @f{index}(i32 %x) {{\nentry:"));
        for (local, size) in LOCALS.into_iter().enumerate() {
            self.line(format!("%l{local} = alloca [{size} x i8], align 8"));
            self.line(format!("call void @llvm.memset.p0.i64(ptr %l{local}, i8 0, i64 {size}, i1 false)"));
        }
        self.line("br label %b0".to_owned());
        let blocks = 3 + self.below(14);
        for block in 0..blocks {
            self.line(format!("b{block}:"));
            (0..self.pick(&[0, 0, 1, 1, 1, 2, 4])).for_each(|_| self.statement());
            self.terminator(block, blocks);
        }
        self.line(format!("b{blocks}:"));
        for _ in 0..3 {
            let value = self.operand();
            self.line(format!("call void @note(i32 {value})"));
        }
        self.line("ret void\n}".to_owned());
    }

    /// A pointer to `size` bytes of some local. The first local serves mostly as a flag.
    fn place(&mut self, size: u64) -> String {
        let first = LOCALS.iter().position(|&room| room >= size).unwrap_or(0);
        let local = first + self.pick(&[0, 0, 0, 1, 2, 3]) % (LOCALS.len() - first);
        let offset = self.below(LOCALS[local] - size + 1) / size.min(4) * size.min(4);
        self.value(format!("getelementptr i8, ptr %l{local}, i64 {offset}"))
    }

    fn operand(&mut self) -> String {
        let (ty, size, conversion) = match self.below(12) {
            0..3 => return "%x".to_owned(),
            3 => ("i8", 1, "zext"),
            4 => ("i64", 8, "trunc"),
            5 => ("<2 x i16>", 4, "bitcast"),
            _ => ("i32", 4, "bitcast"),
        };
        let mut place = self.place(size);
        if self.below(12) == 0 {
            let (other, condition) = (self.place(size), self.value("trunc i32 %x to i1".to_owned()));
            place = self.value(format!("select i1 {condition}, ptr {place}, ptr {other}"));
        }
        let loaded = self.value(format!("load {ty}, ptr {place}, align 1"));
        self.value(format!("{conversion} {ty} {loaded} to i32"))
    }

    fn statement(&mut self) {
        let (number, size) = (self.below(5), self.pick(&[2, 4, 8, 12, 16]));
        let line = match self.below(12) {
            0..4 => format!("store i32 {number}, ptr {}, align 1", self.place(4)),
            4..6 => format!("call void @note(i32 {})", self.operand()),
            6 => format!("call void @llvm.memset.p0.i64(ptr {}, i8 {number}, i64 {size}, i1 false)", self.place(size)),
            7 => {
                let (to, from) = (self.place(size), self.place(size));
                format!("call void @llvm.memmove.p0.p0.i64(ptr {to}, ptr {from}, i64 {size}, i1 false)")
            }
            8 => {
                let from = self.place(8);
                let pair = self.value(format!("load {{ i32, [2 x i16] }}, ptr {from}, align 1"));
                format!("store {{ i32, [2 x i16] }} {pair}, ptr {}, align 1", self.place(8))
            }
            _ => {
                let (operation, operand) = (self.pick(&["add", "xor", "lshr", "mul"]), self.operand());
                let result = self.value(format!("{operation} i32 {operand}, {number}"));
                let (ty, size, conversion) =
                    self.pick(&[("i32", 4, "bitcast"), ("i16", 2, "trunc"), ("i64", 8, "sext")]);
                let converted = self.value(format!("{conversion} i32 {result} to {ty}"));
                format!("store {ty} {converted}, ptr {}, align 1", self.place(size))
            }
        };
        self.line(line);
    }

    fn terminator(&mut self, block: u64, last: u64) {
        let onward = |this: &mut Self| format!("label %b{}", last.min(block + 1 + this.pick(&[0, 0, 1, 1, 2, 5])));
        let line = match self.below(10) {
            0..3 => format!("br {}", onward(self)),
            3 => {
                let fuel = self.value("load i32, ptr @fuel".to_owned());
                let left = self.value(format!("sub i32 {fuel}, 1"));
                self.line(format!("store i32 {left}, ptr @fuel"));
                let more = self.value(format!("icmp sgt i32 {left}, 0"));
                format!("br i1 {more}, label %b{}, {}", self.below(block + 1), onward(self))
            }
            4 => {
                let (operand, step) = (self.operand(), 1 + self.below(2));
                let cases: String =
                    (0..self.below(6)).map(|at| format!("i32 {}, {} ", at * step, onward(self))).collect();
                format!("switch i32 {operand}, {} [{cases}]", onward(self))
            }
            _ => {
                let (predicate, operand, bound) =
                    (self.pick(&["eq", "ne", "ult", "sgt"]), self.operand(), self.below(5));
                let condition = self.value(format!("icmp {predicate} i32 {operand}, {bound}"));
                format!("br i1 {condition}, {}, {}", onward(self), onward(self))
            }
        };
        self.line(line);
    }
}
