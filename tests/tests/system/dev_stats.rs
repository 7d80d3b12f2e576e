//! A developer's funnel on ClickHouse.

use nix::sys::signal::Signal;
use serde_json::{Value, json};
use system_tests::funnel::{FunnelModel, GROUPINGS, ZONE, funnel_path, user};
use system_tests::views::{COUNTERS, LEDGER, TOPIC, file, time_in, view_by, with};
use system_tests::{
    ClickHouse, ClickHouseServer, Deployment, Instance, Link, selections, shared_clickhouse, token,
    wait_until,
};
use time::{Duration, OffsetDateTime};
use uuid::Uuid;

const ROLES: &str = "api,views,dev-stats";
const ALL_DAYS: [&str; 2] = ["2000-01-01", "2999-01-01"];
const FLAT: Uuid = Uuid::from_u128(1);

struct Scene {
    deployment: Deployment,
    clickhouse: ClickHouse,
    model: FunnelModel,
}

impl Scene {
    async fn on(server_url: &str) -> Self {
        let mut deployment = Deployment::new().await;
        deployment.set("PIN_POPULARITY_TIME_ZONE", ZONE);
        deployment.create_topic(TOPIC).await;
        deployment.create_topic(&selections::topic("item-added")).await;
        deployment.database().await;
        Self { clickhouse: deployment.use_clickhouse(server_url), deployment, model: FunnelModel::default() }
    }

    /// It has the hierarchy, 300 views, and an instance that has taken them in.
    async fn filled(server_url: &str) -> (Self, Instance) {
        let mut scene = Self::on(server_url).await;
        scene.import_hierarchy().await;
        scene.send_new_views(300).await;
        let api = scene.deployment.serve(ROLES).await;
        scene.assert_exact(&api).await;
        (scene, api)
    }

    async fn import_hierarchy(&self) {
        let file = self.model.hierarchy_file();
        self.deployment.report(&format!("dev-stats import-hierarchy {}", file.path().display())).await;
    }

    async fn send_new_views(&mut self, count: usize) {
        self.deployment.kafka.send(&self.deployment.topic(TOPIC), &self.model.add_views(count)).await;
    }

    async fn adjust(&self, arguments: &str) -> Value {
        self.deployment.report(&format!("views {arguments} --reason test --allow-decrease")).await
    }

    /// Moves a view of the project to another object, 70 days back.
    async fn amend(&mut self, index: usize, object: u128) -> Value {
        let view = with(self.model.views[index].take(), "PropertyObjectId", Uuid::from_u128(object));
        self.model.views[index] =
            with(with(view, "LastActivityAt", time_in(-Duration::days(70))), "DurationSeconds", 99.5);
        let facts = file([&self.model.views[index]]);
        self.adjust(&format!("amend --facts {}", facts.path().display())).await
    }

    async fn void(&mut self, index: usize) -> (Value, Value) {
        let view = self.model.views.remove(index);
        let adjustment =
            self.adjust(&format!("void --view {}", view["PropertyObjectViewId"].as_str().unwrap())).await;
        (view, adjustment)
    }

    async fn wait_until_shipped(&self) {
        for consumer in ["views", "dev-stats-items", "dev-stats"] {
            self.deployment.wait_until_consumed_by(consumer).await;
        }
    }

    async fn assert_exact(&self, api: &Instance) {
        self.wait_until_shipped().await;
        self.assert_answers(api, ALL_DAYS).await;
        assert_eq!(self.deployment.report("dev-stats audit").await["verdict"], "clean");
    }

    async fn assert_answers(&self, api: &Instance, days: [&str; 2]) {
        for by in GROUPINGS {
            let answer = api.get(&funnel_path(&format!("by={by}&from={}&to={}", days[0], days[1]))).await;
            assert_eq!(answer.expect_status(200), self.model.answer(by, days), "by {by}");
        }
    }

    async fn counters(&self) -> String {
        let query = format!(
            "SELECT string_agg((id, views_count, total_duration, last_viewed_at)::text, '\n' ORDER BY id) FROM {COUNTERS}"
        );
        self.deployment.connect().await.query_one(&query, &[]).await.unwrap().get(0)
    }
}

