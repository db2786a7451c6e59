//! Compiles the rewrite rules to the matcher that `combine` includes.

use std::path::PathBuf;

#[path = "src/combine/rules/files.rs"]
mod files;

fn main() {
    println!("cargo::rerun-if-changed=src/combine/rules");
    match files::rule_set() {
        Ok(rules) => {
            let directory = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
            std::fs::write(directory.join("matcher.rs"), planish_rules::generate(rules.rules()))
                .expect("OUT_DIR is writable");
        }
        Err(error) => println!("cargo::error={error}"),
    }
}
