//! The background workers of each role.

use std::sync::Arc;

use anyhow::Result;
use messaging::batch_size::BatchJob;
use messaging::clock::SystemClock;
use messaging::consuming::{CatchUp, Lane};
use messaging::publishing::Relay;
use tokio_util::sync::CancellationToken;
use usecases::decisions::{self, AdjustmentKeeper};
use usecases::personal_data::MarkerKeeper;
use usecases::popularity::{Ranker, ViewerCleaner};
use usecases::tracking::{Closer, RawViewCleaner};

use super::{Service, StartupLatches, personal_data};
use crate::consumers::{self, POPULARITY};
use crate::supervisor::Supervisor;

impl Service {
    pub(super) fn start_relay(&self, latches: &StartupLatches, supervisor: &mut Supervisor) -> Result<()> {
        let store = Arc::new(self.database.clone());
        let started = [&latches.schema, &latches.topics];
        let markers = MarkerKeeper {
            markers: store.clone(),
            personal_data: personal_data(&self.database, Some(&self.kafka))?,
        };
        supervisor.repeat_abortable("erasures", &started, markers.into_worker());
        let adjustments =
            AdjustmentKeeper { store: store.clone(), catch_up: self.catch_up(decisions::CONSUMER)? };
        supervisor.repeat_abortable("adjustments", &started, adjustments.into_worker());
        self.start_consumer(decisions::CONSUMER, 1, &started, supervisor);

        let kafka = self.kafka.clone();
        supervisor.repeat("relay", &started, move || {
            Ok(Relay::new(store, kafka.publisher()?, Arc::new(SystemClock)))
        });
        Ok(())
    }

    pub(super) fn start_jobs(&self, latches: &StartupLatches, supervisor: &mut Supervisor) -> Result<()> {
        let store = Arc::new(self.database.clone());
        let clock = Arc::new(SystemClock);
        let catch_up = self.catch_up(POPULARITY)?;

        let closer = Closer { store: store.clone(), clock: clock.clone(), limits: self.limits.clone() };
        let ranker = Ranker { store: store.clone(), clock: clock.clone() };
        let viewer_cleaner = ViewerCleaner { store: store.clone(), clock: clock.clone(), catch_up };
        let raw_view_cleaner = RawViewCleaner { store, clock, limits: self.limits.clone() };
        supervisor.repeat("closer", &[&latches.settings], || Ok(closer.into_worker()));
        supervisor.repeat("retention", &[&latches.settings], || Ok(raw_view_cleaner.into_worker()));
        supervisor.repeat("ranking", &[&latches.settings], || Ok(ranker.into_worker()));
        supervisor.repeat("viewer-retention", &[&latches.settings], || Ok(viewer_cleaner.into_worker()));
        Ok(())
    }

    fn catch_up(&self, name: &'static str) -> Result<CatchUp> {
        let consumer = consumers::named(name, &self.database, &self.limits);
        Ok(CatchUp::new(consumer, self.kafka.reader(&self.database.prefix().group(name))?))
    }

    pub(super) fn start_consumer(
        &self,
        name: &'static str,
        lanes: u8,
        latches: &[&CancellationToken],
        supervisor: &mut Supervisor,
    ) {
        let consumer = consumers::named(name, &self.database, &self.limits);
        for _ in 0..lanes {
            let consumer = consumer.clone();
            let kafka = self.kafka.clone();
            let group = self.database.prefix().group(name);
            supervisor.repeat(name, latches, move || {
                let subscription = kafka.subscribe(&group, &consumer.topics, consumer.batches)?;
                Ok(Lane::new(consumer, subscription, kafka.reader(&group)?, Arc::new(SystemClock)))
            });
        }
    }
}
