//! Applies openings, heartbeats and closings, many in one transaction.

use std::collections::{HashMap, HashSet};

use domain_views::{Fault, TrackedView, TrackingRefusal, Update, ViewId};
use telemetry::traces::TraceContext;
use usecases::tracking::ended_message;
use uuid::Uuid;

use super::row::{self, read_view, select_views};
use crate::Database;
use crate::connection::errors::is_lock_timeout;
use crate::connection::{Connection, USE_INDEXES, Workload};

/// Planning each statement again would cost more than running it.
const SETTINGS: &str = "SET LOCAL plan_cache_mode = force_generic_plan";
/// A locked view must not hold up the other calls of its group. It is skipped, and its caller tries again.
pub(super) const LOCK: &str = select_views!("open_views WHERE id = ANY($1) FOR UPDATE SKIP LOCKED");
pub(super) const FIND: &str = select_views!("property_object_views WHERE id = ANY($1)");

pub(super) enum Call {
    /// It is refused with [`TrackingRefusal::IdTaken`] unless the view is new.
    Open(TrackedView),
    Update(ViewId, Update, TraceContext),
}

/// It is `None` if another transaction has locked the view. Its caller then tries again.
pub(super) type Outcome = Option<Result<(), TrackingRefusal>>;

/// Returns the outcomes in the order of the calls. An opening waits for up to `lock_timeout` for another transaction
/// that has inserted the same id.
pub(super) async fn commit(
    database: &Database,
    calls: &[&Call],
    lock_timeout: &str,
) -> Result<Vec<Outcome>, Fault> {
    let mut openings = Vec::new();
    let mut ids = Vec::new();
    for call in calls {
        match call {
            Call::Open(view) => openings.push(view),
            Call::Update(id, ..) => ids.push(id.uuid()),
        }
    }
    let mut transaction = database.connection(Workload::WriteRequest).await?;
    let settings = format!("{USE_INDEXES} {SETTINGS}; SET LOCAL lock_timeout = '{lock_timeout}'");
    let rows = transaction.begin_with_query(&settings, LOCK, &[&ids]).await?;
    let mut views: HashMap<_, _> = rows.iter().map(read_view).map(|view| (view.id.uuid(), view)).collect();
    ids.retain(|id| !views.contains_key(id));
    let locked_ids = find_others(&transaction, &ids, &mut views).await?;

    let mut changed = HashMap::new();
    let mut events = Vec::new();
    let mut apply = |id: Uuid, update: &Update, trace: &TraceContext| {
        let view = views.get_mut(&id).ok_or(TrackingRefusal::NotFound)?;
        let updated = update(*view)?;
        if updated != *view {
            *view = updated;
            changed.insert(id, updated);
            events.extend(trace.enter(|| ended_message(database.prefix(), &updated)));
        }
        Ok(())
    };
    let mut outcomes = Vec::from_iter(calls.iter().map(|call| match call {
        Call::Update(id, update, trace) if !locked_ids.contains(&id.uuid()) => {
            Some(apply(id.uuid(), update, trace))
        }
        _ => None,
    }));

    let (closed, open): (Vec<_>, Vec<_>) = changed.values().partition(|view| view.closed_at.is_some());
    let (new_ids, updated, moved, appended) = tokio::join!(
        row::insert_new(&transaction, openings),
        row::update_open(&transaction, &open),
        row::close(&transaction, &closed),
        transaction.append(&events),
    );
    // The statements after a failed one fail too. Their errors must not hide a lock timeout, which is retried.
    let faults = [updated, moved, appended].into_iter().filter_map(Result::err);
    let mut new_ids = match (new_ids, faults.max_by_key(is_lock_timeout)) {
        (Err(fault), _) if is_lock_timeout(&fault) => Err(fault),
        (new_ids, fault) => fault.map_or(new_ids, Err),
    }?;
    transaction.commit().await?;
    for (call, outcome) in calls.iter().zip(&mut outcomes) {
        if let Call::Open(view) = call {
            *outcome = Some(new_ids.remove(&view.id.uuid()).then_some(()).ok_or(TrackingRefusal::IdTaken));
        }
    }
    Ok(outcomes)
}

/// Looks for the views that could not be locked. It adds the closed ones to `views`, because they never change, and
/// returns the ids of the open ones.
async fn find_others(
    transaction: &Connection,
    ids: &[Uuid],
    views: &mut HashMap<Uuid, TrackedView>,
) -> Result<HashSet<Uuid>, Fault> {
    let mut locked_ids = HashSet::new();
    if !ids.is_empty() {
        for view in transaction.query(FIND, &[&ids]).await?.iter().map(read_view) {
            match view.closed_at {
                Some(_) => _ = views.insert(view.id.uuid(), view),
                None => _ = locked_ids.insert(view.id.uuid()),
            }
        }
    }
    Ok(locked_ids)
}
