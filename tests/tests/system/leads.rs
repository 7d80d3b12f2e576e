//! An agent's list of leads, and the other lists that sort by activity.

use nix::sys::signal::Signal;
use serde_json::{Value, json};
use system_tests::leads::leads_path;
use system_tests::lists::{each, joined};
use system_tests::selections::{OwnedSelection, visit};
use system_tests::views::VIEWS_PATH;
use system_tests::{Deployment, Instance, token, wait_until};
use time::format_description::well_known::Rfc3339;
use time::{Duration, OffsetDateTime};
use uuid::Uuid;

fn time_of(value: &Value) -> OffsetDateTime {
    OffsetDateTime::parse(value.as_str().unwrap(), &Rfc3339).unwrap()
}

async fn view(api: &Instance, user: Uuid, object: u128) {
    let body = json!({"propertyObjectId": Uuid::from_u128(object), "engagedSeconds": 7, "isClosed": true});
    api.request("POST", VIEWS_PATH).as_user(user).json(body).await.expect_status(201);
}

#[tokio::test]
async fn leads_are_listed_by_their_latest_activity_and_each_kind_of_activity_revives_one() {
    let mut deployment = Deployment::new().await;
    deployment.set("PIN_LEAD_EXPIRY_DAYS", "10");
    let api = deployment.serve("api,relay,crm").await;
    let selection = OwnedSelection::create(&api, "By the river").await;
    let others = OwnedSelection::create(&api, "Of another agent").await;
    let investors = [1, 2, 3, 4, 5].map(Uuid::from_u128);
    let mut shares = Vec::new();
    for investor in investors {
        shares.push(selection.share(&api, investor).await);
    }
    deployment.wait_for_sendings().await;
    deployment
        .sql("UPDATE crm.selection_attachments SET occurred_at = occurred_at - interval '11 days'")
        .await;

    let path = leads_path(selection.owner);
    let list = async |query: &str| api.get(&format!("{path}?{query}")).await.expect_status(200);
    let expired = list("status=expired").await["items"].take();
    assert_eq!(each(&expired, "investorId"), json!(Vec::from_iter(investors.iter().rev())));
    assert_eq!(time_of(&expired[0]["expiresAt"]), time_of(&expired[0]["createdAt"]) + Duration::days(10));
    assert_eq!(list("status=active").await["items"], json!([]));

    let [by_sending, by_visit, by_view, by_later_view, idle] = investors;
    selection.share(&api, by_sending).await;
    visit(&api, &shares[1]).await.expect_status(201);
    for investor in [by_later_view, by_view, by_later_view] {
        view(&api, investor, 9).await;
    }
    // None of these is the activity of this agent's lead.
    visit(&api, &shares[4]).as_user(by_view).await.expect_status(201);
    visit(&api, &others.share(&api, idle).await).await.expect_status(201);
    visit(&api, &shares[4]).as_user(selection.owner).await.expect_status(200);
    deployment.wait_for_sendings().await;

    let first_page = list("status=active&limit=3").await;
    assert_eq!(each(&first_page["items"], "investorId"), json!([by_later_view, by_view, by_visit]));
    let rest = list(&format!("status=active&cursor={}", first_page["nextCursor"].as_str().unwrap())).await;
    assert_eq!(each(&rest["items"], "investorId"), json!([by_sending]));
    let all = list("").await["items"].take();
    assert_eq!(each(&all, "status"), json!(["active", "active", "active", "active", "expired"]));
    assert_eq!(each(&all, "visits"), json!([0, 0, 1, 0, 0]));
    for (index, field) in
        ["lastViewedAt", "lastViewedAt", "lastOpenedAt", "lastSentAt", "createdAt"].iter().enumerate()
    {
        assert_eq!(all[index][field], all[index]["lastActivityAt"], "{field}");
    }
    assert!(all[4]["lastOpenedAt"].is_null() && all[4]["lastViewedAt"].is_null(), "{}", all[4]);
    for lead in all.as_array().unwrap() {
        let card =
            api.get(&format!("{path}/{}", lead["investorId"].as_str().unwrap())).await.expect_status(200);
        assert!(lead.as_object().unwrap().iter().all(|(name, value)| card[name] == *value), "{lead} {card}");
        assert!(OffsetDateTime::now_utc() - time_of(&lead["createdAt"]) > Duration::days(10));
    }

    api.get(&format!("{path}?status=lost")).await.assert_problem(400, "INVALID_REQUEST", "status");
    api.get(&format!("{path}/{}", Uuid::max())).await.assert_problem(404, "LEAD_NOT_FOUND", "");
    api.get(&path).with_token(token(selection.owner, "")).await.assert_problem(
        403,
        "FORBIDDEN",
        "crm.leads.view",
    );
}

