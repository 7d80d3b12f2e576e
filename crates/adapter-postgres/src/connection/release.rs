//! What happens to a connection that is dropped in the middle of something.

use std::time::Duration;

use deadpool::managed::Object;
use tokio::sync::OwnedSemaphorePermit;
use tokio::time::timeout;

use super::Connector;
use crate::Database;

const ROLLBACK_TIMEOUT: Duration = Duration::from_secs(1);
const RECONNECT_INTERVAL: Duration = Duration::from_secs(4);

/// A connection with its place in the budget. Dropping it returns both.
pub(super) struct Borrowed {
    pub(super) connection: Object<Connector>,
    pub(super) _permits: Vec<OwnedSemaphorePermit>,
}

impl Borrowed {
    /// Closes the connection instead of returning it to the pool. The server then ends the running statement.
    ///
    /// This is the only way in which we stop a statement. A cancel request can get lost, can hit a later statement,
    /// and can crash PgBouncer 1.18.
    pub(super) fn close(self) {
        drop(Object::take(self.connection));
    }

    /// The connection returns to the pool only if the rollback succeeds in time.
    pub(super) async fn roll_back(self) {
        let result = timeout(ROLLBACK_TIMEOUT, self.connection.client.batch_execute("ROLLBACK")).await;
        if !matches!(result, Ok(Ok(()))) {
            self.close();
        }
    }

    /// A commit that waits for a synchronous standby goes on waiting when its connection is closed. So it keeps its
    /// place in the pool until it ends, or until we have reached another primary.
    pub(super) async fn wait_for_commit(self, database: Database) {
        let mut current_server = database.pool.manager().current_server.subscribe();
        let is_replaced = async {
            // An old primary goes on answering reads, and only a new connection can find its successor.
            while *current_server.borrow_and_update() == self.connection.server {
                if timeout(RECONNECT_INTERVAL, current_server.changed()).await.is_err() {
                    database.close_idle_connections();
                }
            }
        };
        // The server answers in order, so an empty statement is answered after the commit.
        let has_ended = tokio::select! {
            result = self.connection.client.batch_execute("") => result.is_ok(),
            () = is_replaced => false,
        };
        if !has_ended {
            self.close();
        }
    }
}
