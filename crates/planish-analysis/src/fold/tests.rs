//! Folds random operations on awkward constants, and compares with LLVM.

use fastrand::Rng;
use planish_ir::{Block, Module, Value};
use planish_testkit::{Run, llvm};

use super::{float_value, fold_instruction};

const CASES: usize = 6000;
const WIDTHS: [u32; 7] = [1, 8, 16, 32, 33, 64, 128];
const FLOATS: [&str; 5] = ["half", "float", "double", "x86_fp80", "fp128"];
const TABLE: &str = "@table = constant { i8, i32, [3 x i16], <2 x float>, [5 x i8], i128 } { i8 -3, i32 305419896, \
    [3 x i16] [i16 1, i16 -2, i16 772], <2 x float> <float 1.5, float -0.0>, [5 x i8] c\"abcde\", i128 -987654321987 }\n";

fn pick<'a>(rng: &mut Rng, words: &'a str) -> &'a str {
    rng.choice(words.split(' ').collect::<Vec<_>>()).unwrap()
}

fn int(rng: &mut Rng, width: u32) -> String {
    let edge = [0, 1, 2, -1, 1 << (width - 1), !(-1 << (width - 1)), width.into(), rng.i128(0..40), rng.i128(..)];
    (rng.choice(edge).unwrap() << (128 - width) >> (128 - width)).to_string()
}

/// An operand of type `ty`, which `setup` computes from a literal.
fn float(rng: &mut Rng, ty: &str, setup: &mut String) -> String {
    let edge = [0.0, -0.0, 1.0, -1.0, 0.5, 2.5, -3.5, 255.9, 3e9, 1e30, f64::INFINITY, f64::NAN, rng.f64() * 100.0];
    let (bits, name) = (rng.choice(edge).unwrap().to_bits(), format!("%f{}", setup.len()));
    let conversion = if ty == "double" {
        "bitcast"
    } else if ty == "half" || ty == "float" {
        "fptrunc"
    } else {
        "fpext"
    };
    *setup += &format!("{name} = {conversion} double 0x{bits:016X} to {ty}\n");
    name
}

/// The result type and the instructions of one case.
fn case(rng: &mut Rng) -> (String, String) {
    let (width, real, mut setup) = (rng.choice(WIDTHS).unwrap(), rng.choice(FLOATS).unwrap(), String::new());
    let (i, a, b, c) = (format!("i{width}"), int(rng, width), int(rng, width), int(rng, width));
    let (x, y) = (float(rng, real, &mut setup), float(rng, real, &mut setup));
    let (ty, last) = match rng.u8(..13) {
        0 | 1 => {
            (&*i, format!("{} {i} {a}, {b}", pick(rng, "add sub mul udiv sdiv urem srem shl lshr ashr and or xor")))
        }
        2 => ("i1", format!("icmp {} {i} {a}, {b}", pick(rng, "eq ne ult ule ugt uge slt sle sgt sge"))),
        3 => {
            let name = pick(rng, "umin umax smin smax uadd.sat usub.sat sadd.sat ssub.sat");
            (&*i, format!("call {i} @llvm.{name}({i} {a}, {i} {b})"))
        }
        4 => (&*i, format!("call {i} @llvm.{}({i} {a}, i1 false)", pick(rng, "abs ctlz cttz"))),
        5 => (&*i, format!("call {i} @llvm.{}({i} {a}, {i} {b}, {i} {c})", pick(rng, "fshl fshr"))),
        6 => {
            let name = pick(rng, "uadd sadd usub ssub umul smul");
            setup += &format!("%pair = call {{{i}, i1}} @llvm.{name}.with.overflow({i} {a}, {i} {b})\n");
            ("i1", format!("extractvalue {{{i}, i1}} %pair, 1"))
        }
        7 => (real, format!("{} {real} {x}, {y}", pick(rng, "fadd fsub fmul fdiv frem"))),
        8 => ("i1", format!("fcmp {} {real} {x}, {y}", pick(rng, "oeq ogt oge olt ole one ord uno ueq ugt ule une"))),
        9 if rng.bool() => (real, format!("{} {i} {a} to {real}", pick(rng, "uitofp sitofp"))),
        9 => (&*i, format!("{} {real} {x} to {i}", pick(rng, "fptoui fptosi"))),
        10 => (real, format!("call {real} @llvm.{}({real} {x})", pick(rng, "fabs floor ceil trunc round rint"))),
        11 => {
            let ty = rng.choice(["<4 x i16>", "<2 x i32>", "<64 x i1>", "double"]).unwrap();
            setup += &format!("%lanes = bitcast i64 {} to {ty}\n", int(rng, 64));
            ("<8 x i8>", format!("bitcast {ty} %lanes to <8 x i8>"))
        }
        _ => {
            let ty = rng.choice(["i8", "i16", "i32", "i64", "<2 x i16>"]).unwrap();
            (ty, format!("load {ty}, ptr getelementptr (i8, ptr @table, i64 {})", rng.u8(..50)))
        }
    };
    (ty.to_owned(), format!("{setup}%result = {last}\nret {ty} %result\n"))
}

