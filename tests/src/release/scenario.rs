//! Uses everything that a binary offers, once. It fills every table, provokes every error code, and
//! prints every report and metric. When you add one of those, add it here too.

mod reports;

use futures_util::future::join_all;
use nix::sys::signal::Signal;
use serde_json::{Value, json};
use uuid::Uuid;

use super::Surface;
use crate::selections::{self, OwnedSelection, public_code, visit};
use crate::views::{self, STATS_PATH, VIEWS_PATH};
use crate::{ClickHouse, Deployment, Instance, Request, shared_clickhouse, token, wait_until};

pub const USER: Uuid = Uuid::from_u128(0xa1);
const INVESTOR: Uuid = Uuid::from_u128(0xa2);
const FORMER_INVESTOR: Uuid = Uuid::from_u128(0xa4);
const OBJECTS: [Uuid; 2] = [Uuid::from_u128(1), Uuid::from_u128(2)];

const SHARED_SELECTION: OwnedSelection = OwnedSelection { id: Uuid::from_u128(0xb1), owner: USER };
const DELETED_SELECTION: OwnedSelection = OwnedSelection { id: Uuid::from_u128(0xb2), owner: USER };
/// Kafka refuses one of its events.
const STUCK_SELECTION: OwnedSelection = OwnedSelection { id: Uuid::from_u128(0xb3), owner: USER };
const SNAPSHOT: Uuid = Uuid::from_u128(0xb4);

const COUNTED_VIEW: Uuid = Uuid::from_u128(0xc1);
/// It has ended, and its event waits in the outbox.
const WAITING_VIEW: Uuid = Uuid::from_u128(0xc2);
pub const OPEN_VIEW: Uuid = Uuid::from_u128(0xc3);

/// The dead letters `VIEW_DURATION_TOO_LONG` count under this limit, and not under the default one.
pub const RAISED_DURATION_LIMIT: &str = "100000";
const DEAD_LETTERS: usize = 7;
/// With this `PIN_LEAD_EXPIRY_DAYS`, a recorded lead is still active whenever the tests run.
pub const LEAD_EXPIRY_DAYS: &str = "36500";

/// What the scenario leaves behind.
pub struct Outcome {
    pub deployment: Deployment,
    /// An instance with the role `api` alone, so the stored data no longer changes.
    pub api: Instance,
    pub clickhouse: ClickHouse,
    pub surface: Surface,
    /// Requests that read all the stored data.
    pub paths: Vec<String>,
}

pub async fn run() -> Outcome {
    let mut deployment = Deployment::empty().await;
    deployment.set("PIN_VIEW_IDLE_SECONDS", "3600");
    deployment.set("PIN_ANONYMOUS_VIEWS", "true");
    deployment.set("PIN_LEAD_EXPIRY_DAYS", LEAD_EXPIRY_DAYS);
    let updated_topic = deployment.topic(&selections::topic("updated"));
    deployment.kafka.create_topic(&updated_topic, &[("max.message.bytes", "900")]).await;
    deployment.create_topic(views::TOPIC).await;
    deployment.create_topic(&selections::topic("shared")).await;

    let mut surface = Surface::default();
    let mut service = deployment.serve("api,relay,jobs,views,actions,crm,funnel,popularity").await;
    let public_code = use_selections(&service).await;
    track_view(&service, COUNTED_VIEW, true).await;
    send_events_of_other_services(&deployment).await;
    wait_until_settled(&deployment).await;

    reports::add_reports(&mut surface, &deployment).await;
    reports::add_adjustments(&mut surface, &deployment).await;
    reports::add_personal_data(&mut surface, &deployment, &service).await;
    wait_until("the erased person's view has left the outbox", async || deployment.outbox_depth().await == 2)
        .await;
    add_dead_letter_copies(&mut surface, &deployment);
    add_error_codes(&mut surface, &deployment, &service).await;
    add_metrics(&mut surface, &deployment, &service).await;
    let ranked = "SELECT count(*) FROM popularity.ranking_entries";
    wait_until("an object is ranked", async || deployment.number(ranked).await > 0).await;
    assert_eq!(service.stop(Signal::SIGTERM).await, Some(0));
    let clickhouse = leave_work_for_clickhouse(&mut deployment, &mut surface).await;
    // The role `popularity` takes a queued session within a second, so no scenario can leave one behind by itself.
    deployment.sql("INSERT INTO engagement.changes (consumer, subject, ids) SELECT 'popularity', 'sessions', array_agg(session_id) FROM popularity.sign_ins").await;
    // Only a command that is killed leaves a correction behind. This one changes nothing.
    deployment.sql("INSERT INTO user_activity.pending_corrections VALUES (gen_random_uuid(), 0, 0, NULL, 0, 0, NULL)").await;

    // A real loss would have to remove records from a topic that the release keeps.
    deployment.sql("INSERT INTO engagement.losses VALUES ('crm', 'expired', 1)").await;

    let api = deployment.serve("api").await;
    SHARED_SELECTION.set_items(&api, [2, 1, 3]).await.expect_status(200);
    track_view(&api, WAITING_VIEW, true).await;
    track_view(&api, OPEN_VIEW, false).await;
    assert_every_table_has_rows(&deployment).await;
    Outcome { deployment, api, clickhouse, surface, paths: paths_to_read(&public_code) }
}

