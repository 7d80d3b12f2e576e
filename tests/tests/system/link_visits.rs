//! The list from which a CRM learns who has opened a link.

use serde_json::{Value, json};
use system_tests::lists::{each, joined};
use system_tests::selections::{OwnedSelection, public_code, visit};
use system_tests::{Deployment, token, wait_until};
use uuid::Uuid;

const PATH: &str = "/api/internal/crm/link-visits";
const INVESTOR: Uuid = Uuid::from_u128(0x1111);

fn next_pass(page: &Value) -> String {
    format!("{PATH}?since={}", page["nextSince"].as_str().unwrap())
}

#[tokio::test]
async fn it_lists_the_visits_of_investors_over_all_agents_and_no_others() {
    let deployment = Deployment::new().await;
    let api = deployment.serve("api").await;
    let first = OwnedSelection::create(&api, "By the river").await;
    let second = OwnedSelection::create(&api, "Of another agent").await;
    let general = first.request(&api, "GET", "").await.expect_status(200);
    let share = first.share(&api, INVESTOR).await;

    let anonymous = visit(&api, &share).await.expect_status(201);
    visit(&api, &general).as_user(INVESTOR).await.expect_status(201);
    visit(&api, &share).as_user(Uuid::new_v4()).await.expect_status(201);
    let clicks = format!("/api/user-activity/selection-links/{}/share-clicks", public_code(&share));
    api.request("POST", &clicks).as_user(INVESTOR).await.expect_status(201);
    let signed_in =
        visit(&api, &second.share(&api, INVESTOR).await).as_user(INVESTOR).await.expect_status(201);

    let pages = api.pages(&format!("{PATH}?limit=1")).await;
    let visits = joined(&pages, "items");
    assert_eq!(each(&visits, "id"), json!([anonymous["id"], signed_in["id"]]));
    let expected = json!({
        "id": signed_in["id"],
        "agentId": second.owner,
        "investorId": INVESTOR,
        "selectionId": second.id,
        "visitedAt": second.link_stats(&api).await.expect_status(200)["lastVisitedAt"],
    });
    assert_eq!(visits[1], expected);
    assert_eq!(pages[0]["nextSince"], pages[1]["nextSince"]);
    assert_eq!(api.get(&next_pass(&pages[1])).await.expect_status(200)["items"], json!([]));
    let from_second = api.get(&format!("{PATH}?since={}", visits[1]["visitedAt"].as_str().unwrap())).await;
    assert_eq!(from_second.expect_status(200)["items"], json!([expected]));

    api.get(&format!("{PATH}?since=yesterday")).await.assert_problem(400, "INVALID_REQUEST", "since");
    api.get(&format!("{PATH}?since=9999-12-31T23:59:59-01:00")).await.assert_problem(
        400,
        "INVALID_REQUEST",
        "since",
    );
    api.get(PATH).with_token(token(INVESTOR, "")).await.assert_problem(403, "FORBIDDEN", "crm.leads.view");
}

/// One visit has its time and waits to be committed. Another was requested before the pass, and waits for its insert.
#[tokio::test]
async fn the_next_pass_has_the_visits_that_were_on_their_way_during_this_one() {
    let deployment = Deployment::new().await;
    let api = deployment.serve("api").await;
    let share = OwnedSelection::create(&api, "By the river").await.share(&api, INVESTOR).await;
    let id = Uuid::new_v4();
    let blocker = deployment.connect().await;
    let slow_insert = format!(
        "INSERT INTO user_activity.link_uses
         VALUES ('{id}', 'VisitSelectionLink', clock_timestamp(), '{id}', '{id}', '{INVESTOR}')"
    );
    blocker.batch_execute(&format!("BEGIN; {slow_insert}")).await.unwrap();
    let pass = api.get(PATH).await.expect_status(200);
    blocker.batch_execute("COMMIT").await.unwrap();
    let second_pass = api.get(&next_pass(&pass)).await.expect_status(200);
    assert_eq!(json!([pass["items"], each(&second_pass["items"], "id")]), json!([[], [id]]));

    let lock = "BEGIN; SELECT pg_advisory_xact_lock(hashtextextended('pin-engagement erasure', 0))";
    blocker.batch_execute(lock).await.unwrap();
    let pass_meanwhile = async {
        wait_until("the visit waits", async || deployment.sessions_waiting_for_a_lock().await == 1).await;
        let pass = api.get(&next_pass(&second_pass)).await.expect_status(200);
        blocker.batch_execute("COMMIT").await.unwrap();
        pass
    };
    let (visited, pass) = tokio::join!(visit(&api, &share).into_future(), pass_meanwhile);
    let last_pass = api.get(&next_pass(&pass)).await.expect_status(200);
    assert_eq!(each(&last_pass["items"], "id"), json!([visited.expect_status(201)["id"]]));
}
