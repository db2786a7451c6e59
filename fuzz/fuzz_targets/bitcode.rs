//! Any bytes, given to the bitcode reader.

#![no_main]

libfuzzer_sys::fuzz_target!(init: planish_fuzz::use_one_thread(), |file: &[u8]| {
    match planish_bitcode::read(file) {
        Ok(module) => planish_fuzz::check(module),
        Err(error) => assert!(!error.to_string().is_empty()),
    }
});
