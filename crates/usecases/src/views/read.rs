use std::collections::HashMap;

use domain_views::{Counter, ObjectId};

/// Returns one counter for each of `objects`, in their order. An object that was never viewed gets zeros.
pub fn in_requested_order(objects: &[ObjectId], found: Vec<Counter>) -> Vec<Counter> {
    let totals_by_object: HashMap<_, _> =
        found.into_iter().map(|counter| (counter.object, counter.totals)).collect();
    let counter_of = |&object| {
        let totals = totals_by_object.get(&object).copied().unwrap_or_default();
        Counter { object, totals }
    };
    objects.iter().map(counter_of).collect()
}
