//! Runs properties with a fixed seed, so that a run can be repeated. `PIN_SEED` chooses another seed. For tests only.

use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestCaseResult, TestRunner};

const DEFAULT_SEED: u64 = 1;
const MAX_SHRINK_STEPS: u32 = 2000;

/// The configuration for `proptest!`. The seed is in the output of a test that fails.
pub fn seeded() -> Config {
    let seed =
        std::env::var("PIN_SEED").map_or(DEFAULT_SEED, |seed| seed.parse().expect("PIN_SEED is a number"));
    println!("run it again with PIN_SEED={seed}");
    Config {
        rng_seed: RngSeed::Fixed(seed),
        max_shrink_iters: MAX_SHRINK_STEPS,
        failure_persistence: None,
        ..Config::default()
    }
}

/// Tests `cases` generated values. A failure is shrunk to the smallest case, which is printed.
#[track_caller]
pub fn check<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value) -> TestCaseResult) {
    if let Err(error) = TestRunner::new(Config { cases, ..seeded() }).run(&strategy, test) {
        panic!("{error}");
    }
}