async fn assert_every_table_has_rows(deployment: &Deployment) {
    let query = "SELECT relid::regclass::text FROM pg_stat_user_tables";
    for row in deployment.connect().await.query(query, &[]).await.unwrap() {
        let table: String = row.get(0);
        let rows = deployment.number(&format!("SELECT count(*) FROM {table}")).await;
        assert!(rows > 0, "extend the scenario, which leaves {table} empty");
    }
}

/// Returns the public code of the shared selection.
async fn use_selections(api: &Instance) -> String {
    for selection in [SHARED_SELECTION, DELETED_SELECTION, STUCK_SELECTION] {
        let body = json!({"id": selection.id, "name": "У реки", "description": "It's \"quiet\" 🏠"});
        api.request("POST", "/api/selections").as_user(USER).json(body).await.expect_status(201);
    }
    let filled = SHARED_SELECTION.set_items(api, [1, 2]).await.expect_status(200);
    use_links(api, &filled).await;
    let snapshots = format!("/api/internal/selections/{}/snapshots", SHARED_SELECTION.id);
    api.request("POST", &snapshots).json(json!({"id": SNAPSHOT})).await.expect_status(201);
    DELETED_SELECTION.request(api, "DELETE", "").await.expect_status(204);
    STUCK_SELECTION.rename(api, &"🏠".repeat(200)).await.expect_status(200);
    STUCK_SELECTION.rename(api, "Behind the refused event").await.expect_status(200);
    filled["publicCode"].as_str().unwrap().into()
}

/// One link is withdrawn after a visit. The investor opens the other one signed out, and then signed in.
async fn use_links(api: &Instance, general_link: &Value) {
    let withdrawn = SHARED_SELECTION.share(api, FORMER_INVESTOR).await;
    visit(api, &withdrawn).await.expect_status(201);
    SHARED_SELECTION.withdraw(api, &withdrawn).await.expect_status(204);

    let share = SHARED_SELECTION.share(api, INVESTOR).await;
    let session = Uuid::from_u128(0xd2);
    let view = json!({"propertyObjectId": OBJECTS[0], "sessionId": session, "isClosed": true});
    visit(api, &share).json(json!({"sessionId": session})).await.expect_status(201);
    api.request("POST", VIEWS_PATH).without_token().json(view.clone()).await.expect_status(201);
    visit(api, &share).as_user(INVESTOR).await.expect_status(201);
    api.request("POST", VIEWS_PATH).as_user(INVESTOR).json(view).await.expect_status(201);

    visit(api, general_link).await.expect_status(201);
    let clicks = format!("/api/user-activity/selection-links/{}/share-clicks", public_code(general_link));
    api.request("POST", &clicks).as_user(USER).await.expect_status(201);
}

