//! An error of PostgreSQL is reported with its real cause, and only a data error makes a dead letter.

use system_tests::views::{COUNTERS, LEDGER, STATS_PATH, TOPIC, event};
use system_tests::{Deployment, wait_until};
use uuid::Uuid;

#[tokio::test]
async fn a_consumer_names_a_violated_constraint_and_retries_until_it_is_removed() {
    let deployment = Deployment::new().await;
    let topic = deployment.create_topic(TOPIC).await;
    let mut instance = deployment.serve("views").await;
    let cases = [
        (
            format!("ALTER TABLE {LEDGER} ADD required int NOT NULL"),
            format!("ALTER TABLE {LEDGER} DROP required"),
            "a NOT NULL constraint is violated",
        ),
        (
            format!("ALTER TABLE {LEDGER} ADD CONSTRAINT one_view UNIQUE (property_object_id)"),
            format!("ALTER TABLE {LEDGER} DROP CONSTRAINT one_view"),
            "a unique constraint is violated",
        ),
    ];
    for (views, (add_constraint, drop_constraint, reason)) in (1..).zip(cases) {
        deployment.sql(&add_constraint).await;
        deployment.kafka.send(&topic, &[event(Uuid::max(), 1)]).await;
        instance.wait_for_log(&format!("PostgreSQL reported an error: {reason}")).await;
        wait_until("it has tried again", async || instance.log().matches(reason).count() > 1).await;
        deployment.sql(&drop_constraint).await;
        deployment.wait_until_counted(views).await;
    }
    assert!(deployment.open_dead_letters().await.is_empty());
}

#[tokio::test]
async fn a_request_and_a_command_name_a_missing_privilege_and_a_refused_login() {
    let mut deployment = Deployment::empty().await;
    deployment.run("migrate").await;
    let user = deployment.prefix.trim_end_matches('-').to_owned();
    let grants = format!(
        "CREATE USER {user} PASSWORD 'right'; GRANT USAGE ON SCHEMA engagement, user_activity TO {user};
         GRANT SELECT ON engagement.schema_history TO {user}; GRANT ALL ON engagement.settings TO {user}"
    );
    deployment.sql(&grants).await;
    let mut url = reqwest::Url::parse(&deployment.database_url).unwrap();
    url.set_username(&user).and_then(|()| url.set_password(Some("right"))).unwrap();
    deployment.set("PIN_DATABASE_URL", url.as_str());
    deployment.set("PIN_NO_MIGRATE", "true");

    let api = deployment.serve("api").await;
    let response = api.get(&format!("{STATS_PATH}?ids={}", Uuid::max())).await;
    response.assert_problem(503, "SERVICE_UNAVAILABLE", "a privilege is missing");
    let table = COUNTERS.split_once('.').unwrap().1;
    assert!(api.log().contains(table) && !response.text.contains(table), "only the log quotes the server");
    let list = deployment.run("dlq list").await;
    assert!(list.status == 1 && list.stderr.contains("a privilege is missing"), "{list:?}");

    url.set_password(Some("wrong")).unwrap();
    deployment.set("PIN_DATABASE_URL", url.as_str());
    let list = deployment.run("dlq list").await;
    assert!(
        list.stderr.contains("the login was refused") && !list.stderr.contains("unavailable"),
        "{list:?}"
    );
}
