//! Decodes a view-ended event into a view that may be counted.

use std::sync::Arc;

use contracts::{Fields, scalar};
use domain_views::{Limits, View, ViewValues};
use messaging::clock::Clock;
use messaging::consuming::{Decoder, Poison, Record};
use time::OffsetDateTime;

use crate::settings::CurrentLimits;

#[derive(Clone)]
pub struct ViewDecoder {
    pub limits: CurrentLimits,
    pub clock: Arc<dyn Clock>,
}

impl Decoder for ViewDecoder {
    type Event = View;

    fn decode(&self, _record: &Record, fields: &Fields<'_>) -> Result<View, Poison> {
        read_view(fields, &self.limits.get(), self.clock.now())
    }
}

pub fn read_view(fields: &Fields<'_>, limits: &Limits, now: OffsetDateTime) -> Result<View, Poison> {
    let report = ViewValues {
        id: fields.get("PropertyObjectViewId", scalar::id)?.into(),
        object: fields.get("PropertyObjectId", scalar::id)?.into(),
        duration: fields.get("DurationSeconds", scalar::seconds)?,
        last_activity_at: fields.get("LastActivityAt", scalar::time)?,
    };
    View::admit(report, limits, now)
        .map_err(|rejection| Poison { code: rejection.code(), detail: rejection.to_string() })
}
