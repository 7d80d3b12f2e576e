//! Exporting and erasing a person.

use std::collections::BTreeSet;
use std::net::TcpListener;
use std::time::Duration;

use nix::sys::signal::Signal;
use serde_json::{Value, json};
use system_tests::views::{TOPIC, VIEWS_PATH, event};
use system_tests::{Deployment, Instance, Link, token, wait_until};
use uuid::Uuid;

const PERSON: Uuid = Uuid::from_u128(0xabcdef01_2345_4678_9abc_def012345678);
const OTHER: Uuid = Uuid::from_u128(0x0123abcd_0000_4000_8000_000000000002);
const FLAT: Uuid = Uuid::from_u128(0xf1a7);
const TYPED_NAME: &str = "My secret plan";
const TYPED_DESCRIPTION: &str = "Move out in May";
const OTHERS_NAME: &str = "For a rich client";
const CONSUMERS: &str = "views,popularity,actions,crm,funnel";

fn personal_data_path(person: Uuid) -> String {
    format!("/api/internal/users/{person}/personal-data")
}

/// The person is an owner, an investor, a viewer, the taker of a snapshot, and the subject of a dead letter.
struct Scene {
    deployment: Deployment,
    api: Instance,
    snapshot_path: String,
}

impl Scene {
    /// Only the API runs, so the events are still in the outbox.
    async fn new() -> Self {
        let deployment = Deployment::new().await;
        let topic = deployment.create_topic(TOPIC).await;
        let api = deployment.serve("api").await;

        let own = create_and_share(&api, PERSON, TYPED_NAME, Some(TYPED_DESCRIPTION), OTHER).await;
        let deleted = create_and_share(&api, PERSON, TYPED_NAME, None, OTHER).await;
        api.request("DELETE", &format!("/api/selections/{deleted}")).as_user(PERSON).await.expect_status(204);
        let others = create_and_share(&api, OTHER, OTHERS_NAME, None, PERSON).await;
        let snapshot_path = take_snapshot(&api, &own, "a-service").await;
        take_snapshot(&api, &others, &format!("{PERSON:X}")).await;

        for (user, is_closed) in [(PERSON, true), (PERSON, false), (OTHER, true)] {
            let opening = json!({"propertyObjectId": FLAT, "sessionId": user});
            let view = api.request("POST", VIEWS_PATH).as_user(user).json(opening).await.expect_status(201);
            if is_closed {
                let close = format!("{VIEWS_PATH}/{}/close", view["id"].as_str().unwrap());
                api.request("POST", &close).as_user(user).await.expect_status(204);
            }
        }

        let mut invalid = event(FLAT, -1);
        invalid["UserId"] = json!(format!("{PERSON:X}"));
        deployment.kafka.send_in_order(&topic, &[invalid, event(FLAT, -2)]).await;
        Self { deployment, api, snapshot_path }
    }

    async fn drain(&self) {
        let mut workers = self.deployment.serve(&format!("relay,{CONSUMERS}")).await;
        // A consumer may add the copy of a dead letter to the outbox.
        for _ in 0..2 {
            self.deployment.wait_until_published().await;
            self.deployment.wait_until_consumed().await;
        }
        workers.stop(Signal::SIGTERM).await;
    }

    async fn export(&self, person: Uuid) -> Value {
        self.deployment.run(&format!("users export {person}")).await.json_with_status(0)
    }

