use std::io::{BufRead, BufReader};
use std::process::ExitCode;

use clap::{Args, Subcommand};
use serde_json::{Map, json};
use usecases::personal_data::Erased;
use uuid::Uuid;

use crate::exit::CommandResult;
use crate::output::{self, Pipe};
use crate::report::{Format, confirm, parse_id};
use crate::settings::{DatabaseSettings, KafkaSettings};
use crate::{Access, Adapters, table};

#[derive(Subcommand)]
pub enum Users {
    /// Print all that is held on a person, as one JSON document
    Export(Person),
    /// Erase a person, so that no replay or restore brings them back. If it is interrupted, the service finishes it
    Erase(Box<Erase>),
}

#[derive(Args)]
pub struct Person {
    /// The user's id
    #[arg(value_parser = parse_id)]
    id: Uuid,

    #[command(flatten)]
    database: DatabaseSettings,
}

#[derive(Args)]
#[command(mut_args = KafkaSettings::optional)]
pub struct Erase {
    /// Report what would be removed, and change nothing
    #[arg(long)]
    dry_run: bool,

    #[command(flatten)]
    format: Format,

    #[command(flatten)]
    person: Person,

    #[command(flatten)]
    kafka: KafkaSettings,
}

impl Users {
    pub(crate) async fn run(self, adapters: &Adapters) -> CommandResult {
        match self {
            Self::Export(Person { id, database }) => {
                let installation = adapters.connect(Access::Read, &database, None).await?;
                let file = installation.personal_data()?.export(id).await?;
                for line in BufReader::new(file).lines() {
                    if output::write(&(line? + "\n"))? == Pipe::Closed {
                        break;
                    }
                }
                Ok(ExitCode::SUCCESS)
            }
            Self::Erase(erase) => erase.run(adapters).await,
        }
    }
}

impl Erase {
    async fn run(self, adapters: &Adapters) -> CommandResult {
        let Person { id, database } = self.person;
        let personal_data =
            adapters.connect(Access::Write, &database, Some(&self.kafka)).await?.personal_data()?;
        let erased = if self.dry_run {
            Erased { removed: personal_data.preview_erasure(id).await?, is_pending: false }
        } else {
            confirm(&format!("Erase {id} and delete their selections? This cannot be undone."))?;
            personal_data.erase(id, None).await?
        };
        let counts = Map::from_iter(
            erased.removed.iter().map(|(category, &count)| (category.name().into(), count.into())),
        );
        let report =
            json!({"dryRun": self.dry_run, "removed": counts, "clickhousePending": erased.is_pending});
        self.format.print(&report, |_| to_text(&erased, self.dry_run))
    }
}

fn to_text(Erased { removed, is_pending }: &Erased, dry_run: bool) -> String {
    let mut lines =
        table::lines(removed.iter().map(|(category, count)| [category.name().into(), count.to_string()]));
    lines.push(if dry_run {
        "This was a dry run. Nothing was changed.".into()
    } else if *is_pending {
        "ClickHouse may still hold this person. That erasure is queued, and `status` names it until it has arrived.".into()
    } else {
        "Erased. Events in the outbox are deleted once they are sent. Kafka keeps its own copies.".into()
    });
    lines.join("\n")
}
