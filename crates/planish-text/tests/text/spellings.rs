//! Older and shorter ways of writing things.

use planish_testkit::canonical;

use crate::reprinted;

#[track_caller]
fn assert_same(written: &str, meaning: &str) {
    assert_eq!(reprinted(written), reprinted(meaning));
}

#[test]
fn typed_pointers_are_opaque() {
    assert_same(
        "%node = type { %node*, i8 addrspace(3)* }
         @head = global %node zeroinitializer
         @bytes = global i8* bitcast (%node* @head to i8*)
         @handler = global void (i32, ...)** null",
        "%node = type { ptr, ptr addrspace(3) }
         @head = global %node zeroinitializer
         @bytes = global ptr @head
         @handler = global ptr null",
    );
}

#[test]
fn old_attributes_become_new_ones() {
    assert_same(
        "declare void @f(i8* nocapture readonly) argmemonly readonly  declare void @g() #0  attributes #0 = { readnone }",
        "declare void @f(ptr readonly captures(none)) memory(argmem: read)  declare void @g() memory(none)",
    );
}

#[test]
fn a_removed_constant_expression_becomes_an_instruction() {
    let text = reprinted("@v = extern_weak global i8  define i1 @f() { ret i1 icmp eq (i8* @v, i8* null) }");
    assert!(text.contains("= icmp eq ptr @v, null\n"), "{text}");
}

#[test]
fn intrinsics_need_no_declaration_nor_the_right_suffix() {
    let calls = |first: &str, second: &str| {
        format!("define void @f() {{ call i8 @{first}(i8 1, i8 2)  call i16 @{second}(i16 1, i16 2)  ret void }}")
    };
    let declarations = "declare i16 @llvm.umax.i16(i16, i16)  declare i8 @llvm.umax.i8(i8, i8)";
    assert_same(&calls("llvm.umax.i8", "llvm.umax.i8"), &(calls("llvm.umax.i8", "llvm.umax.i16") + declarations));
}

#[test]
fn an_upgraded_intrinsic_is_declared_where_llvm_puts_it() {
    let source = "define void @f() { call i8 @llvm.umax(i8 1, i8 2)  call i8 @llvm.ctlz.i8(i8 1)  ret void }";
    assert_eq!(canonical(reprinted(source)).unwrap(), canonical(source).unwrap());
}

#[test]
fn expressions_of_plain_integers_are_integers() {
    let expression = "xor (i8 trunc (i16 add (i16 256, i16 5) to i8), i8 sub (i8 ptrtoint (ptr null to i8), i8 1))";
    assert_same(&format!("@v = global i8 {expression}"), "@v = global i8 -6");
}

#[test]
fn numbers_may_be_skipped_or_left_out() {
    assert_same(
        "@7 = global i8 0  define i8 @9(i8 %4000000000) { load i8, ptr @7  br label %4000000009  4000000009: ret i8 %4000000002 }",
        "@0 = global i8 0  define i8 @1(i8 %0) { 1: %2 = load i8, ptr @0, align 1  br label %3  3: ret i8 %2 }",
    );
}

#[test]
fn alignments_default_to_those_of_the_target() {
    let text = reprinted("target triple = \"x86_64-linux\"  define void @f(ptr %p) { load i128, ptr %p  ret void }");
    assert!(text.contains("load i128, ptr %p, align 16"), "{text}");
}

#[test]
fn summaries_and_use_list_orders_are_read_past() {
    assert_same(
        "define i8 @f(i8 %a) { %b = add i8 %a, %a  ret i8 %b  uselistorder i8 %a, { 1, 0 } }
         ^0 = module: (path: \"f.o\", hash: (0, 0, 0, 0, 0))  ^1 = blockcount: 1",
        "define i8 @f(i8 %a) { %b = add i8 %a, %a  ret i8 %b }",
    );
}

#[test]
fn attributes_may_go_on_after_a_line_break() {
    assert_same(
        "declare void @f(i8 noundef%a, i8 noundef\n signext %b)",
        "declare void @f(i8 noundef, i8 noundef signext)",
    );
}
