//! The committed contracts are what the code generates.

use serde_json::Value;

use crate::{read, run};

fn generated(command: &str) -> Value {
    serde_json::from_str(&run(command, &[]).1).unwrap()
}

fn assert_no_drift(command: &str, file: &str) {
    let committed: Value = serde_json::from_str(&read(file)).unwrap();
    assert!(
        generated(command) == committed,
        "{file} is out of date: run `just contracts` and review the change"
    );
}

#[test]
fn the_openapi_document_has_not_drifted() {
    assert_no_drift("openapi", "openapi/openapi.json");
}

#[test]
fn inv_lvs_006_the_counters_have_only_reading_routes() {
    let document = generated("openapi");
    let operations =
        document["paths"].as_object().unwrap().values().flat_map(|path| path.as_object().unwrap());
    let methods: Vec<_> = operations
        .filter(|(_, operation)| operation["tags"][0] == "Counters")
        .map(|(method, _)| method)
        .collect();
    assert!(!methods.is_empty() && methods.iter().all(|method| *method == "get"), "{methods:?}");
}

#[test]
fn the_asyncapi_document_has_not_drifted() {
    assert_no_drift("events asyncapi", "openapi/asyncapi.json");
}

#[test]
fn explain_gives_the_decision_the_reasons_and_when_to_revisit() {
    let (status, text, _) = run("events explain snapshot-created", &[]);
    assert_eq!((status, text.lines().next()), (0, Some("snapshot-created is rejected.")));
    for words in ["calls synchronously", "noise", "out of step", "Revisit\n  When a second consumer appears"]
    {
        assert!(text.contains(words), "{text}");
    }
    assert_eq!(generated("events explain selection-shared --json")["published"], true);
    let (status, _, errors) = run("events explain nothing", &[]);
    assert!(status == 2 && errors.contains("item-added"), "{errors}");
}
