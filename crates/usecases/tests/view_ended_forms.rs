//! The forms in which producers send view-ended events, and the invalid events that become dead letters.

use contracts::Fields;
use domain_views::{Limits, View};
use messaging::consuming::Poison;
use time::macros::datetime;
use time::{Duration, OffsetDateTime};
use usecases::views::read_view;

const VIEW: &str = "6f1d2c3b-8a4e-4b6f-9c1d-2e3f4a5b6c7d";
const AT: &str = "2026-03-01T09:00:10Z";
const CLEAN: &str = r#"{"ContractVersion":1,"PropertyObjectViewId":"6f1d2c3b-8a4e-4b6f-9c1d-2e3f4a5b6c7d","PropertyObjectId":"1c9e5a77-0b2d-4e8f-a3c4-5d6e7f8091a2","LastActivityAt":"2026-03-01T09:00:10Z","DurationSeconds":42}"#;

fn decode(value: Option<&[u8]>) -> Result<View, Poison> {
    read_view(&Fields::parse(value)?, &Limits::default(), datetime!(2026-06-01 0:00 UTC))
}

/// Decodes the clean event with one piece replaced.
fn decode_with(piece: &str, replacement: &str) -> Result<View, Poison> {
    assert!(CLEAN.contains(piece), "{piece}");
    decode(Some(CLEAN.replace(piece, replacement).as_bytes()))
}

#[test]
fn other_spellings_of_an_event_give_the_same_view() {
    let clean = decode(Some(CLEAN.as_bytes())).unwrap();
    assert_eq!(clean.id().to_string(), VIEW);
    assert_eq!(clean.duration(), Duration::seconds(42));
    assert_eq!(clean.last_activity_at(), datetime!(2026-03-01 9:00:10 UTC));
    for (piece, replacement) in [
        ("{", "\u{feff}{"),
        (",", ",\r\n  "),
        ("\"Property", "\"property"),
        ("\"DurationSeconds\":42", "\"durationSeconds\":\"42\""),
        (":42", ":4.2e1"),
        (":42", ":42,\"DurationSeconds\":42"),
        (":42", r#":42,"Referrer":"a\u0000b\ud800","Device":{"Kind":"телефон","DurationSeconds":[1]}"#),
        (":42", ":42,\"MessageId\":7,\"UserId\":\"nobody\""),
        ("\"ContractVersion\":1,", ""),
        ("\"ContractVersion\":1", "\"ContractVersion\":2"),
        (VIEW, "{6F1D2C3B-8A4E-4B6F-9C1D-2E3F4A5B6C7D}"),
        (VIEW, "(6f1d2c3b-8a4e-4b6f-9c1d-2e3f4a5b6c7d)"),
        (VIEW, "6f1d2c3b8a4e4b6f9c1d2e3f4a5b6c7d"),
        (AT, "2026-03-01T12:00:10.0000009+03:00"),
        (AT, r"2026-03-01T12:00:10\u002B03:00"),
        (AT, "2026-02-28T23:30:10.000000000001-09:30"),
        (AT, "2026-03-01 09:00:10Z"),
    ] {
        assert_eq!(decode_with(piece, replacement), Ok(clean), "{replacement}");
    }
}

#[test]
fn fractions_are_kept_to_the_microsecond() {
    for (seconds, micros) in [
        ("42.1234567", 42_123_456),
        ("\"42.5\"", 42_500_000),
        ("-0", 0),
        ("1.001", 1_001_000),
        ("86400", 86_400_000_000),
    ] {
        let view = decode_with(":42", &format!(":{seconds}")).unwrap();
        assert_eq!(view.duration(), Duration::microseconds(micros));
    }
    let at: OffsetDateTime = decode_with(AT, "2026-03-01T12:00:10.1234567+03:00").unwrap().last_activity_at();
    assert_eq!(at, datetime!(2026-03-01 9:00:10.123456 UTC));
}

#[test]
fn an_invalid_event_gets_a_code_and_a_message_that_names_the_cause() {
    const MALFORMED: &str = "MALFORMED_EVENT";
    for (outcome, code, expected_text) in [
        (decode_with(":42", ":-1"), "VIEW_NEGATIVE_DURATION", "DurationSeconds is -1"),
        (decode_with(":42", ":1741780000"), "VIEW_DURATION_TOO_LONG", "limit of 86400"),
        (decode_with(":42", ":1e300"), "VIEW_DURATION_TOO_LONG", "limit of 86400"),
        (decode_with(AT, "0001-01-01T00:00:00+00:00"), "VIEW_TIME_OUT_OF_RANGE", "before 2000"),
        (decode_with(AT, "9999-12-31T23:59:59-01:00"), "VIEW_TIME_OUT_OF_RANGE", "ahead of our clock"),
        (decode_with(AT, "2026-03-01T12:00:10.1234567"), MALFORMED, "has no UTC offset"),
        (decode_with(",\"DurationSeconds\":42", ""), MALFORMED, "DurationSeconds is missing"),
        (decode_with(":42", ":null"), MALFORMED, "DurationSeconds is missing"),
        (decode_with(":42", ":\"00:00:42\""), MALFORMED, "not a number of seconds"),
        (decode_with(":42", ":\"NaN\""), MALFORMED, "not a number of seconds"),
        (decode_with(":42", ":42,\"durationSeconds\":7"), MALFORMED, "given twice"),
        (decode_with(VIEW, "00000000-0000-0000-0000-000000000000"), MALFORMED, "all-zero"),
        (decode_with(VIEW, r"a\u0000b"), MALFORMED, r#"PropertyObjectViewId is "a\0b""#),
        (decode_with(VIEW, &"x".repeat(100_000)), MALFORMED, "not a UUID"),
        (decode_with("onds\":42}", ""), MALFORMED, "not JSON"),
        (decode_with(CLEAN, "{}"), MALFORMED, "is missing"),
        (decode_with(CLEAN, "[1, 2]"), MALFORMED, "not an object"),
        (decode(Some(b"\x07\0\xff\xfe")), MALFORMED, "not UTF-8"),
        (decode(Some(b"\0\0\0\0\x07\xff\xfe")), MALFORMED, "Avro and Protobuf"),
        (decode(None), MALFORMED, "no value"),
    ] {
        let Poison { code: found, detail } = outcome.unwrap_err();
        assert_eq!(found, code, "{detail}");
        assert!(detail.contains(expected_text) && detail.len() < 500 && !detail.contains('\0'), "{detail}");
    }
}
