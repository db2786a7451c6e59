//! Each error names its cause and its place.

use planish_text::read;

/// Checks the message for `marked`, in which `«` stands just before the wrong text.
#[track_caller]
fn check(marked: &str, message: &str) {
    let error = read(marked.replace('«', "").as_bytes()).expect_err("the text is invalid");
    assert_eq!((error.message(), Some(error.offset())), (message, marked.find('«')));
}

#[track_caller]
fn check_body(marked: &str, message: &str) {
    check(&format!("define void @f(i32 %a, ptr %p) {{\n{marked}\nret void\n}}"), message);
}

#[test]
fn structure() {
    check("«int main() {}", "expected a top-level entity, found 'int'");
    check("@a = global i8 0 «1", "expected a top-level entity, found '1'");
    check("@a = global i8«", "expected a value, found the end of the file");
    check("@a = global [1 x i8] c«\"x", "this string is never closed");
    check("@a = global i8 0 «/* x", "this comment is never closed");
    check("@a = global i8 0  «@a = global i8 1", "'@a' is already defined");
    check("@3 = global i8 0  «@2 = global i8 1", "numbers must rise: expected '@4' or higher");
    check("@a = global i8 0, «comdat", "the comdat '$a' is not defined");
    check("declare «internal void @f()", "a function's declaration cannot have 'internal' linkage");
    assert_eq!(read(b"\xff\xfe@\0").unwrap_err().message(), "the file is UTF-16: save it as UTF-8");
}

#[test]
fn a_missing_bracket_is_found_where_it_is_missed() {
    let source = "define void @f() {\n  call void @g()\n  ret void\n«define void @g() {\n  ret void\n}\n";
    check(source, "expected an instruction, found 'define'");
}

#[test]
fn the_earliest_error_wins() {
    let later = "!0 = !{i8}  %t = type { void }  attributes #0 = { fast }  @v = global";
    check(&format!("define void @f() {{ «retr void }}  {later}"), "expected an instruction, found 'retr'");
    check("define ptr @f() { ret ptr @v }  @v = «globl i8 0", "expected 'global' or 'constant', found 'globl'");
}

#[test]
fn types() {
    check("@a = external global «%t", "the type '%t' is not defined");
    check("@a = external global «i0", "an integer type has from 1 to 8388608 bits");
    check("@a = external global <2 x «[1 x i8]>", "'[1 x i8]' cannot be the element of a vector");
    check("@a = external global ptr«*", "'ptr*' is no type: write 'ptr'");
    check("«%a = type { [2 x %b] }  %b = type { %a }", "a struct in this type contains itself");
}

#[test]
fn constants() {
    check("@a = global [2 x i8] «[i8 1]", "'[2 x i8]' has 2 elements, but this constant has 1");
    check("@a = global { i8 } { «i16 1 }", "this has type 'i16', but 'i8' is expected");
    check("@a = global float «0.1", "the type cannot hold this value exactly");
    check("@a = global i32 «1.0", "expected an integer for type 'i32'");
    check("@a = global i32 «null", "'null' cannot have type 'i32'");
    check("@a = global ptr addrspace(1) «@a", "this global has type 'ptr', but 'ptr addrspace(1)' is expected");
    check("@a = global ptr «@b", "'@b' is not defined");
    check("@a = global ptr blockaddress(@f, «%b)  define void @f() { ret void }", "the function has no block '%b'");
}

#[test]
fn use_list_orders() {
    check_body("ret void  uselistorder «i32 %a, { 1, 0 }", "this value has 0 uses, but 2 are put in order");
    check("@v = global ptr @v  uselistorder «ptr @v, { 1, 0 }", "this value has 1 uses, but 2 are put in order");
    check("@v = global i8 0  uselistorder ptr @v, «{ 2, 0 }", "each use must be listed exactly once");
    check("declare void @f()  uselistorder_bb @f, «%b, { 1, 0 }", "the function has no body, and so no block '%b'");
}

#[test]
fn attributes() {
    check("declare void @f(i8 «nounwind)", "'nounwind' does not apply to a parameter");
    check("declare void @f(ptr align «3)", "an alignment must be a power of two");
    check("declare void @f() memory(argmem: read, «write)", "the default access must come first");
    check("declare void @f(i8 range(i8 0, «300))", "this bound does not fit in 'i8'");
}

#[test]
fn bodies() {
    check_body("%b = add i32 %a, «%c", "'%c' is not defined");
    check_body("%b = add i64 «%a, 1", "'%a' has type 'i32', but 'i64' is expected");
    check_body("%b = add i8 %c, 1  «%c = add i32 %a, 1", "this value has type 'i32', but was used before as 'i8'");
    check_body("«%a = add i32 1, 1", "'%a' is already defined");
    check_body("«%b = store i32 %a, ptr %p", "an instruction that has no result cannot have a name");
    check_body("br label «%a", "'%a' is not a block");
    check_body("%b = getelementptr { i8 }, ptr %p, i32 0, «i32 1", "this index selects no element of '{ i8 }'");
    check_body("store [1 x i32] [i32 «%a], ptr %p", "a local name cannot be used here");
    check_body("call void (i8) %p(i8 1, «i8 2)", "the call has more arguments than its type has parameters");
    check_body("br label %b  b: «%c = phi i8 [ 1, %b ]", "a phi must have one entry for each edge into its block");
}

#[test]
fn metadata() {
    let mixed = "#dbg_label(!0, !0)  «call void @llvm.dbg.label(metadata !0)  ret void }  !0 = !{}";
    let message = "a module that has debug records cannot also call debug intrinsics";
    check(&format!("define void @f() {{ {mixed}"), message);
    check("!0 = !{«!1}", "'!1' is not defined");
    check("!0 = !{}  «!0 = !{}", "'!0' is already defined");
    check("!0 = !DILocation(line: 1«)", "'!DILocation' needs the field 'scope'");
    check("!0 = !DILocation(line: 1, «line: 2)", "the field 'line' is given twice");
    check("!0 = !DILocation(column: «65536)", "column is too large: the limit is 65535");
    check("!0 = !DIBasicType(«colour: 1)", "'!DIBasicType' has no field 'colour'");
    check("!0 = !DIBasicType(tag: «DW_TAG_nothing)", "expected a DWARF tag, found 'DW_TAG_nothing'");
    check("!0 = «!DIAssignID()", "this '!DIAssignID' must be marked 'distinct'");
}
