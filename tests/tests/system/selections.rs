//! Selections over HTTP: what each route returns, refuses and emits.

use std::collections::BTreeSet;

use futures_util::future::join_all;
use poem::endpoint;
use serde_json::{Value, json};
use system_tests::selections::{
    EventsByVersion, OwnedSelection, PublishedEvent, asyncapi_document, event_kinds,
};
use system_tests::{Deployment, Instance, Request, token, web};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use uuid::Uuid;

const MAX_BODY_BYTES: usize = 1 << 20;

/// Starts a mock of the favourites service. The user with the id `n` has `n % 1000` favourites.
pub(crate) async fn favorites_service() -> String {
    let list_favorites = endpoint::make_sync(|request| {
        let user: Uuid = request.uri().path().split('/').nth(5).unwrap().parse().unwrap();
        let count = user.as_u128() % 1000;
        let items: Vec<_> =
            (1..=count).map(|number| json!({"propertyObjectId": Uuid::from_u128(number)})).collect();
        json!({"items": items, "nextCursor": null}).to_string()
    });
    web::serve(list_favorites).await
}

fn create_request(api: &Instance, owner: Uuid) -> Request {
    api.request("POST", "/api/selections").as_user(owner)
}

fn from_favorites_request(api: &Instance, owner: Uuid) -> Request {
    api.request("POST", "/api/selections/from-favorites").as_user(owner)
}

fn snapshot_request(api: &Instance, selection: OwnedSelection) -> Request {
    api.request("POST", &format!("/api/internal/selections/{}/snapshots", selection.id))
}

#[tokio::test]
async fn each_operation_emits_what_the_catalogue_says_in_records_that_fit_their_schemas() {
    let mut deployment = Deployment::new().await;
    deployment.set("PIN_FAVORITES_URL", &favorites_service().await);
    let api = deployment.serve("api,relay").await;
    let selection = OwnedSelection { id: Uuid::new_v4(), owner: Uuid::from_u128(2) };
    let investor = Uuid::new_v4();

    create_and_change_twice(&api, selection, investor).await;
    let stored = selection.request(&api, "GET", "").await.expect_status(200);
    selection.request(&api, "DELETE", "").await.expect_status(204);
    let manual = OwnedSelection::create(&api, "Manual").await;
    deployment.wait_until_published().await;

    let items = &stored["items"];
    let expected = [
        ("created", json!({"Name": "First", "Source": "Favorites", "ItemsCount": 2})),
        ("item-added", json!({"PropertyObjectId": Uuid::from_u128(1), "SelectionItemId": items[1]["id"]})),
        ("item-added", json!({"PropertyObjectId": Uuid::from_u128(2)})),
        ("updated", json!({"Name": "Second", "Change": "Details", "ItemsCount": 2})),
        ("updated", json!({"Name": "Second", "Change": "Items", "ItemsCount": 2})),
        ("item-added", json!({"PropertyObjectId": Uuid::from_u128(3), "SelectionItemId": items[0]["id"]})),
        ("shared", json!({"InvestorId": investor, "Action": "Sent", "Name": "Second"})),
        ("deleted", json!({"OwnerId": selection.owner, "ContractVersion": 1})),
    ];
    let events_by_selection = deployment.selection_events();
    let events = &events_by_selection[&selection.id];
    assert_events(events, &expected);

    let manual_events = events_by_selection[&manual.id].values();
    let sources: Vec<_> = manual_events.map(|event| event.record.json()["Source"].clone()).collect();
    assert_eq!(sources, ["Manual"]);

    let seen_kinds: BTreeSet<_> = events.values().map(|event| event.kind.clone()).collect();
    assert_eq!(seen_kinds, BTreeSet::from_iter(event_kinds()), "send the new kind through this test");
    assert!(!deployment.kafka.topics().iter().any(|topic| topic.contains("snapshot")));
}

