//! The public links of selections: taking them back, and what is recorded about their use.

use nix::sys::signal::Signal;
use serde_json::{Value, json};
use system_tests::selections::{OwnedSelection, public_code, visit};
use system_tests::{Deployment, Instance, Request, wait_until};
use uuid::Uuid;

const INVESTOR: Uuid = Uuid::from_u128(0x1111);
const STRANGER: Uuid = Uuid::from_u128(0x2222);

fn read(api: &Instance, link: &Value) -> Request {
    api.get(&format!("/api/selections/public/{}", public_code(link))).without_token()
}

fn copy(api: &Instance, link: &Value) -> Request {
    api.request("POST", &format!("/api/user-activity/selection-links/{}/share-clicks", public_code(link)))
}

async fn assert_dead(api: &Instance, link: &Value) {
    let never_existed = read(api, &json!({"publicCode": "0".repeat(32)})).await.text;
    for request in [read(api, link), visit(api, link), copy(api, link).as_user(STRANGER)] {
        let response = request.await;
        response.assert_problem(404, "SELECTION_NOT_FOUND", "");
        assert_eq!(response.text, never_existed);
        assert_eq!(response.headers["cache-control"], "no-store");
    }
}

async fn counts(api: &Instance, selection: OwnedSelection) -> [i64; 3] {
    let stats = selection.link_stats(api).await.expect_status(200);
    ["visits", "visitors", "shareClicks"].map(|name| stats[name].as_i64().unwrap())
}

#[tokio::test]
async fn each_link_can_be_taken_back_alone_and_no_event_or_log_holds_a_code() {
    let mut deployment = Deployment::new().await;
    deployment.set("PIN_LOG", "trace");
    let api = deployment.serve("api,relay").await;
    let selection = OwnedSelection::create(&api, "By the river").await;
    let general = selection.request(&api, "GET", "").await.expect_status(200);
    let wrong = selection.share(&api, STRANGER).await;
    let right = selection.share(&api, INVESTOR).await;
    for link in [&general, &wrong, &right] {
        let response = read(&api, link).await;
        assert_eq!(response.expect_status(200)["name"], "By the river");
        assert_eq!(response.headers["cache-control"], "no-store");
    }

    let thief = OwnedSelection { owner: STRANGER, ..selection };
    let replace_code = |selection: OwnedSelection| selection.request(&api, "POST", "/public-code");
    let list = thief.request(&api, "GET", "/shares");
    for request in [list, thief.withdraw(&api, &right), replace_code(thief), thief.link_stats(&api)] {
        request.await.assert_problem(404, "SELECTION_NOT_FOUND", "");
    }
    let another = OwnedSelection::create(&api, "Another").await;
    another.withdraw(&api, &right).await.assert_problem(404, "SHARE_NOT_FOUND", "");

    selection.withdraw(&api, &wrong).await.expect_status(204);
    let first_page = selection.request(&api, "GET", "/shares?limit=1").await.expect_status(200);
    assert_eq!(first_page["items"], json!([right]));
    let next_page = format!("/shares?cursor={}", first_page["nextCursor"].as_str().unwrap());
    let withdrawn = selection.request(&api, "GET", &next_page).await.expect_status(200)["items"][0].take();
    assert!(withdrawn["publicCode"].is_null() && withdrawn["linkWithdrawnAt"].is_string(), "{withdrawn}");
    selection.withdraw(&api, &wrong).await.expect_status(204);
    let repeat =
        selection.request(&api, "POST", "/share").json(json!({"id": wrong["id"], "investorId": STRANGER}));
    assert_eq!(
        repeat.await.expect_status(200),
        withdrawn,
        "no repeat brings the link back, or moves its time"
    );
    assert_dead(&api, &wrong).await;
    read(&api, &general).await.expect_status(200);

    let replaced = replace_code(selection).await.expect_status(200);
    assert_eq!(replaced["version"], 3);
    assert_dead(&api, &general).await;
    read(&api, &replaced).await.expect_status(200);
    visit(&api, &right).await.expect_status(201);

    selection.request(&api, "DELETE", "").await.expect_status(204);
    assert_dead(&api, &right).await;
    deployment.wait_until_published().await;
    let events = &deployment.selection_events()[&selection.id];
    assert_eq!(Vec::from_iter(events.keys().copied()), [1, 2, 3, 4]);
    let written = events.values().fold(api.log(), |text, event| text + &event.record.json().to_string());
    for link in [&general, &wrong, &right, &replaced] {
        assert!(!written.contains(public_code(link)));
    }
}

