use usecases::recount::CounterDifference;

use anyhow::Context;
use clap::Args;
use domain_views::{Adjustment, AdjustmentId};
use messaging::dead_letters::printable;
use serde_json::{Value, json};

use super::counters_text::{counter_lines, time_to_text};
use crate::exit::CommandResult;
use crate::report::Format;
use crate::settings::DatabaseSettings;
use crate::{Access, Adapters};

#[derive(Args)]
pub struct Adjustments {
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
    pub(super) async fn run(self, adapters: &Adapters) -> CommandResult {
        let installation = adapters.connect(Access::Status, &self.database, None).await?;
        let adjustments = installation.store.adjustments().await?;
        let Some(id) = self.id.map(AdjustmentId) else {
            let list = Vec::from_iter(adjustments.iter().map(to_json));
            return self.format.print(&list, |_| list_to_text(&adjustments));
        };
        let adjustment = adjustments.iter().find(|adjustment| adjustment.id == id);
        let adjustment = adjustment.with_context(|| format!("there is no adjustment {}", id.0))?;
        let corrections = installation.store.changed_counters(id, self.show).await?;
        let counters = Vec::from_iter(corrections.iter().map(CounterDifference::from));
        let mut details = to_json(adjustment);
        details["counters"] = json!(counters);
        self.format.print(&details, |_| details_to_text(adjustment, &counters))
    }
}

fn to_json(adjustment: &Adjustment) -> Value {
    json!({
        "id": adjustment.id.0, "kind": adjustment.kind, "reason": adjustment.reason,
        "madeBy": adjustment.made_by, "madeAt": time_to_text(adjustment.made_at),
        "undoReason": adjustment.undo_reason, "undoneBy": adjustment.undone_by,
        "undoneAt": adjustment.undone_at.map(time_to_text), "awaitsRecount": adjustment.awaits_recount,
        "selected": adjustment.selected, "countersChanged": adjustment.counters_changed,
        "viewsCountChange": adjustment.views_count_change, "durationSecondsChange": adjustment.duration_seconds_change,
    })
}

fn list_to_text(adjustments: &[Adjustment]) -> String {
    if adjustments.is_empty() {
        return "There are no adjustments.".into();
    }
    Vec::from_iter(adjustments.iter().map(summary)).join("\n")
}

fn details_to_text(adjustment: &Adjustment, counters: &[CounterDifference]) -> String {
    let mut lines = vec![summary(adjustment)];
    lines.extend(counter_lines(counters, adjustment.counters_changed.unsigned_abs(), ["before", "after"]));
    lines.join("\n")
}

fn summary(adjustment: &Adjustment) -> String {
    let Adjustment { id: AdjustmentId(id), kind, reason, made_by, selected, counters_changed, .. } =
        adjustment;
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
