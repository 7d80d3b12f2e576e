//! Recounts from the topic, and optionally from a file or from ClickHouse.

use domain_dev_stats::{CountedView, Pages};
use domain_views::{Limits, RecountKind, RecountStore, ReportedView, StagedView, View, ViewSource};
use kernel::Fault;
use telemetry::Progress;
use time::{Duration, OffsetDateTime};

use super::Verdict;
use super::audit::record_verdict;
use super::reconcile::reconcile;
use super::{RecountError, RecountOptions, Report, Sources, ViewTopic};
use crate::files::FileRows;

pub struct Rebuild<'a> {
    pub store: &'a dyn RecountStore,
    pub topic: ViewTopic,
    pub progress: &'a dyn Progress,
}

/// Views from another place than the topic.
pub enum Facts {
    File(FileRows<View>),
    DevStats(Box<dyn Pages<CountedView>>),
}

impl Facts {
    async fn next(
        &mut self,
        now: OffsetDateTime,
        progress: &dyn Progress,
    ) -> Result<Option<Vec<View>>, RecountError> {
        match self {
            Self::File(file) => Ok(file.next_values(progress)?),
            Self::DevStats(stream) => {
                let views: Result<Vec<_>, _> =
                    stream.next().await?.into_iter().map(|view| admit(view, now)).collect();
                Ok(Some(views?).filter(|views| !views.is_empty()))
            }
        }
    }
}

/// The view has been counted before, under whatever limit held then and by another clock.
fn admit(CountedView { id, values }: CountedView, now: OffsetDateTime) -> Result<View, Fault> {
    let view = ReportedView {
        id: id.into(),
        object: values.object.into(),
        duration: values.duration,
        last_activity_at: values.last_activity_at,
    };
    View::admit(view, &Limits::widest(), now + Duration::DAY).map_err(|rejection| {
        Fault::failed("ClickHouse", "it holds a view that cannot be counted", format!("{id}: {rejection}"))
    })
}

impl Rebuild<'_> {
    pub async fn run(&self, facts: Option<Facts>, options: RecountOptions) -> Result<Report, RecountError> {
        let mut run = self.store.begin_recount(RecountKind::Rebuild).await?;
        if !run.try_lock().await? {
            return Err(RecountError::Busy);
        }

        // The facts go first, so that a bad row is found before the long read of the topic.
        let needs_topic = facts.is_none();
        let mut file_rows = 0;
        if let Some(mut facts) = facts {
            while let Some(views) = facts.next(self.topic.clock.now(), self.progress).await? {
                file_rows += views.len() as u64;
                let staged = views.into_iter().map(|view| StagedView {
                    view,
                    source: ViewSource::File,
                    sent_order: 0,
                    is_unread: false,
                });
                run.stage(&Vec::from_iter(staged)).await?;
            }
        }
        let mut sources = Sources::default();
        if needs_topic || self.topic.consumer.has_topics(&*self.topic.reader).await? {
            sources = self.topic.stage(&mut *run, |_| ViewSource::Topic, self.progress).await?;
        }

        let began_at = self.store.audit_result().await?.read_at;
        let (report, ledger) =
            reconcile(self.store, run, sources.is_topic_whole, options, self.progress).await?;
        // A difference that a rebuild has not written may be one between the topic and the ledger.
        if matches!(report.verdict, Verdict::Clean | Verdict::Corrected) && options.write {
            record_verdict(self.store, report.verdict, began_at).await;
        }
        Ok(Report { sources: Some(Sources { ledger, file_rows, ..sources }), ..report })
    }
}
