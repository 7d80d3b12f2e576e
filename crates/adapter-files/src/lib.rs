//! Reads rows from an exported file in JSON Lines or CSV. This crate is internal to the binary.
//!
//! The format, and the separator of a CSV file, are detected from the first line that names the row's fields.

mod csv;
mod fields;
mod format;
mod json_lines;
mod lines;
mod rows;
mod values;

use std::io::Read;
use std::marker::PhantomData;

use contracts::scalar::ParseResult;
use domain_dev_stats::Placement;
use domain_views::{BadFile, FileRow, OpeningTotal, View, ViewId};
use kernel::TimeZone;
use time::OffsetDateTime;
use usecases::files::{ExportFile, ExportFormat, FileRows, ReadOptions};

use self::format::Format;
use self::lines::{Line, Lines};
use self::rows::Cells;
pub use self::rows::Row;

/// Files as ClickHouse, `psql` and spreadsheets write them.
pub struct CsvOrJsonLines;

impl ExportFormat for CsvOrJsonLines {
    fn views(&self, file: ExportFile) -> Result<FileRows<View>, BadFile> {
        read(file)
    }

    fn view_ids(&self, file: ExportFile) -> Result<FileRows<ViewId>, BadFile> {
        read(file)
    }

    fn opening_totals(&self, file: ExportFile) -> Result<FileRows<OpeningTotal>, BadFile> {
        read(file)
    }

    fn placements(&self, file: ExportFile) -> Result<FileRows<Placement>, BadFile> {
        read(file)
    }

    fn time(&self, text: &str, zone: Option<&TimeZone>) -> ParseResult<OffsetDateTime> {
        values::parse_time(text, zone)
    }
}

fn read<T: Row + Send + 'static>(
    ExportFile { name, file, options }: ExportFile,
) -> Result<FileRows<T>, BadFile> {
    let rows = ExportReader::open(file, options).map_err(|problem| BadFile::new(&name, &problem))?;
    Ok(FileRows::new(name, rows))
}

/// An iterator that reads the rows of a file one by one. Every error begins with its line number.
pub struct ExportReader<R, T> {
    format: Format<R>,
    options: ReadOptions,
    row: PhantomData<T>,
}

impl<R: Read, T: Row> ExportReader<R, T> {
    pub fn open(file: R, options: ReadOptions) -> Result<Self, String> {
        Ok(Self { format: Format::detect(Lines::new(file), T::FIELDS)?, options, row: PhantomData })
    }

    fn next_row(&mut self) -> Result<Option<FileRow<T>>, String> {
        while let Some(line) = self.format.next_line()? {
            match self.read_row(&line) {
                Ok(Some(value)) => return Ok(Some(FileRow { line: line.number, value })),
                Ok(None) => continue,
                Err(error) => return Err(format!("line {}: {error}", line.number)),
            }
        }
        Ok(None)
    }

    fn read_row(&mut self, line: &Line) -> Result<Option<T>, String> {
        let Some(texts) = self.format.read_row(line, T::FIELDS)? else { return Ok(None) };
        let cells = Cells {
            names: T::FIELDS.iter(),
            texts: texts.into_iter(),
            options: &self.options,
            dot_may_group_thousands: self.format.dot_may_group_thousands(),
        };
        T::parse(cells).map(Some)
    }
}

impl<R: Read, T: Row> Iterator for ExportReader<R, T> {
    type Item = Result<FileRow<T>, String>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_row().transpose()
    }
}
