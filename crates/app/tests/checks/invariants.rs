//! A search for the id of an invariant must find its rule, the code that enforces it, and a test.

use domain_views::invariants::ALL;

use crate::{read, root};

/// The lines of a Rust or SQL file, without comments and indentation.
fn code_of(file: impl AsRef<std::path::Path>) -> String {
    let text = read(file);
    let lines = text.lines().map(|line| line.split("//").next().unwrap().split("-- ").next().unwrap().trim());
    Vec::from_iter(lines).join("\n")
}

fn files_under(folder: &str) -> Vec<std::path::PathBuf> {
    let paths = std::fs::read_dir(root().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| if path.is_dir() { files_under(path.to_str().unwrap()) } else { vec![path] })
        .collect()
}

#[test]
fn every_invariant_has_its_enforcing_code() {
    for invariant in ALL {
        assert!(!invariant.enforced_in.is_empty(), "{} is enforced nowhere", invariant.id);
        for (file, code) in invariant.enforced_in {
            assert!(
                code_of(file).contains(code),
                "{file} has lost `{code}`, which enforces {}",
                invariant.id
            );
            assert!(read(file).contains(invariant.id), "{file} does not name {}", invariant.id);
        }
    }
}

#[test]
fn every_invariant_has_a_test_that_is_named_after_it() {
    let folders = ["crates/testkit/tests/ports/suites", "crates/domain-views/tests/rules"];
    let tests = String::from_iter(folders.into_iter().flat_map(files_under).map(code_of));
    for invariant in ALL {
        let name = invariant.id.to_lowercase().replace('-', "_");
        let is_run = tests.contains(&format!("#[test]\nfn {name}_"));
        assert!(is_run, "there is no test `{name}_...` in {folders:?}");
    }
}

#[test]
fn inv_lvs_006_only_the_consumer_and_a_recount_write_counters() {
    let mut writers = Vec::new();
    for file in ["crates/adapter-postgres/src", "migrations"].into_iter().flat_map(files_under) {
        let code = code_of(&file).replace('\n', " ");
        assert!(!code.to_uppercase().contains("CREATE TRIGGER"), "{file:?} has a trigger");
        let writes = |verb| code.contains(&format!("{verb} user_activity.property_object_view_stats"));
        if ["INTO", "UPDATE", "DELETE FROM"].into_iter().any(writes) {
            writers.push(file.parent().unwrap().file_name().unwrap().to_str().unwrap().to_owned());
        }
    }
    writers.sort();
    writers.dedup();
    assert_eq!(writers, ["counters", "pending"]);
}

#[test]
fn every_invariant_is_in_the_list_and_in_the_manual() {
    let declared = read("crates/domain-views/src/invariants.rs").matches(": Invariant = ").count();
    assert_eq!(declared, ALL.len(), "an invariant is missing from ALL");
    for invariant in ALL {
        let manual = read("docs/views.md") + &read("docs/tracking.md");
        assert!(manual.contains(invariant.id), "the manual does not list {}", invariant.id);
    }
}
