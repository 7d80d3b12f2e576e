//! What the database reads for a job grows no faster than the job. The tables are filled in bulk, and the reads counted.

use adapter_postgres::Database;
use domain_personal_data::Origin;
use domain_popularity::{Calendar, PopularityReader, PopularityStore, RankedBy, Viewer, Window};
use domain_selections::SelectionStore;
use domain_views::{PageRequest, UserViews, View, ViewValues};
use messaging::consuming::{Batch, Inbox};
use messaging::dead_letters::{DeadLetters, LetterState};
use system_tests::views::RAW_VIEWS;
use system_tests::{Deployment, Reads, shared_postgres};
use testkit::samples::admit;
use time::{Duration, OffsetDateTime};
use usecases::popularity::ViewerOfView;
use uuid::Uuid;

const PERSON: Uuid = Uuid::max();
const SIZE: i64 = 20_000;
const PAGE: PageRequest = PageRequest { after: None, limit: 20, as_of: None };

/// In these statements `{rows}` gives the numbers `n`, and an `id` for each.
async fn filled(statements: &str) -> Deployment {
    let deployment = Deployment::on(&shared_postgres(), "").await;
    deployment.database().await.adopt_calendar(&Calendar::default()).await.unwrap();
    let rows =
        format!("generate_series(1, {SIZE}) n, LATERAL (SELECT lpad(n::text, 32, '0')::uuid) numbered (id)");
    deployment.sql(&statements.replace("{rows}", &rows).replace("{person}", &format!("'{PERSON}'"))).await;
    deployment.sql("VACUUM ANALYZE").await;
    deployment
}

async fn reads_of(deployment: &Deployment, job: impl AsyncFnOnce(Database)) -> Reads {
    deployment.take_reads().await;
    job(deployment.database().await).await;
    deployment.take_reads().await
}

/// Returns the reads of an erasure, which must remove `count` rows in each of the categories.
async fn erase(deployment: &mut Deployment, categories: [&str; 2], count: i64) -> Reads {
    deployment.unset("PIN_KAFKA_BROKERS");
    deployment.take_reads().await;
    let report = deployment.report(&format!("users erase {PERSON}")).await;
    assert_eq!(categories.map(|category| report["removed"][category].as_i64()), [Some(count); 2]);
    deployment.take_reads().await
}

async fn commit<Event>(database: &impl Inbox<Event>, events: &[Event]) {
    let batch = Batch { consumer: "test", events, letters: &[], ranges: &[], may_have_discarded: false };
    database.commit(batch).await.unwrap();
}

/// Counts a view for each user and session. A later one in the list was made earlier.
async fn add_views(database: &Database, visitors: &[(Option<Uuid>, Uuid)], latest: OffsetDateTime) {
    let event = |(age, &(user, session)): (i64, &(Option<Uuid>, Uuid))| {
        let last_activity_at = latest - Duration::seconds(age);
        ViewerOfView {
            view: admit(ViewValues {
                id: Uuid::new_v4().into(),
                object: PERSON.into(),
                duration: Duration::SECOND,
                last_activity_at,
            }),
            viewer: Viewer::Known(user.unwrap_or(session)),
            session: Some(session),
            origin: Origin { occurred_at: last_activity_at, topic: "views".into(), partition: 0, offset: 0 },
            read_at: latest,
        }
    };
    let events = Vec::from_iter((0..).zip(visitors).map(event));
    commit::<View>(database, &Vec::from_iter(events.iter().map(|event| event.view))).await;
    commit(database, &events).await;
    while database.follow_queue(latest, 1000).await.unwrap() {}
}

#[tokio::test]
async fn erasing_an_agent_reads_each_row_a_few_times() {
    let mut deployment = filled(
        "INSERT INTO user_activity.link_uses SELECT id, 'VisitSelectionLink', now(), id, {person}, id FROM {rows};
         INSERT INTO crm.selection_attachments SELECT id, now(), 1, {person}, id, id, 'Flats' FROM {rows}",
    )
    .await;
    let reads = erase(&mut deployment, ["linkUses", "crmEntries"], SIZE).await;
    assert!((2 * SIZE..16 * SIZE).contains(&reads.rows), "{reads:?}");
}

#[tokio::test]
async fn erasing_a_user_reads_each_of_their_sessions_a_few_times() {
    let mut deployment = filled("").await;
    let sessions = (0..SIZE / 2).map(|_| Uuid::new_v4());
    let visitors = Vec::from_iter(sessions.flat_map(|session| [(None, session), (Some(PERSON), session)]));
    add_views(&deployment.database().await, &visitors, OffsetDateTime::now_utc()).await;
    deployment.sql("VACUUM ANALYZE").await;

    let reads = erase(&mut deployment, ["signIns", "popularityViews"], SIZE / 2).await;
    assert!((SIZE..16 * SIZE).contains(&reads.rows), "{reads:?}");
    let with_their_session =
        "SELECT count(*) FROM popularity.views WHERE viewer_id = session_id AND is_counted";
    assert_eq!(deployment.number(with_their_session).await, SIZE / 2);
    assert_eq!(deployment.number("SELECT sum(viewers)::bigint FROM popularity.days").await, SIZE / 2);
}