async fn track_view(api: &Instance, id: Uuid, close: bool) {
    let body = json!({"id": id, "propertyObjectId": OBJECTS[0], "sessionId": Uuid::from_u128(0xd1)});
    api.request("POST", VIEWS_PATH).as_user(USER).json(body).await.expect_status(201);
    api.request("PUT", &format!("{VIEWS_PATH}/{id}/heartbeat")).as_user(USER).await.expect_status(204);
    if close {
        api.request("POST", &format!("{VIEWS_PATH}/{id}/close")).as_user(USER).await.expect_status(204);
    }
}

/// Three views that count, and at least one dead letter of each code.
async fn send_events_of_other_services(deployment: &Deployment) {
    let mut events =
        [7, 40, 0, 90_000, 90_001, 90_002, -1, 1].map(|seconds| views::event(OBJECTS[1], seconds));
    events[1]["DurationSeconds"] = json!(40.123_456);
    events[2]["ContractVersion"] = json!(2);
    events[7]["LastActivityAt"] = json!("1999-01-01T00:00:00Z");
    let topic = deployment.topic(views::TOPIC);
    deployment.kafka.send_in_order(&topic, &events).await;
    deployment.kafka.send_bytes(&topic, b"key", b"header", Some(b"not JSON")).await;
    wait_until("the view letters are stored", async || deployment.open_dead_letters().await.len() == 6).await;

    let mut printed =
        selections::event(OwnedSelection { id: Uuid::from_u128(0xb5), owner: USER }, 1, "Printed");
    printed["Action"] = json!("Printed");
    send_selection_event(deployment, "shared", &printed).await;
}

async fn send_selection_event(deployment: &Deployment, kind: &str, event: &Value) {
    let topic = deployment.topic(&selections::topic(kind));
    let key = event["SelectionId"].as_str().unwrap().as_bytes();
    deployment.kafka.send_bytes(&topic, key, b"header", Some(event.to_string().as_bytes())).await;
}

/// Waits until only the two rows of the stuck selection are left to do.
async fn wait_until_settled(deployment: &Deployment) {
    wait_until("the scenario has settled", async || {
        let status = deployment.run("status --json").await.json_with_status(0);
        deployment.open_dead_letters().await.len() == DEAD_LETTERS
            && status["outbox"]["depth"] == 2
            && status["outbox"]["refused"] == 1
    })
    .await;
    deployment.wait_until_consumed().await;
}

/// Fills ClickHouse, which then refuses everything. So a void and its undoing, two new views, a new item and a new
/// placement are left waiting for it. Popularity is not running, so it has yet to follow them too.
async fn leave_work_for_clickhouse(deployment: &mut Deployment, surface: &mut Surface) -> ClickHouse {
    let clickhouse = deployment.use_clickhouse(&shared_clickhouse()).await;
    reports::add_dev_stats(surface, deployment).await;
    deployment.catch_up("dev-stats").await;
    for table in clickhouse.tables().await {
        clickhouse
            .sql(&format!("ALTER TABLE {table} ADD CONSTRAINT refusal CHECK empty(property_object_id)"))
            .await;
    }

    let void = format!("views void --object {} --reason scenario --by tester --allow-decrease", OBJECTS[1]);
    let id = deployment.report(&void).await["id"].clone();
    deployment.report(&format!("views undo {id} --by tester")).await;
    let view = views::view_by(Uuid::from_u128(0xa5), OBJECTS[0], time::Duration::ZERO);
    deployment.kafka.send(&deployment.topic(views::TOPIC), &[view]).await;
    let item = selections::event(OwnedSelection { id: Uuid::from_u128(0xb6), owner: USER }, 2, "Elsewhere");
    let item = views::with(item, "OccurredAt", views::time_in(time::Duration::ZERO));
    send_selection_event(deployment, "item-added", &item).await;
    let placement = format!("{},{1},{1},{1}", OBJECTS[1], OBJECTS[0]);
    let hierarchy = views::file(["propertyObjectId,projectId,buildingId,layoutId", &placement]);
    deployment.report(&format!("dev-stats import-hierarchy {}", hierarchy.path().display())).await;

    // Only a retried letter leaves a fact in the database.
    let too_long = views::view_by(Uuid::from_u128(0xa6), OBJECTS[0], time::Duration::ZERO);
    deployment.send_views(&[views::with(too_long, "DurationSeconds", 86_401.0)]).await;
    deployment.catch_up("views").await;
    deployment.run("dlq retry --code VIEW_DURATION_TOO_LONG --view-max-duration-seconds 86401").await;
    deployment.unset("PIN_CLICKHOUSE_URL");
    clickhouse
}

