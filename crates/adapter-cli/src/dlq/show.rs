use anyhow::Context;
use clap::Args;
use messaging::dead_letters::{Letter, LetterDetails, PrintableBytes, printable};
use time::format_description::well_known::Rfc3339;

use crate::exit::CommandResult;
use crate::report::Format;
use crate::settings::DatabaseSettings;
use crate::{Access, Adapters};

#[derive(Args)]
pub struct Show {
    /// The id of the dead letter. It may be open or closed
    id: i64,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    database: DatabaseSettings,
}

impl Show {
    pub(super) async fn run(self, adapters: &Adapters) -> CommandResult {
        let installation = adapters.connect(Access::Status, &self.database, None).await?;
        let found = installation.store.find(self.id).await?;
        let letter = found.with_context(|| format!("there is no dead letter {}", self.id))?;
        self.format.print(&LetterDetails::from(letter), to_text)
    }
}

fn to_text(LetterDetails { letter, key, headers, value }: &LetterDetails) -> String {
    let Letter { id, consumer, topic, partition, offset, code, detail, state, recorded_at } = letter;
    let recorded_at = recorded_at.truncate_to_second().format(&Rfc3339).unwrap_or_default();
    let mut lines = vec![
        format!("Letter  {id} of {consumer}, {}, recorded {recorded_at}", state.name()),
        format!("Record  {topic}[{partition}] offset {offset}"),
        format!("Reason  {code}: {}", printable(detail)),
        format!("Key     {}", text_or_none(key)),
    ];
    for header in headers {
        lines.push(format!("Header  {}: {}", header.name.text, text_or_none(&header.value)));
    }
    lines.push(format!("Value   {}", text_or_none(value)));
    lines.join("\n")
}

fn text_or_none(bytes: &Option<PrintableBytes>) -> &str {
    match bytes {
        Some(bytes) => &bytes.text,
        None => "(none)",
    }
}
