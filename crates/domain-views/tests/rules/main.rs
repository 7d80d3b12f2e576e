//! The rules of this crate, as properties and examples.

mod adjustments;
mod admission;
mod audits;
mod corrections;
mod counters;
mod engagement;
mod imports;
mod sessions;
mod tracking;

use proptest::test_runner::{Config, RngSeed};
use time::OffsetDateTime;
use time::macros::datetime;

const NOW: OffsetDateTime = datetime!(2026-03-01 12:00 UTC);

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