fn add_dead_letter_copies(surface: &mut Surface, deployment: &Deployment) {
    let topic = format!("{}.dlq", views::TOPIC);
    for copy in deployment.kafka.read(&deployment.topic(&topic)) {
        for header in copy.headers.keys() {
            surface.add(format!("topic {topic} has header {header}"));
        }
    }
}

async fn add_error_codes(surface: &mut Surface, deployment: &Deployment, api: &Instance) {
    let mut add = async |case: &str, request: Request| {
        let response = request.await;
        surface.add(format!(
            "error {} {} for {case}",
            response.status,
            response.expect_status(response.status)["code"]
        ));
    };
    let create =
        |api: &Instance, body: Value| api.request("POST", "/api/selections").as_user(USER).json(body);
    let unknown = Uuid::max();
    add("a bad parameter", api.get(&format!("{STATS_PATH}?ids=7"))).await;
    add("no token", api.get(STATS_PATH).without_token()).await;
    add("a missing permission", api.get(STATS_PATH).with_token(token(USER, ""))).await;
    add("an unknown route", api.get("/nowhere")).await;
    add("a wrong method", api.request("DELETE", STATS_PATH)).await;
    add("a deleted selection", DELETED_SELECTION.request(api, "GET", "")).await;
    add("an unknown share", SHARED_SELECTION.request(api, "DELETE", &format!("/shares/{unknown}/link")))
        .await;
    add("an unknown lead", api.get(&format!("/api/internal/crm/agents/{USER}/leads/{unknown}"))).await;
    add("an unknown snapshot", api.get(&format!("/api/internal/selections/snapshots/{unknown}"))).await;
    let heartbeat = |view: Uuid| api.request("PUT", &format!("{VIEWS_PATH}/{view}/heartbeat")).as_user(USER);
    add("an unknown view", heartbeat(unknown)).await;
    add("a closed view", heartbeat(COUNTED_VIEW)).await;
    let crawl = api.request("POST", VIEWS_PATH).without_token().header("User-Agent", "Googlebot/2.1");
    add("a crawler", crawl.json(json!({"propertyObjectId": OBJECTS[0]}))).await;
    add("an unknown dead letter", api.get("/api/internal/ops/dead-letters/404")).await;
    add("a taken id", create(api, json!({"id": DELETED_SELECTION.id, "name": "Again"}))).await;
    add("an old version", SHARED_SELECTION.rename(api, "Late").header("If-Match", "\"1\"")).await;
    add("a large body", create(api, json!({"name": "a".repeat(1 << 20)}))).await;
    add("too many objects", SHARED_SELECTION.set_items(api, 1..=501)).await;
    let copy_favorites =
        api.request("POST", "/api/selections/from-favorites").as_user(USER).json(json!({"name": "a"}));
    add("no favourites service", copy_favorites).await;

    deployment.sql("ALTER TABLE selections.selections ADD CONSTRAINT broken CHECK (false) NOT VALID").await;
    add("a broken check", create(api, json!({"name": "a"}))).await;
    deployment.sql("ALTER TABLE selections.selections DROP CONSTRAINT broken").await;

    let mut command = deployment.command("serve --roles api --writes-per-second 1 --writes-burst 1");
    let closed_port = local_services::reserve_port().unwrap();
    command.env("PIN_DATABASE_URL", format!("postgres://pin@127.0.0.1:{closed_port}/pin"));
    let without_database = Instance::start(command).await;
    add("no database", without_database.get(&format!("{STATS_PATH}?ids={unknown}"))).await;
    add("readiness without a database", without_database.get_admin("/health/ready")).await;
    for response in join_all((0..10).map(|_| create(&without_database, json!({})).into_future())).await {
        if response.status != 400 {
            surface.add(format!(
                "error {} {} for a flood",
                response.status,
                response.expect_status(response.status)["code"]
            ));
        }
    }
}

