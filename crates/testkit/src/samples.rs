//! Values for tests, made from small numbers.

use domain_views::{
    Consent, FileRow, Limits, Note, ObjectId, OpeningTotal, RecountStore, Totals, View, ViewValues,
};
use messaging::consuming::{Partition, Record};
use telemetry::NoProgress;
use time::macros::datetime;
use time::{Duration, OffsetDateTime};
use usecases::files::FileRows;
use usecases::recount::RecountOptions;
use usecases::recount::adjustments::Adjuster;
use uuid::Uuid;

pub const START: OffsetDateTime = datetime!(2026-03-01 0:00 UTC);

pub fn id<Id: From<Uuid>>(number: u128) -> Id {
    Uuid::from_u128(number).into()
}

pub fn object(number: u128) -> ObjectId {
    id(number)
}

/// A view that lasted `seconds`, and ended `ended_at` seconds after [`START`].
pub fn view(number: u128, object: u128, seconds: i64, ended_at: i64) -> View {
    admit(ViewValues {
        id: id(number),
        object: id(object),
        duration: Duration::seconds(seconds),
        last_activity_at: START + Duration::seconds(ended_at),
    })
}

pub fn admit(report: ViewValues) -> View {
    View::admit(report, &Limits::default(), report.last_activity_at).unwrap()
}

/// Totals whose last view was `last_viewed_at` seconds after [`START`].
pub fn totals(views: u64, seconds: i64, last_viewed_at: i64) -> Totals {
    Totals::new(views, Duration::seconds(seconds), START + Duration::seconds(last_viewed_at))
}

pub fn partition(index: i32) -> Partition {
    Partition { topic: "topic".into(), index }
}

pub fn empty_record(topic: &str) -> Record {
    let partition = Partition { topic: topic.into(), index: 0 };
    Record { partition, offset: 0, timestamp: 0, key: None, value: None, headers: Vec::new() }
}

pub fn opening_total(object: u128, totals: Totals) -> OpeningTotal {
    let views = totals.views.cast_signed();
    OpeningTotal::admit(id(object), views, totals.duration, totals.last_viewed_at, START + Duration::DAY)
        .unwrap()
}

/// A file with one value on each line.
pub fn file<T: Send + 'static>(values: Vec<T>) -> FileRows<T> {
    FileRows::new("the file".into(), (1..).zip(values).map(|(line, value)| Ok(FileRow { line, value })))
}

/// It may lower counters.
pub fn adjuster(store: &dyn RecountStore) -> Adjuster<'_> {
    let options = RecountOptions { write: true, consent: Consent::AnyChange, max_listed: 10 };
    Adjuster {
        store,
        note: Note { reason: Some("a test".into()), author: None },
        options,
        progress: &NoProgress,
    }
}
