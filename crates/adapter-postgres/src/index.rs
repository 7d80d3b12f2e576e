//! An index that [`IndexBuilder`](crate::IndexBuilder) builds in the background.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use kernel::Fault;

use crate::Database;
use crate::connection::Workload;

const RECHECK_INTERVAL: Duration = Duration::from_secs(1);
const IS_VALID: &str =
    "SELECT EXISTS (SELECT FROM pg_index WHERE indexrelid = to_regclass($1) AND indisvalid) AS is_valid";

pub(crate) struct Index {
    pub(crate) schema: &'static str,
    /// If the definition changes, the name must change too.
    pub(crate) name: &'static str,
    /// The table without its schema, and the columns.
    pub(crate) definition: &'static str,
    /// An older index that is dropped once this one is valid, so that writes cost no more.
    pub(crate) replaces: Option<&'static str>,
}

impl Index {
    pub(crate) const fn new(schema: &'static str, name: &'static str, definition: &'static str) -> Self {
        Self { schema, name, definition, replaces: None }
    }

    pub(crate) const fn replacing(self, old_name: &'static str) -> Self {
        Self { replaces: Some(old_name), ..self }
    }

    pub(crate) fn full_name(&self) -> String {
        format!("{}.{}", self.schema, self.name)
    }

    /// It uses a connection of its own. A long transaction that has read `pg_index` would block a `VACUUM FULL` of
    /// that table, and every new connection would wait behind the `VACUUM`.
    pub(crate) async fn is_valid(&self, database: &Database) -> Result<bool, Fault> {
        let row = database.reader(Workload::Step).await?.one(IS_VALID, &[&self.full_name()]).await?;
        Ok(row.get("is_valid"))
    }
}

/// Remembers for a moment whether an index can be used.
#[derive(Default)]
pub(crate) struct IndexCheck(Mutex<Option<(Instant, bool)>>);

impl IndexCheck {
    pub(crate) async fn is_valid(&self, index: &Index, database: &Database) -> Result<bool, Fault> {
        let latest = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((checked_at, is_valid)) = *latest()
            && checked_at.elapsed() < RECHECK_INTERVAL
        {
            return Ok(is_valid);
        }
        let is_valid = index.is_valid(database).await?;
        *latest() = Some((Instant::now(), is_valid));
        Ok(is_valid)
    }
}
