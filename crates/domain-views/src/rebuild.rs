//! Which version of a view a rebuild takes, if the ledger, the topic and a file disagree about it.

use time::Duration;

use crate::ViewValues;

/// Exports often drop the fraction of a second.
const EXPORT_PRECISION: Duration = Duration::SECOND;

/// What the ledger holds for the view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LedgerVersion {
    /// The row.
    pub values: ViewValues,
    /// Whether it was written after the rebuild had begun. Its own event may then not have been read.
    pub is_recent: bool,
    /// Whether its object has a view in the ledger that neither the topic nor the file has.
    pub has_gap: bool,
}

/// Every version of one view.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ViewVersions {
    /// It is `None` if the ledger lacks the view.
    pub ledger: Option<LedgerVersion>,
    /// Its events on the topic, in the order in which they were sent.
    pub events: Vec<ViewValues>,
    /// Its rows in the file, in their order.
    pub file_rows: Vec<ViewValues>,
}

/// What a rebuild does to the ledger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RebuildChoice {
    /// The ledger's row stays.
    Keep,
    /// The row stays although no event equals it, because the event that has counted may be gone from the topic.
    KeepInDoubt,
    /// The ledger gets the values of this event.
    TakeEvent(ViewValues),
    /// The ledger gets the values of this row of the file.
    TakeFileRow(ViewValues),
}

impl RebuildChoice {
    /// The values to write, if there are any.
    pub fn taken(self) -> Option<ViewValues> {
        match self {
            Self::TakeEvent(values) | Self::TakeFileRow(values) => Some(values),
            Self::Keep | Self::KeepInDoubt => None,
        }
    }
}

impl ViewVersions {
    /// If the topic is not whole, the first event that is left may be a mere repeat.
    pub fn choose(&self, is_topic_whole: bool) -> RebuildChoice {
        match (self.ledger, self.events.first(), self.file_rows.first()) {
            (None, Some(&event), Some(&row)) if !is_topic_whole && differs_in_content(event, row) => {
                RebuildChoice::TakeFileRow(row)
            }
            (None, Some(&event), _) => RebuildChoice::TakeEvent(event),
            (None, None, Some(&row)) => RebuildChoice::TakeFileRow(row),
            (_, None, _) => RebuildChoice::Keep,
            // Kafka keeps no order between partitions, so any of the events may have been the first to arrive.
            (Some(ledger), ..) if ledger.is_recent || self.events.contains(&ledger.values) => {
                RebuildChoice::Keep
            }
            (Some(ledger), ..) if ledger.has_gap || !is_topic_whole => RebuildChoice::KeepInDoubt,
            (Some(_), Some(&event), _) => RebuildChoice::TakeEvent(event),
        }
    }

    /// How many rows of the file contradict what the ledger holds after this choice.
    pub fn count_file_conflicts(&self, choice: RebuildChoice) -> usize {
        let kept = choice.taken().or(self.ledger.map(|ledger| ledger.values));
        let contradicts = |kept: ViewValues, row: ViewValues| {
            differs_in_content(kept, row)
                || (kept.last_activity_at - row.last_activity_at).abs() >= EXPORT_PRECISION
        };
        self.file_rows.iter().filter(|&&row| kept.is_some_and(|kept| contradicts(kept, row))).count()
    }
}

/// Whether they differ in the object or the duration. A file's times may only be in the wrong zone.
fn differs_in_content(left: ViewValues, right: ViewValues) -> bool {
    left.object != right.object || (left.duration - right.duration).abs() >= EXPORT_PRECISION
}
