use clap::Args;
use messaging::consuming::{ReplayReport, replay};
use usecases::consumers::{DEV_STATS, DEV_STATS_ITEMS, POPULARITY, VIEWS};
use usecases::roles::disabled_role_message;
use usecases::settings::CurrentLimits;

use crate::exit::{CommandResult, usage_error};
use crate::progress::ProgressReporter;
use crate::report::{Format, consumer_parser};
use crate::settings::{DatabaseSettings, KafkaSettings, PopularitySettings};
use crate::{Access, Adapters};

#[derive(Args)]
pub struct Replay {
    /// The consumer to replay. For views, use `views rebuild` instead
    #[arg(long, value_name = "ROLE", value_parser = consumer_parser())]
    consumer: &'static str,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    database: DatabaseSettings,
    #[command(flatten)]
    kafka: KafkaSettings,
    #[command(flatten)]
    popularity: PopularitySettings,
}

impl Replay {
    pub(crate) async fn run(self, adapters: &Adapters) -> CommandResult {
        if self.consumer == VIEWS {
            return Err(usage_error("--consumer", "counters are not replayed; use `views rebuild`"));
        }
        if [DEV_STATS, DEV_STATS_ITEMS].contains(&self.consumer) {
            return Err(usage_error("--consumer", "use `dev-stats refill`, which also reads the ledger"));
        }
        let installation = adapters.connect(Access::Write, &self.database, Some(&self.kafka)).await?;
        let consumer = installation.consumer(self.consumer, &CurrentLimits::default());
        if installation.store.disabled_roles().await?.contains(consumer.role) {
            return Err(usage_error("--consumer", disabled_role_message(consumer.role)));
        }
        if self.consumer == POPULARITY {
            installation.store.adopt_calendar(&self.popularity.calendar().unwrap_or_default()).await?;
        }
        let reader = installation.reader(self.consumer)?;
        let report = replay(&consumer, &*reader, &ProgressReporter::new()).await?;
        self.format.print(&report, to_text)
    }
}

fn to_text(report: &ReplayReport) -> String {
    let ReplayReport { read, applied, set_aside, new_dead_letters, deleted_from_topics } = report;
    let mut text = format!("Read {read} records and applied the {applied} that were missing.");
    let optional_counts = [
        (set_aside, "Skipped because their dead letter is open or discarded"),
        (new_dead_letters, "New dead letters"),
        (deleted_from_topics, "Not replayed because Kafka has deleted them"),
    ];
    for (count, label) in optional_counts {
        if *count > 0 {
            text += &format!("\n{label}: {count}.");
        }
    }
    text
}
