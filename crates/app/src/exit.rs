//! Exit status: 0 done, 1 failed, refused or found drift, 2 wrong usage or settings.

use std::fmt::Display;
use std::io::ErrorKind;
use std::process::ExitCode;

pub(crate) type Outcome = anyhow::Result<ExitCode>;

/// The command line or a setting is wrong.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Misuse(String);

pub(crate) fn misuse(setting: &str, problem: impl Display) -> anyhow::Error {
    Misuse(format!("{setting}: {problem}")).into()
}

/// For a command whose report has already said what is wrong.
pub(crate) fn verdict(fine: bool) -> Outcome {
    Ok(if fine { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

pub(crate) fn status(outcome: Outcome) -> ExitCode {
    outcome.unwrap_or_else(|error| {
        // The reader has seen enough, as `head` has.
        if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        eprintln!("error: {}", kernel::explain(error.as_ref()));
        ExitCode::from(if error.is::<Misuse>() { 2 } else { 1 })
    })
}
