//! The folder `exports/` has the same views as several tools export them. Its `expected.json` has the
//! correct totals, and says which files must be refused.
#![allow(clippy::unwrap_used)]

use std::io::Read;

use adapter_files::{ExportReader, Row};
use domain_views::{Limits, OpeningTotal, View, ViewId, distinct, fold};
use serde_json::Value;
use time::format_description::well_known::Rfc3339;
use time::macros::datetime;
use usecases::files::ReadOptions;

const HEADER: &str = "property_object_view_id,property_object_id,last_activity_at,duration_seconds,title";
/// The first two cells of a row: a view id and an object id.
const IDS: &str = "973f7986-26b1-4ffc-870d-710920859634,7691b06f-6555-4bfe-b8c9-817af8be8831";

fn load_export(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/exports/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn read_views(file: impl Read, zone: Option<&str>) -> Result<Vec<View>, String> {
    read(file, zone)
}

fn read<T: Row>(file: impl Read, zone: Option<&str>) -> Result<Vec<T>, String> {
    let options = ReadOptions {
        zone: zone.map(|name| name.parse().unwrap()),
        limits: Limits::default(),
        now: datetime!(2027-01-01 0:00 UTC),
    };
    ExportReader::open(file, options)?.map(|row| Ok(row?.value)).collect()
}

/// Reads CSV rows below [`HEADER`]. The text `IDS` in a row is replaced with [`IDS`].
fn read_rows(rows: &str) -> Result<Vec<View>, String> {
    let file = format!("{HEADER}\n{}", rows.replace("IDS", IDS));
    read_views(file.as_bytes(), Some("Europe/Berlin"))
}

/// The file as it is, and as it would be after different programs have saved it again.
fn saved_variants(original: Vec<u8>) -> [Vec<u8>; 5] {
    let text = str::from_utf8(&original).unwrap().replace('\u{feff}', "").replace("\r\n", "\n");

    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    // The title has an unclosed quote, and it is not valid UTF-8.
    let with_title = [b"\"Views, \xcc\xe0\xf0\xf2\n\n", text.as_bytes(), b"\n \n"].concat();
    let with_crlf = text.replace('\n', "\r\n").into_bytes();
    let with_cr = text.replace('\n', "\r").into_bytes();

    [original, utf16, with_title, with_crlf, with_cr]
}

fn assert_totals(views: &[View], expected_totals: &Value, file_name: &str) {
    let counters = fold(distinct(views));
    assert_eq!(counters.len(), 3, "{file_name}");

    for counter in counters {
        let expected = &expected_totals[counter.object.to_string()];
        let totals = counter.totals;
        let last_viewed_at = totals.last_viewed_at.unwrap().format(&Rfc3339).unwrap();

        assert_eq!(expected["views"], totals.views, "{file_name}");
        assert_eq!(expected["seconds"].as_f64(), Some(totals.duration.as_seconds_f64()), "{file_name}");
        assert_eq!(expected["lastViewedAt"], last_viewed_at, "{file_name}");
    }
}

#[test]
fn every_export_gives_the_expected_totals_in_any_encoding_and_with_any_line_ending() {
    let expected: Value = serde_json::from_slice(&load_export("expected.json")).unwrap();

    for (file_name, description) in expected["files"].as_object().unwrap() {
        for file in saved_variants(load_export(file_name)) {
            let result = read_views(file.as_slice(), description["timeZone"].as_str());

            if let Some(expected_error) = description["refused"].as_str() {
                let error = result.expect_err(file_name);
                assert!(error.starts_with("line "), "{file_name}: {error}");
                assert!(error.contains(expected_error), "{file_name}: {error}");
            } else {
                assert_totals(&result.unwrap(), &expected["totals"], file_name);
            }
        }
    }
}

#[test]
fn values_are_read_as_spreadsheets_write_them() {
    let times =
        ["1.3.2026 9:00", "01.03.2026 09:00:00", "2026-03-01 08:00:00 UTC", "2026-03-01 11:00:00.000 +0300"];
    let durations = ["1250.5", "\"1 250,5\"", "\"1,250.50\"", "1.2505E+03"];

    for time in times {
        for duration in durations {
            let views = read_rows(&format!("IDS,{time},{duration}")).unwrap();
            assert_eq!(views[0].last_activity_at(), datetime!(2026-03-01 8:00 UTC));
            assert_eq!(views[0].duration().as_seconds_f64(), 1250.5);
        }
    }
}

#[test]
fn a_row_with_text_only_in_ignored_columns_is_skipped() {
    assert_eq!(read_rows(",,,,a note"), Ok(Vec::new()));
}

#[test]
fn a_dot_before_three_digits_is_ambiguous_unless_commas_separate_the_cells() {
    let comma_separated = format!("{HEADER}\n{IDS},2026-03-01T09:00:00Z,1.250");
    let views = read_views(comma_separated.as_bytes(), None).unwrap();
    assert_eq!(views[0].duration().as_seconds_f64(), 1.25);

    for separator in [";", "\t"] {
        let file = comma_separated.replace(',', separator);
        let error = read_views(file.as_bytes(), None).unwrap_err();
        assert!(error.contains("thousands"), "{error}");
    }
}

#[test]
fn the_name_of_an_ignored_column_may_span_lines() {
    let read_with_column = |column_name, cell| {
        let file = format!("{HEADER},{column_name}\n{IDS},2026-03-01T09:00:00Z,1,,{cell}\n");
        read_views(file.as_bytes(), None)
    };

    for cell in ["", "\"quoted\""] {
        assert_eq!(read_with_column("\"Agent's\ncomment\"", cell).unwrap().len(), 1);
        assert!(read_with_column("\"Agent's", cell).unwrap_err().contains("swallows the row on line 2"));
    }
}

#[test]
fn a_quote_in_an_unquoted_tab_separated_file_loses_no_row() {
    let titles = ["\"North", "plain", "12\"", "\"last"];
    let rows = titles.map(|title| format!("{IDS},2026-03-01T09:00:00Z,1,{title}\n"));
    let file = format!("{HEADER}\n{}", rows.concat()).replace(',', "\t");

    assert_eq!(read_views(file.as_bytes(), None).unwrap().len(), 4);
}

#[test]
fn an_ambiguous_or_invalid_row_is_refused_with_its_line_and_cause() {
    // This row takes lines 2 and 3, so the invalid row begins on line 4.
    let valid_row = "IDS,2026-03-01 09:00,1,\"two\nlines\"\n";

    for (invalid_row, cause) in [
        ("IDS,2026-03-01 09:00,\"1,250\"", "fraction or thousands"),
        ("IDS,2026-10-25 02:30,1", "twice or never"),
        ("IDS,2026-03-01,1", "is not a time"),
        ("IDS,01.03.26 9:00,1", "before 2000"),
        ("IDS,2026-03-01 09:00,-1", "below zero"),
        ("IDS,2026-03-01 09:00,17,5,title", "6 cells"),
        ("IDS,2026-03-01 09:00", "DurationSeconds is missing"),
        ("IDS,2026-03-01 09:00,1,\"open\nmore", "never closes"),
        ("IDS,2026-03-01 09:00,1,\"open\nmore\nIDS,2026-03-01 09:00,1,\n\"", "swallows the row on line 6"),
    ] {
        let error = read_rows(&format!("{valid_row}{invalid_row}")).unwrap_err();
        assert!(error.starts_with("line 4: "), "{error}");
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_header_without_a_required_column_is_refused() {
    let file = format!("Title\n{}", HEADER.replace("duration", "length"));
    let error = read_views(file.as_bytes(), None).unwrap_err();
    assert_eq!(error, "line 2: in the header, DurationSeconds is missing");
}

#[test]
fn a_truncated_first_json_row_is_refused() {
    let file = load_export("psql.jsonl");
    let error = read_views(&file[..100], None).unwrap_err();
    assert!(error.starts_with("line 1: it is not one JSON object"), "{error}");
}

#[test]
fn an_endless_line_is_refused() {
    let error = read_views(std::io::repeat(b'x'), None).unwrap_err();
    assert_eq!(error, "line 1: it is over the limit of 1 MiB");
}

#[test]
fn misplaced_separators_and_repeated_fields_are_refused() {
    for duration in ["\"1,2.5\"", "1.2.5", "\"1.25,5\""] {
        let error = read_rows(&format!("IDS,2026-03-01 09:00,{duration},")).unwrap_err();
        assert!(error.contains("groups of three digits"), "{duration}: {error}");
    }
    let id = &IDS[..36];
    let line = format!(r#"{{"PropertyObjectViewId": "{id}", "PropertyObjectViewId": "{}"}}"#, &IDS[37..]);
    let error = read::<ViewId>(line.as_bytes(), None).unwrap_err();
    assert_eq!(error, "line 1: PropertyObjectViewId is given twice");
}

#[test]
fn a_list_of_views_needs_only_their_ids() {
    let id = &IDS[..36];
    for file in [
        format!("property_object_view_id\n{id}\n"),
        format!("PropertyObjectViewId;;\n{id};;\n"),
        format!("{HEADER}\n{IDS},2026-03-01 09:00,42000000,too long to count\n"),
        format!(r#"{{"propertyObjectViewId": "{id}"}}"#),
    ] {
        let ids = read::<ViewId>(file.as_bytes(), None).unwrap();
        assert_eq!(Vec::from_iter(ids.iter().map(ToString::to_string)), [id], "{file}");
    }
}

fn read_total(cells: &str) -> Result<(u64, f64), String> {
    let header = "Property Object ID;Views count;Total duration, seconds;Last viewed at";
    let file = format!("{header}\n{};{cells}\n", &IDS[..36]);
    let totals = read::<OpeningTotal>(file.as_bytes(), Some("UTC"))?[0].counter().totals;
    Ok((totals.views, totals.duration.as_seconds_f64()))
}

#[test]
fn totals_are_read_as_spreadsheets_write_them() {
    for views in ["1250000", "1 250 000", "1,250,000", "1.250.000", "1250000,00"] {
        assert_eq!(read_total(&format!("{views};7,5;01.03.2026 9:00")), Ok((1_250_000, 7.5)), "{views}");
    }
    for no_time in ["", "NULL", "\\N", "0001-01-01 00:00:00"] {
        assert_eq!(read_total(&format!("0;0;{no_time}")), Ok((0, 0.0)), "{no_time}");
    }
}

#[test]
fn a_bad_total_is_refused_with_its_line_and_cause() {
    for (cells, cause) in [
        ("-1;0;", "viewsCount is below zero"),
        ("1;-5;01.03.2026 9:00", "totalDurationSeconds is below zero"),
        ("0;5;", "totalDurationSeconds is above zero, but viewsCount is zero"),
        ("3;5;", "lastViewedAt is missing"),
        ("2,5;5;01.03.2026 9:00", "viewsCount is \"2,5\", which is not a whole number"),
        ("1.250;5;01.03.2026 9:00", "viewsCount is \"1.250\", which has a separator"),
    ] {
        let error = read_total(cells).unwrap_err();
        assert!(error.starts_with(&format!("line 2: {cause}")), "{cells}: {error}");
    }
}
