//! The names of topics and groups.

use std::str::FromStr;
use std::sync::Arc;

/// Goes before every topic and group name, so that several environments can share a cluster.
#[derive(Clone, Debug, Default)]
pub struct TopicPrefix(Arc<str>);

impl FromStr for TopicPrefix {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_allowed = |character: char| character.is_ascii_alphanumeric() || "._-".contains(character);
        if text.len() > 150 || !text.chars().all(is_allowed) {
            return Err("a prefix has at most 150 Latin letters, digits, dots, hyphens and underscores");
        }
        Ok(Self(text.into()))
    }
}

impl TopicPrefix {
    pub fn topic(&self, name: &str) -> Arc<str> {
        format!("{}{name}", self.0).into()
    }

    /// The Kafka group of the consumer with this name.
    pub fn group(&self, consumer: &str) -> String {
        format!("{}pin-engagement-{consumer}", self.0)
    }
}

pub fn dead_letter_topic(topic: &str) -> Arc<str> {
    format!("{topic}.dlq").into()
}
