//! An emitter hook that ends the assembly with a table of GC roots: `llc -passes-ep-pre-emit=gc-roots`.

use planish::codegen::{EmitterHook, MachineFunction};
use planish::prelude::*;

pub struct RootTable;

impl EmitterHook for RootTable {
    fn after_module(&self, m: &Module, functions: &[MachineFunction], out: &mut String) -> PassResult {
        *out += "\n// GC roots: function, frame size, offset\n";
        for MachineFunction { id, frame, .. } in functions {
            for offset in frame.gc_roots.iter().filter_map(|root| frame.objects[root.slot].offset) {
                // Quoting keeps a line break in a name from ending the comment.
                *out += &format!("// {:?}, {}, {offset}\n", m.name_of(*id), frame.size());
            }
        }
        Ok(())
    }
}
