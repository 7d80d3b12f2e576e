use async_trait::async_trait;
use kernel::Fault;

use crate::{AdjustmentRun, AuditStore, Correction, ObjectId, View};

/// The counters and their ledger.
#[async_trait]
pub trait RecountStore: AuditStore {
    async fn begin_recount(&self, kind: RecountKind) -> Result<Box<dyn RecountRun>, Fault>;

    async fn begin_adjustment(&self) -> Result<Box<dyn AdjustmentRun>, Fault>;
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
    /// A view from a file is only added, and only if neither the topic nor the ledger has it.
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
    /// If an earlier change has yet to reach all its counters, nothing is compared.
    pub has_pending_corrections: bool,
}

/// What a recount and an adjustment share: both compare counters with the adjusted ledger.
#[async_trait]
pub trait CounterComparison: Send {
    /// Takes the lock that repairs, rebuilds and adjustments share. Returns `false` if another run holds it.
    /// Otherwise it also writes the corrections that an earlier run has left pending.
    async fn try_lock(&mut self) -> Result<bool, Fault>;

    async fn stage(&mut self, views: &[StagedView]) -> Result<(), Fault>;

    /// One page of the counters that differed in the last comparison, ordered by object. It is empty after
    /// the last one.
    async fn corrections(&mut self, after: Option<ObjectId>) -> Result<Vec<Correction>, Fault>;
}

/// One recount. Others see nothing of it until it commits, and dropping it changes nothing.
/// Call the methods in the order in which they are listed.
#[async_trait]
pub trait RecountRun: CounterComparison {
    /// Calculates the changes to the ledger and the corrections to the counters, in one snapshot.
    ///
    /// If the ledger lacks a view, the first of its staged events is added. A ledger row that equals none of its
    /// events is replaced only if its own event cannot be missing: the topic is whole, has every other view of
    /// that object, and was read after the row was written.
    async fn compare(&mut self, is_topic_whole: bool) -> Result<Comparison, Fault>;

    /// Changes the ledger, and updates the corrections with what live traffic has added since the snapshot.
    async fn begin_write(&mut self) -> Result<(), Fault>;

    /// Takes what it has mended off the lost views, commits, and adds the corrections to the values that the
    /// counters have by now. A large number of them is written in several transactions. If that is interrupted, the
    /// store finishes it later.
    async fn commit(self: Box<Self>) -> Result<(), Fault>;
}