#[tokio::test]
async fn the_funnel_equals_an_independent_count_through_repeats_and_adjustments() {
    let (mut scene, api) = Scene::filled(&shared_clickhouse()).await;
    scene.clickhouse.sql("SYSTEM STOP MERGES view_facts").await;
    let items = scene.model.add_items(40);
    let later_repeat =
        with(with(items[2].clone(), "MessageId", Uuid::new_v4()), "OccurredAt", time_in(Duration::DAY));
    let item_topic = scene.deployment.topic(&selections::topic("item-added"));
    scene.deployment.kafka.send(&item_topic, &[&items[..], &items[..], &[later_repeat]].concat()).await;

    // Only the first event of a view says anything.
    let first = view_by(user(50), FLAT, Duration::HOUR);
    let other_viewer = with(first.clone(), "UserId", user(0));
    let other_object = with(first.clone(), "PropertyObjectId", Uuid::from_u128(2));
    let expired = view_by(user(51), FLAT, Duration::days(1097));
    let too_long = with(view_by(user(52), FLAT, Duration::HOUR), "DurationSeconds", 90_000.0);
    scene
        .deployment
        .send_views(&[first.clone(), other_viewer, other_object, expired, too_long.clone()])
        .await;
    scene.model.views.push(first);
    scene.wait_until_shipped().await;
    scene
        .deployment
        .sql("UPDATE engagement.consumer_offsets SET next_offset = 0 WHERE consumer <> 'views'")
        .await;
    scene.assert_exact(&api).await;
    let stored = scene.clickhouse.sql("SELECT count() > uniqExact(id) FROM view_facts").await;
    assert_eq!(stored, [json!([1])], "the table has no repeats, so this test proves nothing");

    scene.deployment.report("dlq retry --view-max-duration-seconds 90000").await;
    scene.model.views.push(too_long);
    let (voided, void) = scene.void(0).await;
    let original = scene.model.views[2].clone();
    let amendments = [scene.amend(2, 9).await, scene.amend(2, 4).await];
    scene.amend(3, 5).await;
    scene.assert_exact(&api).await;
    let day = |days_ago| (OffsetDateTime::now_utc() - Duration::days(days_ago)).date().to_string();
    scene.assert_answers(&api, [&day(100), &day(45)]).await;
    assert_eq!(
        scene.clickhouse.sql("SELECT toUInt32(count()) FROM views").await,
        [json!([scene.model.views.len()])]
    );

    for adjustment in amendments.iter().chain([&void]) {
        scene.deployment.report(&format!("views undo {} --allow-decrease", adjustment["id"])).await;
    }
    scene.model.views[2] = original;
    scene.model.views.push(voided);
    scene.model.hierarchy.insert(Uuid::from_u128(9), scene.model.hierarchy[&FLAT]);
    scene.model.hierarchy.insert(FLAT, [Uuid::max(); 3]);
    scene.import_hierarchy().await;
    scene.assert_exact(&api).await;
}

#[tokio::test]
async fn a_visitor_who_signs_in_is_one_viewer() {
    let scene = Scene::on(&shared_clickhouse()).await;
    scene.import_hierarchy().await;
    let session = Uuid::new_v4();
    let view = |user: Uuid, object, minutes| {
        with(view_by(user, object, Duration::minutes(minutes)), "SessionId", session)
    };
    let house = Uuid::from_u128(2);
    let villa = Uuid::from_u128(3);
    let anonymous = Uuid::nil();
    let views = [
        view(anonymous, FLAT, 9),
        view(anonymous, house, 9),
        view(anonymous, villa, 9),
        view(user(1), FLAT, 8),
        view(user(2), house, 7),
    ];
    scene.deployment.send_views(&views).await;
    let api = scene.deployment.serve(ROLES).await;
    scene.wait_until_shipped().await;
    let funnel = api.get(&funnel_path("by=object")).await.expect_status(200);
    let viewers =
        funnel["items"].as_array().unwrap().iter().chain([&funnel["total"]]).map(|item| &item["viewers"]);
    assert_eq!(Vec::from_iter(viewers), [1, 2, 1, 2]);
}

