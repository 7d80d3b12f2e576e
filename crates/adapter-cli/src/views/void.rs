use std::path::PathBuf;

use anyhow::Result;
use clap::{ArgGroup, Args};
use domain_views::{Limits, Viewers};
use time::OffsetDateTime;
use usecases::files::ExportFormat;
use usecases::recount::adjustments::{Adjuster, ViewersOnTopic, Void};
use usecases::settings::CommandLimits;
use uuid::Uuid;

use super::adjust::{AdjustArguments, Reason};
use super::arguments::FileArguments;
use crate::exit::{CommandResult, usage_error};
use crate::report::parse_id;
use crate::settings::KafkaSettings;
use crate::views::recount::view_topic;
use crate::{Access, Adapters};

#[derive(Args)]
#[command(mut_args = KafkaSettings::optional, group = ArgGroup::new("filter").required(true).multiple(true))]
pub struct VoidCommand {
    /// A view. This and the next three filters take several ids, separated by commas
    #[arg(long, group = "filter", value_name = "ID", value_delimiter = ',', value_parser = parse_id)]
    view: Vec<Uuid>,
    /// The views of a property object
    #[arg(long, group = "filter", value_name = "ID", value_delimiter = ',', value_parser = parse_id)]
    object: Vec<Uuid>,
    /// The views of a user. This reads the whole topic
    #[arg(long, group = "filter", value_name = "ID", value_delimiter = ',', value_parser = parse_id)]
    user: Vec<Uuid>,
    /// The views of a browser session. This reads the whole topic
    #[arg(long, group = "filter", value_name = "ID", value_delimiter = ',', value_parser = parse_id)]
    session: Vec<Uuid>,
    /// The views whose last activity was at this time or later, such as 2026-03-01T09:00:00Z
    #[arg(long, group = "filter", value_name = "TIME")]
    from: Option<String>,
    /// The views whose last activity was before this time
    #[arg(long, group = "filter", value_name = "TIME")]
    until: Option<String>,
    /// The views in a CSV or JSON Lines file. Only PropertyObjectViewId is read
    #[arg(long, group = "filter", value_name = "FILE")]
    facts: Option<PathBuf>,
    #[command(flatten)]
    file: FileArguments,
    #[command(flatten)]
    reason: Reason,
    #[command(flatten)]
    arguments: AdjustArguments,
    #[command(flatten)]
    kafka: KafkaSettings,
}

fn typed<Id: From<Uuid>>(ids: &[Uuid]) -> Vec<Id> {
    ids.iter().copied().map(Id::from).collect()
}

impl VoidCommand {
    pub(super) async fn run(self, adapters: &Adapters) -> CommandResult {
        let viewers = Viewers { users: typed(&self.user), sessions: typed(&self.session) };
        if viewers.are_named_in(&self.reason.reason) {
            return Err(usage_error(
                "--reason",
                "it is kept for ever, so leave the user's or session's id out of it",
            ));
        }
        let format = adapters.files;
        let from = self.parse_time(format, "--from", self.from.as_deref())?;
        let until = self.parse_time(format, "--until", self.until.as_deref())?;
        if until.is_some() && until <= from {
            return Err(usage_error("--until", "it must be later than --from"));
        }
        let file = self
            .facts
            .as_deref()
            .map(|path| self.file.open("--facts", path, Limits::default()))
            .transpose()?;
        let file = file.map(|file| format.view_ids(file)).transpose()?;

        let kafka = (!self.user.is_empty() || !self.session.is_empty()).then_some(&self.kafka);
        let installation = adapters.connect(Access::Recount, &self.arguments.write.database, kafka).await?;
        let limits = CommandLimits { current: Limits::widest(), past: Limits::widest() };
        let topic = kafka.map(|_| view_topic(&installation, limits)).transpose()?;
        let viewers = topic.map(|topic| ViewersOnTopic { viewers, topic });
        let void =
            Void { views: typed(&self.view), file, viewers, objects: typed(&self.object), from, until };
        let void = async |adjuster: Adjuster<'_>| adjuster.void(void).await;
        self.arguments.run(&*installation.store, "Views voided", Some(self.reason.reason), void).await
    }

    fn parse_time(
        &self,
        format: &dyn ExportFormat,
        flag: &str,
        text: Option<&str>,
    ) -> Result<Option<OffsetDateTime>> {
        let Some(text) = text else { return Ok(None) };
        let time = format.time(text, self.file.time_zone.as_ref());
        time.map(Some).map_err(|problem| usage_error(flag, format!("{text:?} {problem}")))
    }
}
