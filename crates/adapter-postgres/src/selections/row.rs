//! Converts between a selection and its row. The row of a snapshot has the same columns.

use domain_selections::{Details, Item, PublicCode, Selection, State};
use kernel::Fault;
use time::OffsetDateTime;
use tokio_postgres::Row;
use uuid::Uuid;

use crate::columns::column;
use crate::connection::{Connection, Parameters};

/// The columns, in the order of `$1` to `$12`.
macro_rules! columns {
    () => {
        "id, owner_id, name, description, public_code, version, item_ids, item_objects, item_added_at, created_at, updated_at, deleted"
    };
}
pub(super) use columns;

/// Runs a statement whose parameters are the selection's columns, followed by `extra_values`.
/// Returns whether it wrote a row.
pub(super) async fn write(
    connection: &Connection,
    sql: &str,
    selection: &Selection,
    extra_values: Parameters<'_>,
) -> Result<bool, Fault> {
    let state = selection.state();
    let values: Parameters = &[
        &state.id.uuid(),
        &state.owner.uuid(),
        &state.details.name(),
        &state.details.description(),
        &state.public_code.as_str(),
        &state.version,
        &column(&state.items, |item| item.id.uuid()),
        &column(&state.items, |item| item.object.uuid()),
        &column(&state.items, |item| item.added_at),
        &state.created_at,
        &state.updated_at,
        &state.deleted,
    ];
    let written_rows = connection.execute(sql, &[values, extra_values].concat()).await?;
    Ok(written_rows > 0)
}

pub(crate) fn read(row: &Row) -> Selection {
    let id: Uuid = row.get("id");
    let owner: Uuid = row.get("owner_id");
    let details = Details::restore(row.get("name"), row.get("description"));
    let code = PublicCode::new(row.get("public_code")).expect("only valid codes are stored");
    let mut state = State::new(id.into(), owner.into(), details, code, row.get("created_at"));
    state.items = read_items(row);
    state.version = row.get("version");
    state.updated_at = row.get("updated_at");
    state.deleted = row.get("deleted");
    Selection::restore(state)
}

/// The items are stored as three arrays of the same length.
fn read_items(row: &Row) -> Vec<Item> {
    let ids: Vec<Uuid> = row.get("item_ids");
    let objects: Vec<Uuid> = row.get("item_objects");
    let times: Vec<OffsetDateTime> = row.get("item_added_at");
    let mut items = Vec::with_capacity(ids.len());
    for ((id, object), added_at) in ids.into_iter().zip(objects).zip(times) {
        items.push(Item { id: id.into(), object: object.into(), added_at });
    }
    items
}
