use async_trait::async_trait;
use domain_selections::{
    Cursor, Edit, Event, Fault, LinkedSelection, Objects, Page, PageRequest, PublicCode, Saved, Selection,
    SelectionId, SelectionStore, SentSelection, Share, Snapshot, SnapshotId, UserId,
};
use tokio_postgres::Row;
use uuid::Uuid;

use super::edit::LockedSelection;
use super::row::{self, columns};
use super::share::{read_share, select_shares};
use crate::Database;
use crate::columns::column;
use crate::connection::{Parameters, Workload};

macro_rules! select_selections {
    ($clauses:literal) => {
        concat!("SELECT ", columns!(), " FROM selections.selections ", $clauses)
    };
}

/// Takes the rows in this order, up to and including the one whose objects go past the limit in `$1`.
macro_rules! select_until_full {
    ($rows:literal, $order:literal) => {
        concat!(
            "SELECT ",
            columns!(),
            " FROM (
                 SELECT *, sum(cardinality(item_ids)) OVER (ORDER BY ",
            $order,
            ") - cardinality(item_ids) AS items_before
                 FROM (",
            $rows,
            ") page) sized
             WHERE items_before <= $1 ORDER BY ",
            $order
        )
    };
}

const MAX_ITEMS: i64 = Objects::MOST_ON_A_PAGE as i64;

const FIND: &str = select_selections!("WHERE id = $1");
pub(super) const LOCK: &str = select_selections!("WHERE id = $1 FOR UPDATE");
const KEEP_FROM_ERASURE: &str = "SELECT FROM selections.selections WHERE id = $1 FOR KEY SHARE";
const FIND_PUBLIC: &str = concat!(
    "SELECT ",
    columns!(),
    ", recipient_id
     FROM (SELECT id, NULL::uuid AS recipient_id FROM selections.selections WHERE public_code = $1
           UNION ALL SELECT selection_id, investor_id FROM selections.shares WHERE public_code = $1 LIMIT 1) link
     JOIN selections.selections USING (id) WHERE NOT deleted"
);
const FIND_OWN: &str = select_until_full!(
    "SELECT * FROM unnest($2::uuid[]) WITH ORDINALITY AS wanted (id, position)
     JOIN selections.selections USING (id) WHERE owner_id = $3",
    "position"
);
const SHARES_TO_INVESTOR: &str = select_shares!("WHERE selection_id = ANY($1) AND investor_id = $2");
const LIST_SHARES: &str = select_shares!(
    "WHERE selection_id = $1 AND (shared_at, id) < (coalesce($2::timestamptz, 'infinity'), $3)
     ORDER BY shared_at DESC, id DESC LIMIT $4"
);
const LIST: &str = select_until_full!(
    "SELECT * FROM selections.selections
     WHERE owner_id = $2 AND NOT deleted AND (created_at, id) < (coalesce($3::timestamptz, 'infinity'), $4)
     ORDER BY created_at DESC, id DESC LIMIT $5",
    "created_at DESC, id DESC"
);
const INSERT: &str = concat!(
    "INSERT INTO selections.selections (",
    columns!(),
    ")
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12) ON CONFLICT (id) DO NOTHING"
);
const INSERT_SNAPSHOT: &str = concat!(
    "INSERT INTO selections.snapshots (", columns!(), ", snapshot_id, taken_at, taken_by)
     VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15) ON CONFLICT (snapshot_id) DO NOTHING"
);
const FIND_SNAPSHOT: &str = concat!(
    "SELECT ",
    columns!(),
    ", snapshot_id, taken_at, taken_by FROM selections.snapshots WHERE snapshot_id = $1"
);

#[async_trait]
impl SelectionStore for Database {
    async fn insert(&self, selection: Selection, events: &[Event]) -> Result<Saved<Selection>, Fault> {
        let transaction = self.transaction(Workload::WriteRequest).await?;
        let is_new = row::write(&transaction, INSERT, &selection, &[]).await?;
        if !is_new {
            let existing = transaction.one(FIND, &[&selection.state().id.uuid()]).await?;
            return Ok(Saved::Existing(row::read(&existing)));
        }
        LockedSelection::new(&selection, transaction).emit_and_commit(events).await?;
        Ok(Saved::New(selection))
    }

    async fn edit(&self, id: SelectionId) -> Result<Option<(Selection, Box<dyn Edit>)>, Fault> {
        let transaction = self.transaction(Workload::WriteRequest).await?;
        let rows = transaction.query(LOCK, &[&id.uuid()]).await?;
        let Some(selection) = rows.first().map(row::read) else { return Ok(None) };
        let edit = Box::new(LockedSelection::new(&selection, transaction));
        Ok(Some((selection, edit)))
    }

