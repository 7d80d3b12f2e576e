//! The batches of the two consumers. They only stage facts, so they never wait for ClickHouse.

use async_trait::async_trait;
use domain_dev_stats::ItemFact;
use kernel::Fault;
use usecases::dev_stats::ViewEvent;
use uuid::Uuid;

use crate::columns::column;
use crate::connection::{Connection, Parameters};
use crate::inbox::Apply;
use crate::personal_data::Markers;

/// The join leaves out an event that is not the one which has counted.
const STAGE_VIEWS: &str = "
    INSERT INTO dev_stats.staged_views (size, view_ids, property_object_ids, last_activity_times, duration_microseconds,
        viewer_ids, session_ids, precedences, known_erasure_times)
    SELECT count(*), array_agg(id), array_agg(property_object_id), array_agg(last_activity_at),
        array_agg(duration_microseconds), array_agg(viewer), array_agg(session), array_agg(precedence), array_agg(erasure)
    FROM (SELECT unnest($1::uuid[]), unnest($2::uuid[]), unnest($3::timestamptz[]), unnest($4::bigint[]),
              unnest($5::uuid[]), unnest($6::uuid[]), unnest($7::bigint[]), unnest($8::timestamptz[]))
        AS fact (id, property_object_id, last_activity_at, duration_microseconds, viewer, session, precedence, erasure)
    JOIN user_activity.property_object_view_ledger USING (id, property_object_id, last_activity_at, duration_microseconds)
    HAVING count(*) > 0 AND EXISTS (TABLE dev_stats.state)
    RETURNING size";
const STAGE_ITEMS: &str = "
    INSERT INTO dev_stats.staged_items (size, item_ids, property_object_ids, added_times)
    SELECT cardinality($1::uuid[]), $1, $2, $3 FROM dev_stats.state";
const FORGET_VIEWER: &str = "
    UPDATE dev_stats.staged_views new SET viewer_ids = array_replace(new.viewer_ids, $1, NULL), session_ids = ARRAY (
        SELECT CASE WHEN viewer <> $1 THEN session END FROM unnest(new.viewer_ids, new.session_ids) AS fact (viewer, session))
    FROM dev_stats.staged_views old WHERE old.id = new.id AND $1 = ANY (new.viewer_ids)
    RETURNING cardinality(array_positions(old.viewer_ids, $1)) AS views";

#[async_trait]
impl Apply for ViewEvent {
    async fn apply(transaction: &Connection, events: &[Self]) -> Result<usize, Fault> {
        let Markers(markers) = Markers::of(transaction, events.iter().filter_map(Self::viewer)).await?;
        let mut facts = column(events, |event| event.fact(&markers));
        facts.sort_unstable_by_key(|fact| fact.view.id);
        let columns: Parameters = &[
            &column(&facts, |fact| fact.view.id),
            &column(&facts, |fact| fact.view.values.object),
            &column(&facts, |fact| fact.view.values.last_activity_at),
            &column(&facts, |fact| fact.view.values.duration.whole_microseconds() as i64),
            &column(&facts, |fact| fact.viewer),
            &column(&facts, |fact| fact.session),
            &column(&facts, |fact| fact.precedence),
            &column(&facts, |fact| fact.known_erasure),
        ];
        let staged = transaction.query(STAGE_VIEWS, columns).await?;
        Ok(staged.first().map_or(0, |row| row.get::<_, i32>("size") as usize))
    }
}

#[async_trait]
impl Apply for ItemFact {
    async fn apply(transaction: &Connection, items: &[Self]) -> Result<usize, Fault> {
        let columns: Parameters = &[
            &column(items, |item| item.item),
            &column(items, |item| item.object),
            &column(items, |item| item.added_at),
        ];
        Ok(transaction.execute(STAGE_ITEMS, columns).await? as usize * items.len())
    }
}

/// Returns the number of the person's staged views.
pub(crate) async fn forget_staged_viewer(transaction: &Connection, person: Uuid) -> Result<u64, Fault> {
    let rows = transaction.query(FORGET_VIEWER, &[&person]).await?;
    Ok(rows.iter().map(|row| row.get::<_, i32>("views") as u64).sum())
}