async fn add_metrics(surface: &mut Surface, deployment: &Deployment, service: &Instance) {
    // Some series appear only with their first value. Lost offsets make every consumer rewind.
    deployment.sql("DELETE FROM engagement.consumer_offsets").await;
    deployment.wait_until_consumed().await;
    wait_until("the gauges are measured", async || {
        service.metric("pin_outbox_refused_rows").await == Some(1.0)
            && service.metric(r#"pin_consumer_lag_records{consumer="views"}"#).await.is_some()
    })
    .await;
    surface.add_metrics(&service.get_admin("/metrics").await.text);

    for path in ["/health/live", "/health/ready"] {
        surface.add(format!("admin route {path} answers {}", service.get_admin(path).await.status));
    }
    for path in ["/console", "/docs", "/openapi.json"] {
        surface.add(format!("page {path} answers {}", service.get(path).without_token().await.status));
    }
}

fn paths_to_read(public_code: &str) -> Vec<String> {
    let ids = format!("ids={},{},{}", OBJECTS[0], OBJECTS[1], Uuid::max());
    let ranking = "/api/internal/user-activity/property-objects/ranking";
    let user = format!("/api/internal/user-activity/users/{USER}");
    let mut paths = vec![
        format!("{STATS_PATH}?{ids}"),
        format!("{ranking}?by=recent&limit=1"),
        format!("{ranking}?by=views&limit=1"),
        format!("{ranking}?by=id&limit=1"),
        format!("{user}/property-objects/view-stats?{ids}"),
        format!("{user}/property-object-activity?limit=1"),
        format!("{user}/actions?limit=5"),
        format!("/api/internal/crm/agents/{USER}/investors/{INVESTOR}/feed?limit=5"),
        format!("/api/internal/crm/agents/{USER}/leads?limit=1"),
        format!("/api/internal/crm/agents/{USER}/leads/{INVESTOR}"),
        format!("/api/internal/dev-stats/property-objects/selections?{ids}"),
        format!(
            "/api/internal/popularity/property-objects/{}/days?from=2026-03-01&to=2026-03-02",
            OBJECTS[1]
        ),
        "/api/selections?limit=1".into(),
        format!("/api/selections/{}", SHARED_SELECTION.id),
        format!("/api/selections/{}/shares", SHARED_SELECTION.id),
        format!("/api/user-activity/selections/{}/link-stats", SHARED_SELECTION.id),
        format!("/api/selections/{}", DELETED_SELECTION.id),
        format!("/api/selections/public/{public_code}"),
        format!("/api/internal/selections?ownerId={USER}"),
        format!("/api/internal/selections/{}", STUCK_SELECTION.id),
        format!("/api/internal/selections/snapshots/{SNAPSHOT}"),
        "/api/internal/ops/dead-letters?limit=3".into(),
    ];
    paths.extend((1..=DEAD_LETTERS).map(|id| format!("/api/internal/ops/dead-letters/{id}")));
    paths
}
