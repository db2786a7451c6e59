//! Runs a generated module through `planish llc`, `ptxas` and the PTX interpreter.

use std::path::Path;
use std::process::Command;

use planish_gpukit::{Case, Program};
use planish_testkit::{Run, assemble};

/// The oldest and the newest architecture, and one between.
const ARCHITECTURES: [&str; 3] = ["sm_70", "sm_90", "sm_120"];

/// A kernel that calls `main`, and has what that writes put in its buffer.
const RUNTIME: &str = "
@output.end = internal addrspace(1) global ptr null

define internal i64 @write(i32 %file, ptr %bytes, i64 %size) {
  %end = load ptr, ptr addrspace(1) @output.end
  call void @llvm.memcpy.p0.p0.i64(ptr %end, ptr %bytes, i64 %size, i1 false)
  %further = getelementptr i8, ptr %end, i64 %size
  store ptr %further, ptr addrspace(1) @output.end
  ret i64 %size
}

define ptx_kernel void @run(ptr %output) {
  store ptr %output, ptr addrspace(1) @output.end
  call i32 @main()
  ret void
}
";

/// How a module's PTX fails to write `expected`, if it does. The size of that picks the architecture.
pub fn difference(planish: &Path, level: &str, module: &str, expected: &[u8]) -> Option<String> {
    let lines = module.lines().filter(|line| !(line.starts_with("declare") && line.contains("@write(")));
    let whole: String = lines.flat_map(|line| [line, "\n"]).chain([RUNTIME]).collect();
    let architecture = ARCHITECTURES[expected.len() / 8 % ARCHITECTURES.len()];
    let flags = ["llc", level, &format!("-mcpu={architecture}"), "-verify-each", "--threads=1", "-o", "-"];
    let attempt = || {
        let ptx = Command::new(planish).args(flags).env("RUST_BACKTRACE", "0").input(whole).run_text()?;
        assemble(architecture, &ptx)?;
        Case::new("run", 1, 1).output(expected).interpret(&Program::parse(&ptx)?)
    };
    attempt().err().map(|error| format!("after {}: {error:#}", flags[..3].join(" ")))
}
