//! `views audit` and `views rebuild`.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use messaging::clock::SystemClock;
use usecases::consumers::VIEWS;
use usecases::installation::Installation;
use usecases::recount::{self, Facts, Verdict, ViewTopic};
use usecases::settings::{CommandLimits, command_limits};

use super::arguments::{FileArguments, WriteArguments};
use super::recount_text::to_text;
use crate::exit::{CommandResult, success_if};
use crate::progress::ProgressReporter;
use crate::settings::{KafkaSettings, ViewSettings};
use crate::{Access, Adapters};

#[derive(Args)]
#[command(mut_args = KafkaSettings::optional)]
pub struct Audit {
    /// Correct the counters that differ from the ledger
    #[arg(long)]
    repair: bool,
    #[command(flatten)]
    arguments: WriteArguments,
    #[command(flatten)]
    kafka: KafkaSettings,
}

#[derive(Args)]
pub struct Rebuild {
    /// An export of the analytics store, as CSV or JSON Lines. It adds the views that neither the
    /// topic nor the ledger has
    #[arg(long, value_name = "FILE")]
    facts: Option<PathBuf>,
    /// Take those views from ClickHouse, which has the last three years
    #[arg(long, conflicts_with = "facts")]
    from_dev_stats: bool,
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
    pub(super) async fn run(self, adapters: &Adapters) -> CommandResult {
        let installation =
            adapters.connect(Access::Recount, &self.arguments.database, Some(&self.kafka)).await?;
        let lag = installation.lag_reader().map_err(|error| kernel::explain(&error));
        let report = recount::Audit { store: &*installation.store, lag, progress: &ProgressReporter::new() }
            .run(self.repair, self.arguments.options())
            .await?;
        self.arguments.format.print(&report, to_text)?;
        let has_searched =
            report.completeness.is_some_and(|completeness| completeness.decisions_error.is_none());
        let is_complete = has_searched && report.lost_adjustments == 0 && report.lost_views == 0;
        success_if(is_complete && matches!(report.verdict, Verdict::Clean | Verdict::Corrected))
    }
}

impl Rebuild {
    pub(super) async fn run(self, adapters: &Adapters) -> CommandResult {
        let installation =
            adapters.connect(Access::Recount, &self.arguments.database, Some(&self.kafka)).await?;
        let store = &*installation.store;
        let limits = command_limits(store, &self.views.given(), self.arguments.options().write).await?;
        let file = self.facts.map(|path| self.file.open("--facts", &path, limits.past)).transpose()?;
        let facts = match file {
            Some(file) => Some(Facts::File(adapters.files.views(file)?)),
            None if self.from_dev_stats => {
                Some(Facts::DevStats(installation.dev_stats()?.counted_views().await?))
            }
            None => None,
        };
        let rebuild = recount::Rebuild {
            store,
            topic: view_topic(&installation, limits)?,
            progress: &ProgressReporter::new(),
        };
        let report = rebuild.run(facts, self.arguments.options()).await?;
        self.arguments.format.print(&report, to_text)?;
        success_if(report.verdict != Verdict::Refused)
    }
}

pub(super) fn view_topic(installation: &Installation, limits: CommandLimits) -> anyhow::Result<ViewTopic> {
    let consumer = installation.consumer(VIEWS, &limits.current.into());
    Ok(ViewTopic { consumer, reader: installation.reader(VIEWS)?, clock: Arc::new(SystemClock), limits })
}
