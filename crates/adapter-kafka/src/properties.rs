//! The operator's file of librdkafka properties.

use std::collections::BTreeMap;
use std::str::FromStr;

use rdkafka::ClientConfig;
use rdkafka::error::KafkaError;

/// What the guarantees rest on: the names of a property, the values that keep it safe, and why.
const GUARDED: &[(&[&str], &[&str], &str)] = &[
    (&["bootstrap.servers", "metadata.broker.list"], &[], "the brokers come from PIN_KAFKA_BROKERS"),
    (&["group.id", "group.instance.id"], &[], "each consumer has its own group, with several members"),
    (&["group.protocol"], &["classic"], "rebalances are tested with the classic protocol"),
    (&["partition.assignment.strategy"], &["cooperative-sticky"], "a group's members must agree on it"),
    (&["enable.auto.offset.store"], &["false"], "an offset may move only after its batch is committed"),
    (&["enable.auto.commit", "auto.commit.enable"], &[], "we decide which clients commit offsets"),
    (&["auto.offset.reset"], &["earliest", "smallest", "beginning"], "records would be skipped"),
    (&["isolation.level"], &["read_committed"], "aborted records would be counted"),
    (&["enable.partition.eof"], &[], "a replay relies on it to find the end"),
    (&["allow.auto.create.topics"], &["false"], "the broker would make topics that expire"),
    (&["enable.idempotence"], &["true"], "a retry could reorder records"),
    (&["acks", "request.required.acks"], &["all", "-1"], "an event could be lost with its broker"),
    (&["transactional.id", "enable.gapless.guarantee"], &[], "the relay keeps order by itself"),
    (&["delivery.report.only.error"], &["false"], "the relay waits for every acknowledgement"),
    (&["message.timeout.ms", "delivery.timeout.ms"], &[], "the relay's step must end within its transaction"),
    (
        &["partitioner"],
        &["consistent", "consistent_random", "murmur2", "murmur2_random", "fnv1a", "fnv1a_random"],
        "a key must keep to one partition",
    ),
];

/// Properties that librdkafka accepts and that break no guarantee. They may hold secrets.
#[derive(Clone, Default)]
pub struct Properties(pub(crate) BTreeMap<String, String>);

/// It names the property and never quotes the line.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadProperties(pub(crate) String);

impl FromStr for Properties {
    type Err = BadProperties;

    fn from_str(text: &str) -> Result<Self, BadProperties> {
        let mut properties = Self::default();
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim)) {
            if line.is_empty() || line.starts_with(['#', '!']) {
                continue;
            }
            let at_line = |problem: String| BadProperties(format!("line {number}: {problem}"));
            let (name, value) = line
                .split_once('=')
                .map(|(name, value)| (name.trim(), value.trim()))
                .filter(|(name, _)| !name.contains(char::is_whitespace))
                .ok_or_else(|| at_line("expected name=value".into()))?;
            check(name, value).map_err(at_line)?;
            properties.0.insert(name.into(), value.into());
        }
        properties.check_security()?;
        Ok(properties)
    }
}

fn check(name: &str, value: &str) -> Result<(), String> {
    // librdkafka also takes a topic's properties under this prefix.
    let bare = name.strip_prefix("topic.").unwrap_or(name);
    if let Some((_, safe, why)) = GUARDED.iter().find(|(names, ..)| names.contains(&bare))
        && !safe.iter().any(|safe| safe.eq_ignore_ascii_case(value))
    {
        return Err(format!("{name} is refused: {why}"));
    }
    match ClientConfig::new().set(name, value).create_native_config() {
        Ok(_) => Ok(()),
        Err(KafkaError::ClientConfig(_, problem, ..)) => Err(problem),
        Err(_) => Err(format!("{name} holds NUL")),
    }
}

impl Properties {
    /// librdkafka would ignore TLS or SASL settings that `security.protocol` does not switch on.
    fn check_security(&self) -> Result<(), BadProperties> {
        let protocol = self.0.get("security.protocol").map_or(String::new(), |value| value.to_lowercase());
        for (layer, needed) in [("ssl", "ssl or sasl_ssl"), ("sasl", "sasl_ssl or sasl_plaintext")] {
            if let Some(name) = self.0.keys().find(|name| name.starts_with(layer))
                && !protocol.contains(layer)
            {
                return Err(BadProperties(format!(
                    "{name} has no effect unless security.protocol is {needed}"
                )));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_from_windows_reads_like_any_other() {
        let text = "\u{feff}# ours\r\nsecurity.protocol = SASL_SSL\r\n\r\nsasl.password=a=b\r\nacks=all\r\n";
        let Properties(properties) = text.parse().unwrap();
        assert_eq!((properties.len(), properties["sasl.password"].as_str()), (3, "a=b"));
    }

    #[test]
    fn what_would_break_a_guarantee_is_refused_by_name_and_no_secret_is_shown() {
        for (text, words) in [
            ("enable.idempotence=false", "line 1: enable.idempotence is refused"),
            ("\ntopic.request.required.acks=1", "line 2: topic.request.required.acks is refused"),
            ("isolation.level=read_uncommitted", "isolation.level is refused"),
            ("partitioner=random", "partitioner is refused"),
            ("ssl.ca.location=ca.pem", "unless security.protocol is ssl"),
            ("security.protocol=ssl\nsasl.password=hunter2", "unless security.protocol is sasl_ssl"),
            ("sasl.pasword=hunter2", "sasl.pasword"),
            ("sasl.password hunter2=", "line 1: expected name=value"),
        ] {
            let message = text.parse::<Properties>().err().unwrap().to_string();
            assert!(message.contains(words) && !message.contains("hunter2"), "{message}");
        }
    }
}
