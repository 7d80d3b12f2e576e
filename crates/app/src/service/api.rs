use std::sync::Arc;

use adapter_http::{Api, Verifier};
use anyhow::Result;

use super::Service;

impl Service {
    pub(super) fn api(&self, verifier: Verifier) -> Result<Api> {
        let database = Arc::new(self.database.clone());
        Ok(Api { verifier, counters: database })
    }
}
