use std::sync::Arc;

use usecases::clock::SystemClock;
use usecases::tracking::{Closer, Retention};

use super::{Gates, Service};
use crate::supervisor::Supervisor;

impl Service {
    pub(super) fn jobs(&self, gates: &Gates, tasks: &mut Supervisor) {
        let (store, clock, settings) =
            (Arc::new(self.database.clone()), Arc::new(SystemClock), &self.settings.tracking);
        let closer = Closer { store: store.clone(), clock: clock.clone(), idle: settings.idle() };
        let retention = Retention { store, clock, months: settings.view_retention_months };
        tasks.repeat("closer", &[&gates.schema], || Ok(closer));
        tasks.repeat("retention", &[&gates.schema], || Ok(retention));
    }
}
