//! The order and the places of faults.

use planish_ir::Opcode;
use planish_verify::{Report, verify_module};

use crate::read;

fn verify_on(threads: usize, module: &planish_ir::Module) -> Report {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| verify_module(module))
}

#[test]
fn faults_come_in_input_order_on_any_number_of_threads() {
    let function = |number| {
        let (first, second) = ("%a = add i8 %b, 1", "%b = add i8 0, 1");
        let (first, second) = if number % 7 == 0 { (first, second) } else { (second, first) };
        format!("define void @f{number}() {{\n{first}\n{second}\nret void\n}}\n")
    };
    let module = read(&(0..200).map(function).collect::<String>());
    let report = verify_on(4, &module);
    assert_eq!(report.errors, verify_on(1, &module).errors);
    let names = report.errors.iter().map(|fault| module.text(module.global(fault.global.unwrap()).name()));
    assert!(names.eq((0..200).step_by(7).map(|number| format!("f{number}"))));
}

#[test]
fn a_fault_names_its_instruction_and_node() {
    let module = read("define void @f(ptr %p) {\n %a = load i8, ptr %p, !range !0\n ret void\n}\n!0 = !{i8 1}");
    let report = verify_module(&module);
    let [fault] = report.errors.as_slice() else { panic!("{report:?}") };
    assert_eq!(module.body(fault.global.unwrap()).unwrap().opcode(fault.inst.unwrap()), Opcode::Load);
    assert_eq!(module.md_operands(fault.node.unwrap()).len(), 1);
}

#[test]
fn metadata_that_nothing_reaches_is_not_checked() {
    let node = "!0 = !DIExpression(DW_OP_swap)";
    assert!(verify_module(&read(node)).is_clean());
    assert_eq!(verify_module(&read(&format!("!list = !{{!0}}\n{node}"))).debug_info.len(), 1);
}

#[test]
fn long_chains_need_no_deep_stack() {
    let length = 100_000;
    let nodes = (0..length).map(|number| format!("!{number} = !{{!{}}}\n", number + 1));
    let aliases = (0..length).map(|number| format!("@a{number} = alias i8, ptr @a{}\n", number + 1));
    let ends = format!("!list = !{{!0}}\n!{length} = !DIExpression(DW_OP_swap)\n@a{length} = alias i8, ptr @a0\n");
    let report = verify_module(&read(&(String::from_iter(nodes.chain(aliases)) + &ends)));
    assert_eq!((report.errors.len(), report.debug_info.len()), (1, 1));
}

#[test]
fn a_cycle_of_scopes_is_a_fault() {
    let module = read(
        "define void @f() !dbg !0 {\n ret void, !dbg !DILocation(scope: !1)\n}
        !0 = distinct !DISubprogram(spFlags: DISPFlagDefinition, unit: !2)
        !1 = distinct !DILexicalBlock(scope: !1)
        !2 = distinct !DICompileUnit(language: DW_LANG_C, file: !DIFile(filename: \"a\", directory: \"\"))
        !llvm.dbg.cu = !{!2}",
    );
    assert_eq!(verify_module(&module).debug_info[0].message, "a location must be in the subprogram of its function");
}
