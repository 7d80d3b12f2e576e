//! Parses times and numbers in the forms that databases and spreadsheets write.
//!
//! Each error message is the end of the sentence "the field is X, which ...".

use contracts::scalar::{self, ParseResult};
use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use kernel::TimeZone;
use time::{Duration, OffsetDateTime};

const NOT_A_TIME: &str = "is not a time such as 2026-03-01 09:00:10 or 01.03.2026 9:00:10";
const AMBIGUOUS_DATE: &str =
    "has slashes, so day and month are ambiguous; export it as 2026-03-01 or 01.03.2026";
const MISSING_OFFSET: &str = "has no UTC offset; give its time zone with --time-zone";
const AMBIGUOUS_LOCAL_TIME: &str =
    "happened twice or never in that time zone, because the clocks changed; export it with a UTC offset";
const AMBIGUOUS_NUMBER: &str = "has a separator that may mark a fraction or thousands; \
    export it without digit grouping, and a fraction with two or four decimals";
const BAD_GROUPING: &str = "has separators that do not stand between groups of three digits";

const NO_BREAK_SPACE: char = '\u{a0}';

/// `zone` is used only if the text has no UTC offset.
pub(crate) fn parse_time(text: &str, zone: Option<&TimeZone>) -> ParseResult<OffsetDateTime> {
    let iso_text = to_iso_8601(text)?;
    let timestamp = match iso_text.parse::<Timestamp>() {
        Ok(timestamp) => timestamp,
        Err(_) => parse_local_time(&iso_text, zone)?,
    };
    OffsetDateTime::from_unix_timestamp_nanos(timestamp.as_nanosecond()).map_err(|_| NOT_A_TIME)
}

/// For example, turns `01.03.2026 9:00 UTC` into `2026-03-01T09:00Z`.
fn to_iso_8601(text: &str) -> ParseResult<String> {
    if text.contains('/') {
        return Err(AMBIGUOUS_DATE);
    }
    let (date_text, time_text) = text.split_once([' ', 'T', 't', NO_BREAK_SPACE]).ok_or(NOT_A_TIME)?;

    let date = if date_text.contains('.') {
        Date::strptime("%d.%m.%Y", date_text.trim_end_matches(','))
    } else {
        date_text.parse()
    };
    let date = date.map_err(|_| NOT_A_TIME)?;

    let time_text = time_text.replace(char::is_whitespace, "").replace("UTC", "Z");
    let hour_has_one_digit = time_text.find(':') == Some(1);
    let padding = if hour_has_one_digit { "0" } else { "" };

    Ok(format!("{date}T{padding}{time_text}"))
}

fn parse_local_time(iso_text: &str, zone: Option<&TimeZone>) -> ParseResult<Timestamp> {
    let local_time: DateTime = iso_text.parse().map_err(|_| NOT_A_TIME)?;
    let zone = zone.ok_or(MISSING_OFFSET)?;
    zone.rules().to_ambiguous_timestamp(local_time).unambiguous().map_err(|_| AMBIGUOUS_LOCAL_TIME)
}

pub(crate) fn parse_seconds(text: &str, dot_may_group_thousands: bool) -> ParseResult<Duration> {
    scalar::seconds(&to_plain_number(text, dot_may_group_thousands)?)
}

/// A count has no fraction, so in any file the dot of `2.000` may group thousands.
pub(crate) fn parse_count(text: &str) -> ParseResult<i64> {
    scalar::integer(&to_plain_number(text, true)?)
}

/// Turns `1 250,5` or `1,250.5` into `1250.5`. The last comma or dot is the decimal separator, unless it
/// appears more than once, as in `1,250,000`.
///
/// `1,250` is refused, because it may mean 1.25 or 1250. With `dot_may_group_thousands`, so is `1.250`.
fn to_plain_number(text: &str, dot_may_group_thousands: bool) -> ParseResult<String> {
    let number = text.replace(char::is_whitespace, "");
    let Some((whole, fraction)) = number.rsplit_once([',', '.']) else { return Ok(number) };
    let separator = char::from(number.as_bytes()[whole.len()]);
    if whole.contains(separator) {
        return remove_grouping(&number, separator);
    }

    let separator_may_group_thousands = separator == ',' || dot_may_group_thousands;
    let looks_like_thousands = fraction.len() == 3 && matches!(whole.parse::<u16>(), Ok(1..=999));
    if separator_may_group_thousands && looks_like_thousands {
        return Err(AMBIGUOUS_NUMBER);
    }

    let whole = remove_grouping(whole, if separator == ',' { '.' } else { ',' })?;
    Ok(format!("{whole}.{fraction}"))
}

fn remove_grouping(digits: &str, separator: char) -> ParseResult<String> {
    let is_group = |group: &str| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit());
    if !digits.split(separator).skip(1).all(is_group) {
        return Err(BAD_GROUPING);
    }
    Ok(digits.replace(separator, ""))
}
