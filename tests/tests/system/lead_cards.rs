//! The card of a lead: what the client did with what was sent, and nothing else.

use serde_json::{Value, json};
use system_tests::leads::leads_path;
use system_tests::lists::{each, joined};
use system_tests::selections::{OwnedSelection, event, topic, visit};
use system_tests::views::VIEWS_PATH;
use system_tests::{Deployment, Instance, Request};
use uuid::Uuid;

const INVESTOR: Uuid = Uuid::from_u128(0x1111);
const STRANGER: Uuid = Uuid::from_u128(0x2222);

/// Prepares a whole view of two minutes, without a token.
fn view(api: &Instance, object: u128, session: Option<u128>) -> Request {
    let body = json!({
        "propertyObjectId": Uuid::from_u128(object),
        "sessionId": session.map(Uuid::from_u128),
        "engagedSeconds": 120,
        "isClosed": true,
    });
    api.request("POST", VIEWS_PATH).without_token().json(body)
}

fn visit_in(api: &Instance, link: &Value, session: u128) -> Request {
    visit(api, link).json(json!({"sessionId": Uuid::from_u128(session)}))
}

fn ids<const N: usize>(numbers: [u128; N]) -> Value {
    json!(Vec::from(numbers.map(Uuid::from_u128)))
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
        view(&api, object, None).as_user(user).await.expect_status(201);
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
    deployment.wait_for_sendings().await;

    let card_path = format!("/api/internal/crm/agents/{agent}/leads/{investor}");
    let selections = api.get(&card_path).await.expect_status(200)["selections"].take();
    assert_eq!(each(&selections, "name"), json!(["New name", "Deleted", "Sent elsewhere"]));
    assert_eq!(each(&selections, "visits"), json!([2, 0, 0]));
    assert_eq!(each(&selections, "selectionDeleted"), json!([false, true, false]));
    assert_eq!(each(&selections, "linkWithdrawn"), json!([false, true, true]));
    assert_eq!(selections[0]["sentAt"], second["sharedAt"]);
    assert_eq!(
        selections[0]["firstOpenedAt"],
        twice.link_stats(&api).await.expect_status(200)["firstVisitedAt"]
    );
    assert!(selections[1]["firstOpenedAt"].is_null());

    let ids = [3, 1, 2].map(|number| Uuid::from_u128(number).to_string()).join(",");
    let stats_path =
        format!("/api/internal/user-activity/users/{investor}/property-objects/view-stats?ids={ids}");
    let mut stats = api.get(&stats_path).await.expect_status(200)["items"].take();
    // Anonymous views are not admitted here.
    stats.as_array_mut().unwrap().iter_mut().for_each(|object| object["throughLink"] = Value::Null);
    assert_eq!(each(&stats, "viewsCount"), json!([0, 2, 0]));
    assert_eq!(each(&selections, "objects"), json!([stats, [], []]));

    let feed_path = format!("/api/internal/crm/agents/{agent}/investors/{investor}/feed");
    let feed = api.get(&feed_path).await.expect_status(200)["items"].take();
    assert_eq!(each(&feed, "selectionDeleted"), json!([false, true, false, false]));
    assert_eq!(each(&feed, "linkWithdrawn"), json!([false, true, true, true]));

    twice.withdraw(&api, &second).await.expect_status(204);
    let first_page = api.get(&format!("{card_path}?limit=1")).await.expect_status(200);
    assert_eq!(each(&first_page["selections"], "linkWithdrawn"), json!([true]));
    let rest = api.get(&format!("{card_path}?cursor={}", first_page["nextCursor"].as_str().unwrap())).await;
    assert_eq!(each(&rest.expect_status(200)["selections"], "name"), json!(["Deleted", "Sent elsewhere"]));
}

