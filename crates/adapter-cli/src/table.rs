//! Lines up the columns of a report.

const GAP: usize = 2;

/// Gives a line for each row. Each column is as wide as its widest cell.
pub(crate) fn lines<const COLUMNS: usize>(rows: impl IntoIterator<Item = [String; COLUMNS]>) -> Vec<String> {
    let rows = Vec::from_iter(rows);
    let width_of = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0) + GAP;
    let widths: [usize; COLUMNS] = std::array::from_fn(width_of);
    let to_line = |row: &[String; COLUMNS]| {
        let line: String = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        line.trim_end().to_owned()
    };
    rows.iter().map(to_line).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_long_cell_does_not_run_into_the_next() {
        let rows = [["views", "up to date"], ["", "a detail"], ["dev-stats-items", "2 behind"]];
        assert_eq!(
            super::lines(rows.map(|row| row.map(String::from))),
            ["views            up to date", "                 a detail", "dev-stats-items  2 behind"]
        );
    }
}
