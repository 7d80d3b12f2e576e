//! Converts between a share and its row.

use domain_selections::{Link, PublicCode, Share};
use tokio_postgres::Row;
use uuid::Uuid;

macro_rules! select_shares {
    ($clauses:literal) => {
        concat!("SELECT id, selection_id, investor_id, shared_at, link_withdrawn_at, public_code FROM selections.shares ", $clauses)
    };
}
pub(super) use select_shares;

pub(super) fn read_share(row: &Row) -> Share {
    let link = match row.get::<_, Option<&str>>("public_code") {
        Some(code) => Link::Live(PublicCode::new(code).expect("only valid codes are stored")),
        None => Link::Withdrawn(row.get("link_withdrawn_at")),
    };
    Share {
        id: row.get::<_, Uuid>("id").into(),
        selection: row.get::<_, Uuid>("selection_id").into(),
        investor: row.get::<_, Uuid>("investor_id").into(),
        shared_at: row.get("shared_at"),
        link,
    }
}
