use adapter_postgres::Usage;
use anyhow::Context;
use clap::Args;
use domain_views::AdjustmentId;
use messaging::dead_letters::printable;
use usecases::adjustments::{self, Adjustment, AdjustmentDetails, AdjustmentLog};

use super::counters_text::{counter_lines, time_to_text};
use crate::commands::Format;
use crate::exit::CommandResult;
use crate::settings::DatabaseSettings;

#[derive(Args)]
pub(crate) struct Adjustments {
    /// The adjustment to show. Without it, all are listed
    id: Option<i64>,
    /// The maximum number of counters to list
    #[arg(long, default_value_t = 50, value_name = "N")]
    show: usize,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    database: DatabaseSettings,
}

impl Adjustments {
    pub(super) async fn run(self) -> CommandResult {
        let database = self.database.database(Usage::ReadingCommand)?;
        let Some(id) = self.id else {
            return self.format.print(&database.adjustments().await?, |list| list_to_text(list));
        };
        let details = adjustments::details(&database, AdjustmentId(id), self.show).await?;
        self.format.print(&details.with_context(|| format!("there is no adjustment {id}"))?, details_to_text)
    }
}

fn list_to_text(adjustments: &[Adjustment]) -> String {
    if adjustments.is_empty() {
        return "There are no adjustments.".into();
    }
    Vec::from_iter(adjustments.iter().map(summary)).join("\n")
}

fn details_to_text(AdjustmentDetails { adjustment, counters }: &AdjustmentDetails) -> String {
    let mut lines = vec![summary(adjustment)];
    lines.extend(counter_lines(counters, adjustment.counters_changed.unsigned_abs(), ["before", "after"]));
    lines.join("\n")
}

fn summary(adjustment: &Adjustment) -> String {
    let Adjustment { id, kind, reason, made_by, selected, counters_changed, .. } = adjustment;
    let made_at = time_to_text(adjustment.made_at.truncate_to_second());
    let mut lines = vec![
        format!("{id}  {kind}, by {made_by} at {made_at}: {reason}"),
        format!(
            "    Rows: {selected}. Counters changed: {counters_changed}, by {:+} views and {:+} s.",
            adjustment.views_count_change, adjustment.duration_seconds_change
        ),
    ];
    if let (Some(undone_by), Some(undone_at)) = (&adjustment.undone_by, adjustment.undone_at) {
        let reason = adjustment.undo_reason.as_ref().map_or(".".into(), |reason| format!(": {reason}"));
        lines.push(format!(
            "    UNDONE by {undone_by} at {}{reason}",
            time_to_text(undone_at.truncate_to_second())
        ));
    }
    if adjustment.awaits_recount {
        lines.push("    RESTORED from its copy on Kafka. The counters do not show that yet.".into());
    }
    Vec::from_iter(lines.iter().map(printable)).join("\n")
}
