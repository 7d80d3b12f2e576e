use async_trait::async_trait;
use domain_feeds::{Action, ActionEntry, ActionFeed, ActionKind};
use domain_personal_data::WithOrigin;
use kernel::{Fault, Page, PageRequest};
use tokio_postgres::Row;
use uuid::Uuid;

use super::{PageStart, read_position};
use crate::Database;
use crate::columns::{column, sorted};
use crate::connection::{Connection, Parameters};
use crate::inbox::Apply;
use crate::tombstones::Tombstones;

const INSERT: &str = "
    INSERT INTO user_activity.user_actions
        (source_message_id, occurred_at, version, type, user_id, selection_id, selection_name, property_object_id)
    SELECT unnest($1::uuid[]), unnest($2::timestamptz[]), unnest($3::bigint[]), unnest($4::text[]),
        unnest($5::uuid[]), unnest($6::uuid[]), unnest($7::text[]), unnest($8::uuid[])
    ON CONFLICT (source_message_id) DO NOTHING";
const FIRST_OWNER: &str = "
    SELECT user_id FROM user_activity.user_actions WHERE selection_id = $1 AND selection_name IS NOT NULL
    ORDER BY occurred_at, version LIMIT 1";

#[async_trait]
impl Apply for WithOrigin<Action> {
    async fn apply(transaction: &Connection, actions: &[Self]) -> Result<usize, Fault> {
        let tombstones = Tombstones::of(transaction, actions.iter().map(|action| action.event.user)).await?;
        let mut rows = sorted(actions, |action| action.event.position.message_id);
        rows.retain(|action| !tombstones.cover(action.event.user, &action.origin));
        let rows = column(&rows, |action| &action.event);
        let columns: Parameters = &[
            &column(&rows, |action| action.position.message_id),
            &column(&rows, |action| action.position.occurred_at),
            &column(&rows, |action| action.position.version),
            &column(&rows, |action| action.kind.name()),
            &column(&rows, |action| action.user),
            &column(&rows, |action| action.selection),
            &column(&rows, |action| &action.name),
            &column(&rows, |action| action.object),
        ];
        let inserted = transaction.execute(INSERT, columns).await?;
        Ok(inserted as usize)
    }
}

#[async_trait]
impl ActionFeed for Database {
    async fn actions(&self, user: Uuid, page: PageRequest) -> Result<Page<ActionEntry>, Fault> {
        let start = PageStart::of(page);
        let values: Parameters =
            &[&user, &start.occurred_at, &start.version, &start.message_id, &page.rows()];
        let rows = self.read(include_str!("actions.sql"), values).await?;
        // We cut the page before we drop rows of unknown types, so that the cursor moves past those too.
        let Page { items, next, as_of } = page.cut(rows, |row| read_position(row).into());
        Ok(Page { items: items.iter().filter_map(read_entry).collect(), next, as_of })
    }

    async fn owner_of(&self, selection: Uuid) -> Result<Option<Uuid>, Fault> {
        Ok(self.read(FIRST_OWNER, &[&selection]).await?.first().map(|row| row.get("user_id")))
    }
}

/// Returns `None` for a type of action that only a newer release knows.
pub(super) fn read_kind(row: &Row) -> Option<ActionKind> {
    row.get::<_, &str>("type").parse().ok()
}
fn read_entry(row: &Row) -> Option<ActionEntry> {
    let action = Action {
        position: read_position(row),
        kind: read_kind(row)?,
        user: row.get("user_id"),
        selection: row.get("selection_id"),
        name: row.get("selection_name"),
        object: row.get("property_object_id"),
    };
    Some(ActionEntry { action, latest_name: row.get("latest_name"), deleted: row.get("deleted") })
}
