//! The commands that change dead letters: `dlq retry`, `dlq discard` and `dlq reopen`.

use anyhow::{Result, ensure};
use clap::Args;
use messaging::dead_letters::{DeadLetters, LetterState, Resolver, RetryReport};
use serde::Serialize;
use serde_json::json;
use usecases::installation::Installation;
use usecases::settings::command_limits;

use super::LetterArguments;
use crate::exit::{CommandResult, success_if};
use crate::progress::ProgressReporter;
use crate::report::confirm;
use crate::settings::ViewSettings;
use crate::{Access, Adapters};

#[derive(Args)]
pub struct ChangeArguments {
    /// Report what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    letters: LetterArguments,
}

impl ChangeArguments {
    pub(super) async fn retry(self, adapters: &Adapters, views: ViewSettings) -> CommandResult {
        let installation = self.connect(adapters).await?;
        let limits = command_limits(&*installation.store, &views.given(), !self.dry_run).await?;
        let consumers = installation.consumers(&limits.current.into());
        let retry = async |resolver: Resolver<'_>| resolver.retry(&consumers).await;
        let report = self.resolve(&*installation.store, LetterState::Open, retry).await?;
        let RetryReport { retried, still_open } = report;
        let text = match still_open {
            0 => format!("Applied and closed: {retried}."),
            _ => format!("Applied and closed: {retried}. Still failing: {still_open}; `dlq list` says why."),
        };
        self.print(&report, &text)?;
        success_if(still_open == 0)
    }

    pub(super) async fn discard(self, adapters: &Adapters) -> CommandResult {
        let LetterArguments { ids, consumer, code, .. } = &self.letters;
        if ids.is_empty() && consumer.is_none() && code.is_none() && !self.dry_run {
            confirm("You gave no filter. Discard the open dead letters of every consumer and code?")?;
        }
        let discard = async |resolver: Resolver<'_>| resolver.set_state(LetterState::Discarded).await;
        let discarded =
            self.resolve(&*self.connect(adapters).await?.store, LetterState::Open, discard).await?;
        self.print(&json!({"discarded": discarded}), &format!("Discarded and kept: {discarded}."))
    }

    pub(super) async fn reopen(self, adapters: &Adapters) -> CommandResult {
        let reopen = async |resolver: Resolver<'_>| resolver.set_state(LetterState::Open).await;
        let reopened =
            self.resolve(&*self.connect(adapters).await?.store, LetterState::Discarded, reopen).await?;
        self.print(&json!({"reopened": reopened}), &format!("Open again: {reopened}."))
    }

    async fn connect(&self, adapters: &Adapters) -> Result<Installation> {
        let installation = adapters.connect(Access::Write, &self.letters.database, None).await?;
        // Without this check, a mistyped id would select nothing and the command would report success.
        for &id in &self.letters.ids {
            ensure!(
                installation.store.find(id).await?.is_some(),
                "there is no dead letter {id}; nothing was changed"
            );
        }
        Ok(installation)
    }

    /// Runs `work` on the selected letters that are in `state`.
    async fn resolve<T>(
        &self,
        letters: &dyn DeadLetters,
        state: LetterState,
        work: impl AsyncFnOnce(Resolver<'_>) -> T,
    ) -> T {
        let filter = &self.letters.filter(state);
        work(Resolver { letters, filter, dry_run: self.dry_run, progress: &ProgressReporter::new() }).await
    }

    fn print(&self, report: &impl Serialize, text: &str) -> CommandResult {
        let note = if self.dry_run { " This was a dry run. Nothing was changed." } else { "" };
        self.letters.format.print(report, |_| format!("{text}{note}"))
    }
}