#[tokio::test]
async fn only_real_visits_count_and_each_counts_once() {
    let deployment = Deployment::new().await;
    let api = deployment.serve("api,relay,actions").await;
    let selection = OwnedSelection::create(&api, "By the river").await;
    let general = selection.request(&api, "GET", "").await.expect_status(200);
    let share = selection.share(&api, INVESTOR).await;

    read(&api, &share).await.expect_status(200);
    visit(&api, &share).as_user(selection.owner).await.expect_status(200);
    visit(&api, &share).header("User-Agent", "Googlebot/2.1").await.assert_problem(403, "CRAWLER", "");
    copy(&api, &share).without_token().await.expect_status(401);
    let nothing =
        json!({"visits": 0, "visitors": 0, "shareClicks": 0, "firstVisitedAt": null, "lastVisitedAt": null});
    assert_eq!(selection.link_stats(&api).await.expect_status(200), nothing);

    let first = json!({"id": Uuid::new_v4(), "sessionId": Uuid::new_v4()});
    visit(&api, &share).json(first.clone()).await.expect_status(201);
    visit(&api, &share).json(first.clone()).await.expect_status(200);
    visit(&api, &general).json(first).await.assert_problem(409, "ID_TAKEN", "id");
    visit(&api, &share).await.expect_status(201);
    visit(&api, &general).as_user(STRANGER).await.expect_status(201);
    let click = json!({"id": Uuid::new_v4()});
    copy(&api, &general).as_user(STRANGER).json(click.clone()).await.expect_status(201);
    copy(&api, &general).as_user(STRANGER).json(click).await.expect_status(200);
    copy(&api, &general).as_user(selection.owner).await.expect_status(201);
    selection.withdraw(&api, &share).await.expect_status(204);
    assert_eq!(counts(&api, selection).await, [3, 2, 2]);
    selection.rename(&api, "A later name").await.expect_status(200);

    OwnedSelection { owner: STRANGER, ..OwnedSelection::random() }
        .create_request(&api, "Own")
        .await
        .expect_status(201);
    deployment.wait_until_published().await;
    deployment.wait_until_consumed_by("actions").await;
    let pages = api.pages(&format!("/api/internal/user-activity/users/{STRANGER}/actions?limit=1")).await;
    let actions = Vec::from_iter(
        pages.iter().map(|page| json!([page["items"][0]["type"], page["items"][0]["selectionName"]])),
    );
    let expected = json!([
        ["CreateSelection", "Own"],
        ["CopySelectionLink", "By the river"],
        ["VisitSelectionLink", "By the river"]
    ]);
    assert_eq!(json!(actions), expected);
}

