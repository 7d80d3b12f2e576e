use async_trait::async_trait;
use kernel::Fault;
use time::OffsetDateTime;
use usecases::settings::{SettingStore, Settings, StoredSettings};

use crate::Database;
use crate::connection::{Parameters, Workload};

/// It has one row even if no setting is stored.
const READ: &str =
    "SELECT now(), name, value, chosen_at FROM (SELECT) one LEFT JOIN engagement.settings ON true";
const CHOOSE: &str = "
    INSERT INTO engagement.settings AS stored SELECT unnest($1::text[]), unnest($2::text[]), $3
    ON CONFLICT (name) DO UPDATE SET value = excluded.value, chosen_at = $3 WHERE stored.chosen_at < $3";

// An instance that only serves the API has no connections for background work, so these count as requests.
#[async_trait]
impl SettingStore for Database {
    async fn settings(&self) -> Result<StoredSettings, Fault> {
        let rows = self.read(READ, &[]).await?;
        let mut stored = StoredSettings {
            values: Settings::default(),
            chosen_at: Default::default(),
            now: rows[0].get("now"),
        };
        for row in rows {
            let Some(name) = row.get::<_, Option<String>>("name") else { continue };
            stored.values.0.insert(name.clone(), row.get("value"));
            stored.chosen_at.insert(name, row.get("chosen_at"));
        }
        Ok(stored)
    }

    async fn choose(&self, Settings(values): &Settings, chosen_at: OffsetDateTime) -> Result<(), Fault> {
        let columns: Parameters =
            &[&Vec::from_iter(values.keys()), &Vec::from_iter(values.values()), &chosen_at];
        self.write(Workload::WriteRequest, CHOOSE, columns).await.map(drop)
    }
}
