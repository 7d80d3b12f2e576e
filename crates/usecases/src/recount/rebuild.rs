//! Recounts from the topic, and optionally from a file.

use domain_views::{RecountKind, RecountStore, StagedView, View, ViewSource};
use telemetry::Progress;

use super::Verdict;
use super::proof::record_verdict;
use super::reconcile::reconcile;
use super::{RecountError, RecountOptions, Report, Sources, ViewTopic};
use crate::files::FileRows;

pub struct Rebuild<'a> {
    pub store: &'a dyn RecountStore,
    pub topic: ViewTopic,
    pub progress: &'a dyn Progress,
}

impl Rebuild<'_> {
    pub async fn run(
        &self,
        facts: Option<FileRows<View>>,
        options: RecountOptions,
    ) -> Result<Report, RecountError> {
        let mut run = self.store.begin_recount(RecountKind::Rebuild).await?;
        if !run.try_lock().await? {
            return Err(RecountError::Busy);
        }

        // The file goes first, so that a bad row is found before the long read of the topic.
        let mut file_rows = 0;
        if let Some(mut facts) = facts {
            while let Some(views) = facts.next_values(self.progress)? {
                let staged = views.into_iter().map(|view| StagedView {
                    view,
                    source: ViewSource::File,
                    sent_order: 0,
                });
                run.stage(&Vec::from_iter(staged)).await?;
            }
            file_rows = facts.count;
        }
        let sources = self.topic.stage(&mut *run, |_| ViewSource::Topic, self.progress).await?;

        let began_at = self.store.proof().await.ok().map(|proof| proof.read_at);
        let (report, ledger) = reconcile(run, sources.is_topic_whole, options, self.progress).await?;
        // A difference that a rebuild has not written may be one between the topic and the ledger.
        if matches!(report.verdict, Verdict::Clean | Verdict::Corrected) && options.write {
            record_verdict(self.store, report.verdict, began_at).await;
        }
        Ok(Report { sources: Some(Sources { ledger, file_rows, ..sources }), ..report })
    }
}
