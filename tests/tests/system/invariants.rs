//! The invariants that the port suites cannot show: those of a selection, the rule about routes, and that broken SQL fails.

#[path = "../../../crates/domain-selections/tests/rules/histories.rs"]
mod selection_histories;

use domain_selections::invariants::Step;
use domain_selections::{Selection, SelectionStore};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};
use system_tests::selections::{OwnedSelection, public_code};
use system_tests::views::{COUNTERS, LEDGER, VIEWS_PATH};
use system_tests::{
    Deployment, EVERY_PERMISSION, Instance, Link, shared_clickhouse, shared_postgres, token, wait_until,
};
use uuid::Uuid;

use self::selection_histories::lifecycle;
use crate::postgres_ports::suites::histories::rounds;
use crate::postgres_ports::suites::invariants::{check, count_and_check};
use crate::postgres_ports::{Backend, CASES};
use crate::selections::favorites_service;

#[test]
fn a_stored_selection_keeps_every_invariant() {
    check(lifecycle(), async |backend, (creation, requests)| {
        let store = &backend.store;
        let id = Uuid::new_v4().into();
        let check_stored = async |step: Step| {
            let after = store.find(id).await?.unwrap().state().clone();
            let appended = format!(
                "SELECT count(*) FROM engagement.outbox WHERE key = '{id}' AND topic LIKE '%.selections.%'"
            );
            prop_assert_eq!(backend.number(&appended).await, after.version);
            Ok::<_, TestCaseError>(Step { after, ..step }.check()?)
        };

        let step = creation.create(id);
        store.insert(Selection::restore(step.after.clone()), &step.events).await?;
        check_stored(step).await?;
        for request in requests {
            let (selection, edit) = store.edit(id).await?.unwrap();
            let step = request.apply(selection.state());
            edit.commit(&Selection::restore(step.after.clone()), &step.events).await?;
            check_stored(step).await?;
        }
        Ok(())
    });
}

/// A piece of the counter's SQL, what it is replaced with on its way to the server, and a rule that must then break.
const SQL_MUTANTS: &[(&str, &str, &str)] = &[
    ("counter.views_count + excluded.views_count", "excluded.views_count", "INV-LVS-002"),
    ("counter.total_duration + excluded.total_duration", "excluded.total_duration", "INV-LVS-002"),
    ("counter.views_count + excluded.views_count", "counter.views_count + 1", "INV-LVS-003"),
    ("SELECT coalesce(array_agg(id), '{}') FROM claimed", "SELECT $1::uuid[]", "INV-LVS-003"),
    ("greatest(counter.last_viewed_at,", "least(counter.last_viewed_at,", "INV-LVS-004"),
    ("greatest(counter.last_viewed_at,", "greatest(", "INV-LVS-004"),
];

#[tokio::test]
async fn sql_mutants_break_an_invariant() {
    let mut deployment = Deployment::on(&shared_postgres(), "").await;
    let server = reqwest::Url::parse(&deployment.database_url).unwrap();
    let address = format!("{}:{}", server.host_str().unwrap(), server.port().unwrap());
    let link = Link::to(&address);
    deployment.database_url = deployment.database_url.replace(&address, &link.address.to_string());
    'mutants: for &(right, wrong, rule) in SQL_MUTANTS {
        link.replace(right, wrong);
        // New connections prepare their statements again.
        let backend = Backend::of(&deployment).await;
        let mut runner = TestRunner::new(property::seeded());
        for _ in 0..CASES {
            backend.clear().await;
            let outcome =
                count_and_check(&backend.store, &rounds().new_tree(&mut runner).unwrap().current()).await;
            if outcome.is_err_and(|error| error.to_string().contains(rule)) {
                continue 'mutants;
            }
        }
        panic!("{rule} holds with `{wrong}` in place of `{right}`");
    }
}

