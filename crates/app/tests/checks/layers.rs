//! Checks which crate may depend on which.

use std::process::Command;

use serde_json::{Value, json};

use crate::root;

/// The libraries that a domain may use. None of them is a runtime, a serialiser, a driver or a clock.
const PURE_LIBRARIES: &[&str] =
    &["async-trait", "futures-core", "jiff", "strum", "thiserror", "time", "uuid"];

/// Each pair is a word and a crate. Only that crate may use a library whose name contains the word.
const CONFINED_LIBRARIES: &[(&str, &str)] = &[
    ("postgres", "adapter-postgres"),
    ("clickhouse", "adapter-clickhouse"),
    ("rdkafka", "adapter-kafka"),
    ("poem", "adapter-http"),
    ("prometheus", "telemetry"),
];

/// Whether the crate `user` may depend on `used`, which is another crate of this workspace.
fn may_depend(user: &str, used: &str) -> bool {
    let is_domain = |name: &str| name.starts_with("domain-");
    let is_foundation = ["kernel", "contracts", "telemetry"].contains(&used);
    match user {
        "kernel" | "contracts" | "telemetry" | "local-services" | "property" => false,
        _ if is_domain(user) => used == "kernel",
        "messaging" => is_foundation,
        "adapter-kafka" | "demo" => is_foundation || used == "messaging",
        "usecases" => is_foundation || used == "messaging" || is_domain(used),
        _ if user.starts_with("adapter-") => may_depend("usecases", used) || used == "usecases",
        "testkit" => may_depend("usecases", used) || ["usecases", "property"].contains(&used),
        "pin-engagement" => !["testkit", "property"].contains(&used),
        "system-tests" => true,
        _ => panic!("add a rule here for what {user} may depend on"),
    }
}

#[test]
fn every_crate_has_only_the_dependencies_that_its_layer_allows() {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--no-deps", "--format-version=1"]).current_dir(root());
    let metadata: Value = serde_json::from_slice(&cargo.output().unwrap().stdout).unwrap();
    for package in metadata["packages"].as_array().unwrap() {
        let user = package["name"].as_str().unwrap();
        let dependencies = package["dependencies"].as_array().unwrap();
        // Development and build dependencies have a kind, and are not restricted.
        for dependency in dependencies.iter().filter(|dependency| dependency["kind"].is_null()) {
            let used = dependency["name"].as_str().unwrap();
            if dependency["path"].is_string() {
                assert!(may_depend(user, used), "{user} may not depend on {used}");
            } else {
                assert_library_is_allowed(user, used, &dependency["features"]);
            }
        }
    }
}

fn assert_library_is_allowed(user: &str, library: &str, features: &Value) {
    if user == "kernel" || user.starts_with("domain-") {
        assert!(PURE_LIBRARIES.contains(&library), "{user} must stay pure, but uses {library}");
        if library == "uuid" {
            assert_eq!(*features, json!(["std"]), "other features of uuid would let {user} generate ids");
        }
    }
    for (word, owner) in CONFINED_LIBRARIES {
        if library.contains(word) && user != "system-tests" {
            assert_eq!(user, *owner, "{library} belongs to {owner}");
        }
    }
}
