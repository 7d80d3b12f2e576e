//! What an operator does with dead letters: retry them, discard them, or reopen discarded ones.

use std::collections::HashMap;

use futures_util::TryStreamExt;
use kernel::Fault;
use serde::Serialize;
use telemetry::Progress;

use super::pages::letters_with_records;
use super::{DeadLetters, LetterFilter, LetterState, matching_letters};
use crate::consuming::{Record, RecordId, TopicConsumer};

#[derive(Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RetryReport {
    /// Letters whose record has now been accepted.
    pub retried: u64,
    pub still_open: u64,
}

/// Works on the letters that match `filter`.
pub struct Resolver<'a> {
    pub letters: &'a dyn DeadLetters,
    pub filter: &'a LetterFilter,
    /// If it is true, each method reports what it would do, and changes nothing.
    pub dry_run: bool,
    pub progress: &'a dyn Progress,
}

impl Resolver<'_> {
    /// Gives the stored records to their consumers again. A letter is closed after its event was applied.
    /// After a crash between the two, the next retry repeats the event, and that changes nothing.
    pub async fn retry(&self, consumers: &[TopicConsumer]) -> Result<RetryReport, Fault> {
        let mut pages = letters_with_records(self.letters, self.filter);
        let mut report = RetryReport::default();
        self.progress.stage("Retrying dead letters", None);
        while let Some(mut page) = pages.try_next().await? {
            self.progress.advance(page.len() as u64);
            for consumer in consumers {
                let own_letters = page.extract_if(.., |(letter, _)| letter.consumer == consumer.name);
                let (ids, records): (Vec<_>, Vec<_>) =
                    own_letters.map(|(letter, record)| (letter.id, record)).unzip();
                if self.dry_run {
                    let failing = consumer.decode(&records).letter_count();
                    report.retried += (records.len() - failing) as u64;
                    report.still_open += failing as u64;
                } else if !records.is_empty() {
                    self.apply(consumer, consumers, &ids, &records, &mut report).await?;
                }
            }
            // The remaining letters belong to a consumer that only a newer release has.
            report.still_open += page.len() as u64;
        }
        Ok(report)
    }

    async fn apply(
        &self,
        consumer: &TopicConsumer,
        all_consumers: &[TopicConsumer],
        ids: &[i64],
        records: &[Record],
        report: &mut RetryReport,
    ) -> Result<(), Fault> {
        let mut poison = HashMap::<_, _>::from_iter(consumer.handle_without_offsets(records).await?.letters);
        // A follower has passed these records while they were not applied.
        let applied = Vec::from_iter(
            records.iter().filter(|record| !poison.contains_key(&RecordId::of(record))).cloned(),
        );
        for follower in all_consumers.iter().filter(|other| other.follows == Some(consumer.name)) {
            follower.handle_without_offsets(&applied).await?;
        }
        let mut accepted = Vec::new();
        let mut failed = Vec::new();
        for (&id, record) in ids.iter().zip(records) {
            match poison.remove(&RecordId::of(record)) {
                Some(reason) => failed.push((id, reason)),
                None => accepted.push(id),
            }
        }
        report.retried += self.letters.set_state(&accepted, LetterState::Open, LetterState::Retried).await?;
        report.still_open += failed.len() as u64;
        self.letters.update_reasons(&failed).await
    }

    /// Gives the letters another state without applying them, and returns their number.
    pub async fn set_state(&self, state: LetterState) -> Result<u64, Fault> {
        let mut pages = matching_letters(self.letters, self.filter);
        let mut changed = 0;
        self.progress.stage("Changing dead letters", None);
        while let Some(page) = pages.try_next().await? {
            let ids: Vec<_> =
                page.iter().filter(|letter| !letter.is_erased()).map(|letter| letter.id).collect();
            changed += if self.dry_run {
                ids.len() as u64
            } else {
                self.letters.set_state(&ids, self.filter.state, state).await?
            };
            self.progress.advance(page.len() as u64);
        }
        Ok(changed)
    }
}
