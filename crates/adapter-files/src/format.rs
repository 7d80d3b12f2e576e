//! Detects the format of a file.

use std::io::Read;

use crate::csv::{self, CsvReader, Layout};
use crate::fields::{FieldNames, RawRow};
use crate::json_lines;
use crate::lines::{Line, Lines};

/// We look for the header only in this many lines at the start of the file.
const MAX_HEADER_LINE: u64 = 1000;

pub(crate) enum Format<R> {
    JsonLines(Box<Lines<R>>),
    Csv(Box<CsvReader<R>>),
}

impl<R: Read> Format<R> {
    /// Skips lines until one is a JSON row or a CSV header.
    ///
    /// If there is none, the error describes the line that was closest to being a header.
    pub(crate) fn detect(mut lines: Lines<R>, fields: FieldNames) -> Result<Self, String> {
        let field_names = fields.join(", ");
        let mut best_message = format!("line 1: there is no header with the columns {field_names}");
        let mut fewest_errors = fields.len();

        while let Some(line) = lines.next()? {
            if line.number > MAX_HEADER_LINE {
                break;
            }
            if json_lines::looks_like_row(&line.bytes) {
                lines.put_back(line);
                return Ok(Self::JsonLines(lines.into()));
            }

            let mut layouts = Vec::new();
            for separator in csv::SEPARATORS {
                match Layout::from_header(&line.bytes, separator, fields) {
                    Ok(layout) => layouts.push(layout),
                    Err(errors) if errors.len() < fewest_errors => {
                        fewest_errors = errors.len();
                        best_message = format!("line {}: in the header, {}", line.number, errors.join(", "));
                    }
                    Err(_) => {}
                }
            }
            // With one field, a header such as `PropertyObjectViewId;;` fits every separator.
            if let Some(layout) = layouts.into_iter().max_by_key(|layout| layout.width) {
                return Ok(Self::Csv(CsvReader::open(&line, layout, lines)?.into()));
            }
        }
        Err(best_message)
    }

    pub(crate) fn next_line(&mut self) -> Result<Option<Line>, String> {
        match self {
            Self::JsonLines(lines) => lines.next(),
            Self::Csv(reader) => reader.lines().next(),
        }
    }

    /// Reads the row that begins on `line`. Returns `None` if the line has no data.
    pub(crate) fn read_row(&mut self, line: &Line, fields: FieldNames) -> Result<Option<RawRow>, String> {
        match self {
            Self::JsonLines(_) => json_lines::parse_row(&line.bytes, fields),
            Self::Csv(reader) => reader.read_row(&line.bytes),
        }
    }

    /// Whether `1.250` may mean 1250.
    ///
    /// If commas do not separate the cells, the file may come from a locale with a decimal comma.
    /// Such a locale may use the dot to group thousands.
    pub(crate) fn dot_may_group_thousands(&self) -> bool {
        match self {
            Self::JsonLines(_) => false,
            Self::Csv(reader) => reader.separator() != b',',
        }
    }
}
