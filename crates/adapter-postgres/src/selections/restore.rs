//! Repeats what an owner had taken back, after a restore has undone that.

use domain_selections::{Fault, Selection};
use time::OffsetDateTime;
use usecases::selections::random_public_code;
use uuid::Uuid;

use super::edit::{UPDATE, find_share, write_link};
use super::row;
use super::store::LOCK;
use crate::connection::Connection;

pub(crate) async fn withdraw_link_again(
    transaction: &Connection,
    selection: Uuid,
    share: Uuid,
    at: OffsetDateTime,
) -> Result<(), Fault> {
    let Some(mut share) = find_share(transaction, selection.into(), share.into()).await? else {
        return Ok(());
    };
    share.withdraw_link(at);
    write_link(transaction, &share).await
}

/// The copy does not have the code that the owner got, so the selection gets another one.
pub(crate) async fn replace_code_again(transaction: &Connection, id: Uuid) -> Result<(), Fault> {
    let replace_unless_deleted = |selection: &mut Selection| {
        if let Ok(editor) = selection.edit_as(selection.state().owner) {
            editor.replace_public_code(random_public_code());
        }
    };
    change(transaction, id, replace_unless_deleted).await
}

pub(crate) async fn delete_again(
    transaction: &Connection,
    id: Uuid,
    version: i64,
    at: OffsetDateTime,
) -> Result<(), Fault> {
    change(transaction, id, |selection| selection.repeat_deletion(version, at)).await
}

/// The selection may be newer than the backup, and then there is nothing to change.
async fn change(
    transaction: &Connection,
    id: Uuid,
    operation: impl FnOnce(&mut Selection),
) -> Result<(), Fault> {
    let Some(mut selection) = transaction.query(LOCK, &[&id]).await?.first().map(row::read) else {
        return Ok(());
    };
    operation(&mut selection);
    row::write(transaction, UPDATE, &selection, &[]).await.map(drop)
}
