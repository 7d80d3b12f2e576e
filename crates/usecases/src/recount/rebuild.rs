//! Recounts from the topic, and optionally from a file.

use domain_views::View;
use telemetry::Progress;

use super::reconcile::reconcile;
use super::{
    RecountError, RecountKind, RecountOptions, RecountStore, Report, Source, Sources, StagedView, ViewTopic,
};
use crate::files::FileRows;

pub struct Rebuild<'a> {
    pub store: &'a dyn RecountStore,
    pub topic: ViewTopic<'a>,
    pub progress: &'a dyn Progress,
}

impl Rebuild<'_> {
    pub async fn run(
        &self,
        facts: Option<FileRows<View>>,
        options: RecountOptions,
    ) -> Result<Report, RecountError> {
        let mut session = self.store.begin_recount(RecountKind::Rebuild).await?;
        if !session.try_lock().await? {
            return Err(RecountError::Busy);
        }

        // The file goes first, so that a bad row is found before the long read of the topic.
        let mut file_rows = 0;
        if let Some(mut facts) = facts {
            while let Some(views) = facts.next_values(self.progress)? {
                let staged =
                    views.into_iter().map(|view| StagedView { view, source: Source::File, sent_order: 0 });
                session.stage(&Vec::from_iter(staged)).await?;
            }
            file_rows = facts.count;
        }
        let sources = self.topic.stage(&mut *session, |_| Source::Topic, self.progress).await?;

        let (report, ledger) = reconcile(session, sources.is_topic_whole, options, self.progress).await?;
        Ok(Report { sources: Some(Sources { ledger, file_rows, ..sources }), ..report })
    }
}
