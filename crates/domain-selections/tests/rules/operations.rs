//! What the operations on a selection do and emit.

use std::collections::BTreeSet;

use domain_selections::catalogue::{self, Operation};
use domain_selections::invariants::Step;
use domain_selections::{Details, Event, EventKind, Fact, PublicCode, Selection, SelectionRefusal, State};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use time::{Duration, OffsetDateTime};
use uuid::Uuid;

use crate::histories::{Request, lifecycle};

pub(crate) fn run((creation, requests): (Request, Vec<Request>)) -> Vec<(Request, Step)> {
    let mut history = vec![(creation.clone(), creation.create(Uuid::max().into()))];
    for request in requests {
        let (_, previous) = history.last().unwrap();
        let step = request.apply(&previous.after);
        history.push((request, step));
    }
    history
}

fn objects(state: &State) -> Vec<u128> {
    state.items.iter().map(|item| item.object.uuid().as_u128()).collect()
}

fn added_object(event: &Event) -> Option<u128> {
    match event.fact {
        Fact::ItemAdded { object, .. } => Some(object.uuid().as_u128()),
        _ => None,
    }
}

#[test]
fn each_operation_emits_exactly_the_kinds_that_the_catalogue_gives_it() {
    let mut runner = TestRunner::new(property::seeded());
    let mut emitted = BTreeSet::new();
    for _ in 0..200 {
        let steps = lifecycle().new_tree(&mut runner).unwrap().current();
        for (request, step) in run(steps) {
            emitted.extend(step.events.iter().map(|event| (request.operation, event.fact.kind())));
        }
    }
    let mut listed = BTreeSet::new();
    for (kind, entry) in catalogue::published() {
        assert_eq!(kind.entry(), entry);
        listed.extend(entry.operations.iter().map(|&operation| (operation, kind)));
    }
    assert_eq!(emitted, listed);
}

proptest! {
    #![proptest_config(property::seeded())]

    #[test]
    fn a_change_emits_one_event_and_then_one_for_each_new_object(steps in lifecycle()) {
        for (request, Step { before, after, events, .. }) in run(steps) {
            let old_objects = objects(&before);
            let new_objects = objects(&after);
            let is_change = match request.operation {
                _ if before.deleted || !request.is_from_owner => false,
                Operation::Snapshot => false,
                Operation::SetDetails => before.details.name() != request.name,
                Operation::SetItems => {
                    let mut seen = BTreeSet::new();
                    let requested = request.objects.iter().filter(|&&object| seen.insert(object));
                    prop_assert!(requested.eq(&new_objects));
                    old_objects != new_objects
                }
                _ => true,
            };
            prop_assert_eq!(before != after, is_change);
            prop_assert_eq!(!events.is_empty(), is_change);
            if let Some(first) = events.first() {
                prop_assert_ne!(first.fact.kind(), EventKind::ItemAdded);
            }
            prop_assert_eq!(after.deleted, before.deleted || (is_change && request.operation == Operation::Delete));
            for event in &events {
                if let Fact::Created { name, .. } | Fact::Updated { name, .. } | Fact::Shared { name, .. } = &event.fact {
                    prop_assert_eq!(name, after.details.name());
                }
            }
            let reported = events.iter().skip(1).map(added_object);
            let added = new_objects.into_iter().filter(|object| !old_objects.contains(object));
            prop_assert!(reported.eq(added.map(Some)));
        }
    }

    #[test]
    fn an_object_keeps_its_item_exactly_as_long_as_it_stays(steps in lifecycle()) {
        let mut used_ids = BTreeSet::new();
        for (_, Step { before, after, .. }) in run(steps) {
            for item in &after.items {
                match before.items.iter().find(|old_item| old_item.object == item.object) {
                    Some(old_item) => prop_assert_eq!(old_item, item),
                    None => prop_assert!(used_ids.insert(item.id)),
                }
            }
        }
    }

    #[test]
    fn a_caller_who_has_missed_an_event_is_told_the_current_version(steps in lifecycle()) {
        for (_, Step { before, after, events, .. }) in run(steps) {
            let expected = events.last().map(|event| SelectionRefusal::StaleVersion { current: event.version });
            prop_assert_eq!(Selection::restore(after).expect_version(&[-1, before.version]).err(), expected);
        }
    }

    #[test]
    fn a_new_public_code_changes_nothing_else((creation, _) in lifecycle(), code in "[a-z0-9]{1,64}") {
        let before = creation.create(Uuid::max().into()).after;
        let mut selection = Selection::restore(before.clone());
        selection.edit_as(before.owner)?.replace_public_code(PublicCode::new(&code).unwrap());
        prop_assert_eq!(selection.state().public_code.as_str(), code);
        prop_assert_eq!(State { public_code: before.public_code.clone(), ..selection.state().clone() }, before);
    }
}

#[test]
fn a_deletion_is_repeated_only_for_the_selection_that_it_was_made_for() {
    let created_at = OffsetDateTime::UNIX_EPOCH + Duration::DAY;
    let id = Uuid::max();
    let details = Details::restore("Old".into(), None);
    let code = PublicCode::new(&"a".repeat(32)).unwrap();
    let state = State::new(id.into(), id.into(), details, code, created_at);
    let repeated = |seconds| {
        let mut selection = Selection::restore(state.clone());
        selection.repeat_deletion(7, created_at + Duration::seconds(seconds));
        let state = selection.state();
        (state.deleted, state.version, (state.updated_at - created_at).whole_seconds())
    };
    assert_eq!([-1, 0, 5].map(repeated), [(false, 0, 0), (true, 7, 0), (true, 7, 5)]);
}
