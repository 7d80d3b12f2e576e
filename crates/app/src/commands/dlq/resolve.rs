//! The commands that change dead letters: `dlq retry`, `dlq discard` and `dlq reopen`.

use adapter_postgres::Database;
use anyhow::{Result, ensure};
use clap::Args;
use messaging::dead_letters::{DeadLetters, LetterState, Resolver, RetryReport};
use serde::Serialize;
use serde_json::json;

use super::LetterArguments;
use crate::commands::confirm;
use crate::consumers;
use crate::exit::{CommandResult, success_if};
use crate::progress::ProgressReporter;
use crate::settings::ViewSettings;

#[derive(Args)]
pub(crate) struct ChangeArguments {
    /// Report what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    letters: LetterArguments,
}

impl ChangeArguments {
    /// Runs `work` on the selected letters that are in `state`.
    async fn resolve<T>(
        &self,
        state: LetterState,
        work: impl AsyncFnOnce(Resolver<'_>, &Database) -> Result<T>,
    ) -> Result<T> {
        let database = self.letters.database.writable_database().await?;
        // Without this check, a mistyped id would select nothing and the command would report success.
        for &id in &self.letters.ids {
            ensure!(database.find(id).await?.is_some(), "there is no dead letter {id}; nothing was changed");
        }
        let filter = &self.letters.filter(state);
        let resolver = Resolver {
            letters: &database,
            filter,
            dry_run: self.dry_run,
            progress: &ProgressReporter::new(),
        };
        work(resolver, &database).await
    }

    fn print(&self, report: &impl Serialize, text: &str) -> CommandResult {
        let note = if self.dry_run { " This was a dry run. Nothing was changed." } else { "" };
        self.letters.format.print(report, |_| format!("{text}{note}"))
    }
}

pub(super) async fn retry(arguments: ChangeArguments, views: ViewSettings) -> CommandResult {
    let retry = async |resolver: Resolver<'_>, database: &Database| {
        let limits = views.load(database, !arguments.dry_run).await?.limits();
        Ok(resolver.retry(&consumers::all(database, &limits.into())).await?)
    };
    let report = arguments.resolve(LetterState::Open, retry).await?;
    let RetryReport { retried, still_open } = report;
    let text = match still_open {
        0 => format!("Applied and closed: {retried}."),
        _ => format!("Applied and closed: {retried}. Still failing: {still_open}; `dlq list` says why."),
    };
    arguments.print(&report, &text)?;
    success_if(still_open == 0)
}

pub(super) async fn discard(arguments: ChangeArguments) -> CommandResult {
    let LetterArguments { ids, consumer, code, .. } = &arguments.letters;
    if ids.is_empty() && consumer.is_none() && code.is_none() && !arguments.dry_run {
        confirm("You gave no filter. Discard the open dead letters of every consumer and code?")?;
    }
    let discard =
        async |resolver: Resolver<'_>, _: &Database| Ok(resolver.set_state(LetterState::Discarded).await?);
    let discarded = arguments.resolve(LetterState::Open, discard).await?;
    arguments.print(&json!({"discarded": discarded}), &format!("Discarded and kept: {discarded}."))
}

pub(super) async fn reopen(arguments: ChangeArguments) -> CommandResult {
    let reopen =
        async |resolver: Resolver<'_>, _: &Database| Ok(resolver.set_state(LetterState::Open).await?);
    let reopened = arguments.resolve(LetterState::Discarded, reopen).await?;
    arguments.print(&json!({"reopened": reopened}), &format!("Open again: {reopened}."))
}
