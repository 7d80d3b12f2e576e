//! PostgreSQL and Kafka over TLS and SCRAM, with no more privileges than the manual asks for.

use std::path::Path;

use local_services::{Postgres, reserve_port};
use serde_json::{Value, json};
use system_tests::identity::{IdentityProvider, SigningKey};
use system_tests::selections::topic;
use system_tests::views::VIEWS_PATH;
use system_tests::{
    Broker, BrokerOptions, Deployment, create_certificate, shared_kafka, start_postgres_18, wait_until,
};
use uuid::Uuid;

const PASSWORD: &str = "right-hunter2";

/// Turns on TLS, and accepts the user `pin` only over it.
fn secure(mut postgres: Postgres, certificate: &Path) -> Postgres {
    let pem_file = postgres.write("server.pem", &std::fs::read(certificate).unwrap()).unwrap();
    let access_rules = b"host all postgres all trust\nhostssl all pin all scram-sha-256\n";
    let hba_file = postgres.write("hba", access_rules).unwrap();

    let settings = [
        "ssl=on",
        &format!("ssl_cert_file={}", pem_file.display()),
        &format!("ssl_key_file={}", pem_file.display()),
        &format!("hba_file={}", hba_file.display()),
    ];
    postgres.restart(&settings).unwrap();
    postgres
}

/// Starts a broker with a secure listener on `port`, where the user `pin` has the ACLs from the manual.
/// Only the test itself uses the plain listener, where everything is allowed.
fn start_secure_kafka(certificate: &Path, port: u16) -> Broker {
    let broker = Broker::start_with(BrokerOptions {
        listeners: &[&format!("SASL_SSL://127.0.0.1:{port}")],
        properties: &[
            "listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL",
            "ssl.keystore.type=PEM",
            &format!("ssl.keystore.location={}", certificate.display()),
            "sasl.enabled.mechanisms=SCRAM-SHA-512",
            "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=\
             org.apache.kafka.common.security.scram.ScramLoginModule required;",
            "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users=User:ANONYMOUS",
        ],
        format_arguments: &["--add-scram", &format!("SCRAM-SHA-512=[name=pin,password={PASSWORD}]")],
        ..BrokerOptions::default()
    });

    let rules = ["TOPIC pin. READ WRITE CREATE DESCRIBE_CONFIGS", "GROUP pin-engagement- READ"];
    broker.allow("User:pin", &rules);
    broker
}

/// Asserts that the error in this field of a status report contains `text`.
#[track_caller]
fn assert_reported(report: &Value, field: &str, text: &str) {
    let error = report[field].as_str().unwrap();
    assert!(error.contains(text), "expected {text:?} in {field}: {report}");
}

