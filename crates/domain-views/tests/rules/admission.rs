use domain_views::{Limits, View, ViewValues};
use time::macros::datetime;
use time::{Duration, OffsetDateTime};
use uuid::Uuid;

use crate::NOW;

fn admit(duration: Duration, last_activity_at: OffsetDateTime) -> Result<View, &'static str> {
    let id = Uuid::from_u128(1);
    let report = ViewValues { id: id.into(), object: id.into(), duration, last_activity_at };
    View::admit(report, &Limits::default(), NOW).map_err(|rejection| rejection.code())
}

#[test]
fn a_duration_from_zero_to_the_limit_is_admitted() {
    assert!(admit(Duration::ZERO, NOW).is_ok());
    assert!(admit(Duration::DAY, NOW).is_ok());
    assert_eq!(admit(-Duration::NANOSECOND, NOW), Err("VIEW_NEGATIVE_DURATION"));
    assert_eq!(admit(Duration::DAY + Duration::MICROSECOND, NOW), Err("VIEW_DURATION_TOO_LONG"));
}

#[test]
fn a_time_from_2000_to_an_hour_ahead_is_admitted() {
    for at in [datetime!(2000-01-01 0:00 UTC), NOW + Duration::HOUR] {
        assert!(admit(Duration::SECOND, at).is_ok(), "{at}");
    }
    let too_late = NOW + Duration::HOUR + Duration::MICROSECOND;
    for at in [datetime!(2000-01-01 0:00 +1), too_late, datetime!(9999-12-31 23:59:59 -1)] {
        assert_eq!(admit(Duration::SECOND, at), Err("VIEW_TIME_OUT_OF_RANGE"), "{at}");
    }
}

#[test]
fn a_view_is_truncated_to_microseconds() {
    let view = admit(Duration::new(42, 123_456_700), datetime!(2026-03-01 12:00:10.1234567 +3)).unwrap();
    assert_eq!(view.duration(), Duration::new(42, 123_456_000));
    assert_eq!(view.last_activity_at(), datetime!(2026-03-01 9:00:10.123456 UTC));
}

#[test]
fn the_widest_limits_admit_what_any_setting_would() {
    let longest = Duration::seconds(u32::MAX.into());
    let values = ViewValues { duration: longest, ..admit(Duration::ZERO, NOW).unwrap().into() };
    assert!(View::admit(values, &Limits::widest(), NOW).is_ok());
}

#[test]
fn only_an_event_that_equals_the_ledgers_row_can_have_counted() {
    let event = admit(Duration::SECOND, NOW).unwrap();
    let row = ViewValues::from(event);
    assert!(event.has_counted_as(row));
    assert!(!event.has_counted_as(ViewValues { duration: Duration::MINUTE, ..row }));
    assert!(!event.has_counted_as(ViewValues { object: Uuid::from_u128(2).into(), ..row }));
}