#[tokio::test]
async fn the_card_has_only_what_was_sent_and_only_the_views_since_then() {
    let deployment = Deployment::new().await;
    let api = deployment.serve("api,relay,crm").await;
    let view_all = async || {
        for object in 1..=3 {
            view(&api, object, None).as_user(INVESTOR).await.expect_status(201);
        }
    };
    let selection = OwnedSelection::create(&api, "By the river").await;
    let agent = selection.owner;
    selection.set_items(&api, [1]).await.expect_status(200);
    view_all().await;
    let share = selection.share(&api, INVESTOR).await;
    deployment.wait_for_sendings().await;
    let card = api.card(agent, INVESTOR).await;
    assert_eq!(each(&card["selections"][0]["objects"], "viewsCount"), json!([0]));
    assert!(card["lastViewedAt"].is_null(), "{card}");

    view_all().await;
    selection.set_items(&api, [2, 1]).await.expect_status(200);
    view_all().await;
    selection.withdraw(&api, &share).await.expect_status(204);
    selection.share(&api, STRANGER).await;
    selection.set_items(&api, [3, 2, 1]).await.expect_status(200);
    view_all().await;
    let objects = api.card(agent, INVESTOR).await["selections"][0]["objects"].take();
    assert_eq!(each(&objects, "propertyObjectId"), ids([2, 1]));
    assert_eq!(each(&objects, "viewsCount"), json!([2, 3]));
    assert_eq!(each(&objects, "totalDurationSeconds"), json!([240.0, 360.0]));

    // In another selection, the same object has a time of its own.
    let later = OwnedSelection { id: Uuid::new_v4(), owner: agent };
    later.create_request(&api, "Later").await.expect_status(201);
    later.set_items(&api, [1]).await.expect_status(200);
    later.share(&api, INVESTOR).await;
    view_all().await;
    deployment.wait_for_sendings().await;
    let selections = api.card(agent, INVESTOR).await["selections"].take();
    assert_eq!(each(&selections[0]["objects"], "viewsCount"), json!([1]));
    assert_eq!(each(&selections[1]["objects"], "viewsCount"), json!([3, 4]));

    let history = api.get(&format!("/api/internal/user-activity/users/{INVESTOR}/property-object-activity"));
    assert_eq!(each(&history.await.expect_status(200)["items"], "viewsCount"), json!([5, 5, 5]));
}

#[tokio::test]
async fn a_signed_out_clients_views_reach_the_card_and_a_strangers_visit_does_not() {
    let mut deployment = Deployment::new().await;
    deployment.set("PIN_ANONYMOUS_VIEWS", "true");
    let api = deployment.serve("api,relay,crm").await;
    let selection = OwnedSelection::create(&api, "By the river").await;
    let general = selection.set_items(&api, [1, 2, 3]).await.expect_status(200);
    let share = selection.share(&api, INVESTOR).await;
    let strangers_share = selection.share(&api, STRANGER).await;
    let other_agents_share = OwnedSelection::create(&api, "Another").await.share(&api, INVESTOR).await;
    deployment.wait_for_sendings().await;

    // None of these sessions has a visit of this lead.
    visit_in(&api, &share, 11).as_user(STRANGER).await.expect_status(201);
    visit_in(&api, &general, 12).await.expect_status(201);
    visit_in(&api, &strangers_share, 13).await.expect_status(201);
    visit_in(&api, &other_agents_share, 14).await.expect_status(201);
    for session in [Some(11), Some(12), Some(13), Some(14), Some(1), None] {
        view(&api, 3, session).await.expect_status(201);
    }
    let card = api.card(selection.owner, INVESTOR).await;
    assert_eq!(json!([card["visits"], card["selections"][0]["firstOpenedAt"]]), json!([0, null]));
    assert_eq!(selection.link_stats(&api).await.expect_status(200)["visits"], 3);

    visit_in(&api, &share, 1).await.expect_status(201);
    view(&api, 1, Some(1)).await.expect_status(201);
    view(&api, 4, Some(1)).await.expect_status(201);
    visit_in(&api, &share, 1).await.expect_status(201);
    visit_in(&api, &share, 2).as_user(INVESTOR).await.expect_status(201);
    visit(&api, &share).await.expect_status(201);
    selection.set_items(&api, [1, 2, 3, 4]).await.expect_status(200);
    view(&api, 1, Some(2)).await.expect_status(201);
    view(&api, 2, Some(2)).as_user(INVESTOR).await.expect_status(201);
    view(&api, 3, Some(2)).as_user(STRANGER).await.expect_status(201);

    let card = api.card(selection.owner, INVESTOR).await;
    let sent = &card["selections"][0];
    let last_visit = selection.link_stats(&api).await.expect_status(200)["lastVisitedAt"].take();
    assert_eq!(json!([card["visits"], sent["visits"]]), json!([4, 4]));
    // The domain picks the visits of this list, and SQL has counted those of the card.
    let listed = api.get("/api/internal/crm/link-visits").await.expect_status(200)["items"].take();
    let is_of_lead =
        |visit: &&Value| visit["agentId"] == json!(selection.owner) && visit["investorId"] == json!(INVESTOR);
    assert_eq!(listed.as_array().unwrap().iter().filter(is_of_lead).count(), 4);
    assert_eq!([&card["lastOpenedAt"], &sent["lastOpenedAt"]], [&last_visit; 2]);
    assert_eq!(each(&sent["objects"], "viewsCount"), json!([0, 1, 0, 0]));
    let through_link = each(&sent["objects"], "throughLink");
    assert_eq!(each(&through_link, "viewsCount"), json!([2, 0, 0, 0]));
    assert_eq!(through_link[0]["totalDurationSeconds"], 240.0);
    assert!(through_link[0]["lastViewedAt"].is_string());
    assert_eq!(through_link[1], json!({"viewsCount": 0, "totalDurationSeconds": 0.0, "lastViewedAt": null}));
}

