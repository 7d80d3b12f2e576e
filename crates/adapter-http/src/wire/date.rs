//! A date in a query parameter.

use time::Date;
use time::macros::format_description;

use crate::problem::{ApiResult, Problem};

/// An empty parameter is the same as none.
pub(crate) fn parse_date(name: &str, text: Option<String>) -> ApiResult<Option<Date>> {
    let Some(text) = text.filter(|text| !text.is_empty()) else { return Ok(None) };
    match Date::parse(&text, format_description!("[year]-[month]-[day]")) {
        Ok(date) if date.year() >= 1000 => Ok(Some(date)),
        _ => Err(Problem::invalid(format!("{name}: it is not a date such as 2026-03-01"))),
    }
}
