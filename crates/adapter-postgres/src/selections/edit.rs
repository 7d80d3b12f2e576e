use async_trait::async_trait;
use domain_selections::{Edit, Event, Fault, Saved, Selection, Share};
use usecases::selections::event_message;
use uuid::Uuid;

use super::row::{self, columns};
use crate::connection::{Connection, Parameters};

const UPDATE: &str = concat!(
    "UPDATE selections.selections SET (",
    columns!(),
    ") = ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12) WHERE id = $1"
);
const ADD_SHARE: &str = "
    INSERT INTO selections.shares (id, selection_id, investor_id, shared_at) VALUES ($1, $2, $3, $4)
    ON CONFLICT (id) DO NOTHING";
const FIND_SHARE: &str = "SELECT selection_id, investor_id, shared_at FROM selections.shares WHERE id = $1";

/// A transaction that holds the lock on one selection's row.
pub(super) struct LockedSelection {
    pub(super) transaction: Connection,
}

impl LockedSelection {
    /// Appends the events to the outbox, and commits.
    pub(super) async fn emit_and_commit(mut self, events: &[Event]) -> Result<(), Fault> {
        let prefix = self.transaction.prefix();
        let messages: Vec<_> = events.iter().map(|event| event_message(prefix, event)).collect();
        self.transaction.append(&messages).await?;
        self.transaction.commit().await
    }
}

#[async_trait]
impl Edit for LockedSelection {
    async fn add_share(&mut self, share: Share) -> Result<Saved<Share>, Fault> {
        let id = share.id.uuid();
        let values: Parameters = &[&id, &share.selection.uuid(), &share.investor.uuid(), &share.shared_at];
        let inserted_rows = self.transaction.execute(ADD_SHARE, values).await?;
        if inserted_rows > 0 {
            return Ok(Saved::New(share));
        }
        let row = self.transaction.one(FIND_SHARE, &[&id]).await?;
        Ok(Saved::Existing(Share {
            id: share.id,
            selection: row.get::<_, Uuid>("selection_id").into(),
            investor: row.get::<_, Uuid>("investor_id").into(),
            shared_at: row.get("shared_at"),
        }))
    }

    async fn commit(self: Box<Self>, selection: &Selection, events: &[Event]) -> Result<(), Fault> {
        row::write(&self.transaction, UPDATE, selection, &[]).await?;
        self.emit_and_commit(events).await
    }
}