    async fn find(&self, id: SelectionId) -> Result<Option<Selection>, Fault> {
        let rows = self.read(FIND, &[&id.uuid()]).await?;
        Ok(rows.first().map(row::read))
    }

    async fn find_public(&self, code: &PublicCode) -> Result<Option<LinkedSelection>, Fault> {
        let rows = self.read(FIND_PUBLIC, &[&code.as_str()]).await?;
        Ok(rows.first().map(|row| LinkedSelection {
            selection: row::read(row),
            recipient: row.get::<_, Option<Uuid>>("recipient_id").map(UserId::from),
        }))
    }

    async fn find_sent(
        &self,
        ids: &[SelectionId],
        owner: UserId,
        investor: UserId,
    ) -> Result<Vec<SentSelection>, Fault> {
        let ids = column(ids, |id| id.uuid());
        let reader = self.reader(Workload::ReadRequest).await?;
        let selections = reader.query(FIND_OWN, &[&MAX_ITEMS, &ids, &owner.uuid()]).await?;
        let shares = column(&reader.query(SHARES_TO_INVESTOR, &[&ids, &investor.uuid()]).await?, read_share);
        Ok(column(&selections, |row| {
            let selection = row::read(row);
            let shares =
                shares.iter().filter(|share| share.selection == selection.state().id).cloned().collect();
            SentSelection { selection, shares }
        }))
    }

    async fn list_shares(&self, selection: SelectionId, page: PageRequest) -> Result<Page<Share>, Fault> {
        let after_time = page.after.map(|cursor| cursor.at);
        let after_id = page.after.map_or(Uuid::nil(), |cursor| cursor.id);
        let rows =
            self.read_page(LIST_SHARES, &[&selection.uuid(), &after_time, &after_id, &page.rows()]).await?;
        let cursor = |share: &Share| Cursor { at: share.shared_at, number: 0, id: share.id.uuid() };
        Ok(page.cut(column(&rows, read_share), cursor))
    }

    async fn list(&self, owner: UserId, page: PageRequest) -> Result<Page<Selection>, Fault> {
        let after_time = page.after.map(|cursor| cursor.at);
        let after_id = page.after.map_or(Uuid::nil(), |cursor| cursor.id);
        let rows =
            self.read(LIST, &[&MAX_ITEMS, &owner.uuid(), &after_time, &after_id, &page.rows()]).await?;
        let item_count = |selection: &Selection| selection.state().items.len();
        Ok(page.cut(column(&rows, row::read), cursor).cut_to_size(
            Objects::MOST_ON_A_PAGE,
            item_count,
            cursor,
        ))
    }

    async fn insert_snapshot(
        &self,
        snapshot: Snapshot,
        taken_by: &str,
    ) -> Result<Saved<(Snapshot, String)>, Fault> {
        let mut transaction = self.transaction(Workload::WriteRequest).await?;
        // Without this lock, an erasure of the owner could miss the snapshot.
        if transaction.query(KEEP_FROM_ERASURE, &[&snapshot.selection.state().id.uuid()]).await?.is_empty() {
            return Err(Fault::unavailable("the selection", "its owner has just been erased"));
        }
        let id = snapshot.id.uuid();
        let extra_values: Parameters = &[&id, &snapshot.taken_at, &taken_by];
        let is_new = row::write(&transaction, INSERT_SNAPSHOT, &snapshot.selection, extra_values).await?;
        if is_new {
            transaction.commit().await?;
            return Ok(Saved::New((snapshot, taken_by.into())));
        }
        let existing = transaction.one(FIND_SNAPSHOT, &[&id]).await?;
        Ok(Saved::Existing((read_snapshot(&existing), existing.get("taken_by"))))
    }

    async fn find_snapshot(&self, id: SnapshotId) -> Result<Option<Snapshot>, Fault> {
        let rows = self.read(FIND_SNAPSHOT, &[&id.uuid()]).await?;
        Ok(rows.first().map(read_snapshot))
    }
}

fn cursor(selection: &Selection) -> Cursor {
    let state = selection.state();
    Cursor { at: state.created_at, number: 0, id: state.id.uuid() }
}

fn read_snapshot(row: &Row) -> Snapshot {
    Snapshot {
        id: row.get::<_, Uuid>("snapshot_id").into(),
        selection: row::read(row),
        taken_at: row.get("taken_at"),
    }
}
