use domain_selections::catalogue::{ALL, Consumer, Need, Operation, SNAPSHOT_CREATED, Status, minimality};

#[test]
fn every_entry_is_what_the_minimality_rule_decides() {
    for entry in ALL {
        let assessment = minimality(entry.consumers);
        let is_published = matches!(entry.status, Status::Published(_));
        assert_eq!(assessment.publish, is_published, "{}: {:?}", entry.name, assessment.reasons);
        assert!(!assessment.reasons.is_empty(), "{}", entry.name);
    }
}

#[test]
fn a_consumer_that_a_synchronous_api_would_not_serve_changes_the_decision() {
    let rejected = minimality(SNAPSHOT_CREATED.consumers);
    assert!(!rejected.publish);
    assert_eq!(rejected.reasons.len(), 3);

    let decide_with = |need| {
        let mut consumers = SNAPSHOT_CREATED.consumers.to_vec();
        consumers.push(Consumer { context: "dev-stats", need });
        minimality(&consumers)
    };
    assert!(!decide_with(Need::SynchronousApi(&["can ask"])).publish);
    assert!(!decide_with(Need::Nothing("is only planned")).publish);
    let published = decide_with(Need::Event { because: "counts publications", dedupe_keys: &["MessageId"] });
    assert!(published.publish);
    assert_eq!(published.reasons, ["dev-stats counts publications."]);
}

#[test]
fn an_event_that_nobody_reads_is_rejected() {
    let assessment = minimality(&[]);
    assert!(!assessment.publish);
    assert_eq!(assessment.reasons, ["Nobody would read it."]);
}

#[test]
fn each_operation_names_a_route_of_the_api() {
    let document = include_str!("../../../../openapi/openapi.json");
    let operations = Vec::<Operation>::from_iter(ALL.iter().flat_map(|entry| entry.operations).copied());
    for operation in operations {
        let (method, path) = operation.route().split_once(' ').unwrap();
        let (_, after_path) = document.split_once(&format!("\"{path}\": {{")).expect(path);
        let methods = after_path.split("\"/api/").next().unwrap();
        assert!(methods.contains(&format!("\"{}\": {{", method.to_lowercase())), "{method} {path}");
    }
}
