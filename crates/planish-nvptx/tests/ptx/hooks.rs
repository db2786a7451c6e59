//! Passes and hooks of one's own, in the code generator.

use planish_codegen::{EmitterHook, MachineFunction, MachineInst, Role, emitter_step, machine_function_step};
use planish_ir::Module;
use planish_pass::{ExtensionPoint, PassResult};

use crate::{compile_with, on};

struct Marks;

fn mark(text: String, out: &mut String) -> PassResult {
    *out += &format!("// mark {text}\n");
    Ok(())
}

impl EmitterHook for Marks {
    fn before_module(&self, _: &Module, out: &mut String) -> PassResult {
        mark("first".to_owned(), out)
    }

    fn before_function(&self, m: &Module, function: &MachineFunction, out: &mut String) -> PassResult {
        mark(format!("before {}", m.name_of(function.id)), out)
    }

    fn after_function(&self, m: &Module, function: &MachineFunction, out: &mut String) -> PassResult {
        mark(format!("after {}", m.name_of(function.id)), out)
    }

    fn after_module(&self, _: &Module, functions: &[MachineFunction], out: &mut String) -> PassResult {
        mark(format!("frames {:?}", Vec::from_iter(functions.iter().map(|function| function.frame.size()))), out)
    }
}

#[test]
fn hooks_surround_each_function_and_machine_passes_edit_it() {
    let module = "define void @a() { ret void }\ndefine ptr @b() { %p = alloca i64 ret ptr %p }";
    let ptx = compile_with(on("sm_90"), module, |registry| {
        registry.add(emitter_step("marks", Marks));
        registry.add(machine_function_step("event", |_, function| {
            function.blocks[function.layout[0]].insert(0, MachineInst::new(Role::Effect, "pmevent 3", &[]));
            Ok(())
        }));
        registry.extend(ExtensionPoint::PreIsel, "marks").unwrap();
        registry.extend(ExtensionPoint::PostIsel, "event").unwrap();
    });
    let ptx = ptx.unwrap();
    let kept = ptx.lines().filter_map(|line| line.strip_prefix("// mark ").or(line.strip_prefix("\tpmevent ")));
    assert_eq!(
        Vec::from_iter(kept),
        ["first", "before a", "3;", "after a", "before b", "3;", "after b", "frames [0, 8]"]
    );
    assert!(ptx.starts_with("// mark first\n") && ptx.ends_with("8]\n"));
    planish_testkit::assemble("sm_90", &ptx).unwrap();
}
