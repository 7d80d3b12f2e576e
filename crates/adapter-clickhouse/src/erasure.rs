//! Finds a person's views by the hash of their id, and takes the person out of them.
//!
//! No statement here has `FINAL`. A repeat that is not merged yet holds the id too, and `FINAL` would skip the index.

use clickhouse::query::Query;
use domain_dev_stats::{ErasedViewer, ViewFact};
use kernel::Fault;
use uuid::Uuid;

use crate::ClickHouse;
use crate::connection::run;
use crate::rows::{ViewRow, unix_microseconds};
use crate::schema::fill_in;

const IS_ERASED: &str = "
    {viewer_hash} IN {hashes:Array(UInt64)} AND toUnixTimestamp64Micro(known_erasure_at)
        < arrayElement({times:Array(Int64)}, indexOf({hashes:Array(UInt64)}, {viewer_hash}))";
const FIND_ERASED: &str = "SELECT DISTINCT {viewer_hash} FROM view_facts";
/// A mutation rewrites the columns, where a lightweight update would only hide their values.
const REMOVE_VIEWERS: &str = "ALTER TABLE view_facts UPDATE viewer_id = {none}, session_id = {none}";
const RUNNING_MUTATIONS: &str = "SELECT count() FROM system.mutations WHERE database = currentDatabase() AND table = 'view_facts' AND NOT is_done";
const VIEWS_OF: &str = "
    SELECT * FROM view_facts WHERE {viewer_hash} = {hash:UInt64}
    ORDER BY last_activity_at LIMIT 1 BY property_object_id, last_activity_at, id, duration_microseconds";

/// It does not wait for its mutation, which may take minutes. A later call finds the rows gone.
pub(crate) async fn erase(clickhouse: &ClickHouse, erasures: &[ErasedViewer]) -> Result<Vec<Uuid>, Fault> {
    let found: Vec<u64> = run(for_erased(clickhouse, FIND_ERASED, erasures).fetch_all()).await?;
    let mut held = erasures.to_vec();
    held.retain(|erasure| found.contains(&short_hash(erasure.person_hash)));
    if !held.is_empty() && run(clickhouse.client.query_raw(RUNNING_MUTATIONS).fetch_one::<u64>()).await? == 0
    {
        run(for_erased(clickhouse, REMOVE_VIEWERS, &held).execute()).await?;
    }
    Ok(held.iter().map(|erasure| erasure.person_hash).collect())
}

pub(crate) async fn views_of(clickhouse: &ClickHouse, person_hash: Uuid) -> Result<Vec<ViewFact>, Fault> {
    let query = clickhouse.client.query_raw(&fill_in(VIEWS_OF, "")).param("hash", short_hash(person_hash));
    Ok(run(query.fetch_all::<ViewRow>()).await?.into_iter().map(ViewFact::from).collect())
}

fn for_erased(clickhouse: &ClickHouse, statement: &str, erasures: &[ErasedViewer]) -> Query {
    let hashes = Vec::from_iter(erasures.iter().map(|erasure| short_hash(erasure.person_hash)));
    let times = Vec::from_iter(erasures.iter().map(|erasure| unix_microseconds(erasure.erased_at)));
    let sql = fill_in(&format!("{statement} WHERE {IS_ERASED}"), "");
    clickhouse.client.query_raw(&sql).param("hashes", hashes).param("times", times)
}

/// The same as `{viewer_hash}` gives in a statement.
fn short_hash(person_hash: Uuid) -> u64 {
    person_hash.as_u64_pair().0.swap_bytes()
}