/// It calls every route of the running binary's own document, so a new route is covered without a word here.
#[tokio::test]
async fn inv_lvs_006_no_route_writes_a_counter() {
    let mut deployment = Deployment::new().await;
    deployment.use_clickhouse(&shared_clickhouse()).await;
    deployment.set("PIN_FAVORITES_URL", &favorites_service().await);
    deployment.set("PIN_WRITES_BURST", "100000");
    let api = deployment.serve("api,jobs,relay,crm,popularity,dev-stats").await;
    // A sequence also counts the attempts that are rolled back.
    let mut watch = "CREATE SEQUENCE writes; CREATE FUNCTION note_write() RETURNS trigger LANGUAGE plpgsql AS
        $$ BEGIN PERFORM nextval('public.writes'); RETURN NULL; END $$;"
        .to_owned();
    for table in [COUNTERS, LEDGER] {
        watch += &format!(
            "CREATE TRIGGER note BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON {table} EXECUTE FUNCTION note_write();"
        );
    }
    deployment.sql(&watch).await;
    let letter = "INSERT INTO engagement.dead_letters (consumer, topic, partition, record_offset, record_timestamp, code, detail,
        header_names, header_values) VALUES ('views', 'topic', 0, 0, 0, 'MALFORMED_EVENT', '', '{}', '{}')";
    deployment.sql(letter).await;

    let document: Value = serde_json::from_str(&deployment.run("openapi").await.stdout).unwrap();
    for (path, operations) in document["paths"].as_object().unwrap() {
        for method in operations.as_object().unwrap().keys() {
            call_until_it_succeeds(&api, method, path).await;
            let writes = deployment.number("SELECT is_called::int::bigint FROM writes").await;
            assert_eq!(writes, 0, "{method} {path} writes a counter");
        }
    }
}

/// Calls a route about things that exist, with every parameter and field that any route requires.
async fn call_until_it_succeeds(api: &Instance, method: &str, path: &str) {
    // The mock gives this user one favourite.
    let user = Uuid::from_u128(Uuid::new_v4().as_u128() / 1000 * 1000 + 1);
    let selection = OwnedSelection { id: Uuid::new_v4(), owner: user };
    selection.create_request(api, "Any").await.expect_status(201);
    let investor = Uuid::new_v4();
    let share = selection.share(api, investor).await;
    let snapshot = api
        .request("POST", &format!("/api/internal/selections/{}/snapshots", selection.id))
        .await
        .expect_status(201);
    // The view and the session have the id of the selection.
    let view = json!({"id": selection.id, "sessionId": selection.id, "propertyObjectId": selection.id});
    api.request("POST", VIEWS_PATH).as_user(user).json(view).await.expect_status(201);

    let id = if path.contains("dead-letters") { "1".into() } else { selection.id.to_string() };
    let by = if path.ends_with("funnel") { "day" } else { "views" };
    let mut url = format!("{path}?ids={user}&ownerId={user}&by={by}&window=today");
    for (name, value) in [
        ("{id}", id.as_str()),
        ("{projectId}", &id),
        ("{userId}", &user.to_string()),
        ("{agentId}", &user.to_string()),
        ("{investorId}", &investor.to_string()),
        ("{shareId}", share["id"].as_str().unwrap()),
        ("{snapshotId}", snapshot["snapshotId"].as_str().unwrap()),
        ("{publicCode}", public_code(&share)),
    ] {
        url = url.replace(name, value);
    }
    let mut body = json!({"ids": [user], "name": "New", "propertyObjectId": user, "investorId": investor});
    if path.ends_with("items") {
        body["propertyObjectIds"] = json!([user]);
    }
    // A lead, the ranking and the funnel are there only when their workers have got to them.
    wait_until(&format!("{method} {path} succeeds"), async || {
        let request = api.request(&method.to_uppercase(), &url).with_token(token(user, EVERY_PERMISSION));
        let request = if matches!(method, "get" | "delete") { request } else { request.json(body.clone()) };
        request.await.status < 300
    })
    .await;
}
