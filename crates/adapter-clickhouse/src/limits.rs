//! The limits of time and memory that a query asks for.

use clickhouse::Row;
use clickhouse::query::Query;
use kernel::Fault;
use serde::Deserialize;

use crate::ClickHouse;
use crate::connection::run;

const CONSTRAINTS: &str = "
    SELECT name, toUInt64(toFloat64(if(readonly, value, ifNull(max, '0')))) AS cap, readonly != 0 AS is_fixed
    FROM system.settings WHERE name IN {names:Array(String)}";

#[derive(Row, Deserialize)]
struct Constraint {
    name: String,
    /// Zero stands for none.
    cap: u64,
    is_fixed: bool,
}

impl ClickHouse {
    /// Gives the query these limits, or as much of each as the profile allows. Returns the limits that it has got.
    pub(crate) async fn limit<const COUNT: usize>(
        &self,
        mut query: Query,
        wanted: [(&str, u64); COUNT],
    ) -> Result<(Query, [u64; COUNT]), Fault> {
        let names = wanted.map(|(name, _)| name);
        let constraints: Vec<Constraint> =
            run(self.server.query_raw(CONSTRAINTS).param("names", &names[..]).fetch_all()).await?;
        let mut limits = wanted.map(|(_, limit)| limit);
        for (name, limit) in names.into_iter().zip(&mut limits) {
            match constraints.iter().find(|constraint| constraint.name == name) {
                Some(&Constraint { cap, is_fixed: true, .. }) => {
                    *limit = cap;
                    continue;
                }
                Some(&Constraint { cap: cap @ 1.., .. }) => *limit = cap.min(*limit),
                _ => {}
            }
            query = query.with_setting(name, limit.to_string());
        }
        Ok((query, limits))
    }
}