#[tokio::test]
async fn a_link_that_a_restore_has_lost_is_not_shown_as_working() {
    let deployment = Deployment::new().await;
    let api = deployment.serve("api,relay").await;
    let older = OwnedSelection::create(&api, "Its share is lost").await;
    let agent = older.owner;
    older.set_items(&api, [1]).await.expect_status(200);
    let backup = deployment.dump();
    let newer = OwnedSelection { id: Uuid::new_v4(), owner: agent };
    newer.create_request(&api, "It is lost").await.expect_status(201);
    for selection in [older, newer] {
        selection.share(&api, INVESTOR).await;
    }
    deployment.wait_until_published().await;
    drop(api);

    deployment.restore(&backup).await;
    let api = deployment.serve("api,relay,crm").await;
    deployment.wait_for_sendings().await;
    let selections = api.card(agent, INVESTOR).await["selections"].take();
    assert_eq!(each(&selections, "linkWithdrawn"), json!([true, true]));
    assert_eq!(each(&selections, "objects"), json!([[], []]));
    let feed = api.get(&format!("/api/internal/crm/agents/{agent}/investors/{INVESTOR}/feed")).await;
    assert_eq!(each(&feed.expect_status(200)["items"], "linkWithdrawn"), json!([true, true]));
}

#[tokio::test]
async fn a_page_of_large_selections_ends_at_five_thousand_objects() {
    let mut deployment = Deployment::new().await;
    deployment.set("PIN_WRITES_BURST", "1000");
    let api = deployment.serve("api").await;
    let agent = Uuid::new_v4();
    // Newest first, the first twelve have exactly 5,000 objects.
    let sizes = [[500, 1].as_slice(), &[0], &[500; 9], &[499, 1]].concat();
    let mut newest_first = Vec::new();
    for &size in &sizes {
        let selection = OwnedSelection { id: Uuid::new_v4(), owner: agent };
        selection.create_request(&api, "Large").await.expect_status(201);
        selection.set_items(&api, 1..=size).await.expect_status(200);
        selection.share(&api, INVESTOR).await;
        newest_first.insert(0, selection.id);
    }
    let _workers = deployment.serve("relay,crm").await;
    deployment.wait_for_sendings().await;

    for (path, list, id) in [
        (format!("/api/internal/selections?ownerId={agent}"), "items", "id"),
        (format!("{}/{INVESTOR}?", leads_path(agent)), "selections", "selectionId"),
        (format!("/api/internal/crm/agents/{agent}/investors/{INVESTOR}/feed?"), "items", "selectionId"),
    ] {
        let pages = api.pages(&path).await;
        let lengths = Vec::from_iter(pages.iter().map(|page| page[list].as_array().unwrap().len()));
        assert_eq!(lengths, [12, 2], "{path}");
        assert_eq!(each(&joined(&pages, list), id), json!(newest_first), "{path}");
    }
    let own = api.get("/api/selections?limit=500").as_user(agent).await.expect_status(200);
    assert_eq!(own["items"].as_array().unwrap().len(), 12);
}
