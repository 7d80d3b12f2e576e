use clap::Args;
use domain_popularity::Calendar;
use kernel::TimeZone;

#[derive(Args)]
#[command(next_help_heading = "Popularity")]
pub(crate) struct PopularitySettings {
    /// The time zone in which a day begins, such as Europe/Moscow. The default is the stored one, or else UTC
    #[arg(long, env = "PIN_POPULARITY_TIME_ZONE", value_name = "ZONE", value_parser = parse_zone)]
    popularity_time_zone: Option<TimeZone>,
}

fn parse_zone(name: &str) -> Result<TimeZone, String> {
    name.parse().map_err(|error| format!("PIN_POPULARITY_TIME_ZONE: {error}"))
}

impl PopularitySettings {
    pub(crate) fn calendar(&self) -> Option<Calendar> {
        self.popularity_time_zone.clone().map(|zone| Calendar { zone })
    }
}
