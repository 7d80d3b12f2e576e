//! The popularity store on PostgreSQL, with a clock that the tests set.

use std::sync::Arc;

use adapter_postgres::Database;
use domain_personal_data::{DataCategory, Origin, PersonalDataStore};
use domain_popularity::{
    Audience, Calendar, DayRange, PopularityReader, PopularityStore, RankingPage, Viewer, Window,
};
use domain_views::{Cursor, PageRequest, View, ViewValues};
use futures_util::future::join_all;
use messaging::consuming::{Batch, Inbox};
use system_tests::views::LEDGER;
use system_tests::{Deployment, shared_postgres};
use testkit::samples::admit;
use time::macros::datetime;
use time::{Duration, OffsetDateTime};
use usecases::popularity::{Popularity, ViewerOfView};
use uuid::Uuid;

/// In Auckland this is the start of 5 April. The clocks go back on that day, so it has 25 hours.
const MIDNIGHT: OffsetDateTime = datetime!(2026-04-04 11:00 UTC);
const NEXT_MIDNIGHT: OffsetDateTime = datetime!(2026-04-05 12:00 UTC);

/// It is small, so that the background work takes several steps.
const BATCH: usize = 2;

struct Store {
    deployment: Deployment,
    database: Database,
}

impl Store {
    async fn new() -> Self {
        let deployment = Deployment::on(&shared_postgres(), "").await;
        let database = deployment.database().await;
        database.adopt_calendar(&calendar("Pacific/Auckland")).await.unwrap();
        Self { deployment, database }
    }

    async fn commit<Event>(&self, event: Event)
    where
        Database: Inbox<Event>,
    {
        let batch = Batch {
            consumer: "test",
            events: &[event],
            letters: &[],
            ranges: &[],
            may_have_discarded: false,
        };
        self.database.commit(batch).await.unwrap();
    }

    async fn add_view(&self, object: u128, viewer: u128, ended_at: OffsetDateTime, now: OffsetDateTime) {
        let view = self.count_view(object, ended_at).await;
        self.name_viewer(view, viewer, now).await;
    }

    async fn count_view(&self, object: u128, ended_at: OffsetDateTime) -> View {
        let view = admit(ViewValues {
            id: Uuid::new_v4().into(),
            object: Uuid::from_u128(object).into(),
            duration: Duration::SECOND,
            last_activity_at: ended_at,
        });
        self.commit(view).await;
        view
    }

    async fn name_viewer(&self, view: View, viewer: u128, now: OffsetDateTime) {
        let origin =
            Origin { occurred_at: view.last_activity_at(), topic: "views".into(), partition: 0, offset: 0 };
        self.commit(ViewerOfView {
            view,
            viewer: Viewer::Known(Uuid::from_u128(viewer)),
            session: None,
            origin,
            read_at: now,
        })
        .await;
    }

    /// Changes the adjusted ledger as a command would, and lets popularity follow.
    async fn change_ledger(&self, sql: &str, view: View) {
        let view = view.id();
        let queue = format!(
            "INSERT INTO engagement.changes (consumer, subject, ids) VALUES ('popularity', 'views', '{{{view}}}')"
        );
        self.deployment.sql(&format!("{sql}; {queue}")).await;
        while self.database.follow_queue(MIDNIGHT, BATCH).await.unwrap() {}
    }

    fn at(&self, now: OffsetDateTime) -> Popularity {
        Popularity {
            reader: Arc::new(self.database.clone()),
            clock: Arc::new(now),
            default_calendar: Calendar::default(),
            limits: Default::default(),
        }
    }

    /// The views and viewers of object 1 in each window.
    async fn windows(&self, now: OffsetDateTime) -> [(i32, i32); 3] {
        let found = self.at(now).of_objects(&[Uuid::from_u128(1)]).await.unwrap();
        found[0].windows.map(|Audience { views, viewers }| (views, viewers))
    }

    async fn rank(&self, now: OffsetDateTime) {
        while self.database.rank(now, BATCH).await.unwrap() {}
    }