/// Each case lists the user, the recipient and the session of some visits, each of which is made twice. Zero is none.
#[tokio::test]
async fn a_visitor_is_the_user_or_else_the_recipient_or_else_the_session() {
    let mut deployment = Deployment::new().await;
    deployment.set("PIN_WRITES_BURST", "1000");
    let api = deployment.serve("api").await;
    let cases: [(&str, &[[u128; 3]], i64); 8] = [
        ("nothing ties the visits together", &[[0, 0, 0]], 2),
        ("two sessions", &[[0, 0, 7], [0, 0, 8]], 2),
        ("the visitor signs in", &[[0, 0, 7], [1, 0, 7], [1, 0, 8]], 1),
        ("two users share a computer", &[[1, 0, 7], [2, 0, 7], [0, 0, 7]], 2),
        ("the client comes back", &[[0, 1, 7], [0, 1, 8], [0, 1, 0], [1, 1, 9]], 1),
        ("the client also has the general link", &[[0, 1, 7], [0, 0, 7]], 1),
        ("the client passes the link on to a user", &[[0, 1, 7], [2, 1, 8]], 2),
        ("that user signs in after opening it", &[[0, 1, 8], [2, 1, 8]], 1),
    ];
    for (case, visits, visitors) in cases {
        let selection = OwnedSelection::create(&api, case).await;
        let general = selection.request(&api, "GET", "").await.expect_status(200);
        let links = [general, selection.share(&api, Uuid::from_u128(1)).await];
        for [user, recipient, session] in visits.repeat(2) {
            let id = |number| (number != 0).then(|| Uuid::from_u128(number));
            let request = visit(&api, &links[recipient as usize]).json(json!({"sessionId": id(session)}));
            id(user).into_iter().fold(request, Request::as_user).await.expect_status(201);
        }
        assert_eq!(counts(&api, selection).await, [2 * visits.len() as i64, visitors, 0], "{case}");
    }
}

#[tokio::test]
async fn a_link_at_the_end_of_a_sentence_works() {
    let deployment = Deployment::new().await;
    let api = deployment.serve("api").await;
    let share = OwnedSelection::create(&api, "By the river").await.share(&api, INVESTOR).await;
    let code = public_code(&share);
    let with_endings = [".", ",", ")", "»", "%20", "\u{200b}"].map(|ending| format!("{code}{ending}"));
    for text in with_endings.into_iter().chain([code.to_uppercase()]) {
        let link = json!({"publicCode": text});
        read(&api, &link).await.expect_status(200);
        visit(&api, &link).await.expect_status(201);
        copy(&api, &link).as_user(INVESTOR).await.expect_status(201);
    }
    assert_dead(&api, &json!({"publicCode": format!("{code}0")})).await;
}

#[tokio::test]
async fn sharing_gives_the_etag_for_the_next_edit_and_a_repeat_hides_no_other_edit() {
    let deployment = Deployment::new().await;
    let api = deployment.serve("api").await;
    let selection = OwnedSelection::create(&api, "By the river").await;
    let body = json!({"id": Uuid::new_v4(), "investorId": INVESTOR});
    let share = || selection.request(&api, "POST", "/share").json(body.clone());

    let first = share().header("If-Match", "\"1\"").await;
    first.expect_status(201);
    let etag = first.headers["etag"].to_str().unwrap();
    assert_eq!(share().await.headers["etag"], etag);
    selection.rename(&api, "Next").header("If-Match", etag).await.expect_status(200);
    let late_repeat = share().header("If-Match", "\"1\"").await;
    late_repeat.expect_status(200);
    assert_eq!(late_repeat.headers["etag"], etag);
}

#[tokio::test]
async fn guessing_codes_and_flooding_a_link_are_limited() {
    let mut deployment = Deployment::new().await;
    deployment.set("PIN_WRITES_BURST", "1000");
    let api = deployment.serve("api").await;
    let share = OwnedSelection::create(&api, "By the river").await.share(&api, INVESTOR).await;
    let flood = async |api: &Instance, links: &dyn Fn() -> Value| {
        for _ in 0..150 {
            if visit(api, &links()).header("X-Forwarded-For", "203.0.113.7").await.status == 429 {
                return;
            }
        }
        panic!("no call was refused");
    };
    // However the code is spelled, it is one link.
    flood(&api, &|| json!({"publicCode": format!("{}.{}", public_code(&share), Uuid::new_v4())})).await;

    deployment.set("PIN_WRITES_BURST", "3");
    deployment.set("PIN_WRITES_PER_SECOND", "1");
    flood(&deployment.serve("api").await, &|| json!({"publicCode": Uuid::new_v4().simple().to_string()}))
        .await;
}

