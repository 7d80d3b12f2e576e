use domain_views::{AdjustmentEffect, Correction, LedgerChanges, Totals};
use serde::{Serialize, Serializer};
use serde_json::json;
use time::OffsetDateTime;

use super::Completeness;

#[derive(Debug, Serialize)]
pub struct Report {
    pub verdict: Verdict,
    pub counters: CounterDifferences,
    #[serde(serialize_with = "effect_to_json")]
    pub adjustments: AdjustmentEffect,
    /// The adjustments that a restore has taken out of the counters. Only an audit looks for them.
    #[serde(rename = "lostAdjustments")]
    pub lost_adjustments: i64,
    /// The views that were deleted from the counters, or that expired on Kafka unread, and are still missing.
    #[serde(rename = "lostViews")]
    pub lost_views: i64,
    /// Only an audit has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub completeness: Option<Completeness>,
    /// Only a rebuild has sources.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sources: Option<Sources>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Verdict {
    /// There was nothing to change.
    Clean,
    /// Differences were found and reported, but not written.
    Differs,
    /// Nothing was changed, because a counter would go down and that was not allowed.
    Refused,
    /// The differences were written.
    Corrected,
}

#[derive(Debug, Default, Serialize)]
pub struct CounterDifferences {
    /// The number of counters that differ from their recount.
    pub differing: u64,
    /// How many of those would go down.
    pub lowered: u64,
    /// The first few. Counters that would go down come before the others.
    pub listed: Vec<CounterDifference>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CounterDifference {
    pub property_object_id: String,
    pub lowers: bool,
    pub stored: CounterValues,
    pub recounted: CounterValues,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CounterValues {
    pub views_count: u64,
    pub total_duration_seconds: f64,
    #[serde(with = "time::serde::rfc3339::option")]
    pub last_viewed_at: Option<OffsetDateTime>,
}

/// What a rebuild has read.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Sources {
    pub topic_records: u64,
    /// Offsets that Kafka has deleted from the start of the topic.
    pub deleted_from_topic: u64,
    /// Whether the topic still has every record that the consumer has applied.
    #[serde(skip)]
    pub is_topic_whole: bool,
    /// Records that were skipped because they are not valid views.
    pub poison: u64,
    /// Records that were skipped because their dead letter is open or discarded.
    pub set_aside: u64,
    pub file_rows: u64,
    #[serde(serialize_with = "changes_to_json")]
    pub ledger: LedgerChanges,
}

fn effect_to_json<S: Serializer>(effect: &AdjustmentEffect, serializer: S) -> Result<S::Ok, S::Error> {
    let fields = json!({
        "voidedViews": effect.voided_views, "amendedViews": effect.amended_views, "openingTotals": effect.opening_totals,
        "viewsCountChange": effect.views_count_change, "durationSecondsChange": effect.duration_seconds_change,
    });
    fields.serialize(serializer)
}

fn changes_to_json<S: Serializer>(changes: &LedgerChanges, serializer: S) -> Result<S::Ok, S::Error> {
    let fields = json!({
        "addedFromTopic": changes.added_from_topic, "addedFromFile": changes.added_from_file,
        "corrected": changes.corrected, "topicDisagrees": changes.conflicts_with_topic,
        "kept": changes.only_in_ledger, "fileDisagrees": changes.conflicts_with_file,
    });
    fields.serialize(serializer)
}

impl CounterDifferences {
    pub(super) fn add(&mut self, correction: &Correction, max_listed: usize) {
        let lowers = correction.lowers();
        // A counter that would go down is listed after the others of its kind, and before all the rest.
        let position = if lowers { self.lowered } else { self.differing } as usize;
        if position < max_listed {
            self.listed.insert(position, correction.into());
            self.listed.truncate(max_listed);
        }
        self.differing += 1;
        self.lowered += u64::from(lowers);
    }
}

impl From<&Correction> for CounterDifference {
    fn from(correction: &Correction) -> Self {
        Self {
            property_object_id: correction.object.to_string(),
            lowers: correction.lowers(),
            stored: correction.stored.into(),
            recounted: correction.recounted.into(),
        }
    }
}

impl From<Totals> for CounterValues {
    fn from(totals: Totals) -> Self {
        Self {
            views_count: totals.views,
            total_duration_seconds: kernel::exact_seconds(totals.duration),
            last_viewed_at: totals.last_viewed_at,
        }
    }
}
