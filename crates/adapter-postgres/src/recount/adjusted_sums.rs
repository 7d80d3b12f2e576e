//! Fills the temporary table `adjusted_sums`. SQL sums the views that no adjustment touches, and the domain
//! decides what becomes of the others.

use domain_views::{AdjustedView, AdjustmentEffect, Counter, Fault, Totals, opening_total};
use futures_util::TryStreamExt;
use time::Duration;
use tokio_postgres::Row;
use uuid::Uuid;

use super::{Scope, totals};
use crate::columns::column;
use crate::connection::{Connection, Parameters};
use crate::ledger::{read_adjusted_view, select_adjusted_views};
use crate::row_stream::stream_by_id;

const ADJUSTED_VIEWS: &str = select_adjusted_views!(
    "FROM {views} ledger JOIN user_activity.live_adjusted_views adjusted ON view_id = ledger.id
     WHERE {adjusted_views} ORDER BY view_id"
);
const OPENING_TOTALS: &str = "
    SELECT property_object_id, made_at, views_count, duration_microseconds, last_viewed_at
    FROM user_activity.live_opening_totals WHERE {objects} ORDER BY property_object_id";
const INSERT: &str = "
    INSERT INTO adjusted_sums
    SELECT unnest($1::uuid[]), unnest($2::bigint[]), unnest($3::bigint[]), unnest($4::timestamptz[])";

pub(super) async fn fill(connection: &Connection, scope: Scope) -> Result<AdjustmentEffect, Fault> {
    connection.script("TRUNCATE adjusted_sums").await?;
    let mut effect = AdjustmentEffect::default();
    let mut duration_change = Duration::ZERO;

    let mut views =
        stream_by_id(connection, "adjusted_views", scope.fill_in(ADJUSTED_VIEWS), read_adjusted_view);
    while let Some(page) = views.try_next().await? {
        let mut sums = Vec::new();
        for AdjustedView { counted, adjusted } in page {
            duration_change -= counted.duration;
            let Some(view) = adjusted else {
                effect.voided_views += 1;
                effect.views_count_change -= 1;
                continue;
            };
            effect.amended_views += 1;
            duration_change += view.duration;
            sums.push(Counter {
                object: view.object,
                totals: Totals::new(1, view.duration, view.last_activity_at),
            });
        }
        write_sums(connection, INSERT, &sums).await?;
    }

    let mut openings =
        stream_by_id(connection, "opening_totals", scope.fill_in(OPENING_TOTALS), read_opening_total);
    while let Some(sums) = openings.try_next().await? {
        for Counter { totals, .. } in &sums {
            effect.opening_totals += u64::from(totals.views > 0);
            effect.views_count_change += totals.views.cast_signed();
            duration_change += totals.duration;
        }
        write_sums(connection, INSERT, &sums).await?;
    }

    effect.duration_seconds_change = kernel::exact_seconds(duration_change);
    Ok(effect)
}

/// `rows` are the live imports of one object.
fn read_opening_total(rows: &[Row]) -> Counter {
    let live = column(rows, |row| {
        let totals =
            totals(row.get("views_count"), row.get("duration_microseconds"), row.get("last_viewed_at"));
        (row.get("made_at"), totals)
    });
    Counter { object: rows[0].get::<_, Uuid>("property_object_id").into(), totals: opening_total(&live) }
}

/// The parameters of `sql` are arrays of objects, views, microseconds and last views.
pub(crate) async fn write_sums(connection: &Connection, sql: &str, sums: &[Counter]) -> Result<(), Fault> {
    let columns: Parameters = &[
        &column(sums, |sum| sum.object.uuid()),
        &column(sums, |sum| sum.totals.views.cast_signed()),
        &column(sums, |sum| sum.totals.duration.whole_microseconds() as i64),
        &column(sums, |sum| sum.totals.last_viewed_at),
    ];
    connection.execute(sql, columns).await.map(drop)
}