    async fn assert_erased_and_others_whole(&self) {
        let deployment = &self.deployment;
        let dump = deployment.dump().to_lowercase();
        assert!(dump.contains(&OTHER.to_string()) && dump.contains(&OTHERS_NAME.to_lowercase()));
        let spellings = [PERSON.to_string(), format!("{PERSON:X}"), PERSON.simple().to_string()];
        for text in spellings.into_iter().chain([TYPED_NAME.into(), TYPED_DESCRIPTION.into()]) {
            let hex: String = text.bytes().map(|byte| format!("{byte:02x}")).collect();
            assert!(!dump.contains(&text.to_lowercase()) && !dump.contains(&hex), "the dump holds {text}");
        }

        assert_eq!(deployment.counted_views().await, 3, "the open view is counted too");
        assert_eq!(deployment.report("views audit").await["verdict"], "clean");
        assert_eq!(deployment.number("SELECT count(*) FROM dev_stats.selection_additions").await, 3);
        assert_eq!(deployment.report("dlq reopen").await["reopened"], 0);
        assert_eq!(deployment.open_dead_letters().await.len(), 1);
        assert_eq!(deployment.number("SELECT count(*) FROM engagement.dead_letters").await, 2);

        let popularity = self.api.get(&format!("/api/internal/popularity/property-objects?ids={FLAT}")).await;
        assert_eq!(popularity.expect_status(200)["items"][0]["last7Days"], json!({"views": 2, "viewers": 2}));
        let snapshot = self.api.get(&self.snapshot_path).await.expect_status(200).to_string();
        assert!(snapshot.contains("Erased") && snapshot.contains(&Uuid::nil().to_string()), "{snapshot}");
        let other = counts(&self.export(OTHER).await);
        assert_eq!(other, "actions 4, closedViews 1, popularityViews 1, selections 1, snapshots 1");
    }
}

async fn create_and_share(
    api: &Instance,
    owner: Uuid,
    name: &str,
    description: Option<&str>,
    to: Uuid,
) -> String {
    let id = Uuid::new_v4();
    for (method, path, body, status) in [
        ("POST", String::new(), json!({"id": id, "name": name, "description": description}), 201),
        ("PUT", format!("/{id}/items"), json!({"propertyObjectIds": [FLAT]}), 200),
        ("POST", format!("/{id}/share"), json!({"investorId": to}), 201),
    ] {
        api.request(method, &format!("/api/selections{path}"))
            .as_user(owner)
            .json(body)
            .await
            .expect_status(status);
    }
    id.to_string()
}

/// Returns the snapshot's path.
async fn take_snapshot(api: &Instance, selection: &str, caller: &str) -> String {
    let request = api.request("POST", &format!("/api/internal/selections/{selection}/snapshots"));
    let snapshot = request.as_user(caller).await.expect_status(201);
    format!("/api/internal/selections/snapshots/{}", snapshot["snapshotId"].as_str().unwrap())
}

/// The parts of an export or a report that are not empty, with their sizes.
fn counts(parts: &Value) -> String {
    let sizes = parts.as_object().unwrap().iter().filter_map(|(name, part)| {
        let size = part.as_array().map(|rows| rows.len() as u64).or(part.as_u64())?;
        (size > 0).then(|| format!("{name} {size}"))
    });
    Vec::from_iter(BTreeSet::from_iter(sizes)).join(", ")
}

#[tokio::test]
async fn a_person_is_exported_and_erased_and_no_replay_brings_them_back() {
    let scene = Scene::new().await;
    let Scene { deployment, api, .. } = &scene;
    scene.drain().await;

    let path = personal_data_path(PERSON);
    let without_permission = api.get(&path).with_token(token("a-service", "user-activity.users.view")).await;
    without_permission.assert_problem(403, "FORBIDDEN", "users.personal-data");
    let export = api.get(&path).await.expect_status(200);
    assert_eq!(export, scene.export(PERSON).await);
    let held = "actions 9, closedViews 1, crmEntries 3, deadLetters 1, openViews 1, popularityViews 1, \
        selections 2, shares 3, snapshots 2";
    assert_eq!(counts(&export), held);
    assert!(export.to_string().contains(TYPED_DESCRIPTION) && !export.to_string().contains(OTHERS_NAME));

    assert_eq!(counts(&deployment.report(&format!("users erase {PERSON} --dry-run")).await["removed"]), held);
    assert_eq!(counts(&api.request("DELETE", &path).await.expect_status(200)["removed"]), held);
    scene.drain().await;
    for consumer in ["actions", "crm", "funnel", "popularity"] {
        deployment.report(&format!("replay --consumer {consumer}")).await;
    }
    deployment.report("views rebuild").await;
    scene.assert_erased_and_others_whole().await;
    let deletions = deployment.kafka.read(&deployment.topic("pin.selections.selection-deleted.v1"));
    assert_eq!(deletions.len(), 2);
    assert_eq!(counts(&deployment.report(&format!("users erase {PERSON}")).await["removed"]), "");

    create_and_share(api, PERSON, "A new start", None, OTHER).await;
    scene.drain().await;
    assert_eq!(counts(&scene.export(PERSON).await), "actions 4, crmEntries 1, selections 1, shares 1");
}

