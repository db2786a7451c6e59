//! The two halves of a job that compiles.

use std::path::Path;

use crate::job::{CODE_ACTIONS, Job};

/// The optimiser writes the record of remarks, so clang must not.
fn is_for_record(flag: &str) -> bool {
    flag.starts_with("-opt-record-")
}

/// The job, up to the IR that LLVM's optimiser would be given.
pub(crate) fn front_end(job: &Job, bitcode: &Path) -> Job {
    let mut front = job.without_pairs(|flag, _| flag == "-o" || is_for_record(flag));
    let actions = front.words.iter_mut().filter(|word| CODE_ACTIONS.contains(&word.as_str()));
    actions.for_each(|action| *action = "-emit-llvm-bc".to_owned());
    front.words.extend(["-disable-llvm-passes".to_owned(), "-o".to_owned(), bitcode.display().to_string()]);
    front
}

/// The job, from the IR that LLVM's optimiser would leave. It keeps its `-O`, for the code generator, and ignores what is
/// for the preprocessor. It must not say again what the front end has said, nor overwrite what that has written.
pub(crate) fn back_end(job: &Job, bitcode: &Path) -> Job {
    let mut back = job.without_pairs(|flag, _| flag == "-serialize-diagnostic-file" || is_for_record(flag));
    if let Some(language) = back.words.iter().rposition(|word| word == "-x") {
        let input = language..back.words.len().min(language + 3);
        back.words.splice(input, ["-x".to_owned(), "ir".to_owned(), bitcode.display().to_string()]);
    }
    back.words.retain(|word| word != "-v" && !word.starts_with("-ftime-trace"));
    back.words.extend(["-disable-llvm-passes", "-Wno-unknown-warning-option"].map(String::from));
    // Clang would take a position in the source for one in the bitcode, and quote that. Only remarks have true ones.
    back.words.push("-fno-caret-diagnostics".to_owned());
    back.words.extend(job.suffixes("-Rpass").next().is_none().then(|| "-fno-show-source-location".to_owned()));
    back
}

/// The whole job once more, for its errors alone.
pub(crate) fn retrial(job: &Job, output: &Path) -> Job {
    let mut again = job.without_pairs(|flag, _| flag == "-o" || is_for_record(flag));
    again.words.retain(|word| word != "-v" && !word.starts_with("-Rpass"));
    again.words.extend(["-w".to_owned(), "-o".to_owned(), output.display().to_string()]);
    again
}
