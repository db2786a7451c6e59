//! What has no PTX gets an error that names it and its function.

use planish_nvptx::{Options, Version};

use crate::{on, try_compile};

#[track_caller]
fn refuses(options: Options, module: &str, words: &[&str]) {
    let message = try_compile(options, module).expect_err(module);
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}

#[test]
fn code_that_cannot_be_selected() {
    let cases = [
        ("%x = load fp128, ptr %p; %y = fadd fp128 %x, %x; store fp128 %y, ptr %p", "arithmetic on fp128"),
        ("%x = load volatile x86_fp80, ptr %p", "the type x86_fp80"),
        ("%x = load volatile <vscale x 2 x i8>, ptr %p", "<vscale x 2 x i8>"),
        ("%x = load volatile [100000 x i8], ptr %p", "over 65536 elements"),
        ("store i8 0, ptr addrspace(9) null", "address space 9"),
        ("store i8 0, ptr addrspace(4) null", "writing to address space 4"),
        ("%x = load atomic i64, ptr %p monotonic, align 4", "8 bytes aligned to 4"),
        ("fence syncscope(\"agent\") acquire", "the scope \"agent\""),
        ("fence syncscope(\"cluster\") acquire", "needs sm_90 or later, not sm_80"),
        ("indirectbr ptr %p, [label %next]; next:", "'indirectbr'"),
        ("%x = call double @llvm.sin.f64(double 1.0)", "@llvm.sin has no exact PTX instruction"),
        ("%x = call ptr @llvm.returnaddress(i32 0)", "the intrinsic @llvm.returnaddress"),
        ("call void @llvm.nvvm.unheard.of()", "the intrinsic @llvm.nvvm.unheard.of"),
        ("%x = call i64 @llvm.nvvm.read.ptx.sreg.tid.x(i32 1)", "the wrong types"),
        ("call void asm \"$3\", \"\"()", "has no operand \"3\""),
        ("call void asm \"\", \"{eax}\"(i32 1)", "the constraint \"{eax}\""),
        ("call ptx_kernel void @kernel()", "calling the kernel @kernel"),
        ("%x = alloca [3000000000 x i8]", "a frame of 3000000000 bytes"),
    ];
    let declarations = "declare ptx_kernel void @kernel()\ndeclare void @llvm.nvvm.unheard.of()
                        declare i64 @llvm.nvvm.read.ptx.sreg.tid.x(i32)";
    for (code, construct) in cases {
        let module =
            format!("{declarations}\ndefine void @culprit(ptr %p) {{\n{}\nret void\n}}", code.replace(';', "\n"));
        refuses(on("sm_80"), &module, &[construct, "@culprit"]);
    }
}

#[test]
fn globals_that_cannot_be_written() {
    let cases = [
        ("@culprit = thread_local global i32 0", "thread-local"),
        ("@culprit = addrspace(3) global i32 1", "an initialiser of shared memory"),
        ("@culprit = addrspace(5) global i32 undef", "address space 5"),
        ("@culprit = global ptr @other\n@other = global ptr @culprit", "lead back"),
        ("@culprit = global ptr addrspace(3) @s\n@s = addrspace(3) global i8 undef", "the address of @s"),
        ("@culprit = alias i8, ptr @v\n@v = global i8 0", "an alias"),
        ("define ptx_kernel void @culprit() \"nvvm.maxnreg\"=\"1 { }\" { ret void }", "\"nvvm.maxnreg\" must be"),
    ];
    cases.into_iter().for_each(|(module, construct)| refuses(on("sm_80"), module, &[construct, "@culprit"]));
    refuses(on("sm_80"), "target triple = \"nvptx-nvidia-cuda\"", &["not for nvptx64"]);
}

#[test]
fn a_version_that_is_asked_for_is_never_raised() {
    let module = "define ptr @f(i32 %n) { %p = alloca i8, i32 %n ret ptr %p }";
    assert!(try_compile(on("sm_80"), module).unwrap().contains(".version 7.3\n"));
    refuses(Options { version: Some(Version(70)), ..on("sm_80") }, module, &["needs PTX 7.3 or later, not 7.0"]);
    refuses(Options { version: Some(Version(70)), ..on("sm_90") }, "", &["sm_90 needs PTX 7.8"]);
}
