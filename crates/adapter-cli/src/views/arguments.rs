//! The arguments that several `views` commands share.

use std::fs::File;
use std::path::Path;

use anyhow::Result;
use clap::Args;
use domain_views::{Consent, Limits};
use kernel::TimeZone;
use messaging::clock::{Clock, SystemClock};
use usecases::files::{ExportFile, ReadOptions};
use usecases::recount::RecountOptions;

use crate::exit::usage_error;
use crate::report::Format;
use crate::settings::DatabaseSettings;

/// For a command that can change counters.
#[derive(Args)]
pub(super) struct WriteArguments {
    /// Allow counts, durations and last-view times to go down
    #[arg(long)]
    allow_decrease: bool,
    /// Report what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// The maximum number of counters to list
    #[arg(long, default_value_t = 50, value_name = "N")]
    show: usize,
    #[command(flatten)]
    pub(super) format: Format,
    #[command(flatten)]
    pub(super) database: DatabaseSettings,
}

impl WriteArguments {
    pub(super) fn options(&self) -> RecountOptions {
        let consent = if self.allow_decrease { Consent::AnyChange } else { Consent::Increases };
        RecountOptions { write: !self.dry_run, consent, max_listed: self.show }
    }
}

/// For a command that reads a file.
#[derive(Args, Default)]
pub(crate) struct FileArguments {
    /// The time zone, such as Europe/Moscow, for times that have no UTC offset
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true)]
    pub(super) time_zone: Option<TimeZone>,
}

impl FileArguments {
    /// `argument` is the one that gave the path.
    pub(crate) fn open(&self, argument: &str, path: &Path, limits: Limits) -> Result<ExportFile> {
        let name = path.display().to_string();
        let file = File::open(path).map_err(|error| usage_error(argument, format!("{name}: {error}")))?;
        let options = ReadOptions { zone: self.time_zone.clone(), limits, now: SystemClock.now() };
        Ok(ExportFile { name, file, options })
    }
}