#[tokio::test]
async fn it_works_over_secure_connections_and_says_what_is_wrong_with_one() {
    let folder = tempfile::tempdir().unwrap();
    let kafka_port = reserve_port().unwrap();
    let certificate = create_certificate(folder.path(), "ours");
    let other_certificate = create_certificate(folder.path(), "theirs");
    let postgres = secure(Postgres::start().unwrap(), &certificate);
    let broker = start_secure_kafka(&certificate, kafka_port);
    let mut deployment = Deployment::on(&postgres.url(), &broker.address).await;
    deployment.unset("PIN_TOPIC_PREFIX");

    let plain_url = reqwest::Url::parse(&deployment.database_url).unwrap();
    let database = plain_url.path().trim_start_matches('/');
    let postgres_port = plain_url.port().unwrap();
    let create_user = format!(
        "SET password_encryption = 'scram-sha-256'; CREATE USER pin PASSWORD '{PASSWORD}';
         REVOKE ALL ON DATABASE {database} FROM PUBLIC;
         GRANT CONNECT, CREATE, TEMPORARY ON DATABASE {database} TO pin"
    );
    deployment.sql(&create_user).await;

    let configure = |deployment: &mut Deployment, host: &str, trusted: &Path, password: &str| {
        let trusted = trusted.display();
        let url = format!("postgres://pin:{password}@{host}:{postgres_port}/{database}");
        deployment.set("PIN_DATABASE_URL", &format!("{url}?sslmode=verify-full&sslrootcert={trusted}"));

        let properties = [
            "security.protocol=sasl_ssl",
            &format!("ssl.ca.location={trusted}"),
            "sasl.mechanism=SCRAM-SHA-512",
            "sasl.username=pin",
            &format!("sasl.password={password}"),
        ];
        deployment.set("PIN_KAFKA_BROKERS", &format!("{host}:{kafka_port}"));
        deployment.set_kafka_properties(&properties.join("\n"));
    };

    // Each case has one mistake: the trusted certificate, the host name or the password.
    for (host, trusted, password, postgres_error, kafka_error) in [
        ("127.0.0.1", &other_certificate, PASSWORD, "certificate verify failed", "certificate verify failed"),
        ("localhost", &certificate, PASSWORD, "hostname mismatch", "certificate verify failed"),
        ("127.0.0.1", &certificate, "wrong-hunter2", "password authentication failed", "invalid credentials"),
    ] {
        configure(&mut deployment, host, trusted, password);

        // A broker that has just started may be too slow for the first attempt.
        wait_until(&format!("status reports {kafka_error}"), async || {
            let status = deployment.run("status --json").await;
            let report = status.json_with_status(1);
            assert_reported(&report, "postgresError", postgres_error);
            assert!(!format!("{status:?}").contains("hunter2"), "status has printed the password");
            report["kafkaError"].to_string().contains(kafka_error)
        })
        .await;

        let serve = deployment.run("serve").await;
        serve.assert_error(1, postgres_error);
        assert!(!format!("{serve:?}").contains("hunter2"), "serve has printed the password");
    }

    configure(&mut deployment, "127.0.0.1", &certificate, PASSWORD);
    let provider = IdentityProvider::start_for(&mut deployment).await;
    let key = SigningKey::rsa();
    provider.publish(&[key.public_jwk()]);
    let api = deployment.serve("api,relay,views").await;

    let post = |path: &str, body: Value| api.request("POST", path).with_token(key.token()).json(body);
    let view = Uuid::max();
    post(VIEWS_PATH, json!({"id": view, "propertyObjectId": Uuid::max()})).await.expect_status(201);
    post(&format!("{VIEWS_PATH}/{view}/close"), json!({})).await.expect_status(204);
    post("/api/selections", json!({"name": "Secure"})).await.expect_status(201);
    deployment.wait_until_counted(1).await;
    deployment.wait_until_published().await;

    let created_events = deployment.kafka.read(&topic("created"));
    assert_eq!(created_events[0].json()["Name"], "Secure");
    assert_eq!(deployment.report("views rebuild").await["verdict"], "clean");
}

#[tokio::test]
async fn a_url_for_libpq_works_with_direct_tls_and_with_its_server_in_the_parameters() {
    let folder = tempfile::tempdir().unwrap();
    let certificate = create_certificate(folder.path(), "ours");
    let postgres = secure(start_postgres_18(), &certificate);
    let mut deployment = Deployment::on(&postgres.url(), &shared_kafka()).await;
    let url = reqwest::Url::parse(&deployment.database_url).unwrap();
    let parameters = [
        &format!("host=127.0.0.1,127.0.0.1&port={},{}", reserve_port().unwrap(), url.port().unwrap()),
        "target_session_attrs=primary&keepalives_count=4&client_encoding=UTF8&gssencmode=disable",
        "sslnegotiation=direct&sslrootcert=system",
    ];
    deployment
        .set("PIN_DATABASE_URL", &format!("postgresql://postgres@{}?{}", url.path(), parameters.join("&")));
    deployment.set("SSL_CERT_FILE", certificate.to_str().unwrap());

    assert_eq!(deployment.run("migrate").await.status, 0);
}

#[tokio::test]
async fn a_connection_that_must_be_secure_never_falls_back_to_plain() {
    let mut deployment = Deployment::new().await;
    deployment.set_kafka_properties("security.protocol=ssl");
    deployment.set("PIN_DATABASE_URL", &format!("{}?sslmode=require", deployment.database_url));

    let report = deployment.run("status --json").await.json_with_status(1);
    assert_reported(&report, "postgresError", "does not support TLS");
    assert_reported(&report, "kafkaError", "SSL");
}
