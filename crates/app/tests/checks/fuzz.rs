//! Our own parsers, on input that is almost valid. The fuzz test of the cursors is beside their code.

use std::sync::Arc;

use adapter_files::ExportReader;
use adapter_http::Origin;
use adapter_kafka::Properties;
use adapter_postgres::ConnectionConfig;
use contracts::Fields;
use domain_views::{Limits, View};
use kernel::TimeZone;
use messaging::consuming::{Decoder, Poison};
use messaging::topics::TopicPrefix;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use testkit::fuzz::{UUID, bytes, check_parser, token, tokens};
use testkit::samples::{START, empty_record};
use usecases::feeds::{ActionDecoder, AttachmentDecoder, FunnelDecoder};
use usecases::files::ReadOptions;
use usecases::settings::CurrentLimits;
use usecases::views::ViewDecoder;

/// A field's name, and a regular expression for its values.
type Field = (&'static str, &'static str);

const TIME: &str =
    r"2026-02-[0-2][0-9][T ][0-2][0-3]:[0-6][0-9]:[0-6][0-9](\.[0-9]{1,12})?(Z|[+-][01][0-9]:[03]0)";
const VIEW_FIELDS: &[Field] = &[
    ("PropertyObjectViewId", UUID),
    ("PropertyObjectId", UUID),
    ("LastActivityAt", TIME),
    ("DurationSeconds", r"[0-9]{1,5}(\.[0-9]{1,9})?"),
];
const SELECTION_FIELDS: &[Field] = &[
    ("MessageId", UUID),
    ("OccurredAt", TIME),
    ("Version", r"[0-9]{1,3}(\.0)?"),
    ("SelectionId", UUID),
    ("OwnerId", UUID),
    ("InvestorId", UUID),
    ("SelectionItemId", UUID),
    ("PropertyObjectId", UUID),
    ("Action", "[Ss]ent"),
    ("Name", "[a-zя ]{0,10}"),
];

/// The values are not escaped, so some of them break the JSON.
fn json_object(fields: &[Field]) -> impl Strategy<Value = String> + use<> {
    let members = fields.iter().map(|&(name, valid)| {
        (token(valid), proptest::bool::weighted(0.95)).prop_map(move |(value, quoted)| {
            if quoted { format!(r#""{name}":"{value}""#) } else { format!(r#""{name}":{value}"#) }
        })
    });
    Vec::from_iter(members).prop_shuffle().prop_map(|members| format!("{{{}}}", members.join(",")))
}

fn csv_file() -> impl Strategy<Value = String> {
    let local_time = r"(2026-0[23]-29|29\.0[23]\.2026) 0?[0-9]:30(:00)?";
    let note = r#"[a-z]{0,3}|"[a-z,;\n]{0,5}"|"[a-z]"#;
    let cells = [UUID, UUID, local_time, r"[0-9]{1,4}([.,][0-9]{1,4})?", note].map(token);
    let header =
        VIEW_FIELDS.iter().map(|&(name, _)| name.to_owned()).chain(["Note".into()]).collect::<Vec<_>>();
    (select(&[",", ";", "\t", "|"]), token(r"\r?\n"), vec(cells, 0..4)).prop_map(
        move |(separator, line_end, rows)| {
            let lines = rows.iter().map(|cells| cells.join(separator));
            [header.join(separator)].into_iter().chain(lines).collect::<Vec<_>>().join(&line_end)
        },
    )
}

fn check_decoder(decoder: impl Decoder, fields: &[Field]) {
    check_parser((select(ActionDecoder::topics()), bytes(json_object(fields))), |(topic, value)| {
        let fields = Fields::parse(Some(&value)).map_err(Poison::from);
        let event = fields.and_then(|fields| decoder.decode(&empty_record(topic), &fields));
        if let Err(poison) = &event {
            assert!(!poison.detail.contains(char::is_control), "the detail cannot be stored: {poison:?}");
        }
        event.is_ok()
    });
}

#[test]
fn fuzz_events() {
    check_decoder(ViewDecoder { limits: CurrentLimits::default(), clock: Arc::new(START) }, VIEW_FIELDS);
    check_decoder(ActionDecoder, SELECTION_FIELDS);
    check_decoder(AttachmentDecoder, SELECTION_FIELDS);
    check_decoder(FunnelDecoder, SELECTION_FIELDS);
}

#[test]
fn fuzz_facts() {
    let json_lines = vec(json_object(VIEW_FIELDS), 1..4).prop_map(|lines| lines.join("\n"));
    check_parser(bytes(prop_oneof![csv_file(), json_lines]), |file| {
        let now = START + time::Duration::days(99);
        let options = ReadOptions { zone: "Europe/Berlin".parse().ok(), limits: Limits::default(), now };
        let views = ExportReader::<_, View>::open(&file[..], options)
            .and_then(|file| file.collect::<Result<Vec<_>, _>>());
        if let Err(error) = &views {
            assert!(error.starts_with("line "), "{error}");
        }
        views.is_ok_and(|views| !views.is_empty())
    });
}

#[test]
fn fuzz_settings() {
    let url =
        ["postgres(ql)?://", "pin", ":[a-z?%]{0,4}@", "db(:5432)?", "/pin", r"\?sslmode=", "disable|require"];
    // Each valid URL makes OpenSSL load the system's certificates, which is slow. So few are valid.
    let bad_parameter = proptest::option::weighted(0.97, r"(&[a-z_]{1,8}=?)?\?[a-z]{1,3}");
    check_parser((tokens(&url), bad_parameter), |(url, parameter)| {
        ConnectionConfig::parse(&(url + &parameter.unwrap_or_default())).is_ok()
    });
    let properties =
        ["(# TLS\n)?", r"security\.protocol", " ?= ?", "ssl", "\r?\n", "partitioner", "=", "murmur2"];
    check_parser(tokens(&properties), |file| file.parse::<Properties>().is_ok());
    check_parser(tokens(&["https?://", r"[a-z]{1,5}\.com", "(:[0-9]{1,5})?", "/?"]), |origin| {
        origin.parse::<Origin>().is_ok()
    });
    check_parser(tokens(&["[a-z]{0,160}", "[._-]"]), |prefix| prefix.parse::<TopicPrefix>().is_ok());
    check_parser(tokens(&["[+-]", "[0-2][0-9]", ":?", "[0-6]0"]), |zone| zone.parse::<TimeZone>().is_ok());
}
