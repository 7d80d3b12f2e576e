//! Adjustments in generated orders, and with live views that arrive at the worst moments.

use std::collections::BTreeMap;

use adapter_postgres::Database;
use domain_views::{
    AdjustmentId, AdjustmentRequest, ImportConsent, Note, OverlapChoice, RecountError, RecountStore, Totals,
    View, ViewFilter,
};
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use testkit::samples::{START, adjuster, file, id, object, opening_total, totals, view};
use time::Duration;
use usecases::recount::adjustments::Void;

use crate::postgres_ports::suites::{count, new_store, stored};
use crate::postgres_ports::{Backend, CASES};
use crate::recount_store::{begin_rebuild, commit_and_audit};

const SEPARATE: ImportConsent =
    ImportConsent { takes_over_drift: false, overlap: Some(OverlapChoice::Separate) };
const OBJECTS: std::ops::Range<u128> = 1..4;

/// The object, the seconds and the time of a view.
type Values = (u128, i64, i64);
type Views = BTreeMap<u128, Values>;

#[derive(Clone, Debug)]
enum Step {
    Count(Views),
    VoidViews(Vec<u128>),
    VoidObject {
        object: u128,
        from: i64,
    },
    Amend(Views),
    /// The number of views, for each object.
    Import(BTreeMap<u128, u64>),
    Undo(usize),
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let ids = 1..8_u128;
    let views = || btree_map(ids.clone(), (OBJECTS, 0..100_i64, 0..10_i64), 1..5);
    let step = prop_oneof![
        views().prop_map(Step::Count),
        vec(ids.clone(), 1..4).prop_map(Step::VoidViews),
        (OBJECTS, 0..10_i64).prop_map(|(object, from)| Step::VoidObject { object, from }),
        views().prop_map(Step::Amend),
        btree_map(OBJECTS, 0..3_u64, 1..3).prop_map(Step::Import),
        (1..4_usize).prop_map(Step::Undo),
    ];
    (views(), vec(step, 1..8)).prop_map(|(first, rest)| [vec![Step::Count(first)], rest].concat())
}

fn to_views(views: &Views) -> Vec<View> {
    views.iter().map(|(&number, &(object, seconds, time))| view(number, object, seconds, time)).collect()
}

fn imported(views: u64) -> Totals {
    if views == 0 { Totals::default() } else { totals(views, 1000, 5) }
}

async fn apply(store: &Database, step: &Step) {
    let adjuster = adjuster(store);
    let result = match step {
        Step::Count(views) => {
            count(store, &to_views(views)).await;
            return;
        }
        Step::Undo(number) => match adjuster.undo(AdjustmentId(*number as i64)).await {
            Err(RecountError::NotLive(_)) => return,
            result => result,
        },
        Step::VoidViews(numbers) => {
            adjuster.void(Void { views: numbers.iter().copied().map(id).collect(), ..Void::default() }).await
        }
        Step::VoidObject { object, from } => {
            let from = Some(START + Duration::seconds(*from));
            adjuster.void(Void { objects: vec![id(*object)], from, ..Void::default() }).await
        }
        Step::Amend(views) => adjuster.amend(file(to_views(views))).await,
        Step::Import(objects) => {
            let rows = objects.iter().map(|(&object, &views)| opening_total(object, imported(views)));
            adjuster.import_totals(file(rows.collect()), SEPARATE).await
        }
    };
    result.unwrap();
}

/// It shares no code with the domain's rule: it plays the live adjustments in their order.
#[derive(Default)]
struct Model {
    ledger: Views,
    /// `None` stands for one that was undone.
    adjustments: Vec<Option<Step>>,
}

impl Model {
    fn apply(&mut self, step: &Step) {
        match step.clone() {
            Step::Count(mut views) => {
                views.append(&mut self.ledger);
                self.ledger = views;
            }
            Step::VoidViews(mut numbers) => {
                numbers.retain(|number| self.ledger.contains_key(number));
                self.adjustments.extend((!numbers.is_empty()).then_some(Some(Step::VoidViews(numbers))));
            }
            Step::VoidObject { object, from } => {
                let mut views = self.amended();
                views.retain(|_, &mut (its_object, _, time)| its_object == object && time >= from);
                self.apply(&Step::VoidViews(views.into_keys().collect()));
            }
            Step::Amend(mut views) => {
                views.retain(|number, _| self.ledger.contains_key(number));
                self.adjustments.extend((!views.is_empty()).then_some(Some(Step::Amend(views))));
            }
            import @ Step::Import(_) => self.adjustments.push(Some(import)),
            Step::Undo(number) => _ = self.adjustments.get_mut(number - 1).map(Option::take),
        }
    }

