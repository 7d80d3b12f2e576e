//! ClickHouse or an instance fails, and facts and erasures still arrive once.

use nix::sys::signal::Signal;
use reqwest::Url;
use serde_json::{Value, json};
use system_tests::funnel::{funnel_path, user};
use system_tests::views::{view_by, with};
use system_tests::{ClickHouseServer, Link, shared_clickhouse, wait_until};
use time::Duration;

use super::{FLAT, ROLES, Scene};

#[tokio::test]
async fn a_killed_clickhouse_holds_up_nothing_and_an_erasure_reaches_it_later() {
    let mut server = ClickHouseServer::start();
    let (mut scene, mut api) = Scene::filled(&server.url()).await;
    let person = user(3);
    let export = scene.deployment.run(&format!("users export {person}")).await.json_with_status(0);
    let own_views = scene.model.views.iter().filter(|view| view["UserId"] == json!(person)).count();
    assert_eq!(export["devStatsViews"].as_array().unwrap().len(), own_views);
    assert!(scene.clickhouse.holds(&person.to_string()).await);

    let too_long = with(view_by(person, FLAT, Duration::HOUR), "DurationSeconds", 90_000.0);
    server.kill();
    scene.send_new_views(300).await;
    scene.deployment.wait_until_counted(600).await;
    scene.deployment.wait_for_problem("ClickHouse is unavailable").await;
    api.get(&funnel_path("")).await.assert_problem(503, "SERVICE_UNAVAILABLE", "ClickHouse");
    scene.deployment.run(&format!("users export {person}")).await.assert_error(1, "ClickHouse");
    scene.deployment.send_views(std::slice::from_ref(&too_long)).await;
    scene.deployment.wait_until_consumed_by("views").await;
    scene.deployment.report("dlq retry --view-max-duration-seconds 90000").await;
    scene.model.views.push(too_long);
    let erasure = api.request("DELETE", &format!("/api/internal/users/{person}/personal-data")).await;
    assert_eq!(erasure.expect_status(200)["clickhousePending"], true);
    assert!(!scene.deployment.dump().contains(&person.to_string()));
    scene.model.erased.push(person);
    scene.void(0).await;

    let url = scene.deployment.setting("PIN_CLICKHOUSE_URL");
    scene.deployment.unset("PIN_CLICKHOUSE_URL");
    scene.deployment.wait_for_problem("PIN_CLICKHOUSE_URL is not set").await;
    scene.deployment.set("PIN_CLICKHOUSE_URL", &url);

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
        .sql(&format!("SELECT uniqExact(id) FROM view_facts WHERE viewer_id = '{person}'"))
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
async fn a_batch_whose_offsets_are_not_stored_counts_once() {
    let mut scene = Scene::on(&shared_clickhouse()).await;
    let mut url: Url = scene.deployment.setting("PIN_CLICKHOUSE_URL").parse().unwrap();
    let link = Link::to(&format!("{}:{}", url.host_str().unwrap(), url.port_or_known_default().unwrap()));
    url.set_ip_host(link.address.ip()).and(url.set_port(Some(link.address.port()))).unwrap();
    scene.deployment.set("PIN_CLICKHOUSE_URL", url.as_str());
    scene.import_hierarchy().await;
    let mut first = scene.deployment.serve(ROLES).await;
    scene.wait_until_shipped().await;

    // The instance is killed after ClickHouse has stored some views, while it cannot note that.
    let refuse_commits = "
        CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE lock_not_available; END';
        CREATE CONSTRAINT TRIGGER refusal AFTER INSERT OR UPDATE ON engagement.consumer_offsets INITIALLY DEFERRED
        FOR EACH ROW WHEN (new.consumer = 'dev-stats' AND new.next_offset > 0) EXECUTE FUNCTION refuse()";
    scene.deployment.sql(refuse_commits).await;
    link.pause();
    scene.send_new_views(100).await;
    scene.deployment.wait_for_problem("it does not answer").await;
    link.resume();
    wait_until("views are stored", async || scene.clickhouse.number("SELECT count() FROM views").await > 0)
        .await;
    first.stop(Signal::SIGKILL).await;
    scene.deployment.sql("DROP FUNCTION refuse CASCADE").await;
    let read =
        "SELECT sum(next_offset)::bigint FROM engagement.consumer_offsets WHERE consumer = 'dev-stats'";
    assert_eq!(scene.deployment.number(read).await, 0);

    scene.assert_exact(&scene.deployment.serve(ROLES).await).await;
}

#[tokio::test]
async fn an_erasure_is_a_problem_until_it_has_arrived_and_arrives_while_the_role_is_disabled() {
    let (mut scene, mut api) = Scene::filled(&shared_clickhouse()).await;
    api.stop(Signal::SIGTERM).await;
    let url = scene.deployment.setting("PIN_CLICKHOUSE_URL");
    scene.deployment.unset("PIN_CLICKHOUSE_URL");
    scene.deployment.set("PIN_DISABLED_ROLES", "dev-stats");
    let _without_url = scene.deployment.serve(ROLES).await;
    assert!(!scene.problems().await.contains("ClickHouse"));

    let erase =
        async |scene: &Scene, person| scene.deployment.run(&format!("users erase {person}")).await.stdout;
    let answer = erase(&scene, user(3)).await;
    assert!(answer.contains("ClickHouse may still hold") && !answer.contains("Erased."), "{answer}");
    assert!(scene.problems().await.contains("Erasures that have not reached ClickHouse"));
    scene.deployment.run(&format!("users export {}", user(3))).await.assert_error(1, "PIN_CLICKHOUSE_URL");

    scene.deployment.set("PIN_CLICKHOUSE_URL", &url);
    let mut with_url = scene.deployment.serve(ROLES).await;
    scene.wait_until_healthy().await;
    assert!(!scene.clickhouse.holds(&user(3).to_string()).await);

    // An installation that has given its ClickHouse up waits for nothing.
    with_url.stop(Signal::SIGTERM).await;
    scene.deployment.unset("PIN_CLICKHOUSE_URL");
    erase(&scene, user(4)).await;
    scene.deployment.report("dev-stats detach").await;
    assert!(erase(&scene, user(5)).await.contains("Erased."));
    assert!(!scene.problems().await.contains("ClickHouse"));
    scene.deployment.run(&format!("users export {}", user(6))).await.json_with_status(0);
}
