use async_trait::async_trait;
use kernel::Fault;
use serde::Serialize;
use time::OffsetDateTime;

use crate::consuming::Consumer;

/// A dead letter, without its record's bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Letter {
    pub id: i64,
    pub consumer: String,
    pub topic: String,
    pub partition: i32,
    pub offset: i64,
    pub code: String,
    pub detail: String,
    pub state: LetterState,
    #[serde(with = "time::serde::rfc3339")]
    pub recorded_at: OffsetDateTime,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum LetterState {
    Open,
    /// A retry applied it.
    Retried,
    /// Somebody decided that it is not to be applied.
    Discarded,
}

impl LetterState {
    pub fn name(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Retried => "retried",
            Self::Discarded => "discarded",
        }
    }
}

/// Picks among the open letters. Every part that is given must match.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub ids: Vec<i64>,
    pub consumer: Option<Consumer>,
    pub code: Option<String>,
    pub limit: Option<u64>,
}

#[async_trait]
pub trait DeadLetters: Send + Sync {
    /// Up to `limit` open letters with an id above `after`, by id. It ignores the filter's own limit.
    async fn open(&self, filter: &Filter, after: i64, limit: u64) -> Result<Vec<Letter>, Fault>;
}