#[tokio::test]
async fn events_that_wait_in_the_outbox_or_on_kafka_do_not_bring_a_person_back() {
    for waits_on_kafka in [false, true] {
        let scene = Scene::new().await;
        if waits_on_kafka {
            let _relay = scene.deployment.serve("relay").await;
            scene.deployment.wait_until_published().await;
        }
        // This share was made by an instance whose clock is ahead.
        scene.deployment.sql("UPDATE selections.shares SET shared_at = '2100-01-01Z'").await;
        scene.deployment.report(&format!("users erase {PERSON}")).await;
        assert_eq!(
            scene
                .deployment
                .number("SELECT count(*) FROM engagement.erasures WHERE erased_at >= '2100-01-01Z'")
                .await,
            1
        );
        scene.drain().await;
        scene.assert_erased_and_others_whole().await;
        let copies = scene.deployment.kafka.read(&scene.deployment.topic(&format!("{TOPIC}.dlq")));
        assert_eq!(copies.len(), 1, "the person's dead letter has no copy");
    }
}

#[tokio::test]
async fn an_erasure_waits_for_a_batch_that_is_being_committed_and_finishes_unaided_after_its_callers_have_gone()
 {
    let scene = Scene::new().await;
    let Scene { deployment, api, .. } = &scene;
    let lock_holder = deployment.connect().await;

    // The consumer has looked for tombstones and found none, and now waits to insert the person's actions.
    lock_holder.batch_execute("BEGIN; LOCK user_activity.user_actions IN SHARE MODE").await.unwrap();
    let _workers = deployment.serve("relay,actions").await;
    wait_until("a batch waits", async || deployment.sessions_waiting_for_a_lock().await > 0).await;
    let mut erase = deployment.command(&format!("users erase {PERSON}")).spawn().unwrap();
    let waiting_for_batches =
        "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND mode = 'ExclusiveLock'
        AND NOT granted AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";
    wait_until("the erasure waits", async || deployment.number(waiting_for_batches).await == 1).await;
    erase.kill().await.unwrap();
    api.request("DELETE", &personal_data_path(PERSON)).await.expect_status(503);

    deployment.sql("UPDATE engagement.erasures SET begun_at = begun_at - interval '1 min'").await;
    deployment.wait_for_problem("Erasures that have begun and are not finished: 1").await;
    wait_until("the gauge shows it", async || api.metric("pin_erasures_stalled").await == Some(1.0)).await;

    lock_holder.batch_execute("ROLLBACK").await.unwrap();
    wait_until("it is finished", async || {
        !deployment.report("status").await["problems"].to_string().contains("Erasures")
    })
    .await;
    scene.drain().await;
    scene.assert_erased_and_others_whole().await;
}

