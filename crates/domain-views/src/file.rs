//! The rows of a file that an operator gives to a command.

use crate::RowStream;

/// One row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileRow<T> {
    /// The line on which the row begins.
    pub line: u64,
    /// What it holds.
    pub value: T,
}

/// A file that is being read.
pub struct InputFile<'a, T> {
    /// Its errors begin with this.
    pub name: String,
    /// Its rows, which may be more than fit in memory.
    pub rows: RowStream<'a, FileRow<T>, BadFile>,
}

/// The message names the file, the line and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{0}; nothing was changed")]
pub struct BadFile(String);

impl BadFile {
    /// `problem` begins with the line.
    pub fn new(file_name: &str, problem: &str) -> Self {
        Self(format!("{file_name}, {problem}"))
    }
}
