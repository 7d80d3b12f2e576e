//! What the commands share: printing a report, asking the operator, and parsing ids.

use std::fmt::Display;
use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Args;
use clap::builder::TypedValueParser;
use serde::Serialize;
use uuid::Uuid;

use crate::exit::CommandResult;
use crate::output;

pub fn print(text: impl Display) -> CommandResult {
    output::write(&format!("{text}\n"))?;
    Ok(ExitCode::SUCCESS)
}

pub(crate) fn print_json(value: &impl Serialize) -> CommandResult {
    print(serde_json::to_string_pretty(value)?)
}

/// Fails unless the operator agrees. Without a terminal it does not ask, so that scripts keep working.
pub(crate) fn confirm(question: &str) -> Result<()> {
    if !std::io::stdin().is_terminal() {
        return Ok(());
    }
    output::write_stderr_line(format!("{question} [y/N]"));
    let answer = std::io::stdin().lines().next().transpose()?.unwrap_or_default();
    ensure!(
        ["y", "yes"].contains(&answer.trim().to_lowercase().as_str()),
        "not confirmed; nothing was changed"
    );
    Ok(())
}

pub(crate) fn consumer_parser() -> impl TypedValueParser<Value = &'static str> {
    let find =
        |text: String| usecases::consumers::names().find(|&name| name == text).expect("clap has checked it");
    clap::builder::PossibleValuesParser::new(usecases::consumers::names()).map(find)
}

pub(crate) fn parse_id(text: &str) -> Result<Uuid, String> {
    contracts::scalar::id(text.trim()).map_err(|problem| format!("it {problem}"))
}

/// Chooses whether a report is printed as text or as JSON.
#[derive(Args, Clone, Copy)]
pub struct Format {
    /// Print the report as JSON
    #[arg(long)]
    pub(crate) json: bool,
}

impl Format {
    pub(crate) fn print<T: Serialize>(self, report: &T, to_text: impl FnOnce(&T) -> String) -> CommandResult {
        if self.json { print_json(report) } else { print(to_text(report)) }
    }
}