/// Sends every request twice. The second time must not emit an event.
async fn create_and_change_twice(api: &Instance, selection: OwnedSelection, investor: Uuid) {
    for status in [201, 200] {
        let body = json!({"id": selection.id, "name": " First "});
        from_favorites_request(api, selection.owner).json(body).await.expect_status(status);
    }

    let share = json!({"id": Uuid::new_v4(), "investorId": investor});
    for share_status in [201, 200] {
        selection.rename(api, "Second").await.expect_status(200);
        selection.set_items(api, [3, 1, 3]).await.expect_status(200);

        let response = selection.request(api, "POST", "/share").json(share.clone()).await;
        assert_eq!(response.expect_status(share_status)["investorId"], json!(investor));

        snapshot_request(api, selection).await.expect_status(201);
    }
}

/// `expected` has the kind and some of the fields of each event, starting at version 1.
fn assert_events(events: &EventsByVersion, expected: &[(&str, Value)]) {
    let versions: Vec<_> = events.keys().copied().collect();
    let expected_versions: Vec<i64> = (1..).take(expected.len()).collect();
    assert_eq!(versions, expected_versions);

    for (event, (kind, fields)) in events.values().zip(expected) {
        let body = event.record.json();
        assert_eq!(event.kind, *kind, "{body}");
        for (name, value) in fields.as_object().unwrap() {
            assert_eq!(body[name], *value, "{name} is wrong in {body}");
        }
        assert_eq!(body["MessageId"], event.record.headers["message-id"]);
        assert_fits_its_schemas(event);
    }
}

fn assert_fits_its_schemas(event: &PublishedEvent) {
    let document = asyncapi_document();
    let message_type = &event.record.headers["message-type"];
    assert!(document["channels"][&event.kind]["messages"][message_type].is_object());

    let schemas = &document["components"]["messages"][message_type];
    for (part, value) in [("payload", event.record.json()), ("headers", json!(event.record.headers))] {
        let options = jsonschema::draft7::options().should_validate_formats(true);
        let validator = options.build(&schemas[part]).unwrap();
        validator.validate(&value).unwrap();
    }
}

#[tokio::test]
async fn bad_input_names_the_field_and_nothing_is_stored_or_emitted() {
    let mut deployment = Deployment::new().await;
    let api_without_favorites = deployment.serve("api").await;
    deployment.set("PIN_FAVORITES_URL", &favorites_service().await);
    let api = deployment.serve("api").await;
    let selection = OwnedSelection::create(&api, "Kept").await;

    assert_invalid_requests_are_refused(&api, selection).await;

    let too_many_items = selection.set_items(&api, 1..=501).await;
    too_many_items.assert_problem(422, "SELECTION_TOO_MANY_ITEMS", "propertyObjectIds");
    let stale = selection.rename(&api, "New").header("If-Match", "\"2\"").await;
    stale.assert_problem(412, "STALE_VERSION", "version 1");
    let long_name = "a".repeat(MAX_BODY_BYTES);
    let too_large = create_request(&api, selection.owner).json(json!({"name": long_name})).await;
    too_large.assert_problem(413, "PAYLOAD_TOO_LARGE", "1048576");

    let copy_favorites = |api: &Instance, user_number| {
        from_favorites_request(api, Uuid::from_u128(user_number)).json(json!({"name": "a"}))
    };
    copy_favorites(&api, 501).await.assert_problem(422, "SELECTION_TOO_MANY_ITEMS", "500");
    let unavailable = copy_favorites(&api_without_favorites, 1).await;
    unavailable.assert_problem(503, "FAVORITES_UNAVAILABLE", "favourites");

    assert_eq!(deployment.number("SELECT sum(version)::bigint FROM selections.selections").await, 1);
    assert_eq!(deployment.outbox_depth().await, 1);

    // User 1000 has no favourites, which is not an error.
    let empty = copy_favorites(&api, 1000).await.expect_status(201);
    assert_eq!(empty["items"], json!([]));
    assert_unusual_text_is_kept(&api, selection.owner).await;
}

