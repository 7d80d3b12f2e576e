//! A bad setting is named before anything connects, and no secret is shown.

use crate::run;

/// Nothing listens on port 1, and no case gets as far as trying it.
const VALID: [(&str, &str); 3] = [
    ("PIN_DATABASE_URL", "postgres://pin:hunter2@127.0.0.1:1/pin"),
    ("PIN_KAFKA_BROKERS", "127.0.0.1:1"),
    ("PIN_JWT_SECRET", "hunter2-hunter2-hunter2-hunter2-hunter2"),
];

#[test]
fn a_bad_setting_exits_2_and_names_the_cause() {
    for (name, value, words) in [
        ("PIN_DATABASE_URL", "Host=db;Password=hunter2", "PIN_DATABASE_URL: expected postgres://"),
        ("PIN_JWT_SECRET", "hunter2", "PIN_JWT_SECRET: it has 7 bytes and needs 32"),
        ("PIN_JWKS_URL", "https://pin:hunter2@127.0.0.1:1/keys", "set only one"),
        ("PIN_OTLP_ENDPOINT", "hunter2", "PIN_OTLP_ENDPOINT: expected a URL"),
        ("PIN_CORS_ORIGINS", "*", "--cors-origins"),
        ("PIN_TRUSTED_PROXY_HEADER", "Forwarded", "X-Forwarded-For"),
        ("PIN_KAFKA_BROKERS", "", "PIN_KAFKA_BROKERS takes host:port"),
        ("PIN_KAFKA_CONFIG", "/no/such/file", "PIN_KAFKA_CONFIG: /no/such/file"),
        ("PIN_TOPIC_PREFIX", "my env", "--topic-prefix"),
        ("PIN_ROLES", "api,viewz", "invalid value 'viewz'"),
        ("PIN_LISTEN", "8080", "--listen"),
        ("PIN_VIEW_MAX_DURATION_SECONDS", "0", "--view-max-duration-seconds"),
    ] {
        let (status, _, errors) = run("serve", &[&VALID[..], &[(name, value)]].concat());
        assert!(
            status == 2 && errors.contains(words) && !errors.contains("hunter2"),
            "{name}: {status} {errors}"
        );
    }
}

#[test]
fn a_missing_setting_exits_2_and_is_named() {
    for (index, words) in ["--database-url", "--kafka-brokers", "PIN_JWT_SECRET"].into_iter().enumerate() {
        let (status, _, errors) = run("serve", &[&VALID[..index], &VALID[index + 1..]].concat());
        assert!(status == 2 && errors.contains(words), "{errors}");
    }
}

#[test]
fn a_key_set_needs_an_issuer_and_an_audience() {
    let keys = [("PIN_JWKS_URL", "https://127.0.0.1:1/keys"), ("PIN_JWT_ISSUER", "us")];
    let (status, _, errors) = run("serve", &[&VALID[..2], &keys].concat());
    assert!(status == 2 && errors.contains("PIN_JWT_AUDIENCE"), "{errors}");
}

#[test]
fn help_lists_the_settings_without_their_secrets() {
    let (status, help, _) = run("serve --help", &VALID);
    assert!(
        status == 0 && VALID.iter().all(|(name, _)| help.contains(name)) && !help.contains("hunter2"),
        "{help}"
    );
}
