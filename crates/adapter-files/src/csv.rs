//! Reads rows in the CSV format.
//!
//! A quote that is never closed would make a CSV parser read the following rows as part of one cell.
//! To notice this, we give the parser one line at a time and check each line that continues a cell.

use std::io::Read;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use crate::fields::{FieldNames, RawRow, find_columns};
use crate::lines::{Lines, MAX_LINE_BYTES};

pub(crate) const SEPARATORS: [u8; 4] = *b",;\t|";

type Cell = Vec<u8>;

pub(crate) struct CsvReader {
    pub(crate) separator: u8,
    parser: Reader,
    header: Vec<Cell>,
    /// The index of each field's column.
    columns: Vec<usize>,
    /// False while the header has a quoted column name that continues on the next line.
    header_is_complete: bool,
}

impl CsvReader {
    /// Reads `line` as the header. The error lists the reasons why it is not one.
    pub(crate) fn from_header(line: &[u8], separator: u8, fields: FieldNames) -> Result<Self, Vec<String>> {
        let mut parser = ReaderBuilder::new().delimiter(separator).build();
        let mut header = vec![Cell::new()];
        let header_is_complete = parse_line(&mut parser, line, &mut header);

        let columns = find_columns(fields, &header)?;
        Ok(Self { separator, parser, header, columns, header_is_complete })
    }

    /// The number of columns in the header.
    pub(crate) fn width(&self) -> usize {
        self.header.len()
    }

    /// Reads the row that begins on `first_line`. If a quoted cell has line breaks, the rest of the row
    /// is taken from `lines`.
    ///
    /// Returns `None` for a line that continues the header, a repeated header, or a row without data.
    pub(crate) fn read_row(
        &mut self,
        first_line: &[u8],
        lines: &mut Lines<impl Read>,
    ) -> Result<Option<RawRow>, String> {
        if !self.header_is_complete {
            self.continue_header(first_line)?;
            return Ok(None);
        }

        let cells = self.read_cells(first_line, lines)?;
        if self.has_no_data(&cells) || cells == self.header {
            return Ok(None);
        }

        let mut extra_cells = cells.iter().skip(self.header.len());
        if extra_cells.any(|cell| !is_blank(cell)) {
            return Err(format!("it has {} cells, and the header has {}", cells.len(), self.header.len()));
        }

        let text_at = |&index: &usize| cells.get(index).map(|cell| cell_text(cell));
        Ok(Some(self.columns.iter().map(text_at).collect()))
    }

    fn continue_header(&mut self, line: &[u8]) -> Result<(), String> {
        let header_bytes: usize = self.header.iter().map(Vec::len).sum();
        let is_too_long = header_bytes + line.len() > MAX_LINE_BYTES;
        if is_too_long || self.looks_like_row(line) {
            return Err("a quote in the header above never closes".into());
        }

        self.header_is_complete = parse_line(&mut self.parser, line, &mut self.header);
        Ok(())
    }

    /// Whether the row is blank, or has text only in columns that we ignore.
    fn has_no_data(&self, cells: &[Cell]) -> bool {
        if cells.len() == self.header.len() {
            self.columns.iter().all(|&index| is_blank(&cells[index]))
        } else {
            cells.iter().all(|cell| is_blank(cell))
        }
    }

    fn read_cells(&mut self, first_line: &[u8], lines: &mut Lines<impl Read>) -> Result<Vec<Cell>, String> {
        let mut cells = vec![Cell::new()];
        if first_line.is_empty() {
            return Ok(cells);
        }
        let mut row_is_complete = parse_line(&mut self.parser, first_line, &mut cells);

        // ClickHouse does not quote the cells of a tab-separated file, so there a quote is an ordinary
        // character. The parser misreads it: the row does not end, or it has too few cells. If the line
        // is a valid row when quotes are ignored, and the next line does not continue it, we use that row.
        let has_too_few_cells = self.separator == b'\t' && cells.len() < self.header.len();
        if (!row_is_complete || has_too_few_cells)
            && let Some(unquoted_cells) = self.split_ignoring_quotes(first_line)
        {
            let next_is_row_or_end = self.next_is_row_or_end_of_file(lines)?;
            if row_is_complete || next_is_row_or_end {
                self.parser.reset();
                return Ok(unquoted_cells);
            }
        }

        let mut row_bytes = first_line.len();
        while !row_is_complete {
            let line = lines.next()?.ok_or("a quote opens here and never closes")?;

            row_bytes += line.bytes.len() + 1;
            if row_bytes > MAX_LINE_BYTES {
                return Err("a quote opens here, and its row is over the limit of 1 MiB".into());
            }
            if self.looks_like_row(&line.bytes) && !line.bytes.contains(&b'"') {
                return Err(format!("a quote opens here and swallows the row on line {}", line.number));
            }

            row_is_complete = parse_line(&mut self.parser, &line.bytes, &mut cells);
        }
        Ok(cells)
    }

    /// Looks at the next line without consuming it.
    fn next_is_row_or_end_of_file(&self, lines: &mut Lines<impl Read>) -> Result<bool, String> {
        let Some(next_line) = lines.next()? else {
            return Ok(true);
        };
        let is_row = self.looks_like_row(&next_line.bytes);
        lines.put_back(next_line);
        Ok(is_row)
    }

    fn looks_like_row(&self, line: &[u8]) -> bool {
        self.split_ignoring_quotes(line).is_some()
    }

    /// Splits the line at every separator, even inside quotes.
    ///
    /// Returns the cells only if they look like a complete row: there are as many as in the header, and
    /// the id is valid.
    fn split_ignoring_quotes(&self, line: &[u8]) -> Option<Vec<Cell>> {
        let cells: Vec<Cell> = line.split(|&byte| byte == self.separator).map(Cell::from).collect();
        if cells.len() != self.header.len() {
            return None;
        }

        let id = str::from_utf8(&cells[self.columns[0]]).ok()?.trim().trim_matches('"');
        let has_valid_id = contracts::scalar::id(id).is_ok();
        has_valid_id.then_some(cells)
    }
}

/// Parses one line and appends it to `cells`. The line begins by continuing the last cell.
///
/// Returns true if the row is complete, and false if the line ended inside quotes.
fn parse_line(parser: &mut Reader, line: &[u8], cells: &mut Vec<Cell>) -> bool {
    let input = [line, b"\n"].concat();
    let mut output = vec![0; input.len()];

    let mut remaining = input.as_slice();
    while !remaining.is_empty() {
        let (result, bytes_read, bytes_written) = parser.read_field(remaining, &mut output);
        if let Some(cell) = cells.last_mut() {
            cell.extend(&output[..bytes_written]);
        }

        match result {
            ReadFieldResult::Field { record_end: true } => return true,
            ReadFieldResult::Field { record_end: false } => cells.push(Cell::new()),
            _ => {}
        }
        remaining = &remaining[bytes_read..];
    }
    false
}

fn is_blank(cell: &[u8]) -> bool {
    cell.trim_ascii().is_empty()
}

fn cell_text(cell: &[u8]) -> String {
    let trimmed = cell.trim_ascii();

    // The parser keeps the quotes of a cell if there is a space before them.
    let unquoted = match trimmed {
        [b'"', inner @ .., b'"'] => inner,
        _ => trimmed,
    };
    String::from_utf8_lossy(unquoted).into_owned()
}