    fn amended(&self) -> Views {
        let mut views = self.ledger.clone();
        for step in self.adjustments.iter().flatten() {
            if let Step::Amend(amended) = step {
                views.extend(amended);
            }
        }
        views
    }

    fn counter(&self, object: u128) -> Totals {
        let mut opening = Totals::default();
        let mut views = self.amended();
        for step in self.adjustments.iter().flatten() {
            match step {
                Step::VoidViews(numbers) => views.retain(|number, _| !numbers.contains(number)),
                Step::Import(objects) => {
                    opening = objects.get(&object).map_or(opening, |&views| imported(views))
                }
                _ => {}
            }
        }
        views.retain(|_, &mut (its_object, ..)| its_object == object);
        to_views(&views).iter().map(Totals::of).fold(opening, Totals::plus)
    }

    async fn assert_matches(&self, store: &Database) {
        for object in OBJECTS {
            assert_eq!(stored(store, object).await, self.counter(object), "object {object}");
        }
    }
}

#[test]
fn a_counter_is_its_opening_total_plus_the_adjusted_ledger_even_after_a_rebuild_from_nothing() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let backend = runtime.block_on(Backend::start());
    let store = &backend.store;
    property::check(CASES, (steps(), 0..8_usize), |(steps, racing_views)| {
        runtime.block_on(async {
            backend.clear().await;
            let mut model = Model::default();
            for step in &steps {
                apply(store, step).await;
                model.apply(step);
                model.assert_matches(store).await;
            }

            // The live consumer counts some of the views again while the rebuild runs.
            backend.lose_ledger_and_counters().await;
            let topic = to_views(&model.ledger);
            let (rebuild, ..) = begin_rebuild(store, &topic, &[]).await;
            count(store, &topic[..racing_views.min(topic.len())]).await;
            commit_and_audit(store, rebuild).await;
            model.assert_matches(store).await;
        });
        Ok(())
    });
}

#[tokio::test]
async fn views_that_arrive_during_a_void_are_neither_lost_nor_voided() {
    let store = &new_store().await;
    count(store, &[view(1, 1, 1, 9000), view(2, 2, 2, 10)]).await;
    let filter = ViewFilter { objects: vec![object(1), object(2)], ..ViewFilter::default() };
    let (selected, draft) = store.begin_adjustment(AdjustmentRequest::Void(filter)).await.unwrap();
    assert_eq!(selected.count, 2);
    let (_id, void) = draft.record(&Note { reason: Some("a test".into()), author: None }).await.unwrap();

    // The first of these is older than the void view, so the live counter does not show its time.
    count(store, &[view(3, 1, 4, 50), view(4, 2, 8, 60)]).await;
    void.commit().await.unwrap();
    assert_eq!(stored(store, 1).await, totals(1, 4, 50));
    assert_eq!(stored(store, 2).await, totals(1, 8, 60));
}

#[tokio::test]
async fn a_file_that_contradicts_itself_is_refused_with_both_lines() {
    let store = &new_store().await;
    count(store, &[view(1, 1, 1, 0)]).await;
    let views = vec![view(1, 1, 5, 0), view(2, 1, 5, 0), view(1, 1, 5, 0), view(1, 1, 6, 0)];
    let error = adjuster(store).amend(file(views)).await.unwrap_err().to_string();
    assert!(error.starts_with("the file, line 4: the same view is on line 1,"), "{error}");

    let rows = [1, 2, 2].map(|object| opening_total(object, totals(1, 1, 0)));
    let error = adjuster(store).import_totals(file(rows.into()), SEPARATE).await.unwrap_err().to_string();
    assert!(error.starts_with("the file, line 3: the object stands twice, here and on line 2"), "{error}");
    assert_eq!(stored(store, 1).await, totals(1, 1, 0));
}
