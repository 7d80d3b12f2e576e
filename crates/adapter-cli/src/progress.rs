//! Reports progress on standard error: as a bar if that is a terminal, and otherwise as lines of text.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};
use telemetry::Progress;

use crate::output;

const LINE_INTERVAL: Duration = Duration::from_secs(5);

pub(crate) struct ProgressReporter {
    bar: ProgressBar,
    last_line_at: Mutex<Instant>,
}

impl ProgressReporter {
    pub(crate) fn new() -> Self {
        let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
        Self { bar, last_line_at: Mutex::new(Instant::now()) }
    }
}

impl Progress for ProgressReporter {
    fn stage(&self, name: &'static str, total: Option<u64>) {
        let template = match total {
            Some(_) => "{msg} {wide_bar} {percent}%, {eta} left",
            None => "{spinner} {msg}, {elapsed}",
        };
        self.bar.set_style(ProgressStyle::with_template(template).expect("the templates are valid"));
        self.bar.set_message(name);
        self.bar.set_length(total.unwrap_or(0));
        self.bar.reset();
        if self.bar.is_hidden() {
            output::write_stderr_line(format!("{name}..."));
        } else {
            self.bar.enable_steady_tick(Duration::from_millis(100));
        }
    }

    fn advance(&self, units: u64) {
        self.bar.inc(units);
        let mut last_line_at = self.last_line_at.lock().unwrap_or_else(PoisonError::into_inner);
        if self.bar.is_hidden() && last_line_at.elapsed() > LINE_INTERVAL {
            *last_line_at = Instant::now();
            let mut line = format!("{}: {}", self.bar.message(), HumanCount(self.bar.position()));
            let total = self.bar.length().unwrap_or(0);
            if total > 0 {
                line += &format!(" of {}", HumanCount(total));
            }
            output::write_stderr_line(line);
        }
    }
}
