//! The settings that we send with our statements, so that no answer depends on the profile of our user.

use clickhouse::Client;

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
