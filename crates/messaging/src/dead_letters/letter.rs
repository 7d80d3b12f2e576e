use async_trait::async_trait;
use contracts::DateTimeSchema;
use kernel::Fault;
use schemars::JsonSchema;
use serde::Serialize;
use time::OffsetDateTime;

use crate::consuming::{Poison, Record};

/// A dead letter, without the bytes of its record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "DeadLetter")]
pub struct Letter {
    pub id: i64,
    pub consumer: String,
    pub topic: String,
    pub partition: i32,
    pub offset: i64,
    pub code: String,
    pub detail: String,
    /// `open`, `retried` or `discarded`.
    #[schemars(with = "String")]
    pub state: LetterState,
    #[serde(with = "time::serde::rfc3339")]
    #[schemars(with = "DateTimeSchema")]
    pub recorded_at: OffsetDateTime,
}

impl Letter {
    /// Whether it has lost its record, because that named a person who was erased.
    pub fn is_erased(&self) -> bool {
        self.detail.is_empty()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum LetterState {
    #[default]
    Open,
    /// A retry has applied it.
    Retried,
    /// An operator has decided that it must not be applied.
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

/// Selects letters. A letter must match every field that is set.
#[derive(Clone, Debug, Default)]
pub struct LetterFilter {
    pub state: LetterState,
    pub ids: Vec<i64>,
    pub consumer: Option<&'static str>,
    pub code: Option<String>,
    pub limit: Option<u64>,
}

#[async_trait]
pub trait DeadLetters: Send + Sync {
    /// Up to `limit` letters with an id above `after`, ordered by id. `filter.limit` is ignored.
    async fn list(&self, filter: &LetterFilter, after: i64, limit: u64) -> Result<Vec<Letter>, Fault>;

    /// Like [`list`](Self::list), with the records. It stops early after a few megabytes.
    async fn list_with_records(
        &self,
        filter: &LetterFilter,
        after: i64,
        limit: u64,
    ) -> Result<Vec<(Letter, Record)>, Fault>;

    /// One letter, in any state.
    async fn find(&self, id: i64) -> Result<Option<(Letter, Record)>, Fault>;

    /// Changes the state of those letters that are still in the state `from`, and returns their number. An erased
    /// letter never changes.
    async fn set_state(&self, ids: &[i64], from: LetterState, to: LetterState) -> Result<u64, Fault>;

    /// Replaces the code and the detail of open letters that have failed again.
    async fn update_reasons(&self, reasons: &[(i64, Poison)]) -> Result<(), Fault>;
}
