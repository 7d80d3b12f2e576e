//! Reads the ledger as an earlier snapshot saw it, in short statements that each take a range of its pages.
//!
//! Each row carries the id of the transaction that wrote it, as `xmin`. So we need not keep the snapshot, but only
//! what it says about transactions.

use async_trait::async_trait;
use domain_views::{Counter, Fault, Summand, SummandScan, Totals};
use time::OffsetDateTime;
use uuid::Uuid;

use super::{ONE_CORE, read_counter};
use crate::Database;
use crate::columns::group_by_id;
use crate::connection::{Connection, Parameters, Workload};
use crate::recount::{read_adjusted_view, select_adjusted_views};

/// About 100,000 views.
const PAGES_PER_SLICE: i64 = 1000;

/// It changes when rows of the ledger move or count differently, and when the server is another one.
const CIRCUMSTANCES: &str = "
    SELECT concat_ws(' ', pg_postmaster_start_time(), pg_relation_filenode('user_activity.property_object_view_ledger'),
                     count(*), count(undone_at), (SELECT proved_at FROM user_activity.counter_proof))
    FROM user_activity.view_adjustments";

const SUMS: &str = concat!(
    include_str!("slice.sql"),
    "SELECT property_object_id, count(*) AS views, least(sum(duration_microseconds), 9e18)::bigint AS micros,
            least(max(last_activity_at), '9999-01-01 UTC') AS last_view, is_doubtful
     FROM ledger
     WHERE property_object_id BETWEEN $7 AND $8
       AND NOT EXISTS (SELECT FROM user_activity.live_adjusted_views WHERE view_id = ledger.id)
     GROUP BY property_object_id, is_doubtful"
);

const ADJUSTED_VIEWS: &str = concat!(
    include_str!("slice.sql"),
    select_adjusted_views!(
        "FROM ledger JOIN user_activity.live_adjusted_views adjusted ON view_id = ledger.id
         WHERE view_id IN (SELECT view_id FROM user_activity.adjusted_views WHERE property_object_id BETWEEN $7 AND $8)
         ORDER BY view_id"
    )
);

/// What we keep of a snapshot.
pub(super) struct Moment {
    pub(super) at: OffsetDateTime,
    /// This transaction and all later ones had not ended.
    first_unseen: i64,
    /// Nor had these earlier ones. The ids have 32 bits, like `xmin`.
    running: Vec<i64>,
    pages: i64,
    circumstances: String,
}

impl Moment {
    /// Call it first in a transaction that has one snapshot. It is `None` if a transaction has ended meanwhile.
    pub(super) async fn of(transaction: &Connection) -> Result<Option<Self>, Fault> {
        let row = transaction.one(include_str!("moment.sql"), &[]).await?;
        if !row.get::<_, bool>("is_complete") {
            return Ok(None);
        }
        Ok(Some(Self {
            at: row.get("at"),
            first_unseen: row.get("first_unseen"),
            running: row.get("running"),
            pages: row.get("pages"),
            circumstances: transaction.one(CIRCUMSTANCES, &[]).await?.get(0),
        }))
    }
}

pub(super) struct LedgerScan {
    database: Database,
    moment: Moment,
    /// The first object and the last one.
    objects: (Uuid, Uuid),
    /// They are the first slice.
    opening_totals: Option<Vec<Counter>>,
    next_page: i64,
}

impl LedgerScan {
    pub(super) fn new(
        database: Database,
        moment: Moment,
        (after, last): (Option<Uuid>, Option<Uuid>),
        opening_totals: Vec<Counter>,
    ) -> Self {
        let first = Uuid::from_u128(after.map_or(0, |after| after.as_u128().saturating_add(1)));
        let objects = (first, last.unwrap_or(Uuid::max()));
        Self { database, moment, objects, opening_totals: Some(opening_totals), next_page: 0 }
    }
}

#[async_trait]
impl SummandScan for LedgerScan {
    async fn next(&mut self) -> Result<Option<Vec<Summand>>, Fault> {
        let certain = |counter| Summand { counter, is_doubtful: false };
        if let Some(opening_totals) = self.opening_totals.take() {
            return Ok(Some(opening_totals.into_iter().map(certain).collect()));
        }
        let Moment { at, first_unseen, running, pages, .. } = &self.moment;
        if self.next_page >= *pages {
            return Ok(None);
        }

        let end_page = self.next_page + PAGES_PER_SLICE;
        let (first, last) = self.objects;
        let has_wrapped = *first_unseen > i64::from(u32::MAX);
        let parameters: Parameters =
            &[&self.next_page, &end_page, first_unseen, running, &has_wrapped, at, &first, &last];
        let settings = format!(
            "{ONE_CORE} SET LOCAL enable_seqscan = off; SET LOCAL plan_cache_mode = force_custom_plan;"
        );
        let transaction = self.database.transaction_with(Workload::Step, &settings).await?;
        let sums = transaction.query(SUMS, parameters).await?;
        let adjusted = transaction.query(ADJUSTED_VIEWS, parameters).await?;

        let mut summands = Vec::from_iter(
            sums.chunks(1)
                .map(|row| Summand { counter: read_counter(row), is_doubtful: row[0].get("is_doubtful") }),
        );
        for view in group_by_id(&adjusted).filter_map(|rows| read_adjusted_view(rows).adjusted) {
            if (first..=last).contains(&view.object.uuid()) {
                let totals = Totals::new(1, view.duration, view.last_activity_at);
                summands.push(certain(Counter { object: view.object, totals }));
            }
        }
        self.next_page = end_page;
        Ok(Some(summands))
    }

    async fn was_disturbed(&self) -> Result<bool, Fault> {
        let row = self.database.reader(Workload::Step).await?.one(CIRCUMSTANCES, &[]).await?;
        Ok(row.get::<_, &str>(0) != self.moment.circumstances)
    }
}
