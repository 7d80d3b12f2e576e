use std::process::ExitCode;

use clap::{Args, ValueEnum};
use futures_util::TryStreamExt;
use messaging::dead_letters::{DeadLetters, Letter, LetterState, matching_letters, printable};

use super::LetterArguments;
use crate::exit::CommandResult;
use crate::output::{self, Pipe};
use crate::{Access, Adapters, print};

#[derive(Args)]
pub struct List {
    /// List the dead letters in this state
    #[arg(long, default_value = "open")]
    state: State,
    #[command(flatten)]
    arguments: LetterArguments,
}

#[derive(Clone, Copy, ValueEnum)]
enum State {
    Open,
    Discarded,
    Retried,
}

impl List {
    pub(super) async fn run(self, adapters: &Adapters) -> CommandResult {
        let (state, label) = match self.state {
            State::Open => (LetterState::Open, "Open"),
            State::Discarded => (LetterState::Discarded, "Discarded"),
            State::Retried => (LetterState::Retried, "Retried"),
        };
        let installation = adapters.connect(Access::Status, &self.arguments.database, None).await?;
        print_letters(&*installation.store, self.arguments, state, label).await
    }
}

/// Prints each page as it is read, so that a million letters need no more memory than one page.
async fn print_letters(
    letters: &dyn DeadLetters,
    arguments: LetterArguments,
    state: LetterState,
    label: &str,
) -> CommandResult {
    let filter = arguments.filter(state);
    let mut pages = matching_letters(letters, &filter);
    let mut count = 0;
    while let Some(page) = pages.try_next().await? {
        let mut text = String::new();
        for letter in page {
            if arguments.format.json {
                text += if count == 0 { "[\n" } else { ",\n" };
                text += &serde_json::to_string(&letter)?;
            } else {
                text += &to_text(&letter);
            }
            count += 1;
        }
        if output::write(&text)? == Pipe::Closed {
            return Ok(ExitCode::SUCCESS);
        }
    }
    let ending = match (arguments.format.json, count) {
        (true, 0) => "[]".into(),
        (true, _) => "\n]".into(),
        (false, _) => format!("{label} dead letters: {count}."),
    };
    print(ending)
}

fn to_text(letter: &Letter) -> String {
    let Letter { id, consumer, code, topic, partition, offset, detail, .. } = letter;
    let detail = if letter.is_erased() { "(erased with a person's data)" } else { detail };
    format!(
        "{id:>6}  {consumer}  {code}  {topic}[{partition}] offset {offset}\n        {}\n",
        printable(detail)
    )
}
