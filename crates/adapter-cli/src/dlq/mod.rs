mod list;
mod resolve;
mod show;

use clap::{Args, Subcommand};
use messaging::dead_letters::{LetterFilter, LetterState};

use crate::Adapters;
use crate::exit::CommandResult;
use crate::report::{Format, consumer_parser};
use crate::settings::{DatabaseSettings, ViewSettings};

#[derive(Subcommand)]
pub enum Dlq {
    /// List dead letters, oldest first
    List(list::List),
    /// Show one dead letter with its key, headers and value
    Show(show::Show),
    /// Give open dead letters to their consumer again. Exits 1 if any still fails
    Retry {
        #[command(flatten)]
        arguments: resolve::ChangeArguments,
        #[command(flatten)]
        views: ViewSettings,
    },
    /// Close open dead letters without applying them. They stay in the database
    Discard(resolve::ChangeArguments),
    /// Open discarded dead letters again, so that they can be retried
    Reopen(resolve::ChangeArguments),
}

/// Selects the dead letters that a command works on.
#[derive(Args)]
pub(crate) struct LetterArguments {
    /// Select only the dead letters with these ids
    #[arg(value_name = "ID", value_delimiter = ',')]
    ids: Vec<i64>,
    /// Select only the dead letters of this consumer
    #[arg(long, value_name = "ROLE", value_parser = consumer_parser())]
    consumer: Option<&'static str>,
    /// Select only the dead letters with this code, such as MALFORMED_EVENT
    #[arg(long)]
    code: Option<String>,
    /// Select at most this many dead letters
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    database: DatabaseSettings,
}

impl LetterArguments {
    fn filter(&self, state: LetterState) -> LetterFilter {
        let code = self.code.as_deref().map(str::to_uppercase);
        LetterFilter { ids: self.ids.clone(), consumer: self.consumer, code, limit: self.limit, state }
    }
}

impl Dlq {
    pub(crate) async fn run(self, adapters: &Adapters) -> CommandResult {
        match self {
            Self::List(list) => list.run(adapters).await,
            Self::Show(show) => show.run(adapters).await,
            Self::Retry { arguments, views } => arguments.retry(adapters, views).await,
            Self::Discard(arguments) => arguments.discard(adapters).await,
            Self::Reopen(arguments) => arguments.reopen(adapters).await,
        }
    }
}
