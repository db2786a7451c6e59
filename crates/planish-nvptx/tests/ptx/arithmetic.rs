//! Every operation, on every kind of type, gives what it gives on a CPU.

use crate::oracle::{Snippet, check};

const INTEGERS: [&str; 11] = ["i1", "i5", "i8", "i16", "i24", "i32", "i47", "i64", "i65", "i128", "i200"];
const INTEGER_VECTORS: [&str; 4] = ["<4 x i8>", "<3 x i16>", "<2 x i128>", "<5 x i3>"];
const FLOATS: [&str; 7] = ["half", "bfloat", "float", "double", "<2 x half>", "<3 x bfloat>", "<2 x double>"];

fn each(types: &[&str], result: &str, names: &str, code: &str) -> Vec<Snippet> {
    let snippets =
        |ty: &&str| Vec::from_iter(names.split(' ').map(|name| Snippet::new(ty, result, &code.replace("NAME", name))));
    types.iter().flat_map(snippets).collect()
}

fn check_all<const N: usize>(processors: &[&str], groups: [Vec<Snippet>; N]) {
    check(processors, &Vec::from_iter(groups.into_iter().flatten()));
}

#[test]
fn integer_instructions() {
    let types = [&INTEGERS[..], &INTEGER_VECTORS].concat();
    // The sums leave junk above narrow values, which the next operation must not see.
    let junk = "%x = add $T %a, %c; %y = sub $T %b, %c";
    let groups = [
        each(&types, "$T", "add sub mul xor", "%x = NAME $T %a, %b; %y = and $T %x, %c; %r = or $T %y, %b"),
        each(&types, "$T", "mul", "%x = NAME $T %a, %b; %r = add $T %c, %x"),
        each(&types[1..], "$T", "shl lshr ashr", &format!("{junk}; %n = urem $T %y, #($W); %r = NAME $T %x, %n")),
        each(
            &["i128", "i200"],
            "$T",
            "shl lshr ashr",
            "%x = NAME $T %a, 64; %y = NAME $T %b, 100; %z = NAME $T %c, 3; %s = xor $T %x, %y; %r = add $T %s, %z",
        ),
        each(
            &types[1..],
            "$T",
            "udiv srem sdiv",
            &format!(
                "{junk}; %z = icmp ule $T %y, #(-2); %e = select $B %z, $T %y, $T #(3); %o = icmp eq $T %e, #(0)
             %d = select $B %o, $T #(1), $T %e; %r = NAME $T %x, %d"
            ),
        ),
        each(&types, "$B", "eq ne ult sge", &format!("{junk}; %r = icmp NAME $T %x, %y")),
        each(&INTEGERS[..10], "i200", "zext sext", &format!("{junk}; %r = NAME $T %x to $R")),
        each(&INTEGERS[..5], "i32", "zext sext", &format!("{junk}; %r = NAME $T %x to $R")),
        each(&INTEGERS[2..], "i5", "trunc", "%r = NAME $T %a to $R"),
        each(
            &["i32", "i16"],
            "i64",
            "zext sext",
            "%x = NAME $T %a to $R; %y = NAME $T %b to $R; %z = zext $T %c to $R; %p = mul $R %x, %y
             %q = mul $R %x, %z; %s = shl $R %y, 31; %t = xor $R %p, %q; %r = add $R %t, %s",
        ),
    ];
    check_all(&["sm_90"], groups);
}

#[test]
fn division_by_constants() {
    let divisors = "1 2 3 7 10 14 25 64 127 -2 -7 -128";
    let large = "641 1000000007 2147483647 -2147483648";
    let groups = ["udiv", "sdiv", "urem", "srem"].map(|opcode| {
        let code = format!("%r = {opcode} $T %a, NAME");
        let mut snippets = each(&["i8", "i16", "i32", "i64"], "$T", divisors, &code);
        snippets.extend(each(&["i32", "i47", "i64"], "$T", large, &code));
        snippets.extend(each(&["i64"], "$T", "9223372036854775807 -9223372036854775808 6148914691236517205", &code));
        snippets
    });
    check_all(&["sm_90"], groups);
}

