//! A clean audit says that the counters equal the ledger. This says whether the ledger has every view.

use kernel::explain;
use messaging::status::{BacklogStore, LetterCount, StatusReader};
use serde::Serialize;

/// A figure is `None` if it could not be read.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Completeness {
    /// How many records on Kafka the consumer has not read yet.
    pub lag: Option<i64>,
    /// Why the lag could not be read.
    pub lag_error: Option<String>,
    pub open_dead_letters: Option<i64>,
}

/// `status_reader` is an error if Kafka is not configured.
pub async fn completeness(
    consumer: &str,
    backlog: &dyn BacklogStore,
    status_reader: &Result<StatusReader, String>,
) -> Completeness {
    let open_dead_letters =
        backlog.open_letters().await.ok().map(|counts| LetterCount::total_of(consumer, &counts));
    let lag = match status_reader {
        Ok(reader) => reader.lag_of(consumer).await.map_err(|fault| explain(&fault)),
        Err(reason) => Err(reason.clone()),
    };
    Completeness { lag: lag.as_ref().ok().copied(), lag_error: lag.err(), open_dead_letters }
}