#[tokio::test]
async fn an_erasure_takes_a_step_only_where_the_person_has_rows_and_waits_for_no_other_service() {
    let mut scene = Scene::new().await;
    scene.drain().await;
    let deployment = &mut scene.deployment;
    let database = Link::to(
        reqwest::Url::parse(&deployment.database_url).unwrap().authority().rsplit('@').next().unwrap(),
    );
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap();
    deployment.set_database_hosts(&[&database.address.to_string()]);
    deployment.set("PIN_KAFKA_BROKERS", &address.to_string());
    deployment.set("PIN_CLICKHOUSE_URL", &format!("http://{address}/pin"));
    let api = deployment.serve("api").await;

    database.set_delay(Duration::from_millis(60));
    for person in [Uuid::new_v4(), PERSON] {
        wait_until("a repeat succeeds", async || {
            api.request("DELETE", &personal_data_path(person)).await.status == 200
        })
        .await;
    }
    assert!(!deployment.dump().contains(TYPED_DESCRIPTION));
}

#[tokio::test]
async fn an_erasure_goes_on_when_another_one_has_deleted_the_rows_that_it_waited_for() {
    let deployment = Deployment::new().await;
    deployment.database().await;
    let insert = format!(
        "INSERT INTO user_activity.user_actions (source_message_id, occurred_at, version, type, user_id, selection_id)
         SELECT gen_random_uuid(), now() - n * interval '1 s', n, 'created', '{PERSON}', '{FLAT}'
         FROM generate_series(1200, 1, -1) n"
    );
    deployment.sql(&insert).await;
    let other_erasure = deployment.connect().await;
    let delete_most = "BEGIN; DELETE FROM user_activity.user_actions WHERE version > 100";
    other_erasure.batch_execute(delete_most).await.unwrap();

    let command = format!("users erase {PERSON}");
    let (report, ()) = tokio::join!(deployment.report(&command), async {
        wait_until("the erasure waits", async || deployment.sessions_waiting_for_a_lock().await > 0).await;
        other_erasure.batch_execute("COMMIT").await.unwrap();
    });
    assert_eq!(counts(&report["removed"]), "actions 100");
    assert_eq!(deployment.number("SELECT count(*) FROM user_activity.user_actions").await, 0);
}

#[tokio::test]
async fn every_column_is_declared_as_handled_or_as_not_personal() {
    let mut declared = BTreeSet::new();
    let mut table = "";
    for line in include_str!("../../personal-data.txt").lines().filter(|line| !line.starts_with('#')) {
        match line.strip_prefix("  handled:").or(line.strip_prefix("  not personal:")) {
            Some(columns) => {
                declared.extend(columns.split_whitespace().map(|column| format!("{table}.{column}")))
            }
            None => table = line,
        }
    }

    let deployment = Deployment::on(&system_tests::shared_postgres(), "").await;
    deployment.database().await;
    let query = "SELECT concat_ws('.', table_schema, table_name, column_name)
        FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
        WHERE table_type = 'BASE TABLE' AND table_schema NOT IN ('pg_catalog', 'information_schema')";
    let rows = deployment.connect().await.query(query, &[]).await.unwrap();
    let existing: BTreeSet<String> = rows.iter().map(|row| row.get(0)).collect();
    let differing = Vec::from_iter(existing.symmetric_difference(&declared));
    assert!(differing.is_empty(), "tests/personal-data.txt and the schema differ in {differing:?}");
}

#[tokio::test]
async fn topics_get_the_retention_that_is_asked_for_and_one_that_differs_is_reported() {
    let mut deployment = Deployment::new().await;
    let unlimited = deployment.create_topic(TOPIC).await;
    deployment.set("PIN_TOPIC_RETENTION_DAYS", "30");
    let mut instance = deployment.serve("api").await;
    instance.wait_for_log("differs from PIN_TOPIC_RETENTION_DAYS").await;
    let created = format!("{unlimited}.dlq");
    wait_until("the topic exists", async || deployment.kafka.partition_count(&created) > 0).await;
    assert_eq!(deployment.kafka.topic_config(&created, "retention.ms").await, "2592000000");

    let log = instance.log();
    let warnings = Vec::from_iter(log.lines().filter(|line| line.contains("retention.ms")));
    assert!(matches!(warnings[..], [only] if only.contains(&unlimited)), "{warnings:?}");
}