#[test]
fn integer_intrinsics() {
    let types = ["i5", "i8", "i32", "i47", "i64", "i65", "i256", "<4 x i8>"];
    let groups = [
        each(&types, "$T", "smin umax uadd.sat usub.sat sadd.sat ssub.sat", "%r = call $T @llvm.NAME($T %a, $T %b)"),
        each(&types, "$T", "abs ctlz cttz", "%x = add $T %a, %b; %r = call $T @llvm.NAME($T %x, i1 false)"),
        each(&types, "$T", "ctpop bitreverse", "%x = add $T %a, %b; %r = call $T @llvm.NAME($T %x)"),
        each(&["i16", "i32", "i48", "i64", "i80", "i256"], "$T", "bswap", "%r = call $T @llvm.NAME($T %a)"),
        each(
            &types,
            "$T",
            "fshl fshr",
            "%x = call $T @llvm.NAME($T %a, $T %b, $T %c); %r = call $T @llvm.NAME($T %x, $T %a, $T #(3))",
        ),
        each(&types[..5], "$T", "ushl.sat sshl.sat", "%n = urem $T %b, #($W); %r = call $T @llvm.NAME($T %a, $T %n)"),
        each(&types[..6], "i8", "scmp ucmp", "%r = call $R @llvm.NAME($T %a, $T %b)"),
        each(
            &types[..6],
            "$T",
            "uadd sadd usub ssub umul smul",
            "%p = call {$T, $B} @llvm.NAME.with.overflow($T %a, $T %b); %v = extractvalue {$T, $B} %p, 0
             %o = extractvalue {$T, $B} %p, 1; %r = select $B %o, $T %c, $T %v",
        ),
    ];
    check_all(&["sm_90"], groups);
}

#[test]
fn vectors() {
    let (shorts, bytes) = (["<5 x i16>"], ["<8 x i8>"]);
    let groups = [
        each(&shorts, "i16", "add mul and or xor smin smax umin umax", "%r = call $R @llvm.vector.reduce.NAME($T %a)"),
        each(&["<3 x float>"], "float", "fadd fmul", "%r = call $R @llvm.vector.reduce.NAME(float 2.0, $T %a)"),
        each(
            &["<16 x i8>", "<8 x half>", "<128 x i1>", "<4 x i32>", "i128"],
            "<2 x i64>",
            "bitcast",
            "%r = NAME $T %a to $R",
        ),
        each(&["i120", "<5 x i24>", "<3 x i40>"], "<8 x i15>", "bitcast", "%r = NAME $T %a to $R"),
        each(&bytes, "<3 x i8>", "shufflevector", "%r = NAME $T %a, $T %b, <3 x i32> <i32 9, i32 0, i32 15>"),
        each(
            &bytes,
            "$T",
            "vector",
            "%x = call <2 x i8> @llvm.NAME.extract($T %a, i64 4)
             %r = call $T @llvm.NAME.insert($T %b, <2 x i8> %x, i64 2)",
        ),
        each(&["<2 x float>"], "$T", "ldexp", "%r = call $T @llvm.NAME($T %a, <2 x i32> <i32 -7, i32 3>)"),
        each(&bytes, "<8 x i32>", "zext sext", "%r = NAME $T %a to $R"),
        each(
            &bytes,
            "$T",
            "vector.reverse",
            "%x = call $T @llvm.NAME($T %a); %s = call $T @llvm.stepvector(); %r = add $T %x, %s",
        ),
        each(
            &bytes,
            "$T",
            "insertelement",
            "%k = extractelement $T %c, i32 0; %i = and i8 %k, 7; %j = lshr i8 %k, 5
             %e = extractelement $T %b, i8 %j; %r = NAME $T %a, i8 %e, i8 %i",
        ),
        each(
            &bytes,
            "$T",
            "select",
            "%k = extractelement $T %c, i32 5; %p = trunc i8 %k to i1; %r = NAME i1 %p, $T %a, $T %b",
        ),
        each(
            &shorts,
            "$T",
            "masked",
            "%p = alloca $T; store $T %a, ptr %p; %m = icmp slt $T %a, %b
             call void @llvm.NAME.store($T %b, ptr align 2 %p, $B %m); %n = icmp ult $T %c, %b
             %v = call $T @llvm.stepvector(); %q = getelementptr i16, ptr %p, $T %v
             %r = call $T @llvm.NAME.gather(<5 x ptr> align 2 %q, $B %n, $T %c)",
        ),
    ];
    check_all(&["sm_90"], groups);
}

#[test]
fn floats() {
    let scalars = &FLOATS[..4];
    let groups = [
        each(&FLOATS, "$T", "fadd fsub fmul fdiv frem", "%n = fneg $T %b; %r = NAME $T %a, %n"),
        each(&FLOATS[..5], "$B", "oeq one ugt ole ord", "%r = fcmp NAME $T %a, %b"),
        each(&FLOATS[..5], "$T", "fabs sqrt floor ceil trunc rint round", "%r = call $T @llvm.NAME($T %a)"),
        each(&FLOATS[..5], "$T", "copysign minimum maximum", "%r = call $T @llvm.NAME($T %a, $T %b)"),
        each(scalars, "$T", "minnum maxnum", "%m = call $T @llvm.NAME($T %a, $T %b); %r = fadd $T %m, #(0.0)"),
        each(&FLOATS[2..4], "$T", "fma", "%r = call $T @llvm.NAME($T %a, $T %b, $T %c)"),
        each(scalars, "i1", "2 3 4 96 264 128 912", "%r = call i1 @llvm.is.fpclass($T %a, i32 NAME)"),
    ];
    check_all(&["sm_75", "sm_90"], groups);
}