/// What a function of one block returns, if that folds.
fn evaluate(m: &Module, name: &str) -> Option<Value> {
    let body = m.body(m.global_named(name)?)?;
    let mut results = vec![None; body.inst_count()];
    for inst in body.insts(Block::ENTRY) {
        let known = |value: &Value| value.as_inst().map_or(Some(*value), |inst| results[inst.as_u32() as usize]);
        let operands: Option<Vec<Value>> = body.operands(inst).iter().map(known).collect();
        if body.opcode(inst).is_terminator() {
            return Some(operands?[0]);
        }
        results[inst.as_u32() as usize] = operands.and_then(|operands| fold_instruction(m, body, inst, &operands));
    }
    None
}

#[test]
fn folding_agrees_with_llvm() {
    for (seed, layout) in [(0, "e"), (1, "E")] {
        let mut rng = Rng::with_seed(seed);
        let cases: Vec<_> = (0..CASES).map(|_| case(&mut rng)).collect();
        let functions = |name: &str| {
            let define = |(index, (ty, body)): (usize, &(String, String))| {
                format!("define {ty} @{name}{index}() {{\n{body}}}\n")
            };
            cases.iter().enumerate().map(define).collect::<String>()
        };
        let input = format!("target datalayout = \"{layout}\"\n{TABLE}{}", functions("theirs"));
        let folded = llvm("opt").args(["-S", "-passes=instsimplify"]).input(input.as_bytes()).run().unwrap();
        let unfolded = llvm("opt").args(["-S"]).input(input.replace("@theirs", "@ours").as_bytes()).run().unwrap();
        let unfolded = String::from_utf8(unfolded).unwrap();
        let definitions =
            unfolded.split("\n\n").filter(|part| part.starts_with("define")).collect::<Vec<_>>().join("\n");
        let m = planish_text::read(&[folded, definitions.into_bytes()].concat()).unwrap();

        let mut compared = 0;
        for (index, (_, text)) in cases.iter().enumerate() {
            let (ours, theirs) = (evaluate(&m, &format!("ours{index}")), evaluate(&m, &format!("theirs{index}")));
            let Some((ours, theirs)) = ours.zip(theirs) else { continue };
            let is_nan = |value| m.constant_type(value).is_float() && float_value(&m, value).is_some_and(f64::is_nan);
            // A signed division that overflows is undefined, and LLVM gives some of those a value.
            let is_undefined =
                ours.is_poison() && (text.contains("srem") || text.contains("sdiv")) && text.contains(", -1");
            assert!(
                ours == theirs || theirs.is_poison() || is_undefined || (is_nan(ours) && is_nan(theirs)),
                "{layout}:\n{text}"
            );
            compared += 1;
        }
        assert!(compared > CASES * 9 / 10, "only {compared} cases fold");
    }
}
