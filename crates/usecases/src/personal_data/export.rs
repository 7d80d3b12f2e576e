use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};

use domain_personal_data::{DataCategory, ExportRow};
use kernel::Fault;
use serde_json::Value;
use uuid::Uuid;

use super::PersonalData;

impl PersonalData {
    /// One JSON document, with `userId` and an array for each category. It is in a temporary file that has no name,
    /// so a slow reader holds neither memory nor a connection to the database.
    pub async fn export(&self, person: Uuid) -> Result<File, Fault> {
        let mut rows = self.store.read(person).await?;
        let mut file = BufWriter::new(tempfile::tempfile().map_err(file_fault)?);
        let mut write = |text: &str| file.write_all(text.as_bytes()).map_err(file_fault);

        write(&format!("{{\n  \"userId\": \"{person}\""))?;
        for &category in DataCategory::ALL {
            write(&format!(",\n  \"{}\": [", category.name()))?;
            let mut separator = "\n    ";
            while let Some(page) = rows.next(category).await? {
                for row in page {
                    write(separator)?;
                    write(&visible_json(category, row))?;
                    separator = ",\n    ";
                }
            }
            write("]")?;
        }
        write("\n}\n")?;

        file.rewind().map_err(file_fault)?;
        file.into_inner().map_err(|error| file_fault(error.into_error()))
    }
}

fn visible_json(category: DataCategory, row: ExportRow) -> String {
    let hidden_fields = category.hidden_fields(row.is_own);
    if hidden_fields.is_empty() {
        return row.json;
    }
    let mut fields: Value = serde_json::from_str(&row.json).unwrap_or_default();
    hidden_fields.iter().for_each(|&name| fields[name] = Value::Null);
    fields.to_string()
}

fn file_fault(error: io::Error) -> Fault {
    Fault::failed("the file system", "a temporary file could not be written; check TMPDIR", error)
}
