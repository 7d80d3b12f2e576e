//! The relay's three queries. They read from `outbox`, which is the table with two more columns.

/// `short_key` is a row's key as its queue has it. The key of a dead letter's copy can have any size, and the relay holds
/// thousands of keys in memory.
///
/// `queue` identifies a row's queue, and must equal the expression of `ix_outbox_queue`. A hash keeps that index small.
/// A refused row that is not ordered gets a queue of its own through the seed.
macro_rules! with_outbox {
    ($file:literal) => {
        concat!(
            "WITH outbox AS NOT MATERIALIZED (
                SELECT *, hashtextextended(topic || encode(short_key, 'base64'),
                                           CASE WHEN refusal IS NULL OR handling = 'ordered' THEN 0 ELSE id END) AS queue
                FROM (SELECT *, substring(coalesce(key, '') FOR 256) AS short_key FROM engagement.outbox) with_key)\n",
            include_str!($file)
        )
    };
}

pub(super) const NEW_QUEUES: &str = with_outbox!("new_queues.sql");
pub(super) const SWEEP: &str = with_outbox!("sweep.sql");
pub(super) const READ: &str = with_outbox!("read.sql");
