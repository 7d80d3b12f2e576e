//! The settings that we send with our statements, so that no answer depends on the profile of our user.

use clickhouse::query::Query;
use clickhouse::{Client, Row};
use kernel::Fault;
use serde::Deserialize;

use crate::ClickHouse;
use crate::connection::run;

/// With another value, each of these changes a result, or makes a statement fail or answer before it is stored.
const PINNED: [(&str, &str); 2] = [
    (
        "0",
        "aggregate_functions_null_for_empty async_insert cast_keep_nullable data_type_default_nullable
         empty_result_for_aggregation_by_empty_set extremes final force_index_by_date force_primary_key
         group_by_use_nulls join_use_nulls limit mutations_sync offset optimize_move_to_prewhere_if_final
         prefer_column_name_to_alias transform_null_in use_query_cache use_skip_indexes_if_final",
    ),
    ("1", "allow_experimental_analyzer enable_global_with_statement force_grouping_standard_compatibility"),
];
/// Unless their mode is `throw`, these limits cut a result short in silence.
const OVERFLOWS: [&str; 9] =
    ["distinct", "group_by", "join", "read", "result", "set", "sort", "timeout", "transfer"];
const LEAF_OVERFLOWS: [&str; 2] = ["read_overflow_mode_leaf", "timeout_overflow_mode_leaf"];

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

pub(crate) fn pin(mut client: Client) -> Client {
    for (value, names) in PINNED {
        names.split_whitespace().for_each(|name| _ = client.set_setting(name, value));
    }
    let modes = OVERFLOWS.map(|limit| format!("{limit}_overflow_mode"));
    for name in modes.into_iter().chain(LEAF_OVERFLOWS.map(Into::into)) {
        client.set_setting(name, "throw");
    }
    client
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
