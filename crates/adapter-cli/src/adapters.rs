//! How a command reaches the other adapters. The binary fills this in, because only it knows them.

use anyhow::Result;
use usecases::files::ExportFormat;
use usecases::installation::Installation;

use crate::settings::{DatabaseSettings, KafkaSettings};

/// What a command does with the database.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// A standby will do.
    Status,
    Read,
    /// It writes, or would without `--dry-run`. So the schema must be the binary's own.
    Write,
    /// It also keeps temporary tables and a lock from one transaction to the next.
    Recount,
}

pub struct Adapters {
    pub installation: fn(Access, &DatabaseSettings, Option<&KafkaSettings>) -> Result<Installation>,
    pub files: &'static dyn ExportFormat,
    pub dev_stats_schema: fn() -> String,
}

impl Adapters {
    pub(crate) async fn connect(
        &self,
        access: Access,
        database: &DatabaseSettings,
        kafka: Option<&KafkaSettings>,
    ) -> Result<Installation> {
        let installation = (self.installation)(access, database, kafka)?;
        if matches!(access, Access::Write | Access::Recount) {
            installation.store.require_same_schema().await?;
        }
        Ok(installation)
    }
}