#[tokio::test]
async fn a_session_that_thousands_share_costs_a_view_no_more_than_another() {
    let deployment = filled("").await;
    let now = OffsetDateTime::now_utc();
    let session = Uuid::new_v4();
    let database = deployment.database().await;
    add_views(&database, &[(None, session); 2500], now).await;
    add_views(&database, &Vec::from_iter((0..5000).map(|_| (Some(Uuid::new_v4()), session))), now).await;
    let viewers = "SELECT count(DISTINCT viewer_id) FROM popularity.views";
    assert_eq!(deployment.number(viewers).await, 5000, "the anonymous views have moved, in several steps");
    deployment.sql("VACUUM ANALYZE").await;

    let visitors = [(None, session), (Some(PERSON), session)];
    let reads = reads_of(&deployment, async |database| add_views(&database, &visitors, now).await).await;
    assert!((1..200).contains(&reads.rows), "{reads:?}");
}

#[tokio::test]
async fn a_page_reads_its_own_rows() {
    // The statistics are of a time when each user had one view.
    let deployment = filled(&format!(
        "ALTER TABLE {RAW_VIEWS} SET (autovacuum_enabled = false);
         INSERT INTO {RAW_VIEWS} SELECT gen_random_uuid(), id, id, id, now(), now(), 0, now() FROM {{rows}};
         INSERT INTO popularity.rankings VALUES (now(), now(), true, {{person}}, true);
         INSERT INTO popularity.ranking_entries SELECT id, 7, n % 100, n, now() FROM {{rows}};
         INSERT INTO selections.selections (id, owner_id, name, public_code, created_at, updated_at, version, deleted,
             item_ids, item_objects, item_added_at)
         VALUES ({{person}}, {{person}}, 'Flats', 'code', now(), now(), 1, false, '{{}}', '{{}}', '{{}}');
         INSERT INTO selections.shares SELECT id, {{person}}, id, now(), NULL, now() FROM {{rows}}"
    ))
    .await;
    let own_views = format!(
        "INSERT INTO {RAW_VIEWS} SELECT gen_random_uuid(), md5((n / 2)::text)::uuid, '{PERSON}', md5((n / 2)::text)::uuid, at, at, 0, at
         FROM generate_series(0, 5 * {SIZE} - 1) n, LATERAL (SELECT now() - interval '1 h' - n * interval '1 s') times (at)"
    );
    deployment.sql(&own_views).await;

    let reads = reads_of(&deployment, async |database| {
        let mut page = PAGE;
        // After five runs, PostgreSQL may change to a plan that ignores the parameters.
        for _ in 0..8 {
            let sessions = database.sessions(PERSON, page).await.unwrap();
            assert_eq!(Vec::from_iter(sessions.items.iter().map(|session| session.views)), [2; 20]);
            page.after = sessions.next;
            let objects = database.latest(PERSON, page).await.unwrap();
            assert_eq!(Vec::from_iter(objects.items.iter().map(|counter| counter.totals.views)), [2; 20]);
            let ranking = database.ranking(Window::ALL[1], RankedBy::Views, PAGE).await.unwrap();
            assert_eq!(ranking.unwrap().page.items[0].audience.views, SIZE as i32);
            assert_eq!(database.list_shares(PERSON.into(), PAGE).await.unwrap().items.len(), 20);
        }
    })
    .await;
    assert!((600..5000).contains(&reads.rows) && reads.index_blocks < 8000, "{reads:?}");
}

#[tokio::test]
async fn closing_a_page_of_dead_letters_reads_only_their_copies() {
    let deployment = filled(
        "INSERT INTO engagement.dead_letters (consumer, topic, partition, record_offset, record_timestamp, code, detail,
             header_names, header_values) SELECT 'views', 'views', 0, n, 0, 'code', 'detail', '{}', '{}' FROM {rows};
         INSERT INTO engagement.outbox (topic, handling, headers)
         SELECT 'views.dlq', 'copy', format('[[0, \"views\"], [], [], [], [0, \"0\"], [0, \"%s\"]]', n)::json FROM {rows}",
    )
    .await;
    let ids = Vec::from_iter(1..=100);
    let reads = reads_of(&deployment, async |database| {
        database.set_state(&ids, LetterState::Open, LetterState::Discarded).await.unwrap();
    })
    .await;
    assert!((200..1000).contains(&reads.rows), "{reads:?}");
    assert_eq!(deployment.outbox_depth().await, SIZE - 100);
}
