use async_trait::async_trait;
use domain_selections::{Edit, Event, Fault, PublicCode, Saved, Selection, SelectionId, Share, ShareId};
use usecases::selections::event_message;

use super::row::{self, columns};
use super::share::{read_share, select_shares};
use crate::connection::{Connection, Parameters};

const UPDATE: &str = concat!(
    "UPDATE selections.selections SET (",
    columns!(),
    ") = ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12) WHERE id = $1"
);
const ADD_SHARE: &str = "
    INSERT INTO selections.shares (id, selection_id, investor_id, shared_at, public_code) VALUES ($1, $2, $3, $4, $5)
    ON CONFLICT (id) DO NOTHING";
const FIND_SHARE: &str = select_shares!("WHERE id = $1");
const UPDATE_LINK: &str =
    "UPDATE selections.shares SET code_seed = NULL, public_code = $2, link_withdrawn_at = $3 WHERE id = $1";

/// A transaction that holds the lock on one selection's row.
pub(super) struct LockedSelection {
    pub(super) id: SelectionId,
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
        let code = share.link.code().map(PublicCode::as_str);
        let values: Parameters =
            &[&id, &share.selection.uuid(), &share.investor.uuid(), &share.shared_at, &code];
        let inserted_rows = self.transaction.execute(ADD_SHARE, values).await?;
        if inserted_rows > 0 {
            return Ok(Saved::New(share));
        }
        let row = self.transaction.one(FIND_SHARE, &[&id]).await?;
        Ok(Saved::Existing(read_share(&row)))
    }

    async fn find_share(&mut self, id: ShareId) -> Result<Option<Share>, Fault> {
        let rows = self.transaction.query(FIND_SHARE, &[&id.uuid()]).await?;
        Ok(rows.iter().map(read_share).find(|share| share.selection == self.id))
    }

    async fn update_link(&mut self, share: &Share) -> Result<(), Fault> {
        let code = share.link.code().map(PublicCode::as_str);
        self.transaction
            .execute(UPDATE_LINK, &[&share.id.uuid(), &code, &share.link.withdrawn_at()])
            .await
            .map(drop)
    }

    async fn commit(self: Box<Self>, selection: &Selection, events: &[Event]) -> Result<(), Fault> {
        row::write(&self.transaction, UPDATE, selection, &[]).await?;
        self.emit_and_commit(events).await
    }
}
