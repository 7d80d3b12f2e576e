//! Stores new views, many in one statement.

use std::collections::HashSet;

use domain_views::{Fault, SessionId, TrackedView, UserId};
use kernel::Saved;
use uuid::Uuid;

use super::group_commit::GroupedCall;
use super::row::{read_view, select_views};
use crate::Database;
use crate::columns::{column, sorted};
use crate::connection::errors::is_lock_timeout;
use crate::connection::{Durability, Parameters, Workload};

/// `ON CONFLICT` alone would wait for a transaction that is changing the existing view.
const INSERT: &str = "
    INSERT INTO user_activity.property_object_views
        (id, property_object_id, user_id, session_id, started_at, last_activity_at, engaged_microseconds)
    SELECT * FROM unnest($1::uuid[], $2::uuid[], $3::uuid[], $4::uuid[], $5::timestamptz[], $6::timestamptz[], $7::bigint[]) AS new (id)
    WHERE NOT EXISTS (SELECT FROM user_activity.property_object_views stored WHERE stored.id = new.id OFFSET 0)
    ON CONFLICT (id) DO NOTHING
    RETURNING id";
const FIND: &str = select_views!("id = $1");

/// An insert still waits for another transaction that has inserted the same id. A group gives up soon, and
/// its callers then go on alone.
const GROUP_SETTINGS: &str = "
    SET LOCAL plan_cache_mode = force_generic_plan; SET LOCAL enable_seqscan = off; SET LOCAL lock_timeout = '100ms'";
const ALONE_SETTINGS: &str = "SET LOCAL lock_timeout = '3s'";

pub(super) struct Opening(TrackedView);

impl GroupedCall for Opening {
    /// Whether the view is new.
    type Outcome = bool;

    async fn commit(database: &Database, openings: &[Self]) -> Result<Vec<bool>, Fault> {
        insert(database, GROUP_SETTINGS, openings).await
    }
}

pub(super) async fn open(database: &Database, view: TrackedView) -> Result<Saved<TrackedView>, Fault> {
    let is_new = match database.tracking_calls.openings.submit(database, Opening(view)).await {
        Err(fault) if is_lock_timeout(&fault) => insert(database, ALONE_SETTINGS, &[Opening(view)]).await?[0],
        result => result?,
    };
    if is_new {
        return Ok(Saved::New(view));
    }
    let existing = database.reader(Workload::ReadRequest).await?.one(FIND, &[&view.id.uuid()]).await?;
    Ok(Saved::Existing(read_view(&existing)))
}

/// If two openings have the same id, the first one is stored.
async fn insert(database: &Database, settings: &str, openings: &[Opening]) -> Result<Vec<bool>, Fault> {
    let rows = sorted(openings, |Opening(view)| view.id);
    let columns: Parameters = &[
        &column(&rows, |Opening(view)| view.id.uuid()),
        &column(&rows, |Opening(view)| view.object.uuid()),
        &column(&rows, |Opening(view)| view.user.map(UserId::uuid)),
        &column(&rows, |Opening(view)| view.session.map(SessionId::uuid)),
        &column(&rows, |Opening(view)| view.engagement.started_at),
        &column(&rows, |Opening(view)| view.engagement.last_activity_at),
        &column(&rows, |Opening(view)| view.engagement.duration.whole_microseconds() as i64),
    ];
    let inserted = database
        .query_and_commit(Workload::WriteRequest, Durability::Durable, settings, INSERT, columns)
        .await?;
    let mut new_ids: HashSet<Uuid> = inserted.iter().map(|row| row.get("id")).collect();
    Ok(openings.iter().map(|Opening(view)| new_ids.remove(&view.id.uuid())).collect())
}
