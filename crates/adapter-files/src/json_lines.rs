//! Reads rows in the JSON Lines format.

use contracts::Fields;

use crate::fields::{FieldNames, RawRow, find_columns, normalize_name};

/// Whether the line is meant to be a JSON row.
///
/// It does not have to be valid JSON. A broken first row must cause an error, and must not be skipped
/// as if it were a title above the data.
pub(crate) fn looks_like_row(line: &[u8]) -> bool {
    if !line.trim_ascii_start().starts_with(b"{") {
        return false;
    }
    let normalized: String = normalize_name(line).map(char::from).collect();
    normalized.contains("propertyobject")
}

/// Returns `None` for an empty line.
pub(crate) fn parse_row(line: &[u8], fields: FieldNames) -> Result<Option<RawRow>, String> {
    if line.trim_ascii().is_empty() {
        return Ok(None);
    }

    let line = String::from_utf8_lossy(line);
    let object: Fields = serde_json::from_str(&line)
        .map_err(|error| format!("it is not one JSON object (see column {})", error.column()))?;
    let (names, values): (Vec<_>, Vec<_>) = object.iter().unzip();

    let columns = find_columns(fields, &names).map_err(|errors| errors.join(", "))?;
    Ok(Some(columns.into_iter().map(|index| Some(value_text(values[index]))).collect()))
}

/// A string loses its quotes and null becomes empty. Any other value, such as a number, stays as written.
fn value_text(json: &str) -> String {
    match serde_json::from_str::<Option<String>>(json) {
        Ok(Some(text)) => text,
        Ok(None) => String::new(),
        Err(_) => json.to_owned(),
    }
}
