//! Finds the columns of the fields that a row must have.

/// The names of the fields of one kind of row. The first field is an id.
pub(crate) type FieldNames = &'static [&'static str];

/// The unparsed text of each field of one row, in the order of its [`FieldNames`]. A short row lacks some.
pub(crate) type RawRow = Vec<Option<String>>;

/// Keeps only letters and digits, in lower case. So `property_object_id` equals `PropertyObjectId`.
pub(crate) fn normalize_name(name: &[u8]) -> impl Iterator<Item = u8> {
    name.iter().filter(|byte| byte.is_ascii_alphanumeric()).map(u8::to_ascii_lowercase)
}

/// Returns the index of each field's column.
///
/// The error has one message for each field that is missing or appears more than once.
pub(crate) fn find_columns(
    fields: FieldNames,
    names: &[impl AsRef<[u8]>],
) -> Result<Vec<usize>, Vec<String>> {
    let mut columns = Vec::with_capacity(fields.len());
    let mut errors = Vec::new();

    for field in fields {
        let is_field = |name: &[u8]| normalize_name(name).eq(normalize_name(field.as_bytes()));
        let mut matching = (0..names.len()).filter(|&index| is_field(names[index].as_ref()));
        match matching.next() {
            None => errors.push(format!("{field} is missing")),
            Some(_) if matching.next().is_some() => errors.push(format!("{field} is given twice")),
            Some(index) => columns.push(index),
        }
    }

    if errors.is_empty() { Ok(columns) } else { Err(errors) }
}
