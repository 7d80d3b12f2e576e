//! Checks of the binary and of the repository. They need neither PostgreSQL nor Kafka.
#![allow(clippy::unwrap_used)]

mod contracts;
mod cycles;
mod fuzz;
mod layers;
mod links;
mod settings;

use std::path::{Path, PathBuf};
use std::process::Command;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn read(path: impl AsRef<Path>) -> String {
    let path = root().join(path);
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

#[derive(Debug)]
struct CommandOutput {
    status: i32,
    stdout: String,
    stderr: String,
}

impl CommandOutput {
    /// Asserts that the exit status is 2 and that the error message contains `text`.
    #[track_caller]
    fn assert_usage_error(&self, text: &str) {
        assert_eq!(self.status, 2, "expected an error with {text:?}: {self:?}");
        assert!(self.stderr.contains(text), "expected an error with {text:?}: {self:?}");
    }
}

/// Runs the binary with these settings and no other environment variables.
fn run(arguments: &str, settings: &[(&str, &str)]) -> CommandOutput {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pin-engagement"));
    command.args(arguments.split(' ')).env_clear().envs(settings.iter().copied());
    let output = command.output().unwrap();
    CommandOutput {
        status: output.status.code().unwrap(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}
