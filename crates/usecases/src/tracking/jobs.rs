//! Role `jobs`. Any number of instances may run both: each passes over the rows that another holds.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use kernel::Fault;

use super::RawViews;
use crate::clock::Clock;
use crate::worker::{Next, Worker};

const VIEWS_A_STEP: u32 = 1000;

/// Ends the views that have gone silent. It adds nothing for the silence.
pub struct Closer {
    pub store: Arc<dyn RawViews>,
    pub clock: Arc<dyn Clock>,
    pub idle: time::Duration,
}

#[async_trait]
impl Worker for Closer {
    async fn run_once(&mut self) -> Result<Next, Fault> {
        let now = self.clock.now();
        let closed = self.store.close_silent(now - self.idle, now, VIEWS_A_STEP).await?;
        Ok(if closed == VIEWS_A_STEP { Next::Now } else { Next::After(Duration::from_secs(1)) })
    }
}

/// Deletes old raw views. The counters and the ledger do not depend on them.
pub struct Retention {
    pub store: Arc<dyn RawViews>,
    pub clock: Arc<dyn Clock>,
    pub months: u16,
}

#[async_trait]
impl Worker for Retention {
    async fn run_once(&mut self) -> Result<Next, Fault> {
        let deleted = self.store.delete_old(self.months, self.clock.now(), VIEWS_A_STEP).await?;
        // Even a backlog is in no hurry, so requests get the database between two steps.
        let pause = if deleted == VIEWS_A_STEP { Duration::from_millis(50) } else { Duration::from_secs(60) };
        Ok(Next::After(pause))
    }
}
