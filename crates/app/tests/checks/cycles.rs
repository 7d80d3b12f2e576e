//! The top-level modules of a crate must not import each other in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::{read, root};

fn entries(folder: &Path) -> Vec<PathBuf> {
    std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// The text of a file, or of all the files in a folder.
fn text_of(path: &Path) -> String {
    if path.is_dir() { entries(path).iter().map(|entry| text_of(entry)).collect() } else { read(path) }
}

/// The first name of each path that follows `use crate::`.
fn imports(code: &str) -> BTreeSet<String> {
    let trees = code.split("use crate::").skip(1).map(|rest| rest.split(';').next().unwrap());
    let paths = trees.flat_map(|tree| match tree.strip_prefix('{') {
        Some(list) => list.trim_end_matches('}').split(',').collect(),
        None => vec![tree],
    });
    paths.map(|path| path.trim().split("::").next().unwrap().to_owned()).collect()
}

#[test]
fn no_modules_import_each_other() {
    for package in entries(&root().join("crates")) {
        let mut modules = BTreeMap::<String, BTreeSet<String>>::new();
        for path in entries(&package.join("src")) {
            let name = path.file_stem().unwrap().to_str().unwrap();
            let others = imports(&text_of(&path)).into_iter().filter(|other| other != name);
            modules.entry(name.into()).or_default().extend(others);
        }
        // Each round removes the modules that import none of those that are left.
        for _ in 0..modules.len() {
            let left = BTreeSet::from_iter(modules.keys().cloned());
            modules.retain(|_, imported| !imported.is_disjoint(&left));
        }
        assert!(modules.is_empty(), "there is a cycle among {:?} in {package:?}", modules.keys());
    }
}
