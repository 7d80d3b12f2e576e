//! The relay's three queries. They read from `outbox`, which is the table with two more columns:
//! `queue` identifies a row's queue, and `short_key` is its key as a queue has it.

use std::sync::LazyLock;

use crate::index::Index;

/// The key of a dead letter's copy can have any size, and the relay holds thousands of keys in memory.
macro_rules! short_key {
    () => {
        "substring(coalesce(key, '') FOR 256)"
    };
}

/// A hash keeps the index small. A refused row that is not ordered gets a queue of its own through the seed.
macro_rules! queue {
    () => {
        concat!(
            "hashtextextended(topic || encode(",
            short_key!(),
            ", 'base64'), CASE WHEN refusal IS NULL OR handling = 'ordered' THEN 0 ELSE id END)"
        )
    };
}

pub(crate) const QUEUE_INDEX: Index =
    Index::new("engagement", "ix_outbox_queue", concat!("outbox ((", queue!(), "), id)"))
        .replacing("ix_outbox_waiting");

const COLUMNS: &str = concat!("*, ", queue!(), " AS queue, ", short_key!(), " AS short_key");

pub(super) struct Queries {
    pub(super) new_queues: String,
    pub(super) sweep: String,
    pub(super) read: String,
}

pub(super) static WITH_INDEX: LazyLock<Queries> =
    LazyLock::new(|| Queries::over(&format!("NOT MATERIALIZED (SELECT {COLUMNS} FROM engagement.outbox)")));

/// Building the index has to wait for every older transaction, which can take hours. Until then the relay
/// sees only the oldest rows. That is slower and not fair, but keeps the order.
pub(super) static WITHOUT_INDEX: LazyLock<Queries> = LazyLock::new(|| {
    Queries::over(&format!("MATERIALIZED (SELECT {COLUMNS} FROM ({}) oldest)", include_str!("oldest.sql")))
});

impl Queries {
    fn over(outbox: &str) -> Self {
        let with_outbox = |query: &str| format!("WITH outbox AS {outbox}\n{query}");
        Self {
            new_queues: with_outbox(include_str!("new_queues.sql")),
            sweep: with_outbox(include_str!("sweep.sql")),
            read: with_outbox(include_str!("read.sql")),
        }
    }
}