#[tokio::test]
async fn a_killed_clickhouse_holds_up_nothing_and_an_erasure_reaches_it_later() {
    let mut server = ClickHouseServer::start();
    let (mut scene, mut api) = Scene::filled(&server.url()).await;
    let person = user(3);
    let export = scene.deployment.run(&format!("users export {person}")).await.json_with_status(0);
    let own_views = scene.model.views.iter().filter(|view| view["UserId"] == json!(person)).count();
    assert_eq!(export["devStatsViews"].as_array().unwrap().len(), own_views);
    assert!(scene.clickhouse.holds(&person.to_string()).await);

    server.kill();
    scene.send_new_views(300).await;
    scene.deployment.wait_until_counted(600).await;
    scene.deployment.wait_for_problem("ClickHouse is unavailable").await;
    api.get(&funnel_path("")).await.assert_problem(503, "SERVICE_UNAVAILABLE", "ClickHouse");
    scene.deployment.run(&format!("users export {person}")).await.assert_error(1, "ClickHouse");
    let staged = "SELECT coalesce(sum(size), 0) FROM dev_stats.staged_views";
    wait_until("the new views are staged", async || scene.deployment.number(staged).await == 300).await;
    api.request("DELETE", &format!("/api/internal/users/{person}/personal-data")).await.expect_status(200);
    assert!(!scene.deployment.dump().contains(&person.to_string()));
    scene.model.erased.push(person);
    scene.void(0).await;

    api.stop(Signal::SIGKILL).await;
    server.start_again();
    let api = scene.deployment.serve(ROLES).await;
    scene.assert_exact(&api).await;
    assert!(!scene.clickhouse.holds(&person.to_string()).await);
    assert_eq!(scene.deployment.open_dead_letters().await, [] as [Value; 0]);

    // Neither a refill brings the person back, nor does the old erasure take what they have done since.
    scene.deployment.send_views(&[view_by(person, FLAT, -Duration::MINUTE)]).await;
    scene.wait_until_shipped().await;
    scene.deployment.report("dev-stats refill").await;
    scene.wait_until_shipped().await;
    let held = scene
        .clickhouse
        .sql(&format!("SELECT toUInt32(uniqExact(id)) FROM view_facts WHERE viewer_id = '{person}'"))
        .await;
    assert_eq!(held, [json!([1])]);

    assert_eq!(
        scene.deployment.report(&format!("users erase {person}")).await["removed"]["devStatsViews"],
        1
    );
    scene.wait_until_shipped().await;
    assert!(!scene.clickhouse.holds(&person.to_string()).await);
}

#[tokio::test]
async fn an_insert_that_arrives_after_its_instance_has_died_neither_doubles_a_view_nor_undoes_an_erasure() {
    let (mut scene, api) = Scene::filled(&shared_clickhouse()).await;
    scene.clickhouse.sql("CREATE TABLE late ENGINE = Memory AS SELECT * FROM view_facts").await;
    scene.deployment.report(&format!("users erase {}", user(3))).await;
    scene.model.erased.push(user(3));
    scene.wait_until_shipped().await;

    scene.clickhouse.sql("INSERT INTO view_facts SELECT * FROM late").await;
    scene.clickhouse.sql("DROP TABLE late").await;
    wait_until("the person is gone again", async || !scene.clickhouse.holds(&user(3).to_string()).await)
        .await;
    scene.assert_exact(&api).await;
}

#[tokio::test]
async fn a_shipment_whose_answer_is_lost_is_stored_once() {
    let mut scene = Scene::on(&shared_clickhouse()).await;
    let mut url = scene.clickhouse.url.clone();
    let link = Link::to(&format!("{}:{}", url.host_str().unwrap(), url.port_or_known_default().unwrap()));
    url.set_ip_host(link.address.ip()).and(url.set_port(Some(link.address.port()))).unwrap();
    scene.deployment.set("PIN_CLICKHOUSE_URL", url.as_str());
    scene.import_hierarchy().await;
    let mut first = scene.deployment.serve(ROLES).await;
    scene.wait_until_shipped().await;

    // The instance is killed after ClickHouse has stored the views, while it waits to note that.
    link.pause();
    scene.send_new_views(100).await;
    let staged = "SELECT coalesce(sum(size), 0) FROM dev_stats.staged_views";
    wait_until("the views are staged", async || scene.deployment.number(staged).await == 100).await;
    scene.deployment.wait_for_problem("it does not answer").await;
    let locker = scene.deployment.connect().await;
    locker.batch_execute("BEGIN; SELECT FROM dev_stats.staged_views FOR UPDATE").await.unwrap();
    link.resume();
    wait_until("the shipment is stored", async || scene.deployment.sessions_waiting_for_a_lock().await > 0)
        .await;
    first.stop(Signal::SIGKILL).await;
    scene.deployment.end_sessions_waiting_for_a_lock().await;
    drop(locker);
    assert_eq!(scene.deployment.number(staged).await, 100);
    assert_ne!(scene.clickhouse.sql("SELECT toUInt32(count()) FROM views").await, [json!([0])]);

    scene.assert_exact(&scene.deployment.serve(ROLES).await).await;
}

