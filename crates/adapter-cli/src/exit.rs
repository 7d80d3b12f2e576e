//! The exit status of a command.
//!
//! - 0: the command succeeded.
//! - 1: it failed, refused to make a change, or found counters that differ from the ledger.
//! - 2: the command line or a setting is wrong.

use std::fmt::Display;
use std::process::ExitCode;

use usecases::installation::ServiceError;

use crate::output;

pub type CommandResult = anyhow::Result<ExitCode>;

/// The command line or a setting is wrong.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct UsageError(String);

pub fn usage_error(setting: &str, problem: impl Display) -> anyhow::Error {
    UsageError(format!("{setting}: {problem}")).into()
}

/// Sets the exit status without an error message. Use it when the report already says what is wrong.
pub fn success_if(succeeded: bool) -> CommandResult {
    Ok(if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Prints the error, if there is one, and returns the exit status.
pub fn status(outcome: CommandResult) -> ExitCode {
    outcome.unwrap_or_else(|error| {
        output::write_stderr_line(format!("error: {}", kernel::explain(error.as_ref())));
        let lacks_setting = matches!(error.downcast_ref(), Some(ServiceError::NotSet(_)));
        ExitCode::from(if lacks_setting || error.is::<UsageError>() { 2 } else { 1 })
    })
}
