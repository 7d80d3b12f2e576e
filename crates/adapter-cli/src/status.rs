use clap::Args;
use messaging::backlog::{ConsumerLag, LetterCount, OutboxStatus, PartitionLag, RefusedRow};
use messaging::dead_letters::printable;
use usecases::consumers::VIEWS;
use usecases::status::{Status, format_duration};

use crate::exit::{CommandResult, success_if};
use crate::report::{Format, consumer_parser};
use crate::settings::{DatabaseSettings, KafkaSettings};
use crate::{Access, Adapters, table};

#[derive(Args)]
pub struct StatusCommand {
    /// Exit 1 if any problem is listed. Use it in scripts and deploy gates
    #[arg(long)]
    check: bool,
    /// Stop reporting what these consumers have lost so far. They are separated by commas
    #[arg(long, value_name = "CONSUMERS", value_delimiter = ',', value_parser = consumer_parser())]
    accept_loss: Vec<&'static str>,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    database: DatabaseSettings,
    #[command(flatten)]
    kafka: KafkaSettings,
}

impl StatusCommand {
    pub(crate) async fn run(self, adapters: &Adapters) -> CommandResult {
        if !self.accept_loss.is_empty() {
            let installation = adapters.connect(Access::Write, &self.database, None).await?;
            installation.store.accept_losses(&self.accept_loss).await?;
        }
        let installation = adapters.connect(Access::Status, &self.database, Some(&self.kafka)).await?;
        let status = installation.status_reader()?.read().await;
        self.format.print(&status, to_text)?;
        let is_reachable = status.postgres_error.is_none() && status.kafka_error.is_none();
        success_if(if self.check { status.problems.is_empty() } else { is_reachable })
    }
}

fn to_text(status: &Status) -> String {
    let consumers = status
        .consumers
        .as_ref()
        .map(|consumers| table::lines(consumers.iter().flat_map(|consumer| consumer_rows(status, consumer))));
    let outbox = status.outbox.as_ref().map(|outbox| outbox_lines(status, outbox));
    let dead_letters = status.dead_letters.as_deref().map(dead_letter_lines);

    let mut lines = vec![format!("pin-engagement {}", status.version)];
    lines.extend(section("Consumers", consumers));
    lines.extend(section("Outbox", outbox));
    lines.extend(section("Open dead letters", dead_letters));
    if let Some(settings) = status.stored_settings.as_ref().filter(|settings| !settings.is_empty()) {
        let assignments = settings.iter().map(|(variable, value)| format!("{variable}={value}"));
        lines.extend(section("Stored settings", Some(assignments.collect())));
    }
    lines.push(String::new());
    let has_lost_views = status.losses.iter().flatten().any(|loss| loss.consumer == VIEWS);
    if let Some(counters) = status.counters.filter(|counters| !counters.drifted && !has_lost_views)
        && counters.proved_at.is_some()
    {
        let age = format_duration(status.age(counters.proved_at));
        lines.push(format!("The counters were last proved right {age} ago."));
    }
    if status.problems.is_empty() {
        lines.push("Nothing is wrong.".into());
    }
    for problem in &status.problems {
        lines.push(format!("! {problem}"));
    }
    let printable_lines: Vec<_> = lines.iter().map(printable).collect();
    printable_lines.join("\n")
}

/// Formats a title with indented lines below it. `body` is `None` if that part could not be read.
fn section(title: &str, body: Option<Vec<String>>) -> Vec<String> {
    let body = body.unwrap_or_else(|| vec!["unknown".into()]);
    let mut lines = vec![title.to_owned()];
    lines.extend(body.iter().map(|line| format!("  {line}")));
    lines
}

fn consumer_rows(status: &Status, consumer_lag: &ConsumerLag) -> Vec<[String; 2]> {
    let ConsumerLag { consumer, lag, queued, waiting_since, partitions, .. } = consumer_lag;
    let age = format_duration(status.age(*waiting_since));
    let summary = match (lag, waiting_since) {
        (0, None) if consumer_lag.partitions_without_leader > 0 => {
            "unknown, because a partition has no leader".into()
        }
        (0, None) => "up to date".into(),
        (0, Some(_)) => format!("waits for the outbox, for {age}"),
        _ => format!("{lag} behind, the oldest for {age}"),
    };
    let mut rows = vec![[consumer.to_string(), summary]];
    if *queued > 0 {
        rows.push([String::new(), format!("queued in the database: {queued}")]);
    }
    for PartitionLag { topic, partition, offset, lag } in partitions {
        if *lag > 0 {
            rows.push([String::new(), format!("{topic}[{partition}]: {lag} from offset {offset}")]);
        }
    }
    rows
}

fn outbox_lines(status: &Status, outbox: &OutboxStatus) -> Vec<String> {
    let summary = match outbox.depth {
        0 => "empty".into(),
        depth => {
            let age = format_duration(status.age(outbox.waiting_since));
            format!("{depth} waiting, the oldest for {age}")
        }
    };
    let mut lines = vec![summary];
    for RefusedRow { id, topic, attempts, reason } in &outbox.refused_rows {
        lines.push(format!("row {id} for {topic} is refused (attempt {attempts}): {reason}"));
    }
    lines
}

fn dead_letter_lines(counts: &[LetterCount]) -> Vec<String> {
    if counts.is_empty() {
        return vec!["none".into()];
    }
    table::lines(
        counts
            .iter()
            .map(|LetterCount { consumer, code, count }| [consumer.to_string(), format!("{count} {code}")]),
    )
}
