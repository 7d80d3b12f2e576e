//! Reads rows in the CSV format.
//!
//! A quote that is never closed would make the parser read the following rows as part of one cell. To notice this, we
//! give it one line at a time, and check each line that it takes to continue a row.

use std::collections::VecDeque;
use std::io::{self, Read};

use csv::{ByteRecord, Reader, ReaderBuilder};

use crate::fields::{FieldNames, RawRow, find_columns};
use crate::lines::{Line, Lines, MAX_LINE_BYTES};

pub(crate) const SEPARATORS: [u8; 4] = *b",;\t|";

/// What the first line of a header says about the rows.
pub(crate) struct Layout {
    pub(crate) separator: u8,
    /// The number of columns.
    pub(crate) width: usize,
    /// The index of each field's column.
    columns: Vec<usize>,
}

impl Layout {
    /// The error lists the reasons why the line is not a header.
    pub(crate) fn from_header(line: &[u8], separator: u8, fields: FieldNames) -> Result<Self, Vec<String>> {
        let names = parser(line, separator).into_byte_records().flatten().next().unwrap_or_default();
        let columns = find_columns(fields, &Vec::from_iter(&names))?;
        Ok(Self { separator, width: names.len(), columns })
    }

    /// Splits the line at every separator, even inside quotes. Returns the cells only if they look like a complete row:
    /// there are as many as in the header, and the id is valid.
    fn split_ignoring_quotes(&self, line: &[u8]) -> Option<ByteRecord> {
        let cells = ByteRecord::from_iter(line.split(|&byte| byte == self.separator));
        let id = cell_text(cells.get(self.columns[0])?);
        (cells.len() == self.width && contracts::scalar::id(&id).is_ok()).then_some(cells)
    }
}

fn parser<R: Read>(input: R, separator: u8) -> Reader<R> {
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(input)
}

/// The input of the parser. It ends with an error at a line that cannot continue the row.
struct RowInput<R> {
    lines: Lines<R>,
    layout: Layout,
    first_line: Vec<u8>,
    /// The size of the row's lines so far.
    row_bytes: usize,
    unread: VecDeque<u8>,
    /// Whether we have closed a quote that was only a character of its cell.
    has_stray_quote: bool,
    /// A cell of a row may quote another row, but the name of a column does not.
    is_header: bool,
}

impl<R: Read> RowInput<R> {
    fn add_line(&mut self, bytes: &[u8]) {
        self.row_bytes += bytes.len() + 1;
        self.unread.extend(bytes);
        self.unread.push_back(b'\n');
    }

    fn continue_row(&mut self) -> Result<(), String> {
        let next = self.lines.next()?;
        let is_next_a_row =
            next.as_ref().is_none_or(|line| self.layout.split_ignoring_quotes(&line.bytes).is_some());
        let has_one_line = self.row_bytes == self.first_line.len() + 1;
        if is_next_a_row && has_one_line && self.layout.split_ignoring_quotes(&self.first_line).is_some() {
            next.into_iter().for_each(|line| self.lines.put_back(line));
            self.has_stray_quote = true;
            self.add_line(b"\"");
            return Ok(());
        }

        let line = next.ok_or("a quote opens here and never closes")?;
        if is_next_a_row && (self.is_header || !line.bytes.contains(&b'"')) {
            return Err(format!("a quote opens here and swallows the row on line {}", line.number));
        }
        self.add_line(&line.bytes);
        if self.row_bytes > MAX_LINE_BYTES {
            return Err("a quote opens here, and its row is over the limit of 1 MiB".into());
        }
        Ok(())
    }
}

impl<R: Read> Read for RowInput<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.is_empty() {
            self.continue_row().map_err(io::Error::other)?;
        }
        self.unread.read(buffer)
    }
}

pub(crate) struct CsvReader<R> {
    parser: Reader<RowInput<R>>,
    header: ByteRecord,
}

impl<R: Read> CsvReader<R> {
    /// `lines` are those after the first line of the header.
    pub(crate) fn open(header: &Line, layout: Layout, lines: Lines<R>) -> Result<Self, String> {
        let separator = layout.separator;
        let input = RowInput {
            lines,
            layout,
            first_line: Vec::new(),
            row_bytes: 0,
            unread: VecDeque::new(),
            has_stray_quote: false,
            is_header: false,
        };
        let mut reader = Self { parser: parser(input, separator), header: ByteRecord::new() };
        reader.header =
            reader.read_cells(&header.bytes).map_err(|error| format!("line {}: {error}", header.number))?;
        // The name of a column may span lines, and more columns may follow it.
        reader.parser.get_mut().layout.width = reader.header.len();
        Ok(reader)
    }

    pub(crate) fn separator(&self) -> u8 {
        self.parser.get_ref().layout.separator
    }

    pub(crate) fn lines(&mut self) -> &mut Lines<R> {
        &mut self.parser.get_mut().lines
    }

    /// Reads the row that begins on `first_line`. Returns `None` for a repeated header, or a row without data.
    pub(crate) fn read_row(&mut self, first_line: &[u8]) -> Result<Option<RawRow>, String> {
        if is_blank(first_line) {
            return Ok(None);
        }
        let cells = self.read_cells(first_line)?;
        let Layout { width, columns, .. } = &self.parser.get_ref().layout;
        let has_only_ignored_text =
            cells.len() == *width && columns.iter().all(|&index| is_blank(&cells[index]));
        if has_only_ignored_text || cells.iter().all(is_blank) || cells == self.header {
            return Ok(None);
        }
        if !cells.iter().skip(*width).all(is_blank) {
            return Err(format!("it has {} cells, and the header has {width}", cells.len()));
        }
        Ok(Some(columns.iter().map(|&index| cells.get(index).map(cell_text)).collect()))
    }

    fn read_cells(&mut self, first_line: &[u8]) -> Result<ByteRecord, String> {
        let input = self.parser.get_mut();
        first_line.clone_into(&mut input.first_line);
        input.row_bytes = 0;
        input.has_stray_quote = false;
        input.is_header = self.header.is_empty();
        input.add_line(first_line);
        let mut cells = ByteRecord::with_capacity(first_line.len(), self.header.len());
        self.parser.read_byte_record(&mut cells).map_err(|error| error.to_string())?;

        // ClickHouse does not quote the cells of a tab-separated file, so there a quote is an ordinary character. The
        // parser misreads it: the row does not end, or it has too few cells.
        let RowInput { layout, has_stray_quote, .. } = self.parser.get_ref();
        let is_misread = *has_stray_quote || (layout.separator == b'\t' && cells.len() < layout.width);
        Ok(is_misread.then(|| layout.split_ignoring_quotes(first_line)).flatten().unwrap_or(cells))
    }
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
