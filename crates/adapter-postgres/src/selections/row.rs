//! A selection as a row. A snapshot has the same columns.

use domain_selections::{Details, Item, PublicCode, Selection, State};
use kernel::Fault;
use time::OffsetDateTime;
use tokio_postgres::Row;
use tokio_postgres::types::ToSql;
use uuid::Uuid;

use crate::session::{Parameters, Session};

/// The columns, in the order of `$1` to `$12`.
macro_rules! columns {
    () => {
        "id, owner_id, name, description, public_code, version, item_ids, item_objects, item_added_at, created_at, updated_at, deleted"
    };
}
pub(super) use columns;

/// Runs a statement that takes the selection's columns and then `more`. Returns whether it wrote a row.
pub(super) async fn write(
    session: &Session,
    sql: &str,
    selection: &Selection,
    more: Parameters<'_>,
) -> Result<bool, Fault> {
    let State { id, owner, details, public_code, items, version, created_at, updated_at, deleted, .. } =
        selection.state();
    let (item_ids, objects): (Vec<_>, Vec<_>) =
        items.iter().map(|item| (item.id.uuid(), item.object.uuid())).unzip();
    let added_at: Vec<_> = items.iter().map(|item| item.added_at).collect();
    let (id, owner, name, description, code) =
        (id.uuid(), owner.uuid(), details.name(), details.description(), public_code.as_str());
    let columns: [&(dyn ToSql + Sync); 12] = [
        &id,
        &owner,
        &name,
        &description,
        &code,
        version,
        &item_ids,
        &objects,
        &added_at,
        created_at,
        updated_at,
        deleted,
    ];
    Ok(session.execute(sql, &[&columns, more].concat()).await? > 0)
}

pub(super) fn read(row: &Row) -> Selection {
    let uuid = |column| row.get::<_, Uuid>(column);
    let details = Details::restore(row.get("name"), row.get("description"));
    let code = PublicCode::new(row.get("public_code")).expect("only valid codes are stored");
    let mut state =
        State::new(uuid("id").into(), uuid("owner_id").into(), details, code, row.get("created_at"));
    let [ids, objects] = ["item_ids", "item_objects"].map(|column| row.get::<_, Vec<Uuid>>(column));
    let items = ids.into_iter().zip(objects).zip(row.get::<_, Vec<OffsetDateTime>>("item_added_at"));
    state.items = items
        .map(|((id, object), added_at)| Item { id: id.into(), object: object.into(), added_at })
        .collect();
    state.version = row.get("version");
    state.updated_at = row.get("updated_at");
    state.deleted = row.get("deleted");
    Selection::restore(state)
}
