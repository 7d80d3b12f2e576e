//! The service's own tokens, for a real broker and for the favourites service.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use local_services::reserve_port;
use poem::endpoint::make;
use poem::http::StatusCode;
use poem::web::Json;
use poem::{IntoResponse, Request, Response, Route};
use serde_json::{Value, json};
use system_tests::views::{TOPIC, VIEWS_PATH, event};
use system_tests::{Broker, BrokerOptions, Deployment, shared_postgres, wait_until, web};
use time::OffsetDateTime;
use uuid::Uuid;

const LIFETIME_SECONDS: i64 = 8;
const LOGIN: &str = "security.protocol=sasl_plaintext\nsasl.mechanism=OAUTHBEARER";

/// Without other settings, Kafka takes tokens that are not signed, and checks their time and scope.
async fn issue_token(request: Request, issued: Arc<AtomicUsize>) -> Response {
    let credentials = format!("Basic {}", BASE64_STANDARD.encode("pin:hunter2"));
    if request.header("authorization") != Some(&credentials) {
        return (StatusCode::UNAUTHORIZED, Json(json!({"error": "invalid_client"}))).into_response();
    }
    let form = request.into_body().into_string().await.unwrap();
    let scope = match form.strip_prefix("grant_type=client_credentials&").unwrap() {
        "scope=kafka&audience=brokers" => "kafka",
        "scope=favorites&audience=platform" => "favorites",
        _ => return (StatusCode::FORBIDDEN, Json(json!({"error": "access_denied"}))).into_response(),
    };
    issued.fetch_add(usize::from(scope == "kafka"), Relaxed);

    let expires = OffsetDateTime::now_utc().unix_timestamp() + LIFETIME_SECONDS + 1;
    let parts = [json!({"alg": "none"}), json!({"sub": "pin", "scope": scope, "exp": expires})];
    let [header, claims] = parts.map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string()));
    let token = format!("{header}.{claims}.");
    Json(json!({"access_token": token, "token_type": "Bearer", "expires_in": LIFETIME_SECONDS}))
        .into_response()
}

async fn list_favorites(request: Request) -> Response {
    let claims = request.header("authorization").unwrap().split('.').nth(1).unwrap();
    let claims: Value = serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(claims).unwrap()).unwrap();
    if claims["scope"] != "favorites"
        || claims["exp"].as_i64() < Some(OffsetDateTime::now_utc().unix_timestamp())
    {
        return StatusCode::UNAUTHORIZED.into_response();
    }
    Json(json!({"items": [{"propertyObjectId": Uuid::max()}]})).into_response()
}

