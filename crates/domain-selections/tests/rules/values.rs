use domain_selections::{Details, Objects, SelectionRefusal};
use uuid::Uuid;

#[test]
fn lengths_count_characters_after_the_name_is_trimmed() {
    let details = Details::new(&format!(" {}\n", "🏠".repeat(200)), Some(&" я".repeat(1000))).unwrap();
    assert_eq!(details.name(), "🏠".repeat(200));
    assert_eq!(details.description().unwrap(), " я".repeat(1000));
    assert_eq!(
        Details::new(&"я".repeat(201), None),
        Err(SelectionRefusal::TooLong { field: "name", limit: 200 })
    );
    assert_eq!(
        Details::new("a", Some(&"я".repeat(2001))),
        Err(SelectionRefusal::TooLong { field: "description", limit: 2000 })
    );
}

#[test]
fn an_empty_name_and_nul_are_refused() {
    assert_eq!(Details::new(" \t\u{a0}", None), Err(SelectionRefusal::EmptyName));
    assert_eq!(Details::new("a\0", None), Err(SelectionRefusal::HoldsNul { field: "name" }));
    assert_eq!(Details::new("a", Some("\0")), Err(SelectionRefusal::HoldsNul { field: "description" }));
}

#[test]
fn the_limit_on_objects_counts_distinct_ones() {
    let objects = |last| (1..=last).map(|number| Uuid::from_u128(number).into());
    assert_eq!(Objects::new(objects(500).chain(objects(500))), Ok(Objects::new(objects(500)).unwrap()));
    assert_eq!(Objects::new(objects(501)), Err(SelectionRefusal::TooManyItems));
}
