//! Finds a person's views by the hash of their id, and takes the person out of them.

use clickhouse::query::Query;
use domain_dev_stats::{Erasure, ViewFact};
use kernel::Fault;
use time::OffsetDateTime;
use uuid::Uuid;

use crate::ClickHouse;
use crate::connection::run;
use crate::rows::ViewRow;
use crate::schema::fill_in;

/// No `FINAL` goes with it, because a repeat that is not merged yet holds the id too.
macro_rules! is_erased {
    () => {
        "{viewer_hash} IN {hashes:Array(UInt64)} AND toUnixTimestamp64Micro(known_erasure_at)
            < arrayElement({times:Array(Int64)}, indexOf({hashes:Array(UInt64)}, {viewer_hash}))"
    };
}

const FIND_ERASED: &str = concat!("SELECT DISTINCT {viewer_hash} FROM view_facts WHERE ", is_erased!());
/// A mutation rewrites the columns, where a lightweight update would only hide their values.
const REMOVE_VIEWERS: &str = concat!(
    "ALTER TABLE view_facts UPDATE viewer_id = defaultValueOfTypeName('UUID'), session_id = defaultValueOfTypeName('UUID')
     WHERE ",
    is_erased!()
);
const RUNNING_MUTATIONS: &str = "SELECT count() FROM system.mutations WHERE database = currentDatabase() AND table = 'view_facts' AND NOT is_done";
const VIEWS_OF: &str =
    "SELECT * FROM view_facts FINAL WHERE {viewer_hash} = {hash:UInt64} ORDER BY last_activity_at";

impl ClickHouse {
    /// It does not wait for its mutation, which may take minutes. A later call finds the rows gone.
    pub(crate) async fn erase_viewers(&self, erasures: &[Erasure]) -> Result<Vec<Erasure>, Fault> {
        let found: Vec<u64> = run(self.about(FIND_ERASED, erasures).fetch_all()).await?;
        let (held, gone): (Vec<Erasure>, _) =
            erasures.iter().partition(|erasure| found.contains(&short_hash(erasure.person_hash)));
        if !held.is_empty() && run(self.client.query_raw(RUNNING_MUTATIONS).fetch_one::<u64>()).await? == 0 {
            run(self.about(REMOVE_VIEWERS, &held).execute()).await?;
        }
        Ok(gone)
    }

    pub(crate) async fn find_views(&self, person_hash: Uuid) -> Result<Vec<ViewFact>, Fault> {
        let query = self.client.query_raw(&fill_in(VIEWS_OF, "")).param("hash", short_hash(person_hash));
        Ok(run(query.fetch_all::<ViewRow>()).await?.into_iter().map(ViewFact::from).collect())
    }

    fn about(&self, sql: &str, erasures: &[Erasure]) -> Query {
        let microseconds =
            |erasure: &Erasure| (erasure.erased_at - OffsetDateTime::UNIX_EPOCH).whole_microseconds() as i64;
        let hashes = Vec::from_iter(erasures.iter().map(|erasure| short_hash(erasure.person_hash)));
        let times = Vec::from_iter(erasures.iter().map(microseconds));
        self.client.query_raw(&fill_in(sql, "")).param("hashes", hashes).param("times", times)
    }
}

/// The same as [`VIEWER_HASH`](crate::schema::VIEWER_HASH) gives.
fn short_hash(person_hash: Uuid) -> u64 {
    person_hash.as_u64_pair().0.swap_bytes()
}
