use clap::Subcommand;
use domain_popularity::Calendar;
use kernel::TimeZone;
use messaging::clock::{Clock, SystemClock};

use crate::exit::CommandResult;
use crate::settings::DatabaseSettings;
use crate::{Access, Adapters, print};

#[derive(Subcommand)]
pub enum Popularity {
    /// Change the time zone in which a day begins. The role popularity then moves every view to its new day
    SetTimeZone {
        /// A name such as Europe/Moscow, or an offset such as +03:00
        #[arg(allow_hyphen_values = true)]
        zone: TimeZone,
        #[command(flatten)]
        database: DatabaseSettings,
    },
}

impl Popularity {
    pub(crate) async fn run(self, adapters: &Adapters) -> CommandResult {
        let Self::SetTimeZone { zone, database } = self;
        let calendar = Calendar { zone: zone.clone() };
        let installation = adapters.connect(Access::Write, &database, None).await?;
        installation.store.change_calendar(&calendar, SystemClock.now()).await?;
        print(format!(
            "Days now begin in {zone}. Where PIN_POPULARITY_TIME_ZONE is set, change it to {zone} or remove it."
        ))
    }
}
