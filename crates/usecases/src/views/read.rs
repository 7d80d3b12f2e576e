use std::collections::HashMap;

use domain_views::{Counter, ObjectId};

/// One counter for each object asked about, in that order. An object never viewed has zeros.
pub fn in_asked_order(objects: &[ObjectId], found: Vec<Counter>) -> Vec<Counter> {
    let found: HashMap<_, _> = found.into_iter().map(|counter| (counter.object, counter.totals)).collect();
    objects
        .iter()
        .map(|&object| Counter { object, totals: found.get(&object).copied().unwrap_or_default() })
        .collect()
}
