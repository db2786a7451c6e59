//! Each `programs/*.ll` defines `@run(ptr input, ptr output)`, which must write what it writes on a CPU.

use crate::oracle::{run_as_ptx, run_natively};

const OUTPUT_BYTES: usize = 256;

fn check(module: &str) {
    let input = Vec::from_iter((0..=255u8).map(|index| index.wrapping_mul(73).wrapping_add(5)));
    let expected = run_natively(module, &input, OUTPUT_BYTES);
    assert!(expected.iter().any(|&byte| byte != 0));
    assert_eq!(run_as_ptx("sm_90", module, &input, OUTPUT_BYTES), expected);
}

#[test]
fn calls() {
    check(include_str!("programs/calls.ll"));
}

#[test]
fn control_flow() {
    check(include_str!("programs/control.ll"));
}

#[test]
fn variables() {
    check(include_str!("programs/variables.ll"));
}

/// A CPU's `va_list` is not a GPU's, so the result is stated.
#[test]
fn variadic_arguments() {
    let module = "
        define i64 @sum(i32 %first, ...) {
          %list = alloca ptr
          %copy = alloca ptr
          call void @llvm.va_start(ptr %list)
          %a = va_arg ptr %list, i32
          call void @llvm.va_copy(ptr %copy, ptr %list)
          %b = va_arg ptr %list, double
          %c = va_arg ptr %list, i8
          %d = va_arg ptr %list, i64
          %again = va_arg ptr %copy, double
          call void @llvm.va_end(ptr %list)
          %x = fmul double %b, %again
          %y = fptosi double %x to i64
          %narrow = add i32 %a, %first
          %z = zext i32 %narrow to i64
          %w = sext i8 %c to i64
          %s = add i64 %y, %z
          %t = add i64 %w, %d
          %r = add i64 %s, %t
          ret i64 %r
        }
        define void @run(ptr %in, ptr %out) {
          %r = call i64 (i32, ...) @sum(i32 1, i32 20, double 30.0, i8 -4, i64 50000)
          store i64 %r, ptr %out
          ret void
        }";
    assert_eq!(run_as_ptx("sm_90", module, &[0], 8), 50917u64.to_le_bytes());
}
