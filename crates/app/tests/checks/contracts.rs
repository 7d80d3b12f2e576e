//! The contracts under `openapi/` are the same as those that the code generates.

use serde_json::Value;

use crate::{read, run};

fn json_output(command: &str) -> Value {
    serde_json::from_str(&run(command, &[]).stdout).unwrap()
}

fn assert_file_is_up_to_date(command: &str, file: &str) {
    let committed: Value = serde_json::from_str(&read(file)).unwrap();
    let generated = json_output(command);
    assert!(generated == committed, "{file} is out of date: run `just contracts` and review the change");
}

#[test]
fn the_openapi_document_is_up_to_date() {
    assert_file_is_up_to_date("openapi", "openapi/openapi.json");
}

#[test]
fn the_asyncapi_document_is_up_to_date() {
    assert_file_is_up_to_date("events asyncapi", "openapi/asyncapi.json");
}

#[test]
fn the_list_of_commands_is_up_to_date() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/all-help");
    let help = std::process::Command::new(script).arg(env!("CARGO_BIN_EXE_pin-engagement")).output().unwrap();
    let is_same = help.stdout == read("openapi/commands.txt").as_bytes();
    assert!(is_same, "openapi/commands.txt is out of date: run `just contracts` and review the change");
}

#[test]
fn inv_lvs_006_the_counters_have_only_routes_that_read() {
    let document = json_output("openapi");
    let mut counter_routes = 0;
    for (path, operations) in document["paths"].as_object().unwrap() {
        for (method, operation) in operations.as_object().unwrap() {
            if operation["tags"][0] == "Counters" {
                let is_query = method == "post" && operation["operationId"] == "queryViewStats";
                assert!(method == "get" || is_query, "{method} {path}");
                counter_routes += 1;
            }
        }
    }
    assert!(counter_routes > 0);
}

#[test]
fn explain_prints_the_decision_the_reasons_and_when_to_revisit() {
    let rejected = run("events explain snapshot-created", &[]);
    assert_eq!(rejected.status, 0);
    assert_eq!(rejected.stdout.lines().next(), Some("snapshot-created is rejected."));
    let phrases =
        ["calls synchronously", "noise", "out of step", "Revisit\n  When a second consumer appears"];
    for phrase in phrases {
        assert!(rejected.stdout.contains(phrase), "{rejected:?}");
    }

    assert_eq!(json_output("events explain selection-shared --json")["published"], true);

    run("events explain nothing", &[]).assert_usage_error("item-added");
}
