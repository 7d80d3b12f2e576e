mod repeats;

use std::io::{IsTerminal, stderr};

use clap::{Args, ValueEnum};
use tracing_subscriber::EnvFilter;
use tracing_subscriber::prelude::*;

use self::repeats::SkipRepeats;
use crate::exit::usage_error;

/// These libraries log too much at the level `info`. `rdkafka::client` only repeats what librdkafka logs.
const LIBRARY_FILTER: &str = "refinery_core=off,tokio_postgres=warn,poem=warn,rdkafka::client=off";

#[derive(Args)]
#[command(next_help_heading = "Logging")]
pub struct Logging {
    /// What to log to standard error: a level, or a filter such as `info,messaging=debug`
    #[arg(long, env = "PIN_LOG", default_value = "info", global = true, value_name = "FILTER")]
    log: String,
    /// The format of the log lines
    #[arg(long, env = "PIN_LOG_FORMAT", default_value = "human", global = true, value_name = "FORMAT")]
    log_format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Human,
    Json,
}

impl Logging {
    pub fn start(&self) -> anyhow::Result<()> {
        let directives = format!("{LIBRARY_FILTER},{}", self.log);
        let filter = EnvFilter::try_new(directives).map_err(|error| usage_error("PIN_LOG", error))?;
        let logs = tracing_subscriber::fmt()
            // The subscriber reports a failed write with `eprintln!`, which panics on a closed pipe.
            .log_internal_errors(false)
            .with_env_filter(filter)
            .with_writer(stderr);
        match self.log_format {
            Format::Human => {
                logs.with_ansi(stderr().is_terminal()).finish().with(SkipRepeats::default()).init()
            }
            Format::Json => logs.json().flatten_event(true).finish().with(SkipRepeats::default()).init(),
        }
        Ok(())
    }
}
