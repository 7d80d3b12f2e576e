//! The rows of a file that an operator gives to a command.

use async_stream::try_stream;
use domain_dev_stats::Placement;
use domain_views::{BadFile, FileRow, InputFile, Limits, OpeningTotal, View, ViewId};
use futures_util::TryStreamExt;
use kernel::{RowStream, TimeZone};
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

/// A file whose header has been read.
pub struct FileRows<T> {
    name: String,
    rows: Box<dyn Iterator<Item = Result<FileRow<T>, String>> + Send>,
}

impl<T: Send + 'static> FileRows<T> {
    /// An error of `rows` begins with the line.
    pub fn new(
        name: String,
        rows: impl Iterator<Item = Result<FileRow<T>, String>> + Send + 'static,
    ) -> Self {
        Self { name, rows: Box::new(rows.fuse()) }
    }

    pub(crate) fn read(mut self, progress: &dyn Progress) -> InputFile<'_, T> {
        let name = self.name.clone();
        let rows = try_stream! {
            progress.stage("Reading the file", None);
            loop {
                let batch: Result<Vec<_>, _> = self.rows.by_ref().take(ROWS_PER_BATCH).collect();
                let batch = batch.map_err(|problem| BadFile::new(&self.name, &problem))?;
                if batch.is_empty() {
                    break;
                }
                progress.advance(batch.len() as u64);
                yield batch;
            }
        };
        InputFile { name, rows: Box::pin(rows) }
    }

    /// Like [`read`](Self::read), without the line numbers.
    pub(crate) fn values(self, progress: &dyn Progress) -> RowStream<'_, T, BadFile> {
        Box::pin(self.read(progress).rows.map_ok(|rows| rows.into_iter().map(|row| row.value).collect()))
    }
}
