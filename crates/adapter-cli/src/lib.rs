//! The commands of an operator. Each has a module, which holds its arguments and the text of its report.

mod adapters;
mod dev_stats;
mod dlq;
mod events;
pub mod exit;
mod logging;
mod output;
mod popularity;
mod progress;
mod replay;
mod report;
pub mod settings;
mod status;
mod table;
mod users;
mod views;

use clap::Subcommand;

pub use self::adapters::{Access, Adapters};
use self::exit::CommandResult;
pub use self::logging::Logging;
pub use self::report::print;

#[derive(Subcommand)]
pub enum Command {
    /// Show each consumer's lag, the outbox, the open dead letters and every problem. Exits 1 if PostgreSQL or
    /// Kafka is unreachable
    Status(status::StatusCommand),
    /// Read a consumer's topics again and apply the missing events. The consumer can keep running
    Replay(replay::Replay),
    /// Check the view counters, or correct them
    #[command(subcommand)]
    Views(views::Views),
    /// Manage the popularity figures
    #[command(subcommand)]
    Popularity(popularity::Popularity),
    /// Manage the developers' funnel in ClickHouse
    #[command(subcommand)]
    DevStats(dev_stats::DevStats),
    /// Export or erase all that is held on a person
    #[command(subcommand)]
    Users(users::Users),
    /// Manage dead letters, which are records that a consumer could not apply
    #[command(subcommand)]
    Dlq(dlq::Dlq),
    /// Show the event catalogue
    #[command(subcommand)]
    Events(events::Events),
}

impl Command {
    pub async fn run(self, adapters: &Adapters) -> CommandResult {
        match self {
            Self::Status(status) => status.run(adapters).await,
            Self::Replay(replay) => replay.run(adapters).await,
            Self::Views(views) => views.run(adapters).await,
            Self::Popularity(popularity) => popularity.run(adapters).await,
            Self::DevStats(dev_stats) => dev_stats.run(adapters).await,
            Self::Users(users) => users.run(adapters).await,
            Self::Dlq(dlq) => dlq.run(adapters).await,
            Self::Events(events) => events.run(),
        }
    }
}
