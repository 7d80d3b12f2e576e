use std::sync::Arc;

use adapter_postgres::Database;
use domain_views::Limits;
use usecases::clock::SystemClock;
use usecases::consuming::{Consumer, Intake, Lane, intake};
use usecases::feeds::{ActionDecoder, AdditionDecoder, AttachmentDecoder};
use usecases::views::ViewDecoder;

use super::{Gates, Service};
use crate::supervisor::Supervisor;

/// A consumer's decoder, joined to its store.
pub(crate) fn intake_of(consumer: Consumer, database: &Database, limits: Limits) -> Arc<dyn Intake> {
    let database = database.clone();
    match consumer {
        Consumer::Views => intake(ViewDecoder { limits, clock: Arc::new(SystemClock) }, database),
        Consumer::Actions => intake(ActionDecoder, database),
        Consumer::Crm => intake(AttachmentDecoder, database),
        Consumer::Funnel => intake(AdditionDecoder, database),
    }
}

impl Service {
    pub(super) fn consume(&self, consumer: Consumer, gates: &Gates, tasks: &mut Supervisor) {
        let intake = intake_of(consumer, &self.database, self.settings.views.limits());
        for _ in 0..self.lanes {
            let (kafka, prefix, intake) = (self.kafka.clone(), self.prefix.clone(), intake.clone());
            tasks.repeat(consumer.name(), &[&gates.schema, &gates.topics], move || {
                let subscription = kafka.subscribe(&prefix.group(consumer), &prefix.topics_of(consumer))?;
                Ok(Lane::new(subscription, intake, Arc::new(SystemClock)))
            });
        }
    }
}
