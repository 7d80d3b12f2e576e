//! What an investor could see through their links.

use std::collections::BTreeMap;

use domain_selections::{Details, Objects, PublicCode, Selection, SentSelection, State};
use proptest::collection::vec;
use proptest::prelude::*;
use time::{Duration, OffsetDateTime};
use uuid::Uuid;

const START: OffsetDateTime = OffsetDateTime::UNIX_EPOCH;

#[derive(Clone, Debug)]
enum Step {
    SetItems(Vec<u128>),
    Send,
    Withdraw(usize),
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let set_items = vec(1..6_u128, 0..5).prop_map(Step::SetItems);
    vec(prop_oneof![set_items, Just(Step::Send), (0..3_usize).prop_map(Step::Withdraw)], 0..12)
}

fn code() -> PublicCode {
    PublicCode::new("9b1d").unwrap()
}

fn unsent_selection() -> SentSelection {
    let id = Uuid::max();
    let state = State::new(id.into(), id.into(), Details::new("A", None).unwrap(), code(), START);
    let (selection, _events) = Selection::create(state, None, || id.into());
    SentSelection { selection, shares: Vec::new() }
}

fn apply(sent: &mut SentSelection, step: &Step, now: OffsetDateTime) {
    let id = Uuid::max();
    match step {
        Step::SetItems(numbers) => {
            let objects = Objects::new(numbers.iter().map(|&number| Uuid::from_u128(number).into())).unwrap();
            _ = sent.selection.edit_as(id.into()).unwrap().set_items(objects, now, || id.into());
        }
        Step::Send => {
            let (share, _events) =
                sent.selection.edit_as(id.into()).unwrap().share(id.into(), id.into(), code(), now);
            sent.shares.push(share);
        }
        Step::Withdraw(index) => {
            sent.shares.get_mut(*index).into_iter().for_each(|share| share.withdraw_link(now))
        }
    }
}

proptest! {
    #![proptest_config(property::seeded())]

    /// The oracle is an investor who tries every link after each step, and notes when they first saw each object.
    #[test]
    fn an_object_is_sent_from_when_a_working_link_first_showed_it(steps in steps()) {
        let mut sent = unsent_selection();
        let mut links = Vec::new();
        let mut listed = Vec::new();
        let mut first_seen = BTreeMap::new();
        for (minute, step) in (1..).zip(&steps) {
            let now = START + Duration::minutes(minute);
            apply(&mut sent, step, now);
            match step {
                Step::SetItems(numbers) => listed = numbers.clone(),
                Step::Send => links.push((now, true)),
                Step::Withdraw(index) => links.get_mut(*index).into_iter().for_each(|(_, works)| *works = false),
            }
            let can_look = links.iter().any(|&(_, works)| works);
            first_seen.retain(|number, _| listed.contains(number));
            for &number in listed.iter().filter(|_| can_look) {
                first_seen.entry(number).or_insert(now);
            }

            let objects = sent.sent_objects().into_iter().map(|sent| (sent.object.uuid().as_u128(), sent.since));
            prop_assert_eq!(&BTreeMap::from_iter(objects), &first_seen);
            prop_assert_eq!(sent.has_working_link(), can_look);
            for &(sent_at, works) in &links {
                prop_assert_eq!(sent.has_working_link_sent_at(sent_at), works);
            }
        }

        _ = sent.selection.edit_as(Uuid::max().into())?.delete(START + Duration::DAY);
        prop_assert!(sent.sent_objects().is_empty() && !sent.has_working_link());
    }
}

#[test]
fn an_object_that_is_added_as_the_link_is_withdrawn_was_not_sent() {
    let mut sent = unsent_selection();
    for step in [Step::Send, Step::Withdraw(0), Step::SetItems(vec![1])] {
        apply(&mut sent, &step, START);
    }
    assert_eq!(sent.sent_objects(), []);
}

#[test]
fn a_code_is_found_in_the_text_that_a_message_has_made_of_it() {
    for text in [
        "9b1d",
        "9B1D",
        "9b1d.",
        "9b1d),",
        "«9b1d»",
        " 9b1d ",
        "9b\u{200b}1d\u{200b}",
        "9b1d.Look",
        "9b1d%C2%BB",
    ] {
        assert_eq!(PublicCode::from_link(text), Some(code()), "{text}");
    }
    assert_ne!(PublicCode::from_link("9b1d0"), Some(code()));
    for text in ["", "…", &"a".repeat(65)] {
        assert_eq!(PublicCode::from_link(text), None);
    }
}
