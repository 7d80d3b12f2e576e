//! The commands of dev-stats.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use domain_views::Limits;
use serde_json::json;
use usecases::consumers::DEV_STATS;
use usecases::dev_stats::{AuditMode, AuditReport};

use crate::exit::{CommandResult, success_if};
use crate::output::write_stderr_line;
use crate::progress::ProgressReporter;
use crate::report::{Format, confirm, print};
use crate::settings::{DatabaseSettings, KafkaSettings};
use crate::views::FileArguments;
use crate::{Access, Adapters};

#[derive(Subcommand)]
pub enum DevStats {
    /// Read which project, building and layout each object belongs to. An object's latest row holds for all of its history
    ImportHierarchy {
        /// CSV or JSON Lines, with propertyObjectId, projectId, buildingId and layoutId
        file: PathBuf,
        #[command(flatten)]
        arguments: Arguments,
    },
    /// Compare ClickHouse with the adjusted ledger and the hierarchy. Exits 1 on a difference
    Audit(Arguments),
    /// Fill ClickHouse again from the topics and the ledger. It removes nothing, and the role can keep running
    Refill {
        #[command(flatten)]
        arguments: Arguments,
        #[command(flatten)]
        kafka: KafkaSettings,
    },
    /// Print the statements that create the tables and views
    Schema,
    /// Forget a ClickHouse whose data is gone for good. Nothing waits for it any more, not even an erasure
    Detach(Arguments),
}

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    database: DatabaseSettings,
}

impl DevStats {
    pub(crate) async fn run(self, adapters: &Adapters) -> CommandResult {
        let progress = &ProgressReporter::new();
        match self {
            Self::ImportHierarchy { file, arguments } => {
                let dev_stats =
                    adapters.connect(Access::Write, &arguments.database, None).await?.dev_stats()?;
                let file = adapters.files.placements(FileArguments::default().open(
                    "FILE",
                    &file,
                    Limits::default(),
                )?)?;
                let objects = dev_stats.import_hierarchy(file, progress).await?;
                if let Err(fault) = dev_stats.flush().await {
                    let error = kernel::explain(&fault);
                    write_stderr_line(format!(
                        "warning: {error}. The hierarchy is stored, and the role dev-stats will send it."
                    ));
                }
                arguments
                    .format
                    .print(&json!({"objects": objects}), |_| format!("Objects imported: {objects}."))
            }
            Self::Audit(arguments) => {
                let dev_stats =
                    adapters.connect(Access::Read, &arguments.database, None).await?.dev_stats()?;
                let report = dev_stats
                    .audit(AuditMode::Report, progress)
                    .await?
                    .expect("only a scheduled audit is skipped");
                arguments.format.print(&report, audit_text)?;
                success_if(report.examples.is_empty())
            }
            Self::Refill { arguments, kafka } => {
                let installation = adapters.connect(Access::Write, &arguments.database, Some(&kafka)).await?;
                let dev_stats = installation.dev_stats()?;
                let reader = installation.reader(DEV_STATS)?;
                let consumers = installation.dev_stats_consumers()?;
                let read = dev_stats.refill(&consumers, &*reader, progress).await?;
                let text = format!("Read {read} records and the ledger. ClickHouse has them all.");
                arguments.format.print(&json!({"read": read}), |_| text)
            }
            Self::Detach(arguments) => {
                let installation = adapters.connect(Access::Write, &arguments.database, None).await?;
                confirm("Forget ClickHouse? No erasure will reach what is left there.")?;
                installation.store.detach().await?;
                let text =
                    "Detached. An instance with PIN_CLICKHOUSE_URL would start again from the beginning.";
                arguments.format.print(&json!({"detached": true}), |_| text.into())
            }
            Self::Schema => print((adapters.dev_stats_schema)()),
        }
    }
}

fn audit_text(report: &AuditReport) -> String {
    let AuditReport {
        ledger_views, missing, differing, not_in_ledger, misplaced, examples, is_behind, ..
    } = report;
    if examples.is_empty() {
        return format!("ClickHouse agrees with the adjusted ledger. Views compared: {ledger_views}.");
    }
    let examples = Vec::from_iter(examples.iter().map(|id| format!("  {id}"))).join("\n");
    let mut lines = vec![
        format!(
            "Missing from ClickHouse: {missing}. Counted differently: {differing}. Not in the ledger: {not_in_ledger}. Objects placed differently: {misplaced}."
        ),
        format!("For example:\n{examples}"),
    ];
    if *is_behind {
        lines.push("The role dev-stats is behind, so some may still be on their way. See `status`.".into());
    }
    if *not_in_ledger > 0 {
        lines.push("If the ledger has lost views, run `views rebuild --from-dev-stats` first.".into());
    }
    lines.push("`dev-stats refill` makes ClickHouse agree with the ledger.".into());
    lines.join("\n")
}
