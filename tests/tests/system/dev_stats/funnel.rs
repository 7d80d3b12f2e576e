//! What the funnel answers.

use serde_json::json;
use system_tests::funnel::{PROJECT, funnel_path, user};
use system_tests::views::{file, time_in, view_by, with};
use system_tests::{selections, shared_clickhouse, token};
use time::{Duration, OffsetDateTime};
use uuid::Uuid;

use super::{ALL_DAYS, FLAT, ROLES, Scene};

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
    assert_eq!(scene.clickhouse.sql("SELECT count() FROM views").await, [json!([scene.model.views.len()])]);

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
async fn an_object_may_lack_a_building_or_a_layout_and_leaves_the_funnel_without_a_project() {
    let (mut scene, api) = Scene::filled(&shared_clickhouse()).await;
    let none = Uuid::nil();
    let other = Uuid::max();
    let cells = [
        (format!("{PROJECT},,{other}"), [PROJECT, none, other]),
        (format!("{PROJECT},{other},"), [PROJECT, other, none]),
        (format!("{PROJECT},NULL,\\N"), [PROJECT, none, none]),
        (format!("{PROJECT},{none},null"), [PROJECT, none, none]),
        (format!(",{other},{other}"), [none, other, other]),
    ];
    let mut lines = vec!["propertyObjectId,projectId,buildingId,layoutId".to_owned()];
    for (object, (text, ids)) in (1..).map(Uuid::from_u128).zip(cells) {
        lines.extend([format!("{object},{text}"), format!("{object},{text}")]);
        scene.model.hierarchy.insert(object, ids);
    }
    let import = async |lines: &[String]| {
        let hierarchy = file(lines);
        scene.deployment.run(&format!("dev-stats import-hierarchy {}", hierarchy.path().display())).await
    };
    assert_eq!(import(&lines).await.stdout.trim(), "Objects imported: 5.");
    scene.assert_exact(&api).await;
    assert!(
        api.get(&funnel_path("by=layout&from=2000-01-01")).await.expect_status(200)["items"][0]["key"]
            .is_null()
    );
    let of_no_project =
        api.get(&format!("/api/internal/dev-stats/projects/{none}/funnel?from=2000-01-01")).await;
    assert_eq!(of_no_project.expect_status(200)["items"], json!([]));
    assert_eq!(
        scene.clickhouse.sql("SELECT count(), count(layout_id) FROM hierarchy").await,
        [json!([9, 6])]
    );

    for (row, error) in [
        (format!("{FLAT},{PROJECT},,"), format!("line 12: the object {FLAT} has other values on line 2")),
        (format!("{other},{PROJECT}"), "line 12: buildingId is missing".into()),
    ] {
        import(&[&lines[..], &[row]].concat()).await.assert_error(1, &error);
    }
    scene.assert_answers(&api, ALL_DAYS).await;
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