#[tokio::test]
async fn the_counters_come_back_from_clickhouse_with_their_adjustments() {
    let (mut scene, api) = Scene::filled(&shared_clickhouse()).await;
    let (voided, void) = scene.void(0).await;
    scene.amend(2, 4).await;
    scene.assert_exact(&api).await;
    let before = scene.counters().await;

    scene.deployment.kafka.delete_topic(&scene.deployment.topic(TOPIC)).await;
    scene.deployment.sql(&format!("TRUNCATE {LEDGER}, {COUNTERS}")).await;
    assert_eq!(scene.deployment.run("dev-stats audit --json").await.json_with_status(1)["notInLedger"], 300);
    // Even a refill in this state keeps what the ledger has lost.
    scene.deployment.report("dev-stats refill").await;
    assert_eq!(api.get(&funnel_path("from=2000-01-01")).await.expect_status(200)["total"]["views"], 0);

    assert_eq!(scene.deployment.report("views rebuild --from-dev-stats").await["verdict"], "corrected");
    assert_eq!(scene.counters().await, before);
    scene.deployment.report(&format!("views undo {}", void["id"])).await;
    scene.model.views.push(voided);
    scene.assert_exact(&api).await;
    assert_eq!(scene.deployment.report("views audit").await["verdict"], "clean");
}

#[tokio::test]
async fn the_first_run_brings_what_only_the_ledger_has_and_lost_data_is_filled_again() {
    let mut scene = Scene::on(&shared_clickhouse()).await;
    scene.deployment.unset("PIN_CLICKHOUSE_URL");
    let without = scene.deployment.serve(ROLES).await;
    let old_views = scene.model.add_views(50);
    scene.model.views =
        Vec::from_iter(old_views.iter().map(|view| with(with(view.clone(), "UserId", ()), "SessionId", ())));
    let facts = file(old_views);
    scene.deployment.report(&format!("views rebuild --facts {}", facts.path().display())).await;
    scene.send_new_views(50).await;
    scene.deployment.wait_until_counted(100).await;
    scene.void(0).await;

    without.get(&funnel_path("")).await.assert_problem(501, "ROLE_DISABLED", "PIN_CLICKHOUSE_URL");
    assert!(!scene.deployment.report("status").await.to_string().contains("dev-stats"));
    assert_eq!(scene.deployment.number("SELECT count(*) FROM dev_stats.queued_views").await, 0);
    scene.deployment.run("dev-stats audit").await.assert_error(2, "PIN_CLICKHOUSE_URL");

    // The ledger's row is wrong when it is first shipped, and a rebuild then corrects it.
    let id = scene.model.views[59]["PropertyObjectViewId"].as_str().unwrap();
    scene
        .deployment
        .sql(&format!("UPDATE {LEDGER} SET property_object_id = '{}' WHERE id = '{id}'", Uuid::max()))
        .await;
    scene.clickhouse = scene.deployment.use_clickhouse(&shared_clickhouse());
    let api = scene.deployment.serve("api,dev-stats").await;
    scene.wait_until_shipped().await;
    scene.import_hierarchy().await;
    assert_eq!(scene.clickhouse.sql("SELECT toUInt32(count()) FROM views").await, [json!([99])]);
    assert_eq!(scene.deployment.report("views rebuild").await["verdict"], "corrected");
    scene.wait_until_shipped().await;
    let misplaced =
        format!("SELECT toUInt32(count()), countIf(property_object_id = '{}') = 0 FROM views", Uuid::max());
    assert_eq!(scene.clickhouse.sql(&misplaced).await, [json!([99, 1])]);

    scene.clickhouse.sql("TRUNCATE TABLE view_facts").await;
    assert_eq!(scene.deployment.run("dev-stats audit --json").await.json_with_status(1)["missing"], 100);
    scene.deployment.report("dev-stats refill").await;
    scene.assert_exact(&api).await;

    scene.clickhouse.sql(&format!("DROP DATABASE {}", scene.clickhouse.database())).await;
    wait_until("the tables are back", async || api.get(&funnel_path("")).await.status == 200).await;
    scene.assert_exact(&api).await;

    scene.deployment.unset("PIN_CLICKHOUSE_URL");
    scene.deployment.run(&format!("users export {}", user(3))).await.assert_error(1, "PIN_CLICKHOUSE_URL");
}

