//! A date or a time in a query parameter.

use time::macros::format_description;
use time::{Date, OffsetDateTime, UtcOffset};

use crate::problem::{ApiResult, Problem};

/// An empty parameter is the same as none.
pub(crate) fn parse_date(name: &str, text: Option<String>) -> ApiResult<Option<Date>> {
    let Some(text) = text.filter(|text| !text.is_empty()) else { return Ok(None) };
    match Date::parse(&text, format_description!("[year]-[month]-[day]")) {
        Ok(date) if date.year() >= 1000 => Ok(Some(date)),
        _ => Err(Problem::invalid(format!("{name}: it is not a date such as 2026-03-01"))),
    }
}

/// The database's driver would panic at a time that has no year in UTC.
pub(crate) fn time_in_utc(name: &str, time: Option<OffsetDateTime>) -> ApiResult<Option<OffsetDateTime>> {
    let too_late = || Problem::invalid(format!("{name}: it is after the year 9999"));
    time.map(|time| time.checked_to_offset(UtcOffset::UTC).ok_or_else(too_late)).transpose()
}
