//! The facts that go with some queued ids, because the ledger cannot tell them.

use domain_dev_stats::{ItemFact, Shipment, ViewFact};
use kernel::{Fault, ViewValues};
use time::Duration;
use uuid::Uuid;

use crate::changes::DEV_STATS_VIEWS;
use crate::columns::column;
use crate::connection::{Connection, Parameters};

const INSERT: &str = "
    INSERT INTO dev_stats.queued_facts
        (id, property_object_id, occurred_at, duration_microseconds, viewer_id, session_id, precedence, known_erasure_at)
    SELECT id, object, at, duration, viewer, session, coalesce(precedence, 0), erasure
    FROM dev_stats.state, unnest($1::uuid[], $2::uuid[], $3::timestamptz[], $4::bigint[], $5::uuid[], $6::uuid[],
        $7::bigint[], $8::timestamptz[]) AS fact (id, object, at, duration, viewer, session, precedence, erasure)
    WHERE NOT EXISTS (
        SELECT FROM dev_stats.queued_facts
        WHERE (id, property_object_id, occurred_at, duration_microseconds, precedence)
            = (fact.id, object, at, duration, fact.precedence))";
const FIND: &str = "SELECT * FROM dev_stats.queued_facts WHERE id = ANY($1)";
pub(super) const FIND_IDS: &str = "SELECT id FROM dev_stats.queued_facts WHERE id = ANY($1)";
pub(super) const DELETE: &str = "DELETE FROM dev_stats.queued_facts WHERE row_id = ANY($1)";
pub(crate) const FORGET_VIEWER: &str =
    "UPDATE dev_stats.queued_facts SET viewer_id = NULL, session_id = NULL";

/// Stores the facts, and queues their ids.
pub(super) async fn add(
    transaction: &Connection,
    views: &[ViewFact],
    items: &[ItemFact],
) -> Result<(), Fault> {
    // The items come last, where `unnest` fills the shorter arrays with NULLs.
    let ids = [column(views, |fact| fact.view.id.uuid()), column(items, |item| item.item)].concat();
    let columns: Parameters = &[
        &ids,
        &[column(views, |fact| fact.view.object.uuid()), column(items, |item| item.object)].concat(),
        &[column(views, |fact| fact.view.last_activity_at), column(items, |item| item.added_at)].concat(),
        &column(views, |fact| fact.view.duration.whole_microseconds() as i64),
        &column(views, |fact| fact.viewer),
        &column(views, |fact| fact.session),
        &column(views, |fact| fact.precedence),
        &column(views, |fact| fact.known_erasure),
    ];
    DEV_STATS_VIEWS.add_ids(transaction, &ids).await?;
    transaction.execute(INSERT, columns).await.map(drop)
}

/// Adds those with these ids to the shipment. Returns their rows, each with its id if it is that of a view.
pub(super) async fn read(
    transaction: &Connection,
    ids: &[Uuid],
    shipment: &mut Shipment,
) -> Result<Vec<(i64, Option<Uuid>)>, Fault> {
    let mut rows = Vec::new();
    for row in transaction.query(FIND, &[&ids]).await? {
        let id: Uuid = row.get("id");
        let object: Uuid = row.get("property_object_id");
        let time = row.get("occurred_at");
        let duration = row.get::<_, Option<i64>>("duration_microseconds").map(Duration::microseconds);
        rows.push((row.get("row_id"), duration.and(Some(id))));
        match duration {
            None => shipment.items.push(ItemFact { item: id, object, added_at: time }),
            Some(duration) => shipment.views.push(ViewFact {
                view: ViewValues { id: id.into(), object: object.into(), last_activity_at: time, duration },
                viewer: row.get("viewer_id"),
                session: row.get("session_id"),
                precedence: row.get("precedence"),
                known_erasure: row.get("known_erasure_at"),
            }),
        }
    }
    Ok(rows)
}