#[test]
fn conversions() {
    let (scalars, wide) = (&FLOATS[..4], &FLOATS[2..4]);
    let exponent = "%k = fptrunc $T %b to half; %h = bitcast half %k to i16; %s = sext i16 %h to i32
             %u = fcmp uno $T %b, %b; %e = select i1 %u, i32 0, i32 %s";
    let groups = [
        each(&FLOATS[..3], "double", "fpext", "%r = NAME $T %a to $R"),
        each(wide, "half", "fptrunc", "%r = NAME $T %a to $R"),
        each(wide, "bfloat", "fptrunc", "%r = NAME $T %a to $R"),
        each(&["i1", "i8", "i16"], "bfloat", "sitofp uitofp", "%r = NAME $T %a to $R"),
        each(&INTEGERS[..10], "float", "sitofp uitofp", "%r = NAME $T %a to $R"),
        each(&["i32", "i64", "i128", "i200"], "double", "sitofp uitofp", "%r = NAME $T %a to $R"),
        each(scalars, "i5", "fptosi fptoui", "%r = call $R @llvm.NAME.sat($T %a)"),
        each(scalars, "i64", "fptosi fptoui", "%r = call $R @llvm.NAME.sat($T %a)"),
        each(wide, "i128", "fptosi fptoui", "%r = call $R @llvm.NAME.sat($T %a)"),
        each(
            wide,
            "$T",
            "2039 293",
            &format!("{exponent}; %n = srem i32 %e, NAME; %r = call $T @llvm.ldexp($T %a, i32 %n)"),
        ),
        each(
            wide,
            "$T",
            "powi",
            &format!(
                "{exponent}; %n = srem i32 %e, 9; %x = call $T @llvm.NAME($T %a, i32 %n)
             %r = call $T @llvm.NAME($T %x, i32 -5)"
            ),
        ),
        each(wide, "$T", "0 1", "%p = call {$T, $T} @llvm.modf($T %a); %r = extractvalue {$T, $T} %p, NAME"),
        each(wide, "$T", "frexp", "%p = call {$T, i32} @llvm.NAME($T %a); %r = extractvalue {$T, i32} %p, 0"),
        each(wide, "i32", "frexp", "%p = call {$T, i32} @llvm.NAME($T %a); %r = extractvalue {$T, i32} %p, 1"),
    ];
    check_all(&["sm_75", "sm_90"], groups);
}

#[test]
fn atomics() {
    // The cell is the second of three, so that a narrow one has neighbours within its word.
    let in_cell = |operation: &str| {
        format!(
            "%p = getelementptr $T, ptr @cells, i64 1; %q = getelementptr $T, ptr @cells, i64 2
             store $T %c, ptr @cells; store $T %a, ptr %p; store $T %c, ptr %q; {operation}
             %left = load $T, ptr @cells; %new = load $T, ptr %p; %right = load $T, ptr %q"
        )
    };
    let mixed = "%x = mul $T %new, 3; %y = add $T %x, %old; %z = add $T %left, %right; %r = xor $T %y, %z";
    let (update, widths) = (in_cell("%old = atomicrmw NAME ptr %p, $T %b seq_cst"), ["i8", "i16", "i32", "i64"]);
    let exchange = in_cell(
        "%is.odd = trunc $T %c to i1; %guess = select i1 %is.odd, $T %a, $T %c
         %pair = cmpxchg ptr %p, $T %guess, $T %b NAME monotonic; %seen = extractvalue {$T, i1} %pair, 0
         %ok = extractvalue {$T, i1} %pair, 1; %mark = zext i1 %ok to $T; %old = add $T %seen, %mark",
    );
    let operations = "xchg add sub and nand or xor max umin uinc_wrap udec_wrap usub_cond usub_sat";
    let groups = [
        each(&widths, "$T", operations, &format!("{update}; {mixed}")),
        each(&widths, "$T", "acq_rel", &format!("{exchange}; {mixed}")),
        each(
            &["i8", "i64"],
            "$T",
            "add",
            "%p = alloca $T; store $T %a, ptr %p; %x = atomicrmw NAME ptr %p, $T %b acquire; %y = load $T, ptr %p
             %r = xor $T %x, %y",
        ),
        each(&["half", "double"], "$T", "fadd fsub fmaximum", &format!("{update}; %r = fadd $T %new, %old")),
    ];
    check_all(&["sm_90"], groups);
}
