//! Single values, in the forms that .NET producers write. An error completes the sentence
//! "the field is X, which ...".

use time::format_description::well_known::{Iso8601, Rfc3339};
use time::{Duration, OffsetDateTime, PrimitiveDateTime, UtcOffset};
use uuid::Uuid;

pub type Parsed<T> = Result<T, &'static str>;

/// A Guid in any case, with or without hyphens, braces or parentheses.
pub fn id(text: &str) -> Parsed<Uuid> {
    let bare = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(text);
    match Uuid::try_parse(bare) {
        Ok(id) if id.is_nil() => Err("is the all-zero id"),
        Ok(id) => Ok(id),
        Err(_) => Err("is not a UUID"),
    }
}

/// A time with any UTC offset. It may lie outside the years that can be stored.
pub fn time(text: &str) -> Parsed<OffsetDateTime> {
    OffsetDateTime::parse(text, &Rfc3339).or_else(|_| OffsetDateTime::parse(text, &Iso8601::PARSING)).map_err(
        |_| match PrimitiveDateTime::parse(&text.replacen(' ', "T", 1), &Iso8601::PARSING) {
            Ok(_) => "has no UTC offset and is therefore ambiguous",
            Err(_) => "is not an RFC 3339 time",
        },
    )
}

/// A [`time`] as it is stored: in UTC, and cut to microseconds.
pub fn storable_time(text: &str) -> Parsed<OffsetDateTime> {
    let utc = time(text)?.checked_to_offset(UtcOffset::UTC).filter(|utc| utc.year() >= 1);
    utc.map(OffsetDateTime::truncate_to_microsecond).ok_or("is outside the years 1 to 9999")
}

/// A number of seconds, with or without a fraction.
pub fn seconds(text: &str) -> Parsed<Duration> {
    match text.parse::<f64>() {
        Ok(seconds) if seconds.is_finite() => Ok(Duration::saturating_seconds_f64(seconds)),
        _ => Err("is not a number of seconds"),
    }
}

/// A whole number, also when written as `1.0`.
pub fn integer(text: &str) -> Parsed<i64> {
    let whole = text.split_once('.').filter(|(_, fraction)| fraction.bytes().all(|digit| digit == b'0'));
    whole.map_or(text, |(whole, _)| whole).parse().map_err(|_| "is not a whole number")
}
