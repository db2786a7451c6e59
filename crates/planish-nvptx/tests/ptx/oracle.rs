//! Checks snippets of IR by running them twice on the same operands: as our PTX in the interpreter, and as LLVM's code
//! for this machine.

use std::fmt::Write;
use std::process::Command;

use planish_gpukit::{Case, Program};
use planish_testkit::{Run, llvm};

/// The bytes set aside for each operand and result.
const SLOT: usize = 32;
const ROWS: usize = 48;

/// A function of `%a`, `%b` and `%c` whose result is `%r`.
pub struct Snippet {
    operand: String,
    result: String,
    code: String,
}

/// The lanes of a type, the type of each, and its bits.
fn shape(ty: &str) -> (usize, &str, usize) {
    let (lanes, lane) =
        ty.trim_matches(['<', '>']).split_once(" x ").map_or((1, ty), |(n, lane)| (n.parse().unwrap(), lane));
    let floats = [("half", 16), ("bfloat", 16), ("float", 32), ("double", 64)];
    (lanes, lane, floats.iter().find(|it| it.0 == lane).map_or_else(|| lane[1..].parse().unwrap(), |it| it.1))
}

impl Snippet {
    /// In `code`, `;` ends a line. `$T` is the operands' type, `$R` the result's, `$B` as many `i1`s as `$T` has lanes,
    /// `$W` the bits in a lane, and `#(N)` the constant of type `$T` with N in each lane. `@cells` is scratch memory.
    pub fn new(operand: &str, result: &str, code: &str) -> Snippet {
        let (lanes, lane, bits) = shape(operand);
        let (truths, splat) = match operand.starts_with('<') {
            true => (format!("<{lanes} x i1>"), format!("splat ({lane} ")),
            false => ("i1".to_owned(), String::new()),
        };
        let result = result.replace("$T", operand).replace("$B", &truths);
        let mut pieces = code.split("#(");
        let mut text = pieces.next().unwrap().to_owned();
        for (number, rest) in pieces.map(|piece| piece.split_once(')').unwrap()) {
            text.extend([splat.as_str(), number, if splat.is_empty() { "" } else { ")" }, rest]);
        }
        let code = text.replace(';', "\n").replace("$T", operand).replace("$R", &result).replace("$B", &truths);
        Snippet { operand: operand.to_owned(), result, code: code.replace("$W", &bits.to_string()) }
    }

    fn define(&self, number: usize, out: &mut String) {
        let Snippet { operand: ty, result, code } = self;
        let (lanes, lane, _) = shape(result);
        let truths = if result.starts_with('<') { format!("<{lanes} x i1>") } else { "i1".to_owned() };
        // The bits of a NaN are not specified.
        let finish = match lane.starts_with('i') {
            true => format!("ret {result} %r"),
            false => {
                let marker = if lanes > 1 { format!("splat ({lane} 77.0)") } else { "77.0".to_owned() };
                format!(
                    "%is.nan = fcmp uno {result} %r, %r
                     %clean = select {truths} %is.nan, {result} {marker}, {result} %r
                     ret {result} %clean"
                )
            }
        };
        let (start, align) = (number * ROWS * SLOT, [1, 16, 2, 4, 8][number % 5]);
        let _ = writeln!(
            out,
            "define {result} @f{number}({ty} %a, {ty} %b, {ty} %c) {{\n{code}\n{finish}\n}}
             define void @row{number}(ptr %operands, ptr %results) {{
               %pa = getelementptr i8, ptr %operands, i64 {}
               %pb = getelementptr i8, ptr %pa, i64 {SLOT}
               %pc = getelementptr i8, ptr %pb, i64 {SLOT}
               %a = load {ty}, ptr %pa, align {align}
               %b = load {ty}, ptr %pb, align {align}
               %c = load {ty}, ptr %pc, align {align}
               %r = call {result} @f{number}({ty} %a, {ty} %b, {ty} %c)
               %pr = getelementptr i8, ptr %results, i64 {start}
               store {result} %r, ptr %pr, align {align}
               ret void
             }}",
            3 * start
        );
    }
}

/// The bits of one lane, the lowest first. Most are near an edge of the type.
fn random_lane(lane: &str, bits: usize, random: &mut fastrand::Rng) -> Vec<bool> {
    let fraction =
        [("half", 10), ("bfloat", 7), ("float", 23), ("double", 52)].iter().find(|it| it.0 == lane).map(|it| it.1);
    let (style, cut, sign) = (random.u8(..8), random.usize(..bits), random.bool());
    let Some(fraction) = fraction else {
        let bit = |index| match style {
            0 => sign,
            1 => (index == bits - 1) == sign,
            2 => (index == cut) == sign,
            3..=5 if index > cut => sign,
            _ => random.bool(),
        };
        return (0..bits).map(bit).collect();
    };
    let top = (1u64 << (bits - 1 - fraction)) - 1;
    let exponent = match style {
        0 => 0,
        1 => top,
        2 => random.u64(..top),
        3 => (top / 2 + random.u64(..130)).min(top - 1),
        _ => top / 2 - 2 + random.u64(..10),
    };
    let kept = if random.bool() { random.usize(..4) } else { fraction };
    let mut significand = random.u64(..1 << kept) << (fraction - kept);
    // Only quiet NaNs, since `minnum` may treat the others either way.
    if exponent == top && significand != 0 {
        significand |= 1 << (fraction - 1);
    }
    let whole = u64::from(sign) << (bits - 1) | exponent << fraction | significand;
    (0..bits).map(|index| whole >> index & 1 != 0).collect()
}

