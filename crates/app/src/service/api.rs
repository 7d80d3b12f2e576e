use std::sync::Arc;

use adapter_http::{Api, Verifier};
use anyhow::Result;
use usecases::clock::SystemClock;
use usecases::selections::Selections;

use super::Service;

impl Service {
    pub(super) fn api(&self, verifier: Verifier) -> Result<Api> {
        let (database, http, clock) =
            (Arc::new(self.database.clone()), &self.settings.http, Arc::new(SystemClock));
        Ok(Api {
            verifier,
            writes: http.rate_limit(),
            max_body_bytes: http.max_body_bytes.into(),
            counters: database.clone(),
            selections: Selections { store: database, favorites: http.favorites()?, clock },
        })
    }
}
