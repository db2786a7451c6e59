//! Each kind of undefined behaviour is found, and its well-defined neighbour is let be.

use planish_interpreter::{Execution, Settings, Stop, run};

const PRELUDE: &str = r#"
@array = global [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 4
@fixed = constant i32 7
define i32 @reads(ptr %p) { %v = load i32, ptr %p  ret i32 %v }
define i32 @writes(ptr %p) { store i32 0, ptr %p  ret i32 0 }
define i32 @same(i32 %v) { ret i32 %v }
define i32 @throws() { call void @__cxa_throw(ptr @array, ptr @fixed, ptr null)  unreachable }
declare void @__cxa_throw(ptr, ptr, ptr)
declare i32 @personality(...)
"#;

/// Runs code that defines the `i32` result `%r`.
fn execute(layout: &str, code: &str, forgives: bool) -> Execution {
    let main = format!("define i32 @main() personality ptr @personality {{ {code}\n ret i32 %r }}");
    let module = planish_text::read(format!("target datalayout = \"{layout}\" {PRELUDE}{main}").as_bytes()).unwrap();
    run(&module, Settings { steps: 1000, garbage: 0xa5, forgives })
}

fn result(layout: &str, code: &str) -> Result<u32, Stop> {
    let execution = execute(layout, code, false);
    execution.stop.map_or(Ok(execution.behaviour.status), |(stop, _)| Err(stop))
}

#[test]
fn broken_promises_are_undefined() {
    // In each, `{a|b}` is `a` for the defined program and `b` for the undefined one.
    let cases = [
        "%r = add {nuw|nsw} i32 2147483647, 1",
        "%r = sub {nsw|nuw} i32 0, 1",
        "%r = shl {nuw|nsw} i32 1, 31",
        "%r = lshr exact i32 6, {1|2}",
        "%r = ashr i32 6, {31|32}",
        "%r = or disjoint i32 6, {1|2}",
        "%r = zext nneg i8 {1|-1} to i32",
        "%r = trunc {nsw|nuw} i64 -1 to i32",
        "%c = icmp samesign ult i8 1, {2|-2}  %r = zext i1 %c to i32",
        "%r = select i1 {true|false}, i32 1, i32 poison",
        "%r = fptoui float {-0.5|-1.0} to i32",
        "%f = fdiv {nnan|ninf} float 1.0, 0.0  %r = bitcast float %f to i32",
        "%unused = sdiv i8 -128, {-2|-1}  %r = add i32 0, 0",
        "%r = call i32 @llvm.ctlz.i32(i32 0, i1 {false|true})",
        "%r = extractelement <2 x i32> <i32 1, i32 poison>, i32 {0|1}",
        "%p = getelementptr i32, ptr @array, i64 {3|4}  %r = load i32, ptr %p",
        "%p = getelementptr inbounds i32, ptr @array, i64 {4|5}  %r = ptrtoint ptr %p to i32",
        "%p = getelementptr {nusw|nuw} i32, ptr @array, i64 -1  %r = ptrtoint ptr %p to i32",
        "%r = load i32, ptr @array, align {4|8}",
        "%r = call i32 @writes(ptr {@array|@fixed})",
        "%r = call i32 {@reads|@writes}(ptr readonly @array)",
        "%r = call i32 @reads(ptr @array) memory({argmem|inaccessiblemem}: read)",
        "%r = call i32 @reads(ptr dereferenceable({16|17}) @array)",
        "%r = call range(i32 0, {6|5}) i32 @same(i32 5)",
        "%unused = call i32 @same(i32 {|noundef} poison)  %r = add i32 0, 0",
        "%r = call {ccc|fastcc} i32 @same(i32 5)",
        "%p = alloca i32  %r = {|tail} call i32 @writes(ptr %p)",
        "%p = alloca i32  call void @llvm.lifetime.{start|end}.p0(ptr %p)  %r = call i32 @writes(ptr %p)",
        "%p = getelementptr i8, ptr @array, i64 4
         call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr @array, i64 {4|5}, i1 false)  %r = add i32 0, 0",
        "invoke i32 @throws() {|nounwind} to label %no unwind label %pad
         no: unreachable  pad: %e = landingpad [2 x i32] catch ptr @fixed  %r = add i32 0, 0",
    ];
    for case in cases {
        let [before, defined, undefined, after] = case.split(['{', '|', '}']).collect::<Vec<_>>()[..] else { panic!() };
        assert_eq!(result("e", &[before, defined, after].concat()).err(), None, "{case}");
        assert!(matches!(result("e", &[before, undefined, after].concat()), Err(Stop::Undefined(_))), "{case}");
    }
}

#[test]
fn the_layout_decides_byte_order_and_pointer_size() {
    let first_byte = "%b = load i8, ptr @array  %r = zext i8 %b to i32";
    assert_eq!([result("e", first_byte), result("E", first_byte)], [Ok(1), Ok(0)]);
    let packed = "%r = bitcast <2 x i16> <i16 1, i16 2> to i32";
    assert_eq!([result("e", packed), result("E", packed)], [Ok(0x2_0001), Ok(0x1_0002)]);
    let size = "%p = getelementptr ptr, ptr null, i32 1  %r = ptrtoint ptr %p to i32";
    assert_eq!([result("e", size), result("e-p:32:32", size)], [Ok(8), Ok(4)]);
}

#[test]
fn endless_programs_are_stopped() {
    assert_eq!(result("e", "%r = add i32 0, 0  br label %loop  loop: br label %loop  end:"), Err(Stop::TooLong));
    assert_eq!(result("e", "%r = call i32 @main()"), Err(Stop::TooLong));
}

#[test]
fn only_harmful_poison_is_blamed() {
    let execution = execute("e", "%idle = add nuw i32 -1, 2  %sum = add nuw i32 -1, 3  %r = mul i32 %sum, 2", true);
    assert_eq!((execution.stop, execution.behaviour.status), (None, 4));
    assert_eq!(execution.blamed.iter().map(|site| site.inst.as_u32()).collect::<Vec<_>>(), [1]);
}
