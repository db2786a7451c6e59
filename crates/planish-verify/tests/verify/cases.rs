//! Small modules with the verdict that each must get, from planish and from LLVM.
//!
//! A file in `cases/` is a list of modules, each under a heading: `;; valid`, or `;; error: ` or `;; debug info: ` and a
//! part of the message. What stands before the first heading is added to every module of the file.

use planish_testkit::{Run, llvm};
use planish_verify::verify_module;

fn judge(heading: &str, text: &str) -> Result<(), String> {
    let module = planish_text::read(text.as_bytes()).map_err(|error| format!("unreadable: {}", error.message()))?;
    let report = verify_module(&module);
    let reference = llvm("llvm-as").arg("-disable-output").input(text).outcome().map_err(|error| error.to_string())?;
    let llvm_objects = reference.code != Some(0) || !reference.stderr.is_empty();
    let (is_ours_right, is_llvm_alike) = match heading.split_once(": ") {
        Some(("error", part)) => {
            (report.errors.iter().any(|fault| fault.message.contains(part)), reference.code != Some(0))
        }
        Some(("debug info", part)) => (
            report.errors.is_empty() && report.debug_info.iter().any(|fault| fault.message.contains(part)),
            reference.stderr.contains("invalid debug info"),
        ),
        _ => (heading == "valid" && report.is_clean(), !llvm_objects),
    };
    match (is_ours_right, is_llvm_alike) {
        (false, _) => Err(format!("the report is {:?}", Vec::from_iter(report.faults().map(|fault| &fault.message)))),
        (_, false) => Err(format!("LLVM disagrees: {}", reference.stderr.lines().next().unwrap_or("it accepts this"))),
        _ => Ok(()),
    }
}

fn run(file: &str) {
    let mut parts = file.split("\n;; ");
    let common = parts.next().unwrap_or_default();
    let cases: Vec<_> = parts.map(|case| case.split_once('\n').expect("a heading has a module under it")).collect();
    let failure = |(heading, text): &(&str, &str)| {
        judge(heading, &format!("{common}\n{text}"))
            .err()
            .map(|reason| format!(";; {heading}\n{text}\n=> {reason}\n\n"))
    };
    let failures: String = cases.iter().filter_map(failure).collect();
    assert!(!cases.is_empty() && failures.is_empty(), "\n{failures}");
}

macro_rules! files {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            run(include_str!(concat!("cases/", stringify!($name), ".ll")));
        }
    )*};
}

files! { attachments attributes calls convergence debug_nodes debug_records exceptions globals instructions intrinsics }
