use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};

use domain_personal_data::{DataCategory, ExportRow};
use futures_util::TryStreamExt;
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
        let mut separator = "";
        for &category in DataCategory::ALL {
            let end_of_previous = if separator.is_empty() { "" } else { "]" };
            write(&format!("{end_of_previous},\n  \"{}\": [", category.name()))?;
            separator = "\n    ";
            let mut pages = rows.of(category);
            while let Some(page) = pages.try_next().await? {
                for row in page {
                    write(&[separator, &visible_json(category, row)].concat())?;
                    separator = ",\n    ";
                }
            }
        }
        // The last category goes on in ClickHouse. A view that was shipped meanwhile is listed twice, and none is missed.
        drop(rows);
        for row in self.shipped_views(person).await? {
            write(&[separator, &row.json].concat())?;
            separator = ",\n    ";
        }
        write("]\n}\n")?;

        file.rewind().map_err(file_fault)?;
        file.into_inner().map_err(|error| file_fault(error.into_error()))
    }

    /// The person's views in ClickHouse. An export must not leave them out without saying so.
    pub(super) async fn shipped_views(&self, person: Uuid) -> Result<Vec<ExportRow>, Fault> {
        let Some(dev_stats) = &self.dev_stats else { return Ok(Vec::new()) };
        dev_stats.views_of(person).await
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
