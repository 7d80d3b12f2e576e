use std::time::Duration;

use async_trait::async_trait;
use kernel::Fault;
use messaging::lease::Leases;
use uuid::Uuid;

use crate::Database;
use crate::connection::{Durability, Parameters, Workload};

const ACQUIRE: &str = "
    INSERT INTO engagement.leases AS lease VALUES ($1, $2, now() + make_interval(secs => $3))
    ON CONFLICT (name) DO UPDATE SET holder = $2, expires_at = excluded.expires_at
    WHERE lease.holder = $2 OR lease.expires_at < now()
    RETURNING name";

#[async_trait]
impl Leases for Database {
    // It counts as a request, because busy workers may hold every connection for background work.
    async fn acquire_lease(&self, name: &str, holder: Uuid, duration: Duration) -> Result<bool, Fault> {
        let values: Parameters = &[&name, &holder, &duration.as_secs_f64()];
        let acquired =
            self.query_and_commit(Workload::WriteRequest, Durability::MayBeUndone, "", ACQUIRE, values);
        Ok(!acquired.await?.is_empty())
    }
}
