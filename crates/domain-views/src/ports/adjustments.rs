use async_trait::async_trait;
use kernel::Fault;
use time::OffsetDateTime;

use crate::{
    AdjustmentId, BadFile, Correction, InputFile, ObjectId, OpeningTotal, OverlapChoice, RowStream,
    SessionId, StagedView, UncommittedChange, UserId, View, ViewId,
};

pub enum AdjustmentRequest<'a> {
    Void(ViewFilter<'a>),
    /// The file may hold a view twice only with equal values.
    Amend(InputFile<'a, View>),
    /// The file may hold an object only once. [`OverlapCheck`](crate::OverlapCheck) decides about its overlaps.
    ImportTotals(InputFile<'a, OpeningTotal>, Option<OverlapChoice>),
    /// If that adjustment is not live, nothing is selected.
    Undo(AdjustmentId),
}

/// Selects views of the ledger. A view must meet every condition that is set. The object and the time of an
/// amended view are those of its amendment.
#[derive(Default)]
pub struct ViewFilter<'a> {
    /// A view must be in each of these.
    pub id_lists: Vec<RowStream<'a, ViewId, BadFile>>,
    /// It selects the raw views of these viewers. Of the topic's views, it selects those whose first event that equals
    /// the ledger's row has [`ViewSource::Viewer`](crate::ViewSource::Viewer).
    pub viewers: Option<(Viewers, RowStream<'a, StagedView>)>,
    pub objects: Vec<ObjectId>,
    pub from: Option<OffsetDateTime>,
    /// A view at exactly this time is not selected.
    pub until: Option<OffsetDateTime>,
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

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selected {
    /// The number of views or opening totals that the decision is about.
    pub count: u64,
    /// The number of staged views that the ledger does not hold.
    pub never_counted: u64,
    /// The first 100,000 of them.
    pub never_counted_ids: Vec<ViewId>,
}

/// An adjustment or an undoing whose views and objects are selected. Dropping it changes nothing.
#[async_trait]
pub trait AdjustmentDraft: Send {
    /// The counters of the selected objects that differ from the ledger already, ordered by object.
    async fn find_drift(&mut self) -> Result<RowStream<'_, Correction>, Fault>;

    /// Stores it, and recounts the selected objects in one snapshot. The id is that of the adjustment that it makes or
    /// undoes.
    async fn record(
        self: Box<Self>,
        note: &Note,
    ) -> Result<(AdjustmentId, Box<dyn UncommittedChange>), Fault>;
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
