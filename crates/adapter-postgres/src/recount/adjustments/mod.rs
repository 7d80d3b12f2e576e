//! Makes or undoes one adjustment. The long statements are in the `.sql` files of this folder.

mod select;

use async_trait::async_trait;
use domain_views::{AdjustmentDraft, AdjustmentId, Correction, Fault, Note, RowStream, UncommittedChange};

pub(super) use self::select::select;
use crate::changes::queue_views;
use crate::recount::{Recount, Scope, copies, pending};

const UNDO: &str = "
    UPDATE user_activity.view_adjustments
    SET undone_at = now(), undo_reason = $2, undone_by = coalesce($3, session_user::text), awaits_recount = false
    WHERE id = $1";
const SELECTED_OBJECTS: Scope =
    Scope { objects: "property_object_id IN (SELECT id FROM selected_objects)",
    adjusted_views: "view_id IN (
        SELECT view_id FROM user_activity.live_adjusted_views WHERE property_object_id IN (SELECT id FROM selected_objects))",
    ..Scope::WHOLE_LEDGER };

enum Kind {
    /// It holds the name of the command.
    New(&'static str),
    Undoing(AdjustmentId),
}

struct Draft {
    recount: Recount,
    kind: Kind,
}

struct Recorded {
    draft: Draft,
    id: AdjustmentId,
}

#[async_trait]
impl AdjustmentDraft for Draft {
    async fn find_drift(&mut self) -> Result<RowStream<'_, Correction>, Fault> {
        self.recount.find_corrections(SELECTED_OBJECTS).await?;
        Ok(self.recount.read_corrections())
    }

    async fn record(
        self: Box<Self>,
        note: &Note,
    ) -> Result<(AdjustmentId, Box<dyn UncommittedChange>), Fault> {
        let transaction = &self.recount.connection;
        let id = match self.kind {
            Kind::New(kind) => {
                let row =
                    transaction.one(include_str!("record.sql"), &[&kind, &note.reason, &note.author]).await?;
                AdjustmentId(row.get("id"))
            }
            Kind::Undoing(id) => {
                transaction.execute(UNDO, &[&id.0, &note.reason, &note.author]).await?;
                id
            }
        };
        self.recount.find_corrections(SELECTED_OBJECTS).await?;
        Ok((id, Box::new(Recorded { draft: *self, id })))
    }
}

#[async_trait]
impl UncommittedChange for Recorded {
    fn corrections(&self) -> RowStream<'_, Correction> {
        self.draft.recount.read_corrections()
    }

    async fn commit(mut self: Box<Self>) -> Result<(), Fault> {
        let transaction = &mut self.draft.recount.connection;
        if let Kind::New(_) = self.draft.kind {
            transaction.execute(include_str!("record_effect.sql"), &[&self.id.0]).await?;
        }
        copies::record(transaction, self.id).await?;
        queue_views(transaction, "SELECT id FROM selected_views").await?;
        pending::commit_and_write(transaction).await
    }
}
