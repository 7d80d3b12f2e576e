use std::fmt::Display;

use clap::Subcommand;
use usecases::catalogue::{self, EventDescription};

use crate::exit::{CommandResult, usage_error};
use crate::report::{Format, print_json};
use crate::table;

const RULE: &str = "A topic exists only while it has a live consumer that a synchronous API would not serve.";

#[derive(Subcommand)]
pub enum Events {
    /// List every event, published or rejected
    List(Format),
    /// Say why an event is published or rejected
    Explain {
        /// The name, topic or message type of the event
        name: String,
        #[command(flatten)]
        format: Format,
    },
    /// Print the AsyncAPI document
    Asyncapi,
}

impl Events {
    pub(crate) fn run(self) -> CommandResult {
        match self {
            Self::List(format) => format.print(&catalogue::events(), |events| list(events)),
            Self::Explain { name, format } => {
                let event = catalogue::find(&name).ok_or_else(|| unknown_event(&name))?;
                format.print(&event, explain)
            }
            Self::Asyncapi => print_json(&catalogue::asyncapi()),
        }
    }
}

fn unknown_event(name: &str) -> anyhow::Error {
    let known_names: Vec<_> = catalogue::events().iter().map(|event| event.name).collect();
    usage_error(name, format!("the events are {}", known_names.join(", ")))
}

fn decision(event: &EventDescription) -> &'static str {
    if event.published { "published" } else { "rejected" }
}

fn list(events: &[EventDescription]) -> String {
    let mut rows = vec![["EVENT", "DECISION", "TOPIC", "CONSUMERS"].map(String::from)];
    for event in events {
        let consumers: Vec<_> = event.consumers.iter().map(|consumer| consumer.context).collect();
        rows.push([event.name, decision(event), event.topic, &consumers.join(", ")].map(String::from));
    }
    table::lines(rows).join("\n")
}

fn explain(event: &EventDescription) -> String {
    let topic_title = if event.published { "Topic" } else { "Topic that it would have" };
    let mut consumers = Vec::new();
    for consumer in &event.consumers {
        let keys = consumer.dedupe_keys.join(" and ");
        consumers.push(format!("{}, which dedupes by {keys}", consumer.context));
    }

    let mut text = format!("{} is {}.\n", event.name, decision(event));
    text += &section("Rule", &[RULE]);
    text += &section("Reasons", &event.reasons);
    text += &section("Revisit", event.revisit.as_slice());
    text += &section(topic_title, &[event.topic]);
    text += &section("Type", event.message_type.as_slice());
    text += &section("Operations", &event.operations);
    text += &section("Consumers", &consumers);
    text += &section("Notes", event.notes);
    text.trim_end().into()
}

/// Formats a title with indented lines below it. A section without lines is left out.
fn section(title: &str, lines: &[impl Display]) -> String {
    if lines.is_empty() {
        return String::new();
    }
    let mut text = format!("\n{title}\n");
    for line in lines {
        text += &format!("  {line}\n");
    }
    text
}
