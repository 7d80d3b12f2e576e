//! Counters with their values before and after a change, as text.

use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;
use usecases::recount::{CounterDifference, CounterValues};

/// `total` includes the counters that are not listed. `labels` name the two values of each counter.
pub(super) fn counter_lines(listed: &[CounterDifference], total: u64, labels: [&str; 2]) -> Vec<String> {
    let [old_label, new_label] = labels;
    let mut lines = Vec::new();
    for CounterDifference { property_object_id, lowers, stored, recounted } in listed {
        lines.push(format!("{property_object_id}  {}", if *lowers { "DOWN" } else { "up" }));
        lines.push(format!("    {old_label:11}{}", values_to_text(stored)));
        lines.push(format!("    {new_label:11}{}", values_to_text(recounted)));
    }
    let unlisted = total - listed.len() as u64;
    if unlisted > 0 {
        lines.push(format!("...and {unlisted} more. Raise --show to list them."));
    }
    lines
}

fn values_to_text(
    CounterValues { views_count, total_duration_seconds, last_viewed_at }: &CounterValues,
) -> String {
    match last_viewed_at {
        Some(time) => {
            format!("{views_count} views, {total_duration_seconds} s, last {}", time_to_text(*time))
        }
        None => "nothing".into(),
    }
}

pub(super) fn time_to_text(time: OffsetDateTime) -> String {
    time.format(&Rfc3339).unwrap_or_else(|_| time.to_string())
}
