//! Compares what is stored with the adjusted ledger and the hierarchy.

use kernel::{AdjustedView, ViewValues};
use time::{Duration, OffsetDateTime};
use uuid::Uuid;

use crate::{FactStatus, ImportedPlacement, ViewStatus, is_expired};

const AUDIT_INTERVAL: Duration = Duration::DAY;
/// While there is a difference, the audits take this share of the time.
const TIME_PER_AUDIT_TIME: u32 = 50;
const MIN_AUDIT_INTERVAL: Duration = Duration::seconds(20);

/// What is stored about one row of the ledger, past or present.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StoredView {
    pub counted: ViewValues,
    /// It is `false` if only a status is stored.
    pub has_fact: bool,
    pub status: ViewStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FactDifference {
    MissingFact(ViewValues),
    /// It holds the status that should be stored.
    WrongStatus(FactStatus),
    /// It holds the later of the object's two placements.
    WrongPlacement(ImportedPlacement),
}

impl FactDifference {
    /// The id of the view or the object.
    pub fn id(&self) -> Uuid {
        match self {
            Self::MissingFact(counted) | Self::WrongStatus(FactStatus { counted, .. }) => counted.id.uuid(),
            Self::WrongPlacement(imported) => imported.placement.object,
        }
    }

    /// Whether it is the ledger that lacks a view. Only an operator can say which side is right then.
    pub fn is_lost_view(&self) -> bool {
        matches!(self, Self::WrongStatus(FactStatus { status: ViewStatus::Lost, .. }))
    }
}

/// Both lists must cover the same range of ids, in the order in which the ports give them. What has expired makes no
/// difference.
pub fn compare_views(
    ledger: &[AdjustedView],
    stored: &[StoredView],
    now: OffsetDateTime,
) -> Vec<FactDifference> {
    let merge = |copies: &[StoredView]| StoredView {
        has_fact: copies.iter().any(|copy| copy.has_fact),
        ..copies[copies.len() - 1]
    };
    let stored = Vec::from_iter(stored.chunk_by(|left, right| left.counted == right.counted).map(merge));
    let mut differences = Vec::new();
    for &view in ledger {
        let first = stored.partition_point(|stored| stored.counted.id < view.counted.id);
        let mut with_id = stored[first..].iter().take_while(|stored| stored.counted.id == view.counted.id);
        let found = with_id.find(|stored| stored.counted == view.counted);
        let has_fact = found.is_some_and(|found| found.has_fact);
        if !has_fact && !is_expired(view.counted.last_activity_at, now) {
            differences.push(FactDifference::MissingFact(view.counted));
        }
        differences.extend(wrong_status(
            view.into(),
            found.map_or(ViewStatus::Counted, |found| found.status),
            now,
        ));
    }
    // A fact that was replaced must not compete with its replacement in a rebuild, so it never becomes a lost one.
    for view in stored.iter().filter(|view| view.status != ViewStatus::Replaced) {
        let former = former_row(ledger, view.counted);
        differences.extend(former.and_then(|former| wrong_status(former, view.status, now)));
    }
    differences
}

/// The views that are rightly hidden as lost. Each needs its queued fact, which a restore may have lost too.
pub fn lost_views(
    ledger: &[AdjustedView],
    stored: &[StoredView],
    now: OffsetDateTime,
) -> Vec<FactDifference> {
    let hidden = stored.iter().filter(|view| view.status == ViewStatus::Lost);
    let current = hidden.filter(|view| !is_expired(view.counted.last_activity_at, now));
    let former = current.filter_map(|view| former_row(ledger, view.counted));
    former.map(FactDifference::WrongStatus).filter(FactDifference::is_lost_view).collect()
}

/// The status of a fact that is no row of the ledger. It is `None` for one that is.
pub(crate) fn former_row(ledger: &[AdjustedView], counted: ViewValues) -> Option<FactStatus> {
    match ledger.binary_search_by_key(&counted.id, |view| view.counted.id) {
        Ok(index) if ledger[index].counted == counted => None,
        Ok(_) => Some(FactStatus { counted, status: ViewStatus::Replaced }),
        Err(_) => Some(FactStatus { counted, status: ViewStatus::Lost }),
    }
}

fn wrong_status(view: FactStatus, stored: ViewStatus, now: OffsetDateTime) -> Option<FactDifference> {
    let is_current = |status| {
        let values = if let ViewStatus::Amended(values) = status { values } else { view.counted };
        !is_expired(values.last_activity_at, now)
    };
    let matters = [ViewStatus::Counted, view.status, stored].into_iter().any(is_current);
    (view.status != stored && matters).then_some(FactDifference::WrongStatus(view))
}

/// Both lists must cover the same range of objects. The stored placement is the later one if a restore of the database
/// has lost an import.
pub fn compare_placements(
    imported: &[ImportedPlacement],
    stored: &[ImportedPlacement],
) -> Vec<FactDifference> {
    let mut all = [stored, imported].concat();
    all.sort_by_key(|row| (row.placement.object, row.imported_at));
    let by_object = all.chunk_by(|left, right| left.placement.object == right.placement.object);
    let differing = by_object.filter(|rows| rows.len() == 1 || rows[0].placement != rows[1].placement);
    differing.filter_map(<[_]>::last).copied().map(FactDifference::WrongPlacement).collect()
}

/// A difference is looked for again soon, so that it stops being a problem once its cause is gone.
pub fn time_until_next_audit(differences: usize, audit_time: Duration) -> Duration {
    match differences {
        0 => AUDIT_INTERVAL,
        _ => (audit_time * TIME_PER_AUDIT_TIME).clamp(MIN_AUDIT_INTERVAL, AUDIT_INTERVAL),
    }
}

pub fn is_audit_overdue(due_at: OffsetDateTime, now: OffsetDateTime) -> bool {
    now - due_at > AUDIT_INTERVAL
}
