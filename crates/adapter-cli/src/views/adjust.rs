//! `views amend`, `views import-totals` and `views undo`, and what they share with `views void`.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use domain_views::{AdjustmentId, ImportConsent, Limits, Note, OverlapChoice, RecountError, RecountStore};
use usecases::recount::Verdict;
use usecases::recount::adjustments::{Adjuster, AdjustmentReport};
use usecases::settings::command_limits;

use super::adjust_text::to_text;
use super::arguments::{FileArguments, WriteArguments};
use crate::exit::{CommandResult, success_if};
use crate::progress::ProgressReporter;
use crate::settings::ViewSettings;
use crate::{Access, Adapters};

#[derive(Args)]
pub struct Amend {
    /// The right values of the views, as CSV or JSON Lines. The format is that of `views rebuild`
    #[arg(long, value_name = "FILE")]
    facts: PathBuf,
    #[command(flatten)]
    file: FileArguments,
    #[command(flatten)]
    reason: Reason,
    #[command(flatten)]
    arguments: AdjustArguments,
    #[command(flatten)]
    views: ViewSettings,
}

#[derive(Args)]
pub struct ImportTotals {
    /// CSV or JSON Lines with propertyObjectId, viewsCount, totalDurationSeconds and lastViewedAt
    #[arg(value_name = "FILE")]
    path: PathBuf,

    /// Let the totals replace what the counters have beyond their ledger, such as totals that were written by hand
    #[arg(long)]
    take_over: bool,

    /// Whether the totals include the views that the ledger has from before their lastViewedAt
    #[arg(long, value_name = "CHOICE")]
    overlap: Option<Overlap>,
    #[command(flatten)]
    file: FileArguments,
    #[command(flatten)]
    reason: Reason,
    #[command(flatten)]
    arguments: AdjustArguments,
}

#[derive(Clone, Copy, ValueEnum)]
enum Overlap {
    /// Both systems have counted those views
    Included,
    /// The two systems have seen different views
    Separate,
}

#[derive(Args)]
pub struct Undo {
    /// The id that `views adjustments` lists
    id: i64,
    /// Why you undo it
    #[arg(long, value_name = "TEXT", value_parser = parse_text)]
    reason: Option<String>,
    #[command(flatten)]
    arguments: AdjustArguments,
}

#[derive(Args)]
pub(super) struct Reason {
    /// Why you make this adjustment. It is kept for ever
    #[arg(long, value_name = "TEXT", value_parser = parse_text)]
    pub(super) reason: String,
}

#[derive(Args)]
pub(super) struct AdjustArguments {
    /// Your name, which is stored with the decision. The default is $USER, or else the database user
    #[arg(long, value_name = "NAME", value_parser = parse_text)]
    by: Option<String>,
    #[command(flatten)]
    pub(super) write: WriteArguments,
}

fn parse_text(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() { Err("it must not be empty") } else { Ok(text.trim().into()) }
}

impl Amend {
    pub(super) async fn run(self, adapters: &Adapters) -> CommandResult {
        let installation = adapters.connect(Access::Recount, &self.arguments.write.database, None).await?;
        let limits = command_limits(&*installation.store, &self.views.given(), false).await?;
        let file = adapters.files.views(self.file.open("--facts", &self.facts, limits.current)?)?;
        let amend = async |adjuster: Adjuster<'_>| adjuster.amend(file).await;
        self.arguments.run(&*installation.store, "Views amended", Some(self.reason.reason), amend).await
    }
}

impl ImportTotals {
    pub(super) async fn run(self, adapters: &Adapters) -> CommandResult {
        let file = adapters.files.opening_totals(self.file.open("FILE", &self.path, Limits::default())?)?;
        let overlap = self.overlap.map(|overlap| match overlap {
            Overlap::Included => OverlapChoice::Included,
            Overlap::Separate => OverlapChoice::Separate,
        });
        let consent = ImportConsent { takes_over_drift: self.take_over, overlap };
        let import = async |adjuster: Adjuster<'_>| adjuster.import_totals(file, consent).await;
        let installation = adapters.connect(Access::Recount, &self.arguments.write.database, None).await?;
        self.arguments.run(&*installation.store, "Opening totals set", Some(self.reason.reason), import).await
    }
}

impl Undo {
    pub(super) async fn run(self, adapters: &Adapters) -> CommandResult {
        let undo = async |adjuster: Adjuster<'_>| adjuster.undo(AdjustmentId(self.id)).await;
        let installation = adapters.connect(Access::Recount, &self.arguments.write.database, None).await?;
        self.arguments.run(&*installation.store, "Views or totals taken back", self.reason, undo).await
    }
}

impl AdjustArguments {
    /// Runs `adjust` and prints its report. `selected_label` says what happens to the selected rows.
    pub(super) async fn run(
        &self,
        store: &dyn RecountStore,
        selected_label: &str,
        reason: Option<String>,
        adjust: impl AsyncFnOnce(Adjuster<'_>) -> Result<AdjustmentReport, RecountError>,
    ) -> CommandResult {
        let author = self.by.clone().or_else(|| std::env::var("USER").ok());
        let report = adjust(Adjuster {
            store,
            note: Note { reason, author },
            options: self.write.options(),
            progress: &ProgressReporter::new(),
        })
        .await?;
        self.write.format.print(&report, |report| to_text(report, selected_label))?;
        success_if(report.verdict != Verdict::Refused)
    }
}
