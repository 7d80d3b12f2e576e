//! Seeded mutation fuzzing. `PIN_FUZZ_ROUNDS` makes a run longer.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

const AWKWARD: &[&str] = &[
    "\0",
    "\"",
    "\\",
    "\\u0000",
    "\\ud800",
    "\n",
    "\r",
    "\t",
    " ",
    ",",
    ";",
    ".",
    ":",
    "-",
    "+",
    "=",
    "%",
    "/",
    "@",
    "{",
    "[",
    "я",
    "🏠",
    "\u{feff}",
    "0",
    "9999",
    "-9223372036854775808",
    "99999999999999999999",
    "1e999",
    "NaN",
    "null",
    "9999-12-31T23:59:59-23:59",
    "0000-01-01T00:00:00+23:59",
    "2016-12-31T23:59:60Z",
];

/// Gives `parse` damaged copies of `samples`. It must not panic, and must both accept and refuse
/// some, which shows that the damage reaches past its first check.
pub fn fuzz(samples: &[impl AsRef<[u8]>], parse: impl Fn(&[u8]) -> bool) {
    let rounds = std::env::var("PIN_FUZZ_ROUNDS").map_or(1500, |rounds| rounds.parse().unwrap());
    let (random, mut accepted) = (&mut StdRng::seed_from_u64(1), 0);
    for _ in 0..rounds {
        let mut input = samples.choose(random).unwrap().as_ref().to_vec();
        for _ in 0..random.random_range(1..4) {
            let start = random.random_range(0..=input.len());
            let end = match random.random_range(0..3) {
                0 => start,
                1 => input.len().min(start + random.random_range(1..5)),
                _ => start + input[start..].iter().take_while(|byte| !b"\",;\n&".contains(byte)).count(),
            };
            let patch = match random.random_range(0..5) {
                0 => vec![random.random()],
                1 => input[start..end].repeat(random.random_range(0..3)),
                _ => AWKWARD.choose(random).unwrap().as_bytes().to_vec(),
            };
            input.splice(start..end, patch);
        }
        let outcome = catch_unwind(AssertUnwindSafe(|| parse(&input)));
        accepted +=
            u32::from(outcome.unwrap_or_else(|_| panic!("it panicked on b\"{}\"", input.escape_ascii())));
    }
    assert!((1..rounds).contains(&accepted), "it accepted {accepted} of {rounds}");
}
