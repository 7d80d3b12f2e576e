use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

/// A partition of a topic. The topic's name has its prefix.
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

/// For each partition, the offset to read next. Zero stands for the earliest that Kafka still has.
pub type Offsets = BTreeMap<Partition, i64>;

/// A record as Kafka holds it. None of its bytes can be trusted to be text.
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
    /// About the memory that its bytes take.
    pub fn size(&self) -> usize {
        let size = |bytes: &Option<Vec<u8>>| bytes.as_ref().map_or(0, Vec::len);
        let header = |header: &Header| size_of::<Header>() + header.name.len() + size(&header.value);
        size(&self.key) + size(&self.value) + self.headers.iter().map(header).sum::<usize>()
    }
}
