//! The real use cases on the in-memory ports, under generated schedules of faults.
//!
//! A schedule decides who moves next, one half of a call at a time. Between any two moves it may kill
//! an actor, move a partition, reset offsets or restore a backup. Then the faults end, everything
//! drains, and the outcome is checked against a model.
#![allow(clippy::unwrap_used)]

mod actors;
mod model;
mod world;

use std::panic::catch_unwind;

/// `PIN_SEED=7` runs one schedule again, and `PIN_SCHEDULES` runs more of them.
#[test]
fn the_guarantees_hold_under_every_schedule() {
    let number = |name| std::env::var(name).ok().map(|number| number.parse::<u64>().unwrap());
    let seeds = number("PIN_SEED").map_or(0..number("PIN_SCHEDULES").unwrap_or(2000), |seed| seed..seed + 1);
    let mut seen = world::Seen::default();
    for seed in seeds.clone() {
        let run =
            catch_unwind(|| world::run(seed)).unwrap_or_else(|_| panic!("run it again with PIN_SEED={seed}"));
        seen.resends += run.resends;
        seen.rebuilds += run.rebuilds;
    }
    assert!(seeds.count() < 100 || (seen.resends > 0 && seen.rebuilds > 0), "the schedules are too gentle");
}