async fn assert_invalid_requests_are_refused(api: &Instance, selection: OwnedSelection) {
    let create = || create_request(api, selection.owner);
    let cases = [
        (create().json(json!({"name": "  "})), "name: it is empty"),
        (create().json(json!({"name": "я".repeat(201)})), "name: it has more than 200"),
        (create().json(json!({"name": "a\0"})), "name: it holds NUL"),
        (create().json(json!({"name": 7})), "name: invalid type"),
        (create().json(json!({"name": "a", "description": "\0"})), "description"),
        (create().json(json!({"name": "a", "id": "7"})), "id: it is not a UUID"),
        (create().json(json!({})), "missing field `name`"),
        (create().body("name=a"), "body: it is not a JSON object"),
        (create().body(r#"[null, "a"]"#), "body: it is not a JSON object"),
        (selection.set_items(api, [1, 0]), "propertyObjectIds[1]: it is the all-zero id"),
        (selection.request(api, "POST", "/share").json(json!({"investorId": "x"})), "investorId"),
        (api.get("/api/selections/7").as_user(selection.owner), "first id"),
    ];
    for (request, detail) in cases {
        request.await.assert_problem(400, "INVALID_REQUEST", detail);
    }
}

/// The body also starts with a byte order mark, and its field names start with capital letters.
async fn assert_unusual_text_is_kept(api: &Instance, owner: Uuid) {
    let name = "Дом 🏠 \"у реки\" <script>'; --";
    let description = " a\r\n";
    let body = format!("\u{feff}{}", json!({"Name": name, "Description": description}));

    let created = create_request(api, owner).body(body).await.expect_status(201);
    assert_eq!(created["name"], name);
    assert_eq!(created["description"], description);
}

#[tokio::test]
async fn a_chunked_body_is_read_up_to_the_limit() {
    let deployment = Deployment::new().await;
    let api = deployment.serve("api").await;
    let address = api.api_url.trim_start_matches("http://");

    for (padding, expected) in [(0, "HTTP/1.1 201"), (MAX_BODY_BYTES, "HTTP/1.1 413")] {
        let token = token(Uuid::new_v4(), "");
        let head = format!(
            "POST /api/selections HTTP/1.1\r\n\
             host: pin\r\n\
             authorization: Bearer {token}\r\n\
             transfer-encoding: chunked"
        );
        let body = format!(r#"{{"name": "a"}}{}"#, " ".repeat(padding));
        let request = format!("{head}\r\n\r\n{:x}\r\n{body}\r\n0\r\n\r\n", body.len());

        let mut stream = TcpStream::connect(address).await.unwrap();
        stream.write_all(request.as_bytes()).await.unwrap();

        let mut response_start = [0; 12];
        stream.read_exact(&mut response_start).await.unwrap();
        assert_eq!(str::from_utf8(&response_start), Ok(expected));
    }
}

#[tokio::test]
async fn a_selection_does_not_exist_for_others_or_once_deleted_and_its_snapshot_stays() {
    let deployment = Deployment::new().await;
    let api = deployment.serve("api").await;
    let selection = OwnedSelection::create(&api, "Mine").await;
    let filled = selection.set_items(&api, [1]).header("If-Match", "\"9\", \"1\"").await;
    assert_eq!(filled.headers["etag"], "\"3\"");

    let stored = filled.expect_status(200);
    let public_path = format!("/api/selections/public/{}", stored["publicCode"].as_str().unwrap());
    let public = api.get(&public_path).without_token().await.expect_status(200);
    let items = json!([{"propertyObjectId": Uuid::from_u128(1)}]);
    assert_eq!(public, json!({"name": "Mine", "description": null, "items": items}));

    let snapshot_id = Uuid::new_v4();
    let take_snapshot = || snapshot_request(&api, selection).json(json!({"id": snapshot_id}));
    let snapshot = take_snapshot().await.expect_status(201);
    assert_eq!(take_snapshot().await.expect_status(200), snapshot);
    take_snapshot().as_user("another-service").await.assert_problem(409, "ID_TAKEN", "id");

    // A service is not a user, and a user needs a permission to share.
    api.get("/api/selections").await.assert_problem(403, "FORBIDDEN", "sub");
    let share = selection.request(&api, "POST", "/share").with_token(token(selection.owner, ""));
    share.await.assert_problem(403, "FORBIDDEN", "selections.share");

    let as_another_user = OwnedSelection { owner: Uuid::new_v4(), ..selection };
    assert_does_not_exist(&api, as_another_user).await;

    selection.request(&api, "DELETE", "").await.expect_status(204);
    assert_does_not_exist(&api, selection).await;
    let requests = [
        api.get(&public_path),
        api.get("/api/selections/public/%00"),
        api.get(&format!("/api/internal/selections/{}", selection.id)),
        take_snapshot(),
    ];
    for request in requests {
        request.await.assert_problem(404, "SELECTION_NOT_FOUND", "no such selection");
    }

    let snapshot_path = format!("/api/internal/selections/snapshots/{snapshot_id}");
    assert_eq!(api.get(&snapshot_path).await.expect_status(200), snapshot);
}

/// Asserts that the user `selection.owner` cannot see or change the selection, and cannot reuse its id.
async fn assert_does_not_exist(api: &Instance, selection: OwnedSelection) {
    let requests = [
        selection.request(api, "GET", ""),
        selection.rename(api, "Theirs"),
        selection.set_items(api, [2]),
        selection.request(api, "POST", "/share").json(json!({"investorId": Uuid::new_v4()})),
        selection.request(api, "DELETE", ""),
    ];
    for request in requests {
        request.await.assert_problem(404, "SELECTION_NOT_FOUND", "no such selection");
    }
    selection.create_request(api, "Mine").await.assert_problem(409, "ID_TAKEN", "id");

    let list = api.get("/api/selections").as_user(selection.owner).await.expect_status(200);
    assert_eq!(list["items"], json!([]));
}

#[tokio::test]
async fn concurrent_creates_make_one_selection_lists_have_pages_and_writes_are_rate_limited() {
    let mut deployment = Deployment::new().await;
    deployment.set("PIN_WRITES_PER_SECOND", "1");
    deployment.set("PIN_WRITES_BURST", "12");
    let api = deployment.serve("api").await;
    let owner = Uuid::new_v4();
    let create = |number| OwnedSelection { id: Uuid::from_u128(number), owner }.create_request(&api, "a");

    let responses = join_all((0..10).map(|_| create(1).into_future())).await;
    let count_status = |status| responses.iter().filter(|response| response.status == status).count();
    assert_eq!(count_status(201), 1);
    assert_eq!(count_status(200), 9);

    create(2).await.expect_status(201);
    create(3).await.expect_status(201);
    assert_three_selections_are_listed_newest_first(&api, owner).await;

    let responses = join_all((0..200).map(|_| create(1).into_future())).await;
    let limited = responses.iter().find(|response| response.status != 200).unwrap();
    limited.assert_problem(429, "RATE_LIMITED", "writes");
    assert!(limited.headers.contains_key("retry-after"));
    OwnedSelection::create(&api, "Another user is not limited").await;
}

/// Reads the first page from the user's route, and the second page from the internal route.
async fn assert_three_selections_are_listed_newest_first(api: &Instance, owner: Uuid) {
    let first_page = api.get("/api/selections?limit=2").as_user(owner).await.expect_status(200);
    assert_eq!(first_page["items"][0]["id"], json!(Uuid::from_u128(3)));
    assert_eq!(first_page["items"][1]["id"], json!(Uuid::from_u128(2)));

    let cursor = first_page["nextCursor"].as_str().unwrap();
    let path = format!("/api/internal/selections?ownerId={owner}&cursor={cursor}");
    let second_page = api.get(&path).await.expect_status(200);
    assert_eq!(second_page["items"][0]["id"], json!(Uuid::from_u128(1)));
    assert_eq!(second_page["nextCursor"], Value::Null);
}

#[tokio::test]
async fn objects_in_a_request_that_would_ignore_them_are_refused() {
    let deployment = Deployment::new().await;
    let api = deployment.serve("api").await;
    let selection = OwnedSelection::create(&api, "Empty").await;
    let create = |path| api.request("POST", path).as_user(Uuid::max());

    for request in [
        create("/api/selections"),
        create("/api/selections/from-favorites"),
        selection.request(&api, "PUT", ""),
    ] {
        let response = request.json(json!({"name": "Full", "PropertyObjectIds": [Uuid::max()]})).await;
        response.assert_problem(400, "INVALID_REQUEST", "PUT /api/selections/{id}/items");
    }

    // The example of Swagger UI makes a new selection each time.
    let document = api.get("/openapi.json").await.expect_status(200);
    for _ in 0..2 {
        let example = document["components"]["schemas"]["NewSelection"]["example"].clone();
        create("/api/selections").json(example).await.expect_status(201);
    }
}
