//! An agent's leads, and the card of one.

use serde_json::{Value, json};
use system_tests::selections::{OwnedSelection, event, topic, visit};
use system_tests::views::VIEWS_PATH;
use system_tests::{Deployment, Instance, token};
use time::format_description::well_known::Rfc3339;
use time::{Duration, OffsetDateTime};
use uuid::Uuid;

fn time_of(value: &Value) -> OffsetDateTime {
    OffsetDateTime::parse(value.as_str().unwrap(), &Rfc3339).unwrap()
}

/// One field of each item.
fn each(items: &Value, field: &str) -> Value {
    items.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

async fn view(api: &Instance, user: Uuid, object: u128) {
    let body = json!({"propertyObjectId": Uuid::from_u128(object), "engagedSeconds": 7, "isClosed": true});
    api.request("POST", VIEWS_PATH).as_user(user).json(body).await.expect_status(201);
}

async fn settle(deployment: &Deployment) {
    deployment.wait_until_published().await;
    deployment.wait_until_consumed_by("crm").await;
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
    settle(&deployment).await;
    deployment
        .sql("UPDATE crm.selection_attachments SET occurred_at = occurred_at - interval '11 days'")
        .await;

    let path = format!("/api/internal/crm/agents/{}/leads", selection.owner);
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
    // Neither of these is the activity of this agent's lead.
    visit(&api, &others.share(&api, idle).await).await.expect_status(201);
    visit(&api, &shares[4]).as_user(selection.owner).await.expect_status(200);
    settle(&deployment).await;

    let first_page = list("status=active&limit=3").await;
    assert_eq!(each(&first_page["items"], "investorId"), json!([by_later_view, by_view, by_visit]));
    let rest = list(&format!("status=active&cursor={}", first_page["nextCursor"].as_str().unwrap())).await;
    assert_eq!(each(&rest["items"], "investorId"), json!([by_sending]));
    let all = list("").await["items"].take();
    assert_eq!(each(&all, "status"), json!(["active", "active", "active", "active", "expired"]));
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
async fn the_card_and_the_feed_say_what_became_of_each_selection() {
    let deployment = Deployment::new().await;
    let shared_topic = deployment.create_topic(&topic("shared")).await;
    let api = deployment.serve("api,relay,crm").await;
    let investor = Uuid::new_v4();
    let twice = OwnedSelection::create(&api, "Old name").await;
    let agent = twice.owner;
    let deleted = OwnedSelection { id: Uuid::new_v4(), owner: agent };
    deleted.create_request(&api, "Deleted").await.expect_status(201);
    twice.set_items(&api, [3, 1, 2]).await.expect_status(200);
    deleted.set_items(&api, [1]).await.expect_status(200);

    let first = twice.share(&api, investor).await;
    deleted.share(&api, investor).await;
    let second = twice.share(&api, investor).await;
    for share in [&first, &second, &twice.share(&api, Uuid::new_v4()).await] {
        visit(&api, share).await.expect_status(201);
    }
    for (user, object) in [(investor, 1), (investor, 1), (investor, 4), (agent, 3)] {
        view(&api, user, object).await;
    }
    twice.rename(&api, "New name").await.expect_status(200);
    twice.withdraw(&api, &first).await.expect_status(204);
    deleted.request(&api, "DELETE", "").await.expect_status(204);
    // An event from another service must not open a selection of somebody else.
    let foreign = OwnedSelection::create(&api, "Secret").await;
    foreign.set_items(&api, [1]).await.expect_status(200);
    let mut sent_elsewhere = event(OwnedSelection { owner: agent, ..foreign }, 1, "Sent elsewhere");
    sent_elsewhere["InvestorId"] = json!(investor);
    deployment.kafka.send(&shared_topic, &[sent_elsewhere]).await;
    settle(&deployment).await;

    let card_path = format!("/api/internal/crm/agents/{agent}/leads/{investor}");
    let selections = api.get(&card_path).await.expect_status(200)["selections"].take();
    assert_eq!(each(&selections, "name"), json!(["New name", "Deleted", "Sent elsewhere"]));
    assert_eq!(each(&selections, "visits"), json!([2, 0, 0]));
    assert_eq!(each(&selections, "selectionDeleted"), json!([false, true, false]));
    assert_eq!(each(&selections, "linkWithdrawn"), json!([false, false, false]));
    assert_eq!(selections[0]["sentAt"], second["sharedAt"]);
    assert_eq!(
        selections[0]["firstOpenedAt"],
        twice.link_stats(&api).await.expect_status(200)["firstVisitedAt"]
    );
    assert!(selections[1]["firstOpenedAt"].is_null());

    let ids = [3, 1, 2].map(|number| Uuid::from_u128(number).to_string()).join(",");
    let stats_path =
        format!("/api/internal/user-activity/users/{investor}/property-objects/view-stats?ids={ids}");
    let stats = api.get(&stats_path).await.expect_status(200)["items"].take();
    assert_eq!(each(&stats, "viewsCount"), json!([0, 2, 0]));
    assert_eq!(each(&selections, "objects"), json!([stats, [], []]));

    let feed_path = format!("/api/internal/crm/agents/{agent}/investors/{investor}/feed");
    let feed = api.get(&feed_path).await.expect_status(200)["items"].take();
    assert_eq!(each(&feed, "selectionDeleted"), json!([false, true, false, false]));
    assert_eq!(each(&feed, "linkWithdrawn"), json!([false, false, true, false]));

    twice.withdraw(&api, &second).await.expect_status(204);
    let first_page = api.get(&format!("{card_path}?limit=1")).await.expect_status(200);
    assert_eq!(each(&first_page["selections"], "linkWithdrawn"), json!([true]));
    let rest = api.get(&format!("{card_path}?cursor={}", first_page["nextCursor"].as_str().unwrap())).await;
    assert_eq!(each(&rest.expect_status(200)["selections"], "name"), json!(["Deleted", "Sent elsewhere"]));
}
