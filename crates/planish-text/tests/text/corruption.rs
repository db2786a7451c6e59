//! Damaged text gives an error or a module, never a panic.

use planish_text::{module_to_string, read};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::SAMPLES;

/// Whatever is accepted must be printed as text that is accepted too.
fn survive(source: &[u8]) {
    match read(source) {
        Ok(module) => {
            let text = module_to_string(&module);
            read(text.as_bytes()).unwrap_or_else(|error| panic!("{error}: {}", &text[error.offset()..]));
        }
        Err(error) => assert!(error.offset() <= source.len() && !error.message().is_empty()),
    }
}

/// The words, the marks and the blanks of a text.
fn tokens(text: &str) -> Vec<&[u8]> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"%@!#$._-".contains(byte);
    text.as_bytes().chunk_by(|first, second| is_word(first) && is_word(second)).collect()
}

#[test]
fn text_may_end_anywhere() {
    for sample in SAMPLES {
        (0..sample.len()).step_by(3).for_each(|length| survive(&sample.as_bytes()[..length]));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_byte_may_be_wrong(sample in 0..SAMPLES.len(), at: Index, byte: u8) {
        let mut source = SAMPLES[sample].as_bytes().to_vec();
        *at.get_mut(&mut source) = byte;
        survive(&source);
    }

    #[test]
    fn any_token_may_stand_for_another(sample in 0..SAMPLES.len(), at: Index, replacement: Index, alike: bool) {
        let mut source = tokens(SAMPLES[sample]);
        let places: Vec<_> = (0..source.len()).filter(|&place| source[place] != b" ").collect();
        let place = *at.get(&places);
        // A token that starts alike is often of the same kind, and so gets further.
        let choices: Vec<_> = source.iter().copied().filter(|token| !alike || token[0] == source[place][0]).collect();
        source[place] = replacement.get::<&[u8]>(&choices);
        survive(&source.concat());
    }
}