#[tokio::test]
async fn each_lead_is_listed_once_whatever_happens_between_two_pages() {
    let deployment = Deployment::new().await;
    let api = deployment.serve("api,relay").await;
    let mut crm = deployment.serve("crm").await;
    let selection = OwnedSelection::create(&api, "By the river").await;
    let investors = [1, 2, 3, 4, 5, 6].map(Uuid::from_u128);
    let [visits, views, is_sent_late, ends_a_view_late, commits_late, idle] = investors;
    let mut shares = Vec::new();
    for investor in investors {
        shares.push(selection.share(&api, investor).await);
    }
    deployment.wait_for_sendings().await;

    // These three happen before the first page, and are stored after it.
    crm.stop(Signal::SIGTERM).await;
    selection.share(&api, is_sent_late).await;
    let session = Uuid::new_v4();
    let opening = json!({"propertyObjectId": session, "sessionId": session});
    api.request("POST", VIEWS_PATH).as_user(ends_a_view_late).json(opening).await.expect_status(201);
    let writer = deployment.connect().await;
    let OwnedSelection { id, owner: agent } = selection;
    let slow_visit = format!(
        "BEGIN; INSERT INTO user_activity.link_uses
         VALUES ('{id}', 'VisitSelectionLink', clock_timestamp(), '{id}', '{agent}', '{commits_late}')"
    );
    writer.batch_execute(&slow_visit).await.unwrap();

    let path = format!("{}?limit=1", leads_path(agent));
    let first_page = api.get(&path).await.expect_status(200);
    writer.batch_execute("COMMIT").await.unwrap();
    let close_session = format!("/api/user-activity/sessions/{session}/close");
    api.request("POST", &close_session).as_user(ends_a_view_late).await.expect_status(204);
    deployment.wait_until_published().await;
    deployment.catch_up("crm").await;
    view(&api, views, 1).await;
    visit(&api, &shares[0]).await.expect_status(201);

    let listed = each(&joined(&api.pages_from(&path, first_page).await, "items"), "investorId");
    assert_eq!(listed, json!(Vec::from_iter(investors.iter().rev())));
    let listed_now = each(&joined(&api.pages(&path).await, "items"), "investorId");
    assert_eq!(listed_now, json!([visits, views, commits_late, ends_a_view_late, is_sent_late, idle]));
}

#[tokio::test]
async fn the_card_and_a_users_activity_leave_out_nothing_that_moves_between_two_pages() {
    let deployment = Deployment::new().await;
    let api = deployment.serve("api,relay,crm").await;
    let agent = Uuid::new_v4();
    let investor = Uuid::new_v4();
    let ids = [1, 2, 3].map(Uuid::from_u128);
    for id in ids {
        let selection = OwnedSelection { id, owner: agent };
        selection.create_request(&api, "By the river").await.expect_status(201);
        selection.share(&api, investor).await;
        view(&api, investor, id.as_u128()).await;
    }
    deployment.wait_for_sendings().await;

    let card_path = format!("{}/{investor}?limit=1", leads_path(agent));
    let activity_path =
        format!("/api/internal/user-activity/users/{investor}/property-object-activity?limit=1");
    let card = api.get(&card_path).await.expect_status(200);
    let activity = api.get(&activity_path).await.expect_status(200);
    OwnedSelection { id: ids[0], owner: agent }.share(&api, investor).await;
    view(&api, investor, 1).await;
    wait_until("the sending has arrived", async || {
        api.card(agent, investor).await["selections"][0]["selectionId"] == json!(ids[0])
    })
    .await;

    let latest_first = json!([ids[2], ids[1], ids[0]]);
    assert_eq!(
        each(&joined(&api.pages_from(&card_path, card).await, "selections"), "selectionId"),
        latest_first
    );
    let objects = joined(&api.pages_from(&activity_path, activity).await, "items");
    assert_eq!(each(&objects, "propertyObjectId"), latest_first);
}
