//! One module for each command: its arguments, its wiring and its report.

pub(crate) mod demo;
pub(crate) mod dlq;
pub(crate) mod migrate;
pub(crate) mod serve;
pub(crate) mod token;

use std::fmt::Display;
use std::io::Write;
use std::process::ExitCode;

use crate::exit::Outcome;

/// `println!` would panic when the reader has gone.
pub(crate) fn print(text: impl Display) -> Outcome {
    writeln!(std::io::stdout(), "{text}")?;
    Ok(ExitCode::SUCCESS)
}
