//! Keeps an outage from flooding the log. An error is logged when it first appears, and then once a minute.

use std::collections::HashMap;
use std::fmt::Debug;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use tracing::field::Field;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::layer::{Context, Layer};

const REPEAT_INTERVAL: Duration = Duration::from_secs(60);

/// It applies to the lines of librdkafka, and to those that have the field `error`.
#[derive(Default)]
pub(super) struct SkipRepeats {
    logged_at: Mutex<HashMap<LoggedError, Instant>>,
}

#[derive(Default, PartialEq, Eq, Hash)]
struct LoggedError {
    worker: Option<String>,
    /// The message and the error. Digits are left out, because times and ports differ in each attempt.
    text: String,
}

impl<S: Subscriber> Layer<S> for SkipRepeats {
    fn event_enabled(&self, event: &Event<'_>, _: Context<'_, S>) -> bool {
        if *event.metadata().level() > Level::INFO {
            return true;
        }
        let mut line = LoggedError::default();
        event.record(&mut |field: &Field, value: &dyn Debug| match field.name() {
            "worker" => line.worker = Some(format!("{value:?}")),
            "message" | "error" => line.text += &format!("{value:?}").replace(char::is_numeric, ""),
            _ => {}
        });

        let mut logged_at = self.logged_at.lock().unwrap_or_else(PoisonError::into_inner);
        logged_at.retain(|_, time| time.elapsed() < REPEAT_INTERVAL);
        if event.metadata().target() != "librdkafka" && event.metadata().fields().field("error").is_none() {
            // A worker that reports no error has recovered, so its next error is news again.
            logged_at.retain(|earlier, _| line.worker.is_none() || earlier.worker != line.worker);
            return true;
        }
        let now = Instant::now();
        *logged_at.entry(line).or_insert(now) == now
    }
}
