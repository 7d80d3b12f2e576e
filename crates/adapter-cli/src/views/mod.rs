//! The `views` commands.

mod adjust;
mod adjust_text;
mod adjustments;
mod arguments;
mod counters_text;
mod recount;
mod recount_text;
mod void;

use clap::Subcommand;

pub(crate) use self::arguments::FileArguments;
use crate::Adapters;
use crate::exit::CommandResult;

#[derive(Subcommand)]
pub enum Views {
    /// Compare every counter with the ledger, the table that has one row for each counted view. The
    /// service can keep running. Exits 1 if any counter differs, or if views or adjustments are lost
    Audit(recount::Audit),
    /// Recount from the topic, the ledger and optionally a file, and correct the ledger and the counters
    Rebuild(recount::Rebuild),
    /// Take views out of the counters. A view must match every filter that you give
    Void(Box<void::VoidCommand>),
    /// Replace the object, the duration and the time of counted views with those in a file
    Amend(adjust::Amend),
    /// Set the totals that objects had in an older system. They replace those of an earlier import
    ImportTotals(adjust::ImportTotals),
    /// List the voids, amendments and imports, or show one with the counters that it changed
    Adjustments(adjustments::Adjustments),
    /// Take back a void, an amendment or an import
    Undo(adjust::Undo),
}

impl Views {
    pub(crate) async fn run(self, adapters: &Adapters) -> CommandResult {
        match self {
            Self::Audit(audit) => audit.run(adapters).await,
            Self::Rebuild(rebuild) => rebuild.run(adapters).await,
            Self::Void(void) => void.run(adapters).await,
            Self::Amend(amend) => amend.run(adapters).await,
            Self::ImportTotals(import) => import.run(adapters).await,
            Self::Adjustments(adjustments) => adjustments.run(adapters).await,
            Self::Undo(undo) => undo.run(adapters).await,
        }
    }
}
