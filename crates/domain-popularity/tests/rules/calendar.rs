//! Days and ranges.

use domain_popularity::{BadRange, Calendar, Day, DayRange};
use time::macros::{date, datetime};

#[test]
fn a_day_follows_the_zone_through_midnight_and_a_change_of_clocks() {
    let auckland = Calendar { zone: "pacific/auckland".parse().unwrap() };
    assert_eq!(auckland.zone.to_string(), "Pacific/Auckland");
    // On 5 April 2026 the clocks go back from UTC+13 to UTC+12, so that day has 25 hours.
    for (time, date) in [
        (datetime!(2026-04-04 10:59:59 UTC), date!(2026 - 04 - 04)),
        (datetime!(2026-04-04 11:00:00 UTC), date!(2026 - 04 - 05)),
        (datetime!(2026-04-05 11:59:59 UTC), date!(2026 - 04 - 05)),
        (datetime!(2026-04-05 12:00:00 UTC), date!(2026 - 04 - 06)),
    ] {
        assert_eq!(auckland.day_of(time).date(), date, "{time}");
    }
}

#[test]
fn a_range_has_30_days_by_default_and_366_at_most() {
    let today = Day::from(date!(2026 - 03 - 01));
    assert_eq!(DayRange::new(None, None, today), Ok(DayRange { first: today + -29, last: today }));
    assert_eq!(DayRange::new(Some(today + -365), None, today).unwrap().days().count(), 366);
    assert_eq!(DayRange::new(Some(today + -366), None, today), Err(BadRange::TooLong(367)));
    assert_eq!(DayRange::new(Some(today), Some(today + -1), today), Err(BadRange::Backwards));
}
