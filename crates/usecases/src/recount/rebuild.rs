//! Recounts from the topic, and optionally from a file or from ClickHouse.

use domain_views::{
    Limits, RecountError, RecountKind, RecountRun, RecountStore, StagedView, View, ViewSource, ViewValues,
};
use futures_util::TryStreamExt;
use kernel::RowStream;
use telemetry::Progress;
use time::Duration;

use super::Verdict;
use super::audit::record_verdict;
use super::reconcile::reconcile;
use super::{RecountOptions, Report, Sources, ViewTopic};
use crate::files::FileRows;

pub struct Rebuild<'a> {
    pub store: &'a dyn RecountStore,
    pub topic: ViewTopic,
    pub progress: &'a dyn Progress,
}

/// Views from another place than the topic.
pub enum Facts {
    File(FileRows<View>),
    DevStats(RowStream<'static, ViewValues>),
}

impl Rebuild<'_> {
    pub async fn run(&self, facts: Option<Facts>, options: RecountOptions) -> Result<Report, RecountError> {
        let mut run = self.store.begin_recount(RecountKind::Rebuild).await?;
        let mut sources = Sources::default();

        // The facts go first, so that a bad row is found before the long read of the topic.
        let needs_topic = facts.is_none();
        if let Some(facts) = facts {
            self.stage_facts(facts, &mut *run, &mut sources).await?;
        }
        if needs_topic || self.topic.consumer.has_topics(&*self.topic.reader).await? {
            let mut pages = self.topic.views(|_| ViewSource::Topic, &mut sources, self.progress);
            while let Some(views) = pages.try_next().await? {
                run.stage(&views).await?;
            }
        }

        let began_at = self.store.audit_result().await?.read_at;
        let (report, ledger) =
            reconcile(self.store, run, sources.is_topic_whole, options, self.progress).await?;
        // A difference that a rebuild has not written may be one between the topic and the ledger.
        if matches!(report.verdict, Verdict::Clean | Verdict::Corrected) && options.write {
            record_verdict(self.store, report.verdict, began_at).await;
        }
        Ok(Report { sources: Some(Sources { ledger, ..sources }), ..report })
    }

    async fn stage_facts(
        &self,
        facts: Facts,
        run: &mut dyn RecountRun,
        sources: &mut Sources,
    ) -> Result<(), RecountError> {
        // These views have been counted before, under whatever limit held then and by another clock. One that a newer
        // rule rejects is skipped, as it would be on the topic.
        let now = self.topic.clock.now() + Duration::DAY;
        let admit = |rows: Vec<ViewValues>| {
            let views =
                Vec::from_iter(rows.iter().filter_map(|&row| View::admit(row, &Limits::widest(), now).ok()));
            sources.poison += (rows.len() - views.len()) as u64;
            views
        };
        let mut pages: RowStream<View, RecountError> = match facts {
            Facts::File(file) => Box::pin(file.values(self.progress).err_into()),
            Facts::DevStats(rows) => Box::pin(rows.map_ok(admit).err_into()),
        };
        while let Some(views) = pages.try_next().await? {
            sources.file_rows += views.len() as u64;
            let staged =
                |view| StagedView { view, source: ViewSource::File, sent_order: 0, is_unread: false };
            run.stage(&Vec::from_iter(views.into_iter().map(staged))).await?;
        }
        Ok(())
    }
}
