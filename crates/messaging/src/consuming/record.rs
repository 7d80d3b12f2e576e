use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use time::{Duration, OffsetDateTime};

/// A partition of a topic. The topic's name includes the prefix.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Partition {
    pub topic: Arc<str>,
    pub index: i32,
}

impl fmt::Display for Partition {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}[{}]", self.topic, self.index)
    }
}

/// For each partition, the offset to read next. Zero means the first record that Kafka still has.
pub type Offsets = BTreeMap<Partition, i64>;

/// A record as Kafka holds it. Its key, value and headers may be any bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub partition: Partition,
    pub offset: i64,
    /// Kafka's timestamp in milliseconds since 1970, or -1 if it has none.
    pub timestamp: i64,
    pub key: Option<Vec<u8>>,
    pub value: Option<Vec<u8>>,
    pub headers: Vec<Header>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    pub name: Vec<u8>,
    pub value: Option<Vec<u8>>,
}

impl Record {
    /// Roughly how many bytes of memory it takes.
    pub fn size(&self) -> usize {
        let length = |bytes: &Option<Vec<u8>>| bytes.as_ref().map_or(0, Vec::len);
        let header_size = |header: &Header| size_of::<Header>() + header.name.len() + length(&header.value);
        length(&self.key) + length(&self.value) + self.headers.iter().map(header_size).sum::<usize>()
    }

    /// Kafka's timestamp.
    pub fn sent_at(&self) -> Option<OffsetDateTime> {
        let since_epoch = Duration::milliseconds(self.timestamp);
        OffsetDateTime::UNIX_EPOCH.checked_add(since_epoch).filter(|_| self.timestamp >= 0)
    }

    /// The value of a header, if the record has it and it is UTF-8.
    pub(super) fn text_header(&self, name: &str) -> Option<&str> {
        let header = self.headers.iter().find(|header| header.name == name.as_bytes())?;
        str::from_utf8(header.value.as_ref()?).ok()
    }
}

/// Identifies a record. The timestamp is part of it, because a topic that was deleted
/// and created again uses the same offsets for other records.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RecordId {
    pub partition: Partition,
    pub offset: i64,
    pub timestamp: i64,
}

impl RecordId {
    pub fn of(record: &Record) -> Self {
        Self { partition: record.partition.clone(), offset: record.offset, timestamp: record.timestamp }
    }
}
