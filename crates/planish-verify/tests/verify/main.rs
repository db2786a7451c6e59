//! Tests of the verifier.

mod cases;
mod edited;
mod intrinsic_table;
mod reports;

use planish_ir::Module;

fn read(text: &str) -> Module {
    planish_text::read(text.as_bytes()).unwrap_or_else(|error| panic!("{}, in:\n{text}", error.message()))
}
