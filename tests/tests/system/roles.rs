//! Roles that an installation has disabled, and roles that are merely not running.

use serde_json::json;
use system_tests::selections::{OwnedSelection, topic};
use system_tests::views::{TOPIC, VIEWS_PATH, view_by};
use system_tests::{Deployment, wait_until};
use uuid::Uuid;

#[tokio::test]
async fn the_counter_alone_is_well_and_a_consumer_that_is_enabled_later_catches_up() {
    let mut deployment = Deployment::new().await;
    deployment.set("PIN_DISABLED_ROLES", "popularity, actions,crm,funnel");
    let instance = deployment.serve("api,relay,jobs,views,popularity,actions,crm,funnel").await;
    deployment.unset("PIN_DISABLED_ROLES");
    wait_until("all is well", async || deployment.run("status --check").await.status == 0).await;

    let object = Uuid::new_v4();
    deployment
        .kafka
        .send_in_order(&deployment.topic(TOPIC), &[view_by(Uuid::max(), object, time::Duration::ZERO)])
        .await;
    deployment.wait_until_counted(1).await;
    let status = deployment.report("status").await;
    assert_eq!(status["disabledRoles"], json!(["actions", "crm", "funnel", "popularity"]));
    let consumers = status["consumers"].as_array().unwrap().iter().map(|consumer| &consumer["consumer"]);
    assert_eq!(Vec::from_iter(consumers), ["views", "decisions"]);
    wait_until("the gauges are there", async || instance.metric("pin_topics_missing").await == Some(0.0))
        .await;
    assert!(!instance.get_admin("/metrics").await.text.contains(r#"lag_seconds{consumer="crm"}"#));
    assert!(!instance.log().contains(&topic("created")), "a topic was created for nobody");

    for path in ["popularity/property-objects", "dev-stats/property-objects/selections"] {
        let response = instance.get(&format!("/api/internal/{path}?ids={object}")).await;
        response.assert_problem(
            501,
            "ROLE_DISABLED",
            "To enable it, start an instance with a PIN_DISABLED_ROLES",
        );
    }
    deployment.run("replay --consumer crm").await.assert_error(2, "crm is disabled");
    assert_eq!(deployment.number("SELECT count(*) FROM popularity.days").await, 0);

    // Another team may read the events of selections, so an event gets its topic.
    OwnedSelection::create(&instance, "For somebody else").await;
    deployment.wait_until_published().await;

    deployment.set("PIN_DISABLED_ROLES", "none");
    let _api = deployment.serve("api").await;
    let popularity = format!("/api/internal/popularity/property-objects?ids={object}");
    wait_until("the route answers", async || instance.get(&popularity).await.status == 200).await;
    instance.wait_for_week(object, 1, 1).await;
    wait_until("all is well again", async || deployment.run("status --check").await.status == 0).await;
}

#[tokio::test]
async fn work_that_jobs_or_the_relay_leave_undone_names_that_role_and_no_consumer() {
    let mut deployment = Deployment::new().await;
    deployment.set("PIN_VIEW_IDLE_SECONDS", "1");
    let api = deployment.serve("api,views,popularity,actions,crm,funnel").await;
    deployment.wait_for_topics().await;
    api.request("POST", VIEWS_PATH)
        .as_user(Uuid::max())
        .json(json!({"propertyObjectId": Uuid::max()}))
        .await
        .expect_status(201);
    OwnedSelection::create(&api, "Waits").await;
    deployment.sql("UPDATE engagement.outbox SET created_at = created_at - interval '2 minutes'").await;

    deployment.wait_for_problem("Is role jobs running?").await;
    let problems = deployment.report("status").await["problems"].take();
    assert_eq!(problems.as_array().unwrap().len(), 3, "{problems}");
    assert!(problems[2].as_str().unwrap().contains("keep failing: relay, jobs."), "{problems}");
    assert!(problems[0].as_str().unwrap().contains("nobody sends it. Is role relay running?"), "{problems}");
    for role in ["jobs", "relay"] {
        let series = format!(r#"pin_work_overdue_seconds{{role="{role}"}}"#);
        wait_until(&series, async || api.metric(&series).await > Some(0.0)).await;
    }

    let _workers = deployment.serve("jobs,relay").await;
    deployment.wait_until_counted(1).await;
    wait_until("all is well", async || deployment.run("status --check").await.status == 0).await;

    // The role's process goes on, and only its ranking fails.
    deployment.sql("ALTER TABLE popularity.rankings RENAME TO hidden").await;
    deployment.wait_for_problem("or that keep failing: jobs.").await;
}

#[tokio::test]
async fn a_relay_that_runs_is_not_called_missing_and_a_discarded_letter_leaves_the_outbox() {
    let mut deployment = Deployment::new().await;
    deployment.set("PIN_NO_CREATE_TOPICS", "true");
    let views_topic = deployment.create_topic(TOPIC).await;
    deployment.kafka.send_in_order(&views_topic, &[json!("poison"), json!("poison")]).await;
    let _instance = deployment.serve("views,relay").await;
    wait_until("both copies are refused", async || {
        deployment.report("status").await["outbox"]["refused"] == 2
    })
    .await;

    deployment.sql("UPDATE engagement.outbox SET created_at = created_at - interval '2 minutes'").await;
    assert_eq!(deployment.report("status").await["outbox"]["unattended"], false);
    deployment.report("dlq discard 1").await;
    assert_eq!(deployment.outbox_depth().await, 1);
}