#[tokio::test]
async fn a_large_ledger_is_compared_in_ranges_and_a_full_stage_leaves_the_rest_on_kafka() {
    let mut scene = Scene::on(&shared_clickhouse()).await;
    let fill = format!(
        "INSERT INTO {LEDGER} SELECT md5(n::text)::uuid, '{FLAT}', 1, now() FROM generate_series(1, 130000) n"
    );
    scene.deployment.sql(&fill).await;
    scene.deployment.report("dev-stats refill").await;
    assert_eq!(scene.clickhouse.sql("SELECT toUInt32(count()) FROM view_facts").await, [json!([130_000])]);
    scene
        .deployment
        .sql(&format!(
            "DELETE FROM {LEDGER} WHERE id::text > '1'; UPDATE dev_stats.state SET sync_requested_at = NULL"
        ))
        .await;
    let left = scene.deployment.number(&format!("SELECT count(*) FROM {LEDGER}")).await;
    let audit = scene.deployment.run("dev-stats audit --json").await.json_with_status(1);
    assert_eq!([&audit["ledgerViews"], &audit["missing"], &audit["notInLedger"]], [left, 0, 130_000 - left]);

    scene
        .deployment
        .sql("INSERT INTO dev_stats.staged_items VALUES (DEFAULT, now(), 500000, '{}', '{}', '{}')")
        .await;
    scene.deployment.sql("UPDATE dev_stats.state SET next_turn_at = 'infinity'").await;
    scene.send_new_views(10).await;
    let mut workers = scene.deployment.serve("views,dev-stats").await;
    workers.wait_for_log("it has yet to take the facts").await;
    assert_eq!(scene.deployment.number("SELECT count(*) FROM dev_stats.staged_views").await, 0);
}

#[tokio::test]
async fn bad_input_and_a_query_past_its_limit_get_a_clear_error() {
    let (mut scene, api) = Scene::filled(&shared_clickhouse()).await;
    for (query, text) in
        [("by=floor", "by:"), ("from=1';--", "from:"), ("from=2026-03-02&to=2026-03-01", "later than to")]
    {
        api.get(&funnel_path(query)).await.assert_problem(400, "INVALID_REQUEST", text);
    }
    api.get(&funnel_path("")).with_token(token("a-service", "")).await.assert_problem(
        403,
        "FORBIDDEN",
        "dev-stats.view",
    );
    for days in [["1000-01-01", "1000-01-02"], ["9999-12-30", "9999-12-31"]] {
        scene.assert_answers(&api, days).await;
    }

    let bad_file = file([
        "propertyObjectId,projectId,buildingId,layoutId",
        &[FLAT; 4].map(|id| id.to_string()).join(","),
        "1,2,3,4",
    ]);
    let import =
        scene.deployment.run(&format!("dev-stats import-hierarchy {}", bad_file.path().display())).await;
    import.assert_error(1, "line 3");
    scene.assert_answers(&api, ALL_DAYS).await;

    let many_views = format!(
        "INSERT INTO view_facts (property_object_id, last_activity_at, id, viewer_id)
         SELECT '{FLAT}', now(), generateUUIDv4(1), generateUUIDv4(2) FROM numbers(300000)"
    );
    scene.clickhouse.sql(&many_views).await;
    scene.deployment.set("PIN_DEV_STATS_QUERY_MEGABYTES", "1");
    let limited = scene.deployment.serve("api").await;
    limited.get(&funnel_path("")).await.assert_problem(
        422,
        "QUERY_TOO_LARGE",
        "PIN_DEV_STATS_QUERY_MEGABYTES",
    );

    scene.deployment.set("PIN_CLICKHOUSE_URL", "clickhouse://pin:hunter2@host:9000/pin");
    let status = scene.deployment.run("status").await;
    status.assert_error(2, "PIN_CLICKHOUSE_URL");
    assert!(!status.stderr.contains("hunter2"));
}
