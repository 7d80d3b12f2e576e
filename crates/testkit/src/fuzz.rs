//! Strategies for input that is almost valid. `PIN_FUZZ_ROUNDS` makes a run longer.

use std::cell::Cell;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::string::string_regex;

const DEFAULT_ROUNDS: u32 = 1500;

/// Values that often break a parser.
const EDGE_CASES: &[&str] = &[
    "",
    "\0",
    "\\u0000",
    "\\ud800",
    "\u{feff}",
    "🏠",
    "null",
    "NaN",
    "1e999",
    "-9223372036854775808",
    "99999999999999999999",
    "00000000-0000-0000-0000-000000000000",
    "9999-12-31T23:59:59-23:59",
    "0000-01-01T00:00:00+23:59",
    "2016-12-31T23:59:60Z",
];

pub const UUID: &str = "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}";

/// One token of a format. It usually matches the regular expression `valid`. Otherwise it is an edge
/// case, punctuation, or any text.
pub fn token(valid: &str) -> impl Strategy<Value = String> + use<> {
    prop_oneof![
        24 => string_regex(valid).unwrap(),
        2 => select(EDGE_CASES).prop_map(String::from),
        1 => r#"["\\\n\r\t ,;.:+=%/@{\[0-9я-]{1,4}"#,
        1 => any::<String>(),
    ]
}

/// A [`token`] for each regular expression, joined into one text.
pub fn tokens(valid: &[&str]) -> impl Strategy<Value = String> + use<> {
    Vec::from_iter(valid.iter().map(|valid| token(valid))).prop_map(|tokens| tokens.concat())
}

/// The bytes of a text. Sometimes they are cut off, or one of them is replaced.
pub fn bytes(text: impl Strategy<Value = String>) -> impl Strategy<Value = Vec<u8>> {
    let replacement = proptest::option::of(any::<u8>());
    let damage = proptest::option::weighted(0.2, (any::<prop::sample::Index>(), replacement));
    (text, damage).prop_map(|(text, damage)| {
        let mut bytes = text.into_bytes();
        if let Some((index, replacement)) = damage.filter(|_| !bytes.is_empty()) {
            let index = index.index(bytes.len());
            match replacement {
                Some(byte) => bytes[index] = byte,
                None => bytes.truncate(index),
            }
        }
        bytes
    })
}

/// Checks that `accepts` never panics. It must also accept some inputs and refuse others, which shows
/// that the inputs get past the parser's first check.
#[track_caller]
pub fn check_parser<S: Strategy>(inputs: S, accepts: impl Fn(S::Value) -> bool) {
    let rounds = std::env::var("PIN_FUZZ_ROUNDS").map_or(DEFAULT_ROUNDS, |rounds| rounds.parse().unwrap());
    let accepted = Cell::new(0);
    property::check(rounds, inputs, |input| {
        accepted.set(accepted.get() + u32::from(accepts(input)));
        Ok(())
    });
    assert!((1..rounds).contains(&accepted.get()), "the parser accepted {} of {rounds}", accepted.get());
}