    async fn page(&self, window: Window, after: Option<Cursor>) -> Option<RankingPage> {
        self.database
            .ranking(
                window,
                domain_popularity::RankedBy::Viewers,
                PageRequest { after, limit: 2, as_of: None },
            )
            .await
            .unwrap()
    }
}

fn calendar(zone: &str) -> Calendar {
    Calendar { zone: zone.parse().unwrap() }
}

fn amend_to_an_old_day() -> String {
    format!(
        "INSERT INTO user_activity.view_adjustments (id, kind, reason, made_by, made_at, selected)
            VALUES (1, 'amend', 'A wrong clock', 'test', now(), 1);
         INSERT INTO user_activity.adjusted_views
            SELECT id, 1, property_object_id, duration_microseconds, '2020-01-01' FROM {LEDGER}"
    )
}

fn objects(ranking: &RankingPage) -> Vec<u128> {
    ranking.page.items.iter().map(|entry| entry.object.as_u128()).collect()
}

#[tokio::test]
async fn windows_and_the_ranking_move_on_at_midnight_and_when_the_clocks_change() {
    let store = Store::new().await;
    let evening = MIDNIGHT - Duration::MINUTE;
    store.add_view(1, 7, evening, evening).await;
    // This producer's clock is ahead.
    store.add_view(1, 7, MIDNIGHT, evening).await;
    store.add_view(1, 8, MIDNIGHT, evening).await;

    assert_eq!(store.windows(evening).await, [(1, 1), (1, 1), (1, 1)]);
    assert_eq!(store.windows(MIDNIGHT).await, [(2, 2), (3, 2), (3, 2)]);
    assert_eq!(store.windows(NEXT_MIDNIGHT - Duration::SECOND).await, [(2, 2), (3, 2), (3, 2)]);
    assert_eq!(store.windows(NEXT_MIDNIGHT).await, [(0, 0), (3, 2), (3, 2)]);
    assert_eq!(store.windows(NEXT_MIDNIGHT + Duration::days(5)).await, [(0, 0), (2, 2), (3, 2)]);

    store.rank(MIDNIGHT).await;
    assert_eq!(objects(&store.page(Window::Today, None).await.unwrap()), [1]);
    store.rank(NEXT_MIDNIGHT).await;
    assert_eq!(objects(&store.page(Window::Today, None).await.unwrap()), [0; 0]);
    assert_eq!(objects(&store.page(Window::Last7Days, None).await.unwrap()), [1]);

    store.rank(NEXT_MIDNIGHT + Duration::days(30)).await;
    assert_eq!(objects(&store.page(Window::Last30Days, None).await.unwrap()), [0; 0]);
    assert_eq!(store.deployment.number("SELECT count(*) FROM popularity.windows").await, 0);
}

#[tokio::test]
async fn concurrent_batches_count_one_viewer_once() {
    let store = Store::new().await;
    join_all((0..24).map(|number| store.add_view(1, 1 + number % 3, MIDNIGHT, MIDNIGHT))).await;
    assert_eq!(store.windows(MIDNIGHT).await, [(24, 3); 3]);
}

#[tokio::test]
async fn paging_stays_in_one_ranking_until_that_expires() {
    let store = Store::new().await;
    for object in 1..=4 {
        store.add_view(object, 7, MIDNIGHT, MIDNIGHT).await;
    }
    store.rank(MIDNIGHT).await;
    let first_page = store.page(Window::Today, None).await.unwrap();
    assert_eq!(objects(&first_page), [1, 2]);

    store.add_view(4, 8, MIDNIGHT, MIDNIGHT).await;
    store.rank(MIDNIGHT + Duration::MINUTE).await;
    assert_eq!(objects(&store.page(Window::Today, None).await.unwrap()), [4, 1]);
    let second_page = store.page(Window::Today, first_page.page.next).await.unwrap();
    assert_eq!(objects(&second_page), [3, 4]);
    assert_eq!(second_page.computed_at, MIDNIGHT);
    let entries = "SELECT count(*) FROM popularity.ranking_entries";
    assert_eq!(store.deployment.number(entries).await, 15, "only the object that changed is written again");

    store.rank(MIDNIGHT + Duration::minutes(12)).await;
    assert!(store.page(Window::Today, first_page.page.next).await.is_none());
    assert_eq!(store.deployment.number(entries).await, 12);
}

