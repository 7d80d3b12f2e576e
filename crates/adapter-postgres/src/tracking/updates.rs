//! Applies heartbeats and closings, many in one transaction.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use domain_views::{Fault, TrackedView, TrackingError, TrackingRefusal, Update, ViewId};
use telemetry::traces::TraceContext;
use usecases::tracking::ended_message;
use uuid::Uuid;

use super::group_commit::GroupedCall;
use super::row::{read_view, select_views, write_views};
use crate::Database;
use crate::columns::column;
use crate::connection::{Connection, Workload};

/// A plan that was made while the table was small must not scan it once it has grown.
const SETTINGS: &str = "SET LOCAL plan_cache_mode = force_generic_plan; SET LOCAL enable_seqscan = off";
/// The group never waits for a locked view. That view's caller tries again in a later group.
const LOCK: &str = select_views!("id = ANY($1) FOR UPDATE SKIP LOCKED");
const FIND_EXISTING: &str = "SELECT id FROM user_activity.property_object_views WHERE id = ANY($1)";
const MIN_RETRY_DELAY: Duration = Duration::from_millis(1);
const MAX_RETRY_DELAY: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub(super) struct ViewUpdate(Arc<Call>);

struct Call {
    id: Uuid,
    update: Update,
    trace: TraceContext,
}

pub(super) enum Outcome {
    Done(Result<(), TrackingRefusal>),
    Locked,
}

/// It goes on for as long as another transaction has locked the view.
pub(super) async fn update(database: &Database, id: ViewId, update: Update) -> Result<(), TrackingError> {
    let call = ViewUpdate(Arc::new(Call { id: id.uuid(), update, trace: TraceContext::current() }));
    let mut delay = MIN_RETRY_DELAY;
    loop {
        match database.tracking_calls.updates.submit(database, call.clone()).await? {
            Outcome::Done(result) => return Ok(result?),
            Outcome::Locked => tokio::time::sleep(delay).await,
        }
        delay = MAX_RETRY_DELAY.min(delay * 2);
    }
}

impl GroupedCall for ViewUpdate {
    type Outcome = Outcome;

    async fn commit(database: &Database, calls: &[Self]) -> Result<Vec<Outcome>, Fault> {
        let mut transaction = database.connection(Workload::WriteRequest).await?;
        let ids = column(calls, |Self(call)| call.id);
        let rows = transaction.begin_with_query(SETTINGS, LOCK, &[&ids]).await?;
        let mut views: HashMap<Uuid, TrackedView> =
            rows.iter().map(read_view).map(|view| (view.id.uuid(), view)).collect();
        let locked_ids =
            find_existing(&transaction, ids.into_iter().filter(|id| !views.contains_key(id))).await?;

        let mut changed = HashMap::new();
        let mut events = Vec::new();
        let mut outcomes = Vec::with_capacity(calls.len());
        for Self(call) in calls {
            let Some(view) = views.get_mut(&call.id) else {
                let is_locked = locked_ids.contains(&call.id);
                outcomes.push(if is_locked {
                    Outcome::Locked
                } else {
                    Outcome::Done(Err(TrackingRefusal::NotFound))
                });
                continue;
            };
            let result = (call.update)(*view);
            if let Ok(updated) = result
                && updated != *view
            {
                *view = updated;
                changed.insert(call.id, updated);
                if updated.closed_at.is_some() {
                    events.extend(call.trace.enter(|| ended_message(database.prefix(), &updated)));
                }
            }
            outcomes.push(Outcome::Done(result.map(drop)));
        }

        if !changed.is_empty() {
            let changed = Vec::from_iter(changed.into_values());
            tokio::try_join!(biased; write_views(&transaction, &changed), transaction.append(&events))?;
            transaction.commit().await?;
        }
        Ok(outcomes)
    }
}

async fn find_existing(
    transaction: &Connection,
    ids: impl Iterator<Item = Uuid>,
) -> Result<HashSet<Uuid>, Fault> {
    let ids = Vec::from_iter(ids);
    if ids.is_empty() {
        return Ok(HashSet::new());
    }
    Ok(transaction.query(FIND_EXISTING, &[&ids]).await?.iter().map(|row| row.get("id")).collect())
}
