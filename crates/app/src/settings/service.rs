use adapter_postgres::Database;
use anyhow::Result;
use clap::{Args, value_parser};
use usecases::settings::{self, SettingStore, Settings};

use super::{HttpSettings, PopularitySettings, TokenSettings, TraceSettings, TrackingSettings};

/// The settings that `serve` and `demo` share.
#[derive(Args)]
pub(crate) struct ServiceSettings {
    #[command(flatten)]
    pub(crate) http: HttpSettings,
    #[command(flatten)]
    pub(crate) tokens: TokenSettings,
    #[command(flatten)]
    pub(crate) views: ViewSettings,
    #[command(flatten)]
    pub(crate) tracking: TrackingSettings,
    #[command(flatten)]
    pub(crate) popularity: PopularitySettings,
    #[command(flatten)]
    pub(crate) traces: TraceSettings,
}

impl ServiceSettings {
    /// Those of the settings that are kept in the database.
    pub(crate) fn given(&self) -> Settings {
        self.views.given().over(self.tracking.given())
    }
}

#[derive(Args)]
#[command(next_help_heading = "Views")]
pub(crate) struct ViewSettings {
    /// The maximum duration of a view that is counted. The default is the stored one, or else 86400
    #[arg(
        long,
        env = "PIN_VIEW_MAX_DURATION_SECONDS",
        value_name = "SECONDS",
        value_parser = value_parser!(u32).range(1..)
    )]
    view_max_duration_seconds: Option<u32>,
}

impl ViewSettings {
    fn given(&self) -> Settings {
        Settings::default().with(settings::MAX_DURATION, self.view_max_duration_seconds)
    }

    /// The settings for a command. With `counts_views`, a later rebuild will count what the command has counted.
    pub(crate) async fn load(&self, database: &Database, counts_views: bool) -> Result<Settings> {
        let stored = database.settings().await?;
        let own = self.given().over(stored.values.clone());
        if counts_views {
            settings::note_counting(database, &stored, &own.limits()).await?;
        }
        Ok(own)
    }

    pub(crate) fn is_given(&self) -> bool {
        self.view_max_duration_seconds.is_some()
    }
}
