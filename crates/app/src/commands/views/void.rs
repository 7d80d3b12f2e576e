use std::path::PathBuf;

use anyhow::Result;
use clap::{ArgGroup, Args};
use domain_views::Limits;
use messaging::clock::SystemClock;
use time::OffsetDateTime;
use usecases::adjustments::{Viewers, ViewersOnTopic, Void};
use usecases::recount::ViewTopic;
use usecases::settings::CurrentLimits;
use uuid::Uuid;

use super::adjust::{AdjustArguments, Reason};
use super::arguments::FileArguments;
use crate::commands::parse_id;
use crate::consumers;
use crate::exit::{CommandResult, usage_error};
use crate::settings::KafkaSettings;

#[derive(Args)]
#[command(mut_args = KafkaSettings::optional, group = ArgGroup::new("filter").required(true).multiple(true))]
pub(crate) struct VoidCommand {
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
    pub(super) async fn run(self) -> CommandResult {
        self.check_reason()?;
        let from = self.parse_time("--from", self.from.as_deref())?;
        let until = self.parse_time("--until", self.until.as_deref())?;
        if until.is_some() && until <= from {
            return Err(usage_error("--until", "it must be later than --from"));
        }
        let file = self.facts.as_deref().map(|path| self.file.open("--facts", path, Limits::default()));

        let has_viewers = !self.user.is_empty() || !self.session.is_empty();
        let kafka = has_viewers.then(|| self.kafka.kafka()).transpose()?;
        let database = self.arguments.write.database.session_database().await?;
        let reader =
            kafka.map(|kafka| kafka.reader(&database.prefix().group(consumers::VIEWS))).transpose()?;
        let consumer = &consumers::named(consumers::VIEWS, &database, &CurrentLimits::default());
        let viewers = reader.as_deref().map(|reader| ViewersOnTopic {
            viewers: Viewers { users: typed(&self.user), sessions: typed(&self.session) },
            topic: ViewTopic {
                consumer,
                reader,
                clock: &SystemClock,
                past_limits: Limits::widest(),
                limits: Limits::widest(),
            },
        });

        let void = Void {
            views: typed(&self.view),
            file: file.transpose()?,
            viewers,
            objects: typed(&self.object),
            from,
            until,
        };
        self.arguments
            .run(&database, "Views voided", Some(self.reason.reason), async |adjuster| {
                adjuster.void(void).await
            })
            .await
    }

    /// An adjustment is never erased, so it must not name the viewer.
    fn check_reason(&self) -> Result<()> {
        let reason = self.reason.reason.to_lowercase().replace('-', "");
        if self.user.iter().chain(&self.session).any(|id| reason.contains(&id.simple().to_string())) {
            return Err(usage_error(
                "--reason",
                "it is kept for ever, so leave the user's or session's id out of it",
            ));
        }
        Ok(())
    }

    fn parse_time(&self, flag: &str, text: Option<&str>) -> Result<Option<OffsetDateTime>> {
        let Some(text) = text else { return Ok(None) };
        let time = adapter_files::parse_time(text, self.file.time_zone.as_ref());
        time.map(Some).map_err(|problem| usage_error(flag, format!("{text:?} {problem}")))
    }
}