#[tokio::test]
async fn kafka_and_the_favourites_service_keep_working_after_the_first_tokens_have_expired() {
    let issued = Arc::new(AtomicUsize::new(0));
    let counter = issued.clone();
    let token_endpoint = make(move |request| issue_token(request, counter.clone()));
    let origin =
        web::serve(Route::new().at("/token", token_endpoint).nest("/api", make(list_favorites))).await;

    let address = format!("127.0.0.1:{}", reserve_port().unwrap());
    let broker = Broker::start_with(BrokerOptions {
        listeners: &[&format!("OAUTH://{address}")],
        properties: &[
            "listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,OAUTH:SASL_PLAINTEXT",
            "sasl.enabled.mechanisms=OAUTHBEARER",
            // With this, the broker ends a connection when its token expires.
            "connections.max.reauth.ms=600000",
            "listener.name.oauth.oauthbearer.sasl.jaas.config=\
             org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required \
             unsecuredLoginStringClaim_sub=\"broker\" unsecuredValidatorRequiredScope=\"kafka\";",
            "listener.name.oauth.oauthbearer.sasl.server.callback.handler.class=RequireExtensions",
        ],
        plugin: Some("RequireExtensions.java"),
        ..BrokerOptions::default()
    });
    let with_extensions = |extensions: &str| format!("{LOGIN}\nsasl.oauthbearer.extensions={extensions}");
    let mut deployment = Deployment::on(&shared_postgres(), &broker.address).await;
    deployment.set("PIN_KAFKA_BROKERS", &address);
    deployment.set_kafka_properties(&with_extensions(""));
    deployment.run("status").await.assert_error(2, "OAUTHBEARER needs PIN_OAUTH_TOKEN_URL");

    deployment.set("PIN_FAVORITES_URL", &origin);
    deployment.set("PIN_OAUTH_TOKEN_URL", &format!("{origin}/token"));
    deployment.set("PIN_OAUTH_CLIENT_ID", "pin");
    deployment.set("PIN_OAUTH_CLIENT_SECRET", "wrong-hunter2");
    deployment.set("PIN_OAUTH_SCOPE", "favorites");
    deployment.set("PIN_OAUTH_KAFKA_SCOPE", "kafka");
    deployment.set("PIN_OAUTH_AUDIENCE", "platform");
    deployment.set("PIN_OAUTH_KAFKA_AUDIENCE", "brokers");
    let refused = deployment.run("status --json").await;
    assert!(refused.json_with_status(1)["kafkaError"].to_string().contains("invalid_client"), "{refused:?}");
    assert!(!format!("{refused:?}").contains("hunter2"));

    deployment.set("PIN_OAUTH_CLIENT_SECRET", "hunter2\n");
    let refused = deployment.run("status --json").await;
    assert!(refused.json_with_status(1)["kafkaError"].to_string().contains("logicalCluster"), "{refused:?}");
    for malformed in ["logicalCluster", "logical-cluster=lkc-1"] {
        deployment.set_kafka_properties(&with_extensions(malformed));
        deployment.run("status").await.assert_error(2, "sasl.oauthbearer.extensions: ");
    }

    deployment.set_kafka_properties(&with_extensions("logicalCluster=lkc-1, identityPoolId=pool-2"));
    let api = deployment.serve("api,relay,views").await;
    let use_both = async |views: i64| {
        let from_favorites = api.request("POST", "/api/selections/from-favorites").as_user(Uuid::max());
        from_favorites.json(json!({"name": "Liked"})).await.expect_status(201);
        let view = json!({"propertyObjectId": Uuid::max()});
        let id =
            api.request("POST", VIEWS_PATH).as_user(Uuid::max()).json(view).await.expect_status(201)["id"]
                .take();
        api.request("POST", &format!("{VIEWS_PATH}/{}/close", id.as_str().unwrap()))
            .as_user(Uuid::max())
            .await
            .expect_status(204);
        deployment.wait_until_counted(views).await;
    };
    use_both(1).await;
    let first_tokens = issued.load(Relaxed);
    wait_until("those tokens have expired", async || issued.load(Relaxed) >= first_tokens + 3).await;
    use_both(2).await;

    deployment.kafka.send_in_order(&deployment.topic(TOPIC), &[event(Uuid::max(), 1)]).await;
    deployment.wait_until_counted(3).await;
    assert_eq!(deployment.report("views rebuild").await["verdict"], "clean");
    assert!(api.get("/api/internal/ops/status").await.expect_status(200)["kafkaError"].is_null());
}

#[tokio::test]
async fn a_token_that_librdkafka_refuses_stays_out_of_the_log() {
    // A token may hold only ASCII, and librdkafka's error quotes one that does not.
    let answer = async |_| Json(json!({"access_token": "hunter2-é", "token_type": "Bearer"}));
    let origin = web::serve(make(answer)).await;
    let mut deployment = Deployment::new().await;
    deployment.set_kafka_properties(LOGIN);
    deployment.set("PIN_OAUTH_TOKEN_URL", &origin);
    deployment.set("PIN_OAUTH_CLIENT_ID", "pin");
    deployment.set("PIN_OAUTH_CLIENT_SECRET", "secret");

    let mut instance = deployment.start("views").await;
    instance.wait_for_log("librdkafka refuses the token of PIN_OAUTH_TOKEN_URL").await;
    assert!(!instance.log().contains("hunter2"), "{}", instance.log());
}
