//! The report of an adjustment, as text.

use usecases::recount::adjustments::AdjustmentReport;
use usecases::recount::{CounterDifferences, Verdict};

use super::counters_text::counter_lines;

pub(super) fn to_text(report: &AdjustmentReport, selected_label: &str) -> String {
    let AdjustmentReport { selected, never_counted, .. } = report;
    let CounterDifferences { differing, lowered, listed } = &report.counters;
    let mut lines = counter_lines(listed, *differing, ["before", "after"]);
    if let Some(search) = report.viewer_search.as_ref().filter(|search| search.deleted_from_topic > 0) {
        lines.push(format!(
            "The topic's start is gone, so older views that other producers sent could not be found. \
             Records that Kafka has deleted: {}.",
            search.deleted_from_topic
        ));
    }
    if *never_counted > 0 {
        lines
            .push(format!("Views that were never counted, and are skipped: {never_counted}. The first are:"));
        lines.extend(report.never_counted_ids.iter().map(|id| format!("    {id}")));
    }
    let counts =
        format!("{selected_label}: {selected}. Counters changed: {differing}, of which {lowered} down.");
    lines.push(match (report.verdict, report.id) {
        (_, Some(id)) => format!("{counts}\nDone. `views adjustments {id}` shows adjustment {id}."),
        (Verdict::Clean, _) => "Nothing matches, so nothing was changed.".into(),
        (Verdict::Refused, _) => {
            format!("Refused, and nothing was changed. Counters that would go down: {lowered}. Add --allow-decrease.")
        }
        _ => format!("{counts}\nThis was a dry run. Nothing was changed."),
    });
    lines.join("\n")
}
