//! The operator's file of librdkafka properties.

use std::collections::BTreeMap;
use std::str::FromStr;

use rdkafka::ClientConfig;
use rdkafka::error::KafkaError;

const BYTE_ORDER_MARK: char = '\u{feff}';

const MECHANISM: &[&str] = &["sasl.mechanism", "sasl.mechanisms"];
const OAUTH: &str = "OAUTHBEARER";
/// librdkafka reads it only in builds that fetch the tokens themselves, so we pass it with each token.
pub(crate) const SASL_EXTENSIONS: &str = "sasl.oauthbearer.extensions";

/// A property that our guarantees depend on.
struct Restriction {
    /// The name of the property, and its aliases.
    names: &'static [&'static str],
    /// The values that are safe. If there are none, the operator may not set the property at all.
    allowed: &'static [&'static str],
    /// Why other values are refused.
    reason: &'static str,
}

const RESTRICTIONS: &[Restriction] = &[
    Restriction {
        names: &["bootstrap.servers", "metadata.broker.list"],
        allowed: &[],
        reason: "the brokers come from PIN_KAFKA_BROKERS",
    },
    Restriction {
        names: &["group.id", "group.instance.id"],
        allowed: &[],
        reason: "each consumer has its own group, with several members",
    },
    Restriction {
        names: &["group.protocol"],
        allowed: &["classic"],
        reason: "rebalances are tested with the classic protocol",
    },
    Restriction {
        names: &["partition.assignment.strategy"],
        allowed: &["cooperative-sticky"],
        reason: "all members of a group must use the same strategy",
    },
    Restriction {
        names: &["enable.auto.offset.store"],
        allowed: &["false"],
        reason: "an offset may move only after its batch is committed",
    },
    Restriction {
        names: &["enable.auto.commit", "auto.commit.enable"],
        allowed: &[],
        reason: "the service decides which of its clients commit offsets",
    },
    Restriction {
        names: &["auto.offset.reset"],
        allowed: &["earliest", "smallest", "beginning"],
        reason: "records would be skipped",
    },
    Restriction {
        names: &["isolation.level"],
        allowed: &["read_committed"],
        reason: "aborted records would be counted",
    },
    Restriction {
        names: &["enable.partition.eof"],
        allowed: &[],
        reason: "a replay relies on it to find the end of a partition",
    },
    Restriction {
        names: &["allow.auto.create.topics"],
        allowed: &["false"],
        reason: "the broker would create topics whose records expire",
    },
    Restriction {
        names: &["acks", "request.required.acks"],
        allowed: &["all", "-1"],
        reason: "an event could be lost when a broker fails",
    },
    Restriction {
        names: &["transactional.id", "enable.gapless.guarantee"],
        allowed: &[],
        reason: "the relay itself keeps the events in order",
    },
    Restriction {
        names: &["delivery.report.only.error"],
        allowed: &["false"],
        reason: "the relay waits for every acknowledgement",
    },
    Restriction {
        names: &["message.timeout.ms", "delivery.timeout.ms"],
        allowed: &[],
        reason: "the relay decides when a batch has timed out",
    },
    Restriction {
        names: MECHANISM,
        allowed: &["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", OAUTH],
        reason: "the service has only PLAIN, SCRAM-SHA-256, SCRAM-SHA-512 and OAUTHBEARER with client credentials. \
                 It has neither GSSAPI nor AWS_MSK_IAM",
    },
    Restriction {
        names: &["partitioner"],
        allowed: &["consistent", "consistent_random", "murmur2", "murmur2_random", "fnv1a", "fnv1a_random"],
        reason: "all records with one key must go to the same partition",
    },
];

/// The beginnings of the names of those properties that can neither split nor reorder a batch. They say how to
/// reach a broker, how to compress, and what to log.
const HARMLESS_FOR_PRODUCER: &[&str] = &[
    "api.version.",
    "broker.address.",
    "broker.version.",
    "client.",
    "compression.",
    "connections.max.idle.ms",
    "debug",
    "enable.metrics.push",
    "enable.ssl.",
    "log.connection.close",
    "log_level",
    "partitioner",
    "reconnect.backoff.",
    "request.timeout.ms",
    "sasl.",
    "security.protocol",
    "socket.",
    "ssl.",
];

/// Properties that librdkafka accepts and that break no guarantee. They may contain secrets.
#[derive(Clone, Default)]
pub struct Properties(pub(crate) BTreeMap<String, String>);

/// The message names the property. It never quotes the line, which may contain a secret.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadProperties(pub(crate) String);

impl FromStr for Properties {
    type Err = BadProperties;

    fn from_str(text: &str) -> Result<Self, BadProperties> {
        let mut properties = Self::default();
        let lines = text.trim_start_matches(BYTE_ORDER_MARK).lines().map(str::trim);
        for (number, line) in (1..).zip(lines) {
            if line.is_empty() || line.starts_with(['#', '!']) {
                continue;
            }
            let at_line = |problem: String| BadProperties(format!("line {number}: {problem}"));
            let Some((name, value)) = split_line(line) else {
                return Err(at_line("expected name=value".into()));
            };
            check(name, value).map_err(at_line)?;
            properties.0.insert(name.into(), value.into());
        }
        properties.check_security()?;
        Ok(properties)
    }
}

