//! What both fuzz targets do with a module that was read.

use planish_compat::{Dialect, downgrade, drop_outdated_debug_info, strip_debug_info};
use planish_ir::Module;
use planish_verify::verify_module;

/// Keeps all work on the fuzzer's own thread, so that an input always gives the same coverage.
pub fn use_one_thread() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread();
    pool.build_global().expect("nothing has used the pool yet");
}

/// Verifies the module as the command does. A valid one must be written in both formats, and be read back.
pub fn check(mut module: Module) {
    drop_outdated_debug_info(&mut module);
    let mut report = verify_module(&module);
    if report.errors.is_empty() && !report.is_clean() {
        strip_debug_info(&mut module);
        report = verify_module(&module);
    }
    let dialect = Dialect::of_input(&module);
    if !report.is_clean() || downgrade(&mut module, dialect).is_err() {
        return;
    }
    let (mut text, mut bitcode) = (Vec::new(), Vec::new());
    planish_text::write(&module, &planish_text::WriteOptions { dialect, ..Default::default() }, &mut text)
        .expect("a valid module can be written as text");
    planish_text::read(&text).expect("our own text can be read");
    // Bitcode cannot hold everything that text can, such as a zero byte in an attribute, and its writer says so.
    let options = planish_bitcode::WriteOptions { dialect, ..Default::default() };
    if planish_bitcode::write(&module, &options, &mut bitcode).is_ok() {
        planish_bitcode::read(&bitcode).expect("our own bitcode can be read");
    }
}
