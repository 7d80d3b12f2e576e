use async_trait::async_trait;
use contracts::{DecisionCopy, Timestamp};
use domain_selections::{Edit, Event, Fault, PublicCode, Saved, Selection, SelectionId, Share, ShareId};
use messaging::clock::{Clock, SystemClock};
use usecases::selections::event_message;

use super::row::{self, columns};
use super::share::{read_share, select_shares};
use crate::connection::{Connection, Parameters};

pub(super) const UPDATE: &str = concat!(
    "UPDATE selections.selections SET (",
    columns!(),
    ") = ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12) WHERE id = $1"
);
const ADD_SHARE: &str = "
    INSERT INTO selections.shares (id, selection_id, investor_id, shared_at, public_code) VALUES ($1, $2, $3, $4, $5)
    ON CONFLICT (id) DO NOTHING";
const FIND_SHARE: &str = select_shares!("WHERE id = $1");
const UPDATE_LINK: &str =
    "UPDATE selections.shares SET public_code = $2, link_withdrawn_at = $3 WHERE id = $1";

/// A transaction that holds the lock on one selection's row.
pub(super) struct LockedSelection {
    id: SelectionId,
    /// The code of its general link before the edit.
    code: PublicCode,
    transaction: Connection,
}

impl LockedSelection {
    pub(super) fn new(selection: &Selection, transaction: Connection) -> Self {
        Self { id: selection.state().id, code: selection.state().public_code.clone(), transaction }
    }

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
        find_share(&self.transaction, self.id, id).await
    }

    async fn update_link(&mut self, share: &Share) -> Result<(), Fault> {
        if let Some(at) = share.link.withdrawn_at().map(Timestamp) {
            let decision =
                DecisionCopy::WithdrawnLink { selection_id: self.id.uuid(), share_id: share.id.uuid(), at };
            self.transaction.record_decision(decision).await?;
        }
        write_link(&self.transaction, share).await
    }

    async fn commit(self: Box<Self>, selection: &Selection, events: &[Event]) -> Result<(), Fault> {
        row::write(&self.transaction, UPDATE, selection, &[]).await?;
        let state = selection.state();
        let selection_id = state.id.uuid();
        if state.public_code != self.code {
            let at = Timestamp(SystemClock.now());
            self.transaction.record_decision(DecisionCopy::ReplacedCode { selection_id, at }).await?;
        }
        if state.deleted {
            let at = Timestamp(state.updated_at);
            let decision = DecisionCopy::DeletedSelection { selection_id, version: state.version, at };
            self.transaction.record_decision(decision).await?;
        }
        self.emit_and_commit(events).await
    }
}

pub(super) async fn find_share(
    transaction: &Connection,
    selection: SelectionId,
    id: ShareId,
) -> Result<Option<Share>, Fault> {
    let rows = transaction.query(FIND_SHARE, &[&id.uuid()]).await?;
    Ok(rows.iter().map(read_share).find(|share| share.selection == selection))
}

pub(super) async fn write_link(transaction: &Connection, share: &Share) -> Result<(), Fault> {
    let code = share.link.code().map(PublicCode::as_str);
    transaction.execute(UPDATE_LINK, &[&share.id.uuid(), &code, &share.link.withdrawn_at()]).await.map(drop)
}