fn split_line(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.split_once('=')?;
    let name = name.trim();
    if name.contains(char::is_whitespace) {
        return None;
    }
    Some((name, value.trim()))
}

/// librdkafka also accepts a topic's properties with this prefix.
fn without_prefix(name: &str) -> &str {
    name.strip_prefix("topic.").unwrap_or(name)
}

fn check(name: &str, value: &str) -> Result<(), String> {
    if name == SASL_EXTENSIONS {
        return Ok(());
    }
    if name.contains("sasl.oauthbearer.") {
        return Err(format!("{name} is refused: the tokens come from the settings PIN_OAUTH_*"));
    }
    let restriction =
        RESTRICTIONS.iter().find(|restriction| restriction.names.contains(&without_prefix(name)));
    if let Some(Restriction { allowed, reason, .. }) = restriction
        && !allowed.iter().any(|allowed_value| allowed_value.eq_ignore_ascii_case(value))
    {
        return Err(format!("{name} is refused: {reason}"));
    }
    match ClientConfig::new().set(name, value).create_native_config() {
        Ok(_) => Ok(()),
        Err(KafkaError::ClientConfig(_, problem, ..)) => Err(problem),
        Err(_) => Err(format!("{name} contains a NUL character")),
    }
}

impl Properties {
    /// One file serves all clients, so the other properties are left out and not refused.
    pub(crate) fn for_producer(&self) -> Self {
        let mut harmless = self.0.clone();
        harmless.retain(|name, _| {
            HARMLESS_FOR_PRODUCER.iter().any(|start| without_prefix(name).starts_with(start))
        });
        Self(harmless)
    }

    /// Removes the property, and returns the name and the value of each extension.
    pub(crate) fn take_sasl_extensions(&mut self) -> Result<Vec<(String, String)>, BadProperties> {
        let list = self.0.remove(SASL_EXTENSIONS).unwrap_or_default();
        let pairs = list
            .split_terminator(',')
            .map(|pair| split_line(pair).map(|(name, value)| (name.into(), value.into())));
        let malformed = || BadProperties(format!("{SASL_EXTENSIONS}: expected name=value,name=value"));
        pairs.collect::<Option<_>>().ok_or_else(malformed)
    }

    pub(crate) fn uses_oauth(&self) -> bool {
        MECHANISM.iter().any(|&name| self.0.get(name).is_some_and(|value| value == OAUTH))
    }

    /// A static OpenSSL only knows where the machine that has built it kept its certificates.
    pub(crate) fn default_to_system_certificates(&mut self) {
        if openssl_probe::has_ssl_cert_env_vars() || self.0.keys().any(|name| name.starts_with("ssl.ca.")) {
            return;
        }
        let found = openssl_probe::probe();
        if let Some(location) = found.cert_file.or(found.cert_dir.into_iter().next()) {
            self.0.insert("ssl.ca.location".into(), location.display().to_string());
        }
    }

    /// librdkafka would ignore TLS or SASL settings that `security.protocol` does not enable.
    fn check_security(&self) -> Result<(), BadProperties> {
        let protocol = self.0.get("security.protocol").map_or(String::new(), |value| value.to_lowercase());
        for (layer, protocols) in [("ssl", "ssl or sasl_ssl"), ("sasl", "sasl_ssl or sasl_plaintext")] {
            if let Some(name) = self.0.keys().find(|name| name.starts_with(layer))
                && !protocol.contains(layer)
            {
                return Err(BadProperties(format!(
                    "{name} has no effect unless security.protocol is {protocols}"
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
    fn a_byte_order_mark_and_windows_line_endings_are_accepted() {
        let text = "\u{feff}# ours\r\nsecurity.protocol = SASL_SSL\r\n\r\nsasl.password=a=b\r\nacks=all\r\n";
        let Properties(properties) = text.parse().unwrap();
        assert_eq!(properties.len(), 3);
        assert_eq!(properties["sasl.password"], "a=b");
    }

    #[test]
    fn a_bad_property_is_refused_by_name_without_showing_a_secret() {
        for (text, expected) in [
            ("acks=1", "line 1: acks is refused"),
            ("\ntopic.request.required.acks=1", "line 2: topic.request.required.acks is refused"),
            ("isolation.level=read_uncommitted", "isolation.level is refused"),
            ("partitioner=random", "partitioner is refused"),
            ("sasl.mechanism=AWS_MSK_IAM", "neither GSSAPI nor AWS_MSK_IAM"),
            ("sasl.oauthbearer.client.secret=hunter2", "PIN_OAUTH_"),
            ("ssl.ca.location=ca.pem", "unless security.protocol is ssl"),
            ("security.protocol=ssl\nsasl.password=hunter2", "unless security.protocol is sasl_ssl"),
            ("sasl.pasword=hunter2", "sasl.pasword"),
            ("sasl.password hunter2=", "line 1: expected name=value"),
        ] {
            let message = text.parse::<Properties>().err().unwrap().to_string();
            assert!(message.contains(expected) && !message.contains("hunter2"), "{message}");
        }
    }
}
