use domain_views::{Correction, Totals};
use serde::Serialize;
use time::OffsetDateTime;

use super::Amendments;

#[derive(Debug, Serialize)]
pub struct Report {
    pub verdict: Verdict,
    pub counters: Differences,
    /// A rebuild's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sources: Option<Sources>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Verdict {
    /// There was nothing to change.
    Clean,
    /// There is, and it was only reported.
    Differs,
    /// Nothing was changed, or would be, because a counter would go down.
    Refused,
    Corrected,
}

#[derive(Debug, Default, Serialize)]
pub struct Differences {
    pub differing: u64,
    /// How many of those would go down.
    pub lowered: u64,
    /// The first few, and those that would go down before the others.
    pub listed: Vec<Difference>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Difference {
    pub property_object_id: String,
    pub lowers: bool,
    pub stored: Sum,
    pub recounted: Sum,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Sum {
    pub views_count: u64,
    pub total_duration_seconds: f64,
    #[serde(with = "time::serde::rfc3339::option")]
    pub last_viewed_at: Option<OffsetDateTime>,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Sources {
    pub topic_records: u64,
    /// Offsets at the topic's start that Kafka has deleted.
    pub deleted_from_topic: u64,
    pub poison: u64,
    /// Records whose dead letter is open or discarded.
    pub set_aside: u64,
    pub file_rows: u64,
    pub ledger: Amendments,
}

impl Differences {
    pub(super) fn note(&mut self, correction: &Correction, most: usize) {
        let Correction { object, stored, recounted } = *correction;
        let lowers = correction.lowers();
        let place = if lowers { self.lowered } else { self.differing } as usize;
        if place < most {
            let (stored, recounted) = (stored.into(), recounted.into());
            self.listed.insert(
                place,
                Difference { property_object_id: object.to_string(), lowers, stored, recounted },
            );
            self.listed.truncate(most);
        }
        self.differing += 1;
        self.lowered += u64::from(lowers);
    }
}

impl From<Totals> for Sum {
    fn from(totals: Totals) -> Self {
        let total_duration_seconds = totals.duration.whole_microseconds() as f64 / 1e6;
        Self { views_count: totals.views, total_duration_seconds, last_viewed_at: totals.last_viewed_at }
    }
}
