//! The rows of a file that an operator gives to a command.

use domain_dev_stats::Placement;
use domain_views::{FileRow, Limits, OpeningTotal, View, ViewId};
use kernel::TimeZone;
use telemetry::Progress;
use time::OffsetDateTime;

const ROWS_PER_BATCH: usize = 20_000;

/// How the values of a file are parsed and validated.
pub struct ReadOptions {
    /// The time zone of times that have no UTC offset.
    pub zone: Option<TimeZone>,
    pub limits: Limits,
    pub now: OffsetDateTime,
}

/// An open file. Its errors begin with `name`.
pub struct ExportFile {
    pub name: String,
    pub file: std::fs::File,
    pub options: ReadOptions,
}

pub trait ExportFormat: Send + Sync {
    fn views(&self, file: ExportFile) -> Result<FileRows<View>, BadFile>;
    fn view_ids(&self, file: ExportFile) -> Result<FileRows<ViewId>, BadFile>;
    fn opening_totals(&self, file: ExportFile) -> Result<FileRows<OpeningTotal>, BadFile>;
    fn placements(&self, file: ExportFile) -> Result<FileRows<Placement>, BadFile>;
    /// Reads a time in any spelling that a file may have.
    fn time(&self, text: &str, zone: Option<&TimeZone>) -> contracts::scalar::ParseResult<OffsetDateTime>;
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

/// Reads a file in batches, so that it never has to fit in memory.
pub struct FileRows<T> {
    pub(crate) name: String,
    rows: Box<dyn Iterator<Item = Result<FileRow<T>, String>> + Send>,
    /// How many rows were read so far.
    pub(crate) count: u64,
}

impl<T> FileRows<T> {
    /// An error of `rows` begins with the line.
    pub fn new(
        name: String,
        rows: impl Iterator<Item = Result<FileRow<T>, String>> + Send + 'static,
    ) -> Self {
        Self { name, rows: Box::new(rows.fuse()), count: 0 }
    }

    pub(crate) fn next_rows(&mut self, progress: &dyn Progress) -> Result<Option<Vec<FileRow<T>>>, BadFile> {
        if self.count == 0 {
            progress.stage("Reading the file", None);
        }
        let batch: Result<Vec<_>, _> = self.rows.by_ref().take(ROWS_PER_BATCH).collect();
        let batch = batch.map_err(|problem| BadFile::new(&self.name, &problem))?;
        self.count += batch.len() as u64;
        progress.advance(batch.len() as u64);
        Ok((!batch.is_empty()).then_some(batch))
    }

    /// Like [`next_rows`](Self::next_rows), without the line numbers.
    pub(crate) fn next_values(&mut self, progress: &dyn Progress) -> Result<Option<Vec<T>>, BadFile> {
        let rows = self.next_rows(progress)?;
        Ok(rows.map(|rows| rows.into_iter().map(|row| row.value).collect()))
    }
}
