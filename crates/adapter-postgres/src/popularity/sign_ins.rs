//! Which user a session belongs to.
//!
//! A batch gives its own anonymous views to the users that it can see. It cannot see the views of a batch that runs
//! beside it, so it also queues each session that gets a user. The queue is read under the exclusive lock.

use domain_popularity::{Calendar, SessionUsers, SignIn, ViewChange};
use kernel::Fault;
use uuid::Uuid;

use super::views;
use crate::changes::POPULARITY_SESSIONS;
use crate::columns::column;
use crate::connection::{Connection, Parameters};

const STORE: &str = "
    WITH signed_in AS (
        INSERT INTO popularity.sign_ins AS stored
        SELECT session_id, user_id, min(viewed_at), max(day)
        FROM unnest($1::uuid[], $2::uuid[], $3::timestamptz[], $4::date[]) AS new (session_id, user_id, viewed_at, day)
        GROUP BY session_id, user_id ORDER BY session_id, user_id
        ON CONFLICT (session_id, user_id) DO UPDATE SET
            first_view_at = least(stored.first_view_at, excluded.first_view_at),
            latest_day = greatest(stored.latest_day, excluded.latest_day)
        WHERE excluded.first_view_at < stored.first_view_at OR excluded.latest_day > stored.latest_day
        RETURNING session_id
    )";
const FIND: &str =
    "SELECT session_id, user_id, first_view_at FROM popularity.sign_ins WHERE session_id = ANY($1)";
const DELETE_OWN: &str = "
    DELETE FROM popularity.sign_ins WHERE user_id = $1
    AND session_id = ANY (ARRAY (SELECT session_id FROM popularity.sign_ins WHERE user_id = $1 LIMIT $2))
    RETURNING session_id";
pub(super) const DELETE_EXPIRED: &str = "
    DELETE FROM popularity.sign_ins WHERE ctid = ANY (ARRAY (
        SELECT ctid FROM popularity.sign_ins WHERE latest_day <= $1 LIMIT $2 FOR UPDATE SKIP LOCKED))";

pub(super) async fn store(
    transaction: &Connection,
    sign_ins: &[SignIn],
    calendar: &Calendar,
) -> Result<(), Fault> {
    if sign_ins.is_empty() {
        return Ok(());
    }
    let columns: Parameters = &[
        &column(sign_ins, |sign_in| sign_in.session),
        &column(sign_ins, |sign_in| sign_in.user),
        &column(sign_ins, |sign_in| sign_in.viewed_at),
        &column(sign_ins, |sign_in| calendar.day_of(sign_in.viewed_at).date()),
    ];
    let queue = POPULARITY_SESSIONS.insert("TABLE signed_in");
    transaction.execute(&format!("{STORE} {queue}"), columns).await.map(drop)
}

pub(super) async fn find(transaction: &Connection, sessions: &[Uuid]) -> Result<Vec<SignIn>, Fault> {
    if sessions.is_empty() {
        return Ok(Vec::new());
    }
    Ok(column(&transaction.query(FIND, &[&sessions]).await?, |row| SignIn {
        viewed_at: row.get("first_view_at"),
        user: row.get("user_id"),
        session: row.get("session_id"),
    }))
}

/// Gives the anonymous views of these sessions to their users. Some may still count for `former_user`.
pub(super) async fn follow(
    transaction: &Connection,
    sessions: &[Uuid],
    former_user: Option<Uuid>,
) -> Result<Vec<ViewChange>, Fault> {
    let mut sign_ins = find(transaction, sessions).await?;
    sign_ins.sort_by_key(|sign_in| sign_in.session);
    // A session's views can be with the wrong user only if it has several.
    let shared =
        sign_ins.chunk_by(|left, right| left.session == right.session).filter(|users| users.len() > 1);
    let users = shared.flatten().map(|sign_in| sign_in.user).chain(former_user);
    let viewers = Vec::from_iter(users.chain(sessions.iter().copied()));
    let clauses = "viewer_id = ANY($1) AND session_id IN (SELECT unnest($2::uuid[])) ORDER BY id FOR UPDATE";
    let stored = views::select(transaction, clauses, &[&viewers, &sessions]).await?;
    let session_users = SessionUsers::of(sign_ins);
    views::change(transaction, &stored, |_, view| session_users.apply(view)).await
}

/// Deletes up to `limit` sign-ins of a person, and returns their sessions.
pub(super) async fn delete_own(
    transaction: &Connection,
    person: Uuid,
    limit: usize,
) -> Result<Vec<Uuid>, Fault> {
    let rows = transaction.query(DELETE_OWN, &[&person, &(limit as i64)]).await?;
    Ok(column(&rows, |row| row.get("session_id")))
}
