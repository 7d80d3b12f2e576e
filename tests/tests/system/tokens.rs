//! The tokens of common identity providers.

use jsonwebtoken::{EncodingKey, Header};
use serde_json::{Value, json};
use system_tests::{Deployment, Instance, JWT_SECRET, Response};
use uuid::Uuid;

const USER: Uuid = Uuid::from_u128(7);

fn sign(mut claims: Value) -> String {
    claims["exp"] = json!(jsonwebtoken::get_current_timestamp() + 600);
    let key = EncodingKey::from_secret(JWT_SECRET.as_bytes()).unwrap();
    jsonwebtoken::encode(&Header::default(), &claims, &key).unwrap()
}

async fn read_as_operator(api: &Instance, token: &str) -> Response {
    api.get("/api/internal/ops/events").with_token(token).await
}

async fn create_as_user(api: &Instance, token: &str) -> Response {
    api.request("POST", "/api/selections").with_token(token).json(json!({"name": "New"})).await
}

#[tokio::test]
async fn the_settings_say_which_claims_hold_the_permissions_and_the_user() {
    let mut deployment = Deployment::new().await;
    deployment.set("PIN_JWT_PERMISSION_CLAIMS", "/realm_access/roles, https://pin.example/roles,scp");
    deployment.set("PIN_JWT_USER_CLAIM", "/ext/a~1b");
    let api = deployment.serve("api").await;

    for claims in [
        json!({"sub": "x", "realm_access": {"roles": ["a", "ops.view"]}}),
        json!({"sub": "x", "https://pin.example/roles": ["ops.view"], "realm_access": 5}),
        json!({"sub": "x", "scp": "User.Read ops.view", "scope": {"of": "another shape"}}),
    ] {
        read_as_operator(&api, &sign(claims)).await.expect_status(200);
    }
    let in_default_claims =
        sign(json!({"sub": USER, "permissions": ["ops.view"], "scp": {"ops.view": true}}));
    let looked_at = "/realm_access/roles, https://pin.example/roles, scp";
    read_as_operator(&api, &in_default_claims).await.assert_problem(403, "FORBIDDEN", looked_at);
    create_as_user(&api, &in_default_claims).await.assert_problem(403, "FORBIDDEN", "/ext/a~1b");

    create_as_user(&api, &sign(json!({"sub": "auth0|64f1", "ext": {"a/b": USER}}))).await.expect_status(201);
    let printed = deployment.run(&format!("token --sub {USER} --permission ops.view")).await.stdout;
    read_as_operator(&api, printed.trim()).await.expect_status(200);
    let own = api.get("/api/selections").with_token(printed.trim()).await.expect_status(200);
    assert_eq!(own["items"].as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn a_service_is_known_by_its_client_id_and_is_never_a_user() {
    let deployment = Deployment::new().await;
    let api = deployment.serve("api").await;
    let selection =
        create_as_user(&api, &sign(json!({"sub": USER, "client_id": "site"}))).await.expect_status(201);

    let scope = ["ops.view", "selections.internal"];
    let without_sub = sign(json!({"client_id": "catalog", "scope": scope}));
    for token in [&without_sub, &sign(json!({"sub": USER, "client_id": USER, "scope": scope}))] {
        read_as_operator(&api, token).await.expect_status(200);
        create_as_user(&api, token).await.assert_problem(403, "FORBIDDEN", "client_id");
    }
    read_as_operator(&api, &sign(json!({"scope": scope}))).await.assert_problem(
        401,
        "UNAUTHORIZED",
        "client_id",
    );

    let snapshots = format!("/api/internal/selections/{}/snapshots", selection["id"].as_str().unwrap());
    api.request("POST", &snapshots).with_token(without_sub).await.expect_status(201);
    assert_eq!(
        deployment.number("SELECT count(*) FROM selections.snapshots WHERE taken_by = 'catalog'").await,
        1
    );
}

#[tokio::test]
async fn an_application_is_no_user_and_an_id_token_is_no_access_token() {
    let mut deployment = Deployment::new().await;
    deployment.set("PIN_JWT_USER_CLAIM", "oid");
    let api = deployment.serve("api").await;
    let keycloak = json!({"sub": USER, "oid": USER, "idtyp": "user", "typ": "Bearer", "azp": "Site", "scope": "profile"});
    let entra = json!({"sub": "kP3x0Zr8", "oid": USER, "tid": Uuid::max(), "ver": "2.0"});
    let any_provider = json!({"sub": "auth0|64f1", "oid": USER});

    for (base, more, status) in [
        (&keycloak, json!({"preferred_username": "service-account-of-ann", "nonce": "n"}), 201),
        (&keycloak, json!({"preferred_username": "service-account-site"}), 403),
        (&keycloak, json!({"clientHost": "10.0.0.7", "client_id": "Site"}), 403),
        (&keycloak, json!({"typ": "ID"}), 401),
        (&entra, json!({"azp": Uuid::max(), "scp": "access"}), 201),
        (&entra, json!({"azp": Uuid::max(), "sub": USER}), 403),
        (&entra, json!({"azp": Uuid::max(), "idtyp": "app"}), 403),
        (&entra, json!({"roles": ["ops.view"]}), 401),
        (&any_provider, json!({}), 201),
        (&any_provider, json!({"gty": "client-credentials"}), 403),
        (&any_provider, json!({"nonce": "n"}), 401),
        (&any_provider, json!({"at_hash": "h"}), 401),
    ] {
        let mut claims = base.clone();
        claims.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        assert_eq!(create_as_user(&api, &sign(claims.clone())).await.status, status, "{claims}");
    }
    let printed = deployment.run(&format!("token --sub {USER}")).await.stdout;
    create_as_user(&api, printed.trim()).await.expect_status(201);
}