#[tokio::test]
async fn export_erasure_and_retention_cover_the_uses_of_links() {
    let deployment = Deployment::new().await;
    let api = deployment.serve("api").await;
    let selection = OwnedSelection::create(&api, "By the river").await;
    let general = selection.request(&api, "GET", "").await.expect_status(200);
    let share = selection.share(&api, INVESTOR).await;
    let session = Uuid::new_v4();
    visit(&api, &share).json(json!({"sessionId": session})).await.expect_status(201);
    visit(&api, &general).as_user(INVESTOR).await.expect_status(201);
    visit(&api, &general).as_user(STRANGER).json(json!({"sessionId": session})).await.expect_status(201);
    let old = visit(&api, &general).await.expect_status(201);

    let export = async |person| deployment.run(&format!("users export {person}")).await.json_with_status(0);
    for (person, count, shows_session) in
        [(INVESTOR, 2, false), (selection.owner, 4, false), (STRANGER, 1, true)]
    {
        let uses = export(person).await["linkUses"].take();
        assert_eq!(uses.as_array().unwrap().len(), count, "{uses}");
        assert_eq!(uses.to_string().contains(&session.to_string()), shows_session, "{uses}");
        assert!(!uses.to_string().contains(&STRANGER.to_string()), "{uses}");
    }

    assert_eq!(deployment.report(&format!("users erase {INVESTOR}")).await["removed"]["linkUses"], 2);
    assert!(!deployment.dump().contains(&INVESTOR.to_string()));
    assert_dead(&api, &share).await;
    assert_eq!(counts(&api, selection).await, [2, 2, 0]);

    let age = "UPDATE user_activity.link_uses SET occurred_at = now() - interval '13 months'";
    deployment.sql(&format!("{age} WHERE id = '{}'", old["id"].as_str().unwrap())).await;
    let mut jobs = deployment.serve("jobs").await;
    wait_until("the old visit is deleted", async || counts(&api, selection).await == [1, 1, 0]).await;
    jobs.stop(Signal::SIGTERM).await;

    deployment.report(&format!("users erase {}", selection.owner)).await;
    assert_eq!(deployment.number("SELECT count(*) FROM user_activity.link_uses").await, 0);
}

#[tokio::test]
async fn a_visit_that_an_erasure_overtakes_is_not_stored() {
    let deployment = Deployment::new().await;
    let api = deployment.serve("api").await;
    let share = OwnedSelection::create(&api, "By the river").await.share(&api, INVESTOR).await;

    // The visit has found its link, and waits for this lock, which an erasure holds while it stores its tombstone.
    let eraser = deployment.connect().await;
    let lock = "BEGIN; SELECT pg_advisory_xact_lock(hashtextextended('pin-engagement erasure', 0))";
    eraser.batch_execute(lock).await.unwrap();
    let mark = async {
        wait_until("the visit waits", async || deployment.sessions_waiting_for_a_lock().await == 1).await;
        let hash = format!("encode(substring(sha256(uuid_send('{INVESTOR}')) FOR 16), 'hex')::uuid");
        let tombstone = format!("INSERT INTO engagement.erasures VALUES ({hash}, clock_timestamp()); COMMIT");
        eraser.batch_execute(&tombstone).await.unwrap();
    };
    let (response, ()) = tokio::join!(visit(&api, &share).into_future(), mark);
    response.expect_status(404);
    assert_eq!(deployment.number("SELECT count(*) FROM user_activity.link_uses").await, 0);
}

#[tokio::test]
async fn a_link_that_a_restore_brings_back_is_erased_again_with_its_new_visits() {
    let deployment = Deployment::new().await;
    let api = deployment.serve("api").await;
    let share = OwnedSelection::create(&api, "By the river").await.share(&api, INVESTOR).await;
    let backup = deployment.dump();
    deployment.report(&format!("users erase {INVESTOR}")).await;
    let mut relay = deployment.serve("relay").await;
    deployment.wait_until_published().await;
    relay.stop(Signal::SIGTERM).await;

    deployment.restore(&backup).await;
    wait_until("the link is visited", async || visit(&api, &share).await.status == 201).await;
    let _relay = deployment.serve("relay").await;
    let held = "SELECT count(*) FROM user_activity.link_uses";
    wait_until("the visit is erased", async || deployment.number(held).await == 0).await;
    assert_dead(&api, &share).await;
}
