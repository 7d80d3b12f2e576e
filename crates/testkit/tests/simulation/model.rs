//! What must be true at the end. It is calculated from the bytes on the broker, with none of the service's code.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use domain_views::Totals;
use messaging::publishing::OutgoingRecord;
use serde_json::Value;
use testkit::memory::{Cluster, State};
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use crate::actors::ERASED_PERSON;

/// Checks the outcome of a schedule, and returns the number of records that were sent again.
pub(crate) fn check(state: &State, cluster: &Cluster, with_restores: bool) -> usize {
    let records = cluster.records.values().flatten();
    let values: Vec<_> = records.map(|record| record.value.as_ref().unwrap()).collect();
    let on_kafka: HashSet<_> = values.iter().copied().collect();
    for row in &state.appended {
        assert!(on_kafka.contains(row.record.value.as_ref().unwrap()), "outbox row {} was lost", row.id);
    }

    let events: Vec<Value> = values.iter().map(|value| serde_json::from_slice(value).unwrap()).collect();
    let (renames, views): (Vec<_>, Vec<_>) =
        events.iter().partition(|event| event["SelectionId"].is_string());
    each_view_counts_once(state, &views);
    popularity_has_every_viewer_but_the_erased_one(state, &views);
    each_tracked_view_ends_once(state, &views, with_restores);
    renames.len() - renames_are_in_order_and_applied(state, &renames)
}

fn text<'a>(event: &'a Value, field: &str) -> &'a str {
    event[field].as_str().unwrap()
}

fn message_id(record: &OutgoingRecord) -> &str {
    let (_, id) = record.headers.iter().find(|(name, _)| name == "message-id").unwrap();
    id
}

#[derive(Debug, Default, PartialEq)]
struct Sum {
    views: u64,
    seconds: i64,
    last_viewed_at: Option<OffsetDateTime>,
}

impl Sum {
    fn of(totals: &Totals) -> Self {
        Self {
            views: totals.views,
            seconds: totals.duration.whole_seconds(),
            last_viewed_at: totals.last_viewed_at,
        }
    }
}

struct CountedView {
    object: String,
    seconds: i64,
    ended_at: OffsetDateTime,
}

fn each_view_counts_once(state: &State, views: &[&Value]) {
    let mut counted = BTreeMap::new();
    let mut invalid = 0;
    for view in views {
        let seconds = view["DurationSeconds"].as_i64().unwrap();
        if seconds < 0 {
            invalid += 1;
            continue;
        }
        let object = text(view, "PropertyObjectId").to_owned();
        let ended_at = OffsetDateTime::parse(text(view, "LastActivityAt"), &Rfc3339).unwrap();
        counted.entry(text(view, "PropertyObjectViewId").to_owned()).or_insert(CountedView {
            object,
            seconds,
            ended_at,
        });
    }
    assert_eq!(state.ledger.len(), counted.len());
    assert_eq!(state.letters.len(), invalid);

    let counters = state.counters.iter().map(|(object, totals)| (object.to_string(), Sum::of(totals)));
    let counters = BTreeMap::from_iter(counters.filter(|(_, sum)| *sum != Sum::default()));
    assert_eq!(counters, sums(counted), "the counters are not the sum of the topic");
}

fn sums(views: BTreeMap<String, CountedView>) -> BTreeMap<String, Sum> {
    let mut sums = BTreeMap::<String, Sum>::new();
    for view in views.into_values() {
        let sum = sums.entry(view.object).or_default();
        sum.views += 1;
        sum.seconds += view.seconds;
        sum.last_viewed_at = sum.last_viewed_at.max(Some(view.ended_at));
    }
    sums
}

fn erased_person() -> String {
    uuid::Uuid::from_u128(ERASED_PERSON).to_string()
}

fn popularity_has_every_viewer_but_the_erased_one(state: &State, views: &[&Value]) {
    let mut seen = HashSet::new();
    let mut viewers_by_day = BTreeMap::<_, Vec<_>>::new();
    for view in views.iter().filter(|view| view["DurationSeconds"].as_i64().unwrap() >= 0) {
        let id = text(view, "PropertyObjectViewId");
        let user = view["UserId"].as_str().filter(|user| *user != uuid::Uuid::nil().to_string());
        if seen.insert(id) && user != Some(&erased_person()) {
            let day =
                (text(view, "PropertyObjectId").to_owned(), text(view, "LastActivityAt")[..10].to_owned());
            viewers_by_day.entry(day).or_default().push(user.ok_or(id));
        }
    }
    let count = |viewers: Vec<_>| (viewers.len() as i64, BTreeSet::from_iter(viewers).len() as i64);
    let expected =
        BTreeMap::from_iter(viewers_by_day.into_iter().map(|(day, viewers)| (day, count(viewers))));
    let days = state.popularity.days.iter().filter(|(_, figures)| (figures.views, figures.viewers) != (0, 0));
    let actual = days.map(|((object, day), figures)| {
        ((object.to_string(), day.date().to_string()), (figures.views, figures.viewers))
    });
    assert_eq!(BTreeMap::from_iter(actual), expected);
}

/// A restored database forgets that it has closed a view, and closes it again.
fn each_tracked_view_ends_once(state: &State, views: &[&Value], with_restores: bool) {
    for id in state.raw_views.keys().map(ToString::to_string) {
        let events = views.iter().filter(|view| view["PropertyObjectViewId"] == id);
        let endings = BTreeSet::from_iter(events.map(|view| text(view, "MessageId"))).len();
        assert!(endings == 1 || (with_restores && endings > 1), "view {id} ended {endings} times");
    }
}

/// Returns the number of first deliveries.
fn renames_are_in_order_and_applied(state: &State, renames: &[&Value]) -> usize {
    // A relay may still hold an event whose change a restore has undone. No order is promised for it.
    let not_undone: HashSet<_> = state.appended.iter().map(|row| message_id(&row.record)).collect();
    let mut delivered = BTreeSet::new();
    let mut latest_versions = BTreeMap::new();
    for rename in renames {
        let id = text(rename, "MessageId");
        if delivered.insert(id.to_owned()) && not_undone.contains(id) {
            let version = rename["Version"].as_i64().unwrap();
            let previous = latest_versions.insert(text(rename, "SelectionId"), version);
            assert!(previous < Some(version), "version {version} came late");
        }
    }
    let of_others = renames.iter().filter(|rename| text(rename, "OwnerId") != erased_person());
    let expected = BTreeSet::from_iter(of_others.map(|rename| text(rename, "MessageId").to_owned()));
    assert_eq!(BTreeSet::from_iter(state.actions.keys().map(ToString::to_string)), expected);
    delivered.len()
}
