use async_trait::async_trait;
use domain_views::{AdjustmentId, Counter, ObjectId, OpeningTotal, Overlap, SessionId, UserId, View, ViewId};
use kernel::Fault;
use time::OffsetDateTime;

use crate::files::FileRow;
use crate::recount::CounterComparison;

#[async_trait]
pub trait AdjustmentStore: Send + Sync {
    async fn begin_adjustment(&self) -> Result<Box<dyn AdjustmentSession>, Fault>;
}

#[derive(Clone, Debug)]
pub enum Decision {
    Void(ViewFilter),
    /// Amends the staged views.
    Amend,
    /// Imports the staged totals.
    ImportTotals {
        takes_over_drift: bool,
    },
    Undo(AdjustmentId),
}

/// Selects views of the ledger. A view must meet every condition that is set. The object and the time of an
/// amended view are those of its amendment.
#[derive(Clone, Debug, Default)]
pub struct ViewFilter {
    /// How many lists of ids were staged. They have the numbers from 0. A view must be in each of them.
    pub id_list_count: u8,
    pub objects: Vec<ObjectId>,
    pub from: Option<OffsetDateTime>,
    /// A view at exactly this time is not selected.
    pub until: Option<OffsetDateTime>,
}

impl ViewFilter {
    /// Returns the number of a new list of ids.
    pub(super) fn add_id_list(&mut self) -> u8 {
        self.id_list_count += 1;
        self.id_list_count - 1
    }
}

/// Selects the views of any of these users, in any of these sessions. An empty list sets no condition.
#[derive(Clone, Debug, Default)]
pub struct Viewers {
    pub users: Vec<UserId>,
    pub sessions: Vec<SessionId>,
}

/// Who has made a decision, and why.
#[derive(Clone, Debug, Default)]
pub struct Note {
    /// Only an undoing may have none.
    pub reason: Option<String>,
    /// If it is `None`, the store takes the name of the database user.
    pub author: Option<String>,
}

/// Two rows of a file that contradict each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Conflict {
    pub first_line: u64,
    pub line: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selected {
    /// The number of views or opening totals that the decision is about.
    pub count: u64,
    /// The number of staged views that the ledger does not hold.
    pub never_counted: u64,
    /// The first 100,000 of them.
    pub never_counted_ids: Vec<ViewId>,
}

/// One adjustment or undoing. Others see nothing of it until it commits, and dropping it changes nothing.
/// Take the lock first, and then call the methods in the order in which they are listed.
#[async_trait]
pub trait AdjustmentSession: CounterComparison {
    /// Adds ids to the list with this number.
    async fn stage_ids(&mut self, list: u8, ids: &[ViewId]) -> Result<(), Fault>;

    /// Adds these viewers' views to the list with this number: their raw views, and the staged views whose first
    /// event that equals the ledger's row has [`Source::Viewer`](crate::recount::Source::Viewer).
    async fn stage_views_of(&mut self, list: u8, viewers: &Viewers) -> Result<(), Fault>;

    async fn stage_amendments(&mut self, rows: &[FileRow<View>]) -> Result<(), Fault>;

    async fn stage_totals(&mut self, rows: &[FileRow<OpeningTotal>]) -> Result<(), Fault>;

    /// One page of the staged totals that overlap with the ledger, ordered by object. It is empty after the last one.
    async fn overlaps(&mut self, after: Option<ObjectId>) -> Result<Vec<Overlap>, Fault>;

    async fn replace_totals(&mut self, totals: &[Counter]) -> Result<(), Fault>;

    /// Finds an object that was staged twice, or a view that was staged with different values.
    async fn find_conflict(&mut self) -> Result<Option<Conflict>, Fault>;

    /// Finds the views and the objects that the decision is about. For the undoing of an adjustment that is not
    /// live, there are none.
    async fn select(&mut self, decision: &Decision) -> Result<Selected, Fault>;

    /// Compares the counters of the selected objects with the adjusted ledger, in one snapshot. Call it before
    /// or after [`record`](Self::record), or both.
    async fn compare(&mut self) -> Result<(), Fault>;

    /// Stores the decision. Returns the id of the adjustment that it makes or undoes.
    async fn record(&mut self, decision: &Decision, note: &Note) -> Result<AdjustmentId, Fault>;

    /// Adds the last comparison's corrections to the values that the counters have by now, and commits.
    async fn commit(self: Box<Self>) -> Result<(), Fault>;
}
