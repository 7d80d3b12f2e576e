//! Generated sequences of operations on a selection, with a clock that jumps forwards and backwards.

use std::collections::BTreeSet;

use domain_selections::catalogue::{self, Operation};
use domain_selections::{
    Details, Event, EventKind, Fact, Item, ItemId, Objects, PublicCode, Selection, State,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use time::{Duration, OffsetDateTime};
use uuid::Uuid;

/// An operation, with the arguments that it may use.
#[derive(Clone, Debug)]
struct Step {
    operation: Operation,
    objects: Vec<u128>,
    name: String,
    now: OffsetDateTime,
}

/// What one step did.
struct Outcome {
    step: Step,
    before: Option<Selection>,
    after: Selection,
    events: Vec<Event>,
}

fn step(operations: &'static [Operation]) -> impl Strategy<Value = Step> {
    let parts = (prop::sample::select(operations), vec(1..5u128, 0..4), "[ab]", 0..100i64);
    parts.prop_map(|(operation, objects, name, seconds)| {
        let now = OffsetDateTime::UNIX_EPOCH + Duration::seconds(seconds);
        Step { operation, objects, name, now }
    })
}

/// A creation, some edits, and sometimes a deletion.
fn lifecycle() -> impl Strategy<Value = Vec<Step>> {
    use Operation::*;
    let creation = vec(step(&[Create, CreateFromFavorites]), 1..2);
    let edits = vec(step(&[SetDetails, SetItems, Share, Snapshot]), 0..12);
    let deletion = vec(step(&[Delete]), 0..2);
    (creation, edits, deletion).prop_map(|(creation, edits, deletion)| [creation, edits, deletion].concat())
}

fn run(steps: Vec<Step>) -> Vec<Outcome> {
    let mut history: Vec<Outcome> = Vec::new();
    let mut item_numbers = 100..;
    let mut new_id = || Uuid::from_u128(item_numbers.next().unwrap()).into();
    for step in steps {
        let before = history.last().map(|outcome| outcome.after.clone());
        let (after, events) = apply(&step, before.clone(), &mut new_id);
        history.push(Outcome { step, before, after, events });
    }
    history
}

fn apply(step: &Step, before: Option<Selection>, new_id: impl FnMut() -> ItemId) -> (Selection, Vec<Event>) {
    let id = Uuid::from_u128(1);
    let now = step.now;
    let objects = Objects::new(step.objects.iter().map(|&number| Uuid::from_u128(number).into())).unwrap();
    let details = Details::new(&step.name, None).unwrap();
    let Some(mut selection) = before else {
        let state = State::new(id.into(), id.into(), details, PublicCode::new("code").unwrap(), now);
        let favorites = (step.operation == Operation::CreateFromFavorites).then_some(objects);
        return Selection::create(state, favorites, new_id);
    };
    let events = match step.operation {
        Operation::SetDetails => selection.set_details(details, now),
        Operation::SetItems => selection.set_items(objects, now, new_id),
        Operation::Share => {
            let (_share, events) =
                selection.share(id.into(), id.into(), PublicCode::new("own").unwrap(), now);
            events
        }
        Operation::Delete => selection.delete(now),
        Operation::Snapshot => {
            assert_eq!(selection.snapshot(id.into(), now).selection, selection);
            Vec::new()
        }
        other => unreachable!("{other:?}"),
    };
    (selection, events)
}

fn items(selection: Option<&Selection>) -> &[Item] {
    selection.map_or(&[], |selection| &selection.state().items)
}

fn objects(selection: Option<&Selection>) -> Vec<u128> {
    items(selection).iter().map(|item| item.object.uuid().as_u128()).collect()
}

fn added_object(event: &Event) -> Option<u128> {
    match event.fact {
        Fact::ItemAdded { object, .. } => Some(object.uuid().as_u128()),
        _ => None,
    }
}

#[test]
fn each_operation_emits_exactly_the_kinds_that_the_catalogue_gives_it() {
    let mut runner = TestRunner::deterministic();
    let mut emitted = BTreeSet::new();
    for _ in 0..200 {
        let steps = lifecycle().new_tree(&mut runner).unwrap().current();
        for Outcome { step, events, .. } in run(steps) {
            emitted.extend(events.iter().map(|event| (step.operation, event.fact.kind())));
        }
    }
    let mut listed = BTreeSet::new();
    for (kind, entry) in catalogue::published() {
        listed.extend(entry.operations.iter().map(|&operation| (operation, kind)));
    }
    assert_eq!(emitted, listed);
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn versions_have_no_gap_and_time_never_goes_back(steps in lifecycle()) {
        let history = run(steps);
        let last_version = history.last().unwrap().after.state().version;
        let events: Vec<_> = history.iter().flat_map(|outcome| &outcome.events).collect();
        prop_assert!(events.iter().map(|event| event.version).eq(1..=last_version));
        prop_assert!(events.is_sorted_by_key(|event| event.occurred_at));
    }

    #[test]
    fn a_change_emits_one_event_and_then_one_for_each_new_object(steps in lifecycle()) {
        for Outcome { step, before, after, events } in run(steps) {
            let old_objects = objects(before.as_ref());
            let new_objects = objects(Some(&after));
            let is_change = match step.operation {
                Operation::Snapshot => false,
                Operation::SetDetails => before.as_ref().unwrap().state().details.name() != step.name,
                Operation::SetItems => {
                    let mut seen = BTreeSet::new();
                    let requested = step.objects.iter().filter(|&&object| seen.insert(object));
                    prop_assert!(requested.eq(&new_objects));
                    old_objects != new_objects
                }
                _ => true,
            };
            prop_assert_eq!(before.as_ref() != Some(&after), is_change);
            prop_assert_eq!(!events.is_empty(), is_change);
            if let Some(first) = events.first() {
                prop_assert_ne!(first.fact.kind(), EventKind::ItemAdded);
            }
            let reported = events.iter().skip(1).map(added_object);
            let added = new_objects.into_iter().filter(|object| !old_objects.contains(object));
            prop_assert!(reported.eq(added.map(Some)));
        }
    }

    #[test]
    fn an_object_keeps_its_item_exactly_as_long_as_it_stays(steps in lifecycle()) {
        let mut used_ids = BTreeSet::new();
        for Outcome { before, after, .. } in run(steps) {
            let old_items = items(before.as_ref());
            for item in &after.state().items {
                match old_items.iter().find(|old_item| old_item.object == item.object) {
                    Some(old_item) => prop_assert_eq!(old_item, item),
                    None => prop_assert!(used_ids.insert(item.id)),
                }
            }
        }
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
