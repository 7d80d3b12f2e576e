//! Which user a session belongs to.

use async_trait::async_trait;
use domain_popularity::{Calendar, SignIn, SignInTable};
use kernel::Fault;
use uuid::Uuid;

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
/// Any number of users may share a session's id, so this reads only the first.
const FIND: &str = "
    SELECT first.* FROM unnest($1::uuid[]) session, LATERAL (
        SELECT * FROM popularity.sign_ins WHERE session_id = session ORDER BY first_view_at, user_id LIMIT 1) first";
pub(super) const DELETE_EXPIRED: &str = "
    DELETE FROM popularity.sign_ins WHERE ctid = ANY (ARRAY (
        SELECT ctid FROM popularity.sign_ins WHERE latest_day <= $1 LIMIT $2 FOR UPDATE SKIP LOCKED))";

#[async_trait]
impl SignInTable for Connection {
    async fn add_sign_ins(&self, sign_ins: &[SignIn], calendar: &Calendar) -> Result<(), Fault> {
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
        self.execute(&format!("{STORE} {queue}"), columns).await.map(drop)
    }

    async fn sign_ins_of(&self, sessions: &[Uuid]) -> Result<Vec<SignIn>, Fault> {
        if sessions.is_empty() {
            return Ok(Vec::new());
        }
        Ok(column(&self.query(FIND, &[&sessions]).await?, |row| SignIn {
            viewed_at: row.get("first_view_at"),
            user: row.get("user_id"),
            session: row.get("session_id"),
        }))
    }
}
