//! The stores of the three consumers of selection events, and of the uses of links.

mod actions;
mod crm;
mod funnel;
mod link_uses;

use domain_feeds::EventPosition;
use kernel::PageRequest;
use time::OffsetDateTime;
use tokio_postgres::Row;
use tokio_postgres::types::Timestamp;
use uuid::Uuid;

pub(crate) use self::link_uses::{LINK_USES, is_investor_visit, read_visits};

fn read_position(row: &Row) -> EventPosition {
    EventPosition {
        occurred_at: row.get("occurred_at"),
        version: row.get("version"),
        message_id: row.get("source_message_id"),
    }
}

/// A feed lists the newest event first, so a page contains the events that are before this position.
struct PageStart {
    occurred_at: Timestamp<OffsetDateTime>,
    version: i64,
    message_id: Uuid,
}

impl PageStart {
    fn of(page: PageRequest) -> Self {
        match page.after {
            Some(cursor) => Self {
                occurred_at: Timestamp::Value(cursor.at),
                version: cursor.number,
                message_id: cursor.id,
            },
            None => Self { occurred_at: Timestamp::PosInfinity, version: 0, message_id: Uuid::nil() },
        }
    }
}