fn random_operand(ty: &str, random: &mut fastrand::Rng) -> [u8; SLOT] {
    let ((lanes, lane, bits), mut bytes) = (shape(ty), [0; SLOT]);
    for (index, bit) in (0..lanes).flat_map(|_| random_lane(lane, bits, random)).enumerate() {
        bytes[index / 8] |= u8::from(bit) << (index % 8);
    }
    bytes
}

/// What `@run(ptr input, ptr output)` leaves in an output of zeros, on this machine.
pub fn run_natively(module: &str, input: &[u8], output_size: usize) -> Vec<u8> {
    let escaped: String = input.iter().map(|byte| format!("\\{byte:02X}")).collect();
    let main = format!(
        "@oracle.input = global [{} x i8] c\"{escaped}\", align 64
         @oracle.output = global [{output_size} x i8] zeroinitializer, align 64
         declare i64 @write(i32, ptr, i64)
         define i32 @main() {{
           call void @run(ptr @oracle.input, ptr @oracle.output)
           call i64 @write(i32 1, ptr @oracle.output, i64 {output_size})
           ret i32 0
         }}",
        input.len()
    );
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("oracle");
    let mut clang = llvm("clang");
    clang.args(["-w", "--rtlib=compiler-rt", "-x", "ir", "-", "-lm", "-o"]).arg(&program);
    clang.input(format!("{module}\n{main}")).run().unwrap();
    Command::new(program).run().unwrap()
}

/// The same in the interpreter.
pub fn run_as_ptx(processor: &str, module: &str, input: &[u8], output_size: usize) -> Vec<u8> {
    let kernel = "define ptx_kernel void @kernel(ptr %in, ptr %out) { call void @run(ptr %in, ptr %out) ret void }";
    let ptx = crate::compile(crate::on(processor), &format!("{module}\n{kernel}"));
    let launch = Case::new("kernel", 1, 1).input(input).scratch(output_size).launch;
    Program::parse(&ptx).unwrap().run(&launch).unwrap().buffers.remove(1)
}

/// Fails unless each snippet gives the same results both ways, on each processor.
pub fn check(processors: &[&str], snippets: &[Snippet]) {
    let (mut module, mut calls, mut input, random) =
        (String::new(), String::new(), Vec::new(), &mut fastrand::Rng::with_seed(1));
    for (number, snippet) in snippets.iter().enumerate() {
        snippet.define(number, &mut module);
        let _ = writeln!(calls, "call void @row{number}(ptr %operands, ptr %results)");
        input.extend((0..3 * ROWS).flat_map(|_| random_operand(&snippet.operand, random)));
    }
    let _ = writeln!(
        module,
        "@cells = global [{SLOT} x i8] zeroinitializer, align {SLOT}
         define void @run(ptr %in, ptr %out) {{
         entry:
           br label %loop
         loop:
           %row = phi i64 [0, %entry], [%next, %loop]
           %operands = getelementptr [3 x [{SLOT} x i8]], ptr %in, i64 %row
           %results = getelementptr [{SLOT} x i8], ptr %out, i64 %row
           {calls}
           %next = add i64 %row, 1
           %more = icmp ult i64 %next, {ROWS}
           br i1 %more, label %loop, label %done
         done:
           ret void
         }}"
    );
    let expected = run_natively(&module, &input, input.len() / 3);
    let mut failures = Vec::new();
    for processor in processors {
        let found = run_as_ptx(processor, &module, &input, expected.len());
        for (number, snippet) in snippets.iter().enumerate() {
            let slot = |bytes: &[u8], index: usize| {
                bytes[index * SLOT..][..SLOT].iter().rev().map(|it| format!("{it:02x}")).collect::<String>()
            };
            let show = |bytes: &[u8], index| format!("0x0{}", slot(bytes, index).trim_start_matches('0'));
            if let Some(row) =
                (number * ROWS..).take(ROWS).find(|&row| found[row * SLOT..][..SLOT] != expected[row * SLOT..][..SLOT])
            {
                let (operands, found, expected) =
                    ([0, 1, 2].map(|it| show(&input, 3 * row + it)), show(&found, row), show(&expected, row));
                failures.push(format!("{processor}: {}\n  of {operands:?} is {found}, not {expected}", snippet.code));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
