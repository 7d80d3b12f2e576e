use async_trait::async_trait;
use kernel::Fault;
use time::OffsetDateTime;

use crate::{
    AdjustmentId, Correction, Counter, CounterComparison, ObjectId, OpeningTotal, Overlap, SessionId, UserId,
    View, ViewId,
};

/// A row of a file that an operator gives to a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileRow<T> {
    /// The line on which the row begins.
    pub line: u64,
    pub value: T,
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
    pub fn add_id_list(&mut self) -> u8 {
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

impl Viewers {
    /// An adjustment is never erased, so its reason must not name the viewers whose views it voids.
    pub fn are_named_in(&self, reason: &str) -> bool {
        let reason = reason.to_lowercase().replace('-', "");
        let users = self.users.iter().map(|user| user.uuid());
        let mut ids = users.chain(self.sessions.iter().map(|session| session.uuid()));
        ids.any(|id| reason.contains(&id.simple().to_string()))
    }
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
pub trait AdjustmentRun: CounterComparison {
    /// Adds ids to the list with this number.
    async fn stage_ids(&mut self, list: u8, ids: &[ViewId]) -> Result<(), Fault>;

    /// Adds these viewers' views to the list with this number: their raw views, and the staged views whose first
    /// event that equals the ledger's row has [`ViewSource::Viewer`](crate::ViewSource::Viewer).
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

    /// Commits, and writes the last comparison's corrections as [`RecountRun::commit`](crate::RecountRun::commit) does.
    async fn commit(self: Box<Self>) -> Result<(), Fault>;
}

#[derive(Debug)]
pub struct Adjustment {
    pub id: AdjustmentId,
    /// The command that made it: `void`, `amend` or `import-totals`.
    pub kind: String,
    pub reason: String,
    pub made_by: String,
    pub made_at: OffsetDateTime,
    pub undo_reason: Option<String>,
    pub undone_by: Option<String>,
    pub undone_at: Option<OffsetDateTime>,
    /// A restore had lost it or its undoing, and the counters do not show that yet.
    pub awaits_recount: bool,
    /// The number of its views or opening totals.
    pub selected: i64,
    /// This and the next two fields are its effect when it was made.
    pub counters_changed: i64,
    pub views_count_change: i64,
    pub duration_seconds_change: f64,
}

#[async_trait]
pub trait AdjustmentLog: Send + Sync {
    /// Every adjustment, ordered by id. The undone ones are included.
    async fn adjustments(&self) -> Result<Vec<Adjustment>, Fault>;

    /// Up to `limit` of the counters that an adjustment changed when it was made, ordered by object.
    async fn changed_counters(&self, id: AdjustmentId, limit: usize) -> Result<Vec<Correction>, Fault>;
}
