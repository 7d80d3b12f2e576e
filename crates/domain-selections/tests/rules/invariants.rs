//! Every invariant holds for the aggregate, and each of them can fail.

use domain_selections::State;
use domain_selections::catalogue::Operation;
use domain_selections::invariants::Step;
use proptest::prelude::*;
use time::Duration;
use uuid::Uuid;

use crate::histories::{Request, lifecycle};
use crate::operations::run;

proptest! {
    #![proptest_config(property::seeded())]

    #[test]
    fn a_selection_keeps_every_invariant(requests in lifecycle()) {
        for (_, step) in run(requests) {
            step.check()?;
        }
    }
}

#[test]
fn each_rule_notices_a_wrong_step() {
    let request = |operation, seconds| Request {
        operation,
        is_from_owner: true,
        objects: vec![],
        name: "a".into(),
        seconds,
    };
    let created = request(Operation::Create, 5).create(Uuid::max().into());
    let right = request(Operation::Share, 9).apply(&created.after);
    right.check().unwrap();
    let assert_breaks = |id, damage: fn(&mut Step)| {
        let mut step = right.clone();
        damage(&mut step);
        let violation = step.check().expect_err(id).to_string();
        assert!(violation.starts_with(id) && violation.contains(&Uuid::max().to_string()), "{violation}");
    };

    assert_breaks("INV-SEL-101", |step| step.events[0].version += 1);
    assert_breaks("INV-SEL-101", |step| step.events.clear());
    assert_breaks("INV-SEL-101", |step| {
        step.events.clear();
        step.after.version = 0;
    });
    assert_breaks("INV-SEL-102", |step| step.events[0].occurred_at -= Duration::MINUTE);
    assert_breaks("INV-SEL-103", |step| step.caller = Uuid::nil().into());
    assert_breaks("INV-SEL-103", |step| step.after.owner = Uuid::nil().into());
    assert_breaks("INV-SEL-104", |step| step.before.deleted = true);
    assert_breaks("INV-SEL-104", |step| {
        step.events.clear();
        step.before = State { deleted: true, ..step.after.clone() };
    });
}