#[tokio::test]
async fn viewers_are_forgotten_when_no_window_needs_them_and_their_day_keeps_its_figures() {
    let store = Store::new().await;
    let known_viewers = async |now| {
        while store.database.forget_viewers(now, BATCH).await.unwrap() {}
        store.deployment.number("SELECT count(viewer_id) FROM popularity.views").await
    };
    let last_day_in_a_window = NEXT_MIDNIGHT + Duration::days(28);
    store.add_view(1, 7, MIDNIGHT, MIDNIGHT).await;
    assert_eq!(known_viewers(last_day_in_a_window).await, 1);

    // While old views keep arriving, their viewers are needed to count each of them once.
    let now = last_day_in_a_window + Duration::DAY;
    store.add_view(1, 7, MIDNIGHT, now).await;
    assert_eq!(known_viewers(now).await, 2);
    assert_eq!(known_viewers(now + Duration::MINUTE).await, 0);

    let day = store.at(MIDNIGHT).today().await.unwrap();
    let days = store.at(now).days(Uuid::from_u128(1), DayRange { first: day, last: day }).await.unwrap();
    assert_eq!((days[0].1.views, days[0].1.viewers), (2, 1));
}

#[tokio::test]
async fn a_view_that_was_amended_to_an_old_day_before_it_was_read_keeps_its_viewer_for_an_undo() {
    let store = Store::new().await;
    let view = store.count_view(1, MIDNIGHT).await;
    store.deployment.sql(&amend_to_an_old_day()).await;
    store.name_viewer(view, 7, MIDNIGHT).await;
    assert_eq!(store.windows(MIDNIGHT).await, [(0, 0); 3]);

    store.database.forget_viewers(MIDNIGHT + Duration::HOUR, BATCH).await.unwrap();
    assert_eq!(store.deployment.number("SELECT count(viewer_id) FROM popularity.views").await, 1);
}

#[tokio::test]
async fn a_new_time_zone_restores_windows_that_the_ranking_had_deleted() {
    let store = Store::new().await;
    store.add_view(1, 7, MIDNIGHT, MIDNIGHT).await;
    store.rank(MIDNIGHT + Duration::days(40)).await;
    assert_eq!(store.deployment.number("SELECT count(*) FROM popularity.windows").await, 0);

    store.database.change_calendar(&calendar("Pacific/Auckland"), MIDNIGHT).await.unwrap();
    assert_eq!(store.windows(MIDNIGHT).await, [(1, 1); 3]);
}

#[tokio::test]
async fn an_undo_does_not_bring_back_the_view_of_an_erased_person() {
    let store = Store::new().await;
    let view = store.count_view(1, MIDNIGHT).await;
    store.name_viewer(view, 7, MIDNIGHT).await;
    store.change_ledger(&amend_to_an_old_day(), view).await;

    let step = store
        .database
        .erase_some(
            Uuid::from_u128(7),
            &[DataCategory::PopularityViews],
            domain_personal_data::ErasureTime { at: MIDNIGHT, is_repeat: false },
            1,
        )
        .await
        .unwrap();
    assert_eq!(step.unwrap().count, 1);
    store.change_ledger("DELETE FROM user_activity.adjusted_views", view).await;
    assert_eq!(store.windows(MIDNIGHT).await, [(0, 0); 3]);
}

#[tokio::test]
async fn a_view_that_the_ledger_had_lost_returns_when_its_event_is_sent_again() {
    let store = Store::new().await;
    let view = store.count_view(1, MIDNIGHT).await;
    store.name_viewer(view, 7, MIDNIGHT).await;
    store.change_ledger(&format!("DELETE FROM {LEDGER}"), view).await;
    assert_eq!(store.windows(MIDNIGHT).await, [(0, 0); 3]);

    for _ in 0..2 {
        store.commit(view).await;
        store.name_viewer(view, 7, MIDNIGHT).await;
        assert_eq!(store.windows(MIDNIGHT).await, [(1, 1); 3]);
    }
}
