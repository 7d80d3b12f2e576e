//! The binary reports a bad setting before it connects to anything, and never prints a secret.

use crate::run;

/// Every secret in these tests contains this word.
const PASSWORD: &str = "hunter2";

// Nothing listens on port 1, and every case fails before it would connect.
const DATABASE_URL: (&str, &str) = ("PIN_DATABASE_URL", "postgres://pin:hunter2@127.0.0.1:1/pin");
const KAFKA_BROKERS: (&str, &str) = ("PIN_KAFKA_BROKERS", "127.0.0.1:1");
const JWT_SECRET: (&str, &str) = ("PIN_JWT_SECRET", "hunter2-hunter2-hunter2-hunter2-hunter2");

#[test]
fn a_bad_setting_exits_2_and_names_the_cause() {
    let cases = [
        ("PIN_DATABASE_URL", "Host=db;Password=hunter2", "PIN_DATABASE_URL: expected postgres://"),
        ("PIN_JWT_SECRET", "hunter2", "PIN_JWT_SECRET: it has 7 bytes and needs 32"),
        ("PIN_JWKS_URL", "https://pin:hunter2@127.0.0.1:1/keys", "set only one"),
        ("PIN_OTLP_ENDPOINT", "hunter2", "PIN_OTLP_ENDPOINT: expected a URL"),
        ("PIN_CORS_ORIGINS", "*", "--cors-origins"),
        ("PIN_TRUSTED_PROXY_HEADER", "Forwarded", "X-Forwarded-For"),
        ("PIN_KAFKA_BROKERS", "", "PIN_KAFKA_BROKERS: it takes host:port"),
        ("PIN_KAFKA_CONFIG", "/no/such/file", "PIN_KAFKA_CONFIG: /no/such/file"),
        ("PIN_TOPIC_PREFIX", "my env", "--topic-prefix"),
        ("PIN_ROLES", "api,viewz", "invalid value 'viewz'"),
        ("PIN_LISTEN", "8080", "--listen"),
        ("PIN_VIEW_MAX_DURATION_SECONDS", "0", "--view-max-duration-seconds"),
    ];
    for (name, value, message) in cases {
        let output = run("serve", &[DATABASE_URL, KAFKA_BROKERS, JWT_SECRET, (name, value)]);
        output.assert_usage_error(message);
        assert!(!output.stderr.contains(PASSWORD), "{name}: {output:?}");
    }
}

#[test]
fn a_missing_setting_exits_2_and_is_named() {
    run("serve", &[KAFKA_BROKERS, JWT_SECRET]).assert_usage_error("--database-url");
    run("serve", &[DATABASE_URL, JWT_SECRET]).assert_usage_error("--kafka-brokers");
    run("serve", &[DATABASE_URL, KAFKA_BROKERS]).assert_usage_error("PIN_JWT_SECRET");
}

#[test]
fn a_jwks_url_needs_an_issuer_and_an_audience() {
    let jwks_url = ("PIN_JWKS_URL", "https://127.0.0.1:1/keys");
    let issuer = ("PIN_JWT_ISSUER", "us");
    run("serve", &[DATABASE_URL, KAFKA_BROKERS, jwks_url, issuer]).assert_usage_error("PIN_JWT_AUDIENCE");
}

#[test]
fn help_lists_the_settings_without_their_secrets() {
    let settings = [DATABASE_URL, KAFKA_BROKERS, JWT_SECRET];
    let help = run("serve --help", &settings);
    assert_eq!(help.status, 0);
    for (name, _) in settings {
        assert!(help.stdout.contains(name), "{help:?}");
    }
    assert!(!help.stdout.contains(PASSWORD), "{help:?}");
}

#[test]
fn a_mistyped_variable_is_named_with_the_nearest_setting_and_without_its_value() {
    let variables = [("PIN_JWT_SECERT", PASSWORD), ("PIN_ENGAGEMENT_PORT", "tcp://pin:80"), DATABASE_URL];
    let output = run("events list", &variables);
    assert_eq!((output.status, output.stderr.lines().count()), (0, 1), "{output:?}");
    assert!(
        output
            .stderr
            .contains("PIN_JWT_SECERT is not a setting, and is ignored. Did you mean PIN_JWT_SECRET?")
    );
    assert!(!output.stderr.contains(PASSWORD));
}
