//! Batches travel as one array for each column, which `unnest` turns back into rows.

pub(crate) fn column<'a, Row, Value>(rows: &'a [Row], value: impl Fn(&'a Row) -> Value) -> Vec<Value> {
    rows.iter().map(value).collect()
}

/// The rows in the order of their keys, so that two writers cannot deadlock. Equal keys keep their order.
pub(crate) fn sorted<Row, Key: Ord>(rows: &[Row], key: impl Fn(&Row) -> Key) -> Vec<&Row> {
    let mut rows: Vec<_> = rows.iter().collect();
    rows.sort_by_key(|row| key(row));
    rows
}
