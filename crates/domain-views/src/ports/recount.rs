use async_trait::async_trait;
use kernel::Fault;

use crate::{
    AdjustmentDraft, AdjustmentRequest, AuditStore, Correction, RecountError, RowStream, Selected, View,
};

/// The counters and their ledger.
///
/// Only one repair, rebuild or adjustment runs at a time, and a second one is [`RecountError::Busy`]. Each begins by
/// writing the corrections that an earlier one has left pending.
#[async_trait]
pub trait RecountStore: AuditStore {
    async fn begin_recount(&self, kind: RecountKind) -> Result<Box<dyn RecountRun>, RecountError>;

    async fn begin_adjustment(
        &self,
        request: AdjustmentRequest<'_>,
    ) -> Result<(Selected, Box<dyn AdjustmentDraft>), RecountError>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecountKind {
    /// Compares the counters with the ledger, in one transaction. It can neither lock nor write.
    Audit,
    /// The same comparison, whose corrections can be written.
    Repair,
    /// Also compares the ledger with the staged views.
    Rebuild,
}

/// Where a staged view came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ViewSource {
    Topic,
    /// An event on the topic that names the user or the session of a void.
    Viewer,
    File,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StagedView {
    pub view: View,
    pub source: ViewSource,
    /// Of two events of one view, the one with the lower number was sent first. If the numbers are equal, it is
    /// the one that was staged first.
    pub sent_order: i64,
    /// Whether the consumer had yet to read its event.
    pub is_unread: bool,
}

/// How the staged views compare with the ledger.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LedgerChanges {
    pub added_from_topic: i64,
    pub added_from_file: i64,
    /// Ledger rows that match none of the topic's events for their view.
    pub corrected: i64,
    /// The same, where the event that has counted may be gone from the topic. They stay.
    pub conflicts_with_topic: i64,
    /// Ledger rows that neither source has. They stay.
    pub only_in_ledger: i64,
    /// Rows of the file that name another object than the ledger, or differ from it by a second or more.
    pub conflicts_with_file: i64,
}

impl LedgerChanges {
    pub fn rows_to_write(&self) -> i64 {
        self.added_from_topic + self.added_from_file + self.corrected
    }
}

/// How the live adjustments change the sum of all counters.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct AdjustmentEffect {
    pub voided_views: u64,
    pub amended_views: u64,
    pub opening_totals: u64,
    pub views_count_change: i64,
    pub duration_seconds_change: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Comparison {
    pub ledger: LedgerChanges,
    pub adjustments: AdjustmentEffect,
    /// How many adjustments that a restore had lost are settled by writing this comparison.
    pub restored_adjustments: i64,
}

/// One recount. Dropping it changes nothing.
#[async_trait]
pub trait RecountRun: Send {
    async fn stage(&mut self, views: &[StagedView]) -> Result<(), Fault>;

    /// Calculates the changes to the ledger in one snapshot, as [`ViewVersions`](crate::ViewVersions) chooses them. It
    /// also gives the counters that would differ from that ledger, ordered by object.
    async fn compare(
        &mut self,
        is_topic_whole: bool,
    ) -> Result<(Comparison, RowStream<'_, Correction>), RecountError>;

    /// Writes the comparison's changes to the ledger, and takes what they mend off the lost views. The corrections then
    /// include what live traffic has added since the snapshot.
    async fn write(self: Box<Self>) -> Result<Box<dyn UncommittedChange>, Fault>;
}

/// A recount or an adjustment that is written, and that nobody else sees yet. Dropping it changes nothing.
#[async_trait]
pub trait UncommittedChange: Send {
    /// They are ordered by object.
    fn corrections(&self) -> RowStream<'_, Correction>;

    /// Commits, and adds the corrections to the values that the counters have by now. A large number of them is written
    /// in several transactions. If that is interrupted, the store finishes it later.
    async fn commit(self: Box<Self>) -> Result<(), Fault>;
}
