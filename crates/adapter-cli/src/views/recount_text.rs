//! The text report of an audit or a rebuild. Its last line tells the operator what to do next.

use domain_views::AdjustmentEffect;
use usecases::recount::{Completeness, CounterDifferences, Report, Sources, Verdict};
use usecases::status::{LOST_ADJUSTMENTS_ADVICE, LOST_VIEWS_ADVICE};

use super::counters_text::counter_lines;

const DRIFT_ADVICE: &str = "Drift found, and nothing was changed. If the ledger is complete, run \
    `views audit --repair`. If it may have lost rows, run `views rebuild`.";

const REFUSAL_ADVICE: &str = "Refused, and nothing was changed. A counter may include views that are no \
    longer stored anywhere else. Supply them with `views rebuild --facts FILE` or `views import-totals --take-over`, \
    or accept the lower figures with --allow-decrease.";

pub(super) fn to_text(report: &Report) -> String {
    let CounterDifferences { differing, listed, .. } = &report.counters;
    let mut lines = counter_lines(listed, *differing, ["stored", "recounted"]);
    lines.extend(adjustments_line(&report.adjustments));
    lines.extend(report.completeness.iter().flat_map(completeness_lines));
    if let Some(sources) = &report.sources {
        lines.extend(source_lines(sources));
    }
    lines.push(conclusion(report));
    if report.lost_views > 0 {
        lines.push(format!(
            "Views that the counters lack: at least {}. {LOST_VIEWS_ADVICE}",
            report.lost_views
        ));
    }
    if let Some(error) =
        report.completeness.as_ref().and_then(|completeness| completeness.decisions_error.as_ref())
    {
        lines.push(format!("Could not tell whether a restore has lost adjustments: {error}"));
    }
    lines.join("\n")
}

fn conclusion(report: &Report) -> String {
    let CounterDifferences { differing, lowered, .. } = &report.counters;
    let counts = format!("Counters that differ: {differing}, of which {lowered} would go down.");
    let is_rebuild = report.sources.is_some();
    let lost = report.lost_adjustments;
    if lost > 0 && report.verdict != Verdict::Refused {
        return format!(
            "{counts}\nAdjustments that a restore has taken out of the counters: {lost}. {LOST_ADJUSTMENTS_ADVICE}"
        );
    }
    match report.verdict {
        Verdict::Clean if report.lost_views > 0 => {
            "Every counter equals its ledger. Nothing was changed.".into()
        }
        Verdict::Clean => "Every counter is right. Nothing was changed.".into(),
        Verdict::Corrected => format!("Done. Counters corrected: {differing}, of which {lowered} went down."),
        Verdict::Differs if is_rebuild => format!("{counts}\nThis was a dry run. Nothing was changed."),
        Verdict::Differs => format!("{counts}\n{DRIFT_ADVICE}"),
        Verdict::Refused => format!("{counts}\n{REFUSAL_ADVICE}"),
    }
}

fn adjustments_line(effect: &AdjustmentEffect) -> Option<String> {
    let AdjustmentEffect { voided_views, amended_views, opening_totals, .. } = effect;
    (*effect != AdjustmentEffect::default()).then(|| {
        format!(
            "Adjustments change the counters by {:+} views and {:+} s. Void views: {voided_views}. \
             Amended views: {amended_views}. Opening totals: {opening_totals}.",
            effect.views_count_change, effect.duration_seconds_change
        )
    })
}

fn completeness_lines(completeness: &Completeness) -> [String; 2] {
    let lag = match completeness.lag {
        Some(0) => "The consumer has read every record on Kafka.".into(),
        Some(lag) => format!("The consumer is behind. Records that are not counted yet: {lag}."),
        None => {
            let reason = completeness.lag_error.as_deref().unwrap_or_default();
            format!("Could not tell whether the consumer is behind: {reason}")
        }
    };
    let letters = match completeness.open_dead_letters {
        Some(0) => "No dead letter is open.".into(),
        Some(open) => format!("Open dead letters, which are not counted: {open}. `dlq list` shows them."),
        None => "Could not tell whether dead letters are open.".into(),
    };
    [lag, letters]
}

fn source_lines(sources: &Sources) -> Vec<String> {
    let ledger = sources.ledger;
    let optional_counts = [
        (sources.deleted_from_topic, "The topic's start is gone. Records that Kafka has deleted"),
        (sources.poison, "Records skipped as poison"),
        (sources.set_aside, "Records skipped because their dead letter is open or discarded"),
        (sources.file_rows, "Facts read from the file or ClickHouse"),
        (ledger.added_from_topic.unsigned_abs(), "Views that the topic adds to the ledger"),
        (ledger.added_from_file.unsigned_abs(), "Views that those facts add to the ledger"),
        (ledger.corrected.unsigned_abs(), "Ledger rows that the topic corrects"),
        (
            ledger.conflicts_with_topic.unsigned_abs(),
            "Ledger rows that differ from the topic, and are kept because their own event may be gone",
        ),
        (ledger.only_in_ledger.unsigned_abs(), "Ledger rows that no source has, and that are kept"),
        (
            ledger.conflicts_with_file.unsigned_abs(),
            "Facts that disagree with our data and are ignored (for a file, check --time-zone)",
        ),
    ];
    let mut lines = vec![format!("Records read from the topic: {}.", sources.topic_records)];
    for (count, label) in optional_counts {
        if count > 0 {
            lines.push(format!("{label}: {count}."));
        }
    }
    lines
}
