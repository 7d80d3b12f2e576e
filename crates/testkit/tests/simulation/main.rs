//! The real use cases on the in-memory ports, under generated schedules of faults.
//!
//! A schedule decides which actor makes the next step, which is the request or the response of one call.
//! Between two steps it may kill an actor, move a partition, reset offsets or restore a backup. Every invariant
//! is checked after each step. Then the faults end, the workers catch up, and the outcome is checked against a model.
#![allow(clippy::unwrap_used)]

mod actors;
mod checker;
mod model;
mod world;

use std::panic::catch_unwind;

const DEFAULT_SCHEDULES: u64 = 300;

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|number| number.parse().unwrap())
}

/// `PIN_SEED=7` runs one schedule again, and `PIN_SCHEDULES` sets how many are run.
#[test]
fn the_guarantees_hold_under_every_schedule() {
    let seeds = match setting("PIN_SEED") {
        Some(seed) => seed..seed + 1,
        None => 0..setting("PIN_SCHEDULES").unwrap_or(DEFAULT_SCHEDULES),
    };
    let mut total = world::Coverage::default();
    for seed in seeds.clone() {
        let outcome = catch_unwind(|| world::run(seed));
        let coverage = outcome.unwrap_or_else(|_| panic!("run it again with PIN_SEED={seed}"));
        total.resends += coverage.resends;
        total.refusals_with_followers += coverage.refusals_with_followers;
    }
    if seeds.count() >= 100 {
        assert!(total.resends > 0, "no schedule caused a resend");
        assert!(total.refusals_with_followers > 0, "no record was refused with later ones in flight");
    }
}
