//! `views audit` and `views rebuild`.

use std::path::PathBuf;

use clap::Args;
use domain_views::Consent;
use messaging::clock::SystemClock;
use usecases::decisions::count_lost_adjustments;
use usecases::recount::{self, Report, Verdict, ViewTopic};

use super::arguments::{FileArguments, WriteArguments};
use super::recount_text::to_text;
use crate::consumers;
use crate::exit::{CommandResult, success_if};
use crate::progress::ProgressReporter;
use crate::service::status_reader;
use crate::settings::{KafkaSettings, ViewSettings};

#[derive(Args)]
#[command(mut_args = KafkaSettings::optional)]
pub(crate) struct Audit {
    /// Correct the counters that differ from the ledger
    #[arg(long)]
    repair: bool,
    #[command(flatten)]
    arguments: WriteArguments,
    #[command(flatten)]
    kafka: KafkaSettings,
}

#[derive(Args)]
pub(crate) struct Rebuild {
    /// An export of the analytics store, as CSV or JSON Lines. It adds the views that neither the
    /// topic nor the ledger has
    #[arg(long, value_name = "FILE")]
    facts: Option<PathBuf>,
    #[command(flatten)]
    file: FileArguments,
    #[command(flatten)]
    arguments: WriteArguments,
    #[command(flatten)]
    kafka: KafkaSettings,
    #[command(flatten)]
    views: ViewSettings,
}

impl Audit {
    pub(super) async fn run(self) -> CommandResult {
        let mut options = self.arguments.options();
        if !self.repair {
            // Nothing is written, so we allow decreases. Otherwise a counter that is too high would give
            // the verdict `Refused`.
            options.write = false;
            options.consent = Consent::AnyChange;
        }
        let database = self.arguments.database.session_database().await?;
        let status_reader = self.kafka.kafka().and_then(|kafka| status_reader(&database, &kafka, None));
        let status_reader = status_reader.map_err(|error| kernel::explain(error.as_ref()));
        let progress = ProgressReporter::new();
        let (report, completeness) = tokio::join!(
            recount::audit(&database, options, &progress),
            recount::completeness(consumers::VIEWS, &database, &status_reader),
        );
        drop(progress);
        let report = report?;
        let status_reader = status_reader.ok().filter(|_| completeness.lag.is_some());
        let lost_adjustments = count_lost_adjustments(&database, status_reader.as_ref()).await?;
        let report = Report { completeness: Some(completeness), lost_adjustments, ..report };
        self.arguments.format.print(&report, to_text)?;
        success_if(lost_adjustments == 0 && matches!(report.verdict, Verdict::Clean | Verdict::Corrected))
    }
}

impl Rebuild {
    pub(super) async fn run(self) -> CommandResult {
        let kafka = self.kafka.kafka()?;
        let database = self.arguments.database.session_database().await?;
        let settings = self.views.load(&database, self.arguments.options().write).await?;
        let limits = settings.limits();
        let past_limits = if self.views.is_given() { limits } else { settings.loosest_limits() };
        let facts =
            self.facts.as_deref().map(|path| self.file.open("--facts", path, past_limits)).transpose()?;
        let group = database.prefix().group(consumers::VIEWS);
        let reader = kafka.reader(&group)?;
        let rebuild = recount::Rebuild {
            store: &database,
            topic: ViewTopic {
                consumer: &consumers::named(consumers::VIEWS, &database, &limits.into()),
                reader: &*reader,
                clock: &SystemClock,
                past_limits,
                limits,
            },
            progress: &ProgressReporter::new(),
        };
        let report = rebuild.run(facts, self.arguments.options()).await?;
        self.arguments.format.print(&report, to_text)?;
        success_if(report.verdict != Verdict::Refused)
    }
}
